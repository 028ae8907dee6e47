"""Cutting follow-up into intervals, for effects and variables that change with time."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Promise, Unsupported, builtin, invoke
from rlite.library.survival.models import SurvivalFrame
from rlite.numerics.survival.risk_sets import RiskSets
from rlite.values import (
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_strings,
    attr,
    data_frame,
    integer,
    is_call_to,
    row_count,
    unsupported,
    with_attr,
)


@builtin(
    """survSplit(formula, data, subset, na.action = na.pass, id, cut, zero = 0, episode,
    start = "tstart", end = "tstop", event = "event")"""
)
def split_follow_up(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = "na.pass",
    row_name: str | None = None,
    cut: Value = None,
    zero: float = 0.0,
    episode: str | None = None,
    start: str = "tstart",
    end: str = "tstop",
    event: str = "event",
) -> Value:
    """Split each row at the times `cut`. `id` and `episode` name columns that number rows and intervals."""
    source, cuts = (
        SurvivalFrame.of_call(context, formula, data, na_action, (), False),
        np.unique(as_doubles(cut)),
    )
    if source.kind not in ("right", "counting") or not len(cuts) or not np.isfinite(cuts).all():
        raise RError("survSplit needs right-censored times, and a vector of finite cuts")
    y, names = source.y, {"start": start, "end": end, "event": event}
    written, roles = source.terms.args[0], list(names)[-y.shape[1] :]
    if is_call_to(written, "Surv") and len(written.args) == len(roles):
        names |= {
            role: arg.name
            for role, arg in zip(roles, written.args, strict=True)
            if isinstance(arg, Symbol) and not context.supplied(role)
        }
    entry, stop = y[:, 0] if y.shape[1] == 3 else np.full(len(y), zero), y[:, -2]
    if (entry >= stop).any():
        raise RError("'zero' parameter must be less than any observed times")
    first = np.searchsorted(cuts, entry, "right")
    counts = np.where(np.isnan(entry + stop), 1, np.searchsorted(cuts, stop) - first + 1)
    rows, edges = np.repeat(np.arange(len(y)), counts), np.concatenate([[-np.inf], cuts, [np.inf]])
    step = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    piece, last = first[rows] + step, step == counts[rows] - 1
    whole = (
        isinstance(formula, Call) and formula.args[-1] is Symbol(".") and row_count(data) == len(y)
    )
    kept = (
        dict(data.items())
        if whole and isinstance(data, List)
        else dict(list(source.frame.items())[1:])
    )
    kept |= {row_name: integer(np.arange(len(y)) + 1)} if row_name else {}
    columns = {name: invoke("[", column, rows + 1) for name, column in kept.items()} | {
        names["start"]: np.maximum(entry[rows], edges[piece]),
        names["end"]: np.where(last, stop[rows], edges[piece + 1]),
        names["event"]: np.where(last, y[rows, -1], 0),
    }
    return data_frame(columns | ({episode: piece + 1.0} if episode else {}))


@builtin(
    """finegray(formula, data, weights, subset, na.action = na.pass, etype, prefix = "fg", count, id,
    timefix = TRUE)"""
)
def subdistribution_rows(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = "na.pass",
    wanted: str | None = None,
    prefix: str = "fg",
    count: str | None = None,
    _id: Unsupported = None,
    timefix: bool = True,
) -> Value:
    """Make the weighted rows on which `coxph` fits Fine and Gray's model of the event `etype`.

    Those who met a competing event stay at risk, weighted by their chance of not yet being censored.
    """
    source = SurvivalFrame.of_call(context, formula, data, na_action, ("weights",), timefix)
    if source.kind == "mcounting" or source.strata is not None:
        unsupported("strata and (start, stop] data in finegray()")
    states = as_strings(attr(source.frame.data[0], "states"))
    if len(states) < 2 or (wanted or states[0]) not in states:
        raise RError(
            "etype argument has a state that is not in the data"
            if len(states) > 1
            else "Fine-Gray model requires a multi-state survival"
        )
    (time, status), code = source.y.T, states.index(wanted or states[0]) + 1
    if np.isnan(source.y).any():
        raise RError("missing values in the response")
    sets = RiskSets(source.y)
    at_risk, dead, censored = sets.totals(np.ones(len(time)))
    staying = np.append(1, sets.product_limit(at_risk - dead, censored)[censored > 0])
    edges = np.concatenate(
        [[min(0, time.min() - 1) if time.min() <= 0 else 0], sets.times[censored > 0], [time.max()]]
    )
    useful = np.unique(np.searchsorted(edges[1:], time[status == code]))
    own, competes = np.searchsorted(edges[1:], time), (status != code) & (status != 0)
    first = np.searchsorted(useful, own, "right")
    counts = 1 + competes * (len(useful) - first)
    rows = np.repeat(np.arange(len(time)), counts)
    step = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
    piece = np.where(step > 0, np.append(useful, 0)[first[rows] + step - 1], own[rows])
    columns = {name: invoke("[", x, rows + 1) for name, x in list(source.frame.items())[1:]} | {
        f"{prefix}start": edges[piece * (step > 0)],
        f"{prefix}stop": np.where(competes[rows], edges[piece + 1], time[rows]),
        f"{prefix}status": 1.0 * (status == code)[rows],
        f"{prefix}wt": staying[piece] / staying[own[rows]] * source.weights[rows],
    }
    return with_attr(
        data_frame(columns | ({count: step} if count else {})), "event", states[code - 1]
    )
