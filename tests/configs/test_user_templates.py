"""The user's own lines and templates."""

import json
from functools import cache

import pytest
from support import design, intent_file, parse_yaml, run
from support.switch_configs import rendered, strict_json

import fabricdesign
from fabricdesign.configs.user_templates import replaceable_names

SYSTEMS = {"sonic": "sn5600", "cumulus": "sn5600", "eos": "7060x6-64pe", "junos": "qfx5240-64od", "frr": "sn5600"}


def keys(nos):
    return {"gpus": 8, "nos": nos, "switch": SYSTEMS[nos]}


def with_folder(tmp_path, nos, files):
    for name, text in files.items():
        (tmp_path / "ours" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "ours" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return intent_file(tmp_path, **keys(nos), configs={"templates": "ours"})


def leaf(nos, templates=None):
    return rendered(design(**keys(nos), configs={"templates": templates}))["leaf001"]


@pytest.mark.parametrize(("nos", "file"), [("eos", "startup-config"), ("junos", "junos.set"), ("frr", "frr.conf")])
def test_extra_lines_follow_ours_and_change_none(nos, file):
    plain = leaf(nos)[file].splitlines()
    lines = leaf(nos, {f"{nos}/extra.j2": "banner {{ switch.hostname }}"})[file].splitlines()
    closing = ["end"] if plain[-1] == "end" else []
    assert lines == [*plain[: len(plain) - len(closing)], "banner leaf001", *closing]


def test_extra_tables_are_merged_into_config_db():
    extra = {"NTP_SERVER": {"192.0.2.1": {}}, "DEVICE_METADATA": {"localhost": {"timezone": "UTC"}}}
    expected = strict_json(leaf("sonic")["config_db.json"]) | {"NTP_SERVER": {"192.0.2.1": {}}}
    expected["DEVICE_METADATA"]["localhost"]["timezone"] = "UTC"
    assert strict_json(leaf("sonic", {"sonic/extra.j2": json.dumps(extra)})["config_db.json"]) == expected


@pytest.mark.sweep
@pytest.mark.parametrize("form", ["{}", "set: {}", "- set: {}"])
def test_extra_settings_are_merged_into_startup_yaml(form):
    extra = form.format("{system: {timezone: Etc/UTC}, interface: {swp1s0: {link: {mtu: 4200}}}}")
    expected = json.loads(json.dumps(parse_yaml(leaf("cumulus")["startup.yaml"])))
    expected[1]["set"]["system"]["timezone"] = "Etc/UTC"
    expected[1]["set"]["interface"]["swp1s0"]["link"]["mtu"] = 4200
    assert parse_yaml(leaf("cumulus", {"cumulus/extra.j2": extra})["startup.yaml"]) == expected


@cache
def settings(extra=""):
    return parse_yaml(leaf("cumulus", {"cumulus/extra.j2": extra or "# none"})["startup.yaml"])[1]["set"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "extra",
    [
        "system:",
        "- set:",
        "service:\n  ntp:\n{% if false %}\n    mgmt: {}\n{% endif %}",
        "interface:\n  swp1s0:\n    link:\n      mtu:\n      state:\nvrf:\n  default: ~",
    ],
)
def test_an_empty_key_changes_nothing(extra):
    assert settings(extra) == settings()


def test_a_null_changes_nothing_in_config_db():
    files = leaf("sonic", {"sonic/extra.j2": '{"PORT": {"Ethernet0": null}, "DEVICE_METADATA": null}'})
    assert strict_json(files["config_db.json"]) == strict_json(leaf("sonic")["config_db.json"])


@pytest.mark.slow
def test_a_number_is_quoted_as_ours_is():
    assert settings('interface: {swp1s0: {link: {mtu: "4200"}}}')["interface"]["swp1s0"]["link"]["mtu"] == 4200
    files = leaf("sonic", {"sonic/extra.j2": '{"PORT": {"Ethernet0": {"mtu": 4200}}}'})
    assert strict_json(files["config_db.json"])["PORT"]["Ethernet0"]["mtu"] == "4200"


@pytest.mark.slow
def test_an_address_with_nothing_under_it_is_an_entry():
    assert settings("system:\n  ntp:\n    server:\n      192.0.2.1:")["system"]["ntp"] == {"server": {"192.0.2.1": {}}}


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("port", "key", "typed", "chosen"),
    [
        ("swp1s0", "state", "{down: {}}", "down"),
        ("swp1s0", "state", "{down: }", "down"),
        ("swp1", "breakout", "{4x: {}}", "4x"),
    ],
)
def test_a_choice_replaces_ours(port, key, typed, chosen):
    expected = json.loads(json.dumps(settings()["interface"]))
    expected[port]["link"][key] = {chosen: {}}
    assert settings(f"interface:\n  {port}:\n    link:\n      {key}: {typed}")["interface"] == expected


def test_templates_may_lie_in_nested_folders(tmp_path):
    files = {"frr/extra.j2": "{% include 'frr/site/east/log.j2' %}", "frr/site/east/log.j2": "log stdout"}
    intent = with_folder(tmp_path, "frr", files | {"frr/.git/HEAD": ""})
    (tmp_path / "ours/frr/site/top").symlink_to(tmp_path / "ours")
    assert rendered(fabricdesign.load(intent))["leaf001"]["frr.conf"].endswith("log stdout\n")


@pytest.mark.sweep
@pytest.mark.parametrize("nos", SYSTEMS)
def test_our_templates_print_the_same_in_the_sandbox(nos):
    assert leaf(nos, {"frr/underlay.j2": "{% include 'shipped/frr/underlay.j2' %}"}) == leaf(nos)


def test_a_template_replaces_one_feature_and_may_include_ours(tmp_path):
    files = {"frr/underlay.j2": "! before\n{% include 'shipped/frr/underlay.j2' %}\n{% include 'frr/after.j2' %}"}
    built = fabricdesign.load(with_folder(tmp_path, "frr", files | {"frr/after.j2": "! after"}))
    text = rendered(built)["leaf001"]["frr.conf"]
    assert text.index("! before") < text.index("router bgp") < text.index("! after\nrouter bgp")
    assert text.replace("! before\n", "").replace("! after\n", "") == leaf("frr")["frr.conf"]
    (note,) = (finding for finding in fabricdesign.review(built).findings if finding.rule == "own-templates")
    assert note.subject == "frr/underlay.j2" in replaceable_names()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_template_saved_on_windows_reads_the_same(tmp_path, encoding):
    files = {
        "frr/extra.j2": "! caf\u00e9\r\nlog\u00a0stdout\r\n".encode(encoding),
        "frr/extra.j2.bak": "",
        "README": "",
    }
    built = fabricdesign.load(with_folder(tmp_path, "frr", files))
    assert rendered(built)["leaf001"]["frr.conf"].endswith("! caf\u00e9\nlog stdout\n")


def test_the_resolved_intent_holds_the_templates(tmp_path):
    built = fabricdesign.load(with_folder(tmp_path, "frr", {"frr/extra.j2": "log stdout"}))
    assert rendered(fabricdesign.load(built.intent.as_data())) == rendered(built)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("frr/extra.j2", "a\n{% for x in %}", 2, "not a valid template"),
        ("frr/extra.j2", "a\nb\n{{ 1 | nothing }}", 3, "No filter named"),
        ("frr/extra.j2", "a\n{{ switch.host_name }}", 2, "did you mean hostname"),
        ("frr/extra.j2", "{% for p in switch.ports %}\n{{ p.adress }}\n{% endfor %}", 2, "did you mean address"),
        ("frr/extra.j2", "a\n\n{{ hostname }}", 3, "a field of `switch`"),
        ("frr/extra.j2", "a\n{{ 1 / 0 }}", 2, "division by zero"),
        ("frr/extra.j2", "a\n{% include 'frr/absent.j2' %}", 2, "there is no template frr/absent.j2"),
        ("frr/extra.j2", "{% include '../intent.yaml' %}", 1, "there is no template"),
        ("frr/underlay.j2", "{% include 'frr/underlay.j2' %}", 1, "shipped/"),
        ("frr/extra.j2", "a\n{{ switch.__class__.__mro__ }}", 2, "the sandbox refuses"),
        ("frr/extra.j2", "{{ switch.model.parse_file('intent.yaml') }}", 1, "the sandbox refuses"),
        ("frr/extra.j2", "{{ switch.ports.clear() }}", 1, "the sandbox refuses"),
        ("frr/extra.j2", "{{ 'a' * 10000000000 }}", 1, "too large"),
        ("frr/extra.j2", "{{ 9 ** 999999999 }}", 1, "too large"),
        ("frr/extras.j2", "a", 1, "did you mean frr/extra.j2"),
        ("frr/extra.txt", "a", 1, "did you mean frr/extra.j2"),
        ("extra.j2", "a", 1, "would never be used"),
        ("sonic/extra.j2", '{\n"A": {}\n"B": {"{{ switch.asn }}": {}}\n}', 3, "invalid JSON"),
        ("sonic/extra.j2", "config ntp add 192.0.2.1", 1, "invalid JSON"),
        ("sonic/extra.j2", '{"A": {}, "A": {}}', 1, '"A" twice'),
        ("sonic/watchdog.j2", '{# one #}\n  "PFC_WD": {}', 2, "invalid JSON"),
        ("cumulus/extra.j2", "nv set system timezone Etc/UTC", 1, "write settings, not commands"),
        ("cumulus/extra.j2", "system:\n  a: 1\n b: 2", 3, "invalid YAML"),
        ("cumulus/extra.j2", "system:\nvrf: red", 2, "vrf takes keys"),
        ("cumulus/extra.j2", "interface:\n  swp1s0:\n    link:\n      state: down", 4, "link.state takes keys"),
        ("cumulus/extra.j2", "interface:\n  swp99:\n    link: [a]\n  swp1s0:\n    link: [a]", 5, "would delete ours"),
        ("cumulus/extra.j2", "system:\n  hostname: {a: b}", 2, "takes a value"),
        ("cumulus/extra.j2", "interface:\n  swp1s0:\n    link: {state: {up: {}, down: {}}}", 3, "only one of"),
        ("cumulus/extra.j2", "- set: {}\n- unset: {}", 2, "can't be merged"),
        ("sonic/extra.j2", '{"PORT": {\n"Ethernet0": "down"}}', 2, "PORT.Ethernet0 takes keys"),
        ("cumulus/extra.j2", "system:\n\ttimezone: Etc/UTC", 2, "spaces, not tabs"),
        ("cumulus/extra.j2", "```yaml\nsystem: {}\n```", 1, "remove the ``` lines"),
        ("sonic/extra.j2", '{"A": {},}', 1, "remove the comma"),
        ("sonic/extra.j2", '// NTP\n{"A": {}}', 1, "write comments as"),
        ("frr/site/extra.j2", "a", 1, "would never be used"),
    ],
)
def test_a_broken_template_is_an_input_error_with_its_file_and_line(tmp_path, name, text, line, words):
    nos = name.partition("/")[0] if "/" in name else "frr"
    result = run("review", with_folder(tmp_path, nos, {name: text}))
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{tmp_path / 'ours' / name}:{line}:1: ") and words in result.stderr


def test_a_fault_on_a_later_switch_leaves_no_bundle(tmp_path):
    templates = {"frr/extra.j2": "{{ absent if switch.hostname == 'leaf002' }}"}
    result = run(
        "build", intent_file(tmp_path, gpus=256, nos="frr", configs={"templates": templates}), "-o", tmp_path / "out"
    )
    assert result.exit_code == 2 and "intent.yaml:" in result.stderr and "line 1: for leaf002" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["intent.yaml"]


@pytest.mark.parametrize(("files", "words"), [({}, "there is no folder"), ({"README": ""}, "holds no templates")])
def test_a_folder_without_templates_is_refused(tmp_path, files, words):
    result = run("review", with_folder(tmp_path, "frr", files))
    assert result.exit_code == 2 and "configs.templates" in result.stderr and words in result.stderr


@pytest.mark.parametrize(
    ("nos", "record", "word"),
    [("eos", "switch.tenants[0]", "tenant"), ("eos", "eos.qos", "qos"), ("junos", "junos.cages[0]", "cage")],
)
def test_a_mistyped_attribute_names_its_record_in_a_plain_word(nos, record, word):
    templates = {f"{nos}/extra.j2": "{{ " + record + ".typo }}"}
    with pytest.raises(fabricdesign.IntentError, match=f"a {word} has no attribute 'typo'"):
        design(gpus=8, switch=SYSTEMS[nos], configs={"templates": templates})
