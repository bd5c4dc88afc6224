"""The keys that describe the room, its racks, its services and its names."""

from typing import Annotated

from pydantic import AfterValidator, Field

from fabricdesign.catalog.parts.airflow import Airflow
from fabricdesign.enums import Placement
from fabricdesign.intent.names import NameList, name_source
from fabricdesign.intent.schema.hardware import MAX_GPUS, Keys
from fabricdesign.intent.schema.services import Admin, NameServers, Servers, check_distinct_admins
from fabricdesign.intent.values import (
    Flag,
    FreeUnits,
    Hall,
    HallList,
    Name,
    choice,
    enum_choice,
    quantity,
    whole_number,
    whole_numbers,
)

_MAX_PHASES = 64
_MAX_ADMINS = 64
_COOLING_SPELLINGS = {"directliquid": "liquid", "dlc": "liquid"}


class ExistingRack(Keys):
    name: Name
    """As on its label."""
    free_units: FreeUnits | None = None
    """A count, taken from the bottom, or a range such as `21-42`. Default: all."""
    free_kw: Annotated[float, quantity("kW", 0, 1000)] | None = None
    """Default: `site.rack_kw`."""
    hall: Hall | None = None
    """From 1. Default: that of the rack before it."""
    row: Annotated[int, whole_number(1, 1000)] | None = None
    """From 1 in each hall. Default: that of the rack before it in its hall."""
    position: Annotated[int, whole_number(1, 1000)] | None = None
    """Along its row, from 1. Default: next to the rack before it."""
    devices: NameList = ()
    """Servers and switches that must stand in it."""


class Phase(Keys):
    gpus: Annotated[int, whole_number(1, MAX_GPUS)]
    """The size of the whole cluster when this phase is built."""
    hall: Hall | None = None
    """The hall, from 1, of the servers that it adds. Default: as without phases."""


class Site(Keys):
    placement: Annotated[Placement, enum_choice(*Placement)] | None = None
    """`resilient` limits what the loss of one rack takes; `cheapest` minds only cost. Default: `resilient`, and with
    `version: 1`, `cheapest`."""
    rack_kw: Annotated[float, quantity("kW", 1, 1000)] | None = None
    """Power that a rack can draw. Default: what its cooling removes."""
    cooling: Annotated[str, choice("air", "rear-door", "liquid", also=_COOLING_SPELLINGS)] | None = None
    """`air` (up to 45 kW a rack), `rear-door` (75) or `liquid` (150). Default: what the server and `rack_kw` need."""
    airflow: Airflow | None = None
    """Of the switches: `c2p` or `front-to-rear` where air enters at the ports, which then face the cold aisle; `p2c` or
    `rear-to-front` where it enters at the power supplies. Default: `c2p` where a switch is sold both ways."""
    racks_per_row: Annotated[int, whole_number(1, 1000)] | None = None
    """Server and network racks together. Default: about 16, or more where that keeps the hall square."""
    servers_per_rack: Annotated[int, whole_number(1, 60)] | None = None
    """Default: as many as power and space allow."""
    rack_units: Annotated[int, whole_number(4, 60)] = 48
    """Height of a rack. Default: 48."""
    cables_per_rack: Annotated[int, whole_number(16, 100_000)] = 800
    """Most cables that end in one rack. Default: 800, a planning figure."""
    dacs_per_rack: Annotated[int, whole_number(0, 100_000)] = 128
    """Most of them that are DACs or ACCs, which are thick and stiff. Default: 128, a planning figure."""
    halls: Hall = 1
    """Halls in a line. Each has leaves of its own. Default: 1."""
    servers_per_hall: Annotated[tuple[int, ...], whole_numbers(0, MAX_GPUS)] = ()
    """Most GPU servers in a hall, or a list with a number for each. They fill in order. Default: the halls share the
    pods, or else the rail groups, evenly."""
    phases: Annotated[tuple[Phase, ...], Field(max_length=_MAX_PHASES)] = ()
    """The phases of growth from the first, which end at `topology.grow_to`. Default: `gpus`, and then the rest."""
    spine_halls: HallList = ()
    """The hall of the spines and cores, or a list of halls that share them evenly. A pod's spines stay in the halls of
    their pod. Default: the hall that is filled first of those that they serve."""
    hall_distance_m: Annotated[float, quantity("m", 0, 10_000)] = 50
    """Tray from one hall's last row to the next one's first, beyond a row's pitch. Default: 50."""
    rack_width_m: Annotated[float, quantity("m", 0.3, 3)] = 0.6
    """Default: 0.6."""
    network_rack_width_m: Annotated[float, quantity("m", 0.3, 3)] = 0.8
    """Default: 0.8."""
    row_pitch_m: Annotated[float, quantity("m", 1, 20)] = 2.7
    """A rack's depth and an aisle. Default: 2.7."""
    tray_height_m: Annotated[float, quantity("m", 0, 20)] | None = None
    """Above the floor; 0 for trays under it. Default: 0.4 above the highest rack unit."""
    slack_m: Annotated[float, quantity("m", 0, 50)] = 1
    """Least slack on a cable that leaves its rack. Default: 1."""
    slack_percent: Annotated[float, quantity("%", 0, 100)] = 5
    """Slack on such a cable, where this is more. Default: 5."""
    leaves_with_servers: Flag = True
    """`false` keeps leaves out of new server racks. Default: `true`."""
    pue: Annotated[float, quantity("", 1, 5)] = 1.3
    """Facility power over IT power. Default: 1.3, an estimate."""
    energy_price: Annotated[float, quantity("", 0, 999)] | None = None
    """For a kWh, in the prices' currency. Default: 0.10 US dollars, an estimate."""
    racks: tuple[ExistingRack, ...] = ()
    """Racks that are already there. They are filled in order, and new ones are added if they run out."""
    ntp: Servers = ()
    """The switches' time servers, by IPv4 address or name. Default: none."""
    dns: NameServers = ()
    """Their name servers, by IPv4 address; at most 3. Default: none."""
    syslog: Servers = ()
    """The servers to which they send their logs, on UDP port 514. Default: none."""
    admins: Annotated[tuple[Admin, ...], Field(max_length=_MAX_ADMINS), AfterValidator(check_distinct_admins)] = ()
    """Who may log in to every switch, with full rights. Default: nobody but the OS's own first user."""


class Naming(Keys):
    server: Annotated[str | tuple[str, ...], name_source("rack")] | None = None
    """A pattern with `{n}` and `{rack}`, or a list. Default: `server{n:04}`."""
    leaf: Annotated[str | tuple[str, ...], name_source("plane", "pod", "unit", "rail")] | None = None
    """A pattern with `{n}`, `{plane}`, `{pod}`, `{unit}` (the rail group) and `{rail}`, or a list.
    Default: `leaf{n:03}`."""
    spine: Annotated[str | tuple[str, ...], name_source("plane", "pod")] | None = None
    """A pattern with `{n}`, `{plane}` and `{pod}`, or a list. Default: `spine{n:03}`."""
    core: Annotated[str | tuple[str, ...], name_source("plane")] | None = None
    """A pattern with `{n}` and `{plane}`, or a list. Default: `core{n:03}`."""
    interface: Annotated[str | tuple[str, ...], name_source("rail", "plane")] | None = None
    """A server's ports: a pattern with `{n}`, `{rail}` and `{plane}`, or a list in GPU order. Default: `rail{rail}`."""
