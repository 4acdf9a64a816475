"""The baseline: the package's calls, answered by the libraries' own, with their defaults."""

from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr

import rethinking_solutions as rs


def _as_fit(tree: xr.DataTree, model: Any) -> rs.Fit:
    groups = {name: rs.Fit(group.to_dataset()) for name, group in tree.children.items()}
    return rs.Fit(children=groups).of_model(model)


def fit(model: Any, seed: int = 1, *, scored: bool = False, **ours: Any) -> rs.Fit:
    """Sample with the same chains and draws, and with any setting that the page gives."""
    options = {name: ours[name] for name in ("draws", "tune", "target_accept") if name in ours}
    options |= {"chains": 4, "random_seed": seed, "progressbar": False}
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
    if (rows := ours.get("rows")) is not None and scored:
        for group in ("log_likelihood", "observed_data"):
            (name,) = tree[group].data_vars
            tree[group] = tree[group].to_dataset().isel({tree[group][name].dims[-1]: rows})
    result = _as_fit(tree, model)
    result.attrs |= {"attempts": 1, "sampling_seconds": tree.posterior.attrs["sampling_time"]}
    return result


def _predict(fit: rs.Fit, data: Any, kind: str, seed: int) -> xr.DataTree:
    tree = xr.DataTree.from_dict({"posterior": fit.posterior.to_dataset()})
    table = None if data is None else pd.DataFrame(data)
    return fit.model.predict(tree, kind=kind, data=table, inplace=False, random_seed=seed)


def _pooled(values: xr.DataArray) -> np.ndarray:
    return values.to_numpy().reshape(-1, *values.shape[2:])


def link(fit: rs.Fit, data: Any = None) -> np.ndarray:
    parent = fit.model.family.likelihood.parent
    return _pooled(_predict(fit, data, "response_params", 1).posterior[parent])


def sim(fit: rs.Fit, data: Any = None, seed: int = 1) -> np.ndarray:
    (simulated,) = _predict(fit, data, "response", seed).posterior_predictive.data_vars.values()
    return _pooled(simulated)


def stand_in(scored: bool) -> None:
    """Make a page's calls stock ones. The log-likelihood is computed only where it is used."""

    def page_fit(model: Any, *arguments: Any, **options: Any) -> rs.Fit:
        if (rows := options.get("rows")) is not None:
            model = _weighted(model, rows)
        return fit(model, *arguments, scored=scored, **options)

    rs.fit, rs.link, rs.sim = page_fit, link, sim


def _weighted(model: Any, rows: np.ndarray) -> pm.Model:
    """Give stock the same collapsed rows, so that the page's mathematics is not counted as ours."""
    if isinstance(model, bmb.Model):
        model.build()
        model = model.backend.model
    (outcome,) = model.observed_RVs
    if "repeats" not in model.named_vars:
        with model:
            terms = pm.logp(outcome, model.rvs_to_values[outcome])
            pm.Potential("repeats", (np.bincount(rows) - 1) * terms)
    return model
