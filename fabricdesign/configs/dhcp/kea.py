"""Writes the config of ISC Kea's DHCPv4 server.

A port is a reservation by circuit id. A listed device is a client class with a pool of its one address, since Kea
reserves by nothing that is only a part of an option, as a serial is.

Clients get leases of a day, and renew by broadcast, since only a relayed request names its port. The config is tested
on Kea 2.2, and has also run on 2.6.3.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_interface

from fabricdesign.configs.dhcp.clients import Identity, ManagedPort
from fabricdesign.configs.dhcp.reservations import Reservation
from fabricdesign.configs.dhcp.script_options import DhcpOption
from fabricdesign.configs.environment import config_environment
from fabricdesign.configs.provisioning import dhcp_server, provisioning_url
from fabricdesign.intent.schema.services import is_host_name
from fabricdesign.model import Design

_LEASE_S = 86_400
_RENEW_S = _LEASE_S // 2
# A renewal goes straight to the server, with no circuit id, and is dropped. The rebinding that follows is relayed.
_REBIND_S = _RENEW_S + 60
# SONiC ends its client id (61) in its serial, and EOS and Junos their vendor class (60).
_OPTIONS_WITH_SERIAL = (60, 61)

_Json = dict[str, object]


@dataclass(kw_only=True)
class _Subnet:
    """One management leaf's subnet. Its pools and reservations are JSON texts."""

    leaf: str
    id: int
    prefix: str
    gateway: str
    pools: list[str] = field(default_factory=list)
    reservations: list[str] = field(default_factory=list)


def kea_config(design: Design, reserved: Sequence[Reservation]) -> str:
    """Write kea-dhcp4.conf for a design that has a management network and a provisioning server."""
    subnets: dict[str, _Subnet] = {}
    classes = []
    misplaced_tests = []
    for port, circuit_id, identity, script_options in reserved:
        if port.leaf not in subnets:
            subnets[port.leaf] = _empty_subnet(port)
        subnet = subnets[port.leaf]
        reservation: _Json = {"circuit-id": f"'{circuit_id}'", "hostname": port.hostname}
        options = {"option-data": list(map(_option_data, script_options))} if script_options else {}
        if identity:
            # Kea keeps a reserved address from its pool, so here the pool serves the port as well as the device.
            classes += _listed_classes(port, identity, circuit_id)
            misplaced_tests.append(_misplaced_test(port, circuit_id))
            pool = {"pool": f"{port.address}/32", "client-class": _owner_class(port)}
            subnet.pools.append(json.dumps({**pool, **options}))
        else:
            reservation |= {"ip-address": port.address, **options}
        if circuit_id:
            subnet.reservations.append(json.dumps(reservation))

    classes.append({"name": "DROP", "test": _drop_test(misplaced_tests)})
    template = config_environment().get_template("provisioning/kea-dhcp4.conf.j2")
    return template.render(
        server=dhcp_server(design),
        url=provisioning_url(design),
        replaced_options=list(map(json.dumps, _replaced_options([each.port for each in reserved if each.identity]))),
        site_options=[json.dumps(_option_data(option)) for option in _site_options(design)],
        classes=list(map(json.dumps, classes)),
        subnets=list(subnets.values()),
    )


def _empty_subnet(port: ManagedPort) -> _Subnet:
    network = ip_interface(f"{port.gateway}/{port.prefix_length}").network
    # Kea wants a subnet's id to stay the same from one config to the next, as its first address does.
    subnet_id = int(network.network_address)
    return _Subnet(leaf=port.leaf, id=subnet_id, prefix=str(network), gateway=port.gateway)


def _site_options(design: Design) -> Iterator[DhcpOption]:
    site = design.intent.site
    if site.dns:
        yield DhcpOption("domain-name-servers", ", ".join(site.dns))
    # DHCP can give time servers only by address.
    if time_servers := [server for server in site.ntp if not is_host_name(server)]:
        yield DhcpOption("ntp-servers", ", ".join(time_servers))


def _option_data(option: DhcpOption) -> _Json:
    data: _Json = {"name": option.name}
    if option.data:
        data["data"] = option.data
    if option.space == "dhcp4":
        data["always-send"] = True
    else:
        data["space"] = option.space
    return data


def _replaced_options(listed: Sequence[ManagedPort]) -> Iterator[_Json]:
    """List what the flex_option hook sets in each answer: the lease's times, and a listed device's name."""
    times_s = {"dhcp-lease-time": _LEASE_S, "dhcp-renewal-time": _RENEW_S, "dhcp-rebinding-time": _REBIND_S}
    for name, seconds in times_s.items():
        yield {"name": name, "supersede": f"'{seconds}'", "csv-format": True}
    for port in listed:
        yield {"name": "host-name", "supersede": f"'{port.hostname}'", "client-class": _listed_class(port)}


def _listed_class(port: ManagedPort) -> str:
    return f"listed-{port.address}"


def _owner_class(port: ManagedPort) -> str:
    return f"owner-{port.address}"


def _listed_classes(port: ManagedPort, identity: Identity, circuit_id: str | None) -> list[_Json]:
    """Define the class of a listed device, and that of who may have its address: itself, or what is on its port."""
    owner_test = f"member('{_listed_class(port)}')"
    if circuit_id:
        owner_test += f" or {_port_test(port, circuit_id)}"
    return [
        {"name": _listed_class(port), "test": _identity_test(identity)},
        {"name": _owner_class(port), "test": owner_test},
    ]


def _identity_test(identity: Identity) -> str:
    tests = []
    if identity.mac:
        tests.append(f"pkt4.mac == 0x{identity.mac.replace(':', '')}")
    if serial := identity.serial:
        tests += [f"substring(option[{code}].hex, -{len(serial)}, all) == '{serial}'" for code in _OPTIONS_WITH_SERIAL]
    return " or ".join(tests)


def _port_test(port: ManagedPort, circuit_id: str) -> str:
    return f"(pkt4.giaddr == {port.gateway} and relay4[1].hex == '{circuit_id}')"


def _misplaced_test(port: ManagedPort, circuit_id: str | None) -> str:
    """Match a listed device anywhere but on its own port."""
    is_listed = f"member('{_listed_class(port)}')"
    if circuit_id:
        return f"({is_listed} and not {_port_test(port, circuit_id)})"
    return is_listed


def _drop_test(misplaced_tests: Sequence[str]) -> str:
    """Match what no relay sent, and a listed device on a reserved port of another, whose address it would get."""
    not_relayed = "pkt4.giaddr == 0.0.0.0"
    if not misplaced_tests:
        return not_relayed
    return f"{not_relayed} or (member('KNOWN') and ({' or '.join(misplaced_tests)}))"
