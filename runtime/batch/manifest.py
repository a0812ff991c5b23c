"""The list of a batch's videos, as JSON Lines: no spreadsheet can take a row's text for a formula there."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from cutspec.runtime.batch.video import Video
from cutspec.runtime.edit.plain import relative
from cutspec.runtime.files import atomic

SHARE_OF_TIME = 0.01


class Manifest:
    """The file at `path`, which lists `videos` with their paths relative to `folder`."""

    def __init__(self, path: Path, folder: Path, videos: Sequence[Video]) -> None:
        self.path, self.folder, self.videos = path, folder, videos
        self._due = 0.0

    def write(self) -> None:
        """Write the videos as they stand now."""
        began = time.monotonic()
        with atomic(self.path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
            for video in self.videos:
                line = json.dumps(asdict(video), ensure_ascii=False, default=lambda path: relative(path, self.folder))
                print(line, file=file)
        self._due = began + (time.monotonic() - began) / SHARE_OF_TIME

    def refresh(self) -> None:
        """Write it, as often as costs next to nothing."""
        if time.monotonic() >= self._due:
            self.write()
