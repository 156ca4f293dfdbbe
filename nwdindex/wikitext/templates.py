"""Rewrites a template call at the end of `text` by the rule for its name.

`arguments[first:last]` holds, for each argument, the place of its pipe and of its first equals
sign (0 without one). Row `last` holds the end of the call.
"""

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext import patterns as p
from nwdindex.wikitext.links import is_file_name
from nwdindex.wikitext.names import TEMPLATE, look_up
from nwdindex.wikitext.spans import at, copy, find, find_any, is_a, skip, skip_back, trim

PIPE_AT, EQUALS_AT = range(2)
NAME_FOLLOWS = -1  # the rule of "Template:" and "subst:"


@helper
def _equals(program: Bytes, literal: int, stop: int, text: Bytes, start: int, end: int) -> bool:
    start, end = trim(text, start, end)
    while literal < stop and start < end and at(program, literal) == at(text, start):
        literal += 1
        start += 1
    return literal == stop and start == end


@helper
def _is_named(program: Bytes, step: int, text: Bytes, start: int, end: int) -> bool:
    """Whether a step asks for this name. EACH takes it with any number after it."""
    if at(program, step) == p.EACH:
        end = skip_back(text, start, skip_back(text, start, end, a.WHITE), a.DIGIT)
    name = step + p.STEP_HEAD
    return _equals(program, name, name + at(program, step + 2), text, start, end)


@helper
def rewrite_template(
    names: I64s, program: Bytes, text: Bytes, start: int, arguments: I64s, first: int, last: int
) -> int:
    """Rewrite `{{name|...` at `start`. Returns the new end: 0 if it is no call, or `len(text)`."""
    end = arguments[last, PIPE_AT]
    head, head_end = trim(text, start + 2, arguments[first, PIPE_AT])
    colon = find(text, head, head_end, a.COLON)
    if find_any(text, head, colon, a.NOT_IN_TITLE) < colon:
        return 0
    step = NAME_FOLLOWS
    while step == NAME_FOLLOWS:
        step, head = look_up(names, TEMPLATE, text, head, head_end)
    if find(text, head, head_end, a.GAP) < head_end:
        step = 0

    # The result grows behind the call, and takes its place once a choice has been filled.
    size: int = end
    filled = True
    while size < len(text):
        operation, position = at(program, step), at(program, step + 1)
        literal = step + p.STEP_HEAD + at(program, step + 2)
        following = literal + at(program, step + 3)
        if operation == p.DONE:
            if filled:
                return copy(text, end, size, a.HIDE_NOTHING, text, start)
            size, filled = end, True
        elif filled and operation == p.TEXT:
            size = copy(program, literal, following, a.HIDE_NOTHING, text, size)
        elif filled:
            value, value_end = head, head_end if position == p.AFTER_COLON else head
            before, unnamed, row = size, 0, first
            while row < last:
                left, equals = arguments[row, PIPE_AT] + 1, arguments[row, EQUALS_AT]
                row += 1
                right = arguments[row, PIPE_AT]
                if equals:
                    wanted = _is_named(program, step, text, left, equals)
                    left = equals + 1
                else:
                    unnamed += 1
                    nameless = at(program, step + 2) == 0
                    wanted = nameless or position == p.LAST or position == unnamed < p.LAST
                if not wanted:
                    continue
                if equals or operation == p.EACH:
                    left, right = trim(text, left, right)
                value, value_end = left, right
                if operation == p.EACH and left < right:
                    if size > before:
                        size = copy(program, literal, following, a.HIDE_NOTHING, text, size)
                    if not is_file_name(names, text, left, right):
                        size = copy(text, left, right, a.HIDE_NOTHING, text, size)
            visible = skip(text, value, value_end, a.WHITE)
            filled = size > before if operation == p.EACH else visible < value_end
            if operation == p.SHOW_NUMBER:
                # Only a sign or a point may come before the first digit, which "km2" fails.
                digit = find_any(text, value, value_end, a.ALPHANUMERIC)
                filled = digit < value_end and is_a(at(text, digit), a.DIGIT)
            elif operation == p.EQUAL:
                filled = _equals(program, literal, following, text, value, value_end)
            if filled and operation < p.REQUIRE:
                size = copy(text, value, value_end, a.HIDE_NOTHING, text, size)
        step = following
    return size
