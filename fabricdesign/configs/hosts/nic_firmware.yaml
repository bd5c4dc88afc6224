# What each NIC of the catalog needs of its firmware. A mode that is not here has no source, and is refused by name.
# `FirmwareFacts` in nic_mode.py explains the fields. The sources are:
# - Mellanox/nic-configuration-operator 3faed91, bindata/spectrum-x/RA2.2.yaml, for the splits;
# - NVIDIA/k8s-test-infra bacf271a, a capture of a GB300 tray, for 800G InfiniBand;
# - Mellanox/mstflint b9d9e844, for the settings' meanings and the PCI ids.

cx7-osfp: {pci_id: "0x15b3:0x1021", needs_only_link_type: true}
cx7-dgx: {pci_id: "0x15b3:0x1021", needs_only_link_type: true}
cx7-qsfp112-2p: {pci_id: "0x15b3:0x1021", needs_only_link_type: true}
cx8-c8240: {pci_id: "0x15b3:0x1023", needs_only_link_type: true}
bf3-b3140h-supernic: {pci_id: "0x15b3:0xa2dc", needs_only_link_type: true}
bf3-b3220-dpu: {pci_id: "0x15b3:0xa2dc", needs_only_link_type: true}
bf3-b3240-dpu: {pci_id: "0x15b3:0xa2dc", needs_only_link_type: true}

cx8-c8180: {pci_id: "0x15b3:0x1023", ethernet_splits: [[2, 400], [4, 200]], has_xdr: true}
cx9-c9180: {pci_id: "0x15b3:0x1025", ethernet_splits: [[2, 400], [4, 200]]}

thor2-p1400gd: {shipped_gbps: [100, 200, 400]}
thor2-p2200g: {shipped_gbps: [100, 200]}
pollara-400: {shipped_gbps: [400]}
