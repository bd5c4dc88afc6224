import json
import re

import pytest
import yaml
from support import intent_file, run
from support.exported import KINDS, ends, export, exported

from fabricdesign.configs import render_configs


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*setParseAction")
def test_pydot_finds_the_links():
    case = exported("junos")
    (graph,) = pytest.importorskip("pydot").graph_from_dot_data(case.files["ptm/topology.dot"])
    found = [tuple(re.findall('"(.*?)"', edge.get_source() + edge.get_destination())) for edge in graph.get_edges()]
    assert sorted(found) == sorted(map(ends, case.links))
    assert (graph.get_type(), graph.obj_dict["strict"]) == ("graph", False)


@pytest.mark.parametrize("kind", KINDS)
def test_each_link_is_an_edge_or_its_switch_is_refused(kind):
    case = exported(kind)
    edges = re.findall(r'"(.*)":"(.*)" -- "(.*)":"(.*)"', case.files.get("ptm/topology.dot", ""))
    assert edges == [tuple(name.removesuffix(".example") for name in ends(link)) for link in case.ethernet_links]
    others = case.links[: len(case.links) - len(edges)]
    assert set(case.refused("ptm")) == {link["b_device"] for link in others}


def sent_names(case):
    """What each switch's own config makes LLDP send: its system name, and port IDs that are not the ports' names."""
    system_names = {}
    port_ids = {}
    for switch, file, text in render_configs(case.design):
        if file == "startup.yaml":
            system_names[switch] = yaml.load(text, yaml.CSafeLoader)[1]["set"]["system"]["hostname"]
        elif file == "config_db.json":
            config = json.loads(text)
            system_names[switch] = config["DEVICE_METADATA"]["localhost"]["hostname"]
            port_ids |= {(switch, port): row["alias"] for port, row in config["PORT"].items()}
    return system_names, port_ids


@pytest.mark.filterwarnings("ignore:.*setParseAction")
def test_a_cumulus_leaf_finds_itself_and_every_neighbor_by_the_names_that_their_configs_send():
    naming = {
        "leaf": ["leaf.1", "leaf.2"],
        "spine": ["spine.a", "spine.b"],
        "server": ["n.hall1", "n.hall2", "m.hall1", "k"],
    }
    nos = {"leaf": "cumulus", "spine": "sonic"}
    case = export(gpus=8, server={"gpus": 2}, switch="sn5600", nos=nos, topology={"leaves": 2}, naming=naming)
    system_names, port_ids = sent_names(case)
    system_names["k"] = "k.example.net"
    (graph,) = pytest.importorskip("pydot").graph_from_dot_data(case.files["ptm/topology.dot"])
    expected = {}
    for edge in graph.get_edges():
        names = tuple(re.findall('"(.*?)"', edge.get_source() + edge.get_destination()))
        is_whole = edge.get_attributes() == {"LLDP": '"match_hostname=fqdn"'}
        expected[names[:2]] = (*names[2:], is_whole)
        expected[names[2:]] = (*names[:2], is_whole)
    matched = set()
    for link in map(ends, case.links):
        (leaf, port), (neighbor, its_port) = (link[:2], link[2:]) if "leaf" in link[0] else (link[2:], link[:2])
        # As ptm_lldp.c compares them.
        name, port_id, is_whole = expected[system_names[leaf], port]
        sent = system_names.get(neighbor, neighbor)
        assert name == (sent if is_whole else sent.partition(".")[0])
        assert port_id == port_ids.get((neighbor, its_port), its_port)
        matched.add((name, port_id[:3]))
    servers = {(name, "rai") for name in ("n.hall1", "n.hall2", "m", "k")}
    assert matched == servers | {("spine.a", "etp"), ("spine.b", "etp")}


def test_audit_knows_a_cumulus_switch_by_the_name_that_it_sends(tmp_path):
    keys = {"gpus": 8, "switch": "sn5600", "nos": "cumulus", "naming": {"leaf": ["leaf.1"]}}
    observed = tmp_path / "topology.dot"
    observed.write_text(export(**keys).files["ptm/topology.dot"])
    assert '"leaf-1"' in observed.read_text()
    assert re.search(r"gpu +8 +8 +0 ", run("audit", intent_file(tmp_path, **keys), observed).stdout)
