"""Chooses the server and NIC of each of the intent's `server_groups`, and checks that they can share one fabric."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from fabricdesign.catalog import Catalog
from fabricdesign.errors import Conflict, IntentError, Key, Problem, any_of
from fabricdesign.intent.default_switches import joins_any
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.servers import host_options
from fabricdesign.intent.spec import HostSpec, ServerGroupSpec, TierSpec
from fabricdesign.units import ceil_div, counted, speed_text

HostOptions = Sequence[HostSpec]
"""These are the ways to run the NICs of one model of server, of which the leaf decides one."""
_KEYS_OF_A_GROUP = (("server",), ("nic",), ("link_speed",))


def group_total_problems(intent: Intent) -> Iterator[Problem]:
    """Refuse a number of GPUs that is not the sum of the groups'."""
    total = sum(group.gpus for group in intent.server_groups)
    if intent.server_groups and total != intent.gpus:
        message = f"is {intent.gpus:,}, but server_groups add up to {total:,}"
        yield Problem(("gpus",), message, f"write gpus: {total}, or change a group", remedies=any_of(("gpus",), total))


def replaced_key_problems(intent: Intent) -> Iterator[Problem]:
    """Refuse `server` and `nic` beside the groups that stand in their place."""
    for name in ("server", "nic"):
        if intent.server_groups and getattr(intent, name) is not None:
            yield Problem((name,), "is given beside server_groups", f"remove it, and state each group's {name}")


def host_options_by_group(intent: Intent, catalog: Catalog) -> list[HostOptions]:
    """List each group's ways to run its NICs. An intent without groups has one."""
    if not intent.server_groups:
        return [host_options(intent, catalog)]
    groups = _options_in_planes(intent, catalog, intent.topology.planes)
    plane_counts = {options[0].planes for options in groups}
    if len(plane_counts) > 1:
        # A NIC that needs fewer planes than another may be able to run as many.
        with suppress(IntentError):
            groups = _options_in_planes(intent, catalog, max(plane_counts))
    if problems := list(_group_problems(intent, [options[0] for options in groups])):
        raise IntentError(*problems)
    return groups


def _options_in_planes(intent: Intent, catalog: Catalog, planes: int | None) -> list[HostOptions]:
    """Choose each group's server as if it were the intent's only one, or raise the problems of all groups."""
    topology = intent.topology.model_copy(update={"planes": planes})
    groups: list[HostOptions] = []
    problems = []
    for index, group in enumerate(intent.server_groups):
        keys = {"server": group.server, "nic": group.nic, "link_speed": group.link_speed or intent.link_speed}
        try:
            groups.append(host_options(intent.model_copy(update={**keys, "topology": topology}), catalog))
        except IntentError as error:
            problems += [_in_group(index, problem) for problem in error.problems]
    if problems:
        raise IntentError(*problems)
    return groups


def _in_group(index: int, problem: Problem) -> Problem:
    """Move a problem from the top-level key to the group's. The planes and the transport are not the group's fault."""
    name = problem.key if problem.key in _KEYS_OF_A_GROUP else ("server",)
    group = ("server_groups", index)
    if isinstance(problem, Conflict):
        suspects = tuple((*group, *key) if key in _KEYS_OF_A_GROUP else key for key in problem.suspects)
        problem = replace(problem, suspects=suspects)
    return replace(problem, key=(*group, *name))


def _group_problems(intent: Intent, hosts: Sequence[HostSpec]) -> Iterator[Problem]:
    for index, (group, host) in enumerate(zip(intent.server_groups, hosts, strict=True)):
        key = ("server_groups", index)
        step = host.server.scale_up_gpus
        if group.gpus % step:
            wholes = "racks" if host.server.rack else "servers"
            rounded = ceil_div(group.gpus, step) * step
            message = f"{group.gpus:,} does not divide into {wholes} of {step}"
            fix = f"use a multiple of {step}, such as {rounded}"
            yield Problem((*key, "gpus"), message, fix, remedies=any_of((*key, "gpus"), rounded))
        yield from _unlike_first_problems(key, host, hosts[0])
    has_several_speeds = len({host.mode.gbps for host in hosts}) > 1
    if has_several_speeds and (intent.topology.grow_to or 0) > intent.gpus:
        fix = "leave it out, and grow later with `baseline`"
        yield Problem(("topology", "grow_to"), "is not supported with server_groups of several link speeds", fix)


def _unlike_first_problems(key: Key, host: HostSpec, first: HostSpec) -> Iterator[Problem]:
    """Refuse a group whose servers can't take the same rails and planes as the first group's."""
    for shape, first_shape in zip(_shape_texts(host), _shape_texts(first), strict=True):
        if shape != first_shape:
            message = f"{host.server.id} has {shape}, and the first group's {first.server.id} has {first_shape}"
            fix = f"choose a server with {first_shape}, or give these servers a fabric of their own"
            yield Conflict((*key, "server"), message, fix, suspects=((*key, "server"),))
            return


def _shape_texts(host: HostSpec) -> tuple[str, ...]:
    server = host.server
    rack = f"factory racks of {server.rack.servers}" if server.rack else "no factory rack"
    return counted(server.gpus, "GPU"), counted(server.rails, "NIC"), counted(host.planes, "plane"), rack


def resolve_groups(
    intent: Intent, catalog: Catalog, groups: Sequence[HostOptions], first_host: HostSpec, leaf: TierSpec
) -> tuple[ServerGroupSpec, ...]:
    """Give each group the first mode of its NIC that the leaf can join. The first group's was chosen with the leaf."""
    if not intent.server_groups:
        return ()
    hosts = [first_host]
    for index, options in enumerate(groups[1:], 1):
        joinable = [host for host in options if joins_any(leaf.switch, [host.mode], catalog)]
        if not joinable:
            raise _unjoinable_error(index, groups, leaf, catalog)
        hosts.append(joinable[0])
    return tuple(
        ServerGroupSpec(host=host, servers=group.gpus // host.server.gpus)
        for group, host in zip(intent.server_groups, hosts, strict=True)
    )


def _unjoinable_error(index: int, groups: Sequence[HostOptions], leaf: TierSpec, catalog: Catalog) -> IntentError:
    """Explain that a group's NICs don't suit the leaf, and name a leaf that suits every group."""
    host = groups[index][0]
    message = f"no optics join the NICs of {host.server.id} at {speed_text(host.mode.gbps)} to {leaf.title('leaf')}"
    other_way = "a fabric of its own"
    for switch in catalog.switches.values():
        joins_all = all(joins_any(switch, [option.mode for option in options], catalog) for options in groups)
        if switch.protocol == leaf.switch.protocol and joins_all:
            other_way = f"set switch: {switch.id}"
            break
    group = ("server_groups", index)
    fix = f"give this group another nic or link_speed, or {other_way}"
    suspects = ((*group, "nic"), (*group, "link_speed"), ("switch",))
    return IntentError(Conflict(group, message, fix, suspects=suspects))
