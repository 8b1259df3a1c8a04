"""Work on columns side by side, with as many threads as Arrow itself uses."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

#: More items than this are columns of a table so wide that each is too little work to hand over.
_MOST_ITEMS = 500


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if pa.cpu_count() == 1 or len(items) > _MOST_ITEMS:
        return list(map(work, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, items))
