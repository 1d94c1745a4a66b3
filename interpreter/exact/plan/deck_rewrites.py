"""Recognise hands of cards, and what they leave of a deck, however that is written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from houserule.dsl.core.nodes import Site
from houserule.ir import rewrites, shapes
from houserule.ir.builder import Builder, EachBody
from houserule.ir.graph import Fixed, Temp
from houserule.ir.shapes import TRUE, Value, made_by

from .origins import is_drawn

_MOST_STEPS_FROM_CARD = 8


def numbered(b: Builder, sides: Sequence[Value], site: Site | None) -> Value | None:
    """`pairs(cards, 1..5)` is written out, since it reads the cards by place."""
    lengths = [shapes.length_of(side) or 0 for side in sides]
    if not (any(type(side) is Fixed for side in sides) and any(map(is_drawn, sides))):
        return None
    if not 0 < min(lengths) <= shapes.MOST_UNROLLED:
        return None
    return shapes.record(
        [
            shapes.record([rewrites.apply(b, "item", [side, Fixed(at)], site) for side in sides])
            for at in range(min(lengths))
        ]
    )


def is_hand(items: Sequence[Value]) -> bool:
    """Whether these are several cards of one draw. A `for` over them is better not written out, as
    each turn might read all of them."""

    def card(item: Value) -> Value | None:
        for _ in range(_MOST_STEPS_FROM_CARD):
            if not (isinstance(item, Temp) and item.maker and len(item.maker.reads) == 1):
                break
            if item.maker.op == "item" and is_drawn(item.maker.args[0]):
                return item
            item = item.maker.reads[0]
        return None

    cards = set(map(card, items))
    return None not in cards and len(cards) == len(items) > 2


def left_by(b: Builder, deck: Fixed, body: EachBody, site: Site) -> Value | None:
    """`card for card in deck if card not in hand`, as what the hand leaves of the deck."""
    if not any(
        one.op == "draw" and shapes.same(one.args[0], deck) for one in b.arm.block.statements
    ):
        return None
    with b.inside(b.new_arm()) as trial:
        keep, value = map(b.atom, body(card := b.temp()))
    tops = [args for test in made_by(keep, "not") if (args := made_by(test, "top"))]
    if value is not card or not tops or not (hands := made_by(tops[0][0], "each")):
        return None
    test = tops[0][0].maker.blocks[0]
    if test.results[0] is not TRUE or made_by(test.results[1], "eq") != [*test.params, card]:
        return None
    is_plain = len(set(deck.value)) == len(deck.value) and not any(
        one.fails or one.random for one in trial.block.statements
    )
    if not is_plain or not shapes.is_fixed_as(tops[0][1], False) or not made_by(hands[0], "draw"):
        return None
    return rewrites.apply(b, "without", [deck, deck, hands[0]], site)


def dealt_from(b: Builder, args: Sequence[Value], site: Site | None) -> Value | None:
    """Cards of one deck need no keys to be told apart, and hands leave it one after another."""
    cards, keys, removed = (b.atom(arg) for arg in args)
    hands = [_unfolded(hand) for hand in made_by(removed, "concat") or [_unfolded(removed)]]
    hands = [part for hand in hands for part in made_by(hand, "concat") or [hand]]
    deck = _deck_of(cards)
    if deck is None or not all((own := _deck_of(one)) and shapes.same(own, deck) for one in hands):
        return None
    if cards is keys and hands == [removed]:
        return None
    keyed = keys if cards is deck else rewrites.apply(b, "fold", [deck], site)
    if not (cards is deck or _unfolded(keys) is cards) or type(keyed) is not Fixed:
        return None
    if len(set(keyed.value)) < len(set(deck.value)):
        return None  # some differ only in their capitals
    left: Value = cards
    for hand in hands:
        left = rewrites.apply(b, "without", [left, left, hand], site)
    return left


def _unfolded(keys: Any) -> Any:
    if (args := made_by(keys, "each")) and len(args) == len(keys.maker.targets) == 1:
        body = keys.maker.blocks[0]
        if body.results[0] is TRUE and made_by(body.results[1], "fold") == body.params:
            return args[0]
    return next(iter(made_by(keys, "fold")), keys)


def _deck_of(cards: Any) -> Fixed | None:
    """The known list of which these are some."""
    if args := made_by(cards, "draw", "without", "sort", "reverse", "arrange", "keep", "sized"):
        return _deck_of(args[0])
    if (args := made_by(cards, "each")) and (body := cards.maker.blocks[0]):
        return _deck_of(args[0]) if body.results[1:] == body.params[:1] else None
    return cards if type(cards) is Fixed and type(cards.value) is tuple else None
