// One history for typing, controls, fixes and loaded files. The browser's own knows only of typing.

import { byId } from "./dom.js";

const TYPING_PAUSE_MS = 1000;
const MOST_STEPS = 500;

export class History {
  #earlier = [];
  #later = [];
  #present = "";
  #lastTypedAt = -Infinity;
  #onRestore;

  constructor(area, onRestore) {
    this.#onRestore = onRestore;
    byId("undo").onclick = () => this.#undo();
    byId("redo").onclick = () => this.#redo();
    // The browser's own undo spans all fields, so even in the form it would change the text behind our back.
    const take = (event, isUndo) => {
      event.preventDefault();
      // A field that has the focus does not follow the text.
      if (event.target.tagName === "INPUT") area.focus();
      if (isUndo) this.#undo();
      else this.#redo();
    };
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
      take(event, key === "z" && !event.shiftKey);
    });
    // The same, from the browser's menu.
    addEventListener("beforeinput", (event) => {
      if (event.inputType.startsWith("history")) take(event, event.inputType === "historyUndo");
    });
  }

  /** Note a new text. Characters that are typed without a pause make one step. */
  record(text, { isTyped }) {
    const continuesTyping = isTyped && performance.now() - this.#lastTypedAt < TYPING_PAUSE_MS;
    if (this.#present && !continuesTyping) this.#earlier = [...this.#earlier.slice(1 - MOST_STEPS), this.#present];
    this.#lastTypedAt = isTyped ? performance.now() : -Infinity;
    this.#present = text;
    this.#later = [];
    this.#showButtons();
  }

  #undo() {
    this.#move(this.#earlier, this.#later);
  }

  #redo() {
    this.#move(this.#later, this.#earlier);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(this.#present);
    this.#present = from.pop();
    this.#lastTypedAt = -Infinity;
    this.#showButtons();
    this.#onRestore(this.#present);
  }

  #showButtons() {
    byId("undo").disabled = !this.#earlier.length;
    byId("redo").disabled = !this.#later.length;
  }
}
