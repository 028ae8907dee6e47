"""Models in all products of the predictors up to a degree."""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    invoke,
    labelled,
)
from rlite.library.base.language.formulas import formula_in
from rlite.numerics.least_squares import least_squares, predictions
from rlite.numerics.polynomial_terms import Term, TooManyTerms, condensed, design_for, expansion
from rlite.toolkit.progress import Progress, tracked
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    as_strings,
    box,
    character,
    data_frame,
    deferred,
    double,
    integer,
    is_character,
    is_factor,
    is_matrix,
    length,
    levels_of,
    make_call,
    make_list,
    matrix,
    names_of,
    record,
    row_count,
)

_OPERATIONS_PER_SECOND = 4e10  # a guess, for the progress bar alone
_LM_ELEMENTS = (
    "coefficients", "residuals", "effects", "rank", "fitted.values", "assign", "qr", "df.residual",
    "xlevels", "call", "terms", "model",
)  # fmt: skip


def _as_frame(data: Value) -> List:
    return invoke("as.data.frame", data)


def _levels(predictors: list[tuple[str, Any]]) -> List:
    categories = ((name, x) for name, x in predictors if is_factor(x) or is_character(x))
    return record({name: character(levels_of(invoke("factor", x))) for name, x in categories})


def _numbers(predictors: list[tuple[str, Any]], levels: List) -> tuple[Array, list[str]]:
    """A factor becomes a 0/1 column for each level after the first."""
    columns: dict[str, Array] = {}
    for name, x in predictors:
        if levels.get(name) is None:
            if is_factor(x) or is_character(x):
                raise RError(f"'{name}' was numeric when the model was fitted")
            columns[name] = as_doubles(x)
            continue
        known, texts = as_strings(levels.get(name)), np.array(as_strings(x), object)
        if new := set(texts) - {*known, None}:
            raise RError(f"factor {name} has new levels {', '.join(sorted(new))}")
        missing = np.where(box(x).is_na(), NA_REAL, 0.0)
        columns |= {f"{name}.{level}": (texts == level) + missing for level in known[1:]}
    if not columns:
        raise RError("there must be at least one predictor, and the response in the last column")
    return np.array(list(columns.values())).T, list(columns)


def _terms(x: Array, degree: int, mixed_degree: int) -> list[Term]:
    if degree < 1:
        raise RError("deg must be at least 1")
    if not np.isfinite(x).all():
        raise RError("the predictors have missing or infinite values; na.omit() drops such rows")
    if degree * math.log10(np.abs(x).max(initial=1)) > 150:
        raise RError(f"the predictors are too large to raise to the power {degree}; scale them")
    import psutil

    # A fit holds the columns once, and a few square matrices of their number.
    cells = psutil.virtual_memory().total / 8
    most = int((math.sqrt(len(x) ** 2 + 16 * cells) - len(x)) / 8)
    try:
        return expansion(x, degree, mixed_degree, most)
    except TooManyTerms:
        raise RError(
            f"degree {degree} gives more than {most} terms, too many for this computer's memory; "
            "lower deg or maxInteractDeg"
        ) from None


def _label(term: Term, names: list[str]) -> str:
    powers = ((names[j], len(list(run))) for j, run in itertools.groupby(term))
    return ":".join(name if power == 1 else f"{name}^{power}" for name, power in powers)


def _columns(x: Array, terms: list[Term], names: list[str]) -> list[tuple[str, Any]]:
    """Each is worked out only if it is read."""

    def column(term: Term) -> Array:
        return design_for(x, [term]).matrix()[:, 1].copy()

    return [
        (_label(term, names), deferred(Double, len(x), functools.partial(column, term)))
        for term in terms
    ]


@builtin("getPoly(xdata, deg, maxInteractDeg = deg)")
def expand(data: Value, degree: int, mixed_degree: int) -> Value:
    """All products of the columns up to degree `deg`, as the data frame `xdata` of a list.

    No 0/1 column is raised to a power, and columns that are all zero are left out. `endCols` says
    where each degree ends.
    """
    predictors = _as_frame(data).items()
    x, names = _numbers(predictors, _levels(predictors))
    terms = _terms(x, degree, mixed_degree)
    ends = np.searchsorted(list(map(len, terms)), np.arange(1, degree + 1), "right")
    return record(
        {"xdata": data_frame(_columns(x, terms, names), len(x)), "endCols": ends}, "polyMatrix"
    )


def _fit_by_formula(name: str, data: List, **options: Value) -> Any:
    formula = formula_in(
        make_call("~", Symbol((names_of(data) or [])[-1]), Symbol(".")), current().global_env
    )
    return invoke(name, formula=formula, data=labelled(data, "poly.xy"), **options)


def _linear(x: Array, y: Array, terms: list[Term]) -> Array:
    if not np.isfinite(y).all():
        raise RError("the response has missing or infinite values; na.omit() drops such rows")
    with Progress("polyFit", 1) as bar:
        design, right = condensed(x, y, terms)
        seconds = 2 * design.rows * design.width**2 / _OPERATIONS_PER_SECOND
        return bar.wait_for(lambda: least_squares(design, right).coefficients, 1, seconds)


def _contests(count: int, method: str) -> list[tuple[int, int | None]]:
    """For each logistic fit, its class and the one that it is set against (None for all others)."""
    if count == 2 or method == "all":
        return [(b, a) for a, b in itertools.combinations(range(count), 2)]
    return [(a, None) for a in range(count)]


def _logistic(
    columns: list[tuple[str, Any]], name: str, codes: Array, contest: tuple[int, int | None]
) -> List:
    own, other = contest
    data = data_frame([*columns, (name, (codes == own).astype(float))])
    if other is not None and not (rows := np.isin(codes, [own, other])).all():
        data = invoke("[", data, rows, MISSING)
    return _fit_by_formula("glm", data, family="binomial")


@builtin(
    """polyFit(xy, deg, maxInteractDeg = deg, use = c("lm", "glm"), pcaMethod = NULL,
    glmMethod = c("one", "all"))"""
)
def fit(
    context: Context,
    data: Value,
    degree: int,
    mixed_degree: int,
    use: Choice,
    _pca: Unsupported,
    method: Choice,
) -> Value:
    """Fit the last column of `xy` to all products of the others up to degree `deg`.

    `use = "glm"` classifies. With three or more classes, `glmMethod = "one"` sets each against all
    the others, and "all" lets each pair vote. `$poly.xy` holds the terms and the response, and
    `$fit` the `lm` or `glm` fits.
    """
    *predictors, (response, y) = _as_frame(data).items()
    levels = _levels(predictors)
    x, names = _numbers(predictors, levels)
    terms = _terms(x, degree, mixed_degree)
    columns = _columns(x, terms, names)
    expanded, classes = data_frame([*columns, (response, y)]), None
    if use == "lm":
        if is_factor(y) or is_character(y):
            raise RError('the response is not numeric; use = "glm" classifies')
        coefficients = _linear(x, as_doubles(y), terms)
        attrs = {"names": character(_LM_ELEMENTS), "class": box("lm")}
        fits: Value = deferred(
            List, len(_LM_ELEMENTS), lambda: _fit_by_formula("lm", expanded).data, attrs
        )
    else:
        codes = as_integers(invoke("factor", y)) - 1
        if box(y).is_na().any() or codes.max() < 1:
            raise RError("the response must have two or more classes, and no missing values")
        classes = invoke("[", y, np.unique(codes, return_index=True)[1] + 1)
        models = [
            _logistic(columns, response, codes, contest)
            for contest in tracked(_contests(codes.max() + 1, method), "polyFit")
        ]
        coefficients = np.column_stack([as_doubles(model.get("coefficients")) for model in models])
        fits = models[0] if len(models) == 1 else make_list(models)
    labels = ["(Intercept)", *(label for label, _ in columns)]
    coefficients = np.where(np.isnan(coefficients), NA_REAL, coefficients)
    fields = {
        "coefficients": double(coefficients, names=labels)
        if coefficients.shape[1] == 1
        else matrix(coefficients, labels),
        "fit": fits,
        "poly.xy": expanded,
        "xy": data,
        "degree": degree,
        "maxInteractDeg": mixed_degree,
        "use": use,
        "glmMethod": method,
        "classes": classes,
        "predictors": character([name for name, _ in predictors]),
        "xlevels": levels,
        "products": make_list(integer(term) for term in terms),
        "call": context.matched_call(),
    }
    return record(fields, "polyFit")


def _new_predictors(model: List, data: Value) -> list[tuple[str, Any]]:
    names = as_strings(model.get("predictors"))
    if not isinstance(data, List) and not is_matrix(data):
        data = matrix(as_doubles(data).reshape(-1, len(names)))
    frame = _as_frame(data)
    if set(names) <= set(names_of(frame) or ()):
        return [(name, frame.get(name)) for name in names]
    if len(frame) != len(names):
        raise RError(f"newdata must have the columns {', '.join(names)}")
    return list(zip(names, frame.data, strict=True))


@builtin("predict.polyFit(object, newdata = object$xy, ...)")
def predict(model: List, data: Value, _dots: Ignored) -> Value:
    """Predict numbers, or with `use = "glm"` classes, for the rows of `newdata`."""
    x, _ = _numbers(_new_predictors(model, data), model.get("xlevels"))
    terms = [tuple(as_integers(term).tolist()) for term in model.get("products").data]
    coefficients = (
        np.nan_to_num(as_doubles(model.get("coefficients"))).reshape(-1, len(terms) + 1).T
    )
    eta, classes = predictions(design_for(x, terms), coefficients), model.get("classes")
    if classes is None:
        return double(eta)
    votes = np.zeros((len(x), length(classes)))
    for (own, other), score in zip(
        _contests(length(classes), as_string(model.get("glmMethod"))), eta.T, strict=True
    ):
        if other is None:
            votes[:, own] = score
        else:
            votes[:, own] += score > 0
            votes[:, other] += score <= 0
    return invoke("[", classes, np.where(np.isnan(eta).any(1), NA_INT, votes.argmax(1) + 1))


@builtin("print.polyFit(x, ...)")
def print_fit(model: List, _dots: Ignored) -> Invisible:
    """Describe the model."""
    data, classes = model.get("poly.xy"), model.get("classes")
    kind = "regression" if classes is None else f"classifier of {length(classes)} classes"
    aliased = np.isnan(as_doubles(model.get("coefficients"))[: len(data)]).sum()
    current().write(
        f"Polynomial {kind}, of degree {as_int(model.get('degree'))}, for {(names_of(data) or [])[-1]}\n"
        f"{len(data) - 1} terms ({aliased} aliased) in {length(model.get('predictors'))} predictors, "
        f"fitted to {row_count(data)} rows\n"
    )
    return Invisible(model)
