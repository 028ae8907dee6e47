"""Data of a class that is no data frame may bring its own way of fitting a model."""

from __future__ import annotations

from typing import Any

from rlite.engine import invoke
from rlite.engine.core.dispatch import choose
from rlite.values import Environment, Value, old_class


def own_fitter(data: Value, model: str, env: Environment) -> Any:
    """The Python function that the class's `fitters` method has for this model; else None."""
    chosen = choose("fitters", old_class(data), env)
    return None if chosen is None else invoke(chosen.function, data).target[model]
