"""`link` and `sim` for Bambi models."""

import bambi as bmb
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from bambi.defaults.families import BUILTIN_FAMILIES
from scipy import stats
from support.families import FAMILIES, RATINGS, model_of, rows
from support.models import normal, regression, table

import rethinking_solutions as rs

SPREAD = bmb.Prior("Exponential", lam=1)


def columns(fit):
    return {name: values.to_numpy()[:, None] for name, values in rs.draws(fit).items()}


def test_every_family_is_tried():
    assert set(FAMILIES) == set(BUILTIN_FAMILIES)


@pytest.mark.parametrize("family", FAMILIES)
def test_link_is_the_mean_of_sim_and_of_the_closed_form(family):
    model, (outcome, _, closed_form) = model_of(family), FAMILIES[family]
    fit, data = rs.prior(model), rows()
    mean, simulated = rs.link(fit), rs.sim(fit)
    if closed_form:
        eta = columns(fit)["Intercept"] + columns(fit)["x"] * data["x"].to_numpy()
        np.testing.assert_allclose(mean, closed_form(eta, columns(fit)), rtol=1e-6)
    elif family == "dirichlet_multinomial":
        weights = rs.link(fit, parameter="a")
        np.testing.assert_allclose(mean, weights / weights.sum(axis=-1, keepdims=True))
    else:
        tree = xr.DataTree.from_dict({"posterior": fit.posterior.to_dataset()})
        model.predict(tree)
        np.testing.assert_allclose(mean, tree.posterior["p"][0])

    if outcome in ("rating", "group"):
        simulated = simulated[..., None] == (RATINGS if outcome == "rating" else list("abcde"))
    elif "multinomial" in family:
        simulated = simulated / (9 + data[["yes"]].to_numpy())
    elif "binomial" in family and "negative" not in family:
        simulated = simulated / 9
    noise = (simulated - mean).reshape(40_000, -1)
    assert (abs(noise.mean(axis=0)) < 4.5 * noise.std(axis=0) / 200).all()

    np.testing.assert_allclose(rs.link(fit, data[["x"]].iloc[[5]]), mean[:, [5]])
    given = data[["x", "tries"] + ["hits", "rest", "yes"] * ("multinomial" in family)]
    assert rs.sim(fit, given.iloc[:3]).shape == rs.sim(fit)[:, :3].shape


def test_a_single_parameter_can_be_asked_for():
    priors = {"psi": {"Intercept": normal(), "z": normal()}}
    formula = bmb.Formula("events ~ x", "psi ~ z")
    fit = rs.prior(regression(formula, family="zero_inflated_poisson", **priors))
    new, p = {"x": [0.0, 1.0], "z": [2.0, 3.0]}, columns(fit)
    np.testing.assert_allclose(rs.link(fit, new, "mu"), np.exp(p["Intercept"] + p["x"] * [0, 1]))
    psi = stats.logistic.cdf(p["psi_Intercept"] + p["psi_z"] * [2, 3])
    np.testing.assert_allclose(rs.link(fit, new, "psi"), psi)
    np.testing.assert_allclose(rs.link(fit, new), psi * rs.link(fit, new, "mu"))
    with pytest.raises(ValueError, match=r"no parameter 'lambda'.*'psi'"):
        rs.link(fit, new, "lambda")


def test_binomial_simulations_use_the_new_rows_trials():
    fit = rs.quap(regression("p(hits, tries) ~ x", family="binomial"))
    shares = rs.sim(fit, {"x": 0.0, "tries": [1, 1000]}).mean(axis=0) / [1, 1000]
    np.testing.assert_allclose(shares, rs.link(fit, {"x": 0.0}).mean(), atol=0.02)
    with pytest.raises(ValueError, match=r"'tries'.*number of trials"):
        rs.sim(fit, {"x": [0.0]})


def test_several_offsets_all_count():
    data = table().assign(a=np.linspace(0, 1, 40))
    fit = rs.quap(regression("events ~ offset(a) + offset(z) + x", data, "poisson"))
    p = columns(fit)
    rate = np.exp(p["Intercept"] + p["x"] * data["x"].to_numpy() + (data["a"] + data["z"]).values)
    np.testing.assert_allclose(rs.link(fit), rate)
    np.testing.assert_allclose(rs.link(fit, data.iloc[:7]), rate[:, :7])


@pytest.mark.parametrize(
    "terms",
    ["scale(x)", "center(x):group", "bs(x, df=4)", "poly(x, 2)", "C(level)", "B(group, 'e')",
     "np.divide(x, np.max(x))", "x + (x|group)", "(0 + C(yes)|group)", "(1|group:yes)"],
)  # fmt: skip
def test_a_term_means_the_same_on_any_rows(terms):
    data = table().assign(level=lambda rows: pd.Categorical(rows["hits"], ordered=True))
    model = regression(f"y ~ {terms}", data)
    fit = rs.prior(model, draws=20)
    tree = xr.DataTree.from_dict({"posterior": fit.posterior.to_dataset()})
    model.predict(tree)
    np.testing.assert_allclose(rs.link(fit), tree.posterior["mu"][0])
    np.testing.assert_allclose(rs.link(fit, data.iloc[[3]]), tree.posterior["mu"][0][:, [3]])


def test_a_term_that_depends_on_its_company_is_refused():
    fit = rs.prior(regression("y ~ I(x - np.mean(x))"))
    with pytest.raises(ValueError, match=r"other rows.*center\(\)"):
        rs.link(fit, {"x": [1.0, 2.0]})


def test_a_constrained_outcome_stays_within_its_bounds():
    fit = rs.prior(regression("constrained(events, 0, 50) ~ x", sigma=2))
    assert rs.sim(fit, {"x": [0.0, 1.0]}).min() >= 0
    with pytest.raises(ValueError, match="no formula for the mean"):
        rs.link(fit)


def test_average_and_new_clusters():
    fit = rs.prior(regression("y ~ x + (1 + x|group) + (1|yes)"), draws=4000)
    p, row = columns(fit), {"x": 2.0, "yes": 1}
    common = p["Intercept"] + 2 * p["x"]
    np.testing.assert_allclose(rs.link(fit, {"x": 2.0}, average=True), common)
    average = rs.link(fit, row, average="group")
    np.testing.assert_allclose(average, common + p["1|yes[1]"])

    new = rs.link(fit, row | {"group": ["a", "new", "new"]}, new="group")
    np.testing.assert_array_equal(new[:, 1], new[:, 2])
    scores = (new - average) / np.hypot(p["1|group_sigma"], 2 * p["x|group_sigma"])
    np.testing.assert_allclose(np.cov(scores[:, :2].T), np.eye(2), atol=0.09)
    assert abs(np.corrcoef(scores[:, 0], np.sign(p["1|group[a]"][:, 0]))[0, 1]) < 0.07
    noise = (rs.sim(fit, row, average="group") - average) / p["sigma"]
    assert noise.std() == pytest.approx(1, abs=0.05)


def test_new_clusters_follow_their_own_population():
    population = bmb.Prior("StudentT", nu=3, mu=normal(), sigma=SPREAD, noncentered=False)
    fit = rs.prior(regression("y ~ 0 + (1|group)", group_specific=population))
    p, labels = columns(fit), {"group": range(30)}
    np.testing.assert_allclose(rs.link(fit, labels, average=True)[:, [0]], p["1|group_mu"])
    scores = (rs.link(fit, labels, new=True) - p["1|group_mu"]) / p["1|group_sigma"]
    assert stats.kstest(scores.ravel(), stats.t(3).cdf).pvalue > 1e-4


def test_sim_adds_each_draws_own_noise_and_leaves_the_fit_alone():
    fit, new = rs.quap(regression()), {"x": [0.0, 3.0]}
    noise = (rs.sim(fit, new) - rs.link(fit, new)) / rs.draws(fit, "sigma")[:, None]
    assert noise.std() == pytest.approx(1, abs=0.04)
    assert "mu" not in fit.posterior


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"group": ["a"]}, {}, "column 'x'"),
        ({"x": [1.0, np.nan], "group": "a"}, {}, "column 'x'"),
        ({"x": 1.0}, {}, "column 'group'.*average="),
        ({"x": 1.0, "group": "q"}, {}, r"\(q\).*new='group'"),
        ({"x": 1.0}, {"new": "groups"}, r"'groups'.*\['group'\]"),
        ({"x": 1.0}, {"new": "group", "average": "group"}, "both"),
        ({"x": [], "group": []}, {}, "no rows"),
    ],
)
def test_unfit_new_data_are_explained(data, options, cause):
    with pytest.raises(ValueError, match=cause):
        rs.link(rs.prior(regression("y ~ x + (1|group)"), draws=10), data, **options)
