"""Compares one switch with its planned config, both read by the same reader."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fabricdesign.audit.configs.differences import Comparison, Difference
from fabricdesign.audit.configs.ports import compare_ports
from fabricdesign.audit.configs.routing import compare_routing
from fabricdesign.audit.configs.statements.comparison import compare_statements, differ_only_in_site_lines
from fabricdesign.importers.names import device_key
from fabricdesign.running.dialects import reader
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import RunningSwitch


class _Platform(NamedTuple):
    reader: str
    title: str
    files: tuple[str, ...]
    """Its files in a bundle that a reader takes, the main one first."""


# SONiC comes before FRR, since both have an frr.conf.
_PLATFORMS = (
    _Platform("sonic", "SONiC", ("config_db.json", "frr.conf")),
    _Platform("frr", "FRR", ("frr.conf", "interfaces.sh")),
    _Platform("nvue", "Cumulus Linux", ("startup.yaml",)),
    _Platform("eos", "EOS", ("startup-config",)),
    _Platform("junos", "Junos", ("junos.set",)),
)
_TITLES = {platform.reader: platform.title for platform in _PLATFORMS} | {"nxos": "NX-OS"}


class SwitchOutcome(NamedTuple):
    """What came of one switch."""

    comparison: Comparison
    is_compared: bool


def compare_switch(
    name: str, planned_files: Mapping[str, str], found: RunningSwitch, found_texts: Sequence[ConfigText]
) -> SwitchOutcome:
    """Compare a running config with the files that the design renders for its switch."""
    platform = next(platform for platform in _PLATFORMS if platform.files[0] in planned_files)
    found_reader = found.dialect.removesuffix("-set")
    if found_reader != platform.reader:
        return _of_another_os(Comparison(replace(found, name=name), found), platform, len(found_texts))

    texts = [ConfigText(f"configs/{name}/{file}", planned_files[file], name) for file in platform.files]
    is_same = [text.text for text in texts] == [text.text for text in found_texts]
    if is_same or differ_only_in_site_lines(texts, found_texts, found):
        return SwitchOutcome(Comparison(replace(found, name=name), found), is_compared=True)
    lacks_script = platform.reader == "frr" and len(found_texts) == 1
    if lacks_script:
        del texts[1:]
    planned = replace(reader(platform.reader).read(*texts), name=name)
    comparison = Comparison(planned, found)
    if lacks_script:
        comparison.note_unknown("MTUs, ports' VRFs and tunnels: interfaces.sh was not given", found.place)
    if not found.is_whole:
        comparison.note_unknown("all that the config leaves out: it is only a part of one", found.place)
    if device_key(found.name) != device_key(name):
        comparison.differences.append(
            Difference(setting="host name", planned=name, found=found.name, place=found.place)
        )
    compare_ports(comparison)
    compare_routing(comparison)
    compare_statements(comparison, texts, found_texts)
    return SwitchOutcome(comparison, is_compared=True)


def _of_another_os(comparison: Comparison, platform: _Platform, file_count: int) -> SwitchOutcome:
    """Report the OS and nothing more, since ports' names and defaults don't carry over."""
    found = comparison.found
    if found.dialect == "frr" and file_count == 1 and platform.reader in ("sonic", "nvue"):
        what = f"the whole switch: FRR's config is only a part of {platform.title}'s; give its {platform.files[0]}"
        comparison.note_unknown(what, found.place)
        return SwitchOutcome(comparison, is_compared=False)
    title = _TITLES[found.dialect.removesuffix("-set")]
    comparison.differences.append(Difference(setting="OS", planned=platform.title, found=title, place=found.place))
    comparison.note_unknown("all its settings: it runs another OS than planned", found.place)
    return SwitchOutcome(comparison, is_compared=True)
