"""Captions put together from word lists, by how near CLIP finds them to a cluster."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np

from cutspec.runtime.analysis.clip import embed_texts
from cutspec.runtime.analysis.prompts import class_vectors
from cutspec.runtime.draft.clusters import Cluster
from cutspec.runtime.draft.phrases import listed
from cutspec.runtime.draft.roles import Topic
from cutspec.runtime.library.vocabulary import thing_vectors, things

NO_SUBJECTS = {"a screen recording", "film credits", "a test pattern", "a blurred picture", "a black and white film"}
NO_SUBJECTS |= {"a 3D animation", "a dark scene"}
"""CLIP finds these near almost any frame of a video, or of some kind of video."""
CLEAR_SETTING, GAIN = 0.045, 0.007
"""A setting has to be this much nearer than the others, and to bring its caption this much nearer."""


def _settings() -> list[str]:
    return files("cutspec.runtime.draft.embedded").joinpath("settings.txt").read_text(encoding="utf-8").splitlines()


def captions(clusters: Sequence[Cluster]) -> list[str]:
    """The nearest everyday thing, in the nearest setting if that fits better still."""
    centres = np.stack([cluster.centre for cluster in clusters])
    scores = centres @ thing_vectors().T - np.isin(things(), list(NO_SUBJECTS))
    subjects = [things()[number] for number in scores.argmax(axis=1)]
    places = _settings()
    nearness = centres @ class_vectors(tuple((place,) for place in places)).T
    placed = [
        f"{subject} {next(places[number] for number in order if not _repeats(subject, places[number]))}"
        for subject, order in zip(subjects, np.argsort(-nearness, axis=1), strict=True)
    ]
    gains = (embed_texts(placed) * centres).sum(axis=1) - scores.max(axis=1)
    clear = (gains > GAIN) & (nearness.max(axis=1) - nearness.mean(axis=1) > CLEAR_SETTING)
    return [full if is_clear else bare for bare, full, is_clear in zip(subjects, placed, clear, strict=True)]


def _repeats(subject: str, setting: str) -> bool:
    return subject.split()[-1] in setting


def overview(topics: Sequence[Topic]) -> str:
    """One sentence that names the largest topics."""
    return f"Mostly {listed([topic.caption for topic in topics[:4]])}."
