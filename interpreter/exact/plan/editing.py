"""Make new statements from old ones, which stay as they are."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from houserule.ir.graph import Atom, Block, Statement, Temp, needed


def copied(statement: Statement, renamed: dict[Temp, Atom]) -> Statement:
    def old(atoms: list[Atom]) -> list[Atom]:
        return [renamed.get(atom, atom) if isinstance(atom, Temp) else atom for atom in atoms]

    def new(temps: list[Temp]) -> list[Temp]:
        made = [Temp(temp.depth, temp.length) for temp in temps]
        renamed.update(zip(temps, made, strict=True))
        return made

    def block(original: Block) -> Block:
        params = new(original.params)
        statements = [copied(inner, renamed) for inner in original.statements]
        copy = Block(params, statements, old(original.results))
        copy.cost = original.cost
        return copy

    args, blocks = old(statement.args), list(map(block, statement.blocks))
    copy = Statement(statement.op, args, new(statement.targets), statement.site, blocks)
    for target in copy.targets:
        target.maker = copy
    return copy


def rewritten(
    block: Block, change: Callable[[Statement], list[Statement] | None], spare: Container[Temp] = ()
) -> Block:
    """A copy with other statements for those that `change` answers, at any depth."""
    found: list[Statement] = []
    for one in block.statements:
        if one.blocks:
            blocks = [rewritten(inner, change, spare) for inner in one.blocks]
            if any(a.statements != b.statements for a, b in zip(blocks, one.blocks, strict=True)):
                one = Statement(one.op, one.args, one.targets, one.site, blocks)
        found += change(one) or [one]
    return Block(block.params, needed(found, block.results, spare), block.results)


def added(found: list[Statement], op: str, *args: Atom, blocks: Sequence[Block] = ()) -> Temp:
    """What a new statement at the end of the list makes."""
    found.append(Statement(op, args, [target := Temp()], None, blocks))
    target.maker = found[-1]
    return target


def joined(found: list[Statement], op: str, parts: Sequence[Atom], target: Temp) -> None:
    """Add statements that make the target from all of the parts."""
    whole, *others = parts
    for other in others:
        whole = added(found, op, whole, other)
    found.append(Statement("same", [whole], [target]))
