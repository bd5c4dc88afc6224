"""What a rule is: a function from a context to violations, whose docstring is its manual page.

This module has everything that the author of a rule needs to import.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

from fabricdesign.checks.context import FabricContext, RuleContext
from fabricdesign.checks.subject import Subject, names_text
from fabricdesign.enums import NetworkName
from fabricdesign.errors import Edits, Key
from fabricdesign.model import Finding, Network, Severity
from fabricdesign.records import dataclass

__all__ = [
    "FabricContext",
    "Rule",
    "RuleContext",
    "Subject",
    "Violation",
    "every_fabric",
    "every_network",
    "fabric_rule",
    "names_text",
    "not_management",
    "once",
    "routed",
    "rule",
    "with_pfc",
]


class Violation(NamedTuple):
    """One cause that a rule found, however many parts it touches."""

    subject: Subject | str
    """The devices and links that it concerns. A plain string is for what has none, such as a key or a budget."""
    message: str
    fix: str
    key: Key = ()
    """The intent key to change, as it is for the GPU network."""
    severity: Severity | None = None
    """The severity, where this case is milder than the rule's usual one."""
    commands: tuple[str, ...] = ()
    """For a running config, the lines that make the fix in its own dialect."""
    edits: Edits = ()
    """The changes to the intent that `fix` names, where it is a value. The live review applies them with a click."""
    other_edits: tuple[Edits, ...] = ()
    """The alternatives to `edits`, or the choices of a fix that prefers none."""


class HasKeys(Protocol):
    """What every rule's context has."""

    def key(self, *gpu_key: str | int) -> Key:
        """Give the intent key that a finding points to."""
        ...


Context = TypeVar("Context", bound=HasKeys)
AnyFabric = TypeVar("AnyFabric", bound=FabricContext)
Check = Callable[[Context], Iterable[Violation]]


@dataclass(frozen=True, kw_only=True)
class Rule(Generic[Context]):
    """A named check, with the networks that it applies to."""

    name: str
    severity: Severity
    check: Check[Context]
    applies: Callable[[Context], bool]
    needs_intent: bool
    """Whether it reads more than links, and so can't run on a discovered fabric."""

    @property
    def summary(self) -> str:
        """The first sentence of the check's docstring, for a list of rules."""
        docstring = " ".join((inspect.getdoc(self.check) or "").split())
        return docstring.partition(". ")[0].removesuffix(".") + "."

    @property
    def explanation(self) -> str:
        """The check's docstring on one line, less a summary that stands as a paragraph of its own."""
        first_paragraph, _, rest = (inspect.getdoc(self.check) or "").partition("\n\n")
        return " ".join((rest or first_paragraph).split())

    def findings(self, context: Context) -> Iterator[Finding]:
        """Run the check, if it applies to this network."""
        if not self.applies(context):
            return
        for violation in self.check(context):
            subject = violation.subject
            if isinstance(subject, str):
                subject = Subject(subject)
            yield Finding(
                rule=self.name,
                severity=violation.severity or self.severity,
                subject=subject.text,
                message=violation.message,
                fix=violation.fix,
                key=context.key(*violation.key),
                devices=subject.devices,
                links=subject.links,
                input_place=subject.input_place,
                commands=violation.commands,
                edits=violation.edits,
                other_edits=violation.other_edits,
            )


def every_network(_: Network) -> bool:
    """Run a rule on each of a design's networks."""
    return True


def once(network: Network) -> bool:
    """Run a rule just once, because it concerns the whole design."""
    return network.name == NetworkName.GPU


def routed(network: Network) -> bool:
    """Run a rule on the networks that run BGP, which are all but InfiniBand."""
    return network.routing is not None


def with_pfc(network: Network) -> bool:
    """Run a rule on the lossless Ethernet networks."""
    return network.lossless is not None


def rule(
    name: str, severity: Severity, applies: Callable[[Network], bool] = every_network
) -> Callable[[Check[RuleContext]], Rule[RuleContext]]:
    """Make a rule of a check that reads a design."""

    def applies_in(context: RuleContext) -> bool:
        return applies(context.network)

    def decorate(check: Check[RuleContext]) -> Rule[RuleContext]:
        return Rule(name=name, severity=severity, check=check, applies=applies_in, needs_intent=True)

    return decorate


def every_fabric(_: FabricContext) -> bool:
    """Run a fabric rule on every network, designed or discovered."""
    return True


def not_management(context: FabricContext) -> bool:
    """Run a fabric rule on every network but the management network."""
    return context.network_name != NetworkName.MANAGEMENT


def fabric_rule(
    name: str, severity: Severity, applies: Callable[[FabricContext], bool] = every_fabric
) -> Callable[[Check[AnyFabric]], Rule[AnyFabric]]:
    """Make a rule of a check that reads only links, and so also runs on cabling that has no intent."""

    def decorate(check: Check[AnyFabric]) -> Rule[AnyFabric]:
        return Rule(name=name, severity=severity, check=check, applies=applies, needs_intent=False)

    return decorate
