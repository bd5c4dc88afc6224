"""frr.conf, and the script that makes its devices."""

import re

from support.readers import Interface, Reading, Vrf


def _lines(pattern, text):
    return re.findall(rf"^ *{pattern}$", text, re.M)


def _family(router, name):
    found = re.search(rf"^ address-family {name}\n(.*?)^ exit-address-family", router, re.M | re.S)
    return found[1] if found else ""


def _sessions(router, family):
    asns = dict(_lines(r"neighbor (\S+) remote-as (\d+)", router))
    groups = dict(_lines(r"neighbor (\S+) (?:interface )?peer-group (\S+)", router))
    active = set(_lines(r"neighbor (\S+) activate", _family(router, family)))
    assert groups.keys() == asns.keys()
    assert active | set(groups.values()) <= set(_lines(r"neighbor (\S+) peer-group", router))
    return {peer: int(asn) for peer, asn in asns.items() if groups[peer] in active}


def _vrf(vni, router):
    return Vrf(
        vni=vni,
        networks=_lines(r"network (\S+)", router),
        imports=_lines(r"route-target import (\S+)", router),
        exports=_lines(r"route-target export (\S+)", router),
    )


def read_routing(text):
    """Read all that frr.conf says about BGP, which leaves the loopback and the interfaces to the caller."""
    asn, router = re.search(r"^router bgp (\d+)\n(.*?)^exit$", text, re.M | re.S).groups()
    vnis = dict(re.findall(r"^vrf (\S+)\n vni (\d+)", text, re.M))
    bodies = dict(re.findall(rf"^router bgp {asn} vrf (\S+)\n(.*?)^exit$", text, re.M | re.S))
    assert vnis.keys() == bodies.keys()
    assert not vnis or "advertise-all-vni" in router
    assert all("advertise ipv4 unicast" in _family(body, "l2vpn evpn") for body in bodies.values())
    maps = dict(re.findall(r"^route-map (\S+) permit \d+\n(.*?)^exit$", text, re.M | re.S))
    applied = [maps[name] for name in _lines(r"neighbor \S+ route-map (\S+) out", router)]
    return Reading(
        hostname=_lines(r"hostname (\S+)", text)[0],
        asn=int(asn),
        router_id=_lines(r"bgp router-id (\S+)", router)[0],
        loopback="",
        networks=_lines(r"network (\S+)", router),
        max_paths=int(_lines(r"maximum-paths (\d+)", router)[0]),
        neighbors=_sessions(router, "ipv4 unicast"),
        evpn_neighbors=_sessions(router, "l2vpn evpn"),
        vrfs={name: _vrf(int(vnis[name]), body) for name, body in bodies.items()},
        load_balancing="weighted" if any("extcommunity bandwidth" in body for body in applied) else "ecmp",
    )


def read(files):
    text = files["frr.conf"]
    script = files["interfaces.sh"]
    reading = read_routing(text)
    reading.loopback = re.search(r"^interface lo\n ip address (\S+)", text, re.M)[1]
    addresses = dict(re.findall(r"^interface (\S+).*\n description .*\n ip address (\S+)", text, re.M))
    made = set(_lines(r"ip link add (\S+) .*", script))
    assert reading.vrfs.keys() | {f"vni{vrf.vni}" for vrf in reading.vrfs.values()} <= made
    for port, mtu, master in _lines(r"ip link set (\S+) mtu (\d+)(?: master (\S+))? up", script):
        assert master in {"", *made}
        vrf = master if master in reading.vrfs else ""
        reading.interfaces[port] = Interface(address=addresses.get(port, ""), mtu=int(mtu), vrf=vrf)
    assert addresses.keys() <= reading.interfaces.keys()
    return reading
