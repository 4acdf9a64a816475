import numpy as np
import pytest
from scipy.special import expit
from support.models import known_variance, normal, regression

import rethinking_solutions as rs


def test_link_is_the_mean_on_the_outcomes_scale():
    fit = rs.quap(regression("p(hits, tries) ~ x", family="binomial"))
    x = np.array([-1.0, 2.0])
    expected = expit(rs.draws(fit, "Intercept")[:, None] + rs.draws(fit, "x")[:, None] * x)
    np.testing.assert_allclose(rs.link(fit, {"x": x}), expected)


def test_sim_adds_each_draws_own_noise_and_leaves_the_fit_alone():
    fit, new = rs.fit(regression()), {"x": [0.0, 3.0]}
    noise = (rs.sim(fit, new) - rs.link(fit, new)) / rs.draws(fit, "sigma")[:, None]
    assert noise.std() == pytest.approx(1, abs=0.04)
    np.testing.assert_array_equal(rs.sim(fit, new), rs.sim(fit, new))
    assert "mu" not in fit.posterior


def test_prior_draws_follow_the_written_priors():
    slopes = rs.draws(rs.prior(regression(x=normal(5, mu=2)), draws=20_000), "x")
    assert (slopes.mean(), slopes.std()) == pytest.approx((2, 5), abs=0.15)


def test_a_pymc_fit_is_sent_to_its_draws():
    with pytest.raises(TypeError, match=r"rs\.draws"):
        rs.link(rs.quap(known_variance(np.ones(3))[0]))


def test_new_data_may_be_one_row_but_not_incomplete():
    fit = rs.fit(regression())
    np.testing.assert_array_equal(rs.link(fit, {"x": 1.0}), rs.link(fit, {"x": [1.0]}))
    for data in ({"z": [1.0]}, {"x": [1.0, np.nan]}):
        with pytest.raises(ValueError, match="column 'x'"):
            rs.link(fit, data)


def test_prior_draws_cannot_be_scored_as_a_fit():
    with pytest.raises(ValueError, match="no likelihood"):
        rs.waic(rs.prior(regression()))
