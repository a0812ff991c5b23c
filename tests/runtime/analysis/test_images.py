import numpy as np
import pytest

from cutspec.runtime.analysis.images import edges


def test_edges_are_in_levels_a_pixel():
    ramp = np.add.outer(3 * np.arange(20), 4 * np.arange(30)).astype(np.uint8)
    assert edges(ramp)[1:-1, 1:-1] == pytest.approx(5)


def test_edges_are_the_same_wherever_they_lie_in_memory():
    picture = np.random.default_rng(0).integers(0, 256, (90, 160), np.uint8)
    kept = [(np.ones(picture.size + 4 * gap, np.float32), edges(picture)) for gap in range(100)]
    assert len({steepness.tobytes() for _, steepness in kept}) == 1
