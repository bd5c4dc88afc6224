"""Words changes to a SONiC port's QoS as writes to CONFIG_DB."""

from __future__ import annotations

from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import Depth, PortQos
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.sonic import defaults
from fabricdesign.running.readers.sonic.commands import Words, delete, set_fields
from fabricdesign.running.readers.sonic.port_qos import index_range
from fabricdesign.running.readers.sonic.tables import TABLE_BY_REFERENCE

_NEW_MAP = "ROCE"
_COLORS = ("green", "yellow", "red")
_IDENTITY = {str(number): str(number) for number in range(8)}
_QosChange = (
    changes.TrustDscp
    | changes.MapDscp
    | changes.MakeLossless
    | changes.SetEcn
    | changes.EnableWatchdog
    | changes.MapQueue
)


def qos_commands(switch: RunningSwitch, change: changes.Change) -> list[Words]:
    if not isinstance(change, _QosChange):
        return []
    members = [port.name for port in switch.ports.values() if port.parent == change.port and port.kind == "physical"]
    commands: list[Words] = []
    for name in members or [change.port]:
        port = switch.ports.get(name)
        if port is None or port.qos is None:
            return []
        commands += [words for words in _PortFix(switch, name, port.qos).commands(change) if words not in commands]
    return commands


def _bytes(depth: Depth | None) -> int | None:
    return round(depth.amount) if depth and depth.unit == "bytes" else None


class _PortFix:
    """The changes to one physical port."""

    def __init__(self, switch: RunningSwitch, port: str, qos: PortQos) -> None:
        self.switch = switch
        self.port = port
        self.qos = qos

    def commands(self, change: _QosChange) -> list[Words]:
        match change:
            case changes.TrustDscp():
                name = self._map_name("dscp_to_tc_map")
                return [self._bind({"dscp_to_tc_map": name})] if name else []
            case changes.MapDscp():
                return self._map_dscp(change.dscp, change.traffic_class)
            case changes.MapQueue():
                return self._edit_map("tc_to_queue_map", {change.traffic_class: str(change.queue)}, _IDENTITY)
            case changes.MakeLossless():
                return self._make_lossless(change)
            case changes.SetEcn():
                return self._set_ecn(change)
            case changes.EnableWatchdog():
                return self._enable_watchdog()

    def _reference(self, field: str, name: str) -> str:
        if field in TABLE_BY_REFERENCE and "old_references" in self.switch.names:
            return f"[{TABLE_BY_REFERENCE[field]}|{name}]"
        return name

    def _bind(self, fields: dict[str, str]) -> Words:
        references = {field: self._reference(field, name) for field, name in fields.items()}
        return set_fields(f"PORT_QOS_MAP|{self.port}", references)

    def _map_name(self, field: str) -> str:
        """Name the port's map of a kind, or else one that the switch has."""
        names = self.qos.names
        switch_wide = names.get("global_map") if field == "dscp_to_tc_map" else None
        return names.get(field) or switch_wide or self.switch.names.get(field, "")

    def _edit_map(self, field: str, entries: dict[str, str], whole_map: dict[str, str]) -> list[Words]:
        """Set entries of the port's map, and bind it. If the switch has no such map, make one of `whole_map`."""
        name = self._map_name(field)
        fields = entries if name else whole_map | entries
        commands = [set_fields(f"{TABLE_BY_REFERENCE[field]}|{name or _NEW_MAP}", fields)] if fields else []
        if field not in self.qos.names:
            commands.append(self._bind({field: name or _NEW_MAP}))
        return commands

    def _map_dscp(self, dscp: int, traffic_class: str) -> list[Words]:
        if traffic_class not in self.qos.classes:
            return []
        return self._edit_map("dscp_to_tc_map", {str(dscp): traffic_class}, {})

    def _key_with(self, table: str, index: int) -> str | None:
        """Find the last part of the port's key that covers a queue or a priority group."""
        keys = [name.removeprefix(f"{table} ") for name in self.qos.names if name.startswith(f"{table} ")]
        covering = [key for key in keys if index in (index_range(key) or ())]
        return min(covering, key=len, default=None)

    def _make_lossless(self, change: changes.MakeLossless) -> list[Words]:
        # The class of the priority's own number is what SONiC's buffer manager and watchdog expect.
        priority = str(change.priority)
        if change.traffic_class != priority and change.dscp is None:
            return []
        present = self.qos.classes.get(priority)
        buffer = self._lossless_group(change.priority)
        if present is None or buffer is None:
            return []
        commands = []
        mapped = self.qos.class_by_dscp.get(change.dscp) if change.dscp is not None else None
        if change.dscp is not None and not (mapped and mapped.value == priority):
            commands += self._map_dscp(change.dscp, priority)
        if self.qos.names.get(f"group {priority}") != priority:
            commands += self._edit_map("tc_to_pg_map", {priority: priority}, dict.fromkeys(_IDENTITY, "0"))
        if "pfc_to_pg_map" in self.qos.names and not (present.priority and present.no_drop and present.no_drop.value):
            commands += self._edit_map("pfc_to_pg_map", {priority: priority}, {})
        commands += self._edit_map("tc_to_queue_map", {}, _IDENTITY)
        commands += self._edit_map("pfc_to_queue_map", {}, _IDENTITY)
        enabled = self.qos.sends_pause.value if self.qos.sends_pause else frozenset()
        listed = ",".join(map(str, sorted(enabled | {change.priority})))
        fields = {"pfc_enable": listed}
        if "pfcwd_sw_enable" in self.switch.names:
            fields["pfcwd_sw_enable"] = listed
        return [*commands, *buffer, self._bind(fields)]

    def _lossless_group(self, group: int) -> list[Words] | None:
        """Give a priority group headroom. None says that we can't: its size is the vendor's to give."""
        names = self.qos.names
        key = self._key_with("BUFFER_PG", group)
        holders = [each for name, each in self.qos.classes.items() if names.get(f"group {name}") == str(group)]
        if any(each.no_drop and each.no_drop.value for each in holders):
            return []
        if key not in (None, str(group)):
            return None
        if self.switch.names.get("buffer_model") == defaults.BUFFER_MODEL:
            if "has_cable" not in names and self.switch.is_whole:
                return None
            # The buffer manager makes the group once PFC is on.
            return [delete(f"BUFFER_PG|{self.port}|{key}")] if key else []
        return [set_fields(f"BUFFER_PG|{self.port}|{group}", {"profile": "NULL"})]

    def _set_ecn(self, change: changes.SetEcn) -> list[Words]:
        present = self.qos.classes.get(change.traffic_class)
        if present is None or present.queue is None:
            return []
        minimum = _bytes(change.ecn.minimum)
        maximum = _bytes(change.ecn.maximum)
        percent = change.ecn.probability_percent
        if minimum is None or maximum is None:
            minimum, maximum = defaults.STOCK_ECN_BYTES
        if percent is None:
            percent = defaults.STOCK_ECN_PERCENT
        # A profile of its own leaves the other queues that share the present one as they are.
        name = f"ECN_{minimum}_{maximum}_{round(percent)}"
        fields = {"ecn": "ecn_all"}
        for color in _COLORS:
            fields[f"wred_{color}_enable"] = "true"
            fields[f"{color}_min_threshold"] = str(minimum)
            fields[f"{color}_max_threshold"] = str(maximum)
            fields[f"{color}_drop_probability"] = str(round(percent))
        key = self._key_with("QUEUE", present.queue.value)
        if key is None or not self.qos.names[f"QUEUE {key}"]:
            key = str(present.queue.value)
        binding = {"wred_profile": self._reference("wred_profile", name)}
        return [set_fields(f"WRED_PROFILE|{name}", fields), set_fields(f"QUEUE|{self.port}|{key}", binding)]

    def _enable_watchdog(self) -> list[Words]:
        commands = []
        if "old_references" not in self.switch.names and self.qos.names.get("pfc_enable"):
            commands.append(self._bind({"pfcwd_sw_enable": self.qos.names["pfc_enable"]}))
        time_ms = str(defaults.STOCK_WATCHDOG_MS)
        fields = {"action": "drop", "detection_time": time_ms, "restoration_time": time_ms}
        return [*commands, set_fields(f"PFC_WD|{self.port}", fields)]
