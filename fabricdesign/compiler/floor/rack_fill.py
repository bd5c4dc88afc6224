"""Fills racks up to their space and power: pinned devices first, then hosts in order, then switches near them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fabricdesign.catalog import Server
from fabricdesign.compiler.floor.device_needs import device_power_w, has_all_its_servers, tray_number
from fabricdesign.compiler.floor.factory_racks import new_rack_units, tray_unit
from fabricdesign.compiler.floor.pins import add_pinned_device, is_whole_rack, pinned_racks_with_all_trays
from fabricdesign.compiler.floor.rack_limits import RackLimits
from fabricdesign.compiler.floor.rack_load import RackLoad, existing_rack_load, new_rack_load
from fabricdesign.compiler.halls import Halls
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.compiler.topology.hosts import gpu_hosts
from fabricdesign.intent import Spec
from fabricdesign.model import CORE, LEAF, SERVER, SPINE, Device, Fabric
from fabricdesign.model.columns import greatest, least

CABLE_MANAGER_UNITS = 1
"""In a network rack, this many units stay free below each switch for its cables."""
MOST_RACKS_UNDER_A_TOR = 4
"""A leaf whose hosts fill no more racks than this stands among them, if there is room."""
MOST_RACKS_APART = 12
"""Switches share a network rack if the middles of what they serve are no more host racks apart than this."""


class FilledRacks(NamedTuple):
    """Racks with their contents, which have no place on the floor yet."""

    host_racks: list[RackLoad]
    """The existing racks come first, in the intent's order."""
    network_racks: list[RackLoad]
    """Those of the leaves come first, then those of the spines and of the cores."""


def fill_racks(spec: Spec, networks: Sequence[WiredNetwork]) -> FilledRacks:
    """Put every device of these networks in a rack. The GPU fabric must come first."""
    filler = _RackFiller(spec, networks)
    filler.place_pinned_devices()
    filler.place_hosts()
    for tier in (LEAF, SPINE, CORE):
        filler.place_switches(tier)
    return filler.finished()


def fill_host_racks(spec: Spec, networks: Sequence[WiredNetwork], limits: RackLimits) -> list[RackLoad]:
    """Rack the pinned devices, the GPU servers and the storage within these limits. The listed racks come first.

    Listed racks keep to the limits only if that needs no more new racks.
    """
    attempts = []
    for limits_listed_racks in (True, False) if spec.site.racks else (False,):
        filler = _RackFiller(spec, networks, limits, limits_listed_racks=limits_listed_racks)
        filler.place_pinned_devices()
        filler.place_hosts()
        attempts.append(filler.finished().host_racks)
    return min(attempts, key=len)


class _UnrackedSwitch(NamedTuple):
    """A switch that is still to be racked, with the run of host racks that it serves."""

    device: Device
    power_w: float
    first_rack: int
    last_rack: int
    hall: int

    @property
    def middle_rack(self) -> float:
        return (self.first_rack + self.last_rack) / 2


class _RackFiller:
    """Holds the racks while they are filled. Its `place_` methods are called in the order in which they stand."""

    def __init__(
        self,
        spec: Spec,
        networks: Sequence[WiredNetwork],
        limits: RackLimits | None = None,
        *,
        limits_listed_racks: bool = False,
    ) -> None:
        self.spec = spec
        self.limits = limits
        self.limits_listed_racks = limits_listed_racks
        self.networks = networks
        self.host_racks = [existing_rack_load(spec, rack) for rack in spec.site.racks]
        self.network_racks: list[RackLoad] = []
        self.host_rack_by_device: dict[str, int] = {}
        """The racks of hosts and pinned switches, as indexes into `host_racks`."""
        self.halls = Halls(spec, networks)
        self.devices: dict[str, Device] = {}
        self.power_w: dict[str, float] = {}
        # The last network's hosts come first, as storage and border routers do on its leaves.
        for network in reversed(networks):
            self._record_devices(network)
        self.retired: list[str] = []
        if any(exception.retired for exception in spec.devices.values()):
            self._record_retired_servers()

    def finished(self) -> FilledRacks:
        for load in (*self.host_racks, *self.network_racks):
            load.release_reserve()
            for name in self.retired:
                load.lowest_unit_by_device.pop(name, None)
        return FilledRacks(self.host_racks, self.network_racks)

    def _record_devices(self, network: WiredNetwork) -> None:
        fabric = network.fabric
        self.devices.update(zip(fabric.names, fabric.devices, strict=True))
        self.power_w.update(zip(fabric.names, device_power_w(self.spec, network.sizing, fabric), strict=True))

    def _record_retired_servers(self) -> None:
        """Rack the retired servers with the others, so that they leave a gap and no later server moves up."""
        for host in gpu_hosts(self.spec.fabric):
            server = host.device
            if self.devices.pop(server.name, None) is None:
                self.retired.append(server.name)
            self.devices[server.name] = server
            self.power_w[server.name] = 1000 * self.spec.fabric.host_at(server.position).server.power_kw

    def place_pinned_devices(self) -> None:
        """Put pinned devices in their racks, with hosts below switches."""
        pinned = pinned_racks_with_all_trays(self.spec, self.devices.values())
        for device in sorted(self.devices.values(), key=lambda device: device.tier):
            index = pinned.pop(device.name.lower(), None)
            if index is not None:
                add_pinned_device(self.spec, index, self.host_racks[index], device, self.power_w[device.name])
                self._record_place(device, index)
        # The pins that are left are for management switches, which do not exist yet.
        for index in pinned.values():
            self.host_racks[index].reserve(*self.spec.management_room)

    def _record_place(self, device: Device, index: int) -> None:
        """Note a device's rack, and close the rack if this is the last tray of a rack-scale system."""
        self.host_rack_by_device[device.name] = index
        model = device.model
        number = tray_number(self.spec, device)
        if number is not None:
            self.host_racks[index].lowest_unit_by_device[device.name] = tray_unit(self.spec, device)
        if isinstance(model, Server) and model.rack and number == model.rack.servers - 1:
            self.host_racks[index].close_as_factory_rack(model.rack.management_units)

    def place_hosts(self) -> None:
        """Rack the hosts that are not pinned, hall by hall."""
        hosts_by_hall: dict[int, list[Device]] = {}
        for name, device in self.devices.items():
            # Under resilient placement, border routers are spread out with the switches.
            goes_with_switches = self.limits and device.role == "border"
            if isinstance(device.model, Server) and name not in self.host_rack_by_device and not goes_with_switches:
                hosts_by_hall.setdefault(self.halls.of_host(device), []).append(device)
        for hall in sorted(hosts_by_hall):
            self._place_hosts_in(hall, hosts_by_hall[hall])

    def _place_hosts_in(self, hall: int, hosts: list[Device]) -> None:
        """Fill a hall's racks in order, opening new ones as needed and never going back to an earlier one."""
        index = 0
        follows_gpu_server = False
        for device in hosts:
            power_w = self.power_w[device.name]
            is_gpu_server = not device.kind
            changes_kind = is_gpu_server != follows_gpu_server
            while index < len(self.host_racks) and not self._takes_host(index, device, hall, changes_kind):
                index += 1
            if index == len(self.host_racks):
                self.host_racks.append(new_rack_load(self.spec, device, power_w, kind="server", hall=hall))
            self.host_racks[index].add_at_bottom(device, power_w)
            self._record_place(device, index)
            follows_gpu_server = is_gpu_server

    def _takes_host(self, index: int, host: Device, hall: int, changes_kind: bool) -> bool:
        """Tell whether a rack takes this host. `changes_kind` is true if just it or the last host is a GPU server."""
        load = self.host_racks[index]
        model = host.model
        assert isinstance(model, Server)
        is_existing = index < len(self.spec.site.racks)
        if load.hall != hall:
            return False
        if not host.kind and not model.rack and has_all_its_servers(self.spec, load.gpu_servers, model):
            return False
        if model.rack and tray_number(self.spec, host) == 0:
            # The first tray of a rack-scale system needs an empty, whole rack with room for all of its trays.
            if load.lowest_unit_by_device or (is_existing and not is_whole_rack(self.spec, index)):
                return False
            if len(load.free_units) < new_rack_units(self.spec, host):
                return False
            return load.fits(model.rack_units * model.rack.servers, self.power_w[host.name] * model.rack.servers)
        if changes_kind and load.lowest_unit_by_device and not is_existing:
            # A new rack of GPU servers holds no other hosts.
            return False
        if not load.fits(model.rack_units, self.power_w[host.name]):
            return False
        if not self.limits or (is_existing and not self.limits_listed_racks):
            return True
        return self.limits.admits_host(load.lowest_unit_by_device, host, len(load.free_units))

    def place_switches(self, tier: int) -> None:
        """Put a tier's switches in host racks where they may stand there, and the rest in new network racks."""
        left_over = []
        for network in self.networks:
            for switch in self._unracked_switches(network.fabric, tier):
                if host_rack := self._host_rack_for(switch):
                    host_rack.add_at_bottom(switch.device, switch.power_w)
                else:
                    left_over.append(switch)
        left_over.sort(key=lambda switch: (switch.hall, switch.middle_rack))
        self.network_racks += self._fill_network_racks(left_over)

    def _unracked_switches(self, fabric: Fabric, tier: int) -> Iterator[_UnrackedSwitch]:
        """List the unpinned switches of a tier, each with the first and last host rack under it."""
        device_count = len(fabric.devices)
        first_rack = last_rack = np.array([self.host_rack_by_device.get(name, 0) for name in fabric.names])
        # Each pass hands the lowest and highest rack up by one tier.
        for link_tier in range(SERVER, tier):
            lower = fabric.links.a[fabric.link_tier == link_tier]
            upper = fabric.links.b[fabric.link_tier == link_tier]
            first_rack = least(upper, first_rack[lower], device_count)
            last_rack = greatest(upper, last_rack[lower], device_count)
        # A switch with nothing left under it goes with the first rack.
        first_rack = np.minimum(first_rack, last_rack)
        for index in np.flatnonzero(fabric.tier == tier).tolist():
            device = fabric.devices[index]
            if device.name not in self.host_rack_by_device:
                hall = self.host_racks[(first_rack[index] + last_rack[index]) // 2].hall
                if self.spec.halls_hold:
                    hall = self.halls.of_switch(device)
                yield _UnrackedSwitch(
                    hall=hall,
                    device=device,
                    power_w=self.power_w[device.name],
                    first_rack=int(first_rack[index]),
                    last_rack=int(last_rack[index]),
                )

    def _host_rack_for(self, switch: _UnrackedSwitch) -> RackLoad | None:
        """Find the nearest rack with room among the existing racks and, for a leaf with few hosts, its hosts' racks."""
        candidates = set(range(len(self.spec.site.racks)))
        served = range(switch.first_rack, switch.last_rack + 1)
        may_join_hosts = switch.device.tier == LEAF and self.spec.intent.site.leaves_with_servers
        if may_join_hosts and len(served) <= MOST_RACKS_UNDER_A_TOR:
            candidates.update(served)
        if self.spec.halls_hold:
            candidates = {index for index in candidates if self.host_racks[index].hall == switch.hall}
        for index in sorted(candidates, key=lambda index: (abs(index - switch.middle_rack), index)):
            if self.host_racks[index].fits(switch.device.model.rack_units, switch.power_w):
                return self.host_racks[index]
        return None

    def _fill_network_racks(self, switches: list[_UnrackedSwitch]) -> list[RackLoad]:
        """Fill new racks from the top with switches, which must be sorted by hall and the middle of what they serve."""
        racks: list[RackLoad] = []
        opened_at_rack = 0.0
        for switch in switches:
            hall = switch.hall
            joins_last_rack = (
                len(racks) > 0
                and racks[-1].hall == hall
                and racks[-1].fits(switch.device.model.rack_units, switch.power_w)
                and switch.middle_rack - opened_at_rack <= MOST_RACKS_APART
            )
            if joins_last_rack:
                rack = racks[-1]
                rack.first_served_rack = min(rack.first_served_rack, switch.first_rack)
                rack.last_served_rack = max(rack.last_served_rack, switch.last_rack)
            else:
                rack = new_rack_load(self.spec, switch.device, switch.power_w, kind="network", hall=hall)
                rack.first_served_rack = switch.first_rack
                rack.last_served_rack = switch.last_rack
                rack.reserve(*self.spec.management_room)
                racks.append(rack)
                opened_at_rack = switch.middle_rack
            rack.add_at_top(switch.device, switch.power_w, CABLE_MANAGER_UNITS)
        return racks
