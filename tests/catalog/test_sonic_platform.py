"""`catalog --platform`: on small files of our own, and on upstream's where the reference data has them."""

import json
import re

import pytest
import yaml
from support import design, reference, run
from support.output_schemas import schema_errors
from support.switch_configs import rendered, strict_json
from support.validators import yang_errors

from fabricdesign.catalog import builtin_catalog

FACTS = {
    "asic": "Tomahawk 4",
    "cage.form": "qsfp-dd",
    "max_ports": "16",
    "buffer_bytes": "64MB",
    "rack_units": "1U",
    "power_w": "1,250 W",
    "price_usd": "$9,000",
}
FIRST_LANES = [9, 1, 25, 17]
SHARED_POOL = builtin_catalog().switches["z9864f-on"].sonic.shared_pool.model_dump(mode="json", exclude_none=True)


def interfaces(first_port=0, first_index=1):
    """Four cages of eight lanes, and a service port of four."""
    found = {}
    for cage, first_lane in enumerate(FIRST_LANES):
        alias = f"etp{cage + 1}"
        found[f"Ethernet{first_port + 8 * cage}"] = {
            "index": ",".join([str(first_index + cage)] * 8),
            "lanes": ",".join(str(first_lane + lane) for lane in range(8)),
            "breakout_modes": {
                "1x400G[100G]": [alias],
                "2x200G": [alias + letter for letter in "ab"],
                "8x50G": [alias + letter for letter in "abcdefgh"],
                "4x25G(4)": [alias + letter for letter in "abcd"],
                "1x200G(4)+2x100G(4)": [alias + letter for letter in "abc"],
            },
        }
    found[f"Ethernet{first_port + 32}"] = {
        "index": str(first_index + 4),
        "lanes": "33,34,35,36",
        "breakout_modes": {"1x100G": ["etp5"]},
    }
    return found


def platform_file(tmp_path, ports=None, **other_keys):
    folder = tmp_path / "x86_64-acme_4-r0"
    (folder / "Acme-4").mkdir(parents=True)
    (folder / "default_sku").write_text("Acme-4 t1\n")
    ports = interfaces() if ports is None else ports
    shipped = {name: {"default_brkout_mode": "2x200G"} for name in list(ports)[:4]}
    (folder / "Acme-4/hwsku.json").write_text(json.dumps({"interfaces": shipped}))
    data = {"chassis": {"name": "Acme 4"}, "interfaces": ports, **other_keys}
    (folder / "platform.json").write_text(json.dumps(data, indent=1))
    return folder / "platform.json"


def convert(file, *flags, facts=FACTS, name="new"):
    settings = [part for key, value in facts.items() for part in ("--set", f"{key}={value}")]
    return run("catalog", name, "--platform", file, *settings, *flags)


def entry_of(result):
    assert result.exit_code == 0, result.output
    (entry,) = yaml.safe_load(result.stdout)["switches"]
    return entry


def refusal(result):
    assert result.exit_code == 2, result.output
    return " ".join(result.output.split())


def port_table(entry, link_speed):
    entry["sonic"]["shared_pool"] = SHARED_POOL
    made = design(gpus=2, server={"gpus": 1}, link_speed=link_speed, switch="new", catalog={"switches": [entry]})
    config = strict_json(rendered(made)["leaf001"]["config_db.json"])
    return made, config


def test_the_entry_has_what_the_files_and_options_say(tmp_path):
    result = convert(platform_file(tmp_path))
    entry = entry_of(result)
    assert entry["sonic"] == {
        "platform": "x86_64-acme_4-r0",
        "hwsku": "Acme-4",
        "first_lanes": FIRST_LANES,
        "breakouts": ["2x200G", "1x400G[100G]", "8x50G"],
        "aliases": "etp",
        "service_ports": [{"name": "Ethernet32", "lane": 33, "lanes": 4, "gbps": 100, "index": 5, "alias": "etp5"}],
    }
    assert (entry["cages"], entry["cage"]["lanes"], entry["cage"]["lane_gbps"]) == (4, 8, 50)
    assert (entry["power_w"], entry["price_usd"], entry["rack_units"]) == (1250, 9000, 1)
    # Four cages of 8x50G would be 32 ports, and the chip has 16.
    assert entry["modes"] == ["1x400G", "2x200G"]
    for left_out in ("8x50G is left out", "4x25G(4)", "1x200G(4)+2x100G(4)", "sonic.shared_pool"):
        assert left_out in result.stdout.partition("version:")[0]

    (tmp_path / "parts.yaml").write_text(result.stdout)
    assert run("catalog", "new", "--add", tmp_path / "parts.yaml").exit_code == 0
    as_json = json.loads(convert(tmp_path / "x86_64-acme_4-r0/platform.json", "--format", "json").stdout)
    assert as_json["catalog"]["switches"] == [entry]


@pytest.mark.parametrize(("first_port", "first_index"), [(0, 1), (1, 0)])
def test_its_configs_have_the_files_names_lanes_and_indexes(tmp_path, first_port, first_index):
    ports = interfaces(first_port, first_index)
    entry = entry_of(convert(platform_file(tmp_path, ports)))
    entry["modes"] = ["1x400G"]
    made, config = port_table(entry, "400G")
    assert {name: (row["lanes"], row["index"]) for name, row in config["PORT"].items()} == {
        name: (port["lanes"], port["index"].split(",")[0]) for name, port in ports.items()
    }
    assert {port.name for port in made.fabric.ports} >= set(list(ports)[:2])
    assert yang_errors(config) == []


def test_what_the_file_can_not_tell_is_asked_for(tmp_path):
    file = platform_file(tmp_path)
    assert f"does not tell {', '.join(FACTS)} " in refusal(convert(file, facts={}))
    assert "does not tell cage.heatsink" in refusal(convert(file, facts=FACTS | {"cage.form": "OSFP"}))
    assert "does not tell spectrum_generation" in refusal(convert(file, facts=FACTS | {"asic": "Spectrum-3"}))

    alone = file.rename(tmp_path / "platform.json")
    assert re.search("tells sonic.platform.*tells sonic.hwsku", refusal(convert(alone)))
    entry = entry_of(convert(alone, facts=FACTS | {"sonic.platform": "x86_64-acme", "sonic.hwsku": "Acme"}))
    assert "may ship in another breakout" in entry["sonic"]["caveat"]


def test_like_lends_figures_as_unconfirmed_and_never_its_lanes(tmp_path):
    entry = entry_of(convert(platform_file(tmp_path), "--like", "7060dx5-64s", facts={"power_w": "300"}))
    assert (entry["power_w"], entry["price_usd"], entry["cage"]["form"]) == (300, 20000, "QSFP-DD")
    assert {"price_usd", "cage", "buffer_bytes"} <= set(entry["unconfirmed"])
    assert "power_w" not in entry["unconfirmed"]
    assert entry["sonic"]["first_lanes"] == FIRST_LANES
    assert not entry.keys() & {"vendor", "order", "part_number"}


def test_a_sku_that_contradicts_the_platform_is_a_caveat(tmp_path):
    file = platform_file(tmp_path)
    ini = file.parent / "Acme-4/port_config.ini"
    ini.write_text("# name lanes\nEthernet0 9,10,11,12\nEthernet4 13,14,15,16\n")
    assert "caveat" not in entry_of(convert(file))["sonic"]
    ini.write_text("# name lanes\nEthernet0 1,2,3,4\n")
    assert "port_config.ini has other ports or lanes" in entry_of(convert(file))["sonic"]["caveat"]


def test_a_management_switch_gets_a_bank_of_uplinks(tmp_path):
    ports = {
        f"Ethernet{port}": {"index": str(port + 1), "lanes": str(4 * port), "breakout_modes": {"1x1000[100]": ["etp"]}}
        for port in range(2)
    }
    ports["Ethernet2"] = {"index": "3,3,3,3", "lanes": "8,9,10,11", "breakout_modes": {"1x100G": ["etp3"]}}
    entry = entry_of(convert(platform_file(tmp_path, ports), "--like", "sn2201", facts={}))
    assert (entry["cages"], entry["modes"], entry["sonic"]["first_lanes"]) == (2, ["1x1G"], [0, 4, 8])
    assert entry["uplinks"] == {
        "cages": 1,
        "cage": {"form": "QSFP28", "lanes": 4, "lane_gbps": 25},
        "modes": ["1x100G"],
    }


@pytest.mark.parametrize(
    ("port", "fields", "message"),
    [
        ("Ethernet8", {"lanes": "1,2,3,4,5,6,8,7"}, r"json:\d+:\d+: interfaces.Ethernet8.lanes: are not consecutive"),
        ("Ethernet8", {"lanes": "1-8"}, "Ethernet8.lanes: expected numbers"),
        ("Ethernet8", {"lanes": "1,2,3"}, "has 3 lanes"),
        ("Ethernet8", {"lanes": "5,6,7,8,9,10,11,12"}, "cage 1 starts at lane 9, but cage 2 has lanes 5 to 12"),
        ("Ethernet8", {"lanes": "1,2,3,4"}, "mixes cages of 8 and 4 lanes"),
        ("Ethernet8", {"index": "7"}, "Ethernet8.index: is 7;.* would write 2"),
        ("Ethernet8", {"index": "2,3"}, "names several transceivers"),
        ("Ethernet8", {"index": None}, "Ethernet8.index: is missing"),
        ("Ethernet8", {"breakout_modes": "1x400G,2x200G"}, "does not list modes with their aliases"),
        ("Ethernet8", {"breakout_modes": {"1x100G(4)": ["etp2"]}}, "no mode that every cage has"),
        ("Ethernet8", None, "interfaces.Ethernet16: .* would call this one Ethernet8"),
        ("Eth1/1", {}, "is not named like Ethernet0"),
    ],
)
def test_a_file_that_our_configs_would_get_wrong_is_refused(tmp_path, port, fields, message):
    ports = interfaces()
    if fields is None:
        del ports[port]
    else:
        ports[port] = ports.get(port, {}) | fields
    assert re.search(message, refusal(convert(platform_file(tmp_path, ports))))


@pytest.mark.parametrize(
    ("ports", "keys", "message"), [({}, {}, "lists no ports"), (None, {"DPUS": {"dpu0": {}}}, "lead to DPUs")]
)
def test_other_kinds_of_platform_are_refused(tmp_path, ports, keys, message):
    assert message in refusal(convert(platform_file(tmp_path, ports, **keys)))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--like", "sn5600"], "have 8 lanes of 100G, and this switch's 8 of 50G"),
        (["--like", "qm9700"], "no fixed Ethernet switch"),
        (["--like", "sn470"], "did you mean sn4700"),
        (["--set", "cages=2"], "would replace what platform.json says"),
        (["--set", "id=other"], "give the id as the argument"),
        (["--set", "cooling"], "is not key=value"),
        (["--set", "cooling=ice"], "--set cooling:"),
        (["--set", "colling=air"], "--set colling: .*did you mean cooling"),
        (["--set", "asic.name=x"], "asic has no keys"),
        (["--set", "power_w=1"], "--set power_w is given twice"),
        (["--set", "sonic.hwsku=../other"], "--set sonic.hwsku: .*can't be used in file names"),
    ],
)
def test_a_wrong_option_is_refused(tmp_path, flags, message):
    assert re.search(message, refusal(convert(platform_file(tmp_path), *flags)))


def test_the_id_must_be_new_and_the_options_need_a_file(tmp_path):
    assert "sn4700 is in the catalog already" in refusal(convert(platform_file(tmp_path), name="sn4700"))
    assert "add --platform" in refusal(run("catalog", "new", "--like", "sn4700"))


@pytest.mark.parametrize("switch", ["sn5600", "sn4700", "7060x6-64pe"])
def test_upstreams_file_gives_our_shipped_entry(switch):
    ours = builtin_catalog().switches[switch]
    file = reference(f"nos/sonic/data/platforms/{ours.sonic.platform}/platform.json")
    entry = entry_of(convert(file, "--like", switch, facts={"sonic.hwsku": ours.sonic.hwsku}))
    sonic = entry["sonic"]
    assert (entry["cages"], tuple(sonic["first_lanes"])) == (ours.cages, ours.sonic.first_lanes)
    assert (sonic["breakouts"][0], sonic["aliases"]) == (ours.sonic.breakouts[0], ours.sonic.aliases)
    assert [(port["name"], port["lane"], port["gbps"]) for port in sonic.get("service_ports", ())] == [
        (port.name, port.lane, port.gbps) for port in ours.sonic.service_ports
    ]


def test_a_platform_that_we_do_not_ship_gets_the_ports_of_its_own_port_config():
    folder = reference("nos/sonic/data/platforms/x86_64-nokia_ixr7220_h4-r0")
    result = convert(folder / "platform.json", "--like", "7060dx5-64s", facts={"sonic.hwsku": "Nokia-IXR7220-H4-64D"})
    _, config = port_table(entry_of(result), "400G")
    rows = [line.split() for line in (folder / "Nokia-IXR7220-H4-64D/port_config.ini").read_text().splitlines()[1:]]
    assert {name: [row["lanes"], row["alias"], row["index"]] for name, row in config["PORT"].items()} == {
        row[0]: row[1:4] for row in rows if row
    }
    assert yang_errors(config) == []


@pytest.mark.parametrize(
    ("profile", "expected"),
    [(None, None), ("A=1", 64), ("A=1\nSAI_NUM_ECMP_MEMBERS=128\n", 128)],
)
def test_a_broadcom_skus_widest_ecmp_comes_from_its_sai_profile(tmp_path, profile, expected):
    file = platform_file(tmp_path)
    if profile:
        (file.parent / "Acme-4/sai.profile").write_text(profile)
    assert entry_of(convert(file, facts=FACTS | {"asic": "Tomahawk 4"}))["sonic"].get("max_ecmp") == expected


def test_the_json_fits_its_schema(tmp_path):
    result = convert(platform_file(tmp_path), "--format", "json")
    assert schema_errors("catalog --platform", json.loads(result.stdout)) == []
