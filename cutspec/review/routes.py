"""The page's requests, each handed to the `Review`. No request names a file."""

import json
import mimetypes
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict

from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.dsl.values import Attribute
from cutspec.review import STATIC
from cutspec.review.guard import Guard
from cutspec.runtime.review.review import Choice, Extent, LibraryChoice, Review, described

T = TypeVar("T")

FOR_GOOD = {"Cache-Control": "private, max-age=31536000, immutable"}
"""A picture's name stands for its content."""


class Json(JSONResponse):
    """ASCII, so that a file name that is not valid Unicode gets through."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


class Seen(BaseModel):
    """A request's body. Each names the version of the state that the page shows."""

    model_config = ConfigDict(allow_inf_nan=False)
    version: str


class OfShot(Seen):
    number: int


class Pinning(OfShot):
    choice: Choice | None = None


class Trial(OfShot):
    choice: Choice


class Banning(OfShot):
    extent: Extent


class Clip(Seen):
    shot: LibraryChoice


class Correction(Seen):
    shot: int
    attribute: Attribute
    name: str
    add_log: bool = False


def _found(picture: T | None) -> T:
    if picture is None:
        raise HTTPException(404)
    return picture


async def _refusal(request: Request, problem: Exception) -> Json:
    fault = problem if isinstance(problem, CutspecError) else error(str(problem))
    return Json({"errors": [*map(described, fault.diagnostics)]}, 409)


def make_app(review: Review) -> Guard:
    """The page's files, its pictures, and one route for each method of the review."""
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may say otherwise, and then no module loads
    app = FastAPI(openapi_url=None, exception_handlers={CutspecError: _refusal, OSError: _refusal})

    @app.get("/api/current")
    def current(version: str) -> Json:
        return Json(review.is_current(version))

    @app.get("/api/state")
    def state() -> Json:
        return Json(review.state())

    @app.get("/api/made")
    def made(name: str) -> Json:
        return Json(review.pictures.is_made(name))

    @app.get("/api/why")
    def why(version: str, number: int) -> Json:
        return Json(review.why(version, number))

    @app.get("/api/styles")
    def styles(version: str) -> Json:
        return Json(review.styles(version))

    @app.get("/api/search")
    def search(version: str, query: str = "", offset: Annotated[int, Query(ge=0)] = 0) -> Json:
        return Json(review.search(version, query, offset))

    @app.post("/api/clip")
    def clip(body: Clip) -> Json:
        return Json(review.clip(body.version, body.shot))

    @app.post("/api/trial")
    def trial(body: Trial) -> Json:
        return Json(review.trial(body.version, body.number, body.choice))

    @app.post("/api/pin")
    def pin(body: Pinning) -> Json:
        return Json(review.pin(body.version, body.number, body.choice))

    @app.post("/api/unpin")
    def unpin(body: OfShot) -> Json:
        return Json(review.unpin(body.version, body.number))

    @app.post("/api/ban")
    def ban(body: Banning) -> Json:
        return Json(review.ban(body.version, body.number, body.extent))

    @app.post("/api/correct")
    def correct(body: Correction) -> Json:
        return Json(review.correct(body.version, body.shot, body.attribute, body.name, add_log=body.add_log))

    @app.post("/api/undo")
    def undo(body: Seen) -> Json:
        return Json(review.undo(body.version))

    @app.get("/stills/{name}.jpg")
    def still(name: str) -> Response:
        return Response(_found(review.pictures.still(name)), media_type="image/jpeg", headers=FOR_GOOD)

    @app.get("/videos/{name}.mp4")
    def video(name: str) -> Response:
        return FileResponse(_found(review.pictures.video(name)))

    @app.get("/waveforms/{name}")
    def waveform(name: str) -> Json:
        return Json(_found(review.pictures.waveform(name)))

    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app)
