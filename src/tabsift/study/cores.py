"""Run cells on this machine's cores.

Small cells spend most of their time in Python, where threads would take turns, so each further
core gets a process. This process starts on the cells at once, and a short study ends before
the others have finished importing.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from tabsift.runtime.errors import InputError


def run_on_cores(
    n_cores: int, work: Callable[[Any, Any], Any], calls: Sequence[tuple[Any, Any]]
) -> Generator[tuple[int, Any], None, None]:
    """Yield the position of each ``(shared, item)`` and the result of `work` on it, as they finish."""
    if min(n_cores, len(calls)) <= 1:
        yield from ((position, work(*call)) for position, call in enumerate(calls))
        return
    waiting = deque(enumerate(calls))
    finished: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()

    def serve(run: Callable[..., Any], ready: Callable[[], Any]) -> None:
        try:
            ready()
            while call := _next(waiting):
                finished.put((call[0], run(*call[1])))
        except BaseException as error:
            finished.put(error)

    helpers = [ProcessPoolExecutor(1) for _ in range(min(n_cores, len(calls)) - 1)]
    try:
        lanes = [(work, lambda: None)] + [
            (partial(_run_in, helper, work), helper.submit(_get_ready, os.getpid(), work).result)
            for helper in helpers
        ]
        for lane in lanes:
            threading.Thread(target=serve, args=lane, daemon=True).start()
        for _ in calls:
            outcome = finished.get()
            if isinstance(outcome, BrokenProcessPool):
                raise InputError(
                    "A process of the study died, perhaps for lack of memory. Run it again with fewer jobs."
                ) from outcome
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    finally:
        waiting.clear()
        for helper in helpers:
            helper.shutdown(kill_workers=True)


def _next(waiting: deque[tuple[int, Any]]) -> tuple[int, Any] | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _run_in(helper: Any, work: Callable[..., Any], *arguments: Any) -> Any:
    return helper.submit(work, *arguments).result()


def _get_ready(parent: int, work: Callable[..., Any]) -> None:
    """Receiving `work` has imported its modules. Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
