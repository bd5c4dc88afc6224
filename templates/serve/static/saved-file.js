// Keeps the text and the file on disk in step, and never lets one silently replace changes to the other.

import { linesOnlyIn } from "./comparison.js";
import { byId, download, hideNotice, showNotice } from "./dom.js";
import { Refusal, get, post, reasonFor } from "./server.js";

const POLL_MS = 300;
const DRAFT_KEY = `unsaved ${byId("file-name").textContent}`;

export class SavedFile {
  #editor;
  #onOtherChange;
  /** The file as it was when the editing began. Its version is empty where there is no file. */
  #base = { text: "", version: "" };
  /** A newer file than that, which could not be loaded over unsaved changes. */
  #newer = null;
  #stamps = {};
  #isSaving = false;
  #trouble = "";

  /** `onOtherChange` is called when a file that the intent names has changed, or the server is back. */
  constructor(editor, onOtherChange) {
    this.#editor = editor;
    this.#onOtherChange = onOtherChange;
    byId("save").onclick = () => this.save();
    byId("keep-both").onclick = () => this.#keepBoth(this.#newer);
    byId("load-file").onclick = () => this.#load(this.#newer);
    byId("download-text").onclick = () => this.#downloadText();
    byId("examples").onchange = (event) => this.#loadExample(event.target.value);
    addEventListener("beforeunload", (event) => this.#isEdited && event.preventDefault());
  }

  get #isEdited() {
    return this.#editor.text !== this.#base.text;
  }

  async open() {
    // Unsaved text outlives a reload of the tab.
    const draft = JSON.parse(sessionStorage.getItem(DRAFT_KEY));
    if (draft) {
      this.#base = draft.base;
      this.#editor.replace(draft.text);
    }
    await this.#poll();
    if (!this.#base.version && !this.#trouble) {
      byId("examples").hidden = false;
      if (!draft) await this.#loadExample("");
    }
    this.#keepPolling();
  }

  /** Note the state in which a review read the files that the intent names. */
  watch(stamps) {
    this.#stamps = stamps;
  }

  async save() {
    if (byId("save").disabled || this.#isSaving) return;
    const text = this.#editor.text;
    this.#isSaving = true;
    try {
      const { version } = await post("/save", { text, version: this.#base.version });
      this.#base = { text, version };
      hideNotice();
    } catch (error) {
      showNotice(`Not saved: ${reasonFor(error)}`);
    }
    this.#isSaving = false;
    this.showState();
  }

  showState() {
    const exists = Boolean(this.#base.version);
    const needsSaving = this.#isEdited || !exists;
    let state = "Saved";
    if (needsSaving) state = exists ? "Unsaved changes" : "Not on disk";
    byId("saved-state").textContent = state;
    byId("save").disabled = !needsSaving || Boolean(this.#newer);
    byId("conflict").hidden = !this.#newer;
    if (exists) byId("examples").hidden = true;
    if (this.#isEdited) sessionStorage.setItem(DRAFT_KEY, JSON.stringify({ base: this.#base, text: this.#editor.text }));
    else sessionStorage.removeItem(DRAFT_KEY);
  }

  async #keepPolling() {
    while (true) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      await this.#poll();
    }
  }

  async #poll() {
    const base = this.#base;
    const stamps = this.#stamps;
    let file;
    try {
      file = await get("/file", { version: base.version });
    } catch (error) {
      this.#reportTrouble(error instanceof Refusal ? `The file on disk ${error.message}` : reasonFor(error));
      return;
    }
    this.#reportTrouble("");
    // An answer from before or during our own save is out of date.
    if (this.#isSaving || base !== this.#base) return;
    this.#follow(file);
    const changed = Object.keys(stamps).filter((path) => path in file.stamps && file.stamps[path] !== stamps[path]);
    if (changed.length && stamps === this.#stamps) {
      this.#stamps = file.stamps;
      this.#onOtherChange();
    }
  }

  #reportTrouble(trouble) {
    if (trouble === this.#trouble) return;
    this.#trouble = trouble;
    byId("trouble").querySelector("p").textContent = trouble;
    byId("trouble").hidden = !trouble;
    if (!trouble) this.#onOtherChange();
  }

  #follow({ text, version }) {
    if (version === this.#base.version) {
      this.#newer = null;
    } else if (!version) {
      // The file is gone, perhaps only while an editor replaces it.
      this.#base = { text: this.#base.text, version };
      this.#newer = null;
    } else if (text === this.#base.text) {
      this.#base = { text, version };
      this.#newer = null;
    } else if (!this.#isEdited || text === this.#editor.text) {
      this.#load({ text, version });
    } else if (version !== this.#newer?.version) {
      this.#newer = { text, version };
      const removed = linesOnlyIn(this.#base.text, text).map((line) => `- ${line}`);
      const added = linesOnlyIn(text, this.#base.text).map((line) => `+ ${line}`);
      byId("outside-edit").textContent = [...removed, ...added].join("\n");
    }
    this.showState();
  }

  #load(file) {
    this.#base = file;
    this.#newer = null;
    this.#editor.replace(file.text);
    this.showState();
  }

  async #keepBoth(file) {
    const text = this.#editor.text;
    try {
      const merged = await post("/merge", { text, common: this.#base.text, on_disk: file.text });
      if (text !== this.#editor.text) return;
      this.#base = file;
      this.#newer = null;
      this.#editor.replace(merged.text);
      this.showState();
      if (merged.lines_set_aside) showNotice("Where both changed a line, the file's stands and yours is a comment below it.");
    } catch (error) {
      showNotice(reasonFor(error));
    }
  }

  async #loadExample(name) {
    try {
      const { text } = await get("/example", name ? { name } : {});
      const wasEdited = this.#isEdited;
      this.#base = { text, version: "" };
      this.#editor.replace(text);
      if (wasEdited) showNotice("The example has replaced your text. Undo brings that back.");
    } catch (error) {
      showNotice(reasonFor(error));
    }
  }

  #downloadText() {
    const url = URL.createObjectURL(new Blob([this.#editor.text], { type: "application/yaml" }));
    download(url, byId("file-name").textContent);
  }
}
