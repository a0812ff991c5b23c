"""What lies over and under the shots, placed on the timeline. `start` and `frames` are output frames."""

from fractions import Fraction
from pathlib import Path
from typing import Literal

from cutspec.dsl.values import CaptionMode, Frozen, Horizontal, TransitionKind, Vertical


class Placed(Frozen):
    start: int
    frames: int

    @property
    def end(self) -> int:
        return self.start + self.frames

    @property
    def middle(self) -> int:
        return self.start + self.frames // 2


class Blend(Frozen):
    """A transition into a shot. It begins `before` frames ahead of the cut and ends `after` frames past it."""

    kind: TransitionKind
    frames: int

    @property
    def before(self) -> int:
        return self.frames // 2

    @property
    def after(self) -> int:
        return self.frames - self.before


class Ramp(Placed):
    """A fade of picture and sound, from or to black and silence."""

    edge: Literal["in", "out"]


class Layer(Placed):
    """None leaves a choice to the renderer. `fade` is in frames, at each end."""

    vertical: Vertical | None = None
    horizontal: Horizontal | None = None
    size: float | None = None
    fade: int | None = None


class TitleLayer(Layer):
    text: str
    color: str = "#ffffff"
    font: Path | None = None


class ImageLayer(Layer):
    source: Path


def speaker(name: str | None, file: Path | None) -> str | None:
    """A voice as speech synthesis names it."""
    return str(file) if file else name


class Speech(Placed):
    """One sentence: `text` spoken by `voice`, or the stretch of the recording `file` from `file_in` seconds."""

    text: str
    voice: str | None = None
    voice_file: Path | None = None
    file: Path | None = None
    file_in: Fraction = Fraction(0)
    captions: CaptionMode = "lines"

    @property
    def speaker(self) -> str | None:
        return speaker(self.voice, self.voice_file)


class Track(Frozen):
    """The music. It plays from `start` seconds; with `loop` it goes back to `loop[0]` whenever it reaches
    `loop[1]`. `fade` is the seconds over which it dies away at the edit's end."""

    source: Path
    start: Fraction = Fraction(0)
    loop: tuple[Fraction, Fraction] | None = None
    fade: Fraction = Fraction(0)


class Dressing(Frozen):
    music: Track | None = None
    fades: tuple[Ramp, ...] = ()
    titles: tuple[TitleLayer, ...] = ()
    images: tuple[ImageLayer, ...] = ()
    speech: tuple[Speech, ...] = ()
