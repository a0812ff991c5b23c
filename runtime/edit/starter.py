"""First recipes: one for the media in a folder, and the sample project."""

import shutil
from importlib.resources import as_file, files
from pathlib import Path

from cutspec.dsl.diagnostics import error
from cutspec.dsl.quoting import path_literal
from cutspec.runtime.files import atomic, write_text
from cutspec.runtime.library.finding import MUSIC, find

NAME = "edit.cut"
ADVICE = """
# That is enough for `cutspec render {name}`. To direct the edit, add lines like these:
#
# length 30s
# section opening for 8s {{
#   show "a wide landscape"
#   pace {pace}
# }}
# section action {{
#   show "people moving"
#   heuristic motion
# }}
"""


def write_starter(folder: Path) -> Path:
    """A recipe that names the folder's footage and its largest song, with the next few songs as comments."""
    recipe = folder / NAME
    if recipe.exists():
        raise error(f'"{recipe}" exists already', help="it was left as it is")
    footage = find(folder) if folder.is_dir() else []
    if not footage:
        raise error(f'"{folder}" holds no videos or photos', help="put some there, or try `cutspec init --sample`")
    tops = {path.relative_to(folder).parts[0] + "/" if path.parent != folder else "./" for path in footage}
    lines = [f"footage {path_literal(top)}" for top in (["./"] if "./" in tops else sorted(tops))]
    songs = sorted(find(folder, MUSIC), key=lambda song: -song.stat().st_size)
    for number, song in enumerate(songs[:5]):
        lines.append(f"{'# ' if number else ''}music {path_literal(song.relative_to(folder).as_posix())}")
    write_text(recipe, "\n".join(lines) + "\n" + ADVICE.format(name=NAME, pace="4 beats" if songs else "2s"))
    return recipe


def copy_sample(folder: Path) -> Path:
    """Returns the sample's recipe. Files that are there already are left as they are."""
    with as_file(files("cutspec.recipes") / "sample") as sample:
        for source in sorted(sample.rglob("*.*")):
            if not (copy := folder / source.relative_to(sample)).exists():
                with atomic(copy) as draft:
                    shutil.copyfile(source, draft)
    return folder / "sample.cut"
