"""Sections that follow the music: the Screenwriter plans them, and the Director fills them."""

from dataclasses import replace

from cutspec.compiler.length import LONGEST_WITHOUT_MUSIC
from cutspec.runtime.analysis.music.hear import hear
from cutspec.runtime.draft.holdings import ANY
from cutspec.runtime.draft.pacing import seconds_of, shares, shots_of
from cutspec.runtime.draft.passages import choose_excerpt
from cutspec.runtime.draft.roles import Backend, Cue, Material, Passage, Scene, Segment
from cutspec.runtime.draft.writing import Section, Sketch
from cutspec.runtime.progress import progress

SHARE = 0.6
"""Of the footage that suits the brief; the rest leaves the solver a choice."""
SHORTEST = 10.0
OPEN_ACT = 12.0
"""Seconds for an act that names nothing, beside acts that do."""
NEARLY = 0.85
"""With footage for this share of the song, the edit takes all of it."""
MOODS = "calm", "easy", "steady", "lively", "driving"


def write_montage(sketch: Sketch, material: Material, backend: Backend) -> None:
    """Add the sketch's sections, and settle where its music starts and how it ends."""
    song = hear(sketch.music) if sketch.music else None
    holdings, acts = material.holdings, material.brief.acts
    supplies = [sum(map(holdings.capacity, holdings.grounded(act.subjects))) for act in acts]
    seconds = sketch.seconds or _suitable_length(material, supplies, song.duration if song else LONGEST_WITHOUT_MUSIC)
    due = shares([supply or max(OPEN_ACT, seconds - sum(supplies)) for supply in supplies], seconds)
    excerpt = choose_excerpt(sketch.music, song, seconds, acts, due, exact_length=bool(sketch.seconds))
    sketch.music, sketch.pickup, sketch.fade = excerpt.music, excerpt.pickup, not excerpt.whole
    outline = backend.outline(material, excerpt.passages)
    holdings.avoid(outline.avoid)
    keywords = [keyword for scene in outline.scenes for keyword in scene.keywords]
    holdings.learn(keywords)
    holdings.reserve(keywords)
    sketch.avoid = holdings.avoided
    with progress("Directing", len(outline.scenes)) as advance:
        for scene, passage in zip(outline.scenes, excerpt.passages, strict=True):
            sketch.sections.append(Section(scene.name, [], passage, _describe(scene, passage)))
            _direct(sketch, scene, passage, material, backend)
            advance(1)
    _close(sketch)
    if song and not sketch.seconds and sketch.fade:
        sketch.notes.append("The edit is shorter than the song, to suit the amount of matching footage.")


def _suitable_length(material: Material, supplies: list[float], longest: float) -> float:
    """As long as the footage can fill with a choice left. `supplies` is the seconds of it for each act."""
    holdings = material.holdings
    everything = holdings.left(ANY).seconds
    seconds = SHARE * everything
    if named := holdings.grounded(material.brief.subjects):
        suiting = min(NEARLY * sum(supplies), SHARE * holdings.left(*named).seconds)
        seconds = min(seconds, suiting + OPEN_ACT * supplies.count(0))
    seconds = max(seconds, min(SHORTEST, NEARLY * everything))
    return longest if seconds >= NEARLY * longest else seconds


def _close(sketch: Sketch) -> None:
    """The edit ends on what was asked for. Stand-ins after that are dropped, or moved up if the length is stated."""
    section = sketch.sections[-1]
    kept = [segment for segment in section.segments if not segment.instead_of]
    if not (section.passage and kept and section.segments[-1].instead_of):
        return
    if not sketch.seconds:
        section.segments, sketch.fade = kept, True
        section.passage = replace(section.passage, bars=sum(segment.bars for segment in kept))
    elif kept[-1] is not sketch.segments[0]:
        section.segments.sort(key=lambda segment: segment is kept[-1])


def _direct(sketch: Sketch, scene: Scene, passage: Passage, material: Material, backend: Backend) -> None:
    segments, left = sketch.sections[-1].segments, passage.bars
    done = 0
    while left:
        cue = Cue(scene, passage, left, sketch.segments, done)
        segment = backend.direct(material, cue)
        shots = shots_of(segment.pace, segment.bars * passage.meter)
        material.holdings.lay(segment.show[0] if segment.show else ANY, seconds_of(shots, cue), spend=True)
        left, done = left - segment.bars, done + 1
        if segments and _runs_on(segments[-1], segment, passage):
            segments[-1].bars += segment.bars
        else:
            segments.append(segment)


def _runs_on(before: Segment, after: Segment, passage: Passage) -> bool:
    """Whether a viewer would take two segments for one."""
    repeats = before.pace and before.pace == after.pace and before.bars * passage.meter % sum(before.pace) == 0
    alike = (before.show, before.sizes, before.auto) == (after.show, after.sizes, after.auto)
    return alike and bool(before.auto or repeats)


def _describe(scene: Scene, passage: Passage) -> str:
    mood = MOODS[min(int(scene.energy * len(MOODS)), len(MOODS) - 1)]
    if not passage.label:
        return f"{mood.capitalize()}."
    part = passage.label.capitalize() if len(passage.label) > 2 else f"Part {passage.label}"
    minutes, seconds = divmod(round(passage.start - passage.lead_in), 60)
    return f"{part}, at {minutes}:{seconds:02} in the song: {mood}."
