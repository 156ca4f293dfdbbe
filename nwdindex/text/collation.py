"""The order in which people expect a list of words."""

from nwdindex.text.normalizer import Normalizer

_PLAIN = Normalizer(fold_accents=True)


def alphabetical(text: str) -> tuple[str, str]:
    """A key to sort by, with which case and accents only break ties: `âne` is before `zèbre`."""
    return _PLAIN.fold(text), text
