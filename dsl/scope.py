"""What one scope has been told: the top of a recipe, a section, a segment or a pool."""

from typing import Generic, TypeVar

from cutspec.dsl.flatten import Statement
from cutspec.dsl.hints import clash

Item = TypeVar("Item")

HINTS = {
    "show": 'join alternatives with `or`: show "a dog" or "an animal"',
    "from": "list the pools on one line: from drone, phone",
    "music": "an edit has one piece of music",
}


class Scope(Generic[Item]):
    """Items in order. Files are added weakest first, so a later file's setting replaces an earlier one's."""

    def __init__(self) -> None:
        self._items: dict[object, tuple[Statement, Item]] = {}

    def add(self, statement: Statement, item: Item, setting: str | None) -> None:
        """An item with no `setting` adds up. One file may give a setting only once."""
        if setting in self._items:
            old = self._items[setting][0]
            if old.file is statement.file:
                hint = HINTS.get(setting or "", "keep one of them")
                raise clash(f"`{setting}` is given twice in one scope", old.phrase.span, statement.phrase.span, hint)
        self._items[setting or object()] = (statement, item)

    def drop_imported(self, setting: str, importer: Statement) -> None:
        """Forget a setting that came from another file than the importer's."""
        if setting in self._items and self._items[setting][0].file is not importer.file:
            del self._items[setting]

    def items(self) -> tuple[Item, ...]:
        return tuple(item for _, item in self._items.values())
