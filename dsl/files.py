"""Recipe files, each read and parsed once."""

from pathlib import Path

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import Span, display_name, error
from cutspec.dsl.environment import Constants
from cutspec.dsl.hints import did_you_mean
from cutspec.dsl.parse import parse
from cutspec.dsl.tree import Document

DATA_SUFFIXES = (".yaml", ".yml", ".json")


class ParsedRecipe:
    """A recipe's syntax tree, and those of the files it imports. It serves any number of expansions.

    An import's path may hold a parameter, so each import is parsed when an expansion first reaches it.
    """

    def __init__(self, path: Path, text: str | None = None) -> None:
        path = path.parent.resolve() / path.name
        self.main = _parse(read_recipe(path, None) if text is None else _within_limit(text, path, None), path)
        self._documents = {path.resolve(): self.main}
        self.constants: Constants = {}
        self._imports: dict[Path, Document] = {}

    def imported(self, path: Path, span: Span) -> Document:
        """The same document for every path that leads to one file."""
        if path not in self._imports:
            text, real = read_recipe(path, span), path.resolve()
            if real not in self._documents:
                self._documents[real] = _parse(text, real)
            self._imports[path] = self._documents[real]
        return self._imports[path]


def is_data(path: Path) -> bool:
    """Whether a recipe of this name is in YAML or JSON."""
    return path.suffix.lower() in DATA_SUFFIXES


def _parse(text: str, path: Path) -> Document:
    if is_data(path):
        from cutspec.dsl.data.statements import parse_data

        return parse_data(text, path)
    return parse(text, path)


def read_recipe(path: Path, span: Span | None = None) -> str:
    """The text, with its line ends as they were saved."""
    try:
        if not path.is_file():
            others = (other.name for other in path.parent.glob("*") if other.suffix == ".cut" or is_data(other))
            hint = did_you_mean(path.name, others)
            problem = "is not a file" if path.exists() else "does not exist"
            raise error(f"the recipe {display_name(path)} {problem}", span, help=hint)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return _within_limit(file.read(limits.FILE_CHARACTERS + 1), path, span)
    except UnicodeError:
        hint = "a recipe is a text file; if this is one, save it again with the UTF-8 encoding"
        raise error(f"{display_name(path)} is not UTF-8 text", span, help=hint) from None
    except OSError as problem:
        raise error(f"cannot read {display_name(path)}: {problem.strerror}", span) from None


def _within_limit(text: str, path: Path, span: Span | None) -> str:
    if len(text) > limits.FILE_CHARACTERS:
        message = f"{display_name(path)} is longer than {limits.FILE_CHARACTERS:,} characters"
        raise error(message, span, help="split it into files, and `import` them")
    return text
