"""The renderer's speed and memory, side by side with MoviePy and with decoding plus encoding alone.

    python -m benchmarks.render CORPUS [--only PART ...] [--sizes 1280x720 1920x1080 1080x1920] [--seconds 30]

All use x264 at the settings of `quality standard`, and AAC. Every ratio is given for wall time, which needs a
quiet machine, and for CPU time.

cuts      Shots of 1.5 s over music, against MoviePy and against the floor. The floor is plain single-threaded PyAV:
          seek and decode for each shot, one unbroken H.264 stream, and the AAC track. Its wall time is that CPU time
          shared perfectly among the cores. Scaling is left out of it, and given beside it.
dressed   The same with a dissolve at every cut and titles over half of the edit, against MoviePy.
swap      Whole `cutspec render` commands on an edit of 40 shots: from an empty cache, and after one shot is banned.
preview   A whole `cutspec render --preview` command on that edit.
memory    The peak of a process that renders 1,000 short shots with their own sound and with dissolves.
loudness  What FFmpeg's own meter reads from 20 s of each song, once rendered.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
from imageio_ffmpeg import get_ffmpeg_exe

from benchmarks.measuring import ANALYSIS, Cost, scratch_cache, timed
from cutspec.compiler.dressing import Blend, Dressing, TitleLayer, Track
from cutspec.runtime.edit.timeline import Shot, Target, Timeline
from cutspec.runtime.files import cache_folder
from cutspec.runtime.media.audio import read_audio
from cutspec.runtime.media.picture import Picture
from cutspec.runtime.media.probe import probe
from cutspec.runtime.render.encoding import SAMPLE_RATE, picture_writer, write_sound
from cutspec.runtime.render.formats import encoding_for, sound_encoding_for
from cutspec.runtime.render.framing import crop_boxes
from cutspec.runtime.render.overlays import FADE, TITLE_SIZE
from cutspec.runtime.render.text.fonts import DEFAULT_FONT
from cutspec.runtime.render.video import render
from cutspec.runtime.render.workers import share_cores

FPS, SHOT_FRAMES, DISSOLVE = 24, 36, Blend(kind="dissolve", frames=12)
FILM, SONG = "footage/edited/bbb_full.mp4", "music/singularity_coherence.ogg"
PARTS = "cuts", "dressed", "swap", "preview", "memory", "loudness"


def forget() -> None:
    shutil.rmtree(cache_folder("render"))


def montage(corpus: Path, target: Target, seconds: int, *, dressed: bool) -> Timeline:
    chance, common = random.Random(0), {"section": "all", "source": corpus / FILM, "frames": SHOT_FRAMES}
    starts = range(0, seconds * FPS, SHOT_FRAMES)
    shots = [
        Shot(start=start, source_in=Fraction(at, FPS), transition=DISSOLVE if dressed and start else None, **common)
        for start, at in zip(starts, chance.sample(range(50 * FPS, 480 * FPS), len(starts)), strict=True)
    ]
    titles = [TitleLayer(start=shot.start, frames=2 * SHOT_FRAMES, text=f"Part {shot.start}") for shot in shots[1:-1:4]]
    music = Track(source=corpus / SONG, loop=(Fraction(0), Fraction(200)))
    dressing = Dressing(music=music, titles=titles if dressed else ())
    return Timeline(fps=FPS, frames=shots[-1].end, targets=(target,), shots=shots, dressing=dressing)


def stretch(shot: Shot) -> Iterator[av.VideoFrame]:
    with av.open(shot.source) as container:
        container.streams.video[0].codec_context.thread_count = 1
        container.seek(int(shot.source_in * av.time_base))
        frames = (frame for frame in container.decode(video=0) if frame.time >= shot.source_in)
        yield from islice(frames, shot.frames)


def floor(timeline: Timeline, folder: Path) -> tuple[Cost, Cost]:
    """Without scaling, and with it."""
    (target,), info = timeline.targets, probe(timeline.shots[0].source)
    box = crop_boxes(timeline.shots[0], range(1), info.width / info.height, target.width / target.height)[0]
    convert = Picture(info, target.width, target.height, box=tuple(box.tolist()))
    began, scaling = time.process_time(), 0.0
    with picture_writer(folder / "picture.mp4", encoding_for(target, timeline.fps, preview=False), threads=1) as write:
        for shot in timeline.shots:
            for frame in stretch(shot):
                before = time.process_time()
                picture = convert(frame)
                scaling += time.process_time() - before
                write(picture)
    song = read_audio(timeline.dressing.music.source, rate=SAMPLE_RATE, channels=2, duration=timeline.frames / FPS)
    blocks = (song[at : at + SAMPLE_RATE] for at in range(0, len(song), SAMPLE_RATE))
    write_sound(folder / "sound.mp4", blocks, sound_encoding_for(target, preview=False))
    spent, (workers, threads) = time.process_time() - began, share_cores(len(timeline.shots))
    return tuple(Cost(cpu / (workers * threads), cpu) for cpu in (spent - scaling, spent))


def with_moviepy(timeline: Timeline, out: Path) -> None:
    """As its manual does it: subclips end to end, or overlapping in a composite, under text clips."""
    import moviepy
    from moviepy import afx, vfx

    (target,), seconds = timeline.targets, timeline.frames / FPS
    size, source = (target.width, target.height), str(timeline.shots[0].source)
    dressed = bool(timeline.dressing.titles)
    # Each side of a dissolve has a reader of its own, or every frame of it would cost two seeks.
    films, clips = [moviepy.VideoFileClip(source, audio=False) for _ in range(1 + dressed)], []
    for number, shot in enumerate(timeline.shots):
        lead, tail = DISSOLVE.before / FPS * bool(shot.transition), DISSOLVE.after / FPS * dressed
        film, first = films[number % len(films)], float(shot.source_in)
        clip = film.subclipped(first - lead, first + shot.frames / FPS + tail)
        if (width := round(film.h * size[0] / size[1])) < film.w:
            clip = clip.cropped(x_center=film.w / 2, width=width)
        if tuple(clip.size) != size:
            clip = clip.resized(size)
        if lead:
            clip = clip.with_start(shot.start / FPS - lead).with_effects([vfx.CrossFadeIn(DISSOLVE.frames / FPS)])
        clips.append(clip)
    for title in timeline.dressing.titles:
        look = {
            "font_size": round(TITLE_SIZE * min(size)),
            "color": "white",
            "stroke_color": "black",
            "stroke_width": 2,
        }
        text = moviepy.TextClip(DEFAULT_FONT, title.text, duration=title.frames / FPS, **look).with_position("center")
        clips.append(text.with_start(title.start / FPS).with_effects([vfx.CrossFadeIn(FADE), vfx.CrossFadeOut(FADE)]))
    video = moviepy.CompositeVideoClip(clips, size) if dressed else moviepy.concatenate_videoclips(clips)
    song = moviepy.AudioFileClip(timeline.dressing.music.source, fps=SAMPLE_RATE)
    song = (
        song.subclipped(0, seconds) if seconds < song.duration else song.with_effects([afx.AudioLoop(duration=seconds)])
    )
    options = dict(encoding_for(target, timeline.fps, preview=False).options)
    sound = dict(sound_encoding_for(target, preview=False).options)
    track = out.with_suffix(".m4a")
    song.write_audiofile(track, SAMPLE_RATE, codec="aac", ffmpeg_params=as_arguments(sound, "a"), logger=None)
    video.with_duration(seconds).write_videofile(
        str(out),
        FPS,
        "libx264",
        audio=str(track),
        audio_codec="copy",
        ffmpeg_params=as_arguments(options, "v"),
        logger=None,
    )
    for clip in (*films, song):
        clip.close()


def as_arguments(options: dict[str, str], stream: str) -> list[str]:
    return [word for name, value in options.items() for word in (f"-{name}:{stream}", value)]


def compare(corpus: Path, target: Target, seconds: int, *, dressed: bool) -> None:
    timeline, folder = montage(corpus, target, seconds, dressed=dressed), target.path.parent
    forget()
    ours, theirs = timed(render, timeline), timed(with_moviepy, timeline, folder / "moviepy.mp4")
    print(f"{'dressed' if dressed else 'cuts'}, {target.width}x{target.height}, {timeline.frames / FPS:g} s: {ours}")
    print(f"  MoviePy {theirs}: {theirs / ours} times as long")
    if not dressed:
        least, scaled = floor(timeline, folder)
        print(f"  floor {least}: we take {ours / least} times that, or {ours / scaled} if it scales")


def commands(corpus: Path, target: Target, parts: list[str]) -> None:
    recipe = target.path.with_suffix(".cut")
    text = f'footage "{corpus / FILM}"\nmusic "{corpus / SONG}" tempo 120\nlength 60s\npace 1.5s\n'
    recipe.write_text(f"{text}output {target.width}x{target.height} {FPS}fps\n")

    def cutspec(*arguments: str) -> list[dict]:
        command = [sys.executable, "-m", "cutspec", *arguments, recipe, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["shots"]

    shots = cutspec("plan")
    if "preview" in parts:
        forget()
        cost = timed(cutspec, "render", "--preview")
        print(f"preview of 60 s: {cost}, {60 / cost.wall:.1f} times real time ({60 / cost.cpu:.1f} for each core)")
    if "swap" in parts:
        forget()
        full, banned = timed(cutspec, "render"), shots[len(shots) // 2]
        with recipe.open("a") as file:
            file.write(f'ban "{corpus / FILM}" from {banned["source_in"]:.3f}s to {banned["source_out"]:.3f}s\n')
        again = timed(cutspec, "render")
        changed = sum(a["source_in"] != b["source_in"] for a, b in zip(shots, cutspec("plan"), strict=True))
        print(
            f"swap of {changed} in {len(shots)}, {target.width}x{target.height}: {again} after {full}: {again / full}"
        )


def memory(corpus: Path, target: Target, count: int) -> None:
    film, frames = corpus / "awkward/forensics_VID_20191220_170832.mp4", 2
    step = (probe(film).duration - Fraction(1, 2)) / count
    common = {"section": "all", "source": film, "frames": frames, "sound": 0}
    blend = Blend(kind="dissolve", frames=frames)
    shots = [
        Shot(start=n * frames, source_in=Fraction(1, 10) + n * step, transition=blend, **common) for n in range(count)
    ]
    timeline = Timeline(fps=FPS, frames=count * frames, targets=(target,), shots=shots)
    script = f"import sys; from {__spec__.name} import peak_of; peak_of(sys.stdin.read())"
    forget()
    subprocess.run([sys.executable, "-c", script], input=timeline.model_dump_json(), text=True, check=True)


def peak_of(document: str) -> None:
    timeline = Timeline.model_validate_json(document)
    (output,) = render(timeline)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"memory for {len(timeline.shots)} shots, {probe(output).width}x{probe(output).height}: {peak / 1e6:.0f} MB")


def loudness(corpus: Path, folder: Path) -> None:
    target, readings = Target(path=folder / "loud.mp4", width=64, height=64), []
    card = Shot(section="all", start=0, frames=20 * FPS, card="black")
    for song in sorted((corpus / "music").iterdir()):
        dressing = Dressing(music=Track(source=song, start=Fraction(20)))
        render(Timeline(fps=FPS, frames=card.frames, targets=(target,), shots=[card], dressing=dressing))
        meter = [get_ffmpeg_exe(), "-i", target.path, "-vn", "-af", "ebur128=peak=true", "-f", "null", "-"]
        summary = subprocess.run(meter, capture_output=True, text=True, check=True).stderr.rpartition("Summary")[2]
        readings.append([float(re.search(rf"{name}:\s+(\S+)", summary)[1]) for name in ("I", "Peak")])
    levels, peaks = zip(*readings, strict=True)
    print(f"loudness of {len(levels)} songs: {min(levels)} to {max(levels)} LUFS; highest true peak {max(peaks)} dB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=lambda text: Path(text).absolute())
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", default=["1280x720", "1920x1080", "1080x1920"])
    parser.add_argument("--seconds", type=int, default=30, help="of `cuts` and `dressed`")
    parser.add_argument("--shots", type=int, default=1000, help="of `memory`")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    os.environ["CUTSPEC_HARDWARE"] = "off"
    with scratch_cache(*ANALYSIS) as scratch:
        sizes = [map(int, size.split("x")) for size in arguments.sizes]
        targets = [Target(path=Path(scratch, "out.mp4"), width=width, height=height) for width, height in sizes]
        for part in (part for part in ("cuts", "dressed") if part in arguments.only):
            for target in targets:
                compare(arguments.corpus, target, arguments.seconds, dressed=part == "dressed")
        if {"swap", "preview"} & set(arguments.only):
            commands(arguments.corpus, targets[0], arguments.only)
        if "memory" in arguments.only:
            memory(arguments.corpus, targets[0], arguments.shots)
        if "loudness" in arguments.only:
            loudness(arguments.corpus, scratch)


if __name__ == "__main__":
    main()
