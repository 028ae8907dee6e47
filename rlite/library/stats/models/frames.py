"""Model frames: a formula's variables, evaluated in the data and cut down to the usable rows."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.library.base.language.formulas import formula_in, names_in
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.formulas import (
    delete_response,
    environment_of,
    has_response,
    terms_of,
    to_formula,
)
from rlite.library.stats.models.variables import (
    check_classes,
    default_action,
    handle_missing,
    with_levels,
    without_unused_levels,
)
from rlite.syntax import deparse, parse_one
from rlite.toolkit.shapes import case_labels
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Character,
    Double,
    Environment,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    attrs_of,
    automatic_row_names,
    box,
    character,
    coerce,
    dim_of,
    dimnames_of,
    double,
    inherits,
    is_call_to,
    is_data_frame,
    is_factor,
    is_numeric,
    is_object,
    length,
    make_call,
    old_class,
    other_attrs,
    record,
    row_count,
    row_labels,
    type_of,
    warn,
    with_attr,
)
from rlite.values.core.constructors import shared_texts
from rlite.values.core.vectors import position_of
from rlite.values.short.columns import first_misfit, list_environment, variable_class

_DATA_FRAME = character(["data.frame"])

generic(
    "model.frame(formula, ...)",
    """Collect the variables of a formula, or those a fit was made from, in a data frame.

    > model.frame(log(dist) ~ speed, cars, subset = speed < 5)
      log(dist) speed
    1 0.6931472     4
    2 2.3025851     4
    """,
)
generic(
    "makepredictcall(var, call)",
    "Rewrite the call that made a variable, so that new data get the same basis or scaling.",
)


@functools.lru_cache(256)
def variable_names(variables: Call) -> tuple[str, ...]:
    """The column names that the `variables` of a terms object get in a model frame."""
    return tuple(each.name if type(each) is Symbol else deparse(each) for each in variables.args)


def _scope(data: Value, env: Environment) -> Environment:
    if isinstance(data, List):
        return list_environment(data, env)
    if data is None or isinstance(data, Environment):
        return data or env
    if attr(data, "dim") is not None:
        raise RError("'data' must be a data.frame, not a matrix or an array")
    raise RError("'data' must be a data.frame, environment, or list")


def _values_of(exprs: Iterable[Value], scope: Environment) -> list[Any]:
    return list(map(box, map(evaluate, exprs, itertools.repeat(scope))))


@builtin("makepredictcall.default(var, call)")
def predict_call_default(variable: Value, call: Value) -> Value:
    """Fix the centre and scale in a call to `scale`, and leave other calls as they are."""
    if not isinstance(call, Call) or not is_call_to(call, "scale"):
        return call
    fixed = {name: attr(variable, f"scaled:{name}") or False for name in ("center", "scale")}
    return make_call("scale", call.arg("x", call.args[0]), **fixed)


@functools.lru_cache(256)
def _listing(variables: Call) -> tuple[Character, list[int]]:
    """The names of the variables, and the places of those that are calls."""
    places = [at for at, expr in enumerate(variables.args) if type(expr) is Call]
    return character(variable_names(variables)), places


@functools.lru_cache(256)
def _data_classes(names: Character, *kinds: str) -> Character:
    return character(kinds, names=names)


def _prediction_calls(variables: Call, places: list[int], columns: Sequence[Any]) -> Call:
    calls = list(variables.args)
    for at in places:
        if attrs_of(columns[at]) and not is_factor(columns[at]):
            calls[at] = invoke("makepredictcall", columns[at], calls[at])
    return variables if tuple(calls) == variables.args else Call(variables.fn, calls)


def _common_rows(columns: list[Any], names: Character) -> int:
    if (at := first_misfit(columns)) < 0:
        return row_count(columns[0]) if columns else -1
    if isinstance(columns[at], Atomic):
        raise RError(f"variable lengths differ (found for '{names.element(at)}')")
    raise RError(f"invalid type ({type_of(columns[at])}) for variable '{names.element(at)}'")


def _row_names(terms: Call, data: Value, columns: Sequence[Any], rows: int) -> Value:
    if is_data_frame(data):
        names = attr(data, "row.names")
        return names if rows in (len(names), -1) else automatic_row_names(rows)
    if columns and columns[0].attrs and has_response(terms):
        names = case_labels(columns[0])
        if names is not None:
            labels = as_strings(names)
            return names if len(set(labels)) == rows else box(invoke("make.unique", names))
    return automatic_row_names(max(rows, 0))


def make_frame(
    formula: Call,
    data: Value = None,
    *,
    subset: Value = None,
    na_action: Value = MISSING,
    extras: Mapping[str, Value] | None = None,
    drop_unused: bool = False,
    levels: Value = None,
) -> List:
    """R's `model.frame`. `subset` and `extras` (weights, offset...) are evaluated in the data."""
    if is_object(data) and not is_data_frame(data) and not isinstance(data, Environment):
        data = invoke("as.data.frame", data)
    env = environment_of(formula)
    scope = _scope(data, env)
    terms = terms_of(formula, data)
    attrs = attrs_of(terms)
    variables, calls = attrs["variables"], attrs.get("predvars")
    labels, places = _listing(variables)
    columns = _values_of((calls or variables).args, scope)
    calls = calls or (_prediction_calls(variables, places, columns) if places else variables)
    for name, expr in extras.items() if extras else ():
        if expr is not None and (column := evaluate(expr, scope)) is not None:
            labels = shared_texts(*labels.tolist(), f"({name})")
            columns.append(box(column))
    row_names = _row_names(terms, data, columns, _common_rows(columns, labels))
    frame = List(columns, {"names": labels, "row.names": row_names, "class": _DATA_FRAME})
    if subset is not None and (chosen := evaluate(subset, scope)) is not None:
        frame = invoke("[", frame, chosen, MISSING, drop=False)
        frame = List([box(column) for column in frame.data], frame.attrs)
    frame = handle_missing(frame, default_action(data) if na_action is MISSING else na_action, env)
    columns = frame.data.copy()
    if isinstance(levels, List) and len(levels):
        for name, known in levels.items():
            if (at := position_of(labels, name)) >= 0:
                columns[at] = with_levels(columns[at], name, as_strings(known))
    elif drop_unused and any(map(is_factor, columns)):
        columns = list(map(without_unused_levels, columns, labels.tolist()))
    classes = _data_classes(labels, *map(variable_class, columns))
    terms = Call(terms.fn, terms.args, None, {**attrs, "predvars": calls, "dataClasses": classes})
    return List(columns, {"names": labels, "terms": terms, **attrs_of(frame)})


def frame_of_call(
    context: Context,
    formula: Value,
    data: Value = None,
    na_action: Value = MISSING,
    extras: Sequence[str] = (),
    *,
    drop_unused: bool = True,
) -> List:
    """The model frame of a fitting function, whose `subset` and `extras` formals are promises."""
    if is_data_frame(formula):
        if attr(formula, "terms") is not None and data is None:
            return formula  # type: ignore[return-value]
        data = formula if data is None else data
    elif inherits(formula, "lm"):  # as in lm(aov(y ~ group, d))
        changes = {"data": data, "subset": context.expr("subset"), "na.action": na_action}
        given = {k: v for k, v in changes.items() if v is not None and v is not MISSING}
        return frame_of_fit(formula, given)  # type: ignore[arg-type]
    return make_frame(
        to_formula(formula, context.env),
        data,
        subset=context.expr("subset"),
        na_action=na_action,
        extras=dict(zip(extras, map(context.expr, extras), strict=True)),
        drop_unused=drop_unused,
    )


def frame_for_prediction(fit: List, newdata: Value, na_action: Value = "na.pass") -> List:
    """The predictors of a fit evaluated in new data, with the fit's levels and types."""
    terms = delete_response(invoke("terms", fit))
    frame = make_frame(terms, newdata, na_action=na_action, levels=fit.get("xlevels"))
    found = row_count(frame) + length(attr(frame, "na.action"))
    if is_data_frame(newdata) and found != (rows := row_count(newdata)):
        had, have = (f"{count} row{'s' * (count != 1)}" for count in (rows, found))
        warn(f"'newdata' had {had} but variables found have {have}", None)
    check_classes(attr(terms, "dataClasses"), frame, False)
    return frame


@builtin(
    """model.frame.default(formula, data = NULL, subset = NULL, na.action,
    drop.unused.levels = FALSE, xlev = NULL, ...)"""
)
def model_frame_default(
    context: Context,
    formula: Value = None,
    data: Value = None,
    subset: Promise | None = None,
    na_action: Value = MISSING,
    drop_unused: bool = False,
    levels: Value = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Evaluate a formula's variables, and further ones in `...`, in `data`."""
    if isinstance(formula, List) and not is_data_frame(formula):
        return model_frame_lm(formula, dots, data)
    if formula is None or (data is None and is_data_frame(formula)):
        formula = data = formula or data
        if attr(data, "terms") is not None:
            return data
    return make_frame(
        to_formula(formula, context.env),
        data,
        subset=subset.expr if subset else None,
        na_action=na_action,
        extras={name or "": expr for name, expr in zip(dots.names, dots.exprs, strict=True)},
        drop_unused=drop_unused,
        levels=levels,
    )


def frame_of_fit(fit: List, changes: Mapping[str, Value] | None = None) -> List:
    """The model frame that a fit kept, or else the one its call gives, with these arguments."""
    if not changes and fit.get("model") is not None:
        return fit.get("model")
    terms, call, changes = invoke("terms", fit), fit.get("call"), changes or {}
    env = environment_of(terms)
    given = {
        name: changes[name] if name in changes else evaluate(call.arg(name), env)
        for name in ("data", "na.action")
        if name in changes or name in call.names
    }
    return make_frame(
        terms,
        given.get("data"),
        subset=changes.get("subset", call.arg("subset")),
        na_action=given.get("na.action", MISSING),
        extras={name: call.arg(name) for name in ("weights", "offset", "etastart", "mustart")},
        drop_unused=True,
        levels=fit.get("xlevels"),
    )


@builtin("model.frame.lm(formula, ..., data = NULL)")
def model_frame_lm(fit: List, dots: LazyDots, data: Value) -> List:
    """Get the model frame of a fit, or build it anew from other `data`."""
    changes: dict[str, Value] = {
        name: dots.get(name) for name in ("na.action", "subset") if name in dots.names
    }
    return frame_of_fit(fit, changes if data is None else {**changes, "data": data})


@builtin("get_all_vars(formula, data = NULL, ...)")
def get_all_vars(context: Context, formula: Value, data: Value, dots: LazyDots) -> Value:
    """Collect the untransformed variables that a formula mentions in a data frame."""
    terms = terms_of(to_formula(formula, context.env), data)
    scope = _scope(data, environment_of(terms))
    exprs = {name: Symbol(name) for name in names_in(terms)}
    exprs |= dict(zip(dots.names, dots.exprs, strict=True))  # type: ignore[arg-type]
    columns = _values_of(exprs.values(), scope)
    rows = _row_names(terms, data, columns, max(map(row_count, columns), default=-1))
    table = record(dict(zip(exprs, columns, strict=True)))
    if any(row_count(column) != length(rows) for column in columns):
        table = invoke("as.data.frame", table, optional=True, stringsAsFactors=False)
    return table.with_attrs({"names": character(exprs), "class": _DATA_FRAME, "row.names": rows})


def columns_for_fit(fit: List, formula: Call, data: Value = None) -> List:
    """Further variables from a fit's data, in the rows that the fit used."""
    if data is None:
        data = evaluate(fit.get("call").arg("data"), environment_of(fit.get("terms")))
    frame = make_frame(formula, data, na_action="na.pass")
    rows = invoke("match", row_labels(frame_of_fit(fit)), row_labels(frame))
    return with_attr(invoke("[", frame, rows, MISSING, drop=False), "terms", attr(frame, "terms"))


@builtin(
    "expand.model.frame(model, extras, envir = environment(formula(model)), na.expand = FALSE)",
    needs="inherits(model, 'lm')",
)
def expand_model_frame(
    fit: List, extras: Value, env: Environment | None = None, keep_missing: bool = False
) -> Value:
    """Get a fit's model frame with further variables. `na.expand` keeps rows that lack one."""
    old = invoke("formula", fit)
    more = (
        extras.args[-1] if isinstance(extras, Call) else joined(map(parse_one, as_strings(extras)))
    )
    formula = make_call("~", old.args[0], make_call("+", old.args[1], more))
    frame = columns_for_fit(fit, formula_in(formula, env or environment_of(old)))
    action = (
        None if keep_missing else evaluate(fit.get("call").arg("na.action"), environment_of(old))
    )
    return handle_missing(frame, action, environment_of(old))


@builtin('model.response(data, type = "any")', needs="!is.null(attr(data, 'terms'))")
def model_response(frame: List, kind: str = "any") -> Any:
    """Get the response from a model frame, named by its rows."""
    if not has_response(attr(frame, "terms")):
        return None
    response = box(frame.data[0])
    if kind == "numeric" and is_factor(response):
        warn('using type = "numeric" with a factor response will be ignored')
    elif kind in ("numeric", "double"):
        response = coerce(response, Double)
    elif kind != "any":
        raise RError("invalid response type")
    if response.attrs:
        if old_class(response) == ["AsIs"]:
            response = with_attr(response, "class", None)
        dim = dim_of(response)
        if dim is not None and dim[1:] not in ((), (1,)):
            given = dimnames_of(response)
            labels = List(
                [given[0] or row_labels(frame), given[1]],
                attrs_of(attr(response, "dimnames")) or None,
            )
            return with_attr(response, "dimnames", labels)
        response = response.with_attrs(other_attrs(response, "dim", "dimnames"))
    return with_attr(response, "names", row_labels(frame))


@builtin("model.weights(x)")
def model_weights(frame: List) -> Any:
    """Get the weights from a model frame, or NULL."""
    return frame.get("(weights)")


@builtin("model.offset(x)")
def model_offset(frame: List) -> Any:
    """Add up a model frame's `offset()` terms and its `offset` argument; NULL without any."""
    marked = attr(attr(frame, "terms"), "offset")
    if marked is None and frame.get("(offset)") is None:
        return None
    parts = [frame.get("(offset)"), *(frame.data[at - 1] for at in (marked.data if marked else ()))]
    parts = [part for part in parts if part is not None]
    if not all(is_numeric(part) or isinstance(part, Logical) for part in parts):
        raise RError("'offset' must be numeric")
    if len(parts) < 2:
        return parts[0] if parts else None
    return double(sum(map(as_doubles, parts)), parts[0].attrs)


@builtin("model.extract(frame, component)")
def model_extract(frame: List, component: Promise) -> Value:
    """Get the response, the offset or an extra variable such as the weights from a model frame."""
    name = as_string(component.expr)
    if name == "response":
        return model_response(frame)
    value = model_offset(frame) if name == "offset" else frame.get(f"({name})")
    if length(value) == row_count(frame):
        return with_attr(value, "names", row_labels(frame))
    return value


@builtin("offset(object)")
def offset(x: Value) -> Value:
    """Mark a term of a formula whose coefficient is fixed at one."""
    return x


@builtin(".getXlevels(Terms, m)", needs="inherits(Terms, 'terms')")
def predictor_levels(terms: Value, frame: List) -> Value:
    """List the levels of each factor or character predictor in a model frame."""
    names = variable_names(attr(terms, "variables"))[has_response(terms) :]
    if not names:
        return None
    found = {}
    for name, column in frame.items():
        if (column.attrs or column.kind is Character) and name in names:
            column = invoke("factor", column) if isinstance(column, Character) else column
            if (levels := attr(column, "levels")) is not None:
                found[name] = levels
    return record(found)
