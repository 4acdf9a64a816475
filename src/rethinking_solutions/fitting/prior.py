"""`prior`: draws from a model's prior, in the form of a fit."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from ..results import Fit
from ..seeds import stream
from .assembling import assemble
from .checks import to_pymc
from .engine.compiling import frozen, lean_compilation
from .engine.density import Density, Floats
from .engine.over_draws import OverDraws
from .engine.sampler import Plan
from .mcmc import CHAINS, sample_well

THINNING = 5


def prior(model: Any, seed: int | None = None, *, draws: int = 1000) -> Fit:
    """Draw from a model's prior, in the form of a fit, for `draws`, `link` and `sim` to use.

    A transform that constrains a prior, as `ordered` does, is honoured by sampling with NUTS.
    """
    with lean_compilation():
        inner = to_pymc(model)
        if inner.potentials:
            raise ValueError(
                "A Potential may be a prior or a likelihood, so this model's prior is not known. "
                "Write the model without its data, and give that to rs.fit."
            )
        generator = stream(seed, "prior", inner.str_repr())
        values = pm.draw(inner.free_RVs, draws, random_seed=generator, mode="FAST_COMPILE")
        values = [value[None] if draws == 1 else value for value in values]
        if _obey_transforms(inner, values):
            result = assemble(model, values, 1)
        else:
            result = _sampled(model, Density(inner, likelihood=False), draws, generator)
    kept = {"posterior", "constant_data"} & set(result.children)
    return Fit(children={name: Fit(result[name].to_dataset()) for name in sorted(kept)}).of_model(
        model
    )


def _obey_transforms(model: pm.Model, values: list[Floats]) -> bool:
    """Tell whether every draw survives the trip to the sampler's unconstrained scale and back."""
    inputs = [pt.tensor(dtype="float64", shape=value.shape[1:]) for value in values]
    trips, originals = [], []
    for variable, value in zip(model.free_RVs, values, strict=True):
        if transform := model.rvs_to_transforms[variable]:
            free = transform.forward(variable, *variable.owner.inputs)
            # The switch keeps PyTensor from cancelling the two steps against each other.
            free = pt.switch(pt.isnan(free), np.nan, free)
            trips.append(transform.backward(free, *variable.owner.inputs))
            originals.append(value)
    graphs = frozen(trips, dict(zip(model.free_RVs, inputs, strict=True)))
    returned = OverDraws(inputs, graphs, len(values[0]))(*values) if graphs else []
    return all(np.allclose(*pair, atol=1e-6) for pair in zip(returned, originals, strict=True))


def _sampled(model: Any, density: Density, draws: int, generator: np.random.Generator) -> Fit:
    starts = np.array([density.start({})] * CHAINS)
    length = max(1000, -(-THINNING * draws // CHAINS))
    plan = Plan(int(generator.integers(2**62)), starts, ~density.mask([]), length)
    fit = sample_well(model, density, plan)
    pooled = fit["posterior"].to_dataset().stack(pooled=("chain", "draw"), create_index=False)
    thinned = pooled.isel(pooled=np.linspace(0, pooled.sizes["pooled"] - 1, draws).astype(int))
    renamed = thinned.drop_vars(["chain", "draw"]).rename(pooled="draw").expand_dims(chain=[0])
    fit["posterior"] = Fit(renamed.assign_coords(draw=range(draws)).transpose("chain", "draw", ...))
    return fit
