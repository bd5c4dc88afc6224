"""Finds the templates and example designs, installed or in a checkout."""

from importlib.resources import files
from pathlib import Path


def shipped_folder(name: str) -> Path:
    package = Path(str(files("fabricdesign")))
    # A wheel carries these folders inside the package; a checkout keeps them beside it.
    return package / name if (package / name).is_dir() else package.parent / name
