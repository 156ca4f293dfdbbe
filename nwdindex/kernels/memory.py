"""Loads, stores and bit instructions on raw addresses.

The structures in a segment are unaligned and lie in a memory map, so kernels reach them by
address. Every value is an int64, which keeps numba from widening mixed signs to floats and from
compiling a copy of each function for read-only arrays. Nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_POISON_ON_ZERO = ir.Constant(ir.IntType(1), 0)


def _instruction(emit: Callable[..., Any], operands: int) -> Any:
    """An intrinsic of one to three int64 operands, whose code `emit` builds."""
    signature = types.int64(*[types.int64] * operands)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    typers = (
        lambda context, a: (signature, generate),
        lambda context, a, b: (signature, generate),
        lambda context, a, b, c: (signature, generate),
    )
    return intrinsic(typers[operands - 1])


def _element(builder: Any, base: Any, index: Any, bits: int) -> Any:
    # An indexed pointer, unlike arithmetic on the address, is something LLVM can vectorise.
    return builder.gep(builder.inttoptr(base, ir.IntType(bits).as_pointer()), [index])


def _loader(bits: int) -> Callable[[int, int], int]:
    def emit(builder: Any, base: Any, index: Any) -> Any:
        return builder.zext(builder.load(_element(builder, base, index, bits), align=1), _WORD)

    return cast(Callable[[int, int], int], _instruction(emit, 2))


def _storer(bits: int) -> Callable[[int, int, int], int]:
    def emit(builder: Any, base: Any, index: Any, value: Any) -> Any:
        narrow = builder.trunc(value, ir.IntType(bits))
        builder.store(narrow, _element(builder, base, index, bits), align=1)
        return value

    return cast(Callable[[int, int, int], int], _instruction(emit, 3))


def _emit_copy(builder: Any, target: Any, source: Any, size: Any) -> Any:
    target, source = (builder.inttoptr(at, cgutils.voidptr_t) for at in (target, source))
    cgutils.raw_memmove(builder, target, source, size, 1)
    return size


def _emit_clear(builder: Any, target: Any, size: Any) -> Any:
    cgutils.memset(builder, builder.inttoptr(target, cgutils.voidptr_t), size, 0)
    return size


def _emit_among_sixteen(builder: Any, base: Any, value: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(16), 16)
    values = builder.load(builder.inttoptr(base, lanes.as_pointer()), align=1)
    single = builder.insert_element(lanes(None), builder.trunc(value, lanes.element), _WORD(0))
    every = builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), 16)(None))
    equal = builder.bitcast(builder.icmp_unsigned("==", values, every), lanes.element)
    return builder.zext(builder.icmp_unsigned("!=", equal, lanes.element(0)), _WORD)


# load(base, index) and store(base, index, value): `index` counts elements of that width.
load8, load16, load32, load64 = map(_loader, (8, 16, 32, 64))
store8, store16, store32, store64 = map(_storer, (8, 16, 32, 64))

copy: Callable[[int, int, int], int] = _instruction(_emit_copy, 3)
clear: Callable[[int, int], int] = _instruction(_emit_clear, 2)
popcount: Callable[[int], int] = _instruction(lambda b, x: b.ctpop(x), 1)
trailing_zeros: Callable[[int], int] = _instruction(lambda b, x: b.cttz(x, _POISON_ON_ZERO), 1)
leading_zeros: Callable[[int], int] = _instruction(lambda b, x: b.ctlz(x, _POISON_ON_ZERO), 1)
byte_swap: Callable[[int], int] = _instruction(lambda b, x: b.bswap(x), 1)
unsigned_shift: Callable[[int, int], int] = _instruction(lambda b, x, by: b.lshr(x, by), 2)
among_sixteen: Callable[[int, int], int] = _instruction(_emit_among_sixteen, 2)
"""1 if a value is among the sixteen u16 at an address: one comparison of vectors on any CPU."""


def _address_of(context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, *arguments).data, _WORD)

    return types.int64(array), generate


def _keep_alive(context: Any, array: Any) -> Any:
    return types.none(array), lambda context, *_: context.get_dummy_value()


address_of: Callable[[Any], int] = intrinsic(_address_of)
"""Where a contiguous array or a bytes object starts."""

keep_alive: Callable[[Any], None] = intrinsic(_keep_alive)
"""numba frees an array after its last mention: put this after the last use of its address."""
