"""Follows one port's maps and profiles to what it does with each traffic class."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from fabricdesign.running.model.qos import Depth, Ecn, PortQos, TrafficClass, Trust
from fabricdesign.running.model.switch import NameUse, Slip, UnreadLine
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.sonic import defaults
from fabricdesign.running.readers.sonic.database import Database, Entry
from fabricdesign.running.readers.sonic.tables import TABLE_BY_REFERENCE

_PRIORITIES = range(8)
_DSCPS = range(64)
_MAX_INDEX = 63
_MAX_RATE = 2**64 - 1
_MAX_BYTES = 10**12 - 1
_OLD_REFERENCE = re.compile(r"\[[A-Z0-9_]+[|:](.*)\]")
_QOS_TABLE_NAME = re.compile(r"QOS|ROCE|PFC|WRED|ECN|BUFFER")
_MAP_FIELDS = frozenset(name for name in TABLE_BY_REFERENCE if name.endswith("_map"))
_PORT_FIELDS = _MAP_FIELDS | {"scheduler", "pfc_enable", "pfcwd_sw_enable"}
_MARKS_GREEN = ("ecn_all", "ecn_green", "ecn_green_yellow", "ecn_green_red")
_SPARES_GREEN = ("", "ecn_none", "ecn_yellow", "ecn_red", "ecn_yellow_red")
_IS_STRICT = {"STRICT": True, "DWRR": False, "WRR": False}
# A fragment with all of these is a switch's QoS section, and not a patch to one.
_QOS_SECTION = ("PORT_QOS_MAP", "QUEUE", "DSCP_TO_TC_MAP", "TC_TO_QUEUE_MAP", "SCHEDULER")


def referenced_name(text: str) -> str:
    """Give the name in a reference, which releases before 202111 write as `[TABLE|name]`."""
    old = _OLD_REFERENCE.fullmatch(text)
    return old[1] if old else text


def index_range(text: str) -> range | None:
    """Read the queues or priority groups of a key: `3`, or `3-4`."""
    first_text, _, last_text = text.partition("-")
    first = words.number(first_text, _MAX_INDEX)
    last = words.number(last_text or first_text, _MAX_INDEX)
    if first is None or last is None or last < first:
        return None
    return range(first, last + 1)


def _priorities(text: str) -> frozenset[int] | None:
    found = [words.number(part.strip(), _PRIORITIES[-1]) for part in text.split(",") if part.strip()]
    if None in found:
        return None
    return frozenset(priority for priority in found if priority is not None)


@lru_cache
def _index(text: str) -> int | None:
    return words.number(text, _MAX_INDEX)


def _rate(text: str) -> int | None:
    return words.number(text, _MAX_RATE)


def _bytes(text: str) -> int | None:
    return words.number(text, _MAX_BYTES)


@dataclass(slots=True)
class Bindings:
    """The entries that name one port."""

    first: Entry
    maps: list[Entry] = field(default_factory=list)
    queues: list[tuple[str, Entry]] = field(default_factory=list)
    groups: list[tuple[str, Entry]] = field(default_factory=list)
    watchdog: Entry | None = None
    asymmetric: Entry | None = None
    has_cable: bool = False

    def signature(self, maps: QosMaps) -> object:
        """Give a key that is equal for ports with the same QoS."""
        return (
            tuple([entry.source for entry in self.maps]),
            tuple([(indexes, entry.source) for indexes, entry in self.queues]),
            tuple([(indexes, maps.is_lossless(entry)) for indexes, entry in self.groups]),
            self.watchdog and self.watchdog.source,
            self.asymmetric is None,
            self.has_cable,
        )


class QosMaps:
    """A switch's maps and profiles, each read once."""

    def __init__(self, database: Database) -> None:
        self.database = database
        is_all_read = not database.has_unread_table(_QOS_TABLE_NAME)
        self.is_whole = is_all_read and database.is_whole
        self.has_qos_section = self.is_whole or (is_all_read and all(database.table(name) for name in _QOS_SECTION))
        self.buffer_model = database.metadata.text("buffer_model") or defaults.BUFFER_MODEL
        self.switch_wide = database.table("PORT_QOS_MAP").get("global")
        self.names_watchdog_queues = any("pfcwd_sw_enable" in e.fields for e in database.table("PORT_QOS_MAP").values())
        self.followed: set[tuple[str, str]] = set()
        self._is_lossless: dict[str, bool | None] = {}
        self._numbers: dict[int, dict[int, Value[int] | None]] = {}
        self._classes: dict[int, dict[int, Value[str]]] = {}

    def follow(self, entry: Entry | None, reference: str) -> Entry | None:
        """Find the map or profile that a field names, and note it if there is none."""
        name = referenced_name(entry.text(reference)) if entry else ""
        if entry is None or name in ("", "NULL"):
            return None
        table = TABLE_BY_REFERENCE[reference]
        self.followed.add((table, name))
        defined = self.database.table(table)
        is_certain = self.is_whole or (self.has_qos_section and bool(defined))
        if name not in defined and is_certain and not name.startswith(defaults.GENERATED_PROFILE):
            self.database.undefined.append(NameUse(table, name, entry.place_of(reference)))
        return defined.get(name)

    def is_lossless(self, group: Entry) -> bool | None:
        """Say whether a priority group has headroom, if that is known."""
        if group.source not in self._is_lossless:
            self._is_lossless[group.source] = self._has_headroom(group)
        return self._is_lossless[group.source]

    def _has_headroom(self, group: Entry) -> bool | None:
        name = referenced_name(group.text("profile"))
        profile = self.follow(group, "profile")
        if name in ("", "NULL"):
            # The dynamic model works out the headroom of a group that has no profile.
            return True if self.buffer_model == "dynamic" or not self.is_whole else None
        if profile is None:
            return True if name.startswith(defaults.GENERATED_PROFILE) else None
        if profile.text("headroom_type") == "dynamic":
            return True
        if "xoff" not in profile.fields:
            return False
        headroom = self.database.read(profile, "xoff", _bytes)
        return headroom.value > 0 if headroom else None

    def numbers(self, entry: Entry | None) -> dict[int, Value[int] | None]:
        """Read a map of numbers. None stands for one that can't be read."""
        if entry is None:
            return {}
        if id(entry) not in self._numbers:
            found: dict[int, Value[int] | None] = {}
            for key in entry.fields:
                index = _index(key)
                value = _index(entry.text(key))
                if index is not None:
                    found[index] = None if value is None else entry.stated(key, value)
                if (index is None or value is None) and key != "NULL":
                    self.database.unread.append(UnreadLine(entry.place_of(key), "an entry of a QoS map"))
            self._numbers[id(entry)] = found
        return self._numbers[id(entry)]

    def classes(self, entry: Entry | None, codes: range) -> dict[int, Value[str]]:
        """Give the class of each DSCP or CoS."""
        if entry is None:
            return {}
        if id(entry) not in self._classes:
            stated = self.numbers(entry)
            found = {code: Value(str(to.value), to.file, to.line) for code, to in stated.items() if to}
            if self.has_qos_section and len(stated) == len(entry.fields):
                unmapped = entry.default(defaults.UNMAPPED_CLASS)
                found |= {code: unmapped for code in codes if code not in stated}
            self._classes[id(entry)] = found
        return self._classes[id(entry)]


def port_qos(maps: QosMaps, bound: Bindings) -> PortQos:
    return _Port(maps, bound).qos()


class _Port:
    """One port's entries, with their references followed."""

    def __init__(self, maps: QosMaps, bound: Bindings) -> None:
        self.maps = maps
        self.database = maps.database
        self.bound = bound
        self.anchor = bound.maps[0] if bound.maps else bound.first
        self.is_known = maps.is_whole or (maps.has_qos_section and bool(bound.maps))
        self.entry_by_field = {name: entry for entry in bound.maps for name in entry.fields}
        for name, entry in self.entry_by_field.items():
            if name not in _PORT_FIELDS and name != "NULL":
                self.database.unread.append(UnreadLine(entry.place_of(name), "PORT_QOS_MAP"))
        self.used = {name: maps.follow(self.entry_by_field.get(name), name) for name in sorted(_MAP_FIELDS)}
        self.queues = self._by_index("QUEUE", bound.queues)
        self.groups = self._by_index("BUFFER_PG", bound.groups)
        for _, entry in bound.queues:
            maps.follow(entry, "wred_profile")
            maps.follow(entry, "scheduler")
        self.pfc = self._pfc()

    def _by_index(self, table: str, entries: list[tuple[str, Entry]]) -> dict[int, Entry | None]:
        """Give each index its entry. After a key that can't be read, the others' entries are unknown: None."""
        found: dict[int, Entry | None] = {}
        for text, entry in entries:
            indexes = index_range(text)
            if indexes is None:
                self.database.unread.append(UnreadLine(entry.place, table))
                found = dict.fromkeys(range(_MAX_INDEX + 1)) | found
                continue
            for index in indexes:
                earlier = found.get(index)
                # Keys may overlap, as with a scheduler for 0-7 and a WRED profile for 3.
                if earlier and not earlier.fields.keys() <= entry.fields.keys():
                    anchor = earlier if "wred_profile" in earlier.fields else entry
                    found[index] = Entry(anchor.file, anchor.line, earlier.fields | entry.fields, anchor.source)
                else:
                    found[index] = entry
        return found

    def _pfc(self) -> Value[frozenset[int]] | None:
        entry = self.entry_by_field.get("pfc_enable")
        if entry:
            return self.database.read(entry, "pfc_enable", _priorities)
        return self.anchor.default(frozenset()) if self.is_known else None

    def qos(self) -> PortQos:
        maps = self.maps
        trust, dscp_map = self._trust()
        by_dscp = maps.classes(dscp_map, _DSCPS)
        by_cos = maps.classes(self.used["dot1p_to_tc_map"], _PRIORITIES)
        numbers = {*_PRIORITIES, *maps.numbers(self.used["tc_to_queue_map"])}
        numbers.update(int(name.value) for name in (*by_dscp.values(), *by_cos.values()))
        self._check_group_map()
        obeys = self.pfc
        if self.bound.asymmetric:
            obeys = self.bound.asymmetric.stated("pfc_asym", frozenset(_PRIORITIES))
        return PortQos(
            trust=trust,
            class_by_dscp=by_dscp,
            class_by_cos=by_cos,
            untrusted_class=self.anchor.default(defaults.UNTRUSTED_CLASS) if self.is_known else None,
            classes={str(number): self._class(number) for number in sorted(numbers)},
            sends_pause=self.pfc,
            obeys_pause=obeys,
            watchdog=self._watchdog(),
            names=self._names(),
        )

    def _names(self) -> dict[str, str]:
        names = {name: referenced_name(entry.text(name)) for name, entry in self.entry_by_field.items()}
        names = {name: text for name, text in names.items() if name in _PORT_FIELDS}
        if "dscp_to_tc_map" not in names and self.maps.switch_wide:
            names["global_map"] = referenced_name(self.maps.switch_wide.text("dscp_to_tc_map"))
        for indexes, _ in self.bound.groups:
            names[f"BUFFER_PG {indexes}"] = ""
        for indexes, entry in self.bound.queues:
            names[f"QUEUE {indexes}"] = referenced_name(entry.text("wred_profile"))
        for number, group in self.maps.numbers(self.used["tc_to_pg_map"]).items():
            if group:
                names[f"group {number}"] = str(group.value)
        if self.bound.has_cable:
            names["has_cable"] = "yes"
        return names

    def _trust(self) -> tuple[Value[Trust] | None, Entry | None]:
        """Say what the port trusts, and give its DSCP map: its own, or else the switch's."""
        if entry := self.entry_by_field.get("dscp_to_tc_map"):
            return entry.stated("dscp_to_tc_map", "dscp"), self.used["dscp_to_tc_map"]
        switch_wide = self.maps.switch_wide
        has_switch_map = switch_wide is not None and "dscp_to_tc_map" in switch_wide.fields
        if entry := self.entry_by_field.get("dot1p_to_tc_map"):
            # Which of the two wins is up to the chip.
            return None if has_switch_map else entry.stated("dot1p_to_tc_map", "cos"), None
        if switch_wide and has_switch_map and self.is_known:
            return switch_wide.stated("dscp_to_tc_map", "dscp"), self.maps.follow(switch_wide, "dscp_to_tc_map")
        return self.anchor.default("none") if self.is_known else None, None

    def _class(self, number: int) -> TrafficClass:
        queue = self._mapped("tc_to_queue_map", number, defaults.UNMAPPED_QUEUE)
        group = self.maps.numbers(self.used["tc_to_pg_map"]).get(number)
        priority = self._priority(number, group) if group else None
        self._check_paused_queue(number, priority, queue)
        scheduler = self.maps.follow(self.queues.get(queue.value) if queue else None, "scheduler")
        peak_rate = self.database.read(scheduler, "pir", _rate) if scheduler else None
        return TrafficClass(
            priority=priority,
            queue=queue,
            no_drop=self._no_drop(group, priority),
            strict=self.database.read(scheduler, "type", _IS_STRICT.get) if scheduler else None,
            weight=self.database.read(scheduler, "weight", _rate) if scheduler else None,
            shaped=Value(True, *peak_rate.place) if peak_rate and peak_rate.value else None,
            ecn=self._ecn(queue),
            rewrites_dscp=self.maps.numbers(self.used["tc_to_dscp_map"]).get(number),
        )

    def _mapped(self, reference: str, key: int, unmapped: int) -> Value[int] | None:
        entry = self.used[reference]
        if entry is None:
            is_unbound = self.maps.is_whole and bool(self.bound.maps) and reference not in self.entry_by_field
            return self.anchor.default(unmapped) if is_unbound else None
        return self.maps.numbers(entry).get(key, entry.default(unmapped) if self.is_known else None)

    def _priority(self, number: int, group: Value[int]) -> Value[int] | None:
        """Find the PFC priority that guards a priority group. With no map for that, it is the group's number."""
        if "pfc_to_pg_map" in self.entry_by_field and self.used["pfc_to_pg_map"] is None:
            return None
        guarded = self.maps.numbers(self.used["pfc_to_pg_map"])
        guards = {priority: to for priority, to in guarded.items() if to and to.value == group.value}
        if not guards:
            return None if group.value in guarded else group
        enabled = self.pfc.value if self.pfc else frozenset()
        priority = min(guards, key=lambda each: (each not in enabled, each != number, each))
        return group if priority == group.value else Value(priority, *guards[priority].place)

    def _check_group_map(self) -> None:
        """Note PFC with no map to priority groups. saiport.h gives no default for that, so it is up to the chip."""
        if self.is_known and self.pfc and self.pfc.value and "tc_to_pg_map" not in self.entry_by_field:
            message = "a port has PFC but no tc_to_pg_map, so nothing leads RoCE to a lossless priority group"
            fix = "add tc_to_pg_map to the port's entry in PORT_QOS_MAP"
            self.database.slips.append(Slip(self.anchor.place, message, fix, is_certain=False))

    def _check_paused_queue(self, number: int, priority: Value[int] | None, queue: Value[int] | None) -> None:
        if not (priority and queue and self.pfc and priority.value == number and number in self.pfc.value):
            return
        paused = self.maps.numbers(self.used["pfc_to_queue_map"]).get(number)
        # Dual ToRs turn PFC on for priorities that only tunneled traffic uses, whose own classes stay unused.
        is_reached = any(to and to.value == number for to in self.maps.numbers(self.used["dscp_to_tc_map"]).values())
        if paused and is_reached and paused.value != queue.value:
            message = f"PFC priority {number} pauses queue {paused.value}, but its class leaves by queue {queue.value}"
            fix = "give it the same queue in MAP_PFC_PRIORITY_TO_QUEUE and TC_TO_QUEUE_MAP"
            self.database.slips.append(Slip(paused.place, message, fix))

    def _no_drop(self, group: Value[int] | None, priority: Value[int] | None) -> Value[bool] | None:
        if group and group.value in self.groups:
            entry = self.groups[group.value]
            is_lossless = self.maps.is_lossless(entry) if entry else None
            return None if entry is None or is_lossless is None else entry.stated("profile", is_lossless)
        if self.pfc is None:
            return None
        if not self.pfc.value:
            return Value(False, *self.pfc.place, True)
        if group is None or priority is None:
            return None
        if priority.value not in self.pfc.value:
            return Value(False, *group.place, True)
        if not (self.maps.is_whole and self.database.table("BUFFER_POOL")):
            return None
        is_generated = self.maps.buffer_model == defaults.BUFFER_MODEL and self.bound.has_cable
        return Value(is_generated and group.value in self.pfc.value, *self.pfc.place, True)

    def _ecn(self, queue: Value[int] | None) -> Value[Ecn | None] | None:
        if queue is None:
            could_mark = any(entry is None or "wred_profile" in entry.fields for entry in self.queues.values())
            return self.anchor.default(None) if self.is_known and not could_mark else None
        if queue.value not in self.queues:
            return self.anchor.default(None) if self.is_known else None
        entry = self.queues[queue.value]
        if entry is None:
            return None
        if entry.text("wred_profile") in ("", "[]", "NULL"):
            return entry.default(None) if self.is_known else None
        profile = self.maps.follow(entry, "wred_profile")
        return self._marking(profile) if profile else None

    def _marking(self, profile: Entry) -> Value[Ecn | None] | None:
        """Read how a profile marks green packets, as all are that no policer has colored."""
        mode = profile.text("ecn")
        if mode in _SPARES_GREEN:
            return profile.stated("ecn", None) if mode else profile.default(None)
        if mode not in _MARKS_GREEN or profile.text("wred_green_enable") == "false":
            name = "wred_green_enable" if mode in _MARKS_GREEN else "ecn"
            self.database.unread.append(UnreadLine(profile.place_of(name), name))
            return None
        minimum = self.database.read(profile, "green_min_threshold", _bytes)
        maximum = self.database.read(profile, "green_max_threshold", _bytes)
        percent = self.database.read(profile, "green_drop_probability", lambda text: words.number(text, 100))
        if "green_drop_probability" not in profile.fields:
            percent = profile.default(defaults.MARK_PROBABILITY_PERCENT)
        ecn = Ecn(
            minimum=Depth(minimum.value, "bytes") if minimum else None,
            maximum=Depth(maximum.value, "bytes") if maximum else None,
            probability_percent=percent.value if percent else None,
        )
        return profile.stated("green_min_threshold" if minimum else "ecn", ecn)

    def _watchdog(self) -> Value[bool] | None:
        database = self.database
        entry = self.bound.watchdog
        if entry is None:
            has_table = bool(database.table("PFC_WD") or database.table("PFC_WD_TABLE"))
            may_start_later = database.metadata.text("default_pfcwd_status") == "enable"
            is_known = has_table or (self.maps.is_whole and not may_start_later)
            return self.anchor.default(False) if is_known and self.is_known else None
        if entry.text("action") == "alert":
            return entry.stated("action", False)
        # It watches the queues of `pfcwd_sw_enable`. Releases without that field watch those of `pfc_enable`.
        watched = self.entry_by_field.get("pfcwd_sw_enable")
        if watched and not watched.text("pfcwd_sw_enable"):
            return watched.stated("pfcwd_sw_enable", False)
        if watched:
            queues = database.read(watched, "pfcwd_sw_enable", _priorities)
            if queues is None:
                return None
            if self.pfc and self.pfc.value and not self.pfc.value & queues.value:
                return watched.stated("pfcwd_sw_enable", False)
        elif self.maps.names_watchdog_queues and self.is_known:
            return self.anchor.default(False)
        return Value(True, entry.file, entry.line)
