// The paths between two GPUs or switches, hop by hop.

function pathsView(cluster, subject) {
  const gpus = cluster.gpus;
  const network = gpus.network;
  const source = gpus.pathEnd(subject.from);
  const destination = gpus.pathEnd(subject.to);
  if (pathsProblem(source, destination)) {
    return null;
  }
  const planes = pathsBetween(gpus, source, destination);
  const links = planes.flatMap((plane) => plane.steps.flat()).map((hop) => network.linkOf(hop));
  const marks = linkMarks(network, links);
  marks.devices.push(network.nodes.device[source.node], network.nodes.device[destination.node]);
  const notes = [...serverNotes(gpus, source, destination)];
  if (!planes.length) {
    notes.push(noPathReason(network, source, destination));
  }
  return {
    kicker: `${source.name} to ${destination.name}`,
    title: planes.length ? pathCountText(planes) : "No path",
    marks,
    body: [
      notes.map((note) => element("p", { class: "note" }, note)),
      planes.map((plane) => planeSection(cluster, network, plane)),
      planes.length ? caption("These are the paths that the switches install. Parallel links count apart.") : null,
    ],
  };
}

function pathsProblem(source, destination) {
  if (source.problem || destination.problem) {
    return source.problem ?? destination.problem;
  }
  return source.name === destination.name ? `Both ends are ${source.name}. Name two different GPUs.` : null;
}

function pathCountText(planes) {
  const count = planes.reduce((sum, plane) => sum + plane.count, 0);
  const hops = planes.map((plane) => plane.steps.length);
  const fewest = Math.min(...hops);
  const most = Math.max(...hops);
  return `${counted(count, "path")} of ${fewest === most ? counted(most, "hop") : `${fewest} to ${most} hops`}`;
}

function* serverNotes(gpus, source, destination) {
  const [one, other] = [source, destination].map((end) => gpus.server(end.node));
  if (!one || !other) {
    return;
  }
  if (one.node === other.node) {
    yield "The two share a server, so they would use its own scale-up links instead.";
  } else if (one.domain === other.domain) {
    yield "The two share a scale-up domain, so they would use its links instead.";
  }
  if (one.tenant !== other.tenant) {
    const tenants = `${gpus.tenants[one.tenant]} and ${gpus.tenants[other.tenant]}`;
    yield `They belong to different tenants, ${tenants}. These paths take no account of tenants.`;
  }
}

function noPathReason(network, source, destination) {
  const planesOf = (end) => end.attachments.map((attachment) => network.nodes.plane[attachment.switchNode]);
  if (!planesOf(source).some((plane) => planesOf(destination).includes(plane))) {
    return "They are in different planes or rail networks; GPUs change rails inside a server.";
  }
  if (network.links.is_failed.includes(1)) {
    return "No route between them is left with these parts failed.";
  }
  return "The switches install no route between them.";
}

function planeSection(cluster, network, plane) {
  const number = network.planeNumber(plane.firstSwitch);
  const sender = network.nodeAt(plane.steps[0][0]);
  const rows = plane.steps.map((hops, index) => {
    const receivers = [...new Set(hops.map((hop) => network.nodeAt(network.farEnd(hop))))];
    const devices = receivers.sort((one, other) => one - other).map((node) => network.nodes.device[node]);
    const linksText = counted(hops.length, "link");
    const links = hops.length === 1 ? linkOpener(linksText, network, network.linkOf(hops[0])) : linksText;
    return tableRow([String(index + 1), links, deviceList(cluster, devices)]);
  });
  return element(
    "div",
    { class: "hops" },
    number === null ? null : element("h3", {}, `Plane ${number}: ${pathCountText([plane])}`),
    table(["Hop", "Over", "To"], [tableRow(["", "from", nodeOpener(cluster, network, sender)]), ...rows]),
  );
}
