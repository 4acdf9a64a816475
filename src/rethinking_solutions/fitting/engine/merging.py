"""Finding the rows that a likelihood cannot tell apart, so that each is computed once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors

from .compiling import interpreted, reshaped

FEWEST_ROWS_SAVED = 200
LEAST_SHARE_SAVED = 0.2


def merged(
    terms: Variable, count: int, inputs: Sequence[Variable], points: Sequence[Sequence[Any]]
) -> tuple[Variable, NDArray[np.intp]]:
    """Restate `count` rows' terms on the distinct rows, and give each row's place among those.

    Every constant with a value for each row is cut down. That is only sound where each row's term
    depends on that row alone, so the result must equal the original at the trial `points`.
    """
    unmerged = terms, np.arange(count)
    constants = [one for one in ancestors([terms]) if isinstance(one, pt.TensorConstant)]
    by_row = [one for one in constants if one.data.shape[:1] == (count,)]
    if count <= FEWEST_ROWS_SAVED or not by_row or not terms.ndim:
        return unmerged
    table = pd.DataFrame(np.column_stack([one.data.reshape(count, -1) for one in by_row]))
    places = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
    kept = np.unique(places, return_index=True)[1]
    if len(kept) < 2 or count - len(kept) < max(FEWEST_ROWS_SAVED, LEAST_SHARE_SAVED * count):
        return unmerged
    cut = {one: one.data[kept] for one in by_row}
    for one in constants:
        is_shape = one.dtype.startswith(("int", "uint")) and one.ndim <= 1 and one not in cut
        if is_shape and count in one.data:
            cut[one] = np.where(one.data == count, len(kept), one.data)
    try:
        replace = {one: pt.constant(data, dtype=one.dtype) for one, data in cut.items()}
        fewer = reshaped(terms, replace)
        both = interpreted(inputs, [terms, fewer[places]])
        agree = all(_same(*both(*point)) for point in points)
    except Exception:  # A graph that is tied to its shapes fails in its own way.
        return unmerged
    return (fewer, places) if agree else unmerged


def _same(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return bool(np.isfinite(first).all() and np.allclose(first, second, rtol=1e-11, atol=1e-13))
