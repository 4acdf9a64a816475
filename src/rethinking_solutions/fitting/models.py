"""Taking in a Bambi or PyMC model, and refusing one that would give a wrong number."""

from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
from numpy.typing import NDArray
from pytensor.graph.basic import Constant, Variable

from .priors import check_priors

BAMBI_ROWS = "__obs__"


def to_pymc(model: Any, rows: Any = None) -> pm.Model:
    """Give the checked PyMC model behind either kind of model."""
    if isinstance(model, bmb.Model):
        _check_design(model)
        check_priors(model)
        model.build()
        model = model.backend.model
    if not isinstance(model, pm.Model):
        raise TypeError(f"Expected a bambi.Model or a pymc.Model, not a {type(model).__name__}.")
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
    if rows is not None:
        _check_rows(model, np.asarray(rows))
    return model


def observed_values(model: pm.Model, variable: Variable) -> NDArray[Any]:
    """Copy out the data of one likelihood."""
    data = model.rvs_to_values[variable]
    return np.array(data.data if isinstance(data, Constant) else data.eval(mode="FAST_COMPILE"))


def is_bambi_internal(model: pm.Model, variable: Variable) -> bool:
    """Tell whether Bambi's own fit would leave this out: a per-row mean or a raw group offset."""
    if BAMBI_ROWS not in model.coords:
        return False
    per_row = BAMBI_ROWS in model.named_vars_to_dims.get(variable.name, ())
    return per_row or ("|" in variable.name and variable.name.endswith("_offset"))


def _check_design(model: bmb.Model) -> None:
    for parameter in model.conditional_parameters.values():
        for name, term in (parameter.common_terms | parameter.offset_terms).items():
            if not np.isfinite(np.asarray(term.data, dtype=float)).all():
                raise ValueError(
                    f"The term {name!r} has infinite or missing values, as log(0) gives. "
                    "Drop or recode those rows."
                )
            for column in term.term.var_names & set(model.data.select_dtypes("str")):
                words = model.data[column].dropna().drop_duplicates()
                strays = words[pd.to_numeric(words, errors="coerce").isna()]
                if 0 < len(strays) < len(words) / 2:
                    raise ValueError(
                        f"Column {column!r} is mostly numbers but holds text such as "
                        f"{strays.iloc[0]!r}, so Bambi would treat it as categories. Correct "
                        'that entry, or use .astype("category") if categories are meant.'
                    )
    outcome = np.asarray(model.response_term.data, dtype=float)
    if model.family.name in ("poisson", "negativebinomial") and (outcome % 1 > 0).any():
        raise ValueError(
            f"A {model.family.name} outcome must be whole counts, and PyMC would round these down. "
            "Use the raw counts, with an offset for any exposure."
        )


def _check_rows(model: pm.Model, rows: NDArray[Any]) -> None:
    shapes = [observed_values(model, variable).shape for variable in model.observed_RVs]
    distinct = np.unique(rows)
    if shapes != [distinct.shape] or not np.array_equal(distinct, np.arange(distinct.size)):
        raise ValueError(
            "rows= needs one likelihood, built on the distinct rows from the same rs.collapse call."
        )
