"""Changes fabrics without the later stages, and checks a change from the two link tables alone."""

from collections import Counter, defaultdict
from itertools import combinations

from fabricdesign.compiler.networks import wire_data_networks
from fabricdesign.compiler.rewiring import rewire
from fabricdesign.compiler.topology.hosts import gpu_hosts
from fabricdesign.intent import load_spec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE

DEMO = {"gpus": 1024, "oversubscription": "1:1", "link_speed": "400G"}


def fresh(intent):
    return wire_data_networks(load_spec(intent), {}, None)[0].fabric


def changed(standing, intent, without=()):
    """Rewire a GPU fabric for this intent, less the named servers, and check the result."""
    spec = load_spec(intent)
    hosts = [host for host in gpu_hosts(spec.fabric) if host.device.name not in without]
    fabric, proof = rewire(spec, spec.fabric, standing, hosts)
    assert [server.name for server in fabric.servers] == [host.device.name for host in hosts]
    check_change(spec.fabric, standing, fabric, proof)
    return fabric, proof


def link_counts(fabric, tier):
    """Count the links from each switch of a tier to each switch above, by their names."""
    counts = defaultdict(Counter)
    for link in fabric.iter_links():
        if fabric.tier[fabric.index(link.a_device)] == tier:
            counts[link.a_device][link.b_device] += 1
    return counts


def check_change(network, before, after, proof):
    _check_what_stands(before, after, proof)
    _check_ports(after)
    _check_hosts(after)
    _check_ratios(network, after)
    _check_striping(network, after)
    _check_paths(after)


def _check_what_stands(before, after, proof):
    for switch in before.switches:
        now = after.devices[after.index(switch.name)]
        assert (now.model, now.nos, now.position, now.plane) == (
            switch.model,
            switch.nos,
            switch.position,
            switch.plane,
        )
        assert now.pod == switch.pod or (now.tier == LEAF and after.cores)
    old_links = list(before.iter_links())
    new_links = list(after.iter_links())
    gone = set(old_links) - set(new_links)
    hosts = {server.name for server in before.servers}
    assert not [link for link in gone if link.a_device in hosts and link.a_device in after]
    assert proof.moved_links == sum(link.a_device not in hosts for link in gone)
    assert 0 <= proof.bound <= proof.moved_links
    kept = set(old_links) - gone
    assert [link for link in new_links if link in kept] == [link for link in old_links if link in kept]
    assert list(after.tier) == sorted(after.tier)
    assert list(after.link_tier) == sorted(after.link_tier)
    assert len({name.lower() for name in after.names}) == len(after.names)
    assert len({(switch.tier, switch.position) for switch in after.switches}) == len(after.switches)


def _check_ports(fabric):
    """No port has two links, and a switch's cage exists, runs in one mode and faces one way."""
    links = fabric.links
    used = set()
    uses = defaultdict(set)
    for faces_up, devices, ports in ((True, links.a, links.a_port), (False, links.b, links.b_port)):
        for index, port_index, gbps in zip(devices.tolist(), ports.tolist(), links.speed_gbps.tolist(), strict=True):
            port = fabric.ports[port_index]
            assert (index, port.cage, port.slot) not in used
            used.add((index, port.cage, port.slot))
            assert port.mode.gbps == gbps
            device = fabric.devices[index]
            if device.tier != SERVER:
                assert 1 <= port.cage <= device.model.all_cages
                for offset in range(port.mode.cages_taken):
                    uses[index, port.cage + offset].add((faces_up, port.cage, port.mode.ports, port.mode.gbps))
    assert all(len(ways) == 1 for ways in uses.values())


def _check_hosts(fabric):
    """Every host port has a link into its plane, and a leaf has one speed and one run of rails."""
    rows = (fabric.link_tier == SERVER).nonzero()[0]
    endpoints = fabric.links.endpoint[rows]
    assert sorted(endpoints) == list(range(len(fabric.endpoints.server)))
    assert list(fabric.endpoints.server[endpoints]) == list(fabric.links.a[rows])
    assert list(fabric.endpoints.plane[endpoints]) == list(fabric.plane[fabric.links.b[rows]])
    rails = defaultdict(set)
    speeds = defaultdict(set)
    for row, endpoint in zip(rows, endpoints, strict=True):
        rails[fabric.links.b[row]].add(int(fabric.endpoints.rail[endpoint]))
        speeds[fabric.links.b[row]].add(int(fabric.links.speed_gbps[row]))
    assert all(len(of_leaf) == 1 for of_leaf in speeds.values())
    assert all(first.isdisjoint(second) for first, second in combinations(set(map(frozenset, rails.values())), 2))


def _check_ratios(network, fabric):
    down_gbps = Counter()
    up_gbps = Counter()
    for link in fabric.iter_links():
        up_gbps[link.a_device] += link.speed_gbps
        down_gbps[link.b_device] += link.speed_gbps
    top_tier = max(fabric.tier)
    for switch in fabric.switches:
        if switch.tier < top_tier:
            assert down_gbps[switch.name] <= up_gbps[switch.name] * network.tiers[switch.tier - LEAF].ratio


def _check_striping(network, fabric):
    if not fabric.spines:
        return
    spines_by_pod = defaultdict(set)
    for spine in fabric.spines:
        spines_by_pod[spine.plane, spine.pod].add(spine.name)
    uplinks = link_counts(fabric, LEAF)
    for leaf in fabric.leaves:
        counts = uplinks[leaf.name]
        assert set(counts) <= spines_by_pod[leaf.plane, leaf.pod]
        assert len(counts) >= network.min_spines
        if network.striping == "even":
            assert len({counts[spine] for spine in spines_by_pod[leaf.plane, leaf.pod]}) == 1
    if network.striping == "even":
        core_links = link_counts(fabric, SPINE)
        assert all(len(set(counts.values())) == 1 for counts in core_links.values())
        groups = {frozenset(counts) for counts in core_links.values()}
        assert all(first.isdisjoint(second) for first, second in combinations(groups, 2))


def _check_paths(fabric):
    """Every two leaves of a pod share a spine, and every two of a plane a spine or a core."""
    spines = link_counts(fabric, LEAF)
    cores = link_counts(fabric, SPINE)
    kinds = set()
    for leaf in fabric.leaves:
        reached_cores = frozenset(core for spine in spines[leaf.name] for core in cores[spine])
        kinds.add((leaf.plane, leaf.pod, frozenset(spines[leaf.name]), reached_cores))
    for (plane, pod, own_spines, own_cores), (other_plane, other_pod, other_spines, other_cores) in combinations(
        kinds, 2
    ):
        if plane == other_plane:
            assert own_spines & other_spines if pod == other_pod else own_cores & other_cores
    assert CORE in fabric.tier or max(fabric.pod) == 0
