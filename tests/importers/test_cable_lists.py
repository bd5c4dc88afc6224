import pytest
from openpyxl import Workbook
from support import reference
from support.cabling_samples import BOTH, LIST, cables, each, notes

from fabricdesign.cli.import_options import import_options
from fabricdesign.errors import InputError
from fabricdesign.importers import ImportOptions, read_discovered_topology

ROWS = each("leaf1,{0},{1},{2}\n")
HEADINGS = "a_device,a_port,b_device,b_port"


@pytest.mark.parametrize(
    "headings",
    [
        "Source Device,Source Port,Destination Device,Destination Port",
        "From,From Port,To,To Port",
        "SrcHost,SrcPort,DstHost,DstPort",
        "SRCHOST,SRCPORT,DSTHOST,DSTPORT",
        "A-End Device,A-End Port,Z-End Device,Z-End Port",
        "Device 1,Port 1,Device 2,Port 2",
        "Hostname,Interface,Peer,Peer Interface",
        "Switch,Port,Server,NIC",
        "Device,Port,Device,Port",
        "Device A,Termination A,Device B,Termination B",
        "side_a_device,side_a_name,side_b_device,side_b_name",
        "Source,,Destination,\nName,HCA/Port,Name,Port",
        "Hall 2 cabling\n\nRevision 3,,,\n" + HEADINGS,
    ],
)
def test_headings(discover, headings):
    found = discover(f"{headings}\n{ROWS}")
    assert (cables(found), found.collected, found.notes) == (BOTH, {"leaf1", "spine1"}, ())


@pytest.mark.parametrize(
    "text",
    [
        LIST.replace(",", ";").replace("\n", "\r\n;;;\r\n"),
        LIST.replace(",", "\t").upper(),
        LIST + HEADINGS + "\nSPINE1,Et2/1,leaf1.example.com,Eth 1/1\n",
        "From,To\n" + each("leaf1:{0},{1}:{2}\n"),
        "From,To\n" + each("leaf1 {0},{1} ({2})\n"),
        "Switch,Server,Server port,Switch port\n" + each("leaf1,{1},{2},{0}\n"),
    ],
)
def test_layouts(discover, text):
    found = discover(text)
    assert (cables(found), found.notes) == (BOTH, ())


@pytest.mark.parametrize(
    ("heading", "cell", "gbps"),
    [
        ("speed", "400GbE", 400),
        ("speed", "NDR", 400),
        ("speed", "NDR200", 200),
        ("speed", "400000", 400),
        ("Speed (Mbps)", "1000", 1),
        ("Speed (Mbps)", "100", None),
        ("speed", "1.6T", 1600),
        ("speed", "fast", None),
    ],
)
def test_speeds(discover, heading, cell, gbps):
    found = discover(f"{HEADINGS},{heading}\na,1,b,1,{cell}\n")
    assert (found.links[0].speed_gbps, len(found.notes)) == (gbps, gbps is None)


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("leaf1,Et9,,", "does not name two devices"),
        ("Total,,,", "does not name two devices"),
        ("leaf1,Et9,x,Et1,planned", "only planned"),
        ("leaf1,Et9,x,Et1,Decommissioned", "is decommissioned"),
        ("leaf1,PSU1,pdu,1,,power", "power or console"),
        ("leaf1,Et9-12,x,Et1", "several ports"),
        ("leaf1,Et1/2,gpu1,eth0", "counts once"),
    ],
)
def test_a_row_that_adds_no_cable_is_noted(discover, row, why):
    found = discover(f"{HEADINGS},status,type\n{ROWS}{row}\n")
    assert cables(found) == BOTH
    assert [(note.position.line, why in note.message) for note in found.notes] == [(4, True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIST + "leaf1,02-Jan,x,1\n", ":4:1: the port '02-Jan' is a date"),
        (LIST + ",Et9,x,Et1\n", "--fill-down"),
        (LIST + "#REF!,Et9,x,Et1\n", "formula"),
        (f"{HEADINGS}\n,Et9,x,Et1\n", "no row gives a cable"),
        (LIST + "leaf1,Et9,x,y,Et1\n", "has 5 cells"),
        (LIST + 'leaf1,"Et9,x,Et1\n', ":4:1: a quoted cell"),
        (LIST + "To device,To port,From device,From port\n", "other headings"),
        ("Termination A,Termination B\nEt1,Et2\n", "which device has the port"),
        (f"{HEADINGS},A interface\n{ROWS}", "could each be a_port"),
        (f"W,X,Y,Q\n{ROWS}", "--column a_device=HEADING"),
    ],
)
def test_an_ambiguous_list_is_refused(discover, text, message):
    with pytest.raises(InputError, match=message):
        discover(text)


def test_options_settle_it(discover):
    columns = import_options(column=["a_device=w", "a_port=X", "b_device=3", "b_port=Q"]).columns
    assert cables(discover(f"W,X,Y,Q\n{ROWS}", columns=columns)) == BOTH
    assert cables(discover(LIST.replace("leaf1,Ethernet1/2", ",Ethernet1/2"), fill_down=True)) == BOTH


def test_rows_without_ports_are_parallel_links(discover):
    found = discover("from,to\nl,s\nl,s\ns,l\n")
    assert len(found.links) == 2
    assert "listed elsewhere" in notes(found)


def test_the_lower_of_two_speeds_is_kept(discover):
    found = discover(f"{HEADINGS},speed\na,1,b,1,400G\nb,1,a,1,200G\n")
    assert [link.speed_gbps for link in found.links] == [200]
    assert "the lower is kept" in notes(found)


def test_a_workbook_with_two_lists_needs_a_choice(tmp_path):
    book = Workbook()
    for name, text in (("Old", HEADINGS + "\na,1,b,1"), ("New", LIST)):
        sheet = book.create_sheet(name)
        for row in text.splitlines():
            sheet.append(row.split(","))
    book.save(path := tmp_path / "cables.xlsx")
    with pytest.raises(InputError, match="Old, New"):
        read_discovered_topology([path])
    assert cables(read_discovered_topology([path], ImportOptions(sheets=("new",)))) == BOTH
    assert len(read_discovered_topology([path], ImportOptions(sheets=("New", "Old"))).links) == 3


@pytest.mark.parametrize(
    ("file", "count"),
    [("avd/FABRIC-topology.csv", 22), ("avd/FABRIC-p2p-links.csv", 8), ("ocp/opg-256-rail.connectivity-map.csv", 512)],
)
def test_real_lists(file, count):
    found = read_discovered_topology([reference(f"field-files/{file}")])
    assert (len(found.links), found.notes) == (count, ())
    assert found.roles.keys() == found.collected


def test_a_row_left_out_of_one_list_holds_for_all(discover):
    head = "a_device,a_port,b_device,b_port\n"
    found = discover({"a.csv": head + "gpu1,p1,leaf1,swp1", "b.csv": head + "LEAF1,swp2 swp3,s1,swp1\ns1,swp5,l2,swp5"})
    assert found.collected == {"gpu1", "l2"}


def test_a_list_of_interfaces_is_no_cable_list(discover):
    with pytest.raises(InputError, match="no row has headings"):
        discover("device,name,type,speed,label\nleaf1,swp1,400gbase-x-osfp,400000000,cage 1")
