"""config_db.json and frr.conf."""

from support.readers import Interface, Qos
from support.readers.frr import read_routing
from support.switch_configs import strict_json


def _row(db, table, key):
    assert key in db.get(table, {}), f"{table} has no {key}"
    return db[table][key]


def _by_port(db, table):
    """The rows of a table keyed `Ethernet0|0-2`, for each port and number."""
    found = {}
    for key, row in db.get(table, {}).items():
        port, numbers = key.split("|")
        _row(db, "PORT", port)
        for number in range(int(numbers[0]), int(numbers[-1]) + 1):
            assert str(number) not in found.setdefault(port, {}), f"{table} sets {port}|{number} twice"
            found[port][str(number)] = row
    return found


def _qos(db, port, queues, groups):
    bound = db["PORT_QOS_MAP"][port]
    classes = _row(db, "DSCP_TO_TC_MAP", bound["dscp_to_tc_map"])
    queue_of = _row(db, "TC_TO_QUEUE_MAP", bound["tc_to_queue_map"])
    group_of = _row(db, "TC_TO_PRIORITY_GROUP_MAP", bound["tc_to_pg_map"])
    assert classes.keys() == set(map(str, range(64)))
    priorities = bound["pfc_enable"].split(",")
    paused = {_row(db, "MAP_PFC_PRIORITY_TO_QUEUE", bound["pfc_to_queue_map"])[priority] for priority in priorities}
    guarded = {group for group, row in groups.items() if int(_row(db, "BUFFER_PROFILE", row["profile"]).get("xoff", 0))}
    if "pfc_to_pg_map" in bound:
        guarded &= {
            _row(db, "PFC_PRIORITY_TO_PRIORITY_GROUP_MAP", bound["pfc_to_pg_map"])[priority] for priority in priorities
        }
    strict = {queue for queue, row in queues.items() if _row(db, "SCHEDULER", row["scheduler"])["type"] == "STRICT"}
    (wred,) = (_row(db, "WRED_PROFILE", queues[queue]["wred_profile"]) for queue in paused)
    assert (wred["ecn"], wred["wred_green_enable"]) == ("ecn_all", "true")
    return Qos(
        lossless_dscps={
            int(dscp) for dscp, tc in classes.items() if queue_of[tc] in paused and group_of[tc] in guarded
        },
        pfc_priorities=set(map(int, priorities)),
        strict_dscps={int(dscp) for dscp, tc in classes.items() if queue_of[tc] in strict},
        ecn=tuple(int(wred[f"green_{key}"]) for key in ("min_threshold", "max_threshold", "drop_probability")),
        watchdog=port in db["PFC_WD"] and bound["pfcwd_sw_enable"] == bound["pfc_enable"],
    )


def _check_buffers(db):
    for profile in db.get("BUFFER_PROFILE", {}).values():
        _row(db, "BUFFER_POOL", profile["pool"])
    for table in ("BUFFER_QUEUE", "BUFFER_PORT_INGRESS_PROFILE_LIST", "BUFFER_PORT_EGRESS_PROFILE_LIST"):
        for names in {row.get("profile") or row["profile_list"] for row in db.get(table, {}).values()}:
            for name in names.split(","):
                _row(db, "BUFFER_PROFILE", name)


def _check_tenants(db, reading):
    vnis = {name: str(vrf.vni) for name, vrf in reading.vrfs.items()}
    assert {name: row["vni"] for name, row in db.get("VRF", {}).items()} == vnis
    mapped = {}
    for key, row in db.get("VXLAN_TUNNEL_MAP", {}).items():
        tunnel = key.partition("|")[0]
        assert f"{_row(db, 'VXLAN_TUNNEL', tunnel)['src_ip']}/32" == reading.loopback
        assert [nvo["source_vtep"] for nvo in db["VXLAN_EVPN_NVO"].values()] == [tunnel]
        _row(db, "VLAN", row["vlan"])
        mapped[_row(db, "VLAN_INTERFACE", row["vlan"])["vrf_name"]] = row["vni"]
    assert mapped == vnis


def read(files):
    db = strict_json(files["config_db.json"])
    reading = read_routing(files["frr.conf"])
    metadata = db["DEVICE_METADATA"]["localhost"]
    assert (metadata["hostname"], metadata["bgp_asn"]) == (reading.hostname, str(reading.asn))
    (reading.loopback,) = (key.partition("|")[2] for key in db["LOOPBACK_INTERFACE"] if "|" in key)
    _check_buffers(db)
    _check_tenants(db, reading)
    addresses = dict(key.split("|") for key in db["INTERFACE"] if "|" in key)
    vlans = {port: vlan for vlan, port in (key.split("|") for key in db.get("VLAN_MEMBER", {}))}
    queues = _by_port(db, "QUEUE")
    groups = _by_port(db, "BUFFER_PG")
    for port, row in db["PORT"].items():
        if row["admin_status"] != "up":
            continue
        if port in vlans:
            assert port not in db["INTERFACE"]
            _row(db, "VLAN", vlans[port])
            routed = _row(db, "VLAN_INTERFACE", vlans[port])
        else:
            routed = _row(db, "INTERFACE", port)
            assert port in addresses or routed.get("ipv6_use_link_local_only") == "enable", f"{port} has no address"
        assert routed.get("vrf_name", "") in {"", *reading.vrfs}
        reading.interfaces[port] = Interface(
            address=addresses.get(port, ""),
            mtu=int(row["mtu"]),
            vrf=routed.get("vrf_name", ""),
            gbps=int(row["speed"]) // 1000,
            fec=row["fec"],
            qos=_qos(db, port, queues[port], groups[port]) if port in db.get("PORT_QOS_MAP", {}) else None,
            negotiates=row["autoneg"] == "on",
        )
        if row["autoneg"] == "on" and int(row["speed"]) > 10_000:
            assert row["adv_speeds"] == row["speed"], f"{port} may negotiate another speed"
    by_name = {peer for peer in reading.neighbors if not peer[0].isdigit()}
    assert addresses.keys() | vlans.keys() | by_name <= reading.interfaces.keys()
    return reading
