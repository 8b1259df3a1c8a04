"""Keep BLAS and OpenMP on one thread: their sums depend on the count, and their pools would fight ours."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

from tabsift.runtime.shared_setting import SharedSetting


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Looking for libraries is slow, and only an import can load another."""
    return ThreadpoolController()


def _one_thread(api: str) -> AbstractContextManager[Any]:
    return _libraries(len(sys.modules)).select(user_api=api).limit(limits=1)


_one_blas_thread = SharedSetting(lambda: _one_thread("blas"))


@contextmanager
def single_native_thread() -> Iterator[None]:
    """OpenMP's limit is this thread's own. That of BLAS is global, so it holds until the last user leaves."""
    with _one_blas_thread, _one_thread("openmp"):
        yield
