// The racks, devices and networks of the design. A device is a number among all that stands in racks.

class Cluster {
  constructor(data) {
    this.racks = {
      name: data.racks.names,
      units: unpacked(data.racks.units),
      caption: Array.from(unpacked(data.racks.caption), (caption) => data.racks.captions[caption]),
    };
    this.rackByName = indexByName(this.racks.name);
    this.rackOfDevice = unpacked(data.devices.rack);
    this.deviceNames = this.spelledNames(data.devices.names);
    this.deviceByName = indexByName(this.deviceNames);
    this.mountingOfDevice = unpacked(data.devices.mounting);
    this.mountings = data.devices.mountings;
    this.failedDevices = new Set(data.failed_devices);
    this.networks = data.networks.map((network, index) => new Network(network, index, this.deviceNames));
    this.gpus = new Gpus(data.gpus, this.networks[0]);
  }

  spelledNames(packed) {
    const numbers = unpacked(packed.number);
    return Array.from(unpacked(packed.stem), (stem, device) => {
      const [followsRack, text, digits] = packed.stems[stem];
      const number = digits ? String(numbers[device]).padStart(digits, "0") : "";
      return (followsRack ? this.rackName(device) : "") + text + number;
    });
  }

  deviceNamed(name) {
    return this.deviceByName.get(name.toLowerCase());
  }

  rackNamed(name) {
    return this.rackByName.get(name.toLowerCase());
  }

  networkNamed(name) {
    return this.networks.find((network) => network.name === name);
  }

  mounting(device) {
    return this.mountings[this.mountingOfDevice[device]];
  }

  rackName(device) {
    return this.racks.name[this.rackOfDevice[device]];
  }

  devicesIn(rack) {
    return rowsWhere(this.rackOfDevice, rack);
  }

  /** Say where in its rack a device is, as in `U3-10`. */
  unitsText(device) {
    const { lowest_unit: lowest, units, is_overhead: isOverhead } = this.mounting(device);
    if (isOverhead) {
      return "overhead";
    }
    return units > 1 ? `U${lowest}-${lowest + units - 1}` : `U${lowest}`;
  }

  /** List the networks that a device is in, each with its node there. A patch panel is in none. */
  memberships(device) {
    return this.networks
      .map((network) => ({ network, node: network.nodeNamed(this.deviceNames[device]) }))
      .filter(({ node }) => node !== undefined);
  }
}
