"""The decorators that compile kernels, and their cache on disk.

numba's own cache misses a change in a callee from another file, trusts damaged files, and can mix
up the entries of two processes that compile at once. Ours has a file for each kernel and signature,
named for all that the machine code depends on, and led by a checksum.

That takes some of numba's internals, which is why pyproject.toml caps its version.
"""

import contextlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
import xxhash
from numba.core import serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime import rtsys

from nwdindex.kernels.identity import identity

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_CHECKSUM_BYTES = 16


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A helper's code, left as it is until a kernel links it in.

    numba would optimise and assemble every helper with all that it calls, and so do the innermost
    ones many times over. That doubled the time to compile.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        whole: Any = self._final_module  # type: ignore[has-type]
        self._final_module = whole.clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()  # which now sets up its variables alone
        self._final_module = whole


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_HELPER = {"no_cpython_wrapper": True, "pipeline_class": _HelperCompiler}


def kernel(function: F) -> F:
    """Compile, on first use, a function that Python calls. It runs without the GIL."""
    dispatcher = _dispatcher(function)
    dispatcher._cache = _Cache(dispatcher)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function that only kernels call. Calling it from Python crashes."""
    return cast(F, _dispatcher(function, **_HELPER))


def inline(function: F) -> F:
    """A `helper` that LLVM must inline, for the body of a hot loop."""
    return cast(F, _dispatcher(function, **_HELPER, forceinline=True))


def _dispatcher(function: Callable[..., Any], **options: object) -> Any:
    if function.__closure__:
        # The linker would take two functions from one factory for the same.
        function.__qualname__ += identity([cell.cell_contents for cell in function.__closure__])
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    resolve = dispatcher.get_call_template
    # Otherwise every constant argument compiles its own copy of the callee.
    dispatcher.get_call_template = lambda args, kws: resolve(
        tuple(map(numba.types.unliteral, args)), kws
    )
    return dispatcher


def cache_folder() -> Path:
    return Path(os.environ.get("NWDINDEX_CACHE") or platformdirs.user_cache_dir("nwdindex"))


class _Cache:
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    _announced = False

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    @property
    def cache_path(self) -> Path:
        return cache_folder() / "kernels"

    def _path(self, signature: Any) -> Path:
        versions = (sys.version_info[:2], numba.__version__, np.__version__)
        processor = self._dispatcher.targetctx.codegen().magic_tuple()
        name = identity(self._dispatcher, signature, versions, processor, numba.config.BOUNDSCHECK)
        return self.cache_path / f"{self._dispatcher.__name__.strip('<>')}-{name}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(OSError):
            content = self._path(signature).read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_128_digest(code):
                # All that loading needs. `context.refresh` would import the compiler, and scipy.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(code))
        if not _Cache._announced:
            _Cache._announced = True
            logging.getLogger("nwdindex").warning(
                "Compiling kernels for this machine. Later runs reuse them."
            )
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold only in this process
            return
        code = serialize.dumps(compiled._reduce())
        path = self._path(signature)
        partial = path.with_suffix(f".{os.urandom(8).hex()}")
        with contextlib.suppress(OSError):  # without a cache, the next process compiles again
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(xxhash.xxh3_128_digest(code) + code)
            partial.replace(path)
