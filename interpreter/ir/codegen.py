"""Compile statements to a Python function.

The function is built as a syntax tree from numbered names and small integers. Whatever an author
wrote reaches it only as a value in its namespace, which has no built-ins.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from math import floor
from typing import Any, TypeVar

from ..dsl.core.nodes import Site
from ..runtime.primitives import PRIMITIVES, check_numbers
from ..runtime.primitives.table import INLINE
from ..runtime.run import LONG_GAME, NEVER_ENDS, Spent
from .builder import TooBig
from .graph import LOOPS, Atom, Block, Fixed, Statement, Temp, temps

N = TypeVar("N", bound=ast.AST)

_FILE = "<houserule>"
_LOAD, _STORE = ast.Load(), ast.Store()
_EXTREMES = {"larger": ast.Gt(), "smaller": ast.Lt()}
_DEEPEST_INLINE = 12
_BATCH, _BATCH_WORK = 64, 4_000


def site_of(error: BaseException) -> Site | None:
    """Where in a ruleset compiled code raised this."""
    site, trace = None, error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == _FILE:
            site = trace.tb_frame.f_globals["sites"][trace.tb_lineno] or site
        trace = trace.tb_next
    return site


def compile_block(
    block: Block,
    *,
    run: Any = None,
    records: bool = False,
    packs: bool = True,
    overrides: Mapping[str, Callable[..., Any]] | None = None,
) -> Callable[..., Any]:
    """A function of the block's parameters, preceded by a run unless `run` is given here.

    It gives a tuple of the results, or unless it `packs`, the only one. It `records` its dice in
    the run. `overrides` stand in for primitives.
    """
    return _Compiler(block, run, records, overrides or {}).function(packs)


class _Compiler:
    def __init__(
        self, block: Block, run: Any, records: bool, overrides: Mapping[str, Callable[..., Any]]
    ) -> None:
        self.block, self.run, self.records, self.overrides = block, run, records, overrides
        self.sites: list[Site | None] = [None, None]
        self.namespace: dict[str, Any] = {"__builtins__": {}, "sites": self.sites, "run": run}
        self.names: dict[Temp, str] = {}
        self.uses: Counter[Temp] = Counter()
        self.waiting: dict[Temp, tuple[ast.expr, int]] = {}
        self.line = 1
        self.depth = 0
        self.rolls = False
        self._count_uses(block)

    def _count_uses(self, block: Block) -> None:
        self.uses.update(temps(block.results))
        for statement in block.statements:
            self.uses.update(temps(statement.args) * (1 + (statement.op in _EXTREMES)))
            if statement.blocks and statement.op != "branch":
                self.uses.update(statement.reads)  # so that no formula is moved into a loop
            for inner in statement.blocks:
                self._count_uses(inner)

    def node(self, kind: Callable[..., N], *fields: Any) -> N:
        return kind(*fields, lineno=self.line, col_offset=0)

    def load(self, name: str) -> ast.expr:
        return self.node(ast.Name, name, _LOAD)

    def store(self, name: str) -> ast.expr:
        return self.node(ast.Name, name, _STORE)

    def name(self, temp: Temp) -> str:
        return self.names.setdefault(temp, f"t{len(self.names)}")

    def constant(self, value: Any) -> ast.expr:
        is_small = type(value) in (int, bool) and -(1 << 60) < value < 1 << 60
        if value is None or is_small:
            return self.node(ast.Constant, value)
        name = f"k{id(value)}"
        self.namespace[name] = value
        return self.load(name)

    def atom(self, atom: Atom) -> ast.expr:
        if isinstance(atom, Fixed):
            return self.constant(atom.value)
        if atom in self.waiting:
            formula, depth = self.waiting.pop(atom)
            self.depth = max(self.depth, depth)
            return formula
        return self.load(self.name(atom))

    def call(self, function: Callable[..., Any], *args: ast.expr) -> ast.expr:
        return self.node(ast.Call, self.constant(function), list(args), [])

    def pack(self, items: Sequence[ast.expr], context: ast.expr_context = _LOAD) -> ast.expr:
        return items[0] if len(items) == 1 else self.node(ast.Tuple, list(items), context)

    def assign(self, name: str, value: ast.expr) -> ast.stmt:
        return self.node(ast.Assign, [self.store(name)], value)

    def assign_all(self, targets: Sequence[Temp], values: Sequence[Atom]) -> list[ast.stmt]:
        return [
            self.assign(self.name(t), self.atom(v)) for t, v in zip(targets, values, strict=True)
        ]

    def of_run(self, field: str, context: ast.expr_context = _LOAD) -> ast.Attribute:
        return self.node(ast.Attribute, self.load("run"), field, context)

    def function(self, packs: bool) -> Callable[..., Any]:
        params = [self.name(param) for param in self.block.params]
        body = self.statements(self.block.statements)
        results = [self.atom(result) for result in self.block.results]
        body.append(
            self.node(ast.Return, self.node(ast.Tuple, results, _LOAD) if packs else results[0])
        )
        if self.rolls:
            body.insert(0, self.assign("random", self.of_run("random")))
            body[:0] = [self.assign("faces", self.of_run("faces"))] * self.records
        names = [self.node(ast.arg, name) for name in ["run"] * (self.run is None) + params]
        function = self.node(
            ast.FunctionDef, "f", ast.arguments([], names, None, [], [], None, []), body, []
        )
        try:
            exec(compile(ast.Module([function], []), _FILE, "exec"), self.namespace)
        except SyntaxError:  # Python nests at most twenty loops
            raise TooBig from None
        return self.namespace.pop("f")  # type: ignore[no-any-return]

    def statements(self, statements: Sequence[Statement]) -> list[ast.stmt]:
        body: list[ast.stmt] = []
        for statement in statements:
            self.sites.append(statement.site)
            self.line = len(self.sites) - 1
            if statement.op == "branch":
                body += self.branch(statement)
            elif statement.op == "each":
                body += self.each(statement)
            elif statement.op in LOOPS:
                body += self.loop(statement)
            elif statement.op == "die":
                body += self.die(statement)
            elif statement.op == "sample":
                drawn = self.node(ast.Call, self.atom(statement.args[0]), [self.load("run")], [])
                body.append(self.assign(self.name(statement.targets[0]), drawn))
            elif statement.op in ("load", "store"):
                method = getattr(statement.args[0].value, statement.op)  # type: ignore[union-attr]
                called = self.call(method, *map(self.atom, statement.args[1:]))
                body.append(self.assign(self.name(statement.targets[0]), called))
            else:
                self.depth = 0
                target, formula = statement.targets[0], self.formula(statement)
                is_inline = statement.op in INLINE and self.depth < _DEEPEST_INLINE
                if is_inline and self.uses[target] == 1:
                    self.waiting[target] = formula, self.depth + 1
                else:
                    body.append(self.assign(self.name(target), formula))
        return body

    def formula(self, statement: Statement) -> ast.expr:
        op, node = statement.op, self.node
        function, metered, _, syntax = PRIMITIVES[op]
        table = [option.value for option in statement.args[1:] if isinstance(option, Fixed)]
        if op == "pick" and len(table) == len(statement.args) - 1 > 2:
            selector = self.atom(statement.args[0])
            return node(ast.Subscript, self.constant(tuple(table)), selector, _LOAD)
        args = [self.atom(arg) for arg in statement.args]
        # A branch that is never taken may read into a skipped step, which Python would warn of.
        is_suspect = op in ("item", "missing") and isinstance(args[0], ast.Constant)
        if op not in self.overrides and not is_suspect:
            if isinstance(syntax, ast.operator):
                return node(ast.BinOp, args[0], syntax, args[1])
            if isinstance(syntax, ast.cmpop):
                return node(ast.Compare, args[0], [syntax], args[1:])
            if isinstance(syntax, ast.unaryop):
                return node(ast.UnaryOp, syntax, args[0])
            if op in _EXTREMES:
                return node(ast.IfExp, node(ast.Compare, args[0], [_EXTREMES[op]], args[1:]), *args)
            if op == "item":
                return node(ast.Subscript, *args, _LOAD)
            if op == "tuple":
                return node(ast.Tuple, args, _LOAD)
            if op == "missing":
                return node(ast.Compare, args[0], [ast.Is()], [self.constant(None)])
            if op == "pick" and len(args) == 3:
                return node(ast.IfExp, args[0], args[2], args[1])
            if op == "pick":
                return node(ast.Subscript, node(ast.Tuple, args[1:], _LOAD), args[0], _LOAD)
            if op in ("same", "after"):
                return args[-1]
        return self.call(self.overrides.get(op, function), *[self.load("run")] * metered, *args)

    def die(self, statement: Statement) -> list[ast.stmt]:
        """The same arithmetic as `Run.throw`, so that a seed gives the same dice."""
        self.rolls = True
        node, name = self.node, self.name(statement.targets[0])
        kind = statement.args[0].value  # type: ignore[union-attr]
        chance = node(ast.Call, self.load("random"), [], [])
        side = self.call(
            floor, node(ast.BinOp, chance, ast.Mult(), node(ast.Constant, float(kind.sides)))
        )
        face: ast.expr = node(ast.BinOp, side, ast.Add(), self.constant(1))
        if kind.faces:
            face = node(ast.Subscript, self.constant(kind.faces), side, _LOAD)
        return [self.assign(name, face), *[self.append("faces", self.load(name))] * self.records]

    def append(self, items: str, item: ast.expr) -> ast.stmt:
        method = self.node(ast.Attribute, self.load(items), "append", _LOAD)
        return self.node(ast.Expr, self.node(ast.Call, method, [item], []))

    def branch(self, statement: Statement) -> list[ast.stmt]:
        selector = self.atom(statement.args[0])
        arms = [
            self.statements(arm.statements) + self.assign_all(statement.targets, arm.results)
            or [self.node(ast.Pass)]
            for arm in statement.blocks
        ]
        if len(arms) == 2:
            return [self.node(ast.If, selector, arms[1], arms[0])]
        chosen = self.name(Temp())

        def halved(low: int, high: int) -> list[ast.stmt]:
            if high - low == 1:
                return arms[low]
            middle = (low + high) // 2
            test = self.node(ast.Compare, self.load(chosen), [ast.Lt()], [self.constant(middle)])
            return [self.node(ast.If, test, halved(low, middle), halved(middle, high))]

        return [self.assign(chosen, selector), *halved(0, len(arms))]

    def spend(self, work: ast.expr) -> ast.stmt:
        return self.node(ast.Expr, self.node(ast.Call, self.of_run("spend"), [work], []))

    def each(self, statement: Statement) -> list[ast.stmt]:
        node, block = self.node, statement.blocks[0]
        lists = [self.atom(arg) for arg in statement.args]
        work = node(ast.BinOp, self.call(len, lists[0]), ast.Mult(), self.constant(block.cost + 1))
        columns = [self.name(target) for target in statement.targets]
        start = [
            self.spend(work),
            *(self.assign(name, node(ast.List, [], _LOAD)) for name in columns),
        ]
        items = self.pack([self.store(self.name(param)) for param in block.params], _STORE)
        body = self.statements(block.statements)
        keep, *results = map(self.atom, block.results)
        adding = list(map(self.append, columns, results)) or [node(ast.Pass)]
        body.append(node(ast.If, keep, adding, []))
        source = lists[0] if len(lists) == 1 else self.call(zip, *lists)
        ending = [self.assign(name, self.call(tuple, self.load(name))) for name in columns]
        return [*start, node(ast.For, items, source, body, []), *ending]

    def loop(self, statement: Statement) -> list[ast.stmt]:
        """Turns are paid for in batches, which keeps the cost of a budget out of a short fight."""
        node, block, line = self.node, statement.blocks[0], self.line
        size = len(block.params)
        start = self.assign_all(block.params, statement.args)
        body = self.statements(block.statements)
        self.line = line
        done = self.atom(block.results[0])
        leaving = self.assign_all(statement.targets, block.results[1 + size :])
        body.append(node(ast.If, done, [*leaving, node(ast.Break)], []))
        if size:
            state = self.pack([self.store(self.name(param)) for param in block.params], _STORE)
            following = self.pack([self.atom(result) for result in block.results[1 : 1 + size]])
            body.append(node(ast.Assign, [state], following))
        turn, plays = self.name(Temp()), self.constant(statement.op == "rounds")
        cost = self.constant(block.cost + 1)
        batch = self.constant(range(1, 2 + min(_BATCH, _BATCH_WORK // (block.cost + 1))))
        pay = node(ast.Expr, self.call(_pay, self.load("run"), self.load(turn), cost, plays))
        carried = node(ast.Tuple, [self.load(self.name(param)) for param in block.params], _LOAD)
        check = node(ast.Expr, self.call(check_numbers, self.load("run"), carried))
        turns = node(ast.For, self.store(turn), batch, body, [pay, check, node(ast.Continue)])
        return [*start, node(ast.While, self.constant(True), [turns, pay, node(ast.Break)], [])]


def _pay(run: Any, turns: int, cost: int, plays: bool) -> None:
    run.work -= turns * cost
    if plays:
        run.rounds -= turns
    if run.rounds < 0:
        raise Spent("rounds", NEVER_ENDS)
    if run.work < 0:
        if run.limits.rounds - run.rounds > LONG_GAME:
            raise Spent("work", NEVER_ENDS)
        run.overspent()
