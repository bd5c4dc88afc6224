"""What SONiC needs and its YANG models do not check."""

import json

import pytest
from support import design, reference
from support.damage import with_cells
from support.switch_configs import (
    LARGE_SONIC,
    SONIC,
    case,
    config_db,
    configs,
    first_of_each_role,
    read_router,
    rendered,
    strict_json,
)

from fabricdesign.lossless.headroom import xoff_bytes

every_case = pytest.mark.parametrize("name", SONIC | LARGE_SONIC)


def each_role(name):
    return [config_db(name, switch) for switch in first_of_each_role(name)]


# The reference data has no folder for the SN5400.
@pytest.mark.parametrize("name", [name for name in SONIC | LARGE_SONIC if not name.startswith("sn5400")])
def test_ports_are_those_of_the_platform_file(name):
    for db in each_role(name):
        path = reference(f"nos/sonic/data/platforms/{db['DEVICE_METADATA']['localhost']['platform']}/platform.json")
        assert (path.parent / db["DEVICE_METADATA"]["localhost"]["hwsku"]).is_dir()
        expected, cages = {}, json.loads(path.read_text())["interfaces"]
        for parent, cage in cages.items():
            modes, lanes = cage["breakout_modes"], cage["lanes"].split(",")
            mode = db["BREAKOUT_CFG"][parent]["brkout_mode"] if len(lanes) > 1 else next(iter(modes))
            width, gbps = len(lanes) // len(modes[mode]), mode.partition("x")[2].partition("G")[0]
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
            port, span = key.split("|")
            queues[port] += range(int(span[0]), int(span[-1]) + 1)
        assert all(sorted(numbers) == list(range(8)) for numbers in queues.values())
        assert list(db["CABLE_LENGTH"]["AZURE"]) == live
        for table, direction in (("BUFFER_PG", "ingress"), ("BUFFER_QUEUE", "egress")):
            pools = {db["BUFFER_PROFILE"][row["profile"]]["pool"] for row in db[table].values()}
            assert {db["BUFFER_POOL"][pool]["type"] for pool in pools} == {direction}


@every_case
def test_the_two_files_agree_and_every_vni_has_its_vlan(name):
    for switch in first_of_each_role(name):
        db, router = config_db(name, switch), read_router(configs(name)[switch])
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
