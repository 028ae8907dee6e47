"""Many calls of one function: how they are described, cut into groups, and put together again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Dots, LazyDots, builtin, invoke, python_function
from rlite.engine.conditions import handling
from rlite.library.base.language.applying import items_of
from rlite.library.base.vectors.combining import combine
from rlite.values import (
    Function,
    List,
    RError,
    Value,
    checked_length,
    integer,
    make_list,
    record,
)

Items = Sequence[Any]

_SCALARS = {float, int, bool, str}


class Task(NamedTuple):
    function: Function
    shown: str  # the call that it sees
    more: List  # the arguments that all calls share
    varying: Sequence[str | None] = (None,)  # the names of the others; several come as a list

    def as_value(self) -> List:
        varying = make_list([None] * len(self.varying), names=[x or "" for x in self.varying])
        return record({**self._asdict(), "varying": varying})


def packed(items: Items) -> Value:
    """Plain scalars of one type travel far quicker as a vector than as a list."""
    kinds = set(map(type, items))
    return (
        combine(list(items), None) if len(kinds) == 1 and kinds <= _SCALARS else List(list(items))
    )


def unpacked(value: Value) -> Items:
    return items_of(value)[0]


def split_evenly(count: int, parts: int) -> list[range]:
    """R's cut of 1, ..., count into intervals of one width, which decides each node's share."""
    if parts < 2 or count == 1:
        return [range(count)] * min(parts, 1)
    margin = min((count - 1) / 1000, 0.4 * count / parts)
    bounds = np.linspace(1 - margin, count + margin, parts + 1).clip(0, count).astype(int).tolist()
    return list(map(range, bounds[:-1], bounds[1:]))


@builtin("splitIndices(nx, ncl)")
def split_indices(count: int, parts: int) -> Value:
    """Cut 1, ..., nx into `ncl` runs of nearly equal length."""
    if count < 0 or parts < 0:
        raise RError("'nx' and 'ncl' must not be negative")
    spans = split_evenly(checked_length(count), checked_length(parts))
    return make_list(integer(np.arange(span.start + 1, span.stop + 1)) for span in spans)


def _replay(values: Items) -> Function:
    remaining = iter(values)

    def next_value(_dots: LazyDots) -> Value:
        """Stands in for a function that the workers have already called."""
        return next(remaining)

    return python_function("FUN(...)", next_value)


def shaped_like(name: str, run: Callable[[Items], Items], *args: Any, **named: Any) -> Value:
    """What `sapply`, `mapply` or `apply` gives when `run` makes all its calls of `FUN`.

    The function runs twice: to learn the arguments of each call, and to arrange the results.
    """
    calls: list[Any] = []

    def note(dots: Dots) -> None:
        """Stands in for a function that the workers will call."""
        calls.append(dots.values[0] if len(dots) == 1 else List(dots.values))

    invoke(name, *args, FUN=python_function("FUN(...)", note), **named)
    replay = _replay(run(calls))
    with handling([("warning", lambda _: invoke("invokeRestart", "muffleWarning"))]):  # a repeat
        return invoke(name, *args, FUN=replay, **named)


def mapped(
    run: Callable[[Task, Items], Items],
    function: Function,
    dots: Dots,
    more: List | None,
    simplify: Value,
    use_names: bool,
) -> Value:
    """`mapply`, with `run` making the calls."""
    shown = ", ".join(f"dots[[{at + 1}L]][[1L]]" for at in range(len(dots)))
    task = Task(function, f"FUN({shown})", more or List([]), dots.names)
    return shaped_like(
        "mapply", lambda calls: run(task, calls), dots, SIMPLIFY=simplify, USE_NAMES=use_names
    )
