"""The names by which a leaf and its ports make themselves known to a host: over LLDP, or in an InfiniBand subnet."""

from __future__ import annotations

import numpy as np

from fabricdesign.configs.platforms.cumulus import nvue_hostname
from fabricdesign.configs.switch_files import configured_views
from fabricdesign.model import Design, Fabric, Ints, Network
from fabricdesign.model.columns import distinct_rows
from fabricdesign.model.texts import Texts, pick


def system_names(fabric: Fabric, rows: Ints) -> Texts:
    """Give the name that the leaf of each of these links sends."""
    names = [nvue_hostname(device.name) if device.nos == "cumulus" else device.name for device in fabric.devices]
    return pick(names, fabric.links.b[rows])


def port_ids(design: Design, network: Network, rows: Ints) -> Texts:
    """Give the id that the leaf's port of each of these links sends. SONiC sends its alias, and InfiniBand a number."""
    fabric = network.fabric
    leaf = fabric.links.b[rows]
    port = fabric.links.b_port[rows]
    layout = _layouts(fabric)[leaf]
    samples, group_by_link = distinct_rows(layout, port)

    first_links, _ = distinct_rows(layout)
    leaf_by_layout = dict(zip(layout[first_links].tolist(), leaf[first_links].tolist(), strict=True))
    ids_by_port_name = _port_ids_of(design, network, list(leaf_by_layout.values()))
    ids = []
    for sample in samples.tolist():
        name = fabric.ports[port[sample]].name
        ids.append(ids_by_port_name[leaf_by_layout[layout[sample]]].get(name, name))
    return pick(ids, group_by_link)


def _layouts(fabric: Fabric) -> Ints:
    """Number the devices so that those of one model and OS, with the same ports in use, have the same number."""
    order = np.lexsort((fabric.end_port, fabric.end_device))
    ports = fabric.end_port[order]
    bounds = np.searchsorted(fabric.end_device[order], np.arange(len(fabric.devices) + 1)).tolist()
    numbers: dict[tuple[int, bytes], int] = {}
    layouts = []
    for device, model in enumerate(fabric.model_number.tolist()):
        ports_in_use = ports[bounds[device] : bounds[device + 1]].tobytes()
        layouts.append(numbers.setdefault((model, ports_in_use), len(numbers)))
    return np.array(layouts, np.int64)


def _port_ids_of(design: Design, network: Network, leaves: list[int]) -> dict[int, dict[str, str]]:
    """For each of these leaves, map the names of its ports to their ids, leaving out those that send their name."""
    fabric = network.fabric
    if fabric.protocol == "infiniband":
        return {leaf: _infiniband_numbers(fabric, leaf) for leaf in leaves}
    ids: dict[int, dict[str, str]] = {leaf: {} for leaf in leaves}
    on_sonic = {fabric.names[leaf] for leaf in leaves if fabric.devices[leaf].nos == "sonic"}
    if on_sonic:
        from fabricdesign.configs.platforms.sonic import sonic_view

        for switch in configured_views(design, on_sonic):
            ids[fabric.index(switch.hostname)] = {row.name: row.alias for row in sonic_view(switch).port_rows}
    return ids


def _infiniband_numbers(fabric: Fabric, leaf: int) -> dict[str, str]:
    ports = [fabric.ports[port] for port in fabric.end_port[fabric.end_device == leaf].tolist()]
    numbers_per_cage = max(port.mode.ports for port in ports)
    return {port.name: str(port.infiniband_number(numbers_per_cage)) for port in ports}
