"""Where tasks run: in this process, or in one process a core."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from cutspec.dsl.diagnostics import CutspecError, error
from cutspec.runtime.batch.workers.tasks import Outcome, Task, perform

T = TypeVar("T")

ATTEMPTS = 3
"""How often a task is started, if its process dies."""


class Lost(Exception):
    """The processes that took a task died, or could not start it."""


class Pool:
    """Runs one task at a time, here. Other pools replace `submit`, `result` and `close`."""

    size = 1

    def submit(self, task: str) -> Future[str]:
        """Start a task."""
        done = Future[str]()
        done.set_result(perform(task))
        return done

    def result(self, done: Future[str]) -> str:
        """The outcome of a finished task, or `Lost`."""
        return done.result()

    def close(self) -> None:
        """Stop whatever still runs."""

    def run(self, work: Iterable[tuple[T, Task]]) -> Iterator[tuple[T, Outcome]]:
        """Each task's outcome as it comes, with the item it came with. Only a few tasks exist at a time."""
        waiting, running = iter(work), dict[Future[str], tuple[T, Task]]()
        while True:
            for item, task in islice(waiting, max(0, 2 * self.size - 1 - len(running))):
                running[self.submit(task.text())] = item, task
            if not running:
                return
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                item, task = running.pop(done)
                yield item, self._outcome(task, done)

    def _outcome(self, task: Task, done: Future[str]) -> Outcome:
        try:
            outcome = Outcome.of(self.result(done))
        except Lost as reason:
            problem = error(str(reason))
            if not task.videos:
                raise problem from None
            return Outcome(errors=dict.fromkeys(range(len(task.videos)), str(problem)))
        if outcome.fatal:
            raise CutspecError(*outcome.fatal)
        return outcome


class Processes(Pool):
    """Runs tasks in worker processes. One that crashes or is killed costs only its own task another attempt."""

    def __init__(self, size: int) -> None:
        self.size, self._closed = size, False
        self._threads = ThreadPoolExecutor(size)
        self._workers = [self._start() for _ in range(size)]
        self._idle = SimpleQueue[int]()
        for number in range(size):
            self._idle.put(number)

    @staticmethod
    def _start() -> subprocess.Popen[str]:
        command = sys.executable, "-P", "-m", "cutspec.runtime.batch.workers"
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, start_new_session=True)

    def submit(self, task: str) -> Future[str]:
        return self._threads.submit(self._ask, task)

    def _ask(self, task: str) -> str:
        """On a thread: hand the task to an idle worker, and wait for its answer."""
        number = self._idle.get()
        try:
            for _ in range(ATTEMPTS):
                worker = self._workers[number]
                assert worker.stdin and worker.stdout
                with suppress(OSError, ValueError):
                    print(task, file=worker.stdin, flush=True)
                    if (line := worker.stdout.readline()).endswith("\n"):
                        return line
                if self._closed:
                    break
                _stop([worker])
                self._workers[number] = self._start()
            raise Lost(f"its process died {ATTEMPTS} times, last with status {worker.returncode}; is memory short?")
        finally:
            self._idle.put(number)

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        _stop(self._workers)
        self._threads.shutdown()


def _stop(workers: list[subprocess.Popen[str]]) -> None:
    """A worker ends when its input does."""
    for worker in workers:
        with suppress(OSError):
            assert worker.stdin
            worker.stdin.close()
    for worker in workers:
        with suppress(OSError), worker:
            worker.wait()
