// A subject is what the details show. It holds only names, so it still means the same after the design has changed.

function deviceSubject(name) {
  return { kind: "device", name };
}

/** `device` is the name of one to point out in the rack. */
function rackSubject(name, device = "") {
  return { kind: "rack", name, device };
}

function linkSubject(network, link) {
  return { kind: "link", network: network.name, end: network.linkName(link) };
}

function cableSubject(network, link) {
  return { ...linkSubject(network, link), kind: "cable" };
}

/** A line of the topology is known by its first link, and a box by its first device. */
function lineSubject(network, line) {
  return { ...linkSubject(network, network.links.line.indexOf(line)), kind: "line" };
}

function boxSubject(network, box) {
  const nodes = rowsWhere(network.nodes.box, box);
  const name = network.names[nodes[0]];
  return nodes.length === 1 ? deviceSubject(name) : { kind: "box", network: network.name, name };
}

function pathsSubject(from, to) {
  return { kind: "paths", from, to };
}

/** Make a button that reads as a link, and opens a subject. */
function opener(text, subject, isFailed = false) {
  return button(text, () => openSubject(subject), { class: isFailed ? "link failed" : "link" });
}

function deviceOpener(cluster, device) {
  const name = cluster.deviceNames[device];
  return opener(name, deviceSubject(name), cluster.failedDevices.has(device));
}

function nodeOpener(cluster, network, node) {
  return deviceOpener(cluster, network.nodes.device[node]);
}

function linkOpener(text, network, link) {
  return opener(text, linkSubject(network, link), network.isFailed(link));
}

/** Say where a device stands, with a way to its rack. */
function placeOf(cluster, device) {
  const rack = cluster.rackName(device);
  return [opener(rack, rackSubject(rack, cluster.deviceNames[device])), ` ${cluster.unitsText(device)}`];
}
