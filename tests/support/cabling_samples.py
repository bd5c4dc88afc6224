"""The same two cables, leaf1 to spine1 and to gpu1, in every format that is imported."""

import json

from fabricdesign.importers import device_key, port_key

NEIGHBORS = [("Ethernet1/1", "spine1.example.com", "Ethernet2/1"), ("Ethernet1/2", "gpu1", "eth0")]
MAC = "02:00:00:00:00:0a"


def cables(topology):
    """Write each link in a form that no spelling or direction changes."""
    return sorted(
        " ".join(sorted(f"{device_key(end.device)}:{port_key(end.port)}" for end in (link.a, link.b)))
        for link in topology.links
    )


def notes(topology):
    return "\n".join(map(str, topology.notes))


def each(row):
    """Fill in a template for each neighbor, with its local port, name and port as fields 0 to 2."""
    return "".join(row.format(*neighbor, mac=MAC) for neighbor in NEIGHBORS)


def records(row):
    return [row(*neighbor) for neighbor in NEIGHBORS]


BOTH = ["gpu1:eth0 leaf1:ethernet1/2", "leaf1:ethernet1/1 spine1:ethernet2/1"]
EOS = "Port       Neighbor Device ID       Neighbor Port ID    TTL\n"
JUNOS = "Local Interface    Parent Interface    Chassis Id          Port info          System Name\n"
NXOS = "Device ID           Local Intf      Hold-time  Capability  Port ID\n"
_DATA = {
    "lldpd json": {
        "lldp": {
            "interface": records(
                lambda local, name, port: {
                    local: {"chassis": {name: {"id": {"value": MAC}}}, "port": {"id": {"value": MAC}, "descr": port}}
                }
            )
        }
    },
    "eos json": {
        "lldpNeighbors": records(
            lambda local, name, port: {"port": local, "neighborDevice": name, "neighborPort": port}
        )
    },
    "eos detail json": {
        "result": [
            {
                "lldpNeighbors": {
                    local: {
                        "lldpNeighborInfo": [
                            {"systemName": name, "neighborInterfaceInfo": {"interfaceId": f'"{port}"'}}
                        ]
                    }
                    for local, name, port in NEIGHBORS
                }
            }
        ]
    },
    "junos json": {
        "lldp-neighbors-information": [
            {
                "lldp-neighbor-information": records(
                    lambda local, name, port: {
                        "lldp-local-port-id": [{"data": local}],
                        "lldp-remote-system-name": [{"data": name}],
                        "lldp-remote-port-description": [{"data": port}],
                    }
                )
            }
        ]
    },
    "nxos json": {
        "TABLE_nbor": {
            "ROW_nbor": records(lambda local, name, port: {"l_port_id": local, "chassis_id": name, "port_id": port})
        }
    },
}
TABLES = {name: json.dumps(data, indent=1) for name, data in _DATA.items()} | {
    "lldpd keyvalue": each("lldp.{0}.via=LLDP\nlldp.{0}.chassis.name={1}\nlldp.{0}.port.ifname={2}\n"),
    "lldpd plain": each(
        "Interface:    {0}, via: LLDP, RID: 1\n  SysName:  {1}\n  PortID:  mac {mac}\n  PortDescr: {2}\n"
    ),
    "lldpd xml": '<?xml version="1.0"?>\n<lldp label="LLDP neighbors">\n'
    + each('<interface name="{0}"><chassis><name>{1}</name></chassis><port><id>{2}</id></port></interface>\n')
    + "</lldp>\n",
    "eos": EOS + each("{0}   {1:25}{2:20}120\n"),
    "eos detail": each(
        'Interface {0} detected 1 LLDP neighbors:\n\n  Neighbor {mac}/"{2}", age 3 seconds\n'
        '    Port ID     : "{2}"\n  - System Name: "{1}"\n    Port ID    : 0\n'
    ),
    "junos detail": each(
        "LLDP Neighbor Information:\nLocal Interface    : {0}\nLocal Port ID      : 511\n"
        "Port ID            : {2}\nSystem name        : {1}\n"
    ),
    "junos xml": '<rpc-reply xmlns:junos="urn:x">\n<lldp-neighbors-information junos:style="detail">\n'
    + each(
        "<lldp-neighbor-information><lldp-local-interface>{0}</lldp-local-interface>"
        "<lldp-local-port-id>511</lldp-local-port-id><lldp-remote-port-id>{2}</lldp-remote-port-id>"
        "<lldp-remote-system-name>{1}</lldp-remote-system-name></lldp-neighbor-information>\n"
    )
    + "</lldp-neighbors-information>\n</rpc-reply>\n",
    "nxos": NXOS
    + each("{1}\n                    {0}     120        BR          {2}\n")
    + "Total entries displayed: 2\n",
    "nxos detail": NXOS + each("\nChassis id: {mac}\nPort id: {2}\nLocal Port id: {0}\nSystem Name: {1}\n"),
    "nxos xml": '<nf:rpc-reply xmlns:nf="urn:x" xmlns="urn:y">\n<nf:data><TABLE_nbor>\n'
    + each("<ROW_nbor><chassis_id>{1}</chassis_id><l_port_id>{0}</l_port_id><port_id>{2}</port_id></ROW_nbor>\n")
    + "</TABLE_nbor></nf:data></nf:rpc-reply>\n]]>]]>\n",
    "sonic": "LocalPort    RemoteDevice    RemotePortID    Capability    RemotePortDescr\n"
    + each("{0}  {1}  {2}  BR  x\n"),
}
DOT = "graph G {\n" + each('"leaf1":"{0}" -- "{1}":"{2}" [LLDP="a=b"];\n') + "}\n"
LIST = "a_device,a_port,b_device,b_port\n" + each("leaf1,{0},{1},{2}\n")
SUBNET = """\
vendid=0x2c9
Switch\t65 "S-01"\t\t# "MF0;leaf1:MQM9700/U1" enhanced port 0 lid 1 lmc 0
[1]\t"H-02"[1](2) \t\t# "gpu1 mlx5_0" lid 2 4xNDR
[2]\t"H-03"[2](4) \t\t# "gpu2 mlx5_0" lid 3 2xHDR
[3][ext 9]\t"R-05"[1](5) \t\t# "router1" lid 5 4xEDR
[65]\t"H-04"[1](4) \t\t# "Mellanox Technologies Aggregation Node" lid 4 4xNDR

vendid=0x2c9
Rt\t1 "R-05"\t\t# "router1"
[1](5) \t"S-01"[3]\t\t# lid 5 lmc 0 "MF0;leaf1:MQM9700/U1" lid 1 4xEDR

vendid=0x2c9
Ca\t1 "H-02"\t\t# "gpu1 mlx5_0"
[1](2) \t"S-01"[1]\t\t# lid 2 lmc 0 "MF0;leaf1:MQM9700/U1" lid 1 4xNDR

vendid=0x2c9
Ca\t2 "H-03"\t\t# "gpu2 mlx5_0"
[2](4) \t"S-01"[2]\t\t# lid 3 lmc 0 "MF0;leaf1:MQM9700/U1" lid 1 2xHDR

vendid=0x2c9
Ca\t1 "H-04"\t\t# "Mellanox Technologies Aggregation Node"
[1](4) \t"S-01"[65]\t\t# lid 4 lmc 0 "MF0;leaf1:MQM9700/U1" lid 1 4xNDR
"""
