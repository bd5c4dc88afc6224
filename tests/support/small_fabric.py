"""Three leaves and two spines that peer by eBGP, in each dialect that is text."""

from support.roce_review import read_text, serious
from support.routing_review import findings_of

SECRET = "SEKRET"
# A switch's start, an addressed port, its router, a neighbor, and its end.
FORMS = {
    "eos": (
        "hostname {name}\nip routing\nvrf instance GPU\n",
        "interface Ethernet{port}\n   no switchport\n{vrf}   ip address {address}/31\n",
        "router bgp {asn}\n   maximum-paths {paths}\n   neighbor FAB peer group\n{options}",
        "   neighbor {peer} peer group FAB\n   neighbor {peer} remote-as {asn}\n",
        "end\n",
    ),
    "nxos": (
        "!Command: show running-config\nversion 10.3(4a)\nhostname {name}\nfeature bgp\nvrf context GPU\n"
        "route-map CONN permit 10\n",
        "interface Ethernet1/{port}\n  no switchport\n{vrf}  ip address {address}/31\n  no shutdown\n",
        "line vty\nrouter bgp {asn}\n  address-family ipv4 unicast\n    maximum-paths {paths}\n"
        "  template peer FAB\n    address-family ipv4 unicast\n{options}",
        "  neighbor {peer}\n    inherit peer FAB\n    remote-as {asn}\n",
        "",
    ),
    "frr": (
        "frr version 10.0\nfrr defaults datacenter\nhostname {name}\n",
        "interface swp{port}{vrf}\n ip address {address}/31\nexit\n",
        "router bgp {asn}\n neighbor FAB peer-group\n maximum-paths {paths}\n{options}",
        " neighbor {peer} peer-group FAB\n neighbor {peer} remote-as {asn}\n",
        "exit\nend\n",
    ),
    "junos": (
        "set version 23.4R2\nset system host-name {name}\nset routing-instances GPU instance-type virtual-router\n"
        "set policy-options policy-statement LB then load-balance per-packet\n"
        "set policy-options policy-statement OWN term 1 from protocol direct\n"
        "set policy-options policy-statement OWN term 1 then accept\n"
        "set routing-options forwarding-table export LB\n",
        "set interfaces et-0/0/{port} unit 0 family inet address {address}/31\n{vrf}",
        "set routing-options autonomous-system {asn}\nset protocols bgp group FAB multipath\n{options}",
        "set protocols bgp group FAB neighbor {peer} peer-as {asn}\n",
        "",
    ),
    "nvue": (
        "nv set system hostname {name}\nnv set interface eth0 type eth\nnv set interface lo type loopback\n"
        "nv set vrf GPU table auto\n",
        "nv set interface swp{port} type swp\nnv set interface swp{port} ip address {address}/31\n{vrf}",
        "nv set router bgp enable on\nnv set router bgp autonomous-system {asn}\n"
        "nv set vrf default router bgp address-family ipv4-unicast multipaths ebgp {paths}\n"
        "nv set vrf default router bgp peer-group FAB description fabric\n{options}",
        "nv set vrf default router bgp neighbor {peer} peer-group FAB\n"
        "nv set vrf default router bgp neighbor {peer} remote-as {asn}\n",
        "",
    ),
}
NVUE_BGP = "nv set vrf default router bgp"
OPTIONS = {
    "password": {
        "eos": f"   neighbor FAB password 7 {SECRET}\n",
        "nxos": f"    password 3 {SECRET}\n",
        "frr": f" neighbor FAB password {SECRET}\n",
        "junos": f'set protocols bgp group FAB authentication-key "$9${SECRET}"\n',
        "nvue": f"{NVUE_BGP} peer-group FAB password {SECRET}\n",
    },
    "passive": {
        "eos": "   neighbor FAB passive\n",
        "nxos": "    transport connection-mode passive\n",
        "frr": " neighbor FAB passive\n",
        "junos": "set protocols bgp group FAB passive\n",
        "nvue": f"{NVUE_BGP} peer-group FAB passive-mode on\n",
    },
    "bfd": {
        "eos": "   neighbor FAB bfd\n",
        "nxos": "    bfd\n",
        "frr": " neighbor FAB bfd\n",
        "junos": "set protocols bgp group FAB bfd-liveness-detection minimum-interval 300\n",
        "nvue": f"{NVUE_BGP} peer-group FAB bfd enable on\n",
    },
    "shutdown": {
        "eos": "   neighbor FAB shutdown\n",
        "nxos": "    shutdown\n",
        "frr": " neighbor FAB shutdown\n",
        "junos": "set protocols bgp group FAB shutdown\n",
        "nvue": f"{NVUE_BGP} peer-group FAB shutdown on\n",
    },
    "local-as": {
        "eos": "   neighbor FAB local-as 65009 no-prepend replace-as\n",
        "nxos": "    local-as 65009\n",
        "frr": " neighbor FAB local-as 65009\n",
        "junos": "set protocols bgp group FAB local-as 65009\n",
        "nvue": f"{NVUE_BGP} peer-group FAB local-as asn 65009\n",
    },
    "announces": {
        "eos": "   redistribute connected\n",
        "nxos": "  address-family ipv4 unicast\n    redistribute direct route-map CONN\n",
        "frr": " redistribute connected\n",
        "junos": "set protocols bgp group FAB export OWN\n",
        "nvue": f"{NVUE_BGP} address-family ipv4-unicast redistribute connected enable on\n",
    },
}
IN_VRF = {
    "eos": "   vrf GPU\n",
    "nxos": "  vrf member GPU\n",
    "frr": " vrf GPU",
    "junos": "set routing-instances GPU interface et-0/0/2.0\n",
    "nvue": "nv set interface swp2 ip vrf GPU\n",
}
LEAVES = ("leaf1", "leaf2", "leaf3")
SPINES = ("spine1", "spine2")


def config(nos, name, options=(), no_session=0, in_vrf=0, paths=64, edit=str):
    """Write a switch of a small fabric, whose port N leads to switch N of the other tier."""
    start, port, router, neighbor, end = FORMS[nos]
    number = int(name[-1])
    if name in LEAVES:
        asn = 65100 + number
        links = [(far, f"10.{far}.{number}.1", f"10.{far}.{number}.0", 65000) for far in (1, 2)]
    else:
        asn = 65000
        links = [(far, f"10.{number}.{far}.0", f"10.{number}.{far}.1", 65100 + far) for far in (1, 2, 3)]
    text = start.format(name=name)
    for index, address, _, _ in links:
        text += port.format(port=index, address=address, vrf=IN_VRF[nos] if index == in_vrf else "")
    if name in LEAVES:
        text += port.format(port=9, address=f"10.9.{number}.0", vrf="")
    text += router.format(asn=asn, paths=paths, options="".join(OPTIONS[option][nos] for option in options))
    text += "".join(neighbor.format(peer=peer, asn=far) for index, _, peer, far in links if index != no_session)
    return edit(text + end)


def switch(nos, name, *options, **settings):
    return read_text(name, "config", config(nos, name, *options, **settings), nos)


def review(nos, options=(), **odd):
    settings = {name: {"options": options} | odd.get(name, {}) for name in LEAVES + SPINES}
    return serious(findings_of([switch(nos, name, **settings[name]) for name in settings]))
