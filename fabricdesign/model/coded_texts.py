"""A column of text as its few distinct values and an index into them, which is quick to select from and to print."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabricdesign.model.columns import Bools, Ints, distinct_rows
from fabricdesign.records import dataclass

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class CodedTexts:
    """Stands for the array `values[index]`. The index may have any shape, and -1 in it picks the last value."""

    values: Texts
    index: Ints

    @classmethod
    def picked(cls, values: Sequence[str], index: Ints) -> CodedTexts:
        return cls(np.array(values, object), index)

    @classmethod
    def of(cls, texts: Texts) -> CodedTexts:
        """Code texts of which few are distinct."""
        listed = texts.ravel().tolist()
        number_by_text = {text: number for number, text in enumerate(dict.fromkeys(listed))}
        index = np.fromiter(map(number_by_text.__getitem__, listed), np.int64, len(listed))
        return cls.picked(list(number_by_text), index.reshape(texts.shape))

    @classmethod
    def each_once(cls, texts: Texts) -> CodedTexts:
        """Code a column of texts that seldom repeat."""
        return cls(texts, np.arange(len(texts)))

    @classmethod
    def numerals(cls, numbers: NDArray[Any], number_format: str = ".10g") -> CodedTexts:
        """Write each number as text, by default without trailing zeros."""
        flat = numbers.ravel()
        samples, index = distinct_rows(flat)
        texts = [format(number, number_format) for number in flat[samples].tolist()]
        return cls.picked(texts, index.reshape(numbers.shape))

    @classmethod
    def concatenated(cls, columns: Sequence[CodedTexts]) -> CodedTexts:
        indexes = []
        values_before = 0
        for column in columns:
            indexes.append(values_before + column.natural_index)
            values_before += len(column.values)
        return cls(np.concatenate([column.values for column in columns]), np.concatenate(indexes))

    @property
    def natural_index(self) -> Ints:
        """The index, with no negative number in it."""
        if self.index.min(initial=0) < 0:
            return self.index % len(self.values)
        return self.index

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: Any) -> CodedTexts:
        return CodedTexts(self.values, self.index[rows])

    def take(self, rows: Ints, axis: int) -> CodedTexts:
        """Select as an array's `take` does, which is several times as fast as indexing where there are two axes."""
        return CodedTexts(self.values, self.index.take(rows, axis))

    def only_where(self, has_text: Bools) -> CodedTexts:
        """Make the other rows empty."""
        return CodedTexts.picked([*self.values, ""], np.where(has_text, self.natural_index, len(self.values)))

    def is_filled(self) -> Bools:
        """Mark the rows that are not empty."""
        is_filled: Bools = (self.values != "")[self.index]
        return is_filled

    def texts(self) -> Texts:
        return self.values.take(self.index)

    def tolist(self) -> list[str]:
        listed: list[str] = self.texts().tolist()
        return listed
