"""Style: the edit makes each kind of cut as often as the style does.

Summing the style's frequencies like a syntax's cells would only repeat its commonest cut.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from cutspec.compiler.graph import Over
from cutspec.dsl.directives import Follow
from cutspec.dsl.values import CLASSES, Attribute
from cutspec.runtime.library.library import Ints
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.tally import Costs, Tally

STRENGTH = 20.0
"""The energy is this, times the weight, the number of cuts and the squared distance between the two matrices."""


def tallies(setting: Setting) -> Iterator[Tally]:
    graph = setting.graph
    for over, style in graph.styles:
        cuts = sum(graph.touches(index) for index in over.slots[1:])
        if not cuts or over.rule.weight <= 0:
            continue
        scale = STRENGTH * over.rule.weight / cuts
        for attribute in CLASSES:
            target = cuts * np.ravel(getattr(style, attribute))
            costs = Costs.of(len(target), idle=scale * target**2, each=scale * (1 - 2 * target), pair=2 * scale)
            yield Tally("style", costs, on_cut=partial(_kind_of_cut, over, attribute))


def _kind_of_cut(over: Over[Follow], attribute: Attribute, index: int, before: Windows, after: Windows) -> Ints | None:
    if not over.joins(index):
        return None
    kinds: Ints = before.label(attribute)[:, None] * len(CLASSES[attribute]) + after.label(attribute)
    return kinds
