import multiprocessing
import os
import signal

import pytest
from support import design, intent_file

from fabricdesign import analysis, checks
from fabricdesign.bundle import head_start
from fabricdesign.bundle.build import build_bundle
from fabricdesign.compiler import other_placement
from fabricdesign.errors import IntentError

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def use_workers_at_any_size(monkeypatch):
    monkeypatch.setattr(head_start, "_GPUS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(head_start, "_GPUS_WORTH_ONE_FOR_FAILURES", 1)


@pytest.fixture
def placed_by(tmp_path, monkeypatch):
    """Lists the processes that design the other placement, on a machine of two cores."""
    log = tmp_path / "pids"
    log.touch()
    compile_parts = other_placement.compile_parts

    def logging(spec):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        return compile_parts(spec)

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2))
    monkeypatch.setattr(other_placement, "compile_parts", logging)
    return lambda: [int(pid) for pid in log.read_text().split()]


def placement(tmp_path, folder, **keys):
    return build_bundle(intent_file(tmp_path, gpus=256, **keys), tmp_path / folder).review.details.placement


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{}, {"topology": {"grow_to": 512}}])
def test_the_other_placement_is_designed_once_and_alike_in_either_process(tmp_path, monkeypatch, placed_by, keys):
    here = placement(tmp_path, "here", **keys)
    assert here.resilient_extra_cost is not None
    assert placed_by() == [os.getpid()]

    use_workers_at_any_size(monkeypatch)
    assert placement(tmp_path, "ahead", **keys) == here
    _, worker = placed_by()
    assert worker != os.getpid()


@pytest.mark.slow
def test_the_build_does_the_work_of_a_worker_that_is_killed(tmp_path, monkeypatch, placed_by):
    expected = placement(tmp_path, "here")
    builder = os.getpid()
    compile_parts = other_placement.compile_parts

    def killed_in_a_worker(spec):
        if os.getpid() != builder:
            os.kill(os.getpid(), signal.SIGKILL)
        return compile_parts(spec)

    monkeypatch.setattr(other_placement, "compile_parts", killed_in_a_worker)
    use_workers_at_any_size(monkeypatch)
    assert placement(tmp_path, "ahead") == expected


def test_a_refused_intent_leaves_no_worker(tmp_path, monkeypatch, placed_by):
    use_workers_at_any_size(monkeypatch)
    earlier = set(multiprocessing.active_children())
    with pytest.raises(IntentError, match="addressing"):
        placement(tmp_path, "bundle", addressing={"prefix": "10.0.0.0/24"})
    assert set(multiprocessing.active_children()) <= earlier


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [False, True])
def test_the_worst_failures_come_from_a_worker_unless_it_is_killed(tmp_path, monkeypatch, is_killed):
    made = design(gpus=256)
    expected = checks.review(made).failures
    builder = os.getpid()
    worst_failures = analysis.worst_failures
    calls_in_builder = []

    def watched(*arguments):
        if os.getpid() == builder:
            calls_in_builder.append(arguments)
        elif is_killed:
            os.kill(os.getpid(), signal.SIGKILL)
        return worst_failures(*arguments)

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2))
    monkeypatch.setattr(analysis, "worst_failures", watched)
    use_workers_at_any_size(monkeypatch)
    assert build_bundle(intent_file(tmp_path, gpus=256), tmp_path / "bundle").review.review.failures == expected
    assert len(calls_in_builder) == int(is_killed)
