"""Sums of independent whole numbers, as products of polynomials with their weights.

A d2 is x + x², and (x + x²)² = x² + 2x³ + x⁴ lists the totals of 2d2 with their weights. A *packed*
polynomial is one long integer with a fixed number of bytes for each coefficient, so that Python's
own arithmetic adds and multiplies it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import comb, gcd

from ..runtime.meter import Meter

Spread = dict[int, int]

# Above this many bytes, FLINT's multiplication repays the time taken to import it.
_FLINT_BYTES = 150_000
_SHORT_BITS = 6_000  # of a packed power that is quicker to raise and take apart as it stands


def packed(coefficients: Sequence[int], size: int) -> int:
    return int.from_bytes(b"".join([c.to_bytes(size, "little") for c in coefficients]), "little")


def unpacked(number: int, size: int) -> list[int]:
    raw = number.to_bytes((number.bit_length() + 7) // 8, "little")
    return [int.from_bytes(raw[at : at + size], "little") for at in range(0, len(raw), size)]


def product(
    left: Sequence[int], right: Sequence[int], meter: Meter, *, often: bool = False
) -> list[int]:
    """Of two lists of coefficients. A product that is needed `often` goes to FLINT sooner."""
    size = (sum(left) * sum(right)).bit_length() // 8 + 1
    length = len(left) + len(right)
    meter.expect(length, 8 * size)
    meter.spend(length * (1 + size // 8))
    if length * size > (_FLINT_BYTES // 50 if often else _FLINT_BYTES):
        from flint import fmpz_poly

        return [int(c) for c in (fmpz_poly(list(left)) * fmpz_poly(list(right))).coeffs()]
    return unpacked(packed(left, size) * packed(right, size), size)


def _dense(spread: Spread, step: int) -> tuple[int, list[int]]:
    low = min(spread)
    return low, [spread.get(value, 0) for value in range(low, max(spread) + 1, step)]


def _step(*spreads: Spread) -> int:
    return gcd(*(value - low for one in spreads for low in [min(one)] for value in one)) or 1


def _sparse(low: int, step: int, coefficients: Sequence[int]) -> Spread:
    return {low + index * step: weight for index, weight in enumerate(coefficients) if weight}


def convolved(left: Spread, right: Spread, meter: Meter) -> Spread:
    pairs = len(left) * len(right)
    if pairs > 400 and min(len(left), len(right)) > 4:
        step = _step(left, right)
        if (max(left) - min(left) + max(right) - min(right)) // step < pairs // 3:
            (low, ours), (other_low, theirs) = _dense(left, step), _dense(right, step)
            return _sparse(low + other_low, step, product(ours, theirs, meter))
    meter.expect(pairs // 8)
    result: Spread = {}
    get = result.get
    meter.table = result
    smaller, larger = (left, right) if len(left) < len(right) else (right, left)
    for value, weight in smaller.items():
        for other, other_weight in meter.paced(larger.items(), 1):
            result[value + other] = get(value + other, 0) + weight * other_weight
    return result


def power(die: Spread, count: int, meter: Meter) -> Spread:
    """The sum of `count` such dice."""
    if count == 1:
        return die
    if len(die) == 1 or count == 0:
        return {value * count: weight**count for value, weight in die.items()} if count else {0: 1}
    low, bits = min(die), count * sum(die.values()).bit_length()
    if (length := (max(die) - low) * count + 1) * bits <= _SHORT_BITS:
        meter.spend(length)
        whole = sum([weight << (value - low) * bits for value, weight in die.items()]) ** count
        mask, places = (1 << bits) - 1, enumerate(range(0, length * bits, bits), low * count)
        return {value: weight for value, at in places if (weight := whole >> at & mask)}
    step = _step(die)
    span = (max(die) - min(die)) // step * count + 1
    sums = comb(count + len(die) - 1, count) if min(count, len(die)) < 30 else span
    meter.expect(min(span, sums), 40 + count * sum(die.values()).bit_length() // 8)
    if span > sums * count // 2:
        result = die
        for _ in range(count - 1):
            result = convolved(result, die, meter)
        return result
    low, coefficients = _dense(die, step)
    return _sparse(low * count, step, _dense_power(coefficients, count, meter))


def _dense_power(p: list[int], n: int, meter: Meter) -> list[int]:
    """f = p^n obeys f' p = n p' f, which gives each coefficient from those before it.

    Multiplied by (1 - x)^2, that equation has few terms wherever p's weights come in level
    stretches, as those of fair and exploding dice do.
    """
    top = (len(p) - 1) * n
    a, b = [*p], [*(n * index * c for index, c in enumerate(p) if index), 0]
    level_a, level_b = _differenced(_differenced(a)), _differenced(_differenced(b))
    if _terms(level_a, level_b) < _terms(a, b):
        a, b = level_a, level_b
    terms = [(j, b[j - 1] + j * a[j], a[j]) for j in range(1, len(a)) if a[j] or b[j - 1]]
    is_symmetric = p == p[::-1]
    last = top // 2 if is_symmetric else top
    cost = len(terms) * (1 + n * sum(p).bit_length() // 2000)
    f = [0] * len(a) + [p[0] ** n]
    for k in range(1, last + 1):
        meter.spend(cost)
        total = 0
        for j, fixed, falling in terms:
            total += (fixed - k * falling) * f[-j]
        f.append(total // (k * a[0]))
    half = f[len(a) :]
    return half + half[: top - last][::-1]


def _differenced(coefficients: list[int]) -> list[int]:
    return [after - before for before, after in pairwise([0, *coefficients, 0])]


def _terms(a: list[int], b: list[int]) -> int:
    return sum(bool(x or y) for x, y in zip(a[1:], b, strict=False))
