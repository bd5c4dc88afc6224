"""Rules on what the design does not cover, or took on trust."""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.checks.rule import Evidence, Fault, names_text, rule
from fabricdesign.configs import TARGETS
from fabricdesign.errors import key_text
from fabricdesign.intent.tenants import UNASSIGNED
from fabricdesign.model import Severity
from fabricdesign.units import ranges_text


@rule("configs", Severity.WARNING)
def configs(evidence: Evidence) -> Iterator[Fault]:
    """Some switches get no config, because their OS, lane map, breakout or buffer profile is not supported. Configs
    that hold only routing are a note."""
    for reason in dict.fromkeys(evidence.refusals.values()):
        names = [name for name, own in evidence.refusals.items() if own == reason]
        fix = "configure them from links.csv and devices.csv, or set nos: frr for routing alone"
        yield Fault(names_text(names), f"no configs: {reason}", fix, ("nos",))
    for nos, target in TARGETS.items():
        if target.left_out and (names := [d.name for d in evidence.fabric.switches if d.nos == nos]):
            fix = "set those with the switch's own tools, or name a real switch and its OS"
            yield Fault(names_text(names), f"{nos} configs hold no {target.left_out}", fix, ("nos",), Severity.NOTE)


@rule("tenant-coverage", Severity.WARNING)
def tenant_coverage(evidence: Evidence) -> Iterator[Fault]:
    """Some servers are in no tenant. They get a VRF of their own, and reach no other."""
    design = evidence.design
    if evidence.network is design.gpu_network and len(design.spec.tenants) > len(design.intent.tenants) > 0:
        message = f"are in no tenant, so they are kept apart as '{UNASSIGNED}'"
        yield Fault(
            f"servers {ranges_text(design.spec.tenants[-1].servers)}", message, "add them to a tenant", ("tenants",)
        )


@rule("assumption", Severity.NOTE)
def assumption(evidence: Evidence) -> Iterator[Fault]:
    """We rounded a figure of the intent, or the design rests on generic hardware."""
    if evidence.network is evidence.design.gpu_network:
        for notice in evidence.design.spec.notices:
            yield Fault(key_text(notice.key), notice.message, notice.fix, notice.key)
