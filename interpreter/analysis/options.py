"""The options of a choice as a caller sees them, and which of them an answer means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..characters.reading import Reader
from ..characters.scalars import carried
from ..dsl.core.conversions import known
from ..dsl.core.dice import Failure
from ..dsl.core.types import RESULT, TEXT, Die, ListOf, MapOf, Outcome, Pool, Sheet, Type
from ..dsl.source.document import Items, Table
from ..dsl.source.errors import Error, LimitError
from ..dsl.source.spelling import listed, plain_name, shortened
from ..runtime.naming import Names, numbered
from ..runtime.primitives import PRIMITIVES
from ..runtime.run import Run
from ..runtime.values import exported, shown

Test = Callable[[Any], bool]


class _Twin:
    """An option that equals another as plain Python, such as one of two wolves."""

    position: int


_TWINS: dict[type, type] = {kind: type("Twin", (kind, _Twin), {}) for kind in (dict, list, int)}


class Options:
    """Each different option once. `positions` tells where they are among those that are held."""

    def __init__(self, held: Sequence[Any], whole: Sequence[Any], type: Type, names: Names) -> None:
        self.names = names
        first: dict[Any, int] = {}
        for position, option in enumerate(held):
            first.setdefault(option, position)
        self.positions, self.type = list(first.values()), type
        self.whole = [whole[position] for position in self.positions]

    def plain(self) -> list[Any]:
        alike = [exported(option, self.type, frozen=True) for option in self.whole]
        counts, values = Counter(alike), [exported(option, self.type) for option in self.whole]
        for at, value in enumerate(values):
            if counts[alike[at]] > 1 and type(value) in _TWINS:
                values[at] = _TWINS[type(value)](value)
                values[at].position = self.positions[at]
        return values

    def labels(self) -> list[str]:
        """No two are the same. A sheet goes by the name that a narration gives it."""
        return numbered([self._label(option, self.type) for option in self.whole], "{} ({})")

    def _label(self, option: Any, type: Type) -> str:
        if isinstance(type, ListOf) and isinstance(type.item, Sheet):
            return f"[{', '.join(self._label(item, type.item) for item in option)}]"
        if isinstance(type, Sheet) and (name := self.names.name(option, type)):
            return name
        return str(option) if type == TEXT else shown(option, type)

    def answer(self, position: int) -> Any:
        """What means this option and no other, even after it has been stored as JSON."""
        at = self.positions.index(position)
        value = self.plain()[at]
        return self.labels()[at] if isinstance(value, _Twin) else value

    def on_offer(self) -> str:
        lead = "The only option is" if len(self.positions) == 1 else "The options are"
        return f"{lead} {listed(shortened(label, 80) for label in self.labels())}."

    def meant_by(self, answer: Any, reader: Reader, run: Run) -> int:
        """The position of the option. Of several that are alike, it is the first."""
        if isinstance(answer, str) and answer in (labels := self.labels()):
            return self.positions[labels.index(answer)]
        try:
            fitting = self._passing(
                _Matcher(reader, run, self.names, False).test(answer, self.type)
            )
            loose = _Matcher(reader, run, self.names, True)
            fitting = fitting or self._passing(loose.test(answer, self.type))
        except LimitError:
            raise
        except Error:
            fitting = []
        quoted = shortened(_typed(answer), 60)
        if not fitting:
            raise Failure(f"`{quoted}` is not on offer here.", self.on_offer())
        if isinstance(answer, _Twin) and answer.position in (self.positions[i] for i in fitting):
            return answer.position
        if len({exported(self.whole[at], self.type, frozen=True) for at in fitting}) > 1:
            labels = self.labels()
            meant = listed((shortened(labels[at], 80) for at in fitting), "or")
            hint = "Give one of those, or enough of its fields to tell which, like `{hp: 3}`."
            raise Failure(f"`{quoted}` could be {meant}.", hint)
        return self.positions[fitting[0]]

    def _passing(self, test: Test) -> list[int]:
        return [at for at, option in enumerate(self.whole) if test(option)]


def _typed(answer: Any) -> str:
    if isinstance(answer, Table | Items):
        return answer.place.text
    try:
        return str(answer).lower() if isinstance(answer, bool) else str(answer)
    except ValueError:
        return "a huge number"


class _Matcher:
    """Reads an answer once, into a test of options. It raises `Error` if none could pass."""

    def __init__(self, reader: Reader, run: Run, names: Names, in_any_order: bool) -> None:
        self.reader, self.run, self.names, self.in_any_order = reader, run, names, in_any_order

    def test(self, answer: Any, type: Type) -> Test:
        match type:
            case Die(inner):
                first = self.test(answer, inner)
                return lambda option: first(option[0])
            case Outcome(slots=slots):
                result = self.test(answer, known(slots[RESULT].type))
                return lambda option: option[0] is not None and result(option[0])
            case Pool(face):
                return self._items(answer, Die(face))
            case ListOf(inner):
                return self._items(answer, inner)
            case Sheet() if isinstance(answer, str) and self._is_label(answer):
                label = plain_name(answer)
                return lambda option: plain_name(self.names.name(option, type)) == label
            case Sheet():
                return self._fields(answer, type)
        if type == TEXT and isinstance(answer, int) and not isinstance(answer, bool):
            answer = _typed(answer)
        fold = PRIMITIVES["fold"].function
        wanted = fold(self.run, self.reader.read(answer, type, "the choice"))
        if type == TEXT or isinstance(type, MapOf):
            return lambda option: bool(fold(self.run, option) == wanted)
        return lambda option: bool(option == wanted)

    def _is_label(self, answer: str) -> bool:
        return plain_name(answer) in map(plain_name, self.names.by_origin.values())

    def _items(self, answer: Any, type: Type) -> Test:
        items = self.reader.unfolded(answer, ListOf(type))
        if not isinstance(items, list | tuple | range) or len(items) > self.run.limits.items:
            raise Error("This is not a list.")
        tests = [self.test(item, type) for item in items]

        def passes(option: Sequence[Any]) -> bool:
            if len(option) != len(tests):
                return False
            if not self.in_any_order:
                return all(test(item) for test, item in zip(tests, option, strict=True))
            left = list(option)
            for test in tests:
                self.run.spend(len(left) >> 3)
                at = next((at for at, item in enumerate(left) if test(item)), None)
                if at is None:
                    return False
                del left[at]
            return True

        return passes

    def _fields(self, answer: Any, sheet: Sheet) -> Test:
        """A sheet is given by its name, or by any of its fields."""
        if isinstance(answer, str):
            is_name = ":" not in answer and "name" in sheet.fields
            answer = {"name": answer} if is_name else self.reader.unfolded(answer, sheet)
        if not isinstance(answer, Mapping) or not answer:
            raise Error("This names no field.")
        fields = {
            plain_name(name): (at, slot) for at, (name, slot) in enumerate(sheet.fields.items())
        }
        tests, others = {}, {}
        for key, value in answer.items():
            if found := fields.get(plain_name(str(key))):
                tests[found[0]] = self.test(value, known(found[1].type))
            else:
                others[key] = carried(value)

        def passes(option: Sequence[Any]) -> bool:
            unknown = (sheet.authored and option[-1]) or {}
            is_alike = all(key in unknown and unknown[key] == one for key, one in others.items())
            return is_alike and all(test(option[at]) for at, test in tests.items())

        return passes
