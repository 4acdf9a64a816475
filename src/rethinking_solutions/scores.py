"""WAIC, PSIS and the comparison table, on the deviance scale as in the book."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from .results import ROW_LABEL, origin
from .summaries import draws_first
from .tables import Table

CELLS_AT_ONCE = 2_000_000
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Score:
    """An information criterion; `pointwise` has a row for each observation.

    That table has the index of a Bambi model's data. A PyMC model keeps none, so its rows are
    numbered from 0: pair them with yours by position.
    """

    criterion: str
    pointwise: pd.DataFrame

    @property
    def deviance(self) -> float:
        return float(self.pointwise["deviance"].sum())

    @property
    def lppd(self) -> float:
        return float(self.pointwise["lppd"].sum())

    @property
    def penalty(self) -> float:
        return float(self.pointwise["penalty"].sum())

    @property
    def se(self) -> float:
        return _standard_error(self.pointwise["deviance"], ddof=0)

    def __float__(self) -> float:
        return self.deviance

    def __repr__(self) -> str:
        return (
            f"{self.criterion} {self.deviance:.1f} (SE {self.se:.1f}), penalty {self.penalty:.2f}"
        )


def _standard_error(terms: "pd.Series[float]", ddof: int) -> float:
    """R divides by n for one score, and by n − 1 for a difference between two."""
    return float(np.sqrt(len(terms) * terms.var(ddof=ddof)))


def _outcome_name(fit: xr.DataTree, outcome: str | None) -> str:
    names = list(map(str, fit["log_likelihood"].data_vars)) if "log_likelihood" in fit else []
    if not names and "observed_data" in fit:
        raise ValueError(
            "Bambi and PyMC keep the log-likelihood only on request. First call "
            "model.compute_log_likelihood(fit) for a Bambi model, or "
            "pm.compute_log_likelihood(fit, model=model) for a PyMC model."
        )
    if not names:
        raise ValueError("This fit has no likelihood to score. Give a variable `observed=` data.")
    if outcome is None and len(names) == 1:
        return names[0]
    if outcome not in names:
        raise ValueError(f"Say which likelihood to score, with outcome= one of {names}.")
    return outcome


def _blocks_of_draws(source: xr.DataTree | ArrayLike, outcome: str | None) -> Iterator[Floats]:
    """Yield the log-likelihood as (draw, observation) blocks, so that it is never held whole."""
    terms: Any
    if isinstance(source, xr.DataTree):
        name = _outcome_name(source, outcome)
        terms = source["log_likelihood"][name].variable
        if "observed_data" in source and terms[0, 0].size == 1 < source["observed_data"][name].size:
            raise ValueError(
                f"The likelihood treats all of {name!r} as one observation, as AR and MvNormal do, "
                "so there is none to leave out. Write it as one term for each point, given the "
                "others or a latent variable, or pass such log-likelihoods as an array."
            )
        if terms.dims[:2] != ("chain", "draw"):
            terms = terms.transpose("chain", "draw", ...)
    else:
        terms = draws_first(source) if isinstance(source, xr.DataArray) else np.asarray(source)
        if terms.ndim not in (2, 3) or terms.dtype.kind not in "fi":
            raise ValueError("Give a fit, or a log-likelihood array of draws by observations.")
        terms = terms.reshape(1, -1, terms.shape[-1])
    if terms.shape[0] * terms.shape[1] < 2 or terms.size == 0:
        raise ValueError("A score needs at least two draws and one observation.")
    observations = int(np.prod(terms.shape[2:]))
    step = max(1, CELLS_AT_ONCE // (observations * terms.shape[0]))
    for start in range(0, terms.shape[1], step):
        block = np.asarray(terms[:, start : start + step], dtype=float).reshape(-1, observations)
        if not np.isfinite(block).all():
            raise ValueError(
                "The log-likelihood is infinite or NaN for some draws, so they call an observation "
                "impossible. After rs.quap, draws may lie out of bounds: use rs.fit."
            )
        yield block


def _log_sum_exp(terms: Floats) -> Floats:
    top = terms.max(axis=0)
    return np.asarray(top + np.log(np.exp(terms - top).sum(axis=0)))


def _score(criterion: str, source: Any, lppd: Floats, penalty: Floats, **extra: Floats) -> Score:
    columns = {"deviance": -2 * (lppd - penalty), "lppd": lppd, "penalty": penalty, **extra}
    return Score(criterion, pd.DataFrame(columns, index=_row_labels(source, len(lppd))))


def _row_labels(source: Any, count: int) -> "pd.Index[Any]":
    coords: Any = source["log_likelihood"].coords if isinstance(source, xr.DataTree) else {}
    levels = [
        coords[name].values for name in sorted(map(str, coords)) if name.startswith(ROW_LABEL)
    ]
    if not levels or len(levels[0]) != count:
        return pd.RangeIndex(count)
    return pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])


def waic(source: xr.DataTree | ArrayLike, outcome: str | None = None) -> Score:
    """Compute WAIC from a fit, or from a log-likelihood array of draws by observations.

    The result has `.deviance`, `.se`, `.lppd`, `.penalty` and a `.pointwise` table.
    """
    count = 0
    log_total: Any = -np.inf
    mean: Any = 0.0
    squares: Any = 0.0
    for block in _blocks_of_draws(source, outcome):
        size, gap = len(block), block.mean(axis=0) - mean
        log_total = np.logaddexp(log_total, _log_sum_exp(block))
        squares = squares + size * block.var(axis=0) + gap**2 * count * size / (count + size)
        count += size
        mean = mean + gap * size / count
    return _score("WAIC", source, log_total - np.log(count), squares / (count - 1))


def psis(source: xr.DataTree | ArrayLike, outcome: str | None = None) -> Score:
    """Compute Pareto-smoothed leave-one-out, as `waic` does; `.pointwise` adds Pareto `k`."""
    blocks = list(_blocks_of_draws(source, outcome))
    count = sum(map(len, blocks))
    if count < 100:
        raise ValueError(f"PSIS needs at least 100 draws to fit a tail, and there are {count}.")
    step = max(1, CELLS_AT_ONCE // count)
    parts = [
        _leave_one_out(np.concatenate([block[:, start : start + step] for block in blocks]))
        for start in range(0, blocks[0].shape[1], step)
    ]
    lppd, held_out, k = np.concatenate(parts, axis=1)
    return _score("PSIS", source, lppd, lppd - held_out, k=k)


def _leave_one_out(terms: Floats) -> Floats:
    log_weights, k = np.zeros_like(terms), np.zeros(terms.shape[1])
    if (varies := np.ptp(terms, axis=0) > 0).any():
        smoothed, k[varies] = array_stats.psislw(np.ascontiguousarray(terms.T[varies]))
        log_weights[:, varies] = smoothed.T
    held_out = _log_sum_exp(terms + log_weights) - _log_sum_exp(log_weights)
    return np.stack([_log_sum_exp(terms) - np.log(len(terms)), held_out, k])


def _same_rows(first: Any, second: Any, outcome: str | None) -> bool:
    if not all(isinstance(fit, xr.DataTree) and "observed_data" in fit for fit in (first, second)):
        return True
    a, b = (fit["observed_data"][_outcome_name(fit, outcome)].values for fit in (first, second))
    if a.shape != b.shape or not np.allclose(a, b, rtol=1e-9, atol=0):
        return False
    # Equal outcomes can still come from different rows, most easily when they are 0s and 1s.
    one, other = (getattr(origin(fit).model, "data", None) for fit in (first, second))
    if not (isinstance(one, pd.DataFrame) and isinstance(other, pd.DataFrame)):
        return True
    if len(one) != len(other) or one.index.equals(other.index):
        return True
    shared = one.columns.intersection(other.columns)
    return one[shared].reset_index(drop=True).equals(other[shared].reset_index(drop=True))


def _named(fits: Any, others: Sequence[Any]) -> Mapping[str, Any]:
    """Name fits that were given without names: by their formulas, or else by their places."""
    if isinstance(fits, Mapping) and not isinstance(fits, xr.DataTree) and not others:
        return fits
    listed = [*fits, *others] if isinstance(fits, list | tuple) else [fits, *others]
    models = [origin(one).model if isinstance(one, xr.DataTree) else None for one in listed]
    names = [getattr(getattr(model, "formula", None), "main", "") for model in models]
    if not all(names) or len(set(names)) < len(names):
        names = [f"model {place + 1}" for place in range(len(listed))]
    return dict(zip(names, listed, strict=True))


def compare(
    fits: Any, *more: Any, criterion: str = "waic", outcome: str | None = None
) -> pd.DataFrame:
    """Rank fits (or log-likelihood arrays) by `"waic"` or `"psis"`, with Akaike weights.

    Give a dictionary, `{"name": fit, ...}`, or the fits one after another. `dSE` is the standard
    error of each model's difference from the best. `outcome` names the likelihood to score where
    a model has several.
    """
    words = [one for one in more if isinstance(one, str)]
    criterion = words[0] if words else criterion
    outcome = words[1] if words[1:] else outcome
    fits = _named(fits, [one for one in more if not isinstance(one, str | None)])
    label = criterion.upper()
    if label not in ("WAIC", "PSIS"):
        raise ValueError(f"criterion must be 'waic' or 'psis', not {criterion!r}.")
    if len(fits) < 2:
        raise ValueError(
            'Give compare two or more fits, as in {"a": fit_a, "b": fit_b}. '
            "For one model alone, use rs.waic or rs.psis."
        )
    measure = waic if label == "WAIC" else psis
    scores = {name: measure(fit, outcome) for name, fit in fits.items()}
    for a, b in combinations(fits, 2):
        sizes = len(scores[a].pointwise), len(scores[b].pointwise)
        if sizes[0] != sizes[1] or not _same_rows(fits[a], fits[b], outcome):
            raise ValueError(
                f"{a!r} and {b!r} were fitted to different observations ({sizes[0]} and {sizes[1]} "
                "of them). Fit both to the same rows, in the same order, with the same outcome."
            )
    ranked = dict(sorted(scores.items(), key=lambda item: item[1].deviance))
    best = next(iter(ranked.values()))
    lowest = best.pointwise["deviance"].to_numpy()
    gaps = [score.pointwise["deviance"] - lowest for score in ranked.values()]
    columns = {
        label: [score.deviance for score in ranked.values()],
        "SE": [score.se for score in ranked.values()],
        f"d{label}": [gap.sum() for gap in gaps],
        "dSE": [_standard_error(gap, ddof=1) for gap in gaps],
        f"p{label}": [score.penalty for score in ranked.values()],
        "weight": softmax([-gap.sum() / 2 for gap in gaps]),
    }
    if label == "PSIS":
        columns["k > 0.7"] = [(score.pointwise["k"] > 0.7).sum() for score in ranked.values()]
    return Table(columns, index=list(ranked))
