import random
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import opentimelineio as otio
import pysubs2
import pytest
from PIL import Image

from cutspec.compiler.dressing import Blend, Dressing, Ramp, Speech, TitleLayer, Track
from cutspec.dsl.diagnostics import CutspecError
from cutspec.runtime.edit.lock import Chosen, Lock
from cutspec.runtime.edit.planning import Plan
from cutspec.runtime.export.formats import export
from cutspec.runtime.export.timecode import read_timecode, timecode
from cutspec.runtime.files import content_hash
from tests.fixtures import click_track, numbered_clip, write_sound
from tests.project import run, run_json
from tests.runtime.export.readers import read
from tests.runtime.render.timelines import timeline

NTSC = Fraction(30000, 1001)
FRAME = float(1 / NTSC)
EDITORS = [".otio", ".xml", ".fcpxml", ".edl"]
AWKWARD = "-50% <b> & 'é' {x} #1 =.mp4"
DROP_ORIGIN, PLAIN_ORIGIN = 107_892 + 1_788, 36_000 * 30


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    song = click_track(folder / "song.wav", [0.5], 6)
    numbered_clip(folder / "drop.mov", 120, fps=NTSC, audio=song, options=("-timecode", "01:00:59;18", "-t", "4.004"))
    numbered_clip(folder / "plain.mov", 120, fps=NTSC, options=("-timecode", "10:00:00:00"))
    numbered_clip(folder / "pal.mov", 100, fps=25, options=("-timecode", "02:00:00:00"))
    numbered_clip(folder / "fast.mov", 200, fps=50)
    numbered_clip(folder / AWKWARD, 60, fps=NTSC)
    Image.new("RGB", (90, 160), "red").save(folder / "photo.jpg")
    click_track(folder / "voice.wav", [0.2], 1.5)
    return folder


def exported(out, *shots, fps=NTSC, **dressing):
    edit = timeline(out.with_suffix(".mp4"), *shots, fps=fps, size=(320, 180))
    edit = edit.model_copy(update={"dressing": Dressing(**dressing)})
    files = {shot.source: content_hash(shot.source) for shot in edit.shots if shot.source}
    chosen = Chosen(width=320, height=180, fps=fps)
    lock = Lock(version=1, recipe="", basis="", solver="auto", energy=0, chosen=chosen, files=files, timeline=edit)
    return export(Plan(lock, out.with_suffix(".lock")), out)


def shot(source, frames, first=0, **fields):
    return {"source": source, "frames": frames, "source_in": first / NTSC, **fields}


@pytest.mark.parametrize("suffix", EDITORS)
def test_cuts_count_from_the_embedded_timecode(media, tmp_path, suffix):
    shots = shot(media / "drop.mov", 31, 20), shot(media / "plain.mov", 47, 73), shot(media / AWKWARD, 13, 5)
    picture, sounds, blends = read(exported(tmp_path / f"a & <b>{suffix}", *shots), NTSC)
    assert [clip[:3] for clip in picture] == [
        (media / "drop.mov", 0, 31),
        (media / "plain.mov", 31, 47),
        (media / AWKWARD, 78, 13),
    ]
    assert [clip.timecode / FRAME for clip in picture] == pytest.approx(
        [DROP_ORIGIN + 20, PLAIN_ORIGIN + 73, 5], abs=0.01
    )
    assert not sounds and not blends


def test_an_edl_names_drop_frame_sources_and_keeps_names_literal(media, tmp_path):
    text = exported(tmp_path / "a.edl", shot(media / "drop.mov", 31, 20), shot(media / AWKWARD, 13)).read_text("utf-8")
    assert "FCM: DROP FRAME\n001  AX       V     C        01:01:00;10 01:01:01;11 00:00:00:00 00:00:01:01\n" in text
    assert "FCM: NON-DROP FRAME\n002" in text
    assert f"* FROM CLIP NAME: {AWKWARD}\n" in text


def test_the_otio_adapter_reads_fcpxml_once_it_stops_truncating_the_rate(media, tmp_path, monkeypatch):
    from otio_fcpx_xml_adapter.fcpx_xml import FcpxXml

    monkeypatch.setattr(
        FcpxXml, "_format_frame_rate", lambda self, key: float(1 / Fraction("/".join(self._format_frame_duration(key))))
    )
    out = exported(tmp_path / "a.fcpxml", shot(media / "drop.mov", 31, 20), shot(media / "plain.mov", 47, 73))
    clips = list(FcpxXml(out.read_text("utf-8")).to_otio()[0].find_clips())
    assert [clip.media_reference.target_url for clip in clips] == [
        (media / name).as_uri() for name in ("drop.mov", "plain.mov")
    ]
    assert [clip.source_range.start_time.value for clip in clips] == pytest.approx(
        [DROP_ORIGIN + 20, PLAIN_ORIGIN + 73], abs=0.01
    )
    assert [clip.duration().value for clip in clips] == pytest.approx([31, 47], abs=0.01)


@pytest.mark.parametrize("suffix", EDITORS)
def test_transitions_speed_photos_and_cards(media, tmp_path, suffix):
    shots = [
        shot(media / "plain.mov", 30, 10),
        shot(media / "drop.mov", 40, 30, speed=Fraction(1, 2), transition=Blend(kind="dissolve", frames=9)),
        shot(media / "photo.jpg", 20),
        {"card": "#204080", "frames": 25, "transition": Blend(kind="wipe", frames=8)},
    ]
    picture, _, blends = read(exported(tmp_path / f"a{suffix}", *shots), NTSC)
    early = 4 if suffix == ".edl" else 0  # there, a clip begins with its dissolve
    assert blends == [(26, 9), (86, 8)]
    assert [clip.start for clip in picture] == [0, 30 - early, 70, 90 - early]
    assert picture[-1].start + picture[-1].frames == 115
    assert picture[1].speed == pytest.approx(0.5, abs=0.001)
    assert picture[1].timecode / FRAME == pytest.approx(DROP_ORIGIN + 30 - early / 2, abs=0.01)
    assert picture[2].path == media / "photo.jpg"
    with Image.open(picture[3].path) as card:
        assert (card.size, card.getpixel((5, 5))) == ((320, 180), (0x20, 0x40, 0x80))


@pytest.mark.parametrize("suffix", EDITORS)
def test_source_sound_looped_music_and_a_recording(media, tmp_path, suffix):
    music = Track(source=media / "song.wav", start=Fraction(1), loop=(Fraction(3, 2), Fraction(271, 100)))
    pieces = [(10, 6, ""), (16, 30, "Hello."), (46, 9, "")]
    speech = [
        Speech(start=at, frames=n, text=text, file=media / "voice.wav", file_in=(at - 10) / NTSC)
        for at, n, text in pieces
    ]
    shots = shot(media / "plain.mov", 60, sound=0, speed=Fraction(2)), shot(media / "drop.mov", 90, 7, sound=-12)
    _, sounds, _ = read(exported(tmp_path / f"a{suffix}", *shots, music=music, speech=speech), NTSC)
    tracks = {clips[0].path.name: clips for clips in sounds}
    assert [clip[1:3] for clip in tracks["drop.mov"]] == [(60, 90)]
    assert tracks["drop.mov"][0].timecode / FRAME == pytest.approx(DROP_ORIGIN + 7, abs=0.01)
    assert [clip[1:4] for clip in tracks["voice.wav"]] == [(10, 44, 0)]
    assert [clip[1:3] for clip in tracks["song.wav"]] == [(0, 51), (51, 37), (88, 36), (124, 26)]
    for number, clip in enumerate(tracks["song.wav"]):
        assert clip.timecode == pytest.approx(1 + clip.start * FRAME - 1.21 * number, abs=FRAME / 2)
    assert len(sounds) == 3


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".fcpxml"])
@pytest.mark.parametrize("fps", [NTSC, Fraction(24), Fraction(60000, 1001)])
def test_mixed_rates_never_drift_or_pass_the_media(media, tmp_path, suffix, fps):
    chance = random.Random(7)
    sources = {"pal.mov": (25, 100, 7200), "fast.mov": (50, 200, 0), "plain.mov": (NTSC, 120, PLAIN_ORIGIN / NTSC)}
    shots = []
    for name in chance.choices(list(sources), k=150):
        rate, length, _ = sources[name]
        first, speed = chance.randrange(length - 20), chance.choice([1, 1, Fraction(3, 4), 2])
        most = round(Fraction(length - first) / rate * fps / speed)
        frames = chance.choice([most, chance.randint(1, most)])
        shots.append({"source": media / name, "frames": frames, "source_in": Fraction(first) / rate, "speed": speed})
    picture, _, _ = read(exported(tmp_path / f"a{suffix}", *shots, fps=fps), fps)
    assert [clip.frames for clip in picture] == [each["frames"] for each in shots]
    assert [clip.start for clip in picture] == [0, *np.cumsum([each["frames"] for each in shots])[:-1]]
    for clip, each in zip(picture, shots, strict=True):
        rate, _, origin = sources[clip.path.name]
        assert clip.spare > -1e-6
        assert clip.timecode == pytest.approx(
            float(origin + each["source_in"]), abs=float(1 / rate + each["speed"] / fps)
        )


def test_an_edl_keeps_the_seconds_of_a_source_at_another_rate(media, tmp_path):
    out = exported(tmp_path / "a.edl", {"source": media / "pal.mov", "frames": 30, "source_in": Fraction(7, 5)})
    assert "02:00:01:12 02:00:02:12 00:00:00:00 00:00:01:00" in out.read_text()


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".fcpxml"])
def test_a_source_that_plays_whole_fits_its_clip(media, tmp_path, suffix):
    (clip,), _, _ = read(exported(tmp_path / f"a{suffix}", shot(media / "pal.mov", 120)), NTSC)
    assert (clip.frames, clip.timecode, clip.speed) == (120, pytest.approx(7200), pytest.approx(0.999))
    assert clip.spare >= 0


def test_broadcast_wav_timecode(media, tmp_path):
    options = "-write_bext", "1", "-metadata", f"time_reference={48000 * 3600}"
    song = write_sound(tmp_path / "bwf.wav", np.zeros(96000), rate=48000, options=options)
    out = exported(
        tmp_path / "a.fcpxml", shot(media / "pal.mov", 25), fps=Fraction(25), music=Track(source=song, start=1)
    )
    assert read(out, Fraction(25))[1][0][0].timecode == 3601


def test_frame_size_levels_and_titles(media, tmp_path):
    shots, titles = [shot(media / "drop.mov", 30, sound=-6)], [TitleLayer(start=3, frames=9, text="<b>A\x0b& B")]
    seven = ElementTree.parse(exported(tmp_path / "a.xml", *shots, titles=titles))
    assert [seven.findtext(f".//format/samplecharacteristics/{side}") for side in ("width", "height")] == ["320", "180"]
    assert seven.findtext(".//parameter[parameterid='scale']/value") == "200"
    assert float(seven.findtext(".//parameter[parameterid='level']/value")) == pytest.approx(0.501, abs=0.001)
    assert seven.findtext(".//file/timecode/string") == "01:00:59;18"
    ten = ElementTree.parse(exported(tmp_path / "a.fcpxml", *shots, titles=titles))
    assert (ten.find(".//format").get("width"), ten.find(".//adjust-volume").get("amount")) == ("320", "-6dB")
    assert seven.findtext(".//marker/name") == ten.find(".//marker").get("value") == "<b>A & B"


def test_the_warning_names_only_what_this_edit_loses(media, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("cutspec.dsl.diagnostics.log.propagate", True)
    exported(tmp_path / "a.xml", shot(media / "plain.mov", 30))
    assert not caplog.text
    shots = (
        shot(media / "drop.mov", 30, sound=-6),
        shot(media / "pal.mov", 30, 9, transition=Blend(kind="dip", frames=4)),
    )
    exported(tmp_path / "a.edl", *shots, fades=[Ramp(start=0, frames=5, edge="in")])
    for loss in ("fades", "the look of dip", "sound levels", "other rates"):
        assert loss in caplog.text
    assert "titles" not in caplog.text


def test_a_shot_of_a_song_is_refused(media, tmp_path):
    with pytest.raises(CutspecError, match="has no picture"):
        exported(tmp_path / "a.xml", shot(media / "song.wav", 10))


def test_a_rate_that_a_format_cannot_count(media, tmp_path):
    with pytest.raises(CutspecError, match=r"cannot count 12\.5 frames"):
        exported(tmp_path / "a.xml", shot(media / "pal.mov", 10), fps=Fraction(25, 2))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("base", [30, 60])
def test_drop_frame_agrees_with_opentimelineio(base):
    chance = random.Random(base)
    for frame in [*range(60 * base - 5, 60 * base + 5), *(chance.randrange(86_000 * base) for _ in range(2000))]:
        label = otio.opentime.RationalTime(frame, base * 1000 / 1001).to_timecode(base * 1000 / 1001, True)
        assert timecode(frame, base, True) == label
        assert read_timecode(label, base) == (frame, True)


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_captions_keep_their_frames_and_their_text(media, tmp_path, suffix):
    texts = ["<b>50%</b> {\\an8} a --> b", "R&D &amp; \\N, 你好"]
    speech = [
        Speech(start=start, frames=45, text=text, file=media / "voice.wav", captions=mode)
        for start, text, mode in zip((7, 107_893), texts, ("lines", "off"), strict=True)
    ]
    out = exported(tmp_path / f"a{suffix}", {"card": "#000000", "frames": 108_000}, speech=speech)
    assert [(cue.start, cue.end) for cue in pysubs2.load(str(out))] == [(233, 1735), (3_600_029, 3_601_531)]
    if suffix == ".srt":
        with av.open(str(out)) as container:
            assert [bytes(cue).decode().replace("\u2060", "") for cue in container.demux() if cue.size] == texts
        assert "<b>" not in out.read_text("utf-8")
    else:
        with av.open(str(out)) as container:
            shown = [cue.dialogue.decode() for packet in container.demux() if packet.size for cue in packet.decode()]
        assert shown[0].startswith("<b>50%</b>") and shown[0].endswith("a --> b") and shown[1].startswith("R&D &amp;")


def test_the_command(project):
    click_track(project / "vo.wav", [0.5], 2)
    script = "1\n00:00:00,400 --> 00:00:01,600\nHello.\n\n"
    (project / "vo.srt").write_text(script)
    (project / "link.srt").symlink_to("vo.srt")
    (project / "a.cut").write_text(
        'param n: duration\nfootage "clips/c0.mp4"\noutput 160x90 25fps\nlength n\nsay file "vo.wav" script "vo.srt"\n'
    )
    given = "a.cut", "--set", "n=3s"
    assert "end it in" in run("export", *given, "-o", "a.mp4", status=1).stderr
    assert "stale" in run("export", *given, "-o", "a.otio", "--locked", status=1).stderr
    document = run_json("export", *given, "-o", "out/A.OTIO")
    assert document["outputs"] == ["out/A.OTIO"]
    track = otio.adapters.read_from_file("out/A.OTIO", "otio_json").video_tracks()[0]
    assert [clip.duration().value for clip in track] == [each["frames"] for each in document["shots"]]

    lock = next(project.glob("*.lock"))
    for arguments in ((*given, "-o", "vo.srt"), (*given, "-o", "link.srt"), (lock, "-o", "vo.srt")):
        assert "would replace a source" in run("export", *arguments, status=1).stderr
    run("export", lock, "-o", "a.srt")
    assert (project / "a.srt").read_text() == (project / "vo.srt").read_text() == script
    (project / "folder.xml").mkdir()
    assert "cannot write" in run("export", lock, "-o", "folder.xml", status=1).stderr
