"""Puts meters into a user's template, at the places where Jinja's sandbox has no hook: loops, output, `~` and `in`.

A meter is a filter that charges the budget and passes its value on. It has the line of what it measures, so an error
points there.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.runtime import Context

from fabricdesign.configs.template_budget import TemplateBudget

# The space keeps these names apart from any that a template can write after `|`.
_STEPS = "meter steps"
_PRINTED = "meter printed"
_TAKEN_BACK = "meter taken back"
_TEXT = "meter text"
_COPIED = "meter copied"
_COMPARED = "meter compared"
_SEARCHED = "meter searched"

_STEPS_TO_START_A_BODY = 5
_STEPS_TO_INCLUDE = 200
_REPEATED = (nodes.For, nodes.Macro, nodes.CallBlock, nodes.Block, nodes.Template)
"""These have a body that may run any number of times."""


def meter_filters(budget: TemplateBudget) -> dict[str, Callable[..., Any]]:
    """Make the filters that `add_meters` refers to."""

    # Jinja would run a filter on constants while it compiles, unless the filter takes the context.
    @pass_context
    def steps(context: Context, value: Any, count: int) -> Any:
        budget.spend(count)
        return value

    def meter(spend: Callable[[Any], object]) -> Callable[..., Any]:
        @pass_context
        def metered(context: Context, value: Any) -> Any:
            spend(value)
            return value

        return metered

    def spend_on_searching(value: Any) -> None:
        if not isinstance(value, Mapping):
            budget.spend_on_comparing(value)

    return {
        _STEPS: steps,
        _PRINTED: meter(budget.spend_on_printing),
        _TAKEN_BACK: meter(budget.take_back_printed),
        _TEXT: meter(lambda value: budget.spend_on(value, as_text=True)),
        _COPIED: meter(budget.spend_on),
        _COMPARED: meter(budget.spend_on_comparing),
        _SEARCHED: meter(spend_on_searching),
    }


def add_meters(template: nodes.Template, user_names: Collection[str]) -> None:
    """Change a parsed template so that it pays for all that it does, and prints the same."""
    everything = [template, *template.find_all(nodes.Node)]
    steps_by_body = [(node, _body_steps(node)) for node in everything if isinstance(node, _REPEATED)]
    for node in everything:
        _meter_values(node)
        _meter_includes(node, user_names)
    for node, steps in steps_by_body:
        meter = _metered(nodes.Const(None, lineno=node.lineno), _STEPS, steps)
        node.body.insert(0, nodes.ExprStmt(meter, lineno=node.lineno))


def _body_steps(node: nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block | nodes.Template) -> int:
    defaults = node.defaults if isinstance(node, nodes.Macro | nodes.CallBlock) else []
    return _STEPS_TO_START_A_BODY + sum(_steps(child) for child in [*defaults, *node.body])


def _steps(node: nodes.Node) -> int:
    """Count the nodes that one pass through this one may run. An inner loop's or macro's body pays for itself."""
    children = node.iter_child_nodes(exclude=("body",) if isinstance(node, _REPEATED) else None)
    is_include = isinstance(node, nodes.Include | nodes.Import | nodes.FromImport)
    return (_STEPS_TO_INCLUDE if is_include else 1) + sum(_steps(child) for child in children)


def _meter_values(node: nodes.Node) -> None:
    """Meter the values that a node prints, joins, compares, hashes or copies."""
    match node:
        case nodes.Output():
            node.nodes = [_metered(child, _PRINTED) for child in node.nodes]
        case nodes.FilterBlock():
            first_filter = node.filter
            while isinstance(first_filter.node, nodes.Filter):
                first_filter = first_filter.node
            first_filter.node = _block_meter(_TAKEN_BACK, node.lineno)
            node.filter = _metered(node.filter, _PRINTED)
        case nodes.Concat():
            node.nodes = [_metered(child, _TEXT) for child in node.nodes]
        case nodes.For(test=nodes.Expr() as test):
            node.test = _metered(test, _STEPS, _STEPS_TO_START_A_BODY + _steps(test))
        case nodes.Compare():
            node.expr = _compared(node.expr)
        case nodes.Operand(op="in" | "notin"):
            node.expr = _metered(node.expr, _SEARCHED)
        case nodes.Operand():
            node.expr = _compared(node.expr)
        case nodes.Pair():
            node.key = _compared(node.key)
        case nodes.Getitem(arg=nodes.Slice()):
            node.node = _metered(node.node, _COPIED)
        case nodes.Getitem():
            node.arg = _compared(node.arg)


def _meter_includes(node: nodes.Node, user_names: Collection[str]) -> None:
    """Meter what a node's includes print, unless they name a user's template, which has meters of its own."""
    for _, children in node.iter_fields(only=("body", "else_")):
        for index, child in enumerate(children):
            if not isinstance(child, nodes.Include):
                continue
            if not (isinstance(child.template, nodes.Const) and child.template.value in user_names):
                meter = _block_meter(_PRINTED, child.lineno)
                children[index] = nodes.FilterBlock([child], meter, lineno=child.lineno)


def _block_meter(meter: str, line: int) -> nodes.Filter:
    """Make a meter for the text of a filter block, which stands in place of a value."""
    return nodes.Filter(None, meter, [], [], None, None, lineno=line)


def _compared(value: nodes.Expr) -> nodes.Expr:
    return value if isinstance(value, nodes.Const) else _metered(value, _COMPARED)


def _metered(value: nodes.Expr, meter: str, *arguments: int) -> nodes.Filter:
    constants = [nodes.Const(argument) for argument in arguments]
    return nodes.Filter(value, meter, constants, [], None, None, lineno=value.lineno)
