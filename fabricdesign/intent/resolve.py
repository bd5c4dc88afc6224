"""From a valid intent to a `Spec`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from fabricdesign.catalog import Catalog, Part, builtin_catalog
from fabricdesign.catalog.user_parts import extended
from fabricdesign.errors import InputError, IntentError, Key, Problem
from fabricdesign.files import Document, Source, read_file
from fabricdesign.intent import gpu_fabric, other_networks
from fabricdesign.intent.assumptions import with_assumptions
from fabricdesign.intent.cabling import resolve_cabling
from fabricdesign.intent.lookup import find_part
from fabricdesign.intent.pools import resolve_pools
from fabricdesign.intent.prices import resolve_prices
from fabricdesign.intent.schema import Intent
from fabricdesign.intent.servers import host_options
from fabricdesign.intent.site import resolve_site
from fabricdesign.intent.spec import Spec
from fabricdesign.intent.switches import switch_problems
from fabricdesign.intent.templates import resolve_templates
from fabricdesign.intent.tenants import FIRST_PKEY, FIRST_VNI, resolve_tenants, tenant_problems
from fabricdesign.intent.workload import parallelism

T = TypeVar("T")
MAX_CATALOG_FILES = 100
_HARDWARE_KEYS = {"link_speed", "transport", "server", "nic", "switch", "nos", "topology"}


def resolve(intent: Intent, source: Source, faulty_keys: frozenset[str | int] = frozenset()) -> Spec:
    """Raises every problem that does not hang on another. Values under `faulty_keys` are stand-ins."""
    problems: list[Problem] = []

    def attempt(step: Callable[..., T], *arguments: Any) -> T | None:
        try:
            return step(*arguments)
        except InputError as error:
            problems.extend(error.problems)
            return None

    catalog, own_parts = attempt(_catalog, intent, source) or (builtin_catalog(), ())
    catalog_is_whole = not problems and "catalog" not in faulty_keys
    if catalog_is_whole:
        problems += _unknown_parts(intent, catalog, faulty_keys)
    hardware_is_known = not problems and faulty_keys.isdisjoint({*_HARDWARE_KEYS, "catalog"})
    problems += tenant_problems(intent.tenants)
    if faulty_keys.isdisjoint({"transport", "frontend", "management"}):
        problems += gpu_fabric.transport_problems(intent)
    cabling = attempt(resolve_cabling, intent.cabling, catalog) if "catalog" not in faulty_keys else None
    priced = attempt(resolve_prices, intent.prices, source, catalog) if catalog_is_whole else None
    templates = attempt(resolve_templates, intent.configs.templates, source) or {}
    pools = attempt(resolve_pools, intent)
    hosts = attempt(host_options, intent, catalog) if hardware_is_known else None
    site = attempt(resolve_site, intent.site, hosts[0].server) if hosts else None
    if "gpus" in faulty_keys:
        intent = intent.model_copy(update={"gpus": 2})
    fabric = (
        attempt(gpu_fabric.gpu_fabric, intent, catalog, hosts, site.servers_per_rack if site else 1) if hosts else None
    )
    first_number = FIRST_VNI if intent.transport == "roce" else FIRST_PKEY
    tenants = (
        fabric and "gpus" not in faulty_keys and attempt(resolve_tenants, intent.tenants, fabric.servers, first_number)
    )
    if fabric and tenants and intent.workload and "tenants" not in faulty_keys:
        attempt(parallelism, intent.workload, tenants, fabric.rails)
    frontend = management = None
    if fabric and intent.frontend:
        frontend = attempt(other_networks.frontend_fabric, intent.frontend, fabric, catalog)
    if fabric and intent.management:
        management = attempt(other_networks.management_fabric, intent.management, fabric, catalog)
    if problems or faulty_keys or not (pools is not None and fabric and site and tenants and priced):
        raise IntentError(*problems)
    servers = gpu_fabric.whole_servers(intent.gpus, fabric.host.server)
    spec = Spec(
        intent, source, catalog, fabric, frontend, management, servers, site, pools, tenants, priced.assumed, ()
    )
    # The resolved intent holds the user's parts, prices and templates, so that a manifest needs no other file.
    configs = intent.configs
    if templates:
        configs = configs.model_copy(update={"templates": {name: own.text for name, own in templates.items()}})
    resolved = intent.model_copy(
        update={"catalog": own_parts, "cabling": cabling, "prices": priced.keys, "configs": configs}
    )
    return with_assumptions(replace(spec, intent=resolved, prices=priced.prices, templates=templates))


def _catalog(intent: Intent, source: Source) -> tuple[Catalog, tuple[Any, ...]]:
    catalog, contents = builtin_catalog(), []
    if len(intent.catalog) > MAX_CATALOG_FILES:
        raise IntentError.at(("catalog",), f"lists more than {MAX_CATALOG_FILES} files", "merge some of them")
    for index, item in enumerate(intent.catalog):
        key: Key = ("catalog", index) if ("catalog", index) in source.keys else ("catalog",)
        if isinstance(item, Mapping):
            document = Document(item, source)
        else:
            path = source.beside(item)
            if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
                raise IntentError.at(key, f"there is no file {path}", "give its path from the intent's folder")
            document, key = read_file(path), ()
        catalog = extended(catalog, document, key)
        contents.append(document.data)
    return catalog, tuple(contents)


def _unknown_parts(intent: Intent, catalog: Catalog, faulty_keys: frozenset[str | int]) -> Iterator[Problem]:
    named: list[tuple[Mapping[str, Part], Key, object]] = [
        (catalog.servers, ("server",), intent.server),
        (catalog.nics, ("nic",), intent.nic),
        (catalog.nics, ("frontend", "nic"), intent.frontend and intent.frontend.nic),
    ]
    for parts, key, choice in named:
        try:
            if isinstance(choice, str):
                find_part(parts, choice, key)
        except IntentError as error:
            yield from error.problems
    if "transport" not in faulty_keys:
        yield from switch_problems(gpu_fabric.wanted_switches(intent), catalog)
    if intent.frontend:
        yield from switch_problems(other_networks.frontend_switches(intent.frontend), catalog)
    if intent.management:
        yield from switch_problems(other_networks.management_switches(intent.management), catalog)
