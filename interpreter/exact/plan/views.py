"""Find what is read of a list's items, so that faces which are read alike can be listed as one."""

from __future__ import annotations

from collections.abc import Sequence

from houserule.ir.graph import Atom, Block, Statement, Temp, everything_in, temps


def view_of(lists: Sequence[Temp], formula: Block, inputs: Sequence[Temp]) -> Block | None:
    """From the inputs and an item of each list, to all that the formula learns of them.
    None if it does more than go through the lists."""
    statements = list(everything_in(formula.statements))
    blocks = [formula, *(inner for one in statements for inner in one.blocks)]
    if any(result in lists for block in blocks for result in block.results):
        return None
    view = Block([*inputs, *(items := [Temp() for _ in lists])])
    item_of: dict[Atom, Temp] = dict(zip(lists, items, strict=True))
    for use in statements:
        if use.op == "size" or item_of.keys().isdisjoint(use.args):
            continue
        if use.op != "each":
            return None
        body, known = use.blocks[0], set[Temp]()
        for arg, param in zip(use.args, body.params, strict=True):
            if arg in item_of:
                view.statements.append(Statement("same", [item_of[arg]], [param]))
                known.add(param)
        read = temps(body.results)
        for one in body.statements:
            if one.fails or not known.union(inputs).issuperset(one.reads):
                read += one.reads
            else:
                view.statements.append(one)
                known.update(one.targets)
        view.results += [value for value in dict.fromkeys(read) if value in known]
    return view
