"""Makes a catalog entry from a SONiC platform. What its files can't tell comes from the user, and is never guessed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from fabricdesign.catalog.catalog import Catalog
from fabricdesign.catalog.parts import Switch
from fabricdesign.catalog.sonic_faceplate import Bank, Faceplate, read_faceplate, service_ports
from fabricdesign.catalog.sonic_platform import PlatformFile, commonest
from fabricdesign.catalog.user_parts import with_user_parts
from fabricdesign.errors import InputError, Key, Problem, key_text
from fabricdesign.files import Document
from fabricdesign.records import dataclass
from fabricdesign.units import counted, speed_text

Entry = dict[str, Any]
"""One switch, as a catalog file writes it."""

# Each of these must be stated or copied. The values only show how to write one.
_EXAMPLE_BY_NEEDED_KEY: dict[Key, str] = {
    ("asic",): "'Tomahawk 5'",
    ("cage", "form"): "QSFP-DD",
    ("max_ports",): "256",
    ("buffer_bytes",): "165MB",
    ("rack_units",): "2",
    ("power_w",): "900",
    ("price_usd",): "40000",
}
_COPIED_FROM_LIKE = (
    *("asic", "adaptive", "max_ports", "max_ecmp", "table_limits", "buffer_bytes", "cell_bytes"),
    *("spectrum_generation", "rack_units", "power_w", "cooling", "price_usd"),
)
_FROM_THE_FILE: tuple[Key, ...] = (
    *(("cages",), ("cage", "lanes"), ("cage", "lane_gbps"), ("protocol",)),
    ("sonic", "first_lanes"),
)
_NAMED_OTHERWISE = {"id": "give the id as the argument", "like": "use --like"}


@dataclass(frozen=True, kw_only=True)
class ConvertedSwitch:
    """A catalog entry that `catalog --add` accepts."""

    entry: Entry
    remarks: tuple[str, ...]
    """What the entry leaves out, and what that means."""


def switch_from_platform(
    catalog: Catalog, file: PlatformFile, id_: str, like: Switch | None, stated: Mapping[Key, object]
) -> ConvertedSwitch:
    """Make the entry of a new switch. The `stated` values come before those that `like` lends."""
    faceplate = read_faceplate(file)
    _refuse_restated_facts(stated)
    if id_ in catalog.switches:
        raise InputError.at((), f"{id_} is in the catalog already", f"give a new id, with --like {id_}")

    entry = _from_the_file(file, faceplate, id_)
    if like:
        _copy_from(like, entry, faceplate)
    for key, value in stated.items():
        _set(entry, key, value)
    _refuse_missing_values(entry, faceplate, like)
    # Only validation turns the stated text into numbers, and shows that the SKU's name is safe in a path.
    switch = _validated(catalog, file, entry, stated)
    assert switch.sonic
    _put_in_plain_form(entry, switch, stated)

    shipped = file.shipped_breakouts(switch.sonic.hwsku)
    shipped_breakout = commonest([shipped[cage.name] for cage in faceplate.main.cages if cage.name in shipped])
    sonic = entry["sonic"]
    if ("sonic", "breakouts") not in stated:
        sonic["breakouts"].sort(key=lambda name: name != shipped_breakout)
    if faceplate.service:
        sonic.setdefault("service_ports", list(service_ports(file, faceplate, shipped)))
    if switch.asic.startswith(("Tomahawk", "Trident")) and (members := file.sku_ecmp_members(switch.sonic.hwsku)):
        sonic.setdefault("max_ecmp", members)
    knows_shipped_breakout = ("sonic", "breakouts") in stated or sonic["breakouts"][0] == shipped_breakout
    if caveats := list(_caveats(file, faceplate, switch, knows_shipped_breakout)):
        sonic.setdefault("caveat", "; ".join(caveats))

    remarks: list[str] = []
    if ("modes",) not in stated:
        remarks += _limit_modes(entry, faceplate.main, switch, like)
    remarks += _remarks(faceplate, switch)
    if like:
        copied = [name for name in (*_COPIED_FROM_LIKE, "double_modes") if name in entry and (name,) not in stated]
        if ("cage", "form") not in stated:
            copied.append("cage")
        entry.setdefault("unconfirmed", sorted(copied))
        remarks.append(f"The fields under `unconfirmed` are those of {like.id}: check each.")
    _validated(catalog, file, entry, stated)
    in_usual_order = {name: entry[name] for name in Switch.model_fields if name in entry}
    return ConvertedSwitch(entry=in_usual_order, remarks=tuple(remarks))


def _refuse_restated_facts(stated: Mapping[Key, object]) -> None:
    for key in stated:
        option = f"--set {key_text(key)}"
        if key[0] in _NAMED_OTHERWISE:
            raise InputError.at((), f"{option} is not allowed", _NAMED_OTHERWISE[str(key[0])])
        if any(fact[: len(key)] == key for fact in _FROM_THE_FILE):
            raise InputError.at((), f"{option} would replace what platform.json says", "leave it out")


def _from_the_file(file: PlatformFile, faceplate: Faceplate, id_: str) -> Entry:
    main = faceplate.main
    sonic: dict[str, Any] = {
        "platform": file.platform,
        "hwsku": file.default_sku(),
        "first_lanes": [cage.lanes[0] for cage in faceplate.cages],
        "breakouts": list(dict.fromkeys(breakout.name for bank in faceplate.banks for breakout in bank.breakouts)),
    }
    if faceplate.alias_style:
        sonic["aliases"] = faceplate.alias_style
    if main.cages[0].number == 1:
        sonic["first_port"] = 1
    if faceplate.first_index == 0:
        sonic["first_index"] = 0
    if faceplate.cages_per_index > 1:
        sonic["cages_per_index"] = faceplate.cages_per_index

    cage_speed = speed_text(main.lanes * main.lane_gbps)
    entry: Entry = {
        "id": id_,
        "description": f"{file.chassis_name or id_}, {len(main.cages)} x {cage_speed}",
        "sources": [f"SONiC's platform.json of {file.platform or file.chassis_name or id_}"],
        "protocol": "ethernet",
        **_bank_fields(main),
        "nos": ["sonic"],
        "sonic": sonic,
    }
    if faceplate.counts_cages_from_zero:
        entry["first_cage"] = 0
    if faceplate.uplinks:
        entry["uplinks"] = _bank_fields(faceplate.uplinks)
    return entry


def _bank_fields(bank: Bank) -> Entry:
    return {
        "cages": len(bank.cages),
        "cage": {"lanes": bank.lanes, "lane_gbps": bank.lane_gbps},
        "modes": [_mode_text(mode) for mode in bank.modes],
    }


def _mode_text(mode: tuple[int, int]) -> str:
    ports, gbps = mode
    return f"{ports}x{speed_text(gbps)}"


def _copy_from(like: Switch, entry: Entry, faceplate: Faceplate) -> None:
    """Copy what the file can't tell. A lane map or a SKU's buffer settings never come from another switch."""
    main = faceplate.main
    if like.protocol != "ethernet" or like.line_cards:
        raise InputError.at((), f"--like {like.id} is no fixed Ethernet switch", "name one that is")
    if (like.cage.lanes, like.cage.lane_gbps) != (main.lanes, main.lane_gbps):
        message = (
            f"the cages of --like {like.id} have {counted(like.cage.lanes, 'lane')} of {like.cage.lane_gbps}G, "
            f"and this switch's {main.lanes} of {main.lane_gbps}G"
        )
        raise InputError.at((), message, "name a switch with the same cages, or use --set alone")
    lent = like.model_dump(mode="json", exclude_defaults=True)
    entry |= {name: lent[name] for name in _COPIED_FROM_LIKE if name in lent}
    entry["cage"] = lent["cage"]
    if faceplate.uplinks and like.uplinks and like.uplinks.cage.lanes == faceplate.uplinks.lanes:
        entry["uplinks"]["cage"] = lent["uplinks"]["cage"] | entry["uplinks"]["cage"]


def _set(entry: Entry, key: Key, value: object) -> None:
    *sections, name = map(str, key)
    section = entry
    for section_name in sections:
        section = section.setdefault(section_name, {})
        if not isinstance(section, dict):
            raise InputError.at((), f"--set {key_text(key)}: {section_name} has no keys", f"set {section_name} itself")
    if name == "form" and str(value).lower() != section.get("form", str(value)).lower():
        # These were lent along with the other form.
        for lent in ("heatsink", "optics", "max_module_w"):
            section.pop(lent, None)
    section[name] = value


def _get(entry: Entry, key: Key) -> object:
    value: object = entry
    for name in key:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _refuse_missing_values(entry: Entry, faceplate: Faceplate, like: Switch | None) -> None:
    needed = dict(_EXAMPLE_BY_NEEDED_KEY)
    if like:
        # What is unknown of that switch too stays unknown, and the review says so.
        del needed["max_ports",], needed["buffer_bytes",]
    if str(_get(entry, ("cage", "form"))).upper() == "OSFP":
        needed["cage", "heatsink"] = "finned"
    if str(entry.get("asic")).lower().startswith("spectrum"):
        needed["spectrum_generation",] = "4"
    if faceplate.uplinks:
        needed["uplinks", "cage", "form"] = "QSFP28"
    problems = []
    if missing := [key for key in needed if _get(entry, key) is None]:
        options = " ".join(f"--set {key_text(key)}={needed[key]}" for key in missing)
        fix = f"state each from the data sheet, as in {options}"
        if not like:
            fix += "; or copy them with --like and a similar switch's id"
        problems.append(Problem((), f"platform.json does not tell {', '.join(map(key_text, missing))}", fix))
    for name, source in (("platform", "the name of its folder"), ("hwsku", "the file default_sku beside it")):
        if _get(entry, ("sonic", name)) is None:
            fix = f"add --set sonic.{name}=NAME, with the name that `show platform summary` prints on the switch"
            problems.append(Problem((), f"neither platform.json nor {source} tells sonic.{name}", fix))
    if problems:
        raise InputError(*problems)


def _validated(catalog: Catalog, file: PlatformFile, entry: Entry, stated: Mapping[Key, object]) -> Switch:
    """Read the entry as `catalog --add` will, and blame each problem on the option or the file that it came from."""
    try:
        with_entry = with_user_parts(catalog, Document({"switches": [entry]}))
    except InputError as error:
        raise InputError(*(_blamed(problem, file, stated) for problem in error.problems)) from None
    return next(switch for id_, switch in with_entry.switches.items() if id_ not in catalog.switches)


def _put_in_plain_form(entry: Entry, switch: Switch, stated: Mapping[Key, object]) -> None:
    """Replace each number that was stated or copied by the figure that it was read as, such as 2 for `2U`."""
    read_as = switch.model_dump(mode="json")
    for key in (*stated, ("power_w",), ("price_usd",)):
        value = _get(read_as, key)
        if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
            _set(entry, key, int(value))


def _blamed(problem: Problem, file: PlatformFile, stated: Mapping[Key, object]) -> Problem:
    key = problem.key[len(("switches", 0)) :]
    if key == ("id",):
        return replace(problem, key=key)
    if any(key[: len(option)] == option[: len(key)] for option in stated):
        return replace(problem, key=(), message=f"--set {key_text(key)}: {problem.message}")
    return replace(problem, key=key, file=str(file.path))


def _limit_modes(entry: Entry, main: Bank, switch: Switch, like: Switch | None) -> Iterator[str]:
    """Take out the modes that not all cages can run at once, which the file lists like any other."""
    for mode in main.modes:
        ports, _ = mode
        text = _mode_text(mode)
        if like and mode in like.double_modes:
            entry["modes"].remove(text)
            entry.setdefault("double_modes", [text])
        elif switch.max_ports and ports * switch.cages > switch.max_ports:
            entry["modes"].remove(text)
            yield (
                f"{text} is left out, as it would take more than max_ports. "
                "List it under double_modes if every other cage can run it."
            )
    if not entry["modes"]:
        message = f"{counted(switch.cages, 'cage')} need more than {switch.max_ports} ports in any mode"
        raise InputError.at((), message, "give the chip's limit with --set max_ports=NUMBER")


def _caveats(file: PlatformFile, faceplate: Faceplate, switch: Switch, knows_shipped_breakout: bool) -> Iterator[str]:
    """Word what every review of this switch must say about its configs."""
    assert switch.sonic
    if not faceplate.agrees_with(file.sku_first_lanes(switch.sonic.hwsku)):
        yield "its SKU's port_config.ini has other ports or lanes than its platform.json"
    if not faceplate.alias_style:
        yield "the configs replace its aliases with etp1 and on"
    if switch.spectrum_generation:
        yield "its buffer profiles are assumed to be those of the ACS SKUs"
    elif not knows_shipped_breakout:
        yield "its SKU may ship in another breakout, and so need dynamic port breakout"


def _remarks(faceplate: Faceplate, switch: Switch) -> Iterator[str]:
    assert switch.sonic
    if left_out := [name for bank in faceplate.banks for name in bank.left_out]:
        reasons = "they mix speeds, split part of a cage, are misspelled, or are for some cages only"
        yield f"These breakouts are left out, as {reasons}: {', '.join(left_out)}."
    if not switch.spectrum_generation and not switch.sonic.shared_pool and not switch.uplinks:
        yield (
            "platform.json has no buffer settings. In a lossless fabric the switch gets no configs "
            "until you add sonic.shared_pool: see docs/switch-systems.md."
        )
