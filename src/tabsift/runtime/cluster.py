"""Run work on a Dask cluster. No other file imports Dask."""

import itertools
import logging
import pickle
import threading
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from tabsift.runtime.errors import InputError

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Result = TypeVar("Result")

#: How long to wait for the scheduler, and then for its first worker.
PATIENCE_SECONDS = 10

_opening = threading.Lock()
_submitting = threading.Lock()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`, once it has a worker."""
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError as error:
        raise InputError("A cluster needs Dask. Install it with: pip install 'tabsift[dask]'") from error
    try:
        client = Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` prints, "
            f"such as tcp://127.0.0.1:8786. ({error})"
        ) from error
    try:
        try:
            client.wait_for_workers(1, timeout=PATIENCE_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The cluster has no workers. Start one with: dask worker {address}") from error
        yield client
    finally:
        with silence_logging_cmgr(logging.CRITICAL):  # A lost scheduler would log a traceback here.
            client.close()


def run_on_cluster(
    client: Any, work: Callable[[Shared, Item], Result], calls: Sequence[tuple[Shared, Item]]
) -> Generator[tuple[int, Result], None, None]:
    """Yield the position of each ``(shared, item)`` and the result of `work` on it, as they finish.

    Each distinct shared object leaves this process once. The work of a worker that dies is redone
    by the others, and whatever is unfinished when the iterator is closed is cancelled.
    """
    from distributed import KilledWorker, as_completed

    position_of = _submit(client, work, calls)
    try:
        for future in as_completed(position_of, loop=client.loop):
            yield position_of[future], future.result().open()
            del position_of[future]
            future.release()
    except KilledWorker as error:
        raise InputError(
            "Several Dask workers died on the same task. Check that they have this version of tabsift "
            "and enough memory."
        ) from error
    except CancelledError as error:
        raise InputError(f"The Dask cluster went away or cancelled the work. ({error})") from error
    finally:
        for future in position_of:
            future.release()


def _submit(client: Any, work: Callable[..., Any], calls: Sequence[tuple[Any, Any]]) -> dict[Any, int]:
    import dask

    sharing: dict[int, list[int]] = {}
    for position, (shared, _) in enumerate(calls):
        sharing.setdefault(id(shared), []).append(position)
    threads = client.nthreads()
    turns = itertools.cycle(threads)
    position_of: dict[Any, int] = {}
    for positions in sharing.values():
        parcel, name = _Parcel((work, calls[positions[0]][0])), uuid.uuid4().hex
        # Scattered data dies with its worker. A task stays with the scheduler, which can send it again.
        with _submitting, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
            common = client.submit(_hold, parcel, key=f"tabsift-shared-{name}")
        keys = [(f"tabsift-{work.__name__.strip('_')}-{name}", position) for position in positions]
        items = [_Parcel(calls[position][1]) for position in positions]
        # Dask deals out a large group of keys evenly, but leaves a small one where its shared object is.
        if len(items) > 2 * sum(threads.values()):
            futures = client.map(_call, [common] * len(items), items, key=keys)
        else:
            futures = [
                client.submit(_call, common, item, key=key, workers=next(turns), allow_other_workers=True)
                for item, key in zip(items, keys, strict=True)
            ]
        position_of.update(zip(futures, positions, strict=True))
    return position_of


class _Parcel:
    """An object that travels as bytes, and is unpacked once in each process that opens it.

    Dask then cannot mistake its tuples for tasks, or hand over read-only arrays, for which Numba
    would compile every kernel again.
    """

    def __init__(self, content: Any) -> None:
        import cloudpickle

        self._packed = cloudpickle.dumps(content)

    def __getstate__(self) -> dict[str, bytes]:
        return {"_packed": self._packed}

    def open(self) -> Any:
        with _opening:
            if not hasattr(self, "_content"):
                self._content = pickle.loads(self._packed)
        return self._content


def _hold(parcel: _Parcel) -> _Parcel:
    return parcel


def _call(common: _Parcel, item: _Parcel) -> _Parcel:
    work, shared = common.open()
    return _Parcel(work(shared, item.open()))
