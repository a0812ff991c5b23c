"""How long `cutspec check` takes as a whole process, and how long one expansion of a template takes.

python -m benchmarks.check

It uses the sample project and the examples, so it needs no corpus.
"""

import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import run_python
from cutspec.dsl.load import expand_recipe, parse_recipe

RECIPES = Path(__file__).parents[1] / "recipes"
RUNS = 7
ROWS = 2000


def expansion_seconds() -> float:
    parsed = parse_recipe(RECIPES / "examples/ads.cut")
    rows = [{"product": f"kettle {row}", "clips": f"clips/{row}", "price": f"${row}"} for row in range(1 + ROWS)]
    expand_recipe(parsed, rows.pop())
    started = time.process_time()
    for row in rows:
        expand_recipe(parsed, row)
    return (time.process_time() - started) / ROWS


def main() -> None:
    commands = {
        "importing the libraries alone": ["-c", "import av, lark, typer; from pydantic import BaseModel"],
        "cutspec check sample.cut": ["-m", "cutspec", "check", str(RECIPES / "sample/sample.cut")],
    }
    rounds = [[run_python(*each) for each in commands.values()] for _ in range(1 + RUNS)]
    # The first round only compiles the bytecode, as installing a wheel does.
    runs = zip(commands, zip(*rounds[1:], strict=True), strict=True)
    times = {name: (median(cost.wall for cost in costs), median(cost.cpu for cost in costs)) for name, costs in runs}
    floor = next(iter(times.values()))[1]
    for name, (wall, cpu) in times.items():
        print(f"{name}: {wall:.3f} s, {cpu:.3f} CPU s ({cpu / floor:.2f} times the libraries)")
    print(f"one expansion of ads.cut: {1000 * expansion_seconds():.3f} CPU ms")


if __name__ == "__main__":
    main()
