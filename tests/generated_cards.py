"""Small rulesets that read hands and ordered lists, written from a stream of choices."""

import re

from generated_pools import as_rule

CARD_READINGS = [
    *["sum(x // 2 for x in without(c, highest(c, 2, by=it // 2)))", "reversed(c)[1] % 2"],
    *["sum(without(c, lowest(c, 1, by=it % 2)))", "count(w[1] < w[2] for w in choices(c, 2))"],
    "count(w[1] // 2 == w[2] // 2 and w[1] % 2 != w[2] % 2 for w in choices(c, 2))",
    *[
        "count(sum(x // 2 for x in w) == 2 for w in choices(c, 2))",
        "count(c[i] > 3 for i in 1..1d3)",
    ],
    *["c[1]", "c[2] // 2", "c[3] % 2", "count(c, it % 2 == c[1] % 2)", "sum(unique(ranks))"],
    *["highest(c, by=it // 2) // 2", "lowest(c, by=it // 2)", "highest(c, by=(it * 5) % 7)"],
    *["sorted(c, by=it // 3)[1] - sorted(c, by=it // 3)[2]", "ranks[2]", "first(c)", "sum(c)"],
    *["sum(x // 3 for x in lowest(c, 2, by=it // 3))", "first((x for x in c if x > 2), default=0)"],
    *["sets(ranks)[1].size", "count(rest, > c[2])", "rest[1]", "first(c + [7])"],
]
# Lists in the order in which they were rolled or drawn, and ways to read that order.
SEQUENCES = ["1d3 + 0 for n in 1..4", "draw([1, 1, 2, 3, 3, 4], 4)", "x % 3 for x in draw(0..5, 3)"]
SEQUENCES += ["x for x in draw(0..5, 4) if x != 2", "max(1d2, 1d2) for n in 1..3"]
NEXT_SEQUENCES = ["1d2 + 1 for n in 1..3", "draw([1, 2, 2], 2)", "sorted(s)", "reversed(s)"]
ORDER_READINGS = [
    "runs(pool(i for i in 1..3 if s[i] == 1) + [9])[1].size",
    *["count(running_total(s), <= 3)", "position(s, 1)", "position(reversed(s), 2)", "sum(s)"],
    *["count(x > y for x, y in pairs(s, t))", "first((x for x in s if x > 1), default=0)"],
    *["count(s[i] < s[i + 1] for i in 1..2)", "(s > t)", "sum(running_total(t))", "6 // s[3]"],
    *["count(sum(way) == 4 for way in choices(s, 2))", "count(unique(s))", "unique(s)[1]"],
    *["count(way[1] < way[2] for way in choices(s, 2))", "position(s + t, highest(s))"],
]


def sequence_rule(choose):
    """A ruleset whose rule `main` reads the order of two lists."""
    steps = {"s": choose(SEQUENCES), "t": choose(NEXT_SEQUENCES)}
    if choose([False, False, True]):
        steps = {"s": "draw([1, 1, 2, 2, 3], 3)", "t": "draw(without([1, 1, 2, 2, 3], s), 2)"}
    value = f" {choose('+-*')} ".join(f"({choose(ORDER_READINGS)})" for _ in range(2))
    return as_rule(steps | {"value": value})


# Lists in which any order is as likely, and ways to read some of their places.
DECK = "[0, 1, 1, 2, 4]"
SHUFFLED = [f"draw({DECK}, 4)", "draw(0..4, 4)", "1d3 + 0 for n in 1..4", "1d2 for n in 1..5"]
PLACES = ["1..2", "3..4", "2..4", "[1, 4]", "1..3", "1..4", "[1, 2, 4]", "[3, 1, 2]"]
AT_A_PLACE = ["(h[i] + 0)", "h[i] % 3", "halves[i]", "h[i] - halves[i]", "(h[i] > h[4]) + 0"]
AT_A_PLACE += ["(if h[i] > 1 then count(halves, h[i]) else 0)", "h[i] * i", "6 // h[i]"]
AT_A_PLACE += ["6 // (h[i] + 1)"]
OF_SOME_PLACES = [
    *["sum(SOME)", "highest(SOME)", "lowest(SOME)", "sets(SOME)[1].size", "count(unique(SOME))"],
    *["count(x > y for x, y in pairs(sorted(SOME), sorted(SOME)))", "any(SOME, 1)", "first(SOME)"],
    *["(if h[1] > 1 then sum(SOME) else highest(SOME))", "sum(without(SOME, SOME))", "h[3] % 2"],
    *["(h[2] + 1 in SOME)", "count(x not in SOME for x in h)", "highest(SOME, by=it % 2)"],
    *["position(SOME, 1)", "sum(running_total(SOME))", "position(SOME, 0) - first(SOME)"],
    *["count(own, highest(own))", "sum(count(own, x) for x in own)", "sum(x + 1d2 for x in own)"],
    *["sum(h)", "count(halves, h[4] // 2)", "position(halves, 1)", "sum(SOME + [h[1] + 0])"],
]


def places_rule(choose):
    """A ruleset whose rule `main` splits a list by place."""
    steps = {"h": choose(SHUFFLED), "halves": "x // 2 for x in h"}
    steps["own"] = "h[i] % 3 for i in 2..4"
    readings = [choose(OF_SOME_PLACES), choose(OF_SOME_PLACES)]
    if DECK in steps["h"]:
        readings += choose([[f"sum(draw(without({DECK}, h), 1))"], ["sum(without(h, SOME))"], []])
    value = " + ".join(f"{7**at} * {reading}" for at, reading in enumerate(readings))

    def some(_):
        item, places = choose(AT_A_PLACE), choose(PLACES)
        numbered = f"x, i in pairs(h, 1..4) if i in {places}"
        filtered = f"i in {places} if h[i] != 2"
        return f"({item} for {choose([f'i in {places}'] * 2 + [numbered, filtered])})"

    value = re.sub("SOME", some, value)
    return as_rule(steps | {"value": value})


def card_rule(choose):
    """A ruleset whose rule `main` reads a hand by place and by `by=`."""
    value = f" {choose('+-*')} ".join(f"({choose(CARD_READINGS)})" for _ in range(choose([2, 3])))
    deck = choose(["0..5", "[0, 1, 1, 2, 4, 5]"])
    steps = {"c": f"draw({deck}, 3)", "rest": f"draw(without({deck}, c), 2)"}
    return as_rule(steps | {"ranks": "x // 2 for x in c", "value": value})


# Decks of sheets and of texts, and ways to read a hand's ranks and suits.
GRIDS = ["r in 1..3 for s in 1..2", "r in [1, 2, 2, 3] for s in 1..2", "r in 1..4 for s in 1..2"]
GRIDS += ["r in 1..3 for s in 1..2 if r + s < 5"]
GRIDS += [f"r in 0..3 for s in 0..2 if {test}" for test in ["(r > 0) == (s > 0)", "r + s > 1"]]
GRIDS += ["r in [-1, 0, 0, 1, 2, 3] for s in 0..2 if (r > 0) == (s > 0)"]
BY_RANK = [
    "sum(h.rank)",
    "runs(h.rank)[1].size",
    "sets(h.rank)[1].total",
    "6 // count(h.rank, < 3)",
]
BY_SUIT = ["count(h.suit, 1)", "sets(h.suit)[1].face", "any(count(h.suit, s) > 2 for s in 1..2)"]
BY_BOTH = [
    *["count(1d2 > r for r in draw(deck, 2).rank)", "sum(sum((r)d2) for r in draw([-1, 0, 1], 2))"],
    *["highest(runs(c.rank for c in h if c.suit == 1).size, default=0)", "count(h.rank, > SUIT)"],
    *["sum(draw(without(deck, h), 1).rank)", "sum(without(h, highest(h, 1, by=rank)).rank)"],
    *["count(w[1].rank == w[2].rank for w in choices(h, 2))", "RANK", "SUIT", "(RANK > SUIT)"],
    'count(draw(without(words, draw(words, 1) + draw(words, 1)), 1), "elf")',
    'count(draw(without(words, draw(words, 2)), 1), "orc")',
]


def deck_rule(choose):
    """A ruleset whose rule `main` reads cards that are sheets or texts."""
    value = f"RANK {choose('+-*')} SUIT" + choose(["", f" + 9 * {choose(BY_BOTH)}"])
    value = value.replace("RANK", f"({choose(BY_RANK)})").replace("SUIT", f"({choose(BY_SUIT)})")
    words = choose(['["Elf", "Elf", "Orc"]', '["Elf", "elf", "orc"]'])
    steps = {"deck": f"Card(r, s) for {choose(GRIDS)}", "words": words, "h": "draw(deck, 3)"}
    head = "sheets:\n  Card:\n    fields: {rank: int, suit: int}\n"
    return head + as_rule(steps | {"value": value})


# Readings that may or may not hang on the order of a hand, through lists of lists and loops.
OF_A_PAIR = ["w[1] == w[2]", "w[1] < w[2]", "abs(w[1] - w[2]) == 1", "w[1] - w[2] == 1", "w[1] > 1"]
OF_A_PAIR += ["w[1] % 2 != w[2] % 2 and w[2] + w[1] > 2", "w[1] * w[2] > w[1]", "sum(w) > 3"]
OF_A_PAIR += ["max(w[1], w[2]) > 3", "6 // (w[1] + w[2]) > 1", "w[1] == 1 or w[2] == 1", "w[3] > 1"]
NESTED = [
    "choices(h, 2)",
    "(w for k in 2..3 for w in choices(h, k))",
    "[h, [x for x in h if x > 0]]",
]
NESTED += ["(w for w in choices(h, 2) if PAIR)", "repeat(h, 2)", "([x, x + 1] for x in h)"]
NESTED += ["(v for v in choices(h, 3) if any(PAIR for w in choices(v, 2)))"]
OF_NESTED = [
    "count(sum(v) > 3 for v in L)",
    "sum(flatten(L))",
    "sum(first(v) for v in L)",
    "count(L)",
]
OF_NESTED += ["first(flatten(L), default=9)", "count(unique(L))", "count(PAIR for w in L)"]
OF_NESTED += ["count(unique(sum(v) for v in L))", "first((sum(v) for v in L), default=9)"]
OF_NESTED += [
    "count(1..highest(flatten(L), default=0))",
    "sum(draw([c for c in 0..4 if c not in h], 1))",
]
OF_NESTED += ["count(h, > lowest(draw(without(0..5, h), 2)))", "sum(sum(v) for v in L if 1 in v)"]


def shuffle_rule(choose):
    """A ruleset whose rule `main` reads lists of lists that are made from a hand."""
    value = re.sub("L", lambda _: choose(NESTED), choose(OF_NESTED))
    value = re.sub("PAIR", lambda _: f"({choose(OF_A_PAIR)})", value)
    return as_rule(
        {
            "h": choose(["draw(0..4, 3)", "draw([0, 1, 1, 2, 4], 4)", "draw(0..5, 3)"]),
            "value": value,
        }
    )


TAKEN = [
    "unique(hand)",
    "[highest(hand)]",
    "[hand[1]]",
    "lowest(hand, 2)",
    "[x for x in hand if x == max(hand)]",
]
PRICES = ["gold + count(sale) ** 2", "2 * gold + sum(sale)", "gold + 4 // sum(sale)"]
PRICES += ["gold + first(sale)"]


def sale_rule(choose):
    """A ruleset whose rule `main` empties a hand in rounds that roll nothing."""
    return f"""
rules:
  main:
    start: {{hand: '{choose(["draw([0, 1, 1, 2, 2], 4)", "(x + 0 for x in 4d3)"])}', gold: 0}}
    steps: {{sale: '{choose(TAKEN)}'}}
    updates:
      gold: {choose(PRICES)}
      hand: without(hand, sale)
    until: count(hand) <= {choose("01")}
    result: {choose(["gold", "gold + sum(hand)", "gold + first(hand, default=0)"])}
"""
