"""A recipe as a batch sees it: parsed once, with the types of its parameters."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cutspec.dsl.diagnostics import CutspecError
from cutspec.dsl.environment import Names
from cutspec.dsl.flatten import Flattener, Problems
from cutspec.dsl.literals import PLACEHOLDER, unquote
from cutspec.dsl.load import expand_recipe, parse_recipe
from cutspec.dsl.recipe import Output, Recipe
from cutspec.dsl.tree import Document, Phrase


class Parameter(NamedTuple):
    """A `param` statement."""

    kind: str
    """A choice is `text`."""
    default: str | None
    """As written."""


class Template:
    """A recipe without its values. A relative path among those starts from `folder`."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.parsed, self.folder = parse_recipe(path), folder
        self.path = self.parsed.main.path
        self._phrases: dict[Document, list[Phrase]] = {}

    def expand(self, values: Mapping[str, str]) -> Recipe:
        """The recipe with these values."""
        return expand_recipe(self.parsed, values, folder=self.folder)

    def parameters(self, values: Mapping[str, str]) -> dict[str, Parameter]:
        """Those of every file that these values lead to, whichever way the conditions in it go."""
        if self._imports_vary:
            return self._declared(self._files(values))
        return self._fixed

    def names_in(self, output: Output) -> set[str]:
        """The parameters that an output's path is written with."""
        phrases = (phrase for phrases in self._phrases.values() for phrase in phrases)
        written = next((phrase for phrase in phrases if phrase.kind == "output" and phrase.span == output.span), None)
        tokens = list(written.walk()) if written else []
        words = {token.text for token in tokens if token.kind == "NAME"}
        names = {match[1] for token in tokens for match in PLACEHOLDER.finditer(token.text) if match[1]}
        return names | {name for name, found in self._fixed.items() if name in words and found.kind == "path"}

    @cached_property
    def _fixed(self) -> dict[str, Parameter]:
        """The parameters that there are whatever the values."""
        return self._declared(self._files({}))

    @cached_property
    def _imports_vary(self) -> bool:
        """Whether values can decide which files are imported."""
        return any(
            phrase not in file.statements or any(part.kind == "NAME" or "{" in part.text for part in phrase.walk())
            for file in self._files({})
            for phrase in self._phrases[file]
            if phrase.kind == "import"
        )

    def _files(self, values: Mapping[str, str]) -> list[Document]:
        """The files that these values lead to, as far as the recipe can be followed with them."""
        flattener = Flattener(self.parsed, Names(dict(values), self.parsed.constants, folder=self.folder), Problems())
        with suppress(CutspecError):
            flattener.top()
        for file in flattener.files:
            if file not in self._phrases:
                phrases = (phrase for statement in file.statements for phrase in statement.walk())
                self._phrases[file] = [each for each in phrases if each.kind in ("param", "import", "output")]
        return flattener.files

    def _declared(self, files: list[Document]) -> dict[str, Parameter]:
        found: dict[str, Parameter] = {}
        for phrase in (phrase for file in files for phrase in self._phrases[file] if phrase.kind == "param"):
            declaration = phrase["declaration"]
            default = declaration.get("value")
            written = default.parts[0].text if default else None
            text = unquote(written) if written and written.startswith('"') else written
            found.setdefault(declaration["NAME"].text, Parameter(declaration["type"].word or "text", text))
        return found


def located(text: str, folder: Path) -> str:
    """A path as it was given, made absolute."""
    return os.path.normpath(os.path.join(folder, os.path.expanduser(text.replace("\\", "/"))))  # noqa: PTH111, PTH118
