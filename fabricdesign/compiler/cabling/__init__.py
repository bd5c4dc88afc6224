"""Chooses a transceiver for every cage and a cable for every link.

The steps, and the words that they use:

1. `link_groups.py` splits each network into link groups, whose links join the same two kinds of cage. Within a group,
   links that share cages form a cage set, which has to use one medium throughout.
2. `media_options.py` lists a group's media options, such as one DAC, or one family of optics with its patch cables.
   An option gives each cable and cage a requirement: the SKUs from `allowed_parts.py` of which any one will do.
3. `candidates.py` merges cage sets with equal requirements into equivalence classes, so that the problem is small.
   `copper_room.py` takes copper from the options of those for which their racks have no room.
4. `media_choice.py` and `solver.py` decide how many sets of each class take each option, and which SKUs are bought.
   `media_solution.py` does so without the solver where one choice is plainly the best.
5. `assignment.py` hands those counts back to single links, and `bom.py` totals them.

With a baseline, `standing_media.py` first sets aside the cage sets in which nothing changes. In the others, only the
options that disturb the fewest standing links are left, and what the baseline has freed costs nothing.

Where some cage set has no option at all, `diagnosis.py` finds the smallest change to the intent that gives it one.
"""

from fabricdesign.compiler.cabling.assignment import choose_media
from fabricdesign.compiler.cabling.cable_table import NO_TRANSCEIVER, SiteParts, cable_table

__all__ = ["NO_TRANSCEIVER", "SiteParts", "cable_table", "choose_media"]
