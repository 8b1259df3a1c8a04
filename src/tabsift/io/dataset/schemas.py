"""One schema for files that were written at different times, or by different programs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from tabsift.runtime.errors import InputError


def common_schema(schemas: Mapping[Path, Any], partitions: Sequence[Mapping[str, str | None]]) -> Any:
    """Every column in a type that holds all its cells, in order of appearance, the partitions last."""
    first = next(iter(schemas.values()))
    if len(schemas) == 1 and not partitions[0]:
        return first
    by_name: dict[str, dict[Any, Path]] = {}
    for file, schema in schemas.items():
        for field in schema:
            by_name.setdefault(field.name, {}).setdefault(field, file)
    fields = []
    for name, kinds in by_name.items():
        is_everywhere = all(name in schema.names for schema in schemas.values())
        field = _common_field(kinds)
        fields.append(field if is_everywhere else field.with_nullable(True))
    for name in dict.fromkeys(name for named in partitions for name in named if name not in by_name):
        fields.append(pa.field(name, _partition_type({named.get(name) for named in partitions})))
    return pa.schema(fields, _metadata(first, pa.schema(fields)))


def _common_field(kinds: Mapping[Any, Path]) -> Any:
    fields = list(kinds)
    are_categories = all(pa.types.is_dictionary(f.type) or pa.types.is_null(f.type) for f in fields)

    def plain(field: Any) -> Any:
        kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
        return pa.schema([field.with_type(pa.large_string() if kind == pa.string_view() else kind)])

    merged = plain(fields[0])
    for at, field in enumerate(fields):
        try:
            merged = pa.unify_schemas([merged, plain(field)], promote_options="permissive")
        except pa.ArrowException as error:
            other = next(f for f in fields[:at] if not pa.types.is_null(f.type))
            raise InputError(
                f"Column {field.name!r} is stored as {other.type} in {kinds[other]}, but as {field.type} in "
                f"{kinds[field]}. Give it one type."
            ) from error
    if not are_categories or pa.types.is_null(merged[0].type):
        return merged[0]
    # Together, the files may have more categories than any one file's codes have room for.
    is_ordered = all(f.type.ordered for f in fields if pa.types.is_dictionary(f.type))
    return merged[0].with_type(pa.dictionary(pa.int32(), merged[0].type, is_ordered))


def _partition_type(values: set[str | None]) -> Any:
    """Numbers only if they would be spelled the same again, so that a code such as 007 stays as it is."""
    texts = [value for value in values if value is not None]
    if texts and all(text.lower() in ("true", "false") for text in texts):
        return pa.bool_()
    for kind in (pa.int64(), pa.float64()):
        try:
            spelled = pa.array(texts, pa.string()).cast(kind).cast(pa.string()).to_pylist()
        except pa.ArrowInvalid:
            continue
        if spelled == [text.removesuffix(".0") for text in texts]:
            return kind
    return pa.string()


def _metadata(first: Any, common: Any) -> dict[bytes, bytes]:
    """What the first file says about itself, as far as it is true of them all."""
    metadata = dict(first.metadata or {}) if first.equals(common) else {}
    if about := first.pandas_metadata:
        same = {field.name for field in first if field.type == common.field(field.name).type}
        # A range of row numbers belongs to one file.
        about["index_columns"] = [n for n in about["index_columns"] if isinstance(n, str) and n in same]
        about["columns"] = [column for column in about["columns"] if column.get("field_name") in same]
        metadata[b"pandas"] = json.dumps(about).encode()
    return metadata
