import threading

import pytest

from tabsift.runtime.context import Context, blocks


def test_blocks_cover_the_range():
    assert blocks(5, 2) == [slice(0, 2), slice(2, 4), slice(4, 5)]


def test_map_keeps_order_and_never_nests_pools():
    context = Context(n_jobs=3)
    assert context.map(lambda item: (item, context.threads), range(20)) == [(item, 1) for item in range(20)]
    assert context.threads == 3


def test_an_error_stops_the_other_threads_at_their_next_step():
    context, started, stopped = Context(n_jobs=2), threading.Event(), threading.Event()
    steps = []

    def work(item):
        if item == 0:
            started.wait(10)
            raise ValueError("first")
        try:
            started.set()
            context.map(lambda step: steps.append(stopped.wait(0.01)), range(2000))
        finally:
            stopped.set()

    with pytest.raises(ValueError, match="first"):
        context.map(work, [0, 1])
    assert stopped.wait(30)
    assert len(steps) < 2000


def test_side_work_keeps_its_notes_to_itself():
    context = Context()
    context.note("once")
    context.note("once")
    context.aside().note("private")
    assert context.notes == ["once"]
