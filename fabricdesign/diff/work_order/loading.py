"""Says how each switch takes a step's config: the command, and whether it needs an outage."""

from __future__ import annotations

import json
from collections.abc import Mapping, Set
from dataclasses import field

from fabricdesign.configs.platforms.sonic.live_change import NotLiveError, check_tables, frr_commands, interrupted_ports
from fabricdesign.records import dataclass
from fabricdesign.units import some

_PORTS_SHOWN = 16
# Each OS's load script, as it is run on a switch that carries traffic. These three apply only the difference.
_LIVE_COMMANDS = {
    "cumulus": "sudo bash load.sh --live {folder}/startup.yaml",
    "eos": "bash bash /mnt/flash/load.sh /mnt/flash/{folder}/startup-config",
    "junos": "sh load.sh {folder}/junos.set",
}
_RESTARTING_COMMANDS = {"sonic": "sudo bash load.sh {folder}", "frr": "sudo sh load.sh {folder}"}


@dataclass(frozen=True, kw_only=True)
class Loading:
    """How one switch takes one config."""

    instruction: str
    files: dict[str, str] = field(default_factory=dict)
    """What the command reads besides the config, by path in the work order."""
    restart_reason: str | None = None
    """Why the whole switch stops forwarding, if it does."""
    interrupted_ports: tuple[str, ...] = ()
    """The ports that keep their link but must be shut for the load, where the others stay up."""

    def outage(self, ports_in_service: Set[str]) -> str | None:
        """Say what traffic loses, if anything."""
        if self.restart_reason and ports_in_service:
            return f"It stops forwarding while it loads its config, since {self.restart_reason}."
        if ports := [port for port in self.interrupted_ports if port in ports_in_service]:
            return f"These ports go down while it loads its config: {some(ports, _PORTS_SHOWN)}."
        return None


def loading(
    nos: str, folder: str, before: Mapping[str, str], after: Mapping[str, str], standing_ports: Set[str]
) -> Loading:
    """Plan the load of the files in `folder`. `before` and `after` hold the switch's files by name.

    `standing_ports` are those that no other task of the step shuts.
    """
    if nos in _LIVE_COMMANDS:
        return Loading(instruction=f"Run: {_LIVE_COMMANDS[nos].format(folder=folder)}")
    restart = f"Run: {_RESTARTING_COMMANDS[nos].format(folder=folder)}"
    if nos == "frr":
        return Loading(instruction=restart, restart_reason="plain FRR's load script reboots")
    if before.keys() != after.keys():
        return Loading(instruction=restart, restart_reason="it runs no config of this tool's")
    try:
        old_tables = json.loads(before["config_db.json"])
        new_tables = json.loads(after["config_db.json"])
        check_tables(old_tables, new_tables)
        frr_commands(before["frr.conf"], after["frr.conf"], before["frr.conf"])
    except NotLiveError as error:
        return Loading(instruction=restart, restart_reason=str(error))

    step_folder, purpose, switch = folder.split("/")
    earlier_folder = f"{step_folder}/before-{purpose}/{switch}"
    instruction = f"Run: sudo bash load.sh --live {earlier_folder} {folder}"
    ports = tuple(port for port in interrupted_ports(old_tables, new_tables) if port in standing_ports)
    if ports:
        instruction = f"Drain and shut {', '.join(ports)} first, and bring them back afterward. {instruction}"
    files = {f"{earlier_folder}/{name}": text for name, text in before.items()}
    return Loading(instruction=instruction, files=files, interrupted_ports=ports)
