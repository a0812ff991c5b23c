"""From a recipe and a table to the list of videos, or to every error that shows without analysis."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Label, Span, error, labelled
from cutspec.dsl.directives import Avoid, Image, Say, Show, Title
from cutspec.dsl.params import BATCH_NAMES
from cutspec.dsl.recipe import Recipe
from cutspec.runtime.batch.locks import batch_lock
from cutspec.runtime.batch.outputs import paths_of, refuse_escape, refuse_unwritable, renamed, row_names, same_file_key
from cutspec.runtime.batch.rows import Table
from cutspec.runtime.batch.table.limits import check_videos
from cutspec.runtime.batch.template import Template, located
from cutspec.runtime.batch.video import Video
from cutspec.runtime.edit.inputs import check_inputs, directives_of
from cutspec.runtime.edit.lock import lock_path
from cutspec.runtime.edit.rendering import preview_name
from cutspec.runtime.library.finding import find

MOST_ERRORS = 30


class _Variant(NamedTuple):
    values: dict[str, str]
    """With `row` and `variant`."""
    seed: int
    paths: tuple[Path, ...]
    """Its outputs, before variants and previews get names of their own."""


@dataclass
class _Entry:
    """A row that the recipe accepts."""

    number: int
    span: Span | None
    values: dict[str, str]
    variants: list[_Variant]


class _RowErrors:
    """The errors of all rows. The same error in many rows is shown once."""

    def __init__(self) -> None:
        self._rows: dict[Diagnostic, list[Span | None]] = {}

    @contextmanager
    def of(self, row: Span | None) -> Iterator[None]:
        """Note an error from this block, and go on."""
        try:
            yield
        except CutspecError as problem:
            for found in problem.diagnostics:
                general = replace(found, labels=tuple(label for label in found.labels if label.span != row))
                self._rows.setdefault(general, []).append(row)

    def raise_any(self) -> None:
        shown = []
        for found, (first, *others) in list(self._rows.items())[:MOST_ERRORS]:
            lines = [str(span.line) for span in others if span]
            note = f"also on line {', '.join(lines[:5])}" if lines else ""
            note += f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
            shown.append(replace(found, labels=(*labelled(first, note), *found.labels)))
        if len(self._rows) > MOST_ERRORS:
            shown.append(Diagnostic(f"{len(self._rows) - MOST_ERRORS:,} more errors are not shown"))
        if shown:
            raise CutspecError(*shown)


class _Inputs:
    """`check_inputs`, with each folder walked once, and once for all rows that differ only in their words."""

    def __init__(self) -> None:
        self._one_file = cache(lambda path: next(iter(find(path)), path))
        self._found: dict[object, tuple[Diagnostic, ...]] = {}

    def check(self, recipe: Recipe) -> None:
        directives = directives_of(recipe)
        # Whether the files are there depends only on their names.
        files = tuple(value for rule in directives for value in vars(rule).values() if isinstance(value, Path))
        named = recipe.footage, files, *recipe.styles.values()
        # Whether they suit the recipe depends on its timing too.
        lengths = [(each.length, each.until, *(part.length for part in each.segments)) for each in recipe.sections]
        rules = tuple(rule for rule in directives if not isinstance(rule, Title | Image | Say | Show | Avoid))
        timed = recipe.music, recipe.length, rules, tuple(footage.labels for footage in recipe.footage), *lengths
        for key, look_inside in ((named, False), (timed, True)):
            if key not in self._found:
                self._found[key] = self._problems(recipe, look_inside)
            if problems := self._found[key]:
                raise CutspecError(*problems)

    def _problems(self, recipe: Recipe, look_inside: bool) -> tuple[Diagnostic, ...]:
        footage = tuple(each.model_copy(update={"path": self._one_file(each.path)}) for each in recipe.footage)
        try:
            check_inputs(recipe.model_copy(update={"footage": footage}), look_inside=look_inside)
        except CutspecError as problem:
            return problem.diagnostics
        return ()


def check_batch(
    template: Template, rows: Path | None, settings: Mapping[str, str], variants: int, *, preview: bool
) -> list[list[Video]]:
    """The videos of each row, one for each variant; or all the rows' errors. Without a table there is one row."""
    if template.parsed.main.errors:
        raise CutspecError(*template.parsed.main.errors)
    settings = _for_all_rows(template, settings)
    table = Table(rows, template, settings) if rows else None
    check_videos(len(table.rows) if table else 1, variants)
    errors, inputs, entries = _RowErrors(), _Inputs(), []
    for number, row in enumerate(table.rows if table else [None], 1):
        span = row.span if row else None
        with errors.of(span):
            values = table.values(row) if table and row else dict(settings)
            entry = _Entry(number, span, values, [])
            for variant in range(1, variants + 1):
                recipe = _expand(template, {"row": str(number), "variant": str(variant), **values}, table)
                inputs.check(recipe)
                entry.variants.append(_Variant(recipe.params, recipe.seed, paths_of(recipe)))
            entries.append(entry)
    if table:
        with errors.of(None):
            table.check_columns()
        if entries and not _outputs_vary(template, entries, table):
            _name_by_row(entries, table)
    videos = _videos(template, entries, errors, preview=preview)
    errors.raise_any()
    return videos


def _for_all_rows(template: Template, settings: Mapping[str, str]) -> Mapping[str, str]:
    """The values from `--set`. A path among them starts from the working directory, not from the table's folder."""
    if taken := [name for name in BATCH_NAMES if name in settings]:
        raise error(f"a batch gives `{taken[0]}` its value", help=f"leave out `--set {taken[0]}`")
    if template.folder == Path.cwd():
        return settings
    paths = {name for name, parameter in template.parameters(settings).items() if parameter.kind == "path"}
    return {name: located(text, Path.cwd()) if text and name in paths else text for name, text in settings.items()}


def _expand(template: Template, values: dict[str, str], table: Table | None) -> Recipe:
    try:
        recipe = template.expand(values)
    except CutspecError as problem:
        if not table:
            raise
        raise CutspecError(*(_for_a_table(found, table) for found in problem.diagnostics)) from None
    if table:
        refuse_escape(template, recipe, table.used)
    return recipe


def _for_a_table(found: Diagnostic, table: Table) -> Diagnostic:
    """With a hint that speaks of cells and columns."""
    if not found.message.endswith("` has no value"):
        return found
    name = found.message.split("`")[1]
    fix = "fill in its cell" if name in table.used else f'add a column "{name}"'
    return replace(found, help=f"{fix}, or give all rows a value with `--set {name}=VALUE`")


def _outputs_vary(template: Template, entries: Sequence[_Entry], table: Table) -> bool:
    """Whether the recipe itself gives each row's outputs their own names."""
    outputs = template.expand(entries[0].variants[0].values).outputs
    named = {name for output in outputs for name in template.names_in(output)}
    return bool(named & {"row", *table.used}) or len({entry.variants[0].paths for entry in entries}) > 1


def _name_by_row(entries: Sequence[_Entry], table: Table) -> None:
    """ad.mp4 becomes ad/NAME.mp4."""
    for entry, name in zip(entries, row_names([entry.values for entry in entries], table.used), strict=True):
        entry.variants = [
            each._replace(paths=tuple(renamed(path, f"/{name}") for path in each.paths)) for each in entry.variants
        ]


def _videos(template: Template, entries: Sequence[_Entry], errors: _RowErrors, *, preview: bool) -> list[list[Video]]:
    """Give each variant its outputs and its lock, none of them another's."""
    writers: dict[str, _Entry] = {}
    locks: set[Path] = set()
    beside = {path.name for path in template.path.parent.glob("*.lock")}
    rows = []
    for entry in entries:
        videos, uses = [], Counter(path for each in entry.variants for path in set(each.paths))
        with errors.of(entry.span):
            for variant, (values, seed, paths) in enumerate(entry.variants, 1):
                outputs = tuple(_marked(path, variant if uses[path] > 1 else None, preview) for path in paths)
                for path in outputs:
                    refuse_unwritable(path)
                    if (first := writers.setdefault(same_file_key(path), entry)) is not entry:
                        raise _clash(path, first)
                lock = _lock(template, entry, variant, beside, locks)
                locks.add(lock)
                line = entry.span.line if entry.span else None
                videos.append(Video(entry.number, line, variant, values, seed, lock, outputs))
        rows.append(videos)
    return rows


def _marked(path: Path, variant: int | None, preview: bool) -> Path:
    path = renamed(path, f"-v{variant}") if variant else path
    return preview_name(path) if preview else path


def _clash(path: Path, first: _Entry) -> CutspecError:
    labels = (Label(first.span, "this row writes it too"),) if first.span else ()
    hint = "name the output by a column that differs, or put {row} in it; letter case makes no difference"
    return CutspecError(Diagnostic(f'two rows would write "{path.name}"', labels, hint))


def _lock(template: Template, entry: _Entry, variant: int, beside: set[str], taken: set[Path]) -> Path:
    """A lock that `cutspec plan` has made for the same values comes first, so that both give one edit.

    `beside` names the locks beside the recipe. The row's number tells it apart from an equal row whose lock is `taken`.
    """
    values = entry.values | ({"variant": str(variant)} if variant > 1 else {})
    numbered = {"row": str(entry.number)} | values
    for given in (numbered, values) if beside or not values else ():
        own = lock_path(Recipe(path=template.path, params=given))
        if (own.name in beside or not given) and own not in taken:
            return own
    lock = batch_lock(template, values)
    return batch_lock(template, numbered) if lock in taken else lock
