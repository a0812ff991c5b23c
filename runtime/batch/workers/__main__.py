"""A worker process: a task on each line of standard input, its outcome on a line of standard output.

It stops when its input ends, so it never outlives the batch, however that was killed.
"""

import os
import signal
from _thread import interrupt_main
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

from cutspec.runtime.stopping import stoppable


def _listen(tasks: SimpleQueue[str]) -> None:
    for line in os.fdopen(os.dup(0)):
        tasks.put(line)
    interrupt_main(signal.SIGTERM)
    tasks.put("")


def _work() -> None:
    tasks = SimpleQueue[str]()
    with stoppable(), suppress(BrokenPipeError), os.fdopen(os.dup(1), "w") as outcomes:
        os.dup2(2, 1)  # so that nothing a library prints is taken for an outcome
        Thread(target=_listen, args=[tasks], daemon=True).start()
        from cutspec.runtime.batch.workers.tasks import perform

        for task in iter(tasks.get, ""):
            print(perform(task), file=outcomes, flush=True)


if __name__ == "__main__":
    _work()
