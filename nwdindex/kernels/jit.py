"""The decorators that compile kernels, and their cache on disk.

numba's own cache misses a change in a callee from another file and fails when the package is
read-only. So each module's kernels go to a folder of the user's that is named for the source of
the module and of everything it imports from this package.
"""

import functools
import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core import caching, event
from numba.core.runtime import rtsys
from numba.core.types.misc import unliteral

F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (nwdindex[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_config_lock = threading.Lock()


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Loads compiled code without first importing the whole compiler, and scipy with it."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: F) -> F:
    """Compile, on first use, a function that Python calls. It runs without the GIL."""
    dispatcher = _dispatcher(function)
    folder = _cache_folder(function.__module__)
    if folder is not None:
        with _config_lock:
            users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                dispatcher._cache = _QuickCache(function)
            finally:
                numba.config.CACHE_DIR = users_folder
    return cast(F, dispatcher)


def helper(function: F) -> F:
    """Compile a function that only kernels call. Calling it from Python crashes."""
    return cast(F, _dispatcher(function, no_cpython_wrapper=True))


def inline(function: F) -> F:
    """A `helper` that LLVM must inline, for the body of a hot loop."""
    return cast(F, _dispatcher(function, no_cpython_wrapper=True, forceinline=True))


def _dispatcher(function: Callable[..., Any], **options: bool) -> Any:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    resolve = dispatcher.get_call_template
    # Otherwise every constant argument compiles its own copy of the callee.
    dispatcher.get_call_template = lambda args, kws: resolve(
        tuple(unliteral(arg) for arg in args), kws
    )
    return dispatcher


@functools.cache
def _source(module: str) -> bytes:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_bytes() if path.is_file() else b""


@functools.cache
def _cache_folder(module: str) -> Path | None:
    modules = [module]
    for name in modules:
        for package, names in _IMPORT.findall(_source(name)):
            members = (b"%s.%s" % (package, member) for member in re.findall(rb"\w+", names))
            found = (candidate.decode() for candidate in (package, *members))
            modules += [other for other in found if other not in modules and _source(other)]
    digest = hashlib.sha256(b"".join(map(_source, modules)))
    # Unlike machines of a cluster share a home folder, and numba's cache has no lock.
    target = (numba.__version__, llvm.get_host_cpu_name(), numba.config.BOUNDSCHECK)
    digest.update(repr(target).encode())
    root = os.environ.get("NWDINDEX_CACHE") or platformdirs.user_cache_dir("nwdindex")
    folder = Path(root, f"{module}-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains, once, the pause of a first run."""

    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].__module__.startswith("nwdindex"):
            self.told = True
            logging.getLogger("nwdindex").warning(
                "Compiling kernels for this machine. Later runs reuse them."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
