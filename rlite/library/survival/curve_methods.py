"""Reading survival curves: tables, quantiles and subsets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, closure, invoke
from rlite.library.survival.curves import omissions
from rlite.library.survival.times import times_of
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, numbered, write, write_call
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    data_frame,
    dimnames_of,
    double,
    integer,
    is_matrix,
    is_numeric,
    length,
    make_factor,
    matrix,
    names_of,
    old_class,
    record,
    shaped,
)

COUNTS = ("time", "n.risk", "n.event", "n.censor", "n.transition")
ESTIMATES = {
    "surv": 1.0,
    "pstate": 0.0,
    "std.auc": 0.0,
    "std.err": 0.0,
    "cumhaz": 0.0,
    "std.chaz": 0.0,
    "lower": 1.0,
    "upper": 1.0,
}
_TOLERANCE = 1.5e-8
Curve = dict[str, Array]


def strata_of(fit: List) -> list[Curve]:
    """The counts and estimates of each stratum. Estimates may have a column for each subject."""
    sizes = as_integers(fit.get("strata") or length(fit.get("time")))
    whole = {
        name: shaped(box(fit.get(name)))
        for name in (*COUNTS, *ESTIMATES)
        if fit.get(name) is not None
    }
    ends = np.cumsum(sizes)
    return [
        {name: x[a:b] for name, x in whole.items()} for a, b in zip(ends - sizes, ends, strict=True)
    ]


def origin_of(fit: List) -> float:
    given = fit.get("t0") if fit.get("start.time") is None else fit.get("start.time")
    return min(0.0, numbers(fit, "time").min(initial=0)) if given is None else as_number(given)


def beginnings(fit: List) -> list[dict[str, Any]]:
    """What each stratum's estimates are before its first time."""
    if fit.get("p0") is None:
        return [ESTIMATES] * length(fit.get("n"))
    rows = numbers(fit, "p0").reshape(-1, length(fit.get("n"))).T
    return [ESTIMATES | dict.fromkeys(("pstate", "lower", "upper"), row) for row in rows]


def curves_of(fit: List) -> Iterator[Curve]:
    strata = strata_of(fit)
    subjects = [None] * len(strata) if fit.get("n.id") is None else numbers(fit, "n.id")
    for column in range((*strata[0]["surv"].shape, 1)[1]):
        for count, size, stratum in zip(numbers(fit, "n"), subjects, strata, strict=True):
            yield {"n": count, "n.id": size} | {
                name: x[:, column] if x.ndim > 1 else x for name, x in stratum.items()
            }


def _labels(fit: List) -> Any:
    strata, surv = names_of(fit.get("strata")), fit.get("surv")
    if not is_matrix(surv):
        return strata
    columns = as_strings(dimnames_of(surv)[1]) or numbered(shaped(surv).shape[1])
    return [f"{a}, {b}" for b in columns for a in strata] if strata else columns


def joined(fit: List, strata: list[Curve], columns: Any = None) -> dict[str, Any]:
    """The fields of a fit with these curves. Matrices keep their labels, unless given `columns`."""
    parts = {name: np.concatenate([each[name] for each in strata]) for name in strata[0]}
    return dict(fit.items()) | {
        name: matrix(x, None, columns or dimnames_of(fit.get(name))[1]) if x.ndim > 1 else x
        for name, x in parts.items()
    }


def _crossing(time: Array, curve: Array, level: float, last: bool = False) -> float:
    """When the curve falls to a level: the middle of any stretch that it spends there."""
    reached, passed = (
        np.flatnonzero(curve < level + _TOLERANCE),
        np.flatnonzero(curve < level - _TOLERANCE),
    )
    if not len(reached):
        return NA_REAL
    if last:  # a confidence limit may rise again, and quantiles then take the nearest height
        reached, passed = (
            each[np.argsort(-curve[each], kind="stable")] for each in (reached, passed)
        )
    return (time[reached[0]] + time[passed[0] if len(passed) else -1 if last else reached[0]]) / 2


def _restricted_mean(curve: Curve, start: float, end: float) -> list[float]:
    kept = curve["time"] <= end
    areas = np.diff([start, *curve["time"][kept], end]) * np.append(1, curve["surv"][kept])
    n, d = curve["n.risk"][kept], curve["n.event"][kept]
    spread = np.divide(d, n * (n - d), out=np.zeros(len(n)), where=n > d)
    return [areas.sum(), np.sqrt(np.cumsum(areas[:0:-1]) ** 2 @ spread[::-1])]


def _overview(fit: List, scale: float, rmean: Value) -> tuple[dict[str, Array], Value]:
    """The columns of the table of medians, and where the restricted means end."""
    if not (is_numeric(rmean) or as_string(rmean) in ("none", "common", "individual")):
        raise RError("Invalid value for rmean option")
    common = as_number(rmean) if is_numeric(rmean) else numbers(fit, "time").max()
    level = formatted(fit.get("conf.int"), 15) if fit.get("lower") is not None else ""
    if not scale > 0:
        raise RError("scale must be positive")
    rows, ends = [], []
    for curve in curves_of(fit):
        time, at_risk = curve["time"], curve["n.risk"]
        size = at_risk.max() if curve["n.id"] is None else curve["n.id"]
        row = {
            "records": curve["n"],
            "n.max" if curve["n.id"] is None else "n.id": size,
            "n.start": at_risk[0],
            "events": curve["n.event"].sum(),
        }
        ends.append(time[-1] if as_string(rmean) == "individual" else common)
        if as_string(rmean) != "none":
            mean, error = _restricted_mean(curve, origin_of(fit), ends[-1])
            row |= {"rmean": mean / scale, "se(rmean)": error / scale}
        for label, name in (("median", "surv"), (f"{level}LCL", "lower"), (f"{level}UCL", "upper")):
            if name in curve:
                row[label] = _crossing(time, curve[name], 0.5) / scale
        rows.append(row)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}, double(
        np.array(ends) / scale
    )


def _table(fit: List, columns: dict[str, Array]) -> Value:
    return matrix(np.column_stack(list(columns.values())), _labels(fit), list(columns))


@builtin(
    """print.survfit(x, scale = 1, digits = max(options()$digits - 4, 3),
    print.rmean = getOption("survfit.print.rmean"), rmean = getOption("survfit.rmean"), ...)""",
    visible=False,
)
def print_survfit(
    x: Value, scale: float, digits: int, show_mean: Value, rmean: Value, _dots: Ignored
) -> Value:
    """Print each curve's size, events and median; `rmean` adds the mean up to a time."""
    fit = fit_of_class(x, "survfit")
    write_call(fit, "Call: ", "\n\n")
    if omissions(fit):
        write(f"   {omissions(fit)} \n")
    if rmean is None:
        rmean = "common" if show_mean is not None and as_flag(show_mean) else "none"
    columns, ends = _overview(fit, scale, rmean)
    renamed = {"rmean": "rmean*"}
    size = "n.id" if "n.id" in columns else "n.max"
    if size == "n.id" or (columns[size] == columns["n.start"]).all():
        renamed[size] = "n"
        del columns["n.start"]
    if (columns["records"] == columns[size]).all():
        del columns["records"]
    invoke(
        "print",
        _table(fit, {renamed.get(name, name): each for name, each in columns.items()}),
        digits=digits,
    )
    if as_string(rmean) == "individual":
        write("   * restricted mean with variable upper limit\n")
    elif "rmean" in columns:
        write(f"    * restricted mean with upper limit =  {formatted(ends, digits)} \n")
    return x


def _read_at(curve: Curve, times: Array, beginning: dict[str, Any]) -> Curve:
    passed = np.searchsorted(curve["time"], times, "right")
    at_risk = np.insert(curve["n.risk"], len(curve["time"]), 0, axis=0)
    read = {"time": times, "n.risk": at_risk[np.searchsorted(curve["time"], times)]}
    for name in curve.keys() & COUNTS[2:]:
        so_far = np.insert(np.cumsum(curve[name], axis=0), 0, 0, axis=0)
        read[name] = np.diff(so_far[np.append(0, passed)], axis=0)
    for name in curve.keys() & ESTIMATES.keys():
        read[name] = np.insert(curve[name], 0, beginning[name], axis=0)[passed]
    return read


def life_table(
    fit: List, times: Value, censored: bool, scale: float, extend: bool
) -> dict[str, Any]:
    """The fields of a fit, read at each event or at `times`."""
    if times is not None and not (is_numeric(times) and np.isfinite(as_doubles(times)).all()):
        raise RError("times must be a numeric vector without missing or infinite values")
    strata = []
    for curve, beginning in zip(strata_of(fit), beginnings(fit), strict=True):
        if times is None:
            events = curve["n.event"].reshape(len(curve["time"]), -1).any(axis=1)
            chosen = curve["time"][events | censored]
        else:
            chosen = np.sort(as_doubles(times))
            chosen = chosen[(chosen <= curve["time"][-1]) | extend]
        read = _read_at(curve, chosen, beginning) | {"time": chosen / scale}
        if "std.err" in read and as_flag(fit.get("logse")):
            with np.errstate(invalid="ignore"):
                read["std.err"] = read["std.err"] * read["surv"]
        strata.append(read)
    fields = joined(fit, strata)
    if fit.get("strata") is not None:
        codes = np.repeat(np.arange(len(strata)) + 1, [len(each["time"]) for each in strata])
        fields["strata"] = make_factor(codes, names_of(fit.get("strata")))
    return fields


def stacked(fields: dict[str, Any], names: tuple[str, ...], copies: int) -> dict[str, Any]:
    """Columns of a data frame, in which the curves that share their times follow each other."""
    size = len(fields["time"]) * copies
    return {name: invoke("rep", fields[name], length_out=size) for name in names if name in fields}


@builtin(
    """summary.survfit(object, times, censored = FALSE, scale = 1, extend = FALSE,
    rmean = getOption("survfit.rmean"), data.frame = FALSE, dosum, ...)"""
)
def summarise_survfit(
    x: Value,
    times: Value = None,
    censored: bool = False,
    scale: float = 1.0,
    extend: bool = False,
    rmean: Value = None,
    as_frame: bool = False,
    _dosum: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Tabulate curves at each event, or at `times` (after the last follow-up too, if `extend`)."""
    fit = fit_of_class(x, "survfit")
    fields = life_table(fit, times, censored, scale, extend)
    if as_frame:
        wanted = (*COUNTS, "surv", "cumhaz", "std.err", "std.chaz", "lower", "upper", "strata")
        copies = length(fit.get("surv")) // length(fit.get("time"))
        table = data_frame(stacked(fields, wanted, copies))
        if copies == 1:
            return table
        rows = np.repeat(np.arange(copies) + 1, len(fields["time"]))
        subjects = invoke("[", fit.get("newdata"), rows, MISSING, drop=False)
        return data_frame([*table.items(), *subjects.items()])
    columns, ends = _overview(fit, scale, "common" if rmean is None else rmean)
    fields |= {"table": invoke("drop", _table(fit, columns)), "rmean.endtime": ends}
    return record(fields, "summary.survfit")


def write_summary_heading(fit: List) -> None:
    write_call(fit, "Call: ", "\n\n")
    if omissions(fit):
        write(f"{omissions(fit)} \n")


def error_columns(fit: List) -> dict[str, Array]:
    percent = formatted(as_number(fit.get("conf.int") or 0) * 100)
    labels = {
        "std.err": "std.err",
        "lower": f"lower {percent}% CI",
        "upper": f"upper {percent}% CI",
    }
    return {
        label: numbers(fit, name) for name, label in labels.items() if fit.get(name) is not None
    }


def write_life_tables(columns: dict[str, Array], strata: Value, digits: int) -> None:
    table, labels = np.column_stack(list(columns.values())), list(columns)
    if strata is None:
        invoke("print", matrix(table, [""] * len(table), labels), digits=digits)
    for code, level in enumerate(as_strings(attr(strata, "levels")), 1):
        rows = table[as_integers(strata) == code]
        write(f"                {level} \n")
        shown = (
            double(rows[0], names=labels)
            if len(rows) == 1
            else matrix(rows, [""] * len(rows), labels)
        )
        invoke("print", shown, digits=digits)
        write("\n")


@builtin("print.summary.survfit(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_survfit_summary(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print a life table for each stratum."""
    fit = fit_of_class(x, "summary.survfit")
    write_summary_heading(fit)
    columns = {name: numbers(fit, name) for name in COUNTS[:3]}
    if is_matrix(fit.get("surv")):
        curves = shaped(fit.get("surv")).T
        columns |= zip(numbered(len(curves), "survival"), curves, strict=True)
    else:
        columns |= {"survival": numbers(fit, "surv")} | error_columns(fit)
    write_life_tables(columns, fit.get("strata"), digits)
    return x


@builtin("survfit0(x, ...)")
def from_time_zero(x: Value, _dots: Ignored) -> Value:
    """Give each curve a first point, at the time when it starts."""
    fit = fit_of_class(x, "survfit")
    strata, start = strata_of(fit), np.array([origin_of(fit)])
    for curve, beginning in zip(strata, beginnings(fit), strict=True):
        if curve["time"][0] > start:
            first = _read_at(curve, start, beginning)
            curve |= {name: np.concatenate([first[name], x]) for name, x in curve.items()}
    sizes = fit.get("strata") and integer(
        [len(each["time"]) for each in strata], names=names_of(fit.get("strata"))
    )
    fields = without_nulls(joined(fit, strata) | {"strata": sizes})
    return record(fields, list(dict.fromkeys(["survfit0", *old_class(fit)])))


@builtin("dim.survfit(x)")
def count_curves(x: Value) -> Value:
    """Count the strata, the rows of new data and the states that a set of curves has."""
    fit = fit_of_class(x, "survfit")
    sizes = {
        "strata": length(fit.get("strata")),
        "data": shaped(fit.get("surv")).shape[1] if is_matrix(fit.get("surv")) else 0,
        "states": length(fit.get("states")),
    }
    sizes = {name: size for name, size in sizes.items() if size}
    return integer(list(sizes.values()), names=list(sizes)) if sizes else None


@builtin(
    "quantile.survfit(x, probs = c(0.25, 0.5, 0.75), conf.int = TRUE, scale = 1, tolerance = 1.5e-8, ...)"
)
def survfit_quantiles(
    x: Value, probs: Value, limits: bool, scale: float, _tolerance: Unsupported, _dots: Ignored
) -> Value:
    """Give the times by which these shares have had the event, with confidence limits."""
    fit, shares = fit_of_class(x, "survfit"), as_doubles(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise RError("Invalid probability")
    if fit.get("surv") is None:
        raise RError("quantiles are not a well defined quantity for multi-state models")
    labels = invoke("format", shares * 100, trim=True)

    def read(name: str) -> Value:
        rows = [
            [_crossing(c["time"], c[name], 1 - p, True) if p else 0 for p in shares]
            for c in curves_of(fit)
        ]
        table = np.array(rows) / scale
        if length(sizes := count_curves(fit)) == 2:
            names = names_of(fit.get("strata")), dimnames_of(fit.get("surv"))[1], labels
            return double(
                table.ravel("F"), array_attrs((*as_integers(sizes).tolist(), len(shares)), names)
            )
        return (
            double(table[0], names=labels)
            if len(rows) == 1
            else matrix(table, _labels(fit), labels)
        )

    if not limits or fit.get("lower") is None:
        return read("surv")
    return record({"quantile": read("surv"), "lower": read("lower"), "upper": read("upper")})


@builtin("median.survfit(x, na.rm = FALSE, ...)")
def survfit_median(x: Value, _na_rm: Unsupported, dots: Dots) -> Value:
    """Give the median survival time of each curve."""
    return survfit_quantiles(x, 0.5, False, 1.0, None, dots)


@builtin("quantile.Surv(x, probs, na.rm = FALSE, ...)")
def surv_quantiles(x: Value, probs: Value, na_rm: bool, dots: Dots) -> Value:
    """Give quantiles of the Kaplan-Meier curve of these times."""
    if not na_rm and np.isnan(times_of(x)).any():
        raise RError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    return invoke("quantile", curve_of_times(x), probs, dots)


@builtin("median.Surv(x, na.rm = FALSE, ...)")
def surv_median(x: Value, na_rm: bool, dots: Dots) -> Value:
    """Give the median of the Kaplan-Meier curve of these times, with confidence limits."""
    return surv_quantiles(x, 0.5, na_rm, dots)


def curve_of_times(y: Value) -> Value:
    return invoke(closure("function(y) survival::survfit(y ~ 1)"), y)


def positions(count: int, names: Any, index: Value) -> Array:
    found = as_integers(invoke("[", integer(np.arange(count), names=names), index))
    if not len(found) or (found == NA_INT).any():
        raise RError("subscript out of bounds")
    return found


def with_strata(fit: List, index: Value, drop: bool) -> List:
    """The fit with only some of its strata."""
    strata, labels = strata_of(fit), names_of(fit.get("strata"))
    chosen = positions(len(strata), labels, index)
    fields = joined(fit, [strata[at] for at in chosen]) | {
        name: fit.get(name) and invoke("[", fit.get(name), chosen + 1)
        for name in ("n", "n.id", "strata")
    }
    if is_matrix(fit.get("p0")):
        fields["p0"] = invoke("[", fit.get("p0"), chosen + 1, MISSING)
    if drop and len(chosen) == 1:
        fields["strata"] = None
    return record(without_nulls(fields), old_class(fit))


def with_columns(fit: List, names: Any, kept: Array, drop: bool) -> List:
    chosen = {
        name: invoke("[", x, MISSING, kept + 1, drop=drop)
        for name, x in fit.items()
        if name in names and is_matrix(x)
    }
    return record(dict(fit.items()) | chosen, old_class(fit))


@builtin("`[.survfit`(x, i, j, drop = TRUE)")
def subset_survfit(x: Value, i: Value = MISSING, j: Value = MISSING, drop: bool = True) -> Value:
    """Choose curves: strata by `i`, and the subjects of a Cox model's curves by `j`."""
    fit = fit_of_class(x, "survfit")
    surv = fit.get("surv")
    if not is_matrix(surv):
        return with_strata(fit, i, drop)
    if fit.get("strata") is None and j is MISSING:
        i, j = MISSING, i
    kept = positions(shaped(surv).shape[1], dimnames_of(surv)[1], j)
    fit = with_fields(fit, newdata=invoke("[", fit.get("newdata"), kept + 1, MISSING, drop=False))
    return with_columns(with_strata(fit, i, drop), ESTIMATES, kept, drop)
