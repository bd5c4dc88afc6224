// The parts that are failed as a trial, and what that does to the fabric.

import { button, byId, showNotice } from "./dom.js";

const FIGURES_THAT_FAILURES_CHANGE = ["Bisection", "Throughput"];
const MOST_CHIPS = 8;

export class Failures {
  parts = [];
  #intact = null;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    byId("restore-all").onclick = () => this.set([]);
  }

  /** Fail a part or a list of them, or restore them if they all are failed. */
  toggle(target) {
    const targets = [target].flat();
    const others = this.parts.filter((part) => !targets.includes(part));
    this.set(targets.every((part) => this.parts.includes(part)) ? others : [...others, ...targets]);
  }

  set(parts) {
    this.parts = parts;
    this.#showChips();
    byId("failure-effect").textContent = "";
    this.#onChange();
  }

  show(text, design) {
    const gone = this.parts.filter((part) => !design.failed.includes(part));
    if (gone.length) showNotice(`No longer failed, since this design has no such part: ${gone.join(", ")}`);
    this.parts = design.failed;
    this.#showChips();
    if (!this.parts.length) this.#intact = { text, compared: design.compared };

    const intact = this.#intact?.text === text ? this.#intact.compared : [];
    const figures = FIGURES_THAT_FAILURES_CHANGE.map((label) => {
      const [now, before] = [design.compared, intact].map((each) => each.find((figure) => figure.label === label));
      return `${label} ${now.text}${before ? `, intact ${before.text}` : ""}.`;
    });
    byId("failure-effect").textContent = [`${design.failure_effect}.`, ...figures].join(" ");
  }

  #showChips() {
    const chips = this.parts.slice(0, MOST_CHIPS).map((part) => {
      const chip = button(`${part} ×`, () => this.toggle(part));
      chip.ariaLabel = `Restore ${part}`;
      return chip;
    });
    if (this.parts.length > MOST_CHIPS) chips.push(`and ${this.parts.length - MOST_CHIPS} more`);
    byId("failed-parts").replaceChildren(...chips);
    byId("failures").hidden = !this.parts.length;
  }
}
