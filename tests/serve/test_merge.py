import pytest
from hypothesis import given
from hypothesis import strategies as st

from fabricdesign.serve.merge import merged

COMMON = "gpus: 8\nratio: 1\nspeed: 4\n"


@pytest.mark.parametrize(
    ("on_disk", "in_page", "text", "set_aside"),
    [
        ("gpus: 16\nratio: 1\nspeed: 4\n", "gpus: 8\nratio: 2\nspeed: 4\n", "gpus: 16\nratio: 2\nspeed: 4\n", 0),
        (COMMON + "a: 1\n", COMMON + "# mine", COMMON + "a: 1\n# mine\n", 0),
        (COMMON + "a: 1\n", COMMON + "a: 1\n", COMMON + "a: 1\n", 0),
        ("gpus: 8\nspeed: 4\n", "# top\n" + COMMON, "# top\ngpus: 8\nspeed: 4\n", 0),
        (
            "gpus: 16\nratio: 1\nspeed: 4\n",
            "gpus: 32\nratio: 2\nspeed: 4\n",
            "gpus: 16\n# yours, changed on disk too: gpus: 32\nratio: 2\nspeed: 4\n",
            1,
        ),
    ],
)
def test_both_sides_changes_are_made(on_disk, in_page, text, set_aside):
    assert merged(COMMON, on_disk, in_page) == (text, set_aside)


def versions(side):
    """The common lines, with some dropped and some new ones that only this side has."""
    choices = [st.sampled_from([[line], [], [f"{side}{line}"], [line, f"{side}{line}"]]) for line in "abcde"]
    return st.tuples(*choices).map(lambda groups: [line for group in groups for line in group])


@given(versions("disk-"), versions("page-"))
def test_no_new_line_of_either_side_is_lost_and_the_files_are_never_set_aside(on_disk, in_page):
    lines = merged("a\nb\nc\nd\ne\n", "\n".join(on_disk), "\n".join(in_page)).text.splitlines()
    assert [line for line in lines if line.startswith("disk-")] == [line for line in on_disk if "-" in line]
    assert sorted(line[-6:] for line in lines if "page-" in line) == [line for line in in_page if "-" in line]
    assert {line for line in lines if len(line) == 1} == set(on_disk) & set(in_page)
