"""What the commands do, as functions that return results. The command line and the pages only show them."""

from tabsift.runtime.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "checking": ["check_table", "run_checks"],
        "cleaning": ["judge_cleaning"],
        "explaining": ["learn_rules"],
        "selecting": ["SelectResult", "select", "select_table"],
    },
)
