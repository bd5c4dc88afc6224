"""The command line. Commands import what they need when they run, so that `--help` and `size` start fast."""

from fabricdesign.cli.commands import app


def main() -> None:
    app(prog_name="fabricdesign")
