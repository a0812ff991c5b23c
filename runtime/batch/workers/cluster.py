"""Tasks on a Ray cluster whose machines share the project's folder and the cache."""

import logging
import os
import socket
import sys
from concurrent.futures import Future
from contextlib import ExitStack, redirect_stdout, suppress
from typing import Any

from cutspec.dsl.diagnostics import error
from cutspec.runtime.batch.workers.pools import ATTEMPTS, Lost, Pool
from cutspec.runtime.batch.workers.tasks import perform
from cutspec.runtime.files import cache_root

CONNECT_SECONDS = 10


def _perform_with(settings: dict[str, str], task: str) -> str:
    os.environ.update(settings)
    return perform(task)


class Cluster(Pool):
    """Each task takes one CPU. Ray starts a task again when its process or its machine is lost."""

    def __init__(self, address: str) -> None:
        try:
            import ray
        except ImportError:
            raise error("--cluster needs Ray", help='install it with: pip install ".[cluster]"') from None
        self._ray: Any = ray
        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(sys.stderr))  # where Ray reports a lost worker
            if not ray.is_initialized():
                self._connect(address)
                stack.callback(self._ray.shutdown)
            self._stack = stack.pop_all()
        self._remote = self._ray.remote(num_cpus=1, max_retries=ATTEMPTS - 1)(_perform_with)
        self._settings = {name: value for name, value in os.environ.items() if name.startswith("CUTSPEC_")}
        self._settings["CUTSPEC_CACHE"] = str(cache_root())
        self._running: dict[Future[str], Any] = {}
        self._resize()

    def _connect(self, address: str) -> None:
        hint = "give the address of a running cluster as HOST:PORT, or `auto` on one of its machines"
        host, _, port = address.removeprefix("ray://").rpartition(":")
        if address != "auto" and not (host and port.isdecimal()):
            raise error(f'"{address}" is not the address of a cluster', help=hint)
        try:
            if host:  # Ray itself would keep trying for many minutes.
                socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
            self._ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, OverflowError, RuntimeError, ValueError, self._ray.exceptions.RayError) as problem:
            raise error(f'cannot join the cluster at "{address}": {problem}', help=hint) from None

    def _resize(self) -> None:
        self.size = max(2, int(self._ray.cluster_resources().get("CPU", 0)))

    def submit(self, task: str) -> Future[str]:
        reference = self._remote.remote(self._settings, task)
        future: Future[str] = reference.future()
        self._running[future] = reference
        return future

    def result(self, done: Future[str]) -> str:
        del self._running[done]
        try:
            self._resize()
            return done.result()
        except self._ray.exceptions.RayError as problem:
            raise Lost(f"the cluster could not run it: {problem}") from None

    def close(self) -> None:
        for reference in self._running.values():
            with suppress(self._ray.exceptions.RayError):
                self._ray.cancel(reference)
        self._stack.close()
