"""A whole storyboard, with its stills, for a page that has no server behind it."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

from cutspec.runtime.edit.planning import Plan
from cutspec.runtime.progress import progress
from cutspec.runtime.review.pictures import open_pictures
from cutspec.runtime.review.storyboard import Data, Storyboard


def sheet_of(plan: Plan, only: int | None = None) -> Data:
    """The timeline, and the reasons for every shot or for `only` one. `stills` holds data URLs by name."""
    with open_pictures(all_cores=True) as pictures:
        board = Storyboard(plan, pictures)
        edit = {key: value for key, value in board.overview.items() if key not in ("video", "interim")}
        waveform = pictures.waveform(board.overview["video"])
        numbers = [shot["number"] for shot in edit["shots"]] if only is None else [only]
        whys = {number: board.why(number) for number in numbers}
        shown = [*edit["shots"], *(other for why in whys.values() for other in why["runners_up"])]
        names = list(dict.fromkeys(shot["still"] for shot in shown))
        groups = pictures.near_together(names)
        with progress("Taking stills", len(groups)) as advance, ThreadPoolExecutor() as pool:
            for _ in pool.map(pictures.take_stills, groups):
                advance(1)
        stills = {name: f"data:image/jpeg;base64,{b64encode(pictures.still(name) or b'').decode()}" for name in names}
        return {"edit": edit, "waveform": waveform, "whys": whys, "styles": board.styles(), "stills": stills}
