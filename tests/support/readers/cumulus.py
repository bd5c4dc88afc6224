"""NVUE's startup.yaml, in the syntax of 5.14 or of the releases after it."""

import re
from ipaddress import ip_interface

import yaml

from support.readers import Interface, Qos, Reading, Vrf


def settings(files):
    _, step = yaml.load(files["startup.yaml"], getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return step["set"]


def at(tree, path):
    """What lies at a dotted path, or an empty mapping."""
    for key in path.split("."):
        tree = tree.get(key, {})
    return tree


def _on(node):
    return node.get("enable") == "on" or node.get("state") == "enabled"


def _defined(table, name):
    assert name in table, f"{name} is not defined"
    return table[name]


def _addresses(interface):
    return list(at(interface, "ip.address") or at(interface, "ipv4.address"))


def _vrf(interface):
    return interface.get("vrf") or at(interface, "ip.vrf") or ""


def _qos(qos, port):
    assert _on(qos["roce"]) and qos["roce"]["mode"] == "lossless", "there is no lossless pool"
    mapping = at(qos, "mapping.default-global")
    assert mapping["trust"] in ("l3", "both"), "DSCP is not trusted"
    priorities = [at(mapping, f"dscp.{dscp}").get("switch-priority", dscp // 8) for dscp in range(64)]
    queues = [at(qos, "egress-queue-mapping.default-global.switch-priority")[str(p)]["traffic-class"] for p in range(8)]
    schedule = at(qos, "egress-scheduler.default-global.traffic-class")
    assert sum(queue.get("bw-percent", 0) for queue in schedule.values()) <= 100, "queue shares exceed 100%"
    strict = {p for p in set(priorities) if _defined(schedule, str(queues[p]))["mode"] == "strict"}
    pfc = _defined(qos["pfc"], port["pfc"]["profile"])
    paused = set(map(int, pfc["switch-priority"])) if pfc["tx"] == pfc["rx"] == "enable" else set()
    (queue,) = {queues[priority] for priority in paused}
    assert queue == 3, "only queue 3 is in the lossless pool"
    profile = _defined(qos["congestion-control"], port["congestion-control"]["profile"])
    marking = _defined(profile["traffic-class"], str(queue))
    assert marking["ecn"] == "enable", "ECN is off"
    return Qos(
        lossless_dscps={dscp for dscp, priority in enumerate(priorities) if priority in paused},
        pfc_priorities=paused,
        strict_dscps={dscp for dscp, priority in enumerate(priorities) if priority in strict},
        ecn=(marking["min-threshold"], marking["max-threshold"], marking["probability"]),
        watchdog=at(port, "pfc-watchdog.state") == "enable",
    )


def _check_breakout(interfaces, name):
    cage, slot = re.fullmatch(r"(swp\d+)(?:s(\d))?", name).groups()
    modes = list(at(interfaces, f"{cage}.link.breakout"))
    if slot is None:
        assert modes in ([], ["1x"]), f"{name} is broken out or disabled"
    else:
        assert modes and modes != ["disabled"] and int(slot) < int(modes[0][:-1]), f"{name} is not defined"


def _interfaces(config):
    found = {}
    profiles = {}
    for name, port in config["interface"].items():
        if port["type"] != "swp" or "up" not in at(port, "link.state"):
            continue
        _check_breakout(config["interface"], name)
        if vrf := _vrf(port):
            _defined(config["vrf"], vrf)
        for bridge, member in at(port, "bridge.domain").items():
            _defined(_defined(at(config, "bridge.domain"), bridge)["vlan"], str(member["access"]))
        if (kind := str(port.get("qos"))) not in profiles:
            profiles[kind] = _qos(config["qos"], port["qos"]) if "qos" in port else None
        link = port["link"]
        found[name] = Interface(
            address=next(iter(_addresses(port)), ""),
            mtu=link["mtu"],
            vrf=vrf,
            gbps=int(link["speed"].removesuffix("G")),
            fec={"rs": "rs", "off": "none", None: None}[link.get("fec")],
            qos=profiles[kind],
            negotiates=link["auto-negotiate"] in ("on", "enabled"),
        )
    return found


def _networks(config, vrf):
    """BGP announces a network only if the VRF has a route of that very prefix."""
    router = config["vrf"][vrf]["router"]
    name = "" if vrf == "default" else vrf
    members = [port for port in config["interface"].values() if _vrf(port) == name]
    routes = {str(ip_interface(address).network) for port in members for address in _addresses(port)}
    networks = list(at(router, "bgp.address-family.ipv4-unicast.network"))
    for network in networks:
        assert network in routes or network in at(router, "static"), f"{network} is in no routing table"
    for route in at(router, "static").values():
        for port in (port for hop in route["via"].values() for port in at(hop, "interface")):
            assert _vrf(_defined(config["interface"], port)) == name, f"{port} is in another VRF"
    return networks


def _sessions(bgp, family, interfaces):
    sessions = {}
    for name, neighbor in at(bgp, "neighbor").items():
        group = _defined(bgp["peer-group"], neighbor["peer-group"])
        if neighbor["type"] == "unnumbered":
            _defined(interfaces, name)
        if _on(at(bgp, f"address-family.{family}")) and _on(at(group, f"address-family.{family}")):
            sessions[name] = neighbor["remote-as"]
    return sessions


def _tenant(config, name):
    vrf = config["vrf"][name]
    bgp = vrf["router"]["bgp"]
    needed = [at(config, "evpn"), at(config, "nve.vxlan"), vrf["evpn"], bgp]
    assert all(map(_on, [*needed, at(bgp, "address-family.ipv4-unicast.route-export.to-evpn")])), f"{name} has no EVPN"
    (vni,) = vrf["evpn"]["vni"]
    return Vrf(
        vni=int(vni),
        networks=_networks(config, name),
        imports=list(at(bgp, "route-import.from-evpn.route-target")),
        exports=list(at(bgp, "route-export.to-evpn.route-target")),
    )


def _load_balancing(config, bgp):
    if _on(at(config, "router.adaptive-routing")):
        return "spray"
    for group in at(bgp, "peer-group").values():
        if name := at(group, "address-family.ipv4-unicast.policy.outbound.route-map"):
            _defined(at(config, "router.policy.route-map"), name)
    return "weighted" if at(bgp, "path-selection.multipath.bandwidth") == "all-paths" else "ecmp"


def read(files):
    config = settings(files)
    router = at(config, "router.bgp")
    bgp = at(config, "vrf.default.router.bgp")
    interfaces = _interfaces(config)
    assert _on(router) and _on(bgp), "BGP is off"
    (loopback,) = _addresses(config["interface"]["lo"])
    return Reading(
        hostname=config["system"]["hostname"],
        asn=router["autonomous-system"],
        router_id=router["router-id"],
        loopback=loopback,
        networks=_networks(config, "default"),
        max_paths=at(bgp, "address-family.ipv4-unicast.multipaths.ebgp"),
        neighbors=_sessions(bgp, "ipv4-unicast", interfaces),
        evpn_neighbors=_sessions(bgp, "l2vpn-evpn", interfaces),
        vrfs={name: _tenant(config, name) for name in config["vrf"] if name != "default"},
        load_balancing=_load_balancing(config, bgp),
        interfaces=interfaces,
    )
