"""What a failure cuts off besides the GPU network."""

from __future__ import annotations

from enum import StrEnum

from fabricdesign.records import dataclass


class Service(StrEnum):
    """What servers reach over the front-end and management networks."""

    STORAGE = "storage"
    BORDER = "border"
    MANAGEMENT = "management"


@dataclass(frozen=True, kw_only=True)
class CutOff:
    """Who loses storage, the border or management. Servers that fail themselves, as with their rack, don't count."""

    service: Service
    """What is lost."""
    servers_cut_off: int
    """The GPU servers that reach no storage node, or no border router; or that have a management port out of reach."""
    servers_partly_cut_off: int
    """The GPU servers that reach some storage nodes or border routers, but not all."""
    devices_lost: int
    """The most nodes or routers that one of those misses; for management, the other devices that are out of reach."""
    devices: int
    """How many storage nodes or border routers there are; for management, how many devices besides GPU servers."""

    @property
    def harm(self) -> tuple[int, int, int]:
        """Of two losses of one service, the worse has the greater value."""
        return self.servers_cut_off, self.devices_lost, self.servers_partly_cut_off
