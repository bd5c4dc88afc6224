// One network. A node is a device's number within it, and a link is a row of its table of links.
// As in the Python model, link ends are numbered through every link's lower end, then every link's upper end.

const HOST_TIER = 0;

class Network {
  constructor(data, index, deviceNames) {
    this.data = data;
    this.index = index;
    this.name = data.name;
    this.nodes = unpackedTable(data.devices);
    this.links = unpackedTable(data.links);
    this.panels = data.panels && unpackedTable(data.panels);
    this.linkCount = this.links.a.length;
    this.names = Array.from(this.nodes.device, (device) => deviceNames[device]);
    this.nodeByName = indexByName(this.names);
    this.endsByNode = this.names.map(() => []);
    for (let end = 0; end < 2 * this.linkCount; end++) {
      this.endsByNode[this.nodeAt(end)].push(end);
    }
  }

  nodeNamed(name) {
    return this.nodeByName.get(name.toLowerCase());
  }

  isSwitch(node) {
    return this.nodes.tier[node] !== HOST_TIER;
  }

  linkOf(end) {
    return end % this.linkCount;
  }

  endsOf(link) {
    return [link, link + this.linkCount];
  }

  farEnd(end) {
    return (end + this.linkCount) % (2 * this.linkCount);
  }

  nodeAt(end) {
    return end < this.linkCount ? this.links.a[end] : this.links.b[end - this.linkCount];
  }

  portIndexAt(end) {
    return end < this.linkCount ? this.links.a_port[end] : this.links.b_port[end - this.linkCount];
  }

  portAt(end) {
    return recordAt(this.data.ports, this.portIndexAt(end));
  }

  portNameAt(end) {
    return this.data.ports.name[this.portIndexAt(end)];
  }

  /** Name a link end as `device:port`. */
  endName(end) {
    return `${this.names[this.nodeAt(end)]}:${this.portNameAt(end)}`;
  }

  /** Find the link that has an end called `device:port`. */
  linkNamed(endName) {
    const node = this.nodeNamed(endName.split(":")[0]);
    const end = this.endsByNode[node]?.find((each) => this.endName(each).toLowerCase() === endName.toLowerCase());
    return end === undefined ? undefined : this.linkOf(end);
  }

  /** Name a link by a switch's port, since a host may have ports of one name in several networks. */
  linkName(link) {
    return this.endName(this.endsOf(link).find((end) => this.isSwitch(this.nodeAt(end))));
  }

  isFailed(link) {
    return this.links.is_failed[link] === 1;
  }

  media(link) {
    return this.data.media[this.links.media[link]];
  }

  faceplate(node) {
    return this.data.faceplates[this.nodes.model[node]];
  }

  /** Give the transceiver at a link end, or null where the cable has its own plug. */
  transceiverAt(end) {
    return this.media(this.linkOf(end)).transceivers[end < this.linkCount ? 0 : 1];
  }

  /** Number the connectors that a link takes of a transceiver with several. A set of patch cables takes one each. */
  connectorsAt(end) {
    const transceiver = this.transceiverAt(end);
    if (!transceiver || transceiver.connectors === 1) {
      return [];
    }
    const cords = this.media(this.linkOf(end)).cords;
    const first = Math.floor(this.portAt(end).slot / transceiver.links_per_connector) * cords + 1;
    return Array.from({ length: cords }, (_, cord) => first + cord);
  }

  /** Say where a link plugs in as the printed labels do, as in `3/1` for a cage's first connector. */
  cageText(end) {
    const node = this.nodeAt(end);
    if (!this.isSwitch(node) && !this.data.hosts_have_cages) {
      return null;
    }
    const cage = this.portAt(end).cage;
    const number = this.faceplate(node)?.banks.flatMap((bank) => bank.numbers)[cage - 1] ?? cage;
    const connectors = this.connectorsAt(end);
    return connectors.length ? connectors.map((connector) => `${number}/${connector}`).join(", ") : String(number);
  }

  /** Number a switch's plane from 1, or give null where there is just one. */
  planeNumber(node) {
    return this.data.planes > 1 ? (this.nodes.plane[node] % this.data.planes) + 1 : null;
  }

  firstOfCable(link) {
    return link - this.links.rows_after_first_of_cable[link];
  }

  linksOfCable(link) {
    const first = this.firstOfCable(link);
    const links = [];
    for (let other = first; other < this.linkCount; other++) {
      if (this.firstOfCable(other) === first) {
        links.push(other);
      }
    }
    return links;
  }

  /** Give the label of a link's cable, as cables.csv has it. */
  label(link) {
    const first = this.firstOfCable(link);
    return this.data.other_labels[first] ?? `${this.names[this.nodeAt(first)]}-${this.portNameAt(first)}`;
  }

  /** List what the bundle's labels print for a link's cable: each of a set has a number, and a trunk patch cables. */
  printedLabels(link) {
    const media = this.media(link);
    let labels = [this.label(link)];
    if (media.cords > 1) {
      labels = Array.from({ length: media.cords }, (_, cord) => `${this.label(link)}#${cord + 1}`);
    }
    return media.is_trunk ? labels.flatMap((label) => [label, `${label}+P1`, `${label}+P2`]) : labels;
  }
}
