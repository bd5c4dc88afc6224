"""Starts FRR on each switch, loads its config, and asks it and the kernel what they hold."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fabricdesign.lab.kernel_network import Lab
from fabricdesign.lab.nodes import Router
from fabricdesign.lab.result import LabCheck
from fabricdesign.lab.sandbox import FOLDER, LabError, Sandbox, ScriptResult, last_words
from fabricdesign.records import dataclass

ZEBRA_SETTING = "no zebra nexthop kernel enable"
"""With kernel next-hop groups, FRR 8.4 leaves a route with too few next hops after a link has come back."""
WAIT_FOR_CHIP = "bgp suppress-fib-pending"
"""With this, FRR 8 passes on no EVPN route (FRRouting/frr pull request 13798)."""
UNDERLAY_VRF = ""
# vtysh drops the lines of a daemon that is not running, and says nothing.
_LINES_BY_OPTIONAL_DAEMON = {"staticd": r"^\s*ip(v6)? route ", "bfdd": r"\bbfd\b"}
_COMPLAINT = re.compile(r"%|^line \d+|does not exist|failed", re.IGNORECASE)
_ROUTE_MAP_DEFINITION = re.compile(r"^\s*route-map (\S+) (?:permit|deny) ", re.MULTILINE)
_FIRST_WITH_MGMTD = 9
_FIRST_WITHOUT_WORKAROUNDS = 10
_NETLINK_BUFFER_BYTES = 8_000_000
_MAX_HOSTNAME_LENGTH = 64
_VTYSH_CHARACTERS_QUOTED = 300
# An `ip` that has no name for BGP's protocol prints its number.
_BGP_PROTOCOL = ("bgp", "186")

FrrJson = Mapping[str, Any]
"""FRR's answer to a `show ... json` command."""


class BgpQuery(NamedTuple):
    """A `show` command for the bgpd of one switch."""

    switch: str
    command: str


class SwitchVrf(NamedTuple):
    """One routing table of one switch."""

    switch: str
    vrf: str


@dataclass(frozen=True, kw_only=True)
class KernelNextHop:
    """A next hop of a route in the kernel. A route that discards its traffic has no device and no gateway."""

    device: str | None
    gateway: str | None
    weight: int


KernelRoutes = dict[str, list[KernelNextHop]]
"""The live next hops of each prefix."""


def frr_version(box: Sandbox) -> str:
    """Name the installed FRR, as in `FRR 8.4.4`."""
    _program, _word, version, *_ = box.run("zebra", "--version").split()
    return f"FRR {version}"


def frr_major_version(box: Sandbox) -> int:
    return int(frr_version(box).removeprefix("FRR ").partition(".")[0])


def workaround_notes(lab: Lab) -> Iterator[str]:
    """Say what the lab changes so that an old FRR can run the configs."""
    if frr_major_version(lab.box) >= _FIRST_WITHOUT_WORKAROUNDS:
        return
    yield f"For the lab only, zebra has `{ZEBRA_SETTING}`: FRR 8.4 otherwise leaves ECMP narrow after a flap."
    if any(_config_for_old_frr(router) != router.config for router in lab.routers.values()):
        yield f"The lab left out `{WAIT_FOR_CHIP}`, with which FRR 8 passes on no EVPN route. The switches need FRR 10."


def _config_for_old_frr(router: Router) -> str:
    if not router.view.overlay:
        return router.config
    # A comment takes its place, so that FRR's complaints keep their line numbers.
    return re.sub(rf"^ *{WAIT_FOR_CHIP}$", " !", router.config, flags=re.MULTILINE)


def start_frr(lab: Lab) -> None:
    """Start the daemons of every switch, as yet without their configs."""
    lab.box.run("install", "-d", "-o", "frr", "-g", "frr", "/run/frr", "/var/log/frr", "/var/tmp/frr")
    version = frr_major_version(lab.box)
    has_mgmtd = version >= _FIRST_WITH_MGMTD
    is_old = version < _FIRST_WITHOUT_WORKAROUNDS
    scripts = {}
    for name, router in lab.routers.items():
        folder = lab.box.path(router.namespace)
        folder.mkdir()
        config = _config_for_old_frr(router) if is_old else router.config
        files = {"frr.conf": config, "vtysh.conf": "service integrated-vtysh-config\n"}
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        script = shlex.quote("\n".join(_start_script(lab, router, has_mgmtd)))
        scripts[name] = f"ip netns exec {router.namespace} unshare --mount --uts sh -ec {script}"
    # Whatever our umask, the daemons must get to their folders once they are no longer root.
    lab.box.run("chmod", "a+rx", FOLDER)
    lab.box.run_all(scripts, "starting FRR")
    if is_old:
        configure(lab, {name: [ZEBRA_SETTING] for name in lab.routers})


def _folder(router: Router) -> str:
    """Return the folder of a switch's files and sockets, as seen inside the sandbox."""
    return f"{FOLDER}/{router.namespace}"


def _start_script(lab: Lab, router: Router, has_mgmtd: bool) -> Iterator[str]:
    folder = _folder(router)
    yield f"chown -R frr:frr {folder}"
    yield f"echo {shlex.quote(router.name[:_MAX_HOSTNAME_LENGTH])} >/proc/sys/kernel/hostname"
    # mgmtd's sockets have fixed names, so each switch needs these folders to itself.
    yield f"mount --bind {folder} /run/frr"
    yield "mount -t tmpfs lab /var/lib; install -d -o frr -g frr /var/lib/frr"
    vrf_option = ""
    if router.view.tenants and not lab.has_kernel_vrfs:
        yield from _show_only_its_vrfs(lab, router)
        vrf_option = "--vrfwnetns"
    if has_mgmtd:
        yield _daemon_command("mgmtd", vrf_option, folder)
    yield _daemon_command("zebra", f"-f /dev/null {vrf_option} -s {_NETLINK_BUFFER_BYTES}", folder)
    yield _daemon_command("bgpd", "-f /dev/null", folder)
    for daemon, its_lines in _LINES_BY_OPTIONAL_DAEMON.items():
        if re.search(its_lines, router.config, re.MULTILINE):
            takes_no_file = has_mgmtd and daemon == "staticd"
            yield _daemon_command(daemon, "" if takes_no_file else "-f /dev/null", folder)


def _show_only_its_vrfs(lab: Lab, router: Router) -> Iterator[str]:
    """Hide all namespaces but this switch's VRFs, since zebra takes each one that it sees for a VRF of that name."""
    vrfs_folder = f"{_folder(router)}/vrfs"
    yield f"mkdir -m 755 {vrfs_folder}"
    for tenant in router.view.tenants:
        namespace = shlex.quote(lab.vrf_namespace(router, tenant.vrf))
        mount_point = shlex.quote(f"{vrfs_folder}/{tenant.vrf}")
        yield f"touch {mount_point}; mount --bind /run/netns/{namespace} {mount_point}"
    yield f"mount --rbind {vrfs_folder} /run/netns"


def _daemon_command(daemon: str, options: str, folder: str) -> str:
    # With -d it returns once the daemon is ready.
    return f"{daemon} -d {options} -i {folder}/{daemon}.pid -z {folder}/zserv.api --vty_socket {folder} -P 0"


def _vtysh(router: Router) -> str:
    folder = _folder(router)
    return f"vtysh --vty_socket {folder} --config_dir {folder}"


def vtysh_command(router: Router, commands: Iterable[str]) -> str:
    """Write the shell command that gives these commands to a switch's FRR. It stops at the first that fails."""
    return " ".join([_vtysh(router), *(f"-c {shlex.quote(command)}" for command in commands)])


def configure(lab: Lab, lines_by_switch: Mapping[str, Iterable[str]]) -> None:
    """Add lines of the lab's own to running configs."""
    scripts = {
        switch: vtysh_command(lab.routers[switch], ["configure terminal", *lines])
        for switch, lines in lines_by_switch.items()
    }
    lab.box.run_all(scripts, "configuring FRR")


def load_configs(lab: Lab, stage: str) -> LabCheck:
    """Load each switch's frr.conf, and check that FRR took every line."""
    scripts = {name: f"{_vtysh(router)} -f {router.namespace}/frr.conf" for name, router in lab.routers.items()}
    faults = []
    for name, result in lab.box.run_each(scripts).items():
        faults += [f"{name}: {complaint}" for complaint in _complaints(lab.routers[name].config, result)]
    return LabCheck(stage=stage, name="configs", summary=f"{len(scripts)} loaded into FRR", faults=tuple(faults))


def _complaints(config: str, result: ScriptResult) -> list[str]:
    """List what vtysh objected to. It drops some lines, such as a malformed route target, and still exits 0."""
    # A route map may be used before it is defined, though FRR remarks on it.
    harmless = {f"The route-map '{name}' does not exist." for name in _ROUTE_MAP_DEFINITION.findall(config)}
    lines = dict.fromkeys(line.strip() for line in result.output.splitlines())
    complaints = [line for line in lines if _COMPLAINT.search(line) and line not in harmless]
    if result.status and not complaints:
        return [f"vtysh exited {result.status}: {last_words(result.output, _VTYSH_CHARACTERS_QUOTED)}"]
    return complaints


def ask_bgp(lab: Lab, queries: Iterable[BgpQuery]) -> dict[BgpQuery, FrrJson]:
    """Get the answer to each query. One about something that the switch lacks is empty."""
    scripts = {}
    for query in queries:
        command = shlex.quote(f"{query.command} json")
        scripts[query] = f"{_vtysh(lab.routers[query.switch])} -d bgpd -c {command}"
    answers: dict[BgpQuery, FrrJson] = {}
    for query, result in lab.box.run_each(scripts).items():
        text = result.output.strip()
        if "failed to connect" in text:
            raise LabError(f"bgpd on {query.switch} has stopped: {last_words(text, _VTYSH_CHARACTERS_QUOTED)}")
        if text.startswith("{"):
            answers[query], _end = json.JSONDecoder().raw_decode(text)
        else:
            answers[query] = {}
    return answers


def kernel_routes(lab: Lab, tables: Iterable[SwitchVrf]) -> dict[SwitchVrf, KernelRoutes]:
    """Read the routes that BGP has installed in each of these tables."""
    scripts = {}
    for table in tables:
        namespace = lab.vrf_namespace(lab.routers[table.switch], table.vrf)
        command = f"ip -n {shlex.quote(namespace)} -j route show"
        if table.vrf and lab.has_kernel_vrfs:
            command += f" vrf {shlex.quote(table.vrf)}"
        scripts[table] = command
    outputs = lab.box.run_all(scripts, "reading routes")
    return {table: _bgp_routes(output) for table, output in outputs.items()}


def _bgp_routes(output: str) -> KernelRoutes:
    """Pick BGP's routes out of the output of `ip -j route show`."""
    # `ip` warns on a line of its own when a table changes while it reads.
    json_lines = (line for line in output.splitlines() if line.startswith("[") and line.endswith("]"))
    routes = {}
    for route in json.loads(next(json_lines, "[]")):
        if route.get("protocol") not in _BGP_PROTOCOL:
            continue
        hops = route.get("nexthops", [route])  # A route with one next hop holds that hop's fields itself.
        routes[_prefix(route["dst"])] = [
            KernelNextHop(device=hop.get("dev"), gateway=hop.get("gateway"), weight=hop.get("weight", 1))
            for hop in hops
            if "dead" not in hop.get("flags", ())
        ]
    return routes


def _prefix(destination: str) -> str:
    """Write a destination with its prefix length, which `ip` leaves out of host routes and the default route."""
    if destination == "default":
        return "0.0.0.0/0"
    if "/" in destination:
        return destination
    return f"{destination}/32"
