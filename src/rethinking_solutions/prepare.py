"""Getting a table ready for a model."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def standardize(x: Any) -> Any:
    """Turn a column, array or whole table into z-scores as R does: n − 1, missing values kept."""
    if isinstance(x, pd.DataFrame):
        return x.apply(standardize)
    name = f"column {x.name!r}" if isinstance(x, pd.Series) and x.name else "these values"
    if np.ndim(x) != 1:
        raise ValueError("standardize takes one column, or a DataFrame of columns.")
    column = pd.Series(x)
    try:
        numbers = pd.to_numeric(column.astype(object)).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"Cannot standardize {name}: found text, not numbers ({error}). "
            "Correct the entry, or use the column as a category."
        ) from None
    if np.isinf(numbers).any():
        raise ValueError(
            f"Cannot standardize {name}: some are infinite, as log(0) is. Drop or recode them."
        )
    if numbers.count() < 2:
        raise ValueError(f"Cannot standardize {name}: empty, or fewer than two known values.")
    if np.isclose(numbers.min(), numbers.max(), rtol=1e-14, atol=0):
        raise ValueError(f"Cannot standardize {name}: constant, so the sd is 0. Leave it out.")
    scores = (numbers - numbers.mean()) / numbers.std()
    return scores if isinstance(x, pd.Series) else scores.to_numpy()


def collapse(table: pd.DataFrame) -> tuple[pd.DataFrame, NDArray[np.intp]]:
    """Give a table's distinct rows, and for each original row its position among them.

    `fit` merges identical rows by itself. For a likelihood that it cannot merge, build the model
    on the distinct rows and pass the positions to `fit` as `rows`.
    """
    groups = table.groupby(list(table.columns), sort=False, dropna=False, observed=True)
    return table.drop_duplicates(ignore_index=True), np.asarray(groups.ngroup(), dtype=np.intp)
