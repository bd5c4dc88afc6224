"""Failed parts and the worst single failures, as a result and in words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Annotated

from fabricdesign.analysis import WorstFailure
from fabricdesign.analysis.failures import failure_kind_text
from fabricdesign.analysis.network_failures import NetworkFailure, worst_of_each_service
from fabricdesign.enums import NetworkName
from fabricdesign.model.cut_off import CutOff, Service
from fabricdesign.model.design import Failed
from fabricdesign.output.json_text import Json
from fabricdesign.records import dataclass
from fabricdesign.report.bisection import CapacityBounds, capacity_text
from fabricdesign.units import counted

FAILURE_HEADER = ("Worst failure", "Servers affected", "Example", "GPUs cut off", "Bisection left", "Paths left")
NETWORK_FAILURE_HEADER = ("In other networks", "Servers affected", "Example", "Cuts off")
_NETWORK_ADJECTIVES = {NetworkName.FRONTEND: "front-end", NetworkName.MANAGEMENT: "management"}
_PROVIDER_NOUNS = {Service.STORAGE: "storage nodes", Service.BORDER: "border routers"}
_WHOLE_SERVICES = {Service.STORAGE: "all storage", Service.BORDER: "the border"}
_KINDS_BY_GROUP = {"switch": ("leaf", "spine", "core"), "rack": ("rack",)}


@dataclass(frozen=True, kw_only=True)
class FailureResult:
    """The worst that the loss of one part of a kind does. Each figure is a worst case, and may be another part's."""

    kind: str
    """The kind of part, such as `leaf` or `rack`."""
    parts: int
    """How many parts of this kind there are."""
    tried: int
    """How many of them were failed in turn."""
    example: str
    """A part that does the worst."""
    servers_affected: int
    """The most servers that lose at least one link, over all parts of this kind. With one plane, a job loses them."""
    servers_example: str
    """A part that affects so many servers. It is `example`, if that does."""
    gpus_cut_off: int
    """How many GPUs lose their way into the fabric."""
    bisection_lower_gbps: int | None
    """The bisection that is proven to be left; null unless every link has a speed."""
    bisection_upper_gbps: int | None
    """The smallest cut found after a failure; null unless every link has a speed."""
    bisection_lower_links: Annotated[int | None, Json.OPTIONAL]
    """The lower bound as a count of links, given only where speeds are not known."""
    bisection_upper_links: Annotated[int | None, Json.OPTIONAL]
    """The upper bound as a count of links, given only where speeds are not known."""
    paths: int
    """The fewest paths left between two leaves."""
    bisection: Annotated[CapacityBounds, Json.HIDDEN]

    @classmethod
    def of(cls, failure: WorstFailure, has_speeds: bool = True) -> FailureResult:
        bounds = CapacityBounds(
            lower=failure.bisection_lower_gbps, upper=failure.bisection_upper_gbps, in_links=not has_speeds
        )
        lower_gbps, upper_gbps = bounds.gbps
        lower_links, upper_links = bounds.links
        return cls(
            kind=failure.kind,
            parts=failure.parts,
            tried=failure.tried,
            example=failure.example,
            servers_affected=failure.servers_affected,
            servers_example=failure.servers_example,
            gpus_cut_off=failure.gpus_cut_off,
            bisection_lower_gbps=lower_gbps,
            bisection_upper_gbps=upper_gbps,
            bisection_lower_links=lower_links,
            bisection_upper_links=upper_links,
            paths=failure.paths,
            bisection=bounds,
        )

    @property
    def examples_text(self) -> str:
        """The part that affects the most servers, and then the one that cuts off the most GPUs, if it is another."""
        return ", ".join(dict.fromkeys([self.servers_example, self.example]))


def failed_text(failed: Failed, gpus_cut_off: int | None = None) -> str:
    """Say which parts `--fail` took out, how many servers lose a link to other GPUs, and what else goes down."""
    return f"{', '.join(failed.parts)}: {failure_effect_text(failed, gpus_cut_off)}"


def failure_effect_text(failed: Failed, gpus_cut_off: int | None) -> str:
    clauses = []
    if failed.links or not failed.other_links:
        clauses.append(f"{counted(failed.servers_affected, 'server')} affected, {counted(failed.links, 'link')} down")
        if gpus_cut_off is not None:
            clauses.append(f"{counted(gpus_cut_off, 'GPU')} cut off")
    if failed.other_links:
        servers = counted(failed.servers_affected_in_any_network, "server")
        links = counted(failed.links + failed.other_links, "link")
        if failed.links:
            clauses.append(f"in all networks, {servers} and {links}")
        else:
            clauses.append(f"{servers} affected, {links} down, none in the GPU network")
        losses = cut_off_texts(failed.cut_off)
        clauses.append(f"cuts off {'; '.join(losses)}" if losses else "no storage, border or management cut off")
    return "; ".join(clauses)


def cut_off_texts(cut_offs: Iterable[CutOff]) -> list[str]:
    """Say who loses each service, as in `all storage from 64 servers`."""
    texts = []
    device_noun = "device"
    for cut_off in cut_offs:
        if cut_off.service == Service.MANAGEMENT and cut_off.servers_cut_off:
            device_noun = "other device"
        texts.append(_cut_off_text(cut_off, device_noun))
    return texts


def _cut_off_text(cut_off: CutOff, device_noun: str) -> str:
    servers = counted(cut_off.servers_cut_off, "server")
    if cut_off.service == Service.MANAGEMENT:
        losers = [servers] if cut_off.servers_cut_off else []
        if cut_off.devices_lost:
            losers.append(counted(cut_off.devices_lost, device_noun))
        return f"management from {' and '.join(losers)}"
    losses = []
    if cut_off.servers_cut_off:
        losses.append(f"{_WHOLE_SERVICES[cut_off.service]} from {servers}")
    if cut_off.servers_partly_cut_off:
        share = f"{cut_off.devices_lost:,} of {cut_off.devices:,} {_PROVIDER_NOUNS[cut_off.service]}"
        losses.append(f"{share} from {counted(cut_off.servers_partly_cut_off, 'server')}")
    return " and ".join(losses)


def failure_rows(failures: Iterable[FailureResult]) -> list[list[str]]:
    """Make the rows of the table that goes under `FAILURE_HEADER`."""
    return [
        [
            failure_kind_text(failure.kind),
            f"{failure.servers_affected:,}",
            failure.examples_text,
            f"{failure.gpus_cut_off:,}",
            capacity_text(failure.bisection),
            f"{failure.paths:,}",
        ]
        for failure in failures
    ]


def network_failure_rows(failures: Iterable[NetworkFailure]) -> list[list[str]]:
    """Make the rows of the table that goes under `NETWORK_FAILURE_HEADER`."""
    rows = []
    for failure in failures:
        kind = _network_part_text(failure) if failure.network else "rack, in all networks"
        losses = []
        texts = cut_off_texts(worst.cut_off for worst in failure.cut_off)
        for worst, text in zip(failure.cut_off, texts, strict=True):
            cause = "" if worst.example == failure.example else f" ({worst.example})"
            losses.append(f"{text}{cause}")
        rows.append([kind, f"{failure.servers_affected:,}", failure.example, "; ".join(losses) or "nothing"])
    return rows


def _network_part_text(failure: NetworkFailure) -> str:
    if failure.network is None:
        return failure.kind
    return f"{_NETWORK_ADJECTIVES[failure.network]} {failure_kind_text(failure.kind)}"


def worst_cut_off_text(failures: Sequence[NetworkFailure]) -> str:
    """Sum up in one line the worst that one failure does to each service. It is empty if none is ever lost."""
    cut_offs = [worst.cut_off for failure in failures for worst in failure.cut_off]
    causes = [_network_part_text(failure) for failure in failures for _ in failure.cut_off]
    indexes = worst_of_each_service(cut_offs)
    texts = cut_off_texts(cut_offs[index] for index in indexes)
    clauses = [f"{text}, by a {causes[index]}" for index, text in zip(indexes, texts, strict=True)]
    if not clauses:
        return ""
    return "at worst, " + "; ".join(clauses)


def worst_failure(failures: Iterable[FailureResult]) -> FailureResult | None:
    """Pick the kind of part whose loss affects the most servers, and of those the one that cuts off the most GPUs."""
    return max(failures, key=lambda failure: (failure.servers_affected, failure.gpus_cut_off), default=None)


def job_loss_text(planes: int) -> str:
    """Say what the loss of a server's link means for a training job."""
    if planes == 1:
        return "With one plane, a training job loses each affected server whole."
    return (
        f"A GPU that loses one of its {planes} planes keeps {100 * (planes - 1) // planes}% of its rate, "
        "though running jobs may still stop. A GPU that is cut off costs a job its whole server."
    )


def percent_left(left_gbps: int, intact_gbps: int) -> float:
    """Give a share to a tenth of a percent, rounded down so that a loss never reads as 100%."""
    if not intact_gbps:
        return 0
    return 1000 * left_gbps // intact_gbps / 10


def worst_failure_text(failures: Sequence[FailureResult], intact_gbps: int) -> str:
    """Sum up the worst loss of a switch and of a rack in one line, with the share of bisection that is proven."""
    clauses = []
    for group, kinds in _KINDS_BY_GROUP.items():
        in_group = [failure for failure in failures if failure.kind in kinds]
        if in_group:
            clauses.append(f"a {group} {_damage_text(in_group, intact_gbps)}")
    if not clauses:
        return "nothing is left to fail"
    clauses[0] += " of bisection"
    return "at worst, " + "; ".join(clauses)


def _damage_text(failures: Sequence[FailureResult], intact_gbps: int) -> str:
    gpus_cut_off = max(failure.gpus_cut_off for failure in failures)
    lower_gbps = min(failure.bisection.lower for failure in failures)
    upper_gbps = min(failure.bisection.upper for failure in failures)
    servers = counted(max(failure.servers_affected for failure in failures), "server")
    left = f"{percent_left(lower_gbps, intact_gbps):g}%"
    text = f"affects {servers}, cuts off {counted(gpus_cut_off, 'GPU')} and leaves {left}"
    if lower_gbps < upper_gbps:
        text += " or more"
    return text
