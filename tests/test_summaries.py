import arviz as az
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rethinking_solutions as rs


@pytest.fixture(scope="module")
def fit():
    rng = np.random.default_rng(0)
    groups = {
        "posterior": {"a": rng.normal(size=(4, 500)), "b": rng.normal([1, 5], size=(4, 500, 2))},
        "sample_stats": {"diverging": np.zeros((4, 500), bool)},
    }
    return az.from_dict(groups, dims={"b": ["bed"]}, coords={"bed": ["x", "y"]})


@given(st.integers(0, 1000), st.floats(0.2, 0.97))
def test_intervals_hold_their_mass_and_hpdi_is_narrowest(seed, prob):
    draws = np.random.default_rng(seed).gamma(2, size=(1000, 2))
    for lower, upper in (rs.pi(draws, prob), rs.hpdi(draws, prob)):
        np.testing.assert_allclose(((lower <= draws) & (draws <= upper)).mean(0), prob, atol=0.003)
    ordered, inside = np.sort(draws, axis=0), round(prob * 1000)
    narrowest = (ordered[inside:] - ordered[:-inside]).min(axis=0)
    np.testing.assert_allclose(np.diff(rs.hpdi(draws, prob), axis=0)[0], narrowest)


def test_the_percentile_interval_matches_a_closed_form():
    draws = stats.beta.ppf(np.linspace(0, 1, 100_001), 7, 4)
    np.testing.assert_allclose(rs.pi(draws), stats.beta.interval(0.89, 7, 4), atol=1e-5)


@pytest.mark.parametrize("interval", [rs.pi, rs.hpdi])
@pytest.mark.parametrize(("draws", "prob"), [([1, 2], 89), ([], 0.89), ([1, np.nan], 0.89)])
def test_bad_interval_input_is_refused(interval, draws, prob):
    with pytest.raises(ValueError):
        interval(draws, prob)


def test_precis_agrees_with_arviz(fit):
    ours, theirs = rs.precis(fit), az.summary(fit, round_to="none")
    assert list(ours) == ["mean", "sd", "5.5%", "94.5%", "ess_bulk", "ess_tail", "r_hat"]
    for column in ("mean", "sd", "ess_bulk", "r_hat"):
        np.testing.assert_allclose(ours[column], theirs[column], rtol=1e-3)
    assert list(ours.index) == ["a", "b[x]", "b[y]"]
    assert f"{ours.loc['b[y]', 'mean']:.2f} " in repr(ours)


def test_draws_by_name_and_label(fit):
    assert rs.draws(fit, "b").shape == (2000, 2)
    np.testing.assert_array_equal(rs.draws(fit, "b[y]"), rs.draws(fit, "b")[:, 1])
    assert list(rs.draws(fit, ["b[x]", "a"])) == ["b[x]", "a"]
    with pytest.raises(KeyError, match=r"b\[x\]"):
        rs.draws(fit, "b[z]")


def test_changing_draws_leaves_the_fit_alone(fit):
    rs.draws(fit, "a")[:] = 0
    assert rs.draws(fit, "a").std() > 0.9


def test_arviz_arrays_are_read_by_their_labels(fit):
    for array in (fit.posterior["b"], az.extract(fit, var_names="b")):
        np.testing.assert_array_equal(rs.pi(array), rs.pi(rs.draws(fit, "b")))
        assert rs.waic(array).deviance == pytest.approx(rs.waic(rs.draws(fit, "b")).deviance)


@pytest.mark.parametrize(("prob", "upper"), [(0.89, 81), (0.25, 4), (0.01, 1), (0.99, 81)])
def test_hpdi_rounds_its_span_as_r_does(prob, upper):
    assert rs.hpdi(np.arange(10)[::-1] ** 2, prob).tolist() == [0, upper]


def test_small_values_keep_their_digits():
    table = rs.precis({"b": [0.00302, 0.00322], "wide": [-1, 1.24692], "tiny": [1e-10, 3e-10]})
    for part in (table, table[["mean"]], table.T, table.drop(columns="sd")):
        for shown in (repr(part), part._repr_html_()):
            assert "0.0031" in shown and "2e-10" in shown
    table = table.drop("tiny")
    for asked in (table.round(5), round(table, 5), np.round(table, 5), table[["mean"]].round(5)):
        assert "0.12346" in repr(asked)
    with pd.option_context("display.precision", 4):
        assert "0.1235" in repr(table)


def test_equal_labels_keep_their_rows():
    values = np.broadcast_to([1.0, 2, 3], (2, 10, 3))
    fit = az.from_dict({"posterior": {"b": values}}, dims={"b": ["g"]}, coords={"g": list("xyx")})
    expected = {"b[x] #1": 1, "b[y]": 2, "b[x] #2": 3}
    assert rs.precis(fit)["mean"].to_dict() == rs.draws(fit).mean().to_dict() == expected
    assert set(rs.draws(fit, "b[x] #2")) == {3}
    assert list(rs.precis(pd.DataFrame([[1, 2]] * 2, columns=["a", "a"]))["mean"]) == [1, 2]


def test_precis_of_data_skips_text_and_counts_gaps():
    data = pd.DataFrame({"name": list("abc"), "x": [1, np.nan, 3], "n": pd.array([None, 2, 6])})
    table = rs.precis(data)
    assert table["mean"].to_dict() == {"x": 2, "n": 4} and list(table["missing"]) == [1, 1]
    assert rs.precis(data["x"]).loc["x", "mean"] == 2
    with pytest.raises(ValueError, match="missing"):
        rs.precis({"draws": [1, np.nan]})


def test_precis_of_the_parts_of_a_fit(fit):
    expected = rs.precis(fit, "b").iloc[:, :4]
    for part in (fit.posterior, fit.posterior["b"], az.extract(fit)):
        pd.testing.assert_frame_equal(rs.precis(part).loc[["b[x]", "b[y]"]], expected)
    np.testing.assert_allclose(rs.precis(rs.draws(fit, "b")), expected)
    for slip in (0.95, fit):
        with pytest.raises(TypeError, match="by name"):
            rs.precis(fit, slip)
