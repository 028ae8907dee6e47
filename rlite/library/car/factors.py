"""Factors, contrasts whose names say what kind they are, and rows found by name."""

from __future__ import annotations

from typing import Any

from rlite.engine import Ignored, alias, builtin, invoke
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    List,
    Value,
    as_int,
    as_strings,
    integer,
    is_character,
    is_data_frame,
    length,
    matrix,
    replace_member,
    shaped,
    warn,
)


def _labelled(kind: str, n: Value, contrasts: bool, cells: Value, chosen: Any) -> Value:
    levels = as_strings(n if length(n) > 1 else invoke("seq_len", n))
    names = (
        [f"[{kind}.{name}]" for name in chosen(levels)]
        if contrasts
        else [f"[{name}]" for name in levels]
    )
    return matrix(shaped(cells), levels, names)


@builtin("contr.Sum(n, contrasts = TRUE)")
def sum_contrasts(n: Value, contrasts: bool) -> Value:
    """As `contr.sum`, with columns named "[S.level]"."""
    return _labelled("S", n, contrasts, invoke("contr.sum", n, contrasts), lambda names: names[:-1])


@builtin("contr.Treatment(n, base = 1, contrasts = TRUE)")
def treatment_contrasts(n: Value, base: int, contrasts: bool) -> Value:
    """As `contr.treatment`, with columns named "[T.level]"."""
    cells = invoke("contr.treatment", n, base, contrasts)
    return _labelled("T", n, contrasts, cells, lambda names: names[: base - 1] + names[base:])


@builtin("contr.Helmert(n, contrasts = TRUE)")
def helmert_contrasts(n: Value, contrasts: bool) -> Value:
    """As `contr.helmert`, with columns named "[H.1]" and so on."""
    cells = invoke("contr.helmert", n, contrasts)
    return _labelled("H", n, contrasts, cells, lambda names: range(1, len(names)))


@builtin("whichNames(names, object, ...)")
def which_names(names: Value, x: Value, _dots: Ignored) -> Value:
    """The positions of these row names in a data frame, or of these names in a vector."""
    known = as_strings(invoke("rownames" if is_data_frame(x) else "names", x))
    if strangers := [str(name) for name in as_strings(names) if name not in known]:
        warn(f"{', '.join(strangers)} not matched")
    found = [name for name in as_strings(names) if name in known]
    return integer([known.index(name) + 1 for name in found], names=found or None)


alias("which.names", "whichNames")


@builtin(
    "strings2factors(object, which = NULL, not = NULL, exclude.unique = TRUE, levels = list(), "
    "verbose = TRUE)"
)
def strings_to_factors(
    frame: List, wanted: Value, barred: Value, skip_keys: bool, levels: List, verbose: bool
) -> Value:
    """Turn columns of text into factors, apart from those in which no value is repeated."""
    names = [
        name
        for name, column in frame.items()
        if is_character(column)
        and (wanted is None or name in as_strings(wanted))
        and name not in as_strings(barred)
        and not (skip_keys and not as_int(invoke("anyDuplicated", column)))
    ]
    result: Value = frame
    for name in names:
        result = replace_member(
            result, name, invoke("factor", frame.get(name), levels.get(name, MISSING))
        )
    if verbose and len(names) > 1:
        write(
            f"\nThe following character variables were converted to factors\n {' '.join(names)} \n"
        )
    elif verbose and names:
        write(f"\n {names[0]} was converted to a factor")
    return result
