"""Between a column for each group and one column with a grouping factor: `stack`, `unstack`."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Promise, alias, builtin, evaluate, generic, invoke
from rlite.library.base.frames.selection import selected_columns
from rlite.values import (
    MISSING,
    Call,
    List,
    RError,
    Value,
    character,
    extract,
    integer,
    length,
    names_of,
    other_attrs,
    warn,
)
from rlite.values.short.columns import list_environment

generic(
    "stack(x, ...)",
    """Put the vectors of a list one after another, beside a factor that names their origin.

    > stack(list(a = 1:2, b = 5L))
      values ind
    1      1   a
    2      2   a
    3      5   b
    """,
)
generic("unstack(x, ...)", "Split a column by a factor into a column for each level.")


@builtin("stack.default(x, drop = FALSE, ...)")
def stack(x: Value, drop: bool, _dots: Ignored = None) -> Value:
    """Elements that are not plain vectors are left out, with a warning."""
    items = invoke("as.list", x)
    kept = [(name, item) for name, item in items.items() if invoke("is.vector", item)]
    if not kept:
        raise RError("at least one vector element is required")
    if len(kept) < len(items):
        warn("non-vector elements will be ignored")
    names, values = character([name for name, _ in kept]), [item for _, item in kept]
    origins = names.take(np.repeat(np.arange(len(kept)), list(map(length, values))))
    groups = invoke("factor", origins, levels=invoke("unique", origins if drop else names))
    return invoke(
        "data.frame", values=invoke("unlist", List(values)), ind=groups, stringsAsFactors=False
    )


@builtin("stack.data.frame(x, select, drop = FALSE, ...)")
def stack_columns(
    context: Context,
    x: List,
    select: Promise | None = None,
    drop: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Stack the columns that `select` names."""
    chosen = extract(x, (selected_columns(select, names_of(x), context.env),))
    kept = [at for at, column in enumerate(chosen.data) if not other_attrs(column, "names")]
    if not kept:
        raise RError("no vector columns were selected")
    if len(kept) < len(chosen):
        warn("non-vector columns will be ignored")
    return stack(extract(chosen, (integer(np.add(kept, 1)),)), drop)


@builtin("unstack.default(x, form, ...)")
def unstack(context: Context, x: List, form: Value = MISSING, _dots: Ignored = None) -> Value:
    """A data frame if the groups are of one size, and otherwise a list."""
    formula = invoke("formula", x) if form is MISSING else invoke("as.formula", form)
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("'form' must be a two-sided formula")
    scope = list_environment(x, context.env)
    groups = invoke("split", *(evaluate(side, scope) for side in formula.args))
    is_even = len(groups) > 1 and len(set(map(length, groups.data))) == 1
    return (
        invoke("as.data.frame", groups, stringsAsFactors=False)
        if is_even or len(groups) == 1
        else groups
    )


alias("unstack.data.frame", "unstack.default")
