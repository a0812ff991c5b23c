"""Serves a recipe's review page on the loopback interface."""

import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from cutspec.dsl.diagnostics import error
from cutspec.dsl.files import read_recipe
from cutspec.review.guard import LOOPBACK
from cutspec.review.routes import make_app
from cutspec.runtime.progress import showing_progress
from cutspec.runtime.review.pictures import open_pictures
from cutspec.runtime.review.review import Review


@dataclass(frozen=True)
class Page:
    """It is listening already; requests wait for `serve`."""

    _server: uvicorn.Server
    _listener: socket.socket

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self._listener.getsockname()[1]}/"

    def serve(self) -> None:
        """Until `stop`, or Ctrl-C."""
        with showing_progress(False):
            self._server.run([self._listener])

    def stop(self) -> None:
        """Make `serve` return. Any thread may call it."""
        self._server.should_exit = True


@contextmanager
def open_page(recipe: Path, params: Mapping[str, object], port: int = 0) -> Iterator[Page]:
    """Plans first, so that a long analysis shows its progress. Errors in the recipe are for the page to show."""
    read_recipe(recipe)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as fault:
        reason = os.strerror(fault.errno or 0)
        raise error(f"cannot listen on port {port}: {reason}", help="leave out `--port` to take a free one") from None
    with listener, open_pictures() as pictures:
        review = Review(recipe, params, pictures)
        review.state()
        config = uvicorn.Config(
            make_app(review),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
        )
        yield Page(uvicorn.Server(config), listener)
