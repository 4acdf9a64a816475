import numpy as np
import pandas as pd
import pymc as pm
import pytest
from support.models import normal, regression, table

import rethinking_solutions as rs


def globe(water, tosses):
    with pm.Model() as model:
        pm.Binomial("water", tosses, pm.Uniform("p", 0, 1), observed=water)
    return model


def test_the_globe_is_approximated_on_its_own_scale():
    fit = rs.quap(globe(6, 9))
    assert fit.attrs["mode"]["p"] == pytest.approx(6 / 9)
    assert rs.draws(fit, "p").mean() == pytest.approx(6 / 9)
    assert rs.draws(fit, "p").std(ddof=1) == pytest.approx(np.sqrt(6 * 3 / 9**3), rel=1e-5)
    assert "r_hat" not in rs.precis(fit)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e4])
def test_flat_priors_give_maximum_likelihood_in_any_units(scale):
    design, y = np.c_[np.ones(40), table()["x"] + 3], scale * table()["y"].to_numpy()
    with pm.Model() as model:
        pm.Normal("y", design @ pm.Flat("b", shape=2), pm.HalfFlat("sigma"), observed=y)
    fit = rs.quap(model)
    coefficients, (squares,), *_ = np.linalg.lstsq(design, y)
    np.testing.assert_allclose(fit.attrs["mode"], [*coefficients, (squares / 40) ** 0.5], rtol=1e-5)
    covariance = squares / 40 * np.linalg.inv(design.T @ design)
    np.testing.assert_allclose(np.cov(rs.draws(fit, "b").T), covariance, rtol=1e-3)


@pytest.mark.parametrize("unit", [1e-7, 1, 150_000, 1e10])
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_the_units_of_a_predictor_do_not_matter(unit, family):
    data = table().assign(size=lambda rows: 1 + 0.3 * rows["x"])
    fits = [
        rs.quap(regression("events ~ size", rows, family, size=normal(1e9 / factor)))
        for factor, rows in ((1, data), (unit, data.assign(size=data["size"] * unit)))
    ]
    plain, scaled = (rs.precis(fit).loc["size", ["mean", "sd"]].to_numpy() for fit in fits)
    np.testing.assert_allclose(scaled * unit, plain, rtol=1e-5)


def test_a_poisson_slope_on_raw_populations_is_the_maximum_likelihood_one():
    people = np.array([1100, 1500, 3600, 4800, 7400, 8000, 9200, 13_000, 17_500, 275_000])
    data = pd.DataFrame({"people": people, "tools": [12, 20, 25, 41, 30, 20, 42, 29, 50, 70]})
    fit = rs.quap(regression("tools ~ people", data, "poisson", Intercept=normal(1e4)))
    design = np.c_[np.ones(10), people]
    rate = np.exp(design @ fit.attrs["mode"].to_numpy())
    np.testing.assert_allclose(design.T @ rate, design.T @ data["tools"], rtol=1e-7)
    information = design.T @ (rate[:, None] * design)
    np.testing.assert_allclose(np.cov(rs.draws(fit).T), np.linalg.inv(information), rtol=1e-4)


def test_a_flat_ridge_is_refused():
    with pm.Model() as model:
        pm.Normal("y", pm.Flat("a") + pm.Flat("b"), observed=table()["y"])
    with pytest.raises(rs.FitError, match="ridge"):
        rs.quap(model)


@pytest.mark.parametrize("water", [0, 9])
def test_a_mode_on_a_boundary_is_refused(water):
    with pytest.raises(rs.FitError, match=r"boundary.*rs\.fit"):
        rs.quap(globe(water, 9))


def test_a_scale_whose_mode_is_zero_is_refused():
    with pm.Model() as model:
        spread = pm.math.sqrt(1 + pm.Exponential("tau", 1) ** 2)
        pm.Normal("y", 0, spread, observed=[0.1, -0.1])
    with pytest.raises(rs.FitError, match="boundary"):
        rs.quap(model)
