// Finds the GPU or switch that a typed text names, as `fabricdesign paths` does.

class Gpus {
  constructor(data, network) {
    this.network = network;
    this.perServer = data.per_server;
    this.perNic = data.per_nic;
    this.servers = unpackedTable(data.servers);
    this.tenants = data.tenants;
    this.railOfLink = unpacked(data.rail_of_link);
    this.routers = data.routers && unpackedTable(data.routers);
  }

  /** Give a server's position, scale-up domain and tenant, or null for any other node. */
  server(node) {
    const row = this.servers.node.indexOf(node);
    return row < 0 ? null : recordAt(this.servers, row);
  }

  name(node, gpu) {
    return `${this.network.names[node]}:gpu${gpu}`;
  }

  linksOf(node, gpu) {
    const rail = Math.floor(gpu / this.perNic);
    return this.network.endsByNode[node].filter((link) => this.railOfLink[link] === rail);
  }

  /** Read a switch, `server0001:3` or a GPU's number. The result has a `problem` where the text names none. */
  pathEnd(typed) {
    const text = typed.trim();
    const network = this.network;
    const inCluster = /^(?:gpu|rank)? ?(\d{1,12})$/i.exec(text);
    if (inCluster && network.nodeNamed(text) === undefined) {
      return this.numbered(Number(inCluster[1]));
    }
    const [, name, gpuText] = /^(.*?)(?: ?[:/] ?(.*))?$/s.exec(text);
    const node = network.nodeNamed(name);
    if (node === undefined) {
      return { problem: `The GPU network has no device named '${name}'. Write a GPU like ${this.example()}.` };
    }
    if (network.isSwitch(node)) {
      if (gpuText !== undefined) {
        return { problem: `${name} is a switch, and has no GPUs. Write just ${name}.` };
      }
      return { name: network.names[node], node, attachments: [{ switchNode: node, link: null }] };
    }
    const inServer = /^(gpu|rail)?(\d{1,12})$/i.exec(gpuText ?? "0");
    // A rail stands for the first of the GPUs that share its NIC.
    const gpu = inServer && Number(inServer[2]) * (inServer[1]?.toLowerCase() === "rail" ? this.perNic : 1);
    if (gpu === null || gpu >= this.perServer) {
      return { problem: `'${text}' names no GPU. Use ${name}:0 to ${name}:${this.perServer - 1}.` };
    }
    return this.gpuEnd(node, gpu);
  }

  example() {
    return `${this.network.names[this.servers.node[0]]}:0`;
  }

  numbered(number) {
    const row = this.servers.position.indexOf(Math.floor(number / this.perServer));
    if (row >= 0) {
      return this.gpuEnd(this.servers.node[row], number % this.perServer);
    }
    const gpuCount = (this.servers.position.reduce((one, other) => Math.max(one, other)) + 1) * this.perServer;
    if (number < gpuCount) {
      return { problem: `GPU ${number} is in a retired server.` };
    }
    return { problem: `There is no GPU ${number}. Use 0 to ${gpuCount - 1}.` };
  }

  gpuEnd(node, gpu) {
    const attachments = this.linksOf(node, gpu).map((link) => ({ switchNode: this.network.links.b[link], link }));
    return { name: this.name(node, gpu), node, attachments };
  }

  /** Suggest GPUs for a text that is still being typed. */
  suggestions(typed) {
    const [name, gpuText] = typed.trim().toLowerCase().split(":");
    const named = this.pathEnd(typed);
    const found = [];
    if (/^\d+$/.test(typed.trim()) && !named.problem) {
      found.push({ text: named.name, note: `GPU ${typed.trim()}` });
    }
    for (let row = 0; row < this.servers.node.length && found.length < MOST_SUGGESTIONS; row++) {
      const node = this.servers.node[row];
      const serverName = this.network.names[node].toLowerCase();
      const isWholeName = serverName === name;
      if (!isWholeName && (gpuText !== undefined || !serverName.includes(name))) {
        continue;
      }
      // Until a server is named in full, its first GPU stands for it.
      const gpus = isWholeName ? this.perServer : 1;
      for (let gpu = 0; gpu < gpus; gpu++) {
        if (`gpu${gpu}`.includes(gpuText ?? "")) {
          found.push({ text: this.name(node, gpu), note: `GPU ${this.servers.position[row] * this.perServer + gpu}` });
        }
      }
    }
    return found;
  }
}
