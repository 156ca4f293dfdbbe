"""The methods by name."""

from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Total
from nwdindex.errors import UsageError
from nwdindex.learn.methods.base import Ledger, Method, Nwd
from nwdindex.learn.methods.profiles import Blend, ClassifierProfiles, Profiles
from nwdindex.learn.methods.vectors import Lsa, VectorMethod
from nwdindex.search.unit import Unit

METHODS: dict[str, type[Method]] = {kind.name: kind for kind in (Nwd, Profiles, Lsa, Blend)}
CLASSIFYING_METHODS = METHODS | {"profile": ClassifierProfiles}


def method_for(
    index: Index,
    method: str | Method,
    unit: str | Unit | None = None,
    n: Total = None,
    ledger: Ledger | None = None,
    *,
    classifying: bool = False,
) -> Method:
    """The method of that name in `index`. One that is ready made is passed through."""
    if isinstance(method, Method):
        if method.index is not index or unit is not None or n is not None:
            raise UsageError("a ready-made method brings its own index, unit and N")
        return method
    if method not in METHODS:
        raise UsageError(f"{method!r} is not a method: choose {', '.join(METHODS)}")
    if n is not None and issubclass(METHODS[method], VectorMethod):
        raise UsageError(f"N belongs to NWD's formula, which the {method} method does not use")
    return (CLASSIFYING_METHODS if classifying else METHODS)[method](index, unit, n, ledger)
