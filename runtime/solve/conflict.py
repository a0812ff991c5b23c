"""From an impossible graph to the fewest lines that make it so."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from cutspec.compiler.graph import EditGraph
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Label, labelled
from cutspec.dsl.directives import Ban, From, Require, Reuse
from cutspec.dsl.values import Node
from cutspec.runtime.solve.obstacles import Obstacle, find_obstacle
from cutspec.runtime.solve.problem import Problem
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.supply import cells_left
from cutspec.runtime.solve.witness import find_witness

TRIALS = 80
"""Sets of lines are tried smallest first, up to this many; past that, lines are dropped one by one."""
STEPS = 3000
EXHAUSTED = Obstacle("no edit can keep all of these rules at once", "drop one of them, or add footage")


def explain_impossible(setting: Setting, obstacle: Obstacle) -> CutspecError:
    lines = _lines(setting.graph)

    def blocks(chosen: Collection[Node]) -> Obstacle | None:
        problem = Problem(replace(setting, graph=_with_only(setting.graph, chosen)))
        if found := find_obstacle(problem):
            return found
        return EXHAUSTED if obstacle is EXHAUSTED and find_witness(problem, STEPS).exhaustive else None

    trials = 0
    for size in range(len(lines)):
        trials += comb(len(lines), size)
        if trials > TRIALS:
            for line in list(lines):
                if found := blocks([other for other in lines if other != line]):
                    obstacle = found
                    lines.remove(line)
            break
        if hit := next(((list(some), found) for some in combinations(lines, size) if (found := blocks(some))), None):
            lines, obstacle = hit
            break
    labels = [Label(line.span, _effect(setting, line)) for line in lines if line.span]
    labels.sort(key=lambda label: (label.span.file, label.span.line))
    return CutspecError(Diagnostic(obstacle.message, tuple(labels) or labelled(obstacle.span), obstacle.help))


def _lines(graph: EditGraph) -> list[Node]:
    lines: list[Node] = [rule for slot in graph.slots for rule in (*slot.rules, slot.pin) if rule]
    lines += [over.rule for over in graph.orders] + [over.rule for over in graph.includes]
    lines += [over.rule for over, syntax in graph.syntaxes if any(None in row for row in syntax.cells)]
    return list(dict.fromkeys([*lines, graph.reuse] if graph.reuse.mode == "never" else lines))


def _with_only(graph: EditGraph, lines: Collection[Node]) -> EditGraph:
    """The graph as if the other lines had not been written."""
    lines = set(lines)
    slots = [
        replace(
            slot, rules=tuple(rule for rule in slot.rules if rule in lines), pin=slot.pin if slot.pin in lines else None
        )
        for slot in graph.slots
    ]
    return replace(
        graph,
        slots=tuple(slots),
        reuse=Reuse(mode="apart") if graph.reuse.mode == "never" and graph.reuse not in lines else graph.reuse,
        syntaxes=tuple(pair for pair in graph.syntaxes if pair[0].rule in lines),
        orders=tuple(over for over in graph.orders if over.rule in lines),
        includes=tuple(over for over in graph.includes if over.rule in lines),
    )


def _effect(setting: Setting, line: Node) -> str:
    if not isinstance(line, Require | From | Ban):
        return ""
    library = setting.library
    left, usable = library.shot[cells_left(library, [line])], library.shot[library.in_footage]
    return f"leaves {len(np.unique(left))} of {len(np.unique(usable))} shots"
