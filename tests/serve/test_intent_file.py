import pytest

from fabricdesign.errors import InputError
from fabricdesign.files.documents import read_text
from fabricdesign.serve.intent_file import ChangedOnDiskError, change_stamp, named_paths, read_saved, save

TEXT = "gpus: 8  # Zürich\nlink_speed: 400G\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_however_saved_keeps_its_text_and_line_ends(tmp_path, encoding, line_end):
    path = tmp_path / "intent.yaml"
    path.write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    saved = read_saved(path)
    assert saved.text == TEXT
    again = save(path, TEXT.replace("8", "16"), saved.version)
    assert path.read_bytes() == f"gpus: 16  # Zürich{line_end}link_speed: 400G{line_end}".encode()
    assert again == read_saved(path)


def test_saving_keeps_a_link_and_the_permissions_and_leaves_nothing_beside(tmp_path):
    real = tmp_path / "real.yaml"
    real.write_text(TEXT, encoding="utf-8")
    real.chmod(0o640)
    link = tmp_path / "intent.yaml"
    link.symlink_to(real)
    save(link, "gpus: 16\n", read_saved(link).version)
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "gpus: 16\n", 0o640)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["intent.yaml", "real.yaml"]


@pytest.mark.parametrize("existed", [True, False])
def test_an_outside_edit_is_never_overwritten(tmp_path, existed):
    path = tmp_path / "intent.yaml"
    if existed:
        path.write_text(TEXT, encoding="utf-8")
    version = read_saved(path).version
    path.write_text("gpus: 64\n")
    with pytest.raises(ChangedOnDiskError):
        save(path, "gpus: 16\n", version)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["gpus: 64\n"]


def test_a_folder_that_has_gone_is_reported(tmp_path):
    with pytest.raises(InputError, match="can't be written: No such file or directory\n  fix: download your text"):
        save(tmp_path / "gone" / "intent.yaml", TEXT, "")


def test_the_files_that_an_intent_names_are_watched(tmp_path):
    text = "catalog: [a.yaml, {switches: []}]\nprices: {file: p.csv}\nConfigs: {templates: ours}\nbaseline: ../old\n"
    paths = named_paths(read_text(text, str(tmp_path / "intent.yaml")))
    assert paths == [tmp_path / name for name in ("../old", "a.yaml", "ours", "p.csv")]

    template = tmp_path / "ours/eos/extra.j2"
    stamps = [change_stamp(tmp_path / "ours")]
    template.parent.mkdir(parents=True)
    for content in ("a", "ab"):
        template.write_text(content)
        stamps.append(change_stamp(tmp_path / "ours"))
    assert len(set(stamps)) == 3
    assert change_stamp(tmp_path / "ours") == stamps[-1]
