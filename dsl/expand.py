"""A parsed recipe and one set of parameters to a `Recipe`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cutspec.dsl import checks, limits, params
from cutspec.dsl.definitions import KINDS, Definitions
from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.dsl.directives import Directive, Fit, Grade, Speed
from cutspec.dsl.environment import Names
from cutspec.dsl.files import ParsedRecipe
from cutspec.dsl.flatten import Flattener, Problems, Statement
from cutspec.dsl.growth import Runaway
from cutspec.dsl.read_directives import DIRECTIVES, setting_name
from cutspec.dsl.read_formats import read_music, read_output
from cutspec.dsl.reading import SCOPE_LENGTH, Reader
from cutspec.dsl.recipe import Footage, Length, Output, Recipe, Section, Segment
from cutspec.dsl.scope import Scope
from cutspec.dsl.tree import Document, Phrase
from cutspec.dsl.values import Duration

POOL_DIRECTIVES = ("fit", "grade", "speed")


def expand(
    parsed: ParsedRecipe,
    given: Mapping[str, object],
    library: Recipe,
    *,
    unfilled: bool = False,
    folder: Path | None = None,
) -> Recipe:
    """Raises one `CutspecError` with every error found. `library` holds the built-in definitions."""
    written = {name: params.as_written(value) for name, value in given.items() if value is not None}
    problems = Problems()
    try:
        recipe = _Expansion(parsed, Names(written, parsed.constants, unfilled, folder), library, problems).run()
    except Runaway as reason:
        raise CutspecError(*problems.in_order(), *reason.diagnostics) from None
    if problems.found:
        raise CutspecError(*problems.in_order())
    return recipe


class _Expansion:
    def __init__(self, parsed: ParsedRecipe, names: Names, library: Recipe, problems: Problems) -> None:
        self.main = parsed.main
        self.names = names
        names.defined = {
            "pool": set(),
            "heuristic": set(library.heuristics),
            "syntax": set(library.syntaxes),
            "style": set(library.styles),
        }
        self.problems = problems
        self.flattener = Flattener(parsed, names, self.problems)
        self.definitions = Definitions(library)
        self.directives = Scope[Directive]()
        self.settings = Scope[tuple[str, Any]]()
        self.footage: list[Footage] = []
        self.outputs: dict[Document, list[Output]] = {}
        self.sections: list[Section] = []
        self.unsized: list[Statement] = []

    def run(self) -> Recipe:
        """The recipe without its faulty statements, whose errors are in `problems`."""
        statements = self.flattener.top()
        for statement in [each for each in statements if self.declare(each)]:
            with self.problems:
                self.top_level(statement)
        recipe = Recipe(
            path=self.main.path,
            params=self.names.given,
            footage=tuple(self.footage),
            outputs=tuple(next(reversed(self.outputs.values()), [])),
            heuristics=self.definitions.heuristics,
            syntaxes=self.definitions.syntaxes,
            styles=self.definitions.styles,
            directives=self.directives.items(),
            sections=_uniquely_named(self.sections),
            **dict(self.settings.items()),
        )
        kinds = {statement.phrase.kind for statement in statements}
        to_be_imported = self.names.unfilled and "footage" not in kinds
        may_have_music = "music" in kinds or "broken" in kinds or self.flattener.incomplete or to_be_imported
        found = [
            *checks.one_unsized(self.unsized, "section"),
            *([] if may_have_music else checks.needs_music(recipe, self.names.musical)),
            *checks.whole_recipe(recipe),
        ]
        for problem in found:
            self.problems.add(problem.diagnostics)
        return recipe

    def declare(self, statement: Statement) -> bool:
        """Note the name that a statement defines, so that earlier lines can use it. False if it cannot."""
        phrase = statement.phrase
        with self.problems:
            if phrase.kind in KINDS:
                self.definitions.declare(statement)
            elif phrase.kind == "footage" and (pool := phrase.get("NAME")):
                self.names.defined["pool"].add(pool.text)
            return True
        return False

    def top_level(self, statement: Statement) -> None:
        phrase, read, file = statement
        match phrase.kind:
            case "footage":
                self.footage.append(self.read_footage(statement))
            case "music":
                self.settings.add(statement, ("music", read.statement(read_music, phrase)), "music")
            case "length":
                length = Length(value=read.length(phrase["value"]), span=phrase.span)
                self.settings.add(statement, ("length", length), "length")
            case "seed":
                self.settings.add(statement, ("seed", read.whole(phrase["value"], "a seed", limits.SEED)), "seed")
            case "output":
                self.outputs.setdefault(file, []).append(read.statement(read_output, phrase))
            case "heuristic" | "syntax" | "style":
                self.definitions.define(statement)
            case "section":
                if file is self.main:
                    self.sections.append(self.read_section(statement))
            case _:
                self.directive(statement, self.directives, "at the top of a recipe")

    def directive(self, statement: Statement, scope: Scope[Directive], where: str) -> None:
        phrase = statement.phrase
        if phrase.kind == "broken":
            self.check_broken(statement)
            return
        if phrase.kind not in DIRECTIVES:
            raise _misplaced(statement, where)
        directive = statement.read.statement(DIRECTIVES[phrase.kind], phrase)
        scope.add(statement, directive, setting_name(phrase.kind, directive))
        if phrase.kind == "reuse":
            self.directives.drop_imported("reuse", statement)

    def check_broken(self, statement: Statement) -> None:
        """The lines in the block of a broken line may have errors of their own."""
        for inner in statement.phrase["block"].parts if statement.phrase.parts else ():
            if inner.kind in DIRECTIVES:
                with self.problems:
                    DIRECTIVES[inner.kind](statement.read, inner)

    def read_footage(self, statement: Statement) -> Footage:
        phrase, read, _ = statement
        scope = Scope[Directive]()
        for inner in self.flattener.inside(statement):
            with self.problems:
                if inner.phrase.kind not in (*POOL_DIRECTIVES, "broken"):
                    message = "a footage block holds only `fit`, `grade` and `speed`"
                    raise error(message, inner.phrase.span, help="move this line to a section, or to the top")
                self.directive(inner, scope, "")
        pool, labels = phrase.get("NAME"), phrase.option("labels")
        return Footage(
            path=read.path(phrase["value"]),
            pool=pool.text if pool else None,
            labels=read.path(labels) if labels else None,
            directives=tuple(each for each in scope.items() if isinstance(each, Fit | Grade | Speed)),
            span=phrase.span,
        )

    def read_section(self, statement: Statement) -> Section:
        phrase, read, _ = statement
        scope, segments, unsized = Scope[Directive](), [], []
        body = self.flattener.inside(statement)
        for inner in body:
            with self.problems:
                if inner.phrase.kind != "segment":
                    self.directive(inner, scope, "in a section")
                    continue
                lines = self.flattener.inside(inner)
                unsized += [] if _is_sized(inner, lines) else [inner]
                segments.append(self.read_segment(inner, lines))
        for problem in checks.one_unsized(unsized, "segment"):
            self.problems.add(problem.diagnostics)
        if not _is_sized(statement, body) and (unsized or not any(each.phrase.kind == "segment" for each in body)):
            self.unsized.append(statement)
        name = phrase.parts[0]
        return Section(
            name=read.filled(name.as_value()) if name.kind == "STRING" else name.text,
            length=read.statement(_scope_length, phrase),
            until=read.seconds(phrase.option("until")),
            directives=scope.items(),
            segments=tuple(segments),
            span=phrase.span,
        )

    def read_segment(self, statement: Statement, body: list[Statement]) -> Segment:
        scope = Scope[Directive]()
        for inner in body:
            with self.problems:
                self.directive(inner, scope, "in a segment")
        return Segment(
            length=statement.read.statement(_scope_length, statement.phrase),
            directives=scope.items(),
            span=statement.phrase.span,
        )


def _scope_length(read: Reader, phrase: Phrase) -> Duration | None:
    length = phrase.option("for")
    return read.length(length, SCOPE_LENGTH) if length else None


def _is_sized(statement: Statement, body: list[Statement]) -> bool:
    """A broken line gets the benefit of the doubt."""
    stated = statement.phrase.get("for") or statement.phrase.get("until")
    return bool(stated) or any(inner.phrase.kind in ("say", "card", "broken") for inner in body)


def _misplaced(statement: Statement, where: str) -> CutspecError:
    kind, span = statement.phrase.kind, statement.phrase.span
    if kind in ("param", "template", "import"):
        return error(
            f"`{kind}` cannot stand inside a section or a template", span, help="move it to the top of the file"
        )
    hints = {
        "segment": "put it directly inside a section",
        "section": "close the block above with `}`, or write `segment` for a part of a section",
        "length": "write `for` after the section's name: section intro for 4 bars { ... }",
        "heuristic": "define it at the top, and write `heuristic NAME` here",
    }
    what = "a heuristic's definition" if kind == "heuristic" else f"`{kind}`"
    return error(f"{what} cannot stand {where}", span, help=hints.get(kind, "move it to the top of the recipe"))


def _uniquely_named(sections: list[Section]) -> tuple[Section, ...]:
    """The second `intro` becomes `intro 2`."""
    taken, uses = {section.name for section in sections}, Counter[str]()
    renamed = []
    for section in sections:
        name = base = section.name
        uses[base] += 1
        while uses[base] > 1 and (name := f"{base} {uses[base]}") in taken:
            uses[base] += 1
        taken.add(name)
        renamed.append(section if name == base else section.model_copy(update={"name": name}))
    return tuple(renamed)
