"""Slurm and Kubernetes, which share one tree."""

import re
import subprocess
from contextlib import contextmanager
from itertools import combinations

import jsonschema
import networkx as nx
import pytest
from support import parse_yaml, reference
from support.exported import KINDS, NVL72, export, exported
from support.labs import needs_lab

from fabricdesign.exports.slurm import hostlist
from fabricdesign.intent.names import parse_name_list as expanded
from fabricdesign.lab.sandbox import FOLDER, poll, sandbox

SLURM_CONF = f"""ClusterName=trial
SlurmctldHost=trial(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
MailProg=/bin/true
StateSaveLocation={FOLDER}/state
SlurmctldPidFile={FOLDER}/pid
SelectType=select/cons_tres
TopologyPlugin=topology/tree
PartitionName=trial Nodes=ALL Default=YES
# Nodes that are powered down can be given to a job, though no slurmd runs.
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=600
"""


def switches(case):
    """Each logical switch with all servers below it, from the lowest."""
    below = {}
    for name, key, names in re.findall(r"^SwitchName=(\S+) (\w+)=(\S+)$", case.files["slurm/topology.conf"], re.M):
        children = expanded(names)
        below[name] = set(children) if key == "Nodes" else set().union(*map(below.get, children))
    return below


def labels(case):
    return parse_yaml(case.files["kubernetes/node-labels.yaml"])


def kueue_levels(case):
    return [row["nodeLabel"] for row in parse_yaml(case.files["kubernetes/kueue-topology.yaml"])["spec"]["levels"]]


@pytest.mark.parametrize("kind", ["rails", "dual-plane", "rail-only", "three-tiers"])
def test_two_servers_meet_at_the_tier_that_their_farthest_rail_needs(kind):
    case = exported(kind)
    graph = nx.Graph()
    for link in case.links:
        lower = link["a_device"]
        graph.add_edge((lower, link["a_port"]) if lower in case.servers else lower, link["b_device"])
    ports = {link["a_port"] for link in case.links if link["a_device"] == case.servers[0]}
    some = case.servers[::3]
    tree = switches(case)
    labeled = labels(case)
    hops = {(name, port): nx.shortest_path_length(graph, (name, port)) for name in some for port in ports}
    for a, b in combinations(some, 2):
        tier = max(hops[a, port][b, port] for port in ports) // 2 - 1
        lowest = next(name for name, servers in tree.items() if {a, b} <= servers)
        assert lowest.rstrip("0123456789") == ("leaves", "spines", "cores")[tier]
        shared = sorted(key for key in labeled[a] if labeled[a][key] == labeled[b][key])
        assert shared[0] == f"fabric.topograph.run/tier-{tier}"


@contextmanager
def slurmctld(case, file="topology.conf", more_settings=""):
    """Start the daemon on one exported file. Yield a function that runs a client, and one that reads the log."""
    if skip := needs_lab({"slurmctld": "slurmctld", "scontrol": "slurm-client", "ip": "iproute2"}):
        pytest.skip(skip[0].kwargs["reason"])
    names = [name for name in case.servers if name not in case.refused("slurm")]
    nodes = "".join(f"NodeName={n} NodeAddr=127.0.0.1 Port={20000 + i} State=CLOUD\n" for i, n in enumerate(names))
    with sandbox() as box:
        box.path("slurm.conf").write_text(SLURM_CONF + nodes + more_settings)
        box.path(file).write_text(case.files[f"slurm/{file}"])
        # With only a loopback address, glibc resolves no name at all.
        box.run("sh", "-ec", "hostname trial; ip link set lo up; ip address add 192.0.2.1/32 dev lo; mkdir state")
        settings = ("env", f"SLURM_CONF={FOLDER}/slurm.conf")
        daemon = box.start(*settings, "slurmctld", "-D", "-c", "-i", log="log")
        read = box.path("log").read_text
        poll(read, lambda log: "Running as primary" in log or daemon.poll() is not None, 60)
        assert daemon.poll() is None, read()
        yield lambda command: box.run(*settings, "sh", "-c", f"{command} 2>&1", check=False), read


def offered_nodes(run, count, options=""):
    """The nodes that a job of this size would get, which are none if it can never run."""
    answer = run(f"sbatch --test-only -N {count} {options} --wrap true")
    found = re.search(r"on nodes (\S+)", answer)
    assert found or "allocation failure" in answer, answer
    return set(expanded(found[1])) if found else set()


@pytest.mark.parametrize("kind", ["rails", "three-tiers", "nvl72", "odd-names"])
def test_slurmctld_reads_the_tree_with_no_warning(kind):
    case = exported(kind)
    with slurmctld(case) as (run, read_log):
        shown = run("scontrol show topology")
        log = read_log()
    assert not re.search(r"(warning|error).*(topo|switch)|fatal", log, re.I), log
    found = re.findall(r"SwitchName=(\S+) .*?Nodes=(\S+)", shown)
    assert {name: set(expanded(children)) for name, children in found} == switches(case)
    assert switches(case)[found[-1][0]] == set(case.servers) - set(case.refused("slurm"))


def test_slurmctld_gives_no_job_the_servers_of_two_tenants():
    case = exported("tenants")
    with slurmctld(case, more_settings=case.files["slurm/partitions.conf"]) as (run, _):
        assert offered_nodes(run, 2) == {"server0001", "server0002"}
        assert offered_nodes(run, 3) == set()
        assert offered_nodes(run, 2, "-w server0002,server0003") == set()
        assert offered_nodes(run, 1, "-p frontend") == {"server0003"}
    # The same servers without tenants.
    with slurmctld(export(gpus=32, topology={"leaves": 2})) as (run, _):
        assert len(offered_nodes(run, 3)) == 3


def yaml_topologies(case):
    return {topology["topology"]: topology for topology in parse_yaml(case.files["slurm/topology.yaml"])}


@pytest.mark.parametrize("kind", KINDS)
def test_the_yaml_has_the_same_trees_as_its_default(kind):
    case = exported(kind)
    tree = yaml_topologies(case)["tree"]
    assert next(iter(tree)) == "topology" and tree["cluster_default"] is True
    lines = re.findall(r"^SwitchName=(\S+) (\w+)=(\S+)$", case.files["slurm/topology.conf"], re.M)
    keys = {"Nodes": "nodes", "Switches": "children"}
    assert tree["tree"]["switches"] == [{"switch": name, keys[key]: children} for name, key, children in lines]


def nvl72_tenants():
    return export(gpus=288, **NVL72, tenants=[{"name": "a", "servers": "1-36"}, {"name": "b", "servers": "37-60"}])


def test_each_tenant_has_blocks_of_its_own_whole_racks():
    case = nvl72_tenants()
    blocks = {
        name: [block["nodes"] for block in topology["block"]["blocks"]]
        for name, topology in yaml_topologies(case).items()
        if name != "tree"
    }
    assert blocks == {"a-block": ["server[0001-0018]", "server[0019-0036]"], "b-block": ["server[0037-0054]"]}
    shared_rack = case.devices["server0060"]["rack"]
    assert set(case.refused("slurm")) == {shared_rack, "topology-block.conf"}
    assert "slurm/topology-block.conf" not in case.files


def test_hostlists_keep_order_and_padding():
    names = ["g08", "g09", "g10", "g12", "n9", "n10", "n11", "spare", "007", "008", "r1-t1", "r1-t2"]
    assert hostlist(names) == "g[08-10,12],n9,n[10-11],spare,007,008,r1-t[1-2]"


def test_each_nvl72_rack_is_a_block_and_a_domain():
    case = exported("nvl72")
    text = case.files["slurm/topology-block.conf"]
    racks = {}
    for name in case.servers:
        racks.setdefault(case.devices[name]["rack"], []).append(name)
    blocks = re.findall(r"^BlockName=(\S+) Nodes=(\S+)$", text, re.M)
    assert [(name, list(expanded(nodes))) for name, nodes in blocks] == list(racks.items())
    # A leaf takes 72 trays, which is four racks.
    assert text.endswith("\nBlockSizes=18,72,144\n")
    domains = {name: values["accelerator.topograph.run/domain"] for name, values in labels(case).items()}
    assert domains == {name: case.devices[name]["rack"].lower() for name in case.servers}
    assert "slurm/topology-block.conf" not in exported("rails").files


def test_blocks_are_not_paired_across_groups_of_three_racks():
    case = export(gpus=432, **NVL72, topology={"servers_per_leaf": 54})
    assert case.files["slurm/topology-block.conf"].endswith("\nBlockSizes=18\n")


def test_nodes_are_labeled_with_their_tenant():
    tenants = [values["fabricdesign/tenant"] for values in labels(exported("tenants")).values()]
    assert tenants == ["red-team", "red-team", "frontend", "unassigned"]


@pytest.mark.parametrize("kind", KINDS)
def test_kueue_accepts_the_topology_and_its_levels_nest(kind):
    case = exported(kind)
    crd = parse_yaml(reference("formats/schemas/kueue-topology.crd.yaml").read_text("utf-8"))
    topology = parse_yaml(case.files["kubernetes/kueue-topology.yaml"])
    versions = {f"{crd['spec']['group']}/{version['name']}": version for version in crd["spec"]["versions"]}
    jsonschema.validate(topology, versions[topology["apiVersion"]]["schema"]["openAPIV3Schema"])
    assert re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", topology["metadata"]["name"])
    # The CRD's CEL rules, which jsonschema skips.
    *keys, last = kueue_levels(case)
    assert last == "kubernetes.io/hostname" and len({*keys, last}) == len(keys) + 1
    nodes = labels(case)
    assert len(nodes) + len(case.refused("kubernetes")) == len(case.servers)
    assert all(values.keys() - {"fabricdesign/tenant"} == set(keys) for values in nodes.values())
    for depth, key in enumerate(keys, 1):
        paths = {tuple(map(values.get, keys[:depth])) for values in nodes.values()}
        assert len(paths) == len({values[key] for values in nodes.values()})


def test_names_that_a_scheduler_cannot_take_are_refused():
    case = exported("odd-names")
    assert (case.refused("kubernetes"), case.refused("slurm")) == (["a_b"], ["all"])
    assert {"007", "no", "gpu-9"} <= labels(case).keys()


def test_the_script_sets_the_same_labels_under_the_users_keys():
    case = exported("nvl72")
    script = 'kubectl() { echo "$@"; }\n' + case.files["kubernetes/label-nodes.sh"]
    output = subprocess.check_output(["/bin/sh"], input=script, env={"DOMAIN_LABEL": "mine"}, text=True)
    found = {}
    for words in map(str.split, output.replace("mine=", "accelerator.topograph.run/domain=").splitlines()):
        assert words[:3] == ["label", "--overwrite", "nodes"]
        found |= {name: dict(w.split("=") for w in words if "=" in w) for name in words[3:] if "=" not in name}
    assert found == labels(case)
    assert "topograph.run/domain" not in output


@pytest.mark.parametrize(
    ("servers_per_leaf", "levels", "refused"),
    [(9, "tier-1 domain tier-0 hostname", []), (12, "tier-1 tier-0 hostname", ["accelerator.topograph.run/domain"])],
)
def test_a_rack_is_a_level_only_where_it_nests(servers_per_leaf, levels, refused):
    case = export(gpus=144, **NVL72, topology={"servers_per_leaf": servers_per_leaf})
    assert [key.split("/")[1] for key in kueue_levels(case)] == levels.split()
    assert case.refused("kubernetes") == refused
