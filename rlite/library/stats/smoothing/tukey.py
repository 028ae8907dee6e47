"""Medians of three, repeated and split, from Tukey's "Exploratory Data Analysis" (1977)."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Invisible, LazyDots, builtin, invoke
from rlite.library.stats.series.timing import Timing, series
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_string,
    attr,
    double,
    inherits,
    is_numeric,
    length,
    old_class,
    with_attr,
    with_class,
)


def _middle(a: Any, b: Any, c: Any) -> Any:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _extrapolated(own: Any, near: Any, far: Any) -> Any:
    """The end-point rule."""
    return _middle(own, near, 3 * near - 2 * far)


def _medians(x: Array) -> Array:
    return np.r_[x[:1], _middle(x[:-2], x[1:-1], x[2:]), x[-1:]] if len(x) > 2 else x


def _with_ends(x: Array, by_rule: bool) -> Array:
    if not by_rule or len(x) < 3:
        return x
    x = x.copy()
    x[0] = _extrapolated(*x[:3])
    x[-1] = _extrapolated(*x[:-4:-1])
    return x


def _repeated(x: Array, by_rule: bool) -> tuple[Array, int]:
    """Medians until nothing changes, and the number of passes that changed something."""
    passes = 0
    while ((smooth := _medians(x)) != x).any():
        x, passes = smooth, passes + 1
    smooth = _with_ends(x, by_rule)
    return smooth, passes or int((smooth != x).any())


def _split(x: Array, at_ends: bool) -> tuple[Array, bool]:
    """Treat each half of a peak or valley of two equal values as the end of a series."""
    result, last = x.copy(), len(x) - 3
    if len(x) <= 4:
        return result, False
    flats = (x[1:-2] == x[2:-1]) & ((x[1:-2] - x[:-3]) * (x[2:-1] - x[3:]) > 0)
    changed = False
    for at in (np.flatnonzero(flats) + 1).tolist():
        for own, side in ((at, -1), (at + 1, 1)) if at_ends or 1 < at < last else ():
            near, is_outermost = x[own + side], own in (1, len(x) - 2)
            far = near if is_outermost else x[own + 2 * side]
            result[own] = _extrapolated(x[own], near, far)
            # In GNU R, a half that lies on its neighbours' line cancels the changes before it.
            cancels = 1 < at < last and 3 * near - 2 * far == x[own]
            changed = result[own] != x[own] or (changed and not cancels)
    return result, bool(changed)


def _smoothed(x: Array, kind: str, by_rule: bool, at_ends: bool) -> tuple[Array, int]:
    if kind == "S":
        return _split(x, at_ends)
    if kind == "3":
        smooth = _with_ends(_medians(x), by_rule)
        return smooth, int((smooth != x).any())
    x, passes = _repeated(x, by_rule)
    at_ends = not at_ends  # as in GNU R
    if kind == "3RSR":
        for _ in range(len(x) + 1):
            split, changed = _split(x, at_ends)
            x, more = _repeated(split, by_rule)
            passes += 1
            if not (changed or more) or passes > len(x):
                break
    elif kind != "3R":
        split, changed = _split(x, at_ends)
        if changed:
            x, more = (
                _repeated(split, by_rule) if kind == "3RS3R" else (_split(split, at_ends)[0], 0)
            )
            passes += 1 + more
    return x, passes


@builtin(
    """smooth(x, kind = c("3RS3R", "3RSS", "3RSR", "3R", "3", "S"), twiceit = FALSE,
    endrule = c("Tukey", "copy"), do.ends = FALSE)"""
)
def smooth(
    context: Context, x: Value, kind: Choice, twice: bool, rule: Choice, at_ends: bool
) -> Value:
    """Smooth by medians of 3, Repeated, and Split where two equal values form a peak or valley.

    `twiceit` adds the smoothed residuals, and `do.ends` also splits beside the ends.

    > c(smooth(c(4, 1, 3, 6, 6, 4, 1), "3"))
    [1] 3 3 3 6 6 4 1
    """
    if not is_numeric(x):
        raise RError("attempt to smooth non-numeric values")
    if np.isnan(data := as_doubles(x)).any():
        raise RError("attempt to smooth NA values")
    values, passes = _smoothed(data, kind, rule == "Tukey", at_ends)
    if twice:
        rough, more = _smoothed(data - values, kind, rule == "Tukey", at_ends)
        values, passes = values + rough, passes + more
    if kind.startswith("3RS"):  # GNU R names the other rule for these
        rule = "copy" if rule == "Tukey" else "Tukey"
    notes: dict[str, Any] = {"kind": kind, "twiced": twice}
    notes |= {"changed": bool(passes)} if kind == "S" else {"iter": passes, "endrule": rule}
    result = series(values, Timing.of(x)) if inherits(x, "ts") else double(values)
    for name, note in (notes | {"call": context.matched_call()}).items():
        result = with_attr(result, name, note)
    return with_class(result, "tukeysmooth", *old_class(result))


def _write_passes(x: Value) -> None:
    if as_flag(attr(x, "twiced")):
        write(" __twiced__ ")
    if attr(x, "iter") is not None:
        write(f" used {as_int(attr(x, 'iter'))} iterations\n")
    else:
        write(f"{'' if as_flag(attr(x, 'changed')) else ' NOT'} changed\n")


@builtin("print.tukeysmooth(x, ...)")
def print_smooth(x: Value, dots: LazyDots) -> Invisible:
    """Print how a sequence was smoothed, and the result."""
    kind, call = as_string(attr(x, "kind")), call_text(attr(x, "call"))
    write(f"{kind} Tukey smoother resulting from  {call} \n")
    _write_passes(x)
    invoke("print", with_class(x, "ts") if inherits(x, "ts") else as_doubles(x), dots)
    return Invisible(x)


@builtin("summary.tukeysmooth(object, ...)")
def summarise_smooth(x: Value, dots: LazyDots) -> Value:
    """Print how a sequence was smoothed, and give the summary of the result."""
    kind, call = as_string(attr(x, "kind")), call_text(attr(x, "call"))
    write(f"{kind} Tukey smoother resulting from\n {call} ;  n = {length(x)} \n")
    _write_passes(x)
    return invoke("summary", as_doubles(x), dots)
