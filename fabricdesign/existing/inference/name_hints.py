"""What a device's name suggests that it is. Names decide only what the files' own evidence leaves open."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import lru_cache

from fabricdesign.model.discovered import UNIDENTIFIED


def _words(anywhere: str, alone: str) -> re.Pattern[str]:
    """Match long words anywhere in a name, and short ones only where no letter touches them."""
    return re.compile(rf"{anywhere}|(?<![a-z])(?:{alone})(?![a-z])", re.IGNORECASE)


_BORDER_NAME = _words("border", "edge|exit")
_HOST_NAME = _words("server|compute|worker|storage|[dh]gx|gpu|node", "host|srv|cn")
# The first that matches holds, so that `gpu-leaf1` is a leaf, `leaf1-server1` a host, and `superspine1` no spine.
_ROLES_AND_NAMES = (
    ("host", re.compile(r"(?:server|node|host|srv)[-_]?\d+$", re.IGNORECASE)),
    ("core", _words("super[-_]?spine", "ssp")),
    ("leaf", _words("leaf", "tor|lf|lsw")),
    ("spine", _words("spine", "aggr?|spn?|ssw")),
    ("outside", _words("router|firewall|internet|customer", "cust|rtr|wan|fw|isp|inet|dci")),
    ("border", _BORDER_NAME),
    ("switch", _words("switch", "core|(?:ib)?sw|oob")),
    ("host", _HOST_NAME),
)
_MANAGEMENT_NAME = _words("mgmt|management", "oob|ipmi|bmc")
_ACCESS_NAME = _words("access", "acc|asw")
_OTHER_HOST_NAME = _words(
    "storage|support|login|admin|bastion|mgmt|control|weka|lustre|ceph|gpfs|netapp",
    "stor|head|nfs|ufm|dhcp|oob|vast|ddn|nas",
)


def _own_name(device: str) -> str:
    """Return nothing for a neighbor that goes by the switch that hears it, since that name describes the switch."""
    return "" if device.startswith(UNIDENTIFIED) else device


@lru_cache(maxsize=2**16)
def role_in_name(device: str) -> str:
    """Return `host`, `leaf`, `spine`, `core`, `border`, `switch` or `outside`, or an empty string."""
    return next((role for role, names in _ROLES_AND_NAMES if names.search(_own_name(device))), "")


def is_named_for_management(device: str) -> bool:
    return bool(_MANAGEMENT_NAME.search(_own_name(device)))


def is_named_for_access(switch: str) -> bool:
    return bool(_ACCESS_NAME.search(_own_name(switch)))


def is_named_unlike_a_gpu_server(host: str) -> bool:
    return bool(_OTHER_HOST_NAME.search(_own_name(host)))


def is_named_for_the_border(switch: str) -> bool:
    return bool(_BORDER_NAME.search(_own_name(switch)))


def has_a_host_word(device: str) -> bool:
    """Tell whether any word of a name suggests a host, as in `sw-gpu01`, which may be either."""
    return bool(_HOST_NAME.search(_own_name(device)))


@lru_cache(maxsize=2**16)
def switch_series(switch: str) -> str:
    """Give what the names of a series of switches share: `leaf-` for `leaf-01` and `leaf-02b`."""
    return re.sub(r"(?<![a-z])[a-z]$|\d+", "", _own_name(switch).lower())


def host_series(host: str) -> str:
    """Give the words of a host's name. Shorter runs of letters often stand for its rack or row."""
    return " ".join(re.findall(r"[a-z]{3,}", host.lower()))


def named_unlike_most(devices: Collection[str], series_of: Callable[[str], str]) -> list[str]:
    """List the devices that are not of the series that at least half of them, and at least two, belong to."""
    sizes = Counter(map(series_of, devices))
    size, usual = max(((size, series) for series, size in sizes.items()), default=(0, ""))
    if size < 2 or 2 * size < len(devices):
        return []
    return [device for device in devices if series_of(device) != usual]
