"""Works out from cabling alone what a fabric is.

`infer` takes these steps, each in its module: which devices are hosts (`roles`), each switch's tier and pod
(`placement`), which switches form the GPU network (`networks`), which hosts are GPU servers (`servers`), their rails
and planes (`rails`), and the `Fabric` that analysis reads (`fabric`). `gaps` then finds the links that the pattern
calls for, `doubts` the roles that were guessed, and `unseen` the signs of more servers and switches.
"""

from fabricdesign.existing.inference.inferred import InferredFabric, infer
from fabricdesign.existing.inference.stated import StatedFacts

__all__ = ["InferredFabric", "StatedFacts", "infer"]
