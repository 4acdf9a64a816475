"""Turning graphs into functions, compiling each structure only once."""

import gc
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.compile import SharedVariable, get_mode
from pytensor.compile.builders import SymbolicOp
from pytensor.graph import clone_replace, node_rewriter, rewrite_graph
from pytensor.graph.basic import Variable
from pytensor.graph.op import HasInnerGraph
from pytensor.graph.rewriting.basic import in2out
from pytensor.graph.traversal import ancestors, toposort
from pytensor.scalar.math import Softplus
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.shape import SpecifyShape

from .identity import identify

Function = Callable[..., Sequence[NDArray[Any]]]
Derivation = Callable[[list[Variable], list[Variable]], tuple[list[Variable], list[Variable]]]

# Left in the graph, since PyTensor's rewrites look for them, as in x ** 2 or log(1 + x).
ALGEBRAIC_CONSTANTS = (0, 0.5, 1, 2, np.log(np.sqrt(2 * np.pi)), np.inf)
OUT_OF_BOUNDS_IS_IMPOSSIBLE = "local_check_parameter_to_ninf_switch"

JUST_BEFORE_FUSION = 48

_compiled: dict[str, Function] = {}


@contextmanager
def lean_compilation() -> Iterator[None]:
    """Spare the compilers two costs: collecting garbage, and building C for graphs run once."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        with pytensor.config.change_flags(cxx=""), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Loop fusion failed")
            yield
    finally:
        if was_on:
            gc.enable()


def frozen(outputs: Sequence[Variable], replace: dict[Variable, Variable]) -> list[Variable]:
    """Copy a graph along with its data, so that later changes to the data cannot reach it."""
    copies = {}
    for variable in ancestors(outputs, blockers=list(replace)):
        if isinstance(variable, SharedVariable) and isinstance(variable.type, pt.TensorType):
            copies[variable] = pt.constant(variable.get_value().copy(), dtype=variable.dtype)
        elif isinstance(variable, pt.TensorConstant) and variable.data.size > 1:
            copies[variable] = pt.TensorConstant(variable.type, variable.data.copy())
    return list(clone_replace(list(outputs), copies | replace))


def reshaped(output: Variable, replace: dict[Variable, Variable]) -> Variable:
    """Make a graph anew on inputs of other shapes, without its assertions of the old ones."""
    made = dict(replace)
    for node in toposort([output], blockers=list(replace)):
        if any(one in made for one in node.inputs):
            inputs = [made.get(one, one) for one in node.inputs]
            if isinstance(node.op, SpecifyShape):
                results = inputs[:1]
            elif isinstance(node.op, SymbolicOp):  # Only a call fits it to the new shapes.
                results = node.op(*inputs, return_list=True)
            else:
                results = node.op.make_node(*inputs).outputs
            made |= dict(zip(node.outputs, results, strict=True)) | replace
    return made.get(output, output)


def simplified(outputs: Sequence[Variable]) -> list[Variable]:
    """Work out all that depends on data alone, and swap in numerically stable forms."""
    rewrites = [OUT_OF_BOUNDS_IS_IMPOSSIBLE, "canonicalize", "stabilize"]
    return list(rewrite_graph(list(outputs), include=rewrites, clone=True))


def interpreted(inputs: Sequence[Variable], outputs: Sequence[Variable]) -> Function:
    """Make a function that runs on NumPy: ready at once, but slow per call."""
    mode = get_mode("FAST_COMPILE").including(OUT_OF_BOUNDS_IS_IMPOSSIBLE)
    mode = mode.register(
        (in2out(node_rewriter([Elemwise])(_softplus_on_numpy)), JUST_BEFORE_FUSION)
    )
    function = pytensor.function(list(inputs), list(outputs), mode=mode, on_unused_input="ignore")
    return np.errstate(all="ignore")(function)  # type: ignore[no-any-return]


def _softplus_on_numpy(fgraph: Any, node: Any) -> Any:
    # PyTensor's own softplus loops in Python, and every logistic likelihood has one.
    if isinstance(node.op.scalar_op, Softplus) and node.inputs[0].dtype == "float64":
        return [pt.maximum(node.inputs[0], 0) + pt.log1p(pt.exp(-abs(node.inputs[0])))]
    return None


def compiled(
    inputs: Sequence[Variable],
    outputs: Sequence[Variable],
    derive: Derivation = lambda inputs, outputs: (inputs, outputs),
) -> tuple[Function, list[Any]]:
    """Compile simplified outputs, or what `derive` makes of them, to machine code.

    Data and prior constants become trailing arguments, whose values come back with the function.
    That lets models of one structure share it.
    """
    slots, values, lifted = _lift_constants(list(outputs))
    key = identify([*inputs, *slots], lifted, derive.__qualname__)
    if key is not None and key in _compiled:
        return _compiled[key], values
    inputs, outputs = derive(list(inputs), lifted)
    arguments = [*inputs, *slots]
    function = pytensor.function(arguments, outputs, mode="NUMBA", on_unused_input="ignore")
    machine_code = function.vm.jit_fn
    machine_code.targetoptions["nogil"] = True
    if key is not None:
        _compiled[key] = machine_code
    return machine_code, values


def _is_data(variable: Variable) -> bool:
    if not isinstance(variable, pt.TensorConstant):
        return False
    if variable.data.size != 1:
        return bool(variable.data.size)
    return variable.dtype == "float64" and abs(variable.data.item()) not in ALGEBRAIC_CONSTANTS


def _lift_constants(outputs: list[Variable]) -> tuple[list[Variable], list[Any], list[Variable]]:
    # An op with an inner graph is tied to the shapes that it was made for.
    keep_shapes = any(isinstance(node.op, HasInnerGraph) for node in toposort(outputs))
    slots, values, replace = [], [], {}
    for constant in filter(_is_data, ancestors(outputs)):
        if constant.data.size == 1:
            slot = pytensor.scalar.float64()
            replace[constant] = pt.tensor_from_scalar(slot).dimshuffle(["x"] * constant.ndim)
            values.append(constant.data.item())
        else:
            shape = [size if size == 1 or keep_shapes else None for size in constant.data.shape]
            slot = replace[constant] = pt.tensor(dtype=constant.dtype, shape=shape)
            values.append(np.array(constant.data, order="C"))
        slots.append(slot)
    return slots, values, list(clone_replace(outputs, replace, rebuild_strict=False))
