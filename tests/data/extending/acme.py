"""The renderer of a made-up OS, as it would stand in fabricdesign/configs/platforms/acme.py."""

from collections.abc import Iterator

from fabricdesign.configs.platform import Platform, SwitchRequirements
from fabricdesign.errors import Problem


def _refusals(requirements: SwitchRequirements) -> Iterator[Problem]:
    if requirements.overlay:
        yield Problem(key=("routing", "overlay"), message="acme has no EVPN", fix="set routing.overlay to none")
    if requirements.unnumbered:
        yield Problem(key=("routing", "unnumbered"), message="acme has no unnumbered BGP", fix="set it to false")


PLATFORM = Platform(refusals=_refusals)
