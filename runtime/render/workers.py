"""Jobs on threads. Decoding, filtering and encoding release the interpreter's lock, so threads fill the cores."""

import gc
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from threading import Event

import cv2

from cutspec.runtime.cores import usable_cores

Tick = Callable[[float], None]
"""Reports work done. It raises once the run is to stop, so a job calls it often."""

_MOST_AT_ONCE = 4
"""Every job holds a decoder and an encoder in memory, so further cores go to threads inside those."""
_JOBS_A_SWEEP = 16
"""PyAV's filter graphs are reference cycles that hold whole frames, and the collector cannot see their size."""


def share_cores(jobs: int, limit: int | None = None) -> tuple[int, int]:
    """How many jobs to run at once, and how many threads to give each one's codecs."""
    cores = min(usable_cores(), limit or usable_cores())
    workers = max(1, min(cores, jobs, _MOST_AT_ONCE))
    return workers, max(1, cores // workers if limit else -(-cores // workers))


def run_jobs(jobs: Sequence[Callable[[Tick], None]], workers: int, advance: Tick) -> None:
    """Run the jobs in order of priority. On a failure or Ctrl-C, all have stopped before this raises."""
    stop = Event()

    def tick(amount: float) -> None:
        if stop.is_set():
            raise CancelledError
        advance(amount)

    pool, opencv_threads = ThreadPoolExecutor(workers), cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        for count, done in enumerate(as_completed([pool.submit(job, tick) for job in jobs]), 1):
            done.result()
            if count % _JOBS_A_SWEEP == 0:
                gc.collect()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
        cv2.setNumThreads(opencv_threads)
