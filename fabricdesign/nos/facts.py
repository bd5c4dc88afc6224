"""What a switch OS's data file must state. No fact has a default: one that does not apply is written as `null`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from fabricdesign.catalog import PortMode, Switch, builtin_catalog
from fabricdesign.catalog.buffers import BufferProfile
from fabricdesign.catalog.parts.switches import Layout, LineCards
from fabricdesign.enums import LoadBalancing


class _Facts(BaseModel):
    """A frozen group of facts, in which an unknown key or a value of another type is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


class PortNaming(_Facts):
    """How an OS names a front port, as a format string for each way to use a cage.

    A name may hold these numbers in braces:

    - `cage_from_0`, `cage_from_1`: the cage on the faceplate.
    - `card`: the slot of the line card, in a modular switch. Cages are then counted on that card.
    - `port_from_0`, `port_from_1`: the port within its cage.
    - `lane_from_1`: the port's first lane within its cage.
    - `switch_lane_from_0`, `switch_lane_from_1`: the port's first lane, counted through the whole switch.
    - `half_from_1`, `port_in_half_from_1`: which pair of ports within the cage, and which port of that pair.
    """

    single_lane_cage: str
    """The name of the one port in a cage of one lane, such as RJ45 or SFP28."""
    whole_cage: str
    """The name of a port that has a cage of several lanes to itself."""
    split_in_two: str
    split_further: str

    def name(self, cage: int, slot: int, mode: PortMode, card: int | None = None) -> str:
        """Name one port. `cage` counts from 1, and `slot`, the port within the cage, from 0."""
        first_lane = slot * mode.cage.lanes // mode.ports
        # Cages before `first_cage` are of another kind, and count as one lane each.
        lanes_before_cage = mode.first_cage - 1 + (cage - mode.first_cage) * mode.cage.lanes
        return self._format_for(mode).format(
            card=card,
            cage_from_0=cage - 1,
            cage_from_1=cage,
            port_from_0=slot,
            port_from_1=slot + 1,
            lane_from_1=first_lane + 1,
            switch_lane_from_0=lanes_before_cage + first_lane,
            switch_lane_from_1=lanes_before_cage + first_lane + 1,
            half_from_1=slot // 2 + 1,
            port_in_half_from_1=slot % 2 + 1,
        )

    def _format_for(self, mode: PortMode) -> str:
        if mode.ports > 2:
            return self.split_further
        if mode.ports == 2:
            return self.split_in_two
        if mode.cage.lanes > 1:
            return self.whole_cage
        return self.single_lane_cage


class LayoutFacts(_Facts):
    """How an OS names the ports of a modular switch, of the first of two switches in a box, or counting from 1."""

    port_names: PortNaming
    management_port: str


class BufferFacts(_Facts):
    """How an OS shares out the buffer and marks ECN. `BufferProfile` explains the fields."""

    asic: str
    """The profile is for chips whose name starts with this, so an empty one fits every chip."""
    port_reserve_bytes: int
    lossless_share: float
    headroom_share: float
    alpha: float
    ecn_bytes: tuple[int, int] | None
    ecn_fill_percent: tuple[int, int] | None
    ecn_probability_percent: int


class ConfigFile(_Facts):
    """One file of a switch's configuration."""

    template: str
    syntax: Literal["lines", "json", "yaml"]
    """It decides how the user's extra lines are merged in."""
    extra: str | None
    """The name of the user template that holds extra lines for this file."""
    last_line: str | None
    """A line that is printed after the user's extra lines."""


class SupportColumn(_Facts):
    """An OS's cells in the support table of docs/configs.md."""

    breakout_and_fec: str
    hashing: str
    qos_through_vxlan: str
    headroom: str
    ecn_unit: str
    telemetry: str
    checked_by: str


class OperationsFacts(_Facts):
    """Which of the features that keep a fabric up we write into an OS's configs."""

    bfd: bool
    graceful_restart: bool
    link_damping: bool
    queue_pair_hash: bool
    waits_for_chip: bool
    """Whether BGP announces a route only once the chip holds it."""


class ScriptTemplates(_Facts):
    """The templates of an OS's scripts. A template's name, less `.j2`, ends in the suffix of its file."""

    load: str | None
    zero_touch: str | None
    drain: str | None
    undrain: str | None


class DhcpFacts(_Facts):
    """How an OS takes part in DHCP, as a new switch and as a relay."""

    script_option: Literal["bootfile-name", "option-239", "junos-option-43"] | None
    """Where it looks for the URL of its zero-touch script."""
    circuit_id: str | None
    """What its relay sends as option 82's circuit id, or null where that does not name the port.

    It may hold `{hostname}`, `{port}` and `{alias}`, which is the port's name in a SONiC hardware SKU.
    """
    sends_serial: bool
    """Whether every release is known to end option 60 or 61 with the switch's serial."""


class ConfigSupport(_Facts):
    """The configs that we write for an OS, and what they can do."""

    list_position: int
    """Where the OS stands in lists of systems, lowest first."""
    files: dict[str, ConfigFile]
    max_ecmp_paths: int
    load_balancing: tuple[LoadBalancing, ...]
    """The modes that the OS has commands for. The chip must have `flowlet` and `spray` too."""
    link_bandwidth_style: str
    """Whose way of passing on BGP link bandwidth the OS uses. Weighted ECMP needs the same on all tiers."""
    keeps_own_users: bool
    """Whether the OS's first user can still log in over SSH after our config is loaded."""
    operations: OperationsFacts
    scripts: ScriptTemplates
    dhcp: DhcpFacts
    waits_for_border_router: bool
    """Whether a leaf only listens for a border router's BGP session, as it can't call a peer whose AS is unknown."""
    support_table: SupportColumn


class GnmiLeaf(_Facts):
    """A metric that a switch streams as a leaf of a YANG model."""

    metric: str
    path: str
    """A key's value in braces is the label that it becomes, and `{priority}` is the lossless priority."""
    subscribe: str | None
    """What to ask for, where that is not the path itself."""


class GnmiTableCell(_Facts):
    """A metric that a switch streams as a column of a JSON table, as SONiC does."""

    metric: str
    subscribe: str
    row: str
    """The shape of a row's name, which starts with its label in braces."""
    field: str
    """The column's name, which may hold `{priority}` or `{lane}`."""


class GnmiGroup(_Facts):
    """Metrics that share one subscription, so that a path that a switch rejects does not cost the other groups."""

    name: str
    database: str | None
    """The gNMI target that holds the paths, where the OS has several."""
    releases: tuple[str, ...] | None
    """The values of `configs.cumulus_version` that have these paths, or null for any release."""
    metrics: tuple[GnmiLeaf | GnmiTableCell, ...]


class GnmiFacts(_Facts):
    """An OS's gNMI server, and where it keeps each metric. `configs.telemetry` gives the sources."""

    port: int
    encoding: str
    tls: bool
    not_on_spectrum: tuple[int, ...]
    """The generations of NVIDIA Spectrum on which the OS has no gNMI server."""
    omits_zeros: bool
    """Whether a counter is left out of the stream while it is 0."""
    groups: tuple[GnmiGroup, ...]


class NosFacts(_Facts):
    """Everything that we know about one switch OS."""

    title: str
    runs_on_any_ethernet_switch: bool
    """Whether an intent may choose it for a switch whose catalog entry does not list it."""
    licensed: bool = False
    """Whether it is sold as a product of its own, so that the bill of materials has a license for each switch."""

    port_names: PortNaming
    layouts: dict[Layout, LayoutFacts]
    """Its names on switches of these kinds. It is refused on a modular or twin switch for which it has none."""
    other_port_names: tuple[PortNaming, ...]
    """Other names by which LLDP or a cable list may know the same ports."""
    has_sku_port_aliases: bool
    """Whether LLDP sends the aliases of a SONiC hardware SKU in place of the ports' names."""
    management_port: str
    loopback_interface: str
    gateway_interface: str
    """The interface that holds a management leaf's address in the subnet of its hosts."""

    max_ip_mtu: int
    negotiates_on_optics: bool
    """Whether the OS auto-negotiates on optical links by default."""
    evpn_sessions: Literal["on-links", "between-loopbacks"]
    """Whether EVPN shares each link's BGP session, or has sessions of its own."""

    uses_chip_buffer_profile: bool
    """Whether a chip's own profile in the catalog's defaults.yaml comes before `buffer_profiles`."""
    buffer_profiles: tuple[BufferFacts, ...]
    """A switch takes the first that fits its chip. docs/lossless.md gives the sources."""
    headroom_ignores_cable_length: bool
    """Whether our configs leave PFC headroom at the OS's default, however long the cable."""

    ansible_network_os: str | None
    """Null for a system that Ansible reaches as Linux over SSH, or for which we know no collection."""
    containerlab_node: Literal["ceos", "frr"]
    """What containerlab runs for such a switch: cEOS with its own config, or FRR on Linux."""
    addresses_outside_frr_conf: bool
    """Whether the OS has an frr.conf but sets its addresses elsewhere, so that a lab must set them."""

    configs: ConfigSupport | None
    """Null for an OS that gets no configs. Any other has a renderer of its name in `fabricdesign.configs.platforms`."""
    gnmi: GnmiFacts | None

    def port_name(self, cage: int, slot: int, mode: PortMode) -> str:
        """Name a front port. `cage` counts from 1, and `slot`, the port within the cage, from 0."""
        return self.port_names.name(cage, slot, mode)

    def writes_file(self, name: str) -> bool:
        """Tell whether a switch with this OS gets a config file of this name, such as `frr.conf`."""
        return self.configs is not None and name in self.configs.files

    def buffer_profile(self, switch: Switch) -> BufferProfile:
        """Choose how a switch with this OS shares out its buffer and marks ECN."""
        if self.uses_chip_buffer_profile and switch.spectrum_generation:
            return builtin_catalog().defaults.spectrum_buffer_profile
        facts = next(facts for facts in self.buffer_profiles if switch.asic.startswith(facts.asic))
        return BufferProfile.model_validate(facts.model_dump(exclude={"asic"}))


class ModularNosFacts(NosFacts):
    """An OS's facts as they hold on one model of modular switch."""

    line_cards: LineCards

    def port_name(self, cage: int, slot: int, mode: PortMode) -> str:
        card, cage_on_card = self.line_cards.place(cage)
        return self.port_names.name(cage_on_card, slot, mode, card)
