"""The context in which a command runs: threads, cluster, progress bars and notes."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from tabsift.cli.terminal import tell

if TYPE_CHECKING:
    from tabsift.runtime.context import Context
    from tabsift.runtime.findings import Finding

#: Work that ends sooner shows no bar.
_PATIENCE_SECONDS = 0.5


@contextmanager
def running(jobs: int, scheduler: str | None = None, told: Sequence[Finding] = ()) -> Iterator[Context]:
    """Yield the command's context, which holds the findings already `told`. Print the rest at the end."""
    from tabsift.estimators.constraints import N_JOBS
    from tabsift.runtime.context import Context, no_progress
    from tabsift.runtime.jit import on_first_compilation

    N_JOBS.check("--jobs", jobs)
    with ExitStack() as stack:
        client = None
        if scheduler:
            from tabsift.runtime.cluster import connect

            client = stack.enter_context(connect(scheduler))
        stack.enter_context(
            on_first_compilation(lambda: tell("Compiling for this machine; later runs skip this."))
        )
        context = Context(jobs, client, stack.enter_context(_bars()) if sys.stderr.isatty() else no_progress)
        context.report(*told)
        stack.enter_context(_convergence_as_note(context))
        yield context
    for finding in context.findings:
        if finding not in told:
            tell(f"Note: {finding}")


@contextmanager
def _convergence_as_note(context: Context) -> Iterator[None]:
    """Put one note in place of scikit-learn's warning for each fit, whose advice no option could follow."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        show = warnings.showwarning

        def divert(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
            if issubclass(category, ConvergenceWarning):
                context.note("The classifier did not always converge, so its scores may be a little low.")
            else:
                show(message, category, *place, **more)

        warnings.showwarning = divert
        yield


@contextmanager
def _bars() -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import Progress

    bars = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)

    @contextmanager
    def task(label: str, total: int) -> Iterator[Callable[[], None]]:
        bar, began = bars.add_task(label, total=total, visible=False), time.monotonic()

        def advance() -> None:
            bars.update(bar, advance=1, visible=time.monotonic() - began > _PATIENCE_SECONDS)

        try:
            yield advance
        finally:
            bars.remove_task(bar)

    with bars:
        yield task
