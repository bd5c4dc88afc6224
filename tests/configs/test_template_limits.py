"""A user's template that would never end, or fill the memory or the disk, is refused. An honest one is not."""

import tracemalloc
from functools import cache

import pytest
from jinja2 import DictLoader, Environment
from support import design, intent_file, run

from fabricdesign import IntentError
from fabricdesign.configs import template_budget
from fabricdesign.configs.platform import config_support
from fabricdesign.configs.switch_files import config_texts, configured_views, switch_variables
from fabricdesign.configs.user_templates import UserTemplates, replaceable_names
from fabricdesign.intent.templates import UserTemplate
from fabricdesign.resources import shipped_folder, template_options

SYSTEMS = {"sonic": "sn5600", "cumulus": "sn5600", "eos": "7060x6-64pe", "junos": "qfx5240-64od", "frr": "sn5600"}
SWITCHES_OF_131072_GPUS = 5120
"""2,048 leaves, 2,048 spines and 1,024 cores, of 128 ports each."""
LONG = "runs too long: the limit is 1,000,000 steps"
MUCH = "prints too much: the limit is 10,000,000 characters"
LARGE = "a value is too large: the limit is 10,000,000 characters"
NUMBER = "a number is too large: the limit is 4,096 bits"
PRELUDE = "{% set ns = namespace(text='ab', list=[1], pair=(1,), a=1, b=1, number=3) %}{% set big = 'a\\n' * 50000 %}"


@cache
def full_leaf(nos="frr"):
    built = design(gpus=512, nos=nos, switch=SYSTEMS[nos])
    (leaf,) = configured_views(built, ["leaf001"])
    assert len(leaf.ports) == 128
    return leaf


def user_templates(texts, switches=1):
    return UserTemplates({name: UserTemplate(text, file=name) for name, text in texts.items()}, switches)


def render(text, switches=1, **others):
    templates = user_templates({"frr/extra.j2": text, **others}, switches)
    return templates.render_template("frr/extra.j2", switch_variables(full_leaf()), "leaf001")


def loop(body, times=100_000):
    return f"{{% for i in range({times}) %}}{body}{{% endfor %}}"


def doubling(assignment):
    return loop(f"{{% set ns.{assignment} %}}", 60)


@pytest.fixture
def fewer_steps(monkeypatch):
    """Reach the limit on steps ten times as soon."""
    monkeypatch.setattr(template_budget, "MAX_STEPS", 1_000_000)


@pytest.mark.parametrize(
    "text",
    [
        loop(loop("")),
        loop("{% for j in range(100000) if false %}{% endfor %}"),
        "{% for p in switch.ports %}" * 6 + "{% endfor %}" * 6,
        "{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
        "{% for n in [60] recursive %}{% if n %}{{ loop([n - 1, n - 1]) }}{% endif %}{% endfor %}",
        "{% macro m() %}" + loop("{{ caller() }}") + "{% endmacro %}" + loop("{% call m() %}{% endcall %}"),
        loop("{% set x = range(100000) | sum %}"),
        loop("{% set x = big.upper() %}"),
        loop("{% set x = big[1:] %}"),
        loop("{% if 'b' in big %}{% endif %}"),
        loop("{% if 'b' is in big %}{% endif %}"),
        loop("{% set ns.text = ns.text ~ 'more' %}"),
        loop("{% set ns.list = ns.list + [i] %}"),
        "{{ ([[1]] * 100000) | sum(start=[]) }}",
        "{{ ('a' * 1000000) | wordwrap(1) }}",
        "{{ range(100000) | map('center', 100000) | join }}",
        "{{ range(100000) | map(attribute='absent', default=big) | sort }}",
    ],
)
@pytest.mark.usefixtures("fewer_steps")
def test_endless_work_is_refused_at_its_line(text):
    with pytest.raises(IntentError, match=LONG) as raised:
        render(f"{PRELUDE}\n{text}")
    assert raised.value.problems[0].position.line == 2


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("text", "said"),
    [
        (loop("{{ big }}"), MUCH),
        (loop("x" * 1000), MUCH),
        (loop("{{ switch }}"), MUCH),
        (loop("{% filter center(100000) %}{% endfilter %}"), MUCH),
        ("{% set x %}" + loop("{{ big }}") + "{% endset %}", MUCH),
        ("{% macro m() %}" + loop("{{ big }}") + "{% endmacro %}{% set x = m() %}", MUCH),
        (doubling("text = ns.text ~ ns.text"), LARGE),
        (doubling("text = ns.text + ns.text"), LARGE),
        (doubling("text = ns.text * 2"), LARGE),
        (doubling("text = '%s%s' % (ns.text, ns.text)"), LARGE),
        (doubling("text = ns.text | replace('a', 'aa')"), LARGE),
        (loop("{% set ns.list = ns.list + ns.list + [big] %}"), LARGE),
        (doubling("list = [ns.list, ns.list]") + "{{ ns.list }}", LARGE),
        (doubling("pair = (ns.pair, ns.pair)") + "{{ {ns.pair: 1} | length }}", LARGE),
        (doubling("a = [ns.a, ns.a]") + doubling("b = [ns.b, ns.b]") + "{{ ns.a == ns.b }}", LARGE),
        (doubling("number = ns.number * ns.number"), NUMBER),
        ("{{ 9 ** (9 ** 9) }}", NUMBER),
        ("{{ 1.5 | round(1000000000, 'ceil') }}", NUMBER),
        ("{{ 'a' * 10 ** 10 }}", LARGE),
        ("{{ 10 ** 10 * [1] }}", LARGE),
        ("{{ [switch] * 100000 }}", LARGE),
        ("{{ '%9999999999d' % 1 }}", LARGE),
        ("{{ '%.*f' % (2000000000, 1) }}", LARGE),
        ("{{ ('%(a)s' * 100000) % {'a': big} }}", LARGE),
        ("{{ '%9999999999s' | format(1) }}", LARGE),
        ("{{ '{:9999999999}'.format(1) }}", LARGE),
        ("{{ '{:{}}'.format(1, '9999999999') }}", LARGE),
        ("{{ '{a:>{b}}'.format_map({'a': 1, 'b': 10 ** 10}) }}", LARGE),
        ("{{ ('{0}' * 100000).format(big) }}", LARGE),
        ("{{ 'a' | center(9999999999) }}", LARGE),
        ("{{ 'a' | center(width=9999999999) }}", LARGE),
        ("{{ ['a'] | map('center', 9999999999) | first }}", LARGE),
        ("{{ big | indent(100000) }}", LARGE),
        ("{{ big | indent(big) }}", LARGE),
        ("{{ range(100000) | join(big) }}", LARGE),
        ("{{ big | replace('', big) }}", LARGE),
        ("{{ big | replace(old='a', new=big) }}", LARGE),
        ("{{ big | wordwrap(1, wrapstring=big) }}", LARGE),
        ("{{ big | urlize(target=big) }}", LARGE),
        ("{{ [1] | batch(9999999999, 0) | list }}", LARGE),
        ("{{ [1] | slice(9999999999) | list }}", LARGE),
        ("{{ [1] | tojson(indent=9999999999) }}", LARGE),
        *((f"{{{{ 'a'.{method}(9999999999) }}}}", LARGE) for method in ("center", "ljust", "rjust", "zfill")),
        ("{{ '\\t'.expandtabs(2000000000) }}", LARGE),
        ("{{ big.replace('a', big) }}", LARGE),
        ("{{ big.join(range(2000) | map('string')) }}", LARGE),
        ("{{ big.translate({97: big}) }}", LARGE),
        ("{{ (1).to_bytes(9999999999, 'big') }}", LARGE),
    ],
    ids=lambda value: value[:70],
)
def test_huge_output_or_a_huge_value_is_refused_before_it_fills_the_memory(text, said):
    full_leaf()
    tracemalloc.start()
    try:
        with pytest.raises(IntentError, match=said) as raised:
            render(f"{PRELUDE}\n{text}")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert raised.value.problems[0].position.line == 2
    assert peak_bytes < 100_000_000


@pytest.mark.usefixtures("fewer_steps")
def test_a_template_that_includes_itself_twice_is_refused():
    twice = "{% include 'frr/extra.j2' %}" * 2
    with pytest.raises(IntentError, match=LONG):
        render("{% set depth = (depth | default(0)) + 1 %}{% if depth < 60 %}" + twice + "{% endif %}")


def test_what_an_included_template_of_ours_prints_counts_too(monkeypatch):
    monkeypatch.setattr(template_budget, "MAX_PRINTED_CHARACTERS", 100_000)
    with pytest.raises(IntentError, match="prints too much"):
        render("{% set x %}" + loop("{% include 'shipped/frr/frr.conf.j2' %}") + "{% endset %}")


def test_a_namespace_does_not_print_what_it_holds():
    assert render(PRELUDE + doubling("list = [ns.list, ns.list]") + "{{ ns }}") == "<Namespace>\n"


def test_too_many_nested_loops_are_an_input_error():
    with pytest.raises(IntentError, match="nested too deeply"):
        render("{% for i in [1] %}" * 25 + "{% endfor %}" * 25)


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("text", "limit"),
    [(loop("x" * 99 + "\n", 20_000), "1,319,062 characters"), (loop(loop("", 1000), 1000), "2,599,062 steps")],
    ids=["characters", "steps"],
)
def test_many_switches_share_a_total(text, limit):
    # 200,000,000 / 5,120 is 39,062, and 128 ports add 10,000 characters or 20,000 steps each.
    render(text, switches=10)
    with pytest.raises(IntentError, match=f"{limit}, this switch's part of the total for 5,120 switches"):
        render(text, switches=SWITCHES_OF_131072_GPUS)


def test_the_error_names_the_template_that_was_included():
    with pytest.raises(IntentError) as raised:
        render("{% include 'frr/acl.j2' %}", **{"frr/acl.j2": "a\nb\n" + loop("x" * 1000)})
    assert (raised.value.problems[0].file, raised.value.problems[0].position.line) == ("frr/acl.j2", 3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "said"), [("x" * 200, "prints too much"), (loop(""), "runs too long")], ids=["prints", "loops"]
)
def test_a_limit_on_a_later_switch_exits_2_and_keeps_the_earlier_bundle(tmp_path, body, said):
    keys = {"gpus": 256, "nos": "frr"}
    assert run("build", intent_file(tmp_path, **keys), "-o", tmp_path / "out").exit_code == 0
    templates = {"frr/extra.j2": "{% if switch.hostname == 'leaf002' %}\n" + loop(body) + "{% endif %}"}
    intent = intent_file(tmp_path, **keys, configs={"templates": templates})
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    result = run("build", intent, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert f"line 2: for leaf002, the template {said}: the limit is 10,000,000" in result.stderr
    assert "frr/extra.j2" in result.stderr and "fix: " in result.stderr
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


@pytest.mark.slow
@pytest.mark.parametrize("nos", SYSTEMS)
def test_copies_of_all_our_templates_print_the_same_in_a_fifth_of_the_limits_at_131072_gpus(nos, monkeypatch):
    for limit in ("SHARED_TOTAL", "STEPS_PER_PORT", "CHARACTERS_PER_PORT"):
        monkeypatch.setattr(template_budget, limit, getattr(template_budget, limit) // 5)
    texts = {name: (shipped_folder("templates") / name).read_text(encoding="utf-8") for name in replaceable_names()}
    leaf = full_leaf(nos)
    variables = switch_variables(leaf)
    copied = config_texts(leaf, variables, user_templates(texts, SWITCHES_OF_131072_GPUS))
    assert copied == config_texts(leaf, variables, None)
    assert copied.keys() == config_support(nos).files.keys()


HONEST = [
    "{% for a in switch.ports %}{% for b in switch.ports if b.name == a.name %}{{ b.name }}\n{% endfor %}{% endfor %}",
    "{% for p in switch.ports %}{{ switch.ports | selectattr('mtu', 'eq', p.mtu) | list | length }}{% endfor %}",
    "{% set ns = namespace(all=[], text='') %}{% for p in switch.ports %}{% set ns.all = ns.all + [p] %}"
    "{% set ns.text = ns.text ~ p.name %}{% endfor %}{{ ns.all | join(',', 'name') }}{{ ns.text | wordwrap(40) }}",
    "{{ switch.ports | join(attribute='name') }}{{ switch.ports | map(attribute='name') | batch(5, '-') | list }}",
    "{{ '%*d %-9s %.2f%%' % (12, 4200000000, 'a', 1.5) }} {{ '{:<{}} {s.asn}'.format(4200000000, 12, s=switch) }}",
    "{{ '%(a)5s' | format(a=1) }}{{ 'a\\nb' | indent(2, true) | center(9) }}{{ {'a': [1]} | tojson(indent=2) }}",
    "{% for mtu, ports in switch.ports | groupby('mtu') %}{{ mtu }}{{ ports[:2] | length }}"
    "{{ loop.cycle(1, 2) }}{% endfor %}",
    "{% macro m(a, b=2) %}{{ a + b }}{{ caller(3) }}{{ varargs }}{% endmacro %}{% call(c) m(1) %}"
    "{{ c ** 2 }}{% endcall %}",
    "{% set x = 1 %}{% for y in [2] %}{% include 'frr/part.j2' %}{% else %}none{% endfor %}"
    "{% include 'no' ignore missing %}",
    "{% extends 'frr/base.j2' %}{% block b %}child {{ super() }}{% endblock %}",
    "{% from 'frr/base.j2' import m %}{{ m() }}{% filter upper %}a{% endfilter %}"
    "{% set s | trim %} b {% endset %}{{ s }}",
    "{% autoescape true %}<{{ '<' ~ '&' }}{{ ['<', '>'] | join('&') }}{% endautoescape %}",
    "{{ 1 < 2 < 3 }}{{ 'a' not in {'a': 1} }}{{ [[1], [2]] | sum(start=[]) }}"
    "{{ ','.join(['a', 'b'] | reverse) }}{{ 1 if false }}",
    "{% for vlan in range(1, 4095) %}vlan {{ vlan }}\n name tenant-{{ '%04d' | format(vlan) }}\n{% endfor %}",
]
PARTS = {
    "frr/part.j2": "{{ x }}{{ y }}{{ switch.hostname }}\n",
    "frr/base.j2": "{% macro m() %}macro{% endmacro %}[{% block b %}base{% endblock %}]\n",
}


@pytest.mark.parametrize("text", HONEST, ids=range(len(HONEST)))
def test_an_honest_template_prints_what_plain_jinja_prints_at_131072_gpus(text):
    plain = Environment(loader=DictLoader(PARTS), **template_options()).from_string(text + "\n")
    used = {name: part for name, part in PARTS.items() if name in text}
    assert render(text, SWITCHES_OF_131072_GPUS, **used) == plain.render(switch_variables(full_leaf()))
