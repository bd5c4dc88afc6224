"""Rules on the management network's way in, and on what DHCP can't serve."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import urlsplit

import numpy as np

from fabricdesign.checks.rule import RuleContext, Subject, Violation, names_text, rule
from fabricdesign.configs.provisioning import dhcp_server, provisioning_url
from fabricdesign.enums import NetworkName
from fabricdesign.errors import suggest
from fabricdesign.intent.schema.services import is_host_name
from fabricdesign.model import SERVER, Network, Severity
from fabricdesign.units import counted

_INVENTORY_KEY = ("management", "inventory")
_URL_KEY = ("management", "provisioning")


def _management(network: Network) -> bool:
    return network.name == NetworkName.MANAGEMENT


@rule("handoff", Severity.WARNING, _management)
def handoff(context: RuleContext) -> Iterator[Violation]:
    """The management network can't be linked to the site.

    The management network has no free port or address for a link to the site, or to the provisioning server. It also
    warns where all links to the site are on one of several switches.
    """
    links = context.design.outside_links
    if links is None:
        return
    switches = {link.switch for link in links.handoffs}
    key = ("management", "handoff")
    if not switches:
        fix = "set management.handoff.addresses, or choose management switches with a port to spare"
        yield Violation("management network", "has no free port or address for a link to the site", fix, key)
    elif len(switches) == 1 and len(context.fabric.switches) > 1:
        fix = "list free ports of two switches in management.handoff.ports, with management.handoff.addresses"
        yield Violation(Subject.of_devices(list(switches)), "is the only way in from the site", fix, key)
    if not dhcp_server(context.design):
        message = "has no free port or address for the provisioning server, so the bundle has no DHCP config"
        fix = "set management.provisioning.server to a server at the site"
        yield Violation("management network", message, fix, ("management", "provisioning"))


@rule("switch-management", Severity.NOTE, _management)
def switch_management(context: RuleContext) -> Iterator[Violation]:
    """The switches' management ports all hang on one leaf.

    The management network has several leaves, and the management ports of all other switches hang on one of them, since
    ports are taken rack by rack.
    """
    fabric = context.fabric
    is_switch = np.array([device.kind == "switch" for device in fabric.devices])
    leaves = fabric.links.b[is_switch[fabric.links.a] & (fabric.link_tier == SERVER)]
    if len(fabric.leaves) > 1 and len(leaves) > 1 and len(np.unique(leaves)) == 1:
        message = f"has the management ports of all {len(leaves):,} switches, so its failure leaves only their consoles"
        fix = "give them a console server; or before racking, set devices.NAME.rack to put some in another leaf's racks"
        yield Violation(context.devices(leaves), message, fix)


@rule("dhcp", Severity.WARNING, _management)
def dhcp(context: RuleContext) -> Iterator[Violation]:
    """DHCP can't tell some devices apart.

    DHCP can't tell some devices apart, as their leaf does not name the port and `management.inventory` lacks them. Or
    that list has items that can't be used, or a switch can't fetch from the provisioning URL.
    """
    if dhcp_server(context.design):
        yield from _unidentified_ports(context)
        yield from _unused_items(context)
        yield from _unusable_url(context)


def _unidentified_ports(context: RuleContext) -> Iterator[Violation]:
    from fabricdesign.configs.dhcp.clients import circuit_id_formats, managed_ports, match_inventory

    naming_ports = circuit_id_formats(context.design)
    nos_by_leaf = {leaf.name: leaf.nos for leaf in context.fabric.leaves if leaf.name not in naming_ports}
    if not nos_by_leaf:
        return
    identities = match_inventory(context.design).identities
    unlisted = (port for port in managed_ports(context.network) if port not in identities)
    leaves = [port.leaf for port in unlisted if port.leaf in nos_by_leaf]
    if leaves:
        systems = " or ".join(sorted({nos_by_leaf[leaf] for leaf in leaves}))
        yield Violation(
            subject=Subject.of_devices(list(dict.fromkeys(leaves))),
            message=f"no DHCP for {counted(len(leaves), 'port')}: the relay on {systems} does not name the port",
            fix="list their MACs in management.inventory, or choose another management.nos",
            key=_INVENTORY_KEY,
        )


def _unused_items(context: RuleContext) -> Iterator[Violation]:
    from fabricdesign.configs.dhcp.clients import match_inventory

    match = match_inventory(context.design)
    if match.unknown:
        names = [f"{item.device}:{item.port}" if item.port else item.device for item in match.unknown]
        known = (name.lower() for name in context.fabric.names if name.lower() != match.unknown[0].device.lower())
        fix = "use the devices and ports of management-links.csv"
        if match.unknown[0].device not in context.fabric:
            fix = suggest(match.unknown[0].device, known, fix)
        yield Violation(names_text(names), "in the inventory, and not in the management network", fix, _INVENTORY_KEY)
    if match.listed_twice:
        names = [f"{port.device}:{port.port}" for port in match.listed_twice]
        message = "in the inventory both with and without the port's name, so neither item is used"
        yield Violation(names_text(names), message, "keep one of the two", _INVENTORY_KEY)
    if match.serial_only:
        names = [f"{port.device}:{port.port}" for port in match.serial_only]
        message = "listed by serial alone, and not known to send one to DHCP, so a swapped cable goes unnoticed"
        yield Violation(names_text(names), message, "add their MACs", _INVENTORY_KEY)
    if match.management_switches:
        message = "in the inventory to no effect: management switches don't ask DHCP"
        fix = "take them off the list, and check their labels as you load each by hand"
        yield Violation(Subject.of_devices(match.management_switches), message, fix, _INVENTORY_KEY)


def _unusable_url(context: RuleContext) -> Iterator[Violation]:
    url = provisioning_url(context.design)
    if not is_host_name(urlsplit(url).hostname or ""):
        return
    from fabricdesign.configs.dhcp.script_options import needs_server_address
    from fabricdesign.configs.scripts import configured_switches

    fix = "give the server's IPv4 address in the URL"
    if not context.design.intent.site.dns:
        message = "names its server, and new switches get no name server"
        yield Violation(url, message, f"set site.dns, or {fix}", _URL_KEY)
    for nos, switches in configured_switches(context.design).items():
        if needs_server_address(nos, url):
            message = f"no zero touch: {nos} takes its file server only by address"
            yield Violation(Subject.of_devices(switches), message, fix, _URL_KEY)
