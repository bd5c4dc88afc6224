"""A key of the other transport is refused by name, never skipped."""

import pytest
from support import BASE

from fabricdesign import IntentError
from fabricdesign.errors import key_text
from fabricdesign.intent import load_spec

IB = BASE | {"transport": "infiniband"}
ROUTING = {"asn_start": 65000, "mtu": 9216, "max_paths": "auto"}
POOLS = ("prefix", "loopbacks", "fabric_links", "host_links")


@pytest.mark.parametrize(
    ("intent", "key", "said"),
    [
        *((IB | {"routing": {key: value}}, f"routing.{key}", "Ethernet only") for key, value in ROUTING.items()),
        *((IB | {"addressing": {pool: "10.0.0.0/8"}}, f"addressing.{pool}", "Ethernet only") for pool in POOLS),
        (IB | {"routing": {"load_balancing": "ecmp"}}, "routing.load_balancing", "never hashed"),
        (
            IB | {"routing": {"load_balancing": "adaptive"}, "infiniband": {"subnet_manager": "opensm"}},
            "routing.load_balancing",
            "by destination",
        ),
        (IB | {"lossless": {"dscp": 26}}, "lossless", "Ethernet only"),
        (IB | {"nos": "sonic"}, "nos", "Ethernet only"),
        (IB | {"tenants": [{"name": "a", "vni": 5}]}, "tenants[0].vni", "Ethernet only"),
        (IB | {"switch": "sn5600"}, "switch", "ethernet switch"),
        (IB | {"server": "mi300x-8gpu-generic", "nic": "thor2-p1400gd"}, "transport", "does not run infiniband"),
        (BASE | {"infiniband": {"manager_ports": 4}}, "infiniband", "InfiniBand only"),
        (BASE | {"infiniband": {"subnet_manager": "nvidia"}}, "infiniband", "InfiniBand only"),
        (BASE | {"tenants": [{"name": "a", "pkey": "0x10"}]}, "tenants[0].pkey", "InfiniBand only"),
    ],
)
def test_a_foreign_key_is_refused(intent, key, said):
    with pytest.raises(IntentError) as raised:
        load_spec(intent)
    assert [(key_text(problem.key), said in problem.message) for problem in raised.value.problems] == [(key, True)]


def test_an_ethernet_front_end_may_have_a_prefix_beside_infiniband():
    spec = load_spec(IB | {"frontend": True, "addressing": {"prefix": "10.20.0.0/16"}})
    assert {str(pool)[:6] for pool in spec.pools.values()} == {"10.20."}


@pytest.mark.parametrize("typed", ["0x10", "0x8010", "0X0010", 16])
def test_a_partition_key_is_read_as_tools_print_it(typed):
    assert load_spec(IB | {"tenants": [{"name": "a", "pkey": typed}]}).tenants[0].vni == 16
