"""The fast route against PyMC's own log density, gradient and log-likelihood."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
import xarray as xr
from scipy import stats
from support.models import regression, table

import rethinking_solutions as rs
from rethinking_solutions.fitting.checks import to_pymc
from rethinking_solutions.fitting.engine import compiling, over_draws
from rethinking_solutions.fitting.engine.density import Density

DATA = table()


def in_pymc(define):
    with pm.Model() as model:
        define()
    return model


def ordered(data):
    with pm.Model() as model:
        transform = pm.distributions.transforms.ordered
        cuts = pm.Normal("cuts", [-1, 0, 1], 1.5, transform=transform)
        eta = pm.Normal("b") * data["yes"].to_numpy()
        pm.OrderedLogistic("y", eta, cuts, observed=data["events"].clip(0, 3), compute_p=False)
    return model


def measurement_error():
    true = pm.Normal("true", 0, pm.HalfNormal("s", 2), shape=40)
    pm.Normal("x", true, 0.4, observed=DATA["x"])
    pm.Normal("y", pm.TruncatedNormal("b", 1, 2, lower=0) * true, observed=DATA["y"])


def multivariate():
    kernel = np.exp(-abs(np.subtract.outer(*[DATA["x"].to_numpy()[:6]] * 2)))
    covariance = pm.Uniform("scale", 0, 3) * kernel + np.eye(6)
    pm.MvNormal("y", np.zeros(6), covariance, observed=DATA["y"].to_numpy()[:12].reshape(2, 6))


def recurrence():
    path = pytensor.scan(
        lambda level, rate: rate * level + 0.3,
        outputs_info=[pt.ones((), "float64")],
        non_sequences=[pm.Beta("rate", 2, 3)],
        n_steps=40,
        return_updates=False,
    )
    pm.Normal("y", path, observed=DATA["y"])


MODELS = {
    "gaussian": lambda: regression("y ~ x + z"),
    "gaussian, same structure": lambda: regression("y ~ z + x", table(70, seed=3)),
    "student": lambda: regression(family="t"),
    "poisson": lambda: regression("events ~ x + group + offset(z)", family="poisson"),
    "binomial": lambda: regression("p(hits, tries) ~ x", family="binomial"),
    "multilevel": lambda: regression("yes ~ x + (1|group)", family="bernoulli"),
    "ordered": lambda: ordered(DATA),
    "measurement error": lambda: in_pymc(measurement_error),
    "multivariate": lambda: in_pymc(multivariate),
    "recurrence": lambda: in_pymc(recurrence),
}


@pytest.mark.parametrize("kind", MODELS)
def test_density_gradient_and_log_likelihood_are_pymcs(kind):
    model = to_pymc(MODELS[kind]())
    density, mode = Density(model), None if kind == "recurrence" else "FAST_COMPILE"
    ours = density.with_gradient()
    theirs = model.compile_fn([model.logp(), model.dlogp()], inputs=model.value_vars, mode=mode)
    names = [value.name for value in model.value_vars]
    for point in np.random.default_rng(0).normal(0, 0.7, (5, density.ends[-1])):
        expected = theirs(dict(zip(names, density.split(point), strict=True)))
        np.testing.assert_allclose(
            np.hstack(ours(point)), np.hstack(expected), rtol=1e-7, atol=1e-9
        )

    fit = rs.fit(model, draws=10, tune=30, expect_trouble=True)
    posterior = fit.posterior.to_dataset()
    if "1|group" in posterior:
        posterior["1|group_offset"] = posterior["1|group"] / posterior["1|group_sigma"]
    reference = pm.compute_log_likelihood(
        xr.DataTree.from_dict({"posterior": posterior}),
        model=model,
        progressbar=False,
        compile_kwargs={"mode": mode},
    )
    for name, terms in reference.log_likelihood.data_vars.items():
        np.testing.assert_allclose(fit.log_likelihood[name], terms, rtol=1e-7)


def test_one_structure_is_compiled_once():
    Density(to_pymc(regression(data=table(31)))).with_gradient()
    before = len(compiling._compiled)
    Density(to_pymc(regression("y ~ z", table(53, seed=4)))).with_gradient()
    assert len(compiling._compiled) == before


def test_large_log_likelihoods_are_the_same_compiled_and_in_slices(monkeypatch):
    whole = rs.fit(regression(), seed=1).log_likelihood["y"].values
    monkeypatch.setattr(over_draws, "SECONDS_WORTH_COMPILING", 0)
    monkeypatch.setattr(over_draws, "CELLS_WORTH_KEEPING", 0)
    terms = rs.fit(regression(), seed=1).log_likelihood["y"]
    for key in (np.s_[:, 5:50:7], np.s_[2, 3], np.s_[1:3, -4:, 8], np.s_[:, [9, 2]]):
        np.testing.assert_allclose(terms[key], whole[key])


def test_collapsing_rows_leaves_the_log_density_unchanged():
    data = table(300)[["yes", "events"]]
    distinct, rows = rs.collapse(data)
    assert len(distinct) < 30
    full = Density(ordered(data)).with_gradient(compile_it=False)
    collapsed = Density(ordered(distinct), rows).with_gradient(compile_it=False)
    for point in np.random.default_rng(0).normal(size=(5, 4)):
        np.testing.assert_allclose(np.hstack(collapsed(point)), np.hstack(full(point)))


def test_a_collapsed_fit_scores_every_original_row():
    data = table(300)[["yes", "events"]]
    distinct, rows = rs.collapse(data)
    collapsed = rs.quap(regression("events ~ yes", distinct, "poisson"), rows=rows)
    full = rs.quap(regression("events ~ yes", data, "poisson"))
    np.testing.assert_allclose(collapsed.attrs["mode"], full.attrs["mode"], atol=1e-8)
    rate = np.exp(rs.draws(collapsed).to_numpy() @ [np.ones(300), data["yes"]])
    by_hand = rs.waic(stats.poisson.logpmf(data["events"].to_numpy(), rate))
    np.testing.assert_allclose(rs.waic(collapsed).pointwise, by_hand.pointwise, atol=1e-9)


@pytest.mark.parametrize("term", ["scale(tally)", "center(tally)", "I(tally - np.mean(tally))"])
def test_collapsed_rows_cannot_change_what_a_transformation_means(term):
    distinct, rows = rs.collapse(table(300)[["yes", "events"]].rename(columns={"events": "tally"}))
    with pytest.raises(ValueError, match="leave out rows="):
        rs.quap(regression(f"yes ~ {term}", distinct, "bernoulli"), rows=rows)
