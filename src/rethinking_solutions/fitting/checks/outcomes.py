"""Refusing an outcome that Bambi or PyMC would recode without a word."""

from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd

from ..variables import observed_values

ORDINAL_FAMILIES = ("cumulative", "sratio")


def check_outcome(model: bmb.Model) -> None:
    """Raise if the outcome's kind does not suit the family, or leaves its coding to chance."""
    family, term = model.family.name, model.response_term
    if family in ORDINAL_FAMILIES:
        _check_order(model)
    elif family == "bernoulli":
        _check_event(term)
    elif family == "categorical" and not term.categorical:
        raise ValueError(
            f"The outcome {term.name!r} holds numbers, where the family needs categories. "
            f'Write C({term.name}), or convert it with .astype("category").'
        )
    elif family != "categorical" and term.categorical:
        raise ValueError(f"The outcome {term.name!r} is text. Convert it with pd.to_numeric.")
    scale = getattr(model.marginal_parameters.get("sigma"), "prior", None)
    if isinstance(scale, bmb.Prior) and term.data.size > 1 and not np.ptp(term.data):
        raise ValueError(
            f"The outcome {term.name!r} is constant, so sigma would collapse to 0. "
            "Check the filter or transformation that made it."
        )


def _check_order(model: bmb.Model) -> None:
    term = model.response_term
    remedy = "Make it an ordered category: pd.Categorical(column, categories=[...], ordered=True)."
    if not term.categorical:
        raise ValueError(f"The ordered outcome {term.name!r} holds plain numbers. {remedy}")
    columns = [model.data[name] for name in term.term.var_names & set(model.data)]
    is_stated = "levels=" in term.name or any(getattr(c.dtype, "ordered", 0) for c in columns)
    levels = term.term.components[0].levels
    if not is_stated and not pd.api.types.is_numeric_dtype(pd.Index(levels)):
        raise ValueError(
            f"Bambi would put the levels of {term.name!r} in alphabetical order, {levels}. {remedy}"
        )


def _check_event(term: Any) -> None:
    if not term.categorical:
        return
    levels = term.term.components[0].levels
    if term.term.data.ndim > 1:
        raise ValueError(
            f"The outcome {term.name!r} has the levels {levels}, and Bambi would model the chance "
            f"of {term.success!r}. Make it 1 for the event and 0 otherwise, as in "
            f"(column == {levels[-1]!r}).astype(int)."
        )
    if not term.data.any():
        raise ValueError(f"{term.success!r} is not one of the levels of {term.name!r}, {levels}.")


def check_outcome_is_intact(model: bmb.Model) -> None:
    """Raise if the built model's likelihood holds other values than the table does."""
    term, inner = model.response_term, model.backend.model
    held = observed_values(inner, inner.observed_RVs[0])
    given = np.asarray(term.data, dtype=float)
    # Trials, bounds and weights follow the outcome as further columns.
    given = given.reshape(held.shape) if given.size == held.size else given[:, 0]
    if not np.isfinite(given).all() or np.array_equal(given, held):
        return
    if (given % 1 > 0).any():
        raise ValueError(
            f"A {model.family.name} outcome must be whole counts, and PyMC would round these "
            "down. Use the raw counts, with an offset for any exposure."
        )
    raise ValueError(
        f"The outcome {term.name!r} has integers too large for PyMC, which would wrap them round. "
        "Convert it with .astype(float)."
    )
