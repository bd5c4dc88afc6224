"""What SONiC needs and its YANG models do not check."""

import json
import re
from functools import cache

import pytest
import yaml
from support import ROOT, design, intent_file, reference, run
from support.damage import with_cells
from support.readers.sonic import read
from support.switch_configs import (
    SONIC,
    case,
    config_db,
    configs,
    first_of_each_role,
    rendered,
    strict_json,
)
from support.validators import dry_run, yang_errors

import fabricdesign
from fabricdesign.analysis.headroom import xoff_bytes
from fabricdesign.configs import refusals
from fabricdesign.configs.platform import gnmi_facts
from fabricdesign.errors import InputError

every_case = pytest.mark.parametrize("name", SONIC)


SMALL = {"gpus": 12, "server": {"gpus": 1}, "nos": "sonic", "topology": {"servers_per_leaf": 4, "uplinks_per_leaf": 4}}
VARIANTS = {
    "unnumbered-weighted": {
        "switch": "sn4700",
        "routing": {"unnumbered": True, "load_balancing": "weighted"},
        "topology": SMALL["topology"] | {"pod_gpus": 8},
    },
    "no-overlay": {"switch": "sn4700", "routing": {"overlay": "none"}},
    "two-speeds": {"switch": "sn5600", "topology": SMALL["topology"] | {"uplink_speed": "800G"}},
    "managed": {"switch": "sn4700", "management": True, "routing": {"unnumbered": True}},
    "7060x6-4x200": {"switch": "7060x6-64pe", "link_speed": "200G"},
    "z9864f-1x800": {"switch": "z9864f-on", "link_speed": "800G"},
    "z9864f-8x100": {
        "switch": "z9864f-on",
        "link_speed": "100G",
        "catalog": {"switches": [{"id": "z9864f-on", "modes": ["1x800G"]}]},
    },
    "h6-2x800": {"switch": "7220-ixr-h6-64", "link_speed": "800G"},
    "micas": {"switch": {"leaf": "sn5600", "spine": "micas-m2-w6940-128x1-fr4"}},
    "sn6810": {"switch": "sn6810-ld", "link_speed": "800G"},
}


@cache
def variant(name):
    """The design, and the files of the first switch of each role and network."""
    built = design(**SMALL | VARIANTS[name])
    firsts = {(n, s.role): s.name for n, net in built.networks.items() for s in reversed(net.fabric.switches)}
    files = rendered(built, only=set(firsts.values()))
    assert files.keys() == set(firsts.values())
    return built, files


def db_of(name, switch):
    return strict_json(variant(name)[1][switch]["config_db.json"])


def notes(built):
    return [finding for finding in fabricdesign.review(built).findings if finding.rule == "configs"]


def each_role(name):
    return [config_db(name, switch) for switch in first_of_each_role(name)]


# The reference data has no folder for the SN5400.
@pytest.mark.parametrize("name", [name for name in SONIC if not name.startswith("sn5400")])
def test_ports_are_those_of_the_platform_file(name):
    for db in each_role(name):
        path = reference(f"nos/sonic/data/platforms/{db['DEVICE_METADATA']['localhost']['platform']}/platform.json")
        assert (path.parent / db["DEVICE_METADATA"]["localhost"]["hwsku"]).is_dir()
        expected = {}
        cages = json.loads(path.read_text())["interfaces"]
        for parent, cage in cages.items():
            modes = cage["breakout_modes"]
            lanes = cage["lanes"].split(",")
            mode = db["BREAKOUT_CFG"][parent]["brkout_mode"] if len(lanes) > 1 else next(iter(modes))
            width = len(lanes) // len(modes[mode])
            gbps = mode.partition("x")[2].partition("G")[0]
            for slot, alias in enumerate(modes[mode]):
                expected[f"Ethernet{int(parent.removeprefix('Ethernet')) + slot * width}"] = {
                    "alias": alias,
                    "lanes": ",".join(lanes[slot * width : (slot + 1) * width]),
                    "index": cage["index"].split(",")[0],
                    "speed": f"{gbps}000",
                }
        fields = ("alias", "lanes", "index", "speed")
        assert {port: {key: row[key] for key in fields} for port, row in db["PORT"].items()} == expected
        assert set(db["BREAKOUT_CFG"]) <= set(cages)


@every_case
def test_no_lane_serves_two_ports(name):
    for db in each_role(name):
        lanes = [lane for row in db["PORT"].values() for lane in row["lanes"].split(",")]
        assert len(set(lanes)) == len(lanes)


@every_case
def test_each_queue_of_a_live_port_has_one_buffer_profile_of_its_direction(name):
    for db in each_role(name):
        live = [port for port, row in db["PORT"].items() if row["admin_status"] == "up"]
        queues = {port: [] for port in live}
        for key in db["BUFFER_QUEUE"]:
            port, numbers = key.split("|")
            queues[port] += range(int(numbers[0]), int(numbers[-1]) + 1)
        assert all(sorted(numbers) == list(range(8)) for numbers in queues.values())
        assert list(db["CABLE_LENGTH"]["AZURE"]) == live
        for table, direction in (("BUFFER_PG", "ingress"), ("BUFFER_QUEUE", "egress")):
            pools = {db["BUFFER_PROFILE"][row["profile"]]["pool"] for row in db[table].values()}
            assert {db["BUFFER_POOL"][pool]["type"] for pool in pools} == {direction}


@every_case
def test_the_two_files_agree_and_every_vni_has_its_vlan(name):
    for switch in first_of_each_role(name):
        db = config_db(name, switch)
        router = read(configs(name)[switch])
        assert db["DEVICE_METADATA"]["localhost"]["bgp_asn"] == str(router.asn)
        assert db["DEVICE_METADATA"]["localhost"]["docker_routing_config_mode"] == "split-unified"
        vnis = {vrf: str(settings.vni) for vrf, settings in router.vrfs.items()}
        assert {vrf: row["vni"] for vrf, row in db.get("VRF", {}).items()} == vnis
        maps = db.get("VXLAN_TUNNEL_MAP", {})
        assert {db["VLAN_INTERFACE"][row["vlan"]]["vrf_name"]: row["vni"] for row in maps.values()} == vnis
        assert sorted(row["vlan"] for row in maps.values()) == [
            f"Vlan{v['vlanid']}" for v in db.get("VLAN", {}).values()
        ]
        assert bool(vnis) == switch.startswith("leaf") == ("advertise-all-vni" in configs(name)[switch]["frr.conf"])
        for key in maps:
            assert db["VXLAN_TUNNEL"][key.partition("|")[0]]["src_ip"] == router.router_id
        assert all(len(vrf) <= 15 for vrf in vnis)


@pytest.mark.parametrize("name", [name for name in SONIC if name.startswith("sn")])
def test_spectrum_tables_are_what_the_dynamic_buffer_manager_needs(name):
    priority = str(case(name).intent.lossless.priority)
    for db in each_role(name):
        assert db["DEVICE_METADATA"]["localhost"]["buffer_model"] == "dynamic"
        # Without this row, it holds back every lossless priority group.
        assert db["DEFAULT_LOSSLESS_BUFFER_PARAMETER"]["AZURE"]["default_dynamic_th"] == "0"
        assert [pool for pool, row in db["BUFFER_POOL"].items() if "size" in row] == ["egress_lossless_pool"]
        for profile in db["BUFFER_PROFILE"].values():
            assert f"{db['BUFFER_POOL'][profile['pool']]['mode']}_th" in profile
            # Less would make it turn on a shared headroom pool.
            assert int(profile["size"]) >= int(profile.get("xon", 0)) + int(profile.get("xoff", 0))
        for port in db["CABLE_LENGTH"]["AZURE"]:
            groups = db["PFC_PRIORITY_TO_PRIORITY_GROUP_MAP"][db["PORT_QOS_MAP"][port]["pfc_to_pg_map"]]
            assert groups == {priority: priority}


@pytest.mark.parametrize("name", ["sn5600-2x400-one-tier", "7060x6-one-tier"])
def test_the_file_states_a_version_past_the_buffer_migrations(name):
    assert config_db(name, "leaf001")["VERSIONS"] == {"DATABASE": {"VERSION": "version_202305_01"}}


def test_each_port_gets_the_headroom_of_its_own_cable():
    built = design(gpus=256, cabling={"copper": False})
    db = strict_json(rendered(built, only=["leaf001"])["leaf001"]["config_db.json"])
    seen = set()
    for link, length_m in zip(built.fabric.iter_links(), built.gpu_network.cables.length_m, strict=True):
        if "leaf001" in (link.a_device, link.b_device):
            port = link.a_port if link.a_device == "leaf001" else link.b_port
            xoff = int(db["BUFFER_PROFILE"][db["BUFFER_PG"][f"{port}|3"]["profile"]]["xoff"])
            assert xoff == xoff_bytes(built.fabric.leaves[0].model, 400, length_m, int(db["PORT"][port]["mtu"]))
            assert db["CABLE_LENGTH"]["AZURE"][port] == f"{length_m:g}m"
            seen.add(length_m)
    assert len(seen) > 1


@pytest.mark.parametrize(("length_m", "stock_m"), [(5, 5), (7, 40), (150, 150)])
def test_broadcom_takes_the_skus_profile_for_the_next_length_up(length_m, stock_m):
    built = with_cells(case("7060x6-one-tier"), "cables.length_m", slice(None), length_m)
    db = strict_json(rendered(built)["leaf001"]["config_db.json"])
    sku = "nos/sonic/data/platforms/x86_64-arista_7060x6_64pe/Arista-7060X6-64PE-O128S2"
    rows = [line.split() for line in reference(f"{sku}/pg_profile_lookup.ini").read_text().splitlines()]
    name = f"pg_lossless_400000_{stock_m}m_profile"
    settings = [db["BUFFER_PROFILE"][name][key] for key in ("size", "xon", "xoff", "dynamic_th", "xon_offset")]
    assert ["400000", f"{stock_m}m", *settings] in rows
    assert {row["profile"] for key, row in db["BUFFER_PG"].items() if key.endswith("|4")} == {name}
    assert set(db["CABLE_LENGTH"]["AZURE"].values()) == {f"{stock_m}m"}


@pytest.mark.parametrize("name", ["sn4700-two-tier", "7060x6-two-tier"])
def test_a_switch_with_no_links_still_gets_valid_json(name):
    files = rendered(case(name).without(devices=["spine001"]), only=["spine001"])["spine001"]
    assert {row["admin_status"] for row in strict_json(files["config_db.json"])["PORT"].values()} == {"down"}


@pytest.mark.slow
@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_fits_the_yang_models_and_reads_back_as_designed(name):
    built, files = variant(name)
    for switch, texts in files.items():
        if name == "unnumbered-weighted" or switch.startswith({"micas": "spine", "managed": "oob"}.get(name, "leaf")):
            assert yang_errors(strict_json(texts["config_db.json"])) == [], switch
        reading = read(texts)
        lossless = built.intent.lossless
        assert reading.interfaces
        if switch not in built.fabric.names:
            continue
        for port in reading.interfaces.values():
            assert (port.qos.lossless_dscps, port.qos.pfc_priorities) == ({lossless.dscp}, {lossless.priority})
            assert lossless.cnp_dscp in port.qos.strict_dscps
            assert port.qos.watchdog


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("table", "key", "field", "value"),
    [("SWITCH_HASH", "GLOBAL", "ecmp_hash", ["QUEUE_PAIR"]), ("GNMI", "gnmi", "user_auth", "anyone")],
)
def test_the_yang_models_look_at_hashing_and_gnmi(table, key, field, value):
    db = {table: db_of("no-overlay", "leaf001")[table]}
    assert yang_errors(db) == []
    db[table][key][field] = value
    assert yang_errors(db)


@pytest.mark.parametrize("table", ["WRED_PROFILE", "SCHEDULER", "BUFFER_POOL", "DSCP_TO_TC_MAP", "VLAN", "INTERFACE"])
def test_the_reader_misses_a_table_that_is_referred_to(table):
    damaged = json.dumps(db_of("two-speeds", "leaf001") | {table: {}})
    with pytest.raises(AssertionError, match=f"{table} has no"):
        read(variant("two-speeds")[1]["leaf001"] | {"config_db.json": damaged})


def test_unnumbered_links_are_link_local_and_carry_the_sessions(tmp_path):
    files = variant("unnumbered-weighted")[1]
    assert len(files) == 3
    for switch, texts in files.items():
        rows = db_of("unnumbered-weighted", switch)["INTERFACE"]
        link_local = {port for port, row in rows.items() if row == {"ipv6_use_link_local_only": "enable"}}
        assert link_local == read(texts).neighbors.keys() != set()
        assert not link_local & {key.partition("|")[0] for key in rows if "|" in key}
        assert dry_run(texts["frr.conf"], tmp_path) == (0, "")
    assert read(files["leaf001"]).load_balancing == "weighted"


def test_only_a_management_leafs_host_ports_are_bridged():
    (db,) = (db for switch in variant("managed")[1] if "VLAN_MEMBER" in (db := db_of("managed", switch)))
    copper = {port for port, row in db["PORT"].items() if row["admin_status"] == "up" and row["speed"] == "1000"}
    assert {key.partition("|")[2] for key in db["VLAN_MEMBER"]} == copper - {"Ethernet47"} != set()
    assert db["PORT"]["Ethernet47"]["description"] == "provisioning:server"
    assert "PORT_QOS_MAP" not in db


def test_the_management_port_is_up_and_has_an_address_only_with_a_management_network():
    alone = db_of("no-overlay", "leaf001")
    managed = db_of("managed", "leaf001")
    assert alone["MGMT_PORT"]["eth0"]["admin_status"] == managed["MGMT_PORT"]["eth0"]["admin_status"] == "up"
    assert ("MGMT_INTERFACE" in alone, "MGMT_INTERFACE" in managed) == (False, True)


def test_without_an_overlay_there_is_no_tunnel():
    assert not [table for table in db_of("no-overlay", "leaf001") if table.startswith(("VXLAN", "VRF", "VLAN"))]


def test_a_tenants_vlan_passes_what_its_servers_send():
    ports = read(variant("two-speeds")[1]["leaf001"]).interfaces.values()
    (vlan,) = db_of("two-speeds", "leaf001")["VLAN"].values()
    assert {port.mtu for port in ports if port.vrf} == {int(vlan["mtu"])}


def test_each_port_marks_at_the_thresholds_of_its_speed():
    built, files = variant("two-speeds")
    markings = built.gpu_network.lossless.policies["leaf001"].markings
    expected = {
        (marking.gbps, (marking.min_bytes, marking.max_bytes, marking.probability_percent)) for marking in markings
    }
    assert {(port.gbps, port.qos.ecn) for port in read(files["leaf001"]).interfaces.values()} == expected
    assert len({ecn for _, ecn in expected}) == 2


def test_the_hash_sees_udp_ports_and_each_tier_has_a_type_with_its_own_seed():
    dbs = [db_of("unnumbered-weighted", switch) for switch in ("leaf001", "spine001", "core001")]
    assert [db["DEVICE_METADATA"]["localhost"]["type"] for db in dbs] == ["ToRRouter", "LeafRouter", "SpineRouter"]
    assert all({"SRC_IP", "DST_IP", "L4_SRC_PORT"} <= set(db["SWITCH_HASH"]["GLOBAL"]["ecmp_hash"]) for db in dbs)


def test_lldp_gnmi_and_the_counters_are_on():
    db = db_of("no-overlay", "spine001")
    assert {db["FEATURE"][name]["state"] for name in ("lldp", "gnmi", "pmon")} == {"enabled"}
    assert (db["GNMI"]["gnmi"]["port"], db["GNMI"]["gnmi"]["user_auth"]) == (str(gnmi_facts("sonic").port), "password")
    # The start script passes a missing path on as the word null.
    assert db["GNMI"]["certs"].keys() == {"server_crt", "server_key", "ca_crt"}
    on = {group for group, row in db["FLEX_COUNTER_TABLE"].items() if row["FLEX_COUNTER_STATUS"] == "enable"}
    assert on >= {"PORT", "QUEUE", "PFCWD", "PG_DROP", "PORT_BUFFER_DROP", "WRED_ECN_QUEUE"}


def test_a_second_sku_serves_the_breakout_that_the_first_lacks():
    db = db_of("7060x6-4x200", "leaf001")
    assert db["DEVICE_METADATA"]["localhost"]["hwsku"] == "Arista-7060X6-64PE-256x200G"
    cages = json.loads(reference("nos/sonic/data/platforms/x86_64-arista_7060x6_64pe/platform.json").read_text())
    for parent, row in db["BREAKOUT_CFG"].items():
        cage = cages["interfaces"][parent]
        first = int(parent.removeprefix("Ethernet"))
        ports = [db["PORT"][f"Ethernet{first + lane}"] for lane in range(0, 8, 2)]
        assert [port["alias"] for port in ports] == cage["breakout_modes"][row["brkout_mode"]]
        assert ",".join(port["lanes"] for port in ports) == cage["lanes"]
    assert len(db["BREAKOUT_CFG"]) == 64


def test_an_eight_way_split_leaves_the_next_cage_without_ports():
    rows = db_of("z9864f-8x100", "leaf001")["PORT"].values()
    split = {int(row["index"]) for row in rows if row["subport"] == "8"}
    assert split
    assert {int(row["index"]) for row in rows} == set(range(1, 67)) - {cage + 1 for cage in split}


@pytest.mark.parametrize(
    ("name", "switch", "port", "alias", "index", "lanes"),
    [
        ("h6-2x800", "leaf001", "Ethernet4", "Ethernet1/5", "1", "13,14,15,16"),
        ("h6-2x800", "leaf001", "Ethernet513", "Ethernet66", "66", "515"),
        ("z9864f-1x800", "leaf001", "Ethernet8", "etp2", "2", "17,18,19,20,21,22,23,24"),
        ("sn6810", "leaf001", "Ethernet32", "etp9", "2", "32,33,34,35"),
        ("sn6810", "leaf001", "Ethernet513", "etp129b", "17", "513"),
        ("micas", "spine001", "Ethernet508", "etp128", "64", "509,510,511,512"),
    ],
)
def test_aliases_and_modules_are_numbered_in_the_platforms_way(name, switch, port, alias, index, lanes):
    row = db_of(name, switch)["PORT"][port]
    assert (row["alias"], row["index"], row["lanes"]) == (alias, index, lanes)


def test_the_micas_has_the_parents_and_transceivers_of_its_platform_file():
    """At sonic-buildimage 086b03bd, platform.json and cpo.json have 64 interfaces of 8 lanes, and no 1x400G."""
    db = db_of("micas", "spine001")
    assert db["BREAKOUT_CFG"] == {f"Ethernet{8 * parent}": {"brkout_mode": "2x400G"} for parent in range(64)}
    assert len(db["PORT"]) == 128
    for parent in range(64):
        halves = [db["PORT"][f"Ethernet{8 * parent + lane}"] for lane in (0, 4)]
        assert ",".join(half["lanes"] for half in halves) == ",".join(str(8 * parent + lane) for lane in range(1, 9))
        assert [(half["index"], half["subport"]) for half in halves] == [(f"{parent + 1}", "1"), (f"{parent + 1}", "2")]


def test_a_sku_marks_at_its_own_thresholds():
    qos = reference("running-configs/sonic-buildimage/qos/qos-arista7060x6.json")
    stock = json.loads(qos.read_text())["WRED_PROFILE"]["WRED_LOSSLESS_Q3"]
    files = rendered(design(**SMALL, switch="7060x6-64pe"), only=["leaf001"])["leaf001"]
    assert strict_json(files["config_db.json"])["WRED_PROFILE"]["ROCE_ECN_400G"] == stock
    assert db_of("micas", "spine001")["WRED_PROFILE"]["ROCE_ECN_400G"]["green_min_threshold"] == "1048576"


@pytest.mark.parametrize(("switch", "is_refused"), [("7060x6-64pe", True), ("sn4700", False)])
def test_a_priority_that_the_chip_file_leaves_lossy_is_an_error(switch, is_refused):
    built = design(**SMALL, switch=switch, lossless={"priority": 5})
    fixes = [finding.fix for finding in fabricdesign.review(built).findings if finding.rule == "unsupported-feature"]
    assert ["3 or 4" in fix for fix in fixes] == ([True] if is_refused else [])


def test_a_sku_keeps_its_own_pool_modes_and_thresholds():
    micas = db_of("micas", "spine001")
    spectrum = db_of("sn6810", "leaf001")
    assert micas["BUFFER_POOL"]["egress_lossless_pool"]["mode"] == "static"
    assert {row["dynamic_th"] for row in micas["BUFFER_PROFILE"].values() if "xoff" in row} == {"-2"}
    names = spectrum["BUFFER_PORT_INGRESS_PROFILE_LIST"]["Ethernet0"]["profile_list"].split(",")
    assert [spectrum["BUFFER_PROFILE"][name]["dynamic_th"] for name in names] == ["1", "4"]


@pytest.mark.parametrize(
    ("name", "said"),
    [("z9864f-8x100", "ships as 1x800G"), ("micas", "port_config.ini"), ("z9864f-1x800", ""), ("two-speeds", "")],
)
def test_a_caveat_is_a_note_only_where_we_depart_from_the_sku(name, said):
    found = notes(variant(name)[0])
    assert len(found) == bool(said)
    assert all(said in note.message for note in found)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"switch": "ais800-64o"}, "the catalog has no SONiC lane map for ais800-64o"),
        ({"switch": "7060dx5-64s"}, "the catalog has no SONiC buffer settings for 7060dx5-64s"),
        ({"switch": "7060x6-64pe", "link_speed": "800G"}, "has no 1x800G breakout"),
        ({"switch": "7220-ixr-h6-64", "link_speed": "200G"}, "has no lossless profile for 200G"),
    ],
)
def test_missing_data_is_refused_with_a_pointer_to_the_docs(keys, reason):
    built = design(**SMALL | keys)
    assert rendered(built) == {}
    found = notes(built)
    assert found
    assert all(reason in finding.message and "docs/switch-systems.md" in finding.fix for finding in found)


def test_a_lossy_network_needs_no_buffer_settings():
    catalog = {"switches": [{"id": "7060dx5-64s", "modes": ["1x100G"]}]}
    built = design(gpus=320, management={"switch": {"spine": "7060dx5-64s"}, "nos": "sonic"}, catalog=catalog)
    spine = built.networks["management"].fabric.spines[0].name
    assert {port.qos for port in read(rendered(built, only=[spine])[spine]).interfaces.values()} == {None}


def user_switch(**changes):
    """The intent in the docs, with these keys of its `sonic` changed."""
    keys = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ROOT / "docs/switch-systems.md").read_text(), re.S)[1])
    keys["catalog"]["switches"][0]["sonic"] |= changes
    return keys


def user_pool(**changes):
    return {"shared_pool": user_switch()["catalog"]["switches"][0]["sonic"]["shared_pool"] | changes}


def test_the_lane_map_in_the_docs_gives_configs():
    built = fabricdesign.load(user_switch())
    assert refusals(built, built.gpu_network) == {}
    db = strict_json(rendered(built, only=["leaf001"])["leaf001"]["config_db.json"])
    assert (db["PORT"]["Ethernet4"]["lanes"], db["PORT"]["Ethernet8"]["lanes"]) == ("13,14,15,16", "1,2,3,4")
    assert db["BUFFER_PROFILE"]["ingress_lossy_profile"]["dynamic_th"] == "-1"
    assert yang_errors(db) == []


def test_a_known_switch_keeps_its_lanes_when_given_buffer_settings():
    catalog = {"switches": [{"id": "7060dx5-64s", "sonic": user_pool()}]}
    files = rendered(design(**SMALL, switch="7060dx5-64s", catalog=catalog), only=["leaf001"])["leaf001"]
    assert strict_json(files["config_db.json"])["PORT"]["Ethernet8"]["lanes"] == "9,10,11,12,13,14,15,16"
    assert {port.qos.watchdog for port in read(files).interfaces.values()} == {True}


def test_a_mode_that_names_fewer_lanes_takes_only_those():
    keys = user_switch(breakouts=["1x400G(4)"])
    keys["catalog"]["switches"][0] |= {"modes": ["1x400G"]}
    files = rendered(fabricdesign.load(keys), only=["leaf001"])["leaf001"]
    assert strict_json(files["config_db.json"])["PORT"]["Ethernet0"]["lanes"] == "9,10,11,12"


def service(name, lane):
    return {"service_ports": [{"name": name, "lane": lane, "gbps": 10}]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"first_lanes": [9, 1, 25, 9]}, r"first_lanes.*cage 4 starts at lane 9, but cage 1 has lanes 9 to 16"),
        ({"first_lanes": [1, 5, 17, 25]}, r"first_lanes.*cage 2 starts at lane 5, but cage 1 has lanes 1 to 8"),
        ({"first_lanes": [1, 9, 17]}, "does not list 4 lanes"),
        ({"first_lanes": [-8, 1, 9, 17]}, "first_lanes"),
        (service("Ethernet32", 32), "Ethernet32 starts at lane 32, but cage 3 has lanes 25 to 32"),
        (service("Ethernet4", 33), "Ethernet4 is the name of another port"),
        (service('sfp"', 33), r"service_ports.*name"),
        ({"breakouts": []}, "breakouts"),
        ({"ecn_bytes": [2000, 1000]}, "does not rise"),
        ({"breakouts": ["2x400G[200G"]}, "is not a breakout mode"),
        ({"breakouts": ["2x200G(4)+1x400G(4)"]}, "is not a breakout mode"),
        ({"breakouts": ["8x100G(4)"]}, "needs more lanes"),
        ({"other_skus": [{"hwsku": "B", "breakouts": ["2x200G(4)"]}]}, r"other_skus.*splits part of a cage"),
        (user_pool(headroom_bytes=10**9), "is not less than pool_bytes"),
        (user_pool(egress_lossy={"size_bytes": 1}), "needs one threshold"),
        (user_pool(egress_lossy={"dynamic_th": 8}), "dynamic_th"),
        (user_pool(headroom=[[400, 5, 1, 0, 1, 0, 0]] * 2), "400G over 5 m is listed twice"),
        (user_pool(headroom=[[400, 5, 1, 0]]), "has 4 figures"),
    ],
)
def test_a_bad_lane_map_is_an_input_error(changes, message):
    with pytest.raises(InputError, match=message):
        fabricdesign.load(user_switch(**changes))


def test_the_error_gives_the_line_of_the_lane(tmp_path):
    path = intent_file(tmp_path, **user_switch(first_lanes=[9, 1, 25, 27]))
    line = [text.strip() for text in path.read_text().splitlines()].index("- 27") + 1
    result = run("review", path)
    assert result.exit_code
    assert f"intent.yaml:{line}:" in result.output
