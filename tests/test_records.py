"""Our `dataclass` against the standard one."""

import copy
import dataclasses
import pickle
from functools import cached_property

import pytest

from fabricdesign import Design, Finding, records
from fabricdesign.files.documents import Source


def cable_class(decorator, **options):
    @decorator(frozen=True, **options)
    class Cable:
        part: str
        length_m: float = 3
        labels: tuple = dataclasses.field(default_factory=tuple, repr=False)
        note: str = dataclasses.field(default="", compare=False)

        @cached_property
        def length_ft(self):
            return self.length_m / 0.3048

    return Cable


def outcome(action):
    try:
        return action()
    except (AttributeError, TypeError) as error:
        return type(error)


def behavior(cable_type):
    cable = cable_type(part="dac", note="spare")
    same = cable_type(part="dac")
    longer = dataclasses.replace(cable, length_m=5)
    return {
        "shown": repr(cable) if "part=" in repr(cable) else "by address",
        "equal": [cable == other for other in (cable, same, longer, copy.copy(cable), ("dac", 3, ()), None)],
        "distinct": len({cable, same, longer}),
        "cached": (cable.length_ft, vars(cable)),
        "changed": [outcome(lambda name=name: setattr(cable, name, 1)) for name in ("part", "length_m", "color")],
        "deleted": outcome(lambda: delattr(cable, "part")),
        "missing": outcome(cable_type),
        "unknown": outcome(lambda: cable_type(part="dac", color="blue")),
        "twice": outcome(lambda: cable_type("dac", part="aoc")),
        "too many": outcome(lambda: cable_type("dac", 3, (), "", "blue")),
        "positional": outcome(lambda: dataclasses.astuple(cable_type("aoc", 30))),
    }


@pytest.mark.parametrize("options", [{}, {"kw_only": True}, {"eq": False}, {"repr": False}, {"order": True}], ids=str)
def test_a_frozen_class_behaves_as_a_standard_one(options):
    ours = cable_class(records.dataclass, **options)
    standard = cable_class(dataclasses.dataclass, **options)
    assert behavior(ours) == behavior(standard)


def test_a_class_keeps_the_methods_that_it_has():
    @records.dataclass(frozen=True)
    class Port:
        name: str

        def __repr__(self):
            return self.name

        def __hash__(self):
            return 7

    assert (repr(Port("swp1")), hash(Port("swp1"))) == ("swp1", 7)


def test_a_record_can_be_sent_to_another_process():
    source = Source("intent.yaml")
    assert pickle.loads(pickle.dumps(source)) == source


@pytest.mark.parametrize("released", [Design, Finding])
def test_a_users_frozen_dataclass_can_extend_a_released_class(released):
    extended = dataclasses.make_dataclass("Ticketed", [("ticket", str)], bases=(released,), frozen=True, kw_only=True)
    assert dataclasses.fields(extended)[-1].name == "ticket"
