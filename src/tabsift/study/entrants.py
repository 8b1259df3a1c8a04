"""The methods of a study, from names and from users' own estimators."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import clone

from tabsift.estimators import Selector, TableEstimator
from tabsift.estimators.constraints import one_of
from tabsift.learners import LEARNER, resolve_learner
from tabsift.registry import METHODS, Family, as_parameter, spelling
from tabsift.runtime.errors import InputError, listing, suggestion
from tabsift.study.baselines import BASELINES
from tabsift.study.protocol import Protocol


def gather_methods(
    methods: Any, parameters: Mapping[str, Mapping[str, Any]], protocol: Protocol, numeric: bool
) -> dict[str, Any]:
    """A checked estimator for each name. A ``method`` among a name's parameters says which method it is."""
    named = _named(methods)
    by_spelling = {spelling(name): name for name in named}
    settings: dict[str, dict[str, Any]] = {name: {} for name in named}
    for typed, given in parameters.items():
        if spelling(typed) not in by_spelling:
            raise InputError(
                f"{typed!r} has parameters but is not among the methods. {suggestion(typed, named)}"
            )
        settings[by_spelling[spelling(typed)]] |= given
    return {name: _built(name, method, settings[name], protocol, numeric) for name, method in named.items()}


def downstream_learner(classifier: Any, numeric: bool) -> Any:
    """The classifier that scores selections. A rule learner can be given by name too."""
    if isinstance(classifier, str):
        classifier = spelling(classifier)
        learners = [name for name, method in METHODS.items() if method.family is Family.RULES]
        if classifier in learners:
            return _by_name(classifier, numeric)
        (one_of(*learners) | LEARNER).check("The classifier", classifier)
    return clone(resolve_learner(classifier, numeric))


def is_reduction(estimator: Any) -> bool:
    """Whether it prepares a table for the downstream classifier, rather than classifying by itself."""
    return isinstance(estimator, Selector) or any(
        hasattr(estimator, m) for m in ("fit_resample", "get_support")
    )


def like_groups(methods: Mapping[str, Any]) -> dict[str, list[str]]:
    """The methods that are ranked against each other. Baselines join the reductions, if there are any."""
    reductions = [name for name, estimator in methods.items() if is_reduction(estimator)]
    classifiers = [name for name in methods if name not in reductions]
    if not classifiers:
        return {"reductions": reductions}
    if all(type(methods[name]) in BASELINES.values() for name in reductions):
        return {"classifiers": list(methods)}
    return {"classifiers": classifiers, "reductions": reductions}


def _named(methods: Any) -> dict[str, Any]:
    if isinstance(methods, str):
        methods = [name for name in methods.split(",") if name.strip()]
    elif hasattr(methods, "fit"):
        methods = [methods]
    entries = methods.items() if isinstance(methods, Mapping) else methods or ()
    pairs = [entry if isinstance(entry, tuple) else (_name_of(entry), entry) for entry in entries]
    if not pairs:
        raise InputError("A study needs methods, such as none,sift,rofs. `tabsift methods` lists them.")
    spellings = [spelling(name) for name, _ in pairs]
    if repeated := sorted({name for name in spellings if spellings.count(name) > 1}):
        raise InputError(f"Each method needs a name of its own, but these repeat: {listing(repeated)}.")
    return {str(name): method for name, method in pairs}


def _name_of(method: Any) -> str:
    return method.strip().lower() if isinstance(method, str) else type(method).__name__


def _built(name: str, method: Any, parameters: dict[str, Any], protocol: Protocol, numeric: bool) -> Any:
    if isinstance(method, str):
        estimator = _by_name(spelling(parameters.pop("method", method)), numeric)
        # Each cell fills in the seeds that are left open.
        defaults = {"random_state": None, "classifier": protocol.classifier, "scoring": protocol.scoring}
        estimator.set_params(**{key: defaults[key] for key in defaults.keys() & estimator.get_params()})
    elif hasattr(method, "get_params") and not isinstance(method, type):
        estimator = clone(method)
        if isinstance(estimator, Selector) and estimator.adopts_learner and estimator.classifier is None:
            estimator.set_params(classifier=protocol.classifier)
    else:
        raise InputError(f"The method {name!r} must be a name or a scikit-learn estimator, not {method!r}.")
    if not is_reduction(estimator) and not hasattr(estimator, "predict"):
        raise InputError(f"The method {name!r} has none of fit_resample, get_support and predict.")
    known = estimator.get_params()
    for key, value in parameters.items():
        if key not in known:
            raise InputError(
                f"The method {name!r} takes no {key!r}. {suggestion(key, known) if known else ''}"
            )
        estimator.set_params(**{key: as_parameter(value)})
    if isinstance(estimator, TableEstimator):
        estimator.check_parameters()
    return estimator


def _by_name(name: str, numeric: bool) -> Any:
    if name in METHODS:
        return METHODS[name].build(numeric=numeric)
    if name in BASELINES:
        return BASELINES[name]()
    if LEARNER.allows(name):
        return resolve_learner(name, numeric)
    raise InputError(f"There is no method {name!r}. {suggestion(name, [*METHODS, *BASELINES])}")
