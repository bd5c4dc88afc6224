"""What a cluster needs that its bill of materials does not hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fabricdesign.analysis.hardware import server_models
from fabricdesign.enums import NetworkName, SideNetwork
from fabricdesign.model import Design
from fabricdesign.model.phases import PhaseStatus
from fabricdesign.records import dataclass
from fabricdesign.report.size import devices_text
from fabricdesign.units import counted


@dataclass(frozen=True)
class Exclusion:
    """Something to budget for that no cost in the review includes."""

    item: str
    """One of `servers`, `racks`, `storage`, `border`, `frontend`, `management`, `handoff`, `fabric_manager`,
    `panels`, `hall_pathways`, `growth`, `spare_switches`, `power_cords`, `licenses`, `labor` and `freight`."""
    text: str
    """What that is in this design."""


def exclusions(design: Design) -> tuple[Exclusion, ...]:
    """List what is left out of this design's costs, equipment first."""
    return (
        *_servers_and_racks(design),
        *_other_networks(design),
        *_site_work(design),
        *_unpriced_growth(design),
        *_switches_without_spares(design),
        *_unpriced_lines(design),
        Exclusion("labor", "labor to install and test"),
        Exclusion("freight", "freight, duty and tax"),
    )


def _servers_and_racks(design: Design) -> Iterator[Exclusion]:
    fabric = design.fabric
    comes_in_racks = all(model.rack for model in server_models(fabric.servers))
    servers = counted(len(fabric.gpu_servers), "GPU tray" if comes_in_racks else "GPU server")
    yield Exclusion("servers", f"{servers}, with NICs")

    racks_by_kind = Counter(rack.kind for rack in design.floor.racks)
    new_racks = racks_by_kind["server"] + racks_by_kind["network"]
    fittings = "power distribution, cooling and cable trays"
    if racks_by_kind["existing"] == len(design.floor.racks):
        yield Exclusion("racks", fittings)
    elif racks_by_kind["existing"] and not racks_by_kind["factory"]:
        yield Exclusion("racks", f"{counted(new_racks, 'rack')} beside the existing ones, {fittings}")
    else:
        yield Exclusion("racks", f"{counted(new_racks + racks_by_kind['factory'], 'rack')}, {fittings}")


def _other_networks(design: Design) -> Iterator[Exclusion]:
    frontend = design.networks.get(NetworkName.FRONTEND)
    if frontend is None:
        yield Exclusion("frontend", "a front-end network, which the intent leaves out")
    hosts = Counter(host.role for host in frontend.fabric.servers) if frontend else Counter()
    if hosts["storage"]:
        yield Exclusion("storage", f"{devices_text(hosts['storage'], 'storage')}, with NICs")
    else:
        yield Exclusion("storage", "storage, and switch ports for it")
    if hosts["border"]:
        yield Exclusion("border", f"{devices_text(hosts['border'], 'border')}, and links to the outside")
    else:
        yield Exclusion("border", "border routers, and any way to the outside")
    if NetworkName.MANAGEMENT not in design.networks:
        yield Exclusion("management", "a management network, which the intent leaves out")
    if design.outside_links:
        yield Exclusion("handoff", "a provisioning server, and media from the management network to it and to the site")
    if design.fabric.protocol == "infiniband":
        yield Exclusion("fabric_manager", _fabric_manager_text(design))


def _fabric_manager_text(design: Design) -> str:
    lines = design.bom.of_network(SideNetwork.FABRIC_MANAGER)
    if not lines:
        return "the InfiniBand fabric manager, which runs elsewhere"
    text = "rack space, power and Ethernet ports for the fabric manager"
    if not design.gpu_network.manager_ports:
        return f"{text}, and its links, for which no leaf port is free"
    if lines.of_kind("accessory").unpriced:
        return f"{text}, and those of its links that are listed with no price"
    return text


def _site_work(design: Design) -> Iterator[Exclusion]:
    panel_work = []
    if any(panel.rack_unit is None for panel in design.panels):
        panel_work.append("brackets for overhead panels")
    if design.bom.of_kind("panel").unpriced:
        panel_work.append("shuffle enclosures, listed with no price")
    if panel_work:
        yield Exclusion("panels", ", and ".join(panel_work))
    if len({rack.hall for rack in design.floor.racks}) > 1:
        yield Exclusion("hall_pathways", "ducts between the halls")


def _switches_without_spares(design: Design) -> Iterator[Exclusion]:
    switches = design.bom.of_kind("switch")
    spared = {line.part for line in switches if line.spares}
    if models := list(dict.fromkeys(line.part for line in switches if line.part not in spared)):
        yield Exclusion("spare_switches", f"a spare {' or '.join(models)}")


def _unpriced_lines(design: Design) -> Iterator[Exclusion]:
    unpriced = design.bom.unpriced
    if unpriced.of_kind("power-cord"):
        yield Exclusion("power_cords", "power cords, listed with no price")
    if unpriced.of_kind("license", "support"):
        yield Exclusion("licenses", "licenses and support, listed with no price")


def _unpriced_growth(design: Design) -> Iterator[Exclusion]:
    """Name the growth of a bundle that an earlier release built, or whose parts were edited."""
    fabric = design.spec.fabric
    is_priced = any(bill.status == PhaseStatus.LATER for bill in design.phases)
    if design.spec.servers < fabric.servers and not is_priced:
        gpus = fabric.servers * fabric.rails * fabric.gpus_per_nic
        yield Exclusion("growth", f"growth to {gpus:,} GPUs, which a review of the intent prices")
