"""A Bambi formula's terms on new rows, meaning what they meant on the fitted ones."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def as_table(data: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
    is_one_row = all(np.ndim(column) == 0 for _, column in data.items())
    # Columns are taken by position, since pandas would pair Series by their labels.
    columns = {name: getattr(column, "array", column) for name, column in data.items()}
    index = range(len(data)) if isinstance(data, pd.DataFrame) else [0] if is_one_row else None
    table = pd.DataFrame(columns, index=index)
    if not len(table):
        raise ValueError("The new data have no rows.")
    return table


def require(table: pd.DataFrame, names: Iterable[str], advice: str = "") -> None:
    for name in sorted(names):
        if name not in table or table[name].isna().any():
            raise ValueError(
                f"The new data need a column {name!r}, with no missing values.{advice}"
            )


def term_columns(term: Any, fitted: pd.DataFrame, table: pd.DataFrame | None) -> NDArray[Any]:
    """Give a term's columns of the design matrix, for `table` or else for the fitted rows."""
    original = np.asarray(term.data, dtype=float).reshape(len(fitted), -1)
    if table is None:
        return original
    names = sorted(term.var_names & set(fitted))
    require(table, names)
    # Evaluated beside the fitted rows, a term that depends on its company gives itself away.
    joined = pd.concat([fitted[names], table[names]], ignore_index=True)
    for name in fitted[names].select_dtypes(["number", "bool"]):
        joined[name] = pd.to_numeric(joined[name])
    with np.errstate(all="ignore"):
        both = np.asarray(term.eval_new_data(joined), dtype=float)
    if len(both) != len(joined):
        raise ValueError(f"{term.name} takes rows from outside the table. Make them columns of it.")
    before, columns = np.split(both.reshape(len(joined), -1), [len(fitted)])
    if not np.isfinite(columns).all():
        raise ValueError(f"{term.name} is infinite or missing on the new rows, as log(0) is.")
    if not np.allclose(before, original, rtol=1e-6, atol=1e-9 * abs(original).max()):
        raise ValueError(
            f"{term.name} depends on which other rows there are, so it would mean something else "
            "on new ones. Use scale() or center(), which remember the fitted rows, or compute "
            "the column beforehand."
        )
    return columns
