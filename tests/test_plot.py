import arviz as az
import numpy as np
import pytest

import rethinking_solutions as rs
from rethinking_solutions.book.site.figures import compact


def test_a_band_is_the_interval_and_mean_in_order_of_x():
    draws = np.random.default_rng(0).normal([30, 10, 20], size=(500, 3))
    shade, mean = rs.plot.band(rs.plot.figure(), [3, 1, 2], draws, prob=0.5).data
    np.testing.assert_allclose(mean.y, np.sort(draws.mean(axis=0)))
    lower, upper = np.sort(np.quantile(draws, [0.25, 0.75], axis=0))
    np.testing.assert_allclose(shade.y, [*upper, *lower[::-1]])


def test_forest_whiskers_reach_the_interval():
    draws = np.random.default_rng(0).exponential(size=500)
    (mark,) = rs.plot.forest({"b": draws}, "slope").data
    ends = mark.x[0] - mark.error_x.arrayminus[0], mark.x[0] + mark.error_x.array[0]
    np.testing.assert_allclose(ends, rs.pi(draws))


def test_each_slider_step_shows_its_own_frame():
    frames = {n: rs.plot.figure() for n in (1, 2)}
    for n in (1, 2, 2):
        rs.plot.points(frames[n], [n], [n])
    fig = rs.plot.slider(frames, "n", active=1)
    assert [trace.visible for trace in fig.data] == [False, True, True]
    assert fig.layout.sliders[0].steps[0].args[0]["visible"] == [True, False, False]


def test_a_dag_has_an_arrow_from_each_cause_to_its_effect():
    (arrow,) = rs.plot.dag(rs.Dag("B <- A"), {"A": (0, 1), "B": (2, 3)}).layout.annotations
    assert (arrow.ax, arrow.ay, arrow.x, arrow.y) == (0, 1, 2, 3)
    with pytest.raises(ValueError, match="'B'"):
        rs.plot.dag(rs.Dag("B <- A"), {"A": (0, 1)})


def test_figures_are_stored_rounded_with_their_gaps_and_shapes():
    fig = rs.plot.figure().add_heatmap(z=np.array([[1 / 3, np.nan], [2015.0, 1e-9 / 3]]))
    assert compact(fig.to_dict()["data"])[0]["z"] == [[0.33333, None], [2015, 3.3333e-10]]


def test_forest_and_pairs_take_fits():
    rng = np.random.default_rng(0)
    fit = az.from_dict({"posterior": {name: rng.normal(size=(2, 50)) for name in "abc"}})
    for choice, rows in ((None, "abc"), ("slope", "abc"), ("b", "b"), (["c", "a"], "ca")):
        (mark,) = rs.plot.forest(fit, choice).data
        assert list(mark.y) == list(rows)
        np.testing.assert_allclose(mark.x, [rs.draws(fit, name).mean() for name in rows])
    assert [mark.name for mark in rs.plot.forest({"m1": fit, "m2": fit}).data] == ["m1", "m2"]
    assert len(rs.plot.pairs(fit).data) == 3
    np.testing.assert_array_equal(rs.plot.pairs(fit, ["c", "a"]).data[0].x, rs.draws(fit, "c"))
    with pytest.raises(TypeError, match="already a summary"):
        rs.plot.forest(rs.precis(fit))


@pytest.mark.parametrize(
    ("marks", "shapes"),
    [
        (["band", "intervals"], [(50, 4), (3, 50), (3,), (50, 3, 7)]),
        (["curves"], [(50, 4), (50, 3, 7)]),
        (["line", "points", "bars"], [(50, 3), (50,)]),
    ],
)
def test_marks_refuse_the_wrong_shape(marks, shapes):
    for mark in marks:
        for shape in shapes:
            with pytest.raises(ValueError, match=r"shape.*rs\.link"):
                getattr(rs.plot, mark)(rs.plot.figure(), [1, 2, 3], np.ones(shape))


def test_a_range_serves_as_positions():
    assert list(rs.plot.points(rs.plot.figure(), range(3), [4, 5, 6]).data[0].x) == [0, 1, 2]


def test_a_forest_takes_rows_with_unequal_numbers_of_draws():
    rows = {"short": np.linspace(0, 2, 4000), "long": np.linspace(0, 6, 10_000)}
    np.testing.assert_allclose(rs.plot.forest(rows).data[0].x, [1, 3], atol=1e-3)
