"""`lossless.nic_model` and the other keys on congestion, from the intent to a bundle and back."""

import json

import pytest
from support import BASE, intent_file, run

from fabricdesign import IntentError
from fabricdesign.catalog.nic_models import NicModel, builtin_nic_models, compared_nic_models
from fabricdesign.intent import load_spec
from fabricdesign.intent.schema.nic_model import NIC_MODELS, NicParameters
from fabricdesign.model.congestion import stated_nic_model

SMALL = {"gpus": 2, "server": {"gpus": 1}}


def spec_of(**lossless):
    return load_spec(BASE | SMALL | {"lossless": lossless})


def test_the_schema_has_the_names_and_the_parameters_of_the_data():
    assert tuple(builtin_nic_models()) == NIC_MODELS
    assert set(NicModel.model_fields) - set(NicParameters.model_fields) == {"id", "description", "sources", "compared"}


def test_stated_parameters_replace_nvidias_under_another_name():
    stated = {"alpha_gain": "1/256", "increase_period_us": "55us", "fast_recovery_steps": 0, "clamps_target": "yes"}
    model = stated_nic_model(spec_of(nic_model=stated).intent.lossless)
    assert (model.alpha_gain, model.increase_period_us, model.fast_recovery_steps) == (0.00390625, 55, 0)
    assert (model.clamps_target, model.additive_increase_mbps, model.decrease_period_us) == (True, 5, 4)
    assert model.id not in builtin_nic_models() and not model.sources
    assert builtin_nic_models()["nvidia"] in compared_nic_models(model)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("alpha_gain", gain) for gain in (1019, 0, "1/0", "nan", "fast", [1])),
        ("alpha_period_us", 0),
        ("increase_period_us", "3ms"),
        ("min_rate_mbps", 1_000_000),
        ("id", "nvidia"),
    ],
)
def test_a_bad_parameter_is_refused_at_its_key(name, value):
    with pytest.raises(IntentError) as raised:
        spec_of(nic_model={name: value})
    assert [problem.key for problem in raised.value.problems] == [("lossless", "nic_model", name)]


@pytest.mark.parametrize(("nic_model", "notices"), [("nvidia", 0), ("paper", 1), ({"min_rate_mbps": 1}, 1)])
def test_a_chosen_model_gets_a_notice_with_pfc_alone(nic_model, notices):
    keys = [notice.key for notice in spec_of(congestion_control="none", nic_model=nic_model).notices]
    assert keys.count(("lossless", "nic_model")) == notices


@pytest.mark.parametrize("lossless", [{"congestion_control": "none"}, {"nic_model": "paper"}, {"window": "1MiB"}])
def test_infiniband_takes_them_only_for_a_front_end(lossless):
    intent = BASE | {"gpus": 8, "transport": "infiniband", "lossless": lossless}
    with pytest.raises(IntentError, match="Ethernet"):
        load_spec(intent)
    assert load_spec(intent | {"frontend": {}}).intent.lossless == spec_of(**lossless).intent.lossless


@pytest.mark.slow
def test_the_keys_survive_a_bundle_and_a_baseline_and_show_in_a_diff(tmp_path):
    lossless = {"congestion_control": "none", "nic_model": {"alpha_gain": "1/300"}, "window": "512KiB"}
    bundle = tmp_path / "bundle"
    assert run("build", intent_file(tmp_path, **SMALL, lossless=lossless), "-o", bundle).exit_code == 0
    inheriting = load_spec(BASE | SMALL | {"baseline": bundle})
    assert inheriting.intent.lossless == spec_of(**lossless).intent.lossless

    back = intent_file(tmp_path, **SMALL, baseline="bundle", lossless={"congestion_control": "dcqcn"})
    changed = json.loads(run("diff", bundle, back, "--format", "json").stdout)["files"]["changed"]
    assert {"hosts/qos-gpu.txt", "hosts/accept.sh", "configs/leaf001/config_db.json"} <= set(changed)


def test_the_catalog_shows_each_model_with_its_sources():
    models = json.loads(run("catalog", "nic-models", "--format", "json").stdout)["nic_models"]
    assert tuple(model["id"] for model in models) == NIC_MODELS and all(model["sources"] for model in models)
    assert "dcqcn-cc-parameters" in run("catalog", "nvidia").stdout
    assert "hpcc400win" in run("catalog").stdout
