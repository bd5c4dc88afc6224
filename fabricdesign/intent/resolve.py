"""Turns a valid intent into a `Spec`, by looking up its parts and filling in its defaults."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar

from fabricdesign.catalog import Catalog, builtin_catalog
from fabricdesign.errors import InputError, IntentError, Key, Problem
from fabricdesign.files import Document, Source, read_file
from fabricdesign.intent.assumptions import with_assumptions
from fabricdesign.intent.default_switches import find_vendor, vendor_preference
from fabricdesign.intent.devices import resolve_devices, retired_numbers
from fabricdesign.intent.experts import check_experts
from fabricdesign.intent.gpu_fabric import gpu_fabric, gpu_switch_request, transport_problems, whole_servers
from fabricdesign.intent.halls import stated_hall_runs
from fabricdesign.intent.lookup import find_part, resolve_cabling
from fabricdesign.intent.other_networks import (
    frontend_fabric,
    frontend_switch_request,
    management_fabric,
    management_switch_request,
)
from fabricdesign.intent.pools import resolve_pools
from fabricdesign.intent.prices import resolve_prices
from fabricdesign.intent.quote import alias_problems
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.schema.configs import Configs
from fabricdesign.intent.schema.hardware import MIN_GPUS
from fabricdesign.intent.server_groups import group_total_problems, host_options_by_group, replaced_key_problems
from fabricdesign.intent.site import resolve_site
from fabricdesign.intent.spec import FabricSpec, SiteSpec, Spec, TenantSpec
from fabricdesign.intent.switches import switch_problems
from fabricdesign.intent.templates import UserTemplate, resolve_templates
from fabricdesign.intent.tenants import first_tenant_number, resolve_tenants, tenant_problems
from fabricdesign.intent.workload import resolve_parallelism

if TYPE_CHECKING:
    from fabricdesign.intent.baseline import Baseline

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
MAX_CATALOG_FILES = 100
_HARDWARE_KEYS = (
    "link_speed",
    "transport",
    "server",
    "nic",
    "server_groups",
    "vendor",
    "switch",
    "nos",
    "topology",
    "catalog",
)


class _ProblemCollector:
    """Runs the steps of resolving, and keeps their problems so that all can be reported together."""

    def __init__(self, invalid_keys: frozenset[str | int]) -> None:
        self.problems: list[Problem] = []
        self._invalid_keys = invalid_keys

    def are_valid(self, *top_keys: str) -> bool:
        """Tell whether these keys hold what the user wrote, and not a placeholder for an invalid value."""
        return self._invalid_keys.isdisjoint(top_keys)

    def attempt(
        self, step: Callable[_Arguments, _Result], *arguments: _Arguments.args, **keywords: _Arguments.kwargs
    ) -> _Result | None:
        """Return the step's result, or keep its problems and return None."""
        try:
            return step(*arguments, **keywords)
        except InputError as error:
            self.problems.extend(error.problems)
            return None


class _LoadedCatalog(NamedTuple):
    catalog: Catalog
    user_files: tuple[Any, ...]
    """These are the contents of the user's catalog files."""


class _ResolvedCluster(NamedTuple):
    """All that follows from the choice of server."""

    intent: Intent
    """With a baseline, its tenants and its job are fitted to the servers."""
    notices: tuple[Problem, ...]
    site: SiteSpec
    tenants: tuple[TenantSpec, ...]
    fabric: FabricSpec
    frontend: FabricSpec | None
    management: FabricSpec | None


def resolve(
    intent: Intent,
    source: Source,
    invalid_keys: frozenset[str | int] = frozenset(),
    baseline: Baseline | None = None,
    stored_catalog: Catalog | None = None,
) -> Spec:
    """Resolve an intent, or raise every problem of it that does not follow from another.

    `invalid_keys` are the top-level keys that failed validation, and hold placeholders. The steps that depend on
    them are skipped, and the call always raises, with the problems of the other steps. With a `baseline`, the intent
    already holds the keys that it inherits.
    """
    steps = _ProblemCollector(invalid_keys)
    loaded = steps.attempt(_load_catalog, intent, source, baseline, stored_catalog)
    catalog, user_files = loaded or _LoadedCatalog(builtin_catalog(), ())
    catalog_is_complete = not steps.problems and steps.are_valid("catalog")
    if baseline:
        # What is inherited depends on the other keys, so their problems come first.
        if steps.problems or invalid_keys:
            raise IntentError(*steps.problems)
        catalog = baseline.with_dropped_parts(catalog)
        intent = baseline.fit_to_change(intent, catalog)
    if catalog_is_complete:
        _check_named_parts(intent, catalog, steps)
    steps.problems += replaced_key_problems(intent)
    hardware_is_known = not steps.problems and steps.are_valid(*_HARDWARE_KEYS)

    if steps.are_valid("gpus"):
        steps.problems += group_total_problems(intent)
    devices = steps.attempt(resolve_devices, intent, catalog) if catalog_is_complete else None
    steps.problems += tenant_problems(intent.tenants)
    if steps.are_valid("transport", "frontend", "management"):
        steps.problems += transport_problems(intent)
    cabling = steps.attempt(resolve_cabling, intent.cabling, catalog) if steps.are_valid("catalog") else None
    prices = None
    if catalog_is_complete:
        earlier_prices = baseline.inheritance.prices if baseline else None
        prices = steps.attempt(resolve_prices, intent.prices, source, catalog, earlier_prices)
    if catalog_is_complete and stored_catalog is None:
        steps.problems += alias_problems(intent.quote, catalog)
    templates = steps.attempt(resolve_templates, intent.configs.templates, source) or {}
    if intent.management and intent.management.inventory:
        from fabricdesign.intent.inventory import with_inventory_read  # The readers of tables are slow to load.

        if management := steps.attempt(with_inventory_read, intent.management, source):
            intent = intent.model_copy(update={"management": management})
    pools = steps.attempt(resolve_pools, intent)
    is_fresh = baseline is None and stored_catalog is None
    cluster = _resolve_cluster(intent, catalog, steps, baseline, is_fresh) if hardware_is_known else None
    if steps.problems or invalid_keys or prices is None or pools is None or cluster is None:
        raise IntentError(*steps.problems)

    # The resolved intent holds the user's parts, prices and templates, so that a manifest needs no other file.
    configs = _with_template_texts(intent.configs, templates)
    embedded = {"catalog": user_files, "cabling": cabling, "prices": prices.keys, "configs": configs}
    spec = Spec(
        intent=cluster.intent.model_copy(update=embedded),
        source=source,
        catalog=catalog,
        fabric=cluster.fabric,
        frontend=cluster.frontend,
        management=cluster.management,
        servers=whole_servers(intent.gpus, cluster.fabric.host.server),
        site=cluster.site,
        pools=pools,
        tenants=cluster.tenants,
        assumed=prices.assumed,
        notices=cluster.notices,
        prices=prices.prices,
        templates=templates,
        baseline=baseline.inheritance.folder if baseline else None,
        devices=devices or {},
    )
    return with_assumptions(spec)


def _load_catalog(intent: Intent, source: Source, baseline: Baseline | None, stored: Catalog | None) -> _LoadedCatalog:
    """Extend the built-in catalog with a baseline's parts, and then each of the user's files or inline parts."""
    if stored:
        return _LoadedCatalog(stored, intent.catalog)
    inherited_files = baseline.inheritance.catalog_files if baseline else ()
    if len(intent.catalog) > MAX_CATALOG_FILES:
        raise IntentError.at(("catalog",), f"lists more than {MAX_CATALOG_FILES} files", "merge some of them")
    catalog = builtin_catalog()
    if not inherited_files and not intent.catalog:
        return _LoadedCatalog(catalog, ())
    from fabricdesign.catalog.user_parts import with_user_parts

    for parts in inherited_files:
        catalog = with_user_parts(catalog, Document(parts, source), above=("baseline", "catalog"))
    user_files = []
    for index, item in enumerate(intent.catalog):
        # A single item may be written without a list around it.
        key: Key = ("catalog", index) if ("catalog", index) in source.keys else ("catalog",)
        if isinstance(item, Mapping):
            document = Document(item, source)
            catalog = with_user_parts(catalog, document, above=key)
        else:
            path = source.beside(item)
            if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                raise IntentError.at(key, f"there is no file {path}", "give its path from the intent's folder")
            document = read_file(path)
            catalog = with_user_parts(catalog, document)
        user_files.append(document.data)
    if user_files and list(inherited_files[-len(user_files) :]) == user_files:
        return _LoadedCatalog(catalog, inherited_files)  # The same files are named again.
    return _LoadedCatalog(catalog, (*inherited_files, *user_files))


def _check_named_parts(intent: Intent, catalog: Catalog, steps: _ProblemCollector) -> None:
    """Check that the catalog has each server, NIC and switch that the intent names, and that the switches suit."""
    if intent.vendor is not None:
        steps.attempt(find_vendor, intent.vendor, catalog)
    if isinstance(intent.server, str):
        steps.attempt(find_part, catalog.servers, intent.server, ("server",))
    if intent.nic is not None:
        steps.attempt(find_part, catalog.nics, intent.nic, ("nic",))
    if intent.frontend and intent.frontend.nic is not None:
        steps.attempt(find_part, catalog.nics, intent.frontend.nic, ("frontend", "nic"))
    if steps.are_valid("transport"):
        steps.problems += switch_problems(gpu_switch_request(intent), catalog)
    if intent.frontend:
        steps.problems += switch_problems(frontend_switch_request(intent.frontend), catalog)
    if intent.management:
        steps.problems += switch_problems(management_switch_request(intent.management), catalog)


def _resolve_cluster(
    intent: Intent, catalog: Catalog, steps: _ProblemCollector, baseline: Baseline | None, is_fresh: bool
) -> _ResolvedCluster | None:
    """Choose the server, and from it the racks, the GPU fabric, the tenants and the other networks."""
    groups = steps.attempt(host_options_by_group, intent, catalog)
    if not groups:
        return None
    servers = [options[0].server for options in groups]
    is_default_server = intent.server is None and not intent.server_groups
    site = steps.attempt(resolve_site, intent.site, servers, is_default_server=is_default_server)
    if not steps.are_valid("gpus"):
        # No other key can be too small for the smallest cluster, so the placeholder causes no problem.
        intent = intent.model_copy(update={"gpus": MIN_GPUS})
    fabric = steps.attempt(gpu_fabric, intent, catalog, groups, site)
    if not fabric:
        return None
    if baseline:
        fitted = None if steps.problems else steps.attempt(baseline.fit_to_servers, intent, fabric)
        if not fitted:
            return None
        intent = fitted

    if steps.are_valid("gpus", "site", "version"):
        fabric = replace(fabric, hall_runs=steps.attempt(stated_hall_runs, intent, fabric, is_fresh=is_fresh) or ())

    tenants = None
    if steps.are_valid("gpus"):
        tenants = steps.attempt(resolve_tenants, intent.tenants, fabric.servers, first_tenant_number(intent))
    if intent.workload:
        steps.attempt(check_experts, intent.workload, fabric.host.server.scale_up_gpus)
    if tenants and intent.workload and steps.are_valid("tenants"):
        retired = steps.attempt(retired_numbers, intent, fabric) or set()
        steps.attempt(resolve_parallelism, intent.workload, tenants, fabric.host.server.gpus, retired=retired)
    preference = vendor_preference(intent, catalog)
    frontend = None
    if intent.frontend:
        frontend = steps.attempt(frontend_fabric, intent.frontend, fabric, catalog, preference)
    management = None
    if intent.management:
        management = steps.attempt(management_fabric, intent.management, fabric, catalog, preference)
    if not site or not tenants:
        return None
    return _ResolvedCluster(
        intent=intent,
        notices=baseline.notices(intent, fabric) if baseline else (),
        site=site,
        tenants=tenants,
        fabric=fabric,
        frontend=frontend,
        management=management,
    )


def _with_template_texts(configs: Configs, templates: Mapping[str, UserTemplate]) -> Configs:
    """Replace the name of the templates' folder by the templates themselves."""
    if not templates:
        return configs
    texts = {name: template.text for name, template in templates.items()}
    return configs.model_copy(update={"templates": texts})
