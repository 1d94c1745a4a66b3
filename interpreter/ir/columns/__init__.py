"""Run the flat form for many cases at once. Importing this imports NumPy.

Each case is a *lane*, and a *column* is a temporary's value in every lane. To add 3 to two lanes:

    Evaluator(block, limits).run([column_of([1, 5])], 2)  # a column of [4, 8]

Arithmetic, tests and the common operations on short lists have array forms. Any other statement is
run as plain Python, once for each distinct value that it reads.
"""

from . import groups  # noqa: F401 (its forms)
from .distinct import distinct
from .evaluate import Evaluator, for_columns
from .kinds import Coded, Column, Numbers, column_of, numbers, taken, values_of, whole_numbers

__all__ = [
    "Coded",
    "Column",
    "Evaluator",
    "Numbers",
    "column_of",
    "distinct",
    "for_columns",
    "numbers",
    "taken",
    "values_of",
    "whole_numbers",
]
