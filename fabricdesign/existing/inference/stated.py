"""What a user states about a fabric with `--role` and `--speed`, where its cabling leaves that open."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import field, replace
from fnmatch import fnmatchcase

from fabricdesign.errors import InputError, suggest
from fabricdesign.importers import listed_gbps
from fabricdesign.model import LEAF, SERVER, SPINE
from fabricdesign.model.discovered import ObservedLink
from fabricdesign.records import dataclass

_ROLES = ("host", "switch", "leaf", "spine", "core", "outside")
_LOWER_TIER_OF_LINKS = {"host": SERVER, "leaf-spine": LEAF, "spine-core": SPINE}


@dataclass(frozen=True, kw_only=True)
class StatedFacts:
    """The values of `--role` and `--speed`."""

    roles: tuple[tuple[str, str], ...] = ()
    """Patterns of device names, each with its role. Of two that match a device, the later holds."""
    speeds_gbps: Mapping[int, int] = field(default_factory=dict)
    """The speed of the links for which no file gives one, by the tier of their lower end."""

    @classmethod
    def parse(cls, roles: Iterable[str] = (), speeds: Iterable[str] = ()) -> StatedFacts:
        """Read the options as they were typed."""
        return cls(roles=tuple(_pattern_and_role(text) for text in roles), speeds_gbps=_speeds_by_tier(speeds))

    def roles_of(self, devices: Collection[str]) -> dict[str, str]:
        roles: dict[str, str] = {}
        for pattern, role in self.roles:
            roles |= dict.fromkeys(matching_devices(devices, pattern, "--role"), role)
        return roles

    def with_speed(self, link: ObservedLink, lower_tier: int) -> ObservedLink:
        if link.speed_gbps or lower_tier not in self.speeds_gbps:
            return link
        return replace(link, speed_gbps=self.speeds_gbps[lower_tier])


NOTHING_STATED = StatedFacts()


def matching_devices(devices: Collection[str], pattern: str, option: str) -> list[str]:
    """List the devices whose names match a shell pattern, and refuse a pattern that matches none."""
    matching = [device for device in devices if fnmatchcase(device.lower(), pattern.lower())]
    if not matching:
        raise InputError.at((option,), f"no device matches '{pattern}'", "give a pattern such as 'node*', in quotes")
    return matching


def _pattern_and_role(text: str) -> tuple[str, str]:
    pattern, _, role = text.rpartition("=")
    role = role.strip().lower()
    if not pattern.strip():
        raise InputError.at(("--role",), "needs a pattern and a role", "write it like --role 'agg*=spine'")
    if role not in _ROLES:
        fix = suggest(role, _ROLES, f"write PATTERN=ROLE, with one of {', '.join(_ROLES)}")
        raise InputError.at(("--role",), f"'{role}' is not a role", fix)
    return pattern.strip(), role


def _speeds_by_tier(texts: Iterable[str]) -> dict[int, int]:
    """Read each `[LINKS=]SPEED`. A speed alone holds for the links that no other names."""
    gbps_by_links: dict[str, int] = {}
    for text in texts:
        links, _, speed = text.rpartition("=")
        links = links.strip().lower()
        if links and links not in _LOWER_TIER_OF_LINKS:
            fix = f"write one of {', '.join(_LOWER_TIER_OF_LINKS)}, as in --speed host=200G"
            raise InputError.at(("--speed",), f"'{links}' is not a kind of link", fix)
        gbps = listed_gbps(speed.strip(), "")
        if not gbps:
            raise InputError.at(("--speed",), f"'{speed}' is not a speed", "write it like 400G")
        if gbps_by_links.setdefault(links, gbps) != gbps:
            message = f"is both {gbps_by_links[links]}G and {gbps}G for {links or 'all'} links"
            raise InputError.at(("--speed",), message, "give one of them, or write it like --speed host=200G")
    speeds_gbps = {}
    for links, tier in _LOWER_TIER_OF_LINKS.items():
        if gbps := gbps_by_links.get(links) or gbps_by_links.get(""):
            speeds_gbps[tier] = gbps
    return speeds_gbps
