"""Exact co-occurrence counts and the Normalized Web Distance from a local corpus."""

from importlib import import_module
from typing import TYPE_CHECKING

from nwdindex.version import __version__ as __version__

if TYPE_CHECKING:
    from nwdindex.analysis.index import Index as Index
    from nwdindex.api import add as add
    from nwdindex.api import build as build
    from nwdindex.api import extract as extract
    from nwdindex.api import merge as merge
    from nwdindex.api import open as open
    from nwdindex.api import verify as verify
    from nwdindex.corpus.model import Document as Document
    from nwdindex.distance.measures import measure_from_counts as measure_from_counts
    from nwdindex.distance.nwd import nwd_from_counts as nwd_from_counts
    from nwdindex.dumps.mirror import fetch as fetch
    from nwdindex.errors import DamagedIndexError as DamagedIndexError
    from nwdindex.errors import IndexLockedError as IndexLockedError
    from nwdindex.errors import IndexTooNewError as IndexTooNewError
    from nwdindex.errors import InputError as InputError
    from nwdindex.errors import LimitError as LimitError
    from nwdindex.errors import MissingExtraError as MissingExtraError
    from nwdindex.errors import NwdIndexError as NwdIndexError
    from nwdindex.errors import QueryError as QueryError
    from nwdindex.errors import StorageError as StorageError
    from nwdindex.errors import UsageError as UsageError
    from nwdindex.experiments.runner import check_experiment as check_experiment
    from nwdindex.experiments.runner import run_experiment as run_experiment
    from nwdindex.learn.classification import classify as classify
    from nwdindex.learn.clustering import cluster as cluster
    from nwdindex.learn.evaluation import evaluate as evaluate
    from nwdindex.learn.matching import match as match
    from nwdindex.learn.methods.profiles import Profiles as Profiles
    from nwdindex.learn.methods.vectors import Lsa as Lsa
    from nwdindex.learn.ncd import ncd as ncd
    from nwdindex.learn.pmi_ir import choose as choose
    from nwdindex.learn.pmi_ir import orientation as orientation
    from nwdindex.learn.transformer import TermVectorizer as TermVectorizer
    from nwdindex.learn.trees.tree import Tree as Tree
    from nwdindex.learn.trees.tree import quartet_tree as quartet_tree
    from nwdindex.learn.trial import wordnet_trial as wordnet_trial
    from nwdindex.search.expression import And as And
    from nwdindex.search.expression import Expression as Expression
    from nwdindex.search.expression import Near as Near
    from nwdindex.search.expression import Not as Not
    from nwdindex.search.expression import Or as Or
    from nwdindex.search.expression import Prefix as Prefix
    from nwdindex.search.expression import Term as Term
    from nwdindex.search.fields import Between as Between
    from nwdindex.search.parser import parse_query as parse_query
    from nwdindex.search.unit import Unit as Unit

# Each name is imported on first use, so that a one-off count never pays for numba.
# A name added here is also added above, for type checkers.
_EXPORTS = {
    "api": "add build extract merge open verify",
    "dumps.mirror": "fetch",
    "corpus.model": "Document",
    "distance.measures": "measure_from_counts",
    "distance.nwd": "nwd_from_counts",
    "errors": "DamagedIndexError IndexLockedError IndexTooNewError InputError LimitError "
    "MissingExtraError NwdIndexError QueryError StorageError UsageError",
    "experiments.runner": "check_experiment run_experiment",
    "analysis.index": "Index",
    "learn.classification": "classify",
    "learn.clustering": "cluster",
    "learn.ncd": "ncd",
    "learn.evaluation": "evaluate",
    "learn.matching": "match",
    "learn.pmi_ir": "choose orientation",
    "learn.methods.profiles": "Profiles",
    "learn.transformer": "TermVectorizer",
    "learn.trees.tree": "Tree quartet_tree",
    "learn.trial": "wordnet_trial",
    "learn.methods.vectors": "Lsa",
    "search.expression": "And Expression Near Not Or Prefix Term",
    "search.fields": "Between",
    "search.parser": "parse_query",
    "search.unit": "Unit",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:  # Hidden, or a type checker would accept any misspelt name.
    __all__ = sorted(_HOMES.keys() - {"open"})  # `import *` must not shadow the built-in.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'nwdindex' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"nwdindex.{_HOMES[name]}"), name)
        return value

    def __dir__():
        return sorted({*globals(), *_HOMES})
