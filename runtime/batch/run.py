"""A batch from start to end: check every row, see what is done already, and make the rest."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from cutspec.dsl.diagnostics import CutspecError, error, log, warn
from cutspec.dsl.params import as_written
from cutspec.runtime.batch.analysing import Needs
from cutspec.runtime.batch.checking import check_batch
from cutspec.runtime.batch.locks import batch_folder
from cutspec.runtime.batch.manifest import Manifest
from cutspec.runtime.batch.receipts import is_rendered
from cutspec.runtime.batch.template import Template
from cutspec.runtime.batch.variants import SHARE, overlaps
from cutspec.runtime.batch.video import Video
from cutspec.runtime.batch.workers.pools import Pool, Processes
from cutspec.runtime.batch.workers.tasks import Outcome, Task
from cutspec.runtime.cores import usable_cores
from cutspec.runtime.edit.lock import read_lock
from cutspec.runtime.edit.planning import plan
from cutspec.runtime.files import AnyPath, cache_folder, full_path, scratch_folder
from cutspec.runtime.progress import progress


@dataclass(frozen=True)
class Batch:
    """How a batch went."""

    videos: list[Video]
    manifest: Path | None = None
    """None if the rows were only checked."""

    @property
    def failed(self) -> list[Video]:
        """The videos that could not be made. Each has its `error`."""
        return [video for video in self.videos if video.status == "failed"]

    @property
    def overlap(self) -> float | None:
        """The largest share of footage that two variants of one row have in common."""
        return max((video.overlap for video in self.videos if video.overlap is not None), default=None)


def batch(
    recipe: AnyPath,
    rows: AnyPath | None = None,
    params: Mapping[str, object] | None = None,
    *,
    variants: int = 1,
    preview: bool = False,
    check: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Batch:
    """Make a video of each row of a table, or `variants` of each; without a table, of the recipe as it is.

    A fault that shows in the check raises `CutspecError` before anything is made. A later one marks its video as
    failed, and the rest go on. `params` fill what the table leaves empty. `jobs` videos are made at once: by
    default, one for each core. `cluster` is the address of a Ray cluster.
    """
    if variants < 1 or (jobs is not None and jobs < 1):
        raise error("`variants` and `jobs` count from 1")
    table = full_path(rows) if rows else None
    folder = table.parent.resolve() if table and table.parent.is_dir() else Path.cwd()
    template = Template(full_path(recipe), folder)
    settings = {name: as_written(value) for name, value in (params or {}).items() if value is not None}
    with _saying_once():
        checked = check_batch(template, table, settings, variants, preview=preview)
        videos = [video for row in checked for video in row]
        if check:
            return Batch(videos)
        name = (f"{table.name}." if table else "") + ("preview." if preview else "") + "manifest.jsonl"
        manifest = Manifest(batch_folder(template.path) / name, template.path.parent, videos)
        with _alone(template.path), scratch_folder(cache_folder("render")) as scratch:
            blank = Task(step="render", scratch=scratch, recipe=template.path, folder=folder, preview=preview)
            try:
                _make(template, checked, blank, manifest, jobs, cluster)
                _measure_overlap(checked)
            finally:
                manifest.write()
    return Batch(videos, manifest.path)


def _make(
    template: Template, rows: list[list[Video]], blank: Task, manifest: Manifest, jobs: int | None, address: str | None
) -> None:
    """Make the videos that are not up to date. `blank` holds what all their tasks have in common."""
    needs = Needs()
    unplanned = [row for row in rows if not _survey(template, row, needs)]
    manifest.write()
    if not (count := len(_waiting(rows))):
        return
    cores = usable_cores()
    size = min(jobs or cores, count)
    blank.cores = 1 if address else math.ceil(cores / size)
    with closing(_pool(size, address)) as pool:
        needs.analyse(pool if address else None, blank.scratch)
        # Each variant is solved against those before it; after that, all can render side by side.
        if chains := [row for row in unplanned if len(row) > 1]:
            _plan_variants(pool, chains, blank)
        _render(pool, _waiting(rows), blank, manifest)


def _plan_variants(pool: Pool, rows: list[list[Video]], blank: Task) -> None:
    tasks = ((row, blank.model_copy(update={"step": "plan", "videos": tuple(row)})) for row in rows)
    with progress(f"Choosing the variants of {len(rows)} rows", len(rows)) as advance:
        for row, outcome in pool.run(tasks):
            _take(row, outcome)
            advance(1)


def _render(pool: Pool, videos: list[Video], blank: Task, manifest: Manifest) -> None:
    tasks = ((video, blank.model_copy(update={"videos": (video,)})) for video in videos)
    with progress(f"Making {len(videos)} videos", len(videos)) as advance:
        for video, outcome in pool.run(tasks):
            video.status = "rendered" if outcome.rendered else "unchanged"
            _take([video], outcome)
            manifest.refresh()
            advance(1)


def _waiting(rows: list[list[Video]]) -> list[Video]:
    return [video for row in rows for video in row if video.status == "waiting"]


def _pool(size: int, address: str | None) -> Pool:
    if address:
        from cutspec.runtime.batch.workers.cluster import Cluster

        return Cluster(address)
    return Processes(size) if size > 1 else Pool()


def _survey(template: Template, row: list[Video], needs: Needs) -> bool:
    """Whether the row's locks are up to date. Marks the videos whose files are too; adds the rest to `needs`."""
    planned = True
    for video in row:
        recipe = template.expand(video.values)
        try:
            if is_rendered(template.path, plan(recipe, path=video.lock, locked=True).lock, video):
                video.status = "unchanged"
        except (CutspecError, OSError):  # stale, or a fault that the video's own task will report
            needs.add(recipe)
            planned = False
    return planned


def _take(videos: Sequence[Video], outcome: Outcome) -> None:
    """Show what a task's worker had to say, and mark the videos that failed."""
    for level, message in outcome.said:
        log.log(level, "%s", message)
    for place, message in outcome.errors.items():
        videos[place].status, videos[place].error = "failed", message


def _measure_overlap(rows: list[list[Video]]) -> None:
    """Fill in each variant's `overlap`, and warn if some are too alike."""
    crowded = []
    for row in rows:
        if len(made := [video for video in row if video.status != "failed"]) > 1:
            shares = overlaps([read_lock(video.lock).timeline for video in made])
            for video, share in zip(made, shares, strict=True):
                video.overlap = round(share, 3)
            crowded += [max(shares)] if max(shares) > SHARE + 0.005 else []
    if crowded:
        where = f" in {len(crowded)} of {len(rows)} rows" if len(rows) > 1 else ""
        hint = "there is too little else that fits the recipe: add footage, ask for less, or make fewer variants"
        warn(f"variants share up to {max(crowded):.0%} of their footage{where}", help=hint)


@contextmanager
def _alone(recipe: Path) -> Iterator[None]:
    """Only one batch of a recipe runs at a time."""
    batch_folder(recipe).mkdir(exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(batch_folder(recipe) / "running", blocking=False))
        except Timeout:
            raise error(f'another batch of "{recipe.name}" is running', help="wait for it to end") from None
        yield


@contextmanager
def _saying_once() -> Iterator[None]:
    """A warning about the recipe or the footage would otherwise come with every row."""
    said: set[int] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(said)
        said.add(hash(record.getMessage()))
        return len(said) > count

    log.addFilter(is_new)
    try:
        yield
    finally:
        log.removeFilter(is_new)
