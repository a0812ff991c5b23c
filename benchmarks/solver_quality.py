"""`auto` against DIRECT's beam on 96 slots over the corpus: python -m benchmarks.solver_quality CORPUS

The bound is taken over a wider set than `auto` ever holds: each slot's 400 best windows by their own energy, plus
all of `auto`'s last candidates, plus every beam's picks.
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_table
from benchmarks.recipes import sections, setting_for
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve import auto, direct
from cutspec.runtime.solve.candidates import best
from cutspec.runtime.solve.measures import measures
from cutspec.runtime.solve.prices import Market, lower_bound
from cutspec.runtime.solve.problem import Problem, Solution
from cutspec.runtime.solve.table import Table
from cutspec.runtime.solve.terms.energy import correspondence
from cutspec.runtime.solve.verify import energy_of, violations

WIDE = 400
NATURE = ["a forest", "an animal", "a person", "a cartoon rabbit", "a city", "a small furry animal", "sport", "the sky"]
STORY = ["a meadow", "a face", "people outdoors", "trees", "an animal running", "a fight", "hands", "something flying"]
CASES = [
    ("fof_sectoid_feelings.flac", NATURE, "never", "balanced"),
    ("openmsx_harp_harmony.ogg", STORY, "never", "hybrid"),
    ("singularity_coherence.ogg", NATURE, "never", "motion"),
    ("librosa_vibe_ace.ogg", STORY, "apart", "balanced"),
    ("openmsx_keep_on_rolling.ogg", NATURE, "apart", "hybrid"),
    ("fof_sectoid_metal_madness.flac", STORY, "apart", "motion"),
]
SOLVERS = {
    "beam 10, no trimming": lambda problem: direct.solve(problem, trim=False),
    **{f"beam {width}": lambda problem, width=width: direct.solve(problem, width=width) for width in (1, 3, 5, 10)},
    "auto": auto.solve,
}
FIGURES = "m1", "m2", "m3", "m4", "m6", "flow at cut"


def wide_bound(problem: Problem, solutions: list[Solution]) -> float:
    candidates = []
    for index, domain in enumerate(problem.domains):
        likely = domain[best(problem.slot_energy(index, domain), domain.shot + domain.start // 2, WIDE, 4)]
        known = [solution.windows[[index]] for solution in solutions]
        known += [solution.candidates[index] for solution in solutions if solution.candidates]
        candidates.append(domain[np.isin(domain.first, Windows.join([likely, *known]).first)])
    table = Table(problem, candidates)
    market, bounds = Market(table, np.zeros(len(table.costs))), []
    for temperature in (3, 1, 0.5, 0.25, 0.15, 0.1, 0.07, 0.05, 0.035):
        market.settle(temperature, 15 if temperature > 0.2 else 30)
        bounds.append(lower_bound(table, market.prices))
    return max(bounds)


def figures(problem: Problem, edit: Windows) -> dict[str, float]:
    each = [measures(problem.setting, edit, index) for index in range(len(edit))]
    found = {name: float(np.mean([shot[name] for shot in each if name in shot])) for name in each[-1]}
    found["m6"] = correspondence(*(np.array([shot[name] for shot in each]) for name in ("movement", "loudness"))) or 0
    return {name: value * (100 if name[1].isdigit() else 1) for name, value in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.absolute()
    threadpool_limits(1)
    results: dict[str, list[dict[str, float]]] = {name: [] for name in SOLVERS}
    cases: list[list[object]] = [
        ["song", "reuse", "heuristic", "beam 10", "auto", "bound", "closed", "m3, beam 10", "m3, auto"]
    ]
    for song, queries, reuse, heuristic in CASES:
        setting = setting_for(corpus, song, f"reuse {reuse}\nheuristic {heuristic}\n" + sections(queries, 12))
        solutions = []
        for name, solver in SOLVERS.items():
            solutions.append(solver(problem := Problem(setting)))
            edit = solutions[-1].windows
            assert not any(violations(setting, edit)), name
            results[name].append(figures(problem, edit) | {"energy": energy_of(problem, edit)})
        bound, ours, theirs = wide_bound(problem, solutions), results["auto"][-1], results["beam 10"][-1]
        for rows in results.values():
            rows[-1]["closed"] = (rows[-1]["energy"] - ours["energy"]) / (rows[-1]["energy"] - bound)
        energies = (f"{energy:.1f}" for energy in (theirs["energy"], ours["energy"], bound))
        closed, m3 = f"{theirs['closed']:.0%}", (f"{row['m3']:.1f}" for row in (theirs, ours))
        cases.append([Path(song).stem, reuse, heuristic, *energies, closed, *m3])
    print_table(cases)

    mean = {name: {key: np.mean([row[key] for row in rows]) for key in rows[0]} for name, rows in results.items()}
    table: list[list[object]] = [
        ["solver", *FIGURES, "distance to the bound closed by auto", "m3 shortfall cut by auto"]
    ]
    for name, row in mean.items():
        gains = row["closed"], 1 - (100 - mean["auto"]["m3"]) / (100 - row["m3"])
        table.append(
            [name, *(f"{row[key]:.2f}" for key in FIGURES), *("" if name == "auto" else f"{g:.0%}" for g in gains)]
        )
    print_table(table)


if __name__ == "__main__":
    main()
