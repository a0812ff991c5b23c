"""The small values that statements are made of."""

from fractions import Fraction
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from cutspec.dsl.diagnostics import Span

Size = Literal["ELS", "LS", "MS", "CU", "ECU"]
Motion = Literal["stable", "up", "down", "left", "right", "in", "out"]
SIZES: tuple[Size, ...] = get_args(Size)
MOTIONS: tuple[Motion, ...] = get_args(Motion)

Attribute = Literal["size", "motion"]
CLASSES: dict[Attribute, tuple[str, ...]] = {"size": SIZES, "motion": MOTIONS}
"""Every matrix and every class number in the program uses these orders."""

Unit = Literal["s", "frames", "beats", "bars", "shots"]
FitMode = Literal["crop", "pad", "blur"]
TransitionKind = Literal["cut", "dissolve", "dip", "wipe", "slide"]
CaptionMode = Literal["lines", "words", "off"]
Vertical = Literal["top", "center", "bottom"]
Horizontal = Literal["left", "center", "right"]


class Frozen(BaseModel):
    """The base of every model: it cannot change, and takes no unknown field."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Node(Frozen):
    """Something a person wrote. Its span is left out of dumps, so a dump is its meaning alone."""

    span: Span | None = Field(default=None, exclude=True, repr=False)


class Duration(Frozen):
    amount: Fraction
    unit: Unit


class Weights(Frozen):
    """A heuristic: how much each of the solver's terms counts."""

    relevance: float = 0
    consistency: float = 0
    motion: float = 0
    framing: float = 0
    energy: float = 0
    quality: float = 0
    variety: float = 0
