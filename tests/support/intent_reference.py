"""Lists the intent's keys for docs/intent.md, section by section."""

import re

from fabricdesign.intent.schema.keys import described_keys

SECTIONS = (
    *("topology", "routing", "addressing", "tenants", "lossless", "configs", "site", "cabling", "naming"),
    *("infiniband", "frontend", "management", "workload", "prices", "spares", "requirements", "waivers", "quote"),
)
"""The keys that get a heading. Any other is listed at the top."""


def key_tree():
    """Nest the keys, as a mapping from each name to its description and the keys under it."""
    tree = {}
    for key, description in described_keys():
        level = tree
        for name in key[:-1]:
            level = level[name][1]
        level.setdefault(key[-1], (description, {}))
    return tree


def with_default_in_brackets(description):
    return re.sub(r"Default: (.*)\.$", r"[\1]", description)


def items(keys, above, listed):
    """Yield a line for each key. Keys that are in `listed` already, under another key, only point there."""
    for name, (description, inner) in keys.items():
        path = (*above, name)
        line = f"{'  ' * (len(above) - (path[0] in SECTIONS))}- `{name}`: {with_default_in_brackets(description)}"
        same = [place for place, others in listed if inner and inner == others]
        wider = [place for place, others in listed if inner and inner.items() < others.items()]
        if same:
            yield f"{line} Keys as in `{'.'.join(same[0])}`."
        elif wider:
            yield f"{line} Takes {', '.join(f'`{each}`' for each in inner)} as in `{'.'.join(wider[0])}`."
        else:
            yield line
            listed.append((path, inner))
            yield from items(inner, path, listed)


def key_reference():
    tree = key_tree()
    listed = []
    parts = ["\n".join(items({name: tree[name] for name in tree if name not in SECTIONS}, (), listed))]
    for name in SECTIONS:
        description, inner = tree[name]
        listed.append(((name,), inner))
        parts += [f"### `{name}`", with_default_in_brackets(description), "\n".join(items(inner, (name,), listed))]
    return "\n\n".join(parts)
