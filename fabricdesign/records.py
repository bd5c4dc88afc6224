"""The `dataclass` decorator that this package uses, which makes a frozen class in a quarter of the usual time.

For a frozen class the standard one compiles six methods, and a review loads nearly 200 such classes. Here only
`__init__` is compiled, and all classes share the other five.

A standard frozen dataclass can't inherit from these, so `Design` and `Finding` keep the standard decorator.
"""

from __future__ import annotations

import dataclasses
from functools import cache, partial
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]


def _dataclass(cls: type | None = None, /, **options: Any) -> Any:
    if cls is None:
        return partial(_dataclass, **options)
    # Classes with slots are made by the thousand, and the standard `__init__` sets their fields faster.
    if not options.get("frozen") or options.get("slots") or options.get("order"):
        return dataclasses.dataclass(cls, **options)
    methods: dict[str, object] = {"__setattr__": _set_once, "__delattr__": _refuse_deletion}
    if options.get("repr", True):
        methods["__repr__"] = _repr
    if options.get("eq", True):
        methods |= {"__eq__": _is_equal, "__hash__": _hash}
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return dataclasses.dataclass(cls, **options | {"frozen": False, "eq": False, "repr": False})


def _set_once(self: Any, name: str, value: object) -> None:
    """Let `__init__` set each field, and nothing set it again."""
    values = self.__dict__
    if name in values or name not in self.__dataclass_fields__:
        raise dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}")
    values[name] = value


def _refuse_deletion(self: Any, name: str) -> None:
    raise dataclasses.FrozenInstanceError(f"cannot delete field {name!r}")


def _repr(self: Any) -> str:
    shown = [f"{field.name}={getattr(self, field.name)!r}" for field in dataclasses.fields(self) if field.repr]
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _is_equal(self: Any, other: object) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    return _compared_values(self) == _compared_values(other)


def _hash(self: Any) -> int:
    return hash(_compared_values(self))


def _compared_values(record: Any) -> tuple[object, ...]:
    return tuple(map(record.__getattribute__, _compared_names(record.__class__)))


@cache
def _compared_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(cls) if field.compare)


# A type checker knows the standard decorator's rules, for `replace` too, and ours has the same.
if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _dataclass
