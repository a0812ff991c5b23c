"""How a lock names a window to the solver. It stands apart so that checking a lock imports no arrays."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path


@dataclass(frozen=True)
class Pick:
    """A window, named in a way that outlasts one library."""

    source: Path
    source_in: Fraction
