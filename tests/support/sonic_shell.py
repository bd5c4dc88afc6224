"""Applies to a CONFIG_DB and a frr.conf the shell commands that fix a SONiC switch, as the switch would."""

import shlex

_PORT_FIELDS = {"mtu": "mtu", "speed": "speed", "fec": "fec", "advertised-speeds": "adv_speeds"}


def apply(lines, tables):
    """Change the tables in place, and give the lines that vtysh was sent."""
    sent = []
    for line in lines:
        match shlex.split(line):
            case ["sonic-db-cli", "CONFIG_DB", "hset", key, *pairs]:
                table, name = key.split("|", 1)
                tables.setdefault(table, {}).setdefault(name, {}).update(zip(pairs[::2], pairs[1::2], strict=True))
            case ["sonic-db-cli", "CONFIG_DB", "del", key]:
                table, name = key.split("|", 1)
                del tables[table][name]
            case ["sudo", "config", *words]:
                _config(words, tables)
            case ["vtysh", "-c", "configure terminal", *options, "-c", "end", "-c", "write memory"]:
                sent += options[1::2]
            case _:
                raise AssertionError(line)
    return "".join(f"{line}\n" for line in sent)


def _config(words, tables):
    match words:
        case ["save", "-y"]:
            pass
        case ["interface", "startup", port]:
            tables["PORT"][port]["admin_status"] = "up"
        case ["interface", "ip", "add", port, address]:
            tables["INTERFACE"][f"{port}|{address}"] = {}
        case ["interface", "ip", "remove", port, address]:
            del tables["INTERFACE"][f"{port}|{address}"]
        case ["interface", "vrf", "bind", port, vrf]:
            rows = tables["INTERFACE"]
            tables["INTERFACE"] = {key: row for key, row in rows.items() if not key.startswith(f"{port}|")}
            tables["INTERFACE"][port] = {"vrf_name": vrf}
        case ["interface", field, port, value]:
            tables["PORT"][port][_PORT_FIELDS[field]] = value
        case ["vrf", "del_vrf_vni_map", vrf]:
            tables["VRF"][vrf]["vni"] = "0"
        case ["vrf", "add_vrf_vni_map", vrf, vni]:
            tables["VRF"][vrf]["vni"] = vni
        case ["vxlan", "map", "del", tunnel, vlan, vni]:
            del tables["VXLAN_TUNNEL_MAP"][f"{tunnel}|map_{vni}_Vlan{vlan}"]
        case ["vxlan", "map", "add", tunnel, vlan, vni]:
            tables["VXLAN_TUNNEL_MAP"][f"{tunnel}|map_{vni}_Vlan{vlan}"] = {"vlan": f"Vlan{vlan}", "vni": vni}
        case _:
            raise AssertionError(words)
