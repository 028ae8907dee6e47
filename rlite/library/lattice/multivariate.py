"""Plots of a whole table: a matrix of scatter plots, and parallel coordinates."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import Context, Dots, Invisible, LazyDots, Promise, builtin, evaluate, invoke
from rlite.library.lattice.pages import enter, fill
from rlite.library.lattice.panels import Options
from rlite.library.lattice.plots import scope_of, terms_of
from rlite.toolkit.fit_checks import own
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    Array,
    Call,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    is_call_to,
    record,
)


def _padded_range(values: Array) -> Array:
    return as_doubles(invoke("extendrange", values[np.isfinite(values)], f=0.07))


@builtin("splom(x, data = NULL, ..., groups = NULL, subset = TRUE, varnames = NULL)")
@builtin("parallelplot(x, data = NULL, ..., groups = NULL, subset = TRUE, varnames = NULL)")
def table_plot(
    ctx: Context,
    x: Value,
    data: Value,
    dots: LazyDots,
    groups: Promise,
    subset: Promise,
    names: Value,
) -> Value:
    """Draw a data frame, or `~ frame | g`: each pair of columns (`splom`), or a line for each row."""
    given, env = [], ctx.env
    if isinstance(x, Call) and is_call_to(x, "~"):
        env = attr(x, ".Environment") or env
        term, *given = terms_of(x.args[-1], "|")
        x = evaluate(term, scope_of(data, env))
    table = invoke("data.matrix", invoke("as.data.frame", x))
    values, _, columns = labelled_matrix(table)
    count, labels = values.shape[1], character(as_strings(names or columns))
    if not values.size or len(labels) != count:
        raise RError("the table must have rows, and a name for each column")
    settings = {"table": table, "varnames": labels, "xlab": None, "ylab": None}
    if ctx.function.code.name == "splom":
        settings |= {
            "frame": own("lattice", "panel.pairs"),
            "aspect": 1,
            "xlab": "Scatter Plot Matrix",
        }
        settings["scales"] = record({"draw": False})
    else:
        ends = record({"at": np.array([0.0, 1]), "labels": character(["Min", "Max"])})
        rungs = record({"at": np.arange(count) + 1, "labels": labels})
        settings |= {
            "frame": own("lattice", "panel.parallel"),
            "scales": record({"x": ends, "y": rungs}),
        }
        settings |= {"xlim": np.array([-0.04, 1.04]), "ylim": np.array([0.9, count + 0.1])}
    rows = Call(Symbol("seq_len"), [len(values)])
    formula = invoke(
        "as.formula",
        Call(Symbol("~"), [rows, Call(Symbol("|"), [rows, *given]) if given else rows]),
        env=env,
    )
    chosen = {
        name: evaluate(arg.expr, scope_of(data, env))
        for name, arg in (("groups", groups), ("subset", subset))
    }
    settings = {name: value for name, value in settings.items() if name not in dots.names}
    return invoke("lattice::xyplot", formula, data, dots, **chosen, **settings)


@builtin("panel.pairs(table, varnames, subscripts, ...)", needs="is.matrix(table)")
def panel_pairs(table: Value, names: Value, rows: Value, dots: Dots) -> Invisible:
    """Draw each pair of columns with the function `panel`, and their names on the diagonal."""
    values, whole = labelled_matrix(table)[0], as_doubles(invoke("par", "plt"))
    count, options = values.shape[1], Options.of(dots)
    across, up = np.linspace(whole[::2], whole[1::2], count + 1).T
    for column, row in itertools.product(range(count), repeat=2):
        limits = _padded_range(values[:, column]), _padded_range(values[:, row])
        enter(np.r_[across[column : column + 2], up[row : row + 2]], *limits)
        if row == column:
            invoke(
                "text",
                *map(np.mean, limits),
                as_strings(names)[row],
                cex=options.get("varname.cex", 0.9),
            )
            for side in (1, 2) if as_doubles(options.get("pscales", 1)).any() else ():
                invoke("axis", side, tcl=0.25, mgp=np.array([0, -1.2, 0]), cex_axis=0.55)
        else:
            x, y = values[as_integers(rows) - 1][:, [column, row]].T
            own_panel = options.get("lower.panel" if column > row else "upper.panel")
            fill(
                "xyplot",
                Options(
                    options, x=x, y=y, subscripts=rows, panel=own_panel or options.get("panel")
                ),
            )
        invoke("box")
    enter(whole)
    return Invisible()


@builtin("panel.parallel(table, subscripts, ...)", needs="is.matrix(table)")
def panel_parallel(table: Value, rows: Value, dots: Dots) -> Invisible:
    """Draw a line for each row, through its place in the range of each column."""
    values, options = labelled_matrix(table)[0], Options(Options.of(dots), subscripts=rows)
    low = np.fmin.reduce(values, 0, initial=np.inf)
    shares, rungs = (
        (values - low) / (np.fmax.reduce(values, 0, initial=-np.inf) - low),
        np.arange(values.shape[1]) + 1.0,
    )
    invoke("abline", h=rungs, col="grey90")
    for group, members in options.groups(rows):
        for row in members.astype(int).tolist():
            invoke(
                "lines",
                shares[row - 1],
                rungs,
                **options.style("line", row if group is None else group),
            )
    return Invisible()
