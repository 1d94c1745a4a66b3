"""Each way of counting a pool, on pools large enough to take its short cuts."""

from collections import Counter
from fractions import Fraction
from math import comb, prod

import pytest
from brute_force import Odometer, brute_force, falls, frozen
from generated_pools import as_rule

import houserule

POOLS = [
    "5d4",
    "2d3 + 2d4 + 1d6",
    "4d{1,1,2,4,5}",
    "pool(die for die in 4d5 if die != 2)",
    "pool(draw([1, 2, 3, 3, 5, 6], 4))",
    "pool(1d2 + 1d2 for n in 1..4)",
    "reroll(2d3 + 1d4, 1)",
    "3d3xo",
    "pool([1d2, 1d3, 1d4 + 1, 2])",
    "(if 1d2 == 1 then (1d2)d4 else 3d3)",
]
READERS = [
    "p + 0",
    "[count(p, >= 3), count(p, 1), sum(die * die for die in p)]",
    "highest(p, 2) + 0",
    "lowest(p, 3) + 0",
    "lowest(highest(p, 3), 2) + 0",
    "[highest(p, 2) + 0, lowest(p) + 0, count(p, 3)]",
    "sum(die.sides for die in highest(p, 2))",
    "count(highest(p, 3), >= 3)",
    "highest(p, 2) + lowest((die % 3 for die in p), default=0)",
    "[sum(highest((die % 3 for die in p), 2)), highest(p, 2) + 0]",
    "highest(s.size * s.face for s in sets(p + 1d1))",
    "highest((s.size * s.face for s in sets(p) if s.size > 1), default=0)",
    "[count(sets(p).size, >= 2), first(sets(p).size, default=0), p + 0]",
    "highest(runs(p).size, default=0)",
    "[sum(r.total for r in runs(p) if r.size > 1), count(runs(p))]",
    "[highest(runs(p).size, default=0), highest(sets(p).size, default=0)]",
    "count(a > b for a, b in pairs(p, 2d3))",
    "count(a >= b for a, b in pairs(p, 2d3))",
    "sum((a > b) - (a < b) for a, b in pairs(sorted(p), sorted(2d3)))",
    "sum((a > b) - (a < b) for a, b in pairs(highest(p, 2), highest(2d3, 3)))",
    "sum(a * b for a, b in pairs(p, 1d3))",
    "count(p, highest(p))",
    "[highest(p) - lowest(p), p - lowest(p)]",
    "[sum(without(p, lowest(p, 2))), sum(without(p, highest(p)))]",
    "[sum(without(p, 1d4)), sum(without([1, 2, 2, 3], p))]",
    "highest(if 1d2 == 1 then p else 0d6, default=0)",
    "lowest(if 1d2 == 1 then p else 0d6, default=9)",
    "first(if 1d2 == 1 then p else 0d6, default=0)",
    "sorted(p)",
    "running_total(4 - die for die in p if die < 4)",
    "sorted(highest(p, 2))",
    "sum(die / 2 for die in p)",
]


@pytest.mark.parametrize("pool", POOLS)
def test_every_reader_of_a_pool(pool):
    rules = "".join(
        f"  r{index}:\n    steps:\n      p: {pool}\n      value: '{reader}'\n"
        for index, reader in enumerate([*READERS, "[[die, die.sides] for die in p]"])
    )
    ruleset = houserule.loads(f"rules:\n{rules}")
    # A pool does not know the order in which it fell, so one sequence stands for its like.
    starts, chances = {}, Counter()
    last = f"r{len(READERS)}"
    for faces, chance, dice in falls(ruleset, last, lambda roll: roll.value, Odometer(40)):
        starts[dice] = faces
        chances[dice] += chance
    for index, reader in enumerate(READERS):
        name, wanted = f"r{index}", Counter()
        for dice, start in starts.items():
            for outcome, chance in brute_force(ruleset, name, start=start)[0].items():
                wanted[outcome] += chance * chances[dice]
        assert {frozen(k): p for k, p in ruleset.odds(name).items()} == dict(wanted), reader


def ways_to_total(count, sides, total):
    terms = range((total - count) // sides + 1)
    return sum((-1) ** k * comb(count, k) * comb(total - sides * k - 1, count - 1) for k in terms)


@pytest.mark.parametrize(("count", "sides"), [(7, 6), (40, 20), (120, 6)])
def test_large_sums_match_the_closed_form(count, sides):
    odds = houserule.odds(f"{count}d{sides}")
    assert dict(odds) == {
        total: Fraction(ways_to_total(count, sides, total), sides**count)
        for total in range(count, count * sides + 1)
    }


def test_large_independent_totals_combine():
    assert dict(houserule.odds("(200d6) + (200d6)")) == dict(houserule.odds("400d6"))
    assert houserule.odds("300d6 - 300d6")[0] == houserule.odds("600d6")[2100]
    assert houserule.odds("300d6 > 300d6")[True] == (1 - houserule.odds("600d6")[2100]) / 2


@pytest.mark.parametrize(
    ("text", "chance"),
    [
        ("1d6! >= 8", Fraction(5, 36)),
        ("1d6! >= 301", Fraction(1, 6**50)),
        ("1d6!! // 2 >= 150", Fraction(1, 6**50)),
        ("-1d6! <= -8", Fraction(5, 36)),
        ("min(1d6!, 200) == 200", Fraction(5, 6**34)),
        ("max(1d4!, 1d6!) <= 4", Fraction(3, 4) * Fraction(4, 6)),
        ("{1d4!, 1d6!}kh1 <= 4", Fraction(1, 2)),
        ("1d6! ** 2 > 200", Fraction(1, 54)),
        ("100 / 1d6! > 10", Fraction(11, 12)),
        ("{1d6!, 1d8!, 1d10!, 1d6!}kh2 == 2", Fraction(1, 2880)),
        ("count(highest(explode(2d8) + explode(1d6), 2), >= 2) == 0", Fraction(1, 384)),
        ("2d6! == 2", Fraction(1, 36)),
        ("2d6!dl1 == 1", Fraction(1, 36)),
        ("2d6!cs>=6 == 0", Fraction(25, 36)),
        ("2d6!>=5kh1 == 6", 1 - Fraction(4, 5) ** 2),
        ("2d6!!kl1 > 6", Fraction(1, 36)),
        ("any((1d6! for n in 1..2), > 6)", Fraction(11, 36)),
    ],
)
def test_an_endless_roll_that_is_only_compared_is_exact(text, chance):
    odds = houserule.odds(text)
    assert (odds[True], odds.tail) == (chance, 0)


@pytest.mark.parametrize(
    ("text", "mean"),
    [("1d6!", Fraction(21, 5)), ("2 * 3d6! - 1d4!", Fraction(328, 15)), ("1d6!p", 4)],
)
def test_the_mean_of_an_endless_sum_is_exact(text, mean):
    odds = houserule.odds(text)
    assert (odds.mean, odds.mean_is_exact) == (mean, True)
    assert 0 < odds.tail <= Fraction(1, 10**12)


@pytest.mark.parametrize("text", ["1d6! > 1d6!", "1d6! % 2", "(1d4!)d2", "count(sets(2d4!))"])
def test_other_endless_rolls_state_their_tail(text):
    odds = houserule.odds(text)
    assert 0 < odds.tail <= Fraction(1, 10**12)
    assert sum(odds.values()) + odds.tail == 1


def test_the_tail_is_bounded_after_a_rare_condition():
    odds = houserule.odds("1d6!", given="result > 60")
    assert odds[61] == Fraction(1, 6)
    assert odds.tail <= Fraction(1, 10**12)


@pytest.mark.parametrize(
    "text", ["1 / (1d6! - 601)", "1 / (1d6! - 1d6! - 200)", "(120 - 1d6!)d6 >= 0"]
)
def test_a_failure_does_not_hide_in_the_tail(text):
    with pytest.raises(houserule.Error, match=r"chance of <0.01% \(about \d"):
        houserule.odds(text)


def test_an_answer_does_not_hide_in_the_tail():
    assert houserule.odds("1d6! > 1d6! + 200")[True] > 0


def test_at_least_counts_the_tail_where_it_is_known_to_lie():
    odds = houserule.odds("1d6!")
    assert (odds.at_least(1), odds.at_least(7)) == (1, Fraction(1, 6))


def test_an_example_cannot_call_a_rare_outcome_impossible():
    rules = houserule.loads(
        "rules:\n  r:\n    steps: {x: 1d6!}\n    examples:\n"
        "      - odds: {x: {96: 0}}\n      - odds: {x: {97: 0}}\n"
    )
    assert [result.status for result in rules.check()] == ["passed", "failed"]


@pytest.mark.parametrize(
    "steps",
    [
        {
            "p": "18d12 + 18d10 + 18d8 + 18d6 + 18d4",
            "x": "[count(p, >= 4), highest((die.sides for die in p if die < 4), default=0)]",
        },
        {
            "sizes": "[4, 6, 8, 10, 12]",
            "hits": "count((18)d(size), >= 4) for size in sizes",
            "x": "[sum(hits), highest((sizes[i] for i in 1..5 if hits[i] < 18), default=0)]",
        },
    ],
)
def test_a_count_and_the_largest_miss_of_many_sizes(steps):
    odds = houserule.loads(as_rule(steps)).odds("main")
    hit = {sides: Fraction(sides - 3, sides) for sides in (4, 6, 8, 10, 12)}
    others = prod(chance**18 for sides, chance in hit.items() if sides != 8)
    assert odds[89, 8] == others * 18 * hit[8] ** 17 * (1 - hit[8])
