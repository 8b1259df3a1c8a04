"""Which targets are numbers, and which columns are text."""

import itertools

import numpy as np
import pandas as pd
import pytest

from tabsift.table import Kind, learn_table
from tabsift.table.task import infer_task

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(3000, 3)))
RANKS = X[0].rank(pct=True).to_numpy() * 0.999


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("y", X[0], "numbers"),
        ("y", RNG.integers(3, 9, 3000), "classes"),
        ("y", RNG.integers(0, 26, 3000), "classes"),
        ("y", RNG.poisson(np.exp(1.5 + 0.4 * X[0])), "numbers"),
        ("y", RNG.poisson(np.exp(4 + X[0])), "numbers"),
        ("y", (100 * RANKS).astype(int), "numbers"),
        ("y", RNG.permutation(60)[(60 * RANKS**3).astype(int)], "classes"),
        ("y", RNG.choice(9000, 45, replace=False)[(45 * RANKS).astype(int)], "classes"),
        ("y", RNG.integers(0, 77, 3000), "classes"),
        ("y", RNG.poisson(200, 3000), "numbers"),
        ("product_code", (100 * RANKS).astype(int), "classes"),
        ("visit count", RNG.integers(0, 20, 3000), "numbers"),
        ("y", X[0].round(2).astype(str), "numbers"),
        ("y", RNG.choice(["0.5", "1.5"], 3000), "classes"),
        ("y", pd.Categorical((100 * RANKS).astype(int)), "classes"),
    ],
)
def test_the_task_is_inferred(name, values, task):
    assert infer_task(pd.Series(values, name=name), X) == task


def test_a_few_rows_of_distinct_whole_prices_are_numbers():
    assert infer_task(pd.Series(np.arange(20) * 1700 + 90_000)) == "numbers"


def joined(*parts, gap=" "):
    return [gap.join(words) for words in itertools.product(*(part.split() for part in parts))]


JOBS = joined("Senior Junior Chief Acting Deputy", "Tax Road Park Data Fire", "Clerk Officer Analyst")
PEOPLE = joined(
    "Anna Olu Pedro Wei Ingrid Tomasz Maria Zed Ravi", "Smith Garcia Eze Lund Nowak Ito Roy Diaz Fox"
)


@pytest.mark.parametrize(
    ("name", "values", "is_text"),
    [
        ("post", JOBS, True),
        ("post", JOBS * 9, True),
        ("post", JOBS[:20] * 9, False),
        (
            "name",
            joined("Super Mega Final Dark", "Mario Dragon Racing Soccer Chess", "2 3 Deluxe Party"),
            True,
        ),
        ("内容", joined("今天 昨天 明天 上周", "服务 价格 质量 物流", "很好 太差 一般 不错", gap=""), True),
        ("x", joined("บริการ ราคา สินค้า อาหาร", "ดีมาก แย่ ปกติ แพง", "ครับ ค่ะ นะ", gap=""), True),
        (
            "x",
            joined("старший младший главный", "налоговый дорожный пожарный", "инспектор клерк аналитик"),
            True,
        ),
        ("note", [f"Please call {name}" for name in PEOPLE], True),
        ("name", PEOPLE, False),
        ("x", [f"{name.split()[1]}, Mr. {name.split()[0]} Q" for name in PEOPLE], False),
        ("customerName", joined("Xa Yb Zc Qd Ke", "Ul Vo Wu Ty Ro"), False),
        ("x", joined("王 李 张 刘 陈", "小 大 文 志", "明 华 强", gap=""), False),
        ("x", [f"Order {number}" for number in range(90)], False),
        ("x", [f"{number * 7919:x}-AB" for number in range(90)], False),
        ("x", [f"{name.replace(' ', '.')}@example.org" for name in PEOPLE], False),
        ("job_id", JOBS, False),
    ],
)
def test_words_are_read_and_codes_and_people_are_not(name, values, is_text):
    frame = pd.DataFrame({name: values, "size": np.sin(np.arange(len(values)))})
    table = learn_table(frame, np.arange(len(values)) % 2, reads_text=True)
    assert table.schema.is_text.any() == is_text


def test_the_user_overrides_what_is_text():
    frame, y = pd.DataFrame({"name": PEOPLE[:75], "post": JOBS}), np.arange(75) % 2
    table = learn_table(frame, y, {"name": Kind.TEXT, "post": Kind.IGNORED}, reads_text=True)
    assert table.schema.names == ["name"] and table.texts(0).tolist() == PEOPLE[:75]
