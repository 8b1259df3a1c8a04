"""Run cells on this machine's cores. Small cells hold the GIL, so each core gets a process."""

import signal
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from itertools import islice
from typing import Any

# loky's processes never import the user's script again, and its pickles carry a notebook's classes.
from joblib.externals.loky import ProcessPoolExecutor

from tabsift.runtime.errors import InputError


def run_on_cores(
    n_cores: int, work: Callable[[Any, Any], Any], calls: Sequence[tuple[Any, Any]]
) -> Generator[tuple[int, Any], None, None]:
    """Yield the position of each ``(shared, item)`` and the result of `work` on it, as they finish."""
    if (n_processes := min(n_cores, len(calls))) < 2:
        yield from enumerate(work(*call) for call in calls)
        return
    # The processes leave Ctrl-C to this one.
    pool = ProcessPoolExecutor(
        n_processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    waiting = enumerate(calls)
    running: dict[Any, int] = {}
    try:
        while True:
            # loky stops cleanly only if no work is queued behind that of its processes.
            for position, call in islice(waiting, n_processes - len(running)):
                running[pool.submit(_with_warnings, work, *call)] = position
            if not running:
                return
            result, warned = (future := next(as_completed(running))).result()
            for category, text in warned:
                warnings.warn(text, category, stacklevel=1)
            yield running.pop(future), result
    except BrokenExecutor as error:
        raise InputError("A process of the study died, perhaps short of memory. Try fewer jobs.") from error
    finally:
        pool.shutdown(kill_workers=True)


def _with_warnings(work: Callable[[Any, Any], Any], shared: Any, item: Any) -> tuple[Any, set[Any]]:
    """The result and the warnings, since it is for the calling process to say how those are shown."""
    with warnings.catch_warnings(record=True) as caught:
        return work(shared, item), {(warning.category, str(warning.message)) for warning in caught}
