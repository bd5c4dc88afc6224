"""How a platform shares out its buffer, and the queue depths at which its vendor has ECN mark packets."""

from fabricdesign.catalog.parts import Switch
from fabricdesign.files import Section

_USUAL_BUFFER_BYTES = 100_000_000


class BufferProfile(Section):
    """The buffer and ECN settings of one kind of switch."""

    port_reserve_bytes: int = 0
    """This much is set aside for each port, besides its headroom."""
    lossless_share: float = 1.0
    """Lossless traffic queues in this share of the unreserved buffer."""
    headroom_share: float = 0.0
    """Where the config fixes a pool for all headroom, it is this share of the buffer, and headroom takes no other."""
    alpha: float = 1.0
    """A port pauses once it holds this many times what the pool has free."""
    ecn_bytes: tuple[int, int] | None = None
    """On a 400G port, marking starts at the first of these queue depths and is at its greatest from the second."""
    ecn_fill_percent: tuple[int, int] | None = None
    """These replace `ecn_bytes` where the OS counts in percent of what a queue may hold."""
    ecn_probability_percent: int = 100

    def queue_limit_bytes(self, switch: Switch) -> int:
        """Estimate what one lossless queue may hold while the others are empty."""
        pool_bytes = (switch.buffer_bytes or _USUAL_BUFFER_BYTES) * self.lossless_share
        # The queue stops growing once it equals alpha times what is left of the pool.
        return round(pool_bytes * self.alpha / (1 + self.alpha))
