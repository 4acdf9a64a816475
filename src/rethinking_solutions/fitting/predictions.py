"""Draws from the prior, and predictions from a fitted Bambi model."""

import warnings
from collections.abc import Mapping
from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
import pytensor
import xarray as xr

from ..results import Fit
from ..settings import rng
from .assembling import assemble
from .density import Floats
from .models import to_pymc

NewData = pd.DataFrame | Mapping[str, Any] | None


def prior(model: Any, seed: int = 1, *, draws: int = 1000) -> Fit:
    """Draw from a model's prior, in the form of a fit, for `draws`, `link` and `sim` to use."""
    inner = to_pymc(model)
    if inner.potentials or any(one.name == "ordered" for one in _transforms(inner)):
        raise ValueError("Direct draws would ignore this model's Potential or ordering constraint.")
    values = pm.draw(inner.free_RVs, draws, random_seed=rng(seed), mode="FAST_COMPILE")
    stacked = [value[None] if draws == 1 else value for value in values]
    drawn = assemble(inner, stacked, 1)["posterior"].to_dataset()
    return Fit(children={"posterior": Fit(drawn)}).of_model(model)


def _transforms(model: pm.Model) -> list[Any]:
    return [transform for transform in model.rvs_to_transforms.values() if transform is not None]


def link(fit: Fit, data: NewData = None) -> Floats:
    """Give a Bambi model's mean on the outcome's scale, as draws by rows of `data`.

    `data` is a DataFrame or a dictionary of columns, and defaults to the fitted rows. For a
    binomial model the mean is the probability.
    """
    return _predict(fit, data, "response_params", None)


def sim(fit: Fit, data: NewData = None, seed: int = 1) -> Floats:
    """Simulate a Bambi model's outcome, noise included, as draws by rows of `data`."""
    return _predict(fit, data, "response", rng(seed))


def _new_rows(model: bmb.Model, data: pd.DataFrame | Mapping[str, Any]) -> pd.DataFrame:
    is_one_row = all(np.ndim(column) == 0 for _, column in data.items())
    table = pd.DataFrame(data, index=[0] if is_one_row else None)
    for parameter in model.conditional_parameters.values():
        used = {name for term in parameter.terms.values() for name in term.term.var_names}
        for name in used & set(model.data):
            if name not in table or table[name].isna().any():
                raise ValueError(f"The new data need a column {name!r}, with no missing values.")
    return table


def _predict(fit: Fit, data: NewData, kind: str, generator: Any) -> Floats:
    model = getattr(fit, "model", None)
    if not isinstance(model, bmb.Model):
        raise TypeError(
            "link and sim need rs.fit, rs.quap or rs.prior of a Bambi model. "
            "For a PyMC model, compute the prediction from rs.draws(fit, name)."
        )
    tree = xr.DataTree.from_dict({"posterior": fit["posterior"].to_dataset()})
    table = None if data is None else _new_rows(model, data)
    with pytensor.config.change_flags(mode="FAST_COMPILE"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "DataTree.ds is deprecated", module="bambi")
        model.predict(tree, kind=kind, data=table, random_seed=generator)
    if kind == "response":
        (predicted,) = tree["posterior_predictive"].data_vars.values()
    else:
        parent = model.parameters[model.family.likelihood.parent]
        predicted = tree["posterior"][parent.alias or parent.name]
    return predicted.values.reshape(-1, *predicted.shape[2:])
