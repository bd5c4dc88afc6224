// Makes the topology, the floor and the elevations answer to clicks and keys, and highlights parts of them.

const LINE_REACH_PX = 6;

function topologyDrawings() {
  return [...document.querySelectorAll("#topology svg")];
}

function attachDrawings(signal) {
  topologyDrawings().forEach((drawing, index) => {
    const choose = (item) => openSubject(topologySubject(currentCluster().networks[index], drawing, item), item);
    attachArrowKeys(drawing, ".box, path", choose, signal);
    onClickOf(drawing, (event) => event.target.closest(".box, path") ?? lineNear(drawing, event), choose, signal);
  });

  nameFloorRacks();
  const chooseRack = (item) => openSubject(rackSubject(item.dataset.rack), item);
  for (const drawing of document.querySelectorAll(".sheet svg, #elevations .racks")) {
    attachArrowKeys(drawing, "[data-rack]", chooseRack, signal);
    onClickOf(drawing, (event) => event.target.closest("[data-rack]"), chooseRack, signal);
  }
}

/** To keep the file small, a rack on the floor has its whole name only at the start of its tooltip. */
function nameFloorRacks() {
  for (const title of document.querySelectorAll(".sheet title")) {
    const text = title.textContent;
    title.parentElement.dataset.rack = text.slice(0, text.lastIndexOf(": "));
  }
}

function onClickOf(drawing, itemAt, onChoose, signal) {
  const onClick = (event) => {
    const item = itemAt(event);
    if (item) {
      onChoose(item);
    }
  };
  drawing.addEventListener("click", onClick, { signal });
}

function topologySubject(network, drawing, item) {
  if (item.tagName === "path") {
    return lineSubject(network, [...drawing.querySelectorAll("path")].indexOf(item));
  }
  return boxSubject(network, [...drawing.querySelectorAll(".box")].indexOf(item));
}

/** Find the line that a click just missed, as most are too thin to hit. */
function lineNear(drawing, click) {
  const toScreen = drawing.getScreenCTM();
  let nearest = null;
  let leastDistance = LINE_REACH_PX;
  for (const line of drawing.querySelectorAll("path")) {
    const [x1, y1, x2, y2] = line.getAttribute("d").slice(1).split(/[ L]/).map(Number);
    const from = new DOMPoint(x1, y1).matrixTransform(toScreen);
    const to = new DOMPoint(x2, y2).matrixTransform(toScreen);
    const distance = distanceToSegment({ x: click.clientX, y: click.clientY }, from, to);
    if (distance < leastDistance) {
      nearest = line;
      leastDistance = distance;
    }
  }
  return nearest;
}

function distanceToSegment(point, from, to) {
  const width = to.x - from.x;
  const height = to.y - from.y;
  const along = ((point.x - from.x) * width + (point.y - from.y) * height) / (width ** 2 + height ** 2);
  const share = Math.min(1, Math.max(0, along));
  return Math.hypot(from.x + share * width - point.x, from.y + share * height - point.y);
}

function clearHighlights() {
  for (const item of document.querySelectorAll("#drawings .hit, #drawings .dimmed")) {
    item.classList.remove("hit", "dimmed");
  }
}

/** Highlight the boxes and racks of `devices`, and the lines of `links`, which maps each network to some of its own. */
function highlight(cluster, { devices = [], links = new Map(), racks = [] }) {
  const isMarked = new Set(devices);
  topologyDrawings().forEach((drawing, index) => {
    const network = cluster.networks[index];
    const boxes = drawing.querySelectorAll(".box");
    const lines = drawing.querySelectorAll("path");
    const marked = new Set((links.get(network) ?? []).map((link) => lines[network.links.line[link]]));
    network.nodes.device.forEach((device, node) => {
      if (isMarked.has(device)) {
        marked.add(boxes[network.nodes.box[node]]);
      }
    });
    marked.forEach((item) => item.classList.add("hit"));
    drawing.classList.toggle("dimmed", marked.size > 0);
  });

  const rackNames = new Set([...racks, ...devices.map((device) => cluster.rackName(device))]);
  for (const rack of document.querySelectorAll(".sheet [data-rack]")) {
    rack.classList.toggle("hit", rackNames.has(rack.dataset.rack));
  }
}

/** Scroll to the first highlight in `#topology` or `#floor`, and give it. */
function scrollToHighlight(sectionId) {
  const first = document.querySelector(`#${sectionId} g.hit`);
  first?.closest(sectionId === "topology" ? "section" : "figure").scrollIntoView({ block: "start" });
  first?.scrollIntoView({ block: "nearest", inline: "center" });
  return first;
}
