"""The one list of methods, which drives the command line, studies and the common tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module
from typing import Any

from tabsift.runtime.errors import InputError, suggestion


class Family(StrEnum):
    """What a method produces."""

    JOINT = "rows and columns"
    ROWS = "rows"
    COLUMNS = "columns"
    RULES = "rules"


_PACKAGES = {Family.JOINT: "joint", Family.ROWS: "rows", Family.COLUMNS: "columns", Family.RULES: "rules"}


@dataclass(frozen=True)
class Method:
    """A method's name on the command line, its class, and where it comes from."""

    name: str
    family: Family
    class_name: str
    citation: str
    reconstructed: bool = False
    regressor_name: str | None = None

    @property
    def estimator_class(self) -> Any:
        return self._load(self.class_name)

    def _load(self, class_name: str) -> Any:
        package = "sift" if self.name == "sift" else _PACKAGES[self.family]
        return getattr(import_module(f"tabsift.{package}"), class_name)

    def build(self, parameters: Mapping[str, Any] | None = None, seed: int = 0, numeric: bool = False) -> Any:
        """A checked estimator. For a `numeric` target it is the method's regressor, if it has one."""
        estimator = self._load(self.regressor_name if numeric and self.regressor_name else self.class_name)()
        known = estimator.get_params(deep=False)
        if "random_state" in known:
            estimator.set_params(random_state=seed)
        for name, value in (parameters or {}).items():
            if name not in known:
                advice = suggestion(name, known) if known else "It takes none."
                raise InputError(f"{self.name} has no parameter {name!r}. {advice}")
            estimator.set_params(**{name: as_parameter(value, seed)})
        estimator.check_parameters()
        return estimator


_ROFS_PAPER = "Simultaneous Instance and Attribute Selection for Noise Filtering, 2024"
_REDUCT_PAPER = "Fernández et al., 2013"

METHODS = {
    method.name: method
    for method in (
        Method("sift", Family.JOINT, "Sift", "tabsift's own"),
        Method("rofs", Family.JOINT, "ROFS", _ROFS_PAPER),
        Method("ds", Family.JOINT, "DS", "Dasarathy and Sánchez, 2000", reconstructed=True),
        Method("sofsa", Family.JOINT, "SOFSA", "Villuendas-Rey et al., 2006", reconstructed=True),
        Method("tccs", Family.JOINT, "TCCS", "Villuendas-Rey et al., 2008", reconstructed=True),
        Method("rmhc", Family.JOINT, "RMHC", "Skalak, 1994", reconstructed=True),
        Method("kj-ga", Family.JOINT, "KJGA", "Kuncheva and Jain, 1999", reconstructed=True),
        Method("in-ga", Family.JOINT, "INGA", "Ishibuchi and Nakashima, 1999", reconstructed=True),
        Method("akh-ga", Family.JOINT, "AKHGA", "Ahn, Kim and Han, 2007", reconstructed=True),
        Method("enn", Family.ROWS, "ENN", "Wilson, 1972"),
        Method("allknn", Family.ROWS, "AllKNN", "Tomek, 1976"),
        Method("adaptive-allknn", Family.ROWS, "AdaptiveAllKNN", _ROFS_PAPER),
        Method("rng-edit", Family.ROWS, "RNGEdit", "Sánchez, Pla and Ferri, 1997"),
        Method("cnn", Family.ROWS, "CNN", "Hart, 1968"),
        Method("fcnn", Family.ROWS, "FCNN", "Angiulli, 2007"),
        Method("mcs", Family.ROWS, "MCS", "Dasarathy, 1994"),
        Method("cse", Family.ROWS, "CSE", "García-Borroto and Ruiz-Shulcloper, 2005", reconstructed=True),
        Method("reductsim", Family.COLUMNS, "ReductSim", _REDUCT_PAPER, reconstructed=True),
        Method("quickreduct", Family.COLUMNS, "QuickReduct", "Chouchoulas and Shen, 2001"),
        Method("ant", Family.COLUMNS, "AntReduct", "Ming, 2008", reconstructed=True),
        Method("testors", Family.COLUMNS, "TypicalTestors", "Murakami and Uno, 2014"),
        Method("list", Family.RULES, "RuleList", "tabsift's own", regressor_name="RuleListRegressor"),
        Method("irbasir", Family.RULES, "IRBASIR", "Filiberto et al., 2011", reconstructed=True),
        Method("irbasirred", Family.RULES, "IRBASIRRED", _REDUCT_PAPER, reconstructed=True),
        Method("lem2", Family.RULES, "LEM2", "Grzymala-Busse, 1992"),
        Method("modlem", Family.RULES, "MODLEM", "Stefanowski, 1998", reconstructed=True),
        Method("explore", Family.RULES, "EXPLORE", "Stefanowski and Vanderpooten, 2001", reconstructed=True),
        Method("c45", Family.RULES, "C45", "Quinlan, 1993"),
    )
}


def spelling(name: Any) -> str:
    """A name as `METHODS` has it, whatever its letter case, and with hyphens for underscores."""
    return str(name).strip().lower().replace("_", "-")


def as_parameter(value: Any, seed: int = 0) -> Any:
    """A value that names a method, as in ``condenser=mcs``, becomes that method."""
    method = METHODS.get(spelling(value)) if isinstance(value, str) else None
    return value if method is None else method.build(seed=seed)


def find_method(name: str, *families: Family) -> Method:
    """The method of this name, in any letter case, among the given families or all of them."""
    choices = {key: method for key, method in METHODS.items() if method.family in (families or Family)}
    if (key := spelling(name)) not in choices:
        raise InputError(f"There is no method {name!r} for this job. {suggestion(name, choices)}")
    return choices[key]
