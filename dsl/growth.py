"""Templates multiply, so an expansion is measured as it goes, and stopped at the limits."""

from dataclasses import dataclass

from cutspec.dsl import limits
from cutspec.dsl.diagnostics import CutspecError, Span, error


class Runaway(CutspecError):
    """A limit is passed, so nothing more is worked out."""


def runaway(message: str, span: Span | None = None, *, help: str = "") -> Runaway:
    """As `error`, for one that ends the expansion."""
    return Runaway(*error(message, span, help=help).diagnostics)


@dataclass
class Growth:
    """How large a recipe has become while it is expanded."""

    statements: int = 0
    values: int = 0
    characters: int = 0

    def add(self, span: Span, *, statements: int = 0, values: int = 0, characters: int = 0) -> None:
        self.statements += statements
        self.values += values
        self.characters += characters
        for count, most, what in (
            (self.statements, limits.STATEMENTS, "statements"),
            (self.values, limits.VALUES, "values"),
            (self.characters, limits.CHARACTERS, "characters"),
        ):
            if count > most:
                message = f"this recipe expands to more than {most:,} {what}"
                raise runaway(message, span, help="look for templates that multiply")
