"""EOS's QoS: the switch's maps and profiles, and what they and a port's own lines make of that port."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from functools import lru_cache
from typing import Any

from fabricdesign.records import dataclass
from fabricdesign.running.model.qos import PortQos, TrafficClass
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.classifiers import ALL_DSCPS, Classification, Classifiers
from fabricdesign.running.readers.blocks.interfaces import Interface, link_pause
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.settings import (
    Mark,
    Meaning,
    Settings,
    apply,
    unless_negated,
    value_of,
    with_value,
)
from fabricdesign.running.readers.blocks.statements import Statement
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.eos import defaults
from fabricdesign.running.readers.eos.ports import read_port_line

_CLASSES = range(8)
_NOT_OVERRIDES = ("qos profile", "qos queue command")


@dataclass
class Qos:
    """A switch's QoS."""

    notes: Notes
    classifiers: Classifiers
    settings: Settings = field(default_factory=dict)
    """The maps, and the other settings of the whole switch."""
    profiles: dict[str, Interface] = field(default_factory=dict)
    first_map_line: int = 0
    has_all_maps: bool = False
    has_all_settings: bool = False

    def read_profile(self, line: Line, name: str, is_complete: bool) -> None:
        self.notes.define("qos profile", name, line)
        if line.statement.is_negated:
            self.profiles.pop(name, None)
            return
        profile = self.profiles.setdefault(name, Interface(name, "other", line.number))
        profile.is_complete = is_complete
        for child in line.children:
            read_port_line(self.notes, profile.settings, child)

    def read_global(self, line: Line, is_complete: bool) -> None:
        """Read a top-level `qos` or `priority-flow-control` line."""
        if line.statement.words[:2] == ("qos", "map"):
            self.first_map_line = self.first_map_line or line.number
            self.has_all_maps = is_complete
        try:
            meaning = _global_meaning(line.statement)
        except ValueError:
            meaning = _doubts(line.statement)
        apply(self.settings, meaning, line, self.notes)

    def note_reversed_maps(self) -> None:
        """Note each map for rewriting that does nothing, and seems meant to classify."""
        if value_of(self.settings, "rewrite dscp"):
            return
        for traffic_class in _CLASSES:
            dscp = self.settings.get(f"class {traffic_class} dscp")
            actual = dscp and self._class_of_dscp(dscp.value, dscp.line)
            if dscp and actual and actual.is_default and actual.value != str(traffic_class):
                message = (
                    f"`qos map traffic-class {traffic_class} to dscp {dscp.value}` is the map for rewriting, and "
                    f"classifies nothing: DSCP {dscp.value} stays in traffic class {actual.value}"
                )
                fix = f"to classify, add `qos map dscp {dscp.value} to traffic-class {traffic_class}`"
                self.notes.slip(dscp.line, message, fix, is_certain=False, kind="map-direction")

    def refer(self, settings: Settings) -> None:
        for key, kind in (("qos profile", "qos profile"), ("qos policy", "policy-map")):
            if name := settings.get(key):
                self.notes.refer(kind, name.value, name.line)

    def resolve(self, port: Interface) -> PortQos:
        """Lay a port's own lines over its profile's, and follow the maps."""
        self.refer(port.settings)
        profile_name = value_of(port.settings, "qos profile", "")
        profile = self.profiles.get(profile_name)
        settings = port.settings
        number = port.number
        is_complete = port.is_complete
        if profile:
            settings = profile.settings | settings
            number = profile.number
            is_complete = is_complete and profile.is_complete
        elif "qos profile" in settings:
            is_complete = is_complete and bool(profile_name) and self.has_all_settings
        else:
            is_complete = is_complete and self.has_all_settings
        view = _PortView(self.notes, settings, number, is_complete)

        trust = self._trust(view)
        policy = Classification({}, {}, None)
        if "qos policy" in settings:
            unknown = Classification(dict.fromkeys(ALL_DSCPS), dict.fromkeys(_CLASSES), None)
            policy = self.classifiers.classify(value_of(settings, "qos policy", "")) or unknown
        trusted_dscps = ALL_DSCPS if trust and trust.value == "dscp" else frozenset()
        by_dscp = {dscp: policy.otherwise or self._class_of_dscp(dscp, number) for dscp in ALL_DSCPS}
        by_cos = {cos: policy.otherwise or self._class_of_cos(cos, number) for cos in _CLASSES}
        if policy.by_dscp and not trusted_dscps:
            # A policy map classifies by DSCP whatever the port trusts.
            sources = [source for source in policy.by_dscp.values() if source]
            trust = with_value(sources[0], "dscp") if sources else None
            by_dscp = dict.fromkeys(ALL_DSCPS, policy.otherwise)
        paused = self._paused_priorities(view)
        return PortQos(
            trust=trust,
            class_by_dscp={dscp: name for dscp, name in (by_dscp | dict(policy.by_dscp)).items() if name},
            class_by_cos={cos: name for cos, name in (by_cos | dict(policy.by_cos)).items() if name},
            untrusted_class=by_cos[value_of(settings, "qos cos", 0)] if is_complete else None,
            classes={str(name): self._traffic_class(name, view, paused) for name in _CLASSES},
            sends_pause=paused,
            obeys_pause=paused,
            link_pause=link_pause(settings),
            watchdog=self._watchdog(view),
            names=self._names(port, settings, profile, policy),
        )

    def _names(
        self, port: Interface, settings: Settings, profile: Interface | None, policy: Classification
    ) -> dict[str, str]:
        names = {key: "on the port" for key in port.settings if key.startswith("qos") and key not in _NOT_OVERRIDES}
        names["profile"] = profile.name if profile else ""
        commands = [value_of(other.settings, "qos queue command") for other in self.profiles.values()]
        names["queue command"] = value_of(settings, "qos queue command") or next(filter(None, commands), "")
        names["policy dscps"] = " ".join(map(str, ALL_DSCPS if policy.otherwise else policy.by_dscp))
        if value_of(settings, "qos watchdog") is False:
            names["watchdog off"] = "on the port or in its profile"
        for key in ("pfc off", "watchdog timeout"):
            if self.settings.get(key):
                names[key] = "on the switch"
        return names

    def _map(self, key: str, default: int, number: int) -> Value[int] | None:
        if key in self.settings or not (self.has_all_maps or self.has_all_settings):
            return self.settings.get(key)
        return self.notes.default(default, self.first_map_line or number)

    def _class_of_dscp(self, dscp: int, number: int) -> Value[str] | None:
        found = self._map(f"dscp {dscp}", defaults.CLASS_BY_COS[dscp // 8], number)
        return with_value(found, str(found.value)) if found else None

    def _class_of_cos(self, cos: int, number: int) -> Value[str] | None:
        found = self._map(f"cos {cos}", defaults.CLASS_BY_COS[cos], number)
        return with_value(found, str(found.value)) if found else None

    def _trust(self, view: _PortView) -> Value[Any] | None:
        is_bridged = value_of(view.settings, "switchport")
        if is_bridged is None:
            return view.settings.get("qos trust")
        return view.get("qos trust", defaults.BRIDGED_TRUST if is_bridged else defaults.ROUTED_TRUST)

    def _paused_priorities(self, view: _PortView) -> Value[frozenset[int]] | None:
        if "qos pfc doubt" in view.settings or "pfc doubt" in self.settings:
            return None
        if all_off := self.settings.get("pfc off"):
            return with_value(all_off, frozenset())
        is_on = view.get("qos pfc", False)
        if is_on is None:
            return None
        no_drop = {cos: setting for cos in _CLASSES if (setting := view.settings.get(f"qos no-drop {cos}"))}
        no_drop = {cos: setting for cos, setting in no_drop.items() if setting.value}
        if is_on.value and no_drop:
            return with_value(no_drop[min(no_drop)], frozenset(no_drop))
        if is_on.value and not view.is_complete:
            return None
        return with_value(is_on, frozenset())

    def _watchdog(self, view: _PortView) -> Value[bool] | None:
        """Tell whether the watchdog runs: it takes a timeout, and then watches each port that does not opt out."""
        on_port = view.get("qos watchdog", True)
        if on_port is None or not on_port.value:
            return on_port
        timeout = view.settings.get("qos watchdog timer") or self.settings.get("watchdog timeout")
        if timeout:
            return timeout
        if self.has_all_settings and "watchdog timeout" not in self.settings:
            return self.notes.default(False, view.number)
        return None

    def _priority(self, name: int, number: int) -> Value[int] | None:
        """Find the PFC priority of a class: the CoS that leads to it, or of several, the one that it leads back to."""
        classes = {cos: self._class_of_cos(cos, number) for cos in _CLASSES}
        candidates = {cos: found for cos, found in classes.items() if found and found.value == str(name)}
        outgoing = self._map(f"class {name} cos", defaults.CLASS_BY_COS[name], number)
        if outgoing and outgoing.value in candidates:
            return with_value(candidates[outgoing.value], outgoing.value)
        if len(candidates) == 1 and outgoing and outgoing.is_default:
            [(cos, found)] = candidates.items()
            return with_value(found, cos)
        return None

    def _traffic_class(self, name: int, view: _PortView, paused: Value[frozenset[int]] | None) -> TrafficClass:
        priority = self._priority(name, view.number)
        no_drop = None
        if paused and not paused.value:
            no_drop = with_value(paused, False)
        elif paused and priority:
            no_drop = with_value(paused, priority.value in paused.value)
        queue = self._map(f"class {name} queue", name, view.number)
        if queue is None:
            return TrafficClass(priority=priority, no_drop=no_drop)
        ecn = view.get(f"qos ecn {queue.value}", None)
        if ecn and ecn.value is None and "global ecn" in self.settings:
            ecn = None
        return TrafficClass(
            priority=priority,
            queue=queue,
            no_drop=no_drop,
            strict=view.strict(queue.value),
            ecn=ecn,
            weight=view.get(f"qos weight {queue.value}", None),
            shaped=view.settings.get(f"qos shaped {queue.value}"),
        )


@dataclass(frozen=True)
class _PortView:
    """A port's settings over its profile's."""

    notes: Notes
    settings: Settings
    number: int
    """The line at which defaults are placed."""
    is_complete: bool

    def get(self, key: str, default: object) -> Value[Any] | None:
        return self.settings.get(key, self.notes.default(default, self.number) if self.is_complete else None)

    def strict(self, queue: int) -> Value[bool] | None:
        """Tell whether a queue is strict. All are until `no priority`, which may also make those below round robin."""
        for higher in _CLASSES[queue:]:
            setting = self.settings.get(f"qos strict {higher}")
            if setting and not setting.value:
                return setting if higher == queue else None
        return self.get(f"qos strict {queue}", True)


@lru_cache(maxsize=256)
def _global_meaning(statement: Statement) -> Meaning:
    match statement.words:
        case ("qos", "map", *rest):
            return _map_meaning(statement, rest)
        case ("qos", "rewrite", "dscp"):
            return {"rewrite dscp": unless_negated(statement, True)}
        case ("qos", "rewrite", "cos") | ("qos", "random-detect", "ecn", "allow", *_):
            return {}
        case ("qos", "random-detect", "ecn", "global-buffer", *_):
            return {"global ecn": unless_negated(statement, Mark.UNKNOWN)}
        case ("priority-flow-control", "all", "off"):
            return {"pfc off": unless_negated(statement, True)}
        case ("priority-flow-control", "pause", "watchdog", "default", "timeout", *seconds):
            is_on = not statement.is_negated and float("".join(seconds)) > 0
            return {"watchdog timeout": True if is_on else Mark.DEFAULT}
        case ("priority-flow-control", "pause", "watchdog", "default" | "action" | "override" | "hardware", *_):
            return {}
    raise ValueError


def _map_meaning(statement: Statement, terms: Sequence[str]) -> Meaning:
    if statement.is_negated and "to" not in terms:
        terms = [*terms, "to", "traffic-class", "0"]
    split = terms.index("to")
    match terms[:split], terms[split + 1 :]:
        case ["dscp", *listed], ["traffic-class", target, *_]:
            keys = [f"dscp {dscp}" for dscp in words.dscps(listed)]
        case ["cos", *listed], ["traffic-class", target, *_]:
            keys = [f"cos {cos}" for cos in words.numbers(listed, 7)]
        case ["traffic-class", *listed], ["dscp", target]:
            dscp = unless_negated(statement, words.dscps([target])[0])
            return {f"class {name} dscp": dscp for name in words.numbers(listed, 7)}
        case ["traffic-class", *listed], ["cos", target]:
            keys = [f"class {name} cos" for name in words.numbers(listed, 7)]
        case ["traffic-class", *listed], ["tx-queue" | "uc-tx-queue", target]:
            keys = [f"class {name} queue" for name in words.numbers(listed, 7)]
        case (["exp", *_], _) | (_, ["exp" | "mc-tx-queue", _]):
            return {}
        case _:
            raise ValueError
    return dict.fromkeys(keys, unless_negated(statement, words.number(target, 7)))


def _doubts(statement: Statement) -> Meaning:
    """Give what is unknown after a top-level line that we could not read."""
    match statement.words:
        case ("qos", "map", "cos", *_):
            keys = [f"cos {cos}" for cos in _CLASSES]
        case ("qos", "map", "traffic-class", *_):
            keys = [f"class {name} {part}" for name in _CLASSES for part in ("cos", "queue")]
        case ("qos", "map", *_):
            keys = [f"dscp {dscp}" for dscp in ALL_DSCPS]
        case ("priority-flow-control", "pause", *_):
            keys = ["watchdog timeout"]
        case ("priority-flow-control", *_):
            keys = ["pfc doubt"]
        case _:
            keys = ["other"]
    return dict.fromkeys(keys, Mark.UNKNOWN)
