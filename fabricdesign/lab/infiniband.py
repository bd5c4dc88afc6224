"""Loads each subnet into ibsim, and has OpenSM route it with our settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.exports.infiniband import infiniband_files, subnet_files, subnet_folder
from fabricdesign.exports.subnets import SubnetView, subnet_view
from fabricdesign.lab.outcome import Check, LabOutcome, Progress, edit_notes
from fabricdesign.lab.sandbox import FOLDER, LabError, Sandbox, poll, sandbox
from fabricdesign.lab.subnet_tables import Discovery, read_discovery, read_tables, walk
from fabricdesign.model import LEAF, SERVER, SPINE, Bools, Design, Fabric
from fabricdesign.model.columns import least, ordinals
from fabricdesign.units import counted

PROGRAMS = {
    "ibsim": "ibsim-utils",
    "ibsim-run": "ibsim-utils",
    "opensm": "opensm",
    "ibnetdiscover": "infiniband-diags",
    "smpquery": "infiniband-diags",
    "awk": "mawk",
}
SETTINGS = ("opensm.conf.in", "partitions.conf.in")
_MOST_SWITCHES = 128
_MOST_ADAPTERS = 1152
_MOST_KEYS_READ = 32
_START_S = 60


def _slice(fabric: Fabric, most_switches: int) -> Bools:
    """The first subnets that fit whole; or else two pods of the first, with the first switches of each tier."""
    links, tier, kept = fabric.links, fabric.tier, np.zeros(len(fabric.tier), bool)
    adapters = np.bincount(links.b[fabric.link_tier == SERVER], minlength=len(tier))
    for island in range(fabric.total_planes):
        wider = kept | (fabric.plane == island)
        if wider.sum() > most_switches or adapters[wider].sum() > _MOST_ADAPTERS:
            break
        kept = wider
    if not kept.any():
        own = (fabric.plane == 0) & (fabric.pod < 2)
        tiers, pods = len(np.unique(tier[own])), len(np.unique(fabric.pod[own & (tier == LEAF)]))
        each = max(1, most_switches // tiers // pods)
        for layer, most in ((LEAF, min(each, _MOST_ADAPTERS // pods // adapters.max())), (SPINE, each)):
            switches = np.flatnonzero(own & (tier == layer))
            kept[switches[ordinals(fabric.pod[switches]) < max(2, most)]] = True
        # Every spine that is kept needs cores of its own group, which is known by its first spine.
        rows = (fabric.link_tier == SPINE) & kept[links.a]
        cores = np.unique(links.b[rows])
        group = least(links.b[rows], links.a[rows], len(tier))[cores]
        kept[cores[ordinals(group) < max(1, each * pods // max(1, len(set(group))))]] = True
    kept[links.a[(fabric.link_tier == SERVER) & kept[links.b]]] = True
    return kept


def infiniband_lab(
    design: Design, progress: Progress, settings: Mapping[str, str] | None = None, most_switches: int | None = None
) -> LabOutcome:
    """`settings` stand in for the files of these names under the bundle's `exports/infiniband`."""
    network = design.gpu_network.only(_slice(design.fabric, most_switches or _MOST_SWITCHES))
    booted, fabric = replace(design, networks={NetworkName.GPU: network}), network.fabric
    checks: list[Check] = []
    adaptive = design.intent.infiniband.subnet_manager == "nvidia"
    islands = sorted({switch.plane for switch in fabric.switches})
    for island in islands:
        subnet = subnet_view(booted, island, "opensm")
        if not subnet.can_be_numbered:
            message = "a switch has over 254 ports, more than an InfiniBand node can number"
            raise InputError.at(("switch",), message, "use a switch with fewer ports")
        progress(f"routing subnet {subnet.number}: {counted(len(subnet.switches), 'switch', 'switches')}")
        files = dict(subnet_files(subnet))
        for name in SETTINGS if settings else ():
            files[name] = (settings or {}).get(subnet_folder(design, island) + name, files[name])
        if adaptive:
            files["opensm.conf.in"] = files["opensm.conf.in"].replace("ar_updn", ",".join(subnet.engines))
        with sandbox() as box:
            checks += _routed(
                box, subnet, files, f"subnet {subnet.number}" if design.fabric.total_planes > 1 else "intact"
            )
    links = [fabric.link(row) for row in np.flatnonzero(fabric.link_tier == SERVER).tolist()]
    note = "Plain OpenSM has no adaptive routing, so its fat-tree routing stood in for NVIDIA's ar_updn."
    written = dict(infiniband_files(design)) if settings else {}
    edited = [path for path, text in sorted((settings or {}).items()) if text != written.get(path)]
    loaded = {subnet_folder(design, island) + name for island in islands for name in SETTINGS}
    return LabOutcome(
        "ibsim and OpenSM",
        tuple(switch.name for switch in fabric.switches),
        tuple(f"{link.a_device}:{link.a_port}" for link in links),
        len(fabric.links) - len(links),
        tuple(checks),
        (*edit_notes(edited, loaded), *[note] * adaptive),
    )


def _routed(box: Sandbox, subnet: SubnetView, files: Mapping[str, str], stage: str) -> Iterator[Check]:
    for name, text in files.items():
        box.path(name).write_text(text, encoding="utf-8")
    simulator = box.start("ibsim", "-s", "-n", *subnet.ibsim_limits.split(), "topology.net", log="ibsim.log")

    def listening() -> bool:
        return "@sim:ctl" in box.run("cat", "/proc/net/unix")

    if not poll(listening, lambda is_up: is_up or simulator.poll() is not None, _START_S):
        raise LabError(f"ibsim did not start: {box.path('ibsim.log').read_text(errors='replace')[-1000:]}")
    box.path("found").write_text(box.run("ibsim-run", "ibnetdiscover"), encoding="utf-8")
    if "Wrote" not in (filling := box.run("sh", "fill-guids.sh", "found", "filled", check=False)):
        yield Check(stage, "discovery", "every planned node is found", tuple(filling.splitlines()))
        return
    places = f"OSM_CACHE_DIR={FOLDER}", f"OSM_TMP_DIR={FOLDER}"
    sweep = "opensm", "-F", "filled/opensm.conf", "-o", "-f", "opensm.log", "-D", "0x43", "--dump_files_dir", FOLDER
    said = box.run("env", *places, "ibsim-run", *sweep, check=False)
    log, dump = (
        path.read_text(errors="replace") if path.exists() else ""
        for path in (box.path("opensm.log"), box.path("opensm-lfts.dump"))
    )
    # OpenSM falls back to another engine, and still exits 0.
    engine, used = subnet.engines[0], re.findall(r"(\w+) tables configured on all switches", log)
    faults = [f"OpenSM routed with {used[-1]}"] if used and used[-1] != engine else []
    faults += [f"the subnet did not come up: {said.strip()[-300:]}"] * (not used or "SUBNET UP" not in log)
    faults += dict.fromkeys(re.findall(r"-> (.*ERR.*)", log))
    yield Check(
        stage, "routing engine", f"{engine} on {counted(len(subnet.switches), 'switch', 'switches')}", (*faults,)
    )
    found = read_discovery(box.run("ibsim-run", "ibnetdiscover"))
    walked, adapters = walk(found, read_tables(dump)), len(subnet.adapters)
    missing = [
        f"{node.description} is not found" for node in subnet.adapters if node.description not in found.adapter_lids
    ]
    lost = [f"{leaf} has no route to {adapter}" for leaf, adapter in walked.lost]
    pairs = f"{counted(adapters * (adapters - 1), 'pair')} of ports, by the switches' tables"
    yield Check(stage, "reachability", pairs, (*missing, *lost))
    loop = [f"these ports wait on each other: {' > '.join(walked.credit_loop)}"] * bool(walked.credit_loop)
    yield Check(stage, "credit loops", "none among those routes", (*loop,))
    yield _partitions(box, subnet, found, stage)


def _partitions(box: Sandbox, subnet: SubnetView, found: Discovery, stage: str) -> Check:
    """Read back from a port of each tenant. A key's top bit means full membership."""
    members, faults = list({member.tenant: member for member in subnet.members}.values())[:_MOST_KEYS_READ], []
    for member in members:
        lids = [lid for name, lid in found.adapter_lids.items() if name.partition(" ")[0] == member.server]
        table = box.run("ibsim-run", "smpquery", "pkeys", str(lids[0]), check=False) if lids else ""
        full = sorted({int(key, 16) - 0x8000 for key in re.findall(r"\b0x[89a-f][0-9a-f]{3}\b", table)})
        if full != [member.tenant.vni]:
            faults.append(
                f"{member.server} is a full member of {list(map(hex, full))}, not only {member.tenant.vni:#x}"
            )
    return Check(stage, "partitions", f"the keys of a port in {counted(len(members), 'tenant')}", tuple(faults))
