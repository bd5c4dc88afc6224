"""`vendor` keeps all networks with one vendor, notes point out what defaults mixed, and features pick their OS."""

import pytest
from support import BASE, design, intent_file, run
from support.refused_intents import applied

import fabricdesign
from fabricdesign.intent import load_spec

WHOLE = {"gpus": 96, "frontend": True, "management": True}


def hardware(built):
    switches = [switch for network in built.networks.values() for switch in network.fabric.switches]
    return {(switch.model.vendor, switch.nos) for switch in switches}


def notes(built):
    return {each.rule: each for each in fabricdesign.review(built).findings if each.rule.startswith("mixed-")}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"vendor": "ARISTA"}, ("Arista", "eos")),
        ({"vendor": "nvidia"}, ("NVIDIA", "cumulus")),
        ({"vendor": "nvidia", "nos": "sonic"}, ("NVIDIA", "sonic")),
    ],
    ids=str,
)
def test_every_switch_has_the_vendor_and_one_os(keys, expected):
    built = design(**WHOLE | {"gpus": 256}, **keys)
    findings = fabricdesign.review(built).findings
    assert hardware(built) == {expected}
    assert [each for each in findings if each.severity == "error" or "no configs" in each.message] == []
    assert [each for each in findings if each.rule.startswith("mixed-")] == []


@pytest.mark.parametrize("gpus", [96, 1024, 2048, 8192])
def test_no_other_switch_of_the_vendor_gives_a_much_cheaper_front_end(gpus):
    def cost(**frontend):
        spec = load_spec(BASE | {"gpus": gpus, "vendor": "arista", "frontend": frontend or True})
        sizing = fabricdesign.compiler.size_networks(spec)["frontend"]
        return sizing.shape.switches * spec.frontend.leaf.switch.price_usd

    assert cost() <= 1.1 * min(cost(switch=switch) for switch in ("7050dx4-32s", "7060dx5-64s", "7060x6-64pe"))


def test_without_the_key_the_defaults_stay():
    spec = load_spec(BASE | WHOLE | {"switch": "7060x6-64pe"})
    tiers = (spec.frontend.leaf, spec.management.leaf, spec.management.spine)
    assert [(tier.switch.id, tier.nos) for tier in tiers] == [
        ("sn5600", "sonic"),
        ("sn2201", "sonic"),
        ("sn4700", "sonic"),
    ]


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("keys", "rule", "fix"),
    [
        ({"switch": "7060x6-64pe"}, "mixed-vendors", "set vendor: arista, which"),
        ({"transport": "infiniband", "frontend": {"nos": "cumulus"}}, "mixed-systems", "set management.nos: cumulus"),
        ({"nos": "cumulus"}, "mixed-systems", "set frontend.nos: cumulus, and set management.nos: cumulus"),
    ],
    ids=str,
)
def test_a_note_names_the_keys_that_end_a_mix(keys, rule, fix):
    intent = BASE | WHOLE | keys
    found = notes(fabricdesign.load(intent))
    assert list(found) == [rule]
    assert found[rule].fix.startswith(fix)
    assert notes(fabricdesign.load(applied(intent, found[rule].fix))) == {}


def test_a_mix_that_the_user_chose_gets_no_note():
    assert notes(design(gpus=32, nos="cumulus", frontend={"nos": "sonic"})) == {}
    assert notes(design(gpus=32, nos="eos", frontend={"switch": "sn4700"})) == {}


def test_a_vendor_without_a_management_switch_is_told_so():
    note = notes(design(gpus=32, vendor="juniper", management=True))["mixed-vendors"]
    assert "no Juniper switches that suit the management network, so it got NVIDIA's sn2201" in note.message


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"vendor": "arsta"}, "no switch from 'arsta'\n  fix: did you mean arista?"),
        ({"vendor": "arista", "transport": "infiniband"}, "no InfiniBand switch from Arista"),
        ({"vendor": "arista", "nos": "junos"}, "no Ethernet switch from Arista that runs junos"),
        ({"vendor": "juniper", "link_speed": "1600G"}, "no Ethernet switch from Juniper for a leaf"),
    ],
    ids=str,
)
def test_a_vendor_without_a_switch_is_refused_by_name(keys, message):
    with pytest.raises(fabricdesign.IntentError) as raised:
        load_spec(BASE | keys)
    assert message in str(raised.value)


def test_a_management_os_picks_switches_that_run_it():
    management = load_spec(BASE | {"management": {"nos": "eos"}}).management
    assert [tier.switch.id for tier in management.tiers[:2]] == ["7010tx-48", "7050sx3-48yc8"]


def test_a_baseline_keeps_its_switches_and_gives_a_new_network_the_vendor(tmp_path):
    assert run("build", intent_file(tmp_path, gpus=32), "-o", tmp_path / "a").exit_code == 0
    changed = design(gpus=32, baseline=str(tmp_path / "a"), vendor="arista", frontend=True)
    assert {switch.model.id for switch in changed.fabric.switches} == {"sn5600"}
    assert changed.spec.frontend.leaf.switch.vendor == "Arista"
    assert "the GPU fabric keeps NVIDIA's sn5600" in notes(changed)["mixed-vendors"].message


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("switch", "mode", "nos"),
    [("sn5600", "adaptive", "cumulus"), ("sn5600", "spray", "cumulus"), ("7060x6-64pe", "weighted", "sonic")],
)
def test_load_balancing_picks_the_os_that_has_it(tmp_path, switch, mode, nos):
    result = run("review", intent_file(tmp_path, gpus=256, switch=switch, routing={"load_balancing": mode}))
    assumed = " ".join(result.output.partition("Assumed")[2].split())
    assert result.exit_code == 0
    assert f"nos {nos} (" in assumed
    assert f"lacks load_balancing: {mode})" in assumed


@pytest.mark.parametrize("keys", [{"nos": "sonic"}, {"version": 1}], ids=str)
def test_an_os_that_is_not_ours_to_pick_stays_and_the_error_names_the_other(keys):
    built = design(gpus=256, routing={"load_balancing": "adaptive"}, **keys)
    (error,) = [each for each in fabricdesign.review(built).findings if each.rule == "unsupported-feature"]
    assert error.fix.startswith("set nos: cumulus, or ")


@pytest.mark.parametrize("mode", ["weighted", "flowlet"])
def test_the_os_stays_where_it_has_the_mode_or_none_has(mode):
    assert load_spec(BASE | {"routing": {"load_balancing": mode}}).fabric.leaf.nos == "sonic"
