// The racks, devices and networks of the design. A device is a number among all that stands in racks.

class Cluster {
  constructor(data) {
    this.racks = data.racks;
    this.rackByName = indexByName(data.racks.name);
    this.deviceNames = data.devices.name;
    this.deviceByName = indexByName(data.devices.name);
    this.rackOfDevice = unpacked(data.devices.rack);
    this.mountingOfDevice = unpacked(data.devices.mounting);
    this.mountings = data.devices.mountings;
    this.failedDevices = new Set(data.failed_devices);
    this.networks = data.networks.map((network, index) => new Network(network, index, this.deviceNames));
    this.gpus = new Gpus(data.gpus, this.networks[0]);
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
