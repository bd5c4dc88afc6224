"""A small Junos leaf, and ways to read it with lines added or left out."""

import dataclasses
from collections.abc import Mapping

from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.qos import TrafficClass
from fabricdesign.running.model.routing import BgpNeighbor
from fabricdesign.running.model.switch import RunningPort
from fabricdesign.running.model.values import Place, Value
from fabricdesign.running.readers import junos

PORT = "et-0/0/0"
COS = "set class-of-service"
GROUP = "protocols bgp group UP"
LEAF = f"""\
set system host-name leaf1
set chassis maximum-ecmp 16
set interfaces et-0/0/0 mtu 9216
set interfaces et-0/0/0 unit 0 family inet address 10.0.0.1/31
set interfaces et-0/0/1 mtu 9216
set interfaces et-0/0/1 unit 0 family inet address 10.0.0.3/31
set interfaces lo0 unit 0 family inet address 10.1.0.1/32
set policy-options policy-statement LB then load-balance per-packet
{COS} classifiers dscp IN forwarding-class RDMA loss-priority low code-points af31
{COS} classifiers dscp IN forwarding-class CNP loss-priority low code-points [ 110000 cs7 ]
{COS} drop-profiles MARK interpolate fill-level [ 20 60 ] drop-probability [ 0 50 ]
{COS} forwarding-classes class CNP queue-num 3
{COS} forwarding-classes class RDMA queue-num 4 no-loss pfc-priority 3
{COS} congestion-notification-profile PAUSE input dscp code-point 011010 pfc
{COS} congestion-notification-profile PAUSE output ieee-802.1 code-point 011 flow-control-queue 4
{COS} congestion-notification-profile PAUSE pfc-watchdog
{COS} interfaces et-* congestion-notification-profile PAUSE
{COS} interfaces et-* scheduler-map OUT
{COS} interfaces et-* unit * classifiers dscp IN
{COS} scheduler-maps OUT forwarding-class RDMA scheduler BULK
{COS} schedulers BULK drop-profile-map loss-priority any protocol any drop-profile MARK
{COS} schedulers BULK explicit-congestion-notification
set routing-instances red instance-type vrf
set routing-instances red route-distinguisher 10.1.0.1:1
set routing-instances red protocols evpn ip-prefix-routes vni 5001
set routing-instances red vrf-target target:65000:1
set routing-options autonomous-system 65001
set routing-options forwarding-table export LB
set {GROUP} type external
set {GROUP} multipath multiple-as
set {GROUP} neighbor 10.0.0.0 peer-as 65100
set {GROUP} neighbor 10.0.0.2 peer-as 65101
"""


def read(text):
    return junos.read(ConfigText("leaf.conf", text, "from-file"))


def leaf_text(added="", without=None):
    kept = [line for line in LEAF.splitlines() if without is None or without not in line]
    return "\n".join([*kept, added, ""])


def leaf(added="", without=None):
    return read(leaf_text(added, without))


def meaning(thing):
    """Strip a part of the model of its lines, and of what tells one form of a config from another."""
    if isinstance(thing, Value):
        return meaning(thing.value)
    if isinstance(thing, Place):
        return None
    if isinstance(thing, RunningPort | BgpNeighbor | TrafficClass):
        return {name: meaning(part) for name, part in thing._asdict().items() if name != "place"}
    if dataclasses.is_dataclass(thing):
        names = {field.name for field in dataclasses.fields(thing)} - {"dialect", "lines_skipped", "names"}
        return {name: meaning(getattr(thing, name)) for name in names}
    if isinstance(thing, Mapping):
        return {key: meaning(value) for key, value in thing.items()}
    if isinstance(thing, tuple):
        return tuple(meaning(item) for item in thing)
    return thing


def look_up(switch, path):
    """Follow words through a switch: `ports et-0/0/0 ip_mtu`. QOS, BGP and PEER are short for the first ones."""
    path = path.replace("QOS", f"ports {PORT} qos").replace("PEER", "BGP neighbors 0")
    thing = switch
    for word in path.split():
        if word == "BGP":
            thing = thing.routing.bgp[""]
        elif isinstance(thing, Mapping):
            thing = thing.get(int(word) if word.isdigit() else word)
        else:
            thing = thing[int(word)] if word.isdigit() else getattr(thing, word)
    if isinstance(thing, Value) and thing.value is None:
        return "off"
    return meaning(thing)
