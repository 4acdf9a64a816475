"""Runs inside a kernel, between jobs: undoes what one job could leave for the next.

Imports and compiled code stay. The rule for the rest is that the public names of a library, and the
containers and objects under them, go back to what they held when it was imported.
"""

import gc
import logging
import os
import random
import sys
import tempfile
import warnings
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import wrapt

from ... import seeds, settings

# PyMC sets some of PyTensor's options as it is imported, so those are remembered again after it.
LIBRARIES = (
    "arviz", "bambi", "networkx", "numpy", "pandas", "plotly.express", "plotly.io",
    "plotly.io._renderers", "pymc pytensor", "pytensor", "rethinking_solutions",
    "rethinking_solutions.plot", "rethinking_solutions.plot.layout", "scipy", "xarray.core.options",
)  # fmt: skip
DEPTH = 5

_remembered: dict[int, tuple[Any, Any]] = {}
_HOME, _ENVIRONMENT, _FILTERS = os.getcwd(), dict(os.environ), list(warnings.filters)  # noqa: PTH109
_PRINTING, _ERRORS = np.get_printoptions(), np.geterr()


def _state(holder: Any) -> Any:
    """Copy what a module, container or object holds directly."""
    if isinstance(holder, ModuleType):
        return {
            name: value
            for name, value in vars(holder).items()
            if not name.startswith("_") and not isinstance(value, ModuleType)
        }
    if type(holder) in (dict, list):
        return holder.copy()
    # What is hashed by its value, such as a path, does not change.
    hashing: object = type(holder).__hash__
    is_value = hashing not in (None, object.__hash__)
    if is_value or callable(holder) or isinstance(holder, logging.Logger):
        return {}
    state: Any = object.__getstate__(holder) or {}
    return (state[0] or {}) | state[1] if isinstance(state, tuple) else dict(state)


def _remember(holder: Any, depth: int = DEPTH) -> None:
    state = _state(holder)
    if state or type(holder) in (dict, list):
        _remembered[id(holder)] = holder, state
    for value in (state.values() if isinstance(state, dict) else state) if depth else ():
        if not isinstance(value, ModuleType):
            _remember(value, depth - 1)


def _restore(holder: Any, state: Any) -> None:
    if type(holder) is list:
        holder[:] = state
    elif type(holder) is dict:
        for name in holder.keys() - state.keys():
            del holder[name]
        holder.update(state)
    else:
        now = _state(holder)
        # An object's new attributes are values that it worked out when first asked. They stay.
        for name in now.keys() - state.keys() if isinstance(holder, ModuleType) else ():
            delattr(holder, name)
        for name, value in state.items():
            if name not in now or now[name] is not value:
                object.__setattr__(holder, name, value)


def _remember_libraries(names: list[str], _: ModuleType) -> None:
    for name in names:
        _remember(sys.modules[name])


def reset() -> None:
    """Give the next job a new folder, and the settings and seeds that the first one had."""
    for holder, state in list(_remembered.values()):
        _restore(holder, state)
    for name in os.environ.keys() - _ENVIRONMENT.keys():
        del os.environ[name]
    os.environ.update(_ENVIRONMENT)
    os.chdir(tempfile.mkdtemp(dir=_HOME))
    warnings.resetwarnings()
    warnings.filters[:] = _FILTERS  # type: ignore[index]
    np.set_printoptions(**_PRINTING)
    np.seterr(**_ERRORS)
    random.seed(settings.seed_shift())
    np.random.seed(settings.seed_shift())
    seeds.restart()
    # Freezing what survives spares every later job a scan of all that the libraries hold.
    gc.freeze()


def start() -> None:
    """Remember each library, now or once it is imported."""
    _remember(sys.path)
    for names in map(str.split, LIBRARIES):
        wrapt.register_post_import_hook(partial(_remember_libraries, names), names[0])
