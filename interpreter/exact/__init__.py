"""Exact odds. Read `tables` for the terms, `plan/planning` for the method, then `answers`.
Choices and floats are in `solving/`."""

from .questions import check_seat, odds, solve, strategy

__all__ = ["check_seat", "odds", "solve", "strategy"]
