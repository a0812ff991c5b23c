"""One call from a graph and a library to a checked edit, or to the reason that there is none."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from threadpoolctl import threadpool_limits

from cutspec.dsl.diagnostics import error, warn
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve import auto, direct, esa, sinkhorn
from cutspec.runtime.solve.conflict import EXHAUSTED, explain_impossible
from cutspec.runtime.solve.domains import window_of
from cutspec.runtime.solve.obstacles import empty_slots, find_obstacle
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.problem import Problem, Solution
from cutspec.runtime.solve.scaling import scaled_down
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.shortlist import shortlist
from cutspec.runtime.solve.verify import energy_of, violations
from cutspec.runtime.solve.witness import find_witness

SOLVERS: dict[str, Callable[[Problem], Solution]] = {
    "auto": auto.solve,
    "beam": direct.solve,
    "esa-beam": partial(esa.beam, langevin=False),
    "genetic": partial(esa.genetic, langevin=False),
    "langevin-beam": partial(esa.beam, langevin=True),
    "langevin-genetic": partial(esa.genetic, langevin=True),
    "langevin": sinkhorn.solve,
}
WITNESS_STEPS = 20_000


@dataclass(frozen=True)
class Solved:
    problem: Problem
    windows: Windows
    energy: float
    bound: float | None


def solve(setting: Setting, solver: str = "auto", kept: Mapping[int, Pick] | None = None) -> Solved:
    """As many of the `kept` picks stay as the rules allow.

    It runs on one thread: its matrices are small, and sums then come out the same on any number of cores.
    """
    graph, factor = scaled_down(setting.graph)
    setting = replace(setting, graph=graph)
    with threadpool_limits(1):
        for attempt, held in enumerate(_loosening(dict(kept or {}), setting)):
            if solved := _attempt(setting, solver, held):
                if attempt:
                    warn("the change could not be made around the locked shots, so more of them were chosen afresh")
                return replace(solved, energy=solved.energy * factor, bound=solved.bound and solved.bound * factor)
    hint = "one may still exist: loosen a rule or add footage" if solver == "auto" else "try `--solver auto`"
    raise error(f"the `{solver}` solver found no edit that keeps every rule", help=hint)


def picks_of(windows: Windows) -> list[Pick]:
    library = windows.library
    pairs = zip(windows.source, windows.start, strict=True)
    return [Pick(library.sources[number].path, library.local(start, number)) for number, start in pairs]


def _loosening(kept: dict[int, Pick], setting: Setting) -> Iterator[dict[int, Pick]]:
    """All the kept picks; then without the neighbours of open slots, further and further; then none."""
    open_ = [index for index in range(len(setting.graph.slots)) if index not in kept]
    for reach in (0, 1, 4) if open_ else (0,):
        near = {index + step for index in open_ for step in range(-reach, reach + 1)}
        if held := {index: pick for index, pick in kept.items() if index not in near}:
            yield held
    yield {}


def _attempt(setting: Setting, solver: str, kept: dict[int, Pick]) -> Solved | None:
    problem = Problem(replace(setting, library=shortlist(setting, kept.values())), kept)
    if not any(empty_slots(problem)) and (solved := _checked(problem, SOLVERS[solver](problem))):
        return solved

    # The candidates were too few, or there is no edit. Only a look at every window can tell.
    whole = problem if problem.library is setting.library else Problem(setting, kept)
    obstacle = find_obstacle(whole)
    outcome = None if obstacle else find_witness(whole, WITNESS_STEPS + len(whole))
    if outcome and outcome.edit is not None and solver == "auto":
        picks = picks_of(outcome.edit)
        narrow = replace(setting, library=shortlist(setting, picks))
        found = [window_of(narrow, slot, pick) for slot, pick in zip(setting.graph.slots, picks, strict=True)]
        problem = Problem(narrow, kept)
        return _checked(problem, auto.solve(problem, Windows.join([window for window in found if window])))
    if not kept and (obstacle or (outcome and outcome.exhaustive)):
        raise explain_impossible(setting, obstacle or EXHAUSTED)
    return None


def _checked(problem: Problem, solution: Solution) -> Solved | None:
    if any(violations(problem.setting, solution.windows)):
        return None
    energy = energy_of(problem, solution.windows)
    proven = solution.bound is not None and solution.bound >= solution.history[-1] - 1e-6
    return Solved(problem, solution.windows, energy, energy if proven else solution.bound)
