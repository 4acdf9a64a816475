"""What the sampler's speed assumes of other libraries. docs/design.md lists every reliance."""

import threading

import numba
import numpy as np
import pytensor.tensor as pt

from rethinking_solutions.fitting.engine import compiling, sampler


def test_pytensor_hands_over_a_numba_function_that_can_still_drop_the_lock():
    x = pt.dvector()
    function, constants = compiling.compiled([x], [pt.arctan(x).sum()])
    assert isinstance(function, numba.core.dispatcher.Dispatcher) and not function.signatures
    assert function(np.ones(4), *constants)[0] == np.pi
    assert function.targetoptions["nogil"]


def test_nutpie_calls_from_one_thread_whose_state_lasts_and_gives_back_every_draw():
    state, calls, kept = threading.local(), [], []

    def evaluate(point):
        state.count = getattr(state, "count", 0) + 1
        calls.append(state.count)
        return -0.5 * point @ point, -point

    plan = sampler.Plan(1, np.ones((1, 2)), np.ones(2, bool), draws=500, tune=100)
    chain = sampler._launch(evaluate, np.ones(2), plan, 1, lambda: kept.append(1))
    arrays = sampler._unpack(chain.wait(), plan.draws)
    assert max(calls) == len(calls) and len(kept) == 600
    assert arrays["points"].shape == (500, 2) and 0.7 < arrays["points"].std() < 1.3
