"""The keys that limit the choice of media."""

from typing import Annotated

from pydantic import Field

from fabricdesign.catalog.derived import MAX_PANEL_PORTS, MAX_TRUNK_LEGS
from fabricdesign.enums import NetworkName
from fabricdesign.intent.names import NameList
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import Flag, PartId, PartIds, choice, enum_choice, quantity, whole_number

LINK_TIERS = ("server-leaf", "leaf-spine", "spine-core")
_FIBER_SPELLINGS = {"smf": "single-mode", "mmf": "multi-mode"}
_TrunkLegs = Annotated[int, whole_number(1, MAX_TRUNK_LEGS)]


class Pin(Keys):
    part: PartId
    """A transceiver, which goes in every cage of these links that it fits; or a cable."""
    links: Annotated[str, choice(*LINK_TIERS, also={"server": "server-leaf", "host": "server-leaf"})] | None = None
    """`server-leaf`, `leaf-spine` or `spine-core`. Default: all."""
    devices: NameList = ()
    """Only links with an end on one of these. Default: all."""
    network: Annotated[NetworkName, enum_choice(*NetworkName)] = NetworkName.GPU
    """Default: `gpu`."""


class Cabling(Keys):
    fiber: Annotated[str, choice("any", "single-mode", "multi-mode", also=_FIBER_SPELLINGS)] = "any"
    """`any`, `single-mode` or `multi-mode`. It does not exclude copper. Default: `any`."""
    copper: Flag = True
    """`false` allows only optics. Default: `true`."""
    objective: Annotated[str, choice("cost", "power")] = "cost"
    """What the choice of media minimizes: `cost` or `power`. Default: `cost`."""
    structured: Annotated[str, choice("none", "racks", "rows", also={"true": "racks", "false": "none"})] = "none"
    """Fiber between `racks`, or only between `rows`, runs through patch panels and trunks. Default: `none`."""
    panel_ports: Annotated[int, whole_number(6, MAX_PANEL_PORTS)] = 48
    """Adapters in a patch panel of 1U. Default: 48, a planning figure."""
    trunk_legs: Annotated[tuple[_TrunkLegs, ...], Field(min_length=1, max_length=MAX_TRUNK_LEGS)] = (12, 8, 4, 2, 1)
    """The sizes of trunk that your vendor sells, in connectors at each end. Default: `[12, 8, 4, 2, 1]`, planning
    figures."""
    panel_loss_db: Annotated[float, quantity("dB", 0, 3)] | None = None
    """Of one panel connection. Default: 0.35 for MPO and 0.25 for LC, which are low-loss grades."""
    linear_optics: PartIds = ()
    """Ids of the switches that are qualified for linear optics. Default: none."""
    allowed_parts: PartIds = ()
    """Only these transceivers and cables. Default: all."""
    excluded_parts: PartIds = ()
    """Never these."""
    pins: tuple[Pin, ...] = ()
    """Choices that are already made."""
    max_part_numbers: Annotated[int, whole_number(1, 10_000)] | None = None
    """Most different transceivers and cables, each length counting as one."""
    max_kw: Annotated[float, quantity("kW", 0, 1_000_000)] | None = None
    """Cap on the power of all transceivers and cables together."""
