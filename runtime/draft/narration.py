"""Sections that follow a script, as in ESA: each sentence is said over footage that shows it."""

import re
from itertools import islice
from math import ceil
from pathlib import Path

from cutspec.dsl.diagnostics import error
from cutspec.dsl.directives import Say
from cutspec.runtime.draft.embedded.narrator import SENTENCE_SECONDS
from cutspec.runtime.draft.holdings import ANY
from cutspec.runtime.draft.phrases import name_for, one_line
from cutspec.runtime.draft.roles import Backend, Line, Material, Segment
from cutspec.runtime.draft.writing import Section, Sketch
from cutspec.runtime.speech.script import read_script
from cutspec.runtime.speech.sentences import sentences_of
from cutspec.runtime.speech.text import split_sentences
from cutspec.runtime.tables import open_text

USUAL_SENTENCES = 6
PAUSE = 1.2
"""The most seconds that breaths and the wait for a beat add to a sentence."""


def read_paragraphs(path: Path) -> list[list[str]]:
    """The sentences of each paragraph of a text file. Of subtitles, only the words count."""
    if path.suffix.lower() in (".srt", ".vtt"):
        text = " ".join(entry.text for entry in read_script(path))
    else:
        with open_text(path) as file:
            text = file.read()
        if "\0" in text:  # UTF-16 without its mark
            raise error(f'"{path.name}" is not UTF-8 text', help="save it as plain text, with the UTF-8 encoding")
    paragraphs = [split_sentences(one_line(paragraph)) for paragraph in re.split(r"\n\s*\n", text)]
    if not any(paragraphs):
        raise error(f'"{path.name}" has nothing to say', help="a script is plain text; an empty line starts a section")
    return list(filter(None, paragraphs))


def write_narration(sketch: Sketch, material: Material, backend: Backend, script: list[list[str]] | None) -> None:
    """Add a section for each paragraph of the script. Without one, the back end writes it."""
    if script:
        queries = iter(backend.illustrate(material, [sentence for paragraph in script for sentence in paragraph]))
        paragraphs = [list(map(Line, paragraph, islice(queries, len(paragraph)))) for paragraph in script]
    else:
        count = max(1, round(sketch.seconds / SENTENCE_SECONDS)) if sketch.seconds else USUAL_SENTENCES
        paragraphs = [[line] for line in backend.narrate(material, count)]
    if sketch.seconds:
        sketch.notes.append("The speech sets the length, so it may differ from the brief's.")
    sketch.seconds = None
    sketch.music = sketch.music and sketch.music.model_copy(update={"loop": True})
    sketch.fade = False
    for lines in paragraphs:
        segments = [_segment(material, line) for line in lines]
        sketch.sections.append(Section(next((name_for(s.show[0]) for s in segments if s.show), "narration"), segments))


def _segment(material: Material, line: Line) -> Segment:
    holdings = material.holdings
    query = holdings.ground(line.show) if line.show != ANY else None
    if not query:
        return Segment([], say=line.say, notes=["The footage has nothing that clearly shows this."])
    seconds = PAUSE + sum(float(sentence.end) for sentence in sentences_of(Say(text=line.say), None))
    holding = holdings.left(query)
    hold = ceil(seconds) if holding.takes == 1 and holding.longest >= seconds else None
    return Segment([query], heuristic="semantic", say=line.say, hold=hold)
