"""Tells from its words what a row of a quote sells: hardware, or a service, a license, a power cord or a charge.

The words are English, with the commonest German ones.
"""

from __future__ import annotations

import re
from functools import lru_cache

from fabricdesign.audit.quote.result import LineKind
from fabricdesign.files.headings import words

# All but the last two are matched against the `words` of a text.
_WORDS_OF_KIND = {
    LineKind.DISCOUNT: r"discounts?|rebates?|credit(?! card)|trade in|rabatt|nachlass|skonto|remise",
    LineKind.TAX: r"tax(es)?|vat|gst|hst|mwst|ust|(mehrwert|umsatz)steuer|tva|(?<!heavy )dut(y|ies)|tariffs?|customs",
    LineKind.POWER_CORD: (
        r"(power|pwr|mains|ac|jumper) (supply )?(cords?|cables?|leads?|whips?)|powercords?|line cords?|netzkabel|"
        r"(cord|cable) power|c(13|15|19|21) (to )?c(14|20|22)|c(14|20|22) (to )?c(13|15|19|21)"
    ),
    LineKind.FREIGHT: r"freight|shipping|shipment|delivery|carriage|logistics|handling|insurance|versand\w*|fracht\w*",
    LineKind.INSTALLATION: (
        r"install(ation)?|deployment|commissioning|rack (and )?stack|racking|labou?r|bring up|set ?up|staging|"
        r"cabling and label\w*|labell?ing|(acceptance )?testing|"
        r"implementation|integration|montage|inbetriebnahme"
    ),
    LineKind.LICENSE: (
        r"licen[sc](es?|ing)|lic|subscriptions?|software|entitlements?|rtu|lizenz\w*|"
        r"(?<!\w )cumulus linux\b(?!.*switch)"
    ),
    LineKind.SUPPORT: (
        r"support|warranty|maintenance|nbd|next business day|rma|advanced? (hardware )?replacement|a care|smartnet|"
        r"wartung|garantie"
    ),
    LineKind.SERVICE: (
        r"services?|svcs?|training|project manage(ment|r)|consult(ing|ancy)|engineer(ing)?(?! sample)|"
        r"technicians?|travel|expenses|fees?|"
        r"surcharge|rounding|dienstleistung\w*|schulung"
    ),
}
NOT_HARDWARE = frozenset(_WORDS_OF_KIND)
_KIND = re.compile(
    r"\b(?:{})\b".format("|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _WORDS_OF_KIND.items()))
)
_FITTING_WORDS = (
    r"kits?|rails?|brackets?|trays?|shel(f|ves)|bars?|fans?|psus?|power suppl(y|ies)|cleaners?|ducts?|caps?|bezels?"
)
_HARDWARE_WORDS = (
    r"transceivers?|optics?|modules?|cables?|cords?|fib(er|re)s?|dac|aoc|switch(es)?|[oq]sfp\w*|mpo\d*|"
    r"appliances?|panels?|trunks?|cassettes?|adapters?|servers?|routers?|pdus?"
)
_HARDWARE = re.compile(rf"\b({_HARDWARE_WORDS})\b")
_FITTING = re.compile(rf"\b({_FITTING_WORDS})\b")
_FITTING_SOLD = re.compile(rf"(?<!\b\d )(?<!dual )(?<!redundant )\b({_FITTING_WORDS})( units?| modules?)?$")
_PORTS_ON = re.compile(r"(?<=switch) \d+ (\w+ )?ports?\b.*")
_TRANSCEIVER = re.compile(r"\b(transceivers?|optics?|modules?)\b")
_CABLE = re.compile(r"\b(cables?|cords?|fib(er|re)s?|dac|aoc|trunks?|splitters?)\b")
_MEDIA = re.compile(f"{_TRANSCEIVER.pattern}|{_CABLE.pattern}")
_FEATURES = re.compile(rf"\b({_HARDWARE_WORDS})\b.*(?<!extended) (warranty|software|power|delivery|integration)\b.*")
_THING_NEXT = re.compile(rf" ({_FITTING_WORDS}|switch|router|server|appliance|module|cable)$")
_FABRIC_MANAGER = re.compile(r"\b(ufm|(fabric|subnet) manager|mua9\w+)\b")
_MANAGER_HOST = re.compile(r"\b(appliances?|servers?|hosts?|hardware|(fabric|subnet) manager|mua9\w+)\b")
_MANAGER_WORDS = re.compile(
    r"\b(ufm|unified|fabric|subnet|manage(r|ment)|enterprise|telemetry|cyber|ai|sdn|appliances?|servers?|hosts?|nodes?|"
    r"hardware|nvidia|mellanox|infiniband|ib|[ehnx]dr|gen|generation|version|ha|high availability|pair|primary|"
    r"secondary|active|standby|rack ?mount(ed|able)?|single|dual|ports?|connectx|gb|s|and|or|\w*\d\w*)\b"
)
_COUNTED_FEATURE = re.compile(r"(\d+ ?x?|two|dual|redundant) ")
_REPLACEMENT = re.compile(r"\b(spares?|replacement|fru|upgrade|expansion|accessor(y|ies))\b")
_ANY_KIND = re.compile(rf" (?=[a-z])(?:{'|'.join(_WORDS_OF_KIND.values())}|{_FABRIC_MANAGER.pattern})\b")
"""A quick first test, of words that follow a space."""
_DURATION = re.compile(r"\b(\d+|one|three|five) ?(y|yrs?|years?|mo|months?|days?|hours?|jahre?|monate)\b")
_CONTRACT = re.compile(r"\b(support|services?|maintenance|subscriptions?|licen[sc]es?|renewal|extended warranty)\b")
_EXTRAS = re.compile(r"\b(with|w|without|incl\w*|inc|inkl|excl\w*|plus|no|mit)\b.*|.*\b(included|required)$")
_PURPOSE = re.compile(r"(?<=.)\b(for|of|on|per|fur)\b.*")
_SERVICE_NUMBER = re.compile(r"(?i)(sup|svc|srv|con|lic|78\d)\b")
_CLAUSE_END = re.compile(r"[,;:()|+]| [-\u2013\u2014] ")


def names_hardware(text: str) -> bool:
    """Tell whether a text has a word for network hardware."""
    return bool(_HARDWARE.search(words(text)))


def is_service_number(part_number: str) -> bool:
    """Tell whether a part number starts as those of contracts do."""
    return bool(_SERVICE_NUMBER.match(part_number))


def names_fitting(text: str) -> bool:
    """Tell whether a description is of something that goes with a part, as `switch rail kit` is."""
    return bool(_FITTING_SOLD.search(_PORTS_ON.sub("", _subject(text))))


def names_extra(text: str) -> bool:
    """Tell whether a text has a word for a fitting, a power cord, a license, a service or a charge."""
    wording = words(text)
    return bool(_KIND.search(wording) or _FITTING.search(wording))


def names_no_device(text: str) -> bool:
    """Tell whether a description is of a transceiver, a cable or a fitting, whatever device it mentions."""
    return names_fitting(text) or bool(_MEDIA.search(_subject(text)))


def names_transceiver(text: str) -> bool:
    return bool(_TRANSCEIVER.search(_subject(text)))


def names_only_cable(text: str) -> bool:
    """Tell whether a description is of a cable, whatever transceivers it mentions."""
    return bool(_CABLE.search(_subject(text))) and not _TRANSCEIVER.search(words(text))


def names_switch(text: str) -> bool:
    """Tell whether a description is of a switch, and not of something for one."""
    return _subject(text).endswith(("switch", "switches")) and not names_no_device(text)


def _subject(text: str) -> str:
    return _PURPOSE.sub("", next(iter(_clauses(text)), "")).strip()


@lru_cache(maxsize=4096)
def leading_kind(text: str, has_known_number: bool = False) -> LineKind | None:
    """Class a description by its first clause alone. It is None unless that is clearly no hardware."""
    clause = next(iter(_clauses(text)), "")
    if has_known_number:
        clause = _FEATURES.sub(r"\1", clause)
    kind = _clause_kind(clause)
    return kind if kind in NOT_HARDWARE else None


@lru_cache(maxsize=4096)
def described_kind(text: str, has_service_number: bool, mentions_part: bool) -> LineKind | None:
    """Class a description by the first of its clauses that says what is sold. It is None where none does.

    So `Switch, 2 power cords` and `Switch with 3 years support` are hardware, and `Switch support` is not.
    """
    wording = words(text)
    if not _ANY_KIND.search(f" {wording}"):
        return LineKind.HARDWARE if _HARDWARE.search(wording) or _FITTING.search(wording) else None
    clauses = _clauses(text)
    kinds = [kind for clause in clauses if (kind := _clause_kind(clause))]
    if not kinds:
        return None
    if mentions_part and not _clause_kind(clauses[0]):
        # The first clause is then the part's number. What follows describes it, unless that is all about a contract.
        is_all_contract = len(clauses) == 2 and (_CONTRACT.search(clauses[1]) or kinds[0] is LineKind.INSTALLATION)
        if not is_all_contract:
            kinds.insert(0, LineKind.HARDWARE)
    is_fabric_manager = LineKind.FABRIC_MANAGER in kinds[:2]
    if kinds[0] in NOT_HARDWARE:
        return kinds[0]
    if clauses[0] in ("cable", "cord") and (LineKind.POWER_CORD in kinds[1:2] or clauses[1:2] == ("power",)):
        return LineKind.POWER_CORD
    # `Leaf switch, 3 years support` names the hardware that a contract is for.
    rest = " ".join(clauses)
    is_contract = _CONTRACT.search(rest) and (_DURATION.search(rest) or has_service_number)
    if is_contract and len(kinds) > 1 and kinds[1] in (LineKind.SUPPORT, LineKind.LICENSE, LineKind.SERVICE):
        return kinds[1]
    if is_fabric_manager and _DURATION.search(rest) and not _HARDWARE.search(rest):
        return LineKind.LICENSE  # Only the software is sold by the year.
    return LineKind.FABRIC_MANAGER if is_fabric_manager and _sells_manager(clauses) else LineKind.HARDWARE


def _sells_manager(clauses: tuple[str, ...]) -> bool:
    """Tell a manager from something for one. There is no end to those, so only a manager's own words may follow it."""
    if _REPLACEMENT.search(" ".join(clauses)) or not _MANAGER_HOST.search(" ".join(clauses)):
        return False
    index, found = next((index, found) for index, text in enumerate(clauses) if (found := _FABRIC_MANAGER.search(text)))
    before = " ".join([*clauses[:index], clauses[index][: found.start()]])
    if _FITTING.search(before) or _MEDIA.search(before):
        return False
    # A host's vendor and model may be any words, but `Faceplate, UFM appliance` has no host.
    if (index or _PURPOSE.search(before)) and not _MANAGER_HOST.search(before) and not _is_about_manager(before):
        return False
    features = [clause for clause in clauses[index + 1 : index + 2] if not _COUNTED_FEATURE.match(clause)]
    return all(_is_about_manager(_PURPOSE.sub("", text)) for text in [clauses[index][found.start() :], *features])


def _is_about_manager(phrase: str) -> bool:
    return not _MANAGER_WORDS.sub("", phrase).strip()


def names_contract(text: str) -> bool:
    """Tell whether a description is of a service for some time, like `3 years support`, and of no hardware."""
    wording = " ".join(_clauses(text))
    return bool(_CONTRACT.search(wording) and _DURATION.search(wording) and not _HARDWARE.search(wording))


@lru_cache(maxsize=4096)
def _clauses(text: str) -> tuple[str, ...]:
    """Split a description at its punctuation, and stop where it turns to what comes with the thing sold."""
    clauses = []
    for clause in map(words, _CLAUSE_END.split(text)):
        if without_extras := _EXTRAS.sub("", clause).strip():
            clauses.append(without_extras)
        if without_extras != clause and clauses:
            break
    return tuple(clauses)


def _clause_kind(clause: str) -> LineKind | None:
    subject = _PURPOSE.sub("", clause).strip()
    return _phrase_kind(subject) or _phrase_kind(clause)


def _phrase_kind(phrase: str) -> LineKind | None:
    found = list(_KIND.finditer(phrase))
    # In `installation kit` and `cable support bar`, the last word is what is sold.
    if found and not _THING_NEXT.fullmatch(phrase, found[-1].end()):
        kinds = [LineKind[match.lastgroup or ""] for match in found]
        if LineKind.SUPPORT in kinds and "software support" in phrase:
            return LineKind.SUPPORT
        return next((kind for kind in kinds if kind is not LineKind.SERVICE), LineKind.SERVICE)
    if _FABRIC_MANAGER.search(phrase):
        return LineKind.FABRIC_MANAGER
    if _HARDWARE.search(phrase) or _FITTING.search(phrase):
        return LineKind.HARDWARE
    return None
