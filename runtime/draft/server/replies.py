"""The forms that a server's replies must have."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field

from cutspec.runtime.draft.phrases import one_line
from cutspec.runtime.draft.roles import Heuristic
from cutspec.runtime.speech.text import split_sentences


def _words(text: str) -> str:
    if not any(sign.isalnum() for sign in text):
        raise ValueError("it has no words")
    return one_line(text)


Phrase = Annotated[str, Field(max_length=120), AfterValidator(_words)]
Sentence = Annotated[str, Field(max_length=300), AfterValidator(_words)]


class Reply(BaseModel):
    """A whole reply. The subclasses have no docstrings, which would be sent as part of their schemas."""

    @classmethod
    def read(cls, text: str) -> Self:
        """Models wrap JSON in fences and remarks."""
        return cls.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1])


class SceneReply(BaseModel):
    name: Phrase
    keywords: list[Phrase] = Field(min_length=1, max_length=6)
    energy: float = Field(ge=0, le=1)


class OutlineReply(Reply):
    scenes: list[SceneReply]
    avoid: list[Phrase] = Field(default=[], max_length=10)


class SegmentReply(Reply):
    query: Phrase
    heuristic: Heuristic
    pace: list[Annotated[int, Field(ge=1, le=64)]] = Field(min_length=1, max_length=16)
    bars: int = Field(ge=1)


class VerdictReply(Reply):
    row: int = Field(ge=0)
    looser_query: Annotated[str, Field(max_length=120), AfterValidator(one_line)] | None = None


class LineReply(BaseModel):
    say: Sentence
    show: Phrase


class ScriptReply(Reply):
    lines: list[LineReply] = Field(min_length=1, max_length=1000)


class QueriesReply(Reply):
    queries: list[Phrase]


def first_sentence(text: str, longest: int) -> str:
    """Of a reply in plain words."""
    sentence = next(iter(split_sentences(_words(text))), "").strip("'`* ")
    if not 0 < len(sentence) <= longest:
        raise ValueError(f"it must have from 1 to {longest} characters")
    return sentence
