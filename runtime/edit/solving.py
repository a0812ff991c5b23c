"""Compiles and solves a recipe, keeping what it can of an earlier lock."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from cutspec.dsl.recipe import Recipe
from cutspec.runtime.edit.asked import basis_print, recipe_print
from cutspec.runtime.edit.assemble import assemble
from cutspec.runtime.edit.inputs import named_files, refuse_sources
from cutspec.runtime.edit.lock import VERSION, Lock
from cutspec.runtime.edit.preparing import library_for, prepare
from cutspec.runtime.edit.staleness import is_intact
from cutspec.runtime.files import content_hash
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.progress import progress
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.solver import solve


class Choice(NamedTuple):
    windows: Windows
    """One for each slot."""
    energy: float
    bound: float | None


def choose_shots(setting: Setting, solver: str, kept: Mapping[int, Pick]) -> Choice:
    with progress("Choosing shots"):
        solved = solve(setting, solver, kept)
    return Choice(solved.windows, solved.energy, solved.bound)


def solve_recipe(
    recipe: Recipe,
    old: Lock | None,
    solver: str,
    *,
    library: Library | None = None,
    choose: Callable[[Setting, str, Mapping[int, Pick]], Choice] = choose_shots,
) -> Lock:
    """A batch gives the `library` that it has loaded, and its own way to `choose`."""
    refuse_sources(recipe, [output.path for output in recipe.outputs if output.path])
    prepared = prepare(recipe, library or library_for(recipe), old)
    setting, windows = prepared.setting, None
    energy, bound = 0.0, None
    if setting.graph.slots:
        picks = prepared.earlier.picks(setting.graph)
        kept = {index: pick for index, pick in picks.items() if old and is_intact(old, pick.source)}
        windows, energy, bound = choose(setting, solver, kept)
        setting = replace(setting, library=windows.library)
    timeline = assemble(prepared, setting, windows)
    files = {*named_files(recipe), *(shot.source for shot in timeline.shots if shot.source)}
    return Lock(
        version=VERSION,
        recipe=recipe_print(recipe),
        basis=basis_print(recipe, prepared.targets[0]),
        solver=solver,
        energy=round(energy, 4),
        bound=None if bound is None else round(bound, 4),
        chosen=prepared.chosen,
        files={path: content_hash(path) for path in files},
        timeline=timeline,
    )
