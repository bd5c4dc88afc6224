// The details of a link with its cable, and of a line of the topology, which stands for many links.

function linkView(cluster, subject) {
  const network = cluster.networkNamed(subject.network);
  const link = network?.linkNamed(subject.end);
  if (link === undefined) {
    return null;
  }
  const media = network.media(link);
  const ends = network.endsOf(link);
  const onCable = network.linksOfCable(link);
  const others = onCable.filter((other) => other !== link);
  const printedLabels = network.printedLabels(link);
  return {
    kicker: `Link, ${network.name}`,
    title: ends.map((end) => network.endName(end)).join(" to "),
    targets: [network.linkName(link), ...ends.map((end) => network.endName(end))],
    isFailed: network.isFailed(link),
    marks: linkMarks(network, onCable),
    body: [
      facts([
        ["Cable", network.label(link)],
        ["Labels", printedLabels.length > 1 ? printedLabels.join(", ") : null],
        ["Speed", media.speed],
        ["Length", media.length],
        ["Media", `${media.medium}, ${media.part}`],
      ]),
      element("div", { class: "ends" }, ends.map((end, side) => endFacts(cluster, network, end, side))),
      others.length ? [element("h3", {}, "Also on this cable"), linkList(network, others)] : null,
    ],
  };
}

function endFacts(cluster, network, end, side) {
  const node = network.nodeAt(end);
  const port = network.portAt(end);
  const cageNumbers = network.faceplate(node)?.banks.flatMap((bank) => bank.numbers);
  return facts([
    ["Device", nodeOpener(cluster, network, node)],
    ["Port", cageNumbers ? `${port.name}, in cage ${cageNumbers[port.cage - 1]}` : port.name],
    ["Rack", placeOf(cluster, network.nodes.device[node])],
    ["Transceiver", network.media(network.linkOf(end)).transceivers[side] || null],
    ["Patch panel", panelPort(cluster, network, end)],
  ]);
}

function panelPort(cluster, network, end) {
  const port = network.panels?.port[end];
  if (!port) {
    return null;
  }
  const cords = network.media(network.linkOf(end)).cords;
  const ports = cords > 1 ? ` ports ${port}-${port + cords - 1}` : ` port ${port}`;
  const panel = network.nodes.device[network.nodeAt(end)] + network.panels.offset_from_device[end];
  return [deviceOpener(cluster, panel), ports];
}

function linkMarks(network, links) {
  const nodes = new Set(links.flatMap((link) => [network.links.a[link], network.links.b[link]]));
  return { devices: [...nodes].map((node) => network.nodes.device[node]), links: new Map([[network, links]]) };
}

function lineView(cluster, subject) {
  const network = cluster.networkNamed(subject.network);
  const first = network?.linkNamed(subject.end);
  if (first === undefined) {
    return null;
  }
  const links = rowsWhere(network.links.line, network.links.line[first]);
  if (links.length === 1) {
    return linkView(cluster, subject);
  }
  return {
    kicker: network.name,
    title: counted(links.length, "link"),
    marks: linkMarks(network, links),
    body: [caption("This line stands for them all. Choose one."), linkList(network, links)],
  };
}

/** List links with the failed ones first. */
function linkList(network, links) {
  const failedFirst = [...links].sort((one, other) => network.isFailed(other) - network.isFailed(one));
  const endNames = (link) => network.endsOf(link).map((end) => network.endName(end));
  const row = (link) => {
    const [lower, upper] = endNames(link);
    const media = network.media(link);
    const speed = network.isFailed(link) ? "failed" : media.speed;
    return tableRow([linkOpener(lower, network, link), upper, speed, `${media.length} ${media.medium}`]);
  };
  const draw = (shown) => table(["Link from", "To", "Speed", "Media"], shown.map(row));
  return longList(failedFirst, (link) => endNames(link).join(" "), draw);
}
