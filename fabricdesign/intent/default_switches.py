"""Ranks the switches and systems that an intent gets where it names none, and holds them to its `vendor`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fabricdesign.catalog import Catalog, PortMode, Switch
from fabricdesign.catalog.fit import can_join
from fabricdesign.enums import LoadBalancing
from fabricdesign.errors import Correction, IntentError, Problem, suggest
from fabricdesign.intent.schema import Intent, NosByTier
from fabricdesign.intent.values import loose_spelling
from fabricdesign.nos import configured_nos_names, load_nos, nos_names
from fabricdesign.units import ceil_div

_MODES_OF_EVERY_CHIP = (LoadBalancing.ECMP, LoadBalancing.WEIGHTED)
_FEWEST_SPINES = 2
_PROTOCOL_TITLES = {"ethernet": "Ethernet", "infiniband": "InfiniBand"}


class Preference(NamedTuple):
    """What steers the choice of the switches and systems that a network's own keys leave open."""

    vendor: str | None = None
    """This is the intent's `vendor`, as the catalog spells it."""
    systems: tuple[str, ...] = ()
    """A switch takes the first of these that it runs, and otherwise its own first."""


def vendor_preference(intent: Intent, catalog: Catalog) -> Preference:
    """Read `vendor`. It brings the GPU fabric's stated OS, or else the vendor's own, to every network."""
    if intent.vendor is None:
        return Preference()
    vendor = find_vendor(intent.vendor, catalog)
    stated_nos = intent.nos.leaf if isinstance(intent.nos, NosByTier) else intent.nos
    vendor_nos = catalog.defaults.vendor_systems.get(vendor)
    return Preference(vendor=vendor, systems=tuple(nos for nos in (stated_nos, vendor_nos) if nos))


def find_vendor(typed: str, catalog: Catalog) -> str:
    """Find a vendor of switches in the catalog, however its name was typed."""
    vendors = sorted({switch.vendor for switch in catalog.switches.values() if switch.vendor})
    for vendor in vendors:
        if loose_spelling(vendor) == loose_spelling(typed):
            return vendor
    names = [vendor.lower() for vendor in vendors]
    message = f"the catalog has no switch from '{typed}'"
    raise IntentError(Problem(("vendor",), message, suggest(typed, names), correction=Correction.among(typed, names)))


def protocol_title(protocol: str) -> str:
    return _PROTOCOL_TITLES[protocol]


def ranked_switches(catalog: Catalog, vendor: str | None = None) -> list[Switch]:
    """List the switches on sale, of one vendor or of all: the defaults, then those with configs, cheapest first."""
    defaults = catalog.defaults.default_switches

    def rank(switch: Switch) -> tuple[int, bool, float]:
        position = defaults.index(switch.id) if switch.id in defaults else len(defaults)
        return position, not gets_configs(switch), switch.price_usd

    # A chassis, or two switches in one box, is a choice for the user to make.
    on_sale = [
        switch
        for switch in catalog.switches.values()
        if switch.id in defaults or (switch.status == "active" and not switch.layout)
    ]
    return sorted((switch for switch in on_sale if vendor in (None, switch.vendor)), key=rank)


def gets_configs(switch: Switch) -> bool:
    """Tell whether we write configs for a switch's default OS. SONiC's need the switch's lane map."""
    nos = switch.nos[0]
    return nos in configured_nos_names() and (nos != "sonic" or switch.sonic is not None)


def best_for_gpu_fabric(switches: Sequence[Switch], gbps: int, catalog: Catalog) -> Switch:
    """Choose the first default among ranked switches, or else the cheapest for a port, and of those the largest."""
    if switches[0].id in catalog.defaults.default_switches:
        return switches[0]

    def rank(switch: Switch) -> tuple[bool, float, int]:
        mode = switch.port_modes(gbps)[0]
        ports = switch.cages // mode.cages_taken * mode.ports
        return not gets_configs(switch), switch.price_usd / ports, -ports

    return min(switches, key=rank)


def cheapest_for_leaf_pairs(switches: Iterable[Switch], host_links: int, host_gbps: int, ratio: float) -> Switch:
    """Choose the switch of which a front end costs least. Two tiers come before three.

    The count is an estimate from the cages alone: the compiler sizes the network that is built.
    """

    def rank(switch: Switch) -> tuple[bool, bool, float]:
        mode = switch.port_modes(host_gbps)[0]
        down_cages = max(1, int(switch.cages * ratio / (ratio + 1)))
        up_cages_needed = host_links * mode.cages_taken / mode.ports / ratio
        links_per_leaf = max(1, down_cages // mode.cages_taken) * mode.ports
        leaves = 2 * ceil_div(host_links, 2 * links_per_leaf)
        spines = max(_FEWEST_SPINES, math.ceil(up_cages_needed / switch.cages))
        needs_cores = leaves > switch.cages
        if needs_cores:
            spines *= 3  # Twice the spines, since half of their ports face up, and the cores.
        return not gets_configs(switch), needs_cores, (leaves + spines) * switch.price_usd

    return min(switches, key=rank)


def can_run(switch: Switch, nos: str | None) -> bool:
    """Tell whether a switch can run an OS. Where none is asked for, any switch will do."""
    if nos is None or nos in switch.nos:
        return True
    return switch.protocol == "ethernet" and runs_on_any_ethernet_switch(nos)


def runs_on_any_ethernet_switch(nos: str) -> bool:
    # An OS that only the user's catalog names has no data file, and runs only where that catalog lists it.
    return nos in nos_names() and load_nos(nos).runs_on_any_ethernet_switch


def joins_any(switch: Switch, lower_modes: list[PortMode], catalog: Catalog) -> bool:
    """Tell whether some optics link a switch to a port in one of these modes."""
    for lower_mode in lower_modes:
        for mode in switch.port_modes(lower_mode.gbps):
            if can_join(catalog, lower_mode, mode, switch.protocol):
                return True
    return False


def usual_nos(switch: Switch, preference: Preference) -> str:
    """Choose a switch's OS where no feature decides it."""
    return next((nos for nos in preference.systems if nos in switch.nos), switch.nos[0])


def default_nos(switch: Switch, preference: Preference, load_balancing: LoadBalancing) -> str:
    """Choose a switch's OS: the usual one, unless only another of its systems balances load as the intent asks."""
    usual = usual_nos(switch, preference)
    if load_balancing == LoadBalancing.ECMP:
        return usual
    return next((nos for nos in (usual, *switch.nos) if balances_load(switch, nos, load_balancing)), usual)


def balances_load(switch: Switch, nos: str, mode: LoadBalancing) -> bool:
    """Tell whether a switch's chip has a mode of load balancing, and our configs for this OS can turn it on."""
    if nos not in configured_nos_names() or (nos == "sonic" and switch.sonic is None):
        return False
    if mode == LoadBalancing.ADAPTIVE and switch.adaptive:
        mode = LoadBalancing(switch.adaptive[0])
    configs = load_nos(nos).configs
    assert configs
    return mode in configs.load_balancing and mode in (*_MODES_OF_EVERY_CHIP, *switch.adaptive)
