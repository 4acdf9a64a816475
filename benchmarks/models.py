"""Models for the benchmarks, on simulated data. None is from the book."""

from collections.abc import Iterator
from typing import Any

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm
from scipy.special import expit


def survey(rows: int, groups: int = 12, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["u", "v", "w"])
    data["site"] = rng.integers(groups, size=rows)
    signal = 0.4 * data["u"] - 0.3 * data["v"] + rng.normal(0, 0.7, groups)[data["site"]]
    return data.assign(
        kind=rng.choice(list("pqr"), rows),
        size_=signal + rng.normal(size=rows),
        visits=rng.poisson(np.exp(1 + signal)),
        wins=rng.binomial(12, expit(signal)),
        games=12,
        sold=rng.binomial(1, expit(signal)),
    )


def regression(formula: str, data: pd.DataFrame, family: str = "gaussian") -> bmb.Model:
    spread = bmb.Prior("HalfNormal", sigma=1.5)
    priors: dict[str, Any] = {
        "Intercept": bmb.Prior("Normal", mu=0.3, sigma=3),
        "common": bmb.Prior("Normal", mu=0, sigma=0.8),
        "group_specific": bmb.Prior("Normal", mu=0, sigma=spread),
    }
    extra = {"gaussian": {"sigma": spread}, "t": {"sigma": spread, "nu": 4}}
    extra["negativebinomial"] = {"alpha": bmb.Prior("Gamma", alpha=2, beta=0.3)}
    priors |= extra.get(family, {})
    centred = len(data) > 1000
    return bmb.Model(
        formula, data, family, priors, center_predictors=False, noncentered=not centred
    )


def dozen() -> Iterator[Any]:
    data = survey(150)
    for formula, family in [
        ("size_ ~ u", "gaussian"),
        ("size_ ~ u * v + kind", "gaussian"),
        ("size_ ~ u + v + w", "t"),
        ("visits ~ u + v", "poisson"),
        ("visits ~ u + kind", "negativebinomial"),
        ("p(wins, games) ~ u + v", "binomial"),
        ("sold ~ u + w", "bernoulli"),
        ("size_ ~ u + (1|site)", "gaussian"),
        ("visits ~ v + (1|site)", "poisson"),
    ]:
        yield regression(formula, data, family)
    u = data["u"].to_numpy()
    with pm.Model() as saturating:
        curve = pm.LogNormal("top", 1, 1) * pm.math.sigmoid(pm.Normal("rate") * u)
        pm.Gamma("y", mu=curve, sigma=pm.HalfNormal("s", 3), observed=data["visits"] + 0.5)
    yield saturating
    with pm.Model() as unequal:
        spread = pm.math.exp(pm.Normal("c") + pm.Normal("d") * u)
        pm.Normal("y", pm.Normal("a") + pm.Normal("b") * u, spread, observed=data["size_"])
    yield unequal
    with pm.Model() as overdispersed:
        shapes = pm.Gamma("shapes", 2, 0.5, shape=2)
        pm.BetaBinomial("y", n=12, alpha=shapes[0], beta=shapes[1], observed=data["wins"])
    yield overdispersed
