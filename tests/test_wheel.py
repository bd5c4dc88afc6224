import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, run

# The present environment supplies the dependencies; PYTHONPATH puts the wheel's copy before the checkout.
SCRIPT = """
import sys
from pathlib import Path
from fabricdesign.cli import app
from fabricdesign.resources import shipped_folder

assert shipped_folder("templates") == Path("site/fabricdesign/templates").resolve(), shipped_folder("templates")
for command in ("init", "init pod.yaml --example inference-64", "build pod.yaml -o installed"):
    assert not app(command.split(), standalone_mode=False), command
"""


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
def test_an_installed_wheel_builds_what_the_checkout_builds(tmp_path):
    pytest.importorskip("build.__main__")
    isolation = ["--no-isolation"] if find_spec("hatchling") else []
    python("-m", "build", "--wheel", *isolation, "--outdir", tmp_path, ROOT, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target", tmp_path / "site", wheel)
    python("-c", SCRIPT, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path.resolve() / "site")})

    run("build", ROOT / "designs/inference-64.yaml", "-o", tmp_path / "checkout")
    assert (tmp_path / "installed/manifest.json").read_text() == (tmp_path / "checkout/manifest.json").read_text()
    assert (tmp_path / "site/fabricdesign/py.typed").is_file()
