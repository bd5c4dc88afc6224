// Shows a report in the frame, which keeps its script and its scroll position from one design to the next.

import { byId, element } from "./dom.js";
import { remedyButtons } from "./messages.js";

const frame = byId("report");

export const frameIsLoaded = new Promise((resolve) => {
  if (frame.contentWindow.fabricExplorer && frame.contentDocument.readyState === "complete") resolve();
  frame.addEventListener("load", resolve);
});

for (const link of byId("sections").children) {
  link.onclick = () => frame.contentDocument.getElementById(link.value)?.scrollIntoView();
}

export function showReport(design, findings, { onFail, onEdits }) {
  const view = frame.contentWindow;
  const page = frame.contentDocument;
  const place = placeInView(page);
  const report = new view.DOMParser().parseFromString(design.report, "text/html");
  putFabricFirst(report);
  page.body.replaceWith(report.body);

  page.querySelectorAll("#findings .finding > div").forEach((finding, index) => {
    finding.append(element("p", {}, ...remedyButtons(findings[index], onEdits)));
  });
  view.fabricExplorer.start({ onFail, failed: design.failed });

  // Sections above may have grown, as the findings do after a failure. The one being read stays where it is.
  const section = place && page.getElementById(place.id);
  if (section) view.scrollBy(0, section.getBoundingClientRect().top - place.top);
}

/** The printed report opens with the money. Here the drawings follow the headline figures, to be seen during edits. */
function putFabricFirst(report) {
  const fabric = report.getElementById("fabric");
  const fabricTiles = report.getElementById("fabric_tiles");
  fabric.replaceChildren(report.querySelector("header"), fabricTiles, report.getElementById("tiles"));
  fabric.style.marginTop = "0";
  fabricTiles.style.marginTop = "12px";
  report.body.prepend(fabric, report.getElementById("drawings"));
}

function placeInView(page) {
  for (const section of page.querySelectorAll("#topology, section[id]")) {
    const { top, bottom, height } = section.getBoundingClientRect();
    if (height && bottom > 0) return { id: section.id, top };
  }
  return null;
}
