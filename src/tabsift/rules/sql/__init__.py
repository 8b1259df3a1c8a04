"""A rule set as one SQL expression."""

from tabsift.rules.sql.expressions import case_expression

__all__ = ["case_expression"]
