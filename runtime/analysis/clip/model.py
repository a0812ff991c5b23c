"""Which CLIP model is in use, and where its converted form lies."""

import os
import shutil
from pathlib import Path

from cutspec.dsl.diagnostics import error, tell
from cutspec.runtime.files import cache_folder, content_hash, digest

DEFAULT_MODEL = "ViT-B-32-quickgelu/openai"
FACTS = "model.json"
"""The last file that a conversion writes. A folder without it is not whole."""
_CONVERSION = 1
"""Raise it when a conversion would give other embeddings."""
_MODEL_FILES = {".json", ".safetensors", ".bin", ".pt", ".pth"}


def model_name() -> str:
    """As CUTSPEC_CLIP gives it."""
    return os.environ.get("CUTSPEC_CLIP") or DEFAULT_MODEL


def model_id() -> str:
    """A short name that differs whenever the embeddings do. A folder is known by its content."""
    name = model_name()
    if not Path(name).is_dir():
        return f"clip-{digest(name, _CONVERSION)}"
    files = sorted(file for file in Path(name).iterdir() if file.suffix in _MODEL_FILES)
    return f"clip-{digest([content_hash(file) for file in files], _CONVERSION)}"


def model_folder() -> Path:
    """The converted model, which the first call on a machine downloads and converts."""
    folder = cache_folder("models") / model_id()
    if not (folder / FACTS).exists():
        from filelock import FileLock

        tell(f"preparing the CLIP model {model_name()}; this happens once")
        with FileLock(folder.with_suffix(".lock")):
            if not (folder / FACTS).exists():  # unless another run has made it meanwhile
                _prepare(folder)
    return folder


def _prepare(folder: Path) -> None:
    """Whatever a killed run left in the folder goes first, and a failure frees the disk again."""
    from cutspec.runtime.analysis.clip.convert import convert

    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir()
        convert(model_name(), folder)
    except OSError as fault:
        raise error(
            f'cannot store the CLIP model in "{folder.parent}": {fault.strerror}',
            help="make about 1 GB of room there, or set CUTSPEC_CACHE to another folder",
        ) from fault
    finally:
        if not (folder / FACTS).exists():
            shutil.rmtree(folder, ignore_errors=True)
