"""One video of a batch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cutspec.dsl.diagnostics import error
from cutspec.runtime.edit.lock import Lock
from cutspec.runtime.edit.timeline import Timeline

Status = Literal["waiting", "rendered", "unchanged", "failed"]


@dataclass(slots=True)
class Video:
    """One variant of one row. Its fields are those of a line in the manifest."""

    row: int
    """Counting from 1, without the header and blank rows."""
    line: int | None
    """In the table's file."""
    variant: int
    values: dict[str, str]
    """As they would be given with `--set`, in the table's folder."""
    seed: int
    lock: Path
    outputs: tuple[Path, ...]
    status: Status = "waiting"
    error: str | None = None
    overlap: float | None = None
    """The largest share of footage that it has in common with another variant of its row."""

    def timeline(self, lock: Lock) -> Timeline:
        """The lock's, writing this video's files in place of those that the recipe names."""
        if len(lock.timeline.targets) != len(self.outputs):
            raise error("the recipe's outputs changed while the batch ran", help="run it again")
        pairs = zip(lock.timeline.targets, self.outputs, strict=True)
        targets = tuple(target.model_copy(update={"path": path}) for target, path in pairs)
        return lock.timeline.model_copy(update={"targets": targets})
