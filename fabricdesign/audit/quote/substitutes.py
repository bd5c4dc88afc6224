"""Whether a quoted part can serve where another is planned. The rules are those that chose the planned one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product

from fabricdesign.audit.quote.requirements import Item, Items, Need, Socket
from fabricdesign.catalog import Cable, DirectAttachCable, Part, PatchCable, Switch, Transceiver, fit
from fabricdesign.model import Design

Placed = Callable[[Need, Socket], Collection[str]]
"""The modules that may end up in a socket of this need's links."""


class Judge:
    def __init__(self, design: Design, items: Items) -> None:
        self.items, self._policy, self._catalog = items, design.intent.cabling, design.spec.catalog

    def fault(self, item: Item, need: Need, placed: Placed) -> str:
        """Empty where it serves."""
        part, planned = self.items.part(item.part), self.items.part(need.item.part)
        if part.id != planned.id and part.id in self._policy.excluded_parts:
            return f"the intent excludes {part.id}"
        if need.kind == "module" and isinstance(part, Transceiver) and isinstance(planned, Transceiver):
            return self._module_fault(part, planned, need)
        if need.kind == "cable" and isinstance(part, Cable) and isinstance(planned, Cable):
            return self._cable_fault(part, item.length_m or 0, planned, need, placed)
        if item == need.item:
            return ""
        if isinstance(part, Switch) and part.protocol != need.protocol:
            return f"wrong protocol: {part.id} is an {part.protocol} switch, and the network is {need.protocol}"
        if isinstance(part, Switch):
            return "another model has other ports and configs: name it in the intent, and audit again"
        return "it is another part"

    def _socket_fault(self, module: Transceiver, socket: Socket, need: Need) -> str:
        fault = fit.transceiver_mismatch(module, socket.mode, need.protocol)
        fault = fault or fit.linear_mismatch(module, socket.host, self._policy.linear_optics)
        if fault and module.plug.form == socket.mode.cage.form and module.plug.heatsink != socket.mode.cage.heatsink:
            return f"wrong heat sink: {fault}"
        return f"{'wrong protocol: ' * (need.protocol not in module.protocols)}{fault}" if fault else ""

    def _module_fault(self, module: Transceiver, planned: Transceiver, need: Need) -> str:
        assert need.socket
        if fault := self._socket_fault(module, need.socket, need):
            return fault
        if module.fiber != planned.fiber:
            return f"wrong fiber: {module.id} is {module.fiber}, and the cords and far ends are {planned.fiber}"
        if (module.connectors, module.connector) != (planned.connectors, planned.connector):
            has, wanted = (f"{own.connectors} x {own.connector}" for own in (module, planned))
            return f"wrong connector: {module.id} has {has}, and the cords need {wanted}"
        if misfit := fit.pair_mismatch(module, planned):
            return str(misfit)
        if module.connector_gbps != planned.connector_gbps:
            return f"{module.id} carries {module.connector_gbps}G on a connector, not {planned.connector_gbps}G"
        end = fit.LinkEnd(need.socket.mode, module)
        return next(filter(None, (_reach_fault(end, end, self._catalog.cords[id_], m) for id_, m in need.cords)), "")

    def _cable_fault(self, cable: Cable, length_m: float, planned: Cable, need: Need, placed: Placed) -> str:
        if isinstance(cable, PatchCable) != isinstance(planned, PatchCable):
            takes = "modules and cords" if isinstance(planned, PatchCable) else "cables with their own plugs"
            return f"the design has {takes} there; to use {cable.id}, put it in cabling.pins and audit again"
        if isinstance(cable, PatchCable) and isinstance(planned, PatchCable):
            if cable.fiber != planned.fiber:
                return f"wrong fiber: {cable.id} is {cable.fiber}, and the modules are {planned.fiber}"
            if (cable.trunk, cable.shuffle) != (planned.trunk, planned.shuffle):
                return "trunks, shuffles and direct cords don't stand in for each other"
            cable = cable.model_copy(update={"cords": cable.cords * need.cords_per_link})
        for a, b in need.ends:
            for near, far in product(placed(need, a), placed(need, b)):
                ends = (
                    fit.LinkEnd(a.mode, self._catalog.modules.get(near)),
                    fit.LinkEnd(b.mode, self._catalog.modules.get(far)),
                )
                if misfit := fit.link_mismatch(*ends, cable, need.protocol):
                    return f"{'wrong connector: ' * ('plugs; the modules' in misfit.reason)}{misfit}"
                if fault := _reach_fault(*ends, cable, length_m):
                    return fault
        if cable.legs != planned.legs:
            return f"{cable.id} has {cable.legs} far ends, and the design's cables have {planned.legs}"
        if isinstance(cable, DirectAttachCable) and length_m > (
            longest_m := max([*cable.lengths_m, cable.made_to_m or 0])
        ):
            return f"out of reach: {cable.id} is made up to {longest_m:g} m"
        misfit = fit.route_mismatch(cable, length_m, need.route_m)
        return f"too short: {misfit}" if misfit else ""

    def other_optics(self, needs: Sequence[Need], quoted: Collection[Item]) -> Iterator[list[Need]]:
        """A span's needs again for each quoted kind of optics that can serve it whole: both ends and the cord."""
        parts = [self.items.part(id_) for id_ in dict.fromkeys(item.part for item in quoted)]
        modules = [
            part for part in parts if isinstance(part, Transceiver) and part.id not in self._policy.excluded_parts
        ]
        for optics in dict.fromkeys((module.family, module.connector) for module in modules):
            own = [module for module in modules if (module.family, module.connector) == optics]
            if (changed := self._with_optics(needs, own, parts)) and changed != list(needs):
                yield changed

    def _with_optics(self, needs: Sequence[Need], modules: Sequence[Transceiver], parts: Sequence[Part]) -> list[Need]:
        sockets: dict[Socket, Socket] = {}
        for need in needs:
            if need.socket:
                planned = self._catalog.modules[need.socket.module]
                shape = planned.connectors, planned.connector_gbps
                alike = (own for own in modules if (own.connectors, own.connector_gbps) == shape)
                fitting = [own for own in alike if not self._socket_fault(own, need.socket, need)]
                if not fitting:
                    return []
                best = max(fitting, key=lambda own: max(own.reach_m.values()))
                sockets[need.socket] = need.socket._replace(module=best.id)
        changed, cords = [], dict[str, str]()
        for need in needs:
            if need.kind != "cable" or not isinstance(old := self.items.part(need.item.part), PatchCable):
                continue
            new = replace(need, ends=tuple((sockets.get(a, a), sockets.get(b, b)) for a, b in need.ends))
            # A trunk's patch cords would have to change with it.
            options = (own for own in parts if isinstance(own, PatchCable) and not own.trunk and not old.trunk)
            for cord in options:
                as_planned = old.model_copy(update={"fiber": cord.fiber})
                if not self._cable_fault(cord, need.item.length_m or 0, as_planned, new, planned_module):
                    changed.append(replace(new, item=need.item._replace(part=cord.id), planned=need.item))
                    if cords.setdefault(old.id, cord.id) != cord.id:
                        return []
                    break
            else:
                return []
        for need in needs:
            if need.socket:
                socket = sockets[need.socket]
                held = tuple((cords[self.items.of(self.items.part(id_), m)[0].part], m) for id_, m in need.cords)
                changed.append(replace(need, item=Item(socket.module), socket=socket, cords=held, planned=need.item))
            elif not isinstance(self.items.part(need.item.part), PatchCable):
                changed.append(need)
        return changed


def planned_module(need: Need, socket: Socket) -> Collection[str]:
    return (socket.module,)


def _reach_fault(a: fit.LinkEnd, b: fit.LinkEnd, cable: Cable, length_m: float) -> str:
    misfit = fit.length_mismatch(a, b, cable, length_m)
    return f"out of reach: {misfit}" if misfit and misfit.failure is fit.Failure.OUT_OF_SPEC else ""
