"""Words a statement without any word that may be a secret."""

from __future__ import annotations

import re
from functools import cache

from fabricdesign.audit.configs.statements.entries import MARK
from fabricdesign.configs.environment import config_environment

_BEFORE_A_SECRET = re.compile(
    r"(?i)(?:^| )(?!<[0-9]+\|)"
    r"\S*(?:passw|passkey|secret|auth|token|md5|sha\d|credential|(?<!hash-)key|description)\S*(?= )"
)
_NUMBER_OR_ADDRESS = re.compile(r"[0-9./:,-]+[a-zA-Z%]?|[0-9a-f]*:[0-9a-f:]*:[0-9a-f]*(?:/[0-9]+)?")
_SONIC_TABLE = re.compile(r"[A-Z]+(?:_[A-Z]+)*")
_KEYWORDS = """
    accept access-group access-list acl action any brkout_mode class count deny dest-ip dest-port detection_time
    discard drop DROP DST_IP DWRR dynamic_th ecmp_hash egress-shaper eq filter firewall flowcontrol FORWARD ge gwaddr
    in inbound input lanes le local-preference match metric out outbound output PACKET_ACTION password permit
    pfc_to_pg_map pfc_to_queue_map pfcwd_sw_enable pir police policer POLL_INTERVAL port port-max-rate ports PRIORITY
    profile_list queue rate red_max_threshold red_min_threshold reject restoration_time rule seq service-policy shape
    shaping-rate size source-ip SRC_IP stage static_th STRICT subport tc_to_pg_map tcp term then tx-queue uc-tx-queue
    udp weight wred_profile xoff xon yellow_max_threshold yellow_min_threshold
    continue entries exit-policy goto on-match
    authentication-key maximum-prefix passive passive-mode prefix-limit traffic-loopback ttl ttl-security
"""
_HIDDEN = "..."


@cache
def _known_words() -> frozenset[str]:
    """Gather the words of our own templates, which hold no secret, and common ones that they lack."""
    environment = config_environment()
    assert environment.loader
    words = set(_KEYWORDS.split())
    for name in environment.list_templates(extensions=["j2"]):
        source = environment.loader.get_source(environment, name)[0]
        # A Jinja comment is prose, and any of its words could be someone's password.
        without_comments = "".join(text for _, kind, text in environment.lex(source) if kind != "comment")
        words.update(re.findall(r"[A-Za-z](?:[\w.-]*\w)?", without_comments))
    return frozenset(words)


def without_secret(text: str) -> str:
    """Cut a statement off after a keyword that a secret or free text may follow."""
    keyword = _BEFORE_A_SECRET.search(text)
    return text[: keyword.end()] if keyword else text


def shown(text: str, *, with_numbers: bool) -> str:
    """Put dots for each run of words that we don't know."""
    words: list[str] = []
    for word in MARK.sub(r" \g<label>", text).replace("=", " = ").split():
        is_table = not words and _SONIC_TABLE.fullmatch(word)
        if (
            word in ("*", "=")
            or is_table
            or word in _known_words()
            or (with_numbers and _NUMBER_OR_ADDRESS.fullmatch(word))
        ):
            words.append(word)
        elif words[-1:] != [_HIDDEN]:
            words.append(_HIDDEN)
    return " ".join(words)
