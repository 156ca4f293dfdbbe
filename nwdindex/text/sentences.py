"""The words that decide whether a full stop ends a sentence.

A scanner enters them in its table first, so that a token's number tells which list it is in.
"""

_NEVER_LAST = """
    adm approx brig capt cf cmdr col cpl dr dra fr ft gen gov hon lt maj messrs mlle mme mr mrs ms
    mt pres prof pvt rep rev sen sgt sr sra srta st ste viz vs bzw hr vgl"""
_BEFORE_A_NUMBER = """
    art ca ch chap ed eq est fig figs fl no nos nr op pp sec vol vols
    jan feb mar apr jun jul aug sep sept oct nov dec"""
_OPENERS = """
    After Although As At But During For He Her His However If In It Its On She That The Their
    There These They This We When While"""


def _spellings(words: str) -> list[str]:
    return [form for word in words.split() for form in (word, word.title(), word.upper())]


# Capitals alone would be acronyms that do end sentences: MS, DR, FT.
NEVER_LAST = [word for word in _spellings(_NEVER_LAST) if not word.isupper()]
BEFORE_A_NUMBER = _spellings(_BEFORE_A_NUMBER)
OPENERS = _OPENERS.split()
"""Words that start a sentence even after an initial, as in "vitamin C. The"."""

WORDS = NEVER_LAST + BEFORE_A_NUMBER + OPENERS

# Token 0 is the gap.
LAST_NEVER_LAST = len(NEVER_LAST)
LAST_BEFORE_A_NUMBER = LAST_NEVER_LAST + len(BEFORE_A_NUMBER)
LAST_OPENER = len(WORDS)
