"""SONiC's own models and FRR's own parser."""

import subprocess

from support import program, reference_module


def yang_errors(config):
    program("yanglint", "libyang2-tools")
    return reference_module("nos/sonic/validate.py").check(config)


def dry_run(text, folder):
    (folder / "vtysh.conf").touch()
    (folder / "frr.conf").write_text(text)
    command = [program("vtysh", "frr"), "--config_dir", folder, "-C", "-f", folder / "frr.conf"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr
