"""Works out a port's QoS: the RoCE mode's values, the global profiles over those, and the port's own in their place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from fabricdesign.running.model.qos import Depth, Ecn, PortQos, TrafficClass
from fabricdesign.running.model.switch import Slip
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.nvue import defaults
from fabricdesign.running.readers.nvue.defaults import GLOBAL_PROFILE, PRIORITIES, QosMode
from fabricdesign.running.readers.nvue.tree import Section, Tree

T = TypeVar("T")
_ClassMap = dict[int, Value[str]]
_KINDS = ("mapping", "pfc", "congestion-control", "egress-scheduler", "remark", "link-pause")
_PROFILE_KEYS = tuple(f"qos {kind} profile" for kind in _KINDS)
_UNKNOWN_PROFILE = ""
_UNKNOWN_ECN = Ecn(None, None, None)
_NOTHING = Section(0)


class _Profile(NamedTuple):
    section: Section
    is_global: bool


class _Pauses(NamedTuple):
    sends: Value[frozenset[int]] | None = None
    obeys: Value[frozenset[int]] | None = None


class QosReader:
    """Gives the QoS of one switch's ports. A class is a switch priority, which is also its PFC priority."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._shared: dict[tuple[object, ...], PortQos] = {}
        self._maps: dict[_Profile | None, tuple[_ClassMap, _ClassMap]] = {}
        self._queueing: dict[tuple[_Profile | None, ...], list[TrafficClass]] = {}
        self._mode: QosMode | None = None
        self._mode_name = ""
        self._mode_line = 1
        self._read_mode()
        self._has_lossless_pool = self._find_lossless_pool()
        self._remarking_acls = {
            name
            for name, acl in tree.root.table("acl").items()
            if any(rule.feature("action set") for rule in acl.table("rule").values())
        }

    def _read_mode(self) -> None:
        tree = self._tree
        roce = tree.root.running("qos roce")
        if tree.unknown_keys & {"qos", "qos roce"}:
            return
        if roce is None:
            self._mode = defaults.WITHOUT_ROCE if tree.is_whole else None
            self._mode_line = (tree.root.feature("qos roce") or tree.root).line
        elif not roce.is_garbled("mode") and not roce.is_garbled("state"):
            stated = roce.values.get("mode")
            self._mode_name = stated.value if stated else defaults.ROCE_MODE
            self._mode_line = stated.line if stated else roce.line
            self._mode = defaults.ROCE_MODES.get(self._mode_name)
            if self._mode is None:
                tree.leave_unread(self._mode_line, "qos roce mode")

    def _find_lossless_pool(self) -> bool:
        """Say whether there is buffer for what PFC pauses, from the RoCE mode or from a pool of the config's own."""
        if self._mode and self._mode.pfc_priorities:
            return True
        pools = dict(self._table("traffic-pool"))
        leftover = pools.pop(defaults.ROCE_LOSSLESS_POOL, None)
        if leftover and self._mode:
            place = self._tree.place(leftover)
            if self._mode_name:
                place = place._replace(line=self._mode_line)
            message = f"the pool {defaults.ROCE_LOSSLESS_POOL} is sized, but only a lossless RoCE mode makes it"
            fix = "run `nv set qos roce mode lossless`, or unset the pool"
            self._tree.slips[place.line] = Slip(place, message, fix, is_certain=False)
        return any("lossy" not in pool for pool in pools)

    def of_port(self, port: Section, bond: Section | None = None) -> PortQos:
        """Give a port's QoS. A member takes its bond's profiles where it has none."""
        values = bond.values | port.values if bond else port.values
        names = [_profile_name(values[key]) if key in values else GLOBAL_PROFILE for key in _PROFILE_KEYS]
        feature = port.feature("qos pfc-watchdog")
        watchdog = self._tree.state(feature) if feature else self._tree.default(False, port)
        is_remarked = not self._remarking_acls.isdisjoint((bond or port).table("acl"))
        key = (*names, watchdog and watchdog.value, is_remarked)
        if key not in self._shared:
            self._shared[key] = self._build(dict(zip(_KINDS, names, strict=True)), watchdog, is_remarked)
        return self._shared[key]

    def _build(self, names: dict[str, str], watchdog: Value[bool] | None, is_remarked: bool) -> PortQos:
        profiles = {kind: self._profile(kind, name) for kind, name in names.items()}
        mapping = None if is_remarked else profiles["mapping"]
        has_link_pause = names["link-pause"] != GLOBAL_PROFILE or GLOBAL_PROFILE in self._table("link-pause")
        pauses = _Pauses() if has_link_pause else self._pauses(profiles["pfc"])
        if mapping not in self._maps:
            dscp_defaults = self._mode.priority_by_dscp if self._mode else ()
            by_dscp = self._classes(mapping, "dscp", dscp_defaults)
            self._maps[mapping] = by_dscp, self._classes(mapping, "pcp", PRIORITIES if self._mode else ())
        class_by_dscp, class_by_cos = self._maps[mapping]
        return PortQos(
            trust=self._setting(mapping, "trust", self._mode.trust if self._mode else None),
            class_by_dscp=class_by_dscp,
            class_by_cos=class_by_cos,
            untrusted_class=self._untrusted_class(mapping),
            classes=self._traffic_classes(profiles, pauses),
            sends_pause=pauses.sends,
            obeys_pause=pauses.obeys,
            watchdog=watchdog,
            names=names | {"roce": self._mode_name, "lossless pool": "yes" if self._has_lossless_pool else ""},
        )

    def _table(self, kind: str) -> dict[str, Section]:
        return self._tree.root.tables.get(f"qos {kind}", {})

    def _profile(self, kind: str, name: str) -> _Profile | None:
        """Find a profile, unless it is undefined or a line about its kind was not understood."""
        doubts = (f"qos {kind}", f"interface qos {kind}")
        if "interface qos" in self._tree.unknown_keys or any(key.startswith(doubts) for key in self._tree.unknown_keys):
            return None
        if name == GLOBAL_PROFILE:
            return _Profile(self._table(kind).get(name, _NOTHING), is_global=True)
        section = self._table(kind).get(name)
        return _Profile(section, is_global=False) if section else None

    def _implied(self, value: T) -> Value[T]:
        return Value(value, self._tree.file, self._mode_line, True)

    def _setting(self, profile: _Profile | None, key: str, global_default: Any) -> Value[Any] | None:
        if profile is None:
            return None
        if key in profile.section.values:
            return profile.section.values[key]
        return self._implied(global_default) if profile.is_global and global_default is not None else None

    def _untrusted_class(self, mapping: _Profile | None) -> Value[str] | None:
        if mapping and "port-default-sp" in mapping.section.values:
            return _as_class(mapping.section.values["port-default-sp"])
        return self._implied(str(defaults.UNTRUSTED_PRIORITY)) if mapping and self._mode else None

    def _classes(self, mapping: _Profile | None, key: str, default_priorities: Sequence[int]) -> _ClassMap:
        if mapping is None:
            return {}
        entries = mapping.section.table(key)
        classes = {}
        # NVIDIA does not say what a port's own profile does with the marks that it leaves out, if it lists any.
        is_standard = self._mode is not None and self._mode.priority_by_dscp == defaults.WITHOUT_ROCE.priority_by_dscp
        has_defaults = mapping.is_global or (is_standard and not entries)
        if has_defaults and not mapping.section.is_garbled(key):
            implied = [self._implied(str(priority)) for priority in PRIORITIES]
            classes = {mark: implied[priority] for mark, priority in enumerate(default_priorities)}
        for mark, entry in entries.items():
            if stated := _as_class(entry.values.get("switch-priority")):
                classes[int(mark)] = stated
            else:
                classes.pop(int(mark), None)
        return classes

    def _pauses(self, pfc: _Profile | None) -> _Pauses:
        if pfc is None or pfc.section.is_garbled("switch-priority"):
            return _Pauses()
        priorities = None
        if listed := self._tree.entries(pfc.section, "switch-priority"):
            # They replace the mode's: NVIDIA's recipe for moving RoCE to another priority only names the new one.
            priorities = Value(frozenset(int(entry.value) for entry in listed), self._tree.file, listed[0].line)
        elif pfc.is_global and self._mode:
            priorities = self._implied(self._mode.pfc_priorities)
        return _Pauses(_direction(pfc.section, "tx", priorities), _direction(pfc.section, "rx", priorities))

    def _traffic_classes(self, profiles: dict[str, _Profile | None], pauses: _Pauses) -> dict[str, TrafficClass]:
        # Ports often differ only in their PFC profile, which holds the cable's length.
        key = (profiles["egress-scheduler"], profiles["congestion-control"], profiles["remark"])
        if key not in self._queueing:
            self._queueing[key] = [self._queued_class(priority, profiles) for priority in PRIORITIES]
        classes = {}
        for priority, queued in zip(PRIORITIES, self._queueing[key], strict=True):
            no_drop = None
            if pauses.sends and (self._has_lossless_pool or priority not in pauses.sends.value):
                no_drop = _with(pauses.sends, priority in pauses.sends.value)
            classes[str(priority)] = queued._replace(no_drop=no_drop)
        return classes

    def _queued_class(self, priority: int, profiles: dict[str, _Profile | None]) -> TrafficClass:
        queue = self._queue(priority)
        return TrafficClass(
            priority=self._implied(priority),
            queue=queue,
            strict=self._is_strict(profiles["egress-scheduler"], queue.value) if queue else None,
            weight=_weight(profiles["egress-scheduler"], queue.value) if queue else None,
            ecn=self._ecn(profiles["congestion-control"], queue.value) if queue else None,
            rewrites_dscp=self._rewritten_dscp(profiles["remark"], priority),
        )

    def _queue(self, priority: int) -> Value[int] | None:
        profile = self._profile("egress-queue-mapping", GLOBAL_PROFILE)
        if profile is None or profile.section.is_garbled("switch-priority"):
            return None
        if entry := profile.section.table("switch-priority").get(str(priority)):
            return entry.values.get("traffic-class")
        return self._implied(self._mode.queue_by_priority[priority]) if self._mode else None

    def _is_strict(self, scheduler: _Profile | None, queue: int) -> Value[bool] | None:
        if scheduler is None or scheduler.section.is_garbled("traffic-class"):
            return None
        entry = scheduler.section.table("traffic-class").get(str(queue))
        if entry and "mode" in entry.values:
            return entry.values["mode"]
        if scheduler.is_global and self._mode:
            return self._implied(queue in self._mode.strict_queues)
        return None

    def _ecn(self, profile: _Profile | None, queue: int) -> Value[Ecn | None] | None:
        if profile is None or profile.section.is_garbled("traffic-class"):
            return None
        entries = profile.section.table("traffic-class")
        if entry := entries.get(str(queue)):
            return self._stated_ecn(entry, self._mode.ecn if profile.is_global and self._mode else _UNKNOWN_ECN)
        if not profile.is_global:
            # A port's profile takes the place of the global one (Quality of Service, Port Groups).
            return self._tree.default(None, profile.section)
        if self._mode is None:
            return None
        if queue not in self._mode.ecn_queues:
            return self._implied(None)
        if any(int(listed) not in self._mode.ecn_queues for listed in entries):
            return None  # NVIDIA's sample output drops the default queue once others are listed; its text does not.
        return self._implied(self._mode.ecn)

    def _stated_ecn(self, entry: Section, default: Ecn) -> Value[Ecn | None] | None:
        if entry.is_garbled("ecn") or entry.is_garbled("mode"):
            return None
        state = entry.values.get("ecn")
        if state and not state.value:
            return _with(state, None)
        stated = entry.values.get("min-threshold") or entry.values.get("max-threshold") or state
        return Value(_thresholds(entry, default), self._tree.file, stated.line if stated else entry.line)

    def _rewritten_dscp(self, remark: _Profile | None, priority: int) -> Value[int] | None:
        """The port that a packet came in by turns rewriting on, so only the global profile makes it certain."""
        everywhere = self._table("remark").get(GLOBAL_PROFILE)
        if remark is None or everywhere is None or not everywhere.stated("rewrite"):
            return None
        return remark.section.table("switch-priority").get(str(priority), _NOTHING).values.get("dscp")


def _weight(scheduler: _Profile | None, queue: int) -> Value[int] | None:
    """Give a queue's stated share. To switchd, 0 means strict (Quality of Service, Egress Scheduler)."""
    if scheduler is None:
        return None
    percent = scheduler.section.table("traffic-class").get(str(queue), _NOTHING).values.get("bw-percent")
    return percent if percent and percent.value else None


def _profile_name(setting: Value[str] | None) -> str:
    return setting.value if setting else _UNKNOWN_PROFILE


def _with(source: Value[Any], value: T) -> Value[T]:
    return Value(value, source.file, source.line, source.is_default)


def _as_class(priority: Value[int] | None) -> Value[str] | None:
    return _with(priority, str(priority.value)) if priority else None


def _direction(pfc: Section, key: str, priorities: Value[frozenset[int]] | None) -> Value[frozenset[int]] | None:
    if pfc.is_garbled(key):
        return None
    state = pfc.values.get(key)
    return _with(state, frozenset()) if state and not state.value else priorities


def _thresholds(entry: Section, default: Ecn) -> Ecn:
    probability = entry.stated("probability") if "probability" in entry.values else default.probability_percent
    minimum = _depth(entry, "min-threshold", default.minimum)
    return Ecn(minimum, _depth(entry, "max-threshold", default.maximum), probability)


def _depth(entry: Section, key: str, default: Depth | None) -> Depth | None:
    if entry.stated("mode") == "relative":
        percent = entry.values.get(f"{key}-percent")
        return Depth(percent.value, "percent") if percent else None
    if key not in entry.values:
        return default
    return None if entry.is_garbled(key) else Depth(entry.stated(key), "bytes")
