"""The statements of SONiC's CONFIG_DB: a table, a key, a field and its value each."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product

from fabricdesign.audit.configs.statements.dialect import Dialect, Statements, entry, named, numbers_in, starts
from fabricdesign.running.model.config_text import ConfigText
from fabricdesign.running.model.values import Place
from fabricdesign.running.readers.sonic.database import Entry, read_database
from fabricdesign.running.readers.sonic.tables import ADDRESS_TABLES, TABLE_BY_REFERENCE

_OLD_REFERENCE = re.compile(r"\[\w+\|([^\]]*)\]")
_TABLES_OF_ONE_KEY = ("CABLE_LENGTH", "DEFAULT_LOSSLESS_BUFFER_PARAMETER", "LOSSLESS_TRAFFIC_PATTERN", "VXLAN_EVPN_NVO")
_MOST_KEYS = 4096
_SITE_TABLES = (
    r"(?:AAA|ALARM|ASIC_SENSORS|AUTO_TECHSUPPORT|BANNER|BMP|CONSOLE_|CRM|DEBUG_|DEVICE_NEIGHBOR|DNS_|EVENT|FIPS"
    r"|FLEX_COUNTER|FLOW_COUNTER|GNMI|GRPCCLIENT|HEARTBEAT|HIGH_FREQUENCY_|KDUMP|KUBERNETES|LDAP|LLDP|LOGGER"
    r"|MEMORY_STATISTICS|MGMT_PORT|MGMT_VRF|NTP|PASSW_|RADIUS|REST|SERIAL_CONSOLE|SFLOW|SNMP|SSH_|STORMOND|SYSLOG|TACPLUS"
    r"|TELEMETRY|USER|VERSIONS|WATERMARK|WJH|XCVRD|ZTP|SYSTEM_DEFAULTS|CONFIG_DB_INITIALIZED)\S*"
)
_SITE_SERVICES = ("AAA", "BANNER", "DNS_", "LDAP", "NTP", "RADIUS", "SNMP", "SYSLOG", "TACPLUS", "VERSIONS")
"""Those of the site's tables that the model does not read either."""


def _flatten(config: ConfigText) -> Statements:
    statements: Statements = {}
    database = read_database(config, reads_every_table=True)
    # These guard the switch's own SSH, SNMP and NTP.
    service_acls = {name for name, acl in database.table("ACL_TABLE").items() if acl.text("type") == "CTRLPLANE"}
    rule_numbers = _rule_numbers(database.table("ACL_RULE"))
    for table, entries in database.tables.items():
        # Most ports' entries are alike.
        fields_by_source: dict[str, list[tuple[str, int]]] = {}
        for key, row in entries.items():
            if table.startswith("ACL_") and key.partition("|")[0] in service_acls:
                continue
            if row.source not in fields_by_source:
                fields_by_source[row.source] = _fields(table, row)
            fields = fields_by_source[row.source]
            for start in _starts(table, rule_numbers[key] if table == "ACL_RULE" else key):
                # An address counts only where its interface has an entry of its own.
                if table in ADDRESS_TABLES or not fields:
                    statements[start] = row.place
                for words, lines_below in fields:
                    statements[start + words] = Place(row.file, row.line + lines_below)
    return statements


def _fields(table: str, row: Entry) -> list[tuple[str, int]]:
    """Give the words of each field and value, and how many lines below the entry's first they stand."""
    fields = []
    for field in row.fields:
        if field != "NULL" and (table, field.upper()) != ("ACL_RULE", "PRIORITY"):
            lines_below = row.line_of(field) - row.line
            for value in _OLD_REFERENCE.sub(r"\1", row.text(field)).split(","):
                fields.append((f" {field} {value}".rstrip(), lines_below))
    return fields


def _rule_numbers(rules: Mapping[str, Entry]) -> dict[str, str]:
    """Give each ACL rule a key with its position in place of its name. The highest priority is tried first."""

    def order(key: str) -> tuple[int, str]:
        priority = rules[key].text("PRIORITY") or rules[key].text("priority")
        return (-int(priority) if re.fullmatch("[0-9]{1,10}", priority) else 0), key

    counts: Counter[str] = Counter()
    keys = {}
    for key in sorted(rules, key=order):
        acl = key.partition("|")[0]
        counts[acl] += 1
        keys[key] = f"{acl}|{counts[acl]}"
    return keys


def _without_site(config: ConfigText) -> object:
    try:
        tables = json.loads(config.text)
    except (ValueError, RecursionError):
        return config.text
    if not isinstance(tables, dict):
        return config.text
    return {name: table for name, table in tables.items() if not name.startswith(_SITE_SERVICES)}


def _starts(table: str, key: str) -> Iterator[str]:
    """Give a table with a key, once for each port and queue that the key lists."""
    if table in _TABLES_OF_ONE_KEY:
        yield table
        return
    first, _, rest = key.partition("|")
    for parts in product(first.split(",")[:_MOST_KEYS], numbers_in(rest)):
        yield " ".join((table, *parts)).replace("|", " ").strip()


def frr_text_within(config: ConfigText) -> ConfigText:
    """Give the FRR config that `show runningconfiguration all` prints with the tables."""
    return config._replace(text="\n".join(text for _, text in read_database(config).frr_lines))


_MAPS = "DSCP_TO_TC_MAP|TC_TO_QUEUE_MAP"

SONIC = Dialect(
    flatten=_flatten,
    left_out=starts(
        _SITE_TABLES,
        r"FEATURE (?!(?:bgp|swss|syncd|teamd) state disabled)\S+",
        r"DEVICE_METADATA localhost (?!buffer_model|docker_routing_config_mode|suppress-fib-pending|hwsku)\S+",
        r"PORT \S+ (?:alias|description|index|admin_status|speed|fec|autoneg|mtu|tpid 0x8100|pfc_asym off|mode routed"
        r"|dhcp_rate_limit 300)",
        rf"(?:{'|'.join(ADDRESS_TABLES)}) \S+ (?:vrf_name|\S+/\d+(?:$| family| scope))",
        rf"{_MAPS}|PORT_QOS_MAP \S+ (?:dscp_to_tc_map|tc_to_queue_map|pfc_enable)",
        r"WRED_PROFILE \S+ green_(?:m.._threshold|drop_probability)",
        r"VRF \S+$|VXLAN_TUNNEL \S+ src_ip|VXLAN_EVPN_NVO|VXLAN_TUNNEL_MAP",
        r"BGP_DEVICE_GLOBAL STATE \S+ (?:false|unisolated)",
    ),
    kinds=(
        *(
            named(f"{table} NAME", f" {field} NAME$")
            for field, table in TABLE_BY_REFERENCE.items()
            if field != "profile"
        ),
        named("BUFFER_PROFILE NAME", " profile(?:_list)? NAME$"),
    ),
    entries=(entry(r"(?P<list>(?:ACL_RULE|ROUTE_MAP|PREFIX) \S+) NUMBER"),),
    without_site=_without_site,
)
