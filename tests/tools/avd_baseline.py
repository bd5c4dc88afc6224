#!/usr/bin/env python3
"""Speed baseline: render a rail-optimised RoCEv2 fabric with pyavd (tested on 6.4.0).

usage: avd_baseline.py LEAVES SPINES LINKS_PER_PAIR HOST_PORTS [--out DIR] [--docs] [--shared]

  1,024 GPUs: 32 16 2 32     4,096 GPUs: 64 32 2 64     8,192 GPUs: 128 64 1 64

Design: eBGP /31 underlay, EVPN type-5 with one VRF, a routed /31 per GPU NIC,
one QoS profile (PFC and ECN on class 3) on every port. One process, no network.
The ECN thresholds are placeholders, not a recommendation.

Byte-compile pyavd first (python -m compileall -q <site-packages>/pyavd). Without .pyc
files and with PYTHONDONTWRITEBYTECODE=1 it recompiles its templates for every switch
and looks about 2.5 times slower than it is.
"""

import argparse
import resource
import time
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path

RAILS = 8
HOST_BASE = IPv4Address("10.128.0.0")
ECN = {"ecn": {"threshold": {"units": "kbytes", "min": 256, "max": 512, "max_probability": 100}}}
VXLAN_QOS = {
    "dscp_propagation_encapsulation": True,
    "ecn_propagation": True,
    "map_dscp_to_traffic_class_decapsulation": True,
}
ROCE_PROFILE = {
    "name": "ROCE",
    "trust": "dscp",
    "priority_flow_control": {"enabled": True, "priorities": [{"priority": 3, "no_drop": True}]},
    "uc_tx_queues": [
        {"id": 1, "priority": "no priority", "bandwidth_percent": 5},
        {"id": 3, "priority": "no priority", "bandwidth_percent": 95, "random_detect": ECN},
        {"id": 6, "priority": "priority strict"},
    ],
}


def ports(first, count):
    return [f"Ethernet{n}/1" for n in range(first, first + count)]


def host_links(leaf, host_ports):
    """The routed GPU ports of one leaf (0-based). AVD has no notion of a rail, so we do it."""
    unit, rail = divmod(leaf, RAILS)
    return {
        "nodes": [f"leaf{leaf + 1}"] * host_ports,
        "interfaces": ports(1, host_ports),
        "ip_addresses": [f"{HOST_BASE + 2 * (leaf * host_ports + p)}/31" for p in range(host_ports)],
        "descriptions": [f"gpu{unit * host_ports + p + 1}_rail{rail}" for p in range(host_ports)],
        "mtu": 9000,
        "structured_config": {"service_profile": "ROCE", "speed": "400g-8"},
    }


def build_inputs(leaves, spines, links, host_ports, shared=False):
    """Return {hostname: AVD inputs}. Unless `shared`, a leaf sees only its own GPU ports."""
    uplinks = spines * links
    spine_names = [f"spine{n}" for n in range(1, spines + 1)]
    leaf_names = [f"leaf{n}" for n in range(1, leaves + 1)]
    common = {
        "fabric_name": "GPU",
        "underlay_routing_protocol": "ebgp",
        "overlay_routing_protocol": "ebgp",
        "p2p_uplinks_mtu": 9214,
        "p2p_uplinks_qos_profile": "ROCE",
        "bgp_maximum_paths": uplinks,
        "custom_structured_configuration_qos_profiles": [ROCE_PROFILE],
        "custom_structured_configuration_qos": {"map": {"dscp": ["26 to traffic-class 3", "48 to traffic-class 6"]}},
        "custom_structured_configuration_priority_flow_control": {
            "watchdog": {"action": "drop", "timeout": "0.2", "recovery_time": "0.4"}
        },
    }
    spine_defaults = {"bgp_as": "65000", "loopback_ipv4_pool": "10.0.0.0/22"}
    leaf_defaults = {
        "loopback_ipv4_pool": "10.0.4.0/22",
        "vtep_loopback_ipv4_pool": "10.0.8.0/22",
        "uplink_ipv4_pool": "10.64.0.0/12",
        "uplink_switches": [s for s in spine_names for _ in range(links)],
        "uplink_interfaces": ports(host_ports + 1, uplinks),
        "uplink_interface_speed": "400g-8",
        "virtual_router_mac_address": "02:00:00:00:00:01",
    }
    spine_nodes = [{"name": n, "id": i + 1} for i, n in enumerate(spine_names)]
    leaf_nodes = [
        {
            "name": n,
            "id": i + 1,
            "bgp_as": str(65001 + i),
            "uplink_switch_interfaces": ports(i * links + 1, links) * spines,
        }
        for i, n in enumerate(leaf_names)
    ]
    gpu_ports = [host_links(i, host_ports) for i in range(leaves)]

    inputs = {}
    for i, name in enumerate(spine_names):
        nodes = spine_nodes if shared else [spine_nodes[i]]
        inputs[name] = {**common, "type": "spine", "spine": {"defaults": spine_defaults, "nodes": nodes}}
    for i, name in enumerate(leaf_names):
        vrf = {"name": "GPU", "vrf_id": 10, "l3_interfaces": gpu_ports if shared else [gpu_ports[i]]}
        inputs[name] = {
            **common,
            "type": "l3leaf",
            "custom_structured_configuration_vxlan_interface": {"vxlan1": {"vxlan": {"qos": VXLAN_QOS}}},
            "l3leaf": {"defaults": leaf_defaults, "nodes": leaf_nodes if shared else [leaf_nodes[i]]},
            "tenants": [{"name": "TRAINING", "mac_vrf_vni_base": 10000, "vrfs": [vrf]}],
        }
    return inputs


@contextmanager
def stage(name, timings):
    start = time.process_time()
    yield
    timings[name] = time.process_time() - start


def checked(host, result):
    if result.validated_data is None:
        found = [f"{'.'.join(map(str, v.path))}: {v.message}" for v in result.validation_result.violations]
        raise ValueError(f"{host}: " + "; ".join(found))
    return result.validated_data


def render(inputs, timings):
    """Return (facts, structured configs, EOS CLI) and record CPU seconds per stage."""
    with stage("import", timings):
        import pyavd
        from pyavd.api.schemas import AVDDesign
    with stage("validate", timings):
        designs = {h: AVDDesign._load(checked(h, pyavd.validate_inputs(v))) for h, v in inputs.items()}
    with stage("facts", timings):
        facts = pyavd.get_avd_facts(designs)
    with stage("structured", timings):
        structured = {h: pyavd.get_device_structured_config(h, d, facts)._as_dict() for h, d in designs.items()}
    with stage("validate_structured", timings):
        structured = {h: checked(h, pyavd.validate_structured_config(s)) for h, s in structured.items()}
    with stage("cli", timings):
        configs = {h: pyavd.get_device_config(s) for h, s in structured.items()}
    return facts, structured, configs


def documents(facts, structured):
    import pyavd

    doc = pyavd.get_fabric_documentation(facts, structured, "GPU", topology_csv=True, p2p_links_csv=True)
    return {
        "fabric.md": doc.fabric_documentation,
        "topology.csv": doc.topology_csv,
        "p2p-links.csv": doc.p2p_links_csv,
        "leaf1.md": pyavd.get_device_doc(structured["leaf1"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("leaves", "spines", "links", "host_ports"):
        parser.add_argument(name, type=int)
    parser.add_argument("--out", type=Path, help="write the configs here")
    parser.add_argument("--docs", action="store_true", help="also build the fabric document and CSVs")
    parser.add_argument("--shared", action="store_true", help="group_vars style: every leaf sees all leaves' inputs")
    args = parser.parse_args()

    timings, started = {}, time.perf_counter()
    inputs = build_inputs(args.leaves, args.spines, args.links, args.host_ports, args.shared)
    facts, structured, configs = render(inputs, timings)
    files = {f"{host}.cfg": text for host, text in configs.items()}
    if args.docs:
        with stage("docs", timings):
            files |= documents(facts, structured)
    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (args.out / name).write_text(text)

    lines = sum(text.count("\n") for text in configs.values())
    print(f"gpus={args.leaves * args.host_ports} switches={len(configs)} config_lines={lines}")
    print(" ".join(f"{name}={seconds:.2f}" for name, seconds in timings.items()))
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"cpu_s={time.process_time():.2f} wall_s={time.perf_counter() - started:.2f} peak_mib={peak_mib:.0f}")


if __name__ == "__main__":
    main()
