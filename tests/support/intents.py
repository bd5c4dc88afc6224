"""Arbitrary intents that the schema accepts, on real and generic parts."""

from hypothesis import strategies as st

from fabricdesign.catalog import builtin_catalog

SPEEDS = (100, 200, 400, 800, 1600)
STYLES = ("rail-optimized", "tor", "rail-only")
RATIOS = ("1:1", "3:2", "2:1", "3:1", "7:1", "0.5")


def _sometimes(values):
    """Draw one of these values, or None for a key that is left out."""
    return st.one_of(st.none(), st.sampled_from(values))


def _stated(keys):
    """Drop the keys that were drawn to be left out."""
    return {key: value for key, value in keys.items() if value not in (None, {})}


@st.composite
def _hosts(draw, protocol):
    """Draw the keys of a server, with a link speed and a number of planes that its NIC has."""
    catalog = builtin_catalog()
    if draw(st.booleans()):
        gbps, planes = draw(st.sampled_from([(g, p) for p in (1, 2, 4) for g in SPEEDS if g * p <= 1600]))
        return {"server": draw(_sometimes([{"gpus": gpus} for gpus in (8, 1, 2, 3, 4, 6, 16)]))}, gbps, planes
    options = [
        ({"server": server.id, "nic": nic}, mode.gbps, mode.links)
        for server in catalog.servers.values()
        for nic in server.nics
        for mode in catalog.nics[nic].modes
        if protocol in mode.protocols
    ]
    return draw(st.sampled_from(options))


def _switches(protocol, *speeds):
    real = [
        switch.id
        for switch in builtin_catalog().switches.values()
        if switch.protocol == protocol and all(map(switch.port_modes, speeds))
    ]
    generic = [{"ports": ports, "speed": f"{max(speeds)}G"} for ports in (16, 8, 12, 17, 32)]
    return st.one_of(st.sampled_from(generic), st.sampled_from(real or generic))


@st.composite
def _frontends(draw):
    links = st.sampled_from([2, 4, 6])
    keys = {
        "links": draw(_sometimes([2, 4])),
        "oversubscription": draw(_sometimes(RATIOS)),
        "switch": draw(_sometimes(["sn4700", "sn5400", {"ports": 16, "speed": "400G"}])),
        "storage": draw(st.none() | st.fixed_dictionaries({"nodes": st.integers(1, 20), "links": links})),
        "border": draw(st.none() | st.fixed_dictionaries({"routers": st.integers(1, 3), "links": links})),
    }
    return _stated(keys) or True


@st.composite
def _racks(draw):
    rack = st.fixed_dictionaries({"free_units": _sometimes([3, 20, "11-40"]), "free_kw": _sometimes([0, 2, 14, 140])})
    return [{"name": f"A{n}"} | _stated(keys) for n, keys in enumerate(draw(st.lists(rack, min_size=1, max_size=6)))]


def _seldom(*values):
    """Draw None four times in five: each such key may get an intent refused, and most should give a design."""
    return st.sampled_from([None] * 4 * len(values) + list(values))


_GEOMETRY = {
    "halls": _seldom(2, 3),
    "hall_distance_m": _sometimes([0, 20, 150]),
    "cooling": _seldom("rear-door", "liquid"),
    "rack_width_m": _seldom(0.45, 1.2),
    "network_rack_width_m": _seldom(0.6, 1),
    "row_pitch_m": _seldom(1.5, 6),
    "tray_height_m": _seldom(0, 1, 6),
    "slack_m": _seldom(0, 4),
    "slack_percent": _seldom(0, 30),
    "leaves_with_servers": _seldom(False),
    "pue": _seldom(1.1),
    "energy_price": _seldom(0, 0.3),
}
_PINS = [
    [{"part": "mpo12-sm", "links": "leaf-spine"}],
    [{"part": "osfp-800g-2dr4-500m-ihs", "devices": ["leaf001"]}],
]
_POLICY = {
    "copper": _seldom(False),
    "structured": _seldom("racks", "rows"),
    "panel_loss_db": _seldom(0.1, 0.8),
    "linear_optics": _seldom(["sn5600", "7060x6-64pe"]),
    "excluded_parts": _seldom(["mpo12-mm", "dac-800g-ihs-ihs"], ["osfp-800g-2vr4-ihs", "osfp-800g-2dr4-100m-ihs"]),
    "allowed_parts": _seldom(
        [id_ for parts in (builtin_catalog().modules, builtin_catalog().cords, ["cat6a"]) for id_ in parts]
    ),
    "pins": st.sampled_from([None] * 14 + _PINS),
    "max_part_numbers": _seldom(5, 9, 14),
    "max_kw": _seldom(4, 30),
}


@st.composite
def intents(draw, most_gpus):
    """Draw an intent, as a dict, with up to so many GPUs."""
    transport, protocol = draw(st.sampled_from([("roce", "ethernet")] * 2 + [("infiniband", "infiniband")]))
    host, gbps, planes = draw(_hosts(protocol))
    uplink_gbps = min(1600, gbps * draw(st.sampled_from([1, 1, 2])))
    leaves = _switches(protocol, gbps, uplink_gbps)
    ratios = st.sampled_from(RATIOS)
    by_tier = st.fixed_dictionaries({"leaf": leaves, "spine": _switches(protocol, uplink_gbps)})
    topology = {
        "style": draw(st.sampled_from(STYLES)),
        "planes": planes,
        "uplink_speed": f"{uplink_gbps}G",
        "min_spines": draw(_sometimes([1, 2, 3, 4])),
    }
    site = {"rack_kw": draw(_sometimes([45, 16, 25, 120])), "racks_per_row": draw(_sometimes([2, 5, 40]))}
    site |= draw(st.fixed_dictionaries(_GEOMETRY))
    site["racks"] = None if site["halls"] else draw(st.none() | _racks())
    if "nvl72" in str(host["server"]):
        site["rack_kw"] = None
    cabling = {"fiber": draw(_sometimes(["single-mode", "multi-mode"])), "objective": draw(_sometimes(["power"]))}
    cabling |= draw(st.fixed_dictionaries(_POLICY))
    return _stated(
        host
        | {
            "gpus": draw(st.integers(1, most_gpus // 8)) * 8 - draw(st.integers(0, 6)),
            "oversubscription": draw(st.one_of(ratios, st.fixed_dictionaries({"leaf": ratios, "spine": ratios}))),
            "link_speed": f"{gbps * planes}G",
            "transport": transport,
            "frontend": draw(st.none() | _frontends()),
            "management": draw(_sometimes([True])),
            "switch": draw(st.one_of(st.none(), leaves, by_tier)),
            "topology": _stated(topology),
            "site": _stated(site),
            "cabling": _stated(cabling),
        }
    )
