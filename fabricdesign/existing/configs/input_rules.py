"""Rules on how much of the configs could be read and checked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from fabricdesign.checks.rule import Subject, Violation, names_text
from fabricdesign.errors import Problem
from fabricdesign.existing.configs.peers import rank_of, system_of
from fabricdesign.existing.configs.roce_path import roce_paths
from fabricdesign.existing.configs.rule import ConfigContext, blamed, config_rule
from fabricdesign.model import Severity
from fabricdesign.running.model.switch import RunningSwitch, UnreadLine
from fabricdesign.units import counted, some

_KEYWORDS_SHOWN = 4


def _about_file(problem: Problem, severity: Severity | None = None) -> Violation:
    place = f"{problem.file}:{problem.position.line if problem.position else 1}"
    return Violation(Subject(problem.file, input_place=place), problem.message, problem.fix, severity=severity)


@config_rule("config-input", Severity.WARNING)
def config_input(context: ConfigContext) -> Iterator[Violation]:
    """A config is unreadable, duplicated or cut off.

    A switch's config was left out, as it is empty, broken or for an OS that we don't read; two switches have one host
    name; two configs of one switch disagree, as a startup config may; or one among whole configs is a fragment, and may
    have been cut off. Fragments alone, and a second config of one switch that agrees or is older, are notes.
    """
    for problem in context.problems:
        yield _about_file(problem)
    if context.notices:
        first, *others = context.notices
        if others:
            first = replace(first, message=f"{first.message}, and likewise for {counted(len(others), 'more config')}")
        yield _about_file(first, Severity.NOTE)
    switches = context.network.switches.values()
    if unaddressed := [switch for switch in switches if switch.lacks_only_addresses]:
        names = [switch.name for switch in unaddressed]
        yield Violation(
            subject=Subject(names_text(names), devices=names, input_place=str(unaddressed[0].place)),
            message="its FRR config gives its links no addresses, so the sessions over them were not checked",
            fix="if Linux sets those addresses, check them there",
            severity=Severity.NOTE if all(not switch.is_whole for switch in switches) else None,
        )
    fragments = [switch for switch in switches if not switch.is_whole and not switch.lacks_only_addresses]
    if fragments:
        names = [switch.name for switch in fragments]
        yield Violation(
            subject=Subject(names_text(names), devices=names, input_place=str(fragments[0].place)),
            message="only part of a config was read, so what it leaves out is unknown and was not checked",
            fix="save the whole running config",
            severity=Severity.NOTE if len(fragments) == len(switches) else None,
        )


@config_rule("not-understood", Severity.NOTE)
def not_understood(context: ConfigContext) -> Iterator[Violation]:
    """Some lines may bear on forwarding or QoS, and were not understood. No rule has checked what they set."""
    switches = [switch for switch in context.network.switches.values() if switch.unread]
    if not switches:
        return
    lines = [line for switch in switches for line in switch.unread]
    names = [switch.name for switch in switches]
    yield Violation(
        subject=Subject(names_text(names), devices=names, input_place=str(lines[0].place)),
        message=f"{counted(len(lines), 'line')} not understood: {_keywords_text(lines)}",
        fix="check those yourself; --verbose lists them",
    )


@config_rule("unread-differs", Severity.WARNING)
def unread_differs(context: ConfigContext) -> Iterator[Violation]:
    """Only one switch has some line that was not understood.

    A switch that carries RoCE has a kind of line that was not understood, such as a policer, and no other such switch
    of its OS has one. It needs a peer of the same tier and OS, and both configs must be whole.
    """
    network = context.network
    names = dict.fromkeys(name for path in roce_paths(context) for name in path.fabric.switches)
    switches = [network.switches[name] for name in names if network.switches[name].is_whole]
    holders: Counter[tuple[str, str]] = Counter()
    pools: dict[tuple[str, int | str], list[RunningSwitch]] = defaultdict(list)
    for switch in switches:
        holders.update({(system_of(switch), line.keywords) for line in switch.unread})
        pools[system_of(switch), rank_of(network, switch)].append(switch)
    for (system, _), peers in pools.items():
        for switch in peers:
            lines = [line for line in switch.unread if holders[system, line.keywords] == 1]
            if lines and len(peers) > 1:
                peer = next(other for other in peers if other is not switch)
                yield Violation(
                    subject=blamed(switch, lines[0].place),
                    message=f"{counted(len(lines), 'line')} not understood, which no peer has: {_keywords_text(lines)}",
                    fix=f"compare it with {peer.name}, and remove what is not meant; --verbose lists the lines",
                )


def _keywords_text(lines: Iterable[UnreadLine]) -> str:
    return some([f"`{words}`" for words in dict.fromkeys(line.keywords for line in lines)], _KEYWORDS_SHOWN)


@config_rule("links-unknown", Severity.WARNING)
def links_unknown(context: ConfigContext) -> Iterator[Violation]:
    """The far ends of some unnumbered links are not known.

    A switch has unnumbered BGP sessions over ports whose far end is not known, so nothing was compared across those
    links. It is a note where only some such ports are unknown, as they may lead to switches outside the set.
    """
    network = context.network
    if len(network.switches) < 2:
        return
    unlinked_by_switch = {}
    for switch in network.switches.values():
        ports = {neighbor.port for router in switch.routing.bgp.values() for neighbor in router.neighbors}
        physical = [port for port in switch.ports.values() if port.name in ports and port.kind == "physical"]
        if unlinked := [port for port in physical if not network.far_end(switch, port.name)]:
            unlinked_by_switch[switch.name] = unlinked
    if not unlinked_by_switch:
        return
    names = list(unlinked_by_switch)
    port_count = sum(map(len, unlinked_by_switch.values()))
    yield Violation(
        subject=Subject(names_text(names), devices=names, input_place=str(unlinked_by_switch[names[0]][0].place)),
        message=f"the far end of {counted(port_count, 'unnumbered port')} is not known, so no link there was checked",
        fix="add --cables with the switches' LLDP tables or a cable list, and give the configs of both ends",
        severity=Severity.NOTE if network.links else None,
    )
