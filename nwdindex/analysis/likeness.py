"""Terms that are used alike: which they are, and what makes them so."""

from dataclasses import dataclass
from typing import Any

from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import Operand, Scope, check_at_least
from nwdindex.errors import UsageError, option
from nwdindex.kernels.arrays import Flags
from nwdindex.output.formats import Columns

# Two words share a window of ten just if they are within reach in the topic view.
UNITS = {"profile": "window:10", "blend": "passage:200"}


def check_method(method: str, unit: object, measure: str | None, **counting: object) -> None:
    if method not in UNITS:
        raise UsageError(f"{method!r} is not a method for neighbours: choose blend, profile or nwd")
    for name, value in {"measure": None if measure == "nwd" else measure, **counting}.items():
        if value is not None:
            raise UsageError(f"the {method} method does not rank by counts: drop {option(name)}")
    if method == "profile" and unit is not None:
        raise UsageError(f"the profile method reads nine words each way: drop {option('unit')}")


def alike(
    scope: Scope, term: Operand, method: str, top: int, min_count: int | None
) -> list[tuple[str, float]]:
    """The nearest common words by `profile` or `blend` that are in `min_count` units or more."""
    from nwdindex.profiles.similarity import nearest_blends, nearest_profiles
    from nwdindex.profiles.space import Space

    check_at_least("top", top, 0)
    check_at_least("min_count", min_count, 1)

    def common(words: list[str]) -> Flags:
        return scope.searcher.frequencies(words, unit=scope.unit) >= (min_count or 1)

    space, allowed = Space(scope.searcher), common if min_count else None
    if method == "profile":
        return nearest_profiles(space, term, top, allowed)
    return nearest_blends(space, term, top, allowed, scope.unit, scope.n)


@dataclass(frozen=True, kw_only=True, eq=False)
class Attributes(Table):
    """The contexts that two terms share, the weightiest of each view first.

    `x_pmi` and `y_pmi` are a context's weights in the two profiles. Its `share` is its part in
    the view's cosine, of which `cosines` has the whole.
    """

    key = "attributes"

    x: str
    y: str
    f: list[int]
    cosines: dict[str, float]
    views: list[str]
    contexts: list[str]
    x_pmi: list[float]
    y_pmi: list[float]
    shares: list[float]

    def named_columns(self) -> Columns:
        weights = {"x_pmi": self.x_pmi, "y_pmi": self.y_pmi, "share": self.shares}
        return {"view": self.views, "context": self.contexts, **weights}

    def _facts(self) -> dict[str, Any]:
        return {"x": self.x, "y": self.y, "f": self.f, "cosines": self.cosines}


def attributes(scope: Scope, x: Operand, y: Operand, top: int) -> Attributes:
    from nwdindex.profiles.attributes import shared_contexts
    from nwdindex.profiles.space import Space

    check_at_least("top", top, 0)
    views = shared_contexts(Space(scope.searcher), x, y, top)
    rows: list[tuple[Any, ...]] = [(name, *row) for name, (_, own) in views.items() for row in own]
    names, contexts, x_pmi, y_pmi, shares = ([row[at] for row in rows] for at in range(5))
    return Attributes(
        x=str(x),
        y=str(y),
        f=scope.frequencies([x, y]).tolist(),
        cosines={name: cosine for name, (cosine, _) in views.items()},
        views=names,
        contexts=contexts,
        x_pmi=x_pmi,
        y_pmi=y_pmi,
        shares=shares,
        **scope.provenance(),
    )
