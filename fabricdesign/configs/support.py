"""The systems that we render for. What is not supported is refused by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Switch
from fabricdesign.configs import cumulus, eos, frr, junos, sonic
from fabricdesign.configs.platform import Limit, PortKind, SwitchRequirements
from fabricdesign.enums import NetworkName
from fabricdesign.model import SERVER, Design, Network
from fabricdesign.model.columns import distinct_rows, greatest

PLATFORMS = {
    "sonic": sonic.PLATFORM,
    "cumulus": cumulus.PLATFORM,
    "eos": eos.PLATFORM,
    "junos": junos.PLATFORM,
    "frr": frr.PLATFORM,
}
_BALANCING = ("routing", "load_balancing")
_MODE_NAMES = {
    "weighted": "weighted ECMP",
    "flowlet": "adaptive routing by flowlet",
    "spray": "adaptive routing by packet spraying",
}


class Verdict(NamedTuple):
    switches: list[str]
    refusals: list[Limit]
    caveats: list[Limit]


def verdicts(design: Design, network: Network) -> Iterator[Verdict]:
    for switches, needs in _needs(design, network):
        refused = list(dict.fromkeys(_refusals(needs)))
        yield Verdict(switches, refused, [] if refused else list(dict.fromkeys(PLATFORMS[needs.nos].caveats(needs))))


def refusals(design: Design, network: Network) -> dict[str, str]:
    """The switches that get no config, each with the first reason."""
    return {name: v.refusals[0].reason for v in verdicts(design, network) if v.refusals for name in v.switches}


def _refusals(needs: SwitchRequirements) -> Iterator[Limit]:
    if not (target := PLATFORMS.get(needs.nos)):
        yield Limit(f"{needs.nos} configs are not supported")
        return
    mode = needs.load_balancing
    usable = [own for own in target.load_balancing if own in ("ecmp", "weighted", *needs.model.adaptive)]
    fix = f"set routing.load_balancing to {' or '.join(usable)}"
    if mode not in usable:
        owner = needs.model.id if mode in target.load_balancing else needs.nos
        yield Limit(f"{_MODE_NAMES[mode]} is not supported on {owner}", fix, _BALANCING)
    elif mode == "weighted" and len({PLATFORMS[nos].weights_from for nos in needs.systems if nos in PLATFORMS}) > 1:
        systems = " and ".join(sorted(needs.systems))
        reason = f"weighted ECMP is not supported across {systems}, which pass link bandwidth on in different ways"
        yield Limit(reason, "use one OS on all tiers, or set routing.load_balancing to ecmp", _BALANCING)
    yield from target.refusals(needs)


def _needs(design: Design, network: Network) -> Iterator[tuple[list[str], SwitchRequirements]]:
    fabric, routing, lossless = network.fabric, network.routing, network.lossless
    if not routing:
        return
    alike, group = distinct_rows(fabric.tier, fabric.model_number)
    to_switch = np.tile(fabric.link_tier != SERVER, 2)
    copper = np.tile(network.cables.direct_copper(), 2)
    first, kind = distinct_rows(group[fabric.end_device], fabric.port_mode[fabric.end_port], to_switch, copper)
    longest_m = greatest(kind, np.tile(network.cables.length_m, 2), len(first))
    for number, device in enumerate(fabric.devices[index] for index in alike):
        if device.tier == SERVER:
            continue
        assert isinstance(device.model, Switch)
        ports = tuple(
            PortKind(
                fabric.ports[fabric.end_port[end]].mode, float(longest_m[k]), bool(to_switch[end]), bool(copper[end])
            )
            for k, end in enumerate(first)
            if group[fabric.end_device[end]] == number
        )
        yield (
            [fabric.names[index] for index in np.flatnonzero(group == number)],
            SwitchRequirements(
                network.name,
                device.role,
                device.model,
                device.nos,
                ports,
                network.sizing.spec.unnumbered,
                bool(routing.tenants),
                routing.load_balancing,
                int(routing.routers.max_paths[group == number].max()),
                lossless.policies[device.name] if lossless else None,
                design.intent.configs,
                "management" in design.networks and network.name != NetworkName.MANAGEMENT,
                frozenset(fabric.devices[index].nos for index in alike if fabric.tier[index] != SERVER),
            ),
        )
