"""What the methods of a fitted model begin with."""

from __future__ import annotations

from rlite.engine import Dots, invoke
from rlite.values import Function, List, RError, Value, inherits, names_of


def fit_of_class(fit: Value, name: str) -> List:
    if not (isinstance(fit, List) and inherits(fit, name)):
        raise RError(f'the object is not of class "{name}"')
    return fit


def own(package: str, name: str) -> Function:
    """A package's function, whether or not the package is attached or the name masked."""
    return invoke("getExportedValue", package, name)


def as_dots(settings: List) -> Dots:
    """A list of control settings, as the arguments of the function that checks them."""
    return Dots(list(settings.data), tuple(names_of(settings) or [None] * len(settings)))
