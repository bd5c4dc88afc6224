"""What a rule on running configs is given, and how it words a finding's place and fix."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from fabricdesign.checks.rule import Check, Rule
from fabricdesign.checks.subject import Subject, names_text
from fabricdesign.errors import Key, Problem
from fabricdesign.model import Severity
from fabricdesign.records import dataclass
from fabricdesign.running.dialects import fix_lines
from fabricdesign.running.model.changes import Change
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place
from fabricdesign.running.network import RunningNetwork

_CLOSING_COMMANDS = ("nv config apply", "sudo config save -y")
"""They put all the changes before them into effect, so one at the end is enough."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ConfigContext:
    """The switches under review, and what the user says of their NICs."""

    network: RunningNetwork
    roce_dscp: int | None = None
    cnp_dscp: int | None = None
    problems: tuple[Problem, ...] = ()
    """These and the next two are as in `ReadSwitches`."""
    notices: tuple[Problem, ...] = ()
    other_files: tuple[Path, ...] = ()

    def key(self, *gpu_key: str | int) -> Key:
        """Give no intent key, since there is no intent."""
        return ()


def config_rule(name: str, severity: Severity) -> Callable[[Check[ConfigContext]], Rule[ConfigContext]]:
    """Make a rule of a check that reads running configs."""

    def decorate(check: Check[ConfigContext]) -> Rule[ConfigContext]:
        return Rule(name=name, severity=severity, check=check, applies=lambda _: True, needs_intent=False)

    return decorate


def blamed(switch: RunningSwitch, place: Place, ports: Sequence[str] = ()) -> Subject:
    """Name the switch that is to change, with the ports concerned, at the line that is wrong."""
    text = f"{switch.name} {names_text(ports)}" if ports else switch.name
    return Subject(text, devices=(switch.name,), input_place=str(place))


def commands(switch: RunningSwitch, changes: Iterable[Change]) -> tuple[str, ...]:
    """Word some changes in a switch's dialect.

    A port's fix starts with what it shares with other ports, such as a profile, so the steps with which an earlier fix
    also started are left out. A step that follows a new one is kept, since the new one may have undone it.
    """
    lines: list[str] = []
    given: set[tuple[str, ...]] = set()
    for change in changes:
        so_far: tuple[str, ...] = ()
        for step in _steps(fix_lines(switch, change)):
            so_far += tuple(step)
            if so_far not in given:
                given.add(so_far)
                lines += step
    closing = dict.fromkeys(line for line in lines if line in _CLOSING_COMMANDS)
    return (*(line for line in lines if line not in closing), *closing)


def _steps(lines: Iterable[str]) -> list[list[str]]:
    """Split a fix into the parts that can be pasted alone: each a command, or a whole block with its `exit`."""
    steps: list[list[str]] = []
    for line in lines:
        if steps and line.startswith((" ", "exit")):
            steps[-1].append(line)
        else:
            steps.append([line])
    return steps
