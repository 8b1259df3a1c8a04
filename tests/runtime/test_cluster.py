"""Real worker processes on loopback, which die in the middle of the work."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import tabsift
from tabsift import InputError, run_study
from tabsift.cli.main import main
from tabsift.neighbors import Neighbors
from tabsift.runtime.cluster import connect, run_on_cluster
from tabsift.runtime.context import Context
from tabsift.study import Study
from tabsift.table import learn_table
from tests.folders import customers, write_folder
from tests.studies import ROOT, Logged, assert_same_results, logged, two_tables, wait_until, write_tables

dask, distributed = map(pytest.importorskip, ("dask", "distributed"))
# Workers cannot import this module, so its functions and classes travel by value.
pytest.importorskip("cloudpickle").register_pickle_by_value(sys.modules[__name__])

ON_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
WORKER = "--no-nanny --nthreads 1 --memory-limit 0 --death-timeout 60 --host 127.0.0.1 --no-dashboard"


class Saboteur(distributed.WorkerPlugin):
    """While a file of orders exists, logs each call that a worker starts, and kills the worker of one.

    The orders come by file because a broadcast to a worker that has just died can wait for ever.
    """

    def __init__(self, orders):
        self.orders = orders

    def transition(self, key, start, finish, **_):
        if finish == "executing" and isinstance(key, tuple) and self.orders.exists():
            log, fatal = json.loads(self.orders.read_text())
            with Path(log).open("a") as file:
                print(os.getpid(), file=file)
            if len(Path(log).read_text().split()) >= fatal:
                with suppress(FileExistsError):
                    Path(log).with_suffix(".killed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)


def keep_a_worker(address, over):
    """Replace the worker whenever it dies, which Dask's own nanny now and then fails to do."""
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *WORKER.split()]
    # Dask goes on dialling a dead worker until its time to connect is up.
    environment = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}
    while not over.is_set():
        with subprocess.Popen(
            [*command, "--dashboard-address", "127.0.0.1:0"], cwd=ROOT, env=environment
        ) as worker:
            while worker.poll() is None and not over.wait(0.05):
                pass
            worker.kill()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    over = threading.Event()
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),
        distributed.LocalCluster(n_workers=0, scheduler_kwargs=NO_DASHBOARD, **ON_LOOPBACK) as cluster,
        distributed.Client(cluster.scheduler_address, timeout=60, set_as_default=False) as client,
        ThreadPoolExecutor(2) as keepers,
    ):
        client.orders = tmp_path_factory.mktemp("cluster") / "orders.json"
        client.register_plugin(Saboteur(client.orders))
        try:
            for _ in range(2):
                keepers.submit(keep_a_worker, cluster.scheduler_address, over)
            yield client
        finally:
            over.set()


@pytest.fixture(autouse=True)
def two_workers(client):
    client.wait_for_workers(2, timeout=120)


@contextmanager
def a_worker_dying(client, folder, fatal=2):
    """Fails unless the workers ran calls, one of them died, and calls went on afterwards."""
    log = folder / "calls.log"
    client.orders.write_text(json.dumps([str(log), fatal]))
    try:
        yield
    finally:
        client.orders.unlink()
    assert log.with_suffix(".killed").exists()
    assert len(logged(log)) > fatal
    assert os.getpid() not in logged(log)


def describe(shared, item):
    return shared["cells"].flags.writeable, shared["cells"].sum(), item, np.ones(100_000)


def test_calls_arrive_unchanged_and_shared_objects_travel_once(client):
    class Counted:
        packed = 0

        def __reduce__(self):
            Counted.packed += 1
            return int, ()

    first, second = ({"cells": np.full(2_000_000, value), "witness": Counted()} for value in (1.0, 2.0))
    items = [(len, "looks like a task"), "text", 3, None]
    results = dict(run_on_cluster(client, describe, list(zip([first, second] * 2, items, strict=True))))
    assert [results[i][:3] for i in range(4)] == [(True, 2e6 * (1 + i % 2), items[i]) for i in range(4)]
    assert all(result[3].flags.writeable for result in results.values())
    assert Counted.packed == 2
    wait_until(lambda: not any(client.has_what().values()))


def test_even_two_calls_use_both_workers(client):
    assert len(set(Context(client=client).spread(lambda *_: os.getpid(), None, range(2)))) == 2


def test_an_error_in_the_work_reaches_the_caller(client):
    def refuse(shared, item):
        raise InputError(f"{shared} {item}")

    with pytest.raises(InputError, match="no good"):
        Context(client=client).spread(refuse, "no", ["good", "good"])


def test_shared_data_outlives_every_worker_that_held_it(client):
    originals = set(client.run(os.getpid).values())

    def add_or_die(shared, item):
        if os.getpid() in originals:
            os.kill(os.getpid(), signal.SIGKILL)
        return shared + item

    assert Context(client=client).spread(add_or_die, 100, range(8)) == list(range(100, 108))


def test_a_study_equals_the_local_run(client, tmp_path):
    log = tmp_path / "fits.log"
    study = {
        "tables": two_tables(),
        "methods": ["random", "enn", Logged(str(log))],
        "noise": [0, 0.1],
        "folds": 3,
    }
    local = run_study(**study, n_jobs=1)
    log.unlink()
    assert_same_results(run_study(**study, client=client), local)
    assert len(logged(log)) == 12
    assert os.getpid() not in logged(log)
    with a_worker_dying(client, tmp_path, fatal=12):
        assert_same_results(run_study(**study, client=client, out=tmp_path / "out"), local)


def test_the_study_command_needs_no_shared_disk(client, tmp_path, monkeypatch):
    monkeypatch.chdir(write_tables(tmp_path / "data"))
    assert not any(client.run(Path("first.csv").exists).values())
    line = f"study . --methods none,enn --folds 2 --out out --json --scheduler {client.scheduler.address}"
    with distributed.get_task_stream(client) as stream:
        assert json.loads(CliRunner().invoke(main, line.split()).stdout)["cells"] == 8
    assert sum(isinstance(task["key"], tuple) for task in stream.data) == 8
    assert_same_results(Study.load("out"), run_study(".", "none,enn", folds=2, n_jobs=1))


def test_neighbour_search_equals_the_local_run(client, tmp_path):
    index = Neighbors(learn_table(*tabsift.make_loans(5000)[:2]))
    with a_worker_dying(client, tmp_path):
        spread = index.among_themselves(3, Context(client=client))
    np.testing.assert_equal(spread, index.among_themselves(3, Context()))


def test_audit_equals_the_local_run(client, tmp_path):
    X, y = tabsift.make_loans(2500)[:2]
    with a_worker_dying(client, tmp_path):
        spread = tabsift.audit(X, y, client=client)
    local = tabsift.audit(X, y)
    assert np.array_equal(spread.scores, local.scores)
    assert np.array_equal(spread.flagged, local.flagged)


@pytest.mark.parametrize(("name", "n_rows"), [("Sift", 2500), ("ROFS", 400)])
def test_selection_equals_the_local_run(client, tmp_path, name, n_rows):
    X, y = tabsift.make_loans(n_rows)[:2]
    with a_worker_dying(client, tmp_path):
        spread = getattr(tabsift, name)(classifier="1nn", n_jobs=2).fit(X, y, client=client)
    local = getattr(tabsift, name)(classifier="1nn").fit(X, y)
    assert np.array_equal(spread.sample_indices_, local.sample_indices_)
    assert np.array_equal(spread.support_, local.support_)


@pytest.mark.parametrize("command", ["audit", "select --for logistic --max-rows 200", "predict m.json"])
def test_workers_read_a_folder_to_the_same_result(client, tmp_path, monkeypatch, command):
    def run(line):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    monkeypatch.chdir(tmp_path)  # The workers run in another folder.
    write_folder(customers()[0])
    if "m.json" in command:
        run("rules data --sample 300 --no-check --model m.json")
    line = f"{command} data --sample 300 --json --output"
    local = run(f"{line} local.csv --jobs 1")
    with a_worker_dying(client, tmp_path):
        assert run(f"{line} spread.csv --scheduler {client.scheduler.address}") == local
    assert Path("spread.csv").read_bytes() == Path("local.csv").read_bytes()


def test_connecting_names_what_is_missing(monkeypatch):
    def refusal(address):
        with pytest.raises(InputError) as caught, connect(address):
            pass
        return str(caught.value)

    monkeypatch.setattr("tabsift.runtime.cluster.PATIENCE_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler answers" in refusal(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert "No Dask scheduler answers" in refusal("nonsense://")
    monkeypatch.setattr("tabsift.runtime.cluster.PATIENCE_SECONDS", 2)
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs=NO_DASHBOARD, **ON_LOOPBACK) as empty:
        assert "no workers" in refusal(empty.scheduler_address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "tabsift[dask]" in refusal("nonsense://")
