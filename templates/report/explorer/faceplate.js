// A switch's cages and ports, as a drawing and as a table.

const PORT_STATES = ["downlink", "uplink", "peer link", "reserved", "failed", "free", "unusable"];
const PORT_HEADINGS = ["Cage", "Port", "Peer", "Speed", "Cable", "Media"];
/** A group is two rows of cages, and is never split between lines. */
const CAGES_IN_A_GROUP = 16;

/** List a switch's banks of cages. Each cage has an entry in `ports` for each port of its mode, null where free. */
function cageBanks(network, node) {
  const banks = network.faceplate(node).banks.map((bank) => ({
    name: bank.name,
    cages: bank.numbers.map((number) => ({ number, ports: [null], blockedBy: null })),
  }));
  const cages = banks.flatMap((bank) => bank.cages);
  const linked = network.endsByNode[node].map((end) => ({ ...network.portAt(end), end }));
  const reserved = reservedPorts(network, node).filter((port) => port.cage > 0);
  // A link wins over a reservation of the same port.
  for (const port of [...reserved, ...linked]) {
    const cage = cages[port.cage - 1];
    while (cage.ports.length < port.ports_in_cage) {
      cage.ports.push(null);
    }
    cage.ports[port.slot] = port;
    for (const next of cages.slice(port.cage, port.cage + port.cages_taken - 1)) {
      next.blockedBy = cage.number;
    }
  }
  return banks;
}

/** A dedicated port for the fabric manager has cage 0. */
function reservedPorts(network, node) {
  return network.data.reserved_ports
    .filter((reserved) => reserved.switch === network.names[node])
    .map((reserved) => ({ ...recordAt(reserved.port, 0), purpose: reserved.purpose }));
}

function portState(network, cage, port) {
  if (!port) {
    return cage.blockedBy === null ? "free" : "unusable";
  }
  if (port.purpose) {
    return "reserved";
  }
  if (network.isFailed(network.linkOf(port.end))) {
    return "failed";
  }
  const [ownTier, farTier] = [port.end, network.farEnd(port.end)].map((end) => network.nodes.tier[network.nodeAt(end)]);
  if (ownTier === farTier) {
    return "peer link";
  }
  return farTier > ownTier ? "uplink" : "downlink";
}

function unlinkedText(cage, port) {
  if (port) {
    return port.purpose;
  }
  if (cage.ports.length > 1) {
    return `free, one of the cage's ${cage.ports.length} ports`;
  }
  return cage.blockedBy === null ? "free" : `unusable in the mode of cage ${cage.blockedBy}`;
}

function faceplateSection(cluster, network, node) {
  const banks = cageBanks(network, node);
  const cages = banks.flatMap((bank) => bank.cages);
  const states = cages.flatMap((cage) => cage.ports.map((port) => portState(network, cage, port)));
  const used = cages.filter((cage) => cage.blockedBy !== null || cage.ports.some(Boolean));
  const split = cages.filter((cage) => cage.ports.length > 1);
  const legend = PORT_STATES.filter((state) => states.includes(state)).map((state) =>
    element("span", {}, element("i", { "data-state": state }), state),
  );
  const dedicated = reservedPorts(network, node).filter((port) => port.cage === 0);
  const hasConnectors = network.endsByNode[node].some((end) => network.connectorsAt(end).length > 0);
  return [
    element("h3", {}, `${used.length} of ${counted(cages.length, "cage")} in use, ${split.length} broken out`),
    faceplateDrawing(network, banks),
    element("p", { class: "legend" }, legend),
    caption(
      "The layout is schematic: the catalog has the cages' numbers, but not their places.",
      hasConnectors ? " As on the labels, 3/1 is cage 3, connector 1." : null,
      network.faceplate(node).has_twin ? " The box holds a second switch, which is idle and not shown." : null,
      dedicated.map((port) => ` Port ${port.name} is ${port.purpose}.`),
    ),
    table(PORT_HEADINGS, cages.flatMap((cage) => cageRows(cluster, network, cage))),
  ];
}

function faceplateDrawing(network, banks) {
  const drawnBanks = banks.map((bank) => {
    const groups = [];
    for (let first = 0; first < bank.cages.length; first += CAGES_IN_A_GROUP) {
      const cages = bank.cages.slice(first, first + CAGES_IN_A_GROUP);
      groups.push(element("div", {}, cages.map((cage) => cageDrawing(network, cage))));
    }
    return [element("small", {}, bank.name), element("div", { class: "bank" }, groups)];
  });
  const drawing = element("div", { class: "faceplate", "aria-label": "Faceplate" }, drawnBanks);
  attachArrowKeys(drawing, "[data-state]", (port) => port.click());
  return drawing;
}

function cageDrawing(network, cage) {
  const ports = cage.ports.map((port) => {
    const drawn = element("span", { "data-state": portState(network, cage, port) });
    if (port && !port.purpose) {
      const link = network.linkOf(port.end);
      drawn.title = `${port.name} to ${network.endName(network.farEnd(port.end))}, ${network.media(link).speed}`;
      drawn.addEventListener("click", () => openSubject(linkSubject(network, link)));
    } else {
      drawn.title = `Cage ${cage.number}: ${unlinkedText(cage, port)}`;
    }
    return drawn;
  });
  return element("div", { class: "cage" }, String(cage.number), element("div", {}, ports));
}

function cageRows(cluster, network, cage) {
  return cage.ports.map((port) => {
    if (port && !port.purpose) {
      return tableRow(portCells(cluster, network, port.end));
    }
    const row = tableRow([String(cage.number), port?.name ?? "", unlinkedText(cage, port)], { class: "unlinked" });
    row.lastChild.colSpan = PORT_HEADINGS.length - 2;
    return row;
  });
}

function portCells(cluster, network, end) {
  const link = network.linkOf(end);
  const farEnd = network.farEnd(end);
  const media = network.media(link);
  return [
    network.cageText(end) ?? "",
    network.portNameAt(end),
    [nodeOpener(cluster, network, network.nodeAt(farEnd)), " ", element("small", {}, network.portNameAt(farEnd))],
    network.isFailed(link) ? "failed" : media.speed,
    linkOpener(network.label(link), network, link),
    `${media.length} ${media.medium}`,
  ];
}
