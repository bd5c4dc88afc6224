"""Changes a fabric that stands so that it serves other hosts, with the fewest moves. docs/change.md has the method.

The work goes from counts to ports: `rail_groups` places the new hosts, `planes`, `cores` and `striping` choose the
switches and how many links join each two, `planning` picks the best plan, and `plugging` gives every link its ports.
"""

from fabricdesign.compiler.rewiring.change import rewire, wire_mixed_speeds

__all__ = ["rewire", "wire_mixed_speeds"]
