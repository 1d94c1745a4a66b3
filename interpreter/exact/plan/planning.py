"""Plan a block's odds: keep independent values apart, and reduce each before it meets another.

Statements are gathered into nested *clusters*, each of which becomes a kernel. In
`(1d20 > 10) and (1d20 > 15)` each die and its test are a cluster with two rows, so joining them
takes 4 steps and not 400. A cluster is worked out once for each value of the inputs that it reads.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from houserule.ir.graph import LOOPS, Atom, Block, Statement, Temp, temps

from ..array_joins import ArrayJoin, Dealt
from ..chains.rounds import Chain
from ..kernels import Arithmetic, BlockKernel, Branches, Piece, Sequenced
from ..pools.joint import PoolKernel
from ..tables import Kernel, Pass
from .forms import form_of
from .fused import Fused
from .regions import Region, fuse
from .streams import fuse_plainly

_ARITHMETIC = ("add", "sub", "lt", "le", "gt", "ge", "eq", "ne")
_DEEPEST_DESCENT = 16


class _Cluster:
    """Its `sources` are independent. `draw` is the random statement that follows them, if any."""

    def __init__(self, sources: list[_Cluster], inputs: dict[Temp, None]) -> None:
        self.sources, self.inputs = sources, inputs
        self.draw: Statement | None = None
        self.pure: list[Statement] = []
        self.made: list[Temp] = [temp for source in sources for temp in source.made]
        self.is_arithmetic = False
        self.height: int = 1 + max((source.height for source in sources), default=0)

    @property
    def own(self) -> list[Statement]:
        return [*self.pure, *filter(None, [self.draw])]


def plan(context: Pass, block: Block) -> Kernel:
    """A kernel from the block's parameters to its results. It may read nothing else."""
    return plan_statements(context, block.params, fuse(context, block), block.results)


def plan_statements(
    context: Pass, params: Sequence[Temp], statements: list[Statement], results: Sequence[Atom]
) -> Kernel:
    known = set(params)
    prefix, pending = [], []
    for statement in statements:
        if not statement.random and known.issuperset(statement.reads):
            prefix.append(statement)
            known.update(statement.targets)
        else:
            pending.append(statement)
    roots = _clusters(context, pending, known, set(temps(results)))
    calls = _calls(context, roots, set(temps(results)))
    footholds = [call for one, call in calls.items() if not one.height % _DEEPEST_DESCENT]
    return BlockKernel(context, params, prefix, [calls[root] for root in roots], results, footholds)


def _clusters(
    context: Pass, pending: list[Statement], inputs: set[Temp], results: set[Temp]
) -> list[_Cluster]:
    owner: dict[Temp, _Cluster] = {}
    roots: list[_Cluster] = []
    unread = Counter(read for statement in pending for read in statement.reads)
    while pending:
        first, *pending = pending
        context.meter.spend(len(pending))
        unread.subtract(first.reads)
        joined = {owner[read] for read in first.reads if read not in inputs}
        sources = [root for root in roots if root in joined]
        wanted = [read for read in first.reads if read in inputs]
        cluster = _Cluster(
            sources, dict.fromkeys([*(i for s in sources for i in s.inputs), *wanted])
        )
        if first.random:
            cluster.draw = first
        else:
            cluster.pure.append(first)
        cluster.made = [temp for temp in cluster.made if unread[temp] or temp in results]
        if first.op in _ARITHMETIC and len(sources) == 2 and not cluster.made:
            sums = _Cluster(sources, cluster.inputs)
            sums.pure, sums.is_arithmetic, sums.made = cluster.pure, True, list(first.targets)
            cluster = _Cluster([sums], cluster.inputs)
        else:
            cluster.made += first.targets
        pending = _absorb(cluster, pending, unread)
        owner.update(dict.fromkeys(cluster.made, cluster))
        roots = [root for root in roots if root not in joined] + [cluster]
    return roots


def _absorb(cluster: _Cluster, pending: list[Statement], unread: Counter[Temp]) -> list[Statement]:
    """Take the pure statements that need nothing more. Those that can fail keep their order."""
    made = set(cluster.made)
    within = made.union(cluster.inputs)
    reads_ahead = sum(unread[temp] for temp in made)
    left: list[Statement] = []
    may_fail = True
    for at, statement in enumerate(pending):
        if not reads_ahead:
            return left + pending[at:]
        reads_ahead -= sum(read in made for read in statement.reads)
        if statement.random or not within.issuperset(statement.reads) or statement.fails > may_fail:
            left.append(statement)
            may_fail = may_fail and not statement.fails
        else:
            cluster.pure.append(statement)
            cluster.made += statement.targets
            made.update(statement.targets)
            within.update(statement.targets)
            unread.subtract(statement.reads)
            reads_ahead += sum(unread[temp] for temp in statement.targets)
    return left


def _calls(context: Pass, roots: list[_Cluster], results: set[Temp]) -> dict[_Cluster, Piece]:
    """Each cluster's call, after those of its sources. Clusters nest as deep as a rule is long,
    so this does not recurse."""
    outputs: dict[_Cluster, list[Temp]] = {}
    unvisited = [(root, results) for root in roots]
    while unvisited:
        cluster, needed = unvisited.pop()
        outputs[cluster] = [temp for temp in cluster.made if temp in needed]
        inside = set(outputs[cluster]).union(*(statement.reads for statement in cluster.own))
        unvisited += [(source, inside) for source in cluster.sources]
    calls: dict[_Cluster, Piece] = {}
    for cluster in reversed(outputs):
        sources = [calls[source] for source in cluster.sources]
        calls[cluster] = _call(context, cluster, sources, outputs[cluster])
    return calls


def _call(context: Pass, cluster: _Cluster, sources: list[Piece], outputs: list[Temp]) -> Piece:
    own, inputs = cluster.own, list(cluster.inputs)
    if cluster.is_arithmetic:
        return Piece(Arithmetic(context, inputs, sources, own[0]), inputs, own[0].targets)
    draw = kernel_for(context, cluster.draw) if cluster.draw else None
    parts = [*sources, *filter(None, [draw])]
    is_bare = len(parts) == 1 and not cluster.pure and type(parts[0].kernel) is not Dealt
    if is_bare and list(parts[0].outputs) == outputs:
        return parts[0]
    site = next((statement.site for statement in reversed(own) if statement.site), None)
    join = ArrayJoin(context, site, inputs, sources, draw, cluster.pure, outputs)
    return Piece(join, inputs, outputs)


def closed(context: Pass, block: Block) -> Piece:
    """A block as a kernel of its parameters and of what it reads from outside."""
    used = Block((), block.statements, block.results).reads()
    return Piece(plan(context, Block(used, block.statements, block.results)), used, [])


def _shared(
    context: Pass, statement: Statement, reads: list[Temp], make: Callable[[], Kernel]
) -> Kernel:
    """The turns of a `for` are written out alike, as are the two sides of a contest. They can share
    what they have worked out."""
    form = form_of(statement, {read: at for at, read in enumerate(reads)})
    if form not in context.shared:
        context.shared[form] = make()
    return context.shared[form]


def _general(context: Pass, region: Region, reads: list[Temp]) -> Kernel:
    # Most questions need neither, and they take a few milliseconds to import.
    from ..sweep.kernel import GeneralKernel
    from .listing import Lister

    whole = region.whole

    def listing() -> Kernel:
        if stages := region.in_stages(are_totals_apart=True):
            plain = [stages[0], *fuse(context, Block((), stages[1], whole.results))]
        else:
            plain = fuse_plainly(context, whole)
        return plan_statements(context, reads, plain, whole.results)

    def in_arrays(lists: Sequence[Sequence[Temp]]) -> Kernel:
        deals = [Statement("deal", [Temp()], own) for own in lists]
        params = [*reads, *(deal.reads[0] for deal in deals)]
        return plan_statements(context, params, deals + region.formula.statements, whole.results)

    stages = region.in_stages(are_totals_apart=False)
    handed_on = stages[0].formula if stages else None
    lister = Lister(context, reads, region.sources, region.formula, in_arrays)
    parts = region.sources, region.formula, handed_on, listing, lister, region.counts
    return GeneralKernel(context, region.site, reads, *parts, closed)


def kernel_for(context: Pass, statement: Statement) -> Piece:
    reads = list(dict.fromkeys(statement.reads))
    kernel: Kernel
    if isinstance(statement, Fused):
        kernel = PoolKernel(
            context, statement.site, reads, statement.sources, statement.readers, closed
        )
    elif isinstance(statement, Region):
        whole = Statement("region", (), (), None, [statement.whole])
        kernel = _shared(context, whole, reads, partial(_general, context, statement, reads))
    elif statement.op == "deal":
        kernel = Dealt(context, None)
    elif statement.op == "branch":

        def branches() -> Kernel:
            arms = [closed(context, arm) for arm in statement.blocks]
            return Branches(context, statement, reads, arms)

        kernel = _shared(context, statement, reads, branches)
    elif statement.op in LOOPS:
        kernel = Chain(context, statement, reads, fuse, plan_statements)
    else:
        context.lists_dice = True
        body = closed(context, statement.blocks[0]) if statement.blocks else None
        kernel = Sequenced(context, statement, reads, body)
    return Piece(kernel, reads, statement.targets)
