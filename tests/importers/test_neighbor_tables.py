import pytest
from support import reference
from support.cabling_samples import BOTH, EOS, JUNOS, MAC, NXOS, TABLES, cables, notes

from fabricdesign.cli.import_options import import_options
from fabricdesign.errors import InputError
from fabricdesign.importers import read_discovered_topology


@pytest.mark.parametrize("name", TABLES)
def test_every_format_gives_the_same_cables_and_says_where_the_name_is_from(discover, name):
    found = discover(TABLES[name])
    assert (cables(found), found.collected, found.protocol) == (BOTH, {"leaf1"}, "ethernet")
    assert [note.message for note in found.notes] == [
        "this table does not name its own device, which is taken from the file's name: leaf1"
    ]
    assert len({link.place for link in found.links}) == 2


@pytest.mark.parametrize("name", TABLES)
def test_a_prompt_names_the_device(discover, name):
    found = discover({"x.log": f"leaf1#show lldp neighbors\n{TABLES[name]}\nleaf1#\n"})
    assert (cables(found), found.collected, found.notes) == (BOTH, {"leaf1"}, ())


@pytest.mark.parametrize(
    "prompt",
    [
        "admin@leaf1> show lldp neighbors | no-more",
        "cumulus@leaf1:mgmt:~$ sudo lldpctl -f json0",
        "[root@leaf1 ~]# lldpcli show neighbors",
        "me@laptop:~$ ssh -l admin leaf1 show lldp neighbors",
        "leaf1(config)# sh lldp nei",
        "leaf1 | CHANGED | rc=0 >>",
    ],
)
def test_prompts(discover, prompt):
    assert discover({"x.log": f"{prompt}\n{TABLES['eos']}"}).collected == {"leaf1"}


@pytest.mark.parametrize(
    "file", ["leaf1-show-lldp-neighbors.json", "lldp_leaf1.txt", "leaf1/lldp.json", "leaf1.a.com.txt"]
)
def test_file_names(discover, file):
    assert discover({file: TABLES["eos"]}).collected == {"leaf1"}


def test_the_option_names_the_device(discover):
    files = {"a.txt": TABLES["eos"], "b.txt": EOS}
    assert discover(files, devices=import_options(["a.txt=leaf9"]).devices).collected == {"leaf9", "b"}
    with pytest.raises(InputError, match="device of 2 tables"):
        discover(files, devices={"": "leaf9"})
    with pytest.raises(InputError, match="not among the files"):
        discover(files, devices={"c.txt": "leaf9"})


@pytest.mark.parametrize(
    "text",
    [
        f"leaf1#show lldp neighbors | include spine\n{TABLES['eos']}",
        f"leaf1#show lldp neighbors Et1/1\n{TABLES['eos']}",
        TABLES["eos"] + "Et3   spi",
        TABLES["nxos"].replace(": 2", ": 3"),
        TABLES["nxos"].partition("Total")[0],
        TABLES["eos detail"].replace("detected 1", "detected 2"),
    ],
)
def test_part_of_a_table_does_not_make_links_missing(discover, text):
    found = discover(text)
    assert (cables(found), found.collected) == (BOTH, set())
    assert "not collected" in notes(found)


def test_junos_port_info_may_be_a_description_and_the_name_absent(discover):
    rows = [("et-0/0/0.0", "et-0/0/5", "spine1"), ("et-0/0/1", "to leaf1 port 1", "spine2"), ("et-0/0/2", "eth0", "")]
    text = "".join(f"{local:19}{'-':20}{MAC[:-1] + local[7]:20}{info:19}{name}\n" for local, info, name in rows)
    found = discover(JUNOS + text + "\n{master:0}\n")
    assert cables(found) == [
        "02:00:00:00:00:02:eth0 leaf1:et-0/0/2",
        "leaf1:et-0/0/0 spine1:et-0/0/5",
        "leaf1:et-0/0/1 spine2:",
    ]
    assert (found.unnamed, found.collected) == ({"02:00:00:00:00:02"}, {"leaf1"})


def test_neighbors_with_a_default_name_are_not_one_device(discover):
    found = discover(EOS + "Et1  localhost  eth0  120\nEt2  localhost  eth0  120\n")
    assert len(found.unnamed) == 2


def test_a_cut_name_is_completed_by_the_device_that_faces_it(discover):
    long = "hall1-row2-rack3-spine"
    found = discover(
        {
            "leaf1.txt": f"{NXOS}{long[:20]}Eth1/1  120  BR  Ethernet7\nTotal entries displayed: 1\n",
            f"{long}1.txt": EOS,
            f"{long}2.txt": EOS + "Et7  leaf1  Ethernet1/1  120\n",
        }
    )
    assert cables(found) == [f"{long}2:ethernet7 leaf1:ethernet1/1"]


@pytest.mark.parametrize(
    ("back", "expected"),
    [
        ("Et5  a  Ethernet1  120", ["a:ethernet1 b:ethernet5"]),
        (f"Et5  a  {MAC}  120", ["a:ethernet1 b:ethernet5"]),
        (f"Et5  a  {MAC}  120\nEt6  a  {MAC}  120", ["a: b:ethernet5", "a: b:ethernet6"]),
    ],
)
def test_a_link_with_an_unknown_port_counts_once(discover, back, expected):
    text = f"a#show lldp neighbors\n{EOS}Et1  b  {MAC}  120\nb#show lldp neighbors\n{EOS}{back}\n"
    assert cables(discover(text)) == expected


def test_sources_that_disagree_are_both_kept(discover):
    found = discover({"a.txt": EOS + "Et1  b  Ethernet1  120\n", "b.txt": EOS + "Et1  a  Ethernet2  120\n"})
    assert len(found.links) == 2
    assert "both are kept" in notes(found)


@pytest.mark.parametrize(
    ("file", "count"),
    [
        *(
            (f"lldpd/{name}.{form}", count)
            for name, count in (("none", 0), ("one", 1), ("many", 4), ("two_on_one_port", 2))
            for form in ("json", "json0.json", "keyvalue.txt")
        ),
        ("sonic/lldpctl.json", 33),
        ("napalm/eos-show-lldp-neighbors.json", 2),
        ("napalm/junos-lldp-neighbors.xml", 4),
        ("napalm/nxos-show-lldp-neighbors.txt", 3),
    ],
)
def test_real_tables(file, count):
    assert len(read_discovered_topology([reference(f"field-files/{file}")]).links) == count


@pytest.mark.parametrize("name", ["junos detail", "junos xml"])
def test_junos_detail_of_one_interface_is_not_the_whole_table(discover, name):
    found = discover(TABLES[name].replace("Ethernet1/2", "Ethernet1/1"))
    assert not found.collected
    assert "only one interface" in notes(found)


@pytest.mark.parametrize("name", ["eos", "nxos", "lldpd keyvalue", "lldpd plain"])
def test_tables_joined_without_prompts_are_refused(discover, name):
    with pytest.raises(InputError, match="nothing says whose"):
        discover(TABLES[name] * 2)


@pytest.mark.parametrize("body", ["{}", '{"descr": "Linux"}'])
def test_a_chassis_with_no_id_keeps_its_name(discover, body):
    entry = '{"chassis": {"gpu1": ' + body + '}, "port": {"id": {"type": "ifname", "value": "eth0"}}}'
    assert cables(discover('{"lldp": {"interface": {"swp1": ' + entry + "}}}")) == ["gpu1:eth0 leaf1:swp1"]
