"""What the rows of one run share: the loaded library within a process, and identical solves between all of them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from cutspec.dsl.directives import Fit, Image, Pin, Say, Speed, Title
from cutspec.dsl.recipe import Recipe
from cutspec.dsl.values import Frozen
from cutspec.runtime.batch.variants import choose_apart, stretches_of
from cutspec.runtime.edit.inputs import directives_of
from cutspec.runtime.edit.lock import Lock
from cutspec.runtime.edit.preparing import library_for
from cutspec.runtime.edit.solving import Choice, choose_shots, solve_recipe
from cutspec.runtime.edit.timeline import Timeline
from cutspec.runtime.files import digest, write_text
from cutspec.runtime.library.finding import find
from cutspec.runtime.library.library import Library
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.solve.domains import window_of
from cutspec.runtime.solve.pick import Pick
from cutspec.runtime.solve.setting import Setting
from cutspec.runtime.solve.solver import picks_of

LIBRARIES = 3
SOLVES_A_LIBRARY = 20
"""A library remembers something of each new question, so after this many it starts again from its sources."""


class Answer(Frozen):
    """A solve's result, as it is stored for the other processes."""

    picks: tuple[tuple[int, Fraction], ...]
    """Each slot's source, by its number in the library, and its in-point."""
    energy: float
    bound: float | None


class Shared:
    """One process's share in a batch. `folder` lasts for that batch, and all its processes can reach it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._libraries: dict[str, Library] = {}
        self._solves = 0
        self._files = lru_cache(maxsize=LIBRARIES)(lambda path: frozenset(find(path)))

    def solve(self, recipe: Recipe, old: Lock | None, solver: str, earlier: Sequence[Timeline]) -> Lock:
        """As `solve_recipe`, but no question is solved twice. `earlier` are the variants to stay apart from."""
        library = self._library(recipe)

        def choose(setting: Setting, solver: str, kept: Mapping[int, Pick]) -> Choice:
            others = [stretches_of(timeline, library) for timeline in earlier]
            file = self.folder / digest(_question(recipe, setting), solver, kept, [each.tolist() for each in others])
            with FileLock(file.with_suffix(".busy")):
                if not file.exists():
                    self._solves += 1
                    found = choose_apart(setting, kept, others, lambda asked, held: choose_shots(asked, solver, held))
                    starts = (pick.source_in for pick in picks_of(found.windows))
                    picks = tuple(zip(found.windows.source.tolist(), starts, strict=True))
                    write_text(file, Answer(picks=picks, energy=found.energy, bound=found.bound).model_dump_json())
            answer = Answer.model_validate_json(file.read_bytes())
            windows = [
                window_of(setting, slot, Pick(library.sources[number].path, source_in))
                for slot, (number, source_in) in zip(setting.graph.slots, answer.picks, strict=True)
            ]
            return Choice(Windows.join([window for window in windows if window]), answer.energy, answer.bound)

        return solve_recipe(recipe, old, solver, library=library, choose=choose)

    def _library(self, recipe: Recipe) -> Library:
        """The recipe's library. The few that were used last stay loaded."""
        if self._solves >= SOLVES_A_LIBRARY:
            self._libraries, self._solves = {key: Library(old.sources) for key, old in self._libraries.items()}, 0
        named = [rule for rule in directives_of(recipe) if isinstance(rule, Pin | Image)]
        files = [
            (type(rule), rule.source)
            for rule in named
            if isinstance(rule, Pin) or any(rule.source in self._files(footage.path) for footage in recipe.footage)
        ]
        key = digest(recipe.footage, files)
        self._libraries[key] = self._libraries.pop(key) if key in self._libraries else library_for(recipe)
        if len(self._libraries) > LIBRARIES:
            del self._libraries[next(iter(self._libraries))]
        return self._libraries[key]


def _question(recipe: Recipe, setting: Setting) -> object:
    """All that a solve depends on. Words and logos count only through the slots that they shape."""
    graph = setting.graph
    return (
        [source.path for source in setting.library.sources],
        (recipe.footage, recipe.music, recipe.heuristics, recipe.syntaxes, recipe.styles, setting.aspect),
        [rule for rule in directives_of(recipe) if not isinstance(rule, Title | Image | Say)],
        [[each for each in vars(slot).values() if each is not slot.scope] for slot in graph.slots],
        [(slot.scope.setting(Speed), slot.scope.setting(Fit)) for slot in graph.slots],
        [(over.rule, over.slots) for over in graph.orders],
        [(over.rule, over.slots) for over in graph.includes],
        [(over.rule, over.slots) for over, _ in (*graph.syntaxes, *graph.styles)],
        (graph.fps, graph.frames, graph.reuse, graph.seed),
    )
