"""Small bitsets side by side in a vector register, so that one instruction works on several puzzles.

`Lanes` is a row of a table of unsigned integers with LANES columns. It has `&`, `|`, `~` and the functions here,
whose bodies say what they do in numpy. Compiled, it is an LLVM vector, which suits any processor.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 16

Lanes: TypeAlias = NDArray[Any]
Table: TypeAlias = NDArray[Any]  # contiguous, of shape (rows, LANES)


def load(table: Table, row: int) -> Lanes:
    return np.array(table[row])


def store(table: Table, row: int, lanes: Lanes) -> None:
    table[row] = lanes


def same(table: Table, bits: int) -> Lanes:
    """These `bits` in every lane, as a row for `table`."""
    return np.full(LANES, bits, table.dtype)


def but_lowest(lanes: Lanes) -> Lanes:
    """Each bitset without its lowest member."""
    return np.array(lanes & (lanes - 1))


def if_empty(lanes: Lanes) -> Lanes:
    """All bits in the lanes that have none, and none in the others."""
    return np.where(lanes, lanes & 0, ~lanes)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        super().__init__(name=f"Lanes({bits})")
        self.bits = bits


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, _vector(lanes.bits))


def _on_lanes(function: Any, typer: Any, operands: int, generate: Callable[..., Any]) -> None:
    type_callable(function)(lambda _: typer)
    lower_builtin(function, *[_LanesType] * operands)(lambda _, builder, __, values: generate(builder, *values))


def _unary(a: Any) -> Any:
    return a if isinstance(a, _LanesType) else None


def _binary(a: Any, b: Any) -> Any:
    return _unary(a) if a == b else None


_on_lanes(operator.and_, _binary, 2, ir.IRBuilder.and_)
_on_lanes(operator.or_, _binary, 2, ir.IRBuilder.or_)
_on_lanes(operator.invert, _unary, 1, ir.IRBuilder.not_)
_on_lanes(but_lowest, _unary, 1, lambda builder, a: builder.and_(a, builder.sub(a, a.type([1] * LANES))))
_on_lanes(if_empty, _unary, 1, lambda builder, a: builder.sext(builder.icmp_unsigned("==", a, a.type(None)), a.type))

type_callable(load)(lambda _: lambda table, row: _LanesType(table.dtype.bitwidth))
type_callable(same)(lambda _: lambda table, bits: _LanesType(table.dtype.bitwidth))
type_callable(store)(lambda _: lambda table, row, lanes: types.none)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = signature.args[0]
    start = context.make_array(table)(context, builder, values[0]).data
    return builder.gep(builder.bitcast(start, _vector(table.dtype.bitwidth).as_pointer()), [values[1]])


@lower_builtin(load, types.Array, types.Integer)  # type: ignore[untyped-decorator]
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=1)


@lower_builtin(store, types.Array, types.Integer, _LanesType)  # type: ignore[untyped-decorator]
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _address(context, builder, signature, values), align=1)
    return context.get_dummy_value()


@lower_builtin(same, types.Array, types.Integer)  # type: ignore[untyped-decorator]
def _same(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table, bits = signature.args
    word, lanes = context.cast(builder, values[1], bits, table.dtype), _vector(table.dtype.bitwidth)(None)
    for lane in range(LANES):
        lanes = builder.insert_element(lanes, word, ir.IntType(32)(lane))
    return lanes
