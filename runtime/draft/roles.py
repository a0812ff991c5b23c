"""The roles that a back end plays, and what passes between them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from cutspec.dsl.values import Frozen, Size
from cutspec.runtime.draft.brief import Brief
from cutspec.runtime.draft.clusters import Cluster
from cutspec.runtime.draft.holdings import Holdings
from cutspec.runtime.library.windows import Windows

Heuristic = Literal["balanced", "semantic", "motion", "composition", "hybrid"]


class Topic(Frozen):
    """The clusters that got one caption."""

    caption: str
    shots: int
    seconds: float


class Summary(Frozen):
    """What the footage shows, with the largest topics first."""

    overview: str
    topics: tuple[Topic, ...]


@dataclass(frozen=True)
class Material:
    """What every role may draw on."""

    brief: Brief
    summary: Summary
    holdings: Holdings


@dataclass(frozen=True)
class Passage:
    """Whole bars of one part of the music. Without music, a bar is two seconds."""

    label: str
    start: float
    """In the song's own time."""
    bars: int
    meter: int
    beat: float
    """Seconds."""
    energy: float
    lead_in: float = 0
    """Seconds before its first bar, which its first shot covers."""

    @property
    def seconds(self) -> float:
        return self.bars * self.meter * self.beat


@dataclass(frozen=True)
class Scene:
    """The Screenwriter's plan for one passage."""

    name: str
    keywords: tuple[str, ...]
    energy: float
    has_mood: bool = False
    """Whether the brief has a say in that energy, and not the music alone."""


@dataclass(frozen=True)
class Outline:
    """The Screenwriter's plan for the whole edit."""

    scenes: Sequence[Scene]
    avoid: Sequence[str] = ()


@dataclass(frozen=True)
class Pinned:
    """A window that the validator chose for a segment's shot. `start` is None for a photo."""

    position: int
    source: Path
    start: float | None
    cells: range


@dataclass
class Segment:
    """The Director's plan for some bars, or the pictures for one sentence; the validator may change it."""

    show: list[str]
    """A query and its alternatives; none for whatever the footage has."""
    bars: int = 0
    pace: tuple[int, ...] = ()
    """In beats. Without one, the compiler chooses."""
    heuristic: Heuristic = "balanced"
    sizes: tuple[Size, ...] = ()
    """Shot sizes to prefer."""
    auto: bool = False
    """Whether the recipe leaves the pace to `pace auto`. `pace` then only estimates the footage that it takes."""
    say: str | None = None
    hold: int | None = None
    """Seconds, more than the sentence takes, so that it gets a single shot."""
    pin: Pinned | None = None
    instead_of: str | None = None
    """The keyword that it stands in for, because that has run out of footage."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Cue:
    """Where the Director stands."""

    scene: Scene
    passage: Passage
    bars: int
    """Those left in the passage."""
    earlier: Sequence[Segment]
    """Of the whole edit."""
    done: int
    """How many of those are in this scene."""


@dataclass(frozen=True)
class Verdict:
    """The validator's choice among the candidates for a segment."""

    winner: int | None
    """None if no candidate will do."""
    looser: Sequence[str] = ()
    """Queries to try in that case, best first."""


@dataclass(frozen=True)
class Line:
    """A sentence of narration, and the query for its pictures."""

    say: str
    show: str


class Backend(Protocol):
    """Plays every role: `Embedded` by itself, and `Served` by asking a server."""

    identity: object
    """What tells its captions from another's."""
    fallbacks: list[str]
    """The steps that it had to leave to the embedded back end."""

    def captions(self, clusters: Sequence[Cluster]) -> list[str]:
        """A phrase for what each cluster shows."""

    def overview(self, topics: Sequence[Topic]) -> str:
        """A sentence on the footage as a whole."""

    def outline(self, material: Material, passages: Sequence[Passage]) -> Outline:
        """The Screenwriter: one scene for each passage."""

    def direct(self, material: Material, cue: Cue) -> Segment:
        """The Director: the next segment, with a query that the footage can fill."""

    def judge(self, material: Material, show: Sequence[str], candidates: Sequence[Windows]) -> Verdict:
        """The validator. The first candidate is the solver's own."""

    def narrate(self, material: Material, sentences: int) -> list[Line]:
        """A script on the brief's theme, of about that length."""

    def illustrate(self, material: Material, sentences: Sequence[str]) -> list[str]:
        """A query for each sentence of the user's script."""
