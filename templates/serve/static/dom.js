// Builds elements. A string among the children becomes a text node, so no text of the user's is ever read as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(label, onclick, className = "") {
  return element("button", { type: "button", onclick, className }, label);
}

export function download(href, name = "") {
  element("a", { href, download: name }).click();
}

export function showNotice(text) {
  const notice = byId("notice");
  notice.querySelector("p").textContent = text;
  notice.querySelector("button").onclick = hideNotice;
  notice.hidden = false;
}

export function hideNotice() {
  byId("notice").hidden = true;
}
