import json

import pytest
from support import BASE, design, intent_file, run

import fabricdesign
from fabricdesign.intent import load_spec


def required(**keys):
    return load_spec(BASE | {"requirements": keys}).intent


@pytest.mark.slow
def test_the_reviews_own_figures_are_just_enough(tmp_path):
    data = json.loads(run("review", intent_file(tmp_path, gpus=256), "--format", "json").stdout)
    exact = {
        "min_bisection": "100%",
        "min_after_failure": f"{min(f['bisection_lower_gbps'] for f in data['failures'] if f['kind'] != 'rack')}G",
        "failures": ["link", "module", "switch"],
        "budget": int(data["totals"]["cost"] + data["totals"]["spares_cost"] + 1),
        "max_power_kw": round(data["power"]["network_kw"] + 0.005, 2),
        "max_latency_us": round(data["latency"]["total_ns"] / 1000, 2),
        "max_hops": data["paths"]["most_hops"],
    }
    assert fabricdesign.review(design(gpus=256, requirements=exact), strict=True).passed
    for key, less in (("budget", 2), ("max_power_kw", 0.02), ("max_latency_us", 0.01), ("max_hops", 1)):
        found = fabricdesign.review(design(gpus=256, requirements=exact | {key: exact[key] - less})).errors
        assert [finding.key for finding in found] == [("requirements", key)]


def test_racks_count_as_failures_unless_left_out():
    findings = fabricdesign.review(design(version=1, requirements={"min_after_failure": "80%"})).findings
    (finding,) = (finding for finding in findings if finding.rule == "required-after-failure")
    assert "failure of a rack" in finding.message


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("min_bisection", ["204.8T", "204800G", "204,800 Gb/s", "204.8 Tbps"]),
        ("min_after_failure", ["87.5%", "87.5 %"]),
        ("budget", ["2.5M", "2,500,000", 2_500_000, 2.5e6, "2.5 million", 2_500_000.2]),
        ("max_latency_us", [6, "6us", "6 \u00b5s", "6\u03bcs"]),
        ("failures", ["link, switch", ["Switches", "links"]]),
    ],
)
def test_spellings_mean_the_same_and_read_back(key, spellings):
    intents = [required(**{"min_after_failure": "1%", key: spelling}) for spelling in spellings]
    assert len({intent.requirements for intent in intents}) == 1
    assert load_spec(json.loads(json.dumps(intents[0].as_data()))).intent.requirements == intents[0].requirements


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"min_bisection": 0.9}, "could be Gb/s, Tb/s or a share"),
        ({"min_bisection": "25TB/s"}, "reads as bytes"),
        ({"min_after_failure": "120%"}, "out of range"),
        ({"budget": "$2M"}, "names a currency"),
        ({"budget": "2.500"}, "decimals or thousands"),
        ({"max_latency_us": "6ms"}, "is not in us"),
        ({"failures": "link"}, "no effect without min_after_failure"),
        ({"failures": "fan"}, "not supported"),
    ],
)
def test_an_unclear_requirement_is_refused(keys, message):
    with pytest.raises(fabricdesign.IntentError, match=message):
        required(**keys)


@pytest.mark.slow
def test_a_waived_error_stays_visible_and_lets_the_bundle_be_written(tmp_path):
    waivers = [{"rule": "Required Hops", "reason": "agreed\nwith \x1b[31mresearch"}]
    intent = intent_file(tmp_path, gpus=256, requirements={"max_hops": 2}, waivers=waivers)
    result = run("build", intent, "-o", tmp_path / "out", "--strict")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "fabric  PASS: 1 waived")
    assert "reason: agreed with [31mresearch" in result.stdout
    (finding,) = json.loads((tmp_path / "out/review.json").read_text())["findings"]
    assert (finding["severity"], finding["waiver"]["severity"]) == ("note", "error")


def test_a_misspelled_waiver_waives_nothing_and_the_stale_rule_cannot_be_waived():
    waivers = [{"rule": rule, "reason": "pilot"} for rule in ("single-swich", "stale-waiver")]
    findings = fabricdesign.review(design(gpus=16, waivers=waivers)).findings
    assert [(f.rule, f.severity) for f in findings] == [
        ("single-switch", "warning"),
        *[("stale-waiver", "warning")] * 2,
    ]
    assert findings[1].fix == "did you mean single-switch?"


@pytest.mark.parametrize("waiver", [{"rule": "mtu"}, {"rule": "mtu", "reason": " "}, "mtu"])
def test_a_waiver_needs_a_reason(waiver):
    with pytest.raises(fabricdesign.IntentError, match=r"waivers\[0\]"):
        load_spec(BASE | {"waivers": [waiver]})
