"""Markdown, by way of HTML. A word in angle brackets that is no working tag stays a word."""

import re

from pyromark import Options, html

from nwdindex.corpus.readers.documents.html import Rendered
from nwdindex.corpus.readers.documents.html import render as render_html
from nwdindex.corpus.readers.documents.html_source import END_OPTIONAL, FORMATTING, VOID

_EXTENSIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_FOOTNOTES
)
# pulldown-cmark's own option takes any two rules for front matter, wherever they stand.
_FRONT_MATTER = re.compile(
    r"\s*+---[ \t]*+\n(?P<yaml>(?:#.*+\n)*+"
    r"""(?:[\w$@"'][^\n:]*+:(?:[ \t].*+)?\n(?:(?:[ \t#\]}].*+|- .*+|-|)\n)*+)++)"""
    r"(?:---|\.\.\.)[ \t]*+$"
    r"|\s*+\+\+\+[ \t]*+\n(?P<toml>(?:(?!\+\+\+).*+\n)*+)\+\+\+[ \t]*+$",
    re.MULTILINE,
)
_TITLE = re.compile(r"^title ?[:=](?: *[>|][-+]?$)?(.*+(?:\n[ \t]++\S.*+)*+)", re.MULTILINE)
_QUOTED = re.compile(r"([\"'])(.*)\1")

_LITERAL = "<\x04"
"""An angle bracket that neither Markdown nor HTML takes for the start of a tag."""
_RAW_BLOCK = re.compile(r"<(?:(script|style|pre|textarea)(?=[\s>])|(!--|\?|!\[CDATA\[))", re.I)
_EMPTY_SCRIPT = re.compile(r"^(<script\s[^<>]*)/>", re.MULTILINE)
_RAW_BLOCK_ENDS = {"!--": "-->", "?": "?>", "![cdata[": "]]>"}
_TAG = re.compile(
    r"<!--.*?-->|<(?P<end>/?)(?P<name>[a-zA-Z][\w:.-]*+)"
    r"""(?P<rest>(?:[^<>"']++|"(?:(?!\n<)[^"])*+"|'(?:(?!\n<)[^'])*+')*+>)?""",
    re.DOTALL,
)
_HIDES_CONTENT = re.compile(
    "script|style|template|noscript|title|math|svg|canvas|iframe|object|video|audio|select"
    "|textarea|plaintext|xmp|noembed|noframes|frameset"
)
_HIDDEN = re.compile(r"\shidden\b|display: ?none", re.IGNORECASE)
_NEEDS_NO_END = re.compile("|".join([*sorted(VOID), FORMATTING, END_OPTIONAL]))
_BLOCK_END = re.compile(r"</(?:p|li|t[dh]|h\d)>")
_PROSE_FOLLOWS = re.compile(r"[,.]? +[^\W\d]+[ ,.]")


def render(source: str) -> Rendered:
    title = ""
    if front := _FRONT_MATTER.match(source):
        title, source = _title(front["yaml"] or front["toml"]), source[front.end() :]
    page = html(_without_endless_blocks(source), options=_EXTENSIONS)
    text = render_html(_with_stray_tags_as_text(page), keep_lines=True).text
    return Rendered(title, text.replace(_LITERAL, "<"))


def _title(front_matter: str) -> str:
    title = " ".join(found[1].split()) if (found := _TITLE.search(front_matter)) else ""
    return quoted[2] if (quoted := _QUOTED.fullmatch(title)) else title


def _without_endless_blocks(source: str) -> str:
    """Markdown stops rendering at a line that opens a script or a comment, until its end."""
    source = _EMPTY_SCRIPT.sub(r"\1></script>", source)
    last_ends: dict[str, int] = {}
    lowered = source.encode("ascii", "replace").lower()  # The same places as in `source`.

    def checked(start: re.Match[str]) -> str:
        kind = (start[1] or start[2]).lower()
        if kind not in last_ends:
            last_ends[kind] = lowered.rfind(_RAW_BLOCK_ENDS.get(kind, f"</{kind}").encode())
        ends = last_ends[kind] > start.start()
        spoken_of = start[1] and source.startswith(">", start.end())
        if ends and not (spoken_of and _PROSE_FOLLOWS.match(source, start.end() + 1)):
            return start[0]
        return _LITERAL + start[0][1:]

    return _RAW_BLOCK.sub(checked, source)


def _with_stray_tags_as_text(page: str) -> str:
    last_comment = page.rfind("-->") + 1
    page = page[:last_comment] + page[last_comment:].replace("<!--", "&lt;!--")
    # From the last tag to the first, so that each knows the next of its name.
    following: dict[str, re.Match[str]] = {}
    closed: set[str] = set()
    block_end = done = len(page)
    pieces: list[str] = []
    for tag in reversed(list(_TAG.finditer(page))):
        if not tag["name"]:
            continue
        name = tag["name"].lower()
        if tag["end"] and tag["rest"]:
            closed.add(name)
            if _BLOCK_END.fullmatch(tag[0]):
                block_end = tag.start()
        elif not _works(tag, name in closed, following.get(name), block_end):
            # Attributes show that markup was meant: it ends where it starts.
            mended = f"{tag[0]}</{name}>" if "=" in tag[0] else "&lt;" + tag[0][1:]
            pieces += [page[tag.end() : done], mended]
            done = tag.start()
        following[name] = tag
    return page[:done] + "".join(reversed(pieces))


def _works(
    tag: re.Match[str], closed: bool, following: re.Match[str] | None, block_end: int
) -> bool:
    """Whether a start tag is markup. `closed` says that an end tag of its name comes later."""
    page, name, rest = tag.string, tag["name"], tag["rest"]
    if rest is None:
        return False
    if rest.endswith("/>"):
        return True
    if _HIDES_CONTENT.fullmatch(name.lower()):
        if following is None or not following["end"]:
            return False
        if rest == ">" and _PROSE_FOLLOWS.match(page, tag.end()):
            return False
        return following.start() < block_end or page[following.start() - 1] in "\n>"
    if _HIDDEN.search(rest):
        return closed and (
            page[tag.start() - 1] == "\n" or not _PROSE_FOLLOWS.match(page, tag.end())
        )
    if name.istitle() and len(name) > 1 and rest == ">":  # `List<Table>`
        return following is not None and following[0] == f"</{name}>"
    alone = page[tag.start() - 1] == "\n" and page.startswith("\n", tag.end())
    return closed or alone or "=" in rest or bool(_NEEDS_NO_END.fullmatch(name.lower()))
