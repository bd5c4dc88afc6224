"""What `explore` found, as JSON and as text."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from fabricdesign.explore import Candidate, Exploration, Space
from fabricdesign.explore.pareto import score
from fabricdesign.output.terminal import Printer
from fabricdesign.report.data import Data
from fabricdesign.units import counted, ratio_text, some, speed_text

_CAVEATS = {
    "estimated-prices": ("e", "Some or all prices are our round estimates, not quotes: close costs rank nothing."),
    "unconfirmed-power": ("w", "The switch's power is unconfirmed."),
    "unconfirmed-parts": ("u", "Some figures of its switches, optics or cables are unconfirmed; see `catalog`."),
    "generic": ("g", "A generic switch is a what-if, which can't be ordered."),
    "spraying": (
        "s",
        "Delivered is for ideal spraying, an upper bound; RoCE sprays only under routing.load_balancing.",
    ),
    "rail-only": ("r", "No link joins two rails: the figures hold only if all traffic changes rails inside servers."),
    "other-nic": ("n", "It needs another NIC, and NICs are in neither cost nor power."),
    "waived": ("x", "The intent's waivers set some of its findings aside."),
    "no-configs": ("c", "No configs are rendered for its switches."),
}
_SCREENS = {
    "switch": "a switch with as many ports was nowhere worse in the intent's style and ratio",
    "tiers": "three tiers, where another switch of the kind passes in two",
    "fiber": "another fiber policy for a shape that was tried",
}
_SIDES = {"roce": "RoCE", "infiniband": "InfiniBand", "pluggable": "Pluggable", "co-packaged": "CPO"}
_FIGURES = ("Cost", "kW", "Delivered", "Cut off", "Kept", "Notes")
_NAME = "Switch/style/planes/ratio/fiber"
_LEGEND = (
    "Cost and kW are of all networks' switches, optics and cables. Delivered is a random permutation's share of line "
    "rate. After the worst failure of one link, module or switch, so many GPUs are cut off, and this share of the "
    "bisection is kept (in brackets, what is proven, if less)."
)
_WINNERS_SHOWN = 3


def _candidate_data(space: Space, trial: Candidate) -> Data:
    choice = trial.choice
    return {
        "name": choice.name,
        "status": "passes" if trial.passes else "errors" if trial.figures else "impossible",
        "transport": choice.transport,
        "switch": choice.switch,
        "optics": "co-packaged" if space.is_co_packaged(choice) else "pluggable",
        "style": choice.style,
        "planes": choice.planes,
        "oversubscription": ratio_text(choice.ratio),
        "fiber": choice.fiber,
        "nic": trial.nic or None,
        "size": trial.size or None,
        "figures": trial.figures and trial.figures._asdict(),
        "reasons": [reason._asdict() for reason in trial.reasons],
        "warnings": list(trial.warnings),
        "dropped_keys": list(trial.dropped_keys),
        "caveats": list(trial.caveats),
        "unconfirmed": {part: list(fields) for part, fields in trial.unconfirmed.items()},
    }


def _standing(found: Exploration, trial: Candidate) -> Data:
    if not trial.passes:
        return {"beaten_by": None}
    if not (winner := found.winners[trial.choice]):
        return {"status": "front", "beaten_by": None}
    own, other = (figures and score(figures) for figures in (trial.figures, found.trials[winner].figures))
    return {"status": "tied" if own == other else "dominated", "beaten_by": winner.name}


def exploration_data(found: Exploration) -> Data:
    space, spec = found.space, found.space.spec
    candidates = [_candidate_data(space, trial) | _standing(found, trial) for trial in found.trials.values()]
    used = {caveat for trial in found.trials.values() for caveat in trial.caveats}
    return {
        "name": spec.intent.name,
        "gpus": spec.gpus,
        "server": spec.fabric.host.server.id,
        "link_speed_gbps": spec.intent.link_speed,
        "currency": spec.prices.currency,
        "as_written": space.own.name,
        "front": [trial.choice.name for trial in found.front],
        "best": [
            {
                "held": ["oversubscription" if key == "ratio" else key for key in contest.held],
                "sides": [
                    {
                        "side": side.name,
                        "cheapest": side.cheapest and side.cheapest.choice.name,
                        "least_power": side.least_power and side.least_power.choice.name,
                        "why_none": side.why_none or None,
                    }
                    for side in contest.sides
                ],
            }
            for contest in found.contests
        ],
        "candidates": candidates,
        "screened": [
            {"screen": screen, "reason": reason, "candidates": names}
            for screen, reason in _SCREENS.items()
            if (names := [choice.name for choice, own in found.screened.items() if own == screen])
        ],
        "caveats": {name: text for name, (_, text) in _CAVEATS.items() if name in used},
    }


def written_data(space: Space, trial: Candidate, path: Path) -> Data:
    return {"file": str(path), "currency": space.spec.prices.currency, "candidate": _candidate_data(space, trial)}


def _row(candidate: Data, currency: str, left_out: frozenset[str] = frozenset()) -> list[str]:
    figures = candidate["figures"]
    kept, proven = (f"{figures[key]:.0%}" for key in ("bisection_kept", "bisection_kept_proven"))
    return [
        candidate["name"],
        f"${figures['cost']:,.0f}" if currency == "USD" else f"{figures['cost']:,.0f} {currency}",
        f"{figures['power_w'] / 1000:,.1f}",
        "-" if figures["delivered"] is None else f"{figures['delivered']:.0%}",
        f"{figures['gpus_cut_off']:,}",
        kept if kept == proven else f"{kept} ({proven})",
        "".join(_CAVEATS[caveat][0] for caveat in candidate["caveats"] if caveat not in left_out),
    ]


def _reasons_text(candidate: Data) -> str:
    return "; ".join(f"{reason['name']}: {reason['message']}" for reason in candidate["reasons"])


def print_written(data: Data) -> None:
    out, candidate = Printer(), data["candidate"]
    out.rows([_row(candidate, data["currency"])], header=(_NAME, *_FIGURES))
    out.rows(_CAVEATS[caveat] for caveat in candidate["caveats"])
    if candidate["dropped_keys"]:
        out.line(f"Keys left out: {', '.join(candidate['dropped_keys'])}")
    if candidate["reasons"]:
        out.line(f"It has errors: {_reasons_text(candidate)}", "bold red")
    out.line(f"Wrote {data['file']}. Next: fabricdesign review {shlex.quote(data['file'])}")


def print_exploration(data: Data) -> None:
    out, by_name = Printer(), {candidate["name"]: candidate for candidate in data["candidates"]}
    own, unbuilt = by_name[data["as_written"]], sum(len(screen["candidates"]) for screen in data["screened"])
    best = [side[key] for contest in data["best"] for side in contest["sides"] for key in ("cheapest", "least_power")]
    shown = [by_name[n] for n in dict.fromkeys([*data["front"], own["name"], *best]) if n and by_name[n]["figures"]]
    common = frozenset(caveat for caveat in _CAVEATS if all(caveat in candidate["caveats"] for candidate in shown))

    def row(mark: str, name: str) -> list[str]:
        return [mark, *_row(by_name[name], data["currency"], common)]

    cluster = f"{data['gpus']:,} GPUs in {data['server']} at {speed_text(data['link_speed_gbps'])}"
    tried = f"{len(by_name):,} of {counted(len(by_name) + unbuilt, 'candidate')} tried"
    out.line(f"{data['name']}  {cluster}: {tried}, {len(data['front']) or 'none'} on the front\n", "bold")
    listed = [name for name in dict.fromkeys([*data["front"], own["name"]]) if by_name[name]["figures"]]
    listed.sort(key=lambda name: by_name[name]["figures"]["cost"])
    if listed:
        out.rows((row("*" * (name == own["name"]), name) for name in listed), header=("", _NAME, *_FIGURES))
        out.line()
    out.rows([["* As written: " + _own_text(own)], *[[_LEGEND]] * bool(listed)])
    for contest in data["best"] if data["front"] else ():
        held = f", at the intent's {' and '.join(contest['held'])}" * bool(contest["held"])
        out.line(f"\n{' against '.join(_SIDES[side['side']] for side in contest['sides'])}{held}", "bold")
        out.rows(row(label, name) for side in contest["sides"] for label, name in _best_of(side))
        for side in (side for side in contest["sides"] if side["why_none"]):
            out.rows([[f"{_SIDES[side['side']]}: {side['why_none']}"]])
    marks = [
        ("all" if caveat in common else mark, text)
        for caveat, (mark, text) in _CAVEATS.items()
        if any(caveat in candidate["caveats"] for candidate in shown)
    ]
    sections = {"Dropped": list(_dropped(data)), "Keys left out": list(_left_out(shown)), "Notes": marks}
    for title, rows in sections.items():
        if rows:
            out.line(f"\n{title}", "bold")
            out.rows(rows)
    if data["front"]:
        out.line("\nTo write one as an intent, add: --pick CANDIDATE -o FILE")


def _own_text(own: Data) -> str:
    return {
        "front": "on the front.",
        "tied": f"equal to {own['beaten_by']}.",
        "dominated": f"not on the front; {own['beaten_by']} is better, and nowhere worse.",
        "errors": f"not on the front, for its errors. {_reasons_text(own)}",
        "impossible": f"impossible. {_reasons_text(own)}",
    }[own["status"]]


def _best_of(side: Data) -> list[tuple[str, str]]:
    title = _SIDES[side["side"]]
    if side["cheapest"] == side["least_power"]:
        return [(title, side["cheapest"])] * bool(side["cheapest"])
    return [(f"{title}, cheapest", side["cheapest"]), (f"{title}, least power", side["least_power"])]


def _dropped(data: Data) -> Iterator[tuple[str, str]]:
    for status, label in (("impossible", "impossible"), ("errors", "with errors")):
        groups: dict[str, list[Data]] = defaultdict(list)
        for candidate in (own for own in data["candidates"] if own["status"] == status):
            groups[", ".join(reason["name"] for reason in candidate["reasons"])].append(candidate)
        for name, group in groups.items():
            yield f"{len(group):,} {label}", f"{name}, as for {group[0]['name']}: {group[0]['reasons'][0]['message']}"
    for status, word in (("dominated", "by"), ("tied", "with")):
        winners = Counter(own["beaten_by"] for own in data["candidates"] if own["status"] == status)
        if named := [f"{count:,} {word} {name}" for name, count in winners.most_common(_WINNERS_SHOWN)]:
            rest = winners.total() - sum(count for _, count in winners.most_common(_WINNERS_SHOWN))
            yield f"{winners.total():,} {status}", ", ".join(named + [f"{rest:,} {word} others"] * bool(rest))
    for screen in data["screened"]:
        yield f"{len(screen['candidates']):,} screened", screen["reason"]
    if data["screened"]:
        yield "", "Screens are rules of thumb, and may miss a member of the front; --exhaustive builds them all."


def _left_out(shown: list[Data]) -> Iterator[tuple[str, str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for candidate in (own for own in shown if own["dropped_keys"]):
        groups[", ".join(candidate["dropped_keys"])].append(candidate["name"])
    for keys, names in groups.items():
        yield keys, f"for {some(names, 1)}"
