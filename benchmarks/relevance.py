"""How many picks show what `show` asks for, under each heuristic: python -m benchmarks.relevance CORPUS

data/subjects.tsv says where each query's subject is (model-labelled). Each has at least two takes, and
several times the seconds that its slots need. Thresholds were set on its "tune" rows only.
"""

import argparse
import csv
from pathlib import Path

from benchmarks.measuring import print_table
from benchmarks.recipes import sections, setting_for
from cutspec.runtime.solve.solver import picks_of, solve

HEURISTICS = "balanced", "semantic", "motion", "composition", "hybrid"
SHOTS = 6


def shows(places: str, source: Path, moment: float) -> bool:
    for place in places.split():
        name, _, times = place.partition("@")
        start, end = map(float, times.split("-")) if times else (0, float("inf"))
        if name == source.stem and start <= moment < end:
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--use", nargs="+", default=["tune", "test"])
    arguments = parser.parse_args()
    with (Path(__file__).parent / "data/subjects.tsv").open() as file:
        subjects = list(csv.DictReader(file, delimiter="\t"))
    table: list[list[object]] = [["queries", *HEURISTICS]]
    for use in arguments.use:
        rows = [row for row in subjects if row["use"] == use]
        table.append([f"{use} ({len(rows) * SHOTS} picks)"])
        for heuristic in HEURISTICS:
            body = f"heuristic {heuristic}\n" + sections([row["query"] for row in rows], SHOTS, "2 beats")
            solved = solve(setting_for(arguments.corpus.absolute(), "openmsx_harp_harmony.ogg", body))
            hits = 0
            for index, pick in enumerate(picks_of(solved.windows)):
                row = rows[index // SHOTS]
                hits += (hit := shows(row["shown_in"], pick.source, float(pick.source_in) + 0.4))
                if not hit:
                    print(f'{heuristic}: "{row["query"]}" got {pick.source.name} at {float(pick.source_in):.1f} s')
            table[-1].append(f"{hits / len(solved.windows):.0%}")
    print_table(table)


if __name__ == "__main__":
    main()
