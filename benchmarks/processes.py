"""Run a function or a command in a process of its own, for its wall time and peak memory."""

import json
import multiprocessing
import resource
import subprocess
import sys
import time
from typing import NamedTuple

from tabsift import InputError

TABSIFT = (sys.executable, "-m", "tabsift")
COMPILING = "Compiling for this machine"

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["__main__", "tabsift.report", "tabsift.study.running"])


class Run(NamedTuple):
    """The peak includes Python and its libraries. `trouble` says why the work gave no result."""

    seconds: float
    peak_mb: int = 0
    output: str = ""
    messages: str = ""
    trouble: str = ""


# A process inherits its parent's peak memory, so a small one starts each command.
_LAUNCHER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
try:
    done = subprocess.run(sys.argv[2:], capture_output=True, text=True, timeout=float(sys.argv[1]))
    ending = [done.stdout, done.stderr, {0: "", 2: "refused"}.get(done.returncode, "failed")]
except subprocess.TimeoutExpired:
    ending = ["", "", "stopped"]
seconds = time.perf_counter() - began
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, *ending]))
"""


def _megabytes(peak):
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def run_command(words, timeout=3600, **options):
    """Time a whole command."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, str(timeout), *words]
    seconds, peak, *ending = json.loads(subprocess.check_output(launch, **options))
    return Run(seconds, _megabytes(peak), *ending)


def run_function(prepare, *arguments, timeout=3600):
    """Time the function that ``prepare(*arguments)`` returns. Preparing has a `timeout` of its own."""
    ours, theirs = _SERVER.Pipe(duplex=False)
    process = _SERVER.Process(target=_measure, args=(theirs, prepare, arguments))
    process.start()
    theirs.close()
    try:
        while ours.poll(timeout):
            if (answer := ours.recv()) is not None:
                return answer
        return Run(timeout, trouble="stopped")
    except EOFError:
        return Run(0.0, trouble="failed")
    finally:
        process.kill()
        process.join()


def _measure(pipe, prepare, arguments):
    from tabsift.runtime.jit import on_first_compilation

    work, compiled = prepare(*arguments), []

    def once():
        pipe.send(None)  # Restarts the timeout.
        began, messages, trouble = time.perf_counter(), "", ""
        try:
            work()
        except InputError as error:
            messages, trouble = str(error), "refused"
        seconds = time.perf_counter() - began
        return Run(
            seconds, _megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss), "", messages, trouble
        )

    with on_first_compilation(lambda: compiled.append(True)):
        first = once()
    # A short first run is mostly the loading of kernels.
    pipe.send(once() if compiled or first.seconds < 1 else first)


def in_own_process(function, *arguments):
    """The function's result, from a process that takes its memory with it."""
    with _SERVER.Pool(1) as pool:
        return pool.apply(function, arguments)
