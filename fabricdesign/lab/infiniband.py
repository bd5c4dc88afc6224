"""Loads each subnet into ibsim, has OpenSM route it with our settings, and checks the routes and partitions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError
from fabricdesign.exports.infiniband import infiniband_files, subnet_files, subnet_folder
from fabricdesign.exports.subnets import SubnetView, subnet_view
from fabricdesign.lab.infiniband_slice import MAX_SWITCHES, devices_to_boot
from fabricdesign.lab.outcome import INTACT, LabOutcome, Progress, edit_notes
from fabricdesign.lab.result import LabCheck
from fabricdesign.lab.sandbox import FOLDER, LabError, Sandbox, last_words, poll, sandbox
from fabricdesign.lab.subnet_tables import (
    DiscoveredSubnet,
    TracedRoutes,
    read_forwarding_tables,
    read_subnet,
    trace_routes,
)
from fabricdesign.model import SERVER, Design
from fabricdesign.units import counted

PROGRAMS = {
    "ibsim": "ibsim-utils",
    "ibsim-run": "ibsim-utils",
    "opensm": "opensm",
    "ibnetdiscover": "infiniband-diags",
    "smpquery": "infiniband-diags",
    "awk": "mawk",
}
"""Each program that the lab runs, with its Debian package."""
SETTINGS_FILES = ("opensm.conf.in", "partitions.conf.in")
"""The files of each subnet that are taken from the user's bundle."""
_MAX_TENANTS_READ = 32
_IBSIM_START_TIMEOUT_S = 60
_IBSIM_LOG_CHARACTERS_QUOTED = 1000
_OPENSM_CHARACTERS_QUOTED = 300
# These flags have OpenSM log errors (0x01) and information (0x02), and dump the routing tables (0x40).
_OPENSM_LOG_FLAGS = "0x43"
_FULL_MEMBER_BIT = 0x8000
_FULL_MEMBER_PKEY = re.compile(r"\b0x[89a-f][0-9a-f]{3}\b")


def infiniband_lab(
    design: Design, progress: Progress, settings: Mapping[str, str] | None = None, max_switches: int | None = None
) -> LabOutcome:
    """Route and check each subnet that fits, one at a time.

    `settings` has files to use in place of the rendered ones, by their paths under a bundle's `exports/infiniband`.
    """
    settings = settings or {}
    network = design.gpu_network.only(devices_to_boot(design.fabric, max_switches or MAX_SWITCHES))
    booted_design = replace(design, networks={NetworkName.GPU: network})
    fabric = network.fabric
    planes = sorted({switch.plane for switch in fabric.switches})

    checks: list[LabCheck] = []
    for plane in planes:
        subnet = subnet_view(booted_design, plane, "opensm")
        if not subnet.can_be_numbered:
            message = "a switch has over 254 ports, more than an InfiniBand node can number"
            raise InputError.at(("switch",), message, "use a switch with fewer ports")
        progress(f"routing subnet {subnet.number}: {counted(len(subnet.switches), 'switch', 'switches')}")
        files = _files_to_boot(design, plane, subnet, settings)
        stage = f"subnet {subnet.number}" if design.fabric.total_planes > 1 else INTACT
        with sandbox() as box:
            checks += _check_subnet(box, subnet, files, stage)

    notes = list(edit_notes(_edited_settings(design, settings), settings_paths(design, planes)))
    if _uses_adaptive_routing(design):
        notes.append(
            "Plain OpenSM has no adaptive routing, so its fat-tree routing was substituted for NVIDIA's ar_updn."
        )
    host_links = [fabric.link(row) for row in np.flatnonzero(fabric.link_tier == SERVER).tolist()]
    return LabOutcome(
        software="ibsim and OpenSM",
        switches=tuple(switch.name for switch in fabric.switches),
        hosts=tuple(f"{link.a_device}:{link.a_port}" for link in host_links),
        links=len(fabric.links) - len(host_links),
        checks=tuple(checks),
        notes=tuple(notes),
    )


def settings_paths(design: Design, planes: Iterable[int]) -> list[str]:
    """List the settings files of these planes' subnets, by their paths under a bundle's `exports/infiniband`."""
    return [subnet_folder(design, plane) + name for plane in planes for name in SETTINGS_FILES]


def _uses_adaptive_routing(design: Design) -> bool:
    return design.intent.infiniband.subnet_manager == "nvidia"


def _edited_settings(design: Design, settings: Mapping[str, str]) -> list[str]:
    """List the paths of the given settings that are not what a build writes."""
    if not settings:
        return []
    built = dict(infiniband_files(design))
    return [path for path in sorted(settings) if settings[path] != built.get(path)]


def _files_to_boot(design: Design, plane: int, subnet: SubnetView, settings: Mapping[str, str]) -> dict[str, str]:
    """Render a subnet's files by name, with the user's settings in place of ours."""
    files = dict(subnet_files(subnet))
    for name in SETTINGS_FILES:
        path = subnet_folder(design, plane) + name
        if path in settings:
            files[name] = settings[path]
    if _uses_adaptive_routing(design):
        files["opensm.conf.in"] = files["opensm.conf.in"].replace("ar_updn", ",".join(subnet.engines))
    return files


def _check_subnet(box: Sandbox, subnet: SubnetView, files: Mapping[str, str], stage: str) -> Iterator[LabCheck]:
    """Bring a subnet up as its operator would, from discovery to OpenSM's first sweep, and check the result."""
    for name, text in files.items():
        box.path(name).write_text(text, encoding="utf-8")
    _start_ibsim(box, subnet)
    box.path("found").write_text(box.run("ibsim-run", "ibnetdiscover"), encoding="utf-8")
    fill_output = box.run("sh", "fill-guids.sh", "found", "filled", check=False)
    if "Wrote" not in fill_output:
        faults = tuple(fill_output.splitlines())
        yield LabCheck(stage=stage, name="discovery", summary="every planned node is found", faults=faults)
        return

    opensm_output = _sweep_once(box)
    yield _routing_engine_check(subnet, opensm_output, _read_if_written(box, "opensm.log"), stage)
    # Only now do the ports have LIDs.
    discovered = read_subnet(box.run("ibsim-run", "ibnetdiscover"))
    routes = trace_routes(discovered, read_forwarding_tables(_read_if_written(box, "opensm-lfts.dump")))
    yield _reachability_check(subnet, discovered, routes, stage)
    yield _credit_loop_check(routes, stage)
    yield _partition_check(box, subnet, discovered, stage)


def _start_ibsim(box: Sandbox, subnet: SubnetView) -> None:
    simulator = box.start("ibsim", "-s", "-n", *subnet.ibsim_limits.split(), "topology.net", log="ibsim.log")

    def is_listening() -> bool:
        return "@sim:ctl" in box.run("cat", "/proc/net/unix")

    def is_up_or_gone(is_up: bool) -> bool:
        return is_up or simulator.poll() is not None

    if not poll(is_listening, is_up_or_gone, _IBSIM_START_TIMEOUT_S):
        log = _read_if_written(box, "ibsim.log")
        raise LabError(f"ibsim did not start: {log[-_IBSIM_LOG_CHARACTERS_QUOTED:]}")


def _sweep_once(box: Sandbox) -> str:
    """Have OpenSM configure the subnet and exit, and return what it printed."""
    environment = ["env", f"OSM_CACHE_DIR={FOLDER}", f"OSM_TMP_DIR={FOLDER}"]
    logging = ["-f", "opensm.log", "-D", _OPENSM_LOG_FLAGS, "--dump_files_dir", FOLDER]
    return box.run(*environment, "ibsim-run", "opensm", "-F", "filled/opensm.conf", "-o", *logging, check=False)


def _read_if_written(box: Sandbox, name: str) -> str:
    path = box.path(name)
    if not path.exists():
        return ""
    return path.read_text(errors="replace")


def _routing_engine_check(subnet: SubnetView, opensm_output: str, log: str, stage: str) -> LabCheck:
    """Check that OpenSM used the engine that we asked for. It falls back to another, and still exits 0."""
    engine = subnet.engines[0]
    engines_used = re.findall(r"(\w+) tables configured on all switches", log)
    faults = []
    if engines_used and engines_used[-1] != engine:
        faults.append(f"OpenSM routed with {engines_used[-1]}")
    if not engines_used or "SUBNET UP" not in log:
        faults.append(f"the subnet did not come up: {last_words(opensm_output, _OPENSM_CHARACTERS_QUOTED)}")
    distinct_errors = dict.fromkeys(re.findall(r"-> (.*ERR.*)", log))
    faults.extend(distinct_errors)
    summary = f"{engine} on {counted(len(subnet.switches), 'switch', 'switches')}"
    return LabCheck(stage=stage, name="routing engine", summary=summary, faults=tuple(faults))


def _reachability_check(subnet: SubnetView, discovered: DiscoveredSubnet, routes: TracedRoutes, stage: str) -> LabCheck:
    adapters = [adapter.description for adapter in subnet.adapters]
    faults = [f"{adapter} is not found" for adapter in adapters if adapter not in discovered.adapter_lids]
    faults += [f"{leaf} has no route to {adapter}" for leaf, adapter in routes.unreachable]
    ordered_pairs = len(adapters) * (len(adapters) - 1)
    summary = f"{counted(ordered_pairs, 'pair')} of ports, by the switches' tables"
    return LabCheck(stage=stage, name="reachability", summary=summary, faults=tuple(faults))


def _credit_loop_check(routes: TracedRoutes, stage: str) -> LabCheck:
    faults = []
    if routes.credit_loop:
        faults.append(f"these ports wait on each other: {' > '.join(routes.credit_loop)}")
    return LabCheck(stage=stage, name="credit loops", summary="none among those routes", faults=tuple(faults))


def _partition_check(box: Sandbox, subnet: SubnetView, discovered: DiscoveredSubnet, stage: str) -> LabCheck:
    """Check that one server of each tenant is a full member of its tenant's partition and of no other."""
    member_of_tenant = {member.tenant: member for member in subnet.members}
    members = list(member_of_tenant.values())[:_MAX_TENANTS_READ]
    faults = []
    for member in members:
        pkey = member.tenant.vni
        found = _full_memberships(box, discovered, member.server)
        if found != [pkey]:
            faults.append(f"{member.server} is a full member of {[hex(key) for key in found]}, not only {pkey:#x}")
    summary = f"the keys of a port in {counted(len(members), 'tenant')}"
    return LabCheck(stage=stage, name="partitions", summary=summary, faults=tuple(faults))


def _full_memberships(box: Sandbox, discovered: DiscoveredSubnet, server: str) -> list[int]:
    """Read from a server's first port the keys of the partitions in which it is a full member."""
    # An adapter is described by its server's name and then its own, as in `server0001 mlx5_0`.
    lids = [lid for adapter, lid in discovered.adapter_lids.items() if adapter.partition(" ")[0] == server]
    if not lids:
        return []
    pkey_table = box.run("ibsim-run", "smpquery", "pkeys", str(lids[0]), check=False)
    return sorted({int(key, 16) - _FULL_MEMBER_BIT for key in _FULL_MEMBER_PKEY.findall(pkey_table)})
