"""Put one question to many settings by the best method that fits: fractions, floats or trials."""

from .counting import despite_faults
from .figures import Change, Effort, Method

__all__ = ["Change", "Effort", "Method", "despite_faults"]
