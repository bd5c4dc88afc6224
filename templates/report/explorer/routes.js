// The equal-cost paths between two places, by the rules of analysis/routes.py. The tests hold the two together.
// A hop is a link in one direction, numbered as the link end that sends.

/** Find the paths in each plane that has any. `steps` has the links of the first hop, then the second, and so on. */
function pathsBetween(gpus, source, destination) {
  const network = gpus.network;
  const planeOf = (attachment) => network.nodes.plane[attachment.switchNode];
  const isUp = (attachment) => attachment.link === null || !network.isFailed(attachment.link);
  const planes = [];
  for (const from of source.attachments.filter(isUp).sort((one, other) => planeOf(one) - planeOf(other))) {
    const to = destination.attachments.filter(isUp).find((attachment) => planeOf(attachment) === planeOf(from));
    const between = to && pathsBetweenSwitches(network, gpus.routers, from.switchNode, to.switchNode);
    if (between) {
      const first = from.link === null ? [] : [[from.link]];
      const last = to.link === null ? [] : [[network.farEnd(to.link)]];
      planes.push({ firstSwitch: from.switchNode, count: between.count, steps: [...first, ...between.steps, ...last] });
    }
  }
  return planes;
}

function pathsBetweenSwitches(network, routers, from, to) {
  const nextHops = floodedRoute(network, routers, to, from);
  if (!nextHops.has(from)) {
    return null;
  }
  const steps = [];
  let pathsByNode = new Map([[from, 1]]);
  while (!pathsByNode.has(to)) {
    const step = [];
    const reached = new Map();
    for (const [node, paths] of pathsByNode) {
      for (const hop of installedHops(network, routers, node, nextHops.get(node))) {
        const receiver = network.nodeAt(network.farEnd(hop));
        reached.set(receiver, (reached.get(receiver) ?? 0) + paths);
        step.push(hop);
      }
    }
    steps.push(step);
    pathsByNode = reached;
  }
  return { count: pathsByNode.get(to), steps };
}

/** A switch with more next hops than its `max_paths` keeps those to its lowest-numbered neighbors. */
function installedHops(network, routers, node, hops) {
  const receiver = (hop) => network.nodeAt(network.farEnd(hop));
  const sorted = [...hops].sort((one, other) => receiver(one) - receiver(other) || one - other);
  return routers ? sorted.slice(0, routers.max_paths[node]) : sorted;
}

/** Spread a switch's route outward a link at a time, until it reaches `wanted`, and give each switch's next hops. */
function floodedRoute(network, routers, origin, wanted) {
  const tier = network.nodes.tier;
  const nextHops = new Map([[origin, []]]);
  // A switch passes on its best path: under BGP the ASNs on it, and otherwise whether it only descends.
  let frontier = new Map([[origin, { asns: [routers?.asn[origin]], onlyDescends: true }]]);
  while (frontier.size && !nextHops.has(wanted)) {
    const accepted = new Map();
    const bestPaths = new Map();
    // Of equal paths, the best is the one from the lowest-numbered neighbor.
    for (const speaker of [...frontier.keys()].sort((one, other) => one - other)) {
      const path = frontier.get(speaker);
      for (const end of network.endsByNode[speaker]) {
        const hop = network.farEnd(end);
        const listener = network.nodeAt(hop);
        if (nextHops.has(listener) || !network.isSwitch(listener) || network.isFailed(network.linkOf(hop))) {
          continue;
        }
        const asn = routers?.asn[listener];
        // Without BGP, traffic may come down to a switch only if it goes on down from there.
        const accepts = routers ? !path.asns.includes(asn) : path.onlyDescends || tier[listener] < tier[speaker];
        if (!accepts) {
          continue;
        }
        if (!accepted.has(listener)) {
          accepted.set(listener, []);
          bestPaths.set(listener, { asns: [...path.asns, asn], onlyDescends: tier[speaker] < tier[listener] });
        }
        accepted.get(listener).push(hop);
      }
    }
    accepted.forEach((hops, listener) => nextHops.set(listener, hops));
    frontier = bestPaths;
  }
  return nextHops;
}
