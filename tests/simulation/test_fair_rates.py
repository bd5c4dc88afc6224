import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support import ROOT
from support.fabrics import generic, sized
from support.flows import generator, simulator_for

from fabricdesign.compiler.topology import wire
from fabricdesign.enums import LoadBalancing
from fabricdesign.simulation.fair_rates import UNUSED, fair_rates
from fabricdesign.simulation.forwarding import forward

SYSTEM_PYTHON = Path("/usr/bin/python3")


def simgrid_rates(capacity, paths):
    if (
        not SYSTEM_PYTHON.exists()
        or subprocess.run([SYSTEM_PYTHON, "-c", "import simgrid"], capture_output=True).returncode
    ):
        pytest.skip("SimGrid is not installed (Debian package python3-simgrid)")
    problem = json.dumps([capacity.tolist(), [path[path != UNUSED].tolist() for path in paths.T]])
    command = [SYSTEM_PYTHON, "-I", ROOT / "tests/support/simgrid_rates.py"]
    return json.loads(subprocess.run(command, input=problem, capture_output=True, text=True, check=True).stdout)


def random_problem(seed, flows):
    random = generator(seed)
    capacity = random.choice([100.0, 200, 400, 800], flows // 2)
    paths = np.array([random.choice(len(capacity), 4, replace=False) for _ in range(flows)]).T
    paths[1:][random.random((3, flows)) < 0.4] = UNUSED
    return capacity, paths


@pytest.mark.parametrize("seed", range(3))
def test_random_flows_get_simgrids_rates(seed):
    capacity, paths = random_problem(seed, 300)
    assert fair_rates(capacity, paths) == pytest.approx(simgrid_rates(capacity, paths), rel=1e-5)


def test_hashed_flows_in_three_tiers_get_simgrids_rates():
    simulator = simulator_for(wire(sized(gpus=96, server={"gpus": 1}, switch=generic(8), oversubscription="3:1")))
    first, last = simulator.gpus.link[generator().permutation(np.arange(96).repeat(4)).reshape(2, -1), 0]
    paths = forward(simulator.routes, first, last, LoadBalancing.ECMP, generator())
    assert fair_rates(simulator.routes.gbps, paths) == pytest.approx(
        simgrid_rates(simulator.routes.gbps, paths), rel=1e-5
    )


@pytest.mark.parametrize("seed", range(20))
def test_each_flow_is_the_fastest_on_some_full_link(seed):
    capacity, paths = random_problem(seed, 60)
    rates = fair_rates(capacity, paths)
    on = np.array([(paths == link).any(axis=0) for link in range(len(capacity))])
    assert (on @ rates <= capacity + 1e-6).all()
    full = on @ rates > capacity - 1e-6
    fastest = (on * rates).max(axis=1)
    assert (on & full[:, None] & (rates > fastest[:, None] - 1e-6)).any(axis=0).all()


def test_copies_of_a_flow_are_as_good_as_listing_them():
    capacity, paths = random_problem(0, 40)
    copies = generator().integers(1, 5, 40)
    listed = fair_rates(capacity, paths.repeat(copies, axis=1))
    assert fair_rates(capacity, paths, copies.astype(float)).repeat(copies) == pytest.approx(listed)
