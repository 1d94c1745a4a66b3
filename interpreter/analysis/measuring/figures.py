"""How a question may be answered, how it was, and how far its figures and changes may be off."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

from attrs import frozen

from ...dsl.core.types import BOOL, NUMBER, Scale, Type, Whole, described
from ...dsl.source.errors import Error
from ...dsl.source.spelling import NAME, shortened
from ...runtime.meter import Cancel, Progress, stop_if_cancelled
from ...runtime.results import Distribution, Estimate, Odds
from ..game import Of, Solving
from .clocks import Clock

EXACT, FLOATS, SIMULATION = "exact", "floats", "simulation"
CONFIDENCE = 0.999  # of the interval on a difference
USUAL_BOUND = 1e-9


class Effort(NamedTuple):
    """How a question may be answered. `trials` and `seed` apply only if it comes to simulation."""

    solving: Solving = Solving()
    trials: int | None = None
    seed: int | str | None = None
    cancel: Cancel | None = None
    progress: Progress | None = None
    clock: Clock = Clock()

    def tell(self, done: int, total: int | None) -> None:
        stop_if_cancelled(self.cancel)
        if self.progress:
            self.progress(done, total)


@frozen
class Method:
    """`name` is `exact`, `floats` with a proven bound `within`, or `simulation` with `trials`."""

    name: str = EXACT
    within: float = 0.0
    trials: int = 0
    seed: int | str | None = None
    play: str = ""

    @classmethod
    def of(cls, answers: Sequence[Distribution]) -> Method:
        play = next((odds.play for odds in answers if odds.play), "")
        if sampled := [odds for odds in answers if isinstance(odds, Estimate)]:
            trials = min(odds.trials for odds in sampled)
            return cls(SIMULATION, trials=trials, seed=sampled[0].seed, play=play)
        within = max((odds.within for odds in answers if isinstance(odds, Odds)), default=0.0)
        return cls(FLOATS if within else EXACT, within, play=play)

    @property
    def words(self) -> str:
        assumed = f" This assumes {self.play}." * bool(self.play)
        if self.name == SIMULATION:
            return (
                f"Counting was out of reach, so this is simulated: {self.trials:,} trials each, "
                f"with the same dice for each, from seed {self.seed}.{assumed}"
            )
        if self.name == FLOATS:
            bound = f"{self.within * 1.05:.2g}"
            return f"This was worked out in floats. Each chance is within {bound}.{assumed}"
        return f"This was counted exactly.{assumed}"


class Answer(NamedTuple):
    """An estimate keeps what each trial gave, and `None` where `given` did not hold."""

    odds: Distribution
    trials: Sequence[tuple[Any] | None] = ()


class Change(NamedTuple):
    """A rise, and how far off it may be: a bound or, if simulated, half of its 99.9% interval."""

    rise: Fraction
    margin: float

    @property
    def beyond_doubt(self) -> Fraction:
        """The rise, or 0 if noise or rounding could account for it."""
        return self.rise if abs(self.rise) > self.margin else Fraction(0)

    @property
    def interval(self) -> tuple[float, float]:
        return float(self.rise) - self.margin, float(self.rise) + self.margin


def is_chance(odds: Distribution) -> bool:
    return odds.is_numeric and isinstance(next(iter(odds)), bool)


def require_figure(type: Type, of: Of) -> None:
    """Refuse, before any work, a question whose answers have no mean."""
    if isinstance(type, Whole) or type in (NUMBER, BOOL):
        return
    asked = of if isinstance(of, str) and NAME.fullmatch(of) else "result"
    hint = "Ask about a number or a condition with `of`."
    if isinstance(type, Scale):
        hint = f'Ask about one word with `of`, such as "{asked} == {type.words[-1]}". '
        hint += f"Its words are {shortened(', '.join(type.words), 200)}."
    message = f"This needs a chance or a mean, but what is asked about is {described(type)}."
    raise Error(message, hint=hint)


def figure_of(odds: Distribution) -> tuple[Fraction, float]:
    """The chance of true, or the mean, and how far off it may be: a bound, or a 95% interval."""
    if is_chance(odds):
        figure = odds[True]
        if isinstance(odds, Odds):
            return figure, odds.within + (float(tail) if (tail := odds.tail) else 0)
        return figure, max(abs(end - float(figure)) for end in odds.chance(True).interval)
    if not odds.is_numeric:
        raise Error(
            "This needs a chance or a mean, but what is asked about is not always a number or "
            "true or false.",
            hint="Ask with `of` about a step that is never skipped, or narrow it with `given`.",
        )
    if isinstance(odds, Estimate):
        return odds.mean, odds.mean_interval[1] - float(odds.mean)
    return odds.mean, odds.mean_error


Pairs = Mapping[tuple[Any, Any], int]


def pairs_of(before: Answer, after: Answer) -> Pairs:
    """How often each two outcomes came from the same dice. Empty for odds that were counted."""
    return Counter(zip(before.trials, after.trials, strict=True))


def paired_change(pairs: Pairs, worth: Callable[[Any], Any], among: int = 1) -> Change:
    """The change in the mean `worth` of an outcome. The interval holds `among` so many at once."""
    from statistics import NormalDist

    trials, means, shares = sum(pairs.values()), [], []
    for side in (0, 1):
        met = [(worth(pair[side][0]), count) for pair, count in pairs.items() if pair[side]]
        shares.append(sum(count for _, count in met))
        means.append(Fraction(sum(value * count for value, count in met), shares[-1]))
    centres = [float(mean) for mean in means]

    def pull(pair: Any, side: int) -> float:
        """What one trial adds to its side's mean."""
        return (worth(pair[side][0]) - centres[side]) / shares[side] if pair[side] else 0.0

    variance = sum(count * (pull(pair, 1) - pull(pair, 0)) ** 2 for pair, count in pairs.items())
    # Trials that never differed do not prove that none can, so allow for a few that would.
    values = [worth(one[0]) for pair in pairs for one in pair if one]
    variance += 4 * (float(max(values) - min(values) or 1) / min(trials, *shares)) ** 2
    reach = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / 2 / among)
    return Change(means[1] - means[0], reach * sqrt(variance))


def change_in_figure(before: Answer, after: Answer) -> Change:
    (old, old_error), (new, new_error) = figure_of(before.odds), figure_of(after.odds)
    if before.trials:
        return paired_change(pairs_of(before, after), lambda outcome: outcome)
    return Change(new - old, old_error + new_error)
