"""The second pass: headings, lists, tables and indented text, which depend on how a line starts.

It works in place. Markup is overwritten with marks or spaces, and a newline that is left is one
that the wiki shows as a space.
"""

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext.names import ATTRIBUTE, look_up
from nwdindex.wikitext.spans import at, fill, find, run_end, skip, skip_back
from nwdindex.wikitext.tags import LAYOUT


@helper
def _mark_cells(names: I64s, text: Bytes, start: int, end: int, in_table: bool) -> None:
    """Split a line of cells, from its first `|` or `!`, and blank out their attributes."""
    separator = at(text, start)
    cell = word = place = start + 1 + (separator == a.PIPE and at(text, start + 1) == a.PLUS)
    fill(text, start, cell, a.SPACE)
    open_to_attributes = True
    while place < end:
        byte = at(text, place)
        place += 1
        if byte == a.PIPE or byte == separator:
            if at(text, place) == byte:
                fill(text, place - 1, place + 1, a.PARAGRAPH)
                cell = word = place = place + 1
                open_to_attributes = True
            elif byte == a.PIPE and open_to_attributes:
                if in_table or find(text, cell, place, a.EQUALS) < place:
                    fill(text, cell, place, a.SPACE)
                open_to_attributes = False
        elif byte == a.LINK:
            open_to_attributes = False
        elif byte == a.GAP and open_to_attributes:
            # In `| colspan=2 {{yes}}`, the pipe that ends the attributes is the template's.
            word = skip(text, word, place, a.UNSEEN)
            if look_up(names, ATTRIBUTE, text, word, place)[0] == LAYOUT:
                fill(text, word, place, a.SPACE)
                in_table = True
            word = place


@helper
def _mark_definition(text: Bytes, place: int, end: int) -> None:
    """Split `; term : definition` at the first colon outside tags and links."""
    enclosed = False
    while place < end:
        byte = at(text, place)
        if byte == a.LESS or byte == a.OPEN_BRACKET or byte == a.LINK:
            enclosed = True
        elif byte == a.GREATER or byte == a.CLOSE_BRACKET or byte == a.JOIN:
            enclosed = False
        elif byte == a.COLON and not enclosed and at(text, place + 1) != a.SLASH:
            text[place] = a.PARAGRAPH
            return
        place += 1


@helper
def _split_odd_bold(text: Bytes, start: int, end: int) -> None:
    """With italics and bold both left open, one `'''` is an apostrophe and italics: `''Ra'''s`."""
    italic = bold = False
    chosen = best = 0
    place = find(text, start, end, a.APOSTROPHE)
    while place < end:
        stop = run_end(text, place)
        length = stop - place
        italic ^= length == 2 or length > 4
        bold ^= length > 2
        if length == 3:
            # The wiki prefers one after a single letter, as in "l'''amour''", to one after a word.
            rank = 1 if at(text, place - 1) == a.SPACE else 2
            if rank == 2 and place > start + 1 and at(text, place - 2) == a.SPACE:
                rank = 3
            if rank > best:
                chosen, best = place, rank
        place = find(text, stop, end, a.APOSTROPHE)
    if italic and bold and chosen:
        text[chosen] = a.HIDE[a.APOSTROPHE]


@helper
def mark_blocks(names: I64s, text: Bytes, size: int) -> None:
    """`text[:size]` starts and ends with a newline."""
    tables = 0
    start = 1
    was_indented = False
    while start < size:
        end = find(text, start, size, a.NEWLINE)
        _split_odd_bold(text, start, end)
        first = at(text, start)
        seen = skip(text, start, end, a.UNSEEN)
        byte = at(text, seen)
        item = skip(text, seen, end, a.BULLET)
        before = after = a.PARAGRAPH
        indented = False
        if seen == end:
            if find(text, start, end, a.GAP) == end and skip(text, start, end, a.INDENT) < end:
                before = after = a.NEWLINE
        elif at(text, item) == a.OPEN_BRACE and at(text, item + 1) == a.PIPE:
            tables += 1
            fill(text, start, end, a.SPACE)
        elif byte == a.PIPE and at(text, seen + 1) == a.CLOSE_BRACE:
            tables = max(tables - 1, 0)
            fill(text, seen, seen + 2, a.SPACE)
        elif byte == a.PIPE and at(text, seen + 1) == a.DASH:
            # Templates open many tables, so rows and cells count without a "{|" too.
            tables = max(tables, 1)
            fill(text, start, end, a.SPACE)
        elif byte == a.PIPE or byte == a.BANG:
            _mark_cells(names, text, seen, end, tables > 0)
            after = a.NEWLINE
        elif item > seen and (seen == start or at(text, seen - 1) == a.PARAGRAPH):
            if find(text, seen, item, a.SEMICOLON) < item:
                _mark_definition(text, item, end)
            fill(text, seen, item, a.SPACE)
        elif first == a.DASH and run_end(text, start) >= start + 4:
            fill(text, start, run_end(text, start), a.SPACE)
        elif first == a.EQUALS and at(text, skip_back(text, start, end, a.UNSEEN) - 1) == first:
            stop = skip_back(text, start, end, a.UNSEEN)
            while at(text, start) == first == at(text, stop - 1):
                text[start] = text[stop - 1] = a.SPACE
                start += 1
                stop -= 1
            start = seen
        elif first == a.SPACE and tables == 0:
            indented = True
            before = a.LINE if was_indented else a.PARAGRAPH
        else:
            before = after = a.NEWLINE
        if before != a.NEWLINE:
            text[start - 1] = before
        text[end] = after
        was_indented = indented
        start = end + 1
