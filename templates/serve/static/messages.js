// The list of errors and findings below the text.

import { button, byId, element } from "./dom.js";

export function showMessages(messages, { onLine, onEdits }) {
  const list = byId("messages");
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...messages.map((message) => listItem(message, onLine, onEdits)));
  // A fix removes its own button, and the keyboard must not lose its place.
  if (hadFocus) (list.querySelector("button") ?? byId("text")).focus({ preventScroll: true });
}

export function remedyButtons(message, onEdits) {
  return (message.remedies ?? []).map(({ label, edits }) => button(label, () => onEdits(edits)));
}

function listItem(message, onLine, onEdits) {
  const heading = element("p", {}, element("b", {}, message.severity), " ", element("code", {}, message.place), " ");
  if (message.line) {
    heading.append(button(`line ${message.line}`, () => onLine(message.line, message.column), "line"));
  }
  return element(
    "li",
    { className: message.severity },
    heading,
    element("p", {}, message.text),
    element("p", { className: "advice" }, message.advice),
    ...remedyButtons(message, onEdits),
  );
}
