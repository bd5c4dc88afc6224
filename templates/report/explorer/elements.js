// Makes elements. Every text goes in as a text node or an attribute's value, and never as markup.

function byId(id) {
  return document.getElementById(id);
}

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter((child) => child !== null));
  return made;
}

function button(text, onClick, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", onClick);
  return made;
}

function caption(...children) {
  return element("p", { class: "caption" }, children);
}

function table(headings, rows) {
  const head = element("tr", {}, headings.map((heading) => element("th", {}, heading)));
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
  return element("div", { class: "table" }, whole);
}

function tableRow(cells, attributes = {}) {
  return element("tr", attributes, cells.map((cell) => element("td", {}, cell)));
}

/** List pairs of a name and its value, leaving out those whose value is null. */
function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== null);
  return element("dl", {}, known.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function numberText(number) {
  return number.toLocaleString("en-US");
}

function counted(count, singular, plural = singular + "s") {
  return `${numberText(count)} ${count === 1 ? singular : plural}`;
}

const ITEMS_AT_A_TIME = 64;

/** Show the first of many items, with a field that filters them by `textOf` and a button for more. */
function longList(items, textOf, draw) {
  if (items.length <= ITEMS_AT_A_TIME) {
    return draw(items);
  }
  const filter = element("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name" });
  const count = element("span", { class: "caption" });
  const list = element("div");
  let shown = ITEMS_AT_A_TIME;
  const more = button("Show more", () => {
    shown *= 2;
    redraw();
  });

  function redraw() {
    const text = filter.value.trim().toLowerCase();
    const matching = text ? items.filter((item) => textOf(item).toLowerCase().includes(text)) : items;
    count.textContent = `${numberText(Math.min(shown, matching.length))} of ${numberText(matching.length)}`;
    more.hidden = matching.length <= shown;
    list.replaceChildren(draw(matching.slice(0, shown)));
  }

  filter.addEventListener("input", redraw);
  redraw();
  return element("div", {}, element("p", { class: "actions" }, filter, count, more), list);
}
