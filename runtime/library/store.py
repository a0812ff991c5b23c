"""The file that holds one source's index: safetensors, with the plain fields as JSON in its header."""

import json
import math
import mmap
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from cutspec.dsl.diagnostics import Diagnostic
from cutspec.runtime.files import atomic
from cutspec.runtime.library.source import SourceIndex

_TYPES = {"BOOL": "?", "U8": "u1", "I32": "<i4", "F16": "<f2", "F32": "<f4", "F64": "<f8"}


@dataclass(frozen=True)
class Entry:
    """What the analysis of one source gave."""

    index: SourceIndex | None
    """None for a source that cannot be read."""
    fault: Diagnostic | None = None


def write_entry(file: Path, entry: Entry, source: Path) -> None:
    """Store the entry of `source` in `file`."""
    from safetensors.numpy import save

    fields = vars(entry.index) if entry.index else {}
    arrays = {name: np.ascontiguousarray(v) for name, v in fields.items() if isinstance(v, np.ndarray)}
    plain = {name: value for name, value in fields.items() if name not in arrays}
    # The source may have another name when the fault is next reported.
    fault = entry.fault and [entry.fault.message.split(f'"{source}"'), entry.fault.help]
    with atomic(file) as draft:
        draft.write_bytes(save(arrays, {"entry": json.dumps([plain, fault], default=str)}))


def read_entry(file: Path, source: Path, *, mapped: bool = False) -> Entry | None:
    """None if the file is missing or not whole. The arrays are read-only. `mapped` ones are read from disk
    only as they are used, and hold the file open."""
    try:
        with file.open("rb") as opened:
            data = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) if mapped else opened.read()
        start = 8 + int.from_bytes(data[:8], "little")
        header = json.loads(data[8:start])
        plain, fault = json.loads(header.pop("__metadata__")["entry"])
        arrays = {
            name: np.frombuffer(
                data, _TYPES[place["dtype"]], math.prod(place["shape"]), start + place["data_offsets"][0]
            ).reshape(place["shape"])
            for name, place in header.items()
        }
    except (OSError, ValueError, KeyError):
        return None
    if plain:
        plain |= {"fps": plain["fps"] and Fraction(plain["fps"]), "picture": tuple(plain["picture"])}
    return Entry(
        SourceIndex(**(plain | arrays)) if plain else None,
        fault and Diagnostic(f'"{source}"'.join(fault[0]), help=fault[1]),
    )
