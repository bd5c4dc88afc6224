import json

import pytest
import yaml
from support import DESIGNS

from fabricdesign.errors import Edit, InputError
from fabricdesign.serve.text_edits import with_edit


def changed(text, dotted_key, value):
    return with_edit(text, Edit(tuple(dotted_key.split(".")), value), "intent.yaml")


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("# top\ngpus: 1024 # why\n\n# end\n", "gpus", "64", "# top\ngpus: 64 # why\n\n# end\n"),
        ("gpus: 8      # a\nname: x      # b\n", "gpus", "1024", "gpus: 1024   # a\nname: x      # b\n"),
        ("Link Speed: '400G'\n", "link_speed", "800G", "Link Speed: 800G\n"),
        ("gpus:   # later\nname: x\n", "gpus", "8", "gpus: 8   # later\nname: x\n"),
        ("gpus: 8", "server", "dgx-h100", "gpus: 8\nserver: dgx-h100\n"),
        ("gpus: 8  # a\n\n# nos: eos\n", "site.pue", "1.2", "gpus: 8  # a\nsite:\n  pue: 1.2\n\n# nos: eos\n"),
        ("site:\n    pue: 1.2\n# b\nx: 1\n", "site.halls", "2", "site:\n    pue: 1.2\n    halls: 2\n# b\nx: 1\n"),
        ("site: {pue: 1.2}  # a\n", "site.halls", "2", "site: {pue: 1.2, halls: 2}  # a\n"),
        ("site: {}\n", "site.halls", "2", "site: {halls: 2}\n"),
        ("site:\ngpus: 8\n", "site.halls", "2", "site: {halls: 2}\ngpus: 8\n"),
        ("frontend: true\n", "frontend.border.routers", "2", "frontend: {border: {routers: 2}}\n"),
        ("tenants:\n- name: a\n  vni: 1\n", "gpus", "8", "tenants:\n- name: a\n  vni: 1\ngpus: 8\n"),
        ("note: |\n  text\n\n# c\n", "gpus", "8", "note: |\n  text\ngpus: 8\n\n# c\n"),
        ("", "gpus", "8", "gpus: 8\n"),
        ("# only this", "gpus", "8", "# only this\ngpus: 8\n"),
        ("---\ngpus: 8\n---\n", "nos", "eos", "---\ngpus: 8\nnos: eos\n---\n"),
        ("```yaml\ngpus:\t8\n```\n", "gpus", "16", "```yaml\ngpus:\t16\n```\n"),
        ("name: \U0001d518\u200b\ngpus:\u00a08\n", "gpus", "16", "name: \U0001d518\ngpus:\u00a016\n"),
        ("oversubscription: 9:1\n", "oversubscription.leaf", "4:1", "oversubscription: 4:1\n"),
        ("oversubscription: {leaf: 9:1}\n", "oversubscription.leaf", "4:1", "oversubscription: {leaf: 4:1}\n"),
        # The user's text stays one value.
        ("gpus: 8\n", "gpus", "1,024", 'gpus: "1,024"\n'),
        ("gpus: 8\n", "gpus", "8\nnos: eos # x", 'gpus: "8\\nnos: eos # x"\n'),
        ("gpus: 8\n", "gpus", "null", 'gpus: "null"\n'),
        # A group of keys gives way to one value, and its comments stay.
        (
            "switch:  # ours\n  leaf: a  # in stock\n  # ask\n  spine: b\ngpus: 8\n",
            "switch",
            "c",
            "switch: c  # ours\n  # leaf: a  # in stock\n  # ask\ngpus: 8\n",
        ),
        ("x: 1\nswitch: {leaf: a,  # why\n  spine: b}\n", "switch", "c", "x: 1\n# why\nswitch: c\n"),
        # Keys that are left out.
        ("gpus: 8\nnos: eos\nname: x\n", "nos", None, "gpus: 8\nname: x\n"),
        ("gpus: 8\nnos: eos  # as today\n", "nos", None, "gpus: 8\n# nos: eos  # as today\n"),
        ("gpus: 8\n", "nos", None, "gpus: 8\n"),
        ("site: {a: 1, b: 2}\n", "site.a", None, "site: {b: 2}\n"),
        ("site: {a: 1, b: 2}\n", "site.b", None, "site: {a: 1}\n"),
        ("gpus: 8\nrouting:\n  mtu: 1500\n", "routing.mtu", None, "gpus: 8\n"),
        ("frontend:\n  links: 2\n", "frontend.links", None, "frontend: true\n"),
    ],
)
def test_only_the_value_changes(before, key, value, after):
    assert changed(before, key, value) == after


@pytest.mark.parametrize("indent", [None, 2])
def test_json_stays_json(indent):
    text = json.dumps({"gpus": 8, "nos": "eos", "link_speed": "400G"}, indent=indent)
    for key, value in (("gpus", "16"), ("site.cooling", "air"), ("nos", None), ("cabling.copper", "false")):
        text = changed(text, key, value)
    wanted = {"gpus": 16, "link_speed": "400G", "site": {"cooling": "air"}, "cabling": {"copper": False}}
    assert json.loads(text) == wanted


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("link_speed: &speed 400G\ntopology: {uplink_speed: *speed}\n", "link_speed"),
        ("link_speed: &speed 400G\ntopology: {uplink_speed: *speed}\n", "topology.uplink_speed"),
        ("frontend: &same {nos: eos}\nmanagement: *same\n", "management.nos"),
        ("- a list\n", "gpus"),
    ],
)
def test_an_edit_that_would_change_more_is_refused(text, key):
    with pytest.raises(InputError, match=f"in the text, set {key}: x"):
        changed(text, key, "x")


@pytest.mark.parametrize("path", DESIGNS, ids=lambda path: path.stem)
def test_every_example_keeps_its_comments_and_its_other_values(path):
    def loaded(text):
        return yaml.load(text, yaml.CBaseLoader)  # Another parser than the product's, with every value as text.

    before = path.read_text(encoding="utf-8")
    text = changed(changed(changed(before, "gpus", "72"), "switch", "acme"), "site.pue", "1.1")
    data = loaded(before)
    assert loaded(text) == data | {"gpus": "72", "switch": "acme", "site": data.get("site", {}) | {"pue": "1.1"}}
    comments = [line[line.index("#") :] for line in before.splitlines() if "#" in line]
    assert [comment for comment in comments if comment not in text] == []


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ('{"gpu": 8}', Edit(("gpu",), None, new_name="gpus"), '{"gpus": 8}'),
        ("Link Sped:  # a\n", Edit(("link_sped",), None, new_name="link_speed"), "link_speed:  # a\n"),
        ("a:\n- x  # b\n- y\n", Edit(("a", 0), "z"), "a:\n- z  # b\n- y\n"),
        ("a:\n- x: 1\n  y: 2\n# b\n- x: 3\n", Edit(("a", 0), None), "a:\n# b\n- x: 3\n"),
        ("a: [x, y]\n", Edit(("a", 0), None), "a: [y]\n"),
        ("a: [x, y]\n", Edit(("a", 1), None), "a: [x]\n"),
        ("a: [x]\nb: 1\n", Edit(("a", 0), None), "b: 1\n"),
    ],
)
def test_keys_are_renamed_and_items_changed_in_place(before, edit, after):
    assert with_edit(before, edit, "intent.yaml") == after


@pytest.mark.parametrize("text", ["gpu: 8\ngpus: 16\n", "name: a\n"])
def test_a_rename_needs_the_old_key_and_not_the_new(text):
    with pytest.raises(InputError):
        with_edit(text, Edit(("gpu",), None, new_name="gpus"), "intent.yaml")
