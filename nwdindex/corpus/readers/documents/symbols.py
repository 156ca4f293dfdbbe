"""Fonts that draw other signs in the places of ASCII, as word processors still use them."""

import functools
import re

_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉"
    "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
_PRIVATE = 0xF000
"""Windows gives each sign of such a font a second place, this far on."""
_SIGNS = {code: sign for first in _SYMBOL for code, sign in enumerate(_SYMBOL[first], first)}
_SYMBOL_NAME = re.compile(r"symbol(?: ?mt)?", re.IGNORECASE)
_PICTURES_NAME = re.compile(r"w(?:ing|eb)dings.*|.*dingbats", re.IGNORECASE)


@functools.lru_cache(maxsize=256)
def signs_of(font: str) -> dict[int, str] | None:
    """A table for `str.translate`, or None for a font whose letters are what they say."""
    if _SYMBOL_NAME.fullmatch(font):
        signs = _SIGNS
    elif _PICTURES_NAME.fullmatch(font):
        signs = dict.fromkeys(range(0x20, 0x100), " ")
    else:
        return None
    return signs | {_PRIVATE + code: sign for code, sign in signs.items()}


def as_drawn(text: str, font: str) -> str:
    return text.translate(signs) if (signs := signs_of(font)) else text
