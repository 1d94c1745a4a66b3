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
