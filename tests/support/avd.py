"""A switch of the device model as an AVD structured config, for Arista's pyavd to render.

It never sees our text, our templates or our EOS view.
"""

_ON = {"enabled": True}
_VLAN = 10


def structured_config(switch):
    management = switch.management
    # On a chassis, the port is the first of the supervisor in slot 1.
    management_port = "Management1/1" if switch.model.line_cards else "Management1"
    transports = [{"name": "default", "port": 6030, "vrf": "MGMT"}]
    if switch.in_band:
        transports.append({"name": "in-band", "port": 6030})
    config = {
        "hostname": switch.hostname,
        "config_end": True,
        "service_routing_protocols_model": "multi-agent",
        "interface_defaults": {"ethernet": {"shutdown": True}},
        "vrfs": [{"name": "MGMT"}, *({"name": tenant.vrf, "ip_routing": True} for tenant in switch.tenants)],
        "management_interfaces": [
            {"name": management_port, "shutdown": False, "vrf": "MGMT"}
            | (
                {"ip_address": management.address}
                if management
                else {"ip_address": "dhcp", "dhcp_client_accept_default_route": True}
            )
        ],
        "lldp": {"management_address": management_port, "vrf": "MGMT"},
        "management_api_gnmi": {
            "transport": {"grpc": transports},
            "provider": "eos-native",
        },
        "loopback_interfaces": [{"name": "Loopback0", "ip_address": f"{switch.loopback}/32"}],
        "ethernet_interfaces": [*(_port(switch, port) for port in switch.ports), *_idle_ports(switch)],
        "static_routes": list(_static_routes(switch)),
        "router_bgp": _bgp(switch),
        "route_maps": [{"name": "DRAIN", "sequence_numbers": [{"sequence": 10, "type": "permit"}]}],
        "errdisable": {"recovery_cause": {"link_flap": _ON}},
    }
    config |= _site(switch, management_port)
    if switch.bfd and switch.peers:
        timers = {"interval": 300, "min_rx": 300, "multiplier": 3}
        config["router_bfd"] = timers | ({"multihop": timers} if switch.overlay_peers else {})
    if switch.link_damping and switch.peers:
        config["monitor_link_flap_policy"] = {"max_flap_profiles": [{"name": "FABRIC", "max_flaps": 5, "time": 60}]}
    if switch.hash_queue_pair:
        config |= _queue_pair_hash(switch)
    if switch.unnumbered:
        config |= {"ip_routing_ipv6_interfaces": True, "ipv6_unicast_routing": True}
    else:
        config["ip_routing"] = True
    if switch.load_balancing == "flowlet":
        # No case has more than 16 ECMP groups.
        config["ip_hardware"] = {"fib": {"load_balance_distribution": {"dynamic": _ON | {"flow_set_size": 4}}}}
    if switch.gateway:
        config["vlans"] = [{"id": _VLAN}]
        config["vlan_interfaces"] = [{"name": f"Vlan{_VLAN}", "ip_address": switch.gateway}]
    if switch.dhcp_server:
        config["vlan_interfaces"][0]["ip_helpers"] = [{"ip_helper": switch.dhcp_server}]
        option_82 = _ON | {"circuit_id_type": "none", "circuit_id_format": "%h:%p"}
        config["ip_dhcp_snooping"] = _ON | {"information_option": option_82, "vlan": str(_VLAN)}
    if switch.border_peers:
        any_as = {"sequence": 10, "match": "as-range 1-4294967295 result accept"}
        config["peer_filters"] = [{"name": "BORDER", "sequence_numbers": [any_as]}]
    if switch.tenants:
        config["vxlan_interface"] = {"vxlan1": {"vxlan": _vxlan(switch)}}
        if "Jericho 2" in switch.model.asic:
            config["tcam_profile"] = {"system": "vxlan-routing"}
    return config | (_qos(switch) if switch.qos else {})


def _site(switch, management_port):
    site = switch.site
    vrf = "default" if switch.in_band else "MGMT"
    source = {"name": "Loopback0"} if switch.in_band else {"name": management_port, "vrf": vrf}
    config = {}
    if site.dns:
        config["ip_name_server"] = {"vrfs": [{"name": vrf, "servers": [{"ip_address": ip} for ip in site.dns]}]}
        config["ip_domain_lookup"] = {"source_interfaces": [source]}
    if site.ntp:
        servers = [{"name": name, "iburst": True} for name in site.ntp]
        config["ntp"] = {"vrf": vrf, "local_interface": source, "servers": servers}
    if site.syslog:
        hosts = [{"name": name} for name in site.syslog]
        config["logging"] = {"vrfs": [{"name": vrf, "source_interface": source["name"], "hosts": hosts}]}
    if site.admins:
        config["aaa_authorization"] = {"exec": {"default": "local"}}
        config["local_users"] = [_user(admin) for admin in site.admins]
    return config


def _user(admin):
    keys = dict(zip(("ssh_key", "secondary_ssh_key"), (key.line for key in admin.ssh_keys), strict=False))
    return {"name": admin.name, "privilege": 15, "role": "network-admin", "no_password": True} | keys


def _queue_pair_hash(switch):
    if "Jericho" in switch.model.asic:
        profile = {"name": "default", "fields": {"udp": {"dst_port": 4791, "payload_bytes": "5-7"}}}
        return {"load_balance": {"policies": {"sand_profiles": [profile]}}}
    fields = [{"eth_type": "ipv4", "header": "outer_l4", "offset": 8 + byte, "mask": "0xff"} for byte in (5, 6, 7)]
    return {"port_channel": {"load_balance_trident_udf": fields}}


def _speed(mode):
    if mode.cage.form == "RJ45":
        return f"auto {mode.gbps}gfull"
    if mode.cage.form == "SFP28":
        return "25g"
    fills_the_cage = mode.gbps * mode.ports == mode.cage.lanes * mode.cage.lane_gbps
    lanes = mode.gbps // mode.cage.lane_gbps if fills_the_cage else 4
    rate = "1.6t" if mode.gbps == 1600 else f"{mode.gbps}g"
    return f"{rate}-{lanes}"


def _queues(switch):
    return "tx_queues" if "Jericho" in switch.model.asic else "uc_tx_queues"


def _port(switch, port):
    row = {"name": port.name, "description": port.description, "shutdown": False, "speed": _speed(port.place.mode)}
    if port.place.mode.cage.form != "RJ45":
        if port.copper:
            row["speed"] = f"auto {row['speed']}"
        row["error_correction_encoding"] = {"enabled": False} if port.fec == "none" else {"reed_solomon": True}
    if port.bridged:
        return row | {"switchport": _ON | {"access_vlan": _VLAN}, "spanning_tree_portfast": "edge"}
    row["switchport"] = {"enabled": False}
    if port.mtu != 1500:
        row["mtu"] = port.mtu
    if switch.link_damping and port.peer_asn:
        row["monitor_link_flap_profiles"] = ["FABRIC"]
    row |= {"ip_address": port.address} if port.address else {"ipv6_enable": True}
    if port.vrf:
        row["vrf"] = port.vrf
    if switch.qos:
        row["service_profile"] = f"ROCE-{port.gbps}G"
    if switch.qos and switch.qos.marks_ecn:
        row[_queues(switch)] = [{"id": switch.qos.priority, "random_detect": {"ecn": {"count": True}}}]
    return row


def _idle_ports(switch):
    modes = {}
    for port in switch.ports:
        mode = port.place.mode
        if mode.ports > 1:
            cage = port.name.rpartition("/")[0]
            for lane in range(1, mode.cage.lanes + 1, mode.cage.lanes // mode.ports):
                modes[f"{cage}/{lane}"] = mode
    idle = modes.keys() - {port.name for port in switch.ports}
    return [{"name": name, "shutdown": True, "speed": _speed(modes[name])} for name in sorted(idle)]


def _static_routes(switch):
    if switch.management:
        yield {"vrf": "MGMT", "prefix": "0.0.0.0/0", "next_hop": switch.management.gateway}
    vrfs = [tenant.vrf for tenant in switch.tenants] if switch.overlay else ["default"]
    for vrf in vrfs:
        if not switch.gateway:
            for prefix in switch.summaries:
                yield {"vrf": vrf, "prefix": prefix, "interface": "Null0"}
        for address, port in switch.host_routes:
            yield {"vrf": vrf, "prefix": f"{address}/32", "interface": port.name, "next_hop": port.peer_address}


def _vxlan(switch):
    vrfs = [{"name": tenant.vrf, "vni": tenant.vni} for tenant in switch.tenants]
    carried = ("dscp_propagation_encapsulation", "ecn_propagation", "map_dscp_to_traffic_class_decapsulation")
    qos = {"qos": dict.fromkeys(carried, True)} if switch.qos else {}
    return {"source_interface": "Loopback0", "udp_port": 4789, "vrfs": vrfs} | qos


def _qos(switch):
    qos = switch.qos
    dscps = {}
    for dscp, number in enumerate(qos.class_by_dscp):
        dscps.setdefault(number, []).append(str(dscp))
    maps = {"dscp": [f"{' '.join(values)} to traffic-class {number}" for number, values in dscps.items()]}
    if qos.priority == 1:
        maps["cos"] = [f"{number} to traffic-class {number}" for number in (0, 1)]
        maps["traffic_class"] = [f"{number} to cos {number}" for number in (0, 1)]
    watchdog = {
        "action": "drop",
        "timeout": f"{qos.watchdog_detect_ms / 1000:.2f}",
        "recovery_time": f"{qos.watchdog_restore_ms / 1000:.2f}",
        "polling_interval": f"{qos.watchdog_poll_ms / 1000:.3f}",
    }
    return {
        "qos": {"map": maps},
        "priority_flow_control": {"watchdog": watchdog},
        "qos_profiles": [_profile(switch, marking) for marking in qos.markings],
        "queue_monitor_length": _ON,
    }


def _profile(switch, marking):
    qos = switch.qos
    threshold = {
        "units": "bytes",
        "min": marking.min_bytes,
        "max": marking.max_bytes,
        "max_probability": marking.probability_percent,
    } | ({"weight": 0} if _queues(switch) == "uc_tx_queues" else {})
    queues = {n: {"id": n, "priority": "no priority", "bandwidth_percent": percent} for n, percent in qos.weights}
    queues |= {n: {"id": n, "priority": "priority strict"} for n in qos.strict_classes if n < 7}
    if qos.marks_ecn:
        queues[qos.priority]["random_detect"] = {"ecn": {"threshold": threshold}}
    return {
        "name": f"ROCE-{marking.gbps}G",
        "trust": "dscp",
        "priority_flow_control": _ON | {"watchdog": _ON, "priorities": [{"priority": qos.priority, "no_drop": True}]},
        _queues(switch): list(queues.values()),
    }


def _bgp(switch):
    session = {"timers": "3 9", "send_community": "all", "maximum_routes": 0, "route_map_out": "DRAIN"}
    if switch.bfd:
        session["bfd"] = True
    groups = []
    ipv4 = []
    evpn = []
    neighbors = []
    interfaces = []
    if switch.peers:
        groups.append({"name": "FABRIC"} | session)
        next_hop = {"next_hop": {"address_family_ipv6": _ON | {"originate": True}}} if switch.unnumbered else {}
        ipv4.append({"name": "FABRIC", "activate": True} | next_hop)
    for port in switch.peers:
        peer = {"peer_group": "FABRIC", "remote_as": str(port.peer_asn)}
        if port.peer_address:
            neighbors.append({"ip_address": port.peer_address, "description": port.description} | peer)
        else:
            interfaces.append({"name": port.name} | peer)
    if switch.overlay_peers:
        multihop = {"update_source": "Loopback0", "ebgp_multihop": 3, "next_hop_unchanged": switch.role != "leaf"}
        groups.append({"name": "EVPN"} | session | multihop)
        evpn.append({"name": "EVPN", "activate": True})
    neighbors += [
        {"ip_address": peer.loopback, "peer_group": "EVPN", "remote_as": str(peer.asn), "description": peer.hostname}
        for peer in switch.overlay_peers
    ]
    if switch.border_peers:
        groups.append({"name": "BORDER", "route_map_out": "DRAIN"})
        ipv4.append({"name": "BORDER", "activate": True})
    announced = [f"{switch.loopback}/32", *(() if switch.overlay else switch.summaries)]
    return {
        "as": str(switch.asn),
        "router_id": switch.loopback,
        "bgp": {"default": {"ipv4_unicast": False}},
        "maximum_paths": {"paths": switch.max_paths},
        "updates": {"wait_install": True},
        "graceful_restart": {"enabled": switch.graceful_restart, "restart_time": 300},
        "graceful_restart_helper": {} if switch.graceful_restart else {"enabled": False},
        "peer_groups": groups,
        "neighbors": neighbors,
        "neighbor_interfaces": interfaces,
        "address_family_ipv4": {"peer_groups": ipv4, "networks": [{"prefix": prefix} for prefix in announced]},
        "vrfs": [_vrf(switch, tenant) for tenant in switch.tenants],
    } | ({"address_family_evpn": {"peer_groups": evpn}} if evpn else {})


def _vrf(switch, tenant):
    targets = [{"address_family": "evpn", "route_targets": [tenant.route_target]}]
    return {
        "name": tenant.vrf,
        "rd": f"{switch.loopback}:{tenant.vlan}",
        "route_targets": {"import": targets, "export": targets},
        "router_id": switch.loopback,
        "maximum_paths": {"paths": switch.max_paths},
        "updates": {"wait_install": bool(switch.border_peers)},
        "listen_ranges": [
            {"prefix": f"{port.peer_address}/32", "peer_group": "BORDER", "peer_filter": "BORDER"}
            for port in switch.border_peers
        ],
        "networks": [{"prefix": prefix} for prefix in switch.summaries],
        "redistribute": {"static": {"enabled": bool(switch.host_routes)}},
    }
