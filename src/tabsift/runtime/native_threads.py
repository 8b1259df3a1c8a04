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


def native_threads(api: str, n_threads: int) -> AbstractContextManager[Any]:
    """Give so many threads to ``"blas"`` or ``"openmp"``."""
    return _libraries(len(sys.modules)).select(user_api=api).limit(limits=n_threads)


_one_blas_thread = SharedSetting(lambda: native_threads("blas", 1))


@contextmanager
def single_native_thread() -> Iterator[None]:
    """OpenMP's limit is this thread's own. That of BLAS is global, so it holds until the last user leaves."""
    with _one_blas_thread, native_threads("openmp", 1):
        yield
