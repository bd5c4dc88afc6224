"""Finds the ports that send RoCE's class by the wrong queue."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from fabricdesign.existing.configs.classification import PacketMark, class_of, queue_of, settings_of
from fabricdesign.existing.configs.port_faults import ANY_PORT, Defect, PortFault, Setting
from fabricdesign.existing.configs.port_groups import PortGroup
from fabricdesign.existing.configs.roce_traffic import RoceFabric
from fabricdesign.model import Severity
from fabricdesign.running.model.changes import MapQueue
from fabricdesign.running.model.qos import PortQos

_BEST_EFFORT = PacketMark(0, 0)


def wrong_queues(fabric: RoceFabric, groups: Sequence[PortGroup]) -> Iterator[PortFault]:
    """Fault a queue that best effort has too, or that lacks ECN and is not the one that peers use for that class."""
    mark = fabric.mark
    usual: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    suspects = []
    for group in groups:
        name = class_of(group.qos, mark)
        settings = settings_of(group.qos, name)
        if name is None or settings.queue is None:
            continue
        is_shared = _shares_with_best_effort(group.qos, mark)
        if is_shared or (settings.ecn and settings.ecn.value is None):
            suspects.append((group, name.value, settings.queue, is_shared))
        elif settings.ecn:
            usual[group.switch.dialect, name.value][settings.queue.value] += 1
    for group, class_name, queue, is_shared in suspects:
        counts = usual[group.switch.dialect, class_name]
        wanted = counts.most_common(1)[0][0] if counts and queue.value not in counts else None
        if wanted is None and not is_shared:
            continue
        defect = Defect(
            Setting(f"sends RoCE's class {class_name} by queue {queue.value}", queue),
            "so it shares its queue with best effort" if is_shared else "so it gets no ECN",
            f"give class {class_name} a queue of its own",
        )
        if wanted is not None:
            defect = defect._replace(
                fix=f"map class {class_name} to queue {wanted}",
                changes=(MapQueue(port=ANY_PORT, traffic_class=class_name, queue=wanted),),
                right=partial(_uses_queue, mark=mark, wanted=wanted),
            )
        yield PortFault(fabric, group, defect, Severity.WARNING)


def _shares_with_best_effort(qos: PortQos, mark: PacketMark) -> bool:
    """Tell whether RoCE's class is not best effort's, and yet has its queue."""
    name = class_of(qos, mark)
    other_name = class_of(qos, _BEST_EFFORT)
    if name is None or other_name is None or name.value == other_name.value:
        return False
    queue = settings_of(qos, name).queue
    other = settings_of(qos, other_name).queue
    return queue is not None and other is not None and queue.value == other.value


def _uses_queue(qos: PortQos, mark: PacketMark, wanted: int) -> Setting | None:
    queue = queue_of(qos, mark)
    return Setting(f"uses queue {wanted}", queue) if queue and queue.value == wanted else None
