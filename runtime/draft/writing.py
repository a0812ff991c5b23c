"""A draft as the text of a recipe."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cutspec.compiler.clock import spell
from cutspec.dsl.formatting import format_recipe
from cutspec.dsl.quoting import path_literal, text_literal
from cutspec.dsl.recipe import Music
from cutspec.runtime.draft.brief import Brief
from cutspec.runtime.draft.pacing import shots_of
from cutspec.runtime.draft.phrases import one_line, printable
from cutspec.runtime.draft.roles import Passage, Segment
from cutspec.runtime.edit.plain import relative

WIDTH = 100


@dataclass
class Section:
    """The segments of one passage, or of one paragraph of narration."""

    name: str
    segments: list[Segment]
    passage: Passage | None = None
    """None where speech sets the length."""
    note: str = ""


@dataclass
class Sketch:
    """A recipe in the making."""

    path: Path
    brief: Brief
    footage: Sequence[Path]
    music: Music | None
    reference: Path | None
    sections: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    avoid: list[str] = field(default_factory=list)
    seconds: float | None = None
    """Only if the user stated them."""
    pickup: int = 0
    """Beats before the first bar."""
    fade: bool = True
    repeats: bool = False
    """Whether the footage fills the edit only with `reuse freely`."""

    @property
    def segments(self) -> list[Segment]:
        return [segment for section in self.sections for segment in section.segments]

    def name_of(self, path: Path) -> str:
        """As a literal of the recipe. Raises `CutspecError` for a name that no recipe can hold."""
        return path_literal(relative(path, self.path.parent) + "/" * path.is_dir())


def recipe_text(sketch: Sketch) -> str:
    """As `cutspec fmt` would lay it out."""
    lines = [*_comment(f"Brief: {sketch.brief.text}")] if sketch.brief.text else []
    lines += [*(line for note in sketch.notes for line in _comment(note)), "", *_head(sketch)]
    seen: Counter[str] = Counter()
    for section in sketch.sections:
        name = "_".join(re.findall(r"[^\W_]+", section.name.lower()))[:32].strip("_") or "part"
        seen[name] += 1
        lines += ["", *_section(sketch, section, name + f"_{seen[name]}" * (seen[name] > 1))]
    return format_recipe("\n".join(lines).strip() + "\n", sketch.path)


def _string(text: str) -> str:
    return text_literal(one_line(text))


def _comment(text: str) -> Iterator[str]:
    return (f"# {line}" for line in textwrap.wrap(printable(text), WIDTH, break_on_hyphens=False))


def _head(sketch: Sketch) -> Iterator[str]:
    yield from (f"footage {sketch.name_of(path)}" for path in sketch.footage)
    if music := sketch.music:
        yield (
            f"music {sketch.name_of(music.path)}"
            + f" from {spell(music.start)}" * bool(music.start)
            + " loop" * music.loop
        )
    if sketch.seconds:
        yield f"length {spell(sketch.seconds)}"
    if sketch.brief.size:
        yield f"output {sketch.brief.size}"
    yield ""
    if sketch.reference:
        yield from [f"style look = reference {sketch.name_of(sketch.reference)}", "follow look", "pace like look"]
    if sketch.repeats:
        yield "reuse freely  # There is too little footage to fill the edit otherwise."
    yield from (f"avoid {_string(text)}" for text in sketch.avoid)
    if sketch.brief.title:
        yield f"title {_string(sketch.brief.title)} for {spell(min(3, sketch.seconds or 3))}"
    if sketch.fade:
        yield f"fade out {spell(min(1, (sketch.seconds or 4) / 4))}"


def _section(sketch: Sketch, section: Section, name: str) -> Iterator[str]:
    """With a `length`, the last section takes what is left; so does the last segment of each."""
    yield from _comment(section.note)
    is_open = sketch.seconds and section is sketch.sections[-1]
    size = _size(sketch, section.passage.bars) if section.passage and not is_open else ""
    yield f"section {name if re.fullmatch(r'[a-z][a-z0-9_]*', name) else _string(name)}{size} {{"
    for segment in section.segments:
        body = _directives(sketch, section, segment)
        if len(section.segments) == 1:
            yield from body
        else:
            size = _size(sketch, segment.bars) if segment.bars and segment is not section.segments[-1] else ""
            yield from [f"segment{size} {{", *body, "}"]
    yield "}"


def _size(sketch: Sketch, bars: int) -> str:
    return f" for {bars} bar{'s' * (bars > 1)}" if sketch.music else f" for {2 * bars}s"


def _directives(sketch: Sketch, section: Section, segment: Segment) -> Iterator[str]:
    yield from (line for note in segment.notes for line in _comment(note))
    if segment.instead_of:
        yield from _comment(f'Stands in for "{segment.instead_of}", which has no more shots that fit here.')
    if segment.say:
        yield f"say {_string(segment.say)}"
    if segment.show:
        yield "show " + " or ".join(map(_string, segment.show))
    if segment.sizes:
        yield f"prefer size in ({', '.join(segment.sizes)})"
    if segment.hold:
        yield f"pace {segment.hold}s  # One shot: no other take shows this."
    elif segment.pace and section.passage and not (segment.auto or sketch.reference):
        yield _pace(sketch, segment, section.passage.meter)
    if segment.heuristic != "balanced":
        yield f"heuristic {segment.heuristic}"
    if pin := segment.pin:
        start = "" if pin.start is None else f" from {round(pin.start, 3)}s"
        yield f"pin {pin.position} {sketch.name_of(pin.source)}{start}  # Judged better than the solver's first choice."


def _pace(sketch: Sketch, segment: Segment, meter: int) -> str:
    if not sketch.music:
        return f"pace {' '.join(spell(beats / 2) for beats in segment.pace)}"
    pace, remark = list(segment.pace), ""
    if sketch.pickup and segment is sketch.segments[0]:
        first, *rest = shots_of(segment.pace, segment.bars * meter)
        pace, remark = [first + sketch.pickup, *rest], "  # The first shot takes the pickup too."
    return f"pace {' '.join(map(str, pace))} beat{'s' * (pace != [1])}{remark}"
