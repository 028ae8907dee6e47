"""Reading survival curves: tables, quantiles and subsets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.survival.curves import omissions
from rlite.toolkit.fields import numbers, without_nulls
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
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    character,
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

COUNTS = ("time", "n.risk", "n.event", "n.censor")
ESTIMATES = {
    "surv": 1.0,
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


def curves_of(fit: List) -> Iterator[Curve]:
    strata = strata_of(fit)
    for column in range((*strata[0]["surv"].shape, 1)[1]):
        for count, stratum in zip(numbers(fit, "n"), strata, strict=True):
            yield {"n": count} | {
                name: x[:, column] if x.ndim > 1 else x for name, x in stratum.items()
            }


def _labels(fit: List) -> Any:
    strata, surv = names_of(fit.get("strata")), fit.get("surv")
    if not is_matrix(surv):
        return strata
    columns = as_strings(dimnames_of(surv)[1]) or numbered(shaped(surv).shape[1])
    return [f"{a}, {b}" for b in columns for a in strata] if strata else columns


def _joined(fit: List, strata: list[Curve], columns: Any) -> dict[str, Any]:
    parts = {name: np.concatenate([each[name] for each in strata]) for name in strata[0]}
    return dict(fit.items()) | {
        name: matrix(x, None, columns) if x.ndim > 1 else x for name, x in parts.items()
    }


def _crossing(time: Array, curve: Array, level: float, last: bool = False) -> float:
    """When the curve falls to a level: the middle of any stretch that it spends there."""
    reached, passed = (
        np.flatnonzero(curve < level + _TOLERANCE),
        np.flatnonzero(curve < level - _TOLERANCE),
    )
    if not len(reached):
        return NA_REAL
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
    rows, ends = [], []
    for curve in curves_of(fit):
        time, at_risk = curve["time"], curve["n.risk"]
        row = {
            "records": curve["n"],
            "n.max": at_risk.max(),
            "n.start": at_risk[0],
            "events": curve["n.event"].sum(),
        }
        ends.append(time[-1] if as_string(rmean) == "individual" else common)
        if as_string(rmean) != "none":
            mean, error = _restricted_mean(curve, min(0, time[0]), ends[-1])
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
    if (columns["n.max"] == columns["n.start"]).all():
        renamed["n.max"] = "n"
        del columns["n.start"]
    if (columns["records"] == columns["n.max"]).all():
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


def _read_at(curve: Curve, times: Array) -> Curve:
    passed = np.searchsorted(curve["time"], times, "right")
    read = {
        "time": times,
        "n.risk": np.append(curve["n.risk"], 0)[np.searchsorted(curve["time"], times)],
    }
    for name in ("n.event", "n.censor"):
        read[name] = np.diff(np.append(0, np.cumsum(curve[name]))[passed], prepend=0)
    for name, first in ESTIMATES.items():
        if name in curve:
            read[name] = np.insert(curve[name], 0, first, axis=0)[passed]
    return read


@builtin(
    """summary.survfit(object, times, censored = FALSE, scale = 1, extend = FALSE,
    rmean = getOption("survfit.rmean"), data.frame = FALSE, ...)"""
)
def summarise_survfit(
    x: Value,
    times: Value = None,
    censored: bool = False,
    scale: float = 1.0,
    extend: bool = False,
    rmean: Value = None,
    as_frame: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Tabulate curves at each event, or at `times` (after the last follow-up too, if `extend`)."""
    fit, strata = fit_of_class(x, "survfit"), []
    for curve in strata_of(fit):
        if times is None:
            chosen = curve["time"][(curve["n.event"] > 0) | censored]
        else:
            chosen = np.sort(as_doubles(times))
            chosen = chosen[(chosen <= curve["time"][-1]) | extend]
        read = _read_at(curve, chosen) | {"time": chosen / scale}
        if "std.err" in read:
            with np.errstate(invalid="ignore"):
                read["std.err"] = read["std.err"] * read["surv"]
        strata.append(read)
    fields = _joined(
        fit, strata, dimnames_of(fit.get("surv"))[1] if is_matrix(fit.get("surv")) else None
    )
    if fit.get("strata") is not None:
        codes = np.repeat(np.arange(len(strata)) + 1, [len(each["time"]) for each in strata])
        fields["strata"] = make_factor(codes, names_of(fit.get("strata")))
    if as_frame:
        wanted = (*COUNTS, "surv", "cumhaz", "std.err", "std.chaz", "lower", "upper", "strata")
        return data_frame({name: fields[name] for name in wanted if name in fields})
    columns, ends = _overview(fit, scale, "common" if rmean is None else rmean)
    fields |= {"table": invoke("drop", _table(fit, columns)), "rmean.endtime": ends}
    return record(fields, "summary.survfit")


@builtin("print.summary.survfit(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_survfit_summary(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print a life table for each stratum."""
    fit = fit_of_class(x, "summary.survfit")
    write_call(fit, "Call: ", "\n\n")
    if omissions(fit):
        write(f"{omissions(fit)} \n")
    names = ["time", "n.risk", "n.event", "surv"]
    labels = names[:3]
    if is_matrix(fit.get("surv")):
        labels += numbered(shaped(fit.get("surv")).shape[1], "survival")
    else:
        percent = formatted(as_number(fit.get("conf.int") or 0) * 100)
        more = {
            "std.err": "std.err",
            "lower": f"lower {percent}% CI",
            "upper": f"upper {percent}% CI",
        }
        names += [name for name in more if fit.get(name) is not None]
        labels += ["survival", *(more[name] for name in names[4:])]
    table, strata = (
        np.column_stack([shaped(box(fit.get(name))) for name in names]),
        fit.get("strata"),
    )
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
    return x


@builtin("quantile.survfit(x, probs = c(0.25, 0.5, 0.75), conf.int = TRUE, scale = 1, ...)")
def survfit_quantiles(x: Value, probs: Value, limits: bool, scale: float, _dots: Ignored) -> Value:
    """Give the times by which these shares have had the event, with confidence limits."""
    fit, shares = fit_of_class(x, "survfit"), as_doubles(probs)
    if not ((shares >= 0) & (shares <= 1)).all():
        raise RError("Invalid probability")
    labels = invoke("format", shares * 100, trim=True)

    def read(name: str) -> Value:
        rows = [
            [_crossing(c["time"], c[name], 1 - p, True) if p else 0 for p in shares]
            for c in curves_of(fit)
        ]
        table = np.array(rows) / scale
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
    return survfit_quantiles(x, 0.5, False, 1.0, dots)


@builtin("`[.survfit`(x, i, j, drop = TRUE)")
def subset_survfit(x: Value, i: Value = MISSING, j: Value = MISSING, drop: bool = True) -> Value:
    """Choose curves: strata by `i`, and the subjects of a Cox model's curves by `j`."""
    fit = fit_of_class(x, "survfit")
    strata, labels, columns = strata_of(fit), names_of(fit.get("strata")), None
    if labels is None and j is MISSING and is_matrix(fit.get("surv")):
        i, j = MISSING, i

    def positions(count: int, names: Any, index: Value) -> Array:
        found = as_integers(invoke("[", integer(np.arange(count), names=names), index))
        if not len(found) or (found == NA_INT).any():
            raise RError("subscript out of bounds")
        return found

    chosen = positions(len(strata), labels, i)
    strata = [strata[at] for at in chosen]
    if is_matrix(fit.get("surv")):
        columns = dimnames_of(fit.get("surv"))[1]
        kept = positions(strata[0]["surv"].shape[1], columns, j)
        columns, pick = (
            columns and character(columns.data[kept]),
            kept[0] if drop and len(kept) == 1 else kept,
        )
        strata = [
            {name: v[:, pick] if v.ndim > 1 else v for name, v in each.items()} for each in strata
        ]
    fields = _joined(fit, strata, columns) | {
        "n": integer(as_integers(fit.get("n"))[chosen]),
        "strata": None,
    }
    if labels and (len(chosen) > 1 or not drop):
        fields["strata"] = integer(
            [len(each["time"]) for each in strata], names=[labels[at] for at in chosen]
        )
    return record(without_nulls(fields), old_class(fit))
