from collections import Counter

import pytest
from support import design
from support.cabling_policy import cabled_links, check_policy

import fabricdesign

# One server, 5.4 m from its leaf in the next rack, unless slack says otherwise.
ONE_SERVER = {"gpus": 8, "site": {"rack_kw": 11}}
SR8_OR_DR4 = ["qsfpdd-400g-sr8", "qsfpdd-400g-dr4", "qsfp112-400g-dr4", "mpo16-mm", "mpo12-sm", "mpo12-trunk"]


def structured(cabling=(), **keys):
    policy = {"structured": "racks", **dict(cabling)}
    built = design(**keys, cabling=policy)
    check_policy(built, policy)
    assert not fabricdesign.review(built).errors
    return built


def bought(built, *kinds):
    quantities = Counter()
    for line in built.bom:
        if line.kind in kinds:
            quantities[line.part] += line.quantity
    return dict(+quantities)


def test_a_link_takes_a_trunk_two_patch_cables_and_two_adapters():
    built = structured(**ONE_SERVER)
    assert bought(built, "cable", "accessory") == {"mpo12-trunk-mm": 8, "patch-mpo12-mm": 16, "adapter-mpo12": 16}
    # Eight transceivers, and for each link 10 m of trunk, two patch cables and two adapters.
    assert built.media.cost == 8 * 600 + 8 * (60 + 2 * 10 + 2 * 50 + 2 * 10)


def test_an_800g_link_takes_two_of_each():
    built = structured(
        gpus=2, link_speed="800G", server={"gpus": 1}, switch="sn5600", site={"leaves_with_servers": False}
    )
    cables = bought(built, "cable", "accessory")
    assert sorted(cables.values()) == [2, 8, 8]
    assert next(iter(cables)).endswith("-pair")


@pytest.mark.parametrize(
    ("slack_m", "length_m", "trunk"),
    [(35, 40, "mpo12-trunk-mm"), (36, 45, "mpo12-trunk")],
)
def test_reach_counts_the_ordered_length_and_the_patch_cables(slack_m, length_m, trunk):
    # A route of 40.4 m is ordered as 45 m, and 6 m of patch cables take that past multi-mode's 50 m.
    built = structured(gpus=8, site={"rack_kw": 11, "slack_m": slack_m})
    assert {(link.cable.id, link.length_m) for link in cabled_links(built)} == {(trunk, length_m)}


@pytest.mark.parametrize(("loss_db", "trunk"), [(0.82, "mpo12-trunk-mm"), (0.83, "mpo12-trunk")])
def test_panel_loss_can_rule_out_multi_mode(loss_db, trunk):
    # 16 m of fiber lose 0.048 dB of the 1.7, which leaves 0.826 for each of two connections.
    assert bought(structured({"panel_loss_db": loss_db}, **ONE_SERVER), "cable") == {trunk: 8}


def test_links_within_a_row_stay_direct_where_only_rows_are_structured():
    built = structured({"structured": "rows"}, gpus=256, site={"racks_per_row": 4})
    kinds = {
        (link.racks[0].row != link.racks[1].row, getattr(link.cable, "trunk", False)) for link in cabled_links(built)
    }
    assert kinds == {(False, False), (True, True)}


def test_a_splitter_gives_way_to_a_shuffle_panel_and_the_review_says_so():
    keys = {"gpus": 8, "server": "hgx-8gpu-hopper-generic", "link_speed": "200G", "switch": "sn5600"}
    keys["site"] = ONE_SERVER["site"]
    assert bought(design(**keys), "cable") == {"mpo12-mm-split": 4}
    built = structured(**keys)
    assert bought(built, "cable") == {"shuffle-mm": 8}
    assert "fiber-shuffle" in {finding.rule for finding in fabricdesign.review(built).findings}


def test_management_keeps_twisted_pair_and_its_uplinks_take_modules_that_have_a_trunk():
    built = structured(gpus=512, management=True)
    links = [link for link in cabled_links(built) if link.network == "management" and link.racks[0] != link.racks[1]]
    assert {link.cable.id for link in links if link.tiers == "server-leaf"} == {"cat6a"}
    uplinks = [link for link in links if link.tiers == "leaf-spine"]
    assert {link.transceivers[0].id for link in uplinks} == {"qsfp28-100g-dr"}


def test_a_transceiver_without_a_trunk_gives_way_to_one_that_has():
    keys = {"gpus": 40, "server": {"gpus": 1}, "nic": "thor2-p1400gd", "switch": "sn4700"}
    keys["site"] = {"rack_kw": 2}
    assert "qsfpdd-400g-sr8" in bought(design(**keys, cabling={"allowed_parts": SR8_OR_DR4}), "module")
    assert "qsfpdd-400g-sr8" not in bought(structured({"allowed_parts": SR8_OR_DR4}, **keys), "module")
