"""Merging identical rows changes nothing but the work."""

from unittest import mock

import numpy as np
import pymc as pm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytensor.graph.traversal import ancestors
from scipy import stats
from support.families import FAMILIES, model_of
from support.models import regression, table

import rethinking_solutions as rs
from rethinking_solutions.fitting.checks import to_pymc
from rethinking_solutions.fitting.engine import merging
from rethinking_solutions.fitting.engine.density import Density

ROWS = 900


def is_merged_exactly(model):
    density = Density(to_pymc(model))
    with mock.patch.object(merging, "FEWEST_ROWS_SAVED", np.inf):
        whole = Density(density.model)
    ours, plain = density.with_gradient(compile_it=False), whole.with_gradient(compile_it=False)
    for point in density.start({}) + np.random.default_rng(1).normal(size=(3, density.ends[-1])):
        np.testing.assert_allclose(np.hstack(ours(point)), np.hstack(plain(point)), rtol=1e-8)
    return all(ROWS not in np.shape(getattr(one, "data", 0)) for one in ancestors([density.total]))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_is_merged(family):
    assert is_merged_exactly(model_of(family, ROWS))


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_rows_are_merged_after_the_formula_is_evaluated(seed):
    data = table(ROWS, seed).assign(z=lambda rows: rows["z"].round())
    formula = "yes ~ scale(events) + offset(z) + (1 + z|group)"
    assert is_merged_exactly(regression(formula, data, "bernoulli"))


def test_a_plain_pymc_model_is_merged():
    data = table(ROWS)
    with pm.Model() as model:
        cuts = pm.Normal("cuts", [-1, 0, 1], transform=pm.distributions.transforms.ordered)
        eta = pm.Normal("a", shape=10)[data["hits"].to_numpy()]
        pm.OrderedLogistic("y", eta, cuts, observed=data["events"].clip(0, 3))
    assert is_merged_exactly(model)


@pytest.mark.parametrize(
    "mean",
    [
        lambda x: pm.Normal("u", shape=ROWS) + x,
        lambda x: pm.math.cumsum(pm.Normal("b") * x) / ROWS,
        lambda x: (effect := pm.Normal("b") * x) - effect.mean(),
        lambda x: pm.Normal("b") * x * ROWS,
    ],
)
def test_rows_that_only_look_alike_keep_their_density(mean):
    data = table(ROWS)
    with pm.Model() as model:
        pm.Normal("y", mean(data["yes"].to_numpy()), 1, observed=data["hits"])
    is_merged_exactly(model)


def test_scores_and_predictions_stay_by_original_row():
    data = table(ROWS)
    fit = rs.fit(regression("events ~ yes", data, "poisson"))
    rate = np.exp(rs.draws(fit).to_numpy() @ [np.ones(ROWS), data["yes"]])
    np.testing.assert_allclose(rs.link(fit), rate)
    by_hand = rs.waic(stats.poisson.logpmf(data["events"].to_numpy(), rate))
    np.testing.assert_allclose(rs.waic(fit).pointwise, by_hand.pointwise, atol=1e-9)
