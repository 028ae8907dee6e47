"""Asking for the labels and members of any object."""

from __future__ import annotations

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.toolkit.wording import numbered
from rlite.values import List, Value, as_integers, as_strings, box, character, logical

generic("labels(object, ...)", "Labels for the elements of an object, such as a model's terms.")


@builtin("labels.default(object, ...)")
def default_labels(x: Value, _dots: Ignored) -> Value:
    """The names or dimnames, with numbers where there are none."""
    dim = as_integers(invoke("dim", x)).tolist()
    if not dim:
        names = invoke("names", x)
        return character(numbered(as_integers(invoke("length", x))[0])) if names is None else names
    given = box(invoke("dimnames", x)) or List([None] * len(dim))
    pairs = zip(given.data, dim, strict=True)
    return List(
        [character(numbered(size)) if names is None else names for names, size in pairs],
        given.attrs,
    )


@builtin("getElement(object, name)")
def get_element(x: Value, name: Value) -> Value:
    """The element of exactly this name."""
    return invoke("[[", x, name, exact=True)


@builtin("hasName(x, name)")
def has_name(x: Value, names: Value) -> Value:
    """Whether `x` has an element of each name.

    > hasName(list(a = 1), c("a", "b"))
    [1]  TRUE FALSE
    """
    present = set(as_strings(invoke("names", x)))
    return logical([name in present for name in as_strings(names)])
