// Shows a report in the frame, which keeps its script and its scroll position from one design to the next.

import { byId, element } from "./dom.js";
import { remedyButtons } from "./messages.js";

const frame = byId("report");

export const frameIsLoaded = new Promise((resolve) => {
  if (frame.contentWindow.fabricExplorer && frame.contentDocument.readyState === "complete") resolve();
  frame.addEventListener("load", resolve);
});

export function showReport(design, findings, { onFail, onEdits }) {
  const view = frame.contentWindow;
  const page = frame.contentDocument;
  const place = placeInView(page);
  page.body.replaceWith(new view.DOMParser().parseFromString(design.report, "text/html").body);

  page.querySelectorAll("#findings .finding > div").forEach((finding, index) => {
    finding.append(element("p", {}, ...remedyButtons(findings[index], onEdits)));
  });
  view.fabricExplorer.start({ onFail, failed: design.failed });

  // Sections above may have grown, as the findings do after a failure. The one being read stays where it is.
  const section = place && page.getElementById(place.id);
  if (section) view.scrollBy(0, section.getBoundingClientRect().top - place.top);
}

function placeInView(page) {
  for (const section of page.querySelectorAll("body > [id]")) {
    const { top, bottom, height } = section.getBoundingClientRect();
    if (height && bottom > 0) return { id: section.id, top };
  }
  return null;
}
