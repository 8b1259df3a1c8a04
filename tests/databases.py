"""Real databases to run SQL in."""

import os
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

#: Names a PostgreSQL server on which the tests may make temporary tables.
POSTGRES = os.environ.get("TABSIFT_TEST_POSTGRES")
_NO_SERVER = pytest.mark.skipif(
    not POSTGRES, reason="PostgreSQL was not tested: run tests/with_postgres.sh make test"
)
every_dialect = pytest.mark.parametrize(
    "dialect", ["sqlite", "duckdb", pytest.param("postgres", marks=_NO_SERVER)]
)
_TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "u": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


def select(dialect, expression, frame=None, types=None):
    """The expression's value for each row. `types` gives columns another SQL type, where there are types."""
    frame = (pd.DataFrame({"one": [1]}) if frame is None else frame).reset_index(drop=True)
    frame = pd.concat([frame, frame.index.to_series(name="row_number")], axis=1)
    query = f"SELECT {expression} FROM t ORDER BY row_number"
    if dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as database:
            frame.to_sql("t", database, index=False)
            return [answer for (answer,) in database.execute(query)]

    quoted = {name: '"' + name.replace('"', '""') + '"' for name in frame}
    types = {name: _type_of(cells) for name, cells in frame.items()} | (types or {})
    create = f"CREATE TEMPORARY TABLE t ({', '.join(f'{quoted[name]} {types[name]}' for name in frame)})"
    with closing(_connect(dialect)) as database:
        # An answer must not depend on where the server stands.
        database.execute("SET TimeZone = 'Asia/Tokyo'")
        database.execute(create)
        if dialect == "duckdb":
            database.register("given", frame)
            database.execute("INSERT INTO t SELECT * FROM given")
        else:
            with database.cursor().copy("COPY t FROM STDIN") as copy:
                for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
                    copy.write_row(row)
        return [answer for (answer,) in database.execute(query).fetchall()]


def _type_of(cells):
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return "TIMESTAMPTZ"
    return _TYPES.get(cells.infer_objects().dtype.kind, "TEXT")


def _connect(dialect):
    if dialect == "duckdb":
        return pytest.importorskip("duckdb").connect(config={"threads": 1})
    return pytest.importorskip("psycopg").connect(POSTGRES, options="-c jit=off")
