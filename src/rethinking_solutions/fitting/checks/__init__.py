"""Taking in a Bambi or PyMC model, and refusing one that would give a wrong number."""

from typing import Any

import bambi as bmb
import numpy as np
import pymc as pm
from numpy.typing import NDArray

from ..variables import observed_values
from .outcomes import check_outcome, check_outcome_is_intact
from .predictors import check_collapsed, check_predictors
from .priors import check_priors


def to_pymc(model: Any, rows: Any = None) -> pm.Model:
    """Give the checked PyMC model behind either kind of model."""
    inner = model
    if isinstance(model, bmb.Model):
        check_outcome(model)
        check_predictors(model)
        check_priors(model)
        model.build()
        check_outcome_is_intact(model)
        inner = model.backend.model
    if not isinstance(inner, pm.Model):
        raise TypeError(f"Expected a bambi.Model or a pymc.Model, not a {type(model).__name__}.")
    _check_variables(inner)
    if rows is not None:
        _check_rows(inner, np.asarray(rows))
        if inner is not model:
            check_collapsed(model, rows)
    return inner


def _check_variables(model: pm.Model) -> None:
    if not model.free_RVs:
        raise ValueError("This model has no parameters. Give it at least one prior.")
    if discrete := [one.name for one in model.free_RVs if not one.dtype.startswith("float")]:
        raise ValueError(
            f"{discrete} is discrete, so it has no gradient for NUTS to follow. If it is data, "
            "pass observed= with no missing values; otherwise sum it out, as 15M5 does."
        )
    for variable in model.observed_RVs:
        data = observed_values(model, variable)
        if data.size == 0 or not np.isfinite(data).all():
            raise ValueError(
                f"The outcome {variable.name!r} is empty, or has infinite or missing values. "
                "Check the filter or transformation that made it."
            )


def _check_rows(model: pm.Model, rows: NDArray[Any]) -> None:
    shapes = [observed_values(model, variable).shape for variable in model.observed_RVs]
    distinct = np.unique(rows)
    if shapes != [distinct.shape] or not np.array_equal(distinct, np.arange(distinct.size)):
        raise ValueError(
            "rows= needs one likelihood, built on the distinct rows from the same rs.collapse call."
        )
