"""Stepwise selection by AIC, and its single steps."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    invoke,
)
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.selection.single_terms import changes_in, single_term_table, titled
from rlite.library.stats.selection.stepwise import select
from rlite.values import (
    MISSING,
    Function,
    List,
    Value,
    as_strings,
    attr,
    box,
    data_frame,
    inherits,
    replace_member,
    warn,
    with_class,
)

_COLUMN_NAMES = {"Pr(>Chi)": "Pr(Chi)", "Pr(>F)": "Pr(F)"}


def _headings(fit: Value) -> dict[str, str]:
    return _COLUMN_NAMES | ({} if inherits(fit, "glm") else {"F value": "F Value"})


def _needs_whole_fits(fit: Value) -> bool:
    return not inherits(fit, "lm") or inherits(fit, "negbin")


@builtin(
    """stepAIC(object, scope, scale = 0, direction = c("both", "backward", "forward"), trace = 1,
    keep = NULL, steps = 1000, use.start = FALSE, k = 2, ...)"""
)
def step_by_aic(
    context: Context,
    fit: List,
    scope: Value = MISSING,
    scale: float = 0.0,
    direction: Choice = "both",
    trace: float = 1.0,
    keep: Function | None = None,
    steps: float = 1000,
    use_start: bool = False,
    k: float = 2.0,
    dots: Dots = NO_DOTS,
) -> Value:
    """Add and drop terms for as long as that lowers the AIC; `step` describes the arguments."""
    if use_start and inherits(fit, "glm"):
        warn("'use.start' cannot be used with R's version of 'glm'")
    chosen = select(
        context,
        fit,
        scope,
        scale,
        direction,
        trace > 0,
        keep,
        steps,
        k,
        dots.get("test"),
        refit_each=_needs_whole_fits(fit),
        headings=_headings(fit),
    )
    path = chosen.get("anova")
    path = replace_member(path, "Df", invoke("abs", path.get("Df")))
    return replace_member(chosen, "anova", with_class(path, "Anova", "data.frame"))


@builtin("print.Anova(x, ...)")
def print_table(x: List, dots: LazyDots) -> Invisible:
    """Print a table under its heading, with blanks for what is missing."""
    current().write("".join(f"{line}\n" for line in as_strings(attr(x, "heading"))))
    texts = invoke("format", x, dots)
    columns = [
        (name, np.where(box(column).is_na(), "", np.array(as_strings(text), object)))
        for (name, text), column in zip(texts.items(), x.data, strict=True)
    ]
    invoke("print", data_frame(columns, attr(x, "row.names")))
    return Invisible(x)


def _compare(
    fit: List, scope: Value, adding: bool, scale: float, test: Value, k: float, by_criterion: bool
) -> Value:
    changes = changes_in(fit, scope, adding)
    table = single_term_table(
        fit, changes, adding, scale, k, test, refit_each=_needs_whole_fits(fit)
    )
    if not (adding or scale) and "Sum of Sq" in table and "Pr(>Chi)" in table:
        warn("as in MASS, test = \"Chisq\" without 'scale' gives p-values of 0; drop1 does not")
        table["Pr(>Chi)"] = table["Pr(>Chi)"] * 0
    names = _headings(fit)
    labels = np.array(["<none>", *changes.values()], object)
    order = (
        np.argsort(table.get("AIC", table.get("Cp", table["Df"])), kind="stable")
        if by_criterion
        else slice(None)
    )
    return titled(
        {names.get(name, name): column[order] for name, column in table.items()},
        labels[order].tolist(),
        fit,
        adding,
        scale,
    )


@builtin("dropterm(object, scope, scale = 0, test = 'none', k = 2, sorted = FALSE, ...)")
def drop_each(
    fit: List,
    scope: Value = MISSING,
    scale: float = 0.0,
    test: Value = None,
    k: float = 2.0,
    by_criterion: bool = False,
    _dots: Ignored = None,
) -> Value:
    """As `drop1`, and with `sorted` in order of AIC."""
    return _compare(fit, scope, False, scale, test, k, by_criterion)


@builtin("addterm(object, scope, scale = 0, test = 'none', k = 2, sorted = FALSE, ...)")
def add_each(
    fit: List, scope: Value, scale: float, test: Value, k: float, by_criterion: bool, _dots: Ignored
) -> Value:
    """As `add1`, and with `sorted` in order of AIC."""
    return _compare(fit, scope, True, scale, test, k, by_criterion)
