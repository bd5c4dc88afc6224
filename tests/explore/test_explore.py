import json

import pytest
import yaml
from support import ROOT, intent_file, run

from fabricdesign.explore.candidates import try_choice
from fabricdesign.explore.command import explore
from fabricdesign.explore.space import DesignSpace
from fabricdesign.explore.variants import variant

ONLY_SWITCHES = "--keep", "style,oversubscription"
ONLY_RATIOS = "--keep", "switch,style,fiber,planes"


def explored(path, *options, status=0):
    result = run("explore", path, *options, "--format", "json")
    assert result.exit_code == status, result.output
    data = json.loads(result.stdout)
    return data | {"by_name": {candidate["name"]: candidate for candidate in data.get("candidates", ())}}


def reviewed_figures(path):
    data = json.loads(run("review", path, "--format", "json").stdout)
    failures = [failure for failure in data["failures"] if failure["kind"] != "rack"]
    kept, proven = (
        min(failure[f"bisection_{bound}_gbps"] for failure in failures) / data["bisection"]["upper_gbps"]
        for bound in ("upper", "lower")
    )
    return {
        "cost": data["totals"]["cost"],
        "power_w": data["totals"]["power_w"],
        "delivered": data["delivered"]["efficiency"]["mean"],
        "servers_affected": max(failure["servers_affected"] for failure in data["failures"]),
        "gpus_cut_off": max(failure["gpus_cut_off"] for failure in failures),
        "bisection_kept": pytest.approx(kept, abs=1e-8),
        "bisection_kept_proven": pytest.approx(proven, abs=1e-8),
    }


@pytest.fixture(scope="module")
def with_user_files(tmp_path_factory):
    """An intent with a catalog, prices and templates beside it, and keys for RoCE and for one shape."""
    folder = tmp_path_factory.mktemp("site")
    parts = {"version": 1, "switches": [{"id": "ours", "like": "sn5600", "description": "A test", "price_usd": 100}]}
    (folder / "parts.yaml").write_text(yaml.safe_dump(parts))
    (folder / "prices.csv").write_text("part,price\nqm9700,12345\n")
    (folder / "templates" / "frr").mkdir(parents=True)
    (folder / "templates" / "frr" / "extra.j2").write_text("! ours\n")
    return intent_file(
        folder,
        gpus=64,
        nos="sonic",
        topology={"spines": 2},
        routing={"mtu": 9000},
        tenants=[{"name": "a", "servers": "1-4", "vni": 77}, {"name": "b"}],
        site={"rack_kw": 30},
        catalog="parts.yaml",
        prices="prices.csv",
        configs={"templates": "templates"},
    )


@pytest.fixture(scope="module")
def switches(with_user_files):
    return explored(with_user_files, *ONLY_SWITCHES)


@pytest.mark.slow
def test_figures_are_those_of_a_review_of_the_written_intent(with_user_files, switches, tmp_path):
    best = [side["cheapest"] for comparison in switches["best"] for side in comparison["sides"] if side["cheapest"]]
    names = dict.fromkeys([switches["as_written"], switches["front"][-1], *best])
    assert {"ours", "qm9700"} <= {switches["by_name"][name]["switch"] for name in names}
    for number, name in enumerate(names):
        assert run("explore", with_user_files, "--pick", name, "-o", tmp_path / f"{number}.yaml").exit_code == 0
        assert switches["by_name"][name]["figures"] == reviewed_figures(tmp_path / f"{number}.yaml")
    assert switches["by_name"][switches["as_written"]]["figures"] == reviewed_figures(with_user_files)


@pytest.mark.slow
def test_what_is_dropped_has_a_reason(switches):
    def ranks(name):
        figures = switches["by_name"][name]["figures"]
        shares = (-round(100 * figures[key]) for key in ("delivered", "bisection_kept"))
        return figures["cost"], figures["power_w"], figures["servers_affected"], figures["gpus_cut_off"], *shares

    assert {"front", "dominated", "impossible"} <= {candidate["status"] for candidate in switches["candidates"]}
    for name, candidate in switches["by_name"].items():
        if candidate["status"] in ("dominated", "tied"):
            assert candidate["beaten_by"] in switches["front"]
            assert all(a <= b for a, b in zip(ranks(candidate["beaten_by"]), ranks(name), strict=True))
        else:
            assert bool(candidate["reasons"]) != (name in switches["front"])


def test_infiniband_drops_the_keys_of_roce_and_keeps_the_rest(with_user_files, switches):
    candidate = switches["by_name"]["qm9700/rail-optimized/1/1:1/any"]
    assert set(candidate["dropped_keys"]) == {"tenants[0].vni", "routing.mtu", "nos", "topology.spines"}
    assert {"spraying", "estimated-prices"} <= set(candidate["caveats"])
    space = DesignSpace.of(with_user_files)
    intent = variant(space, space.named(candidate["name"])).intent
    assert (intent["site"], intent["server"], len(intent["tenants"])) == ({"rack_kw": 30}, "dgx-h100", 2)
    assert "no-configs" in switches["by_name"]["n9364e-sg2-o/rail-optimized/1/1:1/any"]["caveats"]
    assert "no-configs" not in switches["by_name"][switches["as_written"]]["caveats"]


def test_another_shape_frees_pinned_switches_but_not_servers():
    space = DesignSpace.of(ROOT / "designs" / "existing-site-96.yaml")
    choice = space.named("sn5600/rail-optimized/1/1:1/any")
    before, after = (
        {name for rack in variant(space, each).intent["site"]["racks"] for name in rack.get("devices", ())}
        for each in (space.as_written, choice)
    )
    assert after == before - space.switch_names != before
    candidate = try_choice(space, choice)
    assert candidate.passes
    assert "site.racks[6].devices" in candidate.dropped_keys


@pytest.mark.slow
def test_a_requirement_drops_candidates_by_its_rule(tmp_path):
    path = intent_file(tmp_path, gpus=64, switch="sn4700", requirements={"min_bisection": "90%"})
    data = explored(path, *ONLY_RATIOS)
    assert [candidate["status"] for candidate in data["candidates"]] == ["front", "errors", "errors"]
    text = run("explore", path, *ONLY_RATIOS).stdout
    assert f"2 with errors  {data['candidates'][1]['reasons'][0]['name']}" in text
    assert "*  sn4700/rail-optimized/1/1:1/any" in text


def test_it_exits_1_where_nothing_passes(tmp_path):
    path = intent_file(tmp_path, gpus=64, requirements={"budget": 1000})
    assert explored(path, *ONLY_RATIOS, status=1)["front"] == []
    assert "none on the front" in run("explore", path, *ONLY_RATIOS).stdout


def test_planes_follow_the_nic(tmp_path):
    choices = DesignSpace.of(intent_file(tmp_path, link_speed="800G", server="dgx-b300")).choices()
    assert {(choice.transport, choice.planes) for choice in choices} == {("roce", 2), ("roce", 4), ("infiniband", 1)}


def test_every_candidate_is_tried_or_said_to_be_pruned(with_user_files, switches):
    (pruned,) = switches["screened"]
    names = [choice.name for choice in DesignSpace.of(with_user_files).choices(("style", "oversubscription"))]
    assert (pruned["screen"], sorted([*switches["by_name"], *pruned["candidates"]])) == ("fiber", sorted(names))


@pytest.mark.slow
def test_the_number_of_processes_changes_nothing(tmp_path):
    path = intent_file(tmp_path, gpus=256)
    alone, shared = (explore(path, kept=("switch", "style", "fiber"), processes=count) for count in (1, 2))
    assert len(alone.front) > 1
    assert alone == shared


def test_a_written_intent_is_short_and_replaces_no_file(tmp_path):
    path = intent_file(tmp_path, gpus=64, naming={"server": "gpu[1-8]"})
    name = "7060x6-64pe/tor/1/2:1/single-mode"
    assert run("explore", path, "--pick", name, "-o", tmp_path / "new.yaml").exit_code == 0
    assert (tmp_path / "new.yaml").read_text().splitlines()[1:] == [
        *("gpus: 64", "oversubscription: 2:1", "link_speed: 400G", "server: dgx-h100", "switch: 7060x6-64pe"),
        *("topology: {style: tor}", "cabling: {fiber: single-mode}", "naming: {server: 'gpu[1-8]'}"),
    ]
    before = path.read_text()
    assert run("explore", path, "--pick", name, "-o", path).exit_code == 2
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--keep", "swich"], "did you mean switch?"),
        (["--pick", "x"], "go together"),
        (["--pick", "sn5600/tor/1/2:1", "-o", "new.yaml"], "did you mean sn5600/tor/1/2:1/any"),
        (["--pick", "q3400-ra/tor/1/1:1/any", "-o", "new.yaml"], "is impossible"),
    ],
)
def test_bad_options_exit_2(options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("explore", intent_file(tmp_path, gpus=64), *options)
    assert (result.exit_code, message in result.stderr, (tmp_path / "new.yaml").exists()) == (2, True, False)
