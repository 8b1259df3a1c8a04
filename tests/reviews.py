"""Small tables to review, and `tabsift review` as a process."""

import http.client
import json
import shlex
import subprocess
import sys
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from click.testing import CliRunner

from tabsift.cli.main import main

UNLABELLED, WRONG = [0, 50], [4, 11, 100]


def run(command, code=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def decisions(path):
    """By row, the decision in a review, or the new label."""
    lines = read(path).query("decision != ''")
    said = lines["suggested"].where(lines["decision"] == "relabel", lines["decision"])
    return dict(zip(lines["row"].astype(int), said, strict=True))


def write_table(classes=("cat", "dog"), path="t.csv", **more):
    """Two classes, labelled under `kind`, with columns named like those of a review."""
    rng, codes = np.random.default_rng(0), (np.arange(120) >= 60).astype(int)
    table = pd.DataFrame(
        rng.normal(2.5 * codes[:, None], 1, (120, 5)), columns=["p", "q", "r", "Decision", "row"]
    )
    codes[WRONG] = 1 - codes[WRONG]
    table = table.map("{:.3f}".format).assign(
        id=[f"n{n}" for n in range(120)], **more, kind=np.array(classes)[codes]
    )
    table.loc[UNLABELLED, "kind"] = ""
    table.to_csv(path, index=False)
    return read(path)


def write_prices():
    """Prices that follow an area, but for a moved decimal point in row 7."""
    rng = np.random.default_rng(0)
    area, rooms = rng.uniform(30, 150, 200).round(1), rng.integers(1, 6, 200)
    price = (20 * area + 50 * rooms + rng.normal(0, 90, 200)).round(2)
    price[7] = round(10 * price[7], 1)
    pd.DataFrame({"area": area, "rooms": rooms, "price": price}).to_csv("p.csv", index=False)
    return read("p.csv")


class Served(NamedTuple):
    process: subprocess.Popen
    address: str

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def query(self):
        return urlsplit(self.address).query

    def ask(self, path="/", body=None, query=None, **headers):
        """The status, headers and text of an answer. With a body, it is a POST."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(
                "GET" if body is None else "POST",
                f"{path}?{self.query if query is None else query}",
                body if body is None or isinstance(body, str) else json.dumps(body),
                {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()},
            )
            answer = connection.getresponse()
            return answer.status, answer.headers, answer.read().decode()

    def queue(self):
        return json.loads(self.ask("/queue")[2])


@contextmanager
def serving(arguments, folder=None):
    command = [
        sys.executable,
        "-m",
        "tabsift",
        "review",
        "--no-browser",
        "--jobs",
        "1",
        *shlex.split(arguments),
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield Served(process, address)
        finally:
            process.kill()
