"""nic-mode.sh, run against a mock mlxconfig that keeps each card's settings."""

from functools import cache

import pytest
from support import design
from support.mock_server import FOUR_BY_200, TWO_BY_400, XDR, MockServer

from fabricdesign.catalog import builtin_catalog
from fabricdesign.configs.hosts import nic_mode

SMALL = {"gpus": 4, "server": {"gpus": 2}}
INTENTS = {
    "cx7": SMALL | {"nic": "cx7-osfp", "frontend": {"nic": "cx7-qsfp112-2p"}},
    "cx7-infiniband": SMALL | {"nic": "cx7-osfp", "transport": "infiniband", "frontend": {"nic": "cx7-qsfp112-2p"}},
    "2x400": SMALL | {"nic": "cx8-c8180", "link_speed": "800G", "topology": {"planes": 2}},
    "4x200": SMALL | {"nic": "cx9-c9180", "link_speed": "800G", "topology": {"planes": 4}},
    "8x100": SMALL | {"nic": "cx8-c8180", "link_speed": "800G", "topology": {"planes": 8}},
    "xdr": SMALL | {"nic": "cx8-c8180", "link_speed": "800G", "transport": "infiniband"},
    "pollara": SMALL | {"nic": "pollara-400", "switch": "sn5400"},
    "pollara-split": SMALL | {"nic": "pollara-400", "switch": "sn5600", "topology": {"planes": 2}},
    "generic": SMALL,
    "dgx": {"gpus": 8},
}
CARDS = ["0000:18:00.0", "0000:40:00.0"]
FRONT_END = "0000:a0:00.0"
BYSTANDER = "0000:c0:00.0"


@cache
def built(name):
    return design(**INTENTS[name])


def cx7_server(folder, intent="cx7", link_type=1):
    """Two rails, a front-end card and a card for something else, all of one model and in one mode."""
    server = MockServer(folder, built(intent))
    functions = [*CARDS, FRONT_END, "0000:a0:00.1", BYSTANDER]
    for pci, name in zip(functions, ["rail0", "rail1", "fe1", "fe2", "other"], strict=True):
        server.add_function(pci, "cx7", name, "InfiniBand" if link_type == 1 else "Ethernet")
        server.set_card(pci, {"LINK_TYPE_P1": link_type})
    server.set_card(FRONT_END, {"LINK_TYPE_P1": link_type, "LINK_TYPE_P2": link_type})
    return server


@pytest.mark.slow
@pytest.mark.parametrize(("intent", "before", "after"), [("cx7", 1, 2), ("cx7-infiniband", 2, 1)])
def test_only_the_planned_cards_change_and_a_second_run_writes_nothing(tmp_path, intent, before, after):
    server = cx7_server(tmp_path, intent, before)
    assert (server.run("nic-mode.sh", "--dry-run").status, server.writes()) == (3, [])
    assert server.run("nic-mode.sh").status == 3
    assert [server.next_boot(card) for card in CARDS] == [{"LINK_TYPE_P1": after}] * 2
    assert server.next_boot(FRONT_END) == {"LINK_TYPE_P1": 2, "LINK_TYPE_P2": 2}
    assert server.next_boot(BYSTANDER) == {"LINK_TYPE_P1": before}
    writes = server.writes()
    again = server.run("nic-mode.sh")
    assert again.status == 3 and "waits for a power cycle" in again.output
    server.power_cycle()
    assert (server.run("nic-mode.sh").status, server.writes()) == (0, writes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("intent", "before", "after"),
    [("2x400", XDR, TWO_BY_400), ("4x200", TWO_BY_400, FOUR_BY_200), ("xdr", TWO_BY_400, XDR)],
)
def test_a_cage_is_split_or_joined_before_its_ports_have_names(tmp_path, intent, before, after):
    server = MockServer(tmp_path, built(intent))
    for number, pci in enumerate(CARDS):
        server.add_function(pci, INTENTS[intent]["nic"], f"ib{number}", "InfiniBand")
        server.set_card(pci, before)
    unnamed = server.run("nic-mode.sh")
    assert (unnamed.status, server.writes()) == (1, []) and "not found: give its device" in unnamed.output
    plane = "" if intent == "xdr" else "p1"
    devices = [f"rail0{plane}=18:00.0", f"rail1{plane}=rdma_ib1"]
    assert server.run("nic-mode.sh", *devices).status == 3
    assert [server.next_boot(card) for card in CARDS] == [after] * 2
    server.power_cycle()
    assert (server.run("nic-mode.sh", *devices).status, len(server.writes())) == (0, 2)


@pytest.mark.slow
def test_a_dgx_has_two_whole_nics_in_a_cage(tmp_path):
    server = MockServer(tmp_path, built("dgx")).make_healthy()
    for pci in server.pci.values():
        server.set_card(pci, {"LINK_TYPE_P1": 1})
    assert server.run("nic-mode.sh").status == 3
    assert [server.next_boot(pci) for pci in server.pci.values()] == [{"LINK_TYPE_P1": 2}] * 8


def route_through_a_bond(server):
    server.answer("ip route show default", "default via 192.0.2.1 dev bond0 proto dhcp\n")
    server.write("sys/class/net/bond0/lower_rail0", "")


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("plant", "arguments", "message"),
    [
        (lambda server: server.edit("sys/class/net/rail0/device/device", "1021", "101b"), [], "it is no cx7-osfp"),
        (lambda server: None, ["rail0=fe1"], "is also fe1"),
        (route_through_a_bond, [], "carries the default route, by bond0"),
        (lambda server: server.set_card(CARDS[0], {"NUM_OF_PF": 1}), [], "has no setting LINK_TYPE_P1"),
        (lambda server: (server.folder / "cards" / CARDS[0]).unlink(), [], "can't query"),
    ],
)
def test_a_doubtful_card_is_left_alone_and_the_rest_are_set(tmp_path, plant, arguments, message):
    server = cx7_server(tmp_path)
    plant(server)
    result = server.run("nic-mode.sh", *arguments)
    assert result.status == 1 and message in result.output and "not set: rail0" in result.output
    assert CARDS[0] not in str(server.writes()) and server.next_boot(CARDS[1]) == {"LINK_TYPE_P1": 2}


@pytest.mark.parametrize(("flag", "message"), [("read-only", "Operation not permitted"), ("forgetful", "did not keep")])
def test_a_write_that_does_not_hold_fails(tmp_path, flag, message):
    server = cx7_server(tmp_path)
    server.write(flag, "")
    result = server.run("nic-mode.sh")
    assert result.status == 1 and message in result.output


def test_a_card_that_has_only_ethernet_needs_no_link_type(tmp_path):
    server = cx7_server(tmp_path, link_type=2)
    server.set_card(FRONT_END, {"NUM_OF_PF": 2})
    assert (server.run("nic-mode.sh").status, server.writes()) == (0, [])


@pytest.mark.parametrize(
    ("intent", "status", "message"),
    [
        ("pollara", 0, "pollara-400 is shipped in this mode"),
        ("pollara-split", 1, "no source for the firmware settings of pollara-400 as 2 x 200G Ethernet"),
        ("8x100", 1, "no source for the firmware settings of cx8-c8180 as 8 x 100G Ethernet"),
        ("generic", 1, "no source for the firmware settings of generic-1x400g-nic"),
    ],
)
def test_other_nics_need_nothing_or_are_refused_by_name(tmp_path, intent, status, message):
    server = MockServer(tmp_path, built(intent))
    result = server.run("nic-mode.sh")
    assert (result.status, server.writes()) == (status, []) and message in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "server9"], "no host named server9"),
        (["--host"], "needs a name"),
        (["rail7=18:00.0"], "no port rail7"),
        (["18:00.0"], "as PORT=DEVICE"),
        (["--force"], "can't read '--force'"),
    ],
)
def test_wrong_usage_changes_nothing(tmp_path, arguments, message):
    server = cx7_server(tmp_path)
    result = server.run("nic-mode.sh", *arguments)
    assert (result.status, server.writes()) == (2, []) and message in result.output


def test_every_nic_with_settings_is_in_the_catalog():
    listed = set(nic_mode._facts_by_nic())
    assert set(builtin_catalog().nics) ^ listed == {"bf4-b4240-dpu"}
