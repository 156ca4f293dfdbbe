"""The documents whose field fits a condition."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from nwdindex.errors import InputError, NwdIndexWarning, SameNumberWarning, UsageError, warn
from nwdindex.fields import dates, types
from nwdindex.fields.conditions import Between, Typed, settled, text_of
from nwdindex.fields.dates import NO_ZONE, Dates, read_dates
from nwdindex.fields.field import Field, Shelf
from nwdindex.fields.shapes import packed, read_numbers, unpacked
from nwdindex.fields.survey import sample_of
from nwdindex.fields.types import Kind, Misfit, Survey, canonical, number_in
from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.kernels.strings import Strings

_MOST_COMPARED = 200_000
_DAY_NUMBER_DIGITS = 5
_STRADDLES = "is a month or a year that lies partly inside"


class _Span(NamedTuple):
    """A range of one kind, or a number or a date as the range from itself to itself."""

    kind: Kind
    low: str | None
    high: str | None
    is_range: bool = True
    only: range | None = None
    is_stored: bool = False
    """One value as some document spells it, which no value of another kind can be."""


class _Verdict(NamedTuple):
    """Of one span on some values."""

    fits: Flags
    doubts: dict[str, Flags]
    """The values that cannot be judged, by what is wrong with them."""


class _Stored(Container[str]):
    def __init__(self, field: Field) -> None:
        self._field = field

    def __contains__(self, text: object) -> bool:
        return any(spelling in self._field for spelling in _spellings(text))


def fitting_all(conditions: Sequence[tuple[Field, object]], selected: Flags | None) -> Flags:
    """A value that cannot be judged does no harm if another condition rules its document out."""
    flags = np.ones(conditions[0][0].documents, np.bool_) if selected is None else selected.copy()
    postponed = []
    for field, condition in conditions:
        try:
            flags &= _fitting(field, condition, flags)
        except InputError:
            if len(conditions) == 1:
                raise
            postponed.append((field, condition))
    for field, condition in postponed:
        flags &= _fitting(field, condition, flags)
    return flags


def _fitting(field: Field, condition: object, selected: Flags) -> Flags:
    """Which documents fit a scalar, a range or a collection of those.

    A value that cannot be judged is an error, if a `selected` document depends on it.
    """
    asked = [
        (given, choice, _span_of(field, choice))
        for given in settled(condition)
        for choice in (given.choices(_Stored(field)) if isinstance(given, Typed) else [given])
    ]
    spans = {at: span for at, (_, _, span) in enumerate(asked) if span}
    literal = [
        (at, text.encode(errors="replace"))
        for at, (_, choice, span) in enumerate(asked)
        for text in ([] if span else _spellings(choice))
    ]
    owners, keys = np.array([at for at, _ in literal], np.int64), [key for _, key in literal]
    found, flags = np.zeros(len(asked), np.bool_), np.zeros(field.documents, np.bool_)
    coarse, spellings = None, defaultdict[int, set[str]](set)
    for shelf, share in field.placed():
        codes = shelf.find(keys)
        found[owners[codes >= 0]] = True
        if not spans:
            flags[share] = shelf.holders(codes[codes >= 0])
            continue
        items = shelf.items()
        judge = _Judge(field, values := shelf.values(items))
        fits, doubts = np.zeros(len(items), np.bool_), dict[str, Flags]()
        for at, span in spans.items():
            verdict = judge.verdict(span)
            found[at] |= verdict.fits.any()
            fits |= verdict.fits
            if span.kind == "number" and not span.is_range and isinstance(asked[at][1], str):
                spellings[at].update(unpacked(values.take(np.flatnonzero(verdict.fits))))
            for problem, doubtful in verdict.doubts.items():
                doubts[problem] = doubtful | doubts.get(problem, False)
        flags[share] = shelf.holders(np.append(items[fits], codes[codes >= 0]))
        undecided = selected[share] & ~flags[share]
        for problem, doubtful in doubts.items():
            if (value := _first_held(shelf, items[doubtful], undecided)) is not None:
                if problem != _STRADDLES:
                    raise field.refusal(Misfit(value, problem), selected)
                coarse = coarse or value
    if coarse:
        warn(
            NwdIndexWarning(
                f"documents with a date such as {field.name}={coarse!r:.60} are left out, "
                "since only a part of that period was asked for"
            )
        )
    _report_other_spellings(field, {text_of(choice) for _, choice, _ in asked}, spellings.values())
    for (given, choice, own), is_found in zip(asked, found, strict=True):
        if is_found or (own and own.is_range):
            continue
        if field.members is None or text_of(choice) not in field.members:
            _report_absent(field, text_of(choice), given, is_gap=own is not None)
    return flags


def _report_other_spellings(field: Field, asked: set[str], numbers: Iterable[set[str]]) -> None:
    """A field that has both 1.1 and 1.10, or 01234 and 1234, may hold codes and not numbers."""
    asked = set(map(canonical, asked))
    for spellings in ({canonical(text.strip()) for text in number} for number in numbers):
        if (meant := spellings & asked) and (others := spellings - asked):
            also = f"also takes {min(others):.60}, which is the same number"
            warn(SameNumberWarning(f"{field.name}={min(meant):.60} {also}"))


def _first_held(shelf: Shelf, codes: I64s, documents: Flags) -> str | None:
    """One of some values that one of some documents has."""
    if not (shelf.holders(codes) & documents).any():
        return None
    holders, own = shelf.memberships()
    held = own[documents[holders] & np.isin(own, codes)]
    return unpacked(shelf.values(held[:1].astype(np.int64)))[0]


def _spellings(choice: object) -> list[str]:
    text = canonical(text_of(choice))
    if isinstance(choice, bool | np.bool_):
        return [text, text.title(), text.upper()]
    return [text, f"{text}.0"] if text.removeprefix("-").isdigit() else [text]


def _span_of(field: Field, choice: object) -> _Span | None:
    """None for a value that is looked up as it is spelt."""
    if isinstance(choice, range):
        low, high = sorted((choice[0], choice[-1])) if choice else (0, 0)
        return _range(field, str(low), str(high))._replace(only=choice)
    if isinstance(choice, Between):
        return _range(field, text_of(choice.low) or None, text_of(choice.high) or None)
    text = text_of(choice)
    if field.is_set or field.survey.leaning == "text":
        return None
    kind = _kind_asked(field, [text], is_range=False)
    return None if kind == "text" else _Span(kind, text, text, False, is_stored=text in field)


def _range(field: Field, low: str | None, high: str | None) -> _Span:
    typed = f"{field.name}={low or ''}..{high or ''}"
    if not (ends := [end for end in (low, high) if end]):
        raise UsageError(f"{typed} is an empty range: give its start, its end or both")
    kind, leaning = _kind_asked(field, ends, is_range=True), field.survey.leaning
    if kind == "text" and leaning != "text":
        wrong = next(end for end in ends if _kind_asked(field, [end], is_range=True) != leaning)
        example = ", such as 2020-12-31" * (leaning == "date")
        raise UsageError(f"{typed}: {wrong!r:.60} is not a {leaning}{example}")
    if low and high and _is_reversed(field, kind, low, high):
        raise UsageError(f"{typed} is an empty range, since it starts after its end")
    if kind != "text" and leaning == "text":
        _refuse_text(field, _Span(kind, low, high))
    return _Span(kind, low, high)


def _is_reversed(field: Field, kind: Kind, low: str, high: str) -> bool:
    if kind == "number":
        return Decimal(low) > Decimal(high)
    if kind == "text":
        return low[: len(high)] > high
    return all(w.instant[0] >= w.instant[1] + w.length[1] for w in _bounds(field, [low, high]))


def _refuse_text(field: Field, span: _Span) -> None:
    """Text has as many shapes as values, so a sample says what reading it all would."""
    for shelf in field.shelves:
        items = shelf.items()
        values = shelf.values(items[sample_of(len(items))])
        for problem, doubtful in _Judge(field, values).verdict(span).doubts.items():
            if doubtful.any():
                raise field.refusal(Misfit(values[int(doubtful.argmax())].decode(), problem), None)


def _bounds(field: Field, ends: list[str]) -> list[Dates]:
    """A bound has the field's order of day and month. Its size alone says what a number is."""
    order = field.survey.clues & {types.DAY_FIRST, types.MONTH_FIRST}
    return read_dates(packed(ends), Survey(clues=order))[0]


def _kind_asked(field: Field, ends: list[str], is_range: bool) -> Kind:
    """How a field is read for some bounds."""
    survey, read = field.survey, _bounds(field, ends)[0]
    are_numbers = all(number_in(end) is not None for end in ends)
    if not read.valid.all():
        return "number" if are_numbers and survey.leaning != "date" else "text"
    has_some_dates = is_range and survey.leaning == "text" and types.SPELT in survey.clues
    if survey.leaning == "date" or has_some_dates or not are_numbers:
        return "date"
    # In a field of 1560600000 and the like, nobody means 2020 as a number.
    shortest = min(survey.digits, default=0)
    are_years = all(len(end) == 4 and "1000" <= end <= "2100" for end in ends)
    if 2 * survey.dates < survey.values or not (are_years or set(map(len, ends)) <= {4, 8}):
        return "number"
    if shortest > max(map(len, ends)) and shortest > _DAY_NUMBER_DIGITS + 2:
        return "date"
    if is_range and are_years and len(survey.digits) == 1 and shortest > 4 and ends[0] >= "1900":
        raise UsageError(
            f"{field.name} holds numbers that may stand for dates: write {ends[0]}-01 for a date, "
            f"or {ends[0]}.0 for the number"
        )
    return "number"


class _Judge:
    """Holds some values against spans, and reads them at most once for each kind."""

    def __init__(self, field: Field, values: Strings) -> None:
        self._field, self._values = field, values
        self._numbers: tuple[Floats, Flags] | None = None
        self._dates: tuple[list[Dates], Flags] | None = None

    def verdict(self, span: _Span) -> _Verdict:
        judges: dict[Kind, Callable[[_Span], _Verdict]] = {
            "number": self._as_numbers,
            "date": self._as_dates,
            "text": self._as_text,
        }
        return judges[span.kind](span)

    def _as_text(self, span: _Span) -> _Verdict:
        low, high = ((end or "").encode(errors="replace") for end in (span.low, span.high))
        fits = np.zeros(len(self._values), np.bool_)
        fits[self._values.bisect(low or b"\0") : bisect.bisect(self._values, high + b"\xff")] = True
        return _Verdict(fits, {})

    def _as_numbers(self, span: _Span) -> _Verdict:
        numbers, missing = self._numbers = self._numbers or read_numbers(self._values)
        low, high = Decimal(span.low or "-inf"), Decimal(span.high or "inf")
        fits = (float(low) < numbers) & (numbers < float(high))
        # Ids of 19 digits that differ may be one float.
        for at in np.flatnonzero((numbers == float(low)) | (numbers == float(high))).tolist():
            fits[at] = low <= Decimal(self._values[at].decode()) <= high
        if span.only is not None:
            fits &= (np.where(fits, numbers, 0) - span.only.start) % span.only.step == 0
            fits &= bool(span.only)
        return _Verdict(fits, {"is not a number": np.isnan(numbers) & ~missing & span.is_range})

    def _as_dates(self, span: _Span) -> _Verdict:
        ways, missing = self._dates = self._dates or read_dates(self._values, self._field.survey)
        ends = [span.low or span.high or "", span.high or span.low or ""]
        bounds = _bounds(self._field, ends)
        if len(bounds) > len(ways) and (bounds[0].start != bounds[1].start).any():
            wrong = ends[int((bounds[0].start != bounds[1].start).argmax())]
            raise UsageError(f"{wrong!r} {dates.OPEN_ORDER}")
        answers = [_within(way, own, span) for way, own in zip(ways, bounds * 2, strict=False)]
        (fits, touches), (others, _) = answers[0], answers[-1]
        unread = ~ways[0].valid & ~missing & (not span.is_stored)
        doubts = {dates.NOT_A_DATE: unread, dates.OPEN_ORDER: fits != others}
        return _Verdict(fits & others, doubts | {_STRADDLES: touches & ~fits})


def _within(values: Dates, bounds: Dates, span: _Span) -> tuple[Flags, Flags]:
    """Which dates lie wholly between two bounds, and which at least in part.

    Times compare as instants if both have a zone, and else as the clock reads.
    """

    def on_clock_of(end: int) -> np.ndarray | int:
        if (zone := int(bounds.zone[end])) == NO_ZONE:
            return 0
        return np.where(values.zone == NO_ZONE, zone, values.zone) - zone

    fits, touches, last = values.valid, values.valid, values.last
    if span.low:
        low = bounds.start[0] + on_clock_of(0)
        fits, touches = fits & (values.start >= low), touches & (last >= low)
    if span.high:
        high = bounds.start[1] + bounds.length[1] + on_clock_of(1)
        fits, touches = fits & (last < high), touches & (values.start < high)
    if span.only is not None:
        years = np.searchsorted(dates.month_starts()[::12], values.start // dates.DAY, "right") - 1
        fits = touches = fits & ((years - span.only.start) % span.only.step == 0) & bool(span.only)
    return fits, touches


def _some_values(field: Field) -> list[str]:
    """All those of a field of modest size."""
    values: list[str] = []
    for shelf in field.shelves:
        values += unpacked(shelf.values(shelf.items()[: _MOST_COMPARED - len(values)]))
    return values


def _report_absent(field: Field, text: str, given: object, is_gap: bool) -> None:
    """A number or a date that no document has is a gap in a series; other text is likely a slip."""
    message = f"no document has {field.name}={text}"
    is_gap |= not text or number_in(text) is not None or isinstance(given, bool | np.bool_)
    if not (is_gap or _bounds(field, [text])[0].valid[0]):
        from rapidfuzz import fuzz, process

        if close := process.extractOne(
            text, _some_values(field), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=80
        ):
            message += f": did you mean {close[0]!r:.80}?"
        if not isinstance(given, Typed):
            raise UsageError(f"{message} (`field_values({field.name!r})` lists the values)")
        if ", " in given.text:
            raise UsageError(f"{given.text!r} is neither a value nor a list of values: {message}")
    warn(NwdIndexWarning(message))
