"""Boots one server's netplan and sysctl files under systemd-networkd, and takes its links down from the far end.

Each check has a control, which takes away the one setting that it rests on and must then go wrong.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

from fabricdesign.configs.hosts.files import netplan_files, shared_host_files
from fabricdesign.configs.hosts.netplan import HostView, NetplanInterface, host_views
from fabricdesign.errors import InputError
from fabricdesign.files.text import decode, read_bytes, with_unix_line_ends
from fabricdesign.lab.outcome import LabOutcome, Progress
from fabricdesign.lab.result import LabCheck
from fabricdesign.lab.sandbox import FOLDER, Sandbox, last_words, poll, require, sandbox
from fabricdesign.model import Design
from fabricdesign.records import dataclass

NETWORKD = "/lib/systemd/systemd-networkd"
_SYSCTL = "/lib/systemd/systemd-sysctl"
PROGRAMS = {NETWORKD: "systemd", _SYSCTL: "systemd", "netplan": "netplan.io", "ip": "iproute2", "ping": "iputils-ping"}
LEAVES = "leaves"
"""The namespace that holds the far end of every link."""
_OUTSIDE_ADDRESS = "192.0.2.1"
"""An address beyond the front end, which the leaves' namespace answers."""
_LEAST_FLAP_S = 1.5
_TIMEOUT_S = 60
_LARGEST_FILE_BYTES = 10_000_000
_SYSCTL_FILE = "sysctl.conf"
_PLANES_FILE = "netplan-islands.yaml"


@dataclass(frozen=True)
class BootedHost:
    """A server that runs in a sandbox's own network namespace."""

    box: Sandbox
    view: HostView

    def far_end(self, port: NetplanInterface) -> str:
        return f"far{self.view.interfaces.index(port)}"

    def set_far_ends(self, state: Literal["up", "down"], *ports: NetplanInterface) -> None:
        """Bring the leaves' ends of these links up or down, and wait until networkd has seen that."""
        batch = "".join(f"link set dev {self.far_end(port)} {state}\n" for port in ports)
        self.box.run("ip", "-n", LEAVES, "-batch", "-", stdin=batch)
        carrier = "carrier" if state == "up" else "no-carrier"
        link_file = "/run/systemd/netif/links/$(cat /sys/class/net/{}/ifindex)"
        self.wait_for({port.name: f"grep -qx CARRIER_STATE={carrier} {link_file.format(port.name)}" for port in ports})

    def wait_for(self, scripts: Mapping[str, str]) -> list[str]:
        """Repeat scripts until they all succeed. If the time runs out, return the keys of those that still fail."""

        def failing() -> list[str]:
            return [key for key, result in self.box.run_each(scripts).items() if result.status]

        return poll(failing, lambda keys: not keys, _TIMEOUT_S)

    def has_address(self, port: NetplanInterface) -> bool:
        return f" {port.address}/31 " in self.box.run("ip", "-4", "-o", "address", "show", "dev", port.name)

    def reaches(self, address: str) -> bool:
        return self.box.run_each({"ping": f"ping -n -c 1 -W 1 {address}"})["ping"].status == 0

    def port_towards(self, address: str) -> NetplanInterface | None:
        """Ask the kernel which port it would send unbound traffic by."""
        route = self.box.run("ip", "-o", "route", "get", address, check=False)
        return next((port for port in self.view.interfaces if f" dev {port.name} " in route), None)


class _HostFilesError(Exception):
    """Netplan or networkd did not set the host up from its files."""


def with_host_checks(outcome: LabOutcome, design: Design, bundle: Path | None, progress: Progress) -> LabOutcome:
    """Add the checks on the first server to a lab's outcome, or a note on why they were not made."""
    host = next(host_views(design), None)
    if host is None:
        return outcome
    try:
        require(PROGRAMS)
    except InputError:
        note = "No server's own files were booted: that needs the Debian packages systemd, netplan.io and iputils-ping."
        return replace(outcome, notes=(*outcome.notes, note))
    progress(f"checking: {host.name} under systemd-networkd")
    files = host_network_files(design, host.name)
    if bundle:
        if missing := [path for path in files if not (bundle / "hosts" / path).is_file()]:
            note = f"No server's own files were booted: the bundle has no hosts/{missing[0]}."
            return replace(outcome, notes=(*outcome.notes, note))
        files = {path: _read(bundle / "hosts" / path) for path in files}
    note = f"{host.name} was booted alone, with its own netplan and sysctl files, on links that end at no switch."
    return replace(outcome, checks=(*outcome.checks, *flap_checks(host, files)), notes=(*outcome.notes, note))


def host_network_files(design: Design, host: str) -> dict[str, str]:
    """Render the files that set a host's network up, by their paths below `hosts/`."""
    shared = {path: text for path, text in shared_host_files(design) if path in (_SYSCTL_FILE, _PLANES_FILE)}
    return dict(netplan_files(design, {host})) | shared


def _read(path: Path) -> str:
    text = decode(read_bytes(path, _LARGEST_FILE_BYTES))
    if text is None:
        raise InputError.at((), "is not text", "save it as UTF-8 text", str(path))
    return with_unix_line_ends(text)


def flap_checks(host: HostView, files: Mapping[str, str]) -> list[LabCheck]:
    """Check that a host keeps its addresses through a flap, and that its front end still fails over."""
    stage = f"{host.name} under systemd-networkd"
    try:
        control_s = _seconds_to_lose_address(host, files)
        with booted_host(host, files) as booted:
            checks = [_address_check(booted, stage, control_s)]
            if len(host.frontend_ports) > 1:
                checks.append(_failover_check(booted, stage))
    except _HostFilesError as error:
        return [LabCheck(stage=stage, name="host files", summary="netplan and sysctl files", faults=(str(error),))]
    return checks


@contextmanager
def booted_host(host: HostView, files: Mapping[str, str]) -> Iterator[BootedHost]:
    """Give a host its links and files, and wait until networkd has set every port up."""
    with sandbox() as box:
        booted = BootedHost(box, host)
        _wire(booted)
        _install(box, files)
        box.start(NETWORKD, log="networkd.log")
        waiting = booted.wait_for({port.name: _is_set_up(port) for port in host.interfaces})
        if waiting:
            log = last_words(box.path("networkd.log").read_text(encoding="utf-8", errors="replace"))
            raise _HostFilesError(f"networkd did not set up {', '.join(waiting)}: {log}")
        yield booted


def _wire(host: BootedHost) -> None:
    # A read-only /sys tells networkd not to wait for udev.
    lines = [f"ip netns add {LEAVES}", "mount -t sysfs -o ro lab /sys", "ip link set lo up"]
    far_lines = ["link set lo up", f"address add {_OUTSIDE_ADDRESS}/32 dev lo"]
    for port in host.view.interfaces:
        far_end = host.far_end(port)
        lines.append(f"ip link add name {port.name} type veth peer name {far_end} netns {LEAVES}")
        far_lines += [f"link set dev {far_end} mtu {port.mtu} up", f"address add {port.gateway}/31 dev {far_end}"]
    for scope in ("all", "default"):  # A reply may come back by another link than its request took.
        lines.append(f"ip netns exec {LEAVES} sh -c 'echo 0 >/proc/sys/net/ipv4/conf/{scope}/rp_filter'")
    host.box.run("sh", "-e", stdin="\n".join(lines))
    host.box.run("ip", "-n", LEAVES, "-batch", "-", stdin="\n".join(far_lines) + "\n")


def _install(box: Sandbox, files: Mapping[str, str]) -> None:
    """Apply the sysctl file, and turn the netplan files into networkd's."""
    box.path("etc/netplan").mkdir(parents=True)
    for number, (path, text) in enumerate(files.items()):
        file = box.path(_SYSCTL_FILE if path == _SYSCTL_FILE else f"etc/netplan/6{number}.yaml")
        file.touch(0o600)
        file.write_text(text, encoding="utf-8")
    script = f"""
        netplan generate --root-dir {FOLDER}
        {_SYSCTL} {FOLDER}/{_SYSCTL_FILE}
        cp -r run/systemd /run
        chmod -R a+rX /run/systemd
        [ ! -d /etc/systemd/network ] || mount -t tmpfs lab /etc/systemd/network
    """
    result = box.run_each({"install": script})["install"]
    if result.status:
        raise _HostFilesError(f"they were refused: {last_words(result.output)}")


def _is_set_up(port: NetplanInterface) -> str:
    """Write a script that succeeds once a port has its address, its routes and its rule."""
    return f"""
        ip -4 address show dev {port.name} | grep -qF ' {port.address}/31 '
        ip route show table all dev {port.name} | grep -qF 'via {port.gateway} '
        ip rule | grep -qF 'from {port.address} '
    """


def _seconds_to_lose_address(host: HostView, files: Mapping[str, str]) -> float | None:
    """Run the control: time how long an address outlives its link without `ignore-carrier`. None means for ever."""
    without = {path: re.sub(r"(?m)^ *ignore-carrier:.*\n", "", text) for path, text in files.items()}
    port = host.interfaces[0]
    with booted_host(host, without) as booted:
        start = time.monotonic()
        booted.set_far_ends("down", port)
        if poll(lambda: booted.has_address(port), lambda has_address: not has_address, _TIMEOUT_S):
            return None
        return time.monotonic() - start


def _address_check(host: BootedHost, stage: str, control_s: float | None) -> LabCheck:
    """Take every link down for well over the time in which the control lost its address."""
    ports = host.view.interfaces
    faults = []
    if control_s is None:
        faults.append("the control kept its address without ignore-carrier, so this check proves nothing")
    host.set_far_ends("down", *ports)
    time.sleep(max(_LEAST_FLAP_S, 2 * (control_s or 0)))
    for port in ports:
        if not host.has_address(port):
            faults.append(f"{port.name} does not have {port.address} while its link is down, which ends RDMA jobs")
    host.set_far_ends("up", *ports)
    pings = {port.name: f"ping -n -c 1 -W 1 -I {port.address} {port.gateway}" for port in ports}
    faults += [f"{name} does not reach its gateway afterwards" for name in host.wait_for(pings)]
    summary = f"{len(ports)} of the server's ports, through a flap; the control, without ignore-carrier, must lose one"
    return LabCheck(stage=stage, name="addresses kept", summary=summary, faults=tuple(faults))


def _failover_check(host: BootedHost, stage: str) -> LabCheck:
    summary = "a ping, with the preferred link down; the control, without ignore_routes_with_linkdown, must lose it"
    return LabCheck(stage=stage, name="front end fails over", summary=summary, faults=tuple(_failover_faults(host)))


def _failover_faults(host: BootedHost) -> Iterator[str]:
    _route_to_loopback(host)
    preferred = host.port_towards(_OUTSIDE_ADDRESS)
    if preferred is None or not poll(lambda: host.reaches(_OUTSIDE_ADDRESS), bool, _TIMEOUT_S):
        yield "the front end carries nothing even with all its links up"
        return
    host.set_far_ends("down", preferred)
    if host.port_towards(_OUTSIDE_ADDRESS) in (None, preferred):
        yield f"with {preferred.name} down, traffic does not move to another link"
        return
    if not poll(lambda: host.reaches(_OUTSIDE_ADDRESS), bool, _TIMEOUT_S):
        yield f"with {preferred.name} down, a ping gets no reply"
        return
    if not host.has_address(preferred):  # Its routes went with it, so the setting below has nothing to decide.
        return
    script = "echo 0 | tee /proc/sys/net/ipv4/conf/*/ignore_routes_with_linkdown; ip route flush cache"
    host.box.run("sh", "-ec", script)
    if host.reaches(_OUTSIDE_ADDRESS):
        yield "the control failed over without ignore_routes_with_linkdown, so this check proves nothing"


def _route_to_loopback(host: BootedHost) -> None:
    """Route the host's own address over each front-end link, as its leaves do."""
    ports = [port for port in host.view.interfaces if port.name in host.view.frontend_ports]
    lines = [f"route add {host.view.loopback}/32 via {port.address} metric {port.metric}\n" for port in ports]
    host.box.run("ip", "-n", LEAVES, "-batch", "-", stdin="".join(lines))
