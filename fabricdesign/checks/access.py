"""Rules on whether people and the site's own servers can reach the switches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
from netaddr import IPAddress, IPNetwork

from fabricdesign.checks.rule import RuleContext, Subject, Violation, once, rule
from fabricdesign.configs import refusals
from fabricdesign.configs.platform import config_support
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Key, key_text
from fabricdesign.intent.pools import pool_key
from fabricdesign.intent.schema.services import is_host_name
from fabricdesign.model import Design, Device, Severity, ip_text


@rule("switch-login", Severity.NOTE, once)
def switch_login(context: RuleContext) -> Iterator[Violation]:
    """The intent names no admins to log in to the switches.

    The intent names no admins, and a config holds no password. So nobody could log in over SSH to a switch whose users
    are part of its config. Where the OS keeps its own users, only its factory account could; that is noted once the
    intent has a management network or names any of the site's servers.
    """
    design = context.design
    site = design.intent.site
    if site.admins:
        return
    locked_out = []
    with_factory_account = []
    for switch in _configured_switches(design):
        if config_support(switch.nos).keeps_own_users:
            with_factory_account.append(switch.name)
        else:
            locked_out.append(switch.name)

    fix = "add site.admins, each with a name and ssh_keys; or waive this if your own templates add users"
    if locked_out:
        message = "nobody could log in over SSH once the config is loaded"
        yield Violation(Subject.of_devices(locked_out), message, fix, ("site", "admins"))
    is_for_deployment = design.intent.management or site.ntp or site.dns or site.syslog
    if with_factory_account and is_for_deployment:
        message = "nobody could log in but with the OS's factory account and its published password"
        yield Violation(Subject.of_devices(with_factory_account), message, fix, ("site", "admins"))


def _configured_switches(design: Design) -> Iterator[Device]:
    for network in design.networks.values():
        if network.routing:
            refused = refusals(design, network)
            yield from (switch for switch in network.fabric.switches if switch.name not in refused)


@rule("site-settings", Severity.NOTE, once)
def site_settings(context: RuleContext) -> Iterator[Violation]:
    """Some switches get no config for the site's admins or servers.

    The intent names admins, or NTP, DNS or syslog servers, and some switches get no config that could hold them. No
    InfiniBand switch gets one.
    """
    design = context.design
    stated = [key for key in ("admins", "ntp", "dns", "syslog") if getattr(design.intent.site, key)]
    if not stated:
        return
    configured = {switch.name for switch in _configured_switches(design)}
    switches = (switch for network in design.networks.values() for switch in network.fabric.switches)
    if left_out := [switch.name for switch in switches if switch.name not in configured]:
        keys = ", ".join(f"site.{key}" for key in stated)
        fix = "set these on each switch yourself, with its host name and a new password for its factory account"
        yield Violation(Subject.of_devices(left_out), f"no config, and so no {keys}", fix, ("site", stated[0]))


class _SiteServer(NamedTuple):
    key: Key
    host: str
    """Its address or name."""

    @property
    def serves_hosts(self) -> bool:
        """Whether the cluster's servers need it too. Only management ports need the provisioning server."""
        return self.key[0] == "site"


@rule("site-servers", Severity.WARNING, once)
def site_servers(context: RuleContext) -> Iterator[Violation]:
    """An NTP, DNS, syslog or provisioning server can't be reached.

    The site's NTP, DNS, syslog or provisioning server can't be reached: it is given by name, with no DNS to look that
    up; the design gives its address to a device; or the cluster routes that address to itself. It is a note where the
    address only lies in one of the design's pools.
    """
    design = context.design
    for server in _site_servers(design):
        if not is_host_name(server.host):
            if not _is_planned_for_site(design, server.host):
                yield from _address_clash(design, server)
        elif server.serves_hosts and not design.intent.site.dns:
            message = f"{key_text(server.key)} gives it by name, and the switches have no name server"
            yield Violation(server.host, message, "add site.dns, or give its IPv4 address", server.key)


def _site_servers(design: Design) -> Iterator[_SiteServer]:
    for key in ("ntp", "dns", "syslog"):
        for host in getattr(design.intent.site, key):
            yield _SiteServer(("site", key), host)
    management = design.intent.management
    if management and (keys := management.provisioning):
        if keys.server:
            yield _SiteServer(("management", "provisioning", "server"), keys.server)
        url_host = urlsplit(keys.url or "").hostname
        if url_host and url_host != keys.server:
            yield _SiteServer(("management", "provisioning", "url"), url_host)


def _is_planned_for_site(design: Design, address: str) -> bool:
    """Tell whether the design itself gives an address to a router of the site or to the provisioning server."""
    if any(link.far_address == address for link in design.outside_links or ()):
        return True
    device = _device_with_address(design, address)
    return device is not None and device.kind == "border"


def _address_clash(design: Design, server: _SiteServer) -> Iterator[Violation]:
    key = key_text(server.key)
    pool = next((name for name, block in design.spec.pools.items() if IPAddress(server.host) in block), None)
    fix = "correct it, or move management.handoff.addresses"
    if pool:
        fix = f"move the design off the site's addresses, with addressing.prefix or {key_text(pool_key(pool))}"

    if owner := _owner_of_address(design, server.host):
        yield Violation(server.host, f"{key} has the address that the design gives to {owner}", fix, server.key)
    elif reason := _why_unreachable(design, server):
        yield Violation(server.host, f"{key} is out of reach: {reason}", fix, server.key)
    elif pool:
        message = f"{key} lies in the pool {design.spec.pools[pool]}, from which a larger cluster may take its address"
        yield Violation(server.host, message, fix, server.key, Severity.NOTE)


def _owner_of_address(design: Design, address: str) -> str | None:
    for link in design.outside_links or ():
        if ip_text(link.ip) == address:
            return link.switch
    device = _device_with_address(design, address)
    return device.name if device else None


def _device_with_address(design: Design, address: str) -> Device | None:
    """Find the device that has an address on its loopback or on a port of a link, if any does."""
    number = int(IPAddress(address))
    for network in design.networks.values():
        if not network.routing:
            continue
        links = network.routing.links
        on_loopback = np.flatnonzero(network.routing.routers.loopback == number)
        on_port = network.fabric.end_device[np.concatenate([links.a_ip, links.b_ip]) == number]
        for index in (*on_loopback, *on_port):
            return network.fabric.devices[int(index)]
    return None


def _why_unreachable(design: Design, server: _SiteServer) -> str | None:
    """Name the route that keeps packets for a server inside the cluster. Any other address follows a default route."""
    address = IPAddress(server.host)
    networks = [NetworkName.MANAGEMENT]
    if server.serves_hosts:
        networks.append(NetworkName.FRONTEND)
        gpu_pool = design.spec.pools.get("host_links")
        if gpu_pool is not None and address in gpu_pool:
            return f"GPU servers send all of {gpu_pool} into the GPU fabric"
    for name in networks:
        network = design.networks.get(name)
        if network and network.routing:
            for leaf in network.fabric.leaves:
                for block in network.routing.summaries.get(leaf.name, ()):
                    if address in IPNetwork(block):
                        return f"{leaf.name} takes all of {block} for its own hosts"
    return None
