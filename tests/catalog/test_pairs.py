"""Every server against every switch: the pair works in some mode of a NIC, or it is listed here with the reason."""

from functools import cache

import pytest
from support import design

import fabricdesign
from fabricdesign import IntentError
from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.fit import can_join
from fabricdesign.intent import load_spec

CATALOG = builtin_catalog()
SERVERS = set(CATALOG.servers)
RUBIN = {"dgx-rubin-nvl8"}
MI355X = {"mi355x-8gpu-liquid-generic"}
XDR = {"dgx-b300", "hgx-b300-liquid-generic", "gb300-nvl72"} | RUBIN
WITH_QSFP_NICS = {"hgx-8gpu-hopper-generic", "mi300x-8gpu-generic"} | MI355X

# For each switch, the servers that it refuses, and words that the refusal must hold.
ONLY_200G_LANES = [(SERVERS - RUBIN, "100G lanes and the second with 200G lanes, and optics keep their rate")]
NO_INFINIBAND = (MI355X, "does not run infiniband")
ONLY_XDR = [(SERVERS - XDR - MI355X, "has no 400G ports"), NO_INFINIBAND]
FOR_MANAGEMENT = [(SERVERS, "ports for a leaf")]
REFUSED = {
    "sn6810-ld": ONLY_200G_LANES,
    "7060xe7-64ps": ONLY_200G_LANES,
    "micas-m2-w6940-128x1-fr4": [
        (SERVERS - WITH_QSFP_NICS - RUBIN, "and the second only sm-cwdm4-100g-lane (LC/UPC)"),
        (RUBIN, "has no 800G ports"),
    ],
    "qm9700": [(RUBIN, "has no 800G ports"), NO_INFINIBAND],
    "q3400-ra": ONLY_XDR,
    "q3200-ra": ONLY_XDR,
    "q3450-ld": ONLY_XDR,
    "sn2201": FOR_MANAGEMENT,
    "7010tx-48": FOR_MANAGEMENT,
    "7050sx3-48yc8": FOR_MANAGEMENT,
}


def pair_keys(server, switch, link_gbps):
    return {
        "gpus": server.scale_up_gpus,
        "oversubscription": "1:1",
        "transport": "roce" if switch.protocol == "ethernet" else "infiniband",
        "server": server.id,
        "switch": switch.id,
        "link_speed": f"{link_gbps}G",
    }


def intents(server, switch):
    """Yield an intent for each mode of each of the server's NICs, in the catalog's order."""
    for nic in server.nics:
        for mode in CATALOG.nics[nic].modes:
            if switch.protocol in mode.protocols:
                keys = pair_keys(server, switch, mode.links * mode.gbps)
                yield keys | {"nic": nic, "topology": {"planes": mode.links}}


@cache
def working_intent(server_id, switch_id):
    """Find the first intent whose server links some optics can carry. Resolving it is much faster than building it."""
    for intent in intents(CATALOG.servers[server_id], CATALOG.switches[switch_id]):
        try:
            fabric = load_spec(intent).fabric
        except IntentError:
            continue
        if can_join(CATALOG, fabric.host.mode, fabric.leaf.down, fabric.protocol):
            return intent
    return None


def refused_servers(switch):
    return {server for servers, _ in REFUSED.get(switch, []) for server in servers}


@pytest.mark.parametrize("switch", CATALOG.switches)
def test_a_switch_refuses_only_the_listed_servers(switch):
    assert {server for server in SERVERS if not working_intent(server, switch)} == refused_servers(switch)


def test_only_management_switches_work_with_no_server():
    assert REFUSED.keys() <= CATALOG.switches.keys()
    unused = [CATALOG.switches[switch] for switch in REFUSED if refused_servers(switch) == SERVERS]
    assert all(mode.gbps <= 25 for switch in unused for mode in switch.port_modes())


def pairs_to_build():
    """Give each switch one of the servers that it takes, in turn, so that every server is built too."""
    for index, switch in enumerate(CATALOG.switches):
        if servers := sorted(SERVERS - refused_servers(switch)):
            yield servers[index % len(servers)], switch


@pytest.mark.sweep
@pytest.mark.parametrize(("server", "switch"), list(pairs_to_build()))
def test_a_pair_that_joins_passes_its_review(server, switch):
    intent = working_intent(server, switch)
    # A factory rack's trays may be too many for one small leaf.
    topology = intent["topology"] | {"servers_per_leaf": 9 if CATALOG.servers[server].rack else 1}
    findings = fabricdesign.review(fabricdesign.load(intent | {"topology": topology})).findings
    assert [finding for finding in findings if finding.severity == "error"] == []


@pytest.mark.parametrize(
    ("server", "switch", "words"),
    [(min(servers), switch, words) for switch, refusals in REFUSED.items() for servers, words in refusals],
)
def test_a_refusal_names_its_cause(server, switch, words):
    server = CATALOG.servers[server]
    full_gbps = max(mode.links * mode.gbps for mode in CATALOG.nics[server.nics[0]].modes)
    with pytest.raises(IntentError) as refusal:
        design(**pair_keys(server, CATALOG.switches[switch], full_gbps))
    assert words in refusal.value.problems[0].message
