import numpy as np
import pytest
from support.models import known_variance, normal, regression, table

import rethinking_solutions as rs
from rethinking_solutions import seeds


def correlation(a, b):
    return abs(np.corrcoef(np.ravel(a), np.ravel(b))[0, 1])


@pytest.mark.parametrize("seed", [None, 1])
def test_simulated_people_of_two_groups_differ_by_their_full_noise(seed):
    fit = rs.quap(regression("y ~ 0 + group"), seed)
    first, second = (rs.sim(fit, {"group": group}, seed) for group in "ab")
    means = rs.draws(fit, "group[a]") - rs.draws(fit, "group[b]")
    expected = np.sqrt(means.var() + 2 * np.mean(rs.draws(fit, "sigma") ** 2))
    assert (first - second).std() == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("seed", [None, 1])
def test_prior_predictions_have_the_closed_form_spread(seed):
    prior = rs.prior(regression(Intercept=normal()), seed, draws=10_000)
    np.testing.assert_allclose(rs.sim(prior, {"x": [1, -1]}, seed).std(axis=0), 2, rtol=0.05)


def test_calls_are_independent_and_a_script_repeats():
    model = known_variance(table()["y"].to_numpy())[0]

    def script():
        seeds.restart()
        fits = [call(model, draws=4000) for call in (rs.quap, rs.prior) * 2]
        fits += [rs.fit(model), rs.fit(model)]
        noise = [rs.sim(fits[0])[:, 0] - rs.draws(fits[0], "mu") for _ in range(2)]
        streams = [rs.rng().normal(size=4000) for _ in range(2)]
        return np.array([rs.draws(fit, "mu") for fit in fits] + noise + streams)

    first = script()
    assert abs(np.corrcoef(first) - np.eye(10)).max() < 0.08
    np.testing.assert_array_equal(script(), first)


def test_other_calls_do_not_move_a_fit():
    seeds.restart()
    alone = rs.draws(rs.quap(regression()))
    seeds.restart()
    rs.quap(regression("y ~ z")), rs.rng()
    assert rs.draws(rs.quap(regression())).equals(alone)


def test_a_seed_repeats_one_call_and_follows_the_shift(monkeypatch):
    def slopes():
        return rs.draws(rs.quap(regression(), seed=4), "x")

    first = slopes()
    np.testing.assert_array_equal(slopes(), first)
    assert rs.rng(5).random() == np.random.default_rng([5, 0]).random()
    monkeypatch.setenv("RETHINKING_SEED_SHIFT", "1")
    assert correlation(slopes(), first) < 0.05
