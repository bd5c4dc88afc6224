"""Published fabrics written as intents, with the figures that their sources give."""

from collections import Counter
from typing import NamedTuple

import fabricdesign
from fabricdesign.compiler import size_gpu_fabric
from fabricdesign.compiler.topology import explain
from fabricdesign.intent import load_spec
from support import BASE, ROOT

NOT_LISTED = "not in our BOM"


class Published(NamedTuple):
    source: str
    keys: dict
    """Beyond the three-line intent."""
    figures: dict
    ours: object = None
    """Gives the figures that need more than the sizing."""


def _sized(keys):
    return size_gpu_fabric(load_spec(BASE | keys))


def _h100_parts(keys):
    design, counts = fabricdesign.load(ROOT / "designs" / "h100-1016-infiniband.yaml"), Counter()
    for line in design.bom:
        if line.kind == "module":
            in_a_switch = design.spec.catalog.modules[line.part].plug.heatsink == "finned"
            counts["switch_transceivers" if in_a_switch else "server_transceivers"] += line.quantity
        else:
            counts["switches" if line.kind == "switch" else "cables_400g"] += line.quantity
    return {**counts, "cables_ufm_200g": NOT_LISTED, "ufm_transceivers": NOT_LISTED}


def _juniper_ratios(keys):
    ratios = {}
    for gbps in (200, 400, 800):
        sizing = _sized(keys | {"oversubscription": "2:1", "topology": keys["topology"] | {"uplink_speed": gbps}})
        down, up = sizing.ports_used()[0]
        ratios[gbps] = down * sizing.spec.leaf.down.gbps / (up * sizing.spec.leaf.up.gbps)
    return {"oversubscription_by_uplink_gbps": ratios}


def _switches_and_optics_per_gpu(sizing):
    """Optics go by capacity, as the source counts them: eight 100G links are one 800G module at each end."""
    totals, links = sizing.totals(), ("host_links", "leaf_spine_links", "spine_core_links")
    gbps = sum(totals[key] * tier.down.gbps for key, tier in zip(links, sizing.spec.tiers, strict=True))
    return (totals["leaves"] + totals["spines"] + totals["cores"]) / totals["gpus"], gbps / totals["gpus"]


def _mrc_ratios(keys):
    # The largest three-tier fabric of the same switch with whole 800G ports.
    three_tiers = _sized(keys | {"gpus": 65_536, "topology": {"planes": 1}})
    pairs = zip(*map(_switches_and_optics_per_gpu, (_sized(keys), three_tiers)), strict=True)
    switches, optics = (round(two / three, 3) for two, three in pairs)
    return {"switch_ratio_vs_3tier": switches, "optics_ratio_vs_3tier": optics}


_LLAMA = {
    "switch": {"leaf": {"ports": 64, "speed": "400G"}, "spine": {"ports": 288, "speed": "400G"}},
    "site": {"servers_per_rack": 2},
}
PUBLISHED = {
    "nvidia-h100-4su-bom": Published(
        "NVIDIA DGX H100 SuperPOD, RA-11333-001 V11, tables 7-8",
        {"gpus": 1016, "transport": "infiniband", "cabling": {"fiber": "multi-mode", "copper": False}},
        {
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
        "NVIDIA DGX GB200 SuperPOD, one scalable unit (third-party notes)",
        {
            "gpus": 576,
            "transport": "infiniband",
            "server": "gb200-nvl72",
            "topology": {"racks_per_leaf": 1, "uplinks_per_leaf": 18, "rail_pods": True},
        },
        {"leaves": 32, "spines": 24},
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
        {"max_endpoints": 131_072, "switch_ratio_vs_3tier": 0.6, "optics_ratio_vs_3tier": 0.667},
        _mrc_ratios,
    ),
}


def our_figures(row):
    sizing = _sized(row.keys)
    spec, shape, totals = sizing.spec, sizing.shape, sizing.totals()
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
    figures |= row.ours(row.keys) if row.ours else {}
    return {key: figures[key] for key in row.figures}
