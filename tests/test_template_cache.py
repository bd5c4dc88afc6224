import errno
import tempfile

import jinja2
import pytest

from fabricdesign.template_cache import compiled_template_cache

SOURCE = "{% if port %}\n{{ port }}\n{% endif %}\n"


@pytest.fixture(autouse=True)
def temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def rendered(source=SOURCE, *, cached=True, **options):
    cache = compiled_template_cache() if cached else None
    environment = jinja2.Environment(loader=jinja2.DictLoader({"port.j2": source}), bytecode_cache=cache, **options)
    return environment.get_template("port.j2").render(port="<swp1>")


def test_a_second_run_compiles_nothing(monkeypatch):
    first = rendered()
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert rendered() == first


@pytest.mark.parametrize(
    "change",
    [{"source": SOURCE + "!"}, {"trim_blocks": True}, {"keep_trailing_newline": True}, {"autoescape": True}],
    ids=lambda change: next(iter(change)),
)
def test_another_source_or_setting_is_compiled_again(change):
    assert rendered() != rendered(**change) == rendered(**change, cached=False)


def test_a_full_disk_changes_nothing(monkeypatch, temporary_folder):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(jinja2.bccache.Bucket, "write_bytecode", refuse)
    assert rendered() == rendered(cached=False)
    assert [path for path in temporary_folder.rglob("*") if path.is_file()] == []


def test_a_folder_that_is_a_link_to_elsewhere_is_not_used(temporary_folder):
    rendered()
    (folder,) = temporary_folder.iterdir()
    folder.symlink_to(folder.rename(temporary_folder / "elsewhere"))
    assert compiled_template_cache() is None
