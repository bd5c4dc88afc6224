"""Puts a stored design together: devices and floor first, then each network's links, cables and addresses."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fabricdesign.compiler.networks import retired_servers
from fabricdesign.compiler.outside_links import with_outside_links
from fabricdesign.compiler.phase_bills import bills_that_hold
from fabricdesign.compiler.stages import assemble, complete_network
from fabricdesign.compiler.stored.cables import read_cables
from fabricdesign.compiler.stored.devices import StoredDevices, read_devices
from fabricdesign.compiler.stored.edits import find_edits
from fabricdesign.compiler.stored.facts import DesignFacts, NetworkFacts, SizingFacts
from fabricdesign.compiler.stored.folder import BundleFolder, open_bundle, table_name
from fabricdesign.compiler.stored.links import read_fabric
from fabricdesign.compiler.stored.network_tables import NetworkTables, read_network_tables
from fabricdesign.compiler.stored.panels import PanelReader, read_panel_table
from fabricdesign.compiler.stored.rack_offsets import fitted_floor
from fabricdesign.compiler.stored.racks import ListedDevice, empty_floor, read_places, read_rack_table
from fabricdesign.compiler.stored.routing import read_routing
from fabricdesign.compiler.stored.stored_spec import built_fixes, read_facts, stored_spec, switch_models
from fabricdesign.compiler.stored.table import StoredTable, parse_amount, refuse
from fabricdesign.compiler.topology import WiredNetwork
from fabricdesign.compiler.topology.counted_sizing import counted_sizing
from fabricdesign.compiler.topology.hosts import Host, frontend_hosts, gpu_hosts, management_hosts
from fabricdesign.enums import NetworkName
from fabricdesign.errors import InputError, IntentError, Problem
from fabricdesign.intent import FabricSpec, Spec, placed_errors
from fabricdesign.model import Design, Fabric, Floor, MediaChoice, Network, Sizing
from fabricdesign.model.change import StoredBundle


def read_design(path: Path) -> Design:
    """Read a bundle whole, or raise an `IntentError` that has the file, line and fix of what is wrong with it."""
    try:
        bundle = open_bundle(path)
        facts = read_facts(bundle)
        spec = stored_spec(bundle, facts)
    except InputError as error:
        raise IntentError(*error.problems) from None
    with placed_errors(spec.source):
        return _BundleReader(bundle, facts, spec).design()


class _BundleReader:
    """Reads one network after another, since the hosts of each are devices of those before it."""

    def __init__(self, bundle: BundleFolder, facts: DesignFacts, spec: Spec) -> None:
        self.bundle = bundle
        self.facts = facts
        self.spec = spec
        self.network_specs = {each.network: each for each in (spec.fabric, spec.frontend, spec.management) if each}
        refuse(self._networks_without_intent())
        self.tables: dict[NetworkName, NetworkTables] = {
            name: read_network_tables(bundle, name) for name in self.network_specs
        }
        self.racks = read_rack_table(bundle)
        self.panels = read_panel_table(bundle, self.tables)
        self.floor = empty_floor(spec, self.racks, facts["floor"])
        self.models = switch_models(spec, facts)
        self.servers = gpu_hosts(spec.fabric)
        self.devices: dict[NetworkName, StoredDevices] = {}
        self.fabrics: dict[NetworkName, Fabric] = {}
        self.listed: dict[str, ListedDevice] = {}

    def design(self) -> Design:
        for network_spec in self.network_specs.values():
            self._read_fabric(network_spec)
        if self.bundle.manifest.version == 1:
            self.floor = self._floor_of_format_1()
        networks = {name: self._network(name) for name in self.fabrics}
        if self.panels:
            networks = self._with_panels(networks, self.panels)
        edits = find_edits(
            self.bundle,
            networks=networks,
            tables=self.tables,
            racks=self.racks,
            panels=self.panels,
            floor=self.floor,
            listed=self.listed,
            moved_racks=self._moved_racks(),
        )
        stored = StoredBundle(
            folder=self.bundle.path,
            format_version=self.bundle.manifest.version,
            edits=edits.notes,
            edited_configs=self.bundle.edited_configs(),
            tables_read=self._tables_read(),
            built_fixes={} if edits.notes else built_fixes(self.bundle),
        )
        unproven = MediaChoice(objective=self.spec.intent.cabling.objective, cost=0, bound=0, power_w=0)
        design = assemble(self.spec, self.floor, networks, unproven, planned_trunks=self.facts.get("trunks", ()))
        design = replace(design, stored=stored)
        if "outside_links" in self.facts:
            design = with_outside_links(design, self.facts["outside_links"])
        design = replace(design, baseline_racks=self.facts.get("baseline_racks", ()))
        design = replace(design, phases=bills_that_hold(design, self.facts.get("phases", ())))
        media = self.facts["media"]
        if media and not edits.may_change_media:
            return replace(design, media=media, growth=self.facts["growth"])
        return replace(design, media=_totaled_media(design))

    def _networks_without_intent(self) -> Iterator[Problem]:
        for name in NetworkName:
            if name not in self.network_specs and table_name(name, "links") in self.bundle.manifest.sha256:
                yield Problem(("intent", str(name)), "is missing, and the bundle has that network", "undo the edit")

    def _read_fabric(self, network: FabricSpec) -> None:
        name = network.network
        facts = self.facts["networks"].get(name)
        table = self.tables[name].devices
        planned_hosts = self._planned_hosts(network)
        devices = read_devices(
            self.spec,
            network,
            table,
            planned_hosts=planned_hosts,
            models=self.models,
            facts=facts["switches"] if facts else {},
        )
        refuse(self._disagreements_with_other_networks(name, devices, planned_hosts))
        for device, row in zip(devices.devices, devices.rows, strict=True):
            self.listed.setdefault(device.name, ListedDevice(device, table, row))
        self.floor = replace(self.floor, places=read_places(self.floor, self.listed))
        self.devices[name] = devices
        self.fabrics[name], self.tables[name] = read_fabric(network, devices, self.tables[name], facts)

    def _planned_hosts(self, network: FabricSpec) -> list[Host]:
        """List the hosts that a network may have: those of the intent, less the servers that devices.csv lacks."""
        if network.network == NetworkName.GPU:
            retired = retired_servers(self.spec)
            return [host for host in self.servers[: self.spec.servers] if host.device.name not in retired]
        if network.network == NetworkName.FRONTEND:
            hosts = frontend_hosts(network, [server.device for server in self.servers])
            return [host for host in hosts if host.device.kind or host.device.name in self.listed]
        return management_hosts(network, list(self.fabrics.values()), self.floor)

    def _disagreements_with_other_networks(
        self, name: NetworkName, devices: StoredDevices, planned_hosts: Sequence[Host]
    ) -> Iterator[Problem]:
        table = self.tables[name].devices
        present = {host.device.name for host in devices.hosts}
        for host in planned_hosts:
            elsewhere = self.listed.get(host.device.name)
            if elsewhere and host.device.name not in present:
                message = f"{host.device.name} is not in {table.name}"
                yield elsewhere.table.problem(elsewhere.row, "name", message, "add or delete a device in all networks")
        earlier = {device_name.lower(): listed for device_name, listed in self.listed.items()}
        for switch, row in zip(devices.switches, devices.rows[len(devices.hosts) :], strict=True):
            if elsewhere := earlier.get(switch.name.lower()):
                message = f"{switch.name} is another device in {elsewhere.table.name}"
                yield table.problem(row, "name", message, "give each device a name of its own")

    def _floor_of_format_1(self) -> Floor:
        routes_m = {}
        for name, tables in self.tables.items():
            if "route_m" not in tables.cables.columns:
                return self.floor
            routes_m[name] = np.array(tables.cables.parsed("route_m", lambda text: parse_amount(text or "0")))
        return fitted_floor(self.spec, self.floor, self.fabrics, routes_m)

    def _network(self, name: NetworkName) -> Network:
        fabric = self.fabrics[name]
        tables = self.tables[name]
        facts = self.facts["networks"].get(name)
        network_spec = self.network_specs[name]
        if (
            name == NetworkName.MANAGEMENT
            and self.spec.servers < self.spec.fabric.servers
            and facts
            and facts["sizing"]
        ):
            # The management network keeps its sizing for `grow_to`, of which only a part is there to be counted.
            sizing = _built_sizing(network_spec, facts["sizing"])
        else:
            sizing = _stored_sizing(network_spec, fabric, facts)
        cables = read_cables(self.spec, fabric, self.floor, tables.cables)
        # With `grow_to`, the switches were configured for the full size.
        wired = WiredNetwork(sizing.full or sizing, fabric)
        routing = None
        if fabric.protocol == "ethernet":
            rows = self.devices[name].rows
            routing = read_routing(self.spec, wired, cables, tables=tables, device_rows=rows, facts=facts)
        return replace(complete_network(self.spec, wired, cables, routing), sizing=sizing)

    def _with_panels(self, networks: Mapping[NetworkName, Network], table: StoredTable) -> dict[NetworkName, Network]:
        reader = PanelReader(table, self.floor, self.listed)
        is_edited = table.is_edited or any(tables.cables.is_edited for tables in self.tables.values())
        with_panels = {}
        for name, network in networks.items():
            cables = reader.with_ports(network.cables, self.tables[name].cables)
            if is_edited:
                reader.check_ports(network.fabric, cables, self.tables[name].cables)
            with_panels[name] = replace(network, cables=cables)
        return with_panels

    def _moved_racks(self) -> list[str]:
        if not self.facts["floor"]:
            return []
        built = {name: (rack["x_m"], rack["y_m"]) for name, rack in self.facts["floor"]["racks"].items()}
        return [rack.name for rack in self.floor.racks if built.get(rack.name) != (rack.x_m, rack.y_m)]

    def _tables_read(self) -> Mapping[str, str]:
        tables = [self.racks, *(table for network_tables in self.tables.values() for table in network_tables)]
        if self.panels:
            tables.append(self.panels)
        return {table.name: table.sha256 for table in tables if not table.has_users_columns}


def _built_sizing(network: FabricSpec, facts: SizingFacts) -> Sizing:
    return Sizing(replace(network, servers=facts["servers"]), facts["shape"])


def _stored_sizing(network: FabricSpec, fabric: Fabric, facts: NetworkFacts | None) -> Sizing:
    """Give the sizing that was stored as long as the tables bear it out, and otherwise count what they have."""
    counted = counted_sizing(network, fabric)
    if facts is None:
        sizing = replace(counted, counted=None)
    elif facts["sizing"]:
        full = _built_sizing(network, facts["full_sizing"]) if facts["full_sizing"] else None
        sizing = replace(_built_sizing(network, facts["sizing"]), full=full)
    else:
        return counted
    has_same_counts = sizing.totals() == counted.totals() and sizing.pods == counted.pods
    return sizing if has_same_counts else counted


def _totaled_media(design: Design) -> MediaChoice:
    """Total media that no solver chose, so that nothing is proven of them."""
    media = design.bom.media
    bound_w = 0.0 if design.media.objective == "power" else None
    return replace(design.media, cost=round(media.media_cost, 2), power_w=round(media.power_w, 1), bound_w=bound_w)
