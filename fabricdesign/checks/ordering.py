"""Rules on whether the parts can be ordered as the design needs them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.catalog.parts.airflow import AIR_INTAKE, Direction
from fabricdesign.catalog.variants import DEFAULT_AIRFLOW, airflows, switch_variant
from fabricdesign.checks.rule import RuleContext, Violation, every_network, names_text, once, rule
from fabricdesign.errors import Edit, any_of
from fabricdesign.model import Design, Severity
from fabricdesign.model.columns import distinct_rows

_AIRFLOW_KEY = ("site", "airflow")


@rule("airflow", Severity.ERROR, once)
def airflow(context: RuleContext) -> Iterator[Violation]:
    """A switch is known only with the opposite of `site.airflow`. It is a warning where the catalog does not give a
    switch's airflow, or where the switches blow both ways. Without the key, a direction that had to be assumed is a
    note."""
    switches = _air_cooled_switches(context.design)
    if stated := context.design.intent.site.airflow:
        yield from _against_the_site(switches, stated)
    else:
        yield from _without_a_stated_airflow(switches)


def _air_cooled_switches(design: Design) -> list[Switch]:
    """List the models in use. A generic switch is not in the catalog, and nobody orders one."""
    part_ids = dict.fromkeys(line.part for line in design.bom.of_kind("switch"))
    switches = [design.spec.catalog.switches.get(part_id) for part_id in part_ids]
    return [switch for switch in switches if switch and switch.cooling != "liquid"]


def _against_the_site(switches: list[Switch], stated: Direction) -> Iterator[Violation]:
    for switch in switches:
        variant = switch_variant(switch, stated)
        if variant and variant.airflow:
            continue
        add_number = f"add its {stated} number under catalog, as `order: [{{number: ..., airflow: {stated}}}]`"
        if variant or not airflows(switch):
            message = f"the catalog does not give its airflow, so the order must ask for {stated}"
            yield Violation(switch.id, message, add_number, _AIRFLOW_KEY, Severity.WARNING)
            continue
        known = airflows(switch)[0]
        message = f"is known only as {known} ({AIR_INTAKE[known]}), so at {stated} it would draw from the hot aisle"
        fix = f"turn the switches around and set site.airflow: {known}, choose another switch, or {add_number}"
        yield Violation(switch.id, message, fix, _AIRFLOW_KEY, edits=(Edit(_AIRFLOW_KEY, known),))


def _without_a_stated_airflow(switches: list[Switch]) -> Iterator[Violation]:
    fix = "set site.airflow: c2p if the ports face the cold aisle, or p2c if they face the hot one"
    choices = any_of(_AIRFLOW_KEY, "c2p", "p2c")
    if sold_both_ways := [switch.id for switch in switches if len(airflows(switch)) > 1]:
        message = f"sold with either airflow; the bill of materials assumes {DEFAULT_AIRFLOW}"
        message += f" ({AIR_INTAKE[DEFAULT_AIRFLOW]})"
        yield Violation(names_text(sold_both_ways), message, fix, _AIRFLOW_KEY, Severity.NOTE, other_edits=choices)
    opposite = [switch.id for switch in switches if airflows(switch) and DEFAULT_AIRFLOW not in airflows(switch)]
    if opposite and any(DEFAULT_AIRFLOW in airflows(switch) for switch in switches):
        message = f"not sold as {DEFAULT_AIRFLOW}, as the other switches are ordered, so they blow opposite ways"
        yield Violation(names_text(opposite), message, fix, _AIRFLOW_KEY, Severity.WARNING)


@rule("part-status", Severity.WARNING, once)
def part_status(context: RuleContext) -> Iterator[Violation]:
    """A part is a prototype, or at its end of life.

    The bill of materials has a prototype, or a part at its end of life. An end of life that is unconfirmed is no
    finding, but the report's first page and the note of the part's line say so.
    """
    for part in context.design.bought_parts():
        is_confirmed = "status" not in part.unconfirmed
        if part.status == "prototype":
            message = "is a prototype" if is_confirmed else "is a prototype by a second-hand account"
            yield Violation(part.id, message, "ask the vendor whether it ships, or choose another part")
        elif part.status == "end of life" and is_confirmed:
            yield Violation(part.id, "is end of life", "ask the vendor how long it is sold and supported")


@rule("optics-documented", Severity.WARNING, every_network)
def optics_documented(context: RuleContext) -> Iterator[Violation]:
    """A transceiver is not documented for its NIC.

    A transceiver that its vendor documents for certain NICs sits in another NIC of the catalog.
    """
    fabric = context.fabric
    cables = context.network.cables
    restricted = [index for index, part in enumerate(cables.transceivers) if part.documented_nics]
    ends = np.flatnonzero(np.isin(cables.end_transceiver, restricted))
    if not len(ends):
        return
    transceiver = cables.end_transceiver[ends]
    device = fabric.end_device[ends]
    nics_by_transceiver = defaultdict(set)
    for sample in distinct_rows(transceiver, device)[0].tolist():
        nic = fabric.devices[device[sample]].nic
        if nic and nic.id in context.design.spec.catalog.nics:
            nics_by_transceiver[transceiver[sample]].add(nic.id)
    for index, nics in nics_by_transceiver.items():
        part = cables.transceivers[index]
        if others := sorted(nics - set(part.documented_nics)):
            message = f"is documented for {names_text(list(part.documented_nics))}, and sits in {names_text(others)}"
            fix = "have the vendor confirm it and add the NIC to its `documented_nics` under catalog, or use another"
            yield Violation(part.id, message, fix, ("cabling",))
