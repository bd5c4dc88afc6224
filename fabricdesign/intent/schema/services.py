"""The values that name a site's own servers and the people who may log in to its switches."""

import base64
import binascii
import re
from collections.abc import Callable
from ipaddress import IPv4Address
from typing import Annotated, Any, NamedTuple

from fabricdesign.errors import BadValueError
from fabricdesign.intent.schema.hardware import Keys
from fabricdesign.intent.values import ParsedBy, as_items
from fabricdesign.units import typed_text

_MAX_SERVERS = 8
_MAX_NAME_SERVERS = 3
"""The C library's resolver, which all five systems use, ignores any more."""
_MAX_KEYS = 8
_MAX_KEY_CHARACTERS = 4096
_MAX_HOST_NAME_LENGTH = 253
_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_OTHER_LOOPBACK_NAMES = ("localhost.localdomain", "localhost4", "localhost6", "ip6-localhost", "ip6-loopback")
_FIELD_COUNT_BY_KEY_KIND = {
    "ssh-ed25519": 2,
    "ssh-rsa": 3,
    "ecdsa-sha2-nistp256": 3,
    "ecdsa-sha2-nistp384": 3,
    "ecdsa-sha2-nistp521": 3,
}
"""How many length-prefixed fields a public key holds, by RFC 8709, RFC 4253 and RFC 5656."""
_SYSTEM_ACCOUNTS = frozenset(
    ("root", "daemon", "bin", "sys", "sync", "mail", "backup", "nobody", "sshd", "ntp", "frr", "redis", "nvue")
)
_PUBLIC_KEY_FIX = "paste the one line of the .pub file, such as ~/.ssh/id_ed25519.pub"
_TEXT_OR_LIST = {"type": ["string", "array"], "items": {"type": "string"}}


class SshKey(NamedTuple):
    """An SSH public key, without its comment."""

    kind: str
    base64: str

    @property
    def line(self) -> str:
        """The key as a line of `authorized_keys`."""
        return f"{self.kind} {self.base64}"


def parse_address(value: Any) -> str:
    """Read the IPv4 address of a server that a switch can reach."""
    text = typed_text(value, "172.20.1.5")
    if text.count(":") > 1:
        raise BadValueError(f"{text} is IPv6, which is not supported", "give an IPv4 address, such as 172.20.1.5")
    try:
        address = IPv4Address(text)
    except ValueError:
        fix = "write it like 172.20.1.5, with no port, prefix length or leading zeros"
        raise BadValueError(f"{text!r:.80} is not an IPv4 address", fix) from None
    is_local = address.packed[0] == 0 or address.is_loopback or address.is_link_local
    if is_local or address.is_multicast or address.is_reserved:
        raise BadValueError(f"{text} is no server's address", "give one that the management network can reach")
    return str(address)


def parse_host(value: Any) -> str:
    """Read the IPv4 address or the name of a server that a switch can reach."""
    text = typed_text(value, "172.20.1.5 or ntp.example.com")
    if re.fullmatch(r"[\d./:]+", text) or text.count(":") > 1:
        return parse_address(text)
    name = text.lower().removesuffix(".")
    if len(name) > _MAX_HOST_NAME_LENGTH or not re.fullmatch(rf"{_LABEL}(?:\.{_LABEL})*", name, re.ASCII):
        fix = "write it like 172.20.1.5 or ntp.example.com, with no port or scheme"
        raise BadValueError(f"{text!r:.80} is neither an IPv4 address nor a host name", fix)
    labels = name.split(".")
    if _is_mistyped_address(labels):
        raise BadValueError(f"{text!r:.80} looks like a mistyped IPv4 address", "write it like 172.20.1.5")
    if labels[-1] == "localhost" or name in _OTHER_LOOPBACK_NAMES:
        raise BadValueError(f"{name} is each switch itself", "give the server's address as the switches reach it")
    return name


def _is_mistyped_address(labels: list[str]) -> bool:
    """Tell an address with a slip in it, such as `172.20.1.1l`, from a name such as `0.pool.ntp.org`."""
    if len(labels) == 1:
        return False
    # These letters pass for 1 and 0.
    numbers = [label for label in labels if re.fullmatch(r"[\dilo]+", label)]
    is_nearly_four_numbers = len(labels) == 4 and len(numbers) >= 3
    return is_nearly_four_numbers or labels[-1].isdigit() or all(label[0].isdigit() for label in labels)


def is_host_name(server: str) -> bool:
    """Tell whether a server that was read is given by name, and so needs DNS."""
    return not re.fullmatch(r"[\d.]+", server)


def _servers(parse: Callable[[Any], str], most: int) -> ParsedBy:
    """Make the parser of a list of servers, or of one text with commas or spaces between them."""

    def parse_list(value: Any) -> tuple[str, ...]:
        words = []
        for item in as_items(value):
            words += typed_text(item, "[172.20.1.5, 172.20.1.6]").replace(",", " ").split()
        servers = tuple(dict.fromkeys(map(parse, words)))
        if len(servers) > most:
            raise BadValueError(f"lists {len(servers):,} servers", f"list at most {most}")
        return servers

    return ParsedBy(parse_list, _TEXT_OR_LIST, list)


def _parse_user_name(value: Any) -> str:
    name = typed_text(value, "netops")
    if not re.fullmatch(r"[a-z][a-z0-9._-]{0,31}", name, re.ASCII):
        fix = "use up to 32 lower-case letters, digits, dots, hyphens and underscores, starting with a letter"
        raise BadValueError(f"{name!r:.80} can't name a user on a switch", fix)
    if name in _SYSTEM_ACCOUNTS:
        raise BadValueError(f"{name} is an account of the switch's own system", "use another name, such as netops")
    return name


def _key_fields(blob: bytes) -> list[bytes] | None:
    """Split a public key into its fields. Gives None where it ends in the middle of one."""
    fields = []
    while blob:
        end = 4 + int.from_bytes(blob[:4])
        if end > len(blob):
            return None
        fields.append(blob[4:end])
        blob = blob[end:]
    return fields


def _parse_ssh_key(line: str) -> SshKey:
    """Read one line of a .pub file. No message repeats it, since it may be a secret pasted by mistake."""
    words = line.split()
    kind = words[0]
    if kind not in _FIELD_COUNT_BY_KEY_KIND:
        if any(word in _FIELD_COUNT_BY_KEY_KIND for word in words):
            raise BadValueError("has options before the key, which switches don't take", "start at the key's type")
        if kind.startswith(("ssh-", "sk-", "ecdsa-")):
            raise BadValueError("is a type of key that is not supported", "use an Ed25519, RSA or ECDSA key")
        raise BadValueError("is not an SSH public key", _PUBLIC_KEY_FIX)
    encoded = "".join(words[1:2])
    try:
        fields = _key_fields(base64.b64decode(encoded[:_MAX_KEY_CHARACTERS], validate=True))
    except (binascii.Error, ValueError):
        fields = None
    is_whole = fields and len(fields) == _FIELD_COUNT_BY_KEY_KIND[kind] and fields[0] == kind.encode()
    if not is_whole or len(encoded) > _MAX_KEY_CHARACTERS:
        raise BadValueError(f"is not a whole {kind} key: it was cut, or broken over lines", _PUBLIC_KEY_FIX)
    if any(word in _FIELD_COUNT_BY_KEY_KIND for word in words[2:]):
        raise BadValueError("has two keys on one line", "give each key its own item, which starts with `- `")
    return SshKey(kind, encoded)


def _parse_ssh_keys(value: Any) -> tuple[SshKey, ...]:
    lines = []
    for item in as_items(value):
        if not isinstance(item, str):
            raise BadValueError("is not an SSH public key", f"{_PUBLIC_KEY_FIX}, in quotes")
        if "PRIVATE KEY" in item or item.startswith("PuTTY-User-Key-File"):
            raise BadValueError("is a private key, which must stay secret", f"remove it, and {_PUBLIC_KEY_FIX}")
        lines += [line for line in item.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    if not 1 <= len(lines) <= _MAX_KEYS:
        raise BadValueError(f"lists {len(lines):,} keys", f"list 1 to {_MAX_KEYS}")
    return tuple(dict.fromkeys(map(_parse_ssh_key, lines)))


def _key_lines(keys: tuple[SshKey, ...]) -> list[str]:
    return [key.line for key in keys]


Servers = Annotated[tuple[str, ...], _servers(parse_host, _MAX_SERVERS)]
NameServers = Annotated[tuple[str, ...], _servers(parse_address, _MAX_NAME_SERVERS)]


class Admin(Keys):
    name: Annotated[str, ParsedBy(_parse_user_name, {"type": "string"})]
    """The user's name on every switch."""
    ssh_keys: Annotated[tuple[SshKey, ...], ParsedBy(_parse_ssh_keys, _TEXT_OR_LIST, _key_lines)]
    """Public keys, each as in its `.pub` file: Ed25519, RSA or ECDSA."""


def check_distinct_admins(admins: tuple[Admin, ...]) -> tuple[Admin, ...]:
    """Refuse a user who is listed twice."""
    names = [admin.name for admin in admins]
    for position, name in enumerate(names):
        if name in names[:position]:
            raise BadValueError(f"{name} is listed twice", "put all of a user's keys in one list", (position, "name"))
    return admins
