"""Arbitrary intents that the schema accepts, on real and generic parts."""

from hypothesis import strategies as st

from fabricdesign.catalog import builtin_catalog

SPEEDS = (100, 200, 400, 800, 1600)
STYLES = ("rail-optimized", "tor", "rail-only")
RATIOS = ("1:1", "3:2", "2:1", "3:1", "7:1", "0.5")


def _sometimes(values):
    return st.one_of(st.none(), st.sampled_from(values))


def _stated(keys):
    return {key: value for key, value in keys.items() if value not in (None, {})}


@st.composite
def _hosts(draw):
    """Server keys, with a speed and planes that its NIC has."""
    catalog = builtin_catalog()
    if draw(st.booleans()):
        gbps, planes = draw(st.sampled_from([(g, p) for p in (1, 2, 4) for g in SPEEDS if g * p <= 1600]))
        return {"server": draw(_sometimes([{"gpus": gpus} for gpus in (8, 1, 2, 3, 4, 6, 16)]))}, gbps, planes
    server = catalog.servers[draw(st.sampled_from(sorted(catalog.servers)))]
    nic = catalog.nics[draw(st.sampled_from(server.nics))]
    mode = draw(st.sampled_from([mode for mode in nic.modes if "ethernet" in mode.protocols]))
    return {"server": server.id, "nic": nic.id}, mode.gbps, mode.links


def _switches(*speeds):
    real = [
        switch.id
        for switch in builtin_catalog().switches.values()
        if switch.protocol == "ethernet" and all(map(switch.port_modes, speeds))
    ]
    generic = [{"ports": ports, "speed": f"{max(speeds)}G"} for ports in (16, 8, 12, 17, 32)]
    return st.one_of(st.sampled_from(generic), st.sampled_from(real or generic))


@st.composite
def intents(draw, most_gpus):
    host, gbps, planes = draw(_hosts())
    uplink_gbps = min(1600, gbps * draw(st.sampled_from([1, 1, 2])))
    leaves, ratios = _switches(gbps, uplink_gbps), st.sampled_from(RATIOS)
    by_tier = st.fixed_dictionaries({"leaf": leaves, "spine": _switches(uplink_gbps)})
    topology = {
        "style": draw(st.sampled_from(STYLES)),
        "planes": planes,
        "uplink_speed": f"{uplink_gbps}G",
        "min_spines": draw(_sometimes([1, 2, 3, 4])),
    }
    site = {"rack_kw": draw(_sometimes([45, 16, 25, 120])), "racks_per_row": draw(_sometimes([2, 5, 40]))}
    cabling = {"fiber": draw(_sometimes(["single-mode", "multi-mode"])), "objective": draw(_sometimes(["power"]))}
    return _stated(
        host
        | {
            "gpus": draw(st.integers(1, most_gpus // 8)) * 8 - draw(st.integers(0, 6)),
            "oversubscription": draw(st.one_of(ratios, st.fixed_dictionaries({"leaf": ratios, "spine": ratios}))),
            "link_speed": f"{gbps * planes}G",
            "switch": draw(st.one_of(st.none(), leaves, by_tier)),
            "topology": _stated(topology),
            "site": _stated(site),
            "cabling": _stated(cabling),
        }
    )
