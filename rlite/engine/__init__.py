"""Runs R code. These names are all that most of the library needs from it."""

from rlite.engine.arguments import Choice, Ignored, Unsupported, match_function
from rlite.engine.builtins import (
    alias,
    builtin,
    generic,
    provides,
    python_function,
    special,
    variable,
)
from rlite.engine.calling import caller, closure, labelled
from rlite.engine.core.context import Context
from rlite.engine.core.dots import Dots, LazyDots, Subscripts
from rlite.engine.core.invoking import apply_function, invoke, library_function
from rlite.engine.core.library_calls import Invisible
from rlite.engine.core.promises import Promise, evaluate
from rlite.engine.core.signals import catching
from rlite.engine.running import current
from rlite.engine.session import Session

__all__ = [
    "Choice",
    "Context",
    "Dots",
    "Ignored",
    "Invisible",
    "LazyDots",
    "Promise",
    "Session",
    "Subscripts",
    "Unsupported",
    "alias",
    "apply_function",
    "builtin",
    "caller",
    "catching",
    "closure",
    "current",
    "evaluate",
    "generic",
    "invoke",
    "labelled",
    "library_function",
    "match_function",
    "provides",
    "python_function",
    "special",
    "variable",
]
