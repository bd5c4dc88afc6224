"""What must hold across all networks of a design, recounted from its devices and links."""

from collections import Counter, defaultdict

from fabricdesign.catalog import Server


def boxes(design):
    """Each device once, as the first network that has it knows it."""
    return {d.name: d for network in reversed(design.networks.values()) for d in network.fabric.devices}


def check_racks(design, site):
    """Against the intent's own figures."""
    listed = {rack["name"]: rack for rack in site.get("racks", ())}
    taken, systems = Counter(), defaultdict(set)
    for name, device in boxes(design).items():
        rack, lowest = design.floor.rack_of(name), design.floor.places[name][1]
        first, _, last = str(listed.get(rack.name, {}).get("free_units", site.get("rack_units", 48))).rpartition("-")
        assert int(first or 1) <= lowest <= int(last) - device.model.rack_units + 1, name
        taken.update((rack.name, lowest + unit) for unit in range(device.model.rack_units))
        if isinstance(device.model, Server) and device.model.rack:
            systems[device.position // device.model.rack.servers].add(rack.name)
    assert max(taken.values()) == 1
    assert all(len(racks) == 1 for racks in systems.values())
    for rack, power_w in zip(design.floor.racks, design.rack_power_w(), strict=True):
        limit_kw = listed.get(rack.name, {}).get("free_kw", site.get("rack_kw", design.spec.site.rack_kw))
        assert power_w <= limit_kw * 1000 + 0.01, rack.name
    racks = design.floor.racks
    assert len({rack.name for rack in racks}) == len({(rack.row, rack.column) for rack in racks}) == len(racks)


def check_nothing_is_used_twice(design):
    addresses, ports, switches = [], [], []
    for network in design.networks.values():
        switches += [switch.name.lower() for switch in network.fabric.switches]
        for link in network.fabric.iter_links():
            ports += [(link.a_device, link.a_port), (link.b_device, link.b_port)]
        if routing := network.routing:
            # A subnet's gateway is one address, however many hosts use it.
            upper = set(zip(network.fabric.links.b.tolist(), routing.links.b_ip.tolist(), strict=True))
            addresses += [*routing.links.a_ip.tolist(), *(ip for _, ip in upper)]
            addresses += filter(None, routing.routers.loopback.tolist())
    names = switches + [name.lower() for name, device in boxes(design).items() if isinstance(device.model, Server)]
    for values in (addresses, ports, names):
        assert [value for value, count in Counter(values).items() if count > 1] == []


def frontend_leaves(design):
    """Each host's links, counted by the position of their leaf."""
    fabric, leaves = design.networks["frontend"].fabric, defaultdict(Counter)
    for host, leaf in zip(fabric.links.a.tolist(), fabric.links.b.tolist(), strict=True):
        if fabric.devices[leaf].role == "leaf":
            leaves[fabric.names[host]][fabric.devices[leaf].position] += 1
    return leaves


def check_dual_homing(design):
    stated, leaves = design.intent.frontend, frontend_leaves(design)
    wanted = Counter({("server", stated.links): len(design.fabric.servers)})
    if stated.storage:
        wanted["storage", stated.storage.links] = stated.storage.nodes
    if stated.border:
        wanted["border", stated.border.links] = stated.border.routers
    devices = boxes(design)
    assert Counter((devices[host].role, links.total()) for host, links in leaves.items()) == wanted
    assert all(count == links[leaf ^ 1] for links in leaves.values() for leaf, count in links.items())


def check_management_links(design):
    network, server = design.networks["management"], design.fabric.servers[0].model
    wanted = Counter()
    for name, device in boxes(design).items():
        if device.role == "server":
            leads = server.rack and device.position % server.rack.servers == 0
            wanted[name] = len(server.management_ports) + (server.rack.management_ports if leads else 0)
        elif device.role != "border" and device not in network.fabric.switches:
            wanted[name] = 1
    copper = network.fabric.links.speed_gbps == 1
    assert Counter(network.fabric.names[host] for host in network.fabric.links.a[copper]) == wanted
    assert network.cables.length_m[copper].max() <= 100
