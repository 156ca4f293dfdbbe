"""The `-{ }-` markup of wikis that convert between scripts, such as the Chinese and Serbian."""

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext.names import VARIANT, look_up
from nwdindex.wikitext.spans import at, copy, find, skip, trim

CONVERTING_LANGUAGES = frozenset(
    {"ban", "crh", "gan", "iu", "kk", "ku", "sh", "shi", "sr", "tg", "tly", "uz", "wuu", "zh"}
)

_CODE, _SILENT, _RAW = range(1, 4)
_CODES = (
    "zh zh-hans zh-hant zh-cn zh-tw zh-hk zh-mo zh-sg zh-my sr sr-ec sr-el sr-cyrl sr-latn"
    " sh-cyrl sh-latn gan gan-hans gan-hant wuu-hans wuu-hant kk-cyrl kk-latn kk-arab uz-cyrl"
    " uz-latn ku-arab ku-latn tg-cyrl tg-latn crh-cyrl crh-latn"
)
VARIANT_VALUES = {
    **{f"{code}{colon}*": _CODE for code in _CODES.split() for colon in (":", " :")},
    **dict.fromkeys("HTDN-", _SILENT),
    "R": _RAW,
}


@helper
def _after_code(names: I64s, text: Bytes, start: int, end: int) -> int:
    """Where the `code:` or `word=>code:` at `start` ends, or 0."""
    end = find(text, start, end, a.SEMICOLON)
    arrow = find(text, start, end, a.EQUALS)
    if arrow + 1 < end and at(text, arrow + 1) == a.GREATER:
        start = arrow + 2
    kind, stop = look_up(names, VARIANT, text, skip(text, start, end, a.WHITE), end)
    return stop if kind == _CODE else 0


@helper
def rewrite_variants(names: I64s, text: Bytes, start: int, end: int) -> int:
    """Rewrite `-{flag|code:text;code:text` at `start` to its first text. Returns the new end."""
    first = start + 2
    flag = 0
    pipe = find(text, first, end, a.PIPE)
    if pipe < end:
        flag = look_up(names, VARIANT, text, skip(text, first, pipe, a.WHITE), pipe)[0]
        first = pipe + 1
    if flag == _SILENT:
        return start
    place = _after_code(names, text, first, end)
    if place and flag != _RAW:
        first = place
        # An entity has a semicolon too: only one before the next code, or the last, ends the text.
        while place < end:
            place = find(text, place, end, a.SEMICOLON)
            following = skip(text, place + 1, end, a.WHITE)
            if following >= end or _after_code(names, text, following, end):
                break
            place = following
        first, end = trim(text, first, place)
    return copy(text, first, end, a.HIDE_NOTHING, text, start)
