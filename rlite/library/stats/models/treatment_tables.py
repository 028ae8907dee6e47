"""Tables of treatment effects and means from an analysis of variance, and Tukey's comparisons."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    alias,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.base.matrices.qr import reflections_of
from rlite.library.stats.models.decomposition import assignments, reflections_of_fit
from rlite.library.stats.models.formulas import factor_codes, term_labels, terms_of, to_formula
from rlite.library.stats.models.frames import make_frame, variable_names
from rlite.library.stats.models.linear_methods import residual_df, residual_squares
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, numbered, write
from rlite.values import (
    MISSING,
    Array,
    Character,
    Double,
    List,
    Logical,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    coerce,
    dimnames_of,
    double,
    extract,
    inherits,
    integer,
    is_factor,
    is_matrix,
    length,
    make_list,
    match_choice,
    matrix,
    names_attr,
    names_of,
    record,
    row_labels,
    shaped,
    warn,
    with_attr,
    with_class,
)

generic("model.tables(x, ...)", "Tabulate the effects or the means of an analysis of variance.")
generic("proj(object, ...)", "Split a fit's response into the share of each term.")
generic(
    "TukeyHSD(x, which, ordered = FALSE, conf.level = 0.95, ...)",
    """Compare all pairs of a factor's levels, with intervals that hold for all at once.

    > rownames(TukeyHSD(aov(weight ~ group, PlantGrowth))$group)
    [1] "trt1-ctrl" "trt2-ctrl" "trt2-trt1"
    """,
)


def _projections(fit: List) -> dict[str, Array]:
    """The columns of Q times their effects, by term."""
    if not as_int(fit.get("rank")):
        return {}
    reflections, effects = reflections_of_fit(fit), numbers(fit, "effects")
    columns = reflections.rotate_back(
        np.eye(len(effects), reflections.rank) * effects[: reflections.rank]
    )
    owners = assignments(fit).data[reflections.pivot[: reflections.rank]]
    labels = ["(Intercept)", *term_labels(fit.get("terms"))]
    return {
        labels[number]: columns[:, owners == number] for number in dict.fromkeys(owners.tolist())
    }


@builtin("proj.lm(object, onedf = FALSE, unweighted.scale = FALSE, ...)")
def proj_lm(fit: List, single: bool, unweighted: bool, _dots: Ignored) -> Value:
    """Project the response on each term, or with `onedf` on each column, and on the residuals."""
    parts = _projections(fit)
    if single:
        names = as_strings(names_attr(fit.get("effects")))
        parts = dict(zip(names, np.hstack(list(parts.values())).T[:, :, None], strict=False))
    counts = {name: float(part.shape[1]) for name, part in parts.items()}
    weights = numbers(fit, "weights")
    roots = 1.0 if weights is None else np.sqrt(weights)[:, None]
    if residual_df(fit):
        parts["Residuals"] = numbers(fit, "residuals")[:, None] * roots
        counts["Residuals"] = residual_df(fit)
    cells = np.array([part.sum(axis=1) for part in parts.values()]).T / (roots if unweighted else 1)
    table = matrix(cells, names_attr(fit.get("residuals")), list(parts))
    return with_attr(table, "df", double(list(counts.values()), names=list(counts)))


@builtin("proj.aovlist(object, onedf = FALSE, ...)")
def proj_strata(fit: List, single: bool, _dots: Unsupported) -> Value:
    """Project the response on each term and on the residuals, stratum by stratum."""
    rotation, tables = reflections_of(attr(fit, "error.qr")), {}
    for name, stratum in fit.items():
        part: Any = invoke("proj", stratum, onedf=single)
        rows, labels = dimnames_of(part)
        cells = np.zeros((rotation.columns.shape[1], length(labels)))
        cells[as_integers(rows) - 1] = shaped(part)
        table = matrix(rotation.rotate_back(cells), row_labels(attr(fit, "model")), labels)
        tables[name] = with_attr(table, "df", attr(part, "df"))
    return record(tables, "listof")


def term_members(terms: Value) -> dict[str, list[str]]:
    variables = variable_names(attr(terms, "variables"))
    columns = zip(term_labels(terms), factor_codes(terms).T, strict=True)
    return {label: [variables[row] for row in np.flatnonzero(codes)] for label, codes in columns}


def _is_categorical(variable: Value) -> bool:
    return is_factor(variable) or isinstance(variable, Character | Logical)


def _classifiers(frame: List, names: Sequence[str]) -> List:
    return record({name: frame.get(name) for name in names})


def _replications(frame: List, members: dict[str, list[str]]) -> Any:
    """A count for each term if the design is balanced, and otherwise a list with tables."""
    counts: dict[str, Value] = {}
    for label, names in members.items():
        if others := [name for name in names if not _is_categorical(frame.get(name))]:
            warn(f"non-factors ignored: {', '.join(others)}")
            continue
        table = invoke("table", _classifiers(frame, names))
        cells = box(table).data
        counts[label] = int(cells[0]) if (cells == cells[0]).all() else with_class(table)
    if all(type(count) is int for count in counts.values()):
        return integer(list(counts.values()), names=list(counts))
    return record(counts)


@builtin("replications(formula, data = NULL, na.action)")
def replications(
    context: Context, formula: Value, data: Value, na_action: Value = MISSING
) -> Value:
    """Count the observations in each cell of each term. A list results if they are unequal."""
    if data is None and isinstance(formula, List):
        formula, data = invoke("as.formula", "~ ."), formula
    terms = terms_of(to_formula(formula, context.env), data)
    return _replications(make_frame(terms, data, na_action=na_action), term_members(terms))


class _Share(NamedTuple):
    """A term's part of each observation, and the error variance of the stratum it comes from."""

    values: Array
    variance: float
    efficiency: float = 1.0


def _variance(fit: List) -> float:
    return residual_squares(fit) / residual_df(fit) if residual_df(fit) else np.nan


def _shares(fit: List) -> dict[str, _Share]:
    if not inherits(fit, "aovlist"):
        weights = numbers(fit, "weights")
        scale = 1.0 if weights is None else np.sqrt(weights)
        parts = _projections(fit).items()
        return {label: _Share(part.sum(axis=1) / scale, _variance(fit)) for label, part in parts}
    rotation = reflections_of(attr(fit, "error.qr"))
    candidates: dict[str, list[tuple[float, Array, float]]] = {}
    for stratum in fit.data:
        rows, start = np.array(names_of(stratum.get("residuals")), int) - 1, 0
        for label, part in _projections(stratum).items():
            spread = np.zeros(rotation.columns.shape[1])
            spread[rows] = part.sum(axis=1)
            information = reflections_of_fit(stratum).columns[start, start] ** 2
            found = information, rotation.rotate_back(spread), _variance(stratum)
            candidates.setdefault(label, []).append(found)
            start += part.shape[1]
    shares = {}
    for label in ("(Intercept)", *term_labels(fit.data[0].get("terms"))):
        if label in candidates:
            information, values, variance = max(candidates[label][::-1], key=lambda each: each[0])
            efficiency = information / sum(each[0] for each in candidates[label])
            shares[label] = _Share(values / efficiency, variance, efficiency)
    return shares


def _cell_means(values: Array, frame: List, names: Sequence[str]) -> Value:
    return with_class(invoke("tapply", values, _classifiers(frame, names), "mean"), "mtable")


def _standard_errors(shares: dict[str, _Share], counts: Any, kind: str) -> Value:
    if isinstance(counts, List):
        current().message("Design is unbalanced - use se.contrast() for se's")
        return None
    errors = []
    for label, count in zip(names_of(counts) or (), counts.data.tolist(), strict=True):
        error = np.sqrt(shares[label].variance / (count * shares[label].efficiency))
        labels = [str(count)]
        errors.append(
            matrix(np.array([[error * np.sqrt(2)]]), labels, labels)
            if kind == "means"
            else float(error)
        )
    return make_list(errors, {"type": kind, "class": "mtable"}, names=names_attr(counts))


@builtin('model.tables.aov(x, type = "effects", se = FALSE, cterms, ...)')
def model_tables(
    fit: List,
    kind: Value = "effects",
    with_errors: bool = False,
    chosen: Value = None,
    _dots: Ignored = None,
) -> List:
    """Tabulate each term's effects, or with `type = "means"` its cell means."""
    if inherits(fit, "maov"):
        raise RError("'model.tables' is not implemented for multiple responses")
    kind, stratified = match_choice(kind, ("effects", "means")), inherits(fit, "aovlist")
    shares, frame = _shares(fit), invoke("model.frame", fit)
    everything = term_members((fit.data[0] if stratified else fit).get("terms"))
    members = {label: everything[label] for label in shares if label in everything}
    if not set(as_strings(chosen)) <= members.keys():
        raise RError("'cterms' argument must match terms in model object")
    wanted = {label: members[label] for label in as_strings(chosen) or members}
    tables: dict[str, Value] = {}
    if kind == "means" and "(Intercept)" in shares:
        tables["Grand mean"] = invoke("mean", shares["(Intercept)"].values)
    for label, names in wanted.items():
        inside = [each for each in shares if set(members.get(each, ())) <= set(names)]
        parts = [shares[each].values for each in (inside if kind == "means" else [label])]
        total: Any = np.sum(parts, axis=0, dtype=np.longdouble).astype(np.float64)
        tables[label] = _cell_means(total, frame, names)
    fields = {"tables": record(tables), "n": _replications(frame, wanted)}
    if with_errors and stratified and kind == "means":
        warn("SEs for type \u2018means\u2019 are not yet implemented")
    elif with_errors and (errors := _standard_errors(shares, fields["n"], kind)):
        fields["se"] = errors
    return with_class(with_attr(record(fields), "type", kind), "tables_aov", "list.of")


alias("model.tables.aovlist", "model.tables.aov")


@builtin('print.mtable(x, ..., digits = getOption("digits"), quote = FALSE, right = FALSE)')
def print_mtable(
    x: Any, dots: LazyDots | None, digits: int, quote: bool = False, right: bool = False
) -> Invisible:
    """Print one table of effects or means."""
    cells = attr(x, "fracs") or with_class(x)
    if not isinstance(cells, Character | List):
        texts = invoke("format", invoke("zapsmall", cells, digits))
        cells = invoke("replace", texts, invoke("is.na", cells), "")
    print_value(cells, dots or LazyDots(), quote=quote, right=right)
    return Invisible(x)


def _print_with_counts(table: Any, counts: Value, digits: int) -> None:
    means, labels = shaped(table), dimnames_of(table)
    paired = np.stack(
        [means, np.broadcast_to(shaped(box(counts)), means.shape)], axis=int(means.ndim > 1)
    )
    if means.ndim == 1:
        print_value(matrix(paired, ["", "rep"], labels[0]), digits=digits)
        return
    rows = [each for level in as_strings(labels[0]) for each in (level, "rep")]
    shape = (len(rows), *means.shape[1:])
    attrs = array_attrs(shape, [rows, *labels[1:]], names_of(attr(table, "dimnames")))
    print_mtable(double(paired.reshape(shape), attrs), None, digits)


@builtin("print.tables_aov(x, digits = 4L, ...)")
def print_tables(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print tables of effects or means, with the replications where they are unequal."""
    kind, counts = as_string(attr(x, "type")), x.get("n")
    write(f"Tables of {kind}\n")
    for label, table in x.get("tables").items():
        if label == "Grand mean":
            write("Grand mean\n")
            print_value(double(as_doubles(table), names=[""]))
            continue
        write(f"\n {label} \n")
        if isinstance(counts, List) and counts.get(label) is not None:
            _print_with_counts(table, counts.get(label), digits)
        else:
            invoke("print.mtable", table, dots, digits=digits)
    if (errors := x.get("se")) is not None:
        write(
            f"\nStandard errors {'of effects' if kind == 'effects' else 'for differences of means'}\n"
        )
        texts = invoke("format", double([as_number(each) for each in errors.data]), digits=digits)
        cells = np.array([as_strings(texts), as_strings(invoke("format", counts))], object)
        print_value(matrix(cells, ["", "replic."], names_attr(errors)), quote=False, right=True)
    return Invisible(x)


@builtin("eff.aovlist(aovlist)", needs="inherits(aovlist, 'aovlist')")
def efficiencies(fit: List) -> Value:
    """The share of each term's information that lies in each stratum."""
    labels, rows = term_labels(fit.data[0].get("terms")), {}
    for name, stratum in fit.items():
        information, start = dict.fromkeys(labels, 0.0), 0
        for label, part in _projections(stratum).items():
            information[label] = reflections_of_fit(stratum).columns[start, start] ** 2
            start += part.shape[1]
        if any(information[label] for label in labels):
            rows[name] = [information[label] for label in labels]
    cells = np.array(list(rows.values()))
    kept = np.flatnonzero(cells.sum(axis=0))
    return matrix((cells / cells.sum(axis=0))[:, kept], list(rows), [labels[at] for at in kept])


def _contrast_variance(fit: List, weights: Array) -> Array:
    """With strata, each term counts in the last stratum that has it."""
    if not inherits(fit, "aovlist"):
        reflections = reflections_of_fit(fit)
        return _variance(fit) * (reflections.rotate(weights)[: reflections.rank] ** 2).sum(axis=0)
    rotated, shares = reflections_of(attr(fit, "error.qr")).rotate(weights), efficiencies(fit)
    parts = {}
    for name, row in zip(as_strings(dimnames_of(shares)[0]), shaped(shares), strict=True):
        stratum, start = fit.get(name), 0
        share = dict(zip(as_strings(dimnames_of(shares)[1]), row, strict=True))
        effects = reflections_of_fit(stratum).rotate(
            rotated[np.array(names_of(stratum.get("residuals")), int) - 1]
        )
        for label, part in _projections(stratum).items():
            squares = (effects[start : (start := start + part.shape[1])] ** 2).sum(axis=0)
            parts[label] = _variance(stratum) * squares / share.get(label, 1.0) ** 2
    return np.sum(list(parts.values()), axis=0)


@builtin(
    "se.contrast(object, contrast.obj, coef = contr.helmert(ncol(contrast))[, 1], data = NULL)"
)
def se_contrast(
    context: Context, fit: List, given_as: Promise, shares: Value = None, data: Value = None
) -> Value:
    """Get the standard error of a contrast: a list of groups to compare, or a matrix of weights."""
    contrast = (
        given_as.force() if data is None else invoke("eval", given_as.expr, data, context.env)
    )
    if isinstance(contrast, List):
        groups = np.array([as_doubles(group) for group in contrast.data])
        given = (
            np.r_[-1.0, 1.0, np.zeros(len(groups) - 2)] if shares is None else as_doubles(shares)
        )
        if abs(given.sum()) > 1e-8:
            raise RError("'coef' must define a contrast, i.e., sum to 0")
        contrast = double(given @ (groups / groups.sum(axis=1, keepdims=True)))
    errors = np.sqrt(_contrast_variance(fit, shaped(coerce(contrast, Double))))
    return double(
        errors,
        names=(dimnames_of(contrast)[1] or numbered(len(errors), "Contrast "))
        if is_matrix(contrast)
        else None,
    )


def _comparisons(table: Any, counts: Value, fit: List, ordered: bool, level: float) -> Value:
    levels = [as_strings(each) for each in dimnames_of(table)]
    names = np.array([":".join(cell[::-1]) for cell in itertools.product(*levels[::-1])], object)
    means, sizes = table.data, np.broadcast_to(as_doubles(counts), len(names))
    if ordered:
        order = np.argsort(means, kind="stable")
        names, means, sizes = names[order], means[order], sizes[order]
    first, second = np.triu_indices(len(means), 1)
    differences, shape = means[second] - means[first], (len(means), residual_df(fit))
    errors = np.sqrt(_variance(fit) / 2 * (1 / sizes[first] + 1 / sizes[second]))
    reach = as_number(invoke("qtukey", level, *shape)) * errors
    p_values = invoke("ptukey", np.abs(differences) / errors, *shape, lower_tail=False)
    cells = np.array([differences, differences - reach, differences + reach, as_doubles(p_values)])
    return matrix(cells.T, names[second] + "-" + names[first], ["diff", "lwr", "upr", "p adj"])


@builtin("TukeyHSD.aov(x, which = seq_along(tabs), ordered = FALSE, conf.level = 0.95, ...)")
def tukey_hsd(
    fit: List,
    which: Value = MISSING,
    ordered: bool = False,
    level: float = 0.95,
    _dots: Ignored = None,
) -> Value:
    """Compute Tukey's honest significant differences for the factors of an analysis of variance."""
    found = model_tables(fit, "means")
    labels = [label for label, _ in found.get("tables").items() if label != "Grand mean"]
    counts = dict(zip(names_of(found.get("n")) or (), box(found.get("n")).elements(), strict=True))
    if not counts:
        raise RError("no factors in the fitted model")
    if which is not MISSING:
        labels = as_strings(extract(character(labels, names=labels), [which]))
    if not counts.keys() & labels:
        raise RError("'which' specified no factors")
    if not counts.keys() >= set(labels):
        warn("'which' specified some non-factors which will be dropped")
    tables = {
        label: _comparisons(found.get("tables").get(label), counts[label], fit, ordered, level)
        for label in labels
        if label in counts
    }
    result = record(tables, ["TukeyHSD", "multicomp"])
    notes = {"orig.call": fit.get("call"), "conf.level": level, "ordered": ordered}
    return result.with_attrs({**attrs_of(result), **notes})


@builtin('print.TukeyHSD(x, digits = getOption("digits"), ...)')
def print_tukey_hsd(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print Tukey's comparisons."""
    level = formatted(100 * as_number(attr(x, "conf.level")), 2)
    write(f"  Tukey multiple comparisons of means\n    {level}% family-wise confidence level\n")
    if as_flag(attr(x, "ordered")):
        write("    factor levels have been ordered\n")
    write(f"\nFit: {deparse(attr(x, 'orig.call'))}\n\n")
    tables = {}
    for label, table in x.items():
        cells = shaped(table).copy()
        cells[:, 3] = as_doubles(invoke("round", cells[:, 3].copy(), digits))
        tables[label] = double(cells, table.attrs)
    print_value(record(tables), dots, digits=digits)
    return Invisible(x)
