"""A copy of the package and its templates, for tests that add files to it as a contributor would."""

import os
import shutil
import subprocess
import sys

from support import ROOT


class PackageCopy:
    """The package, copied into a folder and run from there in a process of its own."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("fabricdesign", "templates"):
            shutil.copytree(ROOT / name, folder / name)

    def add(self, path, text):
        file = self.folder / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def run(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "fabricdesign", *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.folder), "COLUMNS": "200"},
            capture_output=True,
            text=True,
            check=False,
        )
