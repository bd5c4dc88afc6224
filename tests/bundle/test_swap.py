import errno
import os
from pathlib import Path

import pytest

from fabricdesign.bundle import swap, write_bundle
from fabricdesign.errors import InputError

HEAD = {"version": 1, "intent": {}}
OLD = [("links.csv", "old"), ("configs/leaf1/frr.conf", "old"), ("configs/leaf2/frr.conf", "old")]
NEW = [("links.csv", "new"), ("configs/leaf1/frr.conf", "new"), ("bom.csv", "new")]


def tree(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.fixture(params=["exchange", "two renames"])
def out(request, tmp_path, monkeypatch):
    if request.param == "two renames":
        monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    write_bundle(tmp_path / "out", HEAD, OLD)
    return tmp_path / "out"


def failing(error):
    yield NEW[0]
    raise error


def test_a_rebuild_equals_a_first_build(out, tmp_path):
    write_bundle(out, HEAD, NEW)
    assert list(tmp_path.iterdir()) == [out]
    write_bundle(tmp_path / "fresh", HEAD, NEW)
    assert tree(out) == tree(tmp_path / "fresh")


@pytest.mark.parametrize("name", ["out", "new"])
@pytest.mark.parametrize(
    ("error", "raised"), [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_midway_changes_nothing(out, tmp_path, name, error, raised):
    before = tree(tmp_path)
    with pytest.raises(raised):
        write_bundle(tmp_path / name, HEAD, failing(error))
    assert tree(tmp_path) == before


def test_a_failed_swap_puts_the_old_bundle_back(out, tmp_path, monkeypatch):
    def rename(self, target):
        if self.name == "new":
            raise OSError(errno.EIO, "I/O error")
        os.rename(self, target)  # noqa: PTH104

    before = tree(tmp_path)
    monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(InputError, match="I/O error"):
        write_bundle(out, HEAD, NEW)
    assert tree(tmp_path) == before


def test_the_users_files_links_and_folders_are_kept(out, tmp_path):
    (out / "configs/leaf2/notes.txt").write_text("mine")
    (out / "configs/leaf2").chmod(0o555)
    (out / "private").mkdir(mode=0o700)
    (out / "link").symlink_to("nowhere")
    write_bundle(out, HEAD, NEW, overwrite_edits=True)
    assert tree(out / "configs/leaf2") == {"notes.txt": "mine"}
    assert (out / "private").stat().st_mode & 0o777 == 0o700
    assert (out / "link").readlink() == Path("nowhere")
    assert list(tmp_path.iterdir()) == [out]
    (out / "configs/leaf2").chmod(0o755)


def test_a_file_saved_during_the_build_is_kept(out):
    def files():
        (out / "notes.txt").write_text("mine")
        yield from NEW

    write_bundle(out, HEAD, files())
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("mine", ["bom.csv", "bom.csv/inside", "hosts"])
def test_not_even_force_overwrites_a_users_file(out, tmp_path, mine):
    (out / mine).parent.mkdir(exist_ok=True)
    (out / mine).write_text("mine")
    before = tree(tmp_path)
    with pytest.raises(InputError, match="in the way"):
        write_bundle(out, HEAD, [*NEW, ("hosts/server1", "new")], overwrite_edits=True)
    assert tree(tmp_path) == before


def test_a_folder_that_cannot_be_listed_stops_the_build(out, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("private"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path)

    (out / "private").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)  # A mode would not stop root.
    with pytest.raises(InputError, match="private: can't be read"):
        write_bundle(out, HEAD, NEW)
    assert (out / "links.csv").read_text() == "old"


@pytest.mark.parametrize(("target", "said"), [(".", "is not a bundle"), ("manifest.json", "is a file")])
def test_what_is_not_a_bundle_is_left_alone(tmp_path, target, said):
    (tmp_path / "manifest.json").write_text('{"name": "some web app"}')
    with pytest.raises(InputError, match=said):
        write_bundle(tmp_path / target, HEAD, NEW, overwrite_edits=True)
    assert tree(tmp_path) == {"manifest.json": '{"name": "some web app"}'}


def test_a_link_to_the_bundle_stays_a_link(out, tmp_path):
    (tmp_path / "latest").symlink_to(out)
    write_bundle(tmp_path / "latest", HEAD, NEW)
    assert (tmp_path / "latest").is_symlink()
    assert (out / "links.csv").read_text() == "new"
