"""Choosing the number of clusters by the gap statistic (Tibshirani, Walther and Hastie 2001)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Dots, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    double,
    matrix,
    record,
    shaped,
)

_RULES = 'c("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")'


@builtin("""clusGap(x, FUNcluster, K.max, B = 100, d.power = 1, spaceH0 = c("scaledPCA", "original"),
    verbose = FALSE, ...)""")
def gap_statistic(
    context: Context,
    x: Value,
    method: Function,
    most: int,
    draws: int,
    power: float,
    space: Choice,
    verbose: bool,
    dots: Dots,
) -> Value:
    """For 1 to `K.max` clusters, how much tighter they are than in `B` uniform samples.

    `FUNcluster(x, k, ...)` must give a list with the element `cluster`, as `kmeans` and `pam` do.
    """
    data, rows, columns = labelled_matrix(x)
    if most < 2 or draws < 1 or not data.size or not np.isfinite(data).all():
        raise RError("clusGap() needs finite numbers, K.max >= 2 and B >= 1")

    def log_spreads(points: Array) -> list[float]:
        given, spreads = matrix(points, rows, columns), []
        for k in range(1, most + 1):
            fit = invoke(method, given, k, dots) if k > 1 else None
            codes = as_integers(invoke("$", fit, "cluster")) if k > 1 else np.ones(len(points))
            if len(codes) != len(points):
                raise RError("'FUNcluster' must give a list with a 'cluster' for each row")
            parts = [points[codes == code] for code in np.unique(codes)]
            within = [
                (as_doubles(invoke("dist", part)) ** power).sum() / len(part) for part in parts
            ]
            spreads.append(np.log(sum(within) / 2))
        return spreads

    observed, centre = np.array(log_spreads(data)), data.mean(0)
    axes = (
        shaped(invoke("svd", data - centre, nu=0).get("v"))
        if space == "scaledPCA"
        else np.eye(len(centre))
    )
    turned = (data - centre) @ axes
    sides = list(zip(turned.min(0), turned.max(0), strict=True))
    simulated = np.array(
        [
            log_spreads(
                np.column_stack([as_doubles(invoke("runif", len(data), *side)) for side in sides])
                @ axes.T
                + centre
            )
            for _ in range(draws)
        ]
    )
    if verbose:
        _report(most, draws)
    expected = simulated.mean(0)
    errors = np.sqrt((1 + 1 / draws) * ((simulated - expected) ** 2).sum(0) / np.float64(draws - 1))
    table = np.column_stack([observed, expected, expected - observed, errors])
    fields = {
        "Tab": matrix(table, None, ["logW", "E.logW", "gap", "SE.sim"]),
        "call": context.matched_call(),
        "spaceH0": space,
        "n": len(data),
        "B": float(draws),
        "FUNcluster": method,
    }
    return record(fields, "clusGap")


def _report(most: int, draws: int) -> None:
    write(f"Clustering k = 1,2,..., K.max (= {most}): .. done\n")
    write(f'Bootstrapping, b = 1,2,..., B (= {draws})  [one "." per sample]:\n')
    for start in range(0, draws, 50):
        write(f"{'.' * min(50, draws - start)} {min(start + 50, draws)} \n")


@builtin(f"maxSE(f, SE.f, method = {_RULES}, SE.factor = 1)")
def best_count(f: Value, errors: Value, rule: Choice, factor: float) -> int:
    """Where `f` has its first or its highest peak, or first comes within a standard error of it."""
    values, slack = as_doubles(f), as_doubles(errors) * factor
    if not 0 < len(values) == len(slack):
        raise RError("'f' and 'SE.f' must have the same length, of at least 1")
    following = values[1:] - slack[1:] * (rule == "Tibs2001SEmax")
    peak = (
        values.argmax() if "global" in rule else np.append(values[:-1] >= following, True).argmax()
    )
    if rule in ("firstSEmax", "globalSEmax"):
        peak = (values >= values[peak] - slack[peak]).argmax()
    return int(peak) + 1


@builtin(f"print.clusGap(x, method = {_RULES}, SE.factor = 1, ...)", needs="is.matrix(x$Tab)")
def print_gaps(x: List, rule: Choice, factor: float, dots: LazyDots) -> Invisible:
    """Print the gaps, and the number of clusters that `maxSE` chooses."""
    _, _, gaps, errors = shaped(x.get("Tab")).T
    call = " ".join(line.strip() for line in call_text(x.get("call")).splitlines())
    detail = f", SE.factor={factor:g}" * ("SE" in rule)
    write(
        f'Clustering Gap statistic ["clusGap"] from call:\n{call}\n'
        f"B={as_int(x.get('B'))} simulated reference sets, k = 1..{len(gaps)}; "
        f'spaceH0="{as_string(x.get("spaceH0"))}"\n'
        f" --> Number of clusters (method '{rule}'{detail}): "
        f"{best_count(double(gaps), double(errors), rule, factor)}\n"
    )
    invoke("print", x.get("Tab"), dots)
    return Invisible(x)


@builtin(
    "plot.clusGap(x, type = 'b', xlab = 'k', ylab = expression(Gap[k]), ...)",
    visible=False,
    needs="is.matrix(x$Tab)",
)
def plot_gaps(x: List, kind: Value, xlab: Value, ylab: Value, dots: Dots) -> None:
    """Draw the gap for each number of clusters, with its standard error."""
    _, _, gaps, errors = shaped(x.get("Tab")).T
    counts, low, high = np.arange(len(gaps)) + 1, gaps - errors, gaps + errors
    limits = {} if "ylim" in dots.names else {"ylim": np.array([low.min(), high.max()])}
    invoke("plot", counts, gaps, dots, type=kind, xlab=xlab, ylab=ylab, **limits)
    invoke("arrows", counts, low, counts, high, length=1 / 16, angle=90, code=3, col="red3")
