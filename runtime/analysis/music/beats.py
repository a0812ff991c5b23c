"""From the network's evidence to beats: the best path through time and tempo, placed between frames."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from cutspec.runtime.analysis.music.spectrum import FRAME_RATE, Floats

Frames = NDArray[np.intp]

_PERIODS = np.arange(14, 56)
"""Frames from beat to beat: 214 to 55 beats a minute."""
_REWARD = 0.7
"""Added to each beat's log-odds. More favours the faster of two levels."""
_FLOOR = -2.5
"""The lowest log-odds that count against a beat: a rest may fall on one."""
_STIFFNESS = 60.0
"""Cost of a change of tempo, times the change as a share."""
_JUMP = 30.0
"""Cost of any change of tempo at most, as between the songs of a mix."""
_STRAY = 2.0
"""Cost of a beat at twice or half the tempo of the minutes around it."""
_AROUND = 90 * FRAME_RATE
_SMOOTHING = 1.0
"""How firmly a beat is held in line with its neighbours, against a sure beat's own pull of 1."""


def find_beats(odds: Floats) -> Floats:
    """Seconds of the beats, from the first frame to the last. `odds` are a beat's log-odds at each frame."""
    # Where nothing near is a likely beat, the likeliest costs nothing, so a break does not slow the tempo.
    best_near = sliding_window_view(np.pad(odds, FRAME_RATE // 2, "edge"), FRAME_RATE + 1).max(axis=1)
    gains = np.maximum(odds + np.maximum(0, -_REWARD - best_near), _FLOOR) + _REWARD
    frames = _best_path(gains, np.zeros((1, len(_PERIODS))))
    if len(frames) < 4:
        return np.asarray(frames / FRAME_RATE)
    frames = _best_path(gains, _level_costs(frames, odds))
    return _placed(frames, odds) / FRAME_RATE


def chance(odds: Floats) -> Floats:
    """From log-odds."""
    return np.asarray(0.5 + np.tanh(odds / 2) / 2)


def at_beats(odds: Floats, beats: Floats) -> Floats:
    """The highest log-odds within a frame of each beat."""
    near = np.round(beats * FRAME_RATE).astype(int)[:, None] + np.arange(-1, 2)
    return np.asarray(odds.take(near, mode="clip").max(axis=1))


def _best_path(gains: Floats, costs: Floats) -> Frames:
    """Dynamic programming over a beat's frame and the period before it. `costs` is (seconds, periods)."""
    longest, columns = int(_PERIODS[-1]), np.arange(len(_PERIODS))
    change = np.maximum(np.abs(_PERIODS[:, None] - _PERIODS) - 0.8, 0) / np.minimum.outer(_PERIODS, _PERIODS)
    penalty = np.minimum(_STIFFNESS * change, _JUMP)
    # Row `longest + n` holds the best total for a beat on frame n, by the period that follows it.
    onward = np.zeros((longest + len(gains), len(_PERIODS)))
    came_by = np.zeros(onward.shape, np.int8)
    for first in range(0, len(gains), _PERIODS[0]):
        frames = np.arange(first, min(first + _PERIODS[0], len(gains)))
        arrived = onward[longest + frames[:, None] - _PERIODS, columns] + gains[frames, None]
        options = (arrived - costs[min(first // FRAME_RATE, len(costs) - 1)])[:, None, :] - penalty
        came_by[longest + frames] = best = options.argmax(axis=2)
        onward[longest + frames] = np.take_along_axis(options, best[..., None], axis=2)[..., 0]
    ends = np.where(np.arange(longest, 0, -1)[:, None] <= _PERIODS, onward[-longest:], -np.inf)
    row, column = divmod(int(ends.argmax()), len(_PERIODS))
    frame, path = len(gains) - longest + row, []
    while frame >= 0:
        path.append(frame)
        column = came_by[longest + frame, column]
        frame -= _PERIODS[column]
    return np.array(path[::-1], np.intp)


def _level_costs(frames: Frames, odds: Floats) -> Floats:
    """Costs by second and period that hold a half-time passage to the level of the music around it."""
    periods = np.diff(frames)
    votes = periods * chance(odds[frames[1:]])
    octaves = np.abs(np.log2(_PERIODS[:, None] / _PERIODS))
    costs = []
    for frame in range(0, len(odds), FRAME_RATE):
        near = np.abs(frames[1:] - np.clip(frame, _AROUND, max(_AROUND, len(odds) - _AROUND))) < 1.5 * _AROUND
        support = np.bincount(periods[near] - _PERIODS[0], votes[near], len(_PERIODS))
        usual = (support @ np.maximum(0, 1 - octaves / 0.15)).argmax()
        costs.append(_STRAY * np.clip((octaves[usual] - 0.2) / 0.6, 0, 1))
    return np.array(costs)


def _placed(frames: Frames, odds: Floats) -> Floats:
    """Each beat moved to the top of its peak, then smoothed: the less sure a beat, the more it follows others."""
    near = frames[:, None] + np.arange(-2, 3)
    peaks = chance(odds.take(near, mode="clip")) ** 2 + 1e-9
    centres, trust = (peaks * near).sum(axis=1) / peaks.sum(axis=1), peaks.max(axis=1) + 1e-3
    # Whittaker's smoother: least squares with a cost on second differences, except where the tempo jumps.
    stiffness = np.where(np.abs(np.diff(frames, 2)) > 3, 1e-3, _SMOOTHING)
    bands = np.zeros((3, len(frames)))
    bands[0] = trust + np.convolve(stiffness, [1, 4, 1])
    bands[1, :-1] = np.convolve(stiffness, [-2, -2])
    bands[2, :-2] = stiffness
    return np.asarray(solveh_banded(bands, trust * centres, lower=True))
