"""Time every feature from Python and on the command line, with its peak memory, beside its fastest peer.

``python -m benchmarks.features`` runs a choice of cases that suits two cores. ``--all`` runs every feature
in every way on every table, slow peers too, which takes hours unless filters narrow it::

    python -m benchmarks.features --all --only audit,sift --rows 1000000 --timeout 600

Each figure comes from a process of its own, on all cores. Python's times leave out imports and the
loading of the table; one under a second is that of a second run, with the kernels loaded. A command's
time is the whole of it. Peaks include Python and its libraries.
"""

import argparse
import os
import tempfile

from benchmarks.common import print_table
from benchmarks.feature_cases import CASES, SAMPLES, Data, write_sample
from benchmarks.processes import COMPILING, TABSIFT, in_own_process, run_command, run_function

HEADER = ("Feature", "Python s", "MB", "Command s", "MB", "Peer", "Peer s", "MB", "Lead", "Remark")
WAYS = ("python", "command", "peer")


def prepare(name, way, folder):
    os.chdir(folder)
    case = CASES[name]
    return (case.python if way == "python" else case.peer[1])(Data())


def measure(name, way, folder, timeout):
    if way != "command":
        return run_function(prepare, name, way, folder, timeout=timeout)
    words = [*TABSIFT, *CASES[name].command.split()]
    run = run_command(words, timeout, cwd=folder)
    return run_command(words, timeout, cwd=folder) if COMPILING in run.messages else run


def cells(run):
    if run is None:
        return "", ""
    said = {"refused": f"refused in {run.seconds:.2f}", "stopped": f"over {run.seconds:.0f}"}
    return said.get(run.trouble, run.trouble) or run.seconds, run.peak_mb or ""


def row(name, ways, folder, timeout):
    python, command, peer = (measure(name, way, folder, timeout) if way in ways else None for way in WAYS)
    lead = ""
    if python and peer and not python.trouble and peer.trouble in ("", "stopped"):
        lead = f"{'over ' * bool(peer.trouble)}{peer.seconds / python.seconds:.1f}×"
    remarks = [
        run.messages.strip()
        for run in (python, command)
        if run and run.trouble in ("refused", "failed") and run.messages
    ]
    remark = remarks[0].splitlines()[-1].split(". ")[0] if remarks else ""
    peer_name = CASES[name].peer[0].replace(".under_sampling", "") if peer else ""
    return name, *cells(python), *cells(command), peer_name, *cells(peer), lead, remark


def ways_for(case, sample, everything):
    return [
        way
        for way in WAYS
        if getattr(case, way) and (everything or sample in getattr(case, f"{way}_on").split())
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", type=lambda text: text.split(","), default=CASES, help=",".join(CASES))
    parser.add_argument("--rows", type=int, nargs="+", choices=sorted({s.n_rows for s in SAMPLES.values()}))
    parser.add_argument("--shape", nargs="+", choices=("tall", "wide", "real"))
    parser.add_argument("--all", action="store_true", help="also the cases that the default run leaves out")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for one figure (default 60)")
    options = parser.parse_args()
    if unknown := set(options.only) - set(CASES):
        parser.error(f"no such feature: {', '.join(sorted(unknown))}")

    for sample, (shape, n_rows, _) in SAMPLES.items():
        if shape not in (options.shape or [shape]) or n_rows not in (options.rows or [n_rows]):
            continue
        plan = {name: ways for name in options.only if (ways := ways_for(CASES[name], sample, options.all))}
        if not plan:
            continue
        with tempfile.TemporaryDirectory() as folder:
            n_rows, n_columns = in_own_process(write_sample, sample, folder)
            print(f"\n### {sample if shape == 'real' else shape}: {n_rows:,} rows, {n_columns} columns")
            print_table(HEADER, (row(name, ways, folder, options.timeout) for name, ways in plan.items()))


if __name__ == "__main__":
    main()
