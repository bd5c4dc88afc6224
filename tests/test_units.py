from fractions import Fraction

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from fabricdesign import units
from fabricdesign.errors import BadValueError
from fabricdesign.units.numbers import column_mark, read_number

READINGS = [
    (units.parse_count, 1024, [1024, 1024.0, "1,024", "1_024", "1 024", "1'024", "1\u202f024", "+1024"]),
    (units.parse_count, 1024, ["\uff11\uff10\uff12\uff14", "\u201c1024\u201d"]),
    (units.parse_count, 1024, ["1.024e3", "1.024E+03"]),
    (units.parse_speed_gbps, 400, ["4e2"]),
    (units.parse_count, -8, ["-8", "\u22128"]),
    (units.parse_speed_gbps, 400, [400, "400G", "400g", "400 Gb/s", "400Gbps", "400GbE", "400 Gbit/sec", "0.4T"]),
    (units.parse_speed_gbps, 1600, ["1.6T", "1.6 Tb/s", "1,600G"]),
    (units.parse_ratio, 1, [1, "1:1", "1 : 1", "Non-Blocking", "2:2"]),
    (units.parse_ratio, Fraction(3, 2), [1.5, "3:2", "1.5:1", "3 to 2"]),
    (units.parse_ratio, Fraction(1, 2), ["0.5"]),
    (units.parse_ratio, 61, ["61:1"]),
    (units.parse_bytes, 1_500_000, ["1.5MB", "1500KB", "1,500 kB", 1_500_000]),
    (units.parse_bytes, 262_144, ["256KiB"]),
    (units.parse_bytes, 1500, ["1500B"]),
    (units.parse_asn, 4_259_840_010, ["65000.10", "AS4259840010", 4_259_840_010]),
    (units.parse_asn, 65_546, ["1.10"]),  # RFC 5396, section 2
    (units.parse_ranges, ((1, 64),), ["1-64", "1\u201364", "1..64", "1 to 64", ["1-64"]]),
    (units.parse_ranges, ((1, 100), (101, 128)), ["1-100,101-128", "1-100, 101-128", ["1-100", "101-128"]]),
    (units.parse_ranges, ((1, 1), (200, 200)), ["1, 200", [1, 200]]),
]


@pytest.mark.parametrize(("parse", "expected", "spellings"), READINGS)
def test_spellings_give_one_value(parse, expected, spellings):
    assert {str(text): parse(text) for text in spellings} == dict.fromkeys(map(str, spellings), expected)


@pytest.mark.parametrize(
    ("parse", "typed", "said"),
    [
        (units.parse_count, "1.024", "write 1024"),
        (units.parse_count, "16k", "16000 or 16384"),
        (units.parse_count, "10.5", "10 or 11"),
        (units.parse_count, "+-8", "not understood"),
        (units.parse_count, "2\u00b9\u2070", "not understood"),
        (units.parse_count, True, "one value"),
        (units.parse_count, [8], "a list"),
        (units.parse_speed_gbps, "400 GB/s", "bytes"),
        (units.parse_speed_gbps, "50 GB/sec", "bytes"),
        (units.parse_speed_gbps, "1,6T", "write 1.6T"),
        (units.parse_speed_gbps, "400M", "not a speed"),
        (units.parse_speed_gbps, "2x400G", "not a speed"),
        (units.parse_ratio, "1:3", "3:1"),
        (units.parse_ratio, "1,5:1", "1.5:1"),
        (units.parse_ratio, "1:0", "not a ratio"),
        (units.parse_ratio, "3:1:1", "not a ratio"),
        (units.parse_bytes, "150Kb", "not a size in bytes"),
        (units.parse_bytes, "1.500KB", "thousands"),
        (units.parse_bytes, 1500, "1500KB or 1500B"),
        (units.parse_asn, 65000.10, "trailing zero"),
        (units.parse_asn, "1.65536", "65535"),
        (units.parse_ranges, "64-1", "write 1-64"),
        (units.parse_ranges, "0-63", "count from 1"),
        (units.parse_ranges, "1-1,024", "thousands"),
        (units.parse_ranges, "2-100,200-300,1,500", "thousands"),
        (units.parse_ranges, [], "empty"),
    ],
)
def test_doubtful_values_are_refused(parse, typed, said):
    with pytest.raises(BadValueError) as raised:
        parse(typed)
    assert said in f"{raised.value.message} {raised.value.fix}"


@pytest.mark.parametrize("ratio", ["1:1", "3:1", "3:2"])
def test_a_ratio_that_pyyaml_read_in_base_60_is_refused(ratio):
    with pytest.raises(BadValueError) as raised:
        units.parse_ratio(yaml.safe_load(ratio))
    assert f"write '{ratio}'" in raised.value.fix


def test_a_quantity_takes_only_its_own_unit():
    assert units.parse_quantity("40.8 kw", "kW") == units.parse_quantity("4.08e1", "kW") == 40.8
    with pytest.raises(BadValueError, match="not in kW"):
        units.parse_quantity("45000 W", "kW")


@pytest.mark.parametrize("typed", ["4:3", "0.75", "1000001:524288", "3.000000000000000001:1.7"])
def test_a_printed_ratio_reads_back(typed):
    ratio = units.parse_ratio(typed)
    assert units.parse_ratio(units.ratio_text(ratio)) == ratio


@given(st.integers(1, 10**8), st.lists(st.lists(st.integers(1, 9999), min_size=2, max_size=2), min_size=1, max_size=3))
def test_printed_sizes_and_ranges_read_back(size, pairs):
    ranges = tuple(tuple(sorted(pair)) for pair in pairs)
    assert units.parse_bytes(units.bytes_text(size)) == size
    assert units.parse_ranges(units.ranges_text(ranges)) == ranges


@pytest.mark.parametrize("text", ["1250", "1,250", "1 250", "1'250", "1_250", "1,250.00", "1250.0"])
def test_an_intent_and_a_column_with_decimal_points_read_a_number_alike(text):
    mark = column_mark([text, "12.5"])
    assert units.parse_count(text) == units.parse_quantity(text, "kW") == read_number(text, mark) == 1250


@pytest.mark.parametrize("text", ["1,250", "1.250"])
def test_a_cell_with_two_readings_is_refused_with_both(text):
    with pytest.raises(BadValueError, match=r"could be 1\.25 or 1250"):
        read_number(text, column_mark([text, "7"]))


def test_an_exponent_is_read_only_where_it_is_allowed():
    assert read_number("1.25e3", ",", allow_exponent=True) == 1250
    with pytest.raises(BadValueError, match="has an exponent"):
        read_number("1.25e3", ".")
