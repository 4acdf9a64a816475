import copy
import pickle

import arviz as az
import numpy as np
import pytest
from support.models import regression, table

import rethinking_solutions as rs

NEW = {"x": [0.0, 2.0], "group": ["a", "c"]}


@pytest.fixture(scope="module", params=[rs.fit, rs.quap])
def fit(request):
    return request.param(regression("y ~ x + group", table().set_axis(list("abcdefgh") * 5)))


def test_arviz_can_use_a_fit(fit):
    assert {"Intercept", "x", "group[c]", "sigma"} <= set(az.summary(fit, kind="stats").index)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda fit: fit.copy(deep=True)])
def test_a_copy_is_the_same_fit(fit, duplicate):
    twin = duplicate(fit)
    assert twin.model is fit.model and rs.waic(twin).deviance == rs.waic(fit).deviance
    np.testing.assert_array_equal(rs.link(twin, NEW), rs.link(fit, NEW))


def test_a_thinned_fit_predicts_from_the_draws_that_are_left(fit):
    thinned = fit.isel(draw=slice(None, None, 4))
    np.testing.assert_allclose(rs.link(thinned, NEW), rs.link(fit, NEW)[::4])
    by_arviz = az.thin(fit, factor=4)
    np.testing.assert_allclose(rs.link(by_arviz, NEW, model=fit.model), rs.link(thinned, NEW))
    assert rs.waic(thinned).deviance == pytest.approx(rs.waic(fit).deviance, abs=2)


@pytest.mark.parametrize("form", ["pickle", "netcdf"])
def test_a_saved_fit_scores_alone_and_predicts_given_its_model(fit, form, tmp_path):
    if form == "pickle":
        saved = pickle.loads(pickle.dumps(fit))
    else:
        fit.to_netcdf(tmp_path / "fit.nc")
        saved = az.from_netcdf(tmp_path / "fit.nc")
    assert rs.waic(saved).pointwise.equals(rs.waic(fit).pointwise)
    with pytest.raises(TypeError, match=r"rs\.link\(fit, data, model=model\)"):
        rs.link(saved, NEW)
    np.testing.assert_array_equal(rs.link(saved, NEW, model=fit.model), rs.link(fit, NEW))
