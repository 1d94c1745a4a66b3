"""Find every reader of a pool, so that the pool is counted once for all of them and never listed.

With `roll: 9d10`, `count(roll, >= 8)` and `count(roll, 1)` become one `Fused` statement with two
sums. A die's features are (is it 8 or more, is it 1), so its ten faces act as three.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf

from attrs import evolve

from houserule.dsl.source.ordering import earliest_first
from houserule.ir.graph import (
    Atom,
    Block,
    Fixed,
    Statement,
    Temp,
    everything_in,
    needed,
    temps,
    users,
)
from houserule.ir.shapes import FALSE, NONE, TRUE, is_fixed_as

from ..tables import Pass
from .best_sets import reads_later_faces
from .fused import Fused, Origin, Strand, Stream
from .orders import totals_of
from .origins import is_origin
from .pool_rewrites import COMBINED_BY
from .shuffles import is_order_unread

_ZERO, _ONE = Fixed(0), Fixed(1)
_REDUCERS = ("sum", "size", "top", "bottom")


def _is_best_few(mode: Atom, count: Atom, most: float = 3) -> bool:
    if not (isinstance(mode, Fixed) and isinstance(count, Fixed)):
        return False
    return bool(mode.value == "highest" and 0 < count.value <= most)


def _through(
    each: Statement, present: Atom, values: Sequence[Atom]
) -> tuple[list[Statement], Atom, list[Atom]]:
    """What takes one item through an `each`, whether the item stays, and what it becomes."""
    block = each.blocks[0]
    statements = [Statement("same", [v], [p]) for v, p in zip(values, block.params, strict=True)]
    statements += block.statements
    keep, *results = block.results
    if present is TRUE:
        return statements, TRUE if isinstance(keep, Fixed) and keep.value else keep, results
    targets: list[Atom] = [Temp() for _ in block.results]
    arms = [Block((), (), [FALSE, *[NONE] * len(results)]), Block((), statements, block.results)]
    return (
        [Statement("branch", [present], temps(targets), each.site, arms)],
        targets[0],
        targets[1:],
    )


def _making_only(statement: Statement, target: Temp) -> Statement:
    """An `each` may make several lists. This is the same statement for just one of them."""
    if not statement.blocks:
        return statement
    block = statement.blocks[0]
    results = [block.results[0], block.results[1 + statement.targets.index(target)]]
    body = Block(block.params, needed(block.statements, results), results)
    return Statement("each", statement.args, [target], statement.site, [body])


class _Ordered(Exception):
    """The order of this statement's dice matters, so fusing starts again and leaves it alone."""


def fuse_plainly(context: Pass, block: Block) -> list[Statement]:
    ordered: set[Statement] = set()
    while True:
        context.meter.spend(len(block.statements))
        try:
            return _Fuser(ordered).fuse(block)
        except _Ordered as error:
            ordered.add(error.args[0])


def in_order(statements: list[Statement]) -> list[Statement]:
    made = {target: index for index, one in enumerate(statements) for target in one.targets}
    needs = [[made[read] for read in one.reads if read in made] for one in statements]
    return [statements[index] for index in earliest_first(needs)]


class _Fuser:
    """Each statement starts a stream, extends or reads one, or is kept as it is."""

    def __init__(self, ordered: set[Statement]) -> None:
        self.ordered = ordered
        self.streams: dict[Atom, Stream] = {}
        self.makers: dict[Atom, Statement] = {}
        self.after: dict[Temp, set[Origin]] = {}  # the sources on whose readers a value depends
        self.readers: list[tuple[Stream, str, Atom, Temp]] = []
        self.totals: dict[Temp, tuple[str, Atom, Sequence[Strand]]] = {}  # sums that may merge
        self.uses: dict[Atom, list[Statement]] = {}
        self.rolling: dict[Origin, Statement] = {}  # hands whose cards roll dice, and where
        self.output: list[Statement | Origin] = []

    def fuse(self, block: Block) -> list[Statement]:
        self.block, self.uses = block, users(block)
        for statement in block.statements:
            if self._combines(statement):
                continue
            if statement in self.ordered or not (
                self._extends(statement) or self._starts(statement)
            ):
                self._keep(statement)
        self._make_real(block.results)
        for stream, reducer, *_ in self.readers:
            for source in stream.sources if reducer != "sum" else ():
                if source in self.rolling:  # a total waits on another, so the hand is listed
                    raise _Ordered(self.rolling[source])
        statements = []
        for one in self.output:
            if isinstance(one, Statement):
                statements.append(one)
            elif one is one.peers[0]:
                readers = [reader for reader in self.readers if reader[0].sources[0] in one.peers]
                statements.append(Fused(one.peers, readers))
        return in_order(statements)

    def _follows(self, reads: Iterable[Atom]) -> set[Origin]:
        return {source for read in temps(reads) for source in self.after.get(read, ())}

    def _depends(self, reads: Iterable[Atom]) -> set[Origin]:
        """Every origin that must be counted before these values are known."""
        found = self._follows(reads)
        unread = list(found)
        while unread:
            for peer in unread.pop().peers:
                unread += (new := (peer.waits | {peer}) - found)
                found |= new
        return found

    def _keep(self, statement: Statement) -> None:
        self._make_real(statement.reads)
        self.output.append(statement)
        self.after.update(dict.fromkeys(statement.targets, self._follows(statement.reads)))

    def _make_real(self, reads: Iterable[Atom]) -> None:
        """An ordinary statement needs these values, so any stream among them must be listed."""
        for temp in temps(reads):
            if temp in self.totals:
                self._read_apart(temp, *self.totals.pop(temp))
            if temp not in self.streams or temp in self.after:
                continue
            stream, maker = self.streams[temp], self.makers[temp]
            is_whole = stream.order or maker.op in ("roll", "modify")
            if not is_whole and len(maker.targets) == 1 and not stream.ranks:
                is_whole = maker.random and is_order_unread([temp], self.uses)
            is_few_sets = stream.shape == "sets" and bool(stream.windows)
            is_few_sets = is_few_sets and reads_later_faces(self.block, temp)
            if not stream.strand and (is_few_sets or (is_whole and stream.shape in ("", "window"))):
                if self._read(stream, "collect", NONE, temp):
                    continue
            if stream.ranks and self._read_in_rank(stream, stream.ranks, temp):
                continue
            if maker.random:
                raise _Ordered(maker)
            self._keep(_making_only(maker, temp))

    def _read_in_rank(self, stream: Stream, ranks: Stream, target: Temp) -> bool:
        """List a stream that was mapped from a sorted one: sort (old, new) pairs, keep the new."""
        strands = []
        for (source, present, value), (*_, rank) in zip(*stream.sides, *ranks.sides, strict=True):
            source.body.append(Statement("tuple", [rank, value], [both := Temp()]))
            strands.append((source, present, both))
        ranked, pair, item = Temp(), Temp(), Temp()
        if not self._read(Stream((tuple(strands),), ranks.order), "collect", NONE, ranked):
            return False
        unrank = Block([pair], [Statement("item", [pair, _ONE], [item])], [TRUE, item])
        self._keep(Statement("each", [ranked], [target], None, [unrank]))
        return True

    def _may_read(self, sources: list[Origin], reads: Iterable[Atom]) -> bool:
        """Have the origins counted after these values. False if the values depend on them."""
        self._make_real(reads := list(reads))
        if not self._depends(reads).isdisjoint(sources):
            return False
        for source in sources:
            source.waits |= self._follows(reads)
        return True

    def _read(self, stream: Stream, reducer: str, default: Atom, target: Temp) -> bool:
        """Add a reader, which makes its origins peers. False if one of them needs another first."""
        peers = list(dict.fromkeys(peer for source in stream.sources for peer in source.peers))
        before = Temp()
        self.after[before] = {wait for peer in peers for wait in peer.waits}
        if not self._depends([before]).isdisjoint(peers) or not self._may_read(peers, [default]):
            return False
        for peer in peers:
            peer.peers = peers
        if stream.shape in ("sets", "runs") and not stream.strand and self._reads_only_size(target):
            size, alone = Temp(), Temp()
            mapper = (
                Statement("item", [stream.item, _ZERO], [size]),
                Statement("tuple", [size], [alone]),
            )
            stream = evolve(stream, mapper=mapper, strand=(TRUE, alone))
        self.readers.append((stream, reducer, default, target))
        self.after[target] = set(peers)
        return True

    def _reads_only_size(self, best: Temp) -> bool:
        """Whether only the best set's or run's size is read, so that its face can be forgotten."""
        return bool(self.uses[best]) and all(
            (use.op == "item" and is_fixed_as(use.args[1], 0))
            or (use.op == "present" and self._reads_only_size(use.targets[0]))
            for use in self.uses[best]
        )

    def _define(self, statement: Statement, streams: Iterable[Stream]) -> bool:
        self.streams.update(zip(statement.targets, streams, strict=True))
        self.makers.update(dict.fromkeys(statement.targets, statement))
        return True

    def _starts(self, statement: Statement) -> bool:
        if not is_origin(statement):
            return False
        self._make_real(statement.reads)
        source = Origin(statement, [Temp() for _ in (statement.blocks and statement.args) or [0]])
        source.waits = self._follows(statement.reads)
        self.output.append(source)
        present: Atom = TRUE
        values: list[Atom] = list(source.params)
        if statement.blocks:
            source.body, present, values = _through(statement, TRUE, values)
        return self._define(statement, (Stream((((source, present, v),),)) for v in values))

    def _extends(self, statement: Statement) -> bool:
        stream = self.streams.get(statement.args[0]) if statement.args else None
        if stream is None:
            return False
        op, rest = statement.op, statement.args[1:]
        if op == "each":
            return self._each(statement)
        if op in _REDUCERS:
            return self._reduce(statement, stream)
        if op == "same" or (op == "sized" and not stream.order):
            return self._define(statement, [stream])
        is_plain, is_sorted = not stream.shape, stream.order and not stream.strand
        is_first = op == "leading" or (
            op == "item" and isinstance(rest[0], Fixed) and not rest[0].value
        )
        default = rest[0] if op == "leading" else NONE
        if is_first and stream.shape in ("sets", "runs") and not stream.strand:
            return self._read(stream, "top", default, statement.targets[0])
        if stream.shape == "sets" and not stream.strand and not stream.windows:
            if op == "sort":
                return self._define(statement, [stream])
            if op == "keep" and _is_best_few(rest[0], rest[1]):
                return self._define(statement, [evolve(stream, windows=((rest[0], rest[1]),))])
        if stream.shape not in ("", "window") or stream.strand:
            return False
        if op == "sort" or (op == "reverse" and is_sorted):
            return self._define(
                statement, [evolve(stream, order=1 if op == "sort" else -stream.order, ranks=None)]
            )
        if op in ("sets", "runs") and is_plain:
            return self._define(statement, [Stream(stream.sides, shape=op)])
        if op == "keep" and stream.order == 1 and self._may_read(stream.sources, rest):
            windows = (*stream.windows, (rest[0], rest[1]))
            return self._define(statement, [evolve(stream, shape="window", windows=windows)])
        if op == "item" and is_sorted and isinstance(rest[0], Fixed):
            end = "highest" if stream.order == 1 else "lowest"
            windows = (*stream.windows, (Fixed(f"drop {end}"), rest[0]), (Fixed(end), _ONE))
            one = evolve(stream, shape="window", windows=windows)
            return self._read(one, "top", NONE, statement.targets[0])
        other = self.streams.get(rest[0]) if op in ("concat", "pairs") else None
        if not other or other.shape not in ("", "window") or other.strand:
            return False
        if not set(other.sources).isdisjoint(stream.sources):
            return False
        windows = stream.windows + other.windows
        if op == "concat":
            joined = Stream((stream.sides[0] + other.sides[0],))
            return not windows and self._define(statement, [joined])
        # The best few of either pool make the first few pairs.
        is_aligned = stream.order == other.order and stream.order in ((1,) if windows else (1, -1))
        is_aligned &= all(_is_best_few(mode, count, inf) for mode, count in windows)
        pairs = Stream(stream.sides + other.sides, stream.order, "pairs", windows)
        return is_aligned and self._define(statement, [pairs])

    def _each(self, statement: Statement) -> bool:
        if not all(arg in self.streams for arg in statement.args):
            return False
        columns = [self.streams[arg] for arg in statement.args]
        first = columns[0]
        is_tame = not (statement.random or statement.fails)
        from_deck = not is_tame and any(map(self._needs_whole_cards, first.sources))
        if (not is_tame and (first.shape or from_deck)) or not self._may_read(
            first.sources, statement.blocks[0].reads()
        ):
            return False
        if first.shape:
            strands = [column.strand or (TRUE, column.item) for column in columns]
            mapper = max((column.mapper for column in columns), key=len)
            body, keep, values = _through(statement, strands[0][0], [value for _, value in strands])
            mapped = (evolve(first, mapper=(*mapper, *body), strand=(keep, v)) for v in values)
            return self._define(statement, mapped)
        sides: list[list[Strand]] = [[] for _ in statement.targets]
        for aligned in zip(*(column.sides[0] for column in columns), strict=True):
            source, present, _ = aligned[0]
            body, keep, values = _through(statement, present, [value for *_, value in aligned])
            source.body += body
            if not is_tame and source.statement.op == "draw":
                self.rolling[source] = statement
            for side, value in zip(sides, values, strict=True):
                side.append((source, keep, value))
        ranks = None if statement.random else first if first.order else first.ranks
        return self._define(statement, (Stream((tuple(side),), ranks=ranks) for side in sides))

    def _needs_whole_cards(self, source: Origin) -> bool:
        """A card may roll dice of its own only if they go into totals, and fail in one way."""
        if source.statement.op != "draw":
            return False
        readers = totals_of(source.statement, self.uses) or []
        checks = [one for one in everything_in(readers) if one.fails and not one.blocks]
        return not any(one.random for one in readers) or len(checks) > 1

    def _reduce(self, statement: Statement, stream: Stream) -> bool:
        op, target = statement.op, statement.targets[0]
        default = statement.args[1] if op in ("top", "bottom") else NONE
        if op == "size" and stream.shape:
            op, stream = (
                "sum",
                evolve(stream, strand=(stream.strand[0] if stream.strand else TRUE, _ONE)),
            )
        elif op == "size":
            op, stream = "sum", Stream((tuple((own, p, _ONE) for own, p, _ in stream.sides[0]),))
        is_any_or_all = is_fixed_as(default, op == "bottom")
        if stream.shape or not (op == "sum" or is_any_or_all):
            return self._read(stream, op, default, target)
        self.totals[target] = op, default, stream.sides[0]
        return True

    def _read_apart(self, target: Temp, op: str, default: Atom, strands: Sequence[Strand]) -> None:
        """The totals of separate sources stay independent, and are then put together."""
        if all(source in strands[0][0].peers for source, _, _ in strands):
            self._read(Stream((tuple(strands),)), op, default, target)
            return
        parts = [Temp() for _ in strands]
        for part, strand in zip(parts, strands, strict=True):
            self._read(Stream(((strand,),)), op, default, part)
        total = parts[0]
        for part in parts[1:]:
            both = target if part is parts[-1] else Temp()
            self._keep(Statement(COMBINED_BY[op], [total, part], [both]))
            total = both

    def _combines(self, statement: Statement) -> bool:
        """Merge sums that only feed this arithmetic: `hits - misses` is one sum of 1, 0 or -1."""
        op, totals = statement.op, temps(statement.args)
        if (op, len(totals)) not in (("add", 2), ("sub", 2), ("mul", 1), ("neg", 1)):
            return False
        for one in totals:
            if one not in self.totals or self.totals[one][0] != "sum" or len(self.uses[one]) > 1:
                return False
        sides = {one: {strand[0]: strand for strand in self.totals[one][2]} for one in totals}
        sources = list(dict.fromkeys(source for side in sides.values() for source in side))
        if not any(source.body for source in sources):
            return False  # plain dice, whose totals are quicker to convolve
        strands = []
        for source in sources:
            args: list[Atom] = []
            for arg in statement.args:
                if isinstance(arg, Temp):
                    _, present, arg = sides[arg].get(source, (source, TRUE, _ZERO))
                    source.body.append(Statement("pick", [present, _ZERO, arg], [arg := Temp()]))
                args.append(arg)
            source.body.append(Statement(op, args, [value := Temp()], statement.site))
            strands.append((source, TRUE, value))
        self.totals[statement.targets[0]] = "sum", NONE, strands
        return True
