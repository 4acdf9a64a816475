"""Small models and data for the tests."""

import bambi as bmb
import numpy as np
import pandas as pd
import pymc as pm


def normal(sigma=1, mu=0):
    return bmb.Prior("Normal", mu=mu, sigma=sigma)


def table(rows=40, seed=0):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "y": 1 + 0.5 * x + rng.normal(size=rows),
            "events": rng.poisson(np.exp(1 + 0.3 * x)),
            "hits": rng.binomial(9, 0.4, rows),
            "tries": 9,
            "yes": rng.integers(2, size=rows),
            "group": rng.choice(list("abcde"), rows),
        }
    )


def regression(formula="y ~ x", data=None, family="gaussian", link=None, dropna=False, **changes):
    spread = bmb.Prior("Exponential", lam=1)
    priors = {"Intercept": normal(2), "common": normal(), "group_specific": normal(spread)}
    priors |= {"gaussian": {"sigma": spread}, "t": {"sigma": spread, "nu": 2}}.get(family, {})
    if "0 +" in str(formula) or family in ("cumulative", "sratio"):
        del priors["Intercept"]
    data = table() if data is None else data
    options = {"dropna": dropna, "center_predictors": False}
    return bmb.Model(formula, data, family, priors | changes, link, **options)


def cutpoints(count):
    transform = pm.distributions.transforms.ordered
    return bmb.Prior("Normal", mu=np.linspace(-1, 1, count), sigma=1.5, transform=transform)


def known_variance(y, prior_sd=2.0):
    """A model whose posterior is Normal, with that posterior's mean and sd."""
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("mu", 0, prior_sd), 1, observed=y)
    precision = len(y) + prior_sd**-2
    return model, np.sum(y) / precision, precision**-0.5
