"""What NX-OS does where a config says nothing, and its built-in names, each with its source.

"Cisco's library" is `cmd_ref/` in github.com/cisco/cisco-network-node-utils, which lists each command's default.

That a port's PFC mode is `auto` is second-hand, from public outputs of `show interface priority-flow-control`. Cisco's
NX-API reference says that in this mode PFC runs only once DCBX has agreed on it.
"""

import re

IP_MTU = 1500
"""Of Ethernet ports and VLAN interfaces. Cisco's library, interface.yaml."""

QOS_GROUP = "0"
"""Ports keep DSCP and CoS, but only a policy gives them a queue. Cisco's QoS guide for the Nexus 5000."""

STRICT_QOS_GROUP = 7
"""In `default-8q-out-policy`, as `show policy-map interface` prints it on a Nexus 9000."""

MAX_PATHS = 1
MULTIPATH_RELAX = False
"""Cisco's library, bgp_af.yaml and bgp.yaml."""

AS_TRANS = 23456
"""An automatic route target is ASN:VNI with two bytes for the AS, by Cisco's VXLAN guide. This is RFC 6793's stand-in
for a longer AS. That NX-OS uses it is second-hand, from a public NX-OS simulator that follows the guide."""

RELEASE_WITHOUT_WATCHDOG = re.compile(r"[4-6]\.")
"""The first guide in which we found the PFC watchdog, as something to turn on, is the Nexus 9000's QoS guide for 7.x.
Before that release a missing watchdog is unknown, since the switch may have none to turn on."""

BUILT_IN_CLASS = re.compile(r"c-(?:(?:out-|in-)(?:8q-)?q|(?:8q-)?nq)([1-7]|-default)|class(-default)")
"""The classes of type queuing and network-qos that stand for one qos-group. As in Microsoft's reference configs."""

OTHER_BUILT_IN_CLASS = re.compile(r"class-(fcoe|all-flood|ip-multicast)|c-(nq|out|in)-|[0-9]+[pq][0-9]")
"""Those of FCoE, and of the Nexus 5000 and 7000, which we don't follow."""

DEFAULT_POLICY = re.compile(r"default-(8q-)?(in|out|nq)-policy")
"""The built-in policies, which have no ECN and no no-drop class."""

OTHER_BUILT_IN_POLICY = re.compile(r"(fcoe-)?default-.*policy")
