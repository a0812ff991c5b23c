"""A song's facts, from the cache or from its sound."""

from contextlib import suppress

from pydantic import ValidationError

from cutspec.compiler.song import Song
from cutspec.dsl.diagnostics import error, warn
from cutspec.dsl.recipe import Music
from cutspec.dsl.values import Frozen
from cutspec.runtime.analysis.music.grid_file import read_grid
from cutspec.runtime.files import cache_folder, content_hash, digest, write_text

VERSION = 5
"""Raise it whenever the same sound would be heard differently."""


class Heard(Frozen):
    """What the cache keeps of a song."""

    song: Song
    has_pulse: bool


def hear(music: Music) -> Song:
    """Beats, bars, loudness and parts of the whole song, whatever stretch of it the recipe plays."""
    try:
        content = content_hash(music.path)
    except OSError as fault:
        raise error(
            f'cannot read the music "{music.path}": {fault.strerror}',
            music.span,
            help="name a sound file, or a video with sound",
        ) from fault
    grid = read_grid(music.grid, music.span) if music.grid else None
    heard = _recall(music, grid, digest(VERSION, content, music.meter, music.tempo, music.offset, grid))
    if not heard.has_pulse:
        warn(
            f'"{music.path.name}" has no clear pulse, so it gets a steady {heard.song.tempo:g} beats a minute',
            music.span,
            help='to set the beats yourself, add `tempo 90 offset 0.5s` or `grid "beats.txt"` to `music`',
        )
    return heard.song


def _recall(music: Music, grid: list[float] | None, key: str) -> Heard:
    stored = cache_folder("music") / f"{key}.json"
    with suppress(FileNotFoundError, ValidationError):
        return Heard.model_validate_json(stored.read_bytes())
    from cutspec.runtime.analysis.music.analyse import analyse

    song, has_pulse = analyse(music, grid)
    heard = Heard(song=song, has_pulse=has_pulse)
    write_text(stored, heard.model_dump_json())
    return heard
