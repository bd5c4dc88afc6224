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
    """Find the switch or NIC that a case names. A server stands for its NIC."""
    if device in CATALOG.switches:
        return CATALOG.switches[device]
    if device in CATALOG.servers:
        return CATALOG.nics[CATALOG.servers[device].nics[0]]
    return CATALOG.nics[device]


def modes(device, protocol):
    """List a device's port modes. A switch's cage may also be slowed down, which sizing never does."""
    if switch := CATALOG.switches.get(device):
        listed = [*switch.port_modes(), *switch.uplink_modes()]
        slowed = [replace(mode, gbps=gbps) for mode in listed for gbps in LINK_SPEEDS_GBPS[::-1] if gbps < mode.gbps]
        return listed + slowed
    nic = host(device)
    nics_per_cage = len(CATALOG.servers[device].gpus_by_cage[0]) if device in CATALOG.servers else 1
    usable = (mode for mode in nic.modes if protocol in mode.protocols)
    return [PortMode(mode.cage or nic.cage, nics_per_cage * mode.links // mode.cages, mode.gbps) for mode in usable]


def cable_of(case):
    """Find a case's cable, with the figures that the case changes."""
    cable = CABLES[case["medium"]]
    if cable.id in CATALOG.assemblies:
        return cable
    # A case's length is its whole path, and it has only the panels that it states.
    changes = {"panel_connections": case.get("panel_connections", 0), "patch_m": 0}
    for field, key in (("grade", "grade"), ("polarity", "segment_polarity"), ("connection_db", "connection_db")):
        if case.get(key):
            changes[field] = case[key]
    return cable.model_copy(update=changes)


def checks(case, a, b, protocol):
    """Yield the result of each check, in the order in which a technician would look."""
    cable = cable_of(case)
    a_device = case["end_a"]["device"]
    b_device = case["end_b"]["device"]
    yield fit.hosts_mismatch(*(getattr(host(device), "protocol", protocol) for device in (a_device, b_device)))
    if "port_mode" in case:
        # It names the cage that is split, which is the first where the two differ.
        named_modes = [mode for mode in modes(a_device, protocol) if str(mode) == case["port_mode"]]
        yield fit.mode_mismatch(a_device, a.mode, named_modes)
        far_mode = replace(b.mode, ports=max(1, a.mode.ports // cable.legs), gbps=a.mode.gbps)
        yield fit.mode_mismatch(b_device, far_mode, modes(b_device, protocol))
    for end in (a, b):
        if end.transceiver:
            yield fit.transceiver_mismatch(end.transceiver, end.mode, protocol)
    yield fit.pair_mismatch(a.transceiver, b.transceiver) if a.transceiver else None
    yield fit.link_mismatch(a, b, cable, protocol)
    if "cage_modes" in case:
        by_name = {str(mode): mode for mode in host(a_device).port_modes()}
        yield fit.cages_mismatch(host(a_device), {cage: by_name[name] for cage, name in case["cage_modes"].items()})
    if "other_port_medium" in case:
        yield fit.mates_mismatch(cable, CABLES[case["other_port_medium"]])
    yield fit.plugs_mismatch(cable, case.get("far_switches", 1), 1)
    yield fit.route_mismatch(cable, case["length_m"], max(case.get("leg_routes_m", [0])))
    yield fit.length_mismatch(a, b, cable, case["length_m"])
    for end, name in zip((a, b), case.get("fec", ()), strict=False):
        yield fit.fec_mismatch(end, cable, protocol, FEC.get(name, name))


def possible_ends(end, protocol):
    return [fit.LinkEnd(mode, CATALOG.modules.get(end["module"])) for mode in modes(end["device"], protocol)]


def verdict(case):
    """Give the first mismatch of the port modes that pass the most checks, or None if some pass them all."""
    protocol = case["protocol"].replace("mixed", "ethernet")
    mismatch_by_progress = {}
    for a, b in product(possible_ends(case["end_a"], protocol), possible_ends(case["end_b"], protocol)):
        for passed, mismatch in enumerate(checks(case, a, b, protocol)):
            if mismatch:
                speeds_agree = a.mode.gbps == b.mode.gbps
                mismatch_by_progress.setdefault((passed, speeds_agree), mismatch)
                break
        else:
            return None
    return mismatch_by_progress[max(mismatch_by_progress)]


@pytest.mark.parametrize("case", data_cases("link-cases.yaml", "cases"))
def test_link_case(case):
    mismatch = verdict(case)
    assert (mismatch and mismatch.failure) == case.get("failure"), (case["why"], mismatch)


def test_a_transceiver_must_stay_within_the_cages_power():
    mode = CATALOG.switches["sn5600"].port_modes(400)[0]
    transceiver = CATALOG.modules["osfp-800g-2vr4-ihs"]
    weak = replace(mode, cage=mode.cage.model_copy(update={"max_module_w": 16}))
    assert fit.transceiver_mismatch(transceiver, mode, "ethernet") is None
    assert (
        fit.transceiver_mismatch(transceiver, weak, "ethernet").reason
        == "osfp-800g-2vr4-ihs draws 17 W; the cage allows 16 W"
    )


def test_loss_can_bind_before_reach():
    # 1.7 dB less four connections of 0.35 leaves 0.3 dB, or 100 m at 3 dB/km; five leave nothing.
    transceiver = CATALOG.modules["osfp-800g-2vr4-ihs"]
    cable = CATALOG.cords["mpo12-mm"]
    assert fit.reach_m(transceiver, cable.model_copy(update={"panel_connections": 4})) == 50
    assert fit.reach_m(transceiver, cable.model_copy(update={"panel_connections": 5})) < 0
