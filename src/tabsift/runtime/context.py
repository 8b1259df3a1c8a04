"""Where one operation runs, and what it tells the user."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeAlias, TypeVar

import joblib

from tabsift.runtime.findings import Finding

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Result = TypeVar("Result")

#: Opens a labelled task of so many steps, and yields the function that marks one step done.
Progress: TypeAlias = Callable[[str, int], AbstractContextManager[Callable[[], None]]]


class _PoolState(threading.local):
    cancelled: threading.Event | None = None


_FEWEST_THREADED_TERMS = 1 << 24
_pool = _PoolState()
# Counting reads several files, and `map` runs hundreds of times in a fit.
_cores = cache(joblib.cpu_count)


@contextmanager
def no_progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Show nothing."""
    yield lambda: None


def blocks(total: int, size: int) -> list[slice]:
    """Cut ``range(total)`` into consecutive slices."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


@dataclass(frozen=True)
class Context:
    """Threads, cluster, progress and findings for one operation. None of them changes a result.

    Attributes
    ----------
    n_jobs
        Threads, as in scikit-learn: ``None`` is one and ``-1`` is every core.
    client
        A Dask client for the work given to `spread`.
    findings
        What the user should know about the result: a budget reached, a sample taken.
    """

    n_jobs: int | None = None
    client: Any = None
    progress: Progress = no_progress
    findings: list[Finding] = field(default_factory=list)

    @property
    def threads(self) -> int:
        """Threads that `map` would use here. Inside another pool it is one, so pools never fight."""
        if _pool.cancelled is not None or self.n_jobs is None:
            return 1
        return self.n_jobs if self.n_jobs > 0 else max(1, _cores() + 1 + self.n_jobs)

    @property
    def notes(self) -> list[str]:
        """The findings so far, in words."""
        return [str(finding) for finding in self.findings]

    def report(self, *findings: Finding) -> None:
        """Tell the user these things, once each."""
        self.findings.extend(finding for finding in findings if finding not in self.findings)

    def note(self, text: str) -> None:
        """Report something about the result that is of no particular kind."""
        self.report(Finding("note", text))

    def check_cancelled(self) -> None:
        """Stop this thread if the `map` that it works for has failed or been interrupted."""
        if _pool.cancelled is not None and _pool.cancelled.is_set():
            raise CancelledError

    def serial(self) -> Context:
        """The same context on one thread, for steps that must run in order."""
        return replace(self, n_jobs=None)

    def for_work(self, terms: int) -> Context:
        """The same context, but on one thread for a job of too few terms, such as pairs × columns.

        Such a job is mostly Python, and threads would only queue for the interpreter.
        """
        return self.serial() if terms < _FEWEST_THREADED_TERMS else self

    def aside(self) -> Context:
        """The same resources for side work, such as a validation fold, whose findings nobody needs."""
        return replace(self, findings=[])

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], label: str = "") -> list[Result]:
        """Apply `work` to each item on threads, in order. A label shows progress.

        An error or Ctrl-C stops the other threads at their next call of `map`.
        """
        progress = self.progress if label and _pool.cancelled is None else no_progress
        with progress(label, len(items)) as advance:

            def step(item: Item) -> Result:
                self.check_cancelled()
                result = work(item)
                advance()
                return result

            threads = min(self.threads, len(items))
            return _on_threads(step, items, threads) if threads > 1 else [step(item) for item in items]

    def spread(
        self, work: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], label: str = ""
    ) -> list[Result]:
        """Like `map`, on the cluster if there is one, which receives `shared` once.

        `work` must be a module-level function that returns its result and changes nothing.
        """
        if self.client is None or len(items) < 2:
            return self.map(lambda item: work(shared, item), items, label)
        from tabsift.runtime.cluster import run_on_cluster

        results: dict[int, Result] = {}
        with (self.progress if label else no_progress)(label, len(items)) as advance:
            for position, result in run_on_cluster(self.client, work, [(shared, item) for item in items]):
                results[position] = result
                advance()
        return [results[position] for position in range(len(items))]


def _on_threads(work: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_pool, "cancelled", cancelled))
    try:
        return list(pool.map(work, items))
    finally:
        cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)
