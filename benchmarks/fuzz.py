"""Feeds mangled recipes and locks to what the commands call. It needs no corpus.

python -m benchmarks.fuzz [--minutes 10] [--seed N]

Each input must be accepted, or refused with a diagnostic, within `PATIENCE`. Any other input is a finding: the first
of each kind is printed, and saved in fuzz-findings/.
"""

import argparse
import json
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import yaml
from PIL import Image

from cutspec.dsl.diagnostics import CutspecError, log
from cutspec.dsl.formatting import format_recipe
from cutspec.dsl.hints import EXAMPLES
from cutspec.dsl.load import load_recipe
from cutspec.dsl.parse import parse
from cutspec.dsl.tree import Phrase
from cutspec.runtime.edit.inputs import check_inputs
from cutspec.runtime.edit.plain import paths_in
from cutspec.runtime.edit.planning import from_lock
from cutspec.runtime.edit.report import as_json
from cutspec.runtime.edit.staleness import require_media
from cutspec.runtime.export.formats import FORMATS, export
from cutspec.runtime.files import content_hash
from cutspec.runtime.render.checks import check_targets, files_of
from cutspec.runtime.render.formats import encoding_for
from cutspec.runtime.render.pieces import pieces_of

ROOT = Path(__file__).parents[1]
SEEDS = Path(__file__).parent / "data/fuzz"
STORED = ROOT / "tests/runtime/edit/stored"
PATIENCE = 2
"""CPU seconds."""

STAND_INS = {
    r'"[^"\n]*\.(mp3|wav|ogg)"': '"song.mp3"',
    r'(?<!output )"[^"\n]*\.(mp4|mov)"': '"clips/c1.mp4"',
    r'"[^"\n]*/"': '"clips/"',
    r"^(param \w+: (text|path))$": r'\1 = "clips"',
}
TOKEN = re.compile(r'"[^"\n]*"|[0-9.]+|\w+|\s+|.')
SORTS = (r'"[^"\n]*"', r"-?[0-9][0-9.:]*", r"\b[A-Za-z_]+\b", r"\s+")
"""A string, a number, a word and a space. Swapping one for its like keeps the syntax sound."""
ODD_TOKENS = [
    *'{}[]()";:,#%-*&!|\\\n\r\t\0\x0c\x85\u2028\ufeff\u201c\u00b2\u0663',
    *('"""', '""', '"{"', '"{x}"', '"**"', '"[a"', '"\\ud800"', '"rgb(1,2)"', '"hsl(1,900%,9%)"', f'"{"a" * 300}"'),
    *("0", "-1", ".0000001", "99999999", "9" * 40, "1e99", "1:99", "0x0", "0th"),
    *("else", "x", "true", "<<: ", "&a ", "*a"),
]
ODD_VALUES = [
    *(None, True, [], {}, [[]], [None], 0, -1, 1, 3, 0.5, 1e-9, 1e17, 10**6, 10**30, 10**400, float("nan")),
    *("", " ", ".", "{", "{x}", "\0", "\ud800", "a" * 300, "1 2", "5%", "1:2", "2x2", "1st", "like x"),
    *("nan", "1/0", "-1/3", "1/" + "9" * 40, "1e999999999", "1e-999999999"),
]


def make_project(folder: Path) -> dict[str, list[str]]:
    """Give a folder the files that the seeds name. Returns the seeds, by their files' extension."""
    sample = ROOT / "recipes/sample"
    (folder / "clips").mkdir(parents=True)
    for number, clip in enumerate(sorted(sample.glob("footage/*"))):
        shutil.copy(clip, folder / f"clips/c{number}.mp4")
    shutil.copy(sample / "music.mp3", folder / "song.mp3")
    shutil.copy(STORED / "log.csv", folder)
    shutil.copy(ROOT / "recipes/examples/house.cut", folder)
    (folder / "beats.txt").write_text("".join(f"{beat / 2}\n" for beat in range(60)))
    Image.new("RGB", (16, 16)).save(folder / "logo.png")

    files = sorted([*(ROOT / "recipes").rglob("*"), *STORED.iterdir(), *SEEDS.iterdir()])
    docs = "".join(page.read_text(encoding="utf-8") for page in sorted((ROOT / "docs").glob("*.md")))
    seeds = {
        kind: [file.read_text(encoding="utf-8") for file in files if file.suffix == kind]
        for kind in (".cut", ".yaml", ".lock")
    }
    seeds[".cut"] += [*re.findall(r"```cut\n(.*?)```", docs, re.DOTALL), "\n".join(EXAMPLES.values())]
    seeds[".cut"] = [_at_home(text) for text in seeds[".cut"]]
    seeds[".yaml"] += re.findall(r"```yaml\n(import.*?)```", docs, re.DOTALL)
    seeds[".json"] = [json.dumps(yaml.safe_load(text), indent=1) for text in seeds[".yaml"]]
    seeds[".lock"] = [
        json.dumps(lock | {"files": {name: content_hash(folder / name) for name in lock["files"]}})
        for lock in map(json.loads, seeds[".lock"])
    ]
    return seeds


def _at_home(recipe: str) -> str:
    """With files that exist and no required parameter, a recipe gets further."""
    for pattern, name in STAND_INS.items():
        recipe = re.sub(pattern, name, recipe, flags=re.MULTILINE)
    return recipe if "footage" in recipe else f'footage "clips/"\n{recipe}'


def mangled(seeds: dict[str, list[str]], rng: Random) -> tuple[str, bytes]:
    """An extension, and a seed of that kind with a few of its values, lines, tokens or bytes changed."""
    kind = rng.choice([".cut", ".cut", ".cut", ".yaml", ".json", ".lock", ".lock"])
    text, other, way = rng.choice(seeds[kind]), rng.choice(seeds[kind]), rng.random()
    if way < 0.15:
        return kind, bytes(_spliced(text.encode(), range(256), rng))
    if way > 0.4 and kind in (".json", ".lock"):
        return kind, json.dumps(_with_odd_values(json.loads(text), rng)).encode()
    if way > 0.8:
        return kind, "\n".join(_spliced(text.split("\n"), other.split("\n"), rng)).encode()
    if way > 0.45:
        sort, spare = rng.choice(SORTS), "\n".join([other, *ODD_TOKENS])
        if found := list(re.finditer(sort, text)):
            start, end = rng.choice(found).span()
            return kind, (text[:start] + rng.choice(re.findall(sort, spare)) + text[end:]).encode()
    return kind, "".join(_spliced(TOKEN.findall(text), rng.choice([ODD_TOKENS, TOKEN.findall(other)]), rng)).encode()


def _spliced(pieces: Sequence[Any], spare: Sequence[Any], rng: Random) -> list[Any]:
    changed = list(pieces)
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, times = rng.randrange(len(changed) + 1), rng.choice([1] * 40 + [40, 400])
        changed[at : at + rng.choice([0, 1, 1, 2])] = rng.choices(spare, k=rng.choice([0, 1, 1, 2])) * times
    return changed


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _with_odd_values(data: Any, rng: Random) -> Any:
    """A value becomes an odd one, or one from elsewhere; or a mapping gains another's key."""
    for _ in range(rng.choice([1, 1, 2, 4])):
        (holder, key), (other, its_key) = rng.choices(list(_places(data)), k=2)
        if isinstance(holder, dict) and rng.random() < 0.1:
            key = str(its_key)
        holder[key] = json.loads(json.dumps(rng.choice([*rng.choices(ODD_VALUES, k=3), other[its_key]])))
    return data


def _stays_home(model: object, path: Path) -> bool:
    """A mangled path may lead anywhere, and only the project's own files are opened."""
    return all(each.is_relative_to(path.parent) for each in paths_in(model))


def _shape(phrases: Sequence[Phrase]) -> list[object]:
    return [(phrase.kind, phrase.text, _shape(phrase.parts)) for phrase in phrases]


def _use_recipe(path: Path) -> None:
    with suppress(CutspecError, UnicodeDecodeError):
        text = path.read_bytes().decode("utf-8-sig")
        tidy = format_recipe(text, path)
        assert _shape(parse(tidy, path).statements) == _shape(parse(text, path).statements), "fmt changed the meaning"
        assert format_recipe(tidy, path) == tidy, "fmt is not idempotent"
    recipe = load_recipe(path)
    if _stays_home(recipe, path):
        check_inputs(recipe)


def _use_lock(path: Path, rng: Random) -> None:
    plan = from_lock(path)
    timeline = plan.lock.timeline
    json.dumps(as_json(plan), allow_nan=False)
    if _stays_home(plan.lock, path):
        require_media(plan.lock, path.parent)
        for target in timeline.targets:
            encoding_for(target, timeline.fps, preview=rng.random() < 0.5)
        check_targets(timeline, files_of(timeline))
        list(pieces_of(timeline))
        if all(sentence.file for sentence in timeline.dressing.speech):  # Other speech would fetch a voice.
            export(plan, path.with_name(f"export{rng.choice(list(FORMATS))}"))


class TooSlow(BaseException):
    """Not an `Exception`, so that nothing under test catches it."""


def _give_up(*_: object) -> None:
    raise TooSlow(f"more than {PATIENCE} CPU seconds")


def outcomes(folder: Path, seed: int) -> Iterator[tuple[Path, str]]:
    """Endless inputs, each with "accepted", "refused", or a finding's traceback. The next overwrites the file."""
    seeds, rng = make_project(folder), Random(seed)
    signal.signal(signal.SIGPROF, _give_up)
    while True:
        kind, content = mangled(seeds, rng)
        path, outcome = folder / f"input{kind}", "accepted"
        path.write_bytes(content)
        try:
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
            try:
                _use_lock(path, Random(content)) if kind == ".lock" else _use_recipe(path)
            except CutspecError as refusal:
                assert str(refusal).startswith("error: "), "refused without a message"
                outcome = "refused"
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, TooSlow):
            outcome = traceback.format_exc(limit=-4, chain=False)
        yield path, outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    log.setLevel(logging.ERROR)
    counts, findings = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTSPEC_CACHE"] = f"{scratch}/cache"
        for path, outcome in outcomes(Path(scratch).resolve() / "project", options.seed):
            counts[f"{path.suffix} {outcome if outcome in ('accepted', 'refused') else 'findings'}"] += 1
            if places := "".join(re.findall(r'File ".*', outcome)):
                findings[places] += 1
                if findings[places] == 1:
                    saved = Path(f"fuzz-findings/{options.seed}-{len(findings)}{path.suffix}")
                    saved.parent.mkdir(exist_ok=True)
                    print(shutil.copy(path, saved), outcome, sep="\n", flush=True)
            if time.process_time() > 60 * options.minutes:
                break
    print(*(f"{name}: {count:,}" for name, count in sorted(counts.items())), sep="\n")
    print(f"{counts.total():,} inputs, {findings.total():,} findings of {len(findings)} kinds")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
