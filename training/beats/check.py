"""Score a network and the decoder on the held-out clips: python -m training.beats.check CLIPS WEIGHTS.onnx"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.beats import bias, f_measure
from cutspec.runtime.analysis.music.network import BeatNetwork
from cutspec.runtime.analysis.music.pulse import detect
from cutspec.runtime.analysis.music.spectrum import Floats
from training.beats.clips import Clip, load


def scores(clip: Clip, odds: Floats) -> list[float]:
    """F-measures of beats and of downbeats, the bias in ms, and whether a pulse was found."""
    pulse = detect(clip.bands, odds)
    beats, downbeats = (pulse.beats, pulse.downbeats) if pulse else (np.zeros(0), np.zeros(0))
    bars = f_measure(downbeats, clip.downbeats) if len(clip.downbeats) else np.nan
    return [f_measure(beats, clip.beats), bars, 1000 * bias(beats, clip.beats), bool(pulse)]


def report(heard: list[tuple[Clip, Floats]]) -> None:
    """Print the mean scores by kind of clip and by meter."""
    groups = defaultdict(list)
    for clip, odds in heard:
        row = scores(clip, odds)
        groups[clip.kind].append(row)
        if clip.kind != "recording" and len(clip.downbeats) > 2:
            meter = np.median(np.diff(np.searchsorted(clip.beats, clip.downbeats - 0.01)))
            groups[f"meter {meter:.0f}"].append(row)
            if np.std(np.log(np.diff(clip.beats))) > 0.015:
                groups["drifting"].append(row)
    print(f"{'':10} {'clips':>6} {'beats':>8} {'bars':>8} {'bias ms':>8} {'pulse':>8}")
    for name, rows in sorted(groups.items()):
        print(f"{name:10} {len(rows):6}", *(f"{x:8.3f}" for x in np.ma.masked_invalid(rows).mean(0).filled(np.nan)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    network = BeatNetwork(arguments.weights)
    report([(clip, network(clip.bands)) for clip in load(arguments.clips) if clip.held_out])


if __name__ == "__main__":
    main()
