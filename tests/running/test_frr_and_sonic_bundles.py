"""Our own FRR and SONiC configs, read back and held against what they were rendered from."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import EFFORT, ROOT, design

from fabricdesign.configs.switch_files import configured_views, render_switch
from fabricdesign.errors import InputError
from fabricdesign.running.dialects import reader
from fabricdesign.running.model.config_text import ConfigText

FILES = {"sonic": ("config_db.json", "frr.conf"), "frr": ("frr.conf", "interfaces.sh")}
SMALL = {"gpus": 16, "oversubscription": "4:1", "switch": "sn4700", "topology": {"min_spines": 2}}
INTENTS = {
    "tenants": SMALL
    | {"management": True, "frontend": True, "tenants": [{"name": "red", "servers": 1}, {"name": "b"}]},
    "unnumbered": SMALL | {"switch": "7060x6-64pe", "routing": {"unnumbered": True, "overlay": "none"}},
}


def read(nos, files):
    return reader(nos).read(*(ConfigText(name, files[name], "unnamed") for name in FILES[nos]))


@pytest.mark.sweep
@pytest.mark.parametrize("intent", INTENTS)
@pytest.mark.parametrize("nos", FILES)
def test_each_kind_of_switch_reads_back_as_designed(nos, intent):
    views = [view for view in configured_views(design(**INTENTS[intent], nos=nos)) if view.nos == nos]
    kinds = {view.hostname.rstrip("0123456789"): view for view in views}
    assert len(kinds) >= 2
    for view in kinds.values():
        files = render_switch(view)
        switch = read(nos, files)
        assert (switch.name, switch.is_whole) == (view.hostname, True)
        assert not (switch.unread or switch.slips or switch.undefined or switch.unused)
        check_ports(switch, view, files)
        check_routing(switch, view, files)


def line_of(value, files):
    return files[value.file].split("\n")[value.line - 1]


def check_ports(switch, view, files):
    for planned in view.ports:
        port = switch.ports[planned.name]
        assert (port.kind, port.vrf, port.is_bridged) == ("physical", planned.vrf, planned.bridged)
        assert (port.enabled.value, port.ip_mtu.value) == (True, planned.mtu)
        assert [address.value for address in port.addresses] == ([planned.address] if planned.address else [])
        assert all(str(value.value) in line_of(value, files) for value in (port.ip_mtu, *port.addresses))
        if view.nos == "frr":
            assert port.qos is None
            continue
        assert (port.speed_gbps.value, port.fec.value) == (planned.gbps, planned.fec.rstrip("0123456789"))
        if view.qos:
            check_qos(port.qos, view.qos, planned.gbps, files)


def check_qos(qos, policy, gbps, files):
    assert [int(qos.class_by_dscp[dscp].value) for dscp in range(64)] == list(policy.class_by_dscp)
    assert (qos.trust.value, qos.watchdog.value, qos.sends_pause.value) == ("dscp", True, {policy.priority})
    assert [name for name, each in qos.classes.items() if each.no_drop.value] == [str(policy.priority)]
    lossless = qos.classes[str(policy.priority)]
    [marking] = [marking for marking in policy.markings if marking.gbps == gbps]
    assert lossless.priority.value == policy.priority
    assert lossless.ecn.value == (
        (marking.min_bytes, "bytes"),
        (marking.max_bytes, "bytes"),
        marking.probability_percent,
    )
    assert "green_min_threshold" in line_of(lossless.ecn, files)
    assert "pfc_enable" in line_of(qos.sends_pause, files)
    assert all(qos.classes[str(number)].strict.value for number in policy.strict_classes)


def check_routing(switch, view, files):
    router = switch.routing.bgp[""]
    assert (router.asn.value, router.router_id.value) == (view.asn, view.loopback)
    assert (router.max_paths.value, router.multipath_across_asns.value) == (view.max_paths, True)
    planned = {peer.name if view.unnumbered else peer.peer_address: peer.peer_asn for peer in view.peers}
    underlay = [neighbor for neighbor in router.neighbors if "ipv4" in neighbor.families.value]
    assert {neighbor.address or neighbor.port: neighbor.remote_as.value for neighbor in underlay} == planned
    stated = [router.asn, router.max_paths, *(neighbor.remote_as for neighbor in underlay)]
    assert all(line_of(value, files).endswith(f" {value.value}") for value in stated)
    found = {(each.name, each.vni.value, *each.imports.value, *each.exports.value) for each in switch.routing.evpn}
    assert found == {(each.vrf, each.vni, each.route_target, each.route_target) for each in view.tenants}
    if view.tenants:
        assert switch.routing.vtep_source.value == view.loopback


@cache
def golden(nos):
    return {name: (ROOT / "tests/golden/configs" / nos / "leaf001" / name).read_text() for name in FILES[nos]}


ODD_WORDS = ["", "no", "0", "9" * 5000, "²", "0-99999999999", "::", "1.2.3.4.5", "a|b|c", "[X|y]", "}", "\\", "exit"]
ODD_JSON = ["null", "[]", "[[1]]", "{}", '{"a": {}}', "true", "1e999", "7"]
EDITS = st.tuples(st.integers(0, 600), st.integers(0, 40), st.sampled_from(ODD_WORDS + ODD_JSON))


def edited(line, place, word):
    """Replace a word of a command, or a key or a value of JSON."""
    if '"' not in line:
        words = line.split(" ")
        words[place % len(words)] = word
        return " ".join(words)
    parts = line.split('"')
    index = place % (len(parts) // 2) * 2 + 1 if len(parts) > 2 else 0
    if word in ODD_JSON:
        return '"'.join(parts[:index]) + word + '"'.join(parts[index + 1 :])
    parts[index] = word
    return '"'.join(parts)


@pytest.mark.slow
@settings(max_examples=60 * EFFORT, deadline=None, database=None)
@given(st.sampled_from(list(FILES)), st.integers(0, 1), st.lists(EDITS, max_size=6), st.none() | st.floats(0, 1))
def test_a_damaged_config_gives_a_switch_or_a_placed_error(nos, which, edits, kept):
    files = dict(golden(nos))
    name = FILES[nos][which]
    lines = files[name].split("\n")
    for index, place, word in edits:
        lines[index % len(lines)] = edited(lines[index % len(lines)], place, word)
    text = "\n".join(lines)
    files[name] = text if kept is None else text[: int(len(text) * kept)]
    try:
        switch = read(nos, files)
    except InputError as error:
        problems = error.problems
    else:
        problems = ()
        assert all(1 <= note.place.line <= files[note.place.file].count("\n") + 1 for note in switch.unread)
    assert all(problem.file == name and problem.position and problem.fix for problem in problems)
