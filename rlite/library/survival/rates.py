"""Person-years, and the survival that a population's death rates lead one to expect."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Promise,
    Subscripts,
    Unsupported,
    builtin,
    evaluate,
    invoke,
)
from rlite.library.stats.models.formulas import has_response, term_labels, terms_of, to_formula
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.models.generics import padded
from rlite.library.survival.curve_methods import write_life_tables
from rlite.library.survival.curves import omissions
from rlite.library.survival.models import SurvivalFrame
from rlite.library.survival.times import times_of
from rlite.numerics.survival.lexis import Axis, spells
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, numbered, write, write_call
from rlite.values import (
    MISSING,
    Array,
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    inherits,
    integer,
    is_data_frame,
    is_matrix,
    is_numeric,
    length,
    matrix,
    names_of,
    record,
    row_count,
    row_labels,
    shaped,
    unsupported,
    with_attrs,
    with_class,
)

_FACTOR, _US_YEAR = 1, 4


@builtin("is.ratetable(x, verbose = FALSE)")
def is_rate_table(x: Value, _verbose: Unsupported = None) -> Value:
    """Say whether `x` is a table of daily death rates, such as `survexp.us`."""
    sizes = {length(attr(x, name)) for name in ("dim", "type", "cutpoints")}
    return (
        inherits(x, "ratetable")
        and len(sizes) == 1
        and attr(attr(x, "dimnames"), "names") is not None
    )


@builtin("tcut(x, breaks, labels, scale = 1)")
def moving_categories(x: Value, breaks: Value, labels: Value = None, scale: float = 1.0) -> Value:
    """Mark a variable of `pyears`, such as age, that grows during follow-up and passes the `breaks`."""
    cuts = as_doubles(breaks)
    if len(cuts) < 2 or not (np.diff(cuts) > 0).all():
        raise RError("breaks must be given in ascending order and contain no NA's")
    if labels is None:
        labels = invoke(
            "paste0", invoke("format", cuts[:-1]), "+ thru ", invoke("format", cuts[1:])
        )
    if length(labels) != len(cuts) - 1:
        raise RError("Number of labels must be 1 less than number of break points")
    return double(
        as_doubles(x) * scale,
        {"cutpoints": double(cuts * scale), "labels": box(labels), "class": character(["tcut"])},
    )


@builtin("`[.tcut`(x, ...)")
def subset_moving(x: Value, index: Subscripts) -> Value:
    """Choose elements of a `tcut` variable, which stays one."""
    return with_attrs(box(invoke("[", with_attrs(x, None), *index.values)), attrs_of(x))


def _frame(
    context: Context, mapping: Any, formula: Value, data: Value, na_action: Value, table: Value
) -> SurvivalFrame:
    """With a column for each dimension of the rate table, from `rmap` or else by its name."""
    if table is not None and not is_rate_table(table):
        unsupported("rates from other than a valid rate table")
    extras: dict[Any, Any] = {
        str(name): Symbol(str(name)) for name in names_of(attr(table, "dimnames")) or ()
    }
    if mapping is not None:
        if not (isinstance(mapping, Call) and set(mapping.names) <= extras.keys()):
            raise RError("Variable not found in the ratetable")
        extras |= zip(mapping.names, mapping.args, strict=True)
    scope = Environment(context.env, dict(data.items()) if isinstance(data, List) else {})
    values = {name: evaluate(expr, scope) for name, expr in extras.items()}
    size = max([row_count(data) if is_data_frame(data) else 1, *map(length, values.values())])
    extras = {name: invoke("rep", x, size) if length(x) == 1 else x for name, x in values.items()}
    frame = make_frame(
        terms_of(to_formula(formula, context.env), data),
        data,
        subset=context.expr("subset"),
        na_action=na_action,
        extras=extras | {"weights": context.expr("weights")},
    )
    return SurvivalFrame(frame, False)


class Population:
    """Where each row begins in a rate table."""

    def __init__(self, table: Value, source: SurvivalFrame) -> None:
        self.rates, self.axes = shaped(with_class(table)), []
        labels, kinds = attr(table, "dimnames"), as_integers(attr(table, "type"))
        for (name, levels), kind, cuts in zip(
            labels.items(), kinds, attr(table, "cutpoints").data, strict=True
        ):
            column = source.frame.get(f"({name})")
            if kind != _FACTOR:
                values = as_doubles(
                    invoke("as.Date", column) if inherits(column, "POSIXt") else column
                )
                self.axes.append(Axis(values, as_doubles(cuts)))
                continue
            codes = as_integers(
                column
                if is_numeric(column)
                else invoke("charmatch", invoke("tolower", column), invoke("tolower", levels))
            )
            if not ((codes > 0) & (codes <= length(levels))).all():
                raise RError(f"Levels do not match for ratetable() variable {name}")
            self.axes.append(Axis(codes - 1))
        self.named = dict(zip(names_of(labels) or (), self.axes, strict=True))
        for at in np.flatnonzero(kinds == _US_YEAR):  # in these, the year changes on one's birthday
            born = self.axes[at].entry - self.named["age"].entry
            new_year = (
                np.floor(born).astype("int64").astype("datetime64[D]").astype("datetime64[Y]")
            )
            self.axes[at] = self.axes[at]._replace(
                entry=self.axes[at].entry - born + new_year.astype("datetime64[D]").astype(float)
            )

    def hazards(self, cells: list[Array]) -> Array:
        return self.rates[tuple(each.clip(0) for each in cells)]

    def summary(self) -> str | None:
        if not self.named.keys() >= {"age", "sex", "year"}:
            return None
        ages, dates = (invoke("range", self.named[name].entry) for name in ("age", "year"))
        young, old = (formatted(round(each / 365.25, 1)) for each in as_doubles(ages))
        (male, female), (first, last) = (
            np.bincount(self.named["sex"].entry, minlength=2)[:2],
            as_strings(invoke("format", with_class(dates, "Date"))),
        )
        return (
            f" age ranges from {young} to {old} years\n    male: {male}  female: {female} \n"
            f"    date of entry from {first} to {last} \n"
        )


def _follow_up(source: SurvivalFrame) -> tuple[Array, Array, Array | None]:
    """The start, the stop and any events."""
    y = source.frame.data[0]
    if inherits(y, "Surv") and source.kind not in ("right", "counting"):
        raise RError("Only right-censored and counting process survival types are supported")
    table = times_of(y) if inherits(y, "Surv") else as_doubles(y).reshape(-1, source.rows).T
    events = table[:, -1] if table.shape[1] > 1 else None
    stop = table[:, -2 if table.shape[1] > 1 else 0]
    if not (np.isfinite(stop) & (stop >= 0)).all():
        raise RError("Negative follow up time")
    return table[:, 0] * (table.shape[1] == 3), stop, events


@builtin(
    """pyears(formula, data, weights, subset, na.action, rmap, ratetable, scale = 365.25,
    expect = "event", data.frame = FALSE)"""
)
def person_years(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    mapping: Promise | None = None,
    table: Value = None,
    scale: float = 365.25,
    _expect: Unsupported = None,
    as_frame: bool = False,
) -> Value:
    """Tabulate follow-up time over `scale` and events, and with a `ratetable` the events expected."""
    if mapping is not None and table is None:
        raise RError("No rate table specified")
    source = _frame(context, context.expr("rmap"), formula, data, na_action, table)
    if not has_response(source.terms) or not source.rows:
        raise RError("Follow-up time must appear in the formula")
    (start, stop, events), labels, axes = _follow_up(source), {}, []
    for name in term_labels(source.terms):
        if (column := source.frame.get(name)) is None:
            raise RError("Pyears cannot have interaction terms")
        if inherits(column, "tcut"):
            labels[name] = attr(column, "labels")
            axes.append(Axis(as_doubles(column), as_doubles(attr(column, "cutpoints"))))
        else:
            labels[name] = attr(column := invoke("as.factor", column), "levels")
            axes.append(Axis(as_integers(column) - 1))
    population, shape = (
        table and Population(table, source),
        tuple(map(length, labels.values())) or (1,),
    )
    found = spells(start, stop, axes + (population.axes if population else []))
    cells, weights = found.cells[: len(axes)] or [0 * found.person], source.weights[found.person]
    inside = np.all(
        [(each >= 0) & (each < size) for each, size in zip(cells, shape, strict=True)], axis=0
    )
    cell = np.where(inside, np.ravel_multi_index(cells, shape, "clip", "F"), np.prod(shape))

    def total(values: Any) -> Array:
        return np.bincount(cell, values, np.prod(shape) + 1)[:-1]

    is_new = (np.diff(found.person, prepend=-1) != 0) | (np.diff(cell, prepend=-1) != 0)
    sums = without_nulls(
        {
            "pyears": total(found.length * weights) / scale,
            "n": total(is_new),
            "expected": population
            and total(population.hazards(found.cells[len(axes) :]) * found.length * weights),
            "event": None
            if events is None
            else total((np.diff(found.person, append=-1) != 0) * events[found.person] * weights),
        }
    )
    if as_frame:
        grid = invoke("expand.grid", record(labels))
        sums = {
            "data": invoke("[", data_frame(dict(grid.items()) | sums), sums["pyears"] > 0, MISSING)
        }
        sums["data"] = invoke("row.names<-", sums["data"], None)
    elif labels:
        layout = {"dim": integer(shape), "dimnames": record(labels)}
        sums = {name: double(values, layout) for name, values in sums.items()}
    fields = {"call": context.matched_call(), **sums} | {
        "offtable": float((found.length * weights)[~inside].sum() / scale),
        "tcut": any(each.cuts is not None for each in axes),
        "summary": population and population.summary(),
        "observations": source.rows,
        "terms": source.terms,
        "na.action": attr(source.frame, "na.action"),
    }
    return record(without_nulls(fields), "pyears")


@builtin("print.pyears(x, ...)", visible=False)
def print_person_years(x: Value, _dots: Ignored) -> Value:
    """Print the totals of a table of person-years."""
    found = fit_of_class(x, "pyears")
    sums = found.get("data") or found
    write_call(found, after="\n\n")
    if sums.get("event") is not None:
        write(f"Total number of events: {formatted(numbers(sums, 'event').sum())} \n")
    write(f"Total number of person-years tabulated: {formatted(numbers(sums, 'pyears').sum())} \n")
    write(f"Total number of person-years off table: {formatted(found.get('offtable'))} \n")
    if found.get("summary") is not None:
        write(f"Matches to the chosen rate table:\n   {as_string(found.get('summary'))}")
    write(f"Observations in the data set: {formatted(found.get('observations'))} \n")
    write(f"  ({omissions(found)})\n\n" if omissions(found) else "\n")
    return x


def _cohort(hazards: Array, is_followed: Array, weights: Array, conditional: bool) -> Array:
    """From each person's cumulative hazard at each time, and whether they count in the step to it."""
    before = np.insert(hazards[:, :-1], 0, 0, axis=1)
    counted = is_followed * weights[:, None] * (1 if conditional else np.exp(-before))
    steps = hazards - before if conditional else np.exp(before - hazards)
    with np.errstate(invalid="ignore"):
        means = (counted * steps).sum(axis=0) / counted.sum(axis=0)
    return np.cumprod(np.nan_to_num(np.exp(-means), nan=1) if conditional else np.nan_to_num(means))


@builtin(
    """survexp(formula, data, weights, subset, na.action, rmap, times,
    method = c("ederer", "hakulinen", "conditional", "individual.h", "individual.s"), cohort = TRUE,
    conditional = FALSE, ratetable = survival::survexp.us, scale = 1)"""
)
def expected_survival(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    _mapping: Promise | None = None,
    times: Value = None,
    method: Choice = "ederer",
    cohort: bool = True,
    conditional: bool = False,
    table: Value = None,
    scale: float = 1.0,
) -> Value:
    """Give the survival of people like these in a `ratetable`, by group or (not `cohort`) for each.

    `rmap` lists each person's age in days, sex and date of entry.
    """
    table = table or invoke("getExportedValue", "survival", "survexp.us")
    source = _frame(context, context.expr("rmap"), formula, data, na_action, table)
    population, is_timed = Population(table, source), has_response(source.terms)
    is_individual = method.startswith("individual") or not cohort
    if not source.rows or not (is_timed or (length(times) and not is_individual)):
        raise RError("either a times argument or a response is needed")
    shown = np.unique(as_doubles(times) if length(times) else _follow_up(source)[1])
    if not (shown >= 0).all():
        raise RError("Invalid time point requested")
    stop = _follow_up(source)[1] if is_timed else np.full(source.rows, shown[-1])
    found = spells(np.zeros(source.rows), stop, population.axes)
    steps = population.hazards(found.cells) * found.length
    if is_individual:
        total = np.bincount(found.person, steps)
        values = double(
            total if method == "individual.h" else np.exp(-total), names=row_labels(source.frame)
        )
        return padded(attr(source.frame, "na.action"), values)
    grid, edges = (
        np.union1d(shown, stop[stop < shown[-1]]),
        np.flatnonzero(np.diff(found.person)) + 1,
    )
    hazards = np.array(
        [
            np.interp(grid, np.append(0, ends), np.append(0, np.cumsum(own)))
            for ends, own in zip(np.split(found.stop, edges), np.split(steps, edges), strict=True)
        ]
    )
    is_followed, at = stop[:, None] > np.append(0, grid[:-1]), np.searchsorted(grid, shown)
    groups = source.grouping(list(range(is_timed, is_timed + len(term_labels(source.terms)))))
    codes = np.ones(source.rows) if groups is None else as_integers(groups)
    by_hazard = conditional or method == "conditional"
    members = [codes == each for each in np.unique(codes)]
    tables = {
        "surv": [
            _cohort(hazards[rows], is_followed[rows], source.weights[rows], by_hazard)[at]
            for rows in members
        ],
        "n.risk": [is_followed[rows].sum(axis=0)[at] for rows in members],
    }
    fields = {
        name: double(each[0])
        if groups is None
        else matrix(np.array(each).T, None, attr(groups, "levels"))
        for name, each in tables.items()
    }
    return record(
        without_nulls(
            {"call": context.matched_call(), **fields}
            | {
                "time": shown / scale,
                "summ": population.summary(),
                "na.action": attr(source.frame, "na.action"),
                "method": "Ederer" if not is_timed else "conditional" if by_hazard else "cohort",
            }
        ),
        ["survexp", "survfit"],
    )


def _write_expected(fit: List, digits: int, at_risk: str) -> None:
    columns, surv = {"time": numbers(fit, "time")}, fit.get("surv")
    if is_matrix(surv):
        names = as_strings(dimnames_of(surv)[1])
        columns |= zip(numbered(len(names), at_risk), shaped(fit.get("n.risk")).T, strict=True)
        columns |= zip(map(str, names), shaped(surv).T, strict=True)
    else:
        columns |= {"n.risk": numbers(fit, "n.risk"), "survival": as_doubles(surv)}
    write_life_tables(columns, None, digits)


@builtin("print.survexp(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_expected(x: Value, digits: int, _dots: Unsupported) -> Value:
    """Print expected survival at each time."""
    fit = fit_of_class(x, "survexp")
    write_call(fit, after=f"\n\n{as_string(fit.get('summ') or '')}")
    write(f"{omissions(fit)} \n" if omissions(fit) else "\n")
    _write_expected(fit, digits, "nrisk")
    return x


@builtin("summary.survexp(object, times, scale = 1, ...)")
def summarise_expected(
    x: Value, times: Value = None, scale: float = 1.0, _dots: Ignored = None
) -> Value:
    """Read expected survival at `times`."""
    fit = fit_of_class(x, "survexp")
    known = numbers(fit, "time")
    when = known if times is None else np.sort(as_doubles(times))
    when = when[when <= known[-1]]

    def read(name: str, rows: Array, first: float) -> Value:
        values = np.insert(shaped(box(fit.get(name))), 0, first, axis=0)[rows]
        return (
            matrix(values, None, dimnames_of(fit.get(name))[1])
            if values.ndim > 1
            else double(values)
        )

    return record(
        {
            "surv": read("surv", np.searchsorted(known, when, "right"), 1),
            "time": when / scale,
            "n.risk": read("n.risk", np.searchsorted(known, when) + 1, 0),
            "call": fit.get("call"),
        },
        "summary.survexp",
    )


@builtin("print.summary.survexp(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_expected_summary(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print expected survival at some times."""
    write_call(fit := fit_of_class(x, "summary.survexp"), "Call: ", "\n\n")
    _write_expected(fit, digits, "nrisk")
    return x


@builtin('cipoisson(k, time = 1, p = 0.95, method = "exact")')
def poisson_limits(counts: Value, time: Value, level: Value, _method: Unsupported) -> Value:
    """Give exact confidence limits for a rate, from `k` events in some `time`."""
    tail = (1 - as_doubles(level)) / 2
    lower, upper = (
        invoke("/", invoke("qgamma", share, as_doubles(counts) + more), time)
        for share, more in ((tail, 0), (1 - tail, 1))
    )
    return invoke("drop", invoke("cbind", lower=lower, upper=upper))
