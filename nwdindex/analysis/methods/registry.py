"""The methods by name, and the one that each job takes by default."""

from collections.abc import Iterable
from dataclasses import dataclass

from nwdindex.analysis.base import IndexBase, searcher_of
from nwdindex.analysis.methods.base import Ledger, Method, Nwd
from nwdindex.analysis.methods.profiles import (
    Blend,
    ClassifierProfiles,
    Context,
    Profiles,
    TreeProfiles,
)
from nwdindex.analysis.methods.units import Lsa
from nwdindex.analysis.scope import Operand, Total
from nwdindex.errors import UsageError
from nwdindex.search.unit import Unit

METHODS: dict[str, type[Method]] = {k.name: k for k in (Nwd, Profiles, Context, Lsa, Blend)}


@dataclass(frozen=True)
class Job:
    default: str
    profiles: type[Method] = Profiles


COMPARING = Job("blend")
CLUSTERING = Job("profile", TreeProfiles)
CLASSIFYING = Job("profile", ClassifierProfiles)
MATCHING = Job("context")


def method_for(
    index: IndexBase,
    method: str | Method | None,
    unit: str | Unit | None = None,
    n: Total = None,
    ledger: Ledger | None = None,
    *,
    job: Job = COMPARING,
    terms: Iterable[Operand] = (),
) -> Method:
    """The method of that name in `index`. One that is ready made is passed through.

    Without a name it is the job's best, or NWD if a unit or N says how to count, or if one of
    the `terms` to come has no context, as a tag has none.
    """
    if isinstance(method, Method):
        if method.index is not index or unit is not None or n is not None:
            raise UsageError("a ready-made method brings its own index, unit and N")
        return method
    if method is None:
        placed = all(map(searcher_of(index).placed_parts, terms))
        method = job.default if placed and unit is None and n is None else Nwd.name
    if method not in METHODS:
        raise UsageError(f"{method!r} is not a method: choose {', '.join(METHODS)}")
    kind = METHODS[method]
    if n is not None and kind not in (Nwd, Blend):
        raise UsageError(f"N belongs to NWD's formula, which the {method} method does not use")
    return (job.profiles if kind is Profiles else kind)(index, unit, n, ledger)
