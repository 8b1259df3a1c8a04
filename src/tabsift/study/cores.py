"""Run cells on this machine's cores.

Small cells hold the GIL for much of their time, so threads would take turns, and each further core
gets a process. This process starts on the cells at once, so a short study never waits for the others
to import.
"""

import os
import pickle
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from queue import SimpleQueue
from typing import Any

# loky's processes never import the user's script again, and its pickles carry a notebook's classes.
from joblib.externals.loky.backend import get_context, reduction
from sklearn.exceptions import ConvergenceWarning

from tabsift.runtime.errors import InputError


def run_on_cores(
    n_cores: int, work: Callable[[Any, Any], Any], calls: Sequence[tuple[Any, Any]]
) -> Generator[tuple[int, Any], None, None]:
    """Yield the position of each ``(shared, item)`` and the result of `work` on it, as they finish."""
    n_further = min(n_cores, len(calls)) - 1
    if n_further < 1:
        yield from ((position, work(*call)) for position, call in enumerate(calls))
        return
    waiting = deque(enumerate(calls))
    finished: SimpleQueue[tuple[int, Any] | BaseException] = SimpleQueue()

    def serve(pipe: Any) -> None:
        try:
            if pipe is not None:
                pipe.recv()  # The process is ready.
            while call := _next(waiting):
                finished.put((call[0], work(*call[1]) if pipe is None else _ask(pipe, call[1])))
        except (EOFError, ConnectionError):
            finished.put(InputError("A process of the study died, perhaps short of memory. Try fewer jobs."))
        except BaseException as error:
            finished.put(error)

    with ExitStack() as stack:
        pipes = [stack.enter_context(_process(work)) for _ in range(n_further)]
        stack.callback(waiting.clear)
        for pipe in (None, *pipes):
            threading.Thread(target=serve, args=(pipe,), daemon=True).start()
        for _ in calls:
            if isinstance(outcome := finished.get(), BaseException):
                raise outcome
            yield outcome


def _next(waiting: deque[tuple[int, Any]]) -> tuple[int, Any] | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _ask(pipe: Any, call: tuple[Any, Any]) -> Any:
    pipe.send_bytes(reduction.dumps(call))
    return pipe.recv()


@contextmanager
def _process(work: Callable[[Any, Any], Any]) -> Iterator[Any]:
    """Yield the pipe to a process that answers calls."""
    ours, theirs = Pipe()
    process = get_context("loky").Process(target=_answer, args=(theirs, work, os.getpid()))
    with theirs, ExitStack() as stack:
        # The process inherits an ignored Ctrl-C, and so leaves it to us.
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        process.start()
    try:
        yield ours
    finally:
        process.terminate()
        process.join()


def _answer(pipe: Any, work: Callable[[Any, Any], Any], parent: int) -> None:
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    # The parent runs cells too, and its caller decides how that warning is shown.
    warnings.simplefilter("ignore", ConvergenceWarning)
    with suppress(EOFError, ConnectionError):
        pipe.send(None)
        while True:
            pipe.send(work(*pickle.loads(pipe.recv_bytes())))


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
