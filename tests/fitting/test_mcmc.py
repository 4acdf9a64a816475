import numpy as np
import pymc as pm
import pytest
from support.models import known_variance, regression, table

import rethinking_solutions as rs
from rethinking_solutions.fitting import progress
from rethinking_solutions.fitting.diagnostics import Diagnosis

Y = np.array([0.3, 1.9, 1.1, -0.4, 2.2])
APART = [{"mu": 30}, {"mu": 30}, {"mu": -30}, {"mu": -30}]


def two_modes():
    with pm.Model() as model:
        pm.Normal("y", abs(pm.Normal("mu", 0, 50)), 0.1, observed=[30.0, 30.1])
    return model


def test_the_posterior_matches_a_closed_form():
    model, mean, sd = known_variance(Y)
    fit = rs.fit(model, draws=4000)
    assert dict(fit.posterior.sizes) == {"chain": 4, "draw": 4000}
    assert rs.draws(fit, "mu").mean() == pytest.approx(mean, abs=0.06 * sd)
    assert rs.draws(fit, "mu").std() == pytest.approx(sd, rel=0.04)
    assert len(set(fit.posterior["mu"].values[:, 0])) == 4


def test_chains_that_disagree_raise_with_advice():
    with pytest.raises(rs.FitError, match=r"3 attempts.*'mu'.*non-centred"):
        rs.fit(two_modes(), start=APART, draws=200)


def test_expected_trouble_gets_no_retry_and_each_chain_its_start():
    fit = rs.fit(two_modes(), start=APART, draws=200, expect_trouble=True)
    assert fit.attrs["attempts"] == 1 and rs.diagnose(fit).r_hat > 1.5
    np.testing.assert_allclose(fit.posterior["mu"].mean("draw"), [30, 30, -30, -30], atol=0.2)


def test_too_few_draws_are_retried():
    fit = rs.fit(known_variance(Y)[0], draws=100)
    assert fit.attrs["attempts"] > 1 and rs.diagnose(fit).effective_draws >= 400


def test_divergences_alone_stop_a_fit():
    with pm.Model() as cliff:
        pm.Potential("edge", pm.math.switch(pm.Normal("x") > 1, -np.inf, 0))
    with pytest.raises(rs.FitError, match=r"\d+ divergences"):
        rs.fit(cliff)


def test_each_threshold_counts():
    assert Diagnosis(1.01, 400, 0, "a").passed
    for numbers in [(1.011, 400, 0), (1.01, 399, 0), (1.01, 400, 1), (np.nan, 400, 0)]:
        assert not Diagnosis(*numbers, "a").passed


@pytest.mark.parametrize(
    ("numbers", "phrase"),
    [
        ((1.002, 900, 0), "R-hat at most 1.002, at least 900 effective draws and no divergences"),
        ((1.05, 20.4, 0), "an R-hat as high as 1.050 and as few as 20 effective draws"),
        ((1.002, 900, 3), "3 divergences"),
    ],
)
def test_a_failure_reads_as_one(numbers, phrase):
    assert repr(Diagnosis(*numbers, "a")) == phrase


def test_a_slope_on_large_values_is_sampled():
    data = table().assign(people=lambda rows: 150_000 + 50_000 * rows["x"])
    model = regression("events ~ people", data, "poisson")
    mode = rs.quap(model).attrs["mode"]["people"]
    slope = rs.draws(rs.fit(model), "people")
    assert slope.mean() == pytest.approx(mode, abs=0.2 * slope.std())


def test_a_quantity_for_each_of_many_rows_is_computed_when_read():
    data = table(1500)
    with pm.Model() as model:
        mu = pm.Deterministic("mu", pm.Normal("b") * data["x"].to_numpy())
        pm.Normal("y", mu, 1, observed=data["y"])
    fit = rs.fit(model)
    assert rs.diagnose(fit).worst == "b"
    np.testing.assert_allclose(rs.draws(fit, "mu"), np.outer(rs.draws(fit, "b"), data["x"]))


@pytest.mark.parametrize(("quiet", "wait", "shown"), [("", 1e-9, 1), ("1", 1e-9, 0), ("", 600, 0)])
def test_only_a_slow_fit_outside_a_build_shows_progress(quiet, wait, shown, monkeypatch, capsys):
    monkeypatch.setenv("RETHINKING_QUIET", quiet)
    monkeypatch.setattr(progress, "SECONDS_UNSEEN", wait)
    rs.fit(known_variance(Y)[0], draws=20_000, expect_trouble=True)
    assert ("/82000" in capsys.readouterr().err) == shown


def test_terms_with_commas_and_groups_are_labelled():
    spline = rs.fit(regression("y ~ bs(x, df=4)"))
    assert rs.draws(spline, "bs(x, df=4)").shape[1] == 4
    grouped = rs.fit(regression("y ~ group"))
    assert "group[c]" in rs.precis(grouped).index


def test_later_changes_to_the_data_do_not_reach_a_fit():
    with pm.Model() as model:
        x = pm.Data("x", table()["x"].to_numpy())
        pm.Normal("y", pm.Normal("b") * x, 1, observed=table()["y"])
    expected, fit = rs.waic(rs.fit(model, 1)).deviance, rs.fit(model, 1)
    pm.set_data({"x": np.zeros(40)}, model=model)
    assert rs.waic(fit).deviance == expected


def test_a_model_with_no_likelihood_gives_its_prior_and_no_score():
    with pm.Model() as model:
        pm.Normal("a", 3, 2)
    fit = rs.fit(model)
    assert rs.draws(fit, "a").std() == pytest.approx(2, rel=0.1)
    with pytest.raises(ValueError, match="no likelihood"):
        rs.waic(fit)


@pytest.mark.parametrize(
    ("define", "cause"),
    [
        (lambda: pm.Normal("y", pm.Bernoulli("cat", 0.5), observed=Y), "'cat'.*discrete.*sum"),
        (lambda: pm.Exponential("y", pm.HalfNormal("r"), observed=Y), "starting point.*'y'"),
        (lambda: pm.Normal("y", pm.Normal("a"), observed=[1, np.inf]), "'y'.*infinite"),
        (lambda: pm.Normal("y", pm.Normal("a") * np.r_[np.nan, Y[1:]], observed=Y), "'y'"),
        (lambda: pm.Normal("y", pm.Normal("a", shape=2)[[1, 2]], observed=Y[:2]), "from 0"),
    ],
)
def test_unfit_pymc_models_are_explained(define, cause):
    with pytest.raises(ValueError, match=cause), pm.Model() as model:
        define()
        rs.fit(model)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: rs.fit(regression(data=table().assign(x=[1, 2, 3, np.inf] * 10))),
            "'x'.*infinite",
        ),
        (lambda: rs.fit(regression("y ~ x", family="poisson")), "whole"),
        (lambda: rs.fit(regression(data=table().assign(x=["1.5", "2", "n/a", "3"] * 10))), "'n/a'"),
        (lambda: rs.fit(regression(data=table().assign(x=[1, 2, np.nan, 3] * 10))), "incomplete"),
        (lambda: rs.fit(regression(data=table().assign(x=["1,5", "2"] * 20))), "'x'.*to_numeric"),
        (lambda: rs.fit(regression(data=table().astype({"y": str}))), "'y' is text"),
        (lambda: rs.fit(regression(data=table().assign(y=2.0))), "'y' is constant"),
        (lambda: rs.fit(regression(), start={"slope": 1}), "'slope'.*Intercept"),
        (lambda: rs.fit(regression(), start={"sigma": -1}), "starting point"),
        (lambda: rs.fit(regression(), rows=[0, 0, 1]), "rs.collapse"),
    ],
)
def test_unfit_regressions_are_explained(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
