"""Digests of content that are the same in every process, for seeds and for the keys of stored cells."""

import hashlib
import sys
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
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
    return hashlib.sha256(table.y.astype("<f8" if table.is_numeric else "<i8").tobytes()).hexdigest()


def table_digest(table: Table) -> str:
    schema, cells = table.schema, hashlib.sha256(np.ascontiguousarray(table.cells).data).hexdigest()
    classes = schema.classes.tolist(), schema.target.declared
    by_row = (table.rows.weights, table.rows.times, table.rows.units)
    facts = [[joblib.hash(array) for array in by_row]] if any(array is not None for array in by_row) else []
    return digest(cells, labels_digest(table), schema.columns, schema.n_given, classes, *facts)


def estimator_digest(estimator: Any) -> str:
    """Changes with the estimator's parameters at any depth, its class's code, and its library's version."""
    return digest(_described(estimator, (), set()))


def _described(value: Any, within: tuple[int, ...], code_seen: set[Any]) -> Any:
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, type | FunctionType):
        library = str(value.__module__).partition(".")[0]
        if (version := _version(library)) and "<" not in value.__qualname__:
            return [library, value.__qualname__, version]
        if value in code_seen:
            return value.__qualname__
        code_seen.add(value)
    if id(value) in within:  # Something that holds itself.
        return "..."
    return [_described(part, (*within, id(value)), code_seen) for part in _parts(value)]


def _version(module: str) -> str:
    """Empty for code that has none, as in a script or a notebook, and so has to speak for itself."""
    library = module.partition(".")[0]
    if library in sys.stdlib_module_names:
        return "standard"
    return "" if library == "__main__" else str(getattr(sys.modules.get(library), "__version__", ""))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, type):
        members = {n: m for n, m in vars(value).items() if isinstance(m, FunctionType) or not _is_pythons(n)}
        return [value.__qualname__, members, value.__bases__]
    if isinstance(value, FunctionType):
        return [value.__code__, value.__defaults__, value.__kwdefaults__, _named_by(value)]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType | staticmethod | classmethod):
        return [value.__func__, getattr(value, "__self__", None)]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, ModuleType):
        return [value.__name__, _version(value.__name__)]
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
        return [type(value), joblib.hash(value)]
    return [type(value), repr(value)]


def _is_pythons(member: str) -> bool:
    """Whether the interpreter or scikit-learn puts this in a class, for its own bookkeeping."""
    return member.startswith(("__", "_abc_", "_sklearn_")) or member.endswith("_request")


def _named_by(function: FunctionType) -> list[Any]:
    """What a function closes over, and what it names in its own module or in others without a version."""
    names = _names_in(function.__code__)
    found = [cell.cell_contents for cell in function.__closure__ or ()]
    found += [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [
        vars(value) for value in found if isinstance(value, ModuleType) and not _version(value.__name__)
    ]
    return found + [module[name] for module in modules for name in names if name in module]


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for nested in inner for name in _names_in(nested))]
