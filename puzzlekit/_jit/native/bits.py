"""The LLVM instructions for the intrinsics of `_jit.bits`, whose plain twins say what they do."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def population(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(*values)


@intrinsic  # type: ignore[untyped-decorator]
def lowest(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(*values, cgutils.true_bit)
