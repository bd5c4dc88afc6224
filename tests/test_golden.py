import pytest
from support.golden import BAD_INTENTS, CONFIG_INTENTS, printed_error, rendered_configs, stored_configs

from fabricdesign.nos import configured_nos_names

RENEW = "if the change is meant, run `make golden` and review the diff"


@pytest.mark.parametrize("intent", CONFIG_INTENTS, ids=lambda intent: intent.stem)
def test_configs_are_the_golden_ones(intent):
    rendered = rendered_configs(intent)
    assert {name.split("/")[0] for name in rendered} >= {"leaf001", "spine001"}
    assert rendered == stored_configs(intent), RENEW


@pytest.mark.parametrize("intent", BAD_INTENTS, ids=lambda intent: intent.stem)
def test_error_messages_are_the_golden_ones(intent):
    assert printed_error(intent) == intent.with_suffix(".txt").read_text(encoding="utf-8"), RENEW


def test_every_os_has_golden_configs():
    assert {intent.stem for intent in CONFIG_INTENTS} == set(configured_nos_names())
