"""Fills in the keys that an intent leaves out from the bundle that it names as its `baseline`.

`merge` lays the intent over the baseline's before validation. `stale_keys` then takes out the inherited keys that
would block or bend the change, and `tenants` keeps the standing tenants' numbers. An intent with no baseline imports
none of this.
"""

from __future__ import annotations

from fabricdesign.catalog import Catalog
from fabricdesign.errors import IntentError, Problem
from fabricdesign.files import Document
from fabricdesign.intent.baseline.merge import Inheritance, inherit
from fabricdesign.intent.baseline.parts import with_dropped_parts
from fabricdesign.intent.baseline.stale_keys import dropped_port_notices, fit_to_change, renaming_problems
from fabricdesign.intent.baseline.tenants import fit_tenants, new_server_notices
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.spec import FabricSpec
from fabricdesign.records import dataclass


@dataclass(frozen=True)
class Baseline:
    """The steps that a baseline adds to resolving an intent, in their order."""

    inheritance: Inheritance

    def with_dropped_parts(self, catalog: Catalog) -> Catalog:
        """Add the hardware that the baseline knows, and today's catalog does not."""
        return with_dropped_parts(catalog, self.inheritance.folder)

    def fit_to_change(self, intent: Intent, catalog: Catalog) -> Intent:
        """Take out the inherited keys that the change makes stale."""
        return fit_to_change(intent, self.inheritance, catalog)

    def fit_to_servers(self, intent: Intent, fabric: FabricSpec) -> Intent:
        """Check that standing servers keep their names, and fit the tenants and the job to today's servers."""
        if problems := list(renaming_problems(self.inheritance, fabric)):
            raise IntentError(*problems)
        return fit_tenants(intent, self.inheritance, fabric)

    def notices(self, intent: Intent, fabric: FabricSpec) -> tuple[Problem, ...]:
        """Point out where the change may do what the user does not expect."""
        return (*new_server_notices(intent, self.inheritance, fabric), *dropped_port_notices(intent, self.inheritance))


def with_baseline(document: Document) -> tuple[Document, Baseline]:
    """Complete a document that names a baseline with the keys that it leaves out."""
    merged, inheritance = inherit(document)
    return merged, Baseline(inheritance)
