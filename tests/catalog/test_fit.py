"""Link cases drawn from vendors' documents."""

from dataclasses import replace
from itertools import product

import pytest
from support import reference_cases

from fabricdesign.catalog import PortMode, builtin_catalog, fit

CATALOG = builtin_catalog()
# Cases that turn on something other than one link's parts and length, or on a part or mode that we don't offer.
OTHER_FACTS = {
    "panel_connections",
    "segment_polarity",
    "cage_modes",
    "fec",
    "far_switches",
    "leg_routes_m",
    "port_mode",
}
OTHER_CASES = {"C22", "C25", "C27", "C41", "C43", "C46"}
CASES = [
    param
    for param in reference_cases("hardware/link-cases.yaml", "cases")
    if not (case := param.values[0]) or (OTHER_FACTS.isdisjoint(case) and case["id"] not in OTHER_CASES)
]


def modes(device, protocol):
    if device in CATALOG.switches:
        return CATALOG.switches[device].port_modes()
    server = CATALOG.servers.get(device)
    nic, sharing = CATALOG.nics[server.nics[0] if server else device], len(server.gpus_by_cage[0]) if server else 1
    usable = (mode for mode in nic.modes if protocol in mode.protocols)
    return [PortMode(mode.cage or nic.cage, sharing * mode.links // mode.cages, mode.gbps) for mode in usable]


@pytest.mark.parametrize("case", CASES)
def test_link_case(case):
    cable = CATALOG.assemblies.get(case["medium"]) or CATALOG.cords[case["medium"]]
    if "grade" in case:
        cable = cable.model_copy(update={"grade": case["grade"]})
    ends = (
        [fit.End(mode, CATALOG.modules.get(end["module"])) for mode in modes(end["device"], case["protocol"])]
        for end in (case["end_a"], case["end_b"])
    )
    faults = [
        fit.link_fault(a, b, cable, case["protocol"]) or fit.length_fault(a, b, cable, case["length_m"])
        for a, b in product(*ends)
    ]
    assert (None in faults) == (case["expected"] == "works"), (case["why"], set(faults))


def test_a_module_must_stay_within_the_cages_power():
    mode, module = CATALOG.switches["sn5600"].port_modes(400)[0], CATALOG.modules["osfp-800g-2vr4-ihs"]
    weak = replace(mode, cage=mode.cage.model_copy(update={"max_module_w": 16}))
    assert fit.module_fault(module, mode, "ethernet") is None
    assert fit.module_fault(module, weak, "ethernet") == "osfp-800g-2vr4-ihs draws 17 W; the cage allows 16 W"


def test_loss_can_bind_before_reach():
    # 1.7 dB less four connections of 0.35 leaves 0.3 dB, or 100 m at 3 dB/km; five leave nothing.
    module, cord = CATALOG.modules["osfp-800g-2vr4-ihs"], CATALOG.cords["mpo12-mm"]
    assert fit.reach_m(module, cord.model_copy(update={"panel_connections": 4})) == 50
    assert fit.reach_m(module, cord.model_copy(update={"panel_connections": 5})) < 0
