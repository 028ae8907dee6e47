"""Analysis of variance for designed experiments: `aov`, with error strata, and its summaries."""

from __future__ import annotations

import functools
import itertools
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.base.language.formulas import formula_in
from rlite.library.base.matrices.qr import qr_object
from rlite.library.stats.models.anova import f_tests, sequential_effects
from rlite.library.stats.models.decomposition import solution_of
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.formulas import (
    environment_of,
    factor_codes,
    has_intercept,
    keeping_terms,
    term_labels,
    terms_of,
    to_formula,
)
from rlite.library.stats.models.frames import (
    make_frame,
    model_offset,
    model_response,
    predictor_levels,
    variable_names,
)
from rlite.library.stats.models.generics import coef_default, omission_note
from rlite.library.stats.models.linear import fit_frame, linear_classes, linear_fit
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.variables import has_factor_response
from rlite.numerics.design import Design
from rlite.numerics.householder import decompose
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.shapes import column_labels, columns_of
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    coerce,
    dimnames_of,
    double,
    inherits,
    integer,
    is_matrix,
    length,
    make_call,
    make_list,
    matrix,
    names_of,
    record,
    row_count,
    shaped,
    unsupported,
    warn,
)

_NEGLIGIBLE = 1e-5  # a column with a smaller sum of squares is taken to be absent from a stratum
_FRAME_ARGUMENTS = ("subset", "weights", "offset", "na.action", "singular.ok")


def _frame(formula: Call, data: Value, dots: LazyDots) -> List:
    if unknown := [name for name in dots.names if name not in _FRAME_ARGUMENTS]:
        warn(f"extra argument \u2018{unknown[0] or ''}\u2019 will be disregarded")
    exprs = dict(zip(dots.names, dots.exprs, strict=True))
    return make_frame(
        formula,
        data,
        subset=exprs.get("subset"),
        na_action=dots.get("na.action", MISSING),
        extras={name: exprs.get(name) for name in ("weights", "offset")},
        drop_unused=True,
    )


def _aov_classes(fields: dict[str, Any]) -> list[str]:
    classes = linear_classes(fields)
    return ["maov"] * ("mlm" in classes) + ["aov", *classes]


def _stratum(design: ModelDesign, x: Array, y: Value, terms: Call) -> List:
    used = np.flatnonzero((x**2).sum(axis=0) > _NEGLIGIBLE)
    labels = design.names.take(used), design.assign.take(used)
    fields = linear_fit(ModelDesign(Design(len(x), [(x[:, used],)]), *labels, None, None), y)  # type: ignore[arg-type]
    return record({**without_nulls(fields), "terms": terms}, _aov_classes(fields))


def _with_strata(call: Call, terms: Call, data: Value, contrasts: Value, dots: LazyDots) -> Value:
    """Rotate the data so that each error stratum gets rows of its own, and fit each by itself."""
    (row,) = as_integers(attr(terms, "specials").data[0]) - 1
    env, error = environment_of(terms), attr(terms, "variables").args[row].args[0]
    fixed = keeping_terms(terms, np.flatnonzero(factor_codes(terms)[row] == 0).tolist())
    strata = terms_of(make_call("~", error if has_intercept(terms) else make_call("-", error, 1.0)))
    response, *predictors = attr(fixed, "variables").args
    everything = joined([*predictors, *attr(strata, "variables").args])
    frame = _frame(formula_in(make_call("~", response, everything), env), data, dots)
    if frame.get("(weights)") is not None:
        raise RError("weights are not supported in a multistratum aov() fit")
    in_strata = variable_names(attr(strata, "variables"))
    levelled = list(names_of(predictor_levels(attr(frame, "terms"), frame)) or ())
    helmert = record({name: "contr.helmert" for name in in_strata if name in levelled})
    errors, design = design_of(frame, helmert, strata), design_of(frame, contrasts, fixed)
    rotation = decompose(errors.columns.matrix(), 1e-7)
    if rotation.rank < errors.columns.width:
        warn("Error() model is singular")
    y, offset = box(model_response(frame, "numeric")), model_offset(frame)
    observed = shaped(y) if offset is None else (shaped(y).T - as_doubles(offset)).T
    rotated_x, rotated_y = rotation.rotate(design.columns.matrix()), rotation.rotate(observed)
    names = ["(Intercept)", *term_labels(strata), "Within"]
    homes = np.full(len(observed), len(names) - 1)
    homes[: rotation.rank] = errors.assign.data[rotation.pivot[: rotation.rank]]
    fits = {}
    for number in np.unique(homes).tolist():
        rows = np.flatnonzero(homes == number)
        labels = [str(at + 1) for at in rows]
        part = (
            matrix(rotated_y[rows], labels, dimnames_of(y)[1])
            if is_matrix(y)
            else double(rotated_y[rows], names=labels)
        )
        fits[names[number]] = _stratum(design, rotated_x[rows], part, fixed)
    attrs = {
        "class": character(["aovlist", "listof"]),
        "error.qr": qr_object(errors.as_matrix(), rotation),
        "call": call,
        "terms": terms,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(fixed, frame),
        "model": frame,
    }
    return make_list(fits.values(), without_nulls(attrs), names=list(fits))


@builtin("aov(formula, data = NULL, projections = FALSE, qr = TRUE, contrasts = NULL, ...)")
def aov(
    context: Context,
    formula: Value,
    data: Value,
    _projections: Unsupported,
    _keep_qr: Unsupported,
    contrasts: Value,
    dots: LazyDots,
) -> Value:
    """Fit an analysis of variance. An `Error(subject/treatment)` term splits it into strata.

    > summary(aov(weight ~ group, PlantGrowth))[[1]]$Df
    [1]  2 27
    """
    return analysis_of_variance(context, formula, data, contrasts, dots)


def analysis_of_variance(
    context: Context, formula: Value, data: Value, contrasts: Value, dots: LazyDots
) -> Any:
    model = (
        invoke("formula", formula)
        if isinstance(formula, List)
        else to_formula(formula, context.env)
    )
    if isinstance(formula, List) and data is None and formula.get("model") is not None:
        frame = formula.get("model")
    else:
        terms = terms_of(formula_in(model, environment_of(model)), data, ["Error"])
        count = length(attr(terms, "specials").data[0])
        if count > 1:
            raise RError(f"there are {count} Error terms: only 1 is allowed")
        if count:
            return _with_strata(context.matched_call(), terms, data, contrasts, dots)
        frame = _frame(model, data, dots)
    singular_ok = as_flag(dots.get("singular.ok", True))
    fields = fit_frame(frame, context.matched_call(), contrasts, singular_ok)[0]
    return record(fields, _aov_classes(fields))


@builtin("coef.aov(object, complete = FALSE, ...)")
def coef_aov(fit: Value, complete: bool, _dots: Ignored) -> Value:
    """Get the coefficients of an analysis of variance, by default without the aliased ones."""
    return coef_default(fit, complete)


@builtin("vcov.aov(object, complete = FALSE, ...)")
def vcov_aov(fit: List, complete: bool, _dots: Ignored) -> Value:
    """Get the coefficients' covariance matrix, by default without the aliased ones."""
    return invoke("vcov.mlm" if inherits(fit, "mlm") else "vcov.lm", fit, complete=complete)


@builtin("coef.listof(object, ...)")
def coef_list(fits: List, _dots: Ignored) -> Value:
    """Get the coefficients of each stratum."""
    return record({name: invoke("coef", fit) for name, fit in fits.items()}, "listof")


def _by_term(fit: List, *, intercept: bool) -> dict[str, Array]:
    labels = ["(Intercept)", *term_labels(fit.get("terms"))]
    effects = sequential_effects(fit)
    return {labels[number]: each for number, each in effects.items() if number or intercept}


def residual_matrix(fit: List) -> Array:
    """The weighted residuals, a column for each response."""
    residuals, weights = fit.get("residuals"), numbers(fit, "weights")
    cells = columns_of(residuals)
    return cells if weights is None else cells * np.sqrt(weights)[:, None]


def response_names(fit: List) -> list[str]:
    """Empty where a column of a matrix response has no name."""
    residuals = fit.get("residuals")
    names = column_labels(residuals)
    return as_strings(names) if names else [""] * (length(residuals) // (row_count(residuals) or 1))


def _print_balance(fit: List, tolerance: float) -> None:
    solution = solution_of(fit)
    if missing := len(solution.pivot) - solution.rank:
        write(f"{missing} out of {len(solution.pivot)} effects not estimable\n")
    triangle = np.abs(solution.triangle[:, : solution.rank])
    balanced = np.triu(triangle, 1).sum() <= tolerance * np.trace(triangle)
    write(f"Estimated effects {'are balanced' if balanced else 'may be unbalanced'}\n")


@builtin("print.aov(x, intercept = FALSE, tol = sqrt(.Machine$double.eps), ...)")
def print_aov(fit: List, intercept: bool, tolerance: float, _dots: Ignored) -> Invisible:
    """Print the sums of squares and degrees of freedom of an analysis of variance."""
    if fit.get("call") is not None:
        write(f"Call:\n   {call_text(fit.get('call'))}\n")
    effects, df = _by_term(fit, intercept=intercept), residual_df(fit)
    squares = {name: (each**2).sum(axis=0) for name, each in effects.items()}
    counts = [len(each) for each in effects.values()]
    rss = (residual_matrix(fit) ** 2).sum(axis=0)
    if df:
        squares["Residuals"] = rss
        counts.append(df)
    write("\nTerms:\n")
    if squares:
        sums = invoke("format", invoke("zapsmall", np.array(list(squares.values())).T))
        if not effects:
            sums = matrix(np.array([[formatted(each)] for each in rss], object))
        cells = np.vstack([shaped(sums), as_strings(invoke("format", integer(counts)))])
        names = [name or f"resp {at}" for at, name in enumerate(response_names(fit), 1)]
        rows = [*(names if len(names) > 1 else ["Sum of Squares"]), "Deg. of Freedom"]
        print_value(matrix(cells, rows, list(squares)), quote=False, right=True)
    else:
        write("<empty>\n")
    write("\n")
    if df:
        errors = " ".join(formatted(each) for each in np.sqrt(rss / df))
        write(f"Residual standard error{'s' * (len(rss) > 1)}: {errors}\n")
    if effects:
        _print_balance(fit, tolerance)
    if note := omission_note(fit.get("na.action")):
        write(f"{note}\n")
    return Invisible(fit)


@builtin("print.aovlist(x, ...)")
def print_aov_list(fits: List, dots: LazyDots) -> Invisible:
    """Print each stratum of an analysis of variance."""
    write(f"\nCall:\n{call_text(attr(fits, 'call'))}\n")
    strata = fits.items()
    if strata[0][0] == "(Intercept)":
        means = invoke("[", invoke("as.matrix", strata.pop(0)[1].get("coefficients")), 1, True)
        if length(means) > 1:
            write("\nGrand Means:\n")
            print_value(means)
        else:
            write(f"\nGrand Mean: {formatted(means)}\n")
    for number, (name, fit) in enumerate(strata, 1):
        write(f"\nStratum {number}: {name}\n")
        print_value(fit, dots)
    return Invisible(fits)


def _splits(fit: List, split: List, expand: bool) -> dict[str, dict[str, Array]]:
    """For each term that is to be split, the positions of each part among its effects."""
    terms = fit.get("terms")
    labels, codes = term_labels(terms), factor_codes(terms)
    if unknown := [name for name, _ in split.items() if name not in labels]:
        raise RError(f"unknown name \u2018{unknown[0]}\u2019 in the 'split' list")
    parts = {
        term: {
            name or f"C{at}": as_integers(x) - 1
            for at, (name, x) in enumerate(coerce(given, List).items(), 1)
        }
        for term, given in split.items()
    }
    sizes = {name: len(each) for name, each in _by_term(fit, intercept=False).items()}
    variables = variable_names(attr(terms, "variables"))
    for label, column in zip(labels, codes.T, strict=True):
        members = [variables[row] for row in np.flatnonzero(column)]
        if not expand or label in parts or not parts.keys() & members:
            continue
        if label not in sizes:
            continue
        if len(elsewhere := set(members) - sizes.keys()) > 1:
            unsupported("splitting an interaction with several margins in other strata")
        for name in elsewhere:
            sizes[name] = sizes[label] // int(np.prod([sizes.get(each, 1) for each in members]))
        cells = np.arange(np.prod([sizes[name] for name in members]))
        cells = cells.reshape([sizes[name] for name in members], order="F")
        choices = [parts.get(name, {"": np.arange(sizes[name])}).items() for name in members[::-1]]
        parts[label] = {
            ".".join(name for name, _ in chosen[::-1] if name): cells[
                np.ix_(*(at for _, at in chosen[::-1]))
            ].ravel()
            for chosen in itertools.product(*choices)
        }
    return parts


@functools.lru_cache(64)
def _padded(*names: str) -> list[str]:
    return as_strings(invoke("format", character(names)))


def _variance_table(
    fit: List, response: int, parts: dict[str, dict[str, Array]], intercept: bool, keep_empty: bool
) -> Value:
    rows: list[tuple[str, Array]] = []
    for label, effects in _by_term(fit, intercept=True).items():
        rows.append((label, effects[:, response]))
        for name, at in parts.get(label, {}).items():
            chosen = effects[at[at < len(effects)], response]
            rows += [(f"  {label}: {name}", chosen)] * bool(keep_empty or len(chosen))
    names, df = [name for name, _ in rows], [float(len(each)) for _, each in rows]
    squares = [each.dot(each) for _, each in rows]
    if residual_df(fit):
        names, df = [*names, "Residuals"], [*df, residual_df(fit)]
        squares.append((left := residual_matrix(fit)[:, response]).dot(left))
    table = f_tests(np.array(df), np.array(squares))
    shown = list(table)[: 5 if residual_df(fit) else 3]
    first = int(names[:1] == ["(Intercept)"] and not intercept)
    padded_names = _padded(*names)
    return anova_table({name: table[name][first:] for name in shown}, padded_names[first:], None)


@builtin(
    "summary.aov(object, intercept = FALSE, split, expand.split = TRUE, keep.zero.df = TRUE, ...)"
)
def summary_aov(
    fit: List,
    intercept: bool = False,
    split: List | None = None,
    expand: bool = True,
    keep_empty: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Make the table of an analysis of variance. `split` divides terms into their contrasts."""
    if has_factor_response(fit):
        raise RError("the response is a factor, so it has no sums of squares")
    parts, names = _splits(fit, split, expand) if split else {}, response_names(fit)
    tables = [_variance_table(fit, at, parts, intercept, keep_empty) for at in range(len(names))]
    attrs = {"class": character(["summary.aov", "listof"]), "na.action": fit.get("na.action")}
    labels = [f" Response {name or at}" for at, name in enumerate(names, 1)]
    return make_list(tables, without_nulls(attrs), names=labels if len(names) > 1 else None)


@builtin(
    """print.summary.aov(x, digits = max(3L, getOption("digits") - 3L), symbolic.cor = FALSE,
    signif.stars = getOption("show.signif.stars"), ...)"""
)
def print_summary_aov(
    context: Context, x: List, digits: int, _symbolic: Ignored, stars: Value, _dots: Ignored
) -> Invisible:
    """Print the table of an analysis of variance."""
    if len(x) > 1:
        context.next_method()
    elif len(x):
        print_value(x.data[0], digits=digits, signif_stars=stars)
    if note := omission_note(attr(x, "na.action")):
        write(f"{note}\n")
    return Invisible(x)


@builtin("summary.aovlist(object, ...)")
def summary_aov_list(fits: List, dots: LazyDots) -> Value:
    """Make the table of each stratum of an analysis of variance."""
    strata = [(name, fit) for name, fit in fits.items() if name != "(Intercept)"]
    tables = {f"Error: {name}": invoke("summary", fit, dots) for name, fit in strata}
    return record(tables, "summary.aovlist")


@builtin("print.summary.aovlist(x, ...)")
def print_summary_aov_list(x: List, dots: LazyDots) -> Invisible:
    """Print the table of each stratum."""
    for name, table in x.items():
        write(f"\n{name}\n")
        print_value(table, dots)
    return Invisible(x)


@builtin("model.frame.aovlist(formula, ...)")
def model_frame_aov_list(fits: List, _dots: Ignored) -> Value:
    """Get the model frame of an analysis with strata."""
    return attr(fits, "model")
