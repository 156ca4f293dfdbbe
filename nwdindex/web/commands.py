"""The table of routes. Each is a function of the library whose first parameter is the index."""

import inspect
from collections.abc import Callable
from typing import Any

from nwdindex import api
from nwdindex.analysis.index import Index
from nwdindex.analysis.scope import Operand
from nwdindex.errors import UsageError, option
from nwdindex.learn.classification import classify
from nwdindex.learn.clustering import cluster
from nwdindex.learn.evaluation import evaluate
from nwdindex.learn.matching import match
from nwdindex.learn.pmi_ir import choose, orientation
from nwdindex.web import arguments as kinds
from nwdindex.web import limits, lookups
from nwdindex.web.arguments import Arguments, Form, Kind, selected
from nwdindex.web.completion import complete

Function = Callable[..., Any]


class Command:
    """A function, with those of its parameters that have a kind.

    An `adapter` is called in its place, and does what the command line adds to it. `check` refuses
    what would be too large, before the work. A `slow` command may take seconds.
    """

    def __init__(
        self,
        function: Function,
        adapter: Function | None = None,
        *,
        slow: bool = False,
        scoped: bool = True,
        check: Callable[[Index, Arguments], None] | None = None,
        **own_kinds: Kind,
    ) -> None:
        self._function, self._check, self.slow = adapter or function, check, slow
        _, *signature = inspect.signature(function).parameters.values()
        parameters = [p for p in signature if p.annotation is not Index]
        self._spread = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), None)
        known = kinds.BY_NAME | ({self._spread: kinds.FEW_TERMS} if self._spread else {})
        own = {p.name: known[p.name] for p in parameters if p.name in known} | own_kinds
        required = [p.name for p in parameters if p.default is p.empty and p.name != self._spread]
        self.form = Form(own, required, scoped)

    def ask(self, index: Index, given: Arguments) -> Any:
        index, arguments = self.form.applied(index, given)
        if self._spread:
            terms = arguments.get(self._spread, [])
            arguments[self._spread] = terms if isinstance(terms, list) else [terms]
        if "by" in arguments:
            limits.check_groups(index, arguments)
        if self._check:
            self._check(index, arguments)
        spread = arguments.pop(self._spread) if self._spread else []
        return self._function(index, *spread, **arguments)


def _distance(index: Index, *terms: Operand, **options: Any) -> Any:
    if options.get("measure") != "all":
        return index.distance(*terms, **options)
    if len(terms) != 2 or options.get("by") or options.get("interval"):
        raise UsageError(
            f"{option('measure', 'all')} takes two terms, "
            f"and neither {option('by')} nor {option('interval')}"
        )
    return index.measures(*terms, **{k: options[k] for k in ("unit", "n") if k in options})


def _keywords(index: Index, target_within: str | None = None, **options: Any) -> Any:
    if target_within or "target" in options:
        options["target"] = selected(index, options.get("target"), target_within)
    if "reference" in options:
        options["reference"] = selected(index, options["reference"], None)
    return index.keywords(**options)


COMMANDS = {
    "info": Command(Index.info, scoped=False),
    "verify": Command(lambda index: api.verify(index.path), scoped=False, slow=True),
    "count": Command(Index.counts),
    "distance": Command(Index.distance, _distance),
    "pairs": Command(Index.pairs, check=limits.check_evidence),
    "matrix": Command(Index.matrix, check=limits.check_cells),
    "neighbors": Command(Index.neighbors, slow=True, check=limits.check_evidence),
    "show": Command(Index.show, check=limits.check_context),
    "network": Command(Index.network, slow=True, check=limits.check_network),
    "coherence": Command(Index.coherence, slow=True),
    "terms": Command(Index.terms, check=limits.check_vocabulary),
    "frequency": Command(Index.frequency),
    "concordance": Command(Index.concordance, check=limits.check_lines),
    "collocates": Command(Index.collocates, left=kinds.whole(0), right=kinds.whole(0)),
    "keywords": Command(Index.keywords, _keywords, target_within=Kind(kinds.Text)),
    "phrases": Command(Index.phrases, slow=True),
    "attributes": Command(Index.attributes, slow=True),
    "analogy": Command(Index.analogy, slow=True, questions=kinds.ANALOGIES),
    "cluster": Command(cluster, slow=True, terms=kinds.LEAVES),
    "classify": Command(classify, slow=True),
    "match": Command(
        match,
        lambda index, **options: match(index, index, **options),
        slow=True,
        left=kinds.TERMS,
        right=kinds.TERMS,
    ),
    "choose": Command(choose, slow=True, questions=kinds.SYNONYM_QUESTIONS),
    "orientation": Command(orientation, slow=True),
    "evaluate": Command(evaluate, slow=True),
    # What the page needs besides.
    "overview": Command(lookups.overview),
    "examples": Command(lookups.examples, scoped=False),
    "complete": Command(complete, scoped=False, start=kinds.NAME),
    "suggest": Command(lookups.suggest),
    "values": Command(lookups.values, field=kinds.NAME, start=kinds.NAME),
    "document": Command(lookups.document, number=kinds.whole(0), position=kinds.whole(0)),
}


def is_instant(name: str, arguments: Arguments) -> bool:
    """Whether a question takes less time than handing it to a thread would."""
    terms = arguments.get("terms", ())
    if name != "count" or arguments.keys() - {"terms", "unit"} or len(terms) > 4:
        return False
    return arguments.get("unit", "document") == "document" and all(map(str.isalnum, terms))
