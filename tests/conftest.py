import signal

import pytest

#: Far beyond any test, even one that compiles every kernel on a busy machine.
MOST_SECONDS = 420


@pytest.fixture(autouse=True)
def deadline():
    """A test that waits for ever fails instead, with a traceback that shows where."""
    if not hasattr(signal, "SIGALRM"):
        yield
        return
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"Still running after {MOST_SECONDS} seconds."))
    # It repeats, in case the test's own clean-up waits too.
    signal.setitimer(signal.ITIMER_REAL, MOST_SECONDS, 30)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
