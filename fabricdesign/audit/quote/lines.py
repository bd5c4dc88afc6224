"""An integrator's quote as lines. Every row below the header becomes one, counted or not."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from fabricdesign.audit.quote.columns import QuoteOptions, quote_table
from fabricdesign.audit.quote.part_names import Named, PartNames, UnclearError, agreed, cable_length_m
from fabricdesign.audit.quote.result import LineStatus, QuoteLine
from fabricdesign.catalog import Cable, Catalog
from fabricdesign.catalog.parts import Priced
from fabricdesign.errors import BadValueError, InputError, Problem
from fabricdesign.files.amounts import column_mark, read_number
from fabricdesign.files.sheets import Cell, Row
from fabricdesign.files.tables import Table, is_total, under, words

_MOST = 10**9
_SERVICE = re.compile(
    r"\b(support|services?|warranty|maintenance|installation|labou?r|freight|shipping|delivery|training|licen[sc]es?|"
    r"subscriptions?|discount|tax|vat|project management|wartung|versand)\b"
)
_HARDWARE = re.compile(r"\b(transceivers?|optics?|modules?|cables?|cords?|dac|aoc|switch(es)?|[oq]sfp\w*|mpo\d*)\b")
_TERM = re.compile(r"\b\d+ ?(y|yrs?|years?|months?|days?|hours?)\b")
_OPTION = re.compile(r"\b(optional|options?|alternat(e|ive)s?)\b")
_SPARE = re.compile(r"\b(spares?|ersatz\w*)\b")
_WITH_SPARES = re.compile(r"\b(incl\w*|inc|with|plus|and|excl\w*|without|no)\b( \w+){0,2} spares?\b|spares? included")
_PACK = re.compile(r"\b\d+ ?(pack|pk)\b|\b(pack|box|bag|bundle|kit) of \d+")
_SEVERAL = re.compile(r"^([2-9]|\d\d+) ?x [a-z]+\d|\b(pair|set) of\b")
_PIECES = r"ea|each|pcs?|pce|pieces?|units?|st|stk|stuck|x|nos?"


def read_quote(path: Path, catalog: Catalog, options: QuoteOptions) -> list[QuoteLine]:
    names = PartNames(catalog, options.same_as)
    reader = _QuoteRowReader(quote_table(path, options), names)
    lines = [*reader.parts_in_titles(), *map(reader.read, reader.table.rows)]
    if reader.problems:
        raise InputError(*reader.problems)
    return lines


def _is_number(text: str) -> bool:
    """Rather than a description, which a column `Item` or `Product` may hold."""
    is_code = len(text.split()) <= 3 and re.search(r"\d", text) and not _HARDWARE.search(words(text))
    return " " not in text or bool(is_code)


class _QuoteRowReader:
    def __init__(self, table: Table, names: PartNames) -> None:
        self.table, self.names = table, names
        self.quantity = (table.headings.get("quantity") or table.headings["count"])[0]
        texts = [under(self.quantity, row).text for row in table.rows]
        self.mark = column_mark(texts)
        self.has_bare_counts = any(text.isdecimal() for text in texts)
        self.section = ""
        self.problems: list[Problem] = []

    def parts_in_titles(self) -> list[QuoteLine]:
        cells = (cell for row in self.table.titles if len(row) > 1 for cell in row)
        return [
            QuoteLine(line=cell.line, name=cell.text, status=LineStatus.UNKNOWN, reason="it stands above the header")
            for cell in cells
            if self.names.index.by_number(cell.text)
        ]

    def _texts(self, role: str, row: Row) -> list[str]:
        return [text for heading in self.table.headings.get(role, ()) if (text := under(heading, row).text)]

    def _count(self, cell: Cell) -> int:
        text = re.sub(rf"(?i)^x ?| ?({_PIECES})\.?$", "", cell.text)
        grouped = re.fullmatch(r"[1-9]\d{0,2}[.,](\d{3})", text)
        if cell.number is not None:
            number = cell.number
        elif grouped and not self.mark and (grouped[1] != "000" or self.has_bare_counts):
            number = float(re.sub("[.,]", "", text))  # Parts come whole, so the mark parts thousands.
        else:
            number = read_number(text, self.mark, "")
        if not 0 <= number <= _MOST or number != int(number):
            raise BadValueError(f"'{cell.text:.40}' is not a count of parts", "")
        return int(number)

    def _counts(self, row: Row, needed: bool) -> list[int]:
        """The quantity and the spares."""
        cells, counts = [under(h, row) for h in (self.quantity, *self.table.headings.get("spares", ()))], [0, 0]
        for index, cell in enumerate(cells):
            try:
                if not any(own.text for own in cells[index:]) and index == 0:
                    raise BadValueError("this part has no quantity", "")
                counts[index] = self._count(cell) if cell.text.strip("-\u2013") else 0
            except BadValueError as error:
                if needed:
                    fix = "write a whole number with no separator, or 0; a formula needs its result saved"
                    self.problems.append(cell.problem(error.message, fix))
        return counts

    def _named(self, numbers: list[str], descriptions: list[str]) -> Named | None:
        if found := self.names.all_of(numbers):
            return agreed(found)
        if any(map(_is_number, numbers)):
            return agreed([own for t in descriptions if self.names.is_stated(t) and (own := self.names.exactly(t))])
        texts = [t for t in (*numbers, *descriptions) if self.names.is_stated(t) or not _SERVICE.search(words(t))]
        return agreed([named for text in texts if (named := self.names.described(text))])

    def read(self, row: Row) -> QuoteLine:
        cells, descriptions = self._texts("part", row), self._texts("description", row)
        # A column `Item` often just counts the lines.
        numbers = [t for t in cells if self.names.is_stated(t) or not re.fullmatch(r"[\d.]{1,5}|\W*|(?i:n/a|tbd)", t)]
        name = next(iter([*numbers, *descriptions]), "") or next(cell.text for cell in row if cell.text)
        line = QuoteLine(line=row[0].line, name=name, status=LineStatus.SKIPPED)
        try:
            named = self._named(numbers, descriptions)
            if named and not (sum(bool(cell.text) for cell in row) == 1 and " " in name):
                typed = next((text for text in reversed(numbers) if self.names.exactly(text)), name)
                return self._known(replace(line, name=typed), row, named, [*numbers, *descriptions])
            return self._other(line, row, " ".join(descriptions))
        except UnclearError as error:
            return replace(
                line, status=LineStatus.UNKNOWN, reason=str(error), quantity=sum(self._counts(row, needed=False))
            )

    def _known(self, line: QuoteLine, row: Row, named: Named, texts: list[str]) -> QuoteLine:
        if not isinstance(named.part, Priced):
            return replace(line, reason="servers and NICs are not in the bill of materials")
        own = [text for text in texts if text != named.part.description]
        remarks = [words(text) for text in (*own, *self._texts("note", row), *self._texts("category", row))]
        quantity, spares = self._counts(row, needed=True)
        if any(map(_OPTION.search, (*remarks, self.section))):
            return replace(line, reason="it is offered as an option", quantity=quantity + spares)
        if any(_SERVICE.search(t) and _TERM.search(t) and not _HARDWARE.search(t) for t in map(words, own)):
            raise UnclearError(f"it has the name of {named.part.id}, but is described as a service")
        units = [unit for unit in map(words, self._texts("unit", row)) if unit.isalpha()]
        is_set = getattr(named.part, "cords", 1) == 1 and any(map(_SEVERAL.search, remarks))
        if is_set or any(map(_PACK.search, remarks)) or not all(re.fullmatch(_PIECES, unit) for unit in units):
            raise UnclearError("it is not sold by the piece: give the number of pieces")
        if any(_SPARE.search(text) and not _WITH_SPARES.search(text) for text in (*remarks, self.section)):
            quantity, spares = 0, quantity + spares
        if isinstance(named.part, Cable):
            heading = next(iter(self.table.headings.get("length", ())), None)
            column = (under(heading, row).text, heading.text) if heading else ("", "")
            named = named._replace(length_m=cable_length_m(named.part, named.length_m, *column, own))
        return replace(
            line,
            status=LineStatus.COUNTED,
            quantity=quantity,
            spares=spares,
            part=named.part.id,
            length_m=named.length_m,
            vendor=named.maker,
        )

    def _other(self, line: QuoteLine, row: Row, description: str) -> QuoteLine:
        text, categories = words(f"{line.name} {description}"), [words(own) for own in self._texts("category", row)]
        if is_total(row) and not _HARDWARE.search(words(description)):
            self.section = ""
            return replace(line, reason="a total")
        is_service = _SERVICE.search(text) and (
            not _HARDWARE.search(text) or _TERM.search(text) or _SERVICE.match(words(description or line.name))
        )
        if sum(bool(cell.text) for cell in row) == 1 and not under(self.quantity, row).text:
            self.section = text if len(text.split()) <= 5 else self.section
            return replace(line, reason="a heading or remark")
        line = replace(line, quantity=sum(self._counts(row, needed=False)))
        if is_service and not (
            _TERM.search(text) and re.search(r"\b(with|incl\w*)\b", text) and _HARDWARE.search(text)
        ):
            return replace(line, reason="a service or charge")
        if not under(self.quantity, row).text:
            return replace(line, reason="no known part, and no quantity")
        if {"server", "servers", "nic", "nics"} & {*categories}:
            return replace(line, reason="servers and NICs are not in the bill of materials")
        hint = self.names.hint(line.name, description)
        return replace(line, status=LineStatus.UNKNOWN, reason="not in the catalog" + f"; {hint}" * bool(hint))
