"""Changes a fabric that stands so that it serves other hosts, with the fewest moves.

The work goes from counts to ports: `rail_groups` places the new hosts, `planes`, `cores` and `striping` choose the
switches and how many links join each two, `planning` picks the best plan, and `plugging` gives every link its ports.

The bound is the fewest moves for the chosen number of switches, under the rules of `striping`. It has these limits:
- It holds for the ways of filling leaves that `planning` tried.
- The core layer's bound is for the leaf-spine links that were chosen.
- Where a pod or core group is split, it counts what each upper switch must lose whoever its neighbors are. Under uneven
  striping that can be well below the moves.
- It leaves out links that move only to empty a half-used cage that must face the other way.
"""

from fabricdesign.compiler.rewiring.change import rewire, wire_mixed_speeds

__all__ = ["rewire", "wire_mixed_speeds"]
