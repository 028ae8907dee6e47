"""The gap statistic for the number of clusters (Tibshirani, Walther and Hastie 2001)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Dots, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    matrix,
    record,
    shaped,
)


@builtin(
    """clusGap(x, FUNcluster, K.max, B = 100, d.power = 1, spaceH0 = c("scaledPCA", "original"),
    verbose = FALSE, ...)"""
)
def gap_statistic(
    context: Context,
    table: Value,
    cluster: Function,
    most: int,
    count: int,
    power: float,
    space: Choice,
    is_verbose: bool,
    dots: Dots,
) -> Value:
    """Compare the spread within 1 to `K.max` clusters with that in `B` uniform samples."""
    x, rows, names = labelled_matrix(table)
    if most < 2 or count < 2 or not x.size:
        raise RError("'x' must have rows, and 'K.max' and 'B' be at least 2")

    def log_spread(points: Array, k: int) -> float:
        labels = np.ones(len(x))
        if k > 1:
            labels = as_doubles(
                invoke("$", invoke(cluster, matrix(points, rows, names), k, dots), "cluster")
            )
        if len(labels) != len(x):
            raise RError("'FUNcluster' must give a list with an element 'cluster'")
        parts = [points[labels == each] for each in np.unique(labels)]
        return np.log(
            sum(
                (as_doubles(invoke("dist", matrix(part))) ** power).sum() / len(part)
                for part in parts
            )
            / 2
        )

    def say(text: str) -> None:
        write(text * is_verbose)

    say(f"Clustering k = 1,2,..., K.max (= {most}): .. ")
    own, centre = np.array([log_spread(x, k + 1) for k in range(most)]), x.mean(0)
    say(f'done\nBootstrapping, b = 1,2,..., B (= {count})  [one "." per sample]:\n')
    axes = (
        shaped(invoke("svd", matrix(x - centre), nu=0).get("v"))
        if space == "scaledPCA"
        else np.eye(len(centre))
    )
    turned, drawn = (x - centre) @ axes, np.empty((count, most))
    for at in tracked(range(count), "clusGap"):
        box = np.column_stack(
            [as_doubles(invoke("runif", len(x), each.min(), each.max())) for each in turned.T]
        )
        drawn[at] = [log_spread(box @ axes.T + centre, k + 1) for k in range(most)]
        say("." + f" {at + 1} \n" * ((at + 1) % 50 == 0 or at + 1 == count))
    figures = np.c_[
        own, drawn.mean(0), drawn.mean(0) - own, np.sqrt((1 + 1 / count) * drawn.var(0, ddof=1))
    ]
    fields = {
        "Tab": matrix(figures, None, ["logW", "E.logW", "gap", "SE.sim"]),
        "call": context.matched_call(),
        "spaceH0": space,
        "n": len(x),
        "B": count,
        "FUNcluster": cluster,
    }
    return record(fields, "clusGap")


@builtin(
    """maxSE(f, SE.f, method = c("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax",
    "globalmax"), SE.factor = 1)""",
    needs="length(f) > 0 && length(f) == length(SE.f)",
)
def best_within_error(values: Value, errors: Value, method: Choice, factor: float) -> int:
    """The place of the first or the global maximum of `f`, or the first within its error of that."""
    f, slack = as_doubles(values), factor * as_doubles(errors)
    if method == "Tibs2001SEmax":
        return int(np.r_[f[:-1] >= f[1:] - slack[1:], True].argmax()) + 1
    top = f.argmax() if method.startswith("global") else np.r_[np.diff(f) <= 0, True].argmax()
    return int((f >= f[top] - slack[top]).argmax() if "SE" in method else top) + 1


@builtin('print.clusGap(x, method = "firstSEmax", SE.factor = 1, ...)')
def print_gaps(x: List, method: str, factor: float, dots: LazyDots) -> Invisible:
    """Print the table of gaps, and the number of clusters that `method` picks."""
    gaps, errors = shaped(x.get("Tab")).T[2:].copy()
    best = formatted(invoke("cluster::maxSE", gaps, errors, method, factor))
    call = "\n".join(as_strings(invoke("deparse", x.get("call"), 150)))
    rule = f"method '{method}'" + f", SE.factor={factor:g}" * ("SE" in method)
    write(
        f'Clustering Gap statistic ["clusGap"] from call:\n{call}\n'
        f"B={formatted(x.get('B'))} simulated reference sets, k = 1..{len(gaps)}; "
        f'spaceH0="{as_string(x.get("spaceH0"))}"\n --> Number of clusters ({rule}): {best}\n'
    )
    invoke("print", x.get("Tab"), dots)
    return Invisible(x)
