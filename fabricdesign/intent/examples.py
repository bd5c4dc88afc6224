"""Values that work, for the fix of a key that is missing, or that lacks the list or the keys that belong there."""

from __future__ import annotations

from fabricdesign.catalog import builtin_catalog
from fabricdesign.errors import Key

SMALLEST_INTENT = {"gpus": "1024", "oversubscription": "1:1", "link_speed": "400G"}
"""These are the keys that every intent needs, each with an example of its value."""
# These are the required keys of a section, or of each item of a list, by the name of the key that holds it.
_REQUIRED_KEYS = {
    "server": {"gpus": "8"},
    "server_groups": {"server": "{gpus: 8}", "gpus": "1024"},
    "storage": {"nodes": "4"},
    "workload": {"parameters": "70B", "tokens_per_step": "4M", "gpu_tflops": "500"},
    "other_jobs": {"parameters": "70B", "tokens_per_step": "4M", "gpu_tflops": "500", "data_parallel": "4"},
    "tenants": {"name": "team-a"},
    "racks": {"name": "A1"},
    "admins": {"name": "netops", "ssh_keys": '["ssh-ed25519 AAAA..."]'},
    "waivers": {"rule": "single-switch", "reason": "a test bed"},
    "same_as": {"name": "FS-1234", "part": "MFP7E10-N007"},
    "accepted": {"name": "RAIL-KIT", "reason": "for our racks"},
}
_DEVICE_KEYS = "{retired: true}"
_GENERIC_SWITCH = {"ports": "64", "speed": "400G"}
_LISTS = ("admins", "server_groups", "tenants", "racks", "waivers", "pins", "phases", "listed", "same_as", "accepted")


def example_value(key: Key) -> str | None:
    """Give a value for a required key, for a section that has required keys, or for a list of such sections."""
    names = [part for part in key if isinstance(part, str)]
    if not names:
        return None
    if names[0] == "devices" and len(names) <= 2:
        return _DEVICE_KEYS if len(names) == 2 else f"{{server0007: {_DEVICE_KEYS}}}"
    if required := _required_keys(names):
        section = "{" + ", ".join(f"{name}: {value}" for name, value in required.items()) + "}"
        is_whole_list = key[-1] in _LISTS
        return f"[{section}]" if is_whole_list else section
    return _required_keys(names[:-1]).get(names[-1])


def _required_keys(section: list[str]) -> dict[str, str]:
    """Give the keys that a section needs, with a value for each. The section is named by the keys that lead to it."""
    match section:
        case []:
            return SMALLEST_INTENT
        case [*_, "switch"] | [*_, "switch", "leaf" | "spine" | "core"]:
            return _GENERIC_SWITCH
        case ["site", "phases"]:
            return {"gpus": SMALLEST_INTENT["gpus"]}
        case ["cabling", "pins"]:
            return {"part": next(iter(builtin_catalog().cords))}
        case ["management", "inventory", "listed"]:
            return {"device": "leaf001"}
        case ["prices", "listed"]:
            return {"part": builtin_catalog().defaults.default_switches[0], "price": "30000"}
    return _REQUIRED_KEYS.get(section[-1], {})
