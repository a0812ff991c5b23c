"""How closely an edit takes on a reference's style: python -m benchmarks.styles CORPUS

The same library and solver are used three ways: with no style; with ESA's energy, which sums the reference's
frequencies as a score matrix; and with `follow STYLE`, which matches them. The reference is left out of the library.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from benchmarks.recipes import setting_for
from cutspec.dsl.recipe import Style
from cutspec.dsl.values import CLASSES
from cutspec.runtime.library.styles import frequencies, learn
from cutspec.runtime.solve.solver import solve

REFERENCES = "bbb_full.mp4", "sintel_trailer.mp4", "tos_first100s.mp4", "skvideo_bikes.mp4"
SHOTS = 41


def as_syntaxes(style: Style) -> str:
    text = ""
    for name, classes in CLASSES.items():
        rows = [
            f"{label} {' '.join(f'{cell:.5f}' for cell in row)}"
            for label, row in zip(classes, getattr(style, name), strict=True)
        ]
        text += "\n".join(
            [f"syntax summed_{name} on {name} {{", " ".join(classes), *rows, "}", f"follow summed_{name}\n"]
        )
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.absolute()
    methods = "no style", "ESA's sum, flat", "follow, flat", "follow, balanced"
    table: list[list[object]] = [["reference", *methods]]
    for name in REFERENCES:
        reference = corpus / "footage/edited" / name
        style, follow = learn(reference), f'style s = reference "{reference}"\nfollow s\n'
        table.append([Path(name).stem])
        for body in ("", "heuristic flat\n" + as_syntaxes(style), "heuristic flat\n" + follow, follow):
            body += f'ban "{reference}"\nsection all for {SHOTS} shots {{ pace 2 beats }}'
            edit = solve(setting_for(corpus, "openmsx_harp_harmony.ogg", body)).windows
            errors = (np.mean((frequencies(edit.label(kind), kind) - getattr(style, kind)) ** 2) for kind in CLASSES)
            table[-1].append(" / ".join(f"{1000 * error:.2f}" for error in errors))
    print("Mean squared error of the size / motion matrix, in thousandths")
    print_table(table)


if __name__ == "__main__":
    main()
