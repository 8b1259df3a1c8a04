"""Go through the pieces of a dataset, on threads or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tabsift.io.dataset import Piece
from tabsift.runtime.context import Context, blocks

Shared = TypeVar("Shared")
Result = TypeVar("Result")

_PIECES_PER_THREAD = 8


def scan(
    work: Callable[[Shared, Piece], Result],
    shared: Shared,
    pieces: Sequence[Piece],
    context: Context,
    label: str = "",
) -> Iterator[Result]:
    """The result for each piece, in order. Only so many are held as keep the threads busy."""
    threads = context.threads if context.client is None else sum(context.client.nthreads().values())
    waves = blocks(len(pieces), _PIECES_PER_THREAD * max(2, threads))
    with context.progress(label, len(waves)) as advance:
        for wave in waves:
            yield from context.spread(work, shared, pieces[wave])
            advance()
