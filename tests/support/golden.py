"""Golden files: configs and error messages as they were last accepted. Run as a module, it renews them.

They show a change as a diff, for review. That the output is right is for the other tests to show.
"""

import shutil
from contextlib import chdir

import fabricdesign
from fabricdesign.configs import render_configs
from fabricdesign.configs.hosts.files import host_files
from support import ROOT, run

GOLDEN = ROOT / "tests/golden"
CONFIG_INTENTS = sorted(GOLDEN.glob("configs/*.yaml"))
BAD_INTENTS = sorted(GOLDEN.glob("errors/*.yaml"))
SWITCHES = {"leaf001", "spine001"}


def rendered_configs(intent):
    """Render a leaf and a spine. Servers get the same files under every OS, so one intent stands for all."""
    design = fabricdesign.load(intent)
    files = {f"{switch}/{name}": text for switch, name, text in render_configs(design, SWITCHES)}
    if intent.stem == "frr":
        files |= {f"hosts/{name}": text for name, text in host_files(design)}
    return files


def stored_configs(intent):
    folder = intent.with_suffix("")
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def printed_error(intent):
    with chdir(intent.parent):
        result = run("review", intent.name)
    assert result.exit_code == 2, f"{intent.name} is not refused as bad input"
    return result.stderr


def renew():
    for intent in CONFIG_INTENTS:
        folder = intent.with_suffix("")
        shutil.rmtree(folder, ignore_errors=True)
        for name, text in rendered_configs(intent).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    for intent in BAD_INTENTS:
        intent.with_suffix(".txt").write_text(printed_error(intent), encoding="utf-8")


if __name__ == "__main__":
    from fabricdesign.cli import progress

    progress._QUIET_S = 3600  # Standard error must not depend on how fast this machine is.
    renew()
