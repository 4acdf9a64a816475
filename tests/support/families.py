"""Every family that Bambi has, with data to suit it and its mean in closed form."""

import bambi as bmb
import numpy as np
import pandas as pd
from scipy.special import expit

from .models import cutpoints, normal, regression, table

POSITIVE = bmb.Prior("Uniform", lower=0.5, upper=0.9)
LARGE = bmb.Prior("Uniform", lower=4, upper=6)
RATINGS = [1, 2, 4, 7]


def rows(count=40):
    data = table(count)
    return data.assign(
        x=data["x"].round().clip(-1, 1),
        amount=data["events"] + 0.5,
        spent=data["events"] * 1.5,
        share=(data["hits"] + 0.5) / 10,
        angle=data["hits"] / 3 - 1,
        rest=data["tries"] - data["hits"],
        rating=pd.Categorical(np.resize(RATINGS, count), ordered=True),
    )


def _nonzero(chance_of_zero):
    return lambda eta, p: p["psi"] * np.exp(eta) / (1 - chance_of_zero(np.exp(eta), p))


# The outcome, the priors of the other parameters, and the mean given the linear predictor.
FAMILIES = {
    "asymmetriclaplace": ("amount", {"b": LARGE, "kappa": POSITIVE},
                          lambda eta, p: eta + (1 / p["kappa"] - p["kappa"]) / p["b"]),
    "bernoulli": ("yes", {}, lambda eta, p: expit(eta)),
    "beta": ("share", {"kappa": LARGE}, lambda eta, p: expit(eta)),
    "beta_binomial": ("p(hits, tries)", {"kappa": LARGE}, lambda eta, p: expit(eta)),
    "binomial": ("p(hits, tries)", {}, lambda eta, p: expit(eta)),
    "categorical": ("group", {}, None),
    "cumulative": ("rating", {"threshold": cutpoints(3)}, None),
    "dirichlet_multinomial": ("counts(hits, rest, yes)", {}, None),
    "exgaussian": ("amount", {"sigma": POSITIVE, "nu": POSITIVE}, lambda eta, p: eta + p["nu"]),
    "exponential": ("amount", {}, lambda eta, p: np.exp(eta)),
    "gamma": ("amount", {"alpha": LARGE}, lambda eta, p: np.exp(eta)),
    "gaussian": ("amount", {"sigma": POSITIVE}, lambda eta, p: eta),
    "hurdle_gamma": ("spent", {"alpha": LARGE, "psi": POSITIVE},
                     lambda eta, p: p["psi"] * np.exp(eta)),
    "hurdle_lognormal": ("spent", {"sigma": POSITIVE, "psi": POSITIVE},
                         lambda eta, p: p["psi"] * np.exp(eta + p["sigma"] ** 2 / 2)),
    "hurdle_negativebinomial": ("events", {"alpha": LARGE, "psi": POSITIVE},
                                _nonzero(lambda mu, p: (1 + mu / p["alpha"]) ** -p["alpha"])),
    "hurdle_poisson": ("events", {"psi": POSITIVE}, _nonzero(lambda mu, p: np.exp(-mu))),
    "laplace": ("amount", {"b": POSITIVE}, lambda eta, p: eta),
    "lognormal": ("amount", {"sigma": POSITIVE}, lambda eta, p: np.exp(eta + p["sigma"] ** 2 / 2)),
    "multinomial": ("counts(hits, rest, yes)", {}, None),
    "negativebinomial": ("events", {"alpha": LARGE}, lambda eta, p: np.exp(eta)),
    "poisson": ("events", {}, lambda eta, p: np.exp(eta)),
    "sratio": ("rating", {"threshold": normal()}, None),
    "t": ("amount", {"sigma": POSITIVE, "nu": LARGE}, lambda eta, p: eta),
    "vonmises": ("angle", {"kappa": bmb.Prior("Uniform", lower=9, upper=12)}, lambda eta, p: eta),
    "wald": ("amount", {"lam": LARGE}, lambda eta, p: np.exp(eta)),
    "weibull": ("amount", {"alpha": LARGE}, lambda eta, p: np.exp(eta)),
    "zero_inflated_binomial": ("p(hits, tries)", {"psi": POSITIVE},
                               lambda eta, p: p["psi"] * expit(eta)),
    "zero_inflated_negativebinomial": ("events", {"alpha": LARGE, "psi": POSITIVE},
                                       lambda eta, p: p["psi"] * np.exp(eta)),
    "zero_inflated_poisson": ("events", {"psi": POSITIVE}, lambda eta, p: p["psi"] * np.exp(eta)),
}  # fmt: skip


def model_of(family, count=40):
    outcome, priors, _ = FAMILIES[family]
    link = "log" if family in ("gamma", "wald") else None
    priors = priors | {"x": normal(0.2, mu=0.3)}
    if family not in ("cumulative", "sratio"):
        priors["Intercept"] = normal(0.2, mu=0.5)
    return regression(f"{outcome} ~ x", rows(count), family, link, **priors)
