"""Designs that cover every platform and role, and their configs read back as a switch would read them."""

import json
import re
from dataclasses import dataclass, field
from functools import cache

from fabricdesign.configs import render_configs
from support import design

GENERIC_SERVER = {"server": {"gpus": 8}}
# Interleaved, so that tenants share leaves. The second name is too long for a VRF, and its VNI for 16 bits.
TENANTS = [
    {"name": "red", "servers": "1-2, 5"},
    {"name": "a-very-long-tenant.name", "servers": "3", "vni": 16_777_215},
    {"name": "rest"},
]


def _lossless(dscp, priority, cnp_dscp):
    return {"dscp": dscp, "priority": priority, "cnp_dscp": cnp_dscp, "ecn": {"min": "200KB", "max": "2MB"}}


_PLATFORMS = {
    "sn5600-2x400": {"switch": "sn5600", "lossless": _lossless(24, 4, 46)},
    "sn5600-1x800": {"switch": "sn5600", "link_speed": "800G", **GENERIC_SERVER, "lossless": _lossless(10, 1, 40)},
    "sn5600-4x200": {"switch": "sn5600", "link_speed": "200G", **GENERIC_SERVER},
    "sn5400": {"switch": "sn5400", "lossless": _lossless(40, 5, 48), "routing": {"mtu": 9000, "asn_start": 64512}},
    "sn4700": {"switch": "sn4700", "lossless": _lossless(18, 2, 63)},
    "7060x6": {"switch": "7060x6-64pe", "nos": "sonic", "lossless": _lossless(34, 4, 46)},
}
SONIC = {
    f"{name}-{tiers}": {**keys, "tenants": TENANTS, "gpus": gpus, "server": {"gpus": 1}}
    for name, keys in _PLATFORMS.items()
    for tiers, gpus in (("one-tier", 8), ("two-tier", 264))
}
SONIC["sn5600-2x400-two-tier"] |= {"server": "dgx-h100"}
SONIC |= {
    "sn5600-fast-uplinks": {"gpus": 256, "topology": {"uplink_speed": "800G"}},
    "sn5600-two-planes": {"gpus": 136, "link_speed": "800G", "server": "dgx-b300"},
    "sn5400-2x200": {"gpus": 136, "switch": "sn5400", "link_speed": "200G", **GENERIC_SERVER},
    "sn4700-4x100": {"gpus": 136, "switch": "sn4700", "link_speed": "100G", **GENERIC_SERVER},
    "sn4700-three-tier": {**_PLATFORMS["sn4700"], "gpus": 520, "tenants": TENANTS},
}
# Too large to render whole, so only the first switch of each role is.
LARGE_SONIC = {
    f"{name}-three-tier": {**_PLATFORMS[name], "gpus": gpus, "tenants": TENANTS}
    for name, gpus in (
        ("sn5600-2x400", 8200),
        ("sn5600-1x800", 2056),
        ("sn5600-4x200", 32776),
        ("sn5400", 2056),
        ("7060x6", 8200),
    )
}
FRR = {
    f"frr-{tiers}": {"gpus": gpus, "server": {"gpus": 1}, "switch": {"ports": 8, "speed": "400G"}, "tenants": TENANTS}
    for tiers, gpus in (("one-tier", 6), ("two-tier", 12), ("three-tier", 40))
}

_FRONTEND = {"storage": {"nodes": 2, "links": 4}, "border": {"routers": 2}, "switch": "sn4700"}
# Two pairs of front-end leaves and two management leaves.
OTHER_NETWORKS = {
    f"others-{nos}": {"gpus": 320, "nos": nos, "frontend": _FRONTEND | {"nos": nos}, "management": {"nos": nos}}
    for nos in ("sonic", "frr")
}


@cache
def case(name):
    return design(**(SONIC | LARGE_SONIC | FRR | OTHER_NETWORKS)[name])


def rendered(built, **options):
    files = {}
    for switch, file, text in render_configs(built, **options):
        files.setdefault(switch, {})[file] = text
    return files


def first_of_each_role(name):
    return list({switch.role: switch.name for switch in reversed(case(name).fabric.switches)}.values())


@cache
def configs(name):
    return rendered(case(name), only=first_of_each_role(name) if name in LARGE_SONIC else None)


def strict_json(text):
    def without_duplicates(pairs):
        if len(dict(pairs)) < len(pairs):
            raise ValueError("duplicate key")
        return dict(pairs)

    return json.loads(text, object_pairs_hook=without_duplicates)


@cache
def config_db(name, switch):
    return strict_json(configs(name)[switch]["config_db.json"])


@dataclass
class Interface:
    address: str
    mtu: int
    vrf: str


@dataclass
class Vrf:
    vni: int
    networks: list
    imports: list
    exports: list


@dataclass
class Router:
    asn: int
    router_id: str
    loopback: str
    networks: list
    max_paths: int
    neighbors: dict
    """Each address's ASN."""
    vrfs: dict
    interfaces: dict = field(default_factory=dict)


def read_router(files):
    frr = files["frr.conf"]
    asn, underlay = re.search(r"^router bgp (\d+)\n(.*?)^exit$", frr, re.M | re.S).groups()
    vrfs = {
        name: Vrf(
            int(re.search(rf"^vrf {name}\n vni (\d+)", frr, re.M)[1]),
            *(
                re.findall(rf"^  {line} (\S+)", body, re.M)
                for line in ("network", ".*target import", ".*target export")
            ),
        )
        for name, body in re.findall(rf"^router bgp {asn} vrf (\S+)\n(.*?)^exit$", frr, re.M | re.S)
    }
    if "config_db.json" in files:
        db = json.loads(files["config_db.json"])
        (loopback,) = (key.partition("|")[2] for key in db["LOOPBACK_INTERFACE"] if "|" in key)
        interfaces = {
            port: Interface(address, int(db["PORT"][port]["mtu"]), db["INTERFACE"][port].get("vrf_name", ""))
            for port, address in (key.split("|") for key in db["INTERFACE"] if "|" in key)
        }
    else:
        loopback = re.search(r"^interface lo\n ip address (\S+)", frr, re.M)[1]
        addresses = dict(re.findall(r"^interface (\S+).*\n description .*\n ip address (\S+)", frr, re.M))
        links = re.findall(r"^ip link set (\S+) mtu (\d+)(?: master (\S+))? up$", files["interfaces.sh"], re.M)
        interfaces = {port: Interface(addresses[port], int(mtu), vrf) for port, mtu, vrf in links if vrf != "br0"}
    return Router(
        int(asn),
        re.search(r"router-id (\S+)", underlay)[1],
        loopback,
        re.findall(r"^  network (\S+)", underlay, re.M),
        int(re.search(r"maximum-paths (\d+)", underlay)[1]),
        {address: int(peer) for address, peer in re.findall(r"neighbor (\S+) remote-as (\d+)", underlay)},
        vrfs,
        interfaces,
    )


@cache
def routers(name):
    return {switch: read_router(files) for switch, files in configs(name).items()}
