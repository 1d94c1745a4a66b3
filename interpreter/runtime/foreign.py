"""To and from the values of NumPy, pandas and SQLite. None is imported unless the caller has."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

_FOREIGN = ("numpy", "pandas", "sqlite3", "enum")


@lru_cache(maxsize=256)
def _is_foreign(kind: type) -> bool:
    return any(one.__module__.partition(".")[0] in _FOREIGN for one in kind.__mro__)


def native(value: Any) -> Any:
    """A row is a dict, an array a list, and an empty cell None. Anything else stays as it is."""
    if not _is_foreign(value.__class__):
        return value
    if isinstance(value, Enum):
        return value.value if isinstance(value, str | int) else value
    if hasattr(value, "_asdict"):  # a row from `itertuples`
        return {key: _cell(one) for key, one in value._asdict().items() if key != "Index"}
    if hasattr(value, "columns"):
        return [native(row) for _, row in value.iterrows()]
    if hasattr(value, "items"):
        if value.index.dtype.kind in "iu":  # a column, whose labels only number its rows
            return [_cell(one) for one in value]
        return {native(key): _cell(one) for key, one in value.items()}
    if hasattr(value, "keys"):  # a `sqlite3.Row`
        return dict(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime()
    return value.tolist() if hasattr(value, "tolist") else value


def rows_array(records: list[dict[str, Any]]) -> Any:
    """What a mapping's `__array__` must give for `pandas.DataFrame` to hold these records.

    pandas takes the names of its columns from an array's items only if they are dataclasses.
    """
    from dataclasses import fields, make_dataclass

    import numpy as np

    empty = dict.fromkeys(name for record in records for name in record)
    stand_ins = [f"column_{at}" for at in range(len(empty))]
    row = make_dataclass(
        "Row", stand_ins, bases=(SimpleNamespace,), init=False, repr=False, eq=False
    )
    for field, name in zip(fields(row), empty, strict=True):
        field.name = name  # which need not be an identifier
    return np.array([row(**empty | record) for record in records], object)


def whole_if_exact(value: Any) -> Any:
    """A column with an empty cell holds its whole numbers as floats."""
    value = _cell(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _cell(value: Any) -> Any:
    value = native(value)
    return None if isinstance(value, float) and value != value else value
