"""The roles as a server's model plays them. Its queries are tested against the index before they are accepted."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from PIL.Image import Image

from cutspec.dsl.diagnostics import warn
from cutspec.runtime.draft.clusters import Cluster
from cutspec.runtime.draft.embedded.backend import Embedded
from cutspec.runtime.draft.pacing import possible_bars
from cutspec.runtime.draft.phrases import listed, simpler
from cutspec.runtime.draft.roles import Cue, Line, Material, Outline, Passage, Scene, Segment, Topic, Verdict
from cutspec.runtime.draft.server import prompts, replies
from cutspec.runtime.draft.server.client import Client, Unanswered
from cutspec.runtime.draft.server.sheets import sheet
from cutspec.runtime.library.windows import Windows
from cutspec.runtime.progress import progress

T = TypeVar("T")
R = TypeVar("R", bound=replies.Reply)

COLUMNS = 5
"""The judge sees at most this many shots of a segment."""
SENTENCES_AT_ONCE = 20


class Served:
    """A `Backend`. Each role hands the client a prompt, and a function that accepts a reply or raises `ValueError`."""

    def __init__(self, client: Client) -> None:
        self._client, self._embedded = client, Embedded()
        self.identity: object = client.address, client.model
        self.fallbacks: list[str] = []

    def _or(self, step: str, ask: Callable[[str], T], instead: Callable[[], T]) -> T:
        """The server's answer for a step, or else what the embedded back end gives `instead`."""
        try:
            return ask(step)
        except Unanswered as fault:
            if step not in self.fallbacks:
                reason = str(fault) or "it has stopped answering"
                warn(f"the server failed at {step}: {reason}", help="the embedded back end steps in")
                self.fallbacks.append(step)
            return instead()

    def _json(
        self, prompt: str, form: type[R], accept: Callable[[R], T], picture: Image | None = None
    ) -> Callable[[str], T]:
        return lambda step: self._client.ask(
            step, prompt, lambda text: accept(form.read(text)), schema=form, picture=picture
        )

    def captions(self, clusters: Sequence[Cluster]) -> list[str]:
        found = []
        with progress("Describing the footage", len(clusters)) as advance:
            for cluster in clusters:
                found.append(self._caption(cluster))
                advance(1)
        return found

    def _caption(self, cluster: Cluster) -> str:
        def read(text: str) -> str:
            return replies.first_sentence(text, 160).rstrip(".")

        ask = partial(self._client.ask, prompt=prompts.CAPTION, read=read, picture=sheet([cluster.central]), tokens=200)
        return self._or("captions", ask, lambda: self._embedded.captions([cluster])[0])

    def overview(self, topics: Sequence[Topic]) -> str:
        read = partial(replies.first_sentence, longest=500)
        ask = partial(self._client.ask, prompt=prompts.overview(topics), read=read, tokens=400)
        return self._or("the overview", ask, lambda: self._embedded.overview(topics))

    def outline(self, material: Material, passages: Sequence[Passage]) -> Outline:
        def accept(reply: replies.OutlineReply) -> Outline:
            _count(reply.scenes, len(passages), "scenes")
            has_mood = any(act.energy is not None for act in material.brief.acts)
            scenes = [Scene(each.name, tuple(each.keywords), each.energy, has_mood) for each in reply.scenes]
            return Outline(scenes, reply.avoid)

        ask = self._json(prompts.outline(material, passages), replies.OutlineReply, accept)
        return self._or("the outline", ask, lambda: self._embedded.outline(material, passages))

    def direct(self, material: Material, cue: Cue) -> Segment:
        def accept(reply: replies.SegmentReply) -> Segment:
            """Models count badly, so the length moves to the nearest that the bars and the footage allow."""
            query, pace = _grounded(material, [reply.query])[0], tuple(reply.pace)
            if not (lengths := possible_bars(material.holdings, query, pace, cue)):
                raise ValueError(f"the unused footage of '{query}' cannot fill whole bars of those left at that pace")
            notes = [f'Loosened "{reply.query}" to what the footage shows.'] * (query != reply.query)
            return Segment(
                [query], min(lengths, key=lambda bars: abs(bars - reply.bars)), pace, reply.heuristic, notes=notes
            )

        ask = self._json(prompts.segment(material, cue), replies.SegmentReply, accept)
        return self._or("directing", ask, lambda: self._embedded.direct(material, cue))

    def judge(self, material: Material, show: Sequence[str], candidates: Sequence[Windows]) -> Verdict:
        def accept(reply: replies.VerdictReply) -> Verdict:
            if reply.row > len(candidates):
                raise ValueError(f"there is no row {reply.row}")
            return Verdict(reply.row - 1) if reply.row else Verdict(None, [reply.looser_query or "", *simpler(show[0])])

        differing = np.ptp([shots.start for shots in candidates], axis=0) > 0
        even = np.linspace(0, len(differing) - 1, COLUMNS).round().astype(int)
        columns = sorted(list(dict.fromkeys([*np.flatnonzero(differing), *even]))[:COLUMNS])
        prompt = prompts.verdict(show, material.holdings.avoided, len(candidates))
        ask = self._json(prompt, replies.VerdictReply, accept, sheet([shots[columns] for shots in candidates]))
        return self._or("judging", ask, lambda: self._embedded.judge(material, show, candidates))

    def narrate(self, material: Material, sentences: int) -> list[Line]:
        def accept(reply: replies.ScriptReply) -> list[Line]:
            queries = _grounded(material, [line.show for line in reply.lines])
            return [Line(line.say, query) for line, query in zip(reply.lines, queries, strict=True)]

        ask = self._json(prompts.script(material, sentences), replies.ScriptReply, accept)
        return self._or("the script", ask, lambda: self._embedded.narrate(material, sentences))

    def illustrate(self, material: Material, sentences: Sequence[str]) -> list[str]:
        some, rest = sentences[:SENTENCES_AT_ONCE], sentences[SENTENCES_AT_ONCE:]

        def accept(reply: replies.QueriesReply) -> list[str]:
            _count(reply.queries, len(some), "queries")
            return _grounded(material, reply.queries)

        ask = self._json(prompts.queries(material, some), replies.QueriesReply, accept)
        found = self._or("the script's queries", ask, lambda: self._embedded.illustrate(material, some))
        return found + (self.illustrate(material, rest) if rest else [])


def _count(items: Sequence[object], wanted: int, name: str) -> None:
    if len(items) != wanted:
        raise ValueError(f"it has {len(items)} {name}, not {wanted}")


def _grounded(material: Material, queries: Sequence[str]) -> list[str]:
    material.holdings.learn(queries)
    found = [material.holdings.ground(query) for query in queries]
    if absent := [f"'{query}'" for query, text in zip(queries, found, strict=True) if not text]:
        raise ValueError(f"the footage does not show {listed(absent)}")
    return list(filter(None, found))
