"""Calls the stages in order."""

from __future__ import annotations

from fabricdesign.addressing import plan_routing
from fabricdesign.cabling import bill_of_materials, choose_media
from fabricdesign.floor import lay_out
from fabricdesign.intent import IntentInput, Spec, load_spec, placed_errors
from fabricdesign.lossless import plan_lossless
from fabricdesign.model import Design, Network, Sizing
from fabricdesign.topology import size, wire


def load(intent: IntentInput) -> Design:
    """Builds the design for an intent, given as the path of a YAML or JSON file, or as a dict.

    Raises `IntentError` if the intent is bad, or if no fabric satisfies it.
    """
    return compile_spec(load_spec(intent))


def size_gpu_fabric(spec: Spec) -> Sizing:
    with placed_errors(spec.source):
        return size(spec.fabric, spec.catalog)


def compile_spec(spec: Spec) -> Design:
    sizing = size_gpu_fabric(spec)
    with placed_errors(spec.source):
        fabric = wire(sizing)
        routing = plan_routing(spec, sizing, fabric)
        floor = lay_out(spec, [(sizing, fabric)])
        (cables,), media = choose_media(spec, floor, [fabric])
    network = Network(sizing, fabric, cables, routing, plan_lossless(spec, fabric, cables, routing))
    return Design(spec, floor, {network.name: network}, media, tuple(bill_of_materials(sizing, fabric, cables)))
