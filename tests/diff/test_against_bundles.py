"""`diff` against set arithmetic on the files of two bundles."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest
from support import intent_file, run, table

OTHERS = {"frontend": True, "management": True}
PAIRS = {
    "growth": ({"gpus": 64} | OTHERS, {"gpus": 160} | OTHERS),
    "shrinking with breakouts": (
        {"gpus": 136, "server": "mi300x-8gpu-generic", "topology": {"style": "tor"}},
        {"gpus": 40, "server": "mi300x-8gpu-generic", "topology": {"style": "tor"}, "routing": {"asn_start": 65000}},
    ),
    "to trunks and InfiniBand": (
        {"gpus": 32},
        {"gpus": 40, "transport": "infiniband", "cabling": {"structured": "racks"}},
    ),
}
LINK = [
    *("cable", "cable_part", "length_m"),
    *(f"{end}_{name}" for end in "ab" for name in ("rack", "device", "cage", "port", "module")),
]


@pytest.fixture(scope="module", params=PAIRS)
def pair(request, tmp_path_factory):
    old, new = (tmp_path_factory.mktemp("side") / "bundle" for _ in range(2))
    for bundle, keys in zip((old, new), PAIRS[request.param], strict=True):
        run("build", intent_file(bundle.parent, **keys), "-o", bundle, "--force")
    result = run("diff", old, new.parent / "intent.yaml", "--format", "json", "--csv", old.parent / "work.csv")
    assert result.exit_code == 0, result.output
    return SimpleNamespace(old=old, new=new, data=json.loads(result.stdout), work=table(old.parent / "work.csv"))


def rows(bundle, name):
    """Of every network."""
    files = {file.name.removesuffix(f"{name}.csv").rstrip("-") or "gpu": file for file in bundle.glob(f"*{name}.csv")}
    return [row | {"network": network} for network, file in files.items() for row in table(file)]


def links(bundle):
    return {(row["network"], *(row[key] for key in LINK)) for row in rows(bundle, "cables")}


def side(work, which):
    return [(row["network"], *(row[f"{which}_{key}"] for key in LINK)) for row in work if row[f"{which}_cable"]]


@pytest.mark.slow
def test_doing_the_work_on_the_old_links_gives_the_new(pair):
    undone = side(pair.work, "old")
    done = side(pair.work, "new")
    assert (len(set(undone)), len(set(done))) == (len(undone), len(done))
    untouched = links(pair.old) - set(undone)
    assert set(undone) <= links(pair.old)
    assert untouched | set(done) == links(pair.new)
    assert len(untouched) == pair.data["cables"]["untouched_links"] == len(links(pair.new)) - len(done)


def test_a_move_keeps_one_cage_and_a_link_that_is_the_same_needs_a_reason(pair):
    changed = {row["name"] for row in pair.data["devices"]["rows"]}
    for row in pair.work:
        if row["action"] == "move":
            assert all(
                row[f"old_{row['kept_end']}_{key}"] == row[f"new_{row['kept_end']}_{key}"] for key in ("device", "cage")
            )
        if all(row[f"old_{key}"] == row[f"new_{key}"] for key in LINK):
            assert {row["old_a_device"], row["old_b_device"]} & changed or row["action"] == "replace"
    assert Counter(row["action"] for row in pair.work) == +Counter(
        {action: total["links"] for action, total in pair.data["cables"]["totals"].items()}
    )


def stock(lines, column):
    counts = Counter()
    for line in lines:
        counts[line["part"], float(line["length_m"] or 0), line["part_number"] or line["note"]] += int(line[column])
    return +counts


@pytest.mark.parametrize("column", ["quantity", "spares"])
def test_parts_are_one_bill_less_the_other(pair, column):
    old, new = (stock(table(bundle / "bom.csv"), column) for bundle in (pair.old, pair.new))
    assert stock(pair.data["buy"]["lines"], column) == new - old
    assert stock(pair.data["left_over"]["lines"], column) == old - new


def test_buying_less_what_is_left_over_is_the_change_in_cost(pair):
    old, new = (json.loads((bundle / "review.json").read_text())["totals"]["cost"] for bundle in (pair.old, pair.new))
    assert pair.data["buy"]["cost"] - pair.data["left_over"]["cost"] == pytest.approx(new - old)
    assert pair.data["figures"]["cost"] == {"old": old, "new": new, "change": pytest.approx(new - old)}


@pytest.mark.parametrize(
    ("parts", "which", "column", "word"), [("buy", "new", "source", "buy"), ("left_over", "old", "fate", "left over")]
)
def test_the_cable_work_uses_up_exactly_the_listed_parts(pair, parts, which, column, word):
    items = {}
    for whole in pair.work:
        row = {key.removeprefix(f"{which}_"): cell for key, cell in whole.items()}
        if row[f"cable_{column}"] == word:
            items[row["network"], row["cable"]] = row["cable_part"], float(row["length_m"])
        for end in "ab":
            if row[f"{end}_module_{column}"] == word:
                items[row["network"], row[f"{end}_device"], row[f"{end}_cage"]] = row[f"{end}_module"], 0
    listed = Counter()
    for line in pair.data[parts]["lines"]:
        if line["kind"] in ("cable", "module"):
            listed[line["part"], line["length_m"] or 0] += line["quantity"]
    # The fabric manager's links are in no cable work: they take what it frees, and then new parts.
    manager = Counter()
    for row in table(pair.new / "bom.csv"):
        if row["network"] == "fabric-manager" and row["kind"] in ("cable", "module"):
            manager[row["part"], float(row["length_m"] or 0)] += int(row["quantity"])
    work = Counter(items.values())
    if parts == "left_over":
        assert +listed == work - manager
    else:
        assert listed - manager <= work <= +listed


def test_an_old_cable_serves_once_and_only_as_its_own_part_and_length(pair):
    old = {row["cable"]: (row["cable_part"], row["length_m"]) for row in rows(pair.old, "cables")}
    reused = {row["new_cable"]: row for row in pair.work if row["new_cable_from"]}
    assert len({row["new_cable_from"] for row in reused.values()}) == len(reused)
    assert all(old[row["new_cable_from"]] == (row["new_cable_part"], row["new_length_m"]) for row in reused.values())


def addresses(bundle):
    found = {
        (row["network"], row["name"], kind, row[kind])
        for row in rows(bundle, "devices")
        for kind in ("asn", "loopback")
    }
    found |= {
        (row["network"], row[f"{e}_device"], row[f"{e}_port"], row[f"{e}_ip"])
        for row in rows(bundle, "links")
        for e in "ab"
    }
    return {entry for entry in found if entry[-1]}


def test_addresses(pair):
    def listed(which):
        found = pair.data["addresses"]["rows"]
        return {(r["network"], r["device"], r["port"] or r["kind"], str(r[which])) for r in found if r[which]}

    old = addresses(pair.old)
    new = addresses(pair.new)
    assert (listed("old"), listed("new")) == (old - new, new - old)


def test_devices(pair):
    old, new = ({row["name"]: row for row in rows(bundle, "devices")} for bundle in (pair.old, pair.new))
    expected = {
        "added": new.keys() - old.keys(),
        "removed": old.keys() - new.keys(),
        "replaced": {name for name in old.keys() & new.keys() if old[name]["model"] != new[name]["model"]},
        "moved": {name for name in old.keys() & new.keys() if old[name]["rack"] != new[name]["rack"]},
    }
    found = pair.data["devices"]["rows"]
    assert {change: {row["name"] for row in found if change in row["changes"]} for change in expected} == expected


def test_files(pair):
    old, new = (
        {
            file.relative_to(bundle).as_posix(): file.read_bytes()
            for folder in ("configs", "hosts", "telemetry", "exports", "provisioning")
            for file in (bundle / folder).rglob("*")
            if file.is_file()
        }
        for bundle in (pair.old, pair.new)
    )
    assert {change: set(paths) for change, paths in pair.data["files"].items()} == {
        "added": new.keys() - old.keys(),
        "removed": old.keys() - new.keys(),
        "changed": {path for path in old.keys() & new.keys() if old[path] != new[path]},
    }
