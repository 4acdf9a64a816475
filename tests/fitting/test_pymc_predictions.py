"""`link` and `sim` for models written in PyMC."""

import numpy as np
import pandas as pd
import pymc as pm
import pytest
from scipy.special import expit
from support.models import table

import rethinking_solutions as rs

DATA = table()
GRID = np.array([-1.0, 0.0, 2.5])


def line(likelihood):
    with pm.Model(coords={"row": range(40)}) as model:
        x = pm.Data("x", DATA["x"], dims="row")
        eta = pm.Deterministic("eta", pm.Normal("a", 0, 0.3) + pm.Normal("b", 0, 0.3) * x)
        likelihood(eta)
    return model


LIKELIHOODS = {
    "normal": (lambda eta: pm.Normal("y", eta, 2, observed=DATA["y"]), lambda eta: eta),
    "with dims": (
        lambda eta: pm.Poisson("y", np.exp(eta), observed=pm.Data("c", DATA["events"]), dims="row"),
        np.exp,
    ),
    "inflated": (
        lambda eta: pm.ZeroInflatedPoisson("y", 0.3, np.exp(eta), observed=DATA["events"]),
        lambda eta: 0.3 * np.exp(eta),
    ),
    "hurdle": (
        lambda eta: pm.HurdlePoisson("y", expit(1), np.exp(eta), observed=DATA["events"]),
        lambda eta: expit(1) * np.exp(eta) / -np.expm1(-np.exp(eta)),
    ),
    "mixture": (
        lambda eta: pm.NormalMixture("y", [0.2, 0.8], eta[:, None] + [0, 5], 1, observed=DATA["y"]),
        lambda eta: eta + 4,
    ),
    "weibull": (lambda eta: pm.Weibull("y", 1, np.exp(eta), observed=DATA["tries"]), np.exp),
    "multivariate": (
        lambda eta: pm.MvNormal("y", eta[:, None] * [1, 2], np.eye(2), observed=DATA[["y", "z"]]),
        lambda eta: eta[..., None] * [1, 2],
    ),
}


@pytest.mark.parametrize("kind", LIKELIHOODS)
def test_link_and_sim_follow_new_data(kind):
    likelihood, mean_of = LIKELIHOODS[kind]
    fit = rs.prior(line(likelihood), draws=4000)
    for data, x in ((None, DATA["x"].to_numpy()), ({"x": GRID}, GRID), ({"x": 2}, [2])):
        eta = rs.draws(fit, "a")[:, None] + rs.draws(fit, "b")[:, None] * x
        np.testing.assert_allclose(rs.link(fit, data, "eta"), eta)
        np.testing.assert_allclose(rs.link(fit, data), mean_of(eta), rtol=1e-6)
        noise = rs.sim(fit, data) - mean_of(eta)
        assert abs(noise.mean()) < 4.5 * noise.std() / noise.size**0.5


def test_ordered_outcomes_give_each_levels_chance():
    with pm.Model() as model:
        cuts = pm.Normal("cuts", [-1, 0, 1], 1, transform=pm.distributions.transforms.ordered)
        eta = pm.Normal("b") * pm.Data("x", DATA["x"])
        pm.OrderedLogistic("y", eta, cuts, observed=DATA["events"].clip(0, 3))
    fit = rs.quap(model)
    lowest = expit(rs.draws(fit, "cuts")[:, [0]] - rs.draws(fit, "b")[:, None] * GRID)
    np.testing.assert_allclose(rs.link(fit, {"x": GRID})[..., 0], lowest)


def test_later_changes_to_the_data_do_not_reach_the_fitted_rows():
    model = line(LIKELIHOODS["normal"][0])
    fit = rs.quap(model)
    before = rs.link(fit)
    pm.set_data({"x": np.zeros(40)}, model=model)
    np.testing.assert_array_equal(rs.link(fit), before)


def multilevel():
    with pm.Model() as model:
        a = pm.Normal("a", pm.Normal("centre"), pm.Exponential("spread", 1), shape=5)
        group = pm.Data("group", pd.factorize(DATA["group"])[0])
        chance = pm.math.sigmoid(a[group] + pm.Normal("b") * pm.Data("x", DATA["x"]))
        pm.Binomial("hits", pm.Data("tries", DATA["tries"]), chance, observed=DATA["hits"])
    return rs.prior(model, draws=4000)


def test_clusters_of_a_pymc_model():
    fit, row = multilevel(), {"group": 2, "x": 0, "tries": 100}
    np.testing.assert_allclose(rs.link(fit, row)[:, 0], expit(rs.draws(fit, "a[2]")))
    centre = rs.draws(fit, "centre")
    np.testing.assert_allclose(rs.link(fit, row, average="a")[:, 0], expit(centre))
    scores = (rs.link(fit, row, "a", new="a")[:, 2] - centre) / rs.draws(fit, "spread")
    assert scores.std() == pytest.approx(1, abs=0.05)
    assert abs(np.corrcoef(scores, np.sign(rs.draws(fit, "a[2]") - centre))[0, 1]) < 0.07


def test_a_series_is_sent_to_pymcs_own_simulation():
    with pm.Model() as model:
        pm.AR("y", pm.Normal("rho", shape=1), init_dist=pm.Normal.dist(), observed=DATA["y"])
    with pytest.raises(ValueError, match="sample_posterior_predictive"):
        rs.sim(rs.prior(model, draws=10))


def test_an_outcome_that_feeds_another_can_be_set():
    with pm.Model() as model:
        z = pm.Normal("z", pm.Normal("a") * pm.Data("x", DATA["x"]), 1, observed=DATA["z"])
        pm.Normal("y", pm.Normal("b") * z, 1, observed=DATA["y"])
    fit = rs.quap(model)
    np.testing.assert_allclose(rs.link(fit, {"z": GRID}, "y"), np.outer(rs.draws(fit, "b"), GRID))
    with pytest.raises(ValueError, match=r"also need \['z'\]"):
        rs.sim(fit, {"x": GRID}, outcome="y")
    with pytest.raises(ValueError, match=r"outcome= one of \['z', 'y'\]"):
        rs.sim(fit)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"x": GRID, "tries": 1}, r"also need \['group'\]"),
        ({"size": GRID}, r"no pm.Data called \['size'\]"),
        ({"x": GRID, "group": [0, 1], "tries": 1}, "differ in length"),
        ({"x": 0, "group": 5, "tries": 1}, "index must be one that was fitted"),
        ({"x": 0, "group": "a", "tries": 1}, "'group' needs numbers"),
    ],
)
def test_unfit_new_data_are_explained(data, cause):
    with pytest.raises(ValueError, match=cause):
        rs.link(multilevel(), data)
