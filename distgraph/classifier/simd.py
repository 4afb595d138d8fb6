"""Vectors of sixteen floats for numba kernels.

Alignment carries a running maximum along each row, which no compiler vectorises unaided. These
are LLVM's portable vectors: it splits them to fit whatever registers the processor has. Nothing
here checks bounds, so arrays have items of four bytes, and are contiguous and padded to whole
vectors.

Kernels cache this code with their own. After an edit here, touch the modules that import it.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, overload, register_model

from distgraph.jit import kernel

LANES = 16
#: Rows are padded to a multiple of this, which `multiply` takes at a time.
BLOCK = 2 * LANES
#: Options for a kernel that only kernels call, which spare the compiler its Python wrappers.
INNER = {"no_cpython_wrapper": True}

#: With fewer or narrower registers, the sums of a whole block would spill to memory.
_ROOMY = "+avx512f" in (os.environ.get("NUMBA_CPU_FEATURES") or get_host_cpu_features())

# Its stubs take the typing context for an argument of each call.
intrinsic: Any = extending.intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


class _VectorType(types.Type):
    pass


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_vector = _VectorType("float32x16")


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _INDICES(lanes))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _spread(builder: Any, number: Any) -> Any:
    blank = ir.VectorType(number.type, LANES)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, number, ir.IntType(32)(0)), [0] * LANES)


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _vector:
        return value
    return _spread(builder, context.cast(builder, value, kind, types.float32))


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = [context.cast(builder, values[k], kinds[k], types.intp) for k in (1, 2)]
    item = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(item, _FLOATS.as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args, values)
        return builder.load(address, align=4, typ=_FLOATS)

    return _vector(matrix, row, column), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + LANES] = vector`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature.args, values), align=4)

    return types.void(matrix, row, column, vector), emit


def _unary(operation: Callable[[Any, Any], Any], result: Any = _vector) -> Any:
    @intrinsic
    def apply(_: Any, operand: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return operation(builder, _widen(context, builder, values[0], signature.args[0]))

        return result(operand), emit

    return apply


def _binary(operation: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = zip(values, signature.args, strict=True)
            return operation(builder, *(_widen(context, builder, *each) for each in operands))

        return _vector(left, right), emit

    return apply


def _define_operator(symbol: Any, instruction: str) -> None:
    apply = _binary(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))

    @overload(symbol, strict=False)
    def _(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _vector in (left, right) else None


def _scan(builder: Any, vector: Any) -> Any:
    # Each half of a block hears the end of the one before it, so few lanes cross registers.
    for half in (1, 2, 4, 8):
        ends = [lane - lane % half - 1 if lane & half else lane for lane in range(LANES)]
        vector = _larger(builder, vector, _shuffle(builder, vector, ends))
    return vector


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def fold(builder: Any, vector: Any) -> Any:
        for step in (8, 4, 2, 1):
            partners = _shuffle(builder, vector, [lane ^ step for lane in range(LANES)])
            vector = combine(builder, vector, partners)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _unary(fold, types.float32)


def _root(builder: Any, vector: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32")
    return builder.call(function, [vector])


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")

#: A number in every lane.
splat = _unary(lambda builder, vector: vector)
#: A number plus 0, 1, 2 and so on.
count_from = _unary(lambda builder, vector: builder.fadd(vector, _FLOATS(list(range(LANES)))))
#: The last lane in every lane.
last = _unary(lambda builder, vector: _shuffle(builder, vector, [LANES - 1] * LANES))
#: In each lane, the maximum of the lanes up to it.
running_maximum = _unary(_scan)
sqrt = _unary(_root)
maximum = _binary(_larger)
#: The maximum and the sum of the lanes, as numbers.
largest = _reduction(_larger)
total = _reduction(lambda builder, left, right: builder.fadd(left, right))


@kernel(**INNER)
def empty(rows: int, columns: int) -> np.ndarray:
    """A matrix that starts on a cache line, so that no vector of it lies across two."""
    room = np.empty(rows * columns + LANES, np.float32)
    start = -np.int64(room.ctypes.data // room.itemsize) % LANES
    return room[start : start + rows * columns].reshape(rows, columns)


@intrinsic
def _add_product(_: Any, sums: Any, vector: Any, factor: Any) -> Any:
    """`sums + vector * factor`. If `factor` is an int32, every lane's bits are taken as integers.

    The factors are then pairs of int16. x86 does both products and their sum in one instruction.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if factor == types.float32:
            product = builder.fmul(values[1], _spread(builder, values[2]), flags=["contract"])
            return builder.fadd(values[0], product, flags=["contract"])
        halves, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        factors = values[1], _spread(builder, values[2])
        products = builder.mul(*(builder.sext(builder.bitcast(f, halves), wide) for f in factors))
        pairs = (_shuffle(builder, products, list(range(k, 2 * LANES, 2))) for k in (0, 1))
        added = builder.add(builder.bitcast(values[0], _INDICES), builder.add(*pairs))
        return builder.bitcast(added, _FLOATS)

    return _vector(sums, vector, factor), emit


@intrinsic
def _as_floats(_: Any, sums: Any, factors: Any) -> Any:
    """The sums that `_add_product` made of the items of a matrix."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if factors.dtype == types.float32:
            return values[0]
        return builder.sitofp(builder.bitcast(values[0], _INDICES), _FLOATS)

    return _vector(sums, factors), emit


@kernel(**INNER)
def multiply(left: np.ndarray, rows: int, right: np.ndarray, scale: float, out: np.ndarray) -> None:
    """`out[:rows] = scale * left[:rows] @ right`, for float32, or for int32 that hold two int16."""
    for i0 in range(0, rows, 4):
        i1, i2, i3 = min(i0 + 1, rows - 1), min(i0 + 2, rows - 1), min(i0 + 3, rows - 1)
        for j in range(0, right.shape[1], BLOCK if _ROOMY else LANES):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0)
            for k in range(len(right)):
                a, b = load(right, k, j), load(right, k, j + LANES * _ROOMY)
                a0, b0 = _add_product(a0, a, left[i0, k]), _add_product(b0, b, left[i0, k])
                a1, b1 = _add_product(a1, a, left[i1, k]), _add_product(b1, b, left[i1, k])
                a2, b2 = _add_product(a2, a, left[i2, k]), _add_product(b2, b, left[i2, k])
                a3, b3 = _add_product(a3, a, left[i3, k]), _add_product(b3, b, left[i3, k])
            for i, first, second in ((i0, a0, b0), (i1, a1, b1), (i2, a2, b2), (i3, a3, b3)):
                store(out, i, j, _as_floats(first, left) * scale)
                if _ROOMY:
                    store(out, i, j + LANES, _as_floats(second, left) * scale)
