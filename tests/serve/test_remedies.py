"""A fix that the page offers as a button is made in the text, and must end what it was offered for."""

import re
from pathlib import Path

import pytest
import yaml
from support import BASE

from fabricdesign.serve.jobs import Draft, live_review
from fabricdesign.serve.text_edits import with_edit

CASES = [
    ("single-switch", {"gpus": 32}),
    ("single-switch", {"oversubscription": "7:1", "topology": {"min_spines": 1, "spines": 1}}),
    ("single-switch", {"oversubscription": "7:1", "topology": {"min_spines": 1}}),
    ("hash-collisions", {"gpus": 512, "routing": {"queue_pairs": 1}}),
    ("ecmp-width", {"routing": {"max_paths": 2}}),
    ("mtu", {"routing": {"mtu": 1500}}),
    ("single-border", {"frontend": {"border": {"routers": 1}}}),
    ("storage-bandwidth", {"gpus": 1024, "frontend": {"storage": {"nodes": 1}}}),
    ("frontend-spines", {"gpus": 128, "frontend": True}),
    ("rail-only-jobs", {"topology": {"style": "rail-only"}}),
    ("near-miss", {"gpus": 1032}),
    ("near-miss", {"site": {"rack_kw": 40}}),
    ("mixed-vendors", {"switch": "7060x6-64pe", "frontend": True}),
    ("mixed-systems", {"nos": "cumulus", "frontend": True}),
    ("", {"switch": "sn5600", "transport": "infiniband"}),
    ("", {"server": "dgx-h100", "link_speed": "800G"}),
    ("", {"switch": "sn5600", "nos": "eos"}),
    (None, {"gpus": 1024, "oversubscription": "15:1"}),
    (None, {"oversubscription": 0.25}),
    (None, {"gpus": 1024, "version": 1}),
    (None, {"gpus": 1024, "site": {"placement": "cheapest"}}),
    (None, {"gpus": 384, "switch": {"ports": 32, "speed": "400G"}, "topology": {"striping": "uneven"}}),
    (None, {"lossless": {"ecn": {"min": "1KB", "max": "2KB"}}}),
    (None, {"lossless": {"ecn": {"min": "10KB", "max": "20KB"}}}),
    (None, {"gpus": 64, "topology": {"tiers": 3}}),
    (None, {"switch": "sn6810-ld"}),
    ("assumption", {"gpus": 1001}),
    ("assumption", {"lossless": {"congestion_control": "none", "ecn": {"min": "1MB", "max": "4MB"}}}),
    ("assumption", {"topology": {"rail_pods": True, "tiers": 2}}),
    ("stale-waiver", {"routing": {"mtu": 1500}, "waivers": [{"rule": "mtuu", "reason": "a"}]}),
    ("stale-waiver", {"waivers": [{"rule": "mtu", "reason": "a"}, {"rule": "budget", "reason": "b"}]}),
    ("stale-waiver", {"waivers": [{"rule": "mtu", "reason": "a"}]}),
    ("airflow", {"switch": "qm9700", "transport": "infiniband", "link_speed": "400G"}),
    ("unsupported-feature", {"switch": "sn5600", "nos": "sonic", "routing": {"load_balancing": "spray"}}),
    ("unsupported-feature", {"switch": "sn4700", "routing": {"load_balancing": "spray"}}),
    ("configs", {"switch": "n9364e-sg2-o"}),
    ("near-miss", {"gpus": 512, "site": {"halls": 2, "hall_distance_m": 95}}),
    ("configs", {"switch": "qfx5240-64od"}),
    ("cable-room", {"site": {"cables_per_rack": 20}}),
    ("site-figures", {"site": {"pue": 1, "tray_height_m": 1, "slack_m": 0, "slack_percent": 0}}),
    ("vni-overlap", {"tenants": [{"name": "a", "servers": "1-32", "vni": 5000}], "frontend": {"vni": 5000}}),
    ("required-after-failure", {"version": 1, "requirements": {"min_after_failure": "98%", "failures": "switch"}}),
    ("required-after-failure", {"requirements": {"min_after_failure": "99%"}}),
    (None, {"routing": {"asn_start": 100}}),
    (None, {"gpus": 512, "version": 1, "site": {"halls": 2}}),
    (None, {"server": "gb200-nvl72", "gpus": 144, "version": 1}),
    ("", {"version": 1, "site": {"halls": 2, "servers_per_hall": 16}}),
    ("", {"site": {"servers_per_hall": [16, 16]}}),
    ("", {"site": {"phases": [{"gpus": 256}, {"gpus": 512}]}}),
    ("", {"server_groups": [{"server": "dgx-h100", "gpus": 128}]}),
]


def messages(text):
    return live_review(Draft(path=Path("intent.yaml"), text=text), on_step=lambda _: None).messages


@pytest.mark.sweep
@pytest.mark.parametrize(("rule", "keys"), CASES, ids=str)
def test_each_button_ends_the_need_for_it(rule, keys):
    text = yaml.safe_dump(BASE | {"gpus": 256} | keys)
    offers = [message for message in messages(text) if message.remedies and rule in (None, message.place)]
    assert offers
    for offer in offers:
        for remedy in offer.remedies:
            fixed = text
            for edit in remedy.edits:
                fixed = with_edit(fixed, edit, "intent.yaml")
            left = messages(fixed)
            assert (offer.text, offer.advice) not in [(each.text, each.advice) for each in left], remedy.label
            assert [message.text for message in left if not message.place] == [], remedy.label


START = "gpus: 256\noversubscription: 1:1\nlink_speed: 800G\n"


@pytest.mark.parametrize(
    ("right", "wrong", "label"),
    [
        ("link_speed: 800G", "link_speed: 800GB", "Set link_speed: 800G"),
        ("gpus: 1024", "gpus: 1k", "Set gpus: 1024"),
        ("gpus: 1024", "gpus: 1.024", "Set gpus: 1024"),
        ("oversubscription: 3:1", "oversubscription: 1:3", "Set oversubscription: 3:1"),
        ("transport: infiniband  # why", "transport: infinband  # why", "Set transport: infiniband"),
        ("server: dgx-b300", "server: dgx-b30", "Set server: dgx-b300"),
        ("switch: sn5600", "switch: sn560", "Set switch: sn5600"),
        ("vendor: arista", "vendor: arsta", "Set vendor: arista"),
        ("name: hall-a", "name: hall a", "Set name: hall-a"),
        ("requirements: {budget: 9M}", "requirements: {budget: $9M}", "Set requirements.budget: 9M"),
        ("addressing: {prefix: 10.0.0.0/8}", "addressing: {prefix: 10.0.0.1/8}", "Set addressing.prefix: 10.0.0.0/8"),
        (
            "requirements: {min_after_failure: 10%, failures: [link, switch]}",
            "requirements: {min_after_failure: 10%, failures: [link, swich]}",
            "Set requirements.failures[1]: switch",
        ),
        (
            'cabling: {linear_optics: "sn5610, sn5600"}',
            'cabling: {linear_optics: "sn5610, sn560"}',
            "Set cabling.linear_optics: sn5610, sn5600",
        ),
        (
            'tenants: [{name: a, servers: "1-8, 9-32"}]',
            'tenants: [{name: a, servers: "1-8, 32-9"}]',
            "Set tenants[0].servers: 1-8, 9-32",
        ),
        ("oversubscription: 1:1   # a", "oversubscripton: 1:1    # a", "Rename oversubscripton to oversubscription"),
        ("site:  # a\n  # b\n  pue: 1.3", "stie:  # a\n  # b\n  pue: 1.3", "Rename stie to site"),
        (
            "tenants:\n- name: a\n  servers: 1-32",
            "tenants:\n- nme: a\n  servers: 1-32",
            "Rename tenants[0].nme to name",
        ),
    ],
)
def test_a_slip_is_one_error_with_a_button_that_undoes_it(right, wrong, label):
    others = "".join(line for line in START.splitlines(keepends=True) if not right.startswith(line.split(":")[0]))
    text = f"{others}{wrong}\n"
    (error,) = messages(text)
    (edit,) = {remedy.label: remedy.edits for remedy in error.remedies}[label]
    fixed = with_edit(text, edit, "intent.yaml")
    assert fixed == f"{others}{right}\n"
    assert [message.text for message in messages(fixed) if not message.place] == []


def test_each_suggestion_has_a_button():
    (error,) = messages(f"{START}server: dgx-b30\n")
    names = [remedy.edits[0].value for remedy in error.remedies]
    assert len(names) > 1
    assert error.advice == f"fix: did you mean {' or '.join(names)}?"


def test_a_key_is_not_renamed_to_one_that_is_there():
    (error,) = messages(f"{START}gpu: 8\n")
    assert error.remedies == ()


def test_a_slip_in_another_file_has_no_button(tmp_path):
    (tmp_path / "parts.yaml").write_text("swiches: []\n")
    draft = Draft(path=tmp_path / "intent.yaml", text=f"{START}catalog: parts.yaml\n")
    (error,) = live_review(draft, on_step=lambda _: None).messages
    assert "did you mean switches" in error.advice
    assert error.remedies == ()


def test_the_budget_names_the_cost_that_the_report_shows():
    text = START.replace("256", "1024") + "server: dgx-b300\nfrontend: true\nrequirements: {budget: 2M}\n"
    review = live_review(Draft(path=Path("intent.yaml"), text=text), on_step=lambda _: None)
    (finding,) = (message for message in review.messages if message.place == "budget")
    amount = re.search(r"about ([\d,]+) USD", finding.text)[1]
    assert f"${amount}" in review.design.report


def test_a_waived_finding_offers_no_fix():
    waiver = {"rule": "mtu", "reason": "legacy hosts"}
    found = messages(yaml.safe_dump(BASE | {"gpus": 256, "routing": {"mtu": 1500}, "waivers": [waiver]}))
    assert [(message.severity, message.remedies) for message in found if message.place == "mtu"] == [("waived", ())]
