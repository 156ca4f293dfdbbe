"""A name for a compiled function that changes whenever its machine code would.

numba bakes in every callee and every global that a function mentions, in whichever file they are.
So the name is a hash of all those, by value. Paths, file times and comments have no part in it.
"""

import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash
from numba import types

_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
"""Their versions stand for their contents."""


def identity(*values: object) -> str:
    digest = xxhash.xxh3_128()
    for fact in _facts(values, (), {}):
        digest.update(f"{fact!r}\n".encode())
    return digest.hexdigest()


def _facts(value: Any, names: tuple[str, ...], seen: dict[Any, int]) -> Iterator[object]:
    """`names` are those in the code that mentions `value`: any may be an attribute of it."""
    if isinstance(value, FunctionType | ModuleType | type):
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        yield module, getattr(value, "__qualname__", "")
        key = value if isinstance(value, FunctionType) else (value, names)
        if key in seen:
            yield seen[key]
        elif module.partition(".")[0] not in _LIBRARIES:
            seen[key] = len(seen)
            if isinstance(value, FunctionType):
                names = _names_in(value.__code__)
            yield from _facts(_contents(value, names), names, seen)
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", ())
        for item in value:
            yield from _facts(item, names, seen)
    elif isinstance(value, dict):
        yield from _facts(list(value.items()), names, seen)
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, xxhash.xxh3_128_digest(value.tobytes())
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
        yield from _facts(value.co_consts, names, seen)
    elif isinstance(value, types.BaseTuple):
        yield value.name
        yield from _facts((getattr(value, "instance_class", None), value.types), names, seen)
    elif isinstance(value, property):  # Its repr has an address, which differs in each process.
        yield from _facts(value.fget, names, seen)
    elif hasattr(value, "__wrapped__"):  # a kernel, a helper or an intrinsic
        yield from _facts((value.__wrapped__, getattr(value, "targetoptions", {})), names, seen)
    else:
        yield value


def _contents(value: Any, names: tuple[str, ...]) -> list[object]:
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        own, scope = [value.__code__, value.__defaults__, cells], value.__globals__
    else:
        own, scope = (
            [getattr(value, name, ()) for name in ("_fields", "_field_defaults")],
            vars(value),
        )
    return [*own, {name: scope[name] for name in names if name in scope}]


def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = (_names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return sum(inner, code.co_names)
