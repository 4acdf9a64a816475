"""Digests of PyTensor graphs: equal digests mean the same computation."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.op import HasInnerGraph, Op
from pytensor.graph.traversal import toposort
from pytensor.graph.type import Type
from pytensor.scalar.basic import ScalarOp

TRUSTED_LIBRARIES = ("pytensor", "pymc", "rethinking_solutions")


class UnidentifiableError(Exception):
    """The graph holds something, such as a Python function, that could change unseen."""


def identify(inputs: Sequence[Variable], outputs: Sequence[Variable], *extras: Any) -> str | None:
    """Digest a computation and any further settings, or give None if that cannot be done safely."""
    try:
        description = (_describe_graph(inputs, outputs), _describe(extras))
    except UnidentifiableError:
        return None
    return hashlib.sha256(repr(description).encode()).hexdigest()


def _describe_graph(inputs: Sequence[Variable], outputs: Sequence[Variable]) -> list[Any]:
    places: dict[Variable, Any] = {variable: place for place, variable in enumerate(inputs)}
    steps: list[Any] = [repr(variable.type) for variable in inputs]

    def refer(variable: Variable) -> Any:
        if variable in places:
            return places[variable]
        if isinstance(variable, Constant):
            return repr(variable.type), _describe(variable.data)
        raise UnidentifiableError(variable)

    for node in toposort(outputs, blockers=inputs):
        types = [repr(output.type) for output in node.outputs]
        steps.append((_describe(node.op), [refer(variable) for variable in node.inputs], types))
        places |= {output: (len(steps), place) for place, output in enumerate(node.outputs)}
    return [*steps, *map(refer, outputs)]


def _describe(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic() if value.dtype != object:
            return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        case None | bool() | int() | float() | str() | np.dtype() | Type():
            return repr(value)
        case slice():
            return "slice", _describe((value.start, value.stop, value.step))
        case tuple() | list():
            return [_describe(item) for item in value]
        case Mapping():
            return "mapping", _describe(list(value.items()))
        case Op():
            return _describe_op(value)
        case type() if issubclass(value, Exception):
            return value.__qualname__
    if dataclasses.is_dataclass(value):
        return _describe(vars(value))
    raise UnidentifiableError(value)


def _describe_op(op: Any) -> Any:
    kind = type(op)
    trusted = kind.__module__.partition(".")[0] in TRUSTED_LIBRARIES
    if not trusted or getattr(op, "pullback_overrides", None):
        raise UnidentifiableError(op)
    if not (hasattr(op, "__props__") or isinstance(op, HasInnerGraph | ScalarOp)):
        raise UnidentifiableError(op)
    settings = {name: getattr(op, name) for name in getattr(op, "__props__", ())}
    if isinstance(op, HasInnerGraph):
        settings["loop"] = [
            getattr(op, name, None) for name in ("info", "truncate_gradient", "is_while")
        ]
        settings["inner"] = repr(_describe_graph(op.inner_inputs, op.inner_outputs))
    return kind.__module__, kind.__qualname__, _describe(settings)
