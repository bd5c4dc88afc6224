"""Chooses the lab that suits a design, and what it is to boot."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from fabricdesign.errors import InputError
from fabricdesign.exports.infiniband import subnet_folder
from fabricdesign.lab import ethernet, infiniband
from fabricdesign.lab.outcome import LabOutcome, Progress
from fabricdesign.lab.sandbox import LabError, require
from fabricdesign.model import Design

_BUILD_AGAIN = "build it again from this intent, or leave the option out"


def require_programs(protocol: str) -> None:
    require((infiniband if protocol == "infiniband" else ethernet).PROGRAMS)


def _read(bundle: Path, folder: str, names: Sequence[str]) -> dict[str, str]:
    """By path within the folder."""
    texts = {}
    for path in (path for name in names for path in (bundle / folder).rglob(name)):
        try:
            texts[str(path.relative_to(bundle / folder))] = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError.at((), f"can't be read: {error}", "save it as UTF-8 text", str(path)) from None
    if not texts:
        message = f"{bundle / folder} holds no {' or '.join(names)}"
        raise InputError.at(("--bundle",), message, "name this design's bundle, or leave the option out")
    return texts


def _routing_configs(design: Design, bundle: Path) -> dict[str, str]:
    texts = {Path(path).parent.name: text for path, text in _read(bundle, "configs", ["frr.conf"]).items()}
    held = (switch.name for switch in design.fabric.switches if switch.nos in ("sonic", "frr"))
    if missing := [name for name in held if name not in texts]:
        message = f"{bundle} has no frr.conf for {missing[0]}"
        raise InputError.at(("--bundle",), message, _BUILD_AGAIN)
    return texts


def _subnet_settings(design: Design, bundle: Path) -> dict[str, str]:
    texts = _read(bundle, "exports/infiniband", infiniband.SETTINGS)
    held = (subnet_folder(design, n) + name for n in range(design.fabric.total_planes) for name in infiniband.SETTINGS)
    if missing := [path for path in held if path not in texts]:
        raise InputError.at(("--bundle",), f"{bundle} has no exports/infiniband/{missing[0]}", _BUILD_AGAIN)
    return texts


def boot(
    design: Design, progress: Progress, bundle: Path | None = None, most_switches: int | None = None
) -> LabOutcome:
    """With a bundle, its files as they are now stand in for those that we would write."""
    try:
        if design.fabric.protocol == "infiniband":
            settings = _subnet_settings(design, bundle) if bundle else None
            return infiniband.infiniband_lab(design, progress, settings, most_switches)
        configs = _routing_configs(design, bundle) if bundle else None
        return ethernet.ethernet_lab(design, progress, configs, most_switches)
    except LabError as error:
        fix = "check that the kernel has veth, bridges and VXLAN, and that the programs are Debian's"
        raise InputError.at((), f"the lab could not be set up: {error}", fix) from None
