"""Writes links as the tools in the field print them. A link is (end, end, Gb/s), and an end is (device, port)."""

import json
import re
from collections import defaultdict

ADAPTERS = dict(zip((f"rail{n}" for n in range(8)), (f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)), strict=True))


def _neighbors(links):
    by_device = defaultdict(list)
    for a, b, gbps in links:
        by_device[a[0]].append((a[1], b, gbps))
        by_device[b[0]].append((b[1], a, gbps))
    return by_device


def sn5600_alias(end):
    """Give the alias that SONiC has for a port of an SN5600 whose cages are all split in two."""
    _, port = end
    match = re.fullmatch(r"Ethernet(\d+)", port)
    if not match:
        return port
    cage_index, lane = divmod(int(match[1]), 8)
    return f"etp{cage_index + 1}{'ab'[lane // 4]}"


def cable_list(folder, links):
    rows = [f"{a[0].upper()};{a[1]};{b[0]};{b[1]};{gbps}G" for a, b, gbps in links]
    (folder / "list.csv").write_text("\n".join(["From device;From port;To device;To port;Speed", *rows]))


def lldpd(folder, links, devices, sent=lambda end: end[1]):
    """Write a file for each device, as JSON or as keys and values. `sent` gives what a port calls itself, or None."""
    neighbors = _neighbors(links)
    for number, device in enumerate(devices):
        entries = []
        lines = []
        for port, far, _ in neighbors[device]:
            name = f"{far[0]}.dc1.example.com"
            kind, value = ("ifname", sent(far)) if sent(far) else ("mac", "02:00:00:00:00:01")
            entries.append(
                {
                    port: {
                        "chassis": {name: {"id": {"type": "local", "value": far[0]}}},
                        "port": {"id": {"type": kind, "value": value}},
                    }
                }
            )
            lines += [f"lldp.{port}.{text}" for text in ("via=LLDP", f"chassis.name={name}", f"port.{kind}={value}")]
        if number % 2 and lines:
            (folder / f"{device}.txt").write_text("\n".join(lines))
        else:
            (folder / f"{device}.json").write_text(json.dumps({"lldp": {"interface": entries}}))


def ibnetdiscover(folder, links):
    """Write a subnet dump of switches that have two ports to a cage."""

    def node(end):
        if cage := re.fullmatch(r"IB1/(\d+)/(\d)", end[1]):
            return f"MF0;{end[0]}:MQM9700/U1", 2 * int(cage[1]) - 2 + int(cage[2])
        return f"{end[0]} {ADAPTERS[end[1]]}", 1

    nodes = _neighbors((node(a), node(b), gbps) for a, b, gbps in links)
    ids = {name: f"{'S' if name.startswith('MF0') else 'H'}-{number:016x}" for number, name in enumerate(nodes, 1)}
    lines = []
    for name, ports in nodes.items():
        lines += ["", "vendid=0x2c9", f'{"Switch 65" if name.startswith("MF0") else "Ca 1"} "{ids[name]}" # "{name}"']
        for port, (far, far_port), gbps in ports:
            lines.append(f'[{port}]\t"{ids[far]}"[{far_port}]\t# "{far}" lid 1 {"4xNDR" if gbps == 400 else "4xHDR"}')
    (folder / "subnet.out").write_text("\n".join(lines))
