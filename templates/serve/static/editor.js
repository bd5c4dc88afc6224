// The intent's text, with line numbers that mark its errors.

import { byId, element } from "./dom.js";

const LINE_HEIGHT_PX = 20;
const MARKED_SEVERITIES = ["warning", "error"];

export class Editor {
  #area = byId("text");
  #lineNumbers = byId("line-numbers");
  #earlierTexts = [];
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    this.#area.addEventListener("input", () => this.#changed());
    this.#area.addEventListener("scroll", () => (this.#lineNumbers.scrollTop = this.#area.scrollTop));
    byId("undo").onclick = () => this.#undo();
  }

  get text() {
    return this.#area.value;
  }

  /** Put in another text. That ends the browser's own undo, so the one before is kept for our button. */
  replace(text) {
    if (text === this.text) return;
    if (this.text) this.#earlierTexts.push(this.text);
    this.#show(text);
  }

  mark(messages) {
    const rows = this.#lineNumbers.children;
    for (const row of this.#lineNumbers.querySelectorAll("[class]")) {
      row.removeAttribute("class");
      row.title = "";
    }
    for (const severity of MARKED_SEVERITIES) {
      for (const message of messages.filter((each) => each.line && each.severity === severity)) {
        const row = rows[Math.min(message.line, rows.length) - 1];
        row.className = severity;
        row.title = message.text;
      }
    }
  }

  goTo(line, column) {
    const linesBefore = this.text.split("\n").slice(0, line - 1);
    const offset = linesBefore.reduce((sum, each) => sum + each.length + 1, 0) + column - 1;
    this.#area.focus();
    this.#area.setSelectionRange(offset, offset);
    this.#area.scrollTop = (line - 3) * LINE_HEIGHT_PX;
  }

  #undo() {
    this.#show(this.#earlierTexts.pop());
    if (!this.#earlierTexts.length) this.#area.focus();
  }

  #show(text) {
    const { selectionStart, selectionEnd, scrollTop } = this.#area;
    this.#area.value = text;
    this.#area.setSelectionRange(selectionStart, selectionEnd);
    this.#area.scrollTop = scrollTop;
    byId("undo").disabled = !this.#earlierTexts.length;
    this.#changed();
  }

  #changed() {
    this.#numberLines();
    this.#onChange();
  }

  #numberLines() {
    const lineCount = this.text.split("\n").length;
    const rows = this.#lineNumbers;
    for (let count = rows.childElementCount; count < lineCount; count++) rows.append(element("div", {}, `${count + 1}`));
    for (let count = rows.childElementCount; count > lineCount; count--) rows.lastElementChild.remove();
  }
}
