"""Keep BLAS and OpenMP on one thread: their sums depend on the count, and their pools would fight ours."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_blas_limit = ExitStack()
_users = 0


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Looking for libraries is slow, and only an import can load another."""
    return ThreadpoolController()


@contextmanager
def single_native_thread() -> Iterator[None]:
    """OpenMP's limit is this thread's own. That of BLAS is global, so it holds until the last user leaves."""
    global _users
    with _lock:
        libraries = _libraries(len(sys.modules))
        if _users == 0:
            _blas_limit.enter_context(libraries.select(user_api="blas").limit(limits=1))
        _users += 1
    try:
        with libraries.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _users -= 1
            if _users == 0:
                _blas_limit.close()
