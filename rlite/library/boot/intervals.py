"""Bootstrap confidence intervals, as in chapter 5 of Davison and Hinkley (1997)."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.cells import format_number
from rlite.syntax import deparse_lines
from rlite.values import (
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
    box,
    extract,
    matrix,
    record,
    shaped,
    warn,
)
from rlite.values.core.digits import number_text

# element -> the word for it in `type`, its column heading, and its names in notes
_KINDS = {
    "normal": ("norm", "      Normal        ", "", ""),
    "basic": ("basic", "      Basic         ", "Basic", "basic"),
    "student": ("stud", "    Studentized     ", "Studentized", "studentized"),
    "percent": ("perc", "     Percentile     ", "Percentile", "percentile"),
    "bca": ("bca", "       BCa          ", "BCa", "BCa"),
}


def _normal_quantiles(p: Array) -> Array:
    return as_doubles(invoke("qnorm", p)).reshape(p.shape, order="F")


def _order_statistics(values: Array, levels: Array) -> tuple[Array, Array]:
    """Ranks and quantiles, interpolated on the normal scale."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    ranks = (count + 1) * levels
    if not ((ranks > 1) & (ranks < count)).all():
        warn("extreme order statistics used as endpoints")
    below = ranks.astype(np.int64).clip(1, count - 1)
    at, low, high = (
        _normal_quantiles(p) for p in (levels, below / (count + 1), (below + 1) / (count + 1))
    )
    share = ((at - low) / (high - low)).clip(0, 1)
    return shaped(invoke("round", ranks, 2)), ordered[below - 1] + share * (
        ordered[below] - ordered[below - 1]
    )


def _corrected_levels(original: float, values: Array, influence: Array, tails: Array) -> Array:
    bias = _normal_quantiles(np.array([(values[np.isfinite(values)] < original).mean()]))[0]
    if not math.isfinite(bias):
        raise RError("estimated adjustment 'w' is infinite")
    acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    if not math.isfinite(acceleration):
        raise RError("estimated adjustment 'a' is NA")
    shifted = bias + _normal_quantiles(tails)
    return shaped(invoke("pnorm", bias + shifted / (1 - acceleration * shifted)))


@builtin(
    """boot.ci(boot.out, conf = 0.95, type = "all", index = 1L:min(2L, length(boot.out$t0)),
    var.t0 = NULL, var.t = NULL, t0 = NULL, t = NULL, L = NULL, h = function(t) t,
    hdot = function(t) rep(1, length(t)), hinv = function(t) t, ...)"""
)
def intervals(
    context: Context,
    result: List,
    levels: Value,
    types: Value,
    index: Value,
    original_variance: Value,
    variances: Value,
    original: Value,
    replicates: Value,
    influence: Value,
    transform: Function,
    slope: Function,
    restore: Function,
    dots: LazyDots,
) -> Value:
    """Confidence intervals from `boot`: of `type` "norm", "basic", "stud", "perc" or "bca".

    `index` picks the statistic, and for "stud" also its variance.
    """
    if (original is None) != (replicates is None):
        raise RError("'t' and 't0' must be supplied together")
    given_variance = original_variance
    if original is None:
        first, *second = as_integers(index).tolist()
        table = shaped(result.get("t"))
        if max(first, *second, 0) > table.shape[1]:
            raise RError("index out of bounds")
        original, replicates = extract(result.get("t0"), [first]), box(table[:, first - 1])
        if second and variances is None:
            original_variance, variances = (
                extract(result.get("t0"), second[:1]),
                box(table[:, second[0] - 1]),
            )
    known = np.isfinite(as_doubles(replicates))
    raw = as_doubles(replicates)[known]
    if (np.abs(raw - raw.mean()) < min(1e-8, raw.mean() / 1e6)).all():
        equal = f"All values of t are equal to  {number_text(raw.mean())} "
        invoke("print", f"{equal}\n Cannot calculate confidence intervals")
        return None
    centre, values = as_number(invoke(transform, original)), as_doubles(invoke(transform, raw))
    conf, wanted = as_doubles(levels), as_strings(types)
    tails = (1 + np.outer(conf, [-1, 1])) / 2
    fields = {
        "R": len(values),
        "t0": invoke(restore, invoke(transform, original)),
        "call": context.matched_call(),
    }
    for name in (name for name, kind in _KINDS.items() if kind[0] in wanted or "all" in wanted):
        ranks = np.empty((len(conf), 0))
        if name == "normal":
            spread = values.std(ddof=1)
            if given_variance is not None:
                spread = as_number(given_variance) ** 0.5 * abs(as_number(invoke(slope, original)))
            ends = 2 * centre - values.mean() + spread * _normal_quantiles(tails)
        elif name == "basic":
            ranks, quantiles = _order_statistics(values, tails[:, ::-1])
            ends = 2 * centre - quantiles
        elif name == "percent":
            ranks, ends = _order_statistics(values, tails)
        elif name == "bca":
            if "all" in wanted and result.get("strata") is None and influence is None:
                continue
            given = {"t": replicates} if context.supplied("t") else {"index": index}
            pulls = as_doubles(influence or invoke("boot::empinf", result, dots, **given))
            ranks, ends = _order_statistics(values, _corrected_levels(centre, values, pulls, tails))
        elif variances is None or original_variance is None:
            warn("bootstrap variances needed for studentized intervals")
            continue
        else:
            errors = np.sqrt(as_doubles(variances)[known]) * np.abs(as_doubles(invoke(slope, raw)))
            ranks, quantiles = _order_statistics((values - centre) / errors, tails[:, ::-1])
            spread = as_number(original_variance) ** 0.5 * abs(as_number(invoke(slope, original)))
            ends = centre - spread * quantiles
        table = np.column_stack(
            [conf, ranks, as_doubles(invoke(restore, ends)).reshape(ends.shape, order="F")]
        )
        fields[name] = matrix(table, None, ["conf"] + [""] * (table.shape[1] - 1))
    return record(fields, "bootci")


def _scale_note(transformed: bool, restored: bool) -> str:
    if transformed == restored:
        return (
            "Calculations on Transformed Scale;  Intervals on Original Scale"
            if restored
            else "Calculations and Intervals on Original Scale"
        )
    return (
        "Calculations and Intervals on  Transformed Scale"
        if transformed
        else "Calculations on Original Scale  but Intervals Transformed"
    )


@builtin("print.bootci(x, hinv = NULL, ...)")
def print_intervals(x: List, restore: Function | None, _dots: Ignored) -> Invisible:
    """Print the intervals, with a note on any that rest on too few resamples."""
    tables = {name: shaped(x.get(name)) for name in _KINDS if x.get(name) is not None}
    runs, call, size = as_int(x.get("R")), x.get("call"), abs(as_number(x.get("t0")))
    if restore is not None:
        size = abs(as_number(invoke(restore, x.get("t0"))))
        tables = {
            name: np.c_[table[:, :-2], shaped(invoke(restore, matrix(table[:, -2:])))]
            for name, table in tables.items()
        }
    decimals = min(max(4 - math.ceil(math.log10(size)), 0), 4) if size else 4
    ends = [
        round(end, decimals) for table in tables.values() for end in table[:, -2:].ravel().tolist()
    ]
    decimals = next(
        (d for d in range(decimals) if all(round(end, d) == end for end in ends)), decimals
    )
    width = max([decimals + 3, *(len(f"{end:.{decimals}f}") for end in ends)])
    lines = [
        "BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS",
        f"Based on {runs} bootstrap replicates",
        "",
        "CALL : ",
        *deparse_lines(call),
        "",
        "Intervals : ",
    ]
    names = list(tables)
    cut = len(names) if len(names) <= 3 else len(names) - 2
    for group in filter(None, (names[:cut], names[cut:])):
        lines += [""] * (group[0] != names[0]) + [
            "Level" + "".join(_KINDS[name][1] for name in group)
        ]
        for rows in zip(*(tables[name] for name in group), strict=True):
            cells = (
                f"({row[-2] + 0.0:{width}.{decimals}f}, {row[-1] + 0.0:{width}.{decimals}f} )   "
                for row in rows
            )
            lines.append(f"{format_number(100 * rows[0][0], 15)}%   " + "".join(cells))
        lines[-1] = lines[-1][:-1]
    lines.append(_scale_note("h" in call.names, "hinv" in call.names or restore is not None))
    for name in (name for name in names if name != "normal"):
        margin = min(tables[name][:, 1:3].min(), runs + 1 - tables[name][:, 1:3].max())
        lines += [f"Warning : {_KINDS[name][2]} Intervals used Extreme Quantiles"] * int(
            margin <= 1
        )
        lines += [f"Some {_KINDS[name][3]} intervals may be unstable"] * int(margin <= 10)
    current().write("\n".join(lines) + "\n")
    return Invisible(x)
