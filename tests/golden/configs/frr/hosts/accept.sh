#!/bin/sh
# Checks this host against the design, and changes no setting. Run as root, with ports.tsv beside it, once the
# switches and the other hosts are up.
# Usage: sh accept.sh [--host NAME] [PORT=DEVICE...]
# An InfiniBand port that lacks its name in the design needs its DEVICE, as in rail0=mlx5_0.
# Exit status: 0 if every check passed; 1 if one failed; 3 if none failed but one could not run; 2 for wrong usage.
set -u
export LC_ALL=C
set -f  # The names of settings hold brackets.
sysfs=${SYSFS:-/sys}
table=$(dirname "$0")/ports.tsv

usage_error() {
    echo "$0: $*" >&2
    exit 2
}

host=
devices=
while [ $# -gt 0 ]; do
    case $1 in
        --host) [ $# -gt 1 ] || usage_error "--host needs a name"; host=$2; shift ;;
        *[!A-Za-z0-9_.:=-]* | -*) usage_error "can't read '$1'; the usage is at the top of this script" ;;
        ?*=?*) devices="$devices $1" ;;
        *) usage_error "can't read '$1'; give a port's device as PORT=DEVICE" ;;
    esac
    shift
done
[ -n "$host" ] || host=$(uname -n)
[ -r "$table" ] || usage_error "$table is missing: copy it from the bundle, beside this script"

# The design's name for the host is its own, or else its own less some of the domain.
name=$host
while :; do
    plan=$(awk -v name="$name" 'NR > 1 && tolower($1) == tolower(name)' "$table")
    [ -z "$plan" ] || break
    [ "$name" != "${name%.*}" ] || usage_error "the design has no host named $host: say which this is with --host NAME"
    name=${name%.*}
done
planned_ports=$(echo "$plan" | awk '{ print $2 }')
for pair in $devices; do
    echo "$planned_ports" | grep -qxF "${pair%%=*}" || usage_error "$name has no port ${pair%%=*} in the design"
done

# Calls check_port once for each port, with the port's line of the table in variables.
each_port() {
    # shellcheck disable=SC2034
    while read -r _ port network nic slot leaf leaf_port mtu address gateway peer loopback pkey <&3; do
        check_port
    done 3<<END
$plan
END
}

# Prints the PCI address of a port, which goes by its name in the design unless an argument gives its device.
pci_address() {
    wanted=$1
    for pair in $devices; do
        [ "${pair%%=*}" != "$1" ] || wanted=${pair#*=}
    done
    for path in "class/net/$wanted/device" "class/infiniband/$wanted/device" "bus/pci/devices/$wanted" "bus/pci/devices/0000:$wanted"; do
        if [ -e "$sysfs/$path/vendor" ]; then
            basename "$(readlink -f "$sysfs/$path")"
            return
        fi
    done
    return 1
}

pci_id() {
    echo "$(cat "$sysfs/bus/pci/devices/$1/vendor"):$(cat "$sysfs/bus/pci/devices/$1/device")"
}

# Sets the variables that describe $nic.
# shellcheck disable=SC2034
describe_nic() {
    refusal='' planned_id='' port_link_type='' card_settings=''
    case $nic in
        cx7-dgx:1x400:ethernet)
            model=cx7-dgx protocol=ethernet split=1 gbps=400
            planned_id=0x15b3:0x1021 port_link_type=2
            ;;
        *) usage_error "$table is from another bundle than this script" ;;
    esac
}

# Compares the firmware of the port at PCI address $1 with the design. Sets $to_set to the settings that the next boot
# would lack, and $not_active to those that are lacking now. If it can't, it fails, with the reason in $why.
compare_firmware() {
    card=${1%.*}.0
    to_set='' not_active=''
    why="mlxconfig is not installed; it comes with NVIDIA's MFT"
    command -v mlxconfig >/dev/null || return 1
    if ! shown=$(mlxconfig -d "$card" -e query 2>&1 &&
        { [ -z "$card_settings" ] || mlxconfig -d "$card" -e query 'MODULE_SPLIT_M0[0..15]' 2>&1; }); then
        why="mlxconfig can't query $card: $(echo "$shown" | tail -n 1)"
        return 1
    fi
    why="mlxconfig printed no settings for $card"
    echo "$shown" | grep -q 'Current  *Next Boot' || return 1
    settings=$card_settings
    [ -z "$port_link_type" ] || settings=LINK_TYPE_P$((${1##*.} + 1))=$port_link_type
    for setting in $settings; do
        # A line ends with the default, current and next values, each written like 2, 0xFF or ETH(2).
        values=$(echo "$shown" | awk -v name="${setting%=*}" '
            function number(text) { sub(/.*\(/, "", text); sub(/\)/, "", text); return text }
            NF >= 4 && $(NF - 3) == name { print number($(NF - 1)), number($NF); exit }')
        if [ -z "$values" ]; then
            case $setting:$split:$(cat "$sysfs/bus/pci/devices/$1/class") in
                LINK_TYPE_P?=2:*:0x0200*) continue ;;  # A port that has only Ethernet has no link type.
                LINK_TYPE_P[2-9]=*:[2-9]:*) continue ;;  # The further ports of a cage come with its split.
            esac
            why="$card has no setting ${setting%=*}: check its model and its firmware's version"
            return 1
        fi
        # Firmware reports 0 for the current value of some settings. NUM_OF_PF tells whether a split is active.
        case $setting in
            MODULE_SPLIT*) ;;
            *) is_number "${values% *}" "${setting#*=}" || not_active="$not_active $setting" ;;
        esac
        is_number "${values#* }" "${setting#*=}" || to_set="$to_set $setting"
    done
}

is_number() {
    [ "$(printf %d "$1" 2>/dev/null || echo unreadable)" = "$(printf %d "$2")" ]
}

passed=0
failed=0
unchecked=0

report() {
    printf '%-9s  %-10s  %-13s  %s\n' "$1" "$port" "$check" "$2"
}

pass() {
    passed=$((passed + 1))
    report ok "$1"
}

fail() {
    failed=$((failed + 1))
    report FAIL "$1"
}

cannot_check() {
    unchecked=$((unchecked + 1))
    report UNCHECKED "$1"
}

# Compares what was found, $1, with what is planned, $2.
expect() {
    if [ "$1" = "$2" ]; then
        pass "$1"
    else
        fail "${1:-nothing}; planned: $2"
    fi
}

# Runs a tool and keeps its output in $output. If it is missing or fails, the check has not run.
ask() {
    if ! command -v "$1" >/dev/null; then
        cannot_check "$1 is not installed"
        return 1
    fi
    output=$("$@" 2>&1) && return
    cannot_check "$1 failed: $(echo "$output" | tail -n 1)"
    return 1
}

value_in() {
    cat "$1" 2>/dev/null
}

lower_case() {
    echo "$1" | tr '[:upper:]' '[:lower:]'
}

# Compares a neighbor's name, $1, and its port, $2, with the design. The name may come with a domain.
expect_neighbor() {
    case $(lower_case "$1") in
        "$(lower_case "$leaf")" | "$(lower_case "$leaf")".*) expect "$leaf port $2" "$leaf port $leaf_port" ;;
        *) fail "$1 port $2; planned: $leaf port $leaf_port" ;;
    esac
}

# Finds the port's PCI address and RDMA device. It fails if the port is not there as planned, to check no further.
check_link_type() {
    check="NIC mode"
    if ! pci=$(pci_address "$port"); then
        fail "there is no such port: run nic-mode.sh, and name the port as the design does"
        return 1
    fi
    rdma=$(ls "$sysfs/bus/pci/devices/$pci/infiniband" 2>/dev/null)
    rdma_port=$sysfs/class/infiniband/$rdma/ports/1
    link_layer=$(value_in "$rdma_port/link_layer")
    if [ -z "$link_layer" ]; then
        fail "$pci has no RDMA device, or several: load its RDMA driver"
    elif [ -n "$planned_id" ] && [ "$(pci_id "$pci")" != "$planned_id" ]; then
        fail "$pci has the PCI id $(pci_id "$pci"), so it is no $model"
    elif [ "$(lower_case "$link_layer")" != "$protocol" ]; then
        fail "$rdma is in $link_layer mode: run nic-mode.sh"
    else
        pass "$rdma, $link_layer"
        return
    fi
    return 1
}

check_firmware() {
    check=firmware
    if ! compare_firmware "$pci"; then
        cannot_check "$why"
    elif [ -n "$to_set" ]; then
        fail "the next boot would lack$to_set: run nic-mode.sh"
    elif [ -n "$not_active" ]; then
        fail "waits for a power cycle to get$not_active"
    else
        pass "as planned, now and after the next boot"
    fi
}

check_ethernet() {
    net=$sysfs/class/net/$port
    check=speed
    if [ ! -d "$net" ]; then
        fail "no interface is named $port, as netplan needs"
        return
    elif [ "$(value_in "$net/carrier")" = 1 ]; then
        expect "$(value_in "$net/speed") Mb/s" "${gbps}000 Mb/s"
    else
        fail "the link is down"
    fi
    check=MTU
    expect "$(value_in "$net/mtu")" "$mtu"
    check_lldp
    check_address "$port" "$address/31"
    [ "$loopback" = - ] || check_address lo "$loopback/32"
    check_route
    check=failover
    linkdown=$(value_in "${PROCFS:-/proc}/sys/net/ipv4/conf/$port/ignore_routes_with_linkdown")
    expect "ignore_routes_with_linkdown=$linkdown" ignore_routes_with_linkdown=1
    check_lossless
    check_ping "$gateway" "its leaf"
    # A host that is alone in its tenant has no peer.
    [ "$peer" = - ] || check_ping "$peer" "another host"
}

check_lldp() {
    check="LLDP neighbor"
    ask networkctl --full --no-pager lldp "$port" || return
    # The columns' order differs between releases of systemd, and their texts may hold spaces.
    if ! neighbors=$(echo "$output" | awk -v port="$port" '
        function word(at,    words) { split(substr($0, at), words, " "); return words[1] }
        /SYSTEM.NAME/ && !name { name = match($0, /SYSTEM.NAME/); id = match($0, /PORT.ID/); text = match($0, /PORT.DESC/) }
        id && $1 == port {
            # Left to itself, lldpd sends a MAC address for an id, and the name as the description.
            print word(name), (word(id) ~ /^..:..:..:..:..:..$/ ? word(text) : word(id))
        }
        END { exit !id }'); then
        cannot_check "networkctl printed no table"
    elif [ -z "$neighbors" ]; then
        fail "none was heard; planned: $leaf port $leaf_port"
    elif [ "$(echo "$neighbors" | sort -u | wc -l)" -gt 1 ]; then
        fail "several were heard: $(echo "$neighbors" | tr '\n' ';') planned: $leaf port $leaf_port"
    else
        expect_neighbor "${neighbors%% *}" "${neighbors##* }"
    fi
}

check_address() {
    check=address
    ask ip -4 -o address show dev "$1" || return
    found=$(echo "$output" | awk 'NF { printf "%s ", $4 }')
    case " $found" in
        *" $2 "*) pass "$2 on $1" ;;
        *) fail "$1 has ${found:-no address}; planned: $2" ;;
    esac
}

# Without its rule, a port's traffic would leave by another, and the pings would prove nothing.
check_route() {
    check=route
    target=$peer
    [ "$target" != - ] || return
    if ! command -v ip >/dev/null; then
        cannot_check "ip is not installed"
        return
    fi
    output=$(ip -o route get "$target" from "$address" 2>&1)
    case $output in
        *" via $gateway dev $port "*) pass "via $gateway" ;;
        *) fail "$output; planned: via $gateway dev $port" ;;
    esac
}

check_ping() {
    check=ping
    if ! command -v ping >/dev/null; then
        cannot_check "ping is not installed"
    # The IP and ICMP headers take 28 bytes.
    elif output=$(ping -n -q -c 3 -i 0.2 -W 2 -M "do" -s $((mtu - 28)) -I "$address" "$1" 2>&1) &&
        echo "$output" | grep -q ' 0% packet loss'; then
        pass "$mtu bytes, unfragmented, to $1 ($2)"
    else
        fail "$mtu bytes, unfragmented, to $1 ($2): $(echo "$output" | grep -m 1 -e '^ping:' -e 'packet loss')"
    fi
}

check_lossless() {
    case $network in
        gpu) dscp=26 priority=3 dcqcn=on ;;
    esac
    driver=$(basename "$(readlink "$sysfs/bus/pci/devices/$pci/driver")")
    check=PFC
    case $driver in
        mlx5_core) ask mlnx_qos -i "$port" && expect_pfc "$(echo "$output" | read_mlnx_qos)" ;;
        bnxt_en) check_broadcom_pfc ;;
        ionic) ask nicctl show qos && expect_pfc "$(echo "$output" | read_nicctl | sort -u | paste -s -d ';' -)" ;;
        *) cannot_check "we know no tool for the driver $driver" ;;
    esac
    check_dcqcn
    check_traffic_class
}

# Each reader prints the priorities that pause, and then the one that RoCE's DSCP is in.
expect_pfc() {
    expect "$1" "PFC on $priority, DSCP $dscp in $priority"
}

read_mlnx_qos() {
    awk -v dscp="$dscp" '
        /^Priority trust state/ { trust = $NF }
        $1 ~ /^prio:/ {
            count = split(substr($2, 6), points, ",")
            for (i = 1; i <= count; i++) if (points[i] != "" && points[i] + 0 == dscp) mapped = substr($1, 6)
        }
        $1 == "enabled" { for (i = 2; i <= NF; i++) if ($i == 1) paused = paused " " (i - 2) }
        END { print "PFC on" (paused ? paused : " none") ", DSCP " dscp " in " (trust == "dscp" && mapped != "" ? mapped : "none") }'
}

# bnxtqos writes to the firmware, of which the kernel's own table then knows nothing.
check_broadcom_pfc() {
    if command -v bnxtqos >/dev/null; then
        ask bnxtqos -dev="$port" get_qos && expect_pfc "$(echo "$output" | read_bnxtqos)"
    elif ask dcb pfc show dev "$port" prio-pfc && pfc=$output && ask dcb -N app show dev "$port" dscp-prio; then
        expect_pfc "$(printf '%s\n%s\n' "$pfc" "$output" | read_dcb)"
    fi
}

read_bnxtqos() {
    awk -v dscp="$dscp" '
        /PFC enabled:/ { for (i = 3; i <= NF; i++) paused = paused " " $i }
        $1 == "Priority:" { priority = $2 }
        $1 == "DSCP:" && $2 == dscp { mapped = mapped " " priority }
        END { print "PFC on" (paused ? paused : " none") ", DSCP " dscp " in" (mapped ? mapped : " none") }'
}

read_dcb() {
    awk -v dscp="$dscp" '
        {
            for (i = 2; i <= NF; i++) {
                split($i, pair, ":")
                if ($1 == "prio-pfc" && pair[2] == "on") paused = paused " " pair[1]
                if ($1 == "dscp-prio" && pair[1] == dscp) mapped = mapped " " pair[2]
            }
        }
        END { print "PFC on" (paused ? paused : " none") ", DSCP " dscp " in" (mapped ? mapped : " none") }'
}

# Prints a line for every AMD port of the host, since they are all set together.
read_nicctl() {
    awk -v dscp="$dscp" '
        function finish() {
            if (ports++) print "PFC on " (paused != "" ? paused : "none") ", DSCP " dscp " in " (trust == "DSCP" && mapped != "" ? mapped : "none")
            trust = mapped = paused = ""
        }
        $1 == "Port" && $2 == ":" { finish() }
        /Classification type/ { trust = $NF }
        /PFC no-drop priorities/ { paused = $0; sub(/.*: */, "", paused); sub(/ *$/, "", paused) }
        $1 == "DSCP" && $2 == ":" {
            for (i = 3; i <= NF && $i != "==>"; i++) {
                count = split($i, ends, "-")
                if (ends[1] + 0 <= dscp && dscp <= ends[count] + 0) mapped = $NF
            }
        }
        END { finish() }'
}

check_dcqcn() {
    check=DCQCN
    case $driver in
        mlx5_core)
            expect_dcqcn "as a sender" "$sysfs/class/net/$port/ecn/roce_rp/enable/$priority"
            expect_dcqcn "as a receiver" "$sysfs/class/net/$port/ecn/roce_np/enable/$priority"
            ;;
        bnxt_en) check_broadcom_dcqcn ;;
        ionic) ask nicctl show dcqcn && expect "$(echo "$output" | read_ionic_dcqcn "$rdma")" "$dcqcn" ;;
        *) cannot_check "we know no tool for the driver $driver" ;;
    esac
}

# Compares the flag in the file $2 with the design. $1 says what it is for.
expect_dcqcn() {
    case $(value_in "$2") in
        1 | 0x1) expect "on $1" "$dcqcn $1" ;;
        0 | 0x0) expect "off $1" "$dcqcn $1" ;;
        *) cannot_check "can't read $2: run as root, with the vendor's driver" ;;
    esac
}

# Broadcom's own driver shows the flag in a folder that must be made first, and the kernel's driver in debugfs.
check_broadcom_dcqcn() {
    folder=$sysfs/kernel/config/bnxt_re/$rdma
    if [ -d "$folder" ]; then
        expect_dcqcn "for the port" "$folder/ports/1/cc/ecn_enable"
    elif mkdir "$folder" 2>/dev/null; then
        expect_dcqcn "for the port" "$folder/ports/1/cc/ecn_enable"
        rmdir "$folder"
    else
        expect_dcqcn "for the port" "$sysfs/kernel/debug/bnxt_re/$pci/cc_config/enable_cc"
    fi
}

# Reads `nicctl show dcqcn`, and prints whether any profile of the RDMA device $1 is on. It prints nothing if none is shown.
read_ionic_dcqcn() {
    awk -v wanted="$1" '
        /ROCE device/ { device = $NF }
        device == wanted && $1 == "Status" && $NF == "Enabled" { state = "on" }
        device == wanted && $1 == "Status" && $NF == "Disabled" && state == "" { state = "off" }
        END { print state }'
}

check_traffic_class() {
    check="traffic class"
    # The kernel shows RDMA-CM's settings in a folder that must be made first. They outlast it.
    folder=$sysfs/kernel/config/rdma_cm/$rdma
    if [ -d "$folder" ]; then
        expect_class RDMA-CM "$(value_in "$folder/ports/1/default_roce_tos")"
    elif mkdir "$folder" 2>/dev/null; then
        expect_class RDMA-CM "$(value_in "$folder/ports/1/default_roce_tos")"
        rmdir "$folder"
    else
        cannot_check "can't make $folder: run as root, with the rdma_cm module loaded"
    fi
    if [ "$driver" = mlx5_core ]; then
        expect_class "every queue pair" "$(value_in "$sysfs/class/infiniband/$rdma/tc/1/traffic_class" | sed -n 's/^Global tclass=//p')"
    elif [ "$network" = gpu ] && [ -z "$checked_libraries" ]; then
        # On other NICs, each library must ask for the class.
        checked_libraries=yes
        expect_class NCCL_IB_TC "$(setting_in NCCL_IB_TC nccl.conf rccl.conf environment)"
        for variable in NVSHMEM_IB_TRAFFIC_CLASS ROCSHMEM_GDA_TRAFFIC_CLASS UCX_IB_TRAFFIC_CLASS; do
            expect_class "$variable" "$(setting_in "$variable" environment)"
        done
    fi
}
checked_libraries=

# Prints the last value that these files of /etc give the variable $1.
setting_in() (
    variable=$1
    shift
    for file; do
        value_in "${ETC:-/etc}/$file"
    done | sed -n "s/^$variable=\"\{0,1\}\([0-9]*\).*/\1/p" | tail -n 1
)

# The class's two low bits are for ECN, which some NICs set themselves.
expect_class() {
    case $2 in
        '' | *[!0-9]* | 0?*) fail "$1 has no class; planned: DSCP $dscp" ;;
        *) expect "$1 has DSCP $(($2 / 4))" "$1 has DSCP $dscp" ;;
    esac
}

check_port() {
    describe_nic
    check_link_type || return
    [ -z "$planned_id" ] || check_firmware
    case $protocol in
        ethernet) check_ethernet ;;
    esac
}

each_port
if [ $failed -gt 0 ]; then
    verdict=FAIL status=1
elif [ $unchecked -gt 0 ]; then
    verdict=INCOMPLETE status=3
else
    verdict=PASS status=0
fi
echo "$name $verdict: $passed passed, $failed failed, $unchecked could not run"
exit $status
