"""Compares the statements of a planned and a running config that the model does not hold.

A planned statement that is changed or missing is drift. So is an added one in a routing policy, an ACL, a scheduler or
a buffer, one on a planned port, and one that can stop a BGP session, such as a password or a prefix limit.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from fabricdesign.audit.configs.differences import NONE, REFERENCE, Comparison, Difference, Subject
from fabricdesign.audit.configs.statements.alignment import Move, align
from fabricdesign.audit.configs.statements.blocks import EOS, FRR, SCRIPT
from fabricdesign.audit.configs.statements.dialect import UNDEFINED, Dialect, Statements, starts_of
from fabricdesign.audit.configs.statements.entries import with_marks
from fabricdesign.audit.configs.statements.inlining import inline
from fabricdesign.audit.configs.statements.junos import JUNOS, is_sorted
from fabricdesign.audit.configs.statements.nvue import NVUE
from fabricdesign.audit.configs.statements.places import sharpen_places
from fabricdesign.audit.configs.statements.sonic import SONIC, frr_text_within
from fabricdesign.audit.configs.statements.wording import shown, without_secret
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import RunningSwitch
from fabricdesign.running.model.values import Place

_DIALECTS = {"eos": (EOS,), "junos": (JUNOS,), "nvue": (NVUE,), "sonic": (SONIC, FRR), "frr": (FRR, SCRIPT)}
_TOPICS = {
    "BGP session": r"(?:\bbgp |^BGP_)(?:.* )?(?:\S*password|authentication-\S+|ipsec-sa|passive(?:[-_]mode)?"
    r"|ttl(?:-security)?|port"
    r"|ebgp-multihop|multihop(?:-ttl)?|maximum-(?:accepted-)?(?:routes|prefix)|\S*prefix-limits?|local-port|remote-port"
    r"|strict-capability-match|dont-capability-negotiate|local-role)(?= |$)(?!.*(?:none|auto|false)$)",
    "ACL": r"access-group|\bacl\b|^ACL_|family \S+ filter |traffic-policy|pbr",
    "routing policy": r"route-map|prefix-list|policy-statement|\b(?:im|ex)port(?: |$)|redistribute|default-originate",
    "scheduler": r"(?i:scheduler)|tx-queue \d+ (?:bandwidth|shape)|shap(?:e|er|ing-rate) |service-policy",
    "buffers": r"(?i:buffer)|traffic-pool|(?i:cable.length)|headroom|xo(?:n|ff)|\bmmu\b",
}
"""What surely bears on traffic. An added line is drift in these, and elsewhere may only state a default."""
_TOPIC_PATTERNS = {topic: re.compile(pattern) for topic, pattern in _TOPICS.items()}
_CONSEQUENCES = {
    "drain": re.compile(r"prepend|graceful-shutdown|^maintenance|tsa_enabled|policy outbound route-map"),
    "queue": re.compile(" forwarding-class queue "),
}
"""The statements that a difference in each of these settings accounts for."""
_VALUE = re.compile(r"(?<= )(?:\S*\d\S*|permit|deny|accept|reject|enabled|disabled|true|false|on|off)(?= |$)")
_LIKELY_DEFAULT = re.compile(r" (?:off|none|auto|false|default)$")
_NEGATED = re.compile(r"(?:^| )no | disabled$")


def differ_only_in_site_lines(
    planned: Sequence[ConfigText], found: Sequence[ConfigText], switch: RunningSwitch
) -> bool:
    """Tell, without reading the planned files, that a switch has them with no more than its NTP lines and the like."""
    if len(planned) != len(found) or not switch.is_whole or switch.slips or switch.unread:
        return False
    files = zip(_DIALECTS[switch.dialect.removesuffix("-set")], planned, found, strict=True)
    return all(_are_alike(*file) for file in files)


def _are_alike(dialect: Dialect, planned: ConfigText, found: ConfigText) -> bool:
    return planned.text == found.text or dialect.without_site(planned) == dialect.without_site(found)


def compare_statements(comparison: Comparison, planned: Sequence[ConfigText], found: Sequence[ConfigText]) -> None:
    """Compare each file. The model's differences must be noted first, so that none is told twice."""
    dialects = _DIALECTS[comparison.found.dialect.removesuffix("-set")]
    texts = list(found)
    if dialects[0] is SONIC and len(texts) == 1:
        texts.append(frr_text_within(texts[0]))
    for dialect, planned_text, found_text in zip(dialects, planned, texts, strict=False):
        # One of two files is often as planned, but for the site's lines.
        is_alike = len(planned) > 1 and _are_alike(dialect, planned_text, found_text)
        if found_text.text and not is_alike:
            _compare_file(comparison, dialect, planned_text, found_text)
    _note_doubtful_lines(comparison)


def _compare_file(comparison: Comparison, dialect: Dialect, planned: ConfigText, found: ConfigText) -> None:
    wanted = with_marks(dialect.flatten(planned), dialect)
    present = with_marks(dialect.flatten(found), dialect)
    if not all(map(dialect.left_out.match, wanted.keys() ^ present.keys())):
        planned_statements, found_statements = _comparable(dialect, wanted, present)
        aligned = align(planned_statements, found_statements)
        statements = _StatementComparison(comparison, dialect, planned_statements, aligned.statements)
        statements.run()
        is_order_lost = bool(aligned.moves) and dialect is JUNOS and is_sorted(found)
        for move in aligned.moves:
            statements.note_move(move, is_order_lost=is_order_lost)
    sharpen_places(comparison.differences, wanted, present)


def _comparable(dialect: Dialect, planned: Statements, found: Statements) -> tuple[Statements, Statements]:
    wanted = inline(planned, dialect)
    present = inline(found, dialect)
    # A script may put one of the design's spare definitions to use. Those that only the site has are its own.
    for name, lines in wanted.unused.items():
        if name in present.unused:
            wanted.statements.update(lines)
            present.statements.update(present.unused[name])
    return _without_secrets(wanted.statements), _without_secrets(present.statements)


def _without_secrets(statements: Statements) -> Statements:
    return {without_secret(text): place for text, place in statements.items()}


def _note_doubtful_lines(comparison: Comparison) -> None:
    """Note the mistyped and unread lines that the design lacks, unless something has been said of them."""
    planned = {slip.message for slip in comparison.planned.slips}
    told = {difference.place for difference in comparison.differences} | set(comparison.unknown_places.values())
    for slip in comparison.found.slips:
        if slip.message not in planned and slip.place not in told:
            comparison.note_unknown(f"a line that looks wrong: {slip.message}", slip.place)
    planned_keywords = {line.keywords for line in comparison.planned.unread}
    for line in comparison.found.unread:
        if line.keywords not in planned_keywords and line.place not in told:
            comparison.note_unknown(
                f"a line that was not understood: {line.keywords or 'an unknown command'}", line.place
            )


class _StatementComparison:
    """The statements of one file, as planned and as found."""

    def __init__(self, comparison: Comparison, dialect: Dialect, planned: Statements, found: Statements) -> None:
        self.dialect = dialect
        self.comparison = comparison
        self.planned = planned
        self.found = found
        differences = comparison.differences
        self.told_places = {difference.place for difference in differences if not difference.is_absent}
        self.told_places |= {difference.planned_place for difference in differences if difference.planned_place}
        settings = {difference.setting.partition(" of ")[0] for difference in differences}
        self.explained = [pattern for setting, pattern in _CONSEQUENCES.items() if setting in settings]
        routers = comparison.planned.routing.bgp.values()
        self.neighbors = {neighbor.address or neighbor.port for router in routers for neighbor in router.neighbors}

    def run(self) -> None:
        missing = self._only_in(self.planned, self.found)
        extra = self._only_in(self.found, self.planned)
        for text in [text for text in extra if text.endswith(UNDEFINED)]:
            self._note_undefined(text, extra.pop(text))
            missing = {
                other: place
                for other, place in missing.items()
                if not other.startswith(text.removesuffix(UNDEFINED) + " ")
            }
        for key in (_without_last_word, self._without_values):
            for wanted, present in _take_pairs(missing, extra, key):
                self._note_changed(wanted, present)
        for text in self._worth_telling(missing):
            self._note_missing(text)
        for text in self._worth_telling(extra):
            overridden = self._numbers_by_key.get(_without_last_word(text))
            if overridden and text[-1].isdigit():
                self._note_changed(overridden, text)
            else:
                self._note_extra(text)

    @cached_property
    def _numbers_by_key(self) -> dict[str, str]:
        """The planned statements that end in a number, which an added line with the same keywords overrides."""
        return {_without_last_word(text): text for text in self.planned if text.rpartition(" ")[2].isdigit()}

    def _worth_telling(self, statements: Statements) -> Iterator[str]:
        """Leave out defaults, lines that are told already, and what comes and goes with the block that holds it."""
        for text, place in statements.items():
            if place in self.told_places or self.dialect.defaults.match(text):
                continue
            if not any(start in statements and _topic(start) == _topic(text) for start in starts_of(text)):
                yield text

    def _note_undefined(self, text: str, place: Place) -> None:
        difference = Difference(
            setting=REFERENCE,
            planned="a map, list or profile that is defined",
            found="a name that is not defined",
            place=place,
            subject=self._split(text)[0],
            is_absent=True,
        )
        if self.comparison.found.is_whole:
            self.comparison.differences.append(difference)

    def _only_in(self, statements: Statements, others: Statements) -> Statements:
        settled = self.comparison.settled_names
        return {
            text: place
            for text, place in statements.items()
            if text not in others and settled.isdisjoint(text.split())
            if not any(pattern.search(text) for pattern in self.explained)
        }

    def _split(self, text: str) -> tuple[Subject, str]:
        """Find a statement's port or neighbor, and put a star in its place."""
        words = text.split()
        for index, word in enumerate(words):
            starred = " ".join([*words[:index], "*", *words[index + 1 :]])
            if word in self.neighbors and "neighbor" in words[:index]:
                return Subject(neighbor=word), starred
            if word in self.comparison.planned.ports:
                return Subject(port=word), starred
        return Subject(), text

    def _without_values(self, text: str) -> str:
        subject, rest = self._split(text)
        return f"{subject} {_VALUE.sub('', rest)}"

    def _difference(self, wanted: str, present: str, place: Place) -> Difference:
        subject, text = self._split(wanted or present)
        planned = shown(self._split(wanted)[1], with_numbers=True) or NONE
        found = shown(self._split(present)[1], with_numbers=True) or "missing"
        return Difference(
            setting=_topic(text) or "other setting",
            planned=planned,
            found=f"{found}, with another word" if found == planned else found,
            place=place,
            planned_place=self.planned.get(wanted),
            subject=subject,
            is_absent=not present,
        )

    def _note_changed(self, wanted: str, present: str) -> None:
        place = self.found[present]
        if place in self.told_places and self.planned[wanted] in self.told_places:
            return
        self.comparison.differences.append(self._difference(wanted, present, place))

    def note_move(self, move: Move, *, is_order_lost: bool) -> None:
        if not self.comparison.settled_names.isdisjoint(move.start.split()):
            return
        if is_order_lost:
            what = "the order of terms and of policies: these `set` lines were sorted; save them as Junos prints them"
            self.comparison.note_unknown(what, move.place)
            return
        subject, start = self._split(move.start)
        setting = "order of entries"
        if self.dialect is JUNOS:
            setting = "order of a policy's terms" if start.endswith(" term") else "order of a chain of policies"
        difference = Difference(
            setting=setting,
            planned=f"{shown(start, with_numbers=True)}: in position {move.planned_position}",
            found=f"in position {move.found_position}",
            place=move.place,
            planned_place=move.planned_place,
            subject=subject,
        )
        self.comparison.differences.append(difference)

    @cached_property
    def _places_of_blocks(self) -> dict[str, Place]:
        places: dict[str, Place] = {}
        for text, place in self.found.items():
            for start in (text, *starts_of(text)):
                places.setdefault(start, place)
        return places

    def _note_missing(self, text: str) -> None:
        found = self.comparison.found
        port = found.ports.get(self._split(text)[0].port)
        near = [self._places_of_blocks[start] for start in starts_of(text) if start in self._places_of_blocks]
        place = near[0] if near else found.place
        if port and not any(
            port.name in start.split() and start in self._places_of_blocks for start in starts_of(text)
        ):
            place = port.place
        self.comparison.note_missing(self._difference(text, "", place))

    def _uses_ipv6(self) -> bool:
        """Tell whether a session is unnumbered or an address is IPv6. Otherwise the kernel's default does no harm."""
        ports = self.comparison.planned.ports
        addresses = (address.value for port in ports.values() for address in port.addresses)
        return not self.neighbors.isdisjoint(ports) or any(":" in address for address in addresses)

    def _note_extra(self, text: str) -> None:
        place = self.found[text]
        subject, rest = self._split(text)
        is_turned_off = _NEGATED.search(text)
        port = self.comparison.planned.ports.get(subject.port)
        is_on_link = port is not None and port.kind in ("physical", "lag", "subinterface")
        if text == "no ipv6 forwarding" and not self._uses_ipv6():
            return
        if text == "no ip forwarding" or (_topic(text) and not is_turned_off):
            self.comparison.differences.append(self._difference("", text, place))
        elif is_on_link and not is_turned_off and not _LIKELY_DEFAULT.search(text):
            # After a keyword that we don't know, a number may be a secret.
            added = replace(self._difference("", text, place), found=shown(rest, with_numbers=False))
            self.comparison.differences.append(added)
        else:
            what = f"a line that the design lacks, whose effect we can't tell: {shown(rest, with_numbers=False)}"
            self.comparison.note_unknown(what, place, subject.port)


def _topic(text: str) -> str:
    return next((topic for topic, pattern in _TOPIC_PATTERNS.items() if pattern.search(text)), "")


def _without_last_word(text: str) -> str:
    return text.rpartition(" ")[0]


def _take_pairs(missing: Statements, extra: Statements, key: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Take out each missing statement together with an extra one of the same key: the two are one that was edited."""
    extra_by_key = defaultdict(list)
    for text in reversed(extra):
        extra_by_key[key(text)].append(text)
    for wanted in list(missing):
        if candidates := extra_by_key[key(wanted)]:
            present = candidates.pop()
            del missing[wanted]
            del extra[present]
            yield wanted, present
