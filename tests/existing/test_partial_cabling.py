"""Cabling that shows only a part of a fabric, or devices that are not what they seem: the figures say so."""

import csv
import re
from collections import Counter
from itertools import product

import pytest
from support import intent_file, run

from fabricdesign.existing.configs.result import review_configs
from fabricdesign.existing.configs.review import ConfigOptions
from fabricdesign.existing.result import review_cables
from fabricdesign.existing.text import discovered_figures
from fabricdesign.importers import ImportOptions, read_discovered_topology


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def mesh(lowers, uppers, parallel=1):
    return list(product(lowers, uppers)) * parallel


def two_units(hosts, leaves):
    return mesh(hosts[:4], leaves[:2]) + mesh(hosts[4:], leaves[2:])


HOSTS = named("hgx", 8)
LEAVES = named("leaf", 4)
SPINES = named("spine", 2)
SERVERS = two_units(HOSTS, LEAVES)
UPLINKS = mesh(LEAVES, SPINES, 2)
HOST_NAMES = ("hgx", "weka", "nfs", "ufm", "box")


def with_ports(pairs, switch_port="Ethernet{}", host_port="ens{}"):
    used = Counter()

    def end(device):
        used[device] += 1
        return device, (host_port if device.startswith(HOST_NAMES) else switch_port).format(used[device])

    return [(*end(a), *end(b)) for a, b in pairs]


def tables(links, silent=()):
    """Print each switch's LLDP table as SONiC does, without the prompt."""
    rows = {}
    for near, port, far, far_port in [*links, *((c, d, a, b) for a, b, c, d in links)]:
        if not near.startswith((*HOST_NAMES, "server")) and far not in silent:
            rows.setdefault(near, []).append(f"{port:20}{far:20}{far_port}\n")
    headings = f"{'LocalPort':20}{'RemoteDevice':20}{'RemotePortID':20}Capability  RemotePortDescr\n"
    return {name: f"{headings}{''.join(lines)}Total entries displayed:  {len(lines)}\n" for name, lines in rows.items()}


def saved(folder, texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    return folder


def reviewed(path, **options):
    return review_cables([path], ImportOptions(), **options)


def from_lldp(folder, pairs, silent=(), **options):
    return reviewed(saved(folder, tables(with_ports(pairs), silent)), **options)


def shape(result):
    return result.overview.size.servers, *result.overview.size.counts.switches_by_tier[:2]


def serious(result):
    return {(finding.rule, finding.subject) for finding in result.review.findings if finding.severity != "note"}


def test_a_whole_fabric_is_exact(tmp_path):
    result = from_lldp(tmp_path, SERVERS + UPLINKS)
    assert (shape(result), serious(result), result.bisection.exact) == ((8, 4, 2), set(), True)


@pytest.mark.parametrize(
    ("silent", "leaves"),
    [(HOSTS[4:], "leaf3, leaf4"), (HOSTS[6:], "leaf3, leaf4"), (["hgx2"], "leaf1, leaf2")],
    ids=["a whole unit", "half a unit", "one in the middle"],
)
def test_silent_servers_put_the_figures_in_doubt(tmp_path, silent, leaves):
    result = from_lldp(tmp_path, SERVERS + UPLINKS, silent)
    figures = dict(discovered_figures(result))
    assert (serious(result), result.bisection.exact) == ({("unseen-servers", leaves)}, False)
    assert figures["Cluster"].startswith("as far as seen")
    assert figures["Bisection"].endswith("in doubt")


def test_options_settle_that_there_are_no_more_servers(tmp_path):
    assert not serious(from_lldp(tmp_path, SERVERS + UPLINKS, HOSTS[6:], host_patterns=["hgx*"]))
    assert not serious(from_lldp(tmp_path, SERVERS + UPLINKS, HOSTS[4:], roles=["leaf[34]=outside"]))


@pytest.mark.parametrize("links", [[("box1", "leaf1")], mesh(["box1"], SPINES, 3), mesh(["nfs1"], LEAVES)])
def test_one_host_among_silent_servers_is_not_the_cluster(tmp_path, links):
    result = from_lldp(tmp_path, UPLINKS + links)
    assert (shape(result), serious(result)) == ((0, 4, 2), {("role-in-doubt", links[0][0])})


def test_a_leaf_with_only_its_management_link_does_not_vanish(tmp_path):
    links = with_ports(mesh(LEAVES[:3], SPINES, 2)) + [(leaf, "eth0", "oob1", f"swp{leaf[-1]}") for leaf in LEAVES]
    saved(tmp_path, tables(links))
    result = reviewed(tmp_path)
    assert (serious(result), result.bisection.exact) == ({("separate-fabric", "leaf4")}, False)
    assert not reviewed(tmp_path, roles=["leaf*=leaf"]).passed
    assert not serious(reviewed(tmp_path, roles=["leaf4=outside"]))


@pytest.mark.parametrize("prefix", ["weka", "box"])
def test_other_hosts_that_are_cabled_like_servers_are_doubted_and_can_be_left_out(tmp_path, prefix):
    pairs = SERVERS + UPLINKS + mesh(named(prefix, 2), LEAVES[:2])
    assert serious(from_lldp(tmp_path, pairs)) == {("role-in-doubt", f"{prefix}1, {prefix}2")}
    stated = reviewed(tmp_path, host_patterns=["hgx*"])
    assert (shape(stated), serious(stated), stated.overview.inferred.other_hosts) == (
        (8, 4, 2),
        set(),
        named(prefix, 2),
    )


GPU_LEAVES = named("gpu-", 4)
GPU_UPLINKS = mesh(GPU_LEAVES, named("be-", 2), 2)


@pytest.mark.parametrize(
    ("pairs", "port", "expected", "rules"),
    [
        (GPU_UPLINKS, "Ethernet{}/1", (0, 4, 2), {"role-in-doubt"}),
        (two_units(HOSTS, GPU_LEAVES) + GPU_UPLINKS, "{}", (8, 4, 2), set()),
        (two_units(named("sw-gpu", 8), LEAVES) + UPLINKS, "{}", (8, 4, 2), {"role-in-doubt"}),
    ],
)
def test_ports_and_links_outweigh_names(tmp_path, pairs, port, expected, rules):
    rows = [",".join(link) for link in with_ports(pairs, port, port)]
    (tmp_path / "cables.csv").write_text("\n".join(["a_device,a_port,b_device,b_port", *rows]))
    result = reviewed(tmp_path)
    assert (shape(result), {rule for rule, _ in serious(result)}) == (expected, rules)


@pytest.mark.parametrize("silent", [(), HOSTS], ids=["with servers", "without"])
@pytest.mark.parametrize(
    ("edge", "subject"),
    [
        (mesh(["bl1", "bl2"], SPINES, 2) + mesh(["bl1", "bl2"], ["mx204"]), "bl1, bl2"),
        (mesh(["mx304"], SPINES), "mx304"),
        (mesh(LEAVES[:2], ["asr9k"]), "asr9k"),
    ],
    ids=["border leaves", "on spines", "on leaves"],
)
def test_border_devices_with_no_telling_name_are_left_out_with_a_warning(tmp_path, edge, subject, silent):
    result = from_lldp(tmp_path, SERVERS + UPLINKS + edge, silent)
    assert (shape(result)[1:], result.passed) == ((4, 2), True)
    assert ("role-in-doubt", subject) in serious(result)


def test_a_router_that_is_cabled_like_a_spine_is_doubted(tmp_path):
    result = from_lldp(tmp_path, SERVERS + UPLINKS + mesh(LEAVES, ["asr9k"], 2))
    assert serious(result) == {("role-in-doubt", "asr9k")}


def test_infiniband_adapters_with_factory_names_are_an_estimate(tmp_path):
    state = "==( 4X 53.125 Gbps Active/  LinkUp)==>"
    rows = [
        f'  1  {port}[  ] {state}  {port + 1}  1[  ] "MT4123 ConnectX6 Mellanox Technologies" ( )' for port in (1, 2)
    ]
    result = reviewed(saved(tmp_path, {"dump": "\n".join(["Switch: 0xb8a2b43d679b0300 leaf1:", *rows])}))
    assert (result.overview.inferred.estimated, result.bisection.exact) == (["servers"], False)
    assert "unnamed-devices" in {rule for rule, _ in serious(result)}


@pytest.mark.parametrize(("suffix", "port"), [("-dpu", "eth1"), ("-x", "p0")])
def test_a_dpu_on_its_servers_port_is_no_second_link(tmp_path, suffix, port):
    links = with_ports(SERVERS + UPLINKS)
    links += [(host + suffix, port, leaf, leaf_port) for host, _, leaf, leaf_port in links if host in HOSTS]
    result = reviewed(saved(tmp_path, tables(links)))
    assert (shape(result), result.overview.size.counts.host_links, serious(result)) == ((8, 4, 2), 16, set())


@pytest.mark.parametrize(
    ("end", "is_whole"),
    [("logout\nConnection to 10.0.0.1 closed.\nLast login: Mon\n", True), ("Connection reset by peer\n", False)],
)
def test_a_table_ends_with_its_session(tmp_path, end, is_whole):
    texts = tables(with_ports(SERVERS + UPLINKS))
    log = "".join(f"admin@{name}:~$ show lldp table\n{text.partition('Total')[0]}{end}" for name, text in texts.items())
    result = reviewed(saved(tmp_path, {"session": log}))
    assert (not result.overview.inferred.not_collected, result.bisection.exact) == (is_whole, is_whole)


def test_files_named_by_address_get_the_names_that_their_neighbors_list(tmp_path):
    texts = tables(with_ports(SERVERS + UPLINKS))
    result = reviewed(saved(tmp_path, {f"10.0.0.{number}": text for number, text in enumerate(texts.values())}))
    assert (result.overview.inferred.devices["leaf"], shape(result), serious(result)) == (LEAVES, (8, 4, 2), set())


def test_a_management_address_tells_whose_table_a_file_is(tmp_path):
    def entry(name, address):
        return f"Interface: swp1, via: LLDP\n  SysName: {name}\n  MgmtIP: {address}\n  PortID: ifname etp1\n"

    saved(tmp_path, {"10.0.0.1": entry("leaf2", "10.0.0.2"), "10.0.0.2": entry("leaf1", "10.0.0.1")})
    topology = read_discovered_topology([tmp_path])
    assert (topology.collected, len(topology.links)) == ({"leaf1", "leaf2"}, 1)


def test_a_file_named_by_an_address_that_fits_no_name_is_a_doubt(tmp_path):
    texts = tables(with_ports(SERVERS + UPLINKS))
    result = reviewed(saved(tmp_path, {"10.0.0.1": texts["leaf1"], "10.0.0.2": texts["leaf2"]}))
    assert "links-in-doubt" in {rule for rule, _ in serious(result)}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    topology = {"min_spines": 2, "servers_per_leaf": 2, "style": "tor"}
    intent = intent_file(folder, gpus=32, switch="7060dx5-64s", topology=topology)
    assert run("build", intent, "-o", folder / "out").exit_code == 0
    with (folder / "out/links.csv").open() as file:
        links = [[row[key] for key in ("a_device", "a_port", "b_device", "b_port")] for row in csv.DictReader(file)]
    return folder / "out/configs", links


def with_configs(configs, folder, links, silent=()):
    result = review_configs([configs, saved(folder, tables(links, silent))], ConfigOptions(cables=True))
    return [finding for finding in result.review.findings if finding.severity != "note"]


@pytest.mark.slow
def test_configs_show_the_ports_of_silent_servers(bundle, tmp_path):
    configs, links = bundle
    last_server = max(link[0] for link in links if link[0].startswith("server"))
    (finding,) = with_configs(configs, tmp_path, links, [last_server])
    assert (finding.rule, "on 8 ports" in finding.message) == ("unseen-servers", True)


@pytest.mark.parametrize("sends_port_names", [True, False])
def test_cables_swapped_at_a_spine_are_said_to_be_crossed(bundle, tmp_path, sends_port_names):
    configs, links = bundle
    links = [list(link) for link in links]
    one, other = (next(x for x in links if x[0] == leaf and x[2] == "spine001") for leaf in ("leaf001", "leaf002"))
    one[3], other[3] = other[3], one[3]
    texts = tables(links)
    if not sends_port_names:
        texts = {
            name: re.sub(r"((?:leaf|spine)\d+ +)\S+", r"\g<1>02:00:00:00:00:01", text) for name, text in texts.items()
        }
    result = review_configs([configs, saved(tmp_path, texts)], ConfigOptions(cables=True))
    (finding,) = (finding for finding in result.review.findings if finding.severity != "note")
    assert (finding.rule, finding.devices[0], finding.commands) == ("address-unique", "spine001", ())
    assert "the cables may be crossed" in finding.message
