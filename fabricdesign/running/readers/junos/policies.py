"""What routing policies say of load balancing and of route targets. No policy is evaluated in full."""

from __future__ import annotations

import re

from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.junos.reading import Reading
from fabricdesign.running.readers.junos.tree import Node

Targets = Value[frozenset[str]] | None
_TARGET = re.compile(r"target:([0-9.]{1,15}|\*)L?:([0-9]{1,10})")


def terms(root: Node, uses: list[Node]) -> list[Node] | None:
    """Give the terms of a chain of policies in order, or None if one is missing or was not understood."""
    found = []
    for use in uses:
        policy = root.get("policy-options", "policy-statement", use.text)
        if policy is None or policy.holds_unread():
            return None
        # What a policy says outside its terms is its last term.
        found += [*policy.values("term"), policy]
    return found


def balances_load(reading: Reading) -> Value[bool] | None:
    """Say whether the forwarding table gets all of a BGP route's next hops. Without a policy it gets one."""
    options = reading.root.get("routing-options") or reading.root
    table = options.get("forwarding-table")
    chain = terms(reading.root, options.values("forwarding-table", "export"))
    if chain is None:
        return None
    for term in chain:
        action = term.get("then", "load-balance")
        protocols = {node.text for node in term.values("from", "protocol")}
        if protocols and "bgp" not in protocols:
            continue
        is_for_all = term.entries("from").keys() <= {"protocol"} and not term.get("to")
        if action:
            return reading.stated(True, action) if is_for_all else None
        if is_for_all and (term.get("then", "accept") or term.get("then", "reject")):
            # No policy that a fix appends would be reached.
            reading.names["load balancing is shadowed"] = ""
            break
    return reading.default(False, table or options)


def exports_direct_routes(reading: Reading, bgp: Node) -> Value[bool] | None:
    """Say whether any of BGP's export policies may accept a connected route. Without one, BGP sends only its own."""
    groups = [group for group in bgp.find("group", "*") if set(group.entries("family")) != {"evpn"}]
    levels = [bgp, *groups, *(neighbor for group in groups for neighbor in group.find("neighbor", "*"))]
    uses = {use.text: use for level in levels for use in level.values("export")}
    chain = terms(reading.root, list(uses.values()))
    if chain is None:
        return None
    is_known = True
    for term in chain:
        protocols = {node.text for node in term.values("from", "protocol")}
        if protocols and "direct" not in protocols:
            continue
        if accept := term.get("then", "accept"):
            return reading.stated(True, accept)
        # Another action, such as `default-action`, may accept it too.
        is_known &= not term.get("then") or bool(term.get("then", "reject"))
    return reading.default(False, bgp, *levels) if is_known else None


def route_target(text: str) -> str | None:
    match = _TARGET.fullmatch(text)
    return f"{match[1]}:{match[2]}" if match else None


def imported_targets(reading: Reading, uses: list[Node]) -> Targets:
    """Give the route targets that `vrf-import` policies accept."""
    chain = terms(reading.root, uses)
    if chain is None:
        return None
    accepted: set[str] = set()
    rejected: set[str] = set()
    for term in chain:
        accepts = term.get("then", "accept") is not None
        if not accepts and not term.get("then", "reject"):
            continue
        communities = term.values("from", "community")
        if not communities:
            if accepts:
                return None
            if not term.entries("from"):
                break
        for use in communities:
            members = _members(reading, use)
            targets = _targets(members) if members else None
            # A route must have every member of a community to match it, which no set of targets can say.
            if members is None or targets is None or (accepts and (len(members) > 1 or not targets)):
                return None
            if accepts:
                accepted |= targets - rejected
            elif len(members) == 1 and len(term.entries("from")) == 1:
                rejected |= targets
    return reading.stated(frozenset(accepted), uses[0])


def exported_targets(reading: Reading, uses: list[Node]) -> Targets:
    """Give the route targets that `vrf-export` policies put on any route."""
    chain = terms(reading.root, uses)
    if chain is None:
        return None
    added: set[str] = set()
    for term in chain:
        if not term.get("then", "reject"):
            for use in (use for verb in ("add", "set", "+", "=") for use in term.values("then", "community", verb)):
                members = _members(reading, use)
                targets = _targets(members) if members else None
                if targets is None:
                    return None
                added |= targets
        if not term.entries("from") and (term.get("then", "accept") or term.get("then", "reject")):
            break
    return reading.stated(frozenset(added), uses[0])


def _members(reading: Reading, use: Node) -> list[str] | None:
    community = reading.root.get("policy-options", "community", use.text)
    if community is None or community.get("invert-match") or community.holds_unread():
        return None
    return list(dict.fromkeys(member.text for member in community.values("members")))


def _targets(members: list[str]) -> set[str] | None:
    """Give a community's route targets, or None if one is a regular expression."""
    targets = set()
    for member in members:
        target = route_target(member)
        if target:
            targets.add(target)
        elif "target" in member:
            return None
    return targets
