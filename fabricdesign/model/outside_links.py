"""The management network's links to what is not ours: the site's routers, and the provisioning server.

Their far ends have no model, rack or cable that we know, so they are in no table of links and in no bill.
"""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.model.fabric import Port
from fabricdesign.model.routing import ip_text
from fabricdesign.records import dataclass

_NRZ_LANE_GBPS = 25
_FASTEST_NRZ_PORT_GBPS = 100


@dataclass(frozen=True, kw_only=True)
class OutsideLink:
    """A routed port of a management switch, with a /31."""

    switch: str
    port: Port
    ip: int
    """The switch has this even address, and the far end the next."""
    far_asn: int
    """It is 0 for the provisioning server, which runs no BGP."""

    def __str__(self) -> str:
        return f"{self.switch}:{self.port.name}"

    @property
    def prefix(self) -> str:
        """The link's /31, which is also the switch's address on it."""
        return f"{ip_text(self.ip)}/31"

    @property
    def far_address(self) -> str:
        return ip_text(self.ip + 1)

    @property
    def is_twisted_pair(self) -> bool:
        return self.port.mode.cage.form == "RJ45"

    @property
    def fec(self) -> str:
        """The FEC that IEEE 802.3 gives lanes of this rate."""
        mode = self.port.mode
        if mode.gbps < _NRZ_LANE_GBPS:
            return "none"
        if mode.gbps <= _FASTEST_NRZ_PORT_GBPS and mode.ports * mode.gbps <= mode.cage.lanes * _NRZ_LANE_GBPS:
            return "rs528"
        return "rs544"


@dataclass(frozen=True, kw_only=True)
class KeptLink:
    """What a later plan keeps of an outside link, if it can."""

    switch: str
    port: str
    ip: int
    to_server: bool


@dataclass(frozen=True, kw_only=True)
class OutsideLinks:
    """All such links of a design."""

    handoffs: tuple[OutsideLink, ...]
    """The links to the site's routers."""
    server: OutsideLink | None
    """It is None where the server is at the site, or no port is free."""

    def __iter__(self) -> Iterator[OutsideLink]:
        yield from self.handoffs
        if self.server:
            yield self.server

    def kept(self) -> tuple[KeptLink, ...]:
        return tuple(
            KeptLink(switch=link.switch, port=link.port.name, ip=link.ip, to_server=link is self.server)
            for link in self
        )
