"""What an intent inherits from its baseline, and what it must not."""

import json
from pathlib import Path

import pytest
from hypothesis import given, reject, settings
from support import BASE, EFFORT
from support.intents import intents

from fabricdesign import IntentError
from fabricdesign.intent import load_spec

SMALL = BASE | {"gpus": 64}
H100 = {"server": "dgx-h100", "gpus": 64}
B200 = {"server": "dgx-b200", "gpus": 64}
TWO_TENANTS = [{"name": "a", "servers": "1-4"}, {"name": "b", "servers": "5-8"}]
WORKLOAD = {"parameters": "7B", "tokens_per_step": "4M", "gpu_tflops": 500}
SPEC_FIELDS = ("intent", "fabric", "frontend", "management", "servers", "site", "pools", "tenants", "devices", "prices")


def write_manifest(folder, spec, version=2):
    """Write as much of a bundle as resolving an intent reads."""
    folder.mkdir(exist_ok=True)
    manifest = {"version": version, "intent": spec.intent.as_data(), "files": {}}
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def assert_same(a, b):
    for field in SPEC_FIELDS:
        assert getattr(a, field) == getattr(b, field), field


@pytest.fixture
def change(tmp_path):
    """Resolve a chain of intents, each with the one before as its baseline. The last must be whole by itself."""

    def resolve(first, *later):
        spec = load_spec(SMALL | first)
        for keys in later:
            write_manifest(tmp_path, spec)
            spec = load_spec(SMALL | keys | {"baseline": tmp_path})
        assert "baseline" not in spec.intent.as_data()
        assert_same(load_spec(spec.intent.as_data()), spec)
        return spec

    return resolve


def tenants_of(spec):
    return [(tenant.name, tenant.vni, tenant.servers) for tenant in spec.tenants]


@pytest.mark.slow
@settings(max_examples=25 * EFFORT, deadline=None)
@given(intent=intents(512))
def test_with_nothing_changed_the_spec_is_the_baselines(tmp_path_factory, intent):
    try:
        standing = load_spec(intent)
    except IntentError:
        reject()
    folder = tmp_path_factory.mktemp("bundle")
    write_manifest(folder, standing)
    spec = load_spec({key: intent[key] for key in BASE} | {"baseline": folder})
    assert_same(spec, load_spec(standing.intent.as_data()))
    assert spec.assumed["baseline"] == "gives every other key"


def test_sections_merge_key_by_key(change):
    first = {"version": 1, "routing": {"mtu": 9000, "queue_pairs": 8}, "frontend": {"storage": {"nodes": 4}}}
    first |= {"management": True, "requirements": {"budget": "1M", "max_hops": 4}}
    keys = {"Routing": {"Queue-Pairs": 2, "mtu": None}, "frontend": {"storage": {"links": 4}}, "management": False}
    intent = change(first, keys | {"requirements": {"budget": "default"}}, {"frontend": True}).intent
    assert (intent.version, intent.routing.mtu, intent.routing.queue_pairs) == (2, 9000, 2)
    assert (intent.frontend.storage.nodes, intent.frontend.storage.links, intent.management) == (4, 4, None)
    assert (intent.requirements.budget, intent.requirements.max_hops) == (None, 4)


def test_devices_merge_name_by_name(change):
    first = {"server0001": {"retired": True}, "server0002": {"retired": True}, "server0003": {"rack": "A"}}
    first["Leaf-1"] = {"unusable_ports": ["swp1"], "rack": "A", "rack_unit": 3}
    keys = {"SERVER0002": {"retired": False}, "server0003": {"retired": True}, "leaf-1": {"rack": "B"}}
    devices = change({"devices": first}, {"devices": keys}).devices
    assert {name for name in devices if devices[name].retired} == {"server0001", "server0003"}
    leaf = devices["leaf-1"]
    assert (leaf.unusable_ports, leaf.rack, leaf.rack_unit) == (("swp1",), "B", None)


def test_a_port_that_a_new_list_forgets_is_pointed_out(change):
    spec = change(*({"devices": {"leaf001": {"unusable_ports": port}}} for port in ("swp1", "swp2")))
    assert [notice.message for notice in spec.notices] == [
        "leaf001 may use swp1 again, which the baseline lists as unusable"
    ]


@pytest.mark.parametrize(("gpus", "servers"), [(192, [8, 16]), (72, [8, 1]), (56, [7])])
def test_the_last_group_follows_the_number_of_gpus(change, gpus, servers):
    spec = change({}, {"gpus": 128, "server_groups": [H100, B200]}, {"gpus": gpus})
    assert [group.servers for group in spec.fabric.server_groups] == servers


def test_standing_servers_keep_their_nics_and_new_ones_bring_their_own(change):
    amd = {"server": "mi300x-8gpu-generic"}
    first = amd | {"nic": "pollara-400", "frontend": True}
    spec = change(first, {"gpus": 128, "server_groups": [amd | {"gpus": 64}, B200]})
    assert [group.host.nic.id for group in spec.fabric.server_groups] == ["pollara-400", "cx7-dgx"]
    assert [group.host.nic.id for group in spec.frontend.server_groups] == ["thor2-p2200g", "bf3-b3220-dpu"]


def test_an_os_is_inherited_by_the_tiers_that_can_run_it(change):
    fabric = change({"nos": "cumulus"}, {"switch": {"spine": "qfx5240-64od"}}).fabric
    assert [(tier.switch.id, tier.nos) for tier in fabric.tiers[:2]] == [
        ("sn5600", "cumulus"),
        ("qfx5240-64od", "junos"),
    ]


def test_a_change_outgrows_inherited_counts_but_not_stated_ones(change):
    first = {"topology": {"spines": 4, "servers_per_leaf": 4}}
    assert change(first, {}).fabric.layout.spines == 4
    assert change(first, {"gpus": 128, "topology": {"spines": 8}}).fabric.layout.spines == 8
    layout = change(first, {"gpus": 128}).fabric.layout
    assert (layout.spines, layout.servers_per_leaf) == (None, 4)
    assert change({"topology": {"spines": 1}}, {"gpus": 128}).fabric.min_spines == 1


def test_new_servers_join_no_tenant_that_lists_its_own(change):
    spec = change({"tenants": TWO_TENANTS}, {"gpus": 80})
    assert tenants_of(spec) == [("a", 10001, ((1, 4),)), ("b", 10002, ((5, 8),)), ("unassigned", 10003, ((9, 10),))]
    assert spec.notices[0].message == "new servers 9-10 join unassigned, as the baseline's tenants don't list them"
    assert not change({}, {"gpus": 80}).notices


def test_standing_tenants_keep_their_numbers_and_order(change):
    stated = [{"name": "c", "servers": "1-2"}, {"name": "b", "servers": "5-8"}]
    spec = change({"tenants": TWO_TENANTS}, {"gpus": 80}, {"gpus": 80, "tenants": stated})
    assert tenants_of(spec) == [
        ("b", 10002, ((5, 8),)),
        ("unassigned", 10003, ((3, 4), (9, 10))),
        ("c", 10004, ((1, 2),)),
    ]


def test_tenants_may_go_with_the_overlay(change):
    assert change({"tenants": TWO_TENANTS}, {"tenants": [], "routing": {"overlay": "none"}}).intent.tenants == ()


def test_tenants_planned_for_grow_to_get_their_servers_when_those_come(change):
    tenants = [{"name": "a", "servers": "1-12"}, {"name": "b", "servers": "13-32"}]
    first = {"topology": {"grow_to": 256}, "tenants": tenants, "workload": WORKLOAD | {"data_parallel": 20}}
    spec = change(first, {"gpus": 80})
    assert (spec.servers, spec.fabric.servers, spec.fabric.grows) == (10, 10, False)
    assert tenants_of(spec) == [("a", 10001, ((1, 10),)), ("b", 10002, ())]
    assert tenants_of(change(first, {"gpus": 80}, {"gpus": 128})) == [
        ("a", 10001, ((1, 12),)),
        ("b", 10002, ((13, 16),)),
    ]


@pytest.mark.parametrize(("stated", "copies"), [({}, 16), ({"data_parallel": 4}, 4)])
def test_a_job_that_filled_the_cluster_fills_it_again(change, stated, copies):
    assert change({"workload": WORKLOAD | stated}, {"gpus": 128}).intent.workload.data_parallel == copies


def test_pins_do_not_hold_on_to_a_retired_server(change):
    pins = [{"part": "mpo12-sm", "devices": devices} for devices in ("server0001", "server000[1-2]")]
    first = {"site": {"racks": [{"name": "A1", "devices": "server0001"}]}, "cabling": {"pins": pins}}
    spec = change(first, {"devices": {"server0001": {"retired": True}}})
    assert [(rack.name, rack.devices) for rack in spec.site.racks] == [("A1", ())]
    assert [pin.devices for pin in spec.intent.cabling.pins] == [("server0002",)]


def test_parts_and_prices_add_to_the_baselines(change, tmp_path):
    old, new = ({"switches": [{"id": id_, "like": "sn5600"}]} for id_ in ("old", "new"))
    first = {"catalog": old, "prices": {"currency": "EUR", "listed": [{"part": "old", "price": 1}]}}
    price_list = tmp_path / "quote.csv"
    price_list.write_text("part,price\nnew,2\n", encoding="utf-8")
    spec = change(first, {"catalog": new, "prices": price_list}, {"catalog": new})
    assert len(spec.intent.catalog) == 2
    assert (spec.prices.currency, spec.prices.listed) == ("EUR", {("old", None): 1, ("new", None): 2})
    in_dollars = {"currency": "USD", "listed": [{"part": "sn5600", "price": 3}]}
    assert change(first, {"prices": in_dollars}).prices.listed == {("sn5600", None): 3}


FOLDER_FIX = "name a folder that `fabricdesign build` wrote, by its path from the intent's folder"
ERRORS = [
    ("baseline: gone", "4:11: baseline: there is no folder gone", FOLDER_FIX),
    ("baseline: .", "4:11: baseline: . is no bundle: it has no manifest.json", FOLDER_FIX),
    ("baseline: pod.yaml", "4:11: baseline: pod.yaml is a file, not a bundle's folder", FOLDER_FIX),
    (
        "baseline: newer",
        "4:11: baseline: newer/manifest.json: version: is 3, and this release reads 1 and 2",
        "use the release that built the bundle",
    ),
    (
        "baseline: hall\ntopology: {grow_to: 256}",
        "5:21: topology.grow_to: is not supported together with a baseline",
        "leave it out: each later change can have this one's bundle as its baseline",
    ),
    (
        "baseline: hall\ntransport: infiniband",
        "5:12: transport: the baseline runs roce, and none of its switches can run infiniband",
        "leave it out, or design the new fabric without a baseline",
    ),
    (
        "baseline: hall\nnaming: {server: 'gpu{n}'}",
        "5:18: naming.server: would rename server0001, which stands, to gpu1",
        "list the names of the servers that stand first, in their order, and then the new ones",
    ),
    (
        "baseline: hall\ntenants: [{name: a, servers: 1-4}, {name: c, vni: 10001}]",
        "5:51: tenants[1].vni: 10001 is the VNI that a has in the baseline",
        "give each tenant its own",
    ),
    (
        "baseline: hall\nserver_groups: [{server: dgx-h100, gpus: 64}, {server: dgx-b200, gpus: 64}]",
        (
            "4:11: site.rack_kw: a rack of 12 kW and 48U can't take one dgx-b200, which needs 14.3 kW and 10U"
            " (this key comes from the baseline)"
        ),
        (
            "allow at least 14.3 kW and 10U, with cooling to match, or choose another server;"
            " state the key in this intent to change it, or as `default` to leave it out"
        ),
    ),
]


@pytest.mark.parametrize(("lines", "error", "fix"), ERRORS, ids=[error.split()[1] for _, error, _ in ERRORS])
def test_an_error_has_its_place_and_fix(tmp_path, monkeypatch, lines, error, fix):
    monkeypatch.chdir(tmp_path)
    standing = load_spec(SMALL | {"site": {"rack_kw": 12}, "tenants": TWO_TENANTS})
    write_manifest(Path("hall"), standing, version=1)
    write_manifest(Path("newer"), standing, version=3)
    Path("pod.yaml").write_text(f"gpus: 128\noversubscription: 1:1\nlink_speed: 400G\n{lines}\n", encoding="utf-8")
    with pytest.raises(IntentError) as raised:
        load_spec("pod.yaml")
    assert str(raised.value) == f"pod.yaml:{error}\n  fix: {fix}"
