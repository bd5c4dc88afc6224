"""The catalog's ordering numbers against the reference file, and in users' catalogs."""

from functools import cache

import pytest
from support import design, parse_yaml, reference

from fabricdesign.catalog import builtin_catalog
from fabricdesign.catalog.catalog import KINDS
from fabricdesign.catalog.part_numbers import PartIndex
from fabricdesign.catalog.variants import is_family, variants_on_sale
from fabricdesign.errors import InputError

CATALOG = builtin_catalog()
INDEX = PartIndex(CATALOG)
PARTS = [part for kind in KINDS for part in CATALOG.parts(kind).values()]
DIRECTIONS = {"front-to-rear": "c2p", "rear-to-front": "p2c", "c2p": "c2p", "p2c": "p2c", None: None}


@cache
def theirs(section):
    entries = parse_yaml(reference("hardware/order-numbers.yaml").read_text())[section]
    return [entry for entry in entries if entry["ours"]]


def match(number, part_id):
    (found,) = (found for found in INDEX.by_number(number) if found.part.id == part_id)
    return found


def test_switches_have_the_numbers_and_airflow_of_the_reference():
    for entry in theirs("switches"):
        for their in entry.get("order", ()):
            for number in filter(None, (their.get("number"), their.get("legacy"))):
                variant = match(number, entry["ours"]).variant
                assert (variant.airflow if variant else None) == DIRECTIONS[their.get("airflow")], number
                if their.get("airflow") and "airflow" in entry.get("inferred", ()):
                    assert "airflow" in variant.unconfirmed, number
                if "supply" in their:
                    assert variant.supply == their["supply"]


def test_transceivers_and_their_ethernet_only_twins_are_told_apart():
    for entry in theirs("modules"):
        for number in filter(None, (entry["number"], entry.get("legacy"))):
            assert not match(number, entry["ours"]).ethernet_only
        for number in entry.get("ethernet_only_twin", ()):
            assert match(number, entry["ours"]).ethernet_only
        assert CATALOG.modules[entry["ours"]].status == entry.get("status", "active")


def test_nics_and_cables_have_the_numbers_of_the_reference():
    for entry in theirs("nics"):
        assert all(match(number, entry["ours"]) for number in entry["order"])
    for entry in theirs("cables"):
        for length_m, number in entry.get("by_length_m", {}).items():
            assert match(number, entry["ours"]).length_m == length_m


def test_a_cables_number_spells_its_length():
    """NVIDIA ends a number in the meters, with an A for a half."""
    for cable in (*CATALOG.assemblies.values(), *CATALOG.cords.values()):
        for variant in cable.order:
            if "980-" in (variant.number or "") and "length_m" not in variant.unconfirmed:
                assert float(variant.number[-3:].replace("A", ".5")) == variant.length_m, variant.number


def test_an_ethernet_only_twin_is_never_bought():
    assert not [variant for part in PARTS for variant in variants_on_sale(part) if variant.ethernet_only]


@pytest.mark.parametrize("number", ["MFP7E30-Nxxx", "MFS1S00-HxxxV", "MFA7U10-H0xx", "C-D800-D800-xM", "ACME-NXXX"])
def test_a_number_with_a_placeholder_is_a_family(number):
    assert is_family(number)


@pytest.mark.parametrize("number", ["MMS4X00-NM", "2 x MFP7E10-N003", "ACME-2x400G", "Flex-1", "Maxx", "MMS4A00-XM"])
def test_another_x_makes_no_family(number):
    assert not is_family(number)


def number_of(part_id, **keys):
    (number,) = {line.part_number for line in design(gpus=16, **keys).bom if line.part == part_id}
    return number


def test_a_users_own_number_counts_before_ours():
    assert number_of("sn5600", catalog={"switches": [{"id": "sn5600", "part_number": "ACME-1"}]}) == "ACME-1"
    modules = [{"id": "osfp-800g-2vr4-ihs", "other_numbers": {"Juniper": "ACME-2"}}]
    assert number_of("osfp-800g-2vr4-ihs", switch="qfx5240-64od", catalog={"modules": modules}) == "ACME-2"
    cords = [{"id": "mpo12-mm", "lengths_m": [30], "part_numbers": {30: "ACME-3"}}]
    assert number_of("mpo12-mm", catalog={"cords": cords}, cabling={"fiber": "multi-mode"}) == "ACME-3"


@pytest.mark.slow
def test_like_copies_no_number_and_no_status():
    parts = {"switches": [{"id": "mine", "like": "sn5600"}], "modules": [{"id": "optic", "like": "osfp-800g-2vr4-ihs"}]}
    catalog = design(gpus=16, catalog=parts).spec.catalog
    assert variants_on_sale(catalog.switches["mine"]) == variants_on_sale(catalog.modules["optic"]) == []
    assert catalog.switches["mine"].status == "active"


@pytest.mark.parametrize(
    ("kind", "entry", "text"),
    [
        ("switches", {"id": "sn5600", "order": [{"airflow": "c2p"}]}, "has no number"),
        ("switches", {"id": "sn5600", "order": [{"number": "=1+1"}]}, "formula"),
        ("switches", {"id": "sn5600", "order": [{"number": "A", "airflow": "up"}]}, "write c2p"),
        ("switches", {"id": "sn5600", "status": "gone"}, "end of life"),
        ("cords", {"id": "mpo12-mm", "order": [{"number": "A"}]}, "length_m: 3"),
        ("modules", {"id": "osfp-800g-dr4-rhs", "documented_nics": ["cx8-c818"]}, "cx8-c8180"),
    ],
)
def test_a_bad_variant_is_refused_with_its_fix(kind, entry, text):
    with pytest.raises(InputError, match=text):
        design(gpus=16, catalog={kind: [entry]})


def test_an_ethernet_only_twins_price_is_not_the_parts(tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("part,price\n980-9I510-F4NS00,500\n980-9I510-00NS00,700\n")
    built = design(gpus=16, cabling={"fiber": "multi-mode"}, prices={"file": str(file)})
    assert {line.unit_price for line in built.bom if line.part_number == "MMA4Z00-NS"} == {700}
    assert "Ethernet-only" in built.intent.prices.notes[0]
