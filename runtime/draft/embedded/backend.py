"""The embedded roles, as one `Backend`."""

from cutspec.runtime.analysis.clip import model_id
from cutspec.runtime.draft.embedded import captions, director, judge, narrator, screenwriter


class Embedded:
    """Each role is a plain function of its own module. No step ever falls back."""

    def __init__(self) -> None:
        self.identity: object = model_id()
        self.fallbacks: list[str] = []

    overview = staticmethod(captions.overview)
    captions = staticmethod(captions.captions)
    outline = staticmethod(screenwriter.outline)
    direct = staticmethod(director.direct)
    judge = staticmethod(judge.judge)
    narrate = staticmethod(narrator.narrate)
    illustrate = staticmethod(narrator.illustrate)
