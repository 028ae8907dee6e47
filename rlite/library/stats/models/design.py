"""From a model frame to its design: which columns each term gets, and what they are called."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, builtin, current, generic, invoke
from rlite.engine.core.variables import lookup_function
from rlite.library.stats.models.contrasts import (
    contr_treatment,
    contrast_matrix,
    default_contrast,
    logical_as_factor,
    set_contrasts,
)
from rlite.library.stats.models.expansion import checked_width
from rlite.library.stats.models.formulas import (
    has_intercept,
    has_response,
    terms_of,
    to_formula,
)
from rlite.library.stats.models.frames import (
    frame_for_prediction,
    make_frame,
    model_frame_lm,
    variable_names,
)
from rlite.numerics.design import Coded, Design, Part
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    NA_REAL,
    Array,
    Attrs,
    Call,
    Character,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    box,
    character,
    checked_length,
    coerce,
    dim_of,
    dimnames_of,
    integer,
    is_factor,
    is_matrix,
    levels_of,
    names_of,
    record,
    row_count,
    row_labels,
    shaped,
    unbox,
    warn,
)

_UNUSED = np.empty(0)

generic(
    "model.matrix(object, ...)",
    """Build the design matrix of a formula or a fit.

    > colnames(model.matrix(~ wool * tension, warpbreaks))[1:4]
    [1] "(Intercept)" "woolB"       "tensionM"    "tensionH"
    """,
)


class ModelDesign(NamedTuple):
    """A design with R's labels. The intercept, if there is one, is the first of `columns.terms`."""

    columns: Design
    names: Character
    assign: Integer  # each column's term, counted from one; zero for the intercept
    contrasts: List | None
    row_names: Character

    def attrs(self) -> Attrs:
        shape = self.columns.rows, self.columns.width
        attrs = array_attrs(shape, (self.row_names, self.names))
        labels = {"assign": self.assign, "contrasts": self.contrasts}
        return attrs | without_nulls(labels)

    def as_matrix(self) -> Double:
        """What `model.matrix` gives."""
        checked_length(self.columns.rows * self.columns.width)
        return Double(self.columns.matrix().ravel("F"), self.attrs())


class _FactorShape(NamedTuple):
    levels: tuple[str, ...]
    contrast_names: tuple[str, ...]


class _Layout(NamedTuple):
    """What follows from the terms and the kinds of the variables alone."""

    terms: list[list[tuple[int, bool]]]  # each part's variable, and whether it gets all levels
    widths: list[int]
    names: Character
    assign: Integer


def _members(factors: Integer) -> list[dict[int, int]]:
    """For each term, the code of each of its variables."""
    variables, terms = dim_of(factors) or (0, 0)
    members: list[dict[int, int]] = [{} for _ in range(terms)]
    cells = factors.data.nonzero()[0]
    for cell, code in zip(cells.tolist(), factors.data[cells].tolist(), strict=True):
        members[cell // variables][cell % variables] = code
    return members


@functools.lru_cache(256)
def _is_in_a_term(factors: Integer) -> bool:
    """Of the first variable."""
    return bool(len(factors) and shaped(factors)[0].any())


def _suffixes(shape: Any, every_level: bool) -> Sequence[str]:
    if isinstance(shape, _FactorShape):
        return shape.levels if every_level else shape.contrast_names
    return shape or ("",)


@functools.lru_cache(256)
def _layout(factors: Integer, intercept: bool, response: bool, *shapes: Hashable) -> _Layout:
    """`shapes` has None for a plain variable, and the column names for a matrix."""
    terms: list[list[tuple[int, bool]]] = [[]] * intercept
    widths, names, assign = [1] * intercept, ["(Intercept)"] * intercept, [0] * intercept
    labels = as_strings(dimnames_of(factors)[0]) if len(factors) else []
    spanned = intercept  # without an intercept, the first factor stands in for it
    for number, codes in enumerate(_members(factors), 1):
        rows = list(codes)
        if len(rows) == 1 and shapes[rows[0]] is None and rows[0] >= response:  # a plain number
            terms.append([(rows[0], False)])
            widths.append(1)
            names.append(labels[rows[0]])
            assign.append(number)
            continue
        parts: list[tuple[int, bool]] = []
        columns = [""]
        for row in rows:
            every_level = codes[row] == 2 or not spanned
            spanned = spanned or (isinstance(shapes[row], _FactorShape) and row >= response)
            own = [f"{labels[row]}{suffix}" for suffix in _suffixes(shapes[row], every_level)]
            checked_width(len(names) + len(columns) * len(own))
            columns = [f"{old}:{new}" for new in own for old in columns] if parts else own
            parts.append((row, bool(every_level)))
        if response and rows == [0]:
            columns = []
        terms.append(parts)
        widths.append(len(columns))
        names += columns
        assign += [number] * len(columns)
    return _Layout(terms, widths, character(names), integer(assign))


def _column_names(x: Value) -> tuple[str, ...]:
    names = dimnames_of(x)[1]
    width = (dim_of(x) or ())[1]
    return tuple(map(str, range(1, width + 1)) if names is None else as_strings(names))


@functools.lru_cache(64)
def _treatment_coding(*levels: str) -> tuple[Array, _FactorShape]:
    return np.eye(len(levels), len(levels) - 1, -1), _FactorShape(levels, levels[1:])


def _coding(factor: Any) -> tuple[Array, _FactorShape, Value]:
    """A factor's contrast matrix and labels, and how a fit records that choice."""
    levels = levels_of(factor)
    if None in levels:
        levels = ["NA" if level is None else level for level in levels]
    if len(levels) < 2:
        set_contrasts(factor, None, None)
    chosen, env = attr(factor, "contrasts") or default_contrast(factor), current().innermost_env
    if unbox(chosen) == "contr.treatment" and len(levels) < 200:
        function = lookup_function(env, "contr.treatment")
        if getattr(function.code, "implementation", None) is contr_treatment:
            return *_treatment_coding(*levels), chosen
    checked_width(len(levels))
    coding = coerce(contrast_matrix(factor, env), Double)
    return shaped(coding), _FactorShape(tuple(levels), _column_names(coding)), chosen


def _variables(terms: Call, frame: List) -> tuple[Sequence[str], list[Any]]:
    names, present = variable_names(attr(terms, "variables")), names_of(frame) or []
    if tuple(present[: len(names)]) == names:
        return names, frame.data[: len(names)]
    if not set(names) <= set(present):
        raise RError("model frame and formula mismatch in model.matrix()")
    return names, [frame.data[present.index(name)] for name in names]


def _apply_contrasts(names: Sequence[str], variables: list[Any], chosen: Value) -> None:
    if not isinstance(chosen, List):
        warn("non-list contrasts argument ignored")
        return
    if names_of(chosen) is None:
        raise RError("invalid 'contrasts.arg' argument")
    for name, contrast in chosen.items():
        if name not in names:
            warn(f"variable '{name}' is absent, its contrast will be ignored")
            continue
        at = names.index(name)
        variable = variables[at]
        variable = invoke("factor", variable) if isinstance(variable, Character) else variable
        count = (dim_of(contrast) or ())[1] if is_matrix(contrast) else None
        variables[at] = set_contrasts(variable, count, contrast)


def _numbers(variable: Any) -> tuple[Array, tuple[str, ...] | None]:
    if not isinstance(variable, Double | Integer | Logical):
        raise RError(f"variables of type '{variable.type_name}' are invalid in model matrices")
    dim = dim_of(variable)
    if dim is None or len(dim) != 2 or dim[1] == 1:
        return as_doubles(variable), None
    return as_doubles(variable).reshape(dim, order="F"), _column_names(variable)


def design_of(frame: List, contrasts: Value = None, terms: Call | None = None) -> ModelDesign:
    """The design of a model frame, under its own terms or others that use its variables."""
    terms = terms or attr(frame, "terms")
    names, variables = _variables(terms, frame)
    if contrasts is not None:
        _apply_contrasts(names, variables, contrasts)
    response, factors = has_response(terms), attr(terms, "factors")
    parts: list[Part] = []
    shapes: list[Hashable] = []
    recorded: dict[str, Value] = {}
    for at, variable in enumerate(variables):
        shape: Hashable = None
        if type(variable) is Double and variable.attrs is None:
            part: Part = variable.data
        elif at < response and not _is_in_a_term(factors):
            part = _UNUSED
        else:
            variable = box(variable)
            if isinstance(variable, Character):
                variable = invoke("factor", variable)
            elif isinstance(variable, Logical) and not is_matrix(variable):
                variable = logical_as_factor(variable)
            if is_factor(variable):
                coding, shape, recorded[names[at]] = _coding(variable)
                part = Coded(variable.data, coding, NA_REAL)
            else:
                part, shape = _numbers(variable)
        parts.append(part)
        shapes.append(shape)
    layout = _layout(factors, has_intercept(terms), response, *shapes)
    if 0 in layout.widths:
        warn("the response appeared on the right-hand side and was dropped")
        number = layout.widths.index(0) + 1 - has_intercept(terms)
        warn(f"problem with term {number} in model.matrix: no columns are assigned")
    products = [
        [_with_every_level(parts[row]) if every else parts[row] for row, every in term]
        for term in layout.terms
    ]
    columns = Design(row_count(frame), products, layout.widths)
    chosen = record(recorded) if recorded else None
    return ModelDesign(columns, layout.names, layout.assign, chosen, row_labels(frame))


def _with_every_level(part: Part) -> Part:
    return part._replace(coding=np.eye(len(part.coding))) if isinstance(part, Coded) else part


def design_of_fit(fit: List, frame: List | None = None) -> ModelDesign:
    """The design that a fit was made from, or that of another of its frames."""
    frame = frame or invoke("model.frame", fit)
    return design_of(frame, fit.get("contrasts"))


def design_for_prediction(
    fit: List, newdata: Value, na_action: Value = "na.pass"
) -> tuple[List, ModelDesign]:
    """The model frame and the design of new data, coded as the fit's own were."""
    frame = frame_for_prediction(fit, newdata, na_action)
    return frame, design_of_fit(fit, frame)


@builtin(
    """model.matrix.default(object, data = environment(object), contrasts.arg = NULL,
    xlev = NULL, ...)"""
)
def model_matrix_default(
    context: Context,
    model: Value,
    data: Value = None,
    contrasts: Value = None,
    levels: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Build the design matrix of a formula, with a column for each coefficient."""
    formula = invoke("terms", model) if isinstance(model, List) else to_formula(model, context.env)
    if data is None and isinstance(model, List) and model.get("call") is not None:
        data = invoke("model.frame", model, xlev=levels)
    if isinstance(data, List) and attr(data, "terms") is not None:
        return design_of(data, contrasts, terms_of(formula, data)).as_matrix()
    return design_of(make_frame(formula, data, levels=levels), contrasts).as_matrix()


@builtin("model.matrix.lm(object, ..., data = NULL)")
def model_matrix_lm(fit: List, dots: LazyDots, data: Value) -> Value:
    """Get the design matrix of a fit."""
    if fit.get("x") is not None:
        return fit.get("x")
    frame = model_frame_lm(fit, dots, data)
    return design_of(frame, fit.get("contrasts"), fit.get("terms")).as_matrix()
