"""`rpart`, and the object that it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Promise,
    builtin,
    closure,
    evaluate,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.rpart.growing import Problem, complexity_table
from rlite.library.rpart.methods import Method, method_for
from rlite.library.rpart.prediction import Splits, importance_of
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    model_offset,
    model_response,
)
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.tree.predictors import (
    Columns,
    Levels,
    case_weights,
    coded,
    levels_by_name,
    ordered_names,
    predictor_matrix,
    term_columns,
)
from rlite.numerics.trees.cart import (
    ADJUSTED,
    BELOW,
    COMPLEXITY,
    CUT,
    FIRST,
    GAIN,
    LEVELS,
    NUMBER,
    PRIMARIES,
    RISK,
    SIZE,
    SURROGATES,
    TALLY,
    VARIABLE,
    WEIGHT,
    Control,
    Tree,
    destinations,
)
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    double,
    integer,
    is_data_frame,
    length,
    logical,
    make_list,
    matrix,
    record,
    row_count,
    row_labels,
    shaped,
    to_value,
    type_of,
    unsupported,
    with_attr,
    with_attrs,
)

_MOST_LEVELS = 32  # with three or more classes, every subset of a factor's levels is tried


@builtin(
    """rpart.control(minsplit = 20L, minbucket = round(minsplit/3), cp = 0.01, maxcompete = 4L,
    maxsurrogate = 5L, usesurrogate = 2L, xval = 10L, surrogatestyle = 0L, maxdepth = 30L, ...)"""
)
def rpart_control(
    context: Context,
    least_split: Value,
    least_leaf: Value,
    cp: Value,
    competitors: Value,
    surrogates: Value,
    use: Value,
    folds: Value,
    style: Value,
    depth: Value,
    _dots: Ignored,
) -> List:
    """Set the limits on a tree: node sizes, the least gain `cp`, depth, surrogates, and folds."""
    if not 1 <= as_number(depth) <= 30:
        raise RError(
            "Maximum depth is 30" if as_number(depth) > 30 else "Maximum depth must be at least 1"
        )
    if context.supplied("minbucket") and not context.supplied("minsplit"):
        least_split = 3 * as_number(least_leaf)
    values = least_split, least_leaf, cp, competitors, surrogates, use, style, depth
    return record({**dict(zip(Control._fields, values, strict=True)), "xval": folds})


@builtin("na.rpart(x)")
def na_rpart(frame: List) -> Value:
    """Drop the rows of a model frame that lack the response, or every predictor."""
    if not is_data_frame(frame) or not len(frame):
        raise RError("'x' must be a model frame")
    absent = [
        as_integers(invoke("is.na", column)).reshape(-1, row_count(frame) or 1).any(0)
        for column in frame.data
    ]
    dropped = absent[0] | np.all(absent[1:] or absent, axis=0)
    if not row_count(frame) or not dropped.any():
        return frame
    labels = np.array(as_strings(row_labels(frame)), object)[dropped]
    omitted = with_attr(
        integer(np.flatnonzero(dropped) + 1, names=labels), "class", character(["na.rpart", "omit"])
    )
    return with_attr(invoke("[", frame, ~dropped, MISSING, drop=False), "na.action", omitted)


def _settings(control: Value, dots: Dots) -> List:
    known = (*Control._fields, "xval")
    for name in dots.names:
        if name not in known:
            raise RError(f"Argument {name} not matched")
    settings = dict(invoke("rpart::rpart.control", dots).items())
    return record(settings | (dict(control.items()) if isinstance(control, List) else {}))


def _split_tables(tree: Tree, names: list[str], levels: Levels, relative: bool) -> dict[str, Any]:
    """The `splits` and `csplit` of a fit, and a place for the importance that follows from them."""
    nodes, splits, subsets = tree
    if not len(splits):
        return {}
    variables = splits[:, VARIABLE].astype(int)
    kinds = np.array([len(levels.get(name, ())) for name in names])[variables]
    table = splits[:, [TALLY, BELOW, GAIN, CUT, ADJUSTED]]
    if relative:
        scales = np.column_stack([nodes[:, RISK], np.ones(len(nodes))]).ravel()
        table[:, 2] /= np.repeat(scales, nodes[:, [PRIMARIES, SURROGATES]].astype(int).ravel())
    on_factor, codes = kinds > 0, np.arange(max(map(len, levels.values()), default=0))
    own = splits[on_factor]
    sides = np.where(codes < own[:, CUT, None], 2 + own[:, BELOW, None], 2 - own[:, BELOW, None])
    width = min(len(codes), subsets.shape[1])
    sides[own[:, LEVELS] > 0, :width] = subsets[splits[:, LEVELS] > 0, :width] + 1
    sides[codes >= kinds[on_factor, None]] = 2
    table[on_factor, 1], table[on_factor, 3] = kinds[on_factor], np.arange(len(own)) + 1
    headings = ["count", "ncat", "improve", "index", "adj"]
    return {
        "splits": matrix(table, [names[at] for at in variables], headings),
        "csplit": matrix(sides.astype(np.int32)) if len(own) else None,
        "variable.importance": double([]),
    }


def _node_table(tree: Tree, names: list[str], method: Method) -> List:
    nodes, inner = tree.nodes, tree.nodes[:, PRIMARIES] > 0
    variables, described = np.full(len(nodes), "<leaf>", object), method.described(nodes)
    chosen = tree.splits[nodes[inner, FIRST].astype(int), VARIABLE]
    variables[inner] = np.array(names, object)[chosen.astype(int)]
    table = {
        "var": character(variables),
        "n": integer(nodes[:, SIZE]),
        "wt": nodes[:, WEIGHT].copy(),
        "dev": nodes[:, RISK].copy(),
        "yval": described[:, 0].copy(),
        "complexity": nodes[:, COMPLEXITY] * np.divide(1, nodes[0, RISK]),
        "ncompete": integer(nodes[:, PRIMARIES] - inner),
        "nsurrogate": integer(nodes[:, SURROGATES]),
    }
    if (width := described.shape[1]) > 1:
        headings = [""] * (width - 1) + ["nodeprob"] if method.classes else None
        table["yval2"] = matrix(described, None, headings)
    return data_frame(table, integer(nodes[:, NUMBER]))


def _problem(
    frame: List, name: str | None, parameters: Value, settings: List, costs: Value
) -> tuple[Problem, Columns, Levels]:
    y, columns = model_response(frame), term_columns(frame)
    if (as_doubles(attr(attr(frame, "terms"), "order")) > 1).any():
        raise RError("Trees cannot handle interaction terms")
    if y is None or not row_count(frame):
        raise RError("there is no response to fit")
    method = method_for(name, y)(y, case_weights(frame), model_offset(frame), parameters)
    x = coded(columns, levels := levels_by_name(columns), ordered_names(columns))
    x.values[np.isinf(x.values)] = np.nan
    if method.response.classes > 2 and x.levels.max() > _MOST_LEVELS:
        unsupported(f"a factor of over {_MOST_LEVELS} levels with three or more classes")
    limits = Control(*(as_number(settings.get(name)) for name in Control._fields))
    if not np.isfinite(limits).all() or not 1 <= limits.maxdepth <= 30:
        raise RError("the settings of 'control' must be numbers, and 'maxdepth' from 1 to 30")
    prices = np.ones(len(columns)) if costs is None else np.array(as_doubles(costs))
    if len(prices) != len(columns):
        raise RError("Cost vector is the wrong length")
    if not (prices > 0).all():
        raise RError("Cost vector must be positive")
    return Problem(x, method, limits, prices), columns, levels


def _folds(setting: Value, rows: int, omitted: Value) -> Array | None:
    given = as_doubles(setting)
    if len(given) <= 1:
        return (
            (sample_positions(rows, rows) - 1) % int(given[0])
            if len(given) and given[0] >= 1
            else None
        )
    if len(given) == rows + length(omitted) and omitted is not None:
        given = np.delete(given, as_integers(omitted) - 1)
    if len(given) != rows:
        raise RError("Wrong length for 'xval'")
    return given


def _describers(classified: bool) -> List:
    """Functions by which other packages label the nodes."""
    inside = {
        "summary": "function(yval, dev, wt, ylevel, digits) rpart:::node.summary(yval, dev, wt, "
        "ylevel, digits)",
        "print": "function(yval, ylevel, digits, nsmall) rpart:::node.value(yval, ylevel, digits, nsmall)"
        if classified
        else None,
        "text": "function(yval, dev, wt, ylevel, digits, n, use.n) rpart:::node.text(yval, "
        "ylevel, digits, n, use.n)",
    }
    return record({name: closure(source) for name, source in inside.items() if source})


@builtin(
    """rpart(formula, data, weights, subset, na.action = na.rpart, method, model = FALSE, x = FALSE,
    y = TRUE, parms, control, cost, ...)"""
)
def rpart(
    context: Context,
    formula: Value = None,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    name: str | None = None,
    model: Value = False,
    keep_x: bool = False,
    keep_y: bool = True,
    parameters: Value = None,
    control: Value = None,
    costs: Value = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Grow a tree by `method` "anova", "class", "poisson" or "exp", and cross-validate its subtrees.

    `parms` may hold the classes' `prior`, a `loss` matrix and the `split` rule, "gini" or
    "information". `...` goes to `rpart.control`. Surrogate splits stand in for missing values.

    > rpart::rpart(Species ~ ., iris)$frame$n
    [1] 150  50 100  54  46
    """
    frame: Any = model
    if not is_data_frame(model):
        action = library_function("rpart::na.rpart") if na_action is MISSING else na_action
        frame = frame_of_call(context, formula, data, action, ["weights"], drop_unused=False)
    settings = _settings(control, dots)
    problem, columns, levels = _problem(frame, name, parameters, settings, costs)
    x, method, limits, names = problem.x, problem.method, problem.control, list(columns)
    folds = _folds(settings.get("xval"), row_count(frame), attr(frame, "na.action"))
    risk = (tree := problem.grow()).nodes[0, RISK]
    table = complexity_table(tree.nodes, limits.cp * risk)
    if folds is not None and len(tree.nodes) == 1:
        table = np.hstack([table, np.zeros((1, 2))])
    elif folds is not None:
        table = np.hstack([table, problem.cross_validate(table[:, 0], limits.cp * risk, folds)])
    table[:, np.arange(table.shape[1]) != 1] *= np.divide(1, risk)
    where, ordered = destinations(tree, x.values, limits.usesurrogate > 0), ordered_names(columns)
    classes, y, terms = method.classes, method.y, attr(frame, "terms")
    headings = ["CP", "nsplit", "rel error", "xerror", "xstd"][: table.shape[1]]
    fields = {
        "frame": _node_table(tree, names, method),
        "where": integer(where + 1, names=row_labels(frame)),
        "call": context.matched_call(),
        "terms": terms,
        "cptable": matrix(table, [str(row + 1) for row in range(len(table))], headings),
        "method": method.name,
        "parms": method.parms,
        "control": settings,
        "functions": _describers(classes is not None),
        "numresp": 2 + method.response.classes if method.parms else 1,
    }
    more = _split_tables(tree, names, levels, method.name == "anova") | {
        "model": frame if model is True else None,
        "y": y if keep_y and model is not True else None,
        "x": predictor_matrix(frame) if keep_x else None,
        "wt": method.response.w if keep_x else None,
        "ordered": logical([name in ordered for name in names], names=names),
        "na.action": attr(frame, "na.action"),
    }
    fit = record(fields | without_nulls(more))
    known = make_list(map(character, levels.values()), names=list(levels))
    fit = with_attrs(
        fit,
        without_nulls(
            {**attrs_of(fit), "xlevels": known, "ylevels": classes, "class": character(["rpart"])}
        ),
    )
    return with_fields(fit, variable_importance=importance_of(fit))


@builtin("model.frame.rpart(formula, ...)")
def training_frame(fit: List, _dots: Ignored = None) -> List:
    """Get the data from which a tree was grown."""
    Splits(fit)
    if fit.get("model") is not None or "na.action" in fit.get("call").names:
        return frame_of_fit(fit)
    return frame_of_fit(fit, {"na.action": library_function("rpart::na.rpart")})


@builtin("xpred.rpart(fit, xval = 10L, cp, return.all = FALSE)")
def held_out_predictions(
    context: Context, fit: List, folds: Value = 10, cp: Value = None, in_full: bool = False
) -> Value:
    """Predict each row from trees grown without its fold, with a column for each complexity `cp`.

    `xval` is the number of folds, or each row's fold. `return.all` adds the counts of the classes,
    or of the events.
    """
    frame, call = training_frame(fit), fit.get("call")
    costs = evaluate(call.arg("cost"), context.env)
    name, settings = as_string(fit.get("method")), fit.get("control")
    problem = _problem(frame, name, fit.get("parms"), settings, costs)[0]
    steps = shaped(fit.get("cptable"))[:, 0]
    shares = np.append((1 + steps[0]) / 2, np.sqrt(steps[1:] * steps[:-1]))
    shares = shares if cp is None else as_doubles(cp)
    groups = _folds(folds, rows := row_count(frame), attr(frame, "na.action"))
    if groups is None or not len(shares):
        raise RError("there must be folds, and values of 'cp'")
    risk, width = numbers(fit.get("frame"), "dev")[0], int(as_number(fit.get("numresp")))
    table = np.zeros((rows, len(shares), width if in_full else 1))
    for held, nodes, places in problem.held_out(shares * risk, problem.control.cp * risk, groups):
        described = problem.method.described(nodes)[:, : table.shape[2]]
        if in_full and problem.method.classes:
            described[:, -1] = nodes[:, WEIGHT]
        table[held] = described[places]
    if type_of(cp) == "double" and not attrs_of(cp):
        # GNU R labels the columns with the prices of a split in the last fold.
        w = problem.method.response.w
        shares = shares * risk * w[groups != groups.max()].sum() / w.sum()
    labels = [row_labels(frame), invoke("format", double(shares))]
    if table.shape[2] == 1:
        return matrix(table[:, :, 0], *labels)
    return with_attr(to_value(table), "dimnames", List([*labels, None]))
