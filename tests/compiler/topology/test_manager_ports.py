from random import Random

import pytest
from support import design
from support.fabrics import generic, sized, small_intent

import fabricdesign
from fabricdesign import IntentError
from fabricdesign.compiler.topology import explain, manager_ports, wire

IB = {"transport": "infiniband"}
OPTICS = {"cabling": {"copper": False}}


def reserved(sizing):
    return [(leaf, port.name) for leaf, port in manager_ports(sizing, wire(sizing))]


def warnings(**keys):
    findings = fabricdesign.review(design(**IB, **keys)).findings
    return [finding.message for finding in findings if finding.rule == "fabric-manager"]


@pytest.mark.slow
def test_stated_ports_are_there_and_free_at_every_size():
    random = Random(6)
    checked = 0
    for _ in range(150):
        intent = small_intent(random, 40, range(6, 14))
        wanted = random.randint(1, 5)
        intent["topology"] |= {"grow_to": intent["gpus"]} if random.random() < 0.5 else {}
        try:
            full = sized(**intent, **IB, infiniband={"manager_ports": wanted})
        except IntentError:
            continue
        fabric = wire(full)
        ports = list(manager_ports(full, fabric))
        taken = {(fabric.names[d], fabric.ports[p]) for d, p in zip(fabric.end_device, fabric.end_port, strict=True)}
        ups = zip(fabric.links.a, fabric.links.a_port, strict=True)
        facing_up = {(fabric.names[device], fabric.ports[port].cage) for device, port in ups}
        planes = [fabric.plane[fabric.index(leaf)] for leaf, _ in set(ports)]
        assert sorted(planes) == sorted(list(range(fabric.total_planes)) * wanted)
        assert taken.isdisjoint(ports)
        assert facing_up.isdisjoint((leaf, port.cage) for leaf, port in ports)
        assert all(1 <= port.cage <= full.spec.leaf.switch.cages for _, port in ports)
        if full.spec.grows:
            assert reserved(full.cut_to(random.randint(1, full.spec.servers))) == reserved(full)
        checked += 1
    assert checked > 60


def test_the_127_node_pod_gives_the_missing_server_s_ports_to_the_manager():
    assert reserved(sized(**IB, gpus=1016)) == [(f"leaf{n:03}", "IB1/16/2") for n in range(25, 29)]


def test_a_full_fabric_has_none_unless_they_are_stated():
    assert reserved(sized(**IB)) == []
    sizing = sized(**IB, infiniband={"manager_ports": 4})
    reason = explain(sizing).reasons["tiers"]
    assert (len(reserved(sizing)), sizing.shape.leaves) == (4, 40)
    assert reason.startswith(
        "The intent fixes infiniband.manager_ports; otherwise there would be 32 leaves + 16 spines."
    )


def test_ports_that_cannot_be_had_are_refused_by_name():
    with pytest.raises(IntentError, match=r"^infiniband\.manager_ports: no fabric of this shape has 1 leaf port "):
        sized(**IB, topology={"leaves": 32}, infiniband={"manager_ports": 1})


def test_a_switch_s_own_port_comes_first():
    xdr = IB | {"link_speed": "800G", "gpus": 64}
    assert reserved(sized(**xdr)) == [("leaf001", "fnm1")]
    assert reserved(sized(**xdr, infiniband={"manager_ports": 2})) == [("leaf001", "fnm1"), ("leaf001", "sw72p2")]


def test_the_review_warns_of_no_port_unless_none_is_wanted():
    assert warnings(gpus=64) == ["every leaf port is in use, so a fabric manager has none"]
    assert warnings(gpus=64, infiniband={"manager_ports": 0}) == warnings(gpus=56, **OPTICS) == []


def test_the_review_warns_of_a_port_that_growth_will_take():
    growing = OPTICS | {"gpus": 16, "switch": generic(16), "topology": {"grow_to": 64}}
    assert warnings(**growing) == ["the fabric manager has this port only until a later server needs it"]
    assert warnings(**growing, infiniband={"manager_ports": 4}) == []
