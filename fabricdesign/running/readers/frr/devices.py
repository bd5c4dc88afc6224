"""Reads the kernel devices that a script of `ip link` commands sets up, as a bundle's `interfaces.sh` does."""

from __future__ import annotations

from dataclasses import dataclass, field

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.switch import UnreadLine
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers.frr import words
from fabricdesign.running.readers.frr.command import Command

_SKIPPED = ("set", "sysctl")


@dataclass(slots=True)
class Device:
    """What the script says of one device."""

    place: Place
    type: str = ""
    master: str = ""
    enabled: Value[bool] | None = None
    mtu: Value[int] | None = None
    vni: Value[int] | None = None
    source: Value[str] | None = None
    udp_port: Value[int] | None = None
    addresses: list[Value[str]] = field(default_factory=list)


@dataclass(slots=True)
class Script:
    """All that the script says."""

    devices: dict[str, Device] = field(default_factory=dict)
    unread: list[UnreadLine] = field(default_factory=list)
    lines_skipped: int = 0


def read_script(text: ConfigText) -> Script:
    script = Script()
    for number, line in enumerate(text.text.split("\n"), 1):
        line_words = line.partition("#")[0].removeprefix("sudo ").split()
        if not line_words:
            continue
        command = Command(text.file, number, line_words, True, 0)
        head = " ".join(line_words[:3])
        if line_words[0] in _SKIPPED or head.startswith(("ip rule ", "ip route add")):
            script.lines_skipped += 1
        elif "$" in line or len(line_words) < 4:
            script.unread.append(command.unread("a shell command"))
        elif head in ("ip link add", "ip link set"):
            name = command.after("dev") or command.after("name") or line_words[3]
            _link(script.devices.setdefault(name, Device(command.place)), command)
        elif head in ("ip addr add", "ip address add") and (address := words.interface_address(line_words[3])):
            script.devices.setdefault(command.after("dev"), Device(command.place)).addresses.append(
                command.value(address)
            )
        else:
            script.unread.append(command.unread("a shell command"))
    return script


def _link(device: Device, command: Command) -> None:
    device.type = command.after("type") or device.type
    device.master = command.after("master") or device.master
    if "mtu" in command.words:
        device.mtu = command.setting(words.number(command.after("mtu"), words.MAX_MTU, 1))
    if "up" in command.words or "down" in command.words:
        device.enabled = command.value("up" in command.words)
    if command.after("type") == "vxlan":
        device.vni = command.setting(words.number(command.after("id"), words.MAX_VNI, 1))
        device.source = command.setting(words.address(command.after("local")))
        device.udp_port = command.setting(words.number(command.after("dstport"), 65535, 1))
