"""houserule: a rules language for tabletop games.

>>> import houserule
>>> houserule.roll("2d6 + 1", dice=[3, 4]).value
8
>>> houserule.odds("3d6").mean
Fraction(21, 2)
"""

# Loading this package later would put it in the place of the function of the same name.
from importlib import import_module
from typing import TYPE_CHECKING

from . import simulate as _package  # noqa: F401
from .analysis.answering import HABIT, Choice, Chooser
from .analysis.game import Inputs, Of
from .catalogue import (
    BuiltinInfo,
    ChangeInfo,
    Definition,
    Example,
    Input,
    RuleInfo,
    SheetInfo,
    SourceFile,
    builtins,
)
from .characters.cast import Character
from .characters.reading import parse_value
from .characters.saving import InputFile, Saved, save
from .characters.storage import replace_files
from .dice_strings import odds, roll, simulate, vary
from .dsl.core.index import Index, Name, Use
from .dsl.source.errors import (
    Cancelled,
    Error,
    LimitError,
    Mend,
    Place,
    Problem,
    Refusal,
    chat_safe,
    printable,
)
from .dsl.source.limits import DEFAULT_LIMITS, Limits
from .dsl.source.outline import NamePath
from .loading import Sources, bundled, index, load, loads
from .repeats import different
from .report.explanation import Style
from .rolls import Roll
from .ruleset import Ruleset
from .runtime.chances import Chance
from .runtime.meter import Cancel, Progress, stop_if_cancelled
from .runtime.results import Distribution, Estimate, Odds, percent
from .runtime.run import DiceError, Face, Rng
from .runtime.strategies import HabitLoss, Strategy, StrategyRow, StrategyTable

# What a roll does not need is imported when it is first named.
if TYPE_CHECKING:
    from .analysis.comparison.differences import Difference
    from .analysis.comparison.whole import CharacterChange, Comparison
    from .analysis.examples import ExampleResult
    from .analysis.measuring import Change, Method
    from .analysis.tuning import Setting, Tuning
    from .analysis.variables import Variable
    from .analysis.varying import Grid, Groups, Varied, combinations
    from .analysis.weighing import Weighing, Weight
    from .comparing import compare, compare_rule, compare_varied
    from .dsl.source.tables.spreadsheets import delimiter_of
    from .playthroughs import Playthrough, WantedDice
    from .report.data import for_json as as_data
else:
    _LATER = {
        ".analysis.comparison.differences": "Difference",
        ".analysis.comparison.whole": "CharacterChange Comparison",
        ".analysis.examples": "ExampleResult",
        ".analysis.measuring": "Change Method",
        ".analysis.tuning": "Setting Tuning",
        ".analysis.variables": "Variable",
        ".analysis.varying": "Grid Groups Varied combinations",
        ".analysis.weighing": "Weighing Weight",
        ".comparing": "compare compare_rule compare_varied",
        ".dsl.source.tables.spreadsheets": "delimiter_of",
        ".playthroughs": "Playthrough WantedDice",
        ".report.data": "as_data",
    }

    def __getattr__(name):
        for module, names in _LATER.items():
            if name in names.split():
                own_name = "for_json" if name == "as_data" else name
                return globals().setdefault(
                    name, getattr(import_module(module, __name__), own_name)
                )
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "DEFAULT_LIMITS",
    "HABIT",
    "BuiltinInfo",
    "Cancel",
    "Cancelled",
    "Chance",
    "Change",
    "ChangeInfo",
    "Character",
    "CharacterChange",
    "Choice",
    "Chooser",
    "Comparison",
    "Definition",
    "DiceError",
    "Difference",
    "Distribution",
    "Error",
    "Estimate",
    "Example",
    "ExampleResult",
    "Face",
    "Grid",
    "Groups",
    "HabitLoss",
    "Index",
    "Input",
    "InputFile",
    "Inputs",
    "LimitError",
    "Limits",
    "Mend",
    "Method",
    "Name",
    "NamePath",
    "Odds",
    "Of",
    "Place",
    "Playthrough",
    "Problem",
    "Progress",
    "Refusal",
    "Rng",
    "Roll",
    "RuleInfo",
    "Ruleset",
    "Saved",
    "Setting",
    "SheetInfo",
    "SourceFile",
    "Sources",
    "Strategy",
    "StrategyRow",
    "StrategyTable",
    "Style",
    "Tuning",
    "Use",
    "Variable",
    "Varied",
    "WantedDice",
    "Weighing",
    "Weight",
    "as_data",
    "builtins",
    "bundled",
    "chat_safe",
    "combinations",
    "compare",
    "compare_rule",
    "compare_varied",
    "delimiter_of",
    "different",
    "index",
    "load",
    "loads",
    "odds",
    "parse_value",
    "percent",
    "printable",
    "replace_files",
    "roll",
    "save",
    "simulate",
    "stop_if_cancelled",
    "vary",
]
