"""Too little memory is the machine's fault, not ours. The limits here are real ones."""

import errno
import json
import resource
import subprocess
import sys

import pytest
from support import intent_file

from fabricdesign.memory import is_out_of_memory
from fabricdesign.processes import process_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")

MIB = 2**20
# This gets past the check at the start, as if a large design had then taken all but a little of the memory.
SQUEEZED = """
import os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import fabricdesign.cli, fabricdesign.output.error_result, pydantic
{prepare}
with open("/proc/self/statm") as sizes:
    limit = int(sizes.read().split()[0]) * resource.getpagesize() + {spare_mib} * 2**20
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
fabricdesign.cli.main()
"""
LOAD_THE_REVIEW = "import fabricdesign.report.design_result, fabricdesign.report.terminal"


def run_squeezed(spare_mib, *arguments, prepare=""):
    script = SQUEEZED.format(prepare=prepare, spare_mib=spare_mib)
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=False)


def assert_blames_memory(result):
    assert result.returncode == 2, result.stderr
    assert "ran out of memory\n  fix: free some memory" in result.stderr
    assert "Traceback" not in result.stderr


# Unchecked, these end in a MemoryError, an abort in pydantic, an ImportError, and OpenBLAS's own exit.
@pytest.mark.parametrize("limit_mib", [28, 36, 60, 100])
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["ulimit -v", "ulimit -d"])
def test_too_little_to_start(tmp_path, kind, limit_mib):
    result = subprocess.run(
        [sys.executable, "-m", "fabricdesign", "review", intent_file(tmp_path)],
        preexec_fn=lambda: resource.setrlimit(kind, (limit_mib * MIB, limit_mib * MIB)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert_blames_memory(result)


@pytest.mark.slow
def test_too_little_to_load_a_library(tmp_path):
    # OR-tools takes 60 MB, and is loaded in the middle of the design.
    result = run_squeezed(30, "review", intent_file(tmp_path), "--format", "json", prepare=LOAD_THE_REVIEW)
    assert_blames_memory(result)
    assert json.loads(result.stdout)["errors"][0]["message"] == "ran out of memory"


@pytest.mark.slow
def test_too_little_to_start_a_thread(tmp_path):
    large_stacks = f"{LOAD_THE_REVIEW}, threading; threading.stack_size(64 * 2**20)"
    assert_blames_memory(run_squeezed(30, "review", intent_file(tmp_path), prepare=large_stacks))


def fail_while_cleaning_up(_):
    try:
        bytes(2**60)
    finally:
        raise ValueError("I/O operation on closed file")


def test_a_worker_passes_on_the_cause():
    with pytest.raises(MemoryError), process_pool(1, None, "fork") as pool:
        pool.submit(fail_while_cleaning_up).result()


def test_a_broken_import_stays_our_bug_even_where_memory_is_short(tmp_path):
    missing = "sys.modules['fabricdesign.report.design_result'] = None"
    result = run_squeezed(30, "review", intent_file(tmp_path), prepare=missing)
    assert result.returncode == 3
    assert "ModuleNotFoundError" in result.stderr
    assert "ran out of memory" not in result.stderr


@pytest.mark.parametrize(
    "error",
    [ImportError("a.so: failed to map segment from shared object"), RuntimeError("can't start new thread")],
    ids=["a folder mounted noexec", "a limit on threads"],
)
def test_the_same_words_with_memory_to_spare_have_another_cause(error):
    assert not is_out_of_memory(error)


def test_the_cause_is_found_inside_a_librarys_own_error():
    wrapper = ImportError("numpy failed")
    wrapper.__cause__ = OSError(errno.ENOMEM, "Cannot allocate memory")
    assert is_out_of_memory(wrapper)
    wrapper.__cause__ = wrapper
    assert not is_out_of_memory(wrapper)
