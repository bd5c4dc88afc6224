"""The keys that say how many spares the bill of materials has."""

from typing import Annotated

from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import Flag, whole_number

_Percent = Annotated[int, whole_number(0, 100)]


class Spares(Keys):
    switch_percent: _Percent = 2
    """Of each model, over all networks, rounded up. Default: 2."""
    min_switches: Annotated[int, whole_number(1, 100_000)] = 10
    """A model gets spares only where this many are installed. Default: 10."""
    transceiver_percent: _Percent = 3
    """Of each transceiver, and of each cable with its own plugs, such as a DAC or AOC. Default: 3."""
    cable_percent: _Percent = 5
    """Of each patch cable. Default: 5."""
    pool_lengths: Flag = True
    """`false` gives every length of a cable spares of its own. Default: `true`."""
