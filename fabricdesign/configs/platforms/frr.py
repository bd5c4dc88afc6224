"""The renderer for plain FRR on Linux, which sets up routing and nothing of the chip.

SONiC's frr.conf comes from the same templates. They differ from SONiC's own for bgpd on purpose:
- There is no `allowas-in`. Every leaf has its own AS, so it would only admit loops.
- There are no inbound maps, allow lists or `soft-reconfiguration`. The fabric filters nothing, and every neighbor can
  refresh routes.
- There is no IPv6 peer group, since addresses are IPv4.

Plain FRR has no management VRF, so that sshd and the rest need no binding. It has no zero touch, for which Linux has no
agent.
"""

from __future__ import annotations

from collections.abc import Iterator

from fabricdesign.configs.platform import Platform, SwitchRequirements
from fabricdesign.errors import Problem


def _caveats(requirements: SwitchRequirements) -> Iterator[Problem]:
    yield Problem(
        key=(),
        message="frr configs hold no breakout, speed, FEC, LLDP, QoS, PFC, ECN or telemetry",
        fix="set those with the switch's own tools, or name a real switch and its OS",
    )
    if requirements.has_management_address:
        yield Problem(
            key=(),
            message="zero-touch provisioning is not supported on frr, since plain Linux has no agent for it",
            fix="copy each switch's files to it, and run provisioning/frr/load.sh",
        )


PLATFORM = Platform(caveats=_caveats)
