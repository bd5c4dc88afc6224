"""What NX-OS's policies, `system qos` and a port's own lines make of that port. A class is a qos-group."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from fabricdesign.running.model.qos import PortQos, TrafficClass, Trust
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.blocks.classifiers import ALL_DSCPS, CLASS_DEFAULT, Classification, Classifiers
from fabricdesign.running.readers.blocks.interfaces import Interface, link_pause
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.settings import Settings, value_of, with_value
from fabricdesign.running.readers.nxos import defaults
from fabricdesign.running.readers.nxos.policies import GroupPolicies, Policy

_GROUPS = range(8)
_NO_CLASSIFICATION = Classification({}, {}, None)


@dataclass
class Qos:
    """A switch's QoS."""

    notes: Notes
    classifiers: Classifiers
    queuing: GroupPolicies
    network: GroupPolicies
    system: Settings = field(default_factory=dict)
    """The policies of `system qos`."""
    settings: Settings = field(default_factory=dict)
    """The top-level `priority-flow-control` lines."""
    has_all_of_system: bool = False
    has_vlan_policy: bool = False
    may_have_lldp: bool = True
    forces_pfc: bool = False
    """Whether any port has `priority-flow-control mode on`."""
    may_lack_watchdog: bool = False

    def refer(self, settings: Settings) -> None:
        for key in ("qos policy", "qos output policy"):
            name = settings.get(key)
            if name and not defaults.OTHER_BUILT_IN_POLICY.fullmatch(name.value):
                self.notes.refer("policy-map", name.value, name.line)
        for key in ("qos queuing input", "qos queuing output"):
            self._policy(self.queuing, settings, key, 1, False)
        self._policy(self.network, settings, "qos network", 1, False)

    def network_policy(self, number: int) -> Policy:
        return self._policy(self.network, self.system, "qos network", number, self.has_all_of_system)

    def resolve(self, port: Interface) -> PortQos:
        self.refer(port.settings)
        settings = self.system | port.settings
        is_complete = port.is_complete and self.has_all_of_system
        network = self.network_policy(port.number)
        output = self._policy(self.queuing, settings, "qos queuing output", port.number, is_complete)
        incoming = self._policy(self.queuing, settings, "qos queuing input", port.number, is_complete)
        is_bridged = value_of(settings, "switchport", True)
        classification = self._classification(settings, is_complete and not (is_bridged and self.has_vlan_policy))

        priorities = {group: self._priorities(group, network, classification) for group in _GROUPS}
        pfc = self._pfc(port)
        paused = self._paused_priorities(pfc, network, priorities)
        classes = {}
        for group in _GROUPS:
            no_drop = self._get(network, group, "no-drop", False)
            if pfc and not pfc.value:
                no_drop = pfc
            elif pfc is None and no_drop and no_drop.value:
                no_drop = None
            listed = priorities[group]
            classes[str(group)] = TrafficClass(
                priority=with_value(listed, listed.value[0]) if listed and len(listed.value) == 1 else None,
                queue=self.notes.default(group, output.number),
                no_drop=no_drop,
                strict=self._strict(group, output),
                ecn=network.settings(group).get("ecn", self._get(output, group, "ecn", None)),
                pause_bytes=incoming.settings(group).get("pause bytes") or network.settings(group).get("pause bytes"),
                weight=self._get(output, group, "weight", None),
                shaped=output.settings(group).get("shaped"),
                mtu=self._get(network, group, "mtu", None),
            )

        binding = settings.get("qos policy")
        number = binding.line if binding else port.number
        otherwise = None
        by_dscp: dict[int, Value[str] | None] = {}
        by_cos: dict[int, Value[str] | None] = {}
        if classification:
            otherwise = classification.otherwise or self.notes.default(defaults.QOS_GROUP, number)
            # On a trunk, a packet that no DSCP class takes may yet be taken by its CoS.
            unmatched = None if classification.by_cos and is_bridged else otherwise
            by_dscp = dict.fromkeys(ALL_DSCPS, unmatched) | dict(classification.by_dscp)
            by_cos = dict.fromkeys(_GROUPS, otherwise) | dict(classification.by_cos)
        return PortQos(
            trust=self._trust(classification, binding, number),
            class_by_dscp={dscp: name for dscp, name in by_dscp.items() if name},
            class_by_cos={cos: name for cos, name in by_cos.items() if name},
            untrusted_class=otherwise,
            classes=classes,
            sends_pause=paused,
            obeys_pause=paused,
            may_negotiate_pfc=bool(pfc and pfc.is_default and self.may_have_lldp),
            link_pause=link_pause(settings),
            watchdog=self._watchdog(port),
            names=self._names(settings, network, output) | self._overriding_names(port),
        )

    def _policy(self, policies: GroupPolicies, settings: Settings, key: str, number: int, is_complete: bool) -> Policy:
        if name := settings.get(key):
            return policies.follow(name.value, name.line)
        return Policy("", number, {}, is_complete and key not in settings)

    def _get(self, policy: Policy, group: int, key: str, default: object) -> Value[Any] | None:
        number = policy.by_group[group].number if group in policy.by_group else policy.number
        return policy.settings(group).get(key, self.notes.default(default, number) if policy.is_complete else None)

    def _classification(self, settings: Settings, is_complete: bool) -> Classification | None:
        if "qos policy" not in settings:
            return _NO_CLASSIFICATION if is_complete else None
        name = value_of(settings, "qos policy", "")
        if defaults.DEFAULT_POLICY.fullmatch(name):
            return _NO_CLASSIFICATION
        return self.classifiers.classify(name)

    def _trust(self, found: Classification | None, binding: Value[str] | None, number: int) -> Value[Trust] | None:
        if found is None:
            return None
        trust: Trust = "none"
        if found.by_dscp and not any(found.by_dscp.values()):
            return None
        if found.by_dscp:
            trust = "dscp"
        elif found.by_cos:
            trust = "cos"
        return Value(trust, self.notes.file, number, is_default=binding is None)

    def _strict(self, group: int, output: Policy) -> Value[bool] | None:
        if output.name:
            return self._get(output, group, "strict", False)
        return self._get(output, group, "strict", group == defaults.STRICT_QOS_GROUP)

    def _priorities(self, group: int, network: Policy, found: Classification | None) -> Value[list[int]] | None:
        """Find the PFC priorities of a group. With a plain `pause no-drop`, they are the CoS values that lead to it."""
        settings = network.settings(group)
        if "pfc-cos" in settings:
            return settings["pfc-cos"]
        if cos := settings.get("cos"):
            return with_value(cos, [cos.value])
        by_cos = found.by_cos if found else {}
        leading = {cos: name for cos, name in by_cos.items() if name and name.value == str(group)}
        return with_value(leading[min(leading)], sorted(leading)) if leading else None

    def _pfc(self, port: Interface) -> Value[bool] | None:
        """Tell whether PFC runs. In mode `auto`, the default, it runs only if DCBX agrees on it with the other end."""
        pfc_mode = self.settings.get("qos pfc override") or port.settings.get("qos pfc")
        if pfc_mode:
            return None if pfc_mode.value == "auto" else with_value(pfc_mode, pfc_mode.value == "on")
        if "qos pfc" in port.settings or not port.is_complete or (self.may_have_lldp and not self.forces_pfc):
            return None
        return self.notes.default(False, port.number)

    def _paused_priorities(
        self, pfc: Value[bool] | None, network: Policy, priorities: dict[int, Value[list[int]] | None]
    ) -> Value[frozenset[int]] | None:
        if pfc and not pfc.value:
            return with_value(pfc, frozenset())
        no_drop = [self._get(network, group, "no-drop", False) for group in _GROUPS]
        if None in no_drop:
            return None
        paused = [priorities[group] for group, found in enumerate(no_drop) if found and found.value]
        if not paused:
            return self.notes.default(frozenset[int](), network.number)
        if pfc is None or None in paused:
            return None
        known = [listed for listed in paused if listed]
        return with_value(known[0], frozenset(priority for listed in known for priority in listed.value))

    def _watchdog(self, port: Interface) -> Value[bool] | None:
        """Tell whether the watchdog acts. Where only the port or only the switch turns it on, it is unknown."""
        if "qos watchdog" not in port.settings:
            if "qos watchdog" in self.settings:
                on_switch = self.settings["qos watchdog"]
                return None if on_switch is None or on_switch.value else on_switch
            is_known = port.is_complete and self.has_all_of_system and not self.may_lack_watchdog
            return self.notes.default(False, port.number) if is_known else None
        on_port = port.settings["qos watchdog"]
        if on_port is None or not on_port.value:
            return on_port
        on_switch = self.settings.get("qos watchdog")
        if on_switch is None:
            return None
        return on_port if on_switch.value else on_switch

    def _overriding_names(self, port: Interface) -> dict[str, str]:
        """Name a port's own queuing policy, and the groups that the system's would mark in its place."""
        name = value_of(port.settings, "qos queuing output", "")
        if not name:
            return {}
        system = self._policy(self.queuing, self.system, "qos queuing output", port.number, False)
        marked = [str(group) for group in _GROUPS if value_of(system.settings(group), "ecn")]
        return {"port's queuing": name, "system marks": " ".join(marked)}

    def _names(self, settings: Settings, network: Policy, output: Policy) -> dict[str, str]:
        policy = value_of(settings, "qos policy", "")
        rules = self.classifiers.policies.get(policy, {})
        names = {"policy": policy, "network": network.name, "queuing": output.name}
        names["pfc"] = value_of(settings, "qos pfc", "")
        names["first class"] = next((name for name in rules if name != CLASS_DEFAULT), "")
        for key, found in (("network", network), ("queuing", output)):
            names |= {f"{key} {group}": policy_class.name for group, policy_class in found.by_group.items()}
        for group, policy_class in network.by_group.items():
            if value_of(policy_class.settings, "no-drop"):
                listed = value_of(policy_class.settings, "pfc-cos", ["by CoS"])
                names[f"pauses {group}"] = ",".join(map(str, listed))
        return names
