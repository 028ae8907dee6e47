"""Resampling and shuffling vectors and the rows of data frames, and tossing coins."""

from __future__ import annotations

import textwrap

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Promise,
    alias,
    builtin,
    current,
    evaluate,
    invoke,
)
from rlite.toolkit.wording import counted
from rlite.values import (
    MISSING,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    box,
    character,
    double,
    inherits,
    integer_range,
    is_data_frame,
    is_matrix,
    is_numeric,
    length,
    matrix,
    row_count,
)
from rlite.values.short.columns import list_environment


def _positions(rows: int, size: Value, replace: bool, chances: Value, groups: Value) -> Array:
    if groups is None:
        return as_integers(
            invoke("sample.int", rows, rows if size is None else size, replace, chances)
        )
    if size is not None and as_int(size) != rows:
        raise RError("'size' cannot be given with 'groups': each group keeps its own size")
    codes, positions = as_integers(invoke("factor", groups, exclude=None)), np.arange(1, rows + 1)
    for code in np.unique(codes):
        members = np.flatnonzero(codes == code)
        own = None if chances is None else box(as_doubles(chances)[members])
        positions[members] = members[_positions(len(members), None, replace, own, None) - 1] + 1
    return positions


def _sample(
    context: Context, x: Value, size: Value, replace: bool, chances: Value, with_ids: bool
) -> Value:
    scope = list_environment(x, context.env) if isinstance(x, List) else context.env
    positions = _positions(
        row_count(x), size, replace, chances, evaluate(context.expr("groups"), scope)
    )
    if not is_data_frame(x) and not is_matrix(x):
        return invoke("[", x, positions)
    drawn = invoke("[", x, positions, MISSING, drop=False)
    return (
        invoke("[[<-", drawn, "orig.id", value=invoke("as.character", positions))
        if with_ids and is_data_frame(x)
        else drawn
    )


@builtin("sample(x, size, replace = FALSE, prob = NULL, groups = NULL, orig.ids = TRUE)")
def sample(
    context: Context,
    x: Value,
    size: Value = None,
    replace: bool = False,
    chances: Value = None,
    _groups: Promise | None = None,
    with_ids: bool = True,
) -> Value:
    """Sample the elements of a vector or the rows of a data frame, within any `groups`."""
    if is_numeric(x) and length(x) == 1 and as_number(x) >= 1:
        x = integer_range(range(1, as_int(x) + 1))
    return _sample(context, x, size, replace, chances, with_ids)


@builtin("resample(x, size, replace = TRUE, prob = NULL, groups = NULL, orig.ids = TRUE)")
def resample(
    context: Context,
    x: Value,
    size: Value = None,
    replace: bool = True,
    chances: Value = None,
    _groups: Promise | None = None,
    with_ids: bool = True,
) -> Value:
    """Sample with replacement, by default as many elements or rows as there are."""
    return sample(context, x, size, replace, chances, None, with_ids)


@builtin("shuffle(x, replace = FALSE, prob = NULL, groups = NULL, orig.ids = FALSE)")
def shuffle(
    context: Context,
    x: Value,
    replace: bool,
    chances: Value,
    _groups: Promise | None = None,
    with_ids: bool = False,
) -> Value:
    """Put elements or rows in a random order, within any `groups`."""
    return _sample(context, x, None, replace, chances, with_ids)


alias("deal", "sample")


@builtin("rflip(n = 1, prob = 0.5, quiet = FALSE)")
def toss(count: int, chance: float, quiet: bool) -> Value:
    """Toss a coin `n` times. The value is the number of heads; printing it shows the tosses."""
    heads = as_doubles(invoke("rbinom", count, 1, chance)) == 1
    attrs = {
        "n": box(count),
        "prob": box(chance),
        "sequence": character(np.where(heads, "H", "T").tolist()),
        "verbose": box(not quiet),
    }
    return double([heads.sum()], attrs | {"class": character(["cointoss"])})


@builtin("nflip(n = 1, prob = 0.5)")
def count_heads(count: int, chance: float) -> Value:
    """The number of heads in `n` tosses."""
    return as_number(toss(count, chance, True))


@builtin("Ops.cointoss(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Calculate with the number of heads."""
    operands = (x for x in (left, right) if x is not MISSING)
    return invoke(
        context.generic, *(as_number(x) if inherits(x, "cointoss") else x for x in operands)
    )


@builtin("print.cointoss(x, ...)")
def print_tosses(x: Value, _dots: Ignored) -> Invisible:
    """Show the tosses and count the heads."""
    count, heads, write = as_int(attr(x, "n")), as_int(x), current().write
    if as_int(attr(x, "verbose")):
        chance = as_number(attr(x, "prob"))
        write(f"\nFlipping {counted(count, 'coin')} [ Prob(Heads) = {chance:g} ] ...\n\n")
        write("\n".join(textwrap.wrap(" ".join(as_strings(attr(x, "sequence"))), 71)) + "\n")
    write(f"\nNumber of Heads: {heads} [Proportion Heads: {heads / max(count, 1):.15g}]\n\n")
    return Invisible(x)


@builtin("rand(df = 1, rdist = rnorm, args = list(), nrow, seed = NULL)", needs="is.numeric(df)")
def noise(
    context: Context,
    columns: int,
    draw: Function,
    args: List,
    rows: int | None = None,
    seed: Value = None,
) -> Value:
    """Columns of noise for a model formula, to show what useless terms do to a fit."""
    if seed is not None:
        invoke("set.seed", seed)
    if rows is None:
        rows = max((row_count(context.env.get(name)) for name in context.env.vars), default=0)
    given = Dots(args.data, tuple(name or None for name, _ in args.items()))
    return matrix(as_doubles(invoke(draw, rows * columns, given)).reshape(columns, rows).T)
