// The form above the text. Each control asks for an edit of the text, which stays the only copy of the intent.

import { byId, element } from "./dom.js";

const form = byId("controls");
const gpus = form.elements.gpus;

export class Controls {
  #controls = {};
  #onEdits;

  constructor(onEdits) {
    this.#onEdits = onEdits;
    gpus.addEventListener("input", () => gpus.value.trim() && this.#editGpus());
    byId("halve").onclick = () => this.#scaleGpus(0.5);
    byId("double").onclick = () => this.#scaleGpus(2);
    for (const list of form.querySelectorAll("select")) {
      list.addEventListener("change", () => {
        const { key, choices } = this.#controls[list.name];
        const { value } = choices[list.selectedOptions[0].dataset.choice];
        this.#onEdits([{ key, value }]);
      });
    }
  }

  /** Show the values that the text has. With none, as for a text that is not YAML, the controls are off. */
  show(controls) {
    form.disabled = !controls;
    if (!controls) return;
    if (document.activeElement !== gpus) gpus.value = controls.gpus.value;
    for (const list of form.querySelectorAll("select")) {
      const { value, choices } = controls[list.name];
      const isSameList = JSON.stringify(choices) === JSON.stringify(this.#controls[list.name]?.choices);
      if (!isSameList) list.replaceChildren(...options(choices));
      const chosen = choices.findIndex((choice) => choice.value === value);
      list.querySelector(`[data-choice="${chosen}"]`).selected = true;
    }
    this.#controls = controls;
  }

  #scaleGpus(factor) {
    const count = Number(gpus.value.replace(/[,_ ]/g, "")) || this.#controls.gpus.count;
    if (!count) return;
    gpus.value = Math.ceil(count * factor);
    this.#editGpus();
  }

  #editGpus() {
    this.#onEdits([{ key: this.#controls.gpus.key, value: gpus.value.trim() }]);
  }
}

function options(choices) {
  const entries = [];
  const groups = new Map();
  choices.forEach(({ value, label, group, description, can_be_chosen }, index) => {
    const option = element("option", { value: value ?? "", title: description, disabled: !can_be_chosen }, label);
    option.dataset.choice = index;
    if (!group) {
      entries.push(option);
      return;
    }
    if (!groups.has(group)) groups.set(group, element("optgroup", { label: group }));
    groups.get(group).append(option);
  });
  return [...entries, ...groups.values()];
}
