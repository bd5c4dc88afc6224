import json

from support import intent_file, run, table


def test_totals_are_those_of_the_bill_of_materials(tmp_path):
    review = json.loads(
        run(
            "build",
            intent_file(tmp_path, gpus=256, cabling={"copper": False}),
            "-o",
            tmp_path / "out",
            "--format",
            "json",
        ).stdout
    )
    lines = table(tmp_path / "out" / "bom.csv")

    def total(column, kinds):
        return sum(int(line[column]) * float(line["unit_price"]) for line in lines if line["kind"] in kinds)

    assert review["cabling"]["cost"] == total("quantity", ("module", "cable"))
    assert review["totals"]["cost"] == total("quantity", ("switch", "module", "cable"))
    assert review["totals"]["spares_cost"] == total("spares", ("switch", "module", "cable"))
    # Six switches of 940 W, and 17 W for each of 6 x 64 switch cages and 32 x 4 server cages.
    assert review["totals"]["power_w"] == 6 * 940 + 17 * (6 * 64 + 32 * 4)


def test_the_minimum_cut_file_names_half_the_gpus_and_a_cut_of_the_stated_size(tmp_path):
    run("build", intent_file(tmp_path, gpus=512, oversubscription="3:1"), "-o", tmp_path / "out")
    minimum_cut = json.loads((tmp_path / "out" / "bisection-witness.json").read_text())
    review = json.loads((tmp_path / "out" / "review.json").read_text())
    assert sum(map(len, minimum_cut["first_half"].values())) == 256
    assert sum(link["speed_gbps"] for link in minimum_cut["cut"]) == review["bisection"]["upper_gbps"] < 256 * 400


def test_a_dgx_cage_is_not_in_gpu_order(tmp_path):
    run("build", intent_file(tmp_path, gpus=16), "-o", tmp_path / "out")
    rows = [row for row in table(tmp_path / "out" / "cables.csv") if row["a_device"] == "server0001"]
    by_place = sorted((row["a_cage"], row["a_cage_port"], row["a_port"]) for row in rows)
    assert [port for _, _, port in by_place] == [f"rail{gpu}" for gpu in (7, 4, 6, 5, 2, 1, 3, 0)]


def test_juniper_cages_count_from_zero_as_their_ports_do(tmp_path):
    run("build", intent_file(tmp_path, gpus=16, switch="qfx5240-64od"), "-o", tmp_path / "out")
    for row in table(tmp_path / "out" / "cables.csv"):
        assert row["b_port"] == f"et-0/0/{row['b_cage']}:{int(row['b_cage_port']) - 1}"
