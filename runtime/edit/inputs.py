"""The files that a recipe names, and every error that shows without analysing them."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from cutspec.compiler.clock import spell
from cutspec.compiler.facts import source_seconds
from cutspec.compiler.length import check_length, earliest_end
from cutspec.compiler.scopes import outline
from cutspec.dsl.diagnostics import CutspecError, Diagnostic, Span, error, warn
from cutspec.dsl.directives import Ban, Directive, Include, Pin, Say
from cutspec.dsl.recipe import Music, Recipe
from cutspec.runtime.edit.plain import paths_in
from cutspec.runtime.library.finding import find, find_footage, is_own_output, missing
from cutspec.runtime.media.info import MediaInfo


def directives_of(recipe: Recipe) -> list[Directive]:
    return [directive for scope in outline(recipe).walk() for directive in scope.directives]


def named_files(recipe: Recipe) -> dict[Path, Span | None]:
    """Every single file that the recipe needs, besides its footage, and where it is named."""
    nodes = [
        recipe.music,
        *recipe.styles.values(),
        *(rule for rule in directives_of(recipe) if not isinstance(rule, Ban)),
    ]
    files = {path: node.span for node in nodes if node for path in paths_in(node)}
    for footage in recipe.footage:
        files |= dict.fromkeys(paths_in((footage.labels, footage.directives)), footage.span)
    return files


def check_inputs(recipe: Recipe, *, look_inside: bool = True, need_footage: bool = True) -> None:
    """Raise one error that lists everything found. `look_inside` also opens the music, logs and pinned files."""
    problems = list(_absent(recipe, need_footage))
    if look_inside and not problems:
        problems += _inside(recipe)
    if problems:
        raise CutspecError(*problems)


def _absent(recipe: Recipe, need_footage: bool) -> Iterator[Diagnostic]:
    if need_footage and not recipe.footage:
        yield from error(f'"{recipe.path.name}" names no footage', help='add a line like: footage "clips/"').diagnostics
    for footage in recipe.footage:
        try:
            find_footage(footage.path, footage.span)
        except CutspecError as problem:
            yield from problem.diagnostics
    for path, span in named_files(recipe).items():
        if path.is_dir():
            yield from error(f'"{path.name}" is a folder, but a file belongs here', span).diagnostics
        elif not path.is_file():
            yield from missing(path, span).diagnostics
    for ban in directives_of(recipe):
        if isinstance(ban, Ban) and not find(ban.source):
            note = missing(ban.source, ban.span).diagnostics[0]
            warn(f"this bans nothing: {note.message}", ban.span, help=note.help)


def _inside(recipe: Recipe) -> Iterator[Diagnostic]:
    for check in (_check_outputs, _check_time, _check_logs, _check_moments, _check_scripts):
        try:
            check(recipe)
        except CutspecError as problem:
            yield from problem.diagnostics


def _check_outputs(recipe: Recipe) -> None:
    stated_rate(recipe)
    for output in recipe.outputs:
        if output.path and output.path.suffix != ".mp4":
            from cutspec.runtime.render.formats import format_of

            format_of(output.path, output.span)


def stated_rate(recipe: Recipe) -> Fraction | None:
    stated = [output for output in recipe.outputs if output.fps]
    for output in stated:
        if output.fps != stated[0].fps:
            raise error("the outputs of one edit share a frame rate", output.span, help="use a recipe for each rate")
    return stated[0].fps if stated else None


def _check_scripts(recipe: Recipe) -> None:
    for say in directives_of(recipe):
        if isinstance(say, Say) and say.file:
            from cutspec.runtime.speech.sentences import sentences_of

            sentences_of(say, None)


def _check_time(recipe: Recipe) -> None:
    """The edit's length, as far as the recipe tells, against the limit and the music."""
    root, music = outline(recipe), recipe.music
    check_length(earliest_end(root, music), root, None, None)
    if not music:
        return
    from cutspec.runtime.analysis.music.grid_file import read_grid

    if music.grid:
        read_grid(music.grid, music.span)
    if (duration := _stated_duration(music)) is None:
        return
    if music.start >= duration:
        raise error(f"the music is only {spell(duration)} long", music.span, help="start it earlier")
    stated = music.length.amount if music.length and music.length.unit == "s" else None
    stated = stated if music.end is None else music.end - music.start
    needed = earliest_end(root, music) if root.sized else max(earliest_end(root, music), stated or Fraction(0))
    check_length(needed, root, min(duration - music.start, stated or duration), music)


def _stated_duration(music: Music) -> Fraction | None:
    """From the file's header alone: `probe` loads the picture libraries, which would slow `check` by a third."""
    from cutspec.runtime.media.container import open_media

    with open_media(music.path) as container:
        if not container.streams.audio:
            raise error(f'"{music.path.name}" has no sound', music.span)
        return Fraction(container.duration, 1_000_000) if container.duration else None


def _check_logs(recipe: Recipe) -> None:
    from cutspec.runtime.library.labels import read_labels

    for footage in recipe.footage:
        if footage.labels:
            read_labels(footage.labels)


def _check_moments(recipe: Recipe) -> None:
    infos: dict[Path, MediaInfo] = {}
    for rule in directives_of(recipe):
        moment = (rule.end or rule.start) if isinstance(rule, Pin) else rule.at if isinstance(rule, Include) else None
        if moment and isinstance(rule, Pin | Include) and rule.source:
            from cutspec.runtime.media.probe import probe

            info = infos[rule.source] = infos.get(rule.source) or probe(rule.source)
            if info.duration is not None and source_seconds(moment, info.fps) > info.duration:
                raise error(f'"{rule.source.name}" lasts only {spell(info.duration)}', rule.span)


def refuse_sources(recipe: Recipe, outputs: list[Path]) -> None:
    """An output never replaces a file that the recipe reads, whether this edit shows it or not."""
    for output in outputs:
        if output.is_file():
            pooled = (
                [] if is_own_output(output) else [path for footage in recipe.footage for path in find(footage.path)]
            )
            inputs = [recipe.path, *named_files(recipe), *(footage.path for footage in recipe.footage), *pooled]
            if any(path.exists() and output.samefile(path) for path in inputs):
                raise error(f'the output "{output.name}" would replace a source', help="give the output another name")
