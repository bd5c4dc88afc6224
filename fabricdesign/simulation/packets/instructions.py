"""Two processor instructions that the kernel needs, and that numba has no name for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def _lowest_set_bit(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(word), generate


def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        # For reading, into every level of the cache, as data.
        options = [ir.Constant(cgutils.int32_t, value) for value in (0, 3, 1)]
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, *(option.type for option in options)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type), [pointer, *options])

    return types.void(address), generate


lowest_set_bit = cast(Callable[[int], int], cast(Any, intrinsic)(_lowest_set_bit))
"""Gives the position of the lowest bit that is set in a 64-bit word, which must not be 0."""
prefetch = cast(Callable[[int], None], cast(Any, intrinsic)(_prefetch))
"""Starts to fetch the memory at an address, which need not be valid."""
