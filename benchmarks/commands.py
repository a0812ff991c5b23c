"""Every command and its Python call, on a usual project and on one ten times its size, of media that is new to cutspec.

    python -m benchmarks.commands [--times 1 10] [--through command python]

The steps run in turn on one cache, which starts with the models alone. A command is a whole process. The Python calls
share one process, so each pays only for the imports that it is first to need.
"""

import argparse
import json
import logging
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import urlopen

import cutspec
from benchmarks.measuring import Cost, print_table, run_cutspec, scratch_cache, timed
from benchmarks.unseen import lay_out

QUERIES = "a face", "nature", "a person moving"
BRIEF = "A calm opening in nature, then people, building to a fast finish"
AD = """param product: text
param subject: text
footage "footage/"
music "song.mp3"
output "ads/{product}.mp4" 640x360 24fps
section pitch for 4s { show subject; title product bottom }
section end for 1s { card "navy"; title "Buy {product}" }
"""


class Step(NamedTuple):
    name: str
    command: str | Callable[[], object] | None
    call: Callable[[], object] | None


def write_recipe(times: int, queries: tuple[str, ...]) -> None:
    """Sections of 10 s, three for each time over."""
    lines = ['footage "footage/"', 'music "song.mp3"', "output 1280x720 24fps", "fade out 1s", 'title "Trip" for 3s']
    asked = [*queries, *QUERIES * (times - 1)]
    lines += [f'section s{number} for 10s {{ show "{query}" }}' for number, query in enumerate(asked)]
    Path("trip.cut").write_text("\n".join(lines) + "\n")


def review() -> None:
    """Until the page has the edit."""
    command = [sys.executable, "-m", "cutspec", "review", "trip.cut", "--no-open", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            urlopen(json.loads(server.stdout.readline())["url"]).read()
        finally:
            server.terminate()


def lsp() -> None:
    """Until the first diagnostics."""
    opened = {"uri": Path("trip.cut").absolute().as_uri(), "languageId": "cutspec", "version": 1}
    messages = [
        {"id": 1, "method": "initialize", "params": {"processId": None, "capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": opened | {"text": Path("trip.cut").read_text()}}},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-m", "cutspec", "lsp"], **pipes) as server:
        server.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        heard = b""
        while b"publishDiagnostics" not in heard and server.poll() is None:
            heard += server.stdout.read(4096)
        server.kill()


def steps(times: int) -> Iterator[Step]:
    """The project's files change between the steps, as a user's would."""

    def edit() -> "cutspec.Edit":
        return cutspec.plan("trip.cut")

    write_recipe(times, QUERIES)
    Path("ad.cut").write_text(AD)
    Path("rows.csv").write_text("product,subject\n" + "".join(f"p{n},{QUERIES[n % 3]}\n" for n in range(20 * times)))
    yield Step("`init`", "init", cutspec.init)
    yield Step("`check`", "check trip.cut", lambda: cutspec.check("trip.cut"))
    yield Step("`fmt`", "fmt trip.cut", None)
    yield Step("`schema`", "schema", None)
    yield Step("`lsp`, to its first diagnostics", lsp, None)
    yield Step("`index`", "index footage", lambda: cutspec.index("footage"))
    yield Step("`index` again", "index footage", lambda: cutspec.index("footage"))
    yield Step("`search`", "search sunset footage", lambda: cutspec.search("sunset", "footage", limit=20))
    yield Step("`beats`", "beats song.mp3", lambda: cutspec.beats("song.mp3"))
    yield Step("`plan`", "plan trip.cut", edit)
    yield Step("`plan` again", "plan trip.cut", edit)
    write_recipe(times, (QUERIES[0], "a cartoon", QUERIES[2]))
    yield Step("`plan`, one section changed", "plan trip.cut", edit)
    yield Step("`explain`", "explain trip.cut", lambda: edit().explain())
    yield Step("`explain --html`", "explain trip.cut --html", None)
    yield Step("`export`", "export trip.cut -o trip.fcpxml", lambda: edit().export("trip.fcpxml"))
    yield Step("`render --preview`", "render trip.cut --preview", lambda: edit().render(preview=True))
    yield Step("`review`, to its page", review, None)
    yield Step("`render`", "render trip.cut", lambda: edit().render())
    yield Step("`render` again", "render trip.cut", lambda: edit().render())
    yield Step("`to_moviepy()`, once rendered", None, lambda: edit().to_moviepy().get_frame(1))
    yield Step("`score` of that video", "score trip.mp4", lambda: cutspec.score("trip.mp4"))
    yield Step("`learn` from it", "learn trip.mp4", lambda: cutspec.learn("trip.mp4"))
    brief, media = f"{30 * times} seconds. {BRIEF}", {"footage": ["footage"], "music": "song.mp3", "out": "draft.cut"}
    command = f'draft "{brief}" --footage footage --music song.mp3 -o draft.cut'
    yield Step("`draft`", command, lambda: cutspec.draft(brief, **media))
    yield Step("`batch`", "batch ad.cut rows.csv", lambda: cutspec.batch("ad.cut", "rows.csv"))
    yield Step("`batch` again", "batch ad.cut rows.csv", lambda: cutspec.batch("ad.cut", "rows.csv"))
    yield Step("`cache`", "cache", None)


def measure(media: Path, times: int, through: str) -> dict[str, Cost | None]:
    logging.getLogger("cutspec").setLevel(logging.ERROR)
    costs = {}
    with scratch_cache() as scratch, chdir(shutil.copytree(media, scratch / "project")):
        for name, command, call in steps(times):
            work = command if through == "command" else call
            costs[name] = run_cutspec(*shlex.split(work)) if isinstance(work, str) else work and timed(work)
            print(f"{times}x, {through}: {name} {costs[name]}", file=sys.stderr)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--through", nargs="+", choices=["command", "python"], default=["command", "python"])
    arguments = parser.parse_args()
    os.environ.update(CUTSPEC_SERVER="", CUTSPEC_HARDWARE="off")
    columns = {}
    for times in arguments.times:
        with TemporaryDirectory() as media:
            lay_out(Path(media), times)
            for through in arguments.through:
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                    columns[f"{times}x, {through}"] = fresh.submit(measure, Path(media), times, through).result()
    names = next(iter(columns.values()))
    rows = [[name, *(f"{costs[name].wall:.2f}" if costs[name] else "" for costs in columns.values())] for name in names]
    print_table([["seconds", *columns], *rows])


if __name__ == "__main__":
    main()
