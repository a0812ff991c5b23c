"""Recipes over the corpus, compiled in memory."""

from pathlib import Path

from cutspec.dsl.load import load_recipe
from cutspec.runtime.edit.preparing import library_for, prepare
from cutspec.runtime.library.library import Library
from cutspec.runtime.solve.setting import Setting

_libraries: dict[Path, Library] = {}


def recipe_text(corpus: Path, song: str, body: str, footage: Path | None = None) -> str:
    footage = footage or corpus / "footage"
    return f'footage "{footage}"\nmusic "{corpus / "music" / song}" loop\noutput 1280x720 24fps\n{body}\n'


def sections(queries: list[str], shots: int, pace: str = "2 2 1 1 2 beats") -> str:
    return "".join(f'section s{n} for {shots} shots {{ show "{q}"; pace {pace} }}\n' for n, q in enumerate(queries))


def setting_for(corpus: Path, song: str, body: str) -> Setting:
    recipe = load_recipe(corpus / "benchmark.cut", text=recipe_text(corpus, song, body))
    if corpus not in _libraries:
        _libraries[corpus] = library_for(recipe)
    return prepare(recipe, _libraries[corpus]).setting
