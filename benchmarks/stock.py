"""The baseline: the package's calls, answered by the libraries' own, with their defaults."""

from functools import partial
from typing import Any

import bambi as bmb
import numpy as np
import pymc as pm
import xarray as xr

import rethinking_solutions as rs
from rethinking_solutions.fitting.outcomes.design import as_table


def _as_fit(tree: xr.DataTree, model: Any) -> rs.Fit:
    groups = {name: rs.Fit(group.to_dataset()) for name, group in tree.children.items()}
    return rs.Fit(children=groups).of_model(model)


def fit(model: Any, seed: int | None = None, *, scored: bool = False, **ours: Any) -> rs.Fit:
    """Sample with the same chains and draws, and with any setting that the page gives."""
    options = {name: ours[name] for name in ("draws", "tune", "target_accept") if name in ours}
    options |= {"chains": 4, "random_seed": rs.rng(seed), "progressbar": False}
    if isinstance(ours.get("start"), dict):
        options["initvals"] = ours["start"]
    if isinstance(model, bmb.Model):
        tree = model.fit(**options)
        if scored:
            tree["log_likelihood"] = model.compute_log_likelihood(
                tree, inplace=False
            ).log_likelihood
    else:
        tree = pm.sample(model=model, **options)
        if scored and model.observed_RVs:
            pm.compute_log_likelihood(tree, model=model, progressbar=False)
    result = _as_fit(tree, model)
    result.attrs |= {"attempts": 1, "sampling_seconds": tree.posterior.attrs["sampling_time"]}
    return result


def _predict(fit: rs.Fit, data: Any, kind: str) -> xr.DataTree:
    tree = xr.DataTree.from_dict({"posterior": fit.posterior.to_dataset()})
    table = None if data is None else as_table(data)
    return fit.model.predict(tree, kind=kind, data=table, inplace=False, random_seed=rs.rng())


def _pooled(values: xr.DataArray) -> np.ndarray:
    return values.to_numpy().reshape(-1, *values.shape[2:])


def link(fit: rs.Fit, data: Any = None) -> np.ndarray:
    parent = fit.model.family.likelihood.parent
    return _pooled(_predict(fit, data, "response_params").posterior[parent])


def sim(fit: rs.Fit, data: Any = None) -> np.ndarray:
    (simulated,) = _predict(fit, data, "response").posterior_predictive.data_vars.values()
    return _pooled(simulated)


def _where_it_serves(stock: Any, ours: Any) -> Any:
    """Use Bambi's prediction where it gives the same quantity, and elsewhere leave ours."""

    def predict(fit: rs.Fit, data: Any = None, *more: Any, **options: Any) -> np.ndarray:
        family = fit.model.family.name if isinstance(fit.model, bmb.Model) else None
        if more or options or family not in ("gaussian", "t", "poisson", "bernoulli"):
            return ours(fit, data, *more, **options)
        return stock(fit, data)

    return predict


def stand_in(scored: bool) -> None:
    """Make a page's calls stock ones. The log-likelihood is computed only where it is used."""

    rs.fit = partial(fit, scored=scored)
    rs.link, rs.sim = _where_it_serves(link, rs.link), _where_it_serves(sim, rs.sim)
