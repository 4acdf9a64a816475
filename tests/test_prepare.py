import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rethinking_solutions as rs

samples = st.lists(st.integers(-1000, 1000), min_size=2, unique=True)


@given(samples, st.floats(0.01, 100), st.floats(-100, 100))
def test_scores_use_n_minus_one_and_ignore_units(values, scale, shift):
    expected = (np.array(values) - statistics.mean(values)) / statistics.stdev(values)
    np.testing.assert_allclose(
        rs.standardize(scale * np.array(values) + shift), expected, atol=1e-8
    )


def test_missing_values_and_labels_are_kept():
    column = pd.Series([1, None, 3, 5], index=list("abcd"), name="x", dtype="Int64")
    expected = pd.Series([-1, np.nan, 0, 1], index=list("abcd"), name="x")
    pd.testing.assert_series_equal(rs.standardize(column), expected)
    pd.testing.assert_frame_equal(rs.standardize(column.to_frame()), expected.to_frame())


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([0.1] * 3, "constant"),
        ([], "empty"),
        ([np.nan, 1], "fewer than two"),
        (["tall", "short"], "text"),
        ([1, -np.inf], "infinite"),
    ],
)
def test_impossible_columns_are_named(values, cause):
    with pytest.raises(ValueError, match=f"'height'.*{cause}"):
        rs.standardize(pd.Series(values, name="height"))


@given(st.lists(st.tuples(st.sampled_from([0, 1, np.nan]), st.sampled_from("ab")), min_size=1))
def test_collapsed_rows_expand_to_the_original(records):
    table = pd.DataFrame(records, columns=["x", "label"])
    distinct, rows = rs.collapse(table)
    assert not distinct.duplicated().any()
    pd.testing.assert_frame_equal(distinct.iloc[rows].reset_index(drop=True), table)
