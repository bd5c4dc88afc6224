// Finds devices, racks, cable labels and ports by a part of their name.

class SearchIndex {
  constructor(cluster) {
    this.cluster = cluster;
    const devices = cluster.deviceNames
      .map((_, device) => device)
      .filter((device) => cluster.mounting(device).use !== "factory part")
      .sort((one, other) => (cluster.deviceNames[one] < cluster.deviceNames[other] ? -1 : 1));
    this.cableSources = cluster.networks.map((network) => this.cables(network));
    // Each source has its texts in lower case, and makes the whole suggestion only for one that is found.
    this.sources = [
      source(devices.map((device) => cluster.deviceNames[device]), (row) => this.device(devices[row])),
      source(cluster.racks.name, (rack, text) => ({ text, note: "rack", subject: rackSubject(text) })),
      ...this.cableSources,
    ];
  }

  device(device) {
    const cluster = this.cluster;
    const text = cluster.deviceNames[device];
    const note = `${cluster.mounting(device).use} in ${cluster.rackName(device)}`;
    return { text, note, subject: deviceSubject(text) };
  }

  cables(network) {
    const links = rowsWhere(network.links.rows_after_first_of_cable, 0);
    const labels = links.map((link) => network.label(link));
    return source(labels, (row, text) => linkSuggestion(text, "cable", network, links[row]));
  }

  /** Suggest the labels of a cable's set or patch cables, once its own is followed by `#` or `+`. */
  printedLabels(typed) {
    const label = /^(.+?)(#\d*|#\d+\+p?\d?|\+p?\d?)$/.exec(typed)?.[1];
    if (!label) {
      return [];
    }
    return this.cluster.networks.flatMap((network) => {
      const row = this.cableSources[network.index].names.indexOf(label);
      if (row < 0) {
        return [];
      }
      const cable = this.cableSources[network.index].suggestion(row);
      return [source(network.printedLabels(network.linkNamed(cable.subject.end)), (_, text) => ({ ...cable, text }))];
    });
  }

  /** Suggest the ports of a device, once its name is followed by a colon. */
  ports(typed) {
    const device = this.cluster.deviceNamed(typed.split(":")[0]);
    if (device === undefined || !typed.includes(":")) {
      return [];
    }
    return this.cluster.memberships(device).map(({ network, node }) => {
      const ends = network.endsByNode[node];
      const names = ends.map((end) => network.endName(end));
      return source(names, (row, text) => linkSuggestion(text, "link", network, network.linkOf(ends[row])));
    });
  }

  /** List the names that equal the text, then those that start with it, and then those that hold it. */
  suggestions(typed) {
    const text = typed.trim().toLowerCase();
    if (!text) {
      return [];
    }
    const sources = [...this.sources, ...this.printedLabels(text), ...this.ports(text)];
    const tests = [
      (name) => name === text,
      (name) => name !== text && name.startsWith(text),
      (name) => name.indexOf(text) > 0,
    ];
    const found = [];
    for (const matches of tests) {
      for (const { names, suggestion } of sources) {
        for (let row = 0; row < names.length && found.length < MOST_SUGGESTIONS; row++) {
          if (matches(names[row])) {
            found.push(suggestion(row));
          }
        }
      }
    }
    return found;
  }
}

function source(texts, suggestion) {
  return { names: texts.map((text) => text.toLowerCase()), suggestion: (row) => suggestion(row, texts[row]) };
}

function linkSuggestion(text, noun, network, link) {
  const [lower, upper] = network.endsOf(link).map((end) => network.names[network.nodeAt(end)]);
  return { text, note: `${noun}, ${lower} to ${upper}`, subject: linkSubject(network, link) };
}
