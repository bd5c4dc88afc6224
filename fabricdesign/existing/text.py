"""The review of an inferred fabric, as JSON and in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from statistics import fmean

import numpy as np
from rich.text import Text

from fabricdesign.analysis.failures import gpus_cut_off
from fabricdesign.checks.rule import names_text
from fabricdesign.existing.inference import Inferred
from fabricdesign.existing.inference.graph import natural
from fabricdesign.existing.review import DISCOVERED_RULES, NEED_INTENT, DiscoveredReview
from fabricdesign.model import CORE, LEAF, ROLES, SERVER, SPINE
from fabricdesign.model.columns import totals
from fabricdesign.output.terminal import Printer
from fabricdesign.report import summary
from fabricdesign.report.data import Data, rounded
from fabricdesign.units import counted, speed_text

_LINKS = {"host_links": "to servers", "leaf_spine_links": "leaf-spine", "spine_core_links": "spine-core"}
_SWITCHES = {"leaves": "leaf", "spines": "spine", "cores": "core"}


def survey_data(review: DiscoveredReview, files: Sequence[str]) -> Data:
    inferred, context = review.inferred, review.context
    bisection, paths = context.bisection, context.paths
    cut = Counter(context.fabric.link_tier[bisection.cut].tolist())

    def capacity(prefix: str, lower: int, upper: int) -> Data:
        """In Gb/s, or else in links."""
        known = "gbps" if inferred.has_speeds else "links"
        bounds = {f"{prefix}lower_{known}": lower, f"{prefix}upper_{known}": upper}
        return dict.fromkeys((f"{prefix}lower_gbps", f"{prefix}upper_gbps")) | bounds

    return {
        "name": names_text(files),
        "verdict": "pass" if review.passed else "fail",
        "failed": review.failed and asdict(review.failed),
        "size": _size(inferred),
        "inferred": _inferred(inferred) | {"not_collected": context.not_collected},
        "networks": list(_networks(inferred)),
        "bisection": capacity("", bisection.lower_gbps, bisection.upper_gbps)
        | {
            "exact": bisection.exact,
            "cut_links": {f"{ROLES[tier]}_{ROLES[tier + 1]}": count for tier, count in sorted(cut.items())},
        },
        "paths": {"least": paths.least, "most": paths.most, "most_hops": paths.most_hops},
        "gpus_cut_off": gpus_cut_off(context.fabric),
        "delivered": _delivered(review),
        "failures": [
            {key: value for key, value in asdict(own).items() if not key.endswith("gbps")}
            | capacity("bisection_", own.bisection_lower_gbps, own.bisection_upper_gbps)
            for own in review.failures
        ],
        "missing_uplinks": [
            {"lower": gap.lower, "upper": gap.upper or None, "missing": gap.usual - gap.found, "usual": gap.usual}
            for gap in context.uplink_gaps
            if gap.sure and gap.found < gap.usual
        ],
        "untiered_links": [
            {"a": own.link.a._asdict(), "b": own.link.b._asdict(), "why": own.why, "place": own.link.place}
            for own in inferred.misfits
        ],
        "findings": [asdict(own) | {"key": "", "place": review.place(own)} for own in review.findings],
        "rules": {"run": list(DISCOVERED_RULES), "need_intent": list(NEED_INTENT)},
    }


def _size(inferred: Inferred) -> Data:
    fabric = inferred.fabric
    devices, links = (
        np.bincount(fabric.tier, minlength=CORE + 1).tolist(),
        np.bincount(fabric.link_tier, minlength=CORE),
    )
    return {
        "gpus": devices[SERVER] * fabric.rails,
        "servers": devices[SERVER],
        "tiers": int(fabric.tier.max()),
        "planes": inferred.rails.planes,
        **dict(zip(_SWITCHES, devices[LEAF:], strict=True)),
        **dict(zip(_LINKS, links.tolist(), strict=True)),
        "pods": max((spine.pod + 1 for spine in fabric.spines), default=1),
        "rails": fabric.rails,
    }


def _inferred(inferred: Inferred) -> Data:
    fabric, links, rails = inferred.fabric, inferred.fabric.links, inferred.rails
    down, up = (totals(end, links.speed_gbps, len(fabric.devices)) for end in (links.b, links.a))
    loaded = {ROLES[tier]: (fabric.tier == tier) & (up > 0) for tier in (LEAF, SPINE)}
    speeds = {key: np.unique(links.speed_gbps[fabric.link_tier == tier]).tolist() for tier, key in enumerate(_LINKS)}
    return {
        "why": inferred.why,
        "protocol": inferred.survey.protocol or None,
        "style": rails.style,
        "rails_per_leaf": max(Counter(rails.group).values()),
        "server_ports": list(inferred.servers.port_names),
        "speeds_gbps": speeds if inferred.has_speeds else None,
        "oversubscription": {role: round(float((down[s] / up[s]).max()), 3) for role, s in loaded.items() if s.any()},
        "devices": {role: [device.name for device in fabric.devices if device.role == role] for role in ROLES},
        "other_hosts": sorted({link.a.device for link in inferred.other_hosts}, key=natural),
    }


def _networks(inferred: Inferred) -> Iterator[Data]:
    for network in inferred.networks:
        whole, other = network.whole, "management" if network.manages else "other"
        yield {
            "name": network.name,
            "label": network.label,
            "kind": "gpu" if network is inferred.chosen else other,
            "switches": whole.switches,
            "hosts": len(whole.hosts),
            "host_links": len(whole.host_links),
            "speed_gbps": whole.gbps or None,
        }


def _delivered(review: DiscoveredReview) -> Data | None:
    if not (trials := review.trials):
        return None
    efficiency = {key: fmean(getattr(trial, key) for trial in trials) for key in ("mean", "median", "slowest")}
    return {
        "traffic": "permutation",
        "load_balancing": review.load_balancer.mode,
        "queue_pairs": review.load_balancer.queue_pairs,
        "trials": len(trials),
        "efficiency": rounded(efficiency),
    }


def _capacity_text(data: Data, prefix: str = "") -> str:
    key, unit = ("links", "links' worth") if data[f"{prefix}upper_gbps"] is None else ("gbps", "Gb/s")
    lower, upper = data[f"{prefix}lower_{key}"], data[f"{prefix}upper_{key}"]
    if lower < upper:
        return f"{lower:,} to {upper:,} {unit}"
    return "1 link's worth" if (key, upper) == ("links", 1) else f"{upper:,} {unit}"


def failure_rows(data: Data) -> Iterator[list[str]]:
    """Under `summary.FAILURE_HEADER`."""
    for own in data["failures"]:
        yield [
            own["kind"],
            own["example"],
            f"{own['gpus_cut_off']:,}",
            _capacity_text(own, "bisection_"),
            f"{own['paths']:,}",
        ]


def figures(data: Data) -> Iterator[tuple[str, str]]:
    size, inferred, paths = data["size"], data["inferred"], data["paths"]
    if data["failed"]:
        yield "Failed", summary.failed_text(data)
    for own in sorted(data["networks"], key=lambda own: own["kind"] != "gpu"):
        speed = f" of {speed_text(own['speed_gbps'])}" if own["speed_gbps"] else ""
        text = (
            f"{own['name']}'s{' (' + own['label'] + ')' if own['label'] else ''}: "
            f"{counted(len(own['switches']), 'switch', 'switches')}, {counted(own['hosts'], 'host')} on "
            f"{counted(own['host_links'], 'link')}{speed}"
        )
        if own["kind"] == "gpu":
            yield "GPU fabric", f"{text}; chosen as {inferred['why']}"
        else:
            label = "Management" if own["kind"] == "management" else "Other network"
            yield label, f"{text}; not reviewed without --network {own['name']}"
    yield (
        "Cluster",
        f"{counted(size['servers'], 'server')} with {counted(size['rails'], 'rail')} in "
        f"{counted(size['planes'], 'plane')}, {inferred['style']}, "
        f"{counted(inferred['rails_per_leaf'], 'rail')} a leaf; {counted(size['gpus'], 'GPU')}, at one a rail",
    )
    switches = " + ".join(counted(size[key], role, key) for key, role in _SWITCHES.items() if size[key])
    yield "Switches", f"{switches}; {counted(size['tiers'], 'tier')}, {counted(size['pods'], 'pod')}"
    speeds = {key: f" x {'/'.join(map(speed_text, own))}" for key, own in (inferred["speeds_gbps"] or {}).items()}
    links = ", ".join(f"{size[key]:,}{speeds.get(key, '')} {label}" for key, label in _LINKS.items() if size[key])
    yield "Links", links + "; speeds not known" * (not speeds)
    if ratios := [f"up to {ratio:g}:1 at the {role}" for role, ratio in inferred["oversubscription"].items()]:
        yield "Ratio", ", ".join(ratios) + ", by count of links" * (not speeds)
    yield "Bisection", _capacity_text(data["bisection"]) + ", exact" * data["bisection"]["exact"]
    spread = f"{paths['least']:,}" + f" to {paths['most']:,}" * (paths["most"] > paths["least"])
    if size["leaves"] > 1:
        yield "Paths", f"{spread} between leaves, at most {paths['most_hops']} hops; deadlock is not checked"
    if data["gpus_cut_off"]:
        yield "Cut off", f"{counted(data['gpus_cut_off'], 'GPU')} already, counted in every figure and failure"
    if delivered := data["delivered"]:
        shares = "{mean:.0%} of line rate, slowest flow {slowest:.0%}".format_map(delivered["efficiency"])
        bound = " (an upper bound where links are missing)" * (delivered["load_balancing"] == "spray")
        yield (
            "Delivered",
            f"{shares}, in a simulated permutation, assuming {summary.load_balancing_text(delivered)}{bound}",
        )


def print_survey_review(review: DiscoveredReview, data: Data, verbose: bool = False) -> None:
    out, color = Printer(), "bold green" if review.passed else "bold red"
    out.line(Text.assemble((f"{data['name']}  ", "bold"), (summary.verdict(review), color)))
    out.line()
    out.labeled(figures(data))
    out.line()
    out.rows(failure_rows(data), header=summary.FAILURE_HEADER)
    if review.findings:
        out.line()
        out.findings(review.findings)
    if verbose:
        devices = data["inferred"]["devices"] | {"other host": data["inferred"]["other_hosts"]}
        out.line("\nInferred roles", "bold")
        out.labeled((role, ", ".join(names)) for role, names in devices.items() if names)
    out.line("\nNot run without an intent", "bold")
    out.rows([[Text(", ".join(NEED_INTENT), "dim")]])
