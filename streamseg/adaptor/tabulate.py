"""A network as arrays."""

import numpy as np

from streamseg.adaptor.layout import CATEGORY, EDGE, JUMP, PART, STATE, STEP, Array, Net
from streamseg.adaptor.model import Model
from streamseg.adaptor.network import CLOSE, EMIT, UTTERANCE, Network, Part


def _slots(part: Part) -> list[int]:
    """The chart column of each state. Closing a table has no weight, so it needs none."""
    slots: list[int] = []
    used = 0
    for edges in part.states:
        if edges and edges[0].kind == CLOSE:
            slots.append(slots[edges[0].target])
        else:
            slots.append(used)
            used += 1
    return slots


def tabulate_network(network: Network, first_rule: Array) -> Net:
    parts, first_jump = [], []
    states: list[tuple[int, ...]] = []
    edges: list[tuple[int, ...]] = []
    steps: list[tuple[int, ...]] = []
    jumps: list[tuple[int, ...]] = []
    for part in network.parts:
        slots, first_state, first_step = _slots(part), len(states), len(steps)
        keyed = []
        for slot, outgoing in zip(slots, part.states):
            states.append((slot, len(edges), len(edges) + len(outgoing)))
            for kind, label, target in outgoing:
                edges.append((kind, label, first_state + target, slots[target], len(steps)))
                if kind >= EMIT:
                    keyed.append((2 * label + kind - EMIT, slot, slots[target]))
                elif kind != CLOSE:
                    steps.append((slot, slots[target], kind, label))
        keyed.sort()
        keys = np.arange(2 * len(network.categories) + 1)
        first_jump.append(len(jumps) + np.searchsorted([jump[0] for jump in keyed], keys))
        jumps += [jump[1:] for jump in keyed]
        parts.append((first_state + part.start, max(slots) + 1, first_step, len(steps)))
    return Net(
        np.array(parts, PART),
        np.array(states, STATE),
        np.array(edges, EDGE),
        np.array(steps, STEP),
        np.array(jumps, JUMP),
        np.array(first_jump, np.uint32),
        first_rule,
    )


def tabulate_categories(model: Model) -> Array:
    """The categories of a chain that has learned nothing, without the weights of their rules."""
    network, grammar = model.network, model.grammar
    categories = np.zeros(len(network.categories), CATEGORY)
    categories["a"], categories["b"] = model.a, model.b
    categories["holds_output"][UTTERANCE] = True
    for number, name in enumerate(network.structure.adapted, 1):
        category = categories[number]
        category["a"], category["b"] = grammar.a.get(name, model.a), grammar.b.get(name, model.b)
        category["is_output"] = name in network.outputs
        category["holds_output"] = not network.structure.below[name].isdisjoint(network.outputs)
        category["relabelled"] = network.parts[number].has_choices
    return categories
