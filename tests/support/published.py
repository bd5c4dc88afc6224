"""Published fabrics written as intents, with the figures that their sources give.

Meta's pod and ByteDance's leaf group are parts of three-tier fabrics. We build them alone, so our spines have no
uplinks. GB200 pods need `uplinks_per_leaf: 18`, or else the sizing rule takes fewer switches and more links. Where an
intent states a figure, as Juniper's does its spines, the match shows only that the shape can be built.
"""

from collections import Counter
from typing import NamedTuple

import fabricdesign
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.topology import explain
from fabricdesign.intent import load_spec
from support import BASE, ROOT

TIERS = ("leaves", "spines", "cores")


class Published(NamedTuple):
    """One published fabric."""

    source: str
    keys: dict
    """What its intent adds to the three-line one."""
    figures: dict
    ours: object = None
    """A function of `keys` that gives the figures for which the sizing is not enough."""


def _sized(keys):
    return size_gpu_fabric(load_spec(BASE | keys))


def superpod_parts(design):
    """Count a design's parts as the H100 SuperPOD's tables list them."""
    counts = Counter()
    for line in design.bom:
        is_for_manager = line.network == "fabric-manager"
        if line.kind == "switch":
            counts["switches"] += line.quantity
        elif line.kind == "cable":
            counts["cables_ufm_200g" if is_for_manager else "cables_400g"] += line.quantity
        elif line.kind == "module":
            if design.spec.catalog.modules[line.part].plug.heatsink == "finned":
                counts["switch_transceivers"] += line.quantity
            else:
                counts["ufm_transceivers" if is_for_manager else "server_transceivers"] += line.quantity
    return counts


def _h100_parts(keys):
    counts = superpod_parts(fabricdesign.load(ROOT / "designs" / "h100-1016-infiniband.yaml"))
    return {**counts, "cables_ufm_200g": f"{counts['cables_ufm_200g']} at 400G, one for each link"}


def _juniper_ratios(keys):
    """Work out the leaves' oversubscription at each uplink speed that the source lists."""
    ratios = {}
    for gbps in (200, 400, 800):
        sizing = _sized(keys | {"oversubscription": "2:1", "topology": keys["topology"] | {"uplink_speed": gbps}})
        down, up = sizing.ports_used()[0]
        ratios[gbps] = down * sizing.spec.leaf.down.gbps / (up * sizing.spec.leaf.up.gbps)
    return {"oversubscription_by_uplink_gbps": ratios}


def _switches_per_gpu(sizing):
    return sum(sizing.switches_by_tier) / sizing.totals()["gpus"]


def _optics_gbps_per_gpu(sizing):
    """Count optics by capacity, as the source does: eight 100G links are one 800G transceiver at each end."""
    gbps = sum(links * tier.down.gbps for links, tier in zip(sizing.downlinks_by_tier, sizing.spec.tiers, strict=True))
    return gbps / sizing.totals()["gpus"]


def _mrc_ratios(keys):
    """Compare eight planes of two tiers with the largest three-tier fabric of the same switch at 800G."""
    two_tiers = _sized(keys)
    three_tiers = _sized(keys | {"gpus": 65_536, "topology": {"planes": 1}})
    return {
        "switch_ratio_vs_3tier": round(_switches_per_gpu(two_tiers) / _switches_per_gpu(three_tiers), 3),
        "optics_ratio_vs_3tier": round(_optics_gbps_per_gpu(two_tiers) / _optics_gbps_per_gpu(three_tiers), 3),
    }


_LLAMA = {
    "switch": {"leaf": {"ports": 64, "speed": "400G"}, "spine": {"ports": 288, "speed": "400G"}},
    "site": {"servers_per_rack": 2},
}
PUBLISHED = {
    "nvidia-h100-4su-bom": Published(
        "NVIDIA DGX H100 SuperPOD, RA-11333-001 V11, tables 4, 7 and 8",
        {"gpus": 1016, "transport": "infiniband", "cabling": {"fiber": "multi-mode", "copper": False}},
        {
            "leaves": 32,
            "spines": 16,
            "cores": 0,
            "leaf_spine_links": 1024,
            "switches": 48,
            "cables_400g": 2040,
            "switch_transceivers": 1536,
            "server_transceivers": 508,
            "cables_ufm_200g": 2,
            "ufm_transceivers": 4,
        },
        _h100_parts,
    ),
    "nvidia-gb200-1su-block": Published(
        "NVIDIA DGX GB200 SuperPOD, one scalable unit without its cores (third-party notes)",
        {
            "gpus": 576,
            "transport": "infiniband",
            "server": "gb200-nvl72",
            "topology": {"racks_per_leaf": 1, "uplinks_per_leaf": 18, "rail_pods": True, "tiers": 2},
        },
        {"leaves": 32, "spines": 24, "cores": 0},
    ),
    "juniper-jvd-qpp-lab": Published(
        "Juniper validated design, AI data center with queue pair pinning",
        {
            "gpus": 64,
            "switch": "qfx5240-64od",
            "topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4, "min_spines": 4},
        },
        {
            "leaves": 16,
            "spines": 4,
            "cores": 0,
            "uplinks_per_leaf": 4,
            "server_leaf_tbps": 25.6,
            "leaf_spine_tbps": 25.6,
            "oversubscription_by_uplink_gbps": {200: 2.0, 400: 1.0, 800: 0.5},
        },
        _juniper_ratios,
    ),
    "meta-llama3-pod": Published(
        "Meta, Llama 3, one pod (arXiv:2407.21783, 3.3.1)",
        {
            "gpus": 3072,
            **_LLAMA,
            "topology": {"style": "tor", "racks_per_leaf": 1},
        },
        {"leaves": 192},
    ),
    "meta-llama3-24k": Published(
        "Meta, Llama 3, whole cluster (arXiv:2407.21783, 3.3.1)",
        {
            "gpus": 24_576,
            "oversubscription": {"leaf": "1:1", "spine": "7:1"},
            **_LLAMA,
            "topology": {"style": "tor", "racks_per_leaf": 1, "pod_gpus": 3072},
        },
        {"pods": 8, "gpus_per_pod": 3072},
    ),
    "bytedance-megascale-group": Published(
        "ByteDance, MegaScale, one leaf group (arXiv:2402.15627)",
        {
            "gpus": 512,
            "link_speed": "200G",
            "switch": {"ports": 64, "speed": "400G"},
            "topology": {"uplink_speed": "400G"},
        },
        {"leaves": 8, "down_ports_per_switch": 32, "up_ports_per_switch": 32},
    ),
    "mrc-8plane-131072": Published(
        "OpenAI MRC (press report of arXiv:2605.04333)",
        {"gpus": 131_072, "link_speed": "800G", "switch": {"ports": 64, "speed": "800G"}, "topology": {"planes": 8}},
        {"cores": 0, "max_endpoints": 131_072, "switch_ratio_vs_3tier": 0.6, "optics_ratio_vs_3tier": 0.667},
        _mrc_ratios,
    ),
}


def our_figures(row):
    """Work out our value of each figure that a published fabric gives, after the switches of every tier."""
    sizing = _sized(row.keys)
    spec = sizing.spec
    shape = sizing.shape
    totals = sizing.totals()
    down, up = sizing.ports_used()[0]
    figures = totals | {
        "uplinks_per_leaf": up,
        "server_leaf_tbps": totals["host_links"] * spec.leaf.down.gbps / 1000,
        "leaf_spine_tbps": totals["leaf_spine_links"] * spec.leaf.up.gbps / 1000,
        "pods": shape.pods,
        "gpus_per_pod": shape.leaves_per_pod * down,
        "down_ports_per_switch": down // spec.leaf.down.ports,
        "up_ports_per_switch": up // spec.leaf.up.ports,
        "max_endpoints": explain(sizing).max_gpus,
    }
    if row.ours:
        figures |= row.ours(row.keys)
    return {key: figures[key] for key in (*TIERS, *row.figures)}
