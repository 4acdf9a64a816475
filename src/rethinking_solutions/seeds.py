"""Random streams that are independent between calls, and the same each time a script runs."""

import hashlib
import operator
from collections import Counter

import numpy as np

from .settings import seed_shift

_turns: Counter[int] = Counter()


def rng(seed: int | None = None) -> np.random.Generator:
    """Make a NumPy generator that repeats when the script does, and follows the seed shift.

    With no seed, each call gives a new, independent stream. With one, it gives that seed's stream.
    """
    return stream(None, "rng") if seed is None else np.random.default_rng([seed, seed_shift()])


def stream(seed: int | None, *purpose: object) -> np.random.Generator:
    """Give the generator for one call, whose `purpose` names it and digests its input.

    Calls with one purpose take turns, unless they give a seed. So other calls never move this
    one's draws, and a model that is fitted on two pages is sampled once.
    """
    digest = int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest())
    if seed is None:
        _turns[digest] += 1
    turn = (0, _turns[digest]) if seed is None else (1, operator.index(seed))
    return np.random.default_rng([digest, seed_shift(), *turn])


def restart() -> None:
    """Forget the calls made so far, as a new process would."""
    _turns.clear()
