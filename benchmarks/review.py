"""How long a swap takes on the review page: from the key press until the new edit plays, in Chromium.

    python -m benchmarks.review CORPUS [--swaps 5] [--sound source]

The edit lasts 60 s at 1280x720. "Trying" is a runner-up that was never rendered, played in the shot's place. "Using"
writes its pin, plans again, and plays the result. "Both" is their sum, and "ban" replaces a shot in one step. The
ratios are to the first preview of the whole edit in the same run. It needs Playwright, and Chromium on PATH.
"""

import argparse
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measuring import ANALYSIS, scratch_cache
from cutspec.dsl.quoting import text_literal
from cutspec.review.server import open_page

OFF_THE_NETWORK = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
RECIPE = """footage {footage}
music {music} for 60s
output 1280x720 24fps
sound {sound}
section calm for 20s {{ show "a landscape"; pace 4 beats }}
section action {{ show "an animal"; pace 2 beats; heuristic motion }}
"""
NOTE_PLAYING = """window.played = [];
addEventListener("keydown", () => (window.played = [], window.pressed = performance.now()), true);
addEventListener("playing", () => played.push(performance.now() - pressed), true);"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFF_THE_NETWORK)


@contextmanager
def serving(recipe: Path) -> Iterator[str]:
    """Yield the page's address."""
    with open_page(recipe, {}) as page:
        thread = Thread(target=page.serve)
        thread.start()
        try:
            yield page.url
        finally:
            page.stop()
            thread.join()


def until_playing(page: Page, key: str) -> float:
    page.keyboard.press(key)
    while not (played := page.evaluate("played")):
        if page.locator(".refusal").count():
            raise SystemExit(page.locator(".refusal").inner_text())
        page.wait_for_timeout(100)
    page.keyboard.press(" ")
    return float(played[0]) / 1000


def measure(page: Page, url: str, swaps: int) -> tuple[float, dict[str, list[float]]]:
    page.set_default_timeout(600_000)
    page.add_init_script(NOTE_PLAYING)
    began = time.perf_counter()
    page.goto(url)
    page.locator("video[data-name]").wait_for()
    first, shots = time.perf_counter() - began, page.get_by_role("option")
    print(f"{shots.count()} shots; the first preview took {first:.2f} s")
    times: dict[str, list[float]] = {"trying": [], "using": [], "both": [], "ban": []}

    def choose(index: int) -> None:
        shots.nth(index).click()
        page.locator(".runners button").first.wait_for()
        page.wait_for_timeout(1000)  # a person looks before choosing
        page.locator("#busy:empty").wait_for(state="attached")

    for swap in range(swaps):
        index = swap * (shots.count() - 1) // swaps
        choose(index)
        times["trying"].append(until_playing(page, "1"))
        times["using"].append(until_playing(page, "Enter"))
        times["both"].append(times["trying"][-1] + times["using"][-1])
        choose(index + 1)
        times["ban"].append(until_playing(page, "x"))
    return first, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--swaps", type=int, default=5)
    parser.add_argument("--sound", choices=["mute", "source"], default="mute")
    parser.add_argument("--footage", default="footage", help="inside the corpus")
    options = parser.parse_args()
    corpus = options.corpus.absolute()
    with scratch_cache(*ANALYSIS) as scratch:
        recipe = scratch / "swaps.cut"
        footage, music = (
            text_literal(str(corpus / name)) for name in (options.footage, "music/singularity_coherence.ogg")
        )
        recipe.write_text(RECIPE.format(footage=footage, music=music, sound=options.sound))
        with serving(recipe) as url, chromium() as browser:
            first, times = measure(browser.new_page(viewport={"width": 1440, "height": 820}), url, options.swaps)
    for name, seconds in times.items():
        median = statistics.median(seconds)
        print(f"{name:7} median {median:.2f} s, worst {max(seconds):.2f} s; {median / first:.2f} of the first preview")


if __name__ == "__main__":
    main()
