"""How much of the machine there is to use."""

import os


def usable_cores() -> int:
    """Those that this process may run on, which in a container may be fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
