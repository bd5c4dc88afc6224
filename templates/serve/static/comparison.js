// Sets the design beside a pinned one. The pin lasts as long as the tab.

import { byId, element } from "./dom.js";

const STORAGE_KEY = "pinned";

export class Comparison {
  #pinned = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  #current = null;

  constructor(onGoBack) {
    byId("pin").onclick = () => this.#pin(this.#current);
    byId("back-to-pinned").onclick = () => onGoBack(this.#pinned);
    byId("unpin").onclick = () => {
      this.#pin(null);
      byId("pin").focus();
    };
  }

  show(text, { caption, compared, figures, failed }) {
    this.#current = { text, caption, compared, figures, failed };
    this.#draw();
  }

  #pin(design) {
    this.#pinned = design;
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(design));
    this.#draw();
  }

  #draw() {
    const pinned = this.#pinned;
    const current = this.#current;
    byId("comparison").hidden = !pinned;
    byId("pin").textContent = pinned ? "Pin this instead" : "Pin to compare";
    if (!pinned) return;

    const changes = current.compared.map((figure, index) => changeText(pinned.compared[index], figure));
    byId("compared").replaceChildren(
      headingRow(["", ...current.compared.map((figure) => figure.label)]),
      element("tbody", {}, designRow("Pinned", pinned), designRow("Now", current), row("Change", changes, "changed")),
    );
    byId("differences").replaceChildren(
      headingRow(["", "Pinned", "Now"]),
      element("tbody", {}, ...differingRows(pinned, current)),
    );
  }
}

function designRow(label, { caption, compared }) {
  const withNote = (text, note) => element("span", {}, text, element("small", {}, note));
  const cells = compared.map(({ text, note }) => withNote(text, note));
  return row(withNote(label, caption), cells);
}

function changeText(before, after) {
  if (before.amount === null || after.amount === null || before.measure !== after.measure) return "";
  if (before.amount === after.amount) return "same";
  if (after.is_share) return pointsText(before.amount, after.amount);
  if (!before.amount) return "more";
  const percent = (after.amount / before.amount - 1) * 100;
  const sign = percent > 0 ? "+" : "−";
  return Math.abs(percent) < 1 ? `${sign}<1%` : `${sign}${Math.round(Math.abs(percent)).toLocaleString("en-US")}%`;
}

/** Subtract two percentages as they are shown. A percentage of a percentage would be misread. */
function pointsText(before, after) {
  const points = Math.abs(Math.round(100 * after) - Math.round(100 * before));
  return `${after > before ? "+" : "−"}${points || "<1"} ${points > 1 ? "points" : "point"}`;
}

function differingRows(pinned, current) {
  const rows = [];
  if (pinned.text !== current.text) {
    const lines = [linesOnlyIn(pinned.text, current.text), linesOnlyIn(current.text, pinned.text)];
    rows.push(row("Intent", lines.map((each) => each.join("\n"))));
  }
  const labels = new Set([...current.figures, ...pinned.figures].map(([label]) => label));
  for (const label of labels) {
    const [before, after] = [pinned, current].map((design) => figureText(design, label));
    if (before !== after) rows.push(row(label, [before, after]));
  }
  return rows;
}

function figureText(design, wanted) {
  const rows = design.figures.filter(([label]) => label === wanted);
  return rows.map(([, text]) => text).join("\n");
}

export function linesOnlyIn(text, other) {
  const otherLines = new Set(other.split("\n"));
  return text.split("\n").filter((line) => !otherLines.has(line));
}

function headingRow(labels) {
  return element("thead", {}, element("tr", {}, ...labels.map((label) => element("th", { scope: "col" }, label))));
}

function row(label, cells, className = "") {
  const heading = element("th", { scope: "row" }, label);
  return element("tr", { className }, heading, ...cells.map((text) => element("td", {}, text)));
}
