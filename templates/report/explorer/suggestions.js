// A text field with a list of suggestions under it, as the ARIA combobox pattern has it.

const MOST_SUGGESTIONS = 10;

/** `suggest` turns the typed text into a list of `{text, note}`, and `onChoose` gets the one that is chosen. */
function attachSuggestions(input, suggest, onChoose, signal) {
  const list = byId(input.getAttribute("aria-controls"));
  let suggestions = [];
  let active = -1;

  function show(found) {
    suggestions = found;
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    input.setAttribute("aria-expanded", found.length > 0);
    activate(-1);
  }

  function option({ text, note }, index) {
    const made = element("li", { id: `${list.id}-${index}`, role: "option" }, text, " ", element("small", {}, note));
    made.addEventListener("click", () => choose(index));
    return made;
  }

  function activate(index) {
    active = index;
    [...list.children].forEach((child, each) => child.setAttribute("aria-selected", each === index));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  }

  function choose(index) {
    const chosen = suggestions[index];
    input.value = chosen.text;
    show([]);
    onChoose(chosen);
  }

  function onKey(event) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (list.hidden) {
        show(suggest(input.value));
      }
      const next = event.key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1;
      activate((next + suggestions.length) % suggestions.length);
    } else if (event.key === "Enter" && active >= 0) {
      event.preventDefault();
      choose(active);
    } else if (event.key === "Enter") {
      show([]);
    } else if (event.key === "Escape" && !list.hidden) {
      event.stopPropagation();
      show([]);
    }
  }

  input.addEventListener("input", () => show(suggest(input.value)), { signal });
  input.addEventListener("keydown", onKey, { signal });
  input.addEventListener("blur", () => show([]), { signal });
  // Pressing on the list would take the focus from the field, and close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault(), { signal });
}
