// The details of a link with its cable, and of a line of the topology, which stands for many links.

/** Each failed link is named in the request and on the page, so a line with more is failed link by link. */
const MOST_LINKS_FAILED_AT_ONCE = 199;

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
    targets: [linkSpellings(network, link)],
    isFailed: network.isFailed(link),
    marks: linkMarks(network, onCable),
    body: [
      facts([
        ["Cable", others.length ? opener(network.label(link), cableSubject(network, link)) : network.label(link)],
        ["Labels", printedLabels.length > 1 ? printedLabels.join(", ") : null],
        ["Speed", media.speed],
        ["Length", media.length],
        ["Media", `${media.medium}, ${media.part}`],
        ["Part number", boxNumberText(media.number)],
        ["Patch cables", media.is_trunk ? boxNumberText(media.patch_number) : null],
      ]),
      element("div", { class: "ends" }, ends.map((end) => endFacts(cluster, network, end))),
      others.length ? [element("h3", {}, "Also on this cable"), linkList(network, others)] : null,
    ],
  };
}

/** A cable is shown as its first link is, but what fails is all of its links. */
function cableView(cluster, subject) {
  const view = linkView(cluster, subject);
  const network = cluster.networkNamed(subject.network);
  const links = view ? network.linksOfCable(network.linkNamed(subject.end)) : [];
  if (links.length < 2) {
    return view;
  }
  return {
    ...view,
    kicker: `Cable with ${counted(links.length, "link")}, ${network.name}`,
    targets: links.map((link) => linkSpellings(network, link)),
    isFailed: links.every((link) => network.isFailed(link)),
  };
}

function endFacts(cluster, network, end) {
  const node = network.nodeAt(end);
  const port = network.portAt(end);
  const transceiver = network.transceiverAt(end);
  const sharesPlug = port.ports_in_cage > (transceiver?.connectors ?? 1);
  const placeInCage = element("small", {}, ` ${port.slot + 1} of ${port.ports_in_cage} in its cage`);
  return facts([
    ["Device", nodeOpener(cluster, network, node)],
    ["Rack", placeOf(cluster, network.nodes.device[node])],
    ["Cage", network.cageText(end)],
    ["Connector", transceiver && connectorText(transceiver, network.connectorsAt(end))],
    ["Port", sharesPlug ? [port.name, placeInCage] : port.name],
    ["Transceiver", transceiver && (transceiver.is_built_in ? "built in" : transceiver.part)],
    ["Part number", transceiver && !transceiver.is_built_in ? boxNumberText(transceiver.number) : null],
    ["Patch panel", panelPort(cluster, network, end)],
  ]);
}

function connectorText({ connector, connectors }, taken) {
  return taken.length ? `${taken.join(" and ")} of ${connectors}, ${connector}` : connector;
}

function boxNumberText(number) {
  return number || "none: ordered by specification";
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

function linkSpellings(network, link) {
  return [network.linkName(link), ...network.endsOf(link).map((end) => network.endName(end))];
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
  const [lower, upper] = network.endsOf(first).map((end) => network.nodeAt(end));
  const joinsOnePair = links.every((link) => network.links.a[link] === lower && network.links.b[link] === upper);
  const joinsTwoSwitches = joinsOnePair && network.isSwitch(lower) && network.isSwitch(upper);
  const canFail = joinsTwoSwitches && links.length <= MOST_LINKS_FAILED_AT_ONCE;
  const pair = joinsOnePair ? `, ${network.names[lower]} to ${network.names[upper]}` : "";
  return {
    kicker: network.name,
    title: counted(links.length, "link") + pair,
    targets: canFail ? links.map((link) => linkSpellings(network, link)) : null,
    isFailed: links.every((link) => network.isFailed(link)),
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
