"""Give each lane the value of one column or another. Arithmetic does that far faster than `where`,
which stumbles on a mask without a pattern."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from ..graph import Fixed
from ..shapes import NONE, UNREACHED
from .distinct import distinct
from .kinds import (
    Array,
    Coded,
    Column,
    Gapped,
    Later,
    Mask,
    Numbers,
    Patched,
    Slots,
    both,
    coded,
    constant,
    either,
    negated,
    now,
    numbers,
    patched,
    settled,
    slots,
    truths,
    ungapped,
    width,
)

_MOST_UNUSED = 200
_FEW_CHANGES = 4
_MOST_BLENDED = 24


def blend_masks(mask: Mask, yes: Mask, no: Mask) -> Mask:
    if yes is no:
        return yes
    if no is False or yes is True:
        return either(both(mask, yes), no)
    if type(mask) is bool or type(no) is bool:
        return either(both(mask, yes), both(negated(mask), no))
    return either(both(mask, yes), no > mask)


def blend_numbers(mask: Mask, yes: Numbers, no: Numbers) -> Numbers:
    if type(mask) is bool:
        return yes if mask else no
    if yes.is_truth and no.is_truth:
        return truths(blend_masks(mask, yes.equals(1), no.equals(1)))
    low, high = min(yes.low, no.low), max(yes.high, no.high)
    dtype = width(low, high)
    a, b, chosen = yes.cast(dtype), no.cast(dtype), mask.view(np.int8)
    if no.low == no.high == 0 or not (a.ndim or b.ndim):
        return Numbers(a * chosen if no.low == no.high == 0 else (a ^ b) * chosen ^ b, low, high)
    mixed = a ^ b
    mixed *= chosen
    mixed ^= b
    return Numbers(mixed, low, high)


def blend(mask: Mask, yes: Column, no: Column, live: Mask = True) -> Column:
    """`yes` in the lanes of the mask, and `no` in the others. Only those that are `live` matter."""
    if mask is True or no is UNREACHED or yes is no:
        return yes
    if mask is False or yes is UNREACHED:
        return no
    if type(yes) is Numbers and type(no) is Numbers:
        return settled(blend_numbers(mask, yes, no))
    if _book_of(yes) and _book_of(yes) is _book_of(no):
        return _blend_coded(mask, yes, no)
    if type(yes) is Fixed and type(no) is Fixed:
        if yes.value is no.value or yes.value == no.value:
            return no
    if isinstance(yes, Slots) and (quick := yes.blended(mask, no)):
        return quick
    if isinstance(no, Slots) and (quick := no.blended(negated(mask), yes)):
        return quick
    if sheets := _sheets([yes, no]):
        kept = _blend_sheets(mask, sheets[0], sheets[1], live)
        return no if kept is sheets[1] else kept
    if type(yes) is not Numbers or type(no) is not Numbers:
        (yes, ours), (no, theirs) = ungapped(yes), ungapped(no)
        if ours is not True or theirs is not True:
            return gapped(blend(mask, yes, no), blend_masks(mask, ours, theirs))
    if (a := numbers(yes)) and (b := numbers(no)):
        return settled(blend_numbers(mask, a, b))
    if isinstance(yes, Slots) or isinstance(no, Slots):
        if (first := slots(yes)) and (second := slots(no)):
            items = zip_longest(first.items, second.items, fillvalue=UNREACHED)
            flags = zip_longest(first.flags, second.flags, fillvalue=False)
            return Slots(
                [blend(mask, new, old, live) for new, old in items],
                [blend_masks(mask, *pair) for pair in flags],
                first.is_packed and second.is_packed,
            )
    return _blend_coded(mask, yes, no)


def _blend_coded(mask: Mask, yes: Column, no: Column) -> Column:
    (a, b), values = recoded([yes, no], len(mask))
    return coded(blend_numbers(mask, a, b), values)


def _sheets(columns: Sequence[Column]) -> list[Patched] | None:
    if Patched not in map(type, columns):
        return None
    found = [one for column in columns if (one := patched(column))]
    return (
        found
        if len(found) == len(columns) == sum(a.flags == found[0].flags for a in found)
        else None
    )


def _blend_sheets(mask: Mask, yes: Patched, no: Patched, live: Mask) -> Patched:
    """A sheet that goes back to where it was picked from brings only what was changed."""
    seen = both(mask, live)
    if seen is False:
        return no
    differing = _differing(seen, yes.base, no.base)
    changes = dict(no.changes)
    for at in sorted({*yes.changes, *no.changes, *(differing or ())}):
        new, old = yes.held(at), no.held(at)
        if new is not old and not _is_picked_from(new, old, mask):
            if (field := updated(seen, now(new), now(old))) is not now(old):
                changes[at] = field
    if differing is not None:
        return no if changes == no.changes else Patched(no.base, changes)
    base: Any = blend(mask, yes.base, no.base)
    return Patched(base, {at: no.held(at) for at in yes.changes} | changes)


def _differing(mask: Mask, new: Fixed | Coded, old: Fixed | Coded) -> list[int] | None:
    """The fields in which these lanes' sheets differ, if it is plain that they are few."""
    if is_same(mask, new, old):
        return []
    if type(old) is not Fixed:
        return None
    if isinstance(new, Fixed):
        used = [new.value]
    else:
        codes = new.codes.array if mask is True else new.codes.array.compress(mask)
        used = [new.values[code] for code in np.bincount(codes).nonzero()[0].tolist()]
    fields = [at for at, own in enumerate(old.value) if any(one[at] != own for one in used)]
    return fields if len(fields) <= _FEW_CHANGES else None


def updated(mask: Mask, new: Column, old: Column) -> Column:
    """A blend that leaves the very same column where nothing differs, so later blends are free."""
    if type(new) is Slots and new.is_full and (parts := slots(old)) and parts.is_full:
        if len(new.items) == len(parts.items):
            items = list(map(partial(updated, mask), new.items, parts.items))
            return old if items == list(parts.items) else Slots(items)
    return old if is_same(mask, new, old) else blend(mask, new, old)


def is_same(mask: Mask, a: Column, b: Column) -> bool:
    """Whether the columns are found to be equal in these lanes."""
    if a is b or mask is False:
        return True
    kinds = {type(a), type(b)}
    if kinds <= {Fixed, Coded}:
        if type(a) is Fixed and type(b) is Fixed:
            return bool(a.value == b.value)
        if type(a) is Coded and type(b) is Fixed:
            if a.values.count(b.value) == 1:
                differs = negated(a.codes.equals(a.values.index(b.value)))
                return not np.count_nonzero(both(mask, differs))
        size = len(a.codes.array if type(a) is Coded else b.codes.array)  # type: ignore[union-attr]
        x, y = recoded([a, b], size)[0]
    elif Numbers in kinds and ungapped(a)[1] is ungapped(b)[1] is True:
        if not (x := numbers(a)) or not (y := numbers(b)):  # type: ignore[assignment]
            return False
    else:
        return False
    return not np.count_nonzero(both(mask, (x.array != y.array)))


def _is_picked_from(new: Column | Later, old: Column | Later, mask: Mask) -> bool:
    if type(new) is not Later or (at := new.selector.tested_by(mask)) is None:
        return False
    picked = new.options[at].held(new.at)
    return picked is old or (type(picked) is type(old) is Fixed and picked.value is old.value)


def _choose_sheets(selector: Numbers, options: Sequence[Patched]) -> Patched:
    def later(at: int) -> Later:
        return Later(
            selector, options, at, lambda: choose(selector, [now(one.held(at)) for one in options])
        )

    base: Any = choose(selector, [option.base for option in options])
    changed = sorted({at for option in options for at in option.changes})
    return Patched(base, {at: later(at) for at in changed})


def without_idle_gaps(column: Column, live: Mask) -> Column:
    """Lanes that are switched off may hold None for a field, which would spread to every blend."""
    if type(column) is Numbers or type(column) is Fixed:
        return column
    inner, present = ungapped(column)
    return inner if present is True or not np.any(both(live, negated(present))) else column


def gapped(inner: Column, present: Mask) -> Column:
    return inner if present is True else NONE if present is False else Gapped(inner, present)


def codes_of(
    column: Column, size: int, among: Callable[[], Array] = lambda: None
) -> tuple[Numbers, Sequence[Any]]:
    if type(column) is Fixed:
        return constant(0), [column.value]
    if type(column) is Coded and len(column.values) <= _MOST_UNUSED:
        return column.codes, column.values
    codes, rows = distinct([column], size, among())
    return codes, [value for (value,) in rows]


class _Listed(list[Any]):
    """The first values of a `book`, which gives each value a code once and for all."""

    def __init__(self, book: dict[Any, int]) -> None:
        super().__init__(book)
        self.book = book


def _book_of(column: Column) -> dict[Any, int] | None:
    if type(column) is Coded and type(column.values) is _Listed:
        return None if None in column.values.book else column.values.book
    return None


def recoded(columns: Sequence[Column], size: int) -> tuple[list[Numbers], Sequence[Any]]:
    """Codes into one list of values. It goes on from the longest of theirs, so columns that are
    often mixed come to have the same book, and keep their codes."""
    own = [codes_of(column, size) for column in columns]
    longest = max((values for _, values in own), key=lambda one: (type(one) is _Listed, len(one)))
    has_none = any(None in values for _, values in own if type(values) is not _Listed)
    if type(longest) is _Listed and len(longest.book) <= _MOST_UNUSED and not has_none:
        book = longest.book
    else:
        book, longest = {value: code for code, value in enumerate(dict.fromkeys(longest))}, ()
    found = [
        codes
        if type(values) is _Listed and values.book is book
        else numbers(coded(codes, [book.setdefault(value, len(book)) for value in values]))
        for codes, values in own
    ]
    listed = longest if len(longest) == len(book) else _Listed(book)
    return [codes for codes in found if codes], listed


def choose(selector: Numbers, options: Sequence[Column], live: Mask = True) -> Column:
    """In each lane, the option that the selector numbers."""
    if selector.low < 0 or selector.high >= len(options):
        selector = selector.clipped(0, len(options) - 1)
    if selector.low == selector.high:
        return options[selector.low]
    if len(options) == 2:
        return blend(selector.equals(1), options[1], options[0], live)
    some = next((option for option in options if option is not UNREACHED), UNREACHED)
    options = [some if option is UNREACHED else option for option in options]
    if all(option is some for option in options):
        return some
    if all(type(option) is Numbers for option in options):
        return settled(_choose_numbers(selector, options))  # type: ignore[arg-type]
    known = [option.value for option in options if type(option) is Fixed]
    if len(known) == len(options):
        return coded(selector, known)
    if sheets := _sheets(options):
        return _choose_sheets(selector, sheets)
    if all(type(option) is Numbers or ungapped(option)[1] is True for option in options):
        if len(found := [n for option in options if (n := numbers(option))]) == len(options):
            return settled(_choose_numbers(selector, found))
        if any(isinstance(option, Slots) for option in options):
            parts = [part.items for option in options if (part := slots(option)) and part.is_full]
            if len(parts) == len(options) and len(set(map(len, parts))) == 1:
                return Slots([choose(selector, field) for field in zip(*parts, strict=True)])
        else:
            codes, values = recoded(options, len(selector.array))
            return coded(_choose_numbers(selector, codes), values)
    result = options[0]
    for at, option in enumerate(options):
        if option is not options[0]:
            result = blend(selector.equals(at), option, result)
    return result


def _choose_numbers(selector: Numbers, options: Sequence[Numbers]) -> Numbers:
    low, high = min(one.low for one in options), max(one.high for one in options)
    dtype, size = width(low, high), len(selector.array)
    if len(options) > _MOST_BLENDED:
        table = np.stack([np.broadcast_to(one.cast(dtype), size) for one in options])
        total = table[selector.index(), np.arange(size)]
    else:
        total = np.zeros(size, dtype)
        for at in range(selector.low, selector.high + 1):
            if options[at].low or options[at].high:
                total += options[at].cast(dtype) * selector.equals(at).view(np.int8)
    return Numbers(total.view(bool) if all(one.is_truth for one in options) else total, low, high)
