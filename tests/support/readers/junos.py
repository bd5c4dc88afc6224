"""Reads `junos.set` back."""

from support.readers import Interface, Qos, Reading, Vrf

_HEADER_BYTES = 14
_FEC = {"none": "none", "fec91": "rs"}


class Node(dict):
    """The words that may follow a path. `node["a b"]` asserts that the path exists; `node.at("a b")` does not."""

    def __missing__(self, path):
        node = self
        for word in path.split():
            assert word in node, f"{path} is not defined"
            node = node[word]
        return node

    def at(self, path):
        node = self
        for word in path.split():
            node = node.get(word, Node())
        return node

    def one(self, path):
        values = self[path]
        assert len(values) == 1, f"{path} has the values {list(values)}"
        return next(iter(values))


def parse(text):
    root = Node()
    for line in text.splitlines():
        if line.startswith("#"):
            continue
        statement, _, values = line.partition(" [ ")
        command, *words = statement.split()
        assert command == "set", line
        node = root
        for word in words:
            node = node.setdefault(word, Node())
        for value in values.split()[:-1]:
            node.setdefault(value, Node())
    return root


def read(files):
    root = parse(files["junos.set"])
    loopback = root.one("interfaces lo0 unit 0 family inet address")
    assert "per-packet" in _policy(root, root.one("routing-options forwarding-table export"))["then load-balance"]
    instances = {name: vrf for name, vrf in root["routing-instances"].items() if name != "mgmt_junos"}
    vrf_of = {unit: name for name, vrf in instances.items() for unit in vrf["interface"]}
    interfaces = {
        name: _interface(root, name, vrf_of.get(f"{name}.0", ""))
        for name, port in root["interfaces"].items()
        if name.startswith("et-") and "unit" in port
    }
    assert {unit.removesuffix(".0") for unit in vrf_of} <= set(interfaces), "a VRF's port is not defined"
    assert set(root.at("class-of-service interfaces")) <= set(interfaces), "a port with QoS is not defined"
    neighbors = {}
    evpn_neighbors = {}
    groups = root.at("protocols bgp group")
    for group in groups.values():
        if "evpn" in group["family"]:
            assert "no-nexthop-change" in group["multihop"]
            assert f"{group.one('local-address')}/32" == loopback
            evpn_neighbors |= _neighbors(root, group)
        else:
            assert "multiple-as" in root["protocols bgp multipath"]
            assert list(group["export"])[-1] == "UNDERLAY"
            neighbors |= _neighbors(root, group)
    networks = list(root["policy-options prefix-list"][_policy(root, "UNDERLAY").one("term OWN from prefix-list")])
    for prefix in set(networks) - {loopback}:
        assert "discard" in root["routing-options static route"][prefix]
    return Reading(
        hostname=root.one("system host-name"),
        asn=int(root.one("routing-options autonomous-system")),
        router_id=root.one("routing-options router-id"),
        loopback=loopback,
        networks=networks,
        max_paths=int(root.one("chassis maximum-ecmp")),
        neighbors=neighbors,
        evpn_neighbors=evpn_neighbors,
        vrfs={name: _vrf(root, vrf) for name, vrf in instances.items()},
        load_balancing=_load_balancing(root, groups),
        interfaces=interfaces,
    )


def _policy(root, name):
    return root["policy-options policy-statement"][name]


def _neighbors(root, group):
    for name in (*group.at("import"), *group.at("export")):
        _policy(root, name)
    found = {address: int(peer.one("peer-as")) for address, peer in group.at("neighbor").items()}
    for dynamic in group.at("dynamic-neighbor").values():
        allowed = root["policy-options as-list"][group.one("peer-as-list")].one("members")
        for unit in dynamic.at("peer-auto-discovery interface"):
            port = unit.removesuffix(".0")
            assert {"inet", "inet6"} <= set(root[f"interfaces {port} unit 0 family"])
            assert unit in root["protocols router-advertisement interface"]
            assert "extended-nexthop" in group["family inet unicast"]
            found[port] = int(allowed)
    return found


def _load_balancing(root, groups):
    """A weighted leaf has no line of its own, as Junos follows any bandwidth that it hears. It reads as `ecmp`."""
    dynamic = root.at("forwarding-options enhanced-hash-key ecmp-dlb")
    exports = {name for group in groups.values() for name in group.at("export")}
    if any("aggregate-bandwidth" in _policy(root, name).at("then") for name in exports):
        assert not dynamic
        return "weighted"
    if "flowlet" in dynamic:
        return "flowlet"
    if "per-packet" in dynamic:
        return "spray"
    return "ecmp"


def _vrf(root, vrf):
    routes = vrf["protocols evpn ip-prefix-routes"]
    exported = _policy(root, routes.one("export"))["term OWN from protocol"]
    assert "static" in exported
    assert "direct" not in exported
    for group in vrf.at("protocols bgp group").values():
        _neighbors(root, group)
    target = vrf.one("vrf-target").removeprefix("target:")
    summaries = [prefix for prefix, route in vrf["routing-options static route"].items() if "discard" in route]
    return Vrf(vni=int(routes.one("vni")), networks=summaries, imports=[target], exports=[target])


def _interface(root, name, vrf):
    port = root["interfaces"][name]
    (parent, _, slot) = name.partition(":")
    cage = root["interfaces"][parent]
    assert "unused" not in cage
    if slot:
        assert int(slot) < int(cage.one("number-of-sub-ports"))
    else:
        assert "number-of-sub-ports" not in cage
    for vlan in port.at("unit 0 family ethernet-switching vlan members"):
        unit = root["vlans"][vlan].one("l3-interface").removeprefix("irb.")
        assert root[f"interfaces irb unit {unit} family inet address"]
    return Interface(
        address=next(iter(port.at("unit 0 family inet address")), ""),
        mtu=int(port.one("mtu")) - _HEADER_BYTES,
        vrf=vrf,
        gbps=int(cage.one("speed").removesuffix("g")),
        fec=_FEC[port.one("ether-options fec")] if "fec" in port.get("ether-options", ()) else None,
        negotiates="auto-negotiation" in port.get("ether-options", ()),
        qos=_qos(root["class-of-service"], name) if "class-of-service" in root else None,
    )


def _qos(cos, name):
    port = cos["interfaces"][name]
    classes = cos["forwarding-classes class"]
    profile = cos["congestion-notification-profile"][port.one("congestion-notification-profile")]
    mapped = cos["scheduler-maps"][port.one("scheduler-map")]["forwarding-class"]
    classifier = cos["classifiers dscp"][port.one("unit 0 classifiers dscp")]["forwarding-class"]
    pausing = {int(bits, 2) for bits, point in profile["input dscp code-point"].items() if "pfc" in point}
    qos = Qos(
        lossless_dscps=set(), pfc_priorities=set(), strict_dscps=set(), ecn=(), watchdog="pfc-watchdog" in profile
    )
    for class_name, entry in classifier.items():
        dscps = {int(bits, 2) for bits in entry["loss-priority low code-points"]}
        queue = classes[class_name].one("queue-num")
        scheduler = cos["schedulers"][mapped[class_name].one("scheduler")]
        if "strict-high" in scheduler.at("priority"):
            qos.strict_dscps |= dscps
        if no_loss := classes[class_name].at(f"queue-num {queue} no-loss"):
            priority = int(no_loss.one("pfc-priority"))
            assert profile.one(f"output ieee-802.1 code-point {priority:03b} flow-control-queue") == queue
            assert "explicit-congestion-notification" in scheduler
            curve = cos["drop-profiles"][scheduler.one("drop-profile-map loss-priority any protocol any drop-profile")]
            levels, chances = (list(map(int, curve["interpolate"][key])) for key in ("fill-level", "drop-probability"))
            qos.lossless_dscps |= dscps & pausing
            qos.pfc_priorities.add(priority)
            qos.ecn = (*levels, chances[-1])
    return qos
