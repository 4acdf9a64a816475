import numpy as np
import pymc as pm
import pytest
from pymc.distributions import transforms
from support.models import normal, regression

import rethinking_solutions as rs


def test_prior_draws_follow_the_written_priors():
    slopes = rs.draws(rs.prior(regression(x=normal(5, mu=2)), draws=20_000), "x")
    assert (slopes.mean(), slopes.std()) == pytest.approx((2, 5), abs=0.15)


def test_prior_draws_cannot_be_scored_as_a_fit():
    with pytest.raises(ValueError, match="no likelihood"):
        rs.waic(rs.prior(regression()))


def test_ordered_half_normals_are_the_sorted_ones():
    with pm.Model() as model:
        order = transforms.Chain([transforms.log, transforms.ordered])
        scales = pm.HalfNormal("s", shape=3, default_transform=order, initval=[0.5, 1, 2])
        pm.Normal("y", 0, scales, observed=[50, 50, 50])
    drawn = rs.draws(rs.prior(model), "s")
    expected = np.sort(abs(np.random.default_rng(0).normal(size=(50_000, 3))))
    assert drawn.shape == (1000, 3) and (np.diff(drawn) > 0).all()
    np.testing.assert_allclose(drawn.mean(axis=0), expected.mean(axis=0), atol=0.08)


@pytest.mark.parametrize("bound", [transforms.log, transforms.Interval(0, None)])
def test_a_transform_that_bounds_a_prior_is_honoured(bound):
    with pm.Model() as model:
        pm.Normal("b", 0, 1, transform=bound, initval=1)
    drawn = rs.draws(rs.prior(model), "b")
    assert drawn.min() > 0 and drawn.mean() == pytest.approx(np.sqrt(2 / np.pi), abs=0.08)


def test_priors_with_their_usual_transforms_are_drawn_directly(empty_cache):
    with pm.Model() as model:
        pm.LKJCholeskyCov("c", n=3, eta=2, sd_dist=pm.Exponential.dist(1))
        pm.Uniform("u", 0, pm.Exponential("top", 1))
        pm.Dirichlet("d", np.ones(3))
        pm.ZeroSumNormal("z", shape=3)
    rs.prior(model, draws=100)
    assert not empty_cache.exists()


def test_a_potential_is_refused():
    with pm.Model() as model:
        pm.Potential("wall", -(pm.Normal("a") ** 4))
    with pytest.raises(ValueError, match="Potential"):
        rs.prior(model)
