"""How a cutspec process ends when it is asked to stop."""

import os
import signal
import sys
import time
from _thread import interrupt_main, start_new_thread
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

STATUS = 130
GRACE_SECONDS = 2
"""How long a process has to tidy up. What it then leaves, the next run removes."""


@contextmanager
def stoppable() -> Iterator[None]:
    """For the whole of a program. Ctrl-C and SIGTERM raise `KeyboardInterrupt`, and end it soon and quietly: also
    where a library swallows that exception, turns it into another one, or waits for a long job on a thread."""
    asked = raised = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal asked, raised
        if raised:  # for the second time
            _exit_after(0)
        if not asked:
            asked, sys.unraisablehook = True, lambda _: None
            start_new_thread(_exit_after, (GRACE_SECONDS,))
        if _is_importing(frame):  # a compiled library that is interrupted then may crash
            start_new_thread(_ask_again, (signal.Signals(number),))
            return
        raised = True
        raise KeyboardInterrupt

    # A program that was started in the background is deaf to Ctrl-C, and stays so.
    heard = [number for number in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(number) != signal.SIG_IGN]
    try:
        for number in heard:
            signal.signal(number, stop)
        yield
    except (KeyboardInterrupt, Exception):
        if not asked:
            raise
        sys.exit(STATUS)
    finally:
        for number in heard:
            signal.signal(number, signal.SIG_DFL)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _ask_again(number: signal.Signals) -> None:
    time.sleep(0.01)
    interrupt_main(number)


def _exit_after(seconds: float) -> None:
    time.sleep(seconds)
    if os.isatty(2):
        os.write(2, b"\x1b[?25h\n")  # a progress bar has hidden the cursor
    os._exit(STATUS)
