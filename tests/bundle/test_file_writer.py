import errno
import os
import signal

import pytest
from support import design

import fabricdesign
from fabricdesign.bundle import bundle_files
from fabricdesign.bundle.file_writer import FileBatches, write_files
from fabricdesign.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def cores(monkeypatch):
    return lambda count: monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(count))


@pytest.mark.slow
def test_the_files_are_the_same_on_any_number_of_cores(tmp_path, cores):
    review = fabricdesign.review(design(gpus=256, management=True))
    alone = write_files(tmp_path / "alone", list(bundle_files(review)))
    for count in (1, 3):
        cores(count)
        assert write_files(tmp_path / str(count), FileBatches(bundle_files(review).batches, True)) == alone
        assert all(
            (tmp_path / str(count) / name).read_bytes() == (tmp_path / "alone" / name).read_bytes() for name in alone
        )


def raising(error):
    raise error


@pytest.mark.parametrize(
    ("mishap", "raised", "text"),
    [
        (lambda: raising(OSError(errno.ENOSPC, "No space left on device")), OSError, "No space"),
        (lambda: raising(InputError.at(("configs",), "broken", "fix it")), InputError, "configs: broken"),
        (lambda: 1 / 0, ZeroDivisionError, "division"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), OSError, "was killed"),
    ],
)
def test_what_goes_wrong_in_another_process_is_raised_in_ours(tmp_path, cores, mishap, raised, text):
    reading, writing = os.pipe()

    def waiting():
        yield "first", os.read(reading, 1)

    def failing():
        os.write(writing, b"x")
        yield "second", mishap()

    cores(2)
    with pytest.raises(raised, match=text):
        write_files(tmp_path, FileBatches([waiting(), failing()], True))
