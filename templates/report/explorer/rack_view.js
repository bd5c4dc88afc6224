// The elevation of one rack.

const UNITS_BETWEEN_TICKS = 5;

function rackView(cluster, subject) {
  const rack = cluster.rackNamed(subject.name);
  if (rack === undefined) {
    return null;
  }
  const { name, units, caption: summary } = recordAt(cluster.racks, rack);
  const devices = cluster.devicesIn(rack);
  const networked = devices.filter((device) => cluster.memberships(device).length > 0);
  return {
    kicker: "Rack",
    title: name,
    // Without its prefix, a name that a device has too means the device.
    targets: [cluster.deviceNamed(name) === undefined ? [`rack:${name}`, name] : [`rack:${name}`]],
    isFailed: networked.length > 0 && networked.every((device) => cluster.failedDevices.has(device)),
    marks: { devices: networked, racks: [name] },
    body: [caption(summary), elevation(cluster, devices, units, subject.device)],
  };
}

/** Lay a rack out on a grid with a row for each unit. An overfull rack is drawn as tall as its contents. */
function elevation(cluster, devices, rackUnits, pointedOut) {
  const highestUnit = (device) => cluster.mounting(device).lowest_unit + cluster.mounting(device).units - 1;
  const inside = devices.filter((device) => !cluster.mounting(device).is_overhead);
  const frameUnits = Math.max(rackUnits, ...inside.map(highestUnit));
  const allUnits = Math.max(frameUnits, ...devices.map(highestUnit));
  const placed = (part, highest, units) => {
    part.style.gridRow = `${allUnits - highest + 1} / span ${units}`;
    return part;
  };

  const parts = [placed(element("div", { class: "frame" }), frameUnits, frameUnits)];
  for (let unit = 1; unit <= frameUnits; unit++) {
    if (unit === 1 || unit % UNITS_BETWEEN_TICKS === 0) {
      parts.push(placed(element("small", {}, String(unit)), unit, 1));
    }
  }
  for (const device of [...devices].reverse()) {
    const front = deviceFront(cluster, device);
    front.classList.toggle("pointed-out", cluster.deviceNames[device] === pointedOut);
    parts.push(placed(front, highestUnit(device), cluster.mounting(device).units));
  }
  return element("div", { class: "elevation" }, parts);
}

function deviceFront(cluster, device) {
  const name = cluster.deviceNames[device];
  const mounting = cluster.mounting(device);
  const isNetworked = cluster.memberships(device).length > 0;
  const front = isNetworked ? button("", () => openSubject(deviceSubject(name))) : element("div");
  front.append(element("b", {}, name), element("span", {}, `${mounting.model}, ${cluster.unitsText(device)}`));
  front.title = `${name}: ${mounting.use}, ${mounting.model}, ${cluster.unitsText(device)}`;
  front.classList.add("front");
  if (cluster.failedDevices.has(device)) {
    front.classList.add("failed");
  } else {
    front.style.background = mounting.fill;
    front.style.color = mounting.ink;
  }
  return front;
}
