"""Run cells on this machine's cores. Small cells hold the GIL, so each core gets a process."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any

from sklearn.utils.parallel import Parallel, delayed

from tabsift.runtime.errors import InputError


def run_on_cores(
    n_cores: int, work: Callable[[Any, Any], Any], calls: Sequence[tuple[Any, Any]]
) -> Generator[tuple[int, Any], None, None]:
    """Yield the position of each ``(shared, item)`` and the result of `work` on it, as they finish."""
    # Memory maps would be read-only, for which every kernel would compile again.
    pool = Parallel(
        max(1, min(n_cores, len(calls))), return_as="generator_unordered", batch_size=1, max_nbytes=None
    )
    try:
        yield from pool(delayed(_numbered)(position, work, *call) for position, call in enumerate(calls))
    except BrokenExecutor as error:
        raise InputError("A process of the study died, perhaps short of memory. Try fewer jobs.") from error


def _numbered(position: int, work: Callable[[Any, Any], Any], shared: Any, item: Any) -> tuple[int, Any]:
    return position, work(shared, item)
