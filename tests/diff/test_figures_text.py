import re

from support import intent_file, run


def test_a_throughput_just_short_of_line_rate_reads_as_in_the_review(tmp_path):
    intent = intent_file(tmp_path, gpus=128, topology={"min_spines": 2})
    (tmp_path / "larger").mkdir()
    larger = intent_file(tmp_path / "larger", gpus=256)
    assert re.search(r"Throughput +99% of line rate", run("review", intent).stdout)
    assert re.search(r"Throughput \(simulated\) +99% ", run("diff", intent, larger).stdout)
