"""Audits our own configs after an edit, and saves them in the other forms that switches print."""

import json
import random
import re

import yaml

from fabricdesign.audit.configs.command import config_audit_result
from fabricdesign.running.files import read_switches
from support.switch_configs import case, configs

LEAF = "leaf001"
CASES = {nos: f"{nos}-two-tier" for nos in ("eos", "junos", "cumulus", "sonic", "frr")}
READ_FILES = ("startup-config", "junos.set", "startup.yaml", "config_db.json", "frr.conf", "interfaces.sh")
SECRET = "hunter2secret"


def audit(folder, name, files_by_switch):
    for switch, files in files_by_switch.items():
        (folder / switch).mkdir(exist_ok=True)
        for file, text in files.items():
            (folder / switch / file).write_text(text)
    return config_audit_result(case(name), read_switches([folder]))


def audit_leaf(folder, nos, **changed_files):
    return audit(folder, CASES[nos], {LEAF: configs(CASES[nos])[LEAF] | changed_files})


def shuffled(items):
    items = list(items)
    random.Random(1).shuffle(items)
    return items


def shuffled_blocks(text):
    blocks = re.split(r"\n!\n", text.removesuffix("end\n").rstrip("!\n"))
    return "\n! moved\n!\n".join([blocks[0], *shuffled(blocks[1:])]) + "\n!\nend\n"


def junos_braces(text):
    tree = {}
    for line in text.splitlines():
        node = tree
        for word in re.findall(r'"[^"]*"|\[.*\]|\S+', line)[1:] if line.startswith("set ") else ():
            node = node.setdefault(word, {})

    def lines(node, words):
        if not node:
            yield " ".join(words) + ";"
        elif len(node) == 1 and len(words) > 1:
            [(word, child)] = node.items()
            yield from lines(child, [*words, word])
        else:
            yield " ".join(words) + " {"
            for word, child in node.items():
                yield from lines(child, [word])
            yield "}"

    return "\n".join(line for word, child in tree.items() for line in lines(child, [word])) + "\n"


def nv_set_lines(node, words="nv set"):
    if not isinstance(node, dict):
        yield f"{words} {node}"
    elif not node:
        yield words
    else:
        for key, child in node.items():
            yield from nv_set_lines(child, f"{words} {key}")


def resaved(file, text):
    """Save a config in another form and order, with other names, and with the site's own lines."""
    if file == "startup-config":
        text = re.sub(r"\bROCE-", "AI-", text).replace("FABRIC", "UNDERLAY")
        site = (
            f"ntp server 192.0.2.1\nusername ops secret {SECRET}\nip access-list SNMP\n   10 permit ip any any\nend\n"
        )
        return f"{LEAF}#show running-config\n" + shuffled_blocks(text).removesuffix("end\n") + site + f"{LEAF}#exit\n"
    if file == "junos.set":
        text = re.sub(r"\b(ROCE|QUEUES|PFC|ECN|UPLINKS|UNDERLAY|CNP)\b", r"MY\1", text)
        return junos_braces(text + f"set system ntp server 192.0.2.1\nset snmp community {SECRET}\n")
    if file == "startup.yaml":
        lines = nv_set_lines(yaml.load(text.replace("roce_", "ai_"), yaml.CBaseLoader)[-1]["set"])
        return "\n".join(shuffled([*lines, "nv set system ntp server 192.0.2.1"])).replace("FABRIC", "UP") + "\n"
    if file == "config_db.json":
        tables = json.loads(re.sub(r'"(ROCE|roce_|class\d)', r'"my\1', text))
        tables |= {"NTP_SERVER": {"192.0.2.1": {}}, "ACL_TABLE": {"SSH_ONLY": {"type": "CTRLPLANE"}}}
        return json.dumps(tables, indent=4, sort_keys=True)
    if file == "frr.conf":
        return shuffled_blocks(re.sub(r"\b(TO_)?FABRIC", r"\1UP", text)) + f"password {SECRET}\n"
    return text + "# checked\n"
