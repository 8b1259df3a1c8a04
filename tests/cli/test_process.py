"""What only a real process shows: imports, signals and the locale."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

TABSIFT = [sys.executable, "-m", "tabsift"]


@pytest.mark.parametrize("command", [[], ["select"]])
def test_help_imports_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "tabsift", *command, "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    imported = {entry.rpartition("|")[2].strip().partition(".")[0] for entry in done.stderr.splitlines()}
    assert "click" in imported and "Usage:" in done.stdout
    assert not imported & {"numpy", "pandas", "pyarrow", "numba", "scipy", "sklearn", "matplotlib", "rich"}


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to one process.")
def test_ctrl_c_ends_long_work_and_keeps_the_earlier_output(run):
    run("example loans.csv --rows 2000")
    run("select loans.csv --method rmhc --param iterations=1 --no-check --output o.csv")  # Compiles.
    earlier = Path("o.csv").read_bytes()
    line = "select loans.csv --method rmhc --param iterations=25000 --jobs 2 --output o.csv --force"
    with subprocess.Popen(
        [*TABSIFT, *line.split()],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline().startswith("Target:")
            time.sleep(1.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
        said = process.stderr.read()
    assert "Interrupted." in said and "Traceback" not in said
    assert Path("o.csv").read_bytes() == earlier
    assert sorted(path.name for path in Path().iterdir()) == ["loans.csv", "o.csv"]


def test_utf8_under_the_c_locale(tmp_path):
    (tmp_path / "t.csv").write_text("größe,class\n1.5,é\n2.5,日\n3.5,é\n4.5,日\n", "utf-8")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*TABSIFT, "inspect", tmp_path / "t.csv"], env=plain, capture_output=True)
    assert done.returncode == 0 and b"4 rows" in done.stdout
