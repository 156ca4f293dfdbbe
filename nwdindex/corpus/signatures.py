"""The tests of a file's start that are too long for a line of formats.toml."""

import re
from collections import Counter

_LINE = rb"[^\r\n]*+(?:\r\n?+|\n)"
_HEADERS = rb"(?:[!-9;-~]{1,60}+:%b(?:[ \t]++\S%b)*+)" % (_LINE, _LINE)
# A letter or a memo has a From and a Subject too, but no address and no header of a program's.
_SENT = rb"(?i:(?:Message-ID|MIME-Version|Received|Return-Path|Newsgroups):|From:[^\r\n]*\w@\w)"
MAIL = (
    rb"(?:\xef\xbb\xbf)?\s{0,8}+(?:From [^\r\n]*\d\d:\d\d%b%b"
    rb"|(?:\d+ *\n|(?:>?From(?=\s)%b)++)?(?=%b{2})%b{0,200}?%b)"
    % (_LINE, _HEADERS, _LINE, _HEADERS, _HEADERS, _SENT)
)

_TAG = re.compile(rb"</?[\w.:-]+(?: .*)?/?>|<[!?].*>|# .*|-DOCSTART-.*")
_SENTENCE_TAG = re.compile(rb"^<(?:s|g/|sentence)[ >]", re.MULTILINE)
_CLOSED_ON_ITS_LINE = re.compile(rb"<[\w:]+[ >].*</")
_STOP = re.compile(rb"(?:\d+\t)?(?:[.!?]|\xe3\x80\x82)[\t ]")
_CHUNK_LABEL = re.compile(rb".*[\t ](?:O|[BI]-[\w-]+)")
_LABEL = re.compile(rb"[\t ](?:[A-Z][A-Z$0-9]{1,5}|[BI]-\w+)(?:[\t ]|$)")
_PROSE = re.compile(rb"\s*+[^\s<#]++(?: \S++){6}")
_PROSE_WORDS = re.compile(rb"\s*+(?:[^\s_/|<]++ ){3}")
_SAMPLE_LINES = 300
TAG_SIGNS = "_/|"
_TAGGED_WORD = re.compile(rb"\S+([_/|])([A-Za-z][\w$+*-]{0,11}|[!-/:-@`]{1,2})")
_IN_CAPITALS = re.compile(rb".([_/|])(?:-?[A-Z][A-Z0-9$+*-]{0,11}|[!-/:-@`]{1,2})(?:\1|\Z)")
_MARKUP = re.compile(rb"<[^<>\n]*+>")


def is_tagged(head: bytes) -> bool:
    """Whether nearly every word has a short label after the same sign, in lines of many words."""
    if _PROSE_WORDS.match(head):
        return False
    lines = _MARKUP.sub(b" ", head[: 1 << 12]).splitlines()
    words = [word[-200:] for line in lines for word in line.split()]
    if len(words) < max(4, 3 * sum(map(bool, lines))):
        return False
    signs = Counter(found[1] for found in map(_IN_CAPITALS.search, words) if found)
    if max(signs.values(), default=0) >= 0.9 * len(words):
        return True
    # The Brown corpus and Chinese taggers write small letters, as paths have. But tags are few.
    labels = [
        found[2] for found in map(_TAGGED_WORD.fullmatch, words) if found and found[1] == b"/"
    ]
    return len(labels) >= 0.9 * len(words) and 3 * len(set(labels)) <= len(labels)


def is_vertical(head: bytes) -> bool:
    """Whether each line is a tag or a token, and the tokens make sentences, unlike a word list."""
    if _PROSE.match(head):
        return False
    lines = [line.rstrip() for line in head[: 1 << 13].splitlines()[:_SAMPLE_LINES]]
    if len(head) > 1 << 13:
        lines.pop()
    tokens = [line for line in lines if line and not _TAG.fullmatch(line)]
    if len(tokens) < 2 or any(map(_CLOSED_ON_ITS_LINE.search, lines)):
        return False
    separator = b"\t" if b"\t" in tokens[0] else b" "
    rows = [line.split(separator) for line in tokens]
    width, regular = Counter(map(len, rows)).most_common(1)[0]
    if regular < 0.95 * len(rows) or sum(b" " in row[0] for row in rows) > len(rows) // 20:
        return False
    if separator == b" " and width > 1:
        return all(map(_CHUNK_LABEL.fullmatch, tokens)) and any(b"B-" in line for line in tokens)
    if _SENTENCE_TAG.search(head):
        return True
    if width == 1:
        return False
    if lines[0].startswith(b"<") and _TAG.fullmatch(lines[0]):
        return True
    # With no tags it could be a table, so it takes labels, no header, and the end of a sentence.
    is_labelled = _LABEL.search(tokens[0]) and 2 * sum(map(bool, map(_LABEL.search, tokens))) > len(
        rows
    )
    has_no_prose = all(line.count(b" ") < 3 for line in tokens)
    return bool(is_labelled and has_no_prose and any(map(_STOP.match, tokens))) or (
        all(map(_CHUNK_LABEL.fullmatch, tokens)) and any(b"\tB-" in line for line in tokens)
    )
