"""Progress of long work. It is shown only where a front door has asked for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_shown: ContextVar[bool] = ContextVar("progress_shown", default=False)


@contextmanager
def showing_progress(shown: bool = True) -> Iterator[None]:
    """Inside this block, `progress` draws its bars, or does not."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


@contextmanager
def progress(title: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar on standard error; any thread may call it. Bars inside it are hidden."""
    if not _shown.get():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    title_column = TextColumn("{task.description}", markup=False)
    columns = title_column, BarColumn(), TaskProgressColumn(), TimeRemainingColumn(elapsed_when_finished=True)
    with (
        Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bars,
        showing_progress(False),
    ):
        task = bars.add_task(title, total=total)
        yield lambda amount: bars.advance(task, amount)
        bars.update(task, total=1, completed=1)
