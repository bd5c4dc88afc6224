"""Word a change to a port's QoS as Junos commands. A profile that the port has is changed, for all that share it."""

from __future__ import annotations

from collections import Counter
from itertools import count

from fabricdesign.running.model import changes
from fabricdesign.running.model.qos import PortQos
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.readers.junos import defaults
from fabricdesign.running.readers.junos.activation import activation_key
from fabricdesign.running.readers.junos.classes import BUILT_IN_MAPS
from fabricdesign.running.readers.junos.names import split_unit

QosChange = changes.TrustDscp | changes.MapDscp | changes.MakeLossless | changes.SetEcn | changes.EnableWatchdog
_SET = "set class-of-service"
_DELETE = "delete class-of-service"
_PROFILE = "congestion-notification-profile"
_SCHEDULING = ("scheduler-map", "output-traffic-control-profile", "forwarding-class-set")
# Those of Juniper's validated design for AI back ends.
_FILL_PERCENT = (55, 90)
_PROBABILITY_PERCENT = 100
_FREE_QUEUES = (4, 3, 5, 2, 6, 1)


def free_name(switch: RunningSwitch, kind: str, wanted: str) -> str:
    """Give a name that the config does not yet define."""
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if f"defines {kind} {name}" not in switch.names)


def is_inherited(switch: RunningSwitch, statement: str) -> bool:
    """Say whether a statement comes from a group or a range, and so can't be deleted where it takes effect."""
    return any(f"{statement} ".startswith(f"{path} ") for path in switch.names.get("inherited", "").splitlines())


class QosFixes:
    """The commands for one port."""

    def __init__(self, switch: RunningSwitch, port_name: str, qos: PortQos) -> None:
        port = switch.ports.get(port_name)
        is_member = port is not None and port.kind == "physical" and port.parent != ""
        self._switch = switch
        self._qos = qos
        self._interface, self._unit = split_unit(port.parent if port and is_member else port_name)
        if "." not in port_name:
            self._unit = switch.names.get(f"first unit {port_name}", "0")
        self._bindings: dict[str, str] = {}

    @classmethod
    def commands(cls, switch: RunningSwitch, change: QosChange) -> list[str]:
        port = switch.ports.get(change.port)
        qos = port.qos if port else next(iter(switch.unbound_qos), None)
        if qos is None:
            return []
        if path := switch.names.get(activation_key(change)):
            return [f"activate {path}"]
        fixes = cls(switch, change.port, qos)
        match change:
            case changes.TrustDscp():
                lines = fixes._trust()
            case changes.MapDscp():
                lines = fixes._map(change.dscp, change.traffic_class)
            case changes.MakeLossless():
                lines = fixes._lossless(change)
            case changes.SetEcn():
                lines = fixes._ecn(change)
            case changes.EnableWatchdog():
                lines = [f"{_SET} {_PROFILE} {fixes._profile()} pfc-watchdog"]
        return lines + (fixes._binding_lines() if port else [])

    def _defined(self, kind: str) -> list[str]:
        prefix = f"defines {kind} "
        return [key.removeprefix(prefix) for key in self._switch.names if key.startswith(prefix)]

    def _bound(self, setting: str, kind: str, new_name: str) -> str:
        """Give the port's profile of a kind. If it has none, bind the one that most ports have, or else a new one."""
        defined = self._defined(kind)
        name = self._qos.names.get(setting, "")
        if name in defined or (name and name not in BUILT_IN_MAPS and not defined):
            return name
        others = [port.qos.names.get(setting) for port in self._switch.ports.values() if port.qos]
        self._bindings[setting] = max(defined, key=others.count, default=new_name)
        return self._bindings[setting]

    def _profile(self) -> str:
        return self._bound(_PROFILE, _PROFILE, "PFC")

    def _binding_lines(self) -> list[str]:
        names = self._qos.names
        bindings = self._bindings
        # An entry of the port's own may take the place of a wildcard's, so it says all that the wildcard did.
        if bindings and "wildcard" in names:
            kept = (_PROFILE, "scheduler-map", "classifiers dscp", "classifiers ieee-802.1", "rewrite-rules dscp")
            bindings = {setting: names[setting] for setting in kept if setting in names} | bindings
        if _PROFILE in bindings and not any(setting.startswith(_SCHEDULING) for setting in (*names, *bindings)):
            bindings = bindings | self._usual_scheduler_map(bindings[_PROFILE])
        is_on_port = "classifiers on port" in names or any(
            port.qos and "classifiers on port" in port.qos.names for port in self._switch.ports.values()
        )
        lines = []
        for setting, name in bindings.items():
            is_on_unit = setting.startswith(("classifiers", "rewrite-rules")) and not is_on_port
            unit = f" unit {self._unit}" if is_on_unit else ""
            lines.append(f"{_SET} interfaces {self._interface}{unit} {setting} {name}")
        return lines

    def _usual_scheduler_map(self, profile: str) -> dict[str, str]:
        """Give the scheduler map that goes with a PFC profile on other ports. Without it a port has no ECN."""
        others = [port.qos.names for port in self._switch.ports.values() if port.qos]
        maps = Counter(names.get("scheduler-map") for names in others if names.get(_PROFILE) == profile)
        usual = max(maps, key=maps.__getitem__, default=None)
        return {"scheduler-map": usual} if usual else {}

    def _classifier(self) -> tuple[str, list[str]]:
        """Give the port's DSCP classifier, and the lines that it needs to take effect."""
        name = self._bound("classifiers dscp", "dscp classifier", "DSCP")
        lines = []
        if name not in self._defined("dscp classifier"):
            lines.append(f"{_SET} classifiers dscp {name} import default")
        if "forwarding-class" in self._qos.names:
            lines.append(f"{_DELETE} interfaces {self._interface} unit {self._unit} forwarding-class")
        return name, lines

    def _trust(self) -> list[str]:
        return self._classifier()[1]

    def _map(self, dscp: int, class_name: str) -> list[str]:
        name, lines = self._classifier()
        old = self._switch.names.get(f"classifier dscp {name} {dscp}", "")
        if old.startswith(f"forwarding-class {class_name} "):
            return lines
        if old:
            lines.append(f"{_DELETE} classifiers dscp {name} {old}")
        lines.append(
            f"{_SET} classifiers dscp {name} forwarding-class {class_name} loss-priority low code-points {dscp:06b}"
        )
        return lines

    def _lossless_class(self, change: changes.MakeLossless) -> tuple[str, int | None]:
        """Give the class to make lossless, and its queue. That of all other traffic must stay lossy."""
        classes = self._qos.classes
        queues = {name: found.queue.value for name, found in classes.items() if found.queue}
        name = change.traffic_class
        if name in queues and (queues[name] != 0 or change.dscp is None):
            return name, queues[name]
        for other, found in classes.items():
            if other in queues and found.no_drop and found.no_drop.value:
                return other, queues[other]
        if name in classes or not name[:1].isalpha():
            name = free_name(self._switch, "forwarding-class", "NO-LOSS")
        return name, next((queue for queue in _FREE_QUEUES if queue not in queues.values()), None)

    def _lossless(self, change: changes.MakeLossless) -> list[str]:
        name, queue = self._lossless_class(change)
        if queue is None or name == defaults.BEST_EFFORT:
            return []
        statement = f"{_SET} forwarding-classes class {name} queue-num {queue} no-loss"
        profile = f"{_PROFILE} {self._profile()}"
        # One profile can't pause both by DSCP and by 802.1p priority.
        if change.dscp is None or f"pauses by cos {profile}" in self._switch.names:
            paused = f"ieee-802.1 code-point {change.priority:03b}"
        else:
            paused = f"dscp code-point {change.dscp:06b}"
        if paused.startswith("dscp") or f"pfc-priority {name}" in self._switch.names:
            statement += f" pfc-priority {change.priority}"
        lines = [statement]
        if change.dscp is not None:
            lines += self._map(change.dscp, name)
        lines.append(f"{_SET} {profile} input {paused} pfc")
        # Nothing else may pause this queue, and this priority may pause no other.
        for stated in self._switch.names.get(f"output {profile}", "").splitlines():
            code, _, stated_queue = stated.partition(" ")
            if (code == f"{change.priority:03b}") != (stated_queue == str(queue)):
                lines.append(f"{_DELETE} {profile} output ieee-802.1 code-point {code}")
        lines.append(f"{_SET} {profile} output ieee-802.1 code-point {change.priority:03b} flow-control-queue {queue}")
        if "no lossless buffer" in self._switch.names:
            lines.append(f"{_DELETE} shared-buffer")
        return list(dict.fromkeys(lines))

    def _ecn(self, change: changes.SetEcn) -> list[str]:
        names = self._qos.names
        name = change.traffic_class
        lines = []
        scheduler = names.get(f"scheduler {name}")
        if scheduler is None:
            # Hierarchical scheduling leaves no one map to add to.
            if any(setting.startswith("forwarding-class-set") for setting in names):
                return []
            scheduler_map = self._bound("scheduler-map", "scheduler-map", "QUEUES")
            for port in self._switch.ports.values():
                if port.qos and port.qos.names.get("scheduler-map") == scheduler_map:
                    names = port.qos.names
            scheduler = names.get(f"scheduler {name}")
            if scheduler is None:
                scheduler = free_name(self._switch, "scheduler", name)
                lines.append(f"{_SET} scheduler-maps {scheduler_map} forwarding-class {name} scheduler {scheduler}")
        lines.append(f"{_SET} schedulers {scheduler} explicit-congestion-notification")
        low, high, probability = change.ecn
        fills = _FILL_PERCENT
        profile = names.get(f"drop-profile {name}", "")
        is_defined = profile in self._defined("drop-profile")
        found = self._qos.classes.get(name)
        if low and high and low.unit == high.unit == "percent":
            fills = (round(low.amount), round(high.amount))
        elif is_defined and not (found and found.ecn and found.ecn.value is None and not found.ecn.is_default):
            return lines
        is_shared = f"shares drop-profile {name}" in names
        if is_defined and not is_shared and not is_inherited(self._switch, f"class-of-service drop-profiles {profile}"):
            lines.append(f"{_DELETE} drop-profiles {profile}")
        else:
            profile = free_name(self._switch, "drop-profile", f"ECN-{name}")
            words = names.get(f"drop-profile-map {name}", "loss-priority any protocol any")
            lines.append(f"{_SET} schedulers {scheduler} drop-profile-map {words} drop-profile {profile}")
        percent = max(1, round(probability or _PROBABILITY_PERCENT))
        lines.append(f"{_SET} drop-profiles {profile} interpolate fill-level [ {fills[0]} {fills[1]} ]")
        lines.append(f"{_SET} drop-profiles {profile} interpolate drop-probability [ 0 {percent} ]")
        return lines
