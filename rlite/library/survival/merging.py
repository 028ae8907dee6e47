"""`tmerge`: building (start, stop] rows from events and measurements that have their own times."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, builtin, closure, evaluate, invoke
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.wording import write_call
from rlite.values import (
    NA_INT,
    Array,
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    integer,
    is_call_to,
    is_data_frame,
    is_factor,
    length,
    matrix,
    record,
    warn,
    with_attrs,
)

_PLACES = ["early", "late", "gap", "within", "boundary", "leading", "trailing", "tied", "missid"]
_ARGUMENTS = (
    "function(time, value = NULL, init = NULL) list(time = time, value = value, init = init)"
)
_DEFAULTS: dict[Any, Any] = {
    "idname": "id",
    "tstartname": "tstart",
    "tstopname": "tstop",
    "na.rm": True,
    "delay": 0.0,
    "tdcstart": None,
}


def _no_event(values: Value) -> Value:
    if is_factor(values):
        return invoke("factor", invoke("[", attr(values, "levels"), 1), attr(values, "levels"))
    return invoke("vector", invoke("typeof", values), 1)


def _with(column: Value, rows: Array, values: Any) -> Value:
    return invoke("[<-", column, rows + 1, value=values)


class Intervals:
    """Rows in order of subject and time. `events` names the columns that mark an end."""

    def __init__(self, columns: dict[Any, Value], names: list[Any], events: list[Any]) -> None:
        self.columns, self.names, self.events = columns, names, events
        self.ids = invoke("unique", columns[names[0]])
        self._keep(np.lexsort([self.stop, self.subjects(columns[names[0]])]))

    start = property(lambda self: as_doubles(self.columns[self.names[1]]))
    stop = property(lambda self: as_doubles(self.columns[self.names[2]]))

    def subjects(self, ids: Value) -> Array:
        return as_integers(invoke("match", ids, self.ids))

    def _keep(self, rows: Array) -> None:
        self.columns = {name: invoke("[", x, rows + 1) for name, x in self.columns.items()}
        self.subject = self.subjects(self.columns[self.names[0]])

    def _following(self, subject: Array, time: Array) -> Array:
        """The first row of the subject, or else of the next, that stops at the time or after."""
        return np.searchsorted(self.subject + 1j * self.stop, subject + 1j * time)

    def split_at(self, subject: Array, time: Array) -> list[int]:
        """Split the rows that these times fall within, and count where they fall."""
        at, last = self._following(subject, time), len(self.subject) - 1
        row, after = at.clip(0, last), (at + 1).clip(0, last)
        goes_on = (at < last) & (self.subject[after] == subject) & (self.start[after] == time)
        is_first = (at == 0) | (self.subject[at - 1] != subject)
        cases = [
            (at > last) | (self.subject[row] != subject),
            (time < self.start[row]) & is_first,
            time < self.start[row],
            time == self.start[row],
            time < self.stop[row],
            goes_on,
        ]
        places = np.select(cases, [1, 0, 2, 5, 3, 4], 6)
        cuts = np.unique((row + 1j * time)[places == 3])
        rows = np.sort(np.append(np.arange(last + 1), cuts.real.astype(int)))
        self._keep(rows)
        cut = np.flatnonzero(np.diff(rows) == 0)
        for name, where in zip(self.names[1:], (cut + 1, cut), strict=True):
            self.columns[name] = _with(self.columns[name], where, cuts.imag.copy())
        for name in self.events:
            self.columns[name] = _with(self.columns[name], cut, _no_event(self.columns[name]))
        return [*np.bincount(places, minlength=7), len(time) - len(np.unique(subject + 1j * time))]

    def mark(self, name: str, subject: Array, time: Array, values: Value) -> None:
        at = self._following(subject, time).clip(0, len(self.subject) - 1)
        found = np.flatnonzero((self.subject[at] == subject) & (self.stop[at] == time))
        column = (
            self.columns[name]
            if name in self.events
            else invoke("rep", _no_event(values), len(self.subject))
        )
        self.columns[name] = _with(column, at[found], invoke("[", values, found + 1))
        self.events = list(dict.fromkeys([*self.events, name]))

    def carry(self, name: str, subject: Array, time: Array, values: Value, before: Value) -> None:
        latest = np.searchsorted(subject + 1j * time, self.subject + 1j * self.start, "right") - 1
        known = np.append(subject, -1)[latest] == self.subject
        column = invoke("[", values, integer(np.where(known, latest + 1, NA_INT)))
        if name in self.columns:
            warn(f"replacement of variable '{name}'")
        self.columns[name] = (
            column if before is None else _with(column, np.flatnonzero(~known), before)
        )


def _first_intervals(
    data: List, name: str, ids: Value, start: Value, stop: Value, names: list[Any]
) -> Intervals:
    known = data.get(name)
    if known is None:
        raise RError("id variable not found in data1")
    if as_logicals(invoke("duplicated", known)).any():
        raise RError(
            "for the first call (that establishes the time range) data1 must have no duplicate identifiers"
        )
    if not as_logicals(invoke("%in%", ids, known)).all():
        raise RError("setting the range, and data2 has id values not in data1")
    rows = invoke("match", ids, known)
    columns = {key: invoke("[", x, rows) for key, x in data.items()}
    start = invoke("rep", 0.0 if start is None else start, length_out=length(ids))
    if length(stop) != length(ids) or not (as_doubles(start) < as_doubles(stop)).all():
        raise RError("tstart must be < tstop")
    return Intervals(columns | dict(zip(names, (ids, start, stop), strict=True)), names, [])


@builtin("tmerge(data1, data2, id, ..., tstart, tstop, options)")
def merge_in_time(
    context: Context,
    base: List,
    source: List,
    _id: Promise,
    dots: LazyDots,
    first: Promise | None = None,
    last: Promise | None = None,
    options: List | None = None,
) -> Value:
    """Add to `data1` what `data2` records of each `id`, splitting follow-up where that changes.

    `x = tdc(time, value)` is a variable from that time on, and `x = event(time, value)` an outcome at
    it; `cumtdc` and `cumevent` accumulate. The first call's `tstop`, or first event, ends follow-up.
    """
    kinds = ("tdc", "cumtdc", "event", "cumevent")
    if not is_data_frame(base) or not isinstance(context.expr("id"), Symbol):
        raise RError("data1 must be a data frame, and id the name of a variable")
    if not all(dots.names) or not all(
        isinstance(each, Call) and is_call_to(each, *kinds) for each in dots.exprs
    ):
        raise RError(
            "all additional arguments must be named calls to tdc, cumtdc, event or cumevent"
        )
    kept, scope = attr(base, "tm.retain"), Environment(context.env, dict(source.items()))
    settings = (
        _DEFAULTS
        | {"idname": context.label("id")}
        | dict(kept.get("tname").items() if kept else ())
        | dict(options.items() if options else ())
    )
    if unknown := settings.keys() - _DEFAULTS.keys():
        raise RError(f"unrecognized option(s):{', '.join(map(str, unknown))}")
    names = [as_string(settings[each]) for each in list(_DEFAULTS)[:3]]
    ids = evaluate(context.expr("id"), scope)
    start, stop = (each and evaluate(each.expr, scope) for each in (first, last))
    calls: list[Any] = list(dots.exprs)
    given = [evaluate(Call(closure(_ARGUMENTS), call.args, call.names), scope) for call in calls]
    if kept is None:
        if stop is None and not (calls and calls[0].head == "event"):
            raise RError("neither a tstop argument nor an initial event argument was found")
        rows = _first_intervals(
            base,
            context.label("id"),
            ids,
            start,
            given[0].get("time") if stop is None else stop,
            names,
        )
    elif start is not None or stop is not None:
        raise RError("tstart and tstop arguments only apply to the first call")
    else:
        rows = Intervals(dict(base.items()), names, as_strings(kept.get("tevent")))
    counts = []
    for name, call, arguments in zip(dots.names, calls, given, strict=True):
        values, is_event = arguments.get("value"), call.head.endswith("event")
        time, subject = as_doubles(arguments.get("time")), rows.subjects(ids)
        if len(time) != len(subject) or length(values) not in (0, len(time)):
            raise RError(f"argument {name} is not the same length as id")
        if (before := arguments.get("init")) is None:
            before = 0 if values is None else settings["tdcstart"]
        values = integer(np.ones(len(time), int)) if values is None else values
        usable = ~np.isnan(time) & ~(
            as_logicals(invoke("is.na", values)).astype(bool) & as_flag(settings["na.rm"])
        )
        strangers, order = (usable & (subject == NA_INT)).sum(), np.lexsort([time, subject])
        order = order[(usable & (subject != NA_INT))[order]]
        subject, time, values = subject[order], time[order], invoke("[", values, order + 1)
        if not is_event:  # a delay holds back what is learnt during follow-up
            time = time + as_number(settings["delay"]) * (
                time > rows.start[np.searchsorted(rows.subject, subject)]
            )
        if call.head.startswith("cum"):
            values = invoke("ave", invoke("+", values, 0), subject, FUN=own("base", "cumsum"))
        counts.append([*rows.split_at(subject, time), strangers])
        if is_event:
            rows.mark(str(name), subject, time, values)
        else:
            rows.carry(str(name), subject, time, values, before)
    result = data_frame(rows.columns)
    tally = matrix(np.array(counts, float).reshape(-1, len(_PLACES)), list(dots.names), _PLACES)
    return with_attrs(
        result,
        attrs_of(result)
        | {
            "class": character(["tmerge", "data.frame"]),
            "tm.retain": record(
                {
                    "tname": record(dict(zip(_DEFAULTS, names, strict=False))),
                    "tevent": character(rows.events),
                }
            ),
            "tcount": invoke("rbind", attr(base, "tcount"), tally),
            "call": context.matched_call(),
        },
    )


@builtin("summary.tmerge(object, ...)", visible=False)
def summarise_merge(x: Value, _dots: Ignored) -> Value:
    """Count where the times of each added variable fell, relative to the follow-up."""
    write_call(record({"call": attr(fit_of_class(x, "tmerge"), "call")}), after="\n\n")
    return invoke("print", attr(x, "tcount"))
