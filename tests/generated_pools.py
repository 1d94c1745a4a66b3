"""Small rulesets that read pools in many ways, written from a stream of choices."""

import re

_HOLE = re.compile(r"<([a-z_]+)>|\[(int|bool)\]")

# Ways to read two named pools, `a` and `b`, that need more than a total.
POOLS = ["3d3", "2d4", "4d2", "2d2 + 1d3", "3d{0,1,1}", "2d{-1,1,3}", "3d3kh2", "(1d2)d3", "2d2xo"]
POOLS += ["pool(draw([1, 1, 2, 3, 3, 5], 3))", "reroll(2d3, 1)", "pool(1d2 + n for n in 1..3)"]
POOLS += ["reroll(1d2 + 1d3, 1)", "pool(1d(n) for n in [2, 2, 3])"]
# Two hands from one deck, and two views of one hand.
DEALS = [
    {"h": "draw([1, 1, 2, 3, 4], 2)", "g": "draw(without([1, 1, 2, 3, 4], h), 2)"},
    {"c": "draw(0..8, 3)", "h": "n // 3 for n in c", "g": "n % 3 for n in c"},
    {"c": "n + 1d2 for n in [0, 0, 2]", "h": "n // 2 for n in c", "g": "n % 2 for n in c"},
]
READINGS = {
    "pool": [
        *["a", "b", "a", "b", "(a + b)", "without(<pool>, <pool>)", "without(<pool>, <int>)"],
        *["highest(<pool>, <digit>)", "lowest(<pool>, 2)", "pool(x for x in <pool> if [bool])"],
        *["(if <bool> then <pool> else <pool>)", "highest(<pool>, <int> % 3)"],
    ],
    "list": [
        *["sorted(<pool>)", "unique(<pool>)", "unique(<list>)", "([int] for x in <pool>)"],
        *["([int] for x in <list> if [bool])", "sets(<pool>).size", "runs(<pool>).size"],
        *["(s.face for s in sets(<list>) if s.size > 1)", "reversed(<list>)", "sorted(<list>)"],
        *["(x - y for x, y in pairs(<pool>, <pool>))", "([int] for x in 1..3)", "[<int>, <int>]"],
        *["(x for x, y in pairs(<list>, <list>) if x != y)", "without(<list>, <list>)"],
        *["(<list> + <list>)", "highest(<list>, 2)", "lowest(<list>, 2)", "without(1..3, <pool>)"],
        *["sorted(sets(<pool>), by=face).size", "sorted(<list>, by=it % 2)", "runs(<list>).high"],
    ],
    "int": [
        *["sum(<pool>)", "sum(<list>)", "count(<list>)", "count(<pool>, > <int>)", "<digit>"],
        *["count(<list>, <int>)", "highest(<list>, default=0)", "lowest(<list>, default=7)"],
        *["(highest(<pool>) + 0)", "(lowest(<pool>) + 0)", "first(<list>, default=-1)"],
        *[
            "(<int> + <int>)",
            "(<int> - <int>)",
            "max(<int>, <int>)",
            "min(<int>, 2)",
            "(-2 * <int>)",
        ],
        *["(if <bool> then <int> else <int>)", "(<int> * <int>)", "(<int> // 2)", "(a[2] + 0)"],
        *["count(x > y for x, y in pairs(<pool>, <pool>))", "position(<list>, <int>)"],
        *[
            "sets(<pool>)[1].size",
            "runs(<pool>)[1].high",
            "reversed(<list>)[2]",
            "sets(a + b)[1].face",
        ],
        *["(if count(sets(a)) > 1 then sets(a)[2].size else 0)", "(6 // <int>)", "lowest(<list>)"],
        *["count(a[i] >= b[i] for i in 1..2)", "floor(sum(x / 2 for x in <list>))"],
        *["(if <bool> then <int> + 1d2 else <int>)", "count(running_total(<list>), < 4)"],
        *["(sets(a)[1].size + 2 * sets(b)[1].size)", "count(s.size == 2 for s in sets(<pool>))"],
        "sum(min(count(a, f), count(b, f)) for f in 1..4)",
    ],
    "bool": [
        *["(<int> > <int>)", "(<int> == <int>)", "(<int> <= <digit>)", "(<int> in <list>)"] * 2,
        *["(<bool> and <bool>)", "(<bool> or <bool>)", "(not <bool>)", "all(<list>, > 1)"],
        *["any([bool] for x in <pool>)", "(<list> == <list>)", "(<list> > <list>)"],
    ],
}
# Readings that hang on the order of a hand, on the sizes of dice, or on a value that is known late.
HAND = "draw(0..5, 3)"
READINGS["pool"] += ["without(<pool>, sets(a)[1].face)", "without(a + b, highest(a + b))"]
READINGS["list"] += [
    *["without(<pool>, <pool>).sides", f"(x // 2 for x in highest({HAND}, 2, by=it // 2))"],
    *[f"sorted({HAND}, by=it % 3)", "without(<list>, repeat(sets(a)[1].face, sets(a)[1].size))"],
]
READINGS["int"] += [
    *["count(<pool>, > sets(<pool>)[1].face)", "count(<list>, <= runs(a)[1].high)"],
    *["max(count(a, x) - (x == sets(a)[1].face) for x in 1..5)", "count(a, >= sum(a) // 3)"],
    *["abs(<int> - <int>)", "abs(if <bool> then -count(<list>) else <int>)"],
    *["(if count(sets(a)) > 1 then count(a, > sets(a)[2].face - 1) else 9)"],
    *[
        "highest(without(a + b, highest(a + b)), by=sides).sides",
        "lowest(highest(a, 2), by=it % 2)",
    ],
    *["sum(max(0, x - y) for x, y in pairs(<pool>, <pool>))", "count(a, > sum(b) / 2)"],
    *["sum(s.total for s in highest(sets(<pool>), 2))", "count(reroll(a, < sets(a)[1].face), 2)"],
]
READINGS["list"] += [
    *["(x for x in <pool> if x not in <pool>)", "sorted(1..3, by=count(<pool>, it))"],
    *[
        "((x + y > 3) + 0 for x, y in pairs(a, sorted(a)))",
        "(x + 0 for x in sorted(a, by=count(b, it)))",
    ],
    "(x.size - y.size for x, y in pairs(sets(<pool>), sets(<pool>)))",
]
READINGS["int"] += [
    *["highest(1..3, by=count(<pool>, it))", "(highest(a, by=count(<pool>, it)) + 0)"],
    *["sum(lowest(<pool>, sets(a)[1].size))", "((sets(a)[1] > sets(b)[1]) + 0)"],
    *["((sets(<pool>).size >= sets(<pool>).size) + 0)", "((highest(a) == highest(b)) + 0)"],
    *["sum(x for x in a if not max(y == x for y in b))", "(min(x > 1 for x in <pool>) + 0)"],
    *["(lowest(b, by=count(a, > it)) + 0)", "highest(<pool>, default=1)"],
]
READINGS["list"] += ["flatten(repeat(x, x % 3) for x in <list>)", "flatten([x, 1] for x in <list>)"]
READINGS["list"] += ["sorted(<list>, by=count(b, it))", "sorted(x + count(b, x) for x in <list>)"]
READINGS["bool"] += [
    "(<bool> and [count(a, f) for f in 1..4] < [count(b, f) for f in 1..4])",
    *[
        "([count(a, f) for f in 1..3] >= [count(b, f) for f in 1..3])",
        "([<int>, <int>] < [1, 2, 0])",
    ],
    *["([<int>, <int>] != [<int>, <int>])", "any(sum(w) == 4 for w in choices(<pool>, 2))"],
]
READINGS["int"] += [
    *["count(w[1] == w[2] for w in choices(<list>, 2))", "count(choices(<pool>, <int> % 3))"],
    *[
        "sum(w[1] - w[2] for w in choices(<list>, 2))",
        "count(w[1] > 1 for w in choices(<pool>, 2))",
    ],
    "highest((sum(w) for k in 1..3 for w in choices(<pool>, k) if sum(w) < 6), default=0)",
    *["count(sum(w) > <int> for w in choices(<pool>, 2))", "count(a + b, > sorted(a + b)[4])"],
    "position([count(a, f) for f in 1..3], max(count(a, f) for f in 1..3))",
    "sum(f for f in 1..5 if count(a, f) == max(count(a, g) for g in 1..4))",
    "max(sum(x for x in a if x % 3 == k) for k in 0..2)",
    "position([sorted(a), sorted(b), sorted(<pool>)], highest([sorted(a), sorted(b)]))",
    "lowest([count(p, f) // 2 for f in 1..4] for p in [a, b])[2]",
    "sum(count(a, > count(a, f)) + count(x for x in b if count(a, x) > 1) for f in 1..2)",
]
# Sorted counts, the best few sets, and rivals that differ by a constant.
SIZES = ["reversed(sorted(count(P, f) for f in 1..4))", "(sets(P).size + [0, 0])"]
SIZES += [f"sorted((count(P, f) for f in 1..3), by={key})" for key in ["-it", "it % 2"]]
SIZES += [
    "highest((count(P, f) for f in 1..4), 3, by=-it)",
    "sorted(count(P, f) for f in unique(P))",
]
OF_SIZES = ["count(x[i] >= 1 and x[i] > y[i] for i in 1..3)", "(x > y) + 0", "x[1] - y[2]"]
OF_SIZES += ["count(m > n for m, n in pairs(x, y))", "max(count(a, f) + count(a, 1) for f in 2..4)"]
OF_SIZES += ["min(count(b, f) - count(a, 1) for f in 1..3)", "s[2].face", "s[3].total + s[1].size"]
OF_SIZES += [f"(if count(s) {test} then s[2].total else 9)" for test in ["> 1", ">= 3", "== 2"]]
OF_SIZES += ["(if 2 < count(s) then s[2].face else 9)", "(if count(s) < 2 then 9 else s[2].face)"]
OF_SIZES += ["count(x[i] > y[i] for i in 1..4)"]
OF_SIZES += ["count(without(x, y))", "count(i <= count(s) and s[i].size > y[1] for i in 1..3)"]


def sizes_rule(choose):
    """A ruleset whose rule `main` reads the sets of two pools."""
    steps = {"a": choose(["4d4", "3d3", "2d2 + 1d4"]), "s": "sets(a)"}
    steps["b"] = "1d2" if steps["a"] == "4d4" else "3d2"
    value = choose(OF_SIZES)
    if "y" in value:
        steps |= {"x": choose(SIZES).replace("P", "a"), "y": choose(SIZES).replace("P", "b")}
    return as_rule(steps | {"value": value})


# Lists of pools, read as one pool or pool by pool.
CUPS = ["2d2 for n in 1..3", "(n)d3 for n in [2, 0, 3]", "1d2 + 1d3 for n in 1..2"]
CUPS += ["2d2kh1 for n in 1..3", "(1d2)d2 for n in 1..3", "draw([1, 2, 2], n) for n in 1..3"]
OF_CUPS = ["sets(flatten(cups))[1].size", "count(unique(flatten(cups)))", "flatten(cups)[2] + 0"]
OF_CUPS += [
    "count(cups[2], 1)",
    "sum(cups[1])",
    "count(sum(c) > sum(flatten(cups)) / 3 for c in cups)",
]
OF_CUPS += ["max(count(x for c in cups for x in c if x == f) for f in 1..3)"]
OF_CUPS += [
    f"max({outer}({inner} for c in cups) for f in 1..3)"
    for outer in ["sum", "max"]
    for inner in ["count(c, f) - 2 * count(c, 1)", "count(c, f) + 1", "count(c, > count(c, f) - 1)"]
]
OF_CUPS += ["max(sum(count(c, f) * count(c) for c in cups) for f in 1..3)"]
OF_CUPS += ["count(unique(flatten(highest(c, 1) for c in cups)))"]
OF_CUPS += ["sets(cups[1] + cups[2] + 1d3)[1].size - count(cups[1], 1)"]
OF_CUPS += [
    f"max({both} for f in 0..3)"
    for both in [
        *[f"count(cups[1], f) {sign} count(cups[2], f)" for sign in ["+", "-", "*", "+ 2 *"]],
        "sum(count(cups[i], f) - count(cups[i], > f) for i in 1..2)",
        "count(cups[1], f) + count(cups[2], > f)",
    ]
]
CUPS += ["2d2 for n in 1..(1d3 - 1)", "2d2ro1 for n in 1..1d2", "2d2kh1 for n in 1..1d3"]
OF_CUPS += ["count(c for c in cups if sum(c) > sum(cups[1]))"]
OF_CUPS += [f"count({end}([2d2, 1d3], by=sum(it)), 2)" for end in ["highest", "lowest"]]
OF_CUPS += ["count(flatten(c for c in cups if sum(c) > 2), 2)"]
OF_CUPS += ["sum(count(sets(c)) for c in cups if 2 in c) + count(flatten(cups), 1)"]


def cups_rule(choose):
    """A ruleset whose rule `main` reads a list of pools."""
    value = f"({choose(OF_CUPS)})" + choose(["", f" + 20 * ({choose(OF_CUPS)})"])
    return as_rule({"cups": choose(CUPS), "value": value})


# Second rolls that hang on the first, `a`.
FIRST_ROLLS = ["3d3", "4d2", "2d2 + 1d3", "2d2xo", "pool(draw([1, 1, 2, 3, 3], 3))"]
TESTS = ["it == lowest(a)", "it < highest(a)", "it != sets(a)[1].face", "count(a, it) == 1"]
TESTS += ["it == 1", "it > sum(a) // 3"]
SECOND_ROLLS = [
    *["without(a, lowest(a)) + 1d(lowest(a).sides)", "reroll(a + 1d3, TEST)"],
    *["reroll(a, TEST)", "a + (count(a, TEST))d2", "kept + (4 - count(kept))d2"],
    *["kept + (2 - count(kept))d3", "a + pool(1d2 for x in a if x == 2)", "reroll(kept, 2)"],
    *["pool(if x == highest(a) then x + 0 else 1d2 + 1 for x in a)", "kept + (count(a, 1))d3ro1"],
    *["a + pool(draw([1, 2, 2, 3], count(a, TEST)))", "kept + pool(1d2 for n in 1..count(a, 2))"],
    *["without(a, repeat(sets(a)[1].face, sets(a)[1].size)) + 1d2"],
    *["reroll(reroll(a, TEST), it == lowest(a))", "a + (count(a + (count(a, 1))d2, 2) // 2)d2"],
]


def second_roll_rule(choose):
    """A ruleset whose rule `main` reads a pool that is made from another, and that other."""
    kept = f"pool(x for x in a if {choose(TESTS).replace('it', 'x')})"
    steps = {"a": choose(FIRST_ROLLS), "kept": kept}
    steps["b"] = choose(SECOND_ROLLS).replace("TEST", choose(TESTS))
    reading = choose(
        ["sum(unique(b))", "count(sets(b))", "sum(highest(b, 2))", "sum(lowest(b, 2))"]
    )
    return as_rule(steps | {"value": f"{reading} + 10 * {_reading(choose, 'int', choose([0, 1]))}"})


# Pools that have a die for each die that was counted in an earlier one.
COUNTS = [
    "2 * count(P, 1)",
    "count(P, 1)",
    "count(P, > 1)",
    "count(P, 2) + count(P, >= 2)",
    "count(x for x in P if x < 2)",
]
TOTALS = [*COUNTS, "sum(P)", "2 * count(P, 1)", "sum(x + 1d2 for x in P if x > 1)", "count(P)"]
TOTALS += ["highest(P, default=0)", "count(P, > count(P, 1))", "count(P, > count(a, 2))"]
TOTALS += ["count(sorted(P), > sum((count(a, 1))d2))"]


def chain_rule(choose):
    """A ruleset whose rule `main` reads a chain of three pools, or dice that cards roll."""

    def on(forms, pool):
        return choose(forms).replace("P", pool)

    steps = {"a": choose(["2d2", "2d3", "2d2ro1", "3d2kh2", "1d2xo"])}
    if choose([False, False, True]):
        item = choose(["x + 1d2", "sum((x - 1)d2)", "2 // (x + 1d2 - 2)", "1d2 * x"])
        steps = {"a": f"draw([{choose('01')}, 1, 2, 2], {choose('023')})"}
        steps["b"] = f"{item} for x in a{choose(['', ' if x > 1', ' if 1d2 > 1'])}"
        return as_rule(steps | {"value": f"{on(TOTALS, 'b')} + 9 * ({on(TOTALS, choose('ab'))})"})
    steps["b"] = f"({on(COUNTS, 'a')}){choose(['d2', 'd2', 'd2ro1', 'd2kh1', 'd2xo'])}"
    steps["c"] = f"({on(COUNTS, 'b')}{choose(['', ' + count(a, 1)'])})d2"
    return as_rule(steps | {"value": f"{on(TOTALS, 'c')} + 3 * ({on(TOTALS, choose('ab'))})"})


_SIMPLEST = {"pool": 4, "list": 3, "int": 3, "bool": 3}


def _reading(choose, kind, depth, has_item=False):
    if kind == "digit":
        return choose("1203")
    if kind == "int" and (has_item or depth < 0) and choose([True, depth < 0]):
        return "(x + 0)" if has_item else choose("123")
    return _HOLE.sub(
        lambda hole: _reading(choose, hole[1] or hole[2], depth - 1, has_item or bool(hole[2])),
        choose(READINGS[kind][: None if depth > 0 else _SIMPLEST[kind]]),
    )


def pool_rule(choose):
    """A ruleset whose rule `main` reads two small pools."""
    value = _reading(choose, choose(["int", "int", "int", "bool", "list"]), choose([2, 3]))
    steps = {"a": choose(POOLS), "b": choose(POOLS), "value": value}
    if choose([False, False, True]):
        steps = choose(DEALS) | steps | {"a": "pool(h)", "b": "pool(g)"}
    return as_rule(steps)


def as_rule(steps):
    return "rules:\n  main:\n    steps:\n" + "".join(
        f"      {name}: >-\n        {text}\n" for name, text in steps.items()
    )


MIXED = ["2d2 + 1d3", "1d2 + 1d3 + 1d4", "pool(1d(n) for n in [3, 2, 3])", "1d3 + 2d2kh1"]
SOME_DICE = [
    "a",
    "without(a, highest(a))",
    "without(a, lowest(a, 2))",
    "without(a, b)",
    "highest(a, 2)",
]
SOME_DICE += ["without(a, 2)", "(x for x in a if x > 1)", "(a + b)", "reroll(a, 1)"]
SOME_DICE += ["without((x for x in b) + (x for x in a), a[2])", "sorted(a, by=sides)"]
SOME_DICE += ["explode(a, depth=1)", "pool(1d(x.sides) for x in a if sum(a) > 4 and x < 3)"]
SOME_DICE += [
    "(if sum(a) > 4 then reroll(a, < 3) else a)",
    "(a + pool(1d2 for x in a if x == max(a)))",
]
OF_DICE = ["sum(D)", "first((x + 0 for x in D), default=0)", "sum(D.sides)", "count(unique(D))"]
OF_DICE += [
    "first((p[2] for p in sorted([x.sides, x + 0] for x in D)), default=0)",
    "count(D, > a[2])",
]
OF_DICE += ["count(w[1] == w[2] for w in choices(D, 2))", "count(unique([x, 0] for x in D))"]
OF_DICE += [
    "count(D, 1) + 4 * count(D, 2) + 16 * count(a, 3) + 64 * count(a, > 1)",
    "count(x.sides == a[1].sides for x in D)",
    "(sorted(D) > sorted(b)) + 0",
    "highest(D) + 0",
]


def mixed_rule(choose):
    """A ruleset whose rule `main` reads the faces of mixed dice, and perhaps their sizes."""
    value = " + 30 * ".join(f"({choose(OF_DICE)})" for _ in range(choose([1, 2])))
    value = re.sub("D", lambda _: choose(SOME_DICE), value)
    return as_rule({"a": choose(MIXED), "b": choose(["1d3", "1d2 + 1d3"]), "value": value})


SCORES = ["score + roll", "score - count(roll, 1) + 1d2", "if hit then score + roll else score"]
SCORES += [
    "if hit then score + 2 else 0",
    "roll - score",
    "max(0, score + roll - 3)",
    "score + score",
]
SCORES += ["score + 2 // (sum(roll) - 2)", "1 + score + (if hit then 1d2 else left)"]
ENDS = [
    "left == 0 or round == 3",
    "round == 2",
    "score > 3 or round == 3",
    "left == 0 or round > 2 or hit",
]


def score_rule(choose):
    """A ruleset whose rule `main` keeps a score over a few rounds."""
    return f"""
rules:
  main:
    start: {{left: {choose(["2", "1d2 + 0"])}, score: '{choose(["0", "1d2 - 2"])}', hits: 0}}
    steps: {{roll: (left)d2, hit: 'any(roll, 2)'}}
    updates:
      score: {choose(SCORES)}
      left: {choose(["max(0, left - 1)", "count(roll, 2)", "left"])}
      hits: hits + hit
    until: {choose(ENDS)}
    result: {choose(["score", "score * left", "score + 20 * hits", "score + 20 * round", "hits"])}
"""
