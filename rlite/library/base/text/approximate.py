"""Approximate matching."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rlite.engine import Unsupported, builtin
from rlite.library.base.text.elementwise import each, texts_of
from rlite.library.base.text.matching import only_text
from rlite.library.base.text.patterns import compile_pattern
from rlite.values import (
    NA_LGL,
    List,
    RError,
    Value,
    as_doubles,
    as_logicals,
    as_number,
    character,
    integer,
    length,
    logical,
    names_of,
    partial_match,
)

_BOUNDS = ("cost", "deletions", "insertions", "substitutions", "all")
_EDITS = {"insertions": "i", "deletions": "d", "substitutions": "s"}


def _by_name(values: Value, choices: Sequence[str], what: str) -> dict[str, float]:
    places = [
        partial_match(name, choices) for name in names_of(values) or choices[: length(values)]
    ]
    if None in places:
        raise RError(f"unknown {what} components")
    return {
        choices[at or 0]: number
        for at, number in zip(places, as_doubles(values).tolist(), strict=True)
    }


def _constraints(size: int, distance: Value, costs: Value) -> str:
    """The limits on edits in the syntax of `regex`. A bound below one is a share of the pattern."""
    prices = dict.fromkeys(_EDITS, 1.0) | _by_name(costs, list(_EDITS), "cost")
    given = (
        _by_name(distance, _BOUNDS, "match distance")
        if isinstance(distance, List)
        else {"cost": as_number(distance)}
    )
    if "cost" not in given:
        given.setdefault("all", 0.1)
    bounds = {
        name: math.ceil(b * size * (max(prices.values()) if name == "cost" else 1) if b < 1 else b)
        for name, b in given.items()
    }
    most = bounds.get("all", size)
    limits = [f"{letter}<={bounds.get(name, most)}" for name, letter in _EDITS.items()] + [
        f"e<={most}"
    ]
    if "cost" in bounds:
        limits.append(
            "+".join(f"{prices[name]:.0f}{letter}" for name, letter in _EDITS.items())
            + f"<={bounds['cost']}"
        )
    return ",".join(limits)


@builtin(
    "agrepl(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, fixed = TRUE, "
    "useBytes = FALSE)"
)
def agrepl(
    pattern: Value,
    x: Value,
    distance: Value,
    costs: Value,
    ignore_case: bool,
    fixed: bool,
    _bytes: Unsupported = None,
) -> Value:
    """Whether each element of `x` contains `pattern`, give or take a few edits."""
    import regex

    source = only_text(pattern, "pattern")
    if not source:
        raise RError("'pattern' must be a non-empty character string")
    text = (
        regex.escape(source)
        if fixed
        else compile_pattern(source, "extended", False, True).engine.pattern
    )
    search = regex.compile(
        f"(?:{text}){{{_constraints(len(source), distance, costs)}}}", regex.I * ignore_case
    ).search
    return logical(each(lambda text: search(text) is not None, texts_of(x), NA_LGL))


@builtin(
    """agrep(pattern, x, max.distance = 0.1, costs = NULL, ignore.case = FALSE, value = FALSE,
    fixed = TRUE, useBytes = FALSE)"""
)
def agrep(
    pattern: Value,
    x: Value,
    distance: Value,
    costs: Value,
    ignore_case: bool,
    value: bool,
    fixed: bool,
    _bytes: Unsupported,
) -> Value:
    """The positions, or the elements, of `x` that contain `pattern`, give or take a few edits.

    > agrep("lasy", c("1 lazy", "1"))
    [1] 1
    """
    found = np.flatnonzero(
        as_logicals(agrepl(pattern, x, distance, costs, ignore_case, fixed)) == 1
    )
    return character(texts_of(x)).take(found) if value else integer(found + 1)
