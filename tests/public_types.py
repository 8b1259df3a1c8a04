"""What a type checker sees of ``tabsift.*``. mypy reads this file in ``make lint``, and nothing runs it."""

from typing import assert_type

import tabsift


def results_have_their_types(X: object, y: object) -> None:
    found = assert_type(tabsift.audit(X, y), tabsift.Audit)
    assert_type(found.noise_rate, float)
    assert_type(found.queue(20), tabsift.Queue)
    assert_type(tabsift.select(X, y).verdict, tabsift.Verdict | None)
    assert_type(tabsift.check_table(X, y), tabsift.TableCheck)
    assert_type(tabsift.run_study("tables", ["sift"]), tabsift.Study)
    assert_type(tabsift.load_model("model.json"), tabsift.RuleModel | tabsift.PrototypeModel)
    assert_type(tabsift.RuleList().fit(X, y), tabsift.RuleList)
    assert_type(tabsift.__version__, str)


def mistakes_are_errors(X: object, y: object) -> None:
    """Strict mode reports an ignore that is not needed, so each line fails if its name becomes Any."""
    tabsift.audit(X, y, no_such_option=1)  # type: ignore[call-arg]
    tabsift.ROFS(no_such_option=1)  # type: ignore[call-arg]
    tabsift.ENN(no_such_option=1)  # type: ignore[call-arg]
    tabsift.no_such_name()  # type: ignore[attr-defined]
