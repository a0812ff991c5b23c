"""ESA's ablation, for every solver against brute force: python -m benchmarks.esa_ablation [--curves FILE.png]

Each case is a few clips with random sizes and motions, to be put in a row under half of Table 1 plus half of Table 2.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_table
from cutspec.dsl.load import standard_library
from cutspec.dsl.values import MOTIONS, SIZES
from cutspec.runtime.solve.problem import Problem
from cutspec.runtime.solve.solver import SOLVERS
from tests.synthetic import setting_of, source

SHAPES = [(clips, slots) for clips in range(5, 11) for slots in range(3, 8) if slots <= clips]
GROUPS = {
    "5 choose 3, every size": [(5, 3, True)] * 60,
    "5 choose 3, random": [(5, 3, False)] * 200,
    "5 to 10 choose 3 to 7": [(*SHAPES[number % len(SHAPES)], False) for number in range(240)],
}
PUBLISHED = {
    "esa-beam": "100, 94.17",
    "genetic": "99.5, 93.75",
    "langevin-beam": "100, 98.75",
    "langevin-genetic": "100, 100",
    "langevin": "81.5, 55",
}
STEPS = 40


@cache
def every_order(clips: int, slots: int) -> np.ndarray:
    return np.array(list(permutations(range(clips), slots)), np.int8)


def run_case(seed: int, case: tuple[int, int, bool]) -> dict[str, tuple[bool, list[bool]]]:
    """For each solver: whether it found the optimum, and whether it had after each iteration."""
    threadpool_limits(1)
    (clips, slots, every_size), random = case, np.random.default_rng(seed)
    sizes = random.permutation(5) if every_size else random.integers(5, size=clips)
    motions = random.integers(7, size=clips)
    tables = standard_library().syntaxes
    score = (
        np.array(tables["esa_size"].cells)[sizes][:, sizes] + np.array(tables["esa_motion"].cells)[motions][:, motions]
    )
    orders = every_order(clips, slots)
    optimum = score[orders[:, :-1], orders[:, 1:]].sum(axis=1).max() / 2

    sources = [source(f"{n}.mp4", [1], random, size=SIZES[sizes[n]], motion=MOTIONS[motions[n]]) for n in range(clips)]
    recipe = f"seed {seed}; length {slots}s; pace 1s; reuse never; heuristic flat"
    problem = Problem(setting_of(f"{recipe}; follow esa_size weight 0.5; follow esa_motion weight 0.5", sources))
    results = {}
    for name, solver in SOLVERS.items():
        solution = solver(problem)
        order = solution.windows.source
        found = len(set(order)) == slots and score[order[:-1], order[1:]].sum() / 2 > optimum - 1e-6
        history = [*solution.history, *[solution.history[-1]] * STEPS][:STEPS]
        results[name] = bool(found), [energy < 1e-6 - optimum for energy in history]
    return results


def draw(results: list[dict[str, tuple[bool, list[bool]]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name in SOLVERS:
        share = 100 * np.mean([result[name][1] for result in results], axis=0)
        axes.plot(np.arange(1, STEPS + 1), share, label=name, linewidth=2.5 if name == "auto" else 1.3)
    axes.set(xlabel="iteration (for langevin, tens of steps)", ylabel="cases at the optimum, %", ylim=(0, 102))
    axes.legend(loc="lower right", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--curves", type=Path, help="draw the convergence of the last group here")
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        groups = [
            list(pool.map(run_case, range(1000 * number, 1000 * number + len(cases)), cases, chunksize=10))
            for number, cases in enumerate(GROUPS.values())
        ]
    table: list[list[object]] = [["solver", *GROUPS, "published, for the last two"]]
    for name in SOLVERS:
        shares = (f"{100 * np.mean([result[name][0] for result in results]):.4g}" for results in groups)
        table.append([f"`{name}`", *shares, PUBLISHED.get(name, "")])
    print_table(table)
    if arguments.curves:
        draw(groups[-1], arguments.curves)


if __name__ == "__main__":
    main()
