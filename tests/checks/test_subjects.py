"""A finding refers to all its devices and links, however few its subject names."""

import numpy as np
from support import design
from support.damage import rows_between, with_cells

import fabricdesign
from fabricdesign.checks.rule import RuleContext
from fabricdesign.model import Fabric


def finding(built, rule):
    (found,) = (finding for finding in fabricdesign.review(built).findings if finding.rule == rule)
    return found


def test_a_finding_lists_the_devices_that_its_subject_only_counts():
    found = finding(design(gpus=256).without(devices=["spine002"]), "oversubscription")
    assert found.subject == "leaf001, leaf002 and 2 more"
    assert list(found.devices) == ["leaf001", "leaf002", "leaf003", "leaf004"]


def test_a_finding_lists_the_links_that_its_subject_only_counts():
    built = design(gpus=256)
    rows = rows_between(built, "leaf002", "spine001")
    found = finding(with_cells(built, "routing.links.a_mtu", rows, 9100), "mtu")
    assert found.subject.endswith("and 31 more links")
    assert list(found.links) == [built.fabric.link(row) for row in rows]
    assert list(found.links[-2:]) == [built.fabric.link(row) for row in rows[-2:]]


def test_unreachable_leaves_are_all_listed_with_the_example_first():
    built = design(gpus=256)
    found = finding(built.without(rows_between(built, "leaf003", "spine")), "reachability")
    assert found.subject == " and ".join(found.devices[:2])
    assert sorted(found.devices) == ["leaf001", "leaf002", "leaf003", "leaf004"]


def test_a_short_bisection_refers_to_its_minimum_cut():
    found = finding(design(gpus=256).without(devices=["spine002"]), "bisection")
    assert sum(link.speed_gbps for link in found.links) == 25_600


def test_servers_in_no_tenant_are_named():
    found = finding(design(gpus=32, tenants=[{"name": "red", "servers": "1-2"}]), "tenant-coverage")
    assert list(found.devices) == ["server0003", "server0004"]


def test_a_subject_of_many_links_makes_only_the_one_that_it_names(monkeypatch):
    built = design(gpus=256)
    rows_made = []
    make_link = Fabric.link

    def counting_link(fabric, row):
        rows_made.append(row)
        return make_link(fabric, row)

    monkeypatch.setattr(Fabric, "link", counting_link)
    subject = RuleContext(built, built.gpu_network).links(np.ones(len(built.fabric.links), bool))
    assert len(subject.links) == len(built.fabric.links)
    assert rows_made == [0]
