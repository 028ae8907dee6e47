"""Reading the curves of competing risks and other models with several states."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Subscripts, Unsupported, builtin, invoke
from rlite.library.survival.curve_methods import (
    COUNTS,
    beginnings,
    error_columns,
    life_table,
    origin_of,
    positions,
    stacked,
    strata_of,
    with_columns,
    with_strata,
    write_life_tables,
    write_summary_heading,
)
from rlite.library.survival.curves import omissions
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_number,
    as_string,
    as_strings,
    data_frame,
    is_matrix,
    is_numeric,
    length,
    matrix,
    names_of,
    record,
    shaped,
)

_BY_STATE = (*COUNTS[1:4], "pstate", "std.err", "std.auc", "lower", "upper")


def _times_in_state(fit: List, scale: float, rmean: Value) -> tuple[Value, float | None]:
    """The table of mean times, and where they end (None if that differs by stratum)."""
    way = "" if is_numeric(rmean) else "common" if rmean is None else as_string(rmean)
    if way not in ("", "none", "common", "individual"):
        raise RError("Invalid value for rmean option")
    common, blocks = numbers(fit, "time").max() if way else as_number(rmean), []
    for size, curve, first in zip(numbers(fit, "n"), strata_of(fit), beginnings(fit), strict=True):
        time = curve["time"]
        end = time[-1] if way == "individual" else common
        events = curve["n.event"].sum(axis=0)
        columns = {"n": np.full(len(events), size), "nevent": events}
        if way != "none":
            heights = np.vstack([first["pstate"], curve["pstate"][time <= end]])
            columns["rmean"] = np.diff([origin_of(fit), *time[time <= end], end]) @ heights / scale
            if "std.auc" in curve:
                errors = [np.interp(end, time, each) for each in curve["std.auc"].T]
                columns["se(rmean)"] = np.array(errors) / scale
        blocks.append(np.column_stack(list(columns.values())))
    states, strata = as_strings(fit.get("states")), names_of(fit.get("strata"))
    labels = (
        [f"{a}, {b}" for b in states for a in strata]
        if length(fit.get("n")) > 1 and strata
        else states
    )
    table = np.array(blocks).swapaxes(0, 1).reshape(len(labels), -1)
    return matrix(table, labels, list(columns)), None if way == "individual" else common / scale


@builtin(
    'print.survfitms(x, scale = 1, rmean = getOption("survfit.rmean"), digits = NULL, ...)',
    visible=False,
)
def print_state_curves(
    x: Value, scale: float, rmean: Value, digits: Value, _dots: Ignored
) -> Value:
    """Print how many entered each state, and the mean time spent in it up to `rmean`."""
    fit = fit_of_class(x, "survfitms")
    write_call(fit, "Call: ", "\n\n")
    if omissions(fit):
        write(f"   {omissions(fit)} \n")
    table, end = _times_in_state(fit, scale, rmean)
    labels = as_strings(invoke("colnames", table))
    labels[-1] = f"{labels[-1]}{'*' * ('rmean' in labels)}"
    invoke("print", invoke("colnames<-", table, np.array(labels, object)), digits=digits)
    if len(labels) > 2:
        limit = "per curve cutoff" if end is None else f"max time = {formatted(end)} "
        write(f"   *restricted mean time in state ({limit})\n")
    return x


@builtin(
    """summary.survfitms(object, times, censored = FALSE, scale = 1, extend = FALSE,
    rmean = getOption("survfit.rmean"), data.frame = FALSE, dosum, ...)"""
)
def summarise_state_curves(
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
    """Tabulate the chance of each state at each event, or at `times`."""
    fit = fit_of_class(x, "survfitms")
    fields = life_table(fit, times, censored, scale, extend)
    if as_frame:
        wanted = (*COUNTS[:4], "pstate", "std.err", "lower", "upper", "strata")
        states = invoke("rep", fit.get("states"), each=len(fields["time"]))
        return data_frame(stacked(fields, wanted, length(fit.get("states"))) | {"state": states})
    table, end = _times_in_state(fit, scale, rmean)
    return record(fields | {"table": table, "rmean.endtime": end}, "summary.survfitms")


@builtin("print.summary.survfitms(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_state_summary(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the chances of the states, for each stratum."""
    fit = fit_of_class(x, "summary.survfitms")
    write_summary_heading(fit)
    columns = {"time": numbers(fit, "time")}
    columns |= {name: shaped(fit.get(name)).sum(axis=1) for name in COUNTS[1:3]}
    states = as_strings(fit.get("states"))
    if len(states) > 1:
        columns |= zip((f"Pr({each})" for each in states), shaped(fit.get("pstate")).T, strict=True)
    else:
        columns |= {"P": numbers(fit, "pstate")} | error_columns(fit)
    write_life_tables(columns, fit.get("strata"), digits)
    return x


@builtin("`[.survfitms`(x, ..., drop = FALSE)")
def subset_state_curves(x: Value, index: Subscripts, drop: bool) -> Value:
    """Choose strata by the first index, and states by the last."""
    fit, given = fit_of_class(x, "survfitms"), list(index.values)
    if len(given) == 1 and fit.get("strata") is None:
        given.insert(0, MISSING)
    if len(given) != 2:
        raise RError("incorrect number of dimensions")
    fit, states = with_strata(fit, given[0], drop), fit.get("states")
    kept = positions(length(states), states, given[1])
    rows = [MISSING] * is_matrix(fit.get("p0"))
    return with_fields(
        with_columns(fit, _BY_STATE, kept, False),
        states=invoke("[", states, kept + 1),
        p0=invoke("[", fit.get("p0"), *rows, kept + 1, drop=False),
    )
