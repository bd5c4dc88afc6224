"""A switch's forwarding classes, and the classifiers and rewrite rules that tie code points to them."""

from __future__ import annotations

from fabricdesign.running.model.values import Value
from fabricdesign.running.readers.junos import defaults
from fabricdesign.running.readers.junos.reading import Reading, whole_number
from fabricdesign.running.readers.junos.tree import Node

BUILT_IN_MAPS = frozenset({"default", "dscp-default", "ieee8021p-default", "ipprec-default", "ipprec-compatibility"})
_BITS = {"dscp": 6, "ieee-802.1": 3, "inet-precedence": 3}
_QFX_SECTIONS = ("congestion-notification-profile", "shared-buffer", "forwarding-class-sets")
_MAX_IMPORTS = 8


class Classes:
    """The forwarding classes of one config."""

    def __init__(self, reading: Reading, section: Node) -> None:
        self._reading = reading
        self._section = section
        self._is_qfx = any(name in section.children for name in _QFX_SECTIONS)
        self._classifiers: dict[tuple[str, str], dict[int, Value[str]]] = {}
        self.stated = dict(section.entries("forwarding-classes", "class"))
        self._queues = {
            name: reading.number(node.get("queue-num"), "class-of-service forwarding-classes class queue-num")
            for name, node in self.stated.items()
        }
        for number, queue in section.entries("forwarding-classes", "queue").items():
            for name, node in queue.entries().items():
                self.stated[name] = node
                self._queues[name] = reading.number(
                    Node(node.line, number), "class-of-service forwarding-classes queue"
                )
        for name, node in self.stated.items():
            if node.get("pfc-priority"):
                reading.names[f"pfc-priority {name}"] = ""
        self._empty_buffer = section.get("shared-buffer", "ingress", "buffer-partition", "lossless", "percent")
        if self._empty_buffer and whole_number(self._empty_buffer.text) != 0:
            self._empty_buffer = None
        if self._empty_buffer:
            reading.names["no lossless buffer"] = ""
        for kind in ("dscp", "ieee-802.1"):
            for name, classifier in section.entries("classifiers", kind).items():
                self._note_spellings(kind, name, classifier)

    def built_in(self, name: str) -> str:
        """Give the name of a built-in class, which a config may have given to another class on its queue."""
        if name in self.stated or (name != defaults.BEST_EFFORT and not self._is_qfx):
            return name
        queue = defaults.QFX_QUEUES[name]
        return next((other for other, found in self._queues.items() if found and found.value == queue), name)

    def queue(self, name: str) -> Value[int] | None:
        if name in self._queues:
            return self._queues[name]
        if name == defaults.BEST_EFFORT or (self._is_qfx and name in defaults.QFX_QUEUES):
            return self._reading.default(defaults.QFX_QUEUES[name], self._section)
        return None

    def no_drop(self, name: str) -> Value[bool] | None:
        reading = self._reading
        node = self.stated.get(name)
        if node is None and name not in defaults.BUILT_IN_CLASSES:
            return None
        flag = node.get("no-loss") if node else None
        is_lossless = flag is not None if node else name in defaults.LOSSLESS_CLASSES
        if is_lossless and self._empty_buffer:
            return reading.stated(False, self._empty_buffer)
        if flag:
            return reading.stated(True, flag)
        return reading.default(is_lossless, node or self._section, self._section.get("forwarding-classes"))

    def code_point(self, kind: str, text: str, node: Node) -> int | None:
        """Read bits, or an alias for them."""
        bits = self._section.text_at("code-point-aliases", kind, text) or text
        if len(bits) == _BITS[kind] and not bits.strip("01"):
            return int(bits, 2)
        code = (defaults.DSCP_ALIASES if kind == "dscp" else defaults.COS_ALIASES).get(text)
        if code is None:
            self._reading.note_unread(node, "class-of-service code-point")
        return code

    def is_in_doubt(self, block: Node) -> bool:
        """Say whether any line of a block was not understood."""
        return block.holds_unread() or any(node.line in self._reading.unread for node in block.walk())

    def classifier(self, kind: str, binding: Node) -> dict[int, Value[str]]:
        """Give the class of each code point that a bound classifier is known to cover."""
        key = (kind, binding.text)
        if key not in self._classifiers:
            found = self._classifier(kind, binding, _MAX_IMPORTS)
            if kind == "inet-precedence":
                found = {8 * bits + rest: value for bits, value in found.items() for rest in range(8)}
            self._classifiers[key] = found
        return self._classifiers[key]

    def default_classifier(self, kind: str, node: Node) -> dict[int, Value[str]]:
        if kind == "dscp":
            table = defaults.CLASS_BY_DSCP
        elif kind == "ieee-802.1":
            table = defaults.QFX_CLASS_BY_COS if self._is_qfx else defaults.CLASS_BY_COS
        else:
            return {}
        values = {name: Value(self.built_in(name), self._reading.file, node.line, True) for name in set(table.values())}
        return {code: values[name] for code, name in table.items()}

    def rewrites(self, binding: Node | None) -> dict[str, Value[int]]:
        """Give the DSCP that a bound rule writes on each class's packets of low loss priority."""
        rewrites = {}
        rule = self._section.entries("rewrite-rules", "dscp", binding.text, "forwarding-class") if binding else {}
        for name, entry in rule.items():
            node = entry.get("loss-priority", "low", "code-point")
            code = self.code_point("dscp", node.text, node) if node else None
            if node and code is not None:
                rewrites[name] = self._reading.stated(code, node)
        return rewrites

    def _classifier(self, kind: str, use: Node, imports_left: int) -> dict[int, Value[str]]:
        block = self._section.get("classifiers", kind, use.text)
        if block is None:
            return self.default_classifier(kind, use) if use.text in BUILT_IN_MAPS else {}
        stated = {}
        for name, entry in block.entries("forwarding-class").items():
            for node in entry.find("loss-priority", "*", "code-points", "*"):
                code = self.code_point(kind, node.text, node)
                if code is not None:
                    stated[code] = self._reading.stated(name, node)
        if self.is_in_doubt(block) or not self._reading.is_whole or not imports_left:
            return stated
        if imported := block.get("import"):
            return self._classifier(kind, imported, imports_left - 1) | stated
        # Juniper's J-series guide for Junos 7.2: what a classifier does not assign goes to the class of queue 0.
        rest = Value(self.built_in(defaults.BEST_EFFORT), self._reading.file, block.line, True)
        return dict.fromkeys(range(2 ** _BITS[kind]), rest) | stated

    def _note_spellings(self, kind: str, name: str, classifier: Node) -> None:
        """Note how each code point is written, since a fix must delete it in those words."""
        for class_name, entry in classifier.entries("forwarding-class").items():
            for loss, level in entry.entries("loss-priority").items():
                for node in level.values("code-points"):
                    code = self.code_point(kind, node.text, node)
                    words = f"forwarding-class {class_name} loss-priority {loss} code-points {node.text}"
                    self._reading.names[f"classifier {kind} {name} {code}"] = words
