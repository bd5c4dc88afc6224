"""The form above the intent's text: a control for each of the keys that architects change most."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from fabricdesign.catalog import Catalog, Part
from fabricdesign.catalog.generic import LINK_SPEEDS_GBPS
from fabricdesign.compiler.fixes.edits import typed_value
from fabricdesign.intent.default_switches import protocol_title, ranked_switches
from fabricdesign.records import dataclass
from fabricdesign.units import speed_text

_RATIOS = ("1:1", "1.5:1", "2:1", "3:1", "4:1", "7:1")
_LOAD_BALANCING_MODES = ("ecmp", "weighted", "adaptive", "flowlet", "spray")
_TRANSPORTS = {"roce": "RoCE", "infiniband": "InfiniBand"}


@dataclass(frozen=True, kw_only=True)
class Choice:
    """One entry of a control's list."""

    value: str | None
    """As it is typed. None leaves the key out."""
    label: str
    group: str = ""
    description: str = ""
    can_be_chosen: bool = True


@dataclass(frozen=True, kw_only=True)
class Control:
    """A key, with its value and the values to choose from."""

    key: tuple[str, ...]
    value: str | None
    choices: tuple[Choice, ...] = ()
    count: int | None = None
    """The number that a value such as `8k` stands for."""


def intent_controls(data: Any, catalog: Catalog, resolved: Mapping[str, Any]) -> dict[str, Control]:
    """Give each control by its name. `resolved` is the intent with its defaults, or empty where it is refused."""
    gpus = typed_value(data, ("gpus",))
    has_ratio_by_tier = isinstance(typed_value(data, ("oversubscription",)), Mapping)
    ratio_key = ("oversubscription", "leaf") if has_ratio_by_tier else ("oversubscription",)
    transports = [Choice(value=value, label=label) for value, label in _TRANSPORTS.items()]
    balancing_key = ("routing", "load_balancing")
    balancing_modes = _plain_choices(_LOAD_BALANCING_MODES)
    servers = [_part_choice(server, server.vendor or "") for server in catalog.servers.values()]
    switches = [_part_choice(switch, protocol_title(switch.protocol)) for switch in ranked_switches(catalog)]
    is_inherited = "frontend" in resolved and typed_value(data, ("frontend",)) is None
    no_frontend = Choice(value=None, label="as in the baseline" if is_inherited else "none")
    if typed_value(data, ("server_groups",)) or "server_groups" in resolved:
        server = Control(key=("server",), value="", choices=(_set_in_text("by group"),))
    else:
        server = _control(data, ("server",), [_default(data, resolved, "server"), *servers])
    return {
        "gpus": Control(key=("gpus",), value=gpus if isinstance(gpus, str) else "", count=resolved.get("gpus")),
        "ratio": _control(data, ratio_key, _plain_choices(_RATIOS)),
        "speed": _control(data, ("link_speed",), _plain_choices(map(speed_text, LINK_SPEEDS_GBPS))),
        "server": server,
        "switch": _control(data, ("switch",), [_default(data, resolved, "switch"), *switches]),
        "transport": _control(data, ("transport",), [_default(data, resolved, "transport"), *transports]),
        "balancing": _control(data, balancing_key, [_default(data, resolved, *balancing_key), *balancing_modes]),
        "frontend": _control(data, ("frontend",), [no_frontend, Choice(value="true", label="yes")]),
    }


def _control(data: Any, key: tuple[str, ...], choices: list[Choice]) -> Control:
    """Make a control whose choices include what the text says, whatever that is."""
    stated = typed_value(data, key)
    for choice in choices:
        if choice.value == (stated.lower() if isinstance(stated, str) else stated) or choice.value == stated:
            return Control(key=key, value=choice.value, choices=tuple(choices))
    if isinstance(stated, str):
        current = Choice(value=stated, label=stated)
    else:
        current = _set_in_text("not stated" if stated is None else "as in the text")
    return Control(key=key, value=current.value, choices=(current, *choices))


def _default(data: Any, resolved: Mapping[str, Any], *key: str) -> Choice:
    assumed = typed_value(resolved, key)
    if typed_value(data, key) is None and isinstance(assumed, str):
        return Choice(value=None, label=f"default: {_TRANSPORTS.get(assumed, assumed)}")
    return Choice(value=None, label="default")


def _set_in_text(label: str) -> Choice:
    return Choice(value="", label=label, can_be_chosen=False)


def _plain_choices(values: Iterable[str]) -> list[Choice]:
    return [Choice(value=value, label=value) for value in values]


def _part_choice(part: Part, group: str) -> Choice:
    return Choice(value=part.id, label=part.id, group=group, description=part.description)
