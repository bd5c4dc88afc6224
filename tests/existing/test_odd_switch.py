"""One switch of three has a line that its peers lack."""

import pytest
from support import DATA
from support.roce_review import context_of, qos_findings, read_bundle, read_text, replaced, serious
from support.switch_configs import configs

from fabricdesign.existing.configs.references import config_slip

NXOS_LEAF = (DATA / "running/nxos-leaf.cfg").read_text(encoding="utf-8")
POLICED = replaced("set qos-group 3", "set qos-group 3\n    police cir 1 gbps")


def nxos_leaves(*edits):
    texts = [edit(NXOS_LEAF) for edit in edits] + [NXOS_LEAF] * (3 - len(edits))
    texts = [replaced(r"^(hostname|switchname) .*", f"hostname leaf{n}")(text) for n, text in enumerate(texts)]
    return texts[0], [read_text(f"leaf{n}", "cfg", text, "nxos") for n, text in enumerate(texts)]


def new_findings(switches):
    def found(among):
        return serious([*qos_findings(among, roce_dscp=26), *config_slip.findings(context_of(among))])

    known = {finding.message for finding in found(nxos_leaves()[1])}
    return [finding for finding in found(switches) if finding.message not in known]


@pytest.mark.parametrize(
    ("edit", "rule", "line"),
    [
        (replaced("mtu 4200", "mtu 1500"), "class-mtu", "mtu 1500"),
        (replaced("remaining percent 60", "remaining percent 30"), "qos-differs", "percent 30"),
        (replaced("remaining percent 60", "remaining percent 0"), "roce-bandwidth", "percent 0"),
        (replaced("percent 60", "percent 60\n    shape min 0 gbps max 1 gbps"), "roce-bandwidth", "shape"),
        (replaced("^interface Ethernet1/1$", "\\g<0>\n  flowcontrol send on"), "link-pause", "flowcontrol"),
        (replaced("24,af31", "24,af31\n  match cos 3"), "config-slip", "match cos 3"),
        (replaced("24,af31", "24,af31\n  match dscp 8"), "config-slip", "match dscp 8"),
        (POLICED, "unread-differs", "police"),
    ],
)
def test_an_nxos_leaf_is_blamed_at_its_line(edit, rule, line):
    text, switches = nxos_leaves(edit)
    [finding] = new_findings(switches)
    assert (finding.rule, finding.severity, tuple(finding.devices)) == (rule, "warning", ("leaf0",))
    assert line in text.splitlines()[int(finding.input_place.rpartition(":")[2]) - 1]


@pytest.mark.parametrize(
    "edits",
    [
        [POLICED] * 2,
        [replaced("mtu 4200", "mtu 2240")] * 3,
        [replaced("match-all ROCE", "match-any ROCE\n  match cos 3")],
        [replaced("^interface Ethernet1/1$", "\\g<0>\n  flowcontrol send on\n  flowcontrol send off")],
    ],
)
def test_what_is_shared_or_harmless_is_no_fault(edits):
    assert new_findings(nxos_leaves(*edits)[1]) == []


@pytest.mark.parametrize(
    ("nos", "file", "edit"),
    [
        ("eos", "startup-config", replaced("^   mtu 9000", "\\g<0>\n   shape rate 10 percent", 1)),
        ("junos", "junos.set", lambda text: text + "set interfaces et-0/0/0:0 ether-options flow-control\n"),
        (
            "cumulus",
            "startup.yaml",
            replaced("^      egress-scheduler:", "      link-pause: {default-global: {rx: enable}}\n\\g<0>"),
        ),
    ],
)
def test_a_line_that_only_one_switch_has_is_a_warning(nos, file, edit):
    bundle = dict(configs(f"{nos}-two-tier"))
    bundle["leaf001"] = {file: edit(bundle["leaf001"][file])}
    [finding] = serious(qos_findings(read_bundle(bundle)))
    assert (finding.rule, tuple(finding.devices)) == ("unread-differs", ("leaf001",))
