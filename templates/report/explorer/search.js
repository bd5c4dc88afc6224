// Finds devices, racks, cable labels and ports by a part of their name.
//
// A name's *key* is its words and numbers, each between spaces and without leading zeros: `R02-08` has ` r 2 8 `.

class SearchIndex {
  constructor(cluster) {
    this.cluster = cluster;
    const devices = cluster.deviceNames
      .map((_, device) => device)
      .filter((device) => cluster.mounting(device).use !== "factory part")
      .sort((one, other) => (cluster.deviceNames[one] < cluster.deviceNames[other] ? -1 : 1));
    this.cableSources = cluster.networks.map((network) => this.cables(network));
    this.devices = devices;
    const deviceNames = devices.map((device) => cluster.deviceNames[device]);
    this.deviceSource = source(deviceNames, (row) => this.device(devices[row]));
    // Each source has its texts in lower case and as keys, and makes the whole suggestion only for one that is found.
    this.sources = [
      this.deviceSource,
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
      const { names, keys } = this.cableSources[network.index];
      const row = names.includes(label) ? names.indexOf(label) : keys.indexOf(searchKey(label));
      if (row < 0) {
        return [];
      }
      const cable = this.cableSources[network.index].suggestion(row);
      return [source(network.printedLabels(network.linkNamed(cable.subject.end)), (_, text) => ({ ...cable, text }))];
    });
  }

  /** Suggest the ports of a device, once its name is followed by a colon or by more text. */
  ports(typed) {
    const typedKey = searchKey(typed);
    const isNamed = (key) => typedKey.startsWith(key) && (typedKey !== key || typed.endsWith(":"));
    const devices = this.devices.filter((_, row) => isNamed(this.deviceSource.keys[row]));
    return devices.flatMap((device) => this.cluster.memberships(device)).map(({ network, node }) => {
      const ends = network.endsByNode[node];
      const names = ends.map((end) => network.endName(end));
      return source(names, (row, text) => linkSuggestion(text, "link", network, network.linkOf(ends[row])));
    });
  }

  /** List the names that match the text, the best first. */
  suggestions(typed) {
    const text = typed.trim().toLowerCase();
    if (!text) {
      return [];
    }
    const rank = ranking(text);
    const bestByRank = Array.from({ length: RANKS }, () => []);
    for (const { names, keys, suggestion } of [...this.sources, ...this.printedLabels(text), ...this.ports(text)]) {
      for (let row = 0; row < names.length; row++) {
        const best = bestByRank[rank(names[row], keys[row])];
        if (best && best.length < MOST_SUGGESTIONS) {
          best.push(suggestion(row));
        }
      }
    }
    return bestByRank.flat().slice(0, MOST_SUGGESTIONS);
  }
}

const RANKS = 5;

/** Make a function that ranks a name from 0, the best match for the text. It gives -1 for one that is no match. */
function ranking(text) {
  const typedKey = searchKey(text);
  // A word may be unfinished, but a number is whole: server33 is not server0330.
  const partOfKey = /\d $/.test(typedKey) ? typedKey : typedKey.trimEnd();
  return (name, key) => {
    if (name === text) {
      return 0;
    }
    if (key === typedKey) {
      return 1;
    }
    if (name.includes(text)) {
      return name.startsWith(text) ? 2 : 3;
    }
    return partOfKey && key.includes(partOfKey) ? 4 : -1;
  };
}

/** `#` and `+` count, as they tell the patch cables of one link apart. */
function searchKey(lowerCase) {
  const words = lowerCase.match(/\p{L}+|[1-9]\d*|0(?!\d)|[#+]/gu) ?? [];
  return ` ${words.join(" ")} `;
}

function source(texts, suggestion) {
  const names = texts.map((text) => text.toLowerCase());
  return { names, keys: names.map(searchKey), suggestion: (row) => suggestion(row, texts[row]) };
}

function linkSuggestion(text, noun, network, link) {
  const [lower, upper] = network.endsOf(link).map((end) => network.names[network.nodeAt(end)]);
  const subject = noun === "cable" ? cableSubject(network, link) : linkSubject(network, link);
  return { text, note: `${noun}, ${lower} to ${upper}`, subject };
}
