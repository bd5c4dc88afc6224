"""Whatever comes in, the loader and the review give a result or an IntentError."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import BASE, EFFORT, intent_file, run

from fabricdesign import IntentError
from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.checks import RULES
from fabricdesign.intent import load_spec
from fabricdesign.intent.schema.keys import described_keys

CATALOG = builtin_catalog()
KEYS = [key for key, _ in described_keys()]
LISTS_OF_SECTIONS = ("server_groups", "tenants", "racks", "waivers", "pins", "listed", "same_as", "accepted")
WORDS = st.sampled_from(["400G", "3:1", "1-4", "10.0.0.0/31", "auto", "sn5600", "1MB", "0", "", "nan", "1e9", "1.10"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text("019.,:-/ GkB\u00b2\u0663", max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([k[-1] for k in KEYS]), inner),
    max_leaves=4,
)
NAMES = st.lists(
    st.sampled_from(["a", "{n}", "{rack:02}", "{", "}", "{0}", "[1-3]", "[", "]", ",", "-"]), max_size=4
).map("".join)
# The parts that the three-line intent uses, so that a change to one takes effect.
USED = {"switches": "sn5600", "nics": "cx7-dgx", "servers": "dgx-h100"}
FIELDS = [
    (kind, part.id, name, *inner)
    for kind in KINDS
    for part in [CATALOG.parts(kind)[USED.get(kind) or min(CATALOG.parts(kind))]]
    for name, value in (*part, ("like", None))
    for inner in [(), *((key,) for key in getattr(type(value), "model_fields", ()))]
]
SPEEDS = st.sampled_from(["100G", "200G", "400G", "800G", "1.6T"])
SWITCHES = st.sampled_from(sorted(CATALOG.switches)) | st.fixed_dictionaries(
    {"ports": st.integers(2, 1024), "speed": SPEEDS}
)
PLAUSIBLE = st.fixed_dictionaries(
    {"link_speed": st.just("400G") | SPEEDS},
    optional={
        "server": st.sampled_from(sorted(CATALOG.servers)) | st.fixed_dictionaries({"gpus": st.integers(1, 16)}),
        "nic": st.none() | st.sampled_from(sorted(CATALOG.nics)),
        "switch": SWITCHES | st.dictionaries(st.sampled_from(["leaf", "spine", "core"]), SWITCHES, min_size=1),
        "topology": st.fixed_dictionaries({}, optional={"planes": st.sampled_from([1, 2, 4]), "uplink_speed": SPEEDS}),
        "transport": st.sampled_from(["roce", "infiniband"]),
        "frontend": st.booleans(),
        "management": st.booleans(),
        "site": st.fixed_dictionaries({"rack_kw": st.floats(10, 200)}),
    },
)


def ends(least, most):
    """Draw whole numbers in a range, and often its two ends."""
    return st.sampled_from([least, most]) | st.integers(least, most)


WORKLOADS = st.fixed_dictionaries(
    {"parameters": ends(10**6, 10**15), "tokens_per_step": ends(1000, 10**12), "gpu_tflops": ends(1, 100_000)},
    optional={
        **dict.fromkeys(("tensor_parallel", "pipeline_parallel", "data_parallel"), st.sampled_from([1, 2, 3])),
        **dict.fromkeys(("server_mtbf_hours", "link_mtbf_hours", "switch_mtbf_hours"), ends(100, 10**12)),
        "layers": ends(1, 10_000),
        "hidden_size": ends(64, 1_000_000),
        "overlap_percent": ends(0, 100),
        "gpu_hour_price": ends(0, 1_000_000),
        "checkpoint_s": ends(1, 86_400),
        "restart_s": ends(0, 86_400),
    },
)
BANDWIDTHS = st.sampled_from(["0%", "50%", "100%", "1G", "200T", "999999T"])
REQUIREMENTS = st.fixed_dictionaries(
    {},
    optional={
        "min_bisection": BANDWIDTHS,
        "min_after_failure": BANDWIDTHS,
        "failures": st.lists(st.sampled_from(["link", "module", "switch", "rack"]), min_size=1, max_size=2),
        "budget": ends(0, 10**15),
        "max_power_kw": ends(0, 1_000_000),
        "max_latency_us": ends(1, 999),
        "max_hops": ends(1, 100),
    },
)
WAIVERS = st.fixed_dictionaries(
    {"rule": st.sampled_from(["budget", "no-such", "", *RULES]), "reason": st.text(max_size=5).map("a{}".format)}
)
JUDGED = st.fixed_dictionaries(
    {"gpus": st.sampled_from([16, 2, 9, 72]), "requirements": REQUIREMENTS},
    optional={
        "workload": WORKLOADS,
        "waivers": st.lists(WAIVERS, max_size=3),
        "topology": st.fixed_dictionaries({"style": st.sampled_from(["tor", "rail-only"])}),
        "transport": st.just("infiniband"),
        "tenants": st.just([{"name": "a", "servers": 1}]),
    },
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "intent.yaml"


def check(intent):
    """A refusal says how to fix it, and a resolved intent means the same when it is loaded again."""
    try:
        spec = load_spec(intent)
    except IntentError as error:
        assert error.problems
        assert all(problem.fix and (problem.position or isinstance(intent, dict)) for problem in error.problems)
        return
    again = load_spec(json.loads(json.dumps(spec.intent.as_data())))
    for field in ("fabric", "frontend", "management", "site", "pools", "tenants"):
        assert getattr(again, field) == getattr(spec, field)


@settings(max_examples=300 * EFFORT)
@given(st.sampled_from(KEYS), JUNK | NAMES, st.sampled_from(["roce", "infiniband"]))
def test_any_value_under_any_key(key, value, transport):
    for name in reversed(key):
        if name in LISTS_OF_SECTIONS and name != key[-1]:
            value = [value]
        value = {name: value}
    check(BASE | {"transport": transport} | value)


@pytest.mark.slow
@settings(max_examples=300 * EFFORT)
@given(st.sampled_from(FIELDS), JUNK | st.integers(0, 9), st.booleans())
def test_any_value_in_a_catalog_entry(field, value, is_new):
    kind, id_, *path = field
    for name in reversed(path):
        value = {name: value}
    entry = {"id": "own", "like": id_} if is_new else {"id": id_}
    check(BASE | {"frontend": True, "catalog": {kind: [entry | value]}})


@pytest.mark.slow
@settings(max_examples=150 * EFFORT)
@given(PLAUSIBLE)
@example({"site": {"rack_kw": 40.7951}})
@example({"oversubscription": "1000001:524288"})
def test_any_mix_of_hardware(keys):
    check(BASE | keys)


@pytest.mark.slow
@settings(max_examples=200 * EFFORT)
@given(
    st.integers(0, 90), st.integers(0, 3), st.binary(max_size=3) | st.text("{}[]:,-?&*!|>%'\"\\#\n\t a").map(str.encode)
)
def test_any_damage_to_a_file(file, place, cut, junk):
    text = b"gpus: 64\noversubscription: 1:1\nlink_speed: 400G\ntenants:\n  - {name: a, servers: [1, 2-8]}\n"
    file.write_bytes(text[:place] + junk + text[place + cut :])
    check(file)


@pytest.mark.slow
@settings(max_examples=10 * EFFORT)
@given(JUDGED, st.sampled_from(["text", "json", "markdown", "junit", "sarif"]))
def test_any_workload_requirements_and_waivers_through_review(file, keys, form):
    intent_file(file.parent, **keys)
    check(file)
    result = run("review", file, "--format", form)
    assert result.exit_code in (0, 1, 2), result.output
