"""A package for each switch OS, which reads its configs and words changes to them.

Each has `read(config, companion)`, which gives a `RunningSwitch`, and `fix_lines(switch, change)`, which gives the
commands for a change, or none where we know of none.

Each reader's `defaults.py` gives the sources of what its OS does where a config is silent. These have no source:
- A `kbyte` is 1,000 bytes on EOS and NX-OS. If it is 1,024, ECN thresholds are read 2.4% too low.
- A Cumulus VTEP with no source address uses `lo`.
- NX-OS's `nve1` is down without `no shutdown`, and an EOS VRF or VLAN without an `rd` sends no EVPN routes.

That a Junos classifier puts the code points that it leaves out in best effort is from an old guide.
"""
