"""Digests of content that are the same in every process, for seeds and for the keys of stored cells."""

import hashlib
import inspect
import sys
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

import joblib
import numpy as np

from tabsift.table import Table


def digest(*parts: object) -> str:
    """A digest of numbers, text, and lists of them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def seed_from(*parts: object) -> int:
    return int(digest(*parts)[:8], 16)


def labels_digest(table: Table) -> str:
    """Depends on which rows share a class, and not on what anything is called."""
    return hashlib.sha256(table.labels.astype("<i8").tobytes()).hexdigest()


def table_digest(table: Table) -> str:
    schema, cells = table.schema, hashlib.sha256(np.ascontiguousarray(table.cells).data).hexdigest()
    classes = schema.classes.tolist(), schema.declared_classes
    return digest(cells, labels_digest(table), schema.columns, schema.n_given, classes)


def estimator_digest(estimator: Any) -> str:
    """Changes with the estimator's parameters at any depth, its class's code, and its library's version."""
    return digest(_described(estimator, ()))


def _described(value: Any, within: tuple[int, ...]) -> Any:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if id(value) in within:  # A function that calls itself, or a method that names its class.
        return "..."
    return [_described(part, (*within, id(value))) for part in _parts(value)]


def _parts(value: Any) -> list[Any]:
    if isinstance(value, type | FunctionType):
        library = str(value.__module__).partition(".")[0]
        is_standard = library in sys.stdlib_module_names
        version = "standard" if is_standard else getattr(sys.modules.get(library), "__version__", None)
        # Code without a version, as in a script or a notebook, has to speak for itself.
        is_released = version is not None and "<" not in value.__qualname__
        return [library, value.__qualname__, str(version) if is_released else _code_of(value)]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda item: repr(item[0]))
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    with suppress(Exception):  # Pickling can raise anything.
        return [joblib.hash(value)]
    return [repr(value)]


def _code_of(value: type | FunctionType) -> list[Any]:
    """A class's methods and bases, or a function's code with the values and neighbours that it names."""
    if isinstance(value, type):
        return [
            [member for member in vars(value).values() if isinstance(member, FunctionType)],
            value.__bases__,
        ]
    named = inspect.getclosurevars(value)
    own = {
        name: found
        for name, found in named.globals.items()
        if not inspect.ismodule(found) and getattr(found, "__module__", None) in (None, value.__module__)
    }
    return [value.__code__, value.__defaults__, value.__kwdefaults__, named.nonlocals, own]
