import pickle
from unittest import mock

import arviz as az
import numpy as np
import pandas as pd
import pymc as pm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from support.models import known_variance, regression, table

import rethinking_solutions as rs
from rethinking_solutions import scores


def exact_log_likelihood(y, draws=20_000):
    _, mean, sd = known_variance(y)
    return stats.norm.logpdf(y, np.random.default_rng(0).normal(mean, sd, (draws, 1)))


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 3000), st.floats(-1000, 10))
def test_waic_in_blocks_is_the_textbook_formula(seed, block, level):
    terms = np.random.default_rng(seed).normal(level, 1, size=(200, 12))
    pointwise = -2 * (special.logsumexp(terms, 0, b=1 / 200) - terms.var(0, ddof=1))
    with mock.patch.object(scores, "CELLS_AT_ONCE", block):
        score = rs.waic(terms)
    np.testing.assert_allclose(score.pointwise["deviance"], pointwise, atol=1e-9)
    assert score.se == pytest.approx(np.sqrt(12) * pointwise.std())


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_psis_is_close_to_exact_leave_one_out(seed):
    y = np.random.default_rng(seed).normal(1, 1, 15)
    others = [known_variance(np.delete(y, i))[1:] for i in range(15)]
    exact = [stats.norm.logpdf(y[i], m, np.hypot(1, s)) for i, (m, s) in enumerate(others)]
    with mock.patch.object(scores, "CELLS_AT_ONCE", 100_000):
        score = rs.psis(exact_log_likelihood(y))
    np.testing.assert_allclose(score.pointwise["deviance"], -2 * np.array(exact), atol=0.06)


def test_pareto_k_finds_the_outlier():
    k = rs.psis(exact_log_likelihood(np.array([0.1, -0.3, 0.2, 12]))).pointwise["k"]
    assert k.idxmax() == 3 and k.max() > 0.7


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from(["waic", "psis"]))
def test_the_table_is_ranked_and_weighted(seed, criterion):
    rng, label = np.random.default_rng(seed), criterion.upper()
    arrays = {name: rng.normal(rng.normal(-1, 0.1, 9), 0.2, (200, 9)) for name in "abc"}
    ranked = rs.compare(arrays, criterion)
    assert list(ranked)[:6] == [label, "SE", f"d{label}", "dSE", f"p{label}", "weight"]
    assert ranked[label].is_monotonic_increasing
    odds = np.exp(-(ranked[label] - ranked[label].min()) / 2)
    np.testing.assert_allclose(ranked["weight"], odds / odds.sum())
    best, _, last = (getattr(rs, criterion)(arrays[name]).pointwise for name in ranked.index)
    assert ranked["dSE"].iloc[-1] == pytest.approx(3 * (last - best)["deviance"].std())


def test_a_fit_scores_as_it_does_in_arviz():
    fit = rs.fit(regression())
    assert rs.psis(fit).deviance == pytest.approx(-2 * az.loo(fit).elpd, abs=0.05)


@pytest.mark.parametrize(
    "other",
    [
        lambda: regression(data=table().iloc[1:]),
        lambda: regression(data=table(seed=1)),
        lambda: regression(data=table().iloc[::-1]),
        lambda: regression("z ~ x"),
    ],
)
def test_different_observations_are_not_compared(other):
    with pytest.raises(ValueError, match=r"'a' and 'b' were fitted to different observations"):
        rs.compare({"a": rs.fit(regression()), "b": rs.fit(other())})


def test_different_rows_with_equal_outcomes_are_not_compared():
    data = table().assign(y=np.tile([0.0, 1.0], 20))
    halves = {"first": data.iloc[:20], "second": data.iloc[20:]}
    with pytest.raises(ValueError, match="different observations"):
        rs.compare({name: rs.fit(regression(data=half)) for name, half in halves.items()})
    halves["first"] = halves["second"].reset_index(drop=True)
    fits = {name: rs.fit(regression(data=half), seed=1) for name, half in halves.items()}
    assert rs.compare(fits)["dWAIC"].max() == 0


@pytest.mark.filterwarnings("ignore:Data in x contains missing")
def test_an_imputation_model_must_name_its_outcome():
    data = table()
    with pm.Model() as model:
        x = pm.Normal("x", 0, 1, observed=data["x"].mask(data.index < 3))
        pm.Normal("y", pm.Normal("b") * x, 1, observed=data["y"])
    fit = rs.fit(model)
    with pytest.raises(ValueError, match=r"outcome=.*x_observed.*y"):
        rs.waic(fit)
    mean = rs.draws(fit, "b")[:, None] * rs.draws(fit, "x")
    by_hand = rs.waic(stats.norm.logpdf(data["y"], mean))
    pd.testing.assert_frame_equal(rs.waic(fit, "y").pointwise, by_hand.pointwise)


@pytest.mark.parametrize(
    "index",
    [range(900, 100, -20), list("ab" * 20), pd.MultiIndex.from_product([["a", "b"], range(20)])],
)
def test_pointwise_scores_keep_the_tables_index(index):
    data = table().set_axis(index)
    data.iloc[7, data.columns.get_loc("y")] = 12
    data.iloc[2, data.columns.get_loc("x")] = np.nan
    fit = rs.quap(regression(data=data, dropna=True))
    for score in (rs.waic(fit), rs.psis(pickle.loads(pickle.dumps(fit)))):
        assert score.pointwise.index.equals(data.dropna().index)
        assert (
            data.dropna().assign(cost=score.pointwise["penalty"]).nlargest(1, "cost")["y"].item()
            == 12
        )


@pytest.mark.parametrize(
    "likelihood",
    [
        lambda a, y: pm.MvNormal("y", a * np.ones(40), np.eye(40), observed=y),
        lambda a, y: pm.AR("y", [a], init_dist=pm.Normal.dist(), observed=y),
    ],
)
def test_a_series_that_is_one_observation_is_not_scored(likelihood):
    with pm.Model() as model:
        likelihood(pm.Normal("a"), table()["y"].to_numpy())
    with pytest.raises(ValueError, match="as one observation"):
        rs.compare(rs.quap(model, draws=200), rs.quap(model, draws=200))


def test_fits_without_names_are_named_by_their_formulas():
    fits = rs.quap(regression("y ~ z")), rs.quap(regression("y ~ x"))
    assert list(rs.compare(*fits).index) == ["y ~ x", "y ~ z"]
    assert rs.compare([*fits, fits[0]], "psis").index[0] == "model 2"


def test_the_libraries_own_fits_are_scored_and_predicted_from():
    model = regression("p(hits, tries) ~ x + (1|group)", table(60), "binomial")
    stock = model.fit(draws=500, tune=300, chains=2, cores=1, random_seed=1, progressbar=False)
    with pytest.raises(ValueError, match="compute_log_likelihood"):
        rs.waic(stock)
    model.compute_log_likelihood(stock)
    assert rs.compare(stock, rs.fit(model))["dWAIC"].max() < 1
    expected = stock.posterior["p"].values.reshape(1000, 60)
    np.testing.assert_allclose(rs.link(stock, table(60), model=model), expected)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rs.compare({"a": np.zeros((9, 2))}), "one model alone"),
        (lambda: rs.compare({}, "aic"), "'waic' or 'psis'"),
        (lambda: rs.waic(np.zeros(9)), "draws by observations"),
        (lambda: rs.waic(np.full((9, 2), -np.inf)), "infinite"),
    ],
)
def test_misuse_is_explained(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
