"""`link` and `sim`: predictions from a fit, for its own rows or for new ones."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from numpy.typing import NDArray

from ..results import origin
from ..seeds import stream
from .engine.compiling import lean_compilation
from .outcomes.formulas import FormulaOutcome
from .outcomes.graphs import GraphOutcome

NewData = pd.DataFrame | Mapping[str, Any] | None
Clusters = bool | str | Sequence[str]


def link(
    fit: xr.DataTree,
    data: NewData = None,
    parameter: str | None = None,
    *,
    average: Clusters = False,
    new: Clusters = False,
    model: Any = None,
    seed: int | None = None,
) -> NDArray[np.float64]:
    """Give the outcome's mean, or one `parameter` such as `"psi"`, as draws by rows of `data`.

    `data` is a DataFrame or a dictionary of columns, and defaults to the fitted rows. A binomial
    mean is per trial, so a probability. Ordered and categorical outcomes give the probability of
    each level, along a third axis. An outcome in `censored()` or `truncated()` is predicted as it
    was before that, as in Bambi.

    `average="actor"` predicts for an average cluster, with that factor's varying effects at the
    centre of their distribution. `new="actor"` draws them afresh: one new cluster for each label
    in `data`, or one in all if it has no such column. Each takes a name, a list, or True for all.

    For a PyMC model, `data` replaces `pm.Data` by name, `parameter` is any named variable, and
    `average` and `new` name the random variable that holds the clusters' effects.
    `model` is needed for a fit that was saved, or that Bambi or PyMC made.
    """
    with lean_compilation():
        return _outcome("link", fit, data, average, new, model, seed).link(parameter)


def sim(
    fit: xr.DataTree,
    data: NewData = None,
    seed: int | None = None,
    *,
    outcome: str | None = None,
    average: Clusters = False,
    new: Clusters = False,
    model: Any = None,
) -> NDArray[Any]:
    """Simulate the outcome, noise included and in its own values, as draws by rows of `data`.

    `outcome` chooses among a PyMC model's likelihoods. The other arguments are those of `link`.
    """
    with lean_compilation():
        return _outcome("sim", fit, data, average, new, model, seed).sim(outcome)


def _outcome(
    call: str,
    fit: xr.DataTree,
    data: NewData,
    average: Clusters,
    new: Clusters,
    model: Any,
    seed: int | None,
) -> FormulaOutcome | GraphOutcome:
    if isinstance(fit, xr.DataTree) and "draw" in fit.dims:  # As az.thin gives.
        fit = xr.DataTree.from_dict({"posterior": fit.to_dataset()})
    if not isinstance(fit, xr.DataTree) or "posterior" not in fit.children:
        raise TypeError(
            f"{call} needs the result of rs.fit, rs.quap or rs.prior, not a {type(fit).__name__}."
        )
    model = origin(fit).model if model is None else model
    if not isinstance(model, bmb.Model | pm.Model):
        raise TypeError(
            "This fit does not know its model, since it was saved or made without rs. "
            f"Pass the Bambi or PyMC model too: rs.{call}(fit, data, model=model)."
        )
    if not isinstance(data, pd.DataFrame | Mapping | None):
        raise TypeError('Give the new data as a DataFrame, or as a dictionary like {"x": values}.')
    posterior = fit["posterior"].to_dataset()
    first_draws = [one[0, 0].values for one in posterior.data_vars.values() if not one.attrs]
    columns = [] if data is None else [(k, np.asarray(v).tolist()) for k, v in data.items()]
    digest = hashlib.sha256(repr((first_draws, columns)).encode()).hexdigest()
    generator = stream(seed, call, digest, average, new)
    average, new = ([one] if isinstance(one, str) else one or [] for one in (average, new))
    kind = FormulaOutcome if isinstance(model, bmb.Model) else GraphOutcome
    return kind(model, fit, data, average, new, generator)
