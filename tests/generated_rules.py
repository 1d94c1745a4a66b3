"""Small, well-typed rulesets, written from a stream of choices."""

import re

HEAD = """\
scales:
  Grade: {low: 0, mid: 2, top: 5}
stacking:
  worst: highest negative plus one per extra and highest positive
sheets:
  Unit:
    fields:
      hp: int = 3
      tags: map of int = {a: 1}
      marks: list of int = [1, 2]
    derived:
      hurt: hp < 2
""".replace("map of int = {a: 1}", "'map of int = {a: 1}'")

DICE = ["1d2", "2d2", "1d3", "2d3", "3d2", "1d4", "2d{0,1,1}", "1dF", "3d2kh2", "3d3kl1", "2d3ro1"]
DICE += ["2d2xo", "2d3min2", "3d3dl1dh1", "0d6", "explode(1d2, depth=2)", "2d2kh1xo"]
ENDLESS_DICE = [
    "1d3!",
    "2d3!",
    "1d3!!",
    "2d4!!",
    "1d4!p",
    "2d3!kh1",
    "2d4!!kh1",
    "2d3rr1",
    "2d4!dl1",
]
ENDLESS_DICE += ["2d4!>=3kh2", "2d4ro1!", "2d4kh1x", "explode(2d3)", "2d4!kl1", "1d4!1"]

# <kind> is a formula of that kind; [kind] is one that may also name the item, x or `it`.
FORMS = {
    "int": [
        *["(<int> + <int>)", "(<int> - <int>)", "(<int> * <digit>)", "(<int> // 2)", "(<int> % 3)"],
        *["max(<int>, <int>)", "min(<int>, <digit>)", "abs(<int>)", "(6 // <int>)", "(-<int>)"],
        *["(if <bool> then <int> else <int>)", "(<bool> + <bool>)", "round(<int> / 3)"],
        *["sum(<pool>)", "(<pool> + 0)", "count(<pool>, >= <int>)", "count(<pool>, <digit>)"] * 2,
        *[
            "(highest(<pool>) + 0)",
            "(lowest(<pool>) + 0)",
            "highest(<pool>).sides",
            "count(<pool>)",
        ],
        *["sum(<list>)", "count(<list>)", "highest(<list>, default=0)", "lowest(<list>)"],
        *["<list_name>[1 + <digit>]", "first(<list>, default=9)", "worst(<list>)", "draw(<list>)"],
        *["count(sets(<pool>))", "sum(s.face for s in sets(<pool>) if s.size > 1)", "<word>.value"],
        *["highest((s.size * s.face for s in sets(<pool>)), default=0)", "position(<list>, 1)"],
        *["highest(runs(<pool>).size, default=0)", "sum(runs(<pool>).total)", "<unit>.hp"],
        *["count(a > b for a, b in pairs(<pool>, <pool>))", '<unit>.tags["A"]', "<call>"],
        *["sum(a - b for a, b in pairs(<pool>, <pool>))", "sum(x.sides for x in <pool>)"],
        "sum((a > b) - (a < b) for a, b in pairs(sorted(<pool>), sorted(<pool>)))",
        *[
            "sum(highest(<list> + [1d2, <int>], 2))",
            "sum(without(<pool_name>, lowest(<pool_name>)))",
            "sum(without(<pool>, <pool>))",
            "(highest(if <bool> then <pool> else 0d2, default=0) + 0)",
        ],
        *["({<int>, <int>, <int>}kh2 + 0)", "2d3cs>=2df=1", "<call>.other", "(<pool_name>[1] + 0)"],
    ],
    "bool": [
        *["(<int> > <int>)", "(<int> == <int>)", "(<int> <= <digit>)", "(<int> in 1..2)"] * 2,
        *["(<bool> and <bool>)", "(<bool> or <bool>)", "(not <bool>)", "any(<pool>, 1)"],
        *["all(<list>, > 0)", "(<int> in <list>)", "(<word> >= mid)", "<unit>.hurt"],
        *["any(s.size > 1 for s in sets(<pool>))", "(<list> == <list>)"],
    ],
    "pool": [
        *["<dice>", "<dice>", "(<pool> + <pool>)", "highest(<pool>, <digit>)", "lowest(<pool>, 2)"],
        *["(if <bool> then <pool> else <pool>)", "reroll(<pool>, 1)", "(<int> % 3)d2"],
        *["pool(x for x in <pool> if x > 1)", "without(<pool>, 2)", "1d(2 + <bool>)"],
        *["pool(1d(n) for n in 2..3)", "explode(<pool>, depth=1)", "reroll(<pool>, < <int>)"],
    ],
    "list": [
        *["[<int>, <int>]", "([int] for x in <list>)", "([int] for x in <pool> if [bool])"],
        *["([int] for x in 1..2)", "(1d2 + x for x in 1..3)", "sorted(<list>)", "sorted(<pool>)"],
        *["(<list> + <list>)", "highest(<list>, 2)", "lowest(<list>, 2)", "reversed(<list>)"],
        *["(x for x in <list> if [bool])", "running_total(<list>)", "draw([1, 1, 2, 3], 2)"],
        *[
            "(if <bool> then <list> else <list>)",
            "(1..<int> % 3)",
            "<unit>.marks",
            "unique(<list>)",
        ],
        *["sorted(<list>, by=-it)", "(<call> for n in 1..2).other", "(x + 0 for x in <pool>)"],
        "(sum(c) for c in choices(<list>, 2))",
    ],
    "word": ["Grade.low", "shift(<word>, <int>)", "(if <bool> then <word> else Grade.top)"],
    "unit": [
        "Unit(hp=<int>)",
        "(if <bool> then <unit> else <unit>)",
        "Unit(marks=<list>)",
        "<call>.u",
    ],
}
_HOLE = re.compile(r"<([a-z_]+)>|\[(int|bool)\]")


class Writer:
    def __init__(self, choose, endless=False):
        self.choose, self.dice = choose, DICE + ENDLESS_DICE * 2 * endless
        self.names, self.calls = {}, []

    def chance(self, percent):
        return self.choose(range(0, 100, 10)) >= 100 - percent

    def formula(self, kind, depth, item=False):
        names = [name for name, own in self.names.items() if own == kind.removesuffix("_name")]
        if kind == "digit":
            return self.choose("1203")
        if kind == "dice":
            return self.choose(self.dice)
        if kind == "call":
            if not self.calls:
                raise LookupError
            return f"{self.choose(self.calls)}({self.formula('int', depth, item)}, u)"
        if kind.endswith("_name"):
            if not names:
                raise LookupError
            return self.choose(names)
        if item and kind == "int" and self.chance(50):
            return "(x + 0)"
        if names and self.chance(50 if depth > 0 else 90):
            return self.choose(names)
        if depth <= 0:
            simplest = {"int": "<digit>", "bool": "(<int> > 1)", "pool": "<dice>", "list": "[1, 2]"}
            form = simplest.get(kind) or FORMS[kind][0]
        else:
            form = self.choose(FORMS[kind])

        def fill(hole):
            return self.formula(hole[1] or hole[2], depth - 1, item or bool(hole[2]))

        try:
            return _HOLE.sub(fill, form)
        except LookupError:
            return self.formula(kind, 0, item)

    def quoted(self, kind, depth=2):
        return f">-\n          {self.formula(kind, depth)}"

    def step(self, name, kind):
        style = self.choose(["plain"] * 6 + ["when", "lookup"])
        if style == "when":
            rows = [f"when {self.formula('bool', 1)}", "otherwise"][: 1 + self.chance(90)]
        elif style == "lookup":
            rows = ["1 or less", "2-3", "4+"]
        else:
            return [f"      {name}: {self.quoted(kind, self.choose([1, 2, 3]))}"]
        head = [f"        lookup: {self.quoted('int', 1)}"] * (style == "lookup")
        return [
            f"      {name}:",
            *head,
            *(f"        {row}: {self.quoted(kind, 1)}" for row in rows),
        ]

    def rule(self, name):
        self.names = {"n": "int", "u": "unit"}
        lines = [f"  {name}:", "    inputs:", "      n: int = 1", "      u: Unit = Unit()"]
        loops = self.chance(30)
        if loops:
            lines += ["    start:", f"      tally: {self.formula('int', 1)} + 0"]
            self.names |= {"tally": "int"} | ({"round": "int"} if self.chance(30) else {})
        lines.append("    steps:")
        for index in range(self.choose([1, 2, 3])):
            kind = self.choose(["pool", "pool", "int", "bool", "list", "word", "unit"])
            lines += self.step(f"s{index}", kind)
            self.names[f"s{index}"] = kind
        lines += self.step("other", "int")
        self.names["other"] = "int"
        lines += [f"      last: {self.quoted('int')}"]
        if self.chance(10):
            lines += ["    refuse:", f"      when {self.formula('bool', 1)}: No."]
        updates = [f"      tally: tally + {self.formula('int', 1)}"] * loops
        for at, update in enumerate(("u.hp: <int>", "u: <unit>", 'u.tags["b"]: <int>', "n: <int>")):
            if self.chance(20):
                line = _HOLE.sub(lambda hole: self.formula(hole[1], 1), update)
                guard = f"when {self.formula('bool', 1)} and {at} < 9:\n        " * self.chance(50)
                updates.append(f"      {guard}{line}")
        if self.chance(10):
            updates.append(
                "      for i in 1..count(u.marks):\n        u.marks[i]: u.marks[i] + other"
            )
        lines += ["    updates:", *updates] * bool(updates)
        if loops:
            lines.append(f"    until: round >= {self.choose('123')} or {self.formula('bool', 1)}")
        self.calls.append(name)
        return lines

    def ruleset(self):
        """The text, whose last rule is `main`, and the steps to ask about."""
        rules = [*["helper"] * self.chance(50), "main"]
        lines = [line for name in rules for line in self.rule(name)]
        asked = [name for name in self.names if name not in ("n", "u") and self.chance(30)]
        return HEAD + "rules:\n" + "\n".join(lines) + "\n", ["last", *asked]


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
    return _rule(steps | {"value": value})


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
    return _rule({"cups": choose(CUPS), "value": value})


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
    return _rule(steps | {"value": f"{reading} + 10 * {_reading(choose, 'int', choose([0, 1]))}"})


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
        return _rule(steps | {"value": f"{on(TOTALS, 'b')} + 9 * ({on(TOTALS, choose('ab'))})"})
    steps["b"] = f"({on(COUNTS, 'a')}){choose(['d2', 'd2', 'd2ro1', 'd2kh1', 'd2xo'])}"
    steps["c"] = f"({on(COUNTS, 'b')}{choose(['', ' + count(a, 1)'])})d2"
    return _rule(steps | {"value": f"{on(TOTALS, 'c')} + 3 * ({on(TOTALS, choose('ab'))})"})


# Lists in the order in which they were rolled or drawn, and ways to read that order.
SEQUENCES = ["1d3 + 0 for n in 1..4", "draw([1, 1, 2, 3, 3, 4], 4)", "x % 3 for x in draw(0..5, 3)"]
SEQUENCES += ["x for x in draw(0..5, 4) if x != 2", "max(1d2, 1d2) for n in 1..3"]
NEXT_SEQUENCES = ["1d2 + 1 for n in 1..3", "draw([1, 2, 2], 2)", "sorted(s)", "reversed(s)"]
ORDER_READINGS = [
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
    return _rule(steps | {"value": value})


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
    return _rule(steps | {"value": value})


def card_rule(choose):
    """A ruleset whose rule `main` reads a hand by place and by `by=`."""
    value = f" {choose('+-*')} ".join(f"({choose(CARD_READINGS)})" for _ in range(choose([2, 3])))
    deck = choose(["0..5", "[0, 1, 1, 2, 4, 5]"])
    steps = {"c": f"draw({deck}, 3)", "rest": f"draw(without({deck}, c), 2)"}
    return _rule(steps | {"ranks": "x // 2 for x in c", "value": value})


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
    return head + _rule(steps | {"value": value})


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
    return _rule(steps)


def _rule(steps):
    return "rules:\n  main:\n    steps:\n" + "".join(
        f"      {name}: >-\n        {text}\n" for name, text in steps.items()
    )
