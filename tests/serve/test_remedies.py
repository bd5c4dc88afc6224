"""A fix that the page offers as a button is made in the text, and must end what it was offered for."""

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
]


def messages(text):
    return live_review(Draft(path=Path("intent.yaml"), text=text), on_step=lambda _: None).messages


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


def test_a_waived_finding_offers_no_fix():
    waiver = {"rule": "mtu", "reason": "legacy hosts"}
    found = messages(yaml.safe_dump(BASE | {"gpus": 256, "routing": {"mtu": 1500}, "waivers": [waiver]}))
    assert [(message.severity, message.remedies) for message in found if message.place == "mtu"] == [("waived", ())]
