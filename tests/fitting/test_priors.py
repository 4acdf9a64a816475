import bambi as bmb
import pytest
from support.models import normal, regression, table

import rethinking_solutions as rs

SPREAD = bmb.Prior("Exponential", lam=1)
FULL = {"Intercept": normal(), "x": normal(), "sigma": SPREAD}


@pytest.mark.parametrize("fit", [rs.fit, rs.quap, rs.prior])
def test_an_unknown_argument_is_refused(fit):
    with pytest.raises(ValueError, match=r"'x' takes.*'sigma'.*not \['sd'\]"):
        fit(regression(x=bmb.Prior("Normal", mu=0, sd=5)))


def test_an_unknown_argument_of_a_hyperprior_is_refused():
    with pytest.raises(ValueError, match=r"not \['rate'\]"):
        rs.fit(regression("y ~ (1|group)", group_specific=normal(bmb.Prior("Exponential", rate=1))))


def test_a_prior_for_no_term_is_refused():
    with pytest.raises(ValueError, match="slope"):
        rs.fit(regression(slope=normal()))


@pytest.mark.parametrize("auto_scale", [True, False])
@pytest.mark.parametrize("left_out", list(FULL))
def test_an_automatic_prior_is_refused(left_out, auto_scale):
    priors = {name: prior for name, prior in FULL.items() if name != left_out}
    model = bmb.Model(
        "y ~ x", table(), priors=priors, center_predictors=False, auto_scale=auto_scale
    )
    with pytest.raises(ValueError, match=f"'{left_out}' is left on Bambi's automatic prior"):
        rs.fit(model)


def test_an_automatic_prior_stays_refused_after_set_priors():
    model = bmb.Model("y ~ x", table(), center_predictors=False)
    model.set_priors({"x": normal()})
    with pytest.raises(ValueError, match="automatic prior"):
        rs.fit(model)


def test_centring_is_refused_only_where_it_moves_the_intercept():
    with pytest.raises(ValueError, match="center_predictors=False"):
        rs.fit(bmb.Model("y ~ x", table(), priors=FULL))
    centred = bmb.Model("y ~ x", rs.standardize(table()[["x", "y"]]), priors=FULL)
    assert rs.diagnose(rs.fit(centred)).passed


def test_a_group_mean_that_bambi_would_drop_is_refused():
    with pytest.raises(ValueError, match="drops the mean"):
        rs.fit(regression("y ~ (1|group)", group_specific=normal(SPREAD, mu=3)))
