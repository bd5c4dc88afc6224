"""The `dataclass` decorator that this package uses, which makes a frozen class in a tenth of the usual time.

For a frozen class the standard one compiles six methods, and a review loads nearly 200 such classes. Here the standard
one only collects the fields, and all classes share one set of methods. A class with `slots`, as those have that are
made or compared by the thousand, gets the standard methods, which run faster.

A standard frozen dataclass can't inherit from these, so `Design` and `Finding` keep the standard decorator.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]


def _dataclass(cls: type | None = None, /, **options: Any) -> Any:
    if cls is None:
        return partial(_dataclass, **options)
    if not options.get("frozen") or options.get("slots") or options.get("order"):
        return dataclasses.dataclass(cls, **options)
    methods: dict[str, object] = {"__init__": _init, "__setattr__": _refuse_change, "__delattr__": _refuse_change}
    if options.get("repr", True):
        methods["__repr__"] = _repr
    if options.get("eq", True):
        methods |= {"__eq__": _is_equal, "__hash__": _hash}
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return dataclasses.dataclass(cls, init=False, repr=False, eq=False, kw_only=options.get("kw_only", False))


class _Fields:
    """What the shared methods must know of one class."""

    def __init__(self, cls: type) -> None:
        fields = dataclasses.fields(cls)
        self.class_name = cls.__name__
        self.names = {field.name for field in fields}
        self.positional = [field.name for field in fields if field.init and not field.kw_only]
        self.arguments = {field.name for field in fields if field.init}
        self.compared_values = _tuple_getter([field.name for field in fields if field.compare])
        self.defaults = {field.name: field.default for field in fields if field.default is not dataclasses.MISSING}
        self.factories: dict[str, Callable[[], object]] = {
            field.name: field.default_factory for field in fields if field.default_factory is not dataclasses.MISSING
        }
        self.required = self.arguments - self.defaults.keys() - self.factories.keys()

    def values(self, positional: tuple[object, ...], given: dict[str, object]) -> dict[str, object]:
        """Give each field its argument or its default."""
        argument_count = len(positional) + len(given)
        if positional:
            given.update(zip(self.positional, positional, strict=False))
        if len(given) != argument_count or not self.required <= given.keys() <= self.arguments:
            takes = f"{self.class_name} needs {sorted(self.required)}, and takes {sorted(self.arguments)}"
            raise TypeError(f"{takes}; it got {argument_count} arguments, for {sorted(given)}")
        values = self.defaults | given
        for name, factory in self.factories.items():
            if name not in given:
                values[name] = factory()
        return values


_fields_of: Callable[[type], _Fields] = cache(_Fields)


def _tuple_getter(names: list[str]) -> Callable[[object], tuple[object, ...]]:
    """Make an `attrgetter` that gives a tuple, as the standard one does only for several names."""
    if len(names) > 1:
        return attrgetter(*names)
    return lambda record: tuple(getattr(record, name) for name in names)


def _init(self: Any, /, *positional: object, **given: object) -> None:
    fields = _fields_of(self.__class__)
    # Most calls name every field, and leave nothing to work out.
    is_complete = not positional and given.keys() == fields.arguments == fields.names
    values = given if is_complete else fields.values(positional, given)
    object.__setattr__(self, "__dict__", values)
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def _refuse_change(self: Any, name: str, *_: object) -> None:
    raise dataclasses.FrozenInstanceError(f"cannot change {name!r} of a {type(self).__name__}")


def _repr(self: Any) -> str:
    shown = [f"{field.name}={getattr(self, field.name)!r}" for field in dataclasses.fields(self) if field.repr]
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _is_equal(self: Any, other: object) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    compared_values = _fields_of(self.__class__).compared_values
    return compared_values(self) == compared_values(other)


def _hash(self: Any) -> int:
    return hash(_fields_of(self.__class__).compared_values(self))


# A type checker knows the standard decorator's rules, for `replace` too, and ours has the same.
if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _dataclass
