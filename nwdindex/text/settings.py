"""The token settings as an index records them, and the check that this installation has them."""

from pathlib import Path

from nwdindex.errors import IndexTooNewError, StorageError
from nwdindex.store.manifest import Settings
from nwdindex.text.characters import UNICODE_VERSION
from nwdindex.text.normalizer import Normalizer, stemmer_version
from nwdindex.text.rules import RULES_VERSION


def settings_of(normalizer: Normalizer) -> Settings:
    return Settings(
        unicode=UNICODE_VERSION,
        token_rules=normalizer.rules,
        keep_case=normalizer.keep_case,
        fold_accents=normalizer.fold_accents,
        stem=normalizer.stem,
        stemmer=stemmer_version() if normalizer.stem else None,
    )


def normalizer_for(index: Path, settings: Settings) -> Normalizer:
    """What turns a query into the index's terms. Other rules would give wrong counts quietly."""
    rules = min(settings["token_rules"], RULES_VERSION)
    normalizer = Normalizer(
        settings["keep_case"], settings["fold_accents"], settings["stem"], rules
    )
    ours = settings_of(normalizer)
    if ours["stemmer"] != settings["stemmer"]:
        theirs = settings["stemmer"]
        raise StorageError(
            f"{index} was stemmed by PyStemmer {theirs}, whose rules differ from those of the "
            f"installed {ours['stemmer']}: run pip install 'PyStemmer=={theirs}.*'"
        )
    if ours != settings:
        raise IndexTooNewError(f"{index} has newer token rules than this release: upgrade nwdindex")
    return normalizer
