"""Pins, bans and logs, written into a recipe as a person would write them."""

import json
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from cutspec.compiler.graph import Slot
from cutspec.compiler.slots import ranges
from cutspec.dsl.diagnostics import error
from cutspec.dsl.directives import Pin
from cutspec.dsl.files import is_data
from cutspec.dsl.quoting import path_literal
from cutspec.dsl.recipe import Footage
from cutspec.dsl.tree import Phrase
from cutspec.runtime.edit.plain import relative
from cutspec.runtime.review.recipe_text import RecipeText

SETTINGS = "footage", "music", "length", "output", "seed", "import"
"""The first ban goes under the last of these."""


def decimal(seconds: Fraction | float, digits: int) -> str:
    """With at most so many decimals, and no zeros at the end."""
    return f"{float(seconds):.{digits}f}".rstrip("0").removesuffix(".")


class Amender:
    """Holds a recipe's text through some amendments, each of which returns the statement that it wrote or removed.

    Spans are those of the text as it was given, so only the first amendment may be about a slot or a statement.
    """

    def __init__(self, path: Path, text: str) -> None:
        self.path, self.text = path, text

    def pin(self, slots: Sequence[Slot], index: int, source: Path, source_in: Fraction | None) -> str:
        """In place of the slot's pin, or else in the innermost scope that this file writes out for itself.

        The in-point is written to the microsecond, as the lock has it.
        """
        slot, times = slots[index], {} if source_in is None else {"from": f"{decimal(source_in, 6)}s"}
        positions = {scope: index - ranges(slots)[scope].start + 1 for scope in reversed(slot.scope.lineage)}
        entry = {"position": positions[slot.scope], "path": self._relative(source), **times}
        recipe, what = self._open(_advice(slot.scope.title, "pin", entry)), self._spelled(source, times)
        if slot.pin:
            old = _own_pin(recipe, slot.pin)
            statement = f"pin {recipe.written(old['position'])} {what}"
            self.text = recipe.replace(old, statement)
            return statement
        for scope, position in positions.items():
            if scope.parent and (phrase := recipe.find(scope.span)):
                statement = f"pin {position} {what}"
                self.text = recipe.add_inside(phrase["block"], statement)
                return statement
        statement = f"pin {index + 1} {what}"
        self.text = recipe.add_on_top(statement, ("pin",))
        return statement

    def unpin(self, pin: Pin) -> str:
        """Remove a pin that this file writes out."""
        recipe = self._open("remove this shot's `pin` in your editor")
        old = _own_pin(recipe, pin)
        self.text = recipe.remove(old)
        return recipe.written(old)

    def ban(self, source: Path, stretch: tuple[float, float] | None) -> str:
        """For the whole edit."""
        times = {"from": f"{decimal(stretch[0], 3)}s", "to": f"{decimal(stretch[1], 3)}s"} if stretch else {}
        recipe = self._open(_advice("the top level", "ban", {"path": self._relative(source), **times}))
        statement = f"ban {self._spelled(source, times)}"
        self.text = recipe.add_on_top(statement, ("ban",), SETTINGS)
        return statement

    def add_labels(self, footage: Footage, log: Path) -> str:
        """Name a labels file in a `footage` statement."""
        recipe = self._open(_advice("the footage", "labels", self._relative(log)) + ", and make that file")
        words = f"labels {self._spelled(log, {})}"
        if not (phrase := recipe.find(footage.span)):
            message = "this footage has no labels file, and it comes from an import or a template"
            raise error(message, footage.span, help=f"add `{words}` to it in your editor")
        self.text = recipe.extend(phrase["value"], f" {words}")
        return words

    def _open(self, advice: str) -> RecipeText:
        """A YAML or JSON recipe is refused, with `advice` on making the change by hand."""
        if is_data(self.path):
            raise error(f'only .cut recipes are changed from here, and this is "{self.path.name}"', help=advice)
        return RecipeText(self.path, self.text)

    def _relative(self, path: Path) -> str:
        """As YAML or JSON would name it, where a leading `~` means the home folder too."""
        name = relative(path, self.path.parent)
        return f"./{name}" if name.startswith("~") else name

    def _spelled(self, path: Path, times: dict[str, str]) -> str:
        return " ".join([path_literal(self._relative(path)), *(f"{word} {time}" for word, time in times.items())])


def _advice(place: str, key: str, value: object) -> str:
    """In JSON, which is YAML too."""
    return f'in your editor, add `"{key}": {json.dumps(value, ensure_ascii=False)}` to {place}'


def _own_pin(recipe: RecipeText, pin: Pin) -> Phrase:
    if not (phrase := recipe.find(pin.span)):
        message = "this shot is pinned by an import or a template, which other shots may share"
        raise error(message, pin.span, help="change that line in your editor")
    return phrase
