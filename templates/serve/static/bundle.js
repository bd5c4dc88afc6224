// Builds the bundle for the text in the page, and downloads it. A second click cancels.

import { byId, download, hideNotice, showNotice } from "./dom.js";
import { Refusal, reasonFor, runJob } from "./server.js";

const control = byId("download");
const LABEL = control.textContent;

export class BundleDownload {
  #building = null;
  #hasDesign = false;

  constructor(editor) {
    control.onclick = () => (this.#building ? this.#building.abort() : this.#build(editor.text));
  }

  allow(hasDesign) {
    this.#hasDesign = hasDesign;
    control.disabled = !hasDesign && !this.#building;
  }

  async #build(text) {
    this.#building = new AbortController();
    const { signal } = this.#building;
    const onStep = (step) => (control.textContent = `Cancel: ${step}…`);
    onStep("starting");
    hideNotice();
    try {
      const result = await runJob("/bundle", { text }, { onStep, signal });
      if (!result.download) throw new Refusal(result.messages);
      download(result.download);
    } catch (error) {
      if (!signal.aborted) showNotice(`No bundle was built: ${reasonFor(error)}`);
    }
    this.#building = null;
    control.textContent = LABEL;
    this.allow(this.#hasDesign);
  }
}
