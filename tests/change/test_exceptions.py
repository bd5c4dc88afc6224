"""The intent's `devices`, with and without a baseline."""

import pytest
from support.changes import build, check_what_stands_stays, moved_links, try_build
from tools import check_bundle

# At 2:1 a leaf of this fabric has free cages.
ROOMY = {"gpus": 256, "oversubscription": "2:1"}


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    return build(tmp_path_factory.mktemp("roomy") / "roomy", **ROOMY)


@pytest.fixture(params=["baseline", "afresh"])
def changed(request, roomy, tmp_path):
    baseline = roomy if request.param == "baseline" else None
    return lambda **devices: build(tmp_path / "new", baseline, devices=devices, **ROOMY)


def ports_of(built, switch):
    return {row[f"{end}_port"] for row in built.links().values() for end in "ab" if row[f"{end}_device"] == switch}


@pytest.mark.slow
def test_links_leave_an_unusable_port_by_whole_cages(roomy, changed):
    new = changed(leaf001={"unusable_ports": ["Ethernet0"]})
    assert [link[2:] for link in moved_links(roomy, new)] == [("leaf001", "Ethernet4"), ("leaf001", "Ethernet0")]
    assert len(ports_of(new, "leaf001")) == len(ports_of(roomy, "leaf001"))
    assert new.rules("error") == set()
    assert check_bundle.main([str(new.folder)]) == 0


@pytest.mark.slow
def test_a_full_leaf_gives_up_uplinks_for_a_servers_port_and_the_review_says_so(tmp_path):
    new = build(tmp_path / "new", gpus=256, devices={"leaf001": {"unusable_ports": ["Ethernet0"]}})
    assert "Ethernet0" not in ports_of(new, "leaf001")
    assert new.result["size"]["host_links"] == 256
    assert "oversubscription" in new.rules("error")


@pytest.mark.slow
def test_one_spine_may_be_another_model_with_another_os(roomy, changed):
    new = changed(spine002={"switch": "sn5610", "nos": "cumulus"})
    spine = new.devices()["spine002"]
    assert (spine["model"], spine["nos"], spine["asn"]) == ("sn5610", "cumulus", roomy.devices()["spine002"]["asn"])
    assert all(port.startswith("swp") for port in ports_of(new, "spine002"))
    assert (new.folder / "configs/spine002/startup.yaml").exists()
    assert new.result["bisection"] == roomy.result["bisection"]
    assert check_bundle.main([str(new.folder)]) == 0


@pytest.mark.slow
def test_a_retired_server_keeps_its_number_and_nothing_else(roomy, changed):
    new = changed(server0007={"retired": True})
    assert roomy.devices().keys() - new.devices().keys() == {"server0007"}
    assert {link[0] for link in moved_links(roomy, new)} == {"server0007"}
    assert new.result["size"]["gpus"] == 248
    assert check_bundle.main([str(new.folder)]) == 0


@pytest.mark.slow
def test_retiring_a_server_disturbs_nothing_that_stands(roomy, tmp_path):
    new = build(tmp_path / "new", roomy, devices={"server0007": {"retired": True}}, **ROOMY)
    check_what_stands_stays(roomy, new, gone=["server0007"])


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("devices", "said"),
    [
        ({"spine009": {"nos": "cumulus"}}, "no device named spine009"),
        ({"leaf001": {"unusable_ports": ["swp1"]}}, "leaf001 has no port swp1"),
        ({"leaf001": {"retired": True}}, "only a GPU server can be retired"),
        ({"server0001": {"switch": "sn5610"}}, "server0001 is no switch"),
        ({"leaf001": {"switch": "sn4700"}}, "sn4700 has too few ports"),
        ({"leaf001": {"switch": "qm9700"}}, "infiniband"),
        ({"leaf001": {"nos": "junos"}}, "does not run junos"),
    ],
)
def test_an_impossible_exception_is_refused_at_its_key(tmp_path, devices, said):
    outcome = try_build(tmp_path / "new", devices=devices, **ROOMY)
    assert outcome.exit_code == 2
    assert said.lower() in outcome.stderr.lower()
    assert f"devices.{next(iter(devices))}" in outcome.stderr
