"""An EVPN fabric of NX-OS switches, with the names and numbers of our own designs."""

from functools import cache

_LEAVES = (1, 2, 3)
_SPINES = (1, 2)
_SPINE_ASN = 4200000000
_TENANTS = {"red": 10001, "rest": 10003}
_START = """\
!Command: show running-config
version 10.3(4a)
hostname {name}
nv overlay evpn
feature bgp
feature bfd
feature nv overlay
route-map DRAIN permit 10
"""
_VRF = """\
vrf context {vrf}
  vni {vni} l3
  rd auto
  address-family ipv4 unicast
    route-target import 65000:{vni} evpn
    route-target export 65000:{vni} evpn
"""
_PORT = """\
interface Ethernet1/{port}
  description {description}
  no switchport
  mtu {mtu}
  speed 400000
  fec rs-fec
{vrf}  ip address {address}/31
  no shutdown
"""
_BGP = """\
interface loopback0
  ip address {loopback}/32
line vty
router bgp {asn}
  router-id {loopback}
  bestpath as-path multipath-relax
  address-family ipv4 unicast
    network {loopback}/32
    maximum-paths 4
  template peer FABRIC
    bfd
    address-family ipv4 unicast
      route-map DRAIN out
  template peer EVPN
    update-source loopback0
    ebgp-multihop 3
    address-family l2vpn evpn
      send-community extended
"""
_NEIGHBOR = """\
  neighbor {address}
    inherit peer {template}
    remote-as {asn}
"""


def _links():
    """List each leaf's two links to each spine, with the ports at both ends and the link's addresses."""
    for leaf in _LEAVES:
        for index, spine in enumerate((1, 1, 2, 2)):
            spine_address = f"10.64.{leaf - 1}.{248 + 2 * index}"
            leaf_address = f"10.64.{leaf - 1}.{249 + 2 * index}"
            yield (leaf, 61 + index, leaf_address), (spine, 2 * leaf + index % 2, spine_address)


def _leaf(number):
    text = _START.format(name=f"leaf00{number}")
    text += "".join(_VRF.format(vrf=vrf, vni=vni) for vrf, vni in _TENANTS.items())
    text += "interface nve1\n  no shutdown\n  host-reachability protocol bgp\n  source-interface loopback0\n"
    text += "".join(f"  member vni {vni} associate-vrf\n" for vni in _TENANTS.values())
    neighbors = ""
    for (leaf, port, address), (spine, far_port, far_address) in _links():
        if leaf == number:
            description = f"spine00{spine}:Ethernet1/{far_port}"
            text += _PORT.format(port=port, description=description, mtu=9216, vrf="", address=address)
            neighbors += _NEIGHBOR.format(address=far_address, template="FABRIC", asn=_SPINE_ASN)
    for port, vrf in enumerate(_TENANTS, 1):
        member = f"  vrf member {vrf}\n"
        text += _PORT.format(
            port=port, description="server", mtu=9000, vrf=member, address=f"10.128.{number}.{2 * port}"
        )
    for spine in _SPINES:
        neighbors += _NEIGHBOR.format(address=f"10.2.0.{spine - 1}", template="EVPN", asn=_SPINE_ASN)
    for vrf in _TENANTS:
        neighbors += f"  vrf {vrf}\n    address-family ipv4 unicast\n      network 10.128.{number}.0/24\n"
    return text + _BGP.format(loopback=f"10.0.0.{number}", asn=_SPINE_ASN + number) + neighbors


def _spine(number):
    text = _START.format(name=f"spine00{number}")
    neighbors = ""
    for (leaf, far_port, far_address), (spine, port, address) in _links():
        if spine == number:
            description = f"leaf00{leaf}:Ethernet1/{far_port}"
            text += _PORT.format(port=port, description=description, mtu=9216, vrf="", address=address)
            neighbors += _NEIGHBOR.format(address=far_address, template="FABRIC", asn=_SPINE_ASN + leaf)
    for leaf in _LEAVES:
        neighbors += _NEIGHBOR.format(address=f"10.0.0.{leaf}", template="EVPN", asn=_SPINE_ASN + leaf)
    retained = "  address-family l2vpn evpn\n    retain route-target all\n"
    return text + _BGP.format(loopback=f"10.2.0.{number - 1}", asn=_SPINE_ASN) + retained + neighbors


@cache
def nxos_configs():
    leaves = {f"leaf00{number}": {"nxos.cfg": _leaf(number)} for number in _LEAVES}
    return leaves | {f"spine00{number}": {"nxos.cfg": _spine(number)} for number in _SPINES}
