"""Words the cable work of each step for a crew, with one line for all the links that share a cable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Set

import numpy as np

from fabricdesign.catalog.fit import links_per_connector
from fabricdesign.diff.cable_work import is_other_panel_port
from fabricdesign.diff.numbered_links import NumberedLinks, matching_rows
from fabricdesign.diff.reuse import ABSENT, KEPT, RECOVERED, UNMATCHED
from fabricdesign.diff.schedule import Schedule
from fabricdesign.diff.work_order.task import CrewTask, TaskKind
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Bools, Ints
from fabricdesign.model.columns import distinct_rows, greatest, least
from fabricdesign.model.link_table import A_END, B_END
from fabricdesign.records import dataclass


@dataclass(frozen=True, kw_only=True)
class _Plug:
    """The end of a cable that is in one cage."""

    side: int
    """`A_END` or `B_END`."""
    rows: list[int]
    """The step's links that pass through it."""

    @property
    def end(self) -> tuple[int, int]:
        """The index of its first link's end, in a column of link ends."""
        return self.rows[0], self.side


class CableTasks:
    """Knows which plugs and transceivers stay where they are, and in which step each of the others is handled."""

    def __init__(self, schedule: Schedule, unracked: Set[str]) -> None:
        """`unracked` names the devices that leave their place, so that nothing can stay plugged into them."""
        work = schedule.work
        self._schedule = schedule
        self._work = work
        self._old_plug = _plug_numbers(work.old)
        self._new_plug = _plug_numbers(work.new)
        self._old_plug_stays, self._new_plug_stays = self._plugs_that_stay(unracked)

        unplug_step = np.repeat(schedule.unplug_step, 2)
        plug_step = np.repeat(schedule.plug_step, 2)
        self._plug_out_step = _last_steps(self._old_plug, unplug_step)
        self._cage_out_step = _last_steps(work.old_cage, unplug_step)
        self._cable_out_step = _last_steps(work.old.cable, schedule.unplug_step)
        self._plug_in_step = _first_steps(self._new_plug, plug_step)
        self._cage_in_step = _first_steps(work.new_cage, plug_step)
        self._cable_in_step = _first_steps(work.new.cable, schedule.plug_step)

        self._old_cable_row, _ = distinct_rows(work.old.cable)
        self._new_cable_row, _ = distinct_rows(work.new.cable)
        self._successor = {old: new for new, old in enumerate(work.cables.source.tolist()) if old >= 0}
        self._pile_by_sku: dict[int, int] = {}
        self._tag_by_old_cable: dict[int, str] = {}

    def _plugs_that_stay(self, unracked: Set[str]) -> tuple[Bools, Bools]:
        """Mark the old and the new plugs that are one cable's in one port, of one transceiver and device."""
        work = self._work
        old_ends, new_ends = matching_rows(work.old.end_id.ravel(), work.new.end_id.ravel())
        has_same_cable = work.cables.source[work.new.cable[new_ends // 2]] == work.old.cable[old_ends // 2]
        has_same_cable &= work.cables.new_state[work.new.cable[new_ends // 2]] == KEPT
        has_same_transceiver = np.isin(work.transceivers.new_state[work.new_cage.ravel()[new_ends]], (KEPT, ABSENT))
        is_unracked = np.array([device.name in unracked for device in work.old.table.devices])
        stays = has_same_cable & has_same_transceiver & ~is_unracked[work.old.table.device.ravel()[old_ends]]
        stays &= ~is_other_panel_port(
            work.old.table.panel_place.ravel()[old_ends], work.new.table.panel_place.ravel()[new_ends]
        )
        old_stays = np.zeros(self._old_plug.max() + 1, bool)
        old_stays[self._old_plug.ravel()[old_ends[stays]]] = True
        new_stays = np.zeros(self._new_plug.max() + 1, bool)
        new_stays[self._new_plug.ravel()[new_ends[stays]]] = True
        return old_stays, new_stays

    def of_step(self, step: int, *, is_last: bool) -> Iterator[CrewTask]:
        """Yield a step's tasks. Steps are asked for in order, since piles and tags are numbered as they come."""
        yield from self._unplug_tasks(step)
        yield from self._plug_tasks(step)
        if is_last:
            yield from self._relabel_tasks()

    def _unplug_tasks(self, step: int) -> Iterator[CrewTask]:
        old = self._work.old
        cables = _plugs_by_cable(old, np.flatnonzero(self._schedule.unplug_step == step))
        # A transceiver with two cables comes out with the second of them.
        last_plug_of_cage = {self._work.old_cage[plug.end]: plug for plugs in cables for plug in plugs}
        for plugs in cables:
            pulled = [plug for plug in plugs if self._is_pulled(plug, step)]
            if not pulled:
                yield _task(TaskKind.SHUT, old, plugs, "Leave it plugged in.")
                continue
            sentences = [_plugs_sentence("Unplug", old, pulled, plugs), self._cable_fate(plugs[0].rows[0], step)]
            for plug in pulled:
                cage = self._work.old_cage[plug.end]
                if last_plug_of_cage[cage] is plug and self._cage_out_step[cage] == step:
                    sentences.append(self._transceiver_fate(plug))
            yield _task(TaskKind.UNPLUG, old, plugs, " ".join(filter(None, sentences)))

    def _is_pulled(self, plug: _Plug, step: int) -> bool:
        number = self._old_plug[plug.end]
        return not self._old_plug_stays[number] and self._plug_out_step[number] == step

    def _cable_fate(self, row: int, step: int) -> str:
        cable = int(self._work.old.cable[row])
        if self._cable_out_step[cable] > step:
            return "Leave the cable: its other links are in service."
        if cable not in self._successor:
            return "Remove its labels; the cable is left over."
        next_step = self._cable_in_step[self._successor[cable]]
        if next_step < step:
            return "Leave the cable: its other links are in service."
        when = "this step" if next_step == step else f"step {next_step}"
        old = self._work.old
        if self._work.cables.old_state[cable] == RECOVERED:
            pile = self._pile(old.cable_sku_id[row])
            return f"Pull the cable out, remove its labels, and put it on {pile} ({_cable_part_text(old, row)})."
        if old.table.label[row] == self._work.new.table.label[self._new_cable_row[self._successor[cable]]]:
            return f"Keep the cable for {when}."
        # Another cable may get its label before it is plugged in again.
        tag = f"HOLD-{len(self._tag_by_old_cable) + 1}"
        self._tag_by_old_cable[cable] = tag
        return f"Keep the cable for {when}: remove its labels, and tag its ends {tag}."

    def _pile(self, sku_id: int) -> str:
        """Name the pile for one SKU. Parts that look alike may be coded for different vendors, so each has its own."""
        number = self._pile_by_sku.setdefault(sku_id, len(self._pile_by_sku) + 1)
        return f"spares pile {number}"

    def _transceiver_fate(self, plug: _Plug) -> str:
        state = self._work.transceivers.old_state[self._work.old_cage[plug.end]]
        transceiver = f"the transceiver of {_cage_text(self._work.old, plug.end)}"
        if state == RECOVERED:
            pile = self._pile(self._work.old.transceiver_sku_id[plug.end])
            return f"Take out {transceiver}, and put it on {pile} ({self._work.old.transceiver_part[plug.end]})."
        if state == UNMATCHED:
            return f"Take out {transceiver}; it is left over."
        return ""

    def _plug_tasks(self, step: int) -> Iterator[CrewTask]:
        new = self._work.new
        fitted_cages = set()
        for plugs in _plugs_by_cable(new, np.flatnonzero(self._schedule.plug_step == step)):
            row = plugs[0].rows[0]
            pushed = [plug for plug in plugs if self._is_pushed(plug, step)]
            if not pushed:
                if self._cable_in_step[new.cable[row]] == step:
                    yield from self._relabel_task(plugs)
                continue
            sentences = [self._cable_source(row, step)]
            for plug in pushed:
                cage = self._work.new_cage[plug.end]
                if cage not in fitted_cages and self._cage_in_step[cage] == step:
                    fitted_cages.add(cage)
                    sentences.append(self._transceiver_source(plug))
            sentences.append(_plugs_sentence("Plug in", new, pushed, plugs))
            yield _task(TaskKind.PLUG, new, plugs, " ".join(filter(None, sentences)))

    def _is_pushed(self, plug: _Plug, step: int) -> bool:
        number = self._new_plug[plug.end]
        return not self._new_plug_stays[number] and self._plug_in_step[number] == step

    def _old_label(self, row: int) -> str | None:
        """Give the label of the old cable that serves a new link, if one does."""
        source = self._work.cables.source[self._work.new.cable[row]]
        if source < 0:
            return None
        return str(self._work.old.table.label[self._old_cable_row[source]])

    def _cable_source(self, row: int, step: int) -> str:
        new = self._work.new
        old_label = self._old_label(row)
        part = _cable_part_text(new, row)
        if self._cable_in_step[new.cable[row]] < step:
            return "Use a free leg of the cable that is in place."
        if old_label is None:
            return _with_box_number(f"New cable: {part}.", new.cable_box_number[row])
        source = int(self._work.cables.source[new.cable[row]])
        if self._work.cables.new_state[new.cable[row]] == RECOVERED:
            pile = self._pile(new.cable_sku_id[row])
            return f"From {pile}: {part}, taken out in step {self._cable_out_step[source]}. Give it this label."
        if tag := self._tag_by_old_cable.get(source):
            return f"Use the cable tagged {tag} in step {self._cable_out_step[source]} ({part}). Give it this label."
        if old_label == new.table.label[row]:
            return f"Reuse the cable with this label ({part})."
        return f"Use the cable that is still plugged in at this line's other ends ({part}). Give it this label."

    def _transceiver_source(self, plug: _Plug) -> str:
        transceivers = self._work.transceivers
        cage = self._work.new_cage[plug.end]
        part = self._work.new.transceiver_part[plug.end]
        device = self._work.new.table.device_name[plug.end]
        if transceivers.new_state[cage] == UNMATCHED:
            return _with_box_number(f"New {part} in {device}.", self._work.new.transceiver_box_number[plug.end])
        if transceivers.new_state[cage] == RECOVERED:
            pile = self._pile(self._work.new.transceiver_sku_id[plug.end])
            out_step = self._cage_out_step[transceivers.source[cage]]
            return f"From {pile}: {part}, taken out in step {out_step}, into {device}."
        return ""

    def _relabel_tasks(self) -> Iterator[CrewTask]:
        """Relabel the cables that had a link in service throughout."""
        new = self._work.new
        source = self._work.cables.source[new.cable]
        has_other_label = self._work.old.table.label[self._old_cable_row[source]] != new.table.label
        for plugs in _plugs_by_cable(new, np.flatnonzero((self._schedule.plug_step == 0) & has_other_label)):
            yield from self._relabel_task(plugs)

    def _relabel_task(self, plugs: list[_Plug]) -> Iterator[CrewTask]:
        row = plugs[0].rows[0]
        old_label = self._old_label(row)
        if old_label and old_label != self._work.new.table.label[row]:
            yield _task(TaskKind.RELABEL, self._work.new, plugs, "Find it by its ports, and give it this label.")


def _cable_part_text(links: NumberedLinks, row: int) -> str:
    return f"{links.cable_part[row]}, {links.length_m[row]:g} m"


def _with_box_number(sentence: str, number: str) -> str:
    return f"{sentence} Its box says {number}." if number else sentence


def _plug_numbers(links: NumberedLinks) -> Ints:
    """Give the link ends that one cable has in one cage the same number, from 0."""
    _, plug = distinct_rows(np.repeat(links.cable, 2), links.cage_id.ravel())
    return plug.reshape(-1, 2)


def _last_steps(group: Ints, step: Ints) -> Ints:
    return greatest(group.ravel(), step, int(group.max()) + 1)


def _first_steps(group: Ints, step: Ints) -> Ints:
    return least(group.ravel(), step, int(group.max()) + 1)


def _plugs_by_cable(links: NumberedLinks, rows: Ints) -> list[list[_Plug]]:
    """Group links by their cable, and then their ends by cage. Cables come rack by rack, by their lower ends."""
    rows_by_cable = defaultdict(list)
    for row in sorted(rows.tolist(), key=lambda row: links.rack[row, A_END]):
        rows_by_cable[links.cable[row]].append(row)
    cables = []
    for cable_rows in rows_by_cable.values():
        rows_by_cage = defaultdict(list)
        for side in (A_END, B_END):
            for row in cable_rows:
                rows_by_cage[side, links.cage_id[row, side]].append(row)
        cables.append([_Plug(side=side, rows=cage_rows) for (side, _), cage_rows in rows_by_cage.items()])
    return cables


def _task(kind: TaskKind, links: NumberedLinks, plugs: list[_Plug], instruction: str) -> CrewTask:
    return CrewTask(
        kind=kind,
        subject=links.table.label[plugs[0].rows[0]],
        instruction=instruction,
        place=tuple(_plug_text(links, plug) for plug in plugs if plug.side == A_END),
        far_place=tuple(_plug_text(links, plug) for plug in plugs if plug.side == B_END),
    )


def _plugs_sentence(verb: str, links: NumberedLinks, chosen: list[_Plug], plugs: list[_Plug]) -> str:
    if len(chosen) < len(plugs):
        return f"{verb} at {', '.join(_cage_text(links, plug.end) for plug in chosen)} only."
    if len(plugs) == 2:
        return f"{verb} both ends."
    return f"{verb} all {len(plugs)} ends."


def _cage_text(links: NumberedLinks, end: tuple[int, int]) -> str:
    """Name a device's cage. A host's management port stands apart from its numbered cages."""
    table = links.table
    row, side = end
    network = table.networks[table.network[row]]
    is_host = side == A_END and network.fabric.link_tier[table.network_row[row]] == SERVER
    if is_host and network.name == NetworkName.MANAGEMENT:
        return str(table.device_name[end])
    return f"{table.device_name[end]} cage {table.faceplate_number[end]}"


def _connector_text(links: NumberedLinks, plug: _Plug) -> str:
    """Number a twin-port transceiver's connector as cable labels do, as in `/2`, where the cable takes only one."""
    table = links.table
    row = plug.rows[0]
    cables = table.networks[table.network[row]].cables
    column = cables.a_transceiver if plug.side == A_END else cables.b_transceiver
    transceiver = cables.transceiver(int(column[table.network_row[row]]))
    port = table.ports[table.port[plug.end]]
    if transceiver is None or not 1 < transceiver.connectors <= port.mode.ports:
        return ""
    return f"/{port.slot // links_per_connector(transceiver, port.mode) + 1}"


def _plug_text(links: NumberedLinks, plug: _Plug) -> str:
    ports = ", ".join(links.table.port_name[plug.rows, plug.side])
    cage = _cage_text(links, plug.end) + _connector_text(links, plug)
    place = f"{links.rack[plug.end]} U{links.rack_unit[plug.end]} {cage} {ports}"
    if panel_port := links.table.panel_place[plug.end]:
        return f"{place} via {panel_port}"
    return place
