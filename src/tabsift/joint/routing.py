"""Which of a selector and an estimator get the groups, times and weights passed to ``fit``."""

from typing import Any

from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from tabsift.learners import takes_weights

ROW_FACTS = ("groups", "time", "sample_weight")


def by_signature(
    selector: Any, estimator: Any, given: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Without scikit-learn's routing, each gets what its ``fit`` takes."""
    for name in given.keys() - set(ROW_FACTS):
        raise TypeError(f"fit() got an unexpected keyword argument {name!r}")
    weights = {name: given[name] for name in given if name == "sample_weight" and takes_weights(estimator)}
    return {name: given[name] for name in given if has_fit_parameter(selector, name)}, weights


def router(owner: Any, selector: Any, estimator: Any, estimator_is_named: bool) -> MetadataRouter:
    """Unless told otherwise, a selector asks for all that it takes, and a named learner for the weights."""
    parts = {
        "selector": _requesting(selector, ROW_FACTS),
        "estimator": _requesting(estimator, ("sample_weight",) if estimator_is_named else ()),
    }
    return MetadataRouter(owner=owner).add(
        **parts, method_mapping=MethodMapping().add(caller="fit", callee="fit")
    )


def _requesting(estimator: Any, names: tuple[str, ...]) -> Any:
    """A copy of the estimator's requests, in which those of `names` that are unset are made."""
    requests = get_routing_for_object(estimator)
    for name in names:
        if requests.fit.requests.get(name, False) is None:
            requests.fit.add_request(param=name, alias=True)
    return requests
