"""A fit's coefficients seen without its coding: which are aliased, and one for every level."""

from __future__ import annotations

import itertools
from fractions import Fraction
from typing import Any

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, Unsupported, builtin, generic, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.decomposition import solution_of
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response, has_intercept
from rlite.library.stats.models.treatment_tables import term_members
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    Array,
    List,
    Logical,
    Value,
    as_strings,
    character,
    data_frame,
    dim_of,
    double,
    inherits,
    is_matrix,
    length,
    make_factor,
    matrix,
    names_attr,
    names_of,
    record,
    with_attr,
    with_attrs,
)

generic("alias(object, ...)", "Show how a fit's aliased columns depend on the others.")
generic("dummy.coef(object, ...)", "Get a fit's coefficients for every level of its factors.")


def _as_fractions(table: Any) -> Value:
    texts = [str(Fraction(x).limit_denominator(2000)) for x in table.data.tolist()]
    width = max(map(len, texts))
    shown = character([text.rjust(width) for text in texts], table.attrs)
    return table.with_attrs({**table.attrs, "fracs": shown, "class": character(["mtable"])})


@builtin("alias.lm(object, complete = TRUE, partial = FALSE, partial.pattern = FALSE, ...)")
def alias_lm(
    fit: List, complete: bool, _partial: Unsupported, _pattern: Unsupported, _dots: Ignored
) -> Value:
    """Write each aliased column as a combination of the estimated ones."""
    solution, names = solution_of(fit), names_attr(fit.get("coefficients"))
    fields = {"Model": with_attrs(fit.get("terms"), None)}
    aliased = solution.pivot[solution.rank :]
    if complete and len(aliased) and names:
        shares = (solution.inverse @ solution.triangle[:, solution.rank :]).T
        shares[np.abs(shares) < 1e-6] = 0
        fields["Complete"] = _as_fractions(
            matrix(shares, names.take(aliased), names.take(solution.kept))
        )
    return record(fields, "listof")


@builtin("alias.formula(object, data, ...)")
def alias_formula(formula: Value, data: Value = None, dots: LazyDots | None = None) -> Value:
    """Fit a formula, and show its aliased columns."""
    return invoke("alias", invoke("aov", formula, data), dots or LazyDots())


def _settings(fit: List, name: str, variable: Any) -> tuple[Any, list[str]]:
    """The values at which a variable's coefficients show, and their labels."""
    levels = fit.get("xlevels") and fit.get("xlevels").get(name)
    if levels is not None:
        codes = np.arange(1, length(levels) + 1)
        return make_factor(codes, levels, ordered=inherits(variable, "ordered")), as_strings(levels)
    if isinstance(variable, Logical):
        return Logical(np.array([0, 1], np.int8)), ["FALSE", "TRUE"]
    width = (dim_of(variable) or ())[1] if is_matrix(variable) else 1
    if width > 1:
        return matrix(np.eye(width)), numbered(width, name)
    return double([1.0]), [name]


def _rows_of(values: Any, rows: Array) -> Value:
    if is_matrix(values):
        return matrix(np.eye((dim_of(values) or ())[0])[rows])
    return values.take(rows).with_attrs(values.attrs)


@builtin("dummy.coef.lm(object, use.na = FALSE, ...)")
def dummy_coef_lm(fit: List, use_na: bool, _dots: Ignored) -> Value:
    """Get each term's contribution at every combination of its levels."""
    terms, frame = delete_response(fit.get("terms")), invoke("model.frame", fit)
    estimates = numbers(fit, "coefficients")
    settings = {name: _settings(fit, name, variable) for name, variable in frame.items()}
    found = (
        {"(Intercept)": double(estimates[:1], names=["(Intercept)"])}
        if has_intercept(terms)
        else {}
    )
    for number, (label, members) in enumerate(term_members(terms).items(), 1):
        sizes = [len(settings[name][1]) for name in members]
        cells = np.array([cell[::-1] for cell in itertools.product(*map(range, sizes[::-1]))])
        chosen = dict(zip(members, cells.T, strict=True))
        grid = {
            name: _rows_of(values, chosen.get(name, np.zeros(len(cells), np.intp)))
            for name, (values, _) in settings.items()
        }
        design = design_of(data_frame(grid, len(cells)), fit.get("contrasts"), terms)
        own = design.assign.data == number
        x, known = design.columns.matrix()[:, own], estimates[own]
        values = x @ np.nan_to_num(known)
        if use_na:
            values[x[:, np.isnan(known)].any(axis=1)] = known[np.isnan(known)][:1].sum()
        labelled = [name for name in members if len(settings[name][1]) > 1] or members
        names = [
            ":".join(settings[name][1][chosen[name][row]] for name in labelled)
            for row in range(len(x))
        ]
        found[label] = double(values, names=names)
    return with_attr(record(found, "dummy_coef"), "matrix", False)


@builtin("print.dummy_coef(x, ..., title)")
def print_dummy_coef(x: List, dots: LazyDots, title: str = "Full coefficients are") -> Invisible:
    """Print each term's coefficients under the names of its levels."""
    width, rows, labels = max(map(length, x.data)), [], []
    for label, values in x.items():
        lines = [names_of(values) or []] * (length(values) > 1) + [
            as_strings(invoke("format", values))
        ]
        rows += [line + [""] * (width - len(line)) for line in lines]
        labels += [f"{label}:   ", ""][: len(lines)]
    write(f"{title} \n")
    print_value(matrix(np.array(rows, object), labels, [""] * width), dots, quote=False, right=True)
    return Invisible(x)
