"""How large a recipe, its numbers and its files may be. Each limit is far above real use, and is in the manual."""

from fractions import Fraction
from typing import NamedTuple

FILE_CHARACTERS = 1_000_000
FILES = 100
NESTING = 32
"""Of blocks in a file, and of imports, templates, conditions and defaults while they are worked out."""
STATEMENTS = 50_000
"""After templates are expanded."""
VALUES = 200_000
CHARACTERS = 10_000_000
"""Both hold for a recipe after templates are expanded, and for a YAML or JSON file with its aliases written out."""
TEXT_CHARACTERS = 20_000
"""What parameters may insert into one string."""
NUMBER_CHARACTERS = 30
NAME_CHARACTERS = 255
"""Of one file's or folder's name."""
PATH_CHARACTERS = 4000
ERRORS = 50
REPEATED_ERRORS = 500
"""A mistake in a template is met at each use, and reported once."""
EDIT_SECONDS = 6 * 3600
EDIT_SHOTS = 5000

LOCK_BYTES = 20_000_000
LOCK_VALUES = 500_000
LABELS_BYTES = 20_000_000
LABELS_LINES = 200_000


class Range(NamedTuple):
    """Both ends are allowed."""

    low: Fraction | int
    high: int

    def __str__(self) -> str:
        return f"from {float(self.low):,.10g} to {self.high:,}"

    def holds(self, number: Fraction | float) -> bool:
        return self.low <= number <= self.high


LONGEST = {"s": 86_400, "frames": 10_000_000, "beats": 100_000, "bars": 25_000, "shots": 10_000}
SHORTEST = Fraction(1, 1000)
PIXELS = Range(16, 8192)
FPS = Range(1, 240)
RATE_TERM = 2**31 - 1
"""Video files hold a frame rate as one 32-bit number over another."""
TEMPO = Range(20, 400)
METER = Range(1, 32)
SEED = Range(0, 2**32 - 1)
SPEED = Range(Fraction(1, 100), 100)
WEIGHT = Range(-1_000_000, 1_000_000)
COUNT = Range(0, 1_000_000)
POSITION = Range(1, 100_000)
DECIBELS = Range(-96, 24)
PERCENT = Range(Fraction(1, 10), 100)
