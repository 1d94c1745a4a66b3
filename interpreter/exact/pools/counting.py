"""Ways to count a pool's outcomes that beat folding, each for a whole family of readers.

Each gives None where it does not apply. `sums` shows the manner: to count the sixes and the ones of
9d6, let a six be worth 10 and a one 1. That is a plain sum, whose total 32 means 3 and 2.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, partial, reduce
from itertools import accumulate, chain, groupby, islice, product, repeat
from math import comb, factorial
from operator import add, itemgetter, mul

from houserule.runtime.meter import Meter
from houserule.runtime.primitives import set_of

from .. import polynomials
from ..tables import Row, Weights, merged
from .folding import Group
from .readers import Fold

_HEAVIEST_DIE = 2_000
_WHOLE = {int, bool, type(None)}


def sums(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """Totals and counts: all of them ride in the digits of one number, a polynomial's exponent."""
    if any(r.shape or r.reducer != "sum" for r in readers) or any(g.is_deck for g in groups):
        return None
    sides = [reader.side for reader in readers]
    gains = [[[face[side] for face in group.weights] for side in sides] for group in groups]
    if not {type(gain) for die in gains for column in die for gain in column} <= _WHOLE:
        return _odd_sums(groups, sides, meter)
    gains = [[[gain or 0 for gain in column] for column in die] for die in gains]
    digits, place = [], 1  # for each side: its place in the number, its least total, and its base
    for columns in zip(*gains, strict=True):
        low = sum(min(column) * group.count for column, group in zip(columns, groups, strict=True))
        high = sum(max(column) * group.count for column, group in zip(columns, groups, strict=True))
        digits.append((place, low, high - low + 1))
        place *= high - low + 1
    places = [place for place, _, _ in digits]
    rolled = []
    for die, group in zip(gains, groups, strict=True):
        faces = zip(*die, group.weights.values(), strict=True)
        spread = merged((sum(map(mul, face, places)), weight) for *face, weight in faces)
        rolled.append(polynomials.power(spread, group.count, meter))
    total = reduce(partial(polynomials.convolved, meter=meter), rolled)
    if len(sides) == 1:
        return dict(zip(zip(total), total.values(), strict=True))
    origin = sum(place * low for place, low, _ in digits)
    return {
        tuple([(code - origin) // place % base + low for place, low, base in digits]): weight
        for code, weight in total.items()
    }


def _odd_sums(groups: Sequence[Group], sides: list[int], meter: Meter) -> Weights:
    """Of fractions, or of endless numbers."""
    totals: Weights = {(0,) * len(sides): 1}
    for group in groups:
        die = [([0 if f[s] is None else f[s] for s in sides], w) for f, w in group.weights.items()]
        for _ in range(group.count):
            earlier, totals = totals, {}
            for row, weight in earlier.items():
                meter.table = totals
                meter.spend(8 * len(die))
                for values, share in die:
                    key = tuple(map(add, row, values))
                    totals[key] = totals.get(key, 0) + weight * share
    return totals


class _Series:
    """Exponential series up to so many dice, times `whole` to keep them in whole numbers."""

    def __init__(self, dice: int, faces: int, meter: Meter) -> None:
        self.dice, self.meter, self.whole = dice, meter, factorial(dice)
        self.known: dict[Row, list[int]] = {}
        meter.expect(faces * dice * 8, self.whole.bit_length() // 4)
        self.scales = list(accumulate(range(dice, 0, -1), mul, initial=1))[::-1]

    def times(self, left: list[int], right: list[int]) -> list[int]:
        both = polynomials.product(left, right, self.meter, often=True)[: self.dice + 1]
        return [c // self.whole for c in both] + [0] * (self.dice + 1 - len(both))

    def of(self, weight: int, counts: int, faces: int) -> list[int]:
        """For so many faces of one weight. `counts` has a bit for each count that they may have."""
        if (key := (weight, counts, faces)) not in self.known:
            if faces > 1 and counts > 0 and not counts & (counts + 1):
                rolls = self._capped(counts.bit_length() - 1, faces)
                powers = accumulate([weight] * self.dice, mul, initial=1)
                self.known[key] = list(map(mul, map(mul, rolls, powers), self.scales))
            elif faces > 1:
                halves = (self.of(weight, counts, half) for half in (faces // 2, -(faces // -2)))
                self.known[key] = self.times(*halves)
            else:
                self.known[key] = [
                    weight**c * scale if counts >> c & 1 else 0
                    for c, scale in enumerate(self.scales)
                ]
        return self.known[key]

    def _capped(self, cap: int, faces: int) -> list[int]:
        """For each number of dice, the rolls with no face more than `cap` times. One more die can
        show any face, unless that is full, which leaves the other dice one face fewer."""
        full = [1]  # the ways to pick `cap` dice from `cap`, from one more, and so on
        for extra in range(1, self.dice - cap):
            full.append(full[-1] * (cap + extra) // extra)
        rolls: list[int] = []
        for spent in range(min(faces, self.dice // (cap + 1)), -1, -1):
            dice, barred, rolls = self.dice - spent * (cap + 1), map(mul, full, rolls), [1]
            self.meter.spend(dice * (1 + self.dice**2 // 50_000))
            for lost in islice(chain(repeat(0, cap), barred, repeat(0)), dice):
                rolls.append((faces - spent) * (rolls[-1] - lost))
        return rolls


def best_set(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """The best of a pool's sets. No set beats a bar if each face keeps to the counts that do not,
    which is a product of one exponential series for each face."""
    reader, group = readers[0], groups[0]
    if len(readers) > 1 or len(groups) > 1 or group.is_deck:
        return None
    if (reader.shape, reader.reducer) != ("sets", "top") or reader.windows:
        return None
    dice, faces = group.count, list(group.by_side(reader.side).items())
    series = _Series(dice, len(faces), meter)
    allowed = [1] * len(faces)  # for each face, a bit for each count
    scores = []
    for (at, (face, _)), count in product(enumerate(faces), range(1, dice + 1)):
        if face is None or (score := reader.add(None, set_of(face, count))) is None:
            allowed[at] |= 1 << count
        else:
            scores.append((score, at, count))

    def ways() -> int:
        alike = Counter(zip((weight for _, weight in faces), allowed, strict=True))
        last, *others = (series.of(*key, number) for key, number in alike.items())
        meter.spend(dice * (1 + dice // 8))
        if not others:
            return last[-1]
        return sum(map(mul, reduce(series.times, others), last[::-1])) // series.whole

    weights = {(reader.default,): (below := ways())}
    for score, newly in groupby(sorted(scores), itemgetter(0)):
        for _, at, count in newly:
            allowed[at] |= 1 << count
        earlier, below = below, ways()
        weights[score,] = weights.get((score,), 0) + below - earlier
    return {row: weight for row, weight in weights.items() if weight}


def best_sets(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """A pool's few best sets. Go through those, and count the other dice as `best_set` does."""
    group, side = groups[0], readers[0].side
    if len(groups) > 1 or group.is_deck:
        return None
    if any((r.shape, r.side) != ("sets", side) or not r.windows for r in readers):
        return None
    die = group.by_side(side)
    series, absent = _Series(group.count, len(die), meter), die.pop(None, 0)
    stops = [reader.span(group.count)[1] for reader in readers]
    depth, weights = max(stops), dict[Row, int]()
    meter.table = weights

    @cache
    def others(size: int, higher: Row, lower: Row) -> list[int]:
        """Of faces with these weights, which make no better set than one of this size."""
        caps = (higher, (1 << size) - 1), (lower, (2 << size) - 1)
        parts = [series.of(w, bits, n) for own, bits in caps for w, n in Counter(own).items()]
        meter.keep(100 + group.count * (40 + series.whole.bit_length() // 4), group.count)
        return reduce(series.times, parts, series.of(absent, -1, 1))

    def count(taken: Row, ways: int) -> None:
        pairs = zip(readers, stops, strict=True)
        row = tuple([r.result(reduce(r.add, taken[:stop], r.empty)) for r, stop in pairs])
        weights[row] = weights.get(row, 0) + ways

    def extend(taken: Row, faces: Row, left: int, share: int, orders: int) -> None:
        """The sets `taken` weigh `share`, and their dice can change places in `orders` ways."""
        if absent or not left:
            count(taken, absent**left * share * series.whole // orders // factorial(left))
        bar, free = taken[-1] if taken else (left + 1,), tuple(map(die.get, faces))
        for size in range(min(left, bar[0]), 0, -1):
            if not absent and size * len(faces) < left:
                break
            meter.spend(len(faces) * (10 + len(faces) // 8))
            wider = orders * factorial(size)
            for at, face in enumerate(faces):
                if (found := set_of(face, size)) > bar:
                    continue
                own = share * die[face] ** size
                if len(taken) + 1 < depth:
                    extend((*taken, found), faces[:at] + faces[at + 1 :], left - size, own, wider)
                elif ways := others(size, free[:at], free[at + 1 :])[left - size]:
                    count((*taken, found), ways * own // wider)

    extend((), tuple(sorted(die, reverse=True)), group.count, 1, 1)
    return weights


def presence(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights | None:
    """Runs care only whether a face shows. By inclusion and exclusion, one that shows is a factor
    y^weight - 1, and in the end y^k stands for the k^dice rolls within that much weight."""
    group, side = groups[0], readers[0].side
    if (
        len(groups) > 1
        or group.is_deck
        or any((r.shape, r.side) != ("runs", side) for r in readers)
    ):
        return None
    faces, heaviness = group.by_side(side), sum(group.weights.values())
    if heaviness > _HEAVIEST_DIE:
        return None
    size = 2 * len(faces) // 8 + 1
    layer: Weights = {tuple(reader.start for reader in readers): 1 << 8 * size * faces.pop(None, 0)}
    for face in sorted(faces, reverse=True):
        earlier, layer = layer, {}
        meter.table = layer
        for state, terms in earlier.items():
            meter.spend(10 + heaviness * size // 100)
            for count, factored in ((0, terms), (1, (terms << 8 * size * faces[face]) - terms)):
                own = zip(readers, state, strict=True)
                key = tuple([r.close(r.step(s, face, count), face) for r, s in own])
                layer[key] = layer.get(key, 0) + factored
    finished = merged(
        (tuple(r.finish(s) for r, s in zip(readers, state, strict=True)), terms)
        for state, terms in layer.items()
    )
    half = 1 << 8 * size - 1
    bias = polynomials.packed([half] * (heaviness + 1), size)
    rolls = [weight**group.count for weight in range(heaviness + 1)]
    weights = {
        row: sum(map(mul, polynomials.unpacked(terms + bias, size), rolls)) - half * sum(rolls)
        for row, terms in finished.items()
    }
    return {row: weight for row, weight in weights.items() if weight}


def listing(groups: Sequence[Group], readers: Sequence[Fold], meter: Meter) -> Weights:
    """What is left: go through every roll, without regard to order."""
    reader = readers[0]
    is_the_list = len(readers) == 1 and (reader.shape, reader.reducer) == ("", "collect")
    faces = list(dict.fromkeys(face for group in groups for face in group.weights))
    if is_the_list:
        dice = [group.by_side(reader.side) for group in groups]
    else:
        numbers = {face: number for number, face in enumerate(faces)}
        dice = [{numbers[face]: w for face, w in group.weights.items()} for group in groups]
    is_falling = reader.order >= 0
    rolls: Collection[tuple[Row, int]] = _multisets(dice[0], groups[0], is_falling, meter)
    for die, group in zip(dice[1:], groups[1:], strict=True):
        more = _multisets(die, group, is_falling, meter)
        meter.expect(len(rolls) * len(more), 200 + 8 * sum(one.count for one in groups))
        both: Weights = {}
        for roll, weight in rolls:
            meter.spend(4 * len(more))
            for added, share in more:
                key = tuple(sorted(roll + added, reverse=is_falling))
                both[key] = both.get(key, 0) + weight * share
        rolls = both.items()
    if is_the_list:
        return {(roll,): weight for roll, weight in rolls}
    weights: Weights = {}
    for roll, weight in rolls:
        meter.table = weights
        meter.spend(4 * len(roll) * len(readers))
        shown = [faces[index] for index in roll]
        row = tuple([one.on_dice(meter, shown) for one in readers])
        weights[row] = weights.get(row, 0) + weight
    return weights


def _multisets(die: Weights, group: Group, is_falling: bool, meter: Meter) -> list[tuple[Row, int]]:
    """Each roll, sorted. A face that is None leaves no die."""
    dice = group.count
    if not group.is_deck:
        is_vast = min(dice, len(die)) > 100
        meter.expect(1 << 64 if is_vast else comb(dice + len(die) - 1, dice), 250 + 16 * dice)
    layers: list[list[tuple[Row, int]]] = [[((), 1)], *([] for _ in range(dice))]
    order = sorted((face for face in die if face is not None), reverse=is_falling)
    faces = order + [None] * (None in die)
    for face in faces:
        for size in range(dice, dice - 1 if face is faces[-1] else 0, -1):
            meter.spend(size >> 3)
            for count in range(1, size + 1):
                if layers[size - count] and (ways := group.ways(die[face], count, size)):
                    added = () if face is None else (face,) * count
                    meter.expect(len(layers[size]) + len(layers[size - count]), 250 + 16 * dice)
                    meter.spend(len(layers[size - count]) * (1 + dice // 16) + dice**2 // 5000)
                    layers[size] += [(roll + added, w * ways) for roll, w in layers[size - count]]
    return layers[dice]
