"""Files for NetBox's import pages, numbered in the order in which they must go in.

Equipment and cables are `planned`, and addresses `reserved`. Only ports in use exist, and patch panels have none.
Manufacturers are spelled as in the community's device-type library. Device types are our own, since the library's have
interfaces that clash with split cages.
"""

from __future__ import annotations

from fabricdesign.exports.cluster import Cluster
from fabricdesign.exports.files import ExportItems
from fabricdesign.exports.netbox.addresses import address_files
from fabricdesign.exports.netbox.cabling import cable_files, interface_files
from fabricdesign.exports.netbox.equipment import equipment_files


def netbox_files(cluster: Cluster) -> ExportItems:
    """Write the whole cluster for NetBox, each kind of object after those that it refers to."""
    yield from equipment_files(cluster)
    yield from interface_files(cluster)
    yield from cable_files(cluster)
    yield from address_files(cluster)
