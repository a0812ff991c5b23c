"""What a server is asked. Every prompt ends with the form of its reply, since not all servers heed a schema."""

from collections.abc import Iterable, Sequence

from cutspec.runtime.draft.roles import Cue, Material, Passage, Topic

CAPTION = (
    "These frames come from video shots that look alike. Name what they show in one phrase of at most ten words, "
    "such as: a cyclist on a coast road. Reply with the phrase alone."
)
QUERIES = (
    "Footage is searched by how pictures look, in English. A good query is a few concrete words, like "
    '"a dog running on grass". Names, feelings and negations find nothing.'
)


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _topics(topics: Sequence[Topic]) -> str:
    return _bullets(f"{topic.caption} ({topic.shots} shots, {topic.seconds:.0f} s)" for topic in topics)


def _background(material: Material) -> str:
    summary = material.summary
    return (
        f"The client's brief: {material.brief.text or 'none'}\n\n"
        f"The footage: {summary.overview} It holds these topics, and little else:\n"
        f"{_topics(summary.topics)}\n\n{QUERIES}"
    )


def overview(topics: Sequence[Topic]) -> str:
    """For a sentence on the whole footage."""
    return f"A video library holds:\n{_topics(topics)}\n\nSay in one sentence what kind of footage this is."


def outline(material: Material, passages: Sequence[Passage]) -> str:
    """For the Screenwriter."""
    music = _bullets(
        f"{number}. {passage.label or 'no music'}, {passage.seconds:.0f} s, energy {passage.energy:.2f}"
        for number, passage in enumerate(passages, 1)
    )
    return f"""You are planning a montage as its screenwriter.

{_background(material)}

The music has these passages, with energy from 0 (quiet) to 1 (full force):
{music}

Plan exactly {len(passages)} scenes, one for each passage, in order. Keep to the order that the brief gives. Give each \
a name of one or two words, one to three keywords that say what is on screen, and an energy that weighs the music's \
against the brief's mood. A topic can fill about half of its seconds. Under "avoid", list only what the brief rules out.

Reply with JSON alone: {{"scenes": [{{"name": "...", "keywords": ["..."], "energy": 0.5}}], "avoid": ["..."]}}"""


def segment(material: Material, cue: Cue) -> str:
    """For the Director."""
    holdings, passage = material.holdings, cue.passage
    texts = list(dict.fromkeys([*cue.scene.keywords, *(topic.caption for topic in material.summary.topics)]))
    holdings.learn(texts)
    left = _bullets(
        f"{text}: {held.seconds:.0f} s in {held.takes} takes, up to {min(held.longest / passage.beat, 64):.0f} beats"
        for text, held in zip(texts, map(holdings.left, texts), strict=True)
        if held.takes
    )
    earlier = _bullets(
        f"{' or '.join(s.show) or 'anything'}; {s.heuristic}; pace {list(s.pace)}" for s in cue.earlier[-4:]
    )
    return f"""You are directing a montage, one segment at a time.

The client's brief: {material.brief.text}
This scene, "{cue.scene.name}", is about: {", ".join(cue.scene.keywords)}. Its energy is {cue.scene.energy:.2f} of 1.
It has {cue.bars} bars left, each of {passage.meter} beats; a beat lasts {passage.beat:.2f} s.

The latest segments:
{earlier or "- none yet"}

Footage that is still unused (one take never plays twice in a row):
{left}

{QUERIES}

Plan the next segment, so that it differs from the last in query, heuristic or pace:
- query: what its shots show.
- heuristic: "semantic" puts the subject first, "motion" carries movement across cuts, "composition" keeps the subject \
in one place across cuts, "hybrid" does both of those, and "balanced" weighs everything.
- pace: shot lengths in beats, a pattern that repeats. Calm scenes want about 4 s a shot, intense ones about 1 s.
- bars: its length, at most {cue.bars}.

Reply with JSON alone: {{"query": "...", "heuristic": "balanced", "pace": [4, 2, 2], "bars": 2}}"""


def verdict(show: Sequence[str], avoid: Sequence[str], rows: int) -> str:
    """For the validator, beside a sheet with a row for each candidate."""
    layout = f"Each of these {rows} numbered rows is one way" if rows > 1 else "This is row 1, the only way"
    return f"""You are checking a montage. {layout} to cut a segment, with one frame for each shot.

The shots should show: {" or ".join(show)}.
They must not show: {", ".join(avoid) or "no limits"}.

Name the row that does this best; if several do equally well, the lowest number. If none will do, give row 0 and a \
more general query that keeps the idea.

Reply with JSON alone: {{"row": 1, "looser_query": null}}"""


def script(material: Material, sentences: int) -> str:
    """For narration on the brief."""
    return f"""You are writing the narration for a short film.

{_background(material)}

Write about {sentences} short spoken sentences on the brief's theme, with a beginning and an end. Speak only of \
what the footage can show, and give each sentence a query for its pictures.

Reply with JSON alone: {{"lines": [{{"say": "...", "show": "..."}}]}}"""


def queries(material: Material, sentences: Sequence[str]) -> str:
    """For the pictures of the user's own script."""
    return f"""You are finding pictures for a narration.

{_background(material)}

Give exactly {len(sentences)} queries, one for each of these sentences, in order:
{_bullets(sentences)}

Reply with JSON alone: {{"queries": ["..."]}}"""
