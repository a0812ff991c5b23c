"""Whether a video is made already. Each finished one has a receipt: a hash of its edit, its sources and its files."""

from pathlib import Path

from cutspec.runtime.batch.locks import batch_folder
from cutspec.runtime.batch.video import Video
from cutspec.runtime.edit.lock import Lock
from cutspec.runtime.edit.plain import plain, relative
from cutspec.runtime.files import content_hash, digest, write_text


def is_rendered(recipe: Path, lock: Lock, video: Video) -> bool:
    """Whether the outputs are there, untouched, and were made from this very timeline and these very files."""
    receipt = _receipt(recipe, video)
    if not all(path.is_file() for path in (receipt, *video.outputs)):
        return False
    return receipt.read_text() == _proof(recipe, lock, video)


def note_rendered(recipe: Path, lock: Lock, video: Video) -> None:
    """Write the receipt for outputs that have just been made from `lock`."""
    write_text(_receipt(recipe, video), _proof(recipe, lock, video))


def _receipt(recipe: Path, video: Video) -> Path:
    return batch_folder(recipe) / "rendered" / digest(relative(video.outputs[0], recipe.parent))


def _proof(recipe: Path, lock: Lock, video: Video) -> str:
    timeline = plain(video.timeline(lock), recipe.parent)
    return digest(timeline, sorted(lock.files.values()), *map(content_hash, video.outputs))
