"""The general sweep, on pools so small that they would be listed, held to the brute force."""

import random
from fractions import Fraction

import pytest
from brute_force import hold_to_brute_force
from generated_cards import card_rule, deck_rule, places_rule, sequence_rule
from generated_pools import as_rule, chain_rule, cups_rule, pool_rule, second_roll_rule, sizes_rule

import houserule
from houserule.exact.plan import chained_rolls
from houserule.exact.sweep import by_faces, grids, kernel, residuals


def sweep_everything(monkeypatch, order):
    """Gives a list that gains an item for each sweep that ends."""
    ended = []

    def in_one_order(context, make):
        ended.append(next(filter(None, make(order).steps)))
        yield
        return ended[-1]

    monkeypatch.setattr(kernel, "FEW_ROLLS", 0)
    monkeypatch.setattr(kernel.GeneralKernel, "_rival", lambda *_: None)
    monkeypatch.setattr(grids, "FEWEST_CARDS", 0)
    monkeypatch.setattr(chained_rolls, "FEWEST_DICE", 0)
    if order in (1, 2):
        monkeypatch.setattr(by_faces, "_MANY_STATES", 0)
        monkeypatch.setattr(by_faces, "_WORTHWHILE", 1)
    monkeypatch.setattr(residuals, "_raced", in_one_order)
    return ended


@pytest.mark.parametrize("order", range(4))
def test_random_readings_of_pools(monkeypatch, order):
    ended = sweep_everything(monkeypatch, order)
    for seed in range(order, 200, 4):
        hold_to_brute_force(pool_rule(random.Random(seed).choice))
    assert len(ended) > 20


@pytest.mark.parametrize("order", range(2))
@pytest.mark.parametrize("rule", [card_rule, places_rule, deck_rule])
def test_random_readings_of_a_hand_by_place(monkeypatch, rule, order):
    ended = sweep_everything(monkeypatch, order)
    for seed in range(order, 36, 2):
        hold_to_brute_force(rule(random.Random(seed).choice))
    assert len(ended) > 3


@pytest.mark.parametrize(("order", "few_forms"), [(0, 0), (1, 0), (0, 1000)])
def test_second_rolls_together_with_the_first_and_after_it(monkeypatch, order, few_forms):
    ended = sweep_everything(monkeypatch, order)
    monkeypatch.setattr(kernel, "_FEW_FORMS", few_forms)
    for seed in range(15):
        hold_to_brute_force(second_roll_rule(random.Random(seed + 15 * order).choice))
    assert len(ended) > 7


def test_faces_and_places_take_turns_until_one_ends(monkeypatch):
    monkeypatch.setattr(kernel, "_FEW_PLACED", 0)
    monkeypatch.setattr(kernel, "_PLACES_WAIT", 0)
    monkeypatch.setattr(kernel.GeneralKernel, "_rival", lambda *_: None)
    hold_to_brute_force(
        "rules:\n  main:\n    steps:\n      h: draw(0..5, 4)\n"
        "      x: count(count(unique(h[i] // 2 for i in 1..n)) == n for n in 1..4)\n"
    )


def test_random_chains_of_pools(monkeypatch):
    sweep_everything(monkeypatch, 0)
    for seed in range(20):
        hold_to_brute_force(chain_rule(random.Random(seed).choice))


@pytest.mark.parametrize("rule", [cups_rule, sizes_rule])
def test_random_lists_of_pools_and_sizes_of_sets(monkeypatch, rule):
    ended = sweep_everything(monkeypatch, 0)
    for seed in range(20):
        hold_to_brute_force(rule(random.Random(seed).choice))
    assert len(ended) > 3


def test_a_long_chain_of_pools_is_counted_die_by_die():
    rules = houserule.loads(
        "rules:\n  main:\n    steps:\n      a: 300d6\n      b: (count(a, > 2) + count(a, 6))d6\n"
        "      x: count(b, 6) + count((count(b, in 4..5))d6, < 4)\n"
    )
    assert rules.odds("main").mean == 300 * Fraction(5, 6) * Fraction(1, 3)


def test_random_readings_of_lists_from_first_to_last(monkeypatch):
    ended = sweep_everything(monkeypatch, 0)
    for seed in range(20):
        hold_to_brute_force(sequence_rule(random.Random(seed).choice))
    assert len(ended) > 8


@pytest.mark.parametrize("pool", ["4d4", "4d{1,1,2,5}", "(x for x in 4d4 if x > 1)", "2d2 + 2d3"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_best_few_sets(pool, count):
    hold_to_brute_force(
        f"rules:\n  main:\n    steps:\n      best: highest(sets({pool}), {count})\n"
        "      x: 100 * sum(best.total) + 10 * count(best) + lowest(best.face, default=0)\n"
    )


@pytest.mark.parametrize("deck", ["0..8", "0..7", "0..5", "[0, 0, 1, 1, 3, 3, 4, 4]"])
@pytest.mark.parametrize("cards", [1, 3])
def test_sets_by_rank_and_by_suit(monkeypatch, deck, cards):
    ended = sweep_everything(monkeypatch, 0)
    hold_to_brute_force(
        f"rules:\n  main:\n    steps:\n      hand: draw({deck}, {cards})\n"
        "      suits: sets(card // 3 for card in hand)\n"
        "      x: 10 * suits[1].size + 6 // count(sets(card % 3 for card in hand), it.size < 3)\n"
    )
    assert ended or cards == 1


@pytest.mark.parametrize("order", range(2))
@pytest.mark.parametrize("reading", ["highest(({}), by=it % 2)", "sum(running_total({}))"])
@pytest.mark.parametrize("items", ["6 // h[i] for i in 1..2", "h[i] for i in 3..4 if h[i] != 2"])
def test_lists_of_items_that_may_have_no_value(monkeypatch, order, reading, items):
    sweep_everything(monkeypatch, order)
    hold_to_brute_force(
        "rules:\n  main:\n    steps:\n      h: draw(0..4, 4)\n"
        f"      x: {reading.format(items)} + h[4]\n"
    )


def test_a_rival_that_can_only_tie_leaves_the_best_so_far(monkeypatch):
    ended = sweep_everything(monkeypatch, 0)
    hold_to_brute_force(
        "rules:\n  main:\n    steps:\n      a: 3d4\n"
        "      x: max(count(unique(a)) + a[2], highest(max(x, 5) for x in a), 5)\n"
    )
    assert ended


def test_five_cards_make_the_known_flushes_and_full_houses():
    rules = houserule.loads(
        "rules:\n  main:\n    steps:\n      hand: draw(0..51, 5)\n"
        "      ranks: sets(card % 13 for card in hand)\n"
        "      is_flush: count(sets(card // 13 for card in hand)) == 1\n"
        "      x: is_flush + 2 * (count(ranks) == 2 and ranks[1].size == 3)\n"
    )
    odds = rules.odds("main")
    assert [odds[1] * 2_598_960, odds[2] * 2_598_960] == [5_148, 3_744]


def test_a_truth_value_does_not_become_a_number(monkeypatch):
    ended = sweep_everything(monkeypatch, 0)
    hold_to_brute_force(
        "rules:\n  main:\n    steps:\n      c: n + 1d2 for n in [0, 0, 2]\n"
        "      a: pool(n // 2 for n in c)\n      b: pool(n % 2 for n in c)\n"
        "      x: sets(lowest(a, 2))[1].size in runs(without(a, sum(unique(sorted(b))))).size\n"
    )
    assert ended


def test_pools_with_too_many_rolls_to_list():
    """Each mean follows from the chance for one face."""
    assert houserule.odds("sum(unique(20d20))").mean == 210 * (1 - Fraction(19, 20) ** 20)
    shared = houserule.odds("count(unique(20d10)) - count(without(unique(12d10), 12d10))")
    absent = Fraction(9, 10) ** 12
    assert shared.mean == 10 * (1 - Fraction(9, 10) ** 20) - 10 * (1 - absent) * absent


@pytest.mark.parametrize(
    ("roll", "one", "other"),
    [
        ("6d6 + 6d8 + 4d10", "sum(without(a, highest(a)))", "sum(lowest(a, 15))"),
        ("draw(0..51, 9)", "highest(a, by=it // 4) // 4", "highest(card // 4 for card in a)"),
        ("draw(0..19, 6)", "highest(a, by=it // 4) % 4", "a[2] % 4"),
        (
            "draw(0..59, 40)",
            "position((card < 24 for card in a), true) > 2",
            "min(a[1], a[2]) > 23",
        ),
        (
            "9d8",
            "sum(without(a, repeat(sets(a)[1].face, sets(a)[1].size)))",
            "a - sets(a)[1].total",
        ),
        (
            "12d6",
            "sum(reroll(a, < highest(a))) - count(a, highest(a)) * highest(a)",
            "sum((count(a, < highest(a)))d6)",
        ),
        (
            "draw(0..51, 10)",
            "sets(a[i] % 13 for i in 1..5)[1].size - sets(a[i] % 13 for i in 6..10)[1].size",
            "sets(a[2 * i] % 13 for i in 1..5)[1].size"
            " - sets(a[i] % 13 for i in [1, 3, 5, 7, 9])[1].size",
        ),
        ("draw(0..51, 13)", "count(a, it % 4 == a[13] % 4)", "count(a, it // 13 == a[1] // 13)"),
        (
            "12d10",
            "sum(x for x in a if x not in 1..2 and x + 1 not in a)",
            "sum(x for x in a if x > 2 and count(a, x + 1) == 0)",
        ),
        ("12d8", "highest(reversed(1..8), by=count(a, it))", "sets(a)[1].face"),
        (
            "4d6 + 3d8 + 3d10",
            "sum(without(a, highest(a)) + 1d(highest(a).sides))",
            "sum(a) - highest(a) + sum(1d(highest(a).sides))",
        ),
        (
            "4d4 + 4d8",
            "count(reroll(a, < highest(a)), 8)",
            "count(a, 8) + count((count(a, it.sides == 8 and it < highest(a)))d8, 8)",
        ),
        (
            'draw(repeat("Land", 24) + repeat("spell", 36), 14)',
            '"land" in (a[i] for i in 1..7)',
            'count(a[i] == "land" for i in 8..14) > 0',
        ),
        (
            "draw(0..51, 10)",
            "sum(x % 13 + 1d6 for x in [a[1], a[2], a[3]])",
            "sum(a[i] % 13 for i in 8..10) + 3d6",
        ),
        (
            "draw(0..51, 8)",
            "count(w[1] // 4 == w[2] // 4 for w in choices(a, 2))",
            "sum(s.size * (s.size - 1) // 2 for s in sets(x // 4 for x in a))",
        ),
        (
            "12d6",
            "[count(a, f) for f in [6, 5, 4, 3, 2, 1]] > [2, 2, 2, 2, 2, 2]",
            "reversed(sorted(a)) > [6, 6, 5, 5, 4, 4, 3, 3, 2, 2, 1, 1]",
        ),
        (
            "5d6 for n in 1..4",
            "max(sum(count(c, f) for c in a) for f in 1..6)",
            "sets(flatten(a))[1].size",
        ),
        ("16d8", "count(a, sets(a)[1].face)", "sets(a)[1].size"),
    ],
)
def test_two_spellings_agree_where_rolls_are_too_many_to_list(roll, one, other):
    rules = houserule.loads(f"rules:\n  main:\n    steps:\n      a: {roll}\n")
    assert dict(rules.odds("main", of=one)) == dict(rules.odds("main", of=other))


@pytest.mark.parametrize(
    "text", ["sum(unique(2000d50))", "sum(x * y for x, y in pairs(40d20, 40d20))"]
)
def test_a_sweep_keeps_within_its_memory(text):
    rules = houserule.loads(
        f"rules:\n  main:\n    steps:\n      x: {text}\n", limits=houserule.Limits(megabytes=5)
    )
    with pytest.raises(houserule.LimitError, match="megabytes"):
        rules.odds("main")


def test_listing_the_rolls_of_very_many_coins_keeps_to_its_time():
    rules = houserule.loads(
        "rules:\n  main:\n    steps:\n      g: sorted(sets(5000d2), by=face)\n"
        "      x: g[count(g)].size - g[1].size\n",
        limits=houserule.Limits(seconds=0.2),
    )
    with pytest.raises(houserule.LimitError):
        rules.odds("main")


@pytest.mark.parametrize(
    "ranked", ["sorted(a, by=count(b, it))", "sorted(count(b, x) + x for x in a)"]
)
@pytest.mark.parametrize(
    "reading",
    ["x + 0 for x in R if x <= 2", "sorted(R, by=it % 2)", "sorted(R, by=count(b, < it))"],
)
def test_lists_that_are_sorted_by_another_pool_and_then_read_again(monkeypatch, ranked, reading):
    sweep_everything(monkeypatch, 0)
    hold_to_brute_force(as_rule({"a": "2d3", "b": "2d3", "value": reading.replace("R", ranked)}))


@pytest.mark.parametrize(
    "value",
    ["x", '"{x}"', "[x, 2]", "count(h, > 2) in flatten(repeat(c, c % 3) for c in sorted(h))"],
)
def test_zero_is_not_written_as_false(monkeypatch, value):
    sweep_everything(monkeypatch, 0)
    steps = {"h": "draw(0..4, 3)", "x": "first(flatten([h, [c for c in h if c > 0]]), default=9)"}
    hold_to_brute_force(as_rule(steps | {"value": value}))
