"""A server that is built from a design's links, as a mock sysfs and mock tools, for running the hosts' scripts on.

The tools print what the real ones do: mlxconfig and the sysfs files as NVIDIA/k8s-test-infra captured them,
mlnx_qos as its source has it, and nicctl and bnxtqos as in AMD's guides.
"""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from fabricdesign.configs.hosts.files import host_files
from fabricdesign.model import ip_text

PCI_IDS = {"cx7": "0x1021", "cx8": "0x1023", "cx9": "0x1025", "bf3": "0xa2dc"}
SYSTEM_TOOLS = [
    "awk",
    "basename",
    "cat",
    "dirname",
    "grep",
    "head",
    "ls",
    "mkdir",
    "mv",
    "paste",
    "readlink",
    "rmdir",
    "sed",
    "sort",
    "tail",
    "tr",
    "wc",
]

# Prints the file that is named after the tool and its arguments.
CANNED_TOOL = """#!/bin/sh
file="out/${0##*/} $*"
[ -f "$file" ] || { echo "${0##*/}: unexpected arguments: $*" >&2; exit 1; }
cat "$file"
"""
# A card is a file with a line for each setting: its name, its current value and its next.
MLXCONFIG = r"""#!/bin/sh
card=cards/$2
[ "$1" = -d ] && [ -f "$card" ] || { echo "-E- Failed to open the device"; exit 3; }
case "$3 $4" in
"-e query")
    printf '\nDevice #1:\n----------\n\nDevice:             %s\n\n' "$2"
    echo "Configurations:                                          Default             Current         Next Boot"
    awk -v lanes="${5-}" '
        function shown(value) {
            if ($1 ~ /^LINK_TYPE/) return value == 1 ? "IB(1)" : "ETH(2)"
            return $1 ~ /^MODULE/ ? sprintf("0x%X(%d)", value, value) : value
        }
        /^MODULE_SPLIT_M0.0/ && !lanes { print "        MODULE_SPLIT_M0  Array[0..15]  Array[0..15]  Array[0..15]" }
        ($1 ~ /^MODULE/) == (lanes != "") {
            printf "%s       %-44s%-21s%-21s%-20s\n", ($2 == $3 ? " " : "*"), $1, shown($2), shown($2), shown($3)
        }' "$card" ;;
"-y set")
    [ ! -e read-only ] || { echo "-E- Failed to set configuration: Operation not permitted"; exit 3; }
    echo "$*" >>writes
    shift 4
    for setting; do echo "${setting%=*} $((${setting#*=}))"; done | awk '
        FILENAME == "-" { wanted[$1] = $2; next }
        $1 in wanted { $3 = wanted[$1] }
        { print }' - "$card" >new
    [ -e forgetful ] || mv new "$card" ;;
*) exit 2 ;;
esac
"""
CANNED = ["ip", "ping", "networkctl", "mlnx_qos", "bnxtqos", "dcb", "nicctl", "ibv_devinfo", "smpquery", "sminfo"]


def ionic_dcqcn(is_on_by_device):
    """What `nicctl show dcqcn` prints."""
    return "".join(
        f"ROCE device                                : {device}\n"
        "  DCQCN profile id                         : 1\n"
        f"  Status                                   : {'Enabled' if is_on else 'Disabled'}\n"
        for device, is_on in is_on_by_device.items()
    )


def lanes(*ports):
    """MODULE_SPLIT_M0, with the port of each lane that is in use."""
    return {f"MODULE_SPLIT_M0[{lane}]": port for lane, port in enumerate([*ports, *[255] * (16 - len(ports))])}


XDR = {"LINK_TYPE_P1": 1, "NUM_OF_PLANES_P1": 4, "NUM_OF_PF": 1} | lanes(1, 1, 1, 1)
TWO_BY_400 = {"LINK_TYPE_P1": 2, "NUM_OF_PLANES_P1": 0, "NUM_OF_PF": 2} | lanes(1, 1, 1, 1, 2, 2, 2, 2)
FOUR_BY_200 = {"LINK_TYPE_P1": 2, "NUM_OF_PLANES_P1": 0, "NUM_OF_PF": 4} | lanes(1, 1, 2, 2, 3, 3, 4, 4)


@dataclass
class Outcome:
    status: int
    output: str

    def lines(self, status):
        """The port and the check of each of accept.sh's lines that has this status."""
        return [
            (line[11:21].strip(), line[23:36].strip())
            for line in self.output.splitlines()
            if line[:9].strip() == status
        ]


class MockServer:
    def __init__(self, folder: Path, made, name="server0001"):
        self.folder = folder
        self.design = made
        self.name = name
        self.pci = {}
        for path, text in host_files(made):
            if "/" not in path:
                self.write(path, text)
        for tool, text in {"mlxconfig": MLXCONFIG, "uname": f"#!/bin/sh\necho {name}.example.com\n"}.items():
            self.write(f"bin/{tool}", text).chmod(0o755)
        for tool in CANNED:
            self.write(f"bin/{tool}", CANNED_TOOL).chmod(0o755)
        for tool in SYSTEM_TOOLS:
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        self.answer("ip route show default", "")
        self.write("writes", "")

    def write(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def answer(self, command, text):
        self.write(f"out/{command}", text)

    def edit(self, pattern, old, new):
        """Change the first file that matches."""
        file = sorted(self.folder.glob(pattern))[0]
        assert old in file.read_text(), file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def add_function(self, pci, nic_id, interface, link_layer="Ethernet", driver="mlx5_core"):
        """Add a PCI function with its interface and its RDMA device, which is named after that."""
        self.pci[interface] = pci
        device = f"sys/bus/pci/devices/{pci}"
        self.write(f"{device}/vendor", "0x15b3\n")
        self.write(f"{device}/device", PCI_IDS.get(nic_id[:3], "0x0001") + "\n")
        self.write(f"{device}/class", "0x020000\n" if link_layer == "Ethernet" else "0x020700\n")
        (self.folder / device / "driver").symlink_to(f"../../drivers/{driver}")
        self.write(f"sys/class/infiniband/rdma_{interface}/ports/1/link_layer", f"{link_layer}\n")
        for kind, name in (("net", interface), ("infiniband", f"rdma_{interface}")):
            (self.folder / device / kind / name).mkdir(parents=True)
            (self.folder / "sys/class" / kind / name).mkdir(parents=True, exist_ok=True)
            (self.folder / "sys/class" / kind / name / "device").symlink_to(self.folder / device)

    def set_card(self, pci, settings):
        self.write(f"cards/{pci}", "".join(f"{name} {value} {value}\n" for name, value in settings.items()))

    def next_boot(self, pci):
        rows = map(str.split, (self.folder / "cards" / pci).read_text().splitlines())
        return {name: int(value) for name, _, value in rows}

    def power_cycle(self):
        for card in (self.folder / "cards").iterdir():
            self.set_card(card.name, self.next_boot(card.name))

    def writes(self):
        return (self.folder / "writes").read_text().splitlines()

    def run(self, script, *arguments):
        environment = {"PATH": str(self.folder / "bin"), "SYSFS": "sys", "PROCFS": "proc", "ETC": "etc"}
        command = ["/bin/sh", script, *arguments]
        result = subprocess.run(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        return Outcome(result.returncode, result.stdout)

    def make_healthy(self, neighbor=lambda link: (link.b_device, link.b_port)):
        """Give the server all that its links plan, each port on a card of its own."""
        for network in self.design.networks.values():
            for row, link in enumerate(network.fabric.iter_links()):
                if link.a_device == self.name and network.name != "management":
                    self._add_port(network, row, *neighbor(link))
        self.write("etc/nccl.conf", (self.folder / "nccl.conf").read_text())
        if self.design.gpu_network.lossless:
            self.write("etc/environment", (self.folder / "roce.env").read_text())
        return self

    def _add_port(self, network, row, leaf, leaf_port):
        link = network.fabric.link(row)
        nic = network.fabric.devices[network.fabric.links.a[row]].nic
        pci = f"0000:{len(self.pci) + 1:02x}:00.0"
        self.add_function(pci, nic.id, link.a_port, "Ethernet" if network.routing else "InfiniBand", nic.driver)
        if nic.id == "cx8-c8180":
            self.set_card(pci, TWO_BY_400 if network.routing else XDR)
        else:
            self.set_card(pci, {"LINK_TYPE_P1": 2 if network.routing else 1})
        if network.routing:
            self._add_ethernet(network, row, leaf, leaf_port)
            self._add_qos(link.a_port, network.lossless.policies[link.b_device])
        else:
            self._add_infiniband(link, leaf, leaf_port)

    def _add_ethernet(self, network, row, leaf, leaf_port):
        link = network.fabric.link(row)
        links = network.routing.links
        port = link.a_port
        address = ip_text(links.a_ip[row])
        gateway = ip_text(links.b_ip[row])
        for name, value in {"carrier": 1, "speed": link.speed_gbps * 1000, "mtu": links.b_mtu[row]}.items():
            self.write(f"sys/class/net/{port}/{name}", f"{value}\n")
        self.write(f"proc/sys/net/ipv4/conf/{port}/ignore_routes_with_linkdown", "1\n")
        # This is the table of systemd 256 and later. The lab's test reads the installed release's own.
        self.answer(
            f"networkctl --full --no-pager lldp {port}",
            f"{'LINK':16}{'SYSTEM-NAME':32}{'SYSTEM-DESCRIPTION':20}{'CHASSIS-ID':18}{'PORT-ID':18}"
            "PORT-DESCRIPTION CAPS\n"
            f"{port:16}{leaf:32}{'An OS, release 1':20}{'02:00:00:00:00:01':18}{leaf_port:18}to a server      ..b.r\n"
            "\n1 neighbor(s) listed.\n",
        )
        self.answer(f"ip -4 -o address show dev {port}", f"2: {port}    inet {address}/31 scope global {port}\\\n")
        if loopback := network.routing.routers.loopback[network.fabric.links.a[row]]:
            lines = (f"1: lo    inet {each} scope host lo\\\n" for each in ("127.0.0.1/8", f"{ip_text(loopback)}/32"))
            self.answer("ip -4 -o address show dev lo", "".join(lines))
        for target in [gateway, *self._reachable(network, row)]:
            self.answer(
                f"ip -o route get {target} from {address}",
                f"{target} from {address} via {gateway} dev {port} table 101 uid 0 \\    cache \n",
            )
            self.answer(
                f"ping -n -q -c 3 -i 0.2 -W 2 -M do -s {links.b_mtu[row] - 28} -I {address} {target}",
                f"--- {target} ping statistics ---\n3 packets transmitted, 3 received, 0% packet loss, time 404ms\n",
            )

    def _reachable(self, network, row):
        """The addresses of other hosts' ports in the same plane and tenant."""
        links = network.fabric.links
        tenant = network.routing.routers.tenant[links.a]
        plane = network.fabric.plane[links.b]
        is_host = network.fabric.link_tier == 0
        alike = is_host & (links.a != links.a[row]) & (tenant == tenant[row]) & (plane == plane[row])
        return map(ip_text, network.routing.links.a_ip[alike])

    def _add_qos(self, port, policy):
        dscp = policy.dscp
        priority = policy.priority
        self.write(f"sys/kernel/config/rdma_cm/rdma_{port}/ports/1/default_roce_tos", f"{dscp * 4}\n")
        self.write(f"sys/class/infiniband/rdma_{port}/tc/1/traffic_class", f"Global tclass={dscp * 4 + 2}\n")
        enabled = "".join(f"{int(each == priority)}   " for each in range(8))
        self.answer(
            f"mlnx_qos -i {port}",
            "DCBX mode: OS controlled\nPriority trust state: dscp\ndscp2prio mapping:\n"
            f"\tprio:0 dscp:63,62,\n\tprio:{priority} dscp:{dscp:02d},\n\tprio:6 dscp:48,\nCable len: 7\n"
            f"PFC configuration:\n\tpriority    0   1   2   3   4   5   6   7\n\tenabled     {enabled}\n"
            "\tbuffer      0   0   0   1   0   0   0   0   \n"
            "tc: 0 ratelimit: unlimited, tsa: vendor\n\t priority:  1\n",
        )
        self.answer(
            f"bnxtqos -dev={port} get_qos",
            f"IEEE 8021QAZ PFC TLV:\n\tPFC enabled: {priority}\nIEEE 8021QAZ APP TLV:\n"
            "\tAPP#0:\n\t Priority: 6\n\t Sel: 5\n\t DSCP: 48\n\n"
            f"\tAPP#1:\n\t Priority: {priority}\n\t Sel: 5\n\t DSCP: {dscp}\n",
        )
        states = " ".join(f"{each}:{'on' if each == priority else 'off'}" for each in range(8))
        self.answer(f"dcb pfc show dev {port} prio-pfc", f"prio-pfc {states} \n")
        self.answer(f"dcb -N app show dev {port} dscp-prio", f"dscp-prio {dscp}:{priority} 48:6 \n")
        cards = (
            f"NIC  : 42424650-4c32-3531-3230-30344300000{card} (0000:f{card}:00.0)\n\n"
            f"Port : 04908130-a7a0-4242-4242-00001101000{card}\n\n  Classification type         : DSCP \n\n"
            "  DSCP-to-priority :\n    DSCP bitmap               : 0xfffefffffbffffff ==> priority : 0\n"
            f"    DSCP                      : 0-{dscp - 1}, {dscp + 1}-47, 49-63 ==> priority : 0\n"
            f"    DSCP                      : {dscp} ==> priority : {priority} \n"
            f"  PFC :\n    PFC priority bitmap       : {1 << priority:#x}\n"
            f"    PFC no-drop priorities    : {priority}\n-- card {card}\n"
            for card in range(2)
        )
        self.answer("nicctl show qos", "".join(cards))
        self._add_dcqcn(port, policy)

    def _add_dcqcn(self, port, policy):
        is_on = policy.marks_ecn
        for side in ("rp", "np"):
            self.write(f"sys/class/net/{port}/ecn/roce_{side}/enable/{policy.priority}", f"{int(is_on)}\n")
        self.write(f"sys/kernel/config/bnxt_re/rdma_{port}/ports/1/cc/ecn_enable", "0x1\n" if is_on else "0\n")
        self.answer(
            "nicctl show dcqcn", ionic_dcqcn({f"rdma_{each}": is_on for each in self.pci} | {"other": not is_on})
        )

    def _add_infiniband(self, link, leaf, leaf_port):
        rdma = f"rdma_{link.a_port}"
        files = {"state": "4: ACTIVE", "rate": f"{link.speed_gbps} Gb/sec (4X NDR)", "pkeys/0": "0x8001"}
        for name, text in files.items():
            self.write(f"sys/class/infiniband/{rdma}/ports/1/{name}", f"{text}\n")
        self.write(f"sys/class/infiniband/{rdma}/node_desc", f"{self.name} {rdma}\n")
        self.answer(f"ibv_devinfo -d {rdma} -i 1", "\t\t\tmax_mtu:\t\t4096 (5)\n\t\t\tactive_mtu:\t\t4096 (5)\n")
        self.answer(
            f"smpquery -C {rdma} -P 1 -D nodeinfo 0,1", f"NumPorts:{'.' * 24}65\nLocalPort:{'.' * 23}{leaf_port}\n"
        )
        self.answer(f"smpquery -C {rdma} -P 1 -D nodedesc 0,1", f"Node Description:.......MF0;{leaf}:MQM9700/U1\n")
        self.answer(
            f"sminfo -C {rdma} -P 1",
            "sminfo: sm lid 1 sm guid 0x200000, activity count 41 priority 0 state 3 SMINFO_MASTER\n",
        )
