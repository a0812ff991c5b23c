"""Mistakes that show only when a recipe's statements are seen together."""

from collections.abc import Iterator
from itertools import pairwise

from cutspec.dsl.diagnostics import CutspecError, Span, error
from cutspec.dsl.directives import Reuse
from cutspec.dsl.flatten import Statement
from cutspec.dsl.hints import clash
from cutspec.dsl.recipe import Recipe, Section, Segment


def one_unsized(unsized: list[Statement], what: str) -> Iterator[CutspecError]:
    """Only one section, or one segment of a section, may take what is left."""
    for other in unsized[1:]:
        hint = f"give this one a length, such as `for 8s`; one {what} may take what is left"
        yield clash(f"more than one {what} has no length", unsized[0].phrase.span, other.phrase.span, hint)


def needs_music(recipe: Recipe, musical: list[Span]) -> Iterator[CutspecError]:
    """For a recipe that has none. One missing line is one error, however many beats are counted."""
    if musical:
        first = min(musical, key=lambda span: (span.file, span.line, -span.column))
        yield error("beats and bars need music", first, help='add `music "song.mp3"`, or write this in seconds')
    for section in recipe.sections:
        if section.until is not None:
            hint = 'add `music "song.mp3"`, or write a length with `for`'
            yield error("`until` is a time in the music, and there is none", section.span, help=hint)


def whole_recipe(recipe: Recipe) -> Iterator[CutspecError]:
    """Statements in different scopes that contradict each other."""
    yield from _one_reuse(recipe)
    yield from _until_in_order(recipe)
    yield from _distinct_outputs(recipe)


def _one_reuse(recipe: Recipe) -> Iterator[CutspecError]:
    segments = (segment for section in recipe.sections for segment in section.segments)
    scopes: list[Recipe | Section | Segment] = [recipe, *recipe.sections, *segments]
    rules = [each for scope in scopes for each in scope.directives if type(each) is Reuse]
    for other in rules[1:]:
        if other.mode != rules[0].mode:
            message = f"`reuse {other.mode}` disagrees with `reuse {rules[0].mode}`"
            yield clash(message, rules[0].span, other.span, "`reuse` holds for the whole edit: say it once")


def _until_in_order(recipe: Recipe) -> Iterator[CutspecError]:
    ends = [(section.until, section.span) for section in recipe.sections if section.until is not None]
    if recipe.music:
        ends.insert(0, (recipe.music.start, recipe.music.span))
    for (before, first), (after, second) in pairwise(ends):
        if after <= before:
            message = f"this section ends at {float(after):g}s of the song, but starts at {float(before):g}s or later"
            yield clash(message, first, second, "`until` counts from the start of the song")


def _distinct_outputs(recipe: Recipe) -> Iterator[CutspecError]:
    default = recipe.path.with_suffix(".mp4") if len(recipe.outputs) > 1 else None
    seen: dict[object, int] = {}
    for number, output in enumerate(recipe.outputs):
        first = seen.setdefault(output.path or default, number)
        if first != number:
            message = "two outputs would write the same file"
            yield clash(message, recipe.outputs[first].span, output.span, "give each its own name")
