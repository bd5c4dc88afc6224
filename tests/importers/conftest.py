import pytest

from fabricdesign.importers import ImportOptions, read_discovered_topology


@pytest.fixture
def discover(tmp_path):
    """Give a function that reads one text as leaf1.txt, or several by file name, into a discovered topology."""

    def read(files, **options):
        files = {"leaf1.txt": files} if isinstance(files, str) else files
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return read_discovered_topology([tmp_path / name for name in files], ImportOptions(**options))

    return read
