"""The versions of PubMed's records, so that an update does not replace one by a lower one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from pyroaring import BitMap64

from nwdindex.corpus.model import DELETION


@dataclass(frozen=True)
class Versions:
    raised: Mapping[int, int] = field(default_factory=dict)
    """The version of each PMID that is past its first. Very few are."""
    withdrawn: frozenset[int] = frozenset()
    """The PMIDs that the input just read has deleted, even if a new copy followed."""

    @classmethod
    def of(cls, copies: Iterable[tuple[int, int]]) -> "Versions":
        """From the PMID and version of each copy, in the order read. First versions may lack."""
        raised: dict[int, int] = {}
        withdrawn = set()
        for pmid, version in copies:
            if version == DELETION:
                withdrawn.add(pmid)
                raised.pop(pmid, None)
            elif version > raised.get(pmid, 1):
                raised[pmid] = version
        return cls(raised, frozenset(withdrawn))

    def outranking(self, later: "Versions") -> dict[int, int]:
        """Those of `raised` that nothing in a later input replaces."""
        return {
            pmid: version
            for pmid, version in self.raised.items()
            if version > later.raised.get(pmid, 1) and pmid not in later.withdrawn
        }

    def __add__(self, later: "Versions") -> "Versions":
        return Versions({**later.raised, **self.outranking(later)})

    def without(self, pmids: BitMap64) -> "Versions":
        return Versions({pmid: n for pmid, n in self.raised.items() if pmid not in pmids})
