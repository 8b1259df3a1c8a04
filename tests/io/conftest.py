import datetime as dt
import random

import numpy as np
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or rows of cells to a file, and return its path."""

    def save(content, name="table.csv", separator=","):
        if isinstance(content, list):
            quoted = [
                [f'"{cell}"' if separator in str(cell) else str(cell) for cell in row] for row in content
            ]
            content = "".join(separator.join(row) + "\n" for row in quoted)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def loans():
    """A header and 40 clean rows."""
    rng = random.Random(0)
    return [["id", "amount", "change", "opened", "city", "branch", "approved"]] + [
        [
            f"L{row}",
            round(rng.uniform(200, 90_000), 2),
            "" if row % 9 == 4 else rng.randint(-40, 40),
            dt.date(2024, 1, 1) + dt.timedelta(rng.randint(0, 360)),
            rng.choice(["Zürich", "New York", "Paris", "Paris", ""]),
            rng.choice(["0012", "0450", "1200"]),
            rng.choice(["yes", "no"]),
        ]
        for row in range(40)
    ]


@pytest.fixture
def assert_same():
    """Check that two tables would give every method the same input."""

    def assert_same(found, expected):
        assert [(c.name, c.kind, c.categories) for c in found.schema.columns] == [
            (c.name, c.kind, c.categories) for c in expected.schema.columns
        ]
        assert list(map(str, found.schema.classes)) == list(map(str, expected.schema.classes))
        np.testing.assert_array_equal(found.cells, expected.cells)
        np.testing.assert_array_equal(found.labels, expected.labels)

    return assert_same
