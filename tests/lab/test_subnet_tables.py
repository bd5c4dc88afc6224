from fabricdesign.lab.subnet_tables import DiscoveredSubnet, trace_routes

LINKS = {("a", 1): ("left", 1), ("b", 1): ("right", 1), ("left", 2): ("right", 2)}
FOUND = DiscoveredSubnet(LINKS | {far: near for near, far in LINKS.items()}, {"a": 1, "b": 2})


def test_sound_tables_lose_nothing():
    routes = trace_routes(FOUND, {"left": {1: 1, 2: 2}, "right": {1: 2, 2: 1}})
    assert (routes.unreachable, routes.credit_loop) == ([], [])


def test_a_missing_entry_and_a_wrong_port_lose_their_pairs():
    assert trace_routes(FOUND, {"left": {1: 1}, "right": {1: 1, 2: 1}}).unreachable == [("left", "b"), ("right", "a")]


def test_a_forwarding_loop_is_also_a_credit_loop():
    routes = trace_routes(FOUND, {"left": {1: 1, 2: 2}, "right": {1: 2, 2: 2}})
    assert (len(routes.unreachable), sorted(routes.credit_loop)) == (2, ["left[2]", "right[2]"])
