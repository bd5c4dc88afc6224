"""The files that belong to no one device, each with a task in the step that first needs it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from fabricdesign.bundle.provisioning_files import dhcp_files, handoff_files
from fabricdesign.configs.hosts.files import plane_route_files, shared_host_files
from fabricdesign.configs.provisioning import provisioning_url
from fabricdesign.configs.scripts import loading_scripts
from fabricdesign.diff.result import DesignDiff
from fabricdesign.diff.step_result import WorkStep
from fabricdesign.diff.work_order.task import CrewTask, TaskKind
from fabricdesign.enums import NetworkName
from fabricdesign.model import Design
from fabricdesign.records import dataclass

_KEA = "provisioning/kea-dhcp4.conf"
_RESERVATIONS = "provisioning/reservations.csv"
_HANDOFF = "provisioning/handoff.csv"
_HOST_INSTRUCTIONS = {
    "hosts/netplan-islands.yaml": (
        "On every GPU server, old and new, install {path} as /etc/netplan/61-fabric-islands.yaml, "
        "and run netplan apply."
    ),
    "hosts/ports.tsv": "Put {path} beside nic-mode.sh and accept.sh, before either runs on a new or changed host.",
}
_HOST_INSTRUCTION = "Install {path} on the hosts that use it, old and new."


@dataclass(frozen=True, kw_only=True)
class StepSharedFiles:
    """A step's shared files, and the tasks that name them."""

    files: dict[str, str]
    """Each file's text, by its path in the work order."""
    tasks: list[CrewTask]


class SharedFiles:
    """Follows the shared files from step to step, so steps are asked for in order."""

    def __init__(self, diff: DesignDiff, old: Design, new: Design) -> None:
        self._diff = diff
        self._old = old
        self._new = new
        self._in_place = dict(loading_scripts(old)) | _host_files(old) | dict(handoff_files(old))
        self._in_place |= _files_for_cabling(old)

    def of_step(self, step: WorkStep, after: Design, changed_switches: Collection[str]) -> StepSharedFiles:
        number = step.number
        folder = f"step{number:02d}"
        is_last = number == len(self._diff.steps)
        wanted: dict[str, str] = {}
        # Settings that change throughout arrive with the first configs that have them.
        if number == (len(self._diff.steps) if self._diff.outage else 1):
            wanted |= _host_files(self._new) | dict(handoff_files(self._new))
        management = after.networks.get(NetworkName.MANAGEMENT)
        changes_management = management and any(each.name in changed_switches for each in management.fabric.switches)
        if number == 1 or is_last or step.put_in or step.taken_out or changes_management:
            wanted |= dict(loading_scripts(after)) | _files_for_cabling(after)
        changed = {path: text for path, text in wanted.items() if self._in_place.get(path) != text}
        self._in_place |= changed

        tasks = list(_provisioning_tasks(folder, after, changed, bool(changed_switches)))
        for path in changed:
            if path.startswith("hosts/"):
                instruction = _HOST_INSTRUCTIONS.get(path, _HOST_INSTRUCTION).format(path=f"{folder}/{path}")
                tasks.append(CrewTask(kind=TaskKind.HOST_FILES, subject=path, instruction=instruction))
        if is_last:
            instruction = "Take it from the new design's bundle, if you use it."
            for name in self._tool_folders():
                tasks.append(CrewTask(kind=TaskKind.TOOLS, subject=name, instruction=instruction))
        return StepSharedFiles(files={f"{folder}/{path}": text for path, text in changed.items()}, tasks=tasks)

    def load_scripts(self) -> Iterator[tuple[str, str]]:
        """Yield the load scripts that the tasks run. The old design's bundle may have none, or older ones."""
        for path, text in (dict(loading_scripts(self._old)) | dict(loading_scripts(self._new))).items():
            if "/load." in path:
                yield path, text

    def _tool_folders(self) -> list[str]:
        """List what differs of the telemetry and the exports. A tool's many files go by their folder."""
        names = set()
        for path in (*self._diff.files.changed, *self._diff.files.added):
            top, name, *rest = path.split("/")
            if top in ("exports", "telemetry"):
                names.add(f"{top}/{name}/" if rest else path)
        return sorted(names)


def _host_files(design: Design) -> dict[str, str]:
    return {f"hosts/{path}": text for path, text in shared_host_files(design)}


def _files_for_cabling(design: Design) -> dict[str, str]:
    """Render the shared files that must serve the old devices that still stand, as well as the new ones."""
    files = {f"hosts/{path}": text for path, text in plane_route_files(design)}
    return files | dict(dhcp_files(design))


def _provisioning_tasks(
    folder: str, after: Design, changed: Mapping[str, str], changes_switches: bool
) -> Iterator[CrewTask]:
    def task(subject: str, instruction: str) -> CrewTask:
        return CrewTask(kind=TaskKind.PROVISION, subject=subject, instruction=instruction)

    if _HANDOFF in changed:
        yield task(_HANDOFF, f"Give {folder}/{_HANDOFF} to whoever sets up the far ends of its links.")
    url = provisioning_url(after)
    if not url:
        return
    if changes_switches:
        yield task(
            "configs/",
            f"Copy {folder}/configs/ over the configs/ that the provisioning server serves. "
            "Don't serve the new design's bundle before the last step: zero touch would load the final configs.",
        )
    for path in changed:
        if path == _KEA:
            yield task(path, f"Install {folder}/{path} as Kea's config, and restart Kea.")
        elif path == _RESERVATIONS:
            yield task(path, f"If your DHCP server is not Kea, give it the reservations in {folder}/{path}.")
        elif path.startswith("provisioning/") and path != _HANDOFF:
            yield task(path, f"Copy {folder}/{path} over the one that the provisioning server serves.")
