// The details of a switch or a host, and of a box that stands for several.
//
// A view has a `kicker`, a `title`, a `body` and the `marks` to highlight. It may have `isFailed`, and `targets`: for
// each of its parts, the ways in which `--fail` can spell it. It is null where the design has no such subject.

function deviceView(cluster, subject) {
  const device = cluster.deviceNamed(subject.name);
  if (device === undefined) {
    return null;
  }
  const name = cluster.deviceNames[device];
  const memberships = cluster.memberships(device);
  if (!memberships.length) {
    return rackView(cluster, rackSubject(cluster.rackName(device), name));
  }
  const { network, node } = memberships[0];
  const mounting = cluster.mounting(device);
  const isSwitch = network.isSwitch(node);
  const pod = network.nodes.pod[node];
  const hasPods = pod >= 0 && network.nodes.pod.some((other) => other > 0);
  const links = memberships.map((each) => [each.network, linksAt(each.network, each.node)]);
  return {
    kicker: mounting.use,
    title: name,
    targets: [[name]],
    isFailed: cluster.failedDevices.has(device),
    marks: { devices: [device], links: new Map(links) },
    body: [
      facts([
        ["Model", isSwitch ? `${mounting.model}: ${network.faceplate(node).description}` : mounting.model],
        ["Rack", placeOf(cluster, device)],
        ["Plane", isSwitch ? network.planeNumber(node) : null],
        ["Pod", hasPods ? pod + 1 : null],
      ]),
      mounting.use === "server" ? gpuSection(cluster.gpus, node) : null,
      memberships.map((each) => portSection(cluster, each.network, each.node)),
    ],
  };
}

function linksAt(network, node) {
  return network.endsByNode[node].map((end) => network.linkOf(end));
}

function portSection(cluster, network, node) {
  if (network.isSwitch(node)) {
    return faceplateSection(cluster, network, node);
  }
  const rows = network.endsByNode[node].map((end) => tableRow(portCells(cluster, network, end)));
  return [element("h3", {}, network.name), table(PORT_HEADINGS, rows)];
}

/** Offer each GPU of a server as one end of the paths. */
function gpuSection(gpus, node) {
  const pickers = (field) =>
    Array.from({ length: gpus.perServer }, (_, gpu) =>
      button(String(gpu), () => pickGpu(field, gpus.name(node, gpu)), { "aria-label": `Paths ${field} GPU ${gpu}` }),
    );
  return [
    element("h3", {}, "Pick a GPU"),
    facts([
      ["Paths from", element("span", { class: "actions" }, pickers("from"))],
      ["Paths to", element("span", { class: "actions" }, pickers("to"))],
    ]),
  ];
}

function boxView(cluster, subject) {
  const network = cluster.networkNamed(subject.network);
  const first = network?.nodeNamed(subject.name);
  if (first === undefined) {
    return null;
  }
  const nodes = rowsWhere(network.nodes.box, network.nodes.box[first]);
  const devices = nodes.map((node) => network.nodes.device[node]);
  return {
    kicker: network.name,
    title: network.isSwitch(first) ? counted(nodes.length, "switch", "switches") : counted(nodes.length, "host"),
    marks: { devices, links: new Map([[network, nodes.flatMap((node) => linksAt(network, node))]]) },
    body: [caption("This box stands for them all. Choose one."), deviceList(cluster, devices)],
  };
}

/** List devices with the failed ones first, so that they can be found among thousands. */
function deviceList(cluster, devices) {
  const isFailed = (device) => cluster.failedDevices.has(device);
  const failedFirst = [...devices].sort((one, other) => isFailed(other) - isFailed(one));
  const draw = (shown) => element("p", { class: "names" }, shown.map((device) => deviceOpener(cluster, device)));
  return longList(failedFirst, (device) => cluster.deviceNames[device], draw);
}
