"""Link cases drawn from vendors' documents."""

from dataclasses import replace
from itertools import product

import pytest
from support import data_cases

from fabricdesign.catalog import PortMode, builtin_catalog, fit
from fabricdesign.catalog.generic import LINK_SPEEDS_GBPS

CATALOG = builtin_catalog()
CABLES = {**CATALOG.assemblies, **CATALOG.cords}
FEC = {"RS(544,514)": "rs544"}


def host(device):
    server = CATALOG.servers.get(device)
    return CATALOG.switches.get(device) or CATALOG.nics[server.nics[0] if server else device]


def modes(device, protocol):
    """A switch's cage may also be slowed down, which sizing never does since it wastes lanes."""
    if switch := CATALOG.switches.get(device):
        listed = [*switch.port_modes(), *switch.uplink_modes()]
        return listed + [replace(m, gbps=gbps) for m in listed for gbps in LINK_SPEEDS_GBPS[::-1] if gbps < m.gbps]
    nic, sharing = host(device), len(CATALOG.servers[device].gpus_by_cage[0]) if device in CATALOG.servers else 1
    usable = (mode for mode in nic.modes if protocol in mode.protocols)
    return [PortMode(mode.cage or nic.cage, sharing * mode.links // mode.cages, mode.gbps) for mode in usable]


def cable_of(case):
    stated = {
        "grade": case.get("grade"),
        "polarity": case.get("segment_polarity"),
        "connection_db": case.get("connection_db"),
    }
    # A case's length is its whole path, and it has only the panels that it states.
    plant = {"panel_connections": case.get("panel_connections", 0), "patch_m": 0}
    cable = CABLES[case["medium"]]
    return (
        cable
        if cable.id in CATALOG.assemblies
        else cable.model_copy(update=plant | {k: v for k, v in stated.items() if v})
    )


def checks(case, a, b, protocol):
    """In the order in which a technician would look."""
    cable, devices = cable_of(case), [case[end]["device"] for end in ("end_a", "end_b")]
    yield fit.hosts_mismatch(*(getattr(host(device), "protocol", protocol) for device in devices))
    if "port_mode" in case:
        # It names the cage that is split, which is the first where the two differ.
        yield fit.mode_mismatch(
            devices[0], a.mode, [m for m in modes(devices[0], protocol) if str(m) == case["port_mode"]]
        )
        yield fit.mode_mismatch(
            devices[1],
            replace(b.mode, ports=max(1, a.mode.ports // cable.legs), gbps=a.mode.gbps),
            modes(devices[1], protocol),
        )
    for end in (end for end in (a, b) if end.module):
        yield fit.transceiver_mismatch(end.module, end.mode, protocol)
    yield fit.pair_mismatch(a.module, b.module) if a.module else None
    yield fit.link_mismatch(a, b, cable, protocol)
    if "cage_modes" in case:
        by_name = {str(mode): mode for mode in host(devices[0]).port_modes()}
        yield fit.cages_mismatch(host(devices[0]), {cage: by_name[name] for cage, name in case["cage_modes"].items()})
    if "other_port_medium" in case:
        yield fit.mates_mismatch(cable, CABLES[case["other_port_medium"]])
    yield fit.plugs_mismatch(cable, case.get("far_switches", 1), 1)
    yield fit.route_mismatch(cable, case["length_m"], max(case.get("leg_routes_m", [0])))
    yield fit.length_mismatch(a, b, cable, case["length_m"])
    for end, name in zip((a, b), case.get("fec", ()), strict=False):
        yield fit.fec_mismatch(end, cable, protocol, FEC.get(name, name))


def verdict(case):
    """The first misfit of the port modes that get furthest, or None if some pass."""
    protocol = case["protocol"].replace("mixed", "ethernet")
    ends = (
        [fit.LinkEnd(mode, CATALOG.modules.get(end["module"])) for mode in modes(end["device"], protocol)]
        for end in (case["end_a"], case["end_b"])
    )
    outcomes = []
    for a, b in product(*ends):
        passed, misfit = next(((n, m) for n, m in enumerate(checks(case, a, b, protocol)) if m), (99, None))
        outcomes.append((passed, a.mode.gbps == b.mode.gbps, -len(outcomes), misfit))
    return max(outcomes)[-1]


@pytest.mark.parametrize("case", data_cases("link-cases.yaml", "cases"))
def test_link_case(case):
    misfit = verdict(case)
    assert (misfit and misfit.failure) == case.get("failure"), (case["why"], misfit)


def test_a_module_must_stay_within_the_cages_power():
    mode, module = CATALOG.switches["sn5600"].port_modes(400)[0], CATALOG.modules["osfp-800g-2vr4-ihs"]
    weak = replace(mode, cage=mode.cage.model_copy(update={"max_module_w": 16}))
    assert fit.transceiver_mismatch(module, mode, "ethernet") is None
    assert (
        fit.transceiver_mismatch(module, weak, "ethernet").reason
        == "osfp-800g-2vr4-ihs draws 17 W; the cage allows 16 W"
    )


def test_loss_can_bind_before_reach():
    # 1.7 dB less four connections of 0.35 leaves 0.3 dB, or 100 m at 3 dB/km; five leave nothing.
    module, cord = CATALOG.modules["osfp-800g-2vr4-ihs"], CATALOG.cords["mpo12-mm"]
    assert fit.reach_m(module, cord.model_copy(update={"panel_connections": 4})) == 50
    assert fit.reach_m(module, cord.model_copy(update={"panel_connections": 5})) < 0
