// The search field, and the two fields for the ends of paths.

const FIELD_IDS = ["find", "paths-from", "paths-to"];

function say(problem) {
  byId("explorer-problem").textContent = problem;
}

/** Close the details too, or the last answer would pass for the answer to this question. */
function sayNoAnswer(problem) {
  say(problem);
  session.trail = [];
  showDetails();
}

function rememberFields() {
  session.fields = FIELD_IDS.map((id) => byId(id).value);
}

function findTyped() {
  const text = byId("find").value.trim();
  const [best] = currentSearchIndex().suggestions(text);
  if (best) {
    showFound(best);
  } else if (text) {
    sayNoAnswer(`No device, rack or cable label has '${text}' in its name.`);
  } else {
    say("");
  }
}

function showFound({ text, subject }) {
  byId("find").value = text;
  rememberFields();
  say("");
  openSubject(subject, byId("find"));
  const isInTopology = subject.kind !== "rack" && document.querySelector("#topology .hit");
  scrollToHighlight(isInTopology ? "topology" : "floor");
}

/** Show the paths if both ends are given, and otherwise go to the field that is still empty. */
function showTypedPaths() {
  rememberFields();
  const fields = [byId("paths-from"), byId("paths-to")];
  const empty = fields.find((field) => !field.value.trim());
  if (empty) {
    say("");
    empty.focus();
    return;
  }
  const [from, to] = fields.map((field) => field.value);
  const gpus = currentCluster().gpus;
  const problem = pathsProblem(gpus.pathEnd(from), gpus.pathEnd(to));
  if (problem) {
    sayNoAnswer(problem);
  } else {
    say("");
    openSubject(pathsSubject(from, to), fields[1]);
    scrollToHighlight("topology");
  }
}

/** `end` is "from" or "to". */
function pickGpu(end, name) {
  byId(`paths-${end}`).value = name;
  showTypedPaths();
}

function attachToolbar(signal) {
  const onEnter = (field, action) => {
    const onKey = (event) => {
      if (event.key === "Enter" && !event.defaultPrevented) {
        event.preventDefault();
        action();
      }
    };
    field.addEventListener("keydown", onKey, { signal });
  };
  FIELD_IDS.forEach((id, index) => {
    const field = byId(id);
    field.value = session.fields[index];
    field.addEventListener("input", rememberFields, { signal });
    if (id === "find") {
      attachSuggestions(field, (text) => currentSearchIndex().suggestions(text), showFound, signal);
      onEnter(field, findTyped);
    } else {
      attachSuggestions(field, (text) => currentCluster().gpus.suggestions(text), showTypedPaths, signal);
      onEnter(field, showTypedPaths);
    }
  });
  byId("paths-show").addEventListener("click", showTypedPaths, { signal });
  byId("explorer").hidden = false;
}
