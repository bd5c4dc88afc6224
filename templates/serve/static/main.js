// The live review. Every change ends up in the text, and every change of the text starts a review and cancels the last.

import { BundleDownload } from "./bundle.js";
import { Comparison } from "./comparison.js";
import { Controls } from "./controls.js";
import { byId, hideNotice, showNotice } from "./dom.js";
import { Editor } from "./editor.js";
import { Failures } from "./failures.js";
import { showMessages } from "./messages.js";
import { frameIsLoaded, showReport } from "./report-frame.js";
import { SavedFile } from "./saved-file.js";
import { Refusal, post, reasonFor, runJob } from "./server.js";

const QUIET_MS = 400;

let reviewing = null;
let hasReport = false;
let editsInTurn = Promise.resolve();
let editsWaiting = 0;

const editor = new Editor(() => {
  hideNotice();
  file.showState();
  review();
});
const file = new SavedFile(editor, review);
const controls = new Controls(applyEdits);
const failures = new Failures(() => {
  hideNotice();
  review();
});
const bundle = new BundleDownload(editor);
const comparison = new Comparison((pinned) => {
  const differs = editor.text !== pinned.text;
  editor.replace(pinned.text);
  failures.set(pinned.failed);
  if (differs) showNotice("The pinned text has replaced yours. Undo brings that back.");
});

async function review() {
  reviewing?.abort();
  reviewing = new AbortController();
  const { signal } = reviewing;
  const text = editor.text;
  const started = performance.now();
  const onStep = (step) => {
    const elapsedMs = performance.now() - started;
    if (elapsedMs > QUIET_MS) showStatus(`${step[0].toUpperCase()}${step.slice(1)}… ${Math.round(elapsedMs / 1000)} s`);
  };
  byId("review").ariaBusy = "true";
  byId("review").classList.add("stale");
  byId("pin").disabled = true;

  let result;
  try {
    result = await runJob("/review", { text, fail: failures.parts }, { onStep, signal });
    await frameIsLoaded;
  } catch (error) {
    if (!(error instanceof Refusal)) {
      if (!signal.aborted) showNoAnswer();
      return;
    }
    result = { messages: [{ severity: "error", place: "", text: error.message, advice: "" }] };
  }
  if (!signal.aborted) show(text, result);
}

function showNoAnswer() {
  showStatus("No answer from the server");
  byId("outdated").textContent = "This report is of an earlier text.";
  byId("outdated").hidden = false;
  byId("review").ariaBusy = "false";
}

function show(text, { design, messages: all, stamps, controls: values }) {
  // What a trial failure causes is no fault of any line, and no edit of the intent is its fix.
  const isTrial = Boolean(design?.failed.length);
  const messages = isTrial ? all.map((message) => ({ ...message, line: null, remedies: [] })) : all;
  byId("messages-note").hidden = !isTrial || !messages.length;
  editor.mark(messages);
  showMessages(messages, { onLine: (line, column) => editor.goTo(line, column), onEdits: applyEdits });
  // A control that the user has moved since must not jump back.
  if (!editsWaiting) controls.show(values);
  if (stamps) file.watch(stamps);
  bundle.allow(Boolean(design));
  byId("pin").disabled = !design;
  byId("outdated").hidden = Boolean(design);
  byId("review").classList.toggle("stale", !design);
  if (design) {
    showDesign(text, design, messages);
  } else {
    showStatus(`No design: ${messages.length} ${messages.length === 1 ? "error" : "errors"}`, "fail");
    const earlier = hasReport ? " This report is of an earlier text." : "";
    byId("outdated").textContent = `The intent has errors, which are listed below its text.${earlier}`;
  }
  byId("review").ariaBusy = "false";
}

function showDesign(text, design, findings) {
  failures.show(text, design);
  comparison.show(text, design);
  showReport(design, findings, { onFail: (target) => failures.toggle(target), onEdits: applyEdits });
  hasReport = true;
  const prefix = design.failed.length ? "With the trial failure, " : "";
  showStatus(prefix + design.verdict, design.passed ? "pass" : "fail");
}

function showStatus(text, className = "") {
  Object.assign(byId("status"), { textContent: text, className });
}

/** Have the server change the text. Edits wait their turn, so that each starts from the result of the one before. */
function applyEdits(edits) {
  editsWaiting++;
  editsInTurn = editsInTurn.then(async () => {
    const before = editor.text;
    try {
      const asked = edits.map(({ key, value, new_name }) => ({ key, value, new_name }));
      const { text } = await post("/edit", { text: before, edits: asked });
      if (editor.text === before) editor.replace(text);
      else applyEdits(edits);
    } catch (error) {
      showNotice(`Not changed: ${reasonFor(error)}`);
      review();
    }
    editsWaiting--;
  });
}

function saveOnControlS(event) {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    file.save();
  }
}

addEventListener("keydown", saveOnControlS);
frameIsLoaded.then(() => byId("report").contentWindow.addEventListener("keydown", saveOnControlS));
await file.open();
if (!reviewing) review();
