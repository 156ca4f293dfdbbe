"""The elements of a page that its style sheets hide."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from nwdindex.corpus.readers.documents.html_source import FORMATTING, RENAMED

_LINK = re.compile(r"<link\s[^<>]*+>", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_DISPLAY = re.compile(r"(?<![\w-])display\s*+:\s*+([\w-]++)\s*+(!)?", re.IGNORECASE)
_PSEUDO = re.compile(r"::|:(?:before|after|first-l|hover|focus|active|target)")
_RENAMED_TAG = re.compile(rf"(?<![^\s>+~])(?:{FORMATTING})(?![\w-])", re.IGNORECASE)
_ESCAPED_RENAMING = rf"\g<0>\\{ord(RENAMED):x} "

_Weight = tuple[bool, int, int, int]


def linked_sheets(page: str) -> list[str]:
    """Their addresses."""
    links = LexborHTMLParser("".join(_LINK.findall(page))).css("link[rel=stylesheet i]")
    return [link.attrs.get("href") or "" for link in links if is_for_screens(link)]


def is_for_screens(sheet: LexborNode) -> bool:
    return (sheet.attrs.get("media") or "all") in ("all", "screen")


def hidden_by(sheets: Iterable[str], root: LexborNode) -> list[LexborNode]:
    """Those whose weightiest rule says `display: none`."""
    rules = [rule for sheet in sheets for rule in _display_rules(sheet)]
    if not any(hides for _, _, hides in rules):
        return []
    nodes: dict[int, LexborNode] = {}
    for selector, _, hides in sorted(rules, key=lambda rule: rule[1]):
        with suppress(SelectolaxError):
            for node in root.css(_RENAMED_TAG.sub(_ESCAPED_RENAMING, selector)):
                # Verse hides its line breaks where it makes a block of each line.
                if hides and node.tag != "br" and "display" not in (node.attrs.get("style") or ""):
                    nodes[node.mem_id] = node
                else:
                    nodes.pop(node.mem_id, None)
    return list(nodes.values())


def _display_rules(sheet: str) -> Iterator[tuple[str, _Weight, bool]]:
    """Not those inside `@media` and the like, which hold for some readers only."""
    depth, selectors = 0, ""
    for text, brace in _BRACE.findall(_COMMENT.sub("", sheet)):
        if brace == "{":
            depth, selectors = depth + 1, "" if depth else text.rpartition(";")[2]
            continue
        if depth == 1 and (values := _DISPLAY.findall(text)):
            value, important = values[-1]
            for selector in map(str.strip, selectors.split(",")):
                if selector and not _PSEUDO.search(selector):
                    classes = sum(map(selector.count, ".[:"))
                    weight = bool(important), selector.count("#"), classes, len(selector.split())
                    yield selector, weight, value.lower() == "none"
        depth, selectors = max(depth - 1, 0), ""
