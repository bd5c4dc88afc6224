"""How a platform shares out its buffer, and where its maker has ECN mark."""

from __future__ import annotations

from fabricdesign.catalog.parts import Switch
from fabricdesign.files import Section

_USUAL_BUFFER_BYTES = 100_000_000


class BufferProfile(Section):
    """It is for the switches that match all of `spectrum`, `asic` and `nos` that it states."""

    spectrum: bool | None = None
    asic: str = ""
    nos: str | None = None
    port_reserve_bytes: int = 0
    """Set aside for each port besides its headroom."""
    lossless_share: float = 1.0
    """The part of the unreserved buffer in which lossless traffic queues."""
    headroom_share: float = 0.0
    """The part of the buffer that holds all headroom, where the config fixes one. Headroom then takes from no other."""
    alpha: float = 1.0
    """A port pauses once it holds this many times what the pool has free."""
    ecn_bytes: tuple[int, int] | None = None
    """Where marking starts and where it is at its greatest, on a 400G port."""
    ecn_fill_percent: tuple[int, int] | None = None
    """The same, where the OS counts in percent of what a queue may hold."""
    ecn_probability_percent: int = 100

    def fits(self, switch: Switch, nos: str) -> bool:
        return (
            self.spectrum in (None, bool(switch.spectrum_generation))
            and switch.asic.startswith(self.asic)
            and self.nos in (None, nos)
        )

    def queue_limit_bytes(self, switch: Switch) -> int:
        """An estimate of what one lossless queue may hold while the others are empty."""
        return round((switch.buffer_bytes or _USUAL_BUFFER_BYTES) * self.lossless_share * self.alpha / (1 + self.alpha))
