"""NX-OS's VRFs, VLANs and `evpn` block: their VNIs and route targets."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from fabricdesign.running.model.routing import EvpnInstance
from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.blocks import words
from fabricdesign.running.readers.blocks.bgp import Targets
from fabricdesign.running.readers.blocks.notes import Notes
from fabricdesign.running.readers.blocks.routes import StaticRoutes, read_static_route
from fabricdesign.running.readers.blocks.settings import Settings, apply, unless_negated, with_value
from fabricdesign.running.readers.blocks.tree import Line
from fabricdesign.running.readers.nxos import defaults
from fabricdesign.running.readers.nxos.grammar import PORT_NAMES

_AUTO = "auto"
_MAX_TWO_BYTE_ASN = 65535


@dataclass
class Overlay:
    """A switch's VRFs and VXLAN segments."""

    notes: Notes
    routes: StaticRoutes
    vni_by_vrf: Settings = field(default_factory=dict)
    vni_by_vlan: Settings = field(default_factory=dict)
    targets_by_vrf: dict[str, Targets] = field(default_factory=dict)
    targets_by_vni: dict[int, Targets] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The commands that state each instance's route targets, for a fix to take back."""

    def read_vrf(self, block: Line, name: str) -> None:
        self.notes.define("vrf", name, block)
        self.notes.read_each(block.descendants(), partial(self._read_vrf_line, name))

    def _read_vrf_line(self, name: str, line: Line) -> None:
        match line.statement.words:
            case ("vni", vni, *_):
                meaning = {name: unless_negated(line.statement, words.number(vni, words.MAX_VNI))}
                apply(self.vni_by_vrf, meaning, line, self.notes)
            case ("ip" | "ipv6", "route", *terms):
                read_static_route(self.routes, name, terms, line, PORT_NAMES, self.notes)
            case ("route-target", _, _) | ("route-target", _, _, "mvpn"):
                self.notes.skip(line)
            case ("route-target", *_):
                self._read_target(self.targets_by_vrf.setdefault(name, Targets(line.number)), f"vrf {name}", line)
            case _:
                self.notes.skip(line)

    def read_vlan(self, block: Line, vlan: str) -> None:
        for line in block.children:
            match line.statement.words:
                case ("vn-segment", vni):
                    meaning = {str(words.number(vlan)): unless_negated(line.statement, words.number(vni))}
                    apply(self.vni_by_vlan, meaning, line, self.notes)
                case _:
                    self.notes.skip(line)

    def read_evpn_vni(self, block: Line) -> None:
        match block.statement.words:
            case ("vni", vni, "l2"):
                targets = self.targets_by_vni.setdefault(words.number(vni), Targets(block.number))
            case _:
                raise ValueError
        for line in block.children:
            if line.statement.words[0] == "route-target":
                self._read_target(targets, f"vni {vni}", line)
            else:
                self.notes.skip(line)

    def _read_target(self, targets: Targets, owner: str, line: Line) -> None:
        try:
            _, direction, target = (word for word in line.statement.words if word != "evpn")
            targets.read(line, direction, target if target == _AUTO else words.route_target(target))
        except ValueError:
            targets.is_understood = False
            self.notes.unread(line)
        key = f"targets of {owner}"
        self.names[key] = f"{self.names.get(key, '')}{line.statement.text}\n"

    def instances(self, nve: Settings, asn: int | None, rewrites_targets: bool) -> tuple[EvpnInstance, ...]:
        """List the VRFs and VLANs whose VNIs the tunnel interface carries."""
        routed_vnis = {vni.value for vni in self.vni_by_vrf.values() if vni}
        found: list[tuple[Literal["vrf", "vlan"], str, Value[int], Targets | None]] = []
        for name, vni in self.vni_by_vrf.items():
            if vni:
                found.append(("vrf", name, vni, self.targets_by_vrf.get(name)))
        for name, vni in self.vni_by_vlan.items():
            if vni and vni.value not in routed_vnis:
                found.append(("vlan", name, vni, self.targets_by_vni.get(vni.value)))

        instances = []
        for kind, name, vni, targets in found:
            if nve and f"vni {vni.value}" not in nve:
                message = f"VNI {vni.value} of {kind} {name} is no member of the nve interface, so it is not carried"
                command = f"member vni {vni.value} associate-vrf" if kind == "vrf" else f"member vni {vni.value}"
                fix = f"add `{command}` to it"
                if spare := _spare_members(nve, kind, {one.value for other, _, one, _ in found if other == kind}):
                    fix = f"correct the VNI if the nve interface's unused {spare[0]} is meant, or else {fix}"
                self.notes.slip(vni.line, message, fix, is_certain=False)
            exported = _automatic_target(asn, vni.value)
            imported = f"*:{vni.value}" if rewrites_targets else exported
            instance = EvpnInstance(
                place=vni.place,
                kind=kind,
                name=name,
                vni=vni,
                imports=_written_out(targets.value(targets.imports, True, self.notes), imported) if targets else None,
                exports=_written_out(targets.value(targets.exports, True, self.notes), exported) if targets else None,
                imports_own_as=targets is not None and _AUTO in targets.imports and not rewrites_targets,
            )
            instances.append(instance)
        return tuple(instances)


def _spare_members(nve: Settings, kind: str, used: set[int]) -> list[int]:
    """List the tunnel interface's VNIs, for VRFs or else for VLANs, that none of those has."""
    members = [vni.value for key, vni in nve.items() if vni and key.startswith("vni ") and vni.value not in used]
    return [vni for vni in members if (f"member vni {vni} associate-vrf" in nve) == (kind == "vrf")]


def _automatic_target(asn: int | None, vni: int) -> str | None:
    if asn is None:
        return None
    return f"{asn if asn <= _MAX_TWO_BYTE_ASN else defaults.AS_TRANS}:{vni}"


def _written_out(targets: Value[frozenset[str]] | None, automatic: str | None) -> Value[frozenset[str]] | None:
    if targets is None or _AUTO not in targets.value:
        return targets
    if automatic is None:
        return None
    return with_value(targets, targets.value - {_AUTO} | {automatic})
