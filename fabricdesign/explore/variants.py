"""The intent for a choice: the user's, with as few changes as will do."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from fabricdesign.catalog import Switch
from fabricdesign.errors import Key, key_text
from fabricdesign.explore.space import Choice, DesignSpace, IntentData
from fabricdesign.intent import Intent
from fabricdesign.intent.gpu_fabric import transport_problems
from fabricdesign.intent.schema import TIERS
from fabricdesign.intent.spec import TierSpec
from fabricdesign.nos import switch_nos
from fabricdesign.records import dataclass
from fabricdesign.units import ratio_text

_FIXED_SHAPE_KEYS = (
    "racks_per_leaf",
    "servers_per_leaf",
    "uplinks_per_leaf",
    "spine_multiple",
    "pod_gpus",
    "rail_pods",
    "tiers",
    "leaves",
    "spines",
    "cores",
)
_PATH_KEYS = (("prices", "file"), ("configs", "templates"))


@dataclass(frozen=True)
class Variant:
    intent: IntentData
    """The changed intent, whose paths still lead from the folder of the user's."""
    dropped_keys: tuple[str, ...] = ()
    """The user's keys that can't apply to this choice, and were left out."""


def variant(space: DesignSpace, choice: Choice) -> Variant:
    """Change the user's intent so that it makes this choice."""
    intent = deepcopy(space.normalized)
    if choice == space.as_written:
        return Variant(intent)
    _state_choice(intent, space, choice)
    unfit_keys: list[Key] = []
    if choice.transport != space.as_written.transport:
        unfit_keys += (problem.key for problem in transport_problems(Intent.model_validate(intent)))
    unfit_keys += _keys_for_another_shape(space, choice)
    dropped_keys = [key_text(key) for key in unfit_keys if _remove(intent, key)]
    if space.changes_shape(choice):
        dropped_keys += _unpin_switches(space, intent)
    in_schema_order = {key: intent[key] for key in Intent.model_fields if key in intent}
    return Variant(in_schema_order, tuple(dropped_keys))


def transport_variant(space: DesignSpace, transport: str, planes: int, given_up: Collection[str]) -> Variant:
    """Change the intent's transport and planes, and leave the top-level keys in `given_up` to their defaults."""
    changed = variant(space, space.as_written._replace(transport=transport, planes=planes))
    if not given_up:
        return changed
    intent = changed.intent
    # The default server follows the switch, and would change unasked.
    intent["server"] = space.spec.intent.as_data()["server"]
    keys: list[Key] = [(name,) for name in given_up]
    dropped_keys = list(changed.dropped_keys)
    if "switch" in given_up:
        keys += (("topology", key) for key in (*_FIXED_SHAPE_KEYS, "uplink_speed"))
        dropped_keys += _unpin_switches(space, intent)
    dropped_keys += [key_text(key) for key in keys if _remove(intent, key)]
    return Variant(intent, tuple(dropped_keys))


def _state_choice(intent: IntentData, space: DesignSpace, choice: Choice) -> None:
    """Write into the intent whatever the choice has differently."""
    as_written = space.as_written
    resolved = space.spec.intent.as_data()
    # The default server and switch follow the transport and planes, and would change unasked.
    intent["server"] = resolved["server"]
    intent["switch"] = resolved["switch"] if choice.switch == as_written.switch else choice.switch
    if choice.transport != as_written.transport:
        intent["transport"] = choice.transport
    if choice.oversubscription != as_written.oversubscription:
        ratio = ratio_text(choice.oversubscription)
        if isinstance(intent["oversubscription"], dict):
            intent["oversubscription"]["leaf"] = ratio
        else:
            intent["oversubscription"] = ratio
    if choice.style != as_written.style:
        intent.setdefault("topology", {})["style"] = choice.style
    if choice.planes != 1 or as_written.planes != 1:
        intent.setdefault("topology", {})["planes"] = choice.planes
    if choice.fiber != as_written.fiber:
        intent.setdefault("cabling", {})["fiber"] = choice.fiber
    if choice.striping != as_written.striping:
        intent.setdefault("topology", {})["striping"] = str(choice.striping)


def _keys_for_another_shape(space: DesignSpace, choice: Choice) -> Iterator[Key]:
    """List the keys that were written for the intent's switch or shape, and don't suit this choice."""
    as_written = space.as_written
    fabric = space.spec.fabric
    if space.changes_shape(choice._replace(striping=as_written.striping)):
        yield from (("topology", key) for key in _FIXED_SHAPE_KEYS)
    if space.changes_shape(choice):
        is_regrouped = not choice.agrees_with(as_written, ("style", "planes"))
        naming = space.normalized.get("naming") or {}
        for tier in TIERS:
            # A list has a name for each of today's switches, and a pattern without a count may repeat itself.
            names = naming.get(tier)
            if isinstance(names, list) or (names and is_regrouped and "{n" not in names):
                yield "naming", tier
    if choice.planes != as_written.planes:
        yield "naming", "interface"
    if choice.switch != as_written.switch:
        switch = space.switches(choice)[0]
        if not all(_can_run(switch, tier) for tier in fabric.tiers):
            yield ("nos",)
        if not switch.uplink_modes(fabric.leaf.up.gbps):
            yield "topology", "uplink_speed"


def _can_run(switch: Switch, tier: TierSpec) -> bool:
    """Tell whether a switch can run the OS that this tier has in the user's intent."""
    return tier.nos in switch.nos or switch_nos(tier.switch, tier.nos).runs_on_any_ethernet_switch


def _unpin_switches(space: DesignSpace, intent: IntentData) -> Iterator[str]:
    """Take the GPU fabric's switches out of `site.racks`, and name the keys that this changes.

    Another shape has other switches. Servers, and the other networks' devices, stay where they are pinned.
    """
    site = intent.get("site") or {}
    for index, rack in enumerate(site.get("racks", ())):
        pinned = rack.get("devices", ())
        still_pinned = [name for name in pinned if name.lower() not in space.switch_names]
        if len(still_pinned) == len(pinned):
            continue
        if still_pinned:
            rack["devices"] = still_pinned
            yield f"site.racks[{index}].devices (the switches)"
        else:
            del rack["devices"]
            yield f"site.racks[{index}].devices"


def _remove(section: Any, key: Key) -> bool:
    """Remove a key, and any section that this empties. Tell whether the key was there."""
    name = key[0]
    if isinstance(section, dict) and name not in section:
        return False
    if len(key) == 1:
        del section[name]
        return True
    was_there = _remove(section[name], key[1:])
    if was_there and not section[name]:
        del section[name]
    return was_there


def with_absolute_paths(space: DesignSpace, intent: IntentData) -> IntentData:
    """Copy the intent with paths that hold in any working directory."""
    return _with_paths(intent, lambda path: str(space.path.absolute().parent / path))


def with_paths_from(folder: Path, space: DesignSpace, intent: IntentData) -> IntentData:
    """Copy the intent with relative paths that lead from another folder."""

    def from_folder(path: str) -> str:
        if Path(path).is_absolute():
            return path
        # `..` leaves a linked folder by its real parent.
        file = space.path.parent / path
        file = file.resolve() if file.name == ".." else file.parent.resolve() / file.name
        try:
            return Path(os.path.relpath(file, folder.resolve())).as_posix()
        except ValueError:  # It is on another drive.
            return file.as_posix()

    return _with_paths(intent, from_folder)


def _with_paths(intent: IntentData, change_path: Callable[[str], str]) -> IntentData:
    def changed(value: Any) -> Any:
        is_path = isinstance(value, str)  # Otherwise the content stands in the intent itself.
        return change_path(value.replace("\\", "/")) if is_path else value

    copy = deepcopy(intent)
    if copy.get("catalog"):
        copy["catalog"] = [changed(entry) for entry in copy["catalog"]]
    for section, key in _PATH_KEYS:
        if key in (copy.get(section) or {}):
            copy[section][key] = changed(copy[section][key])
    inventory = (copy.get("management") or {}).get("inventory") or {}
    if "file" in inventory:
        inventory["file"] = changed(inventory["file"])
    return copy
