"""Data that Bambi would read as something else."""

import numpy as np
import pandas as pd
import pytest
from support.families import FAMILIES, rows
from support.models import cutpoints, normal, regression, table

import rethinking_solutions as rs

LEVELS = ["low", "mid", "high", "top"]


def with_outcome(values, family, formula="o ~ x", **priors):
    if family in ("cumulative", "sratio"):
        priors.setdefault("threshold", cutpoints(3))
    data = table().assign(o=pd.Series(values).repeat(40 // len(values)).array)
    return regression(formula, data, family, **priors)


@pytest.mark.parametrize(
    ("values", "family", "cause"),
    [
        (["no", "yes"], "bernoulli", "chance of 'no'.*== 'yes'"),
        (pd.Categorical([0, 1]), "bernoulli", "1 for the event"),
        (LEVELS, "cumulative", "alphabetical.*ordered=True"),
        (pd.Categorical(LEVELS, LEVELS), "sratio", "alphabetical"),
        (["1", "2", "9", "10"], "cumulative", "alphabetical"),
        ([1, 2, 3, 4], "cumulative", "plain numbers.*ordered=True"),
        ([1, 2, 3, 4], "categorical", r"C\(o\)"),
        ([5_000_000_000, 6_000_000_000], "gaussian", r"wrap.*astype\(float\)"),
        ([5_000_000_000, 6_000_000_000], "poisson", "wrap"),
        (["1", "2"], "exponential", "is text"),
    ],
)
def test_an_outcome_is_never_recoded(values, family, cause):
    with pytest.raises(ValueError, match=cause):
        rs.quap(with_outcome(values, family))


@pytest.mark.parametrize("family", [name for name in FAMILIES if FAMILIES[name][0] == "events"])
def test_fractional_counts_are_refused(family):
    with pytest.raises(ValueError, match="whole counts"):
        rs.prior(regression("spent ~ x", rows(), family, **FAMILIES[family][1]))


def test_a_named_event_and_a_stated_order_are_used():
    answers = ["yes", "yes", "yes", "no"]
    fit = rs.quap(with_outcome(answers, "bernoulli", "o['yes'] ~ x"))
    assert rs.link(fit).mean() == pytest.approx(0.75, abs=0.03)
    with pytest.raises(ValueError, match="'Yes' is not one of the levels"):
        rs.quap(with_outcome(answers, "bernoulli", "o['Yes'] ~ x"))
    ordered = pd.Categorical([*LEVELS, "top"], LEVELS, ordered=True)
    simulated = rs.sim(rs.quap(with_outcome(ordered, "cumulative")))
    assert np.mean(simulated == "top") == pytest.approx(0.4, abs=0.05)


def test_cutpoints_must_be_kept_in_order():
    ratings = pd.Categorical([1, 2, 3, 4], ordered=True)
    with pytest.raises(ValueError, match="cutpoints in order"):
        rs.prior(with_outcome(ratings, "cumulative", threshold=normal()))


@pytest.mark.parametrize("term", ["I(age**2)", "age:age2"])
def test_integer_predictors_do_not_wrap_round(term):
    ages = np.arange(20, 60, dtype="int8")
    with pytest.raises(ValueError, match="overflows"):
        rs.quap(regression(f"y ~ {term}", table().assign(age=ages, age2=ages)))


@pytest.mark.parametrize("codes", [np.arange(40) % 6, np.arange(40) % 2, np.arange(1.0, 41)])
def test_group_codes_are_not_taken_for_a_slope(codes):
    data = table().assign(district=codes)
    with pytest.raises(ValueError, match=r"C\(district\).*I\(district\)"):
        rs.quap(regression("y ~ 0 + district + x", data))
    assert rs.draws(rs.quap(regression("y ~ 0 + I(district)", data)), "I(district)").ndim == 1


def test_an_indicator_may_switch_a_slope_on():
    assert len(rs.precis(rs.quap(regression("y ~ 0 + x + x:yes")))) == 3


def test_indicators_that_cover_every_row_are_not_codes():
    data = table().assign(no=lambda rows: 1 - rows["yes"])
    assert len(rs.precis(rs.quap(regression("y ~ 0 + yes + no + hits", data)))) == 4
