"""Choosing installed fonts that can draw a picture's labels."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from nwdindex.extras import require

_BUNDLED = "DejaVu Sans"
_PREFERRED = ("Noto Sans CJK SC", "Noto Sans", "PingFang", "Microsoft YaHei", "WenQuanYi")


def families_for(labels: Iterable[str]) -> list[str]:
    """Font families that between them have every character of `labels`, as far as any do."""
    fonts = require("matplotlib.font_manager", "plot", "Drawing")
    missing = {ord(character) for label in labels for character in label if character.isprintable()}
    missing -= _characters(fonts.findfont(_BUNDLED))
    families = [_BUNDLED]
    for font in _installed() if missing else ():
        if font.name not in families and (found := missing & _characters(font.fname)):
            families.append(font.name)
            missing -= found
            if not missing:
                break
    if missing:
        logging.getLogger("nwdindex").warning(
            "no installed font has %s: install one, such as Debian's fonts-noto-cjk for Chinese",
            " ".join(map(chr, sorted(missing)[:5])),
        )
    return families


@cache
def _installed() -> list[Any]:
    """Upright fonts in a fixed order, the most suitable first."""
    fonts = require("matplotlib.font_manager", "plot", "Drawing")
    # matplotlib lists the fonts once, on its first run, and misses those installed since.
    listed = {str(font.fname) for font in fonts.fontManager.ttflist}
    for path in sorted(set(fonts.findSystemFonts()) - listed):
        with suppress(OSError, RuntimeError):  # bitmap and broken fonts
            fonts.fontManager.addfont(path)

    def rank(font: Any) -> tuple[object, ...]:
        others = [not font.name.startswith(name) for name in _PREFERRED]
        return others, font.weight != 400, font.name, str(font.fname)

    # The last-resort font claims every character, and draws a box for each.
    usable = (font for font in fonts.fontManager.ttflist if "Last Resort" not in font.name)
    return sorted((font for font in usable if font.style == "normal"), key=rank)


def _characters(path: str) -> set[int]:
    fonts = require("matplotlib.font_manager", "plot", "Drawing")
    try:
        return set(fonts.get_font(path).get_charmap())
    except (OSError, RuntimeError):
        return set()
