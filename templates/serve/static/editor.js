// The intent's text, with line numbers that mark its errors.

import { byId, element } from "./dom.js";
import { History } from "./history.js";

const LINE_HEIGHT_PX = 20;
const MARKED_SEVERITIES = ["warning", "error"];
const TYPING = ["insertText", "insertCompositionText", "deleteContentBackward", "deleteContentForward"];

export class Editor {
  #area = byId("text");
  #lineNumbers = byId("line-numbers");
  #history = new History(this.#area, (text) => this.#show(text));
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    this.#area.addEventListener("input", (event) => {
      this.#history.record(this.text, { isTyped: TYPING.includes(event.inputType) });
      this.#changed();
    });
    this.#area.addEventListener("scroll", () => (this.#lineNumbers.scrollTop = this.#area.scrollTop));
  }

  get text() {
    return this.#area.value;
  }

  replace(text) {
    if (text === this.text) return;
    this.#history.record(text, { isTyped: false });
    const { value: before, selectionStart, selectionEnd } = this.#area;
    this.#show(text);
    // A control's edit or an outside one may arrive while the user types, and must not take the caret away.
    if (document.activeElement === this.#area && before) {
      const moved = (offset) => offsetAfterChange(offset, before, text);
      this.#area.setSelectionRange(moved(selectionStart), moved(selectionEnd));
    }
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

  /** Put in another text, with the caret at the end of what differs. */
  #show(text) {
    const before = this.text;
    const { scrollTop } = this.#area;
    this.#area.value = text;
    const caret = before ? text.length - sameAtEnd(before, text) : 0;
    this.#area.setSelectionRange(caret, caret);
    this.#area.scrollTop = scrollTop;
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

/** Count the characters that two texts end with alike. */
function sameAtEnd(before, after) {
  let count = 0;
  while (count < Math.min(before.length, after.length) && before.at(-1 - count) === after.at(-1 - count)) count++;
  return count;
}

/** Follow a place in a text through a change. It stays unless all of the change is before it. */
function offsetAfterChange(offset, before, after) {
  if (after.startsWith(before.slice(0, offset))) return offset;
  const unchangedEnd = sameAtEnd(before, after);
  return after.length - Math.min(before.length - offset, unchangedEnd);
}
