"""Keeps pings flowing between leaves while something changes, and counts those that are lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from fabricdesign.lab.kernel_network import Lab
from fabricdesign.lab.nodes import LabHost
from fabricdesign.lab.sandbox import poll
from fabricdesign.records import dataclass

_INTERVAL_S = 0.05
_PINGS_IN_A_SAMPLE = 20
_REPLY = re.compile(r"bytes from \S+ icmp_seq=(\d+) ")


@dataclass(frozen=True, kw_only=True)
class PingStream:
    """One host's endless pings to another."""

    source: LabHost
    target: LabHost
    log: str

    def answered(self, lab: Lab) -> set[int]:
        """Read the sequence numbers that have had a reply so far."""
        return set(map(int, _REPLY.findall(lab.box.path(self.log).read_text(encoding="utf-8"))))


Marks = dict[PingStream, int]
"""The highest sequence number that each stream had had answered at some moment."""


@contextmanager
def ping_streams(lab: Lab, pairs: Sequence[tuple[LabHost, LabHost]]) -> Iterator[list[PingStream]]:
    """Ping from the first host of each pair to the second, until the block ends."""
    streams = [
        PingStream(source=source, target=target, log=f"pings{number}") for number, (source, target) in enumerate(pairs)
    ]
    scripts = {}
    for stream in streams:
        ping = f"ip netns exec {stream.source.namespace} ping -n -i {_INTERVAL_S} {stream.target.address}"
        scripts[stream.log] = f": >{stream.log}; {ping} >>{stream.log} 2>&1 & echo $!"
    process_ids = [output.strip() for output in lab.box.run_all(scripts, "starting pings").values()]
    try:
        yield streams
    finally:
        lab.box.run("sh", "-c", f"kill {' '.join(process_ids)}", check=False)


def marks_now(lab: Lab, streams: Sequence[PingStream]) -> Marks:
    return {stream: max(stream.answered(lab), default=0) for stream in streams}


def wait_for_a_sample(lab: Lab, streams: Sequence[PingStream], timeout_s: float) -> list[PingStream]:
    """Wait until every stream has had some more replies, and list those that never do."""
    start = marks_now(lab, streams)

    def stalled() -> list[PingStream]:
        now = marks_now(lab, streams)
        return [stream for stream in streams if now[stream] < start[stream] + _PINGS_IN_A_SAMPLE]

    return poll(stalled, lambda found: not found, timeout_s)


def lost_pings(lab: Lab, first: Marks, last: Marks) -> dict[PingStream, int]:
    """Count each stream's unanswered pings between two moments."""
    return {stream: len(set(range(first[stream] + 1, last[stream] + 1)) - stream.answered(lab)) for stream in first}
