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
        _check_outcome(model)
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
            for column in term.term.var_names & set(model.data.select_dtypes("category")):
                _check_levels(column, model.data[column].cat.categories)


def _check_levels(column: str, levels: "pd.Index[Any]") -> None:
    """Catch numbers that were read as text, which Bambi has by now made into categories."""
    words = pd.Series([level for level in levels if isinstance(level, str)], dtype=str)
    numbers = pd.to_numeric(words.str.replace(",", "."), errors="coerce")
    suspects = [*words[numbers.isna()], *words[numbers % 1 > 0]]
    if suspects and numbers.count() > len(words) / 2:
        raise ValueError(
            f"Column {column!r} looks numeric but holds text, such as {suspects[0]!r}, so "
            "Bambi would treat it as categories. Convert it with pd.to_numeric or, if "
            "categories are meant, give them names that are not numbers."
        )


def _check_outcome(model: bmb.Model) -> None:
    family, term = model.family.name, model.response_term
    outcome = np.asarray(term.data, dtype=float)
    is_count, is_measure = family in ("poisson", "negativebinomial"), family in ("gaussian", "t")
    if (is_count or is_measure) and term.term.kind == "categoric":
        raise ValueError(f"The outcome {term.name!r} is text. Convert it with pd.to_numeric.")
    if is_count and (outcome % 1 > 0).any():
        raise ValueError(
            f"A {family} outcome must be whole counts, and PyMC would round these down. "
            "Use the raw counts, with an offset for any exposure."
        )
    scale = getattr(model.marginal_parameters.get("sigma"), "prior", None)
    if is_measure and isinstance(scale, bmb.Prior) and outcome.size > 1 and not np.ptp(outcome):
        raise ValueError(
            f"The outcome {term.name!r} is constant, so sigma would collapse to 0. "
            "Check the filter or transformation that made it."
        )


def _check_rows(model: pm.Model, rows: NDArray[Any]) -> None:
    shapes = [observed_values(model, variable).shape for variable in model.observed_RVs]
    distinct = np.unique(rows)
    if shapes != [distinct.shape] or not np.array_equal(distinct, np.arange(distinct.size)):
        raise ValueError(
            "rows= needs one likelihood, built on the distinct rows from the same rs.collapse call."
        )
