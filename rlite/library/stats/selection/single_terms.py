"""`add1` and `drop1`: what each single term does to a fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    alias,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.library.stats.models.anova import score_statistic
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import environment_of
from rlite.library.stats.models.frames import model_offset, model_response, model_weights
from rlite.library.stats.models.generalized_methods import dispersion_of, refit
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import upper_tail
from rlite.library.stats.selection.candidates import Candidates
from rlite.library.stats.selection.scopes import (
    Terms,
    addable,
    changed_formula,
    droppable,
    model_terms,
    scope_terms,
)
from rlite.numerics.threads import one_blas_thread
from rlite.syntax import deparse_lines
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    inherits,
    is_character,
    match_choice,
    record,
    unsupported,
    warn,
    with_attrs,
)

Table = dict[str, Array]  # the first row is the fit itself

LINEAR_TESTS = ("none", "Chisq", "F")

generic(
    "drop1(object, scope, ...)",
    """Drop each term of a fit in turn, and compare by AIC or by a `test`: "F" or "Chisq".

    > drop1(lm(mpg ~ wt + qsec, mtcars))$AIC
    [1]  63.90843 111.77605  73.21736
    """,
)
generic("add1(object, scope, ...)", "Add each term of `scope` to a fit in turn, and compare.")


def _gains(values: Array, adding: bool) -> Array:
    """How much lower the larger model's value is than the smaller one's."""
    return np.append(np.nan, (values[0] - values[1:]) * (1 if adding else -1))


def _chi_squared(statistics: Array, df: Array) -> Array:
    return upper_tail("chisq", np.where(df > 0, statistics, np.nan), np.nan_to_num(df))


def _f_test(gains: Array, df: Array, deviances: Array, df_left: float, adding: bool) -> Table:
    left, unexplained = (
        (df_left - df, deviances) if adding else (np.full(len(df), df_left), deviances[0])
    )
    statistics = np.where(df > 0, np.maximum(gains, 0) / df / (unexplained / left), np.nan)
    return {"F value": statistics, "Pr(>F)": upper_tail("f", statistics, df, left)}


def linear_criterion(ranks: Any, deviances: Any, rows: int, scale: float, k: float) -> Any:
    """The AIC up to a constant, or for a known variance Mallows' Cp."""
    return (deviances / scale - rows if scale > 0 else rows * np.log(deviances / rows)) + k * ranks


def linear_table(
    space: Candidates,
    model: Terms,
    changes: Terms,
    adding: bool,
    scale: float,
    k: float,
    test: str = "none",
) -> Table:
    ranks, deviances = np.array([space.score(model), *space.scores(model, changes, adding)]).T
    df, gains = _gains(-ranks, adding) + 0.0, _gains(deviances, adding)
    criterion = linear_criterion(ranks, deviances, space.rows, scale, k)
    table = {
        "Df": df,
        "Sum of Sq": gains,
        "RSS": deviances,
        "Cp" if scale > 0 else "AIC": criterion,
    }
    if test == "F":
        df_left = residual_df(space.fit) + as_number(space.fit.get("rank")) - ranks[0]
        return table | _f_test(gains, df, deviances, df_left, adding)
    if test == "Chisq":
        ratios = _gains(linear_criterion(0, deviances, space.rows, scale, 0), adding)
        return table | {"Pr(>Chi)": _chi_squared(ratios, df)}
    return table


def _on_rows_of(space: Candidates) -> List:
    """The fit, with the response, weights and offset of the rows that all candidates have."""
    if not space.lost_rows and model_offset(space.frame) is None:
        return space.fit
    weights = model_weights(space.frame)
    prior = np.ones(space.rows) if weights is None else as_doubles(weights)
    begun = Family(space.fit.get("family")).start(
        model_response(space.frame), prior, dict.fromkeys(("start", "etastart", "mustart"))
    )
    return record(
        {
            **dict(space.fit.items()),
            "y": begun.y,
            "prior.weights": begun.weights,
            "offset": model_offset(space.frame),
        }
    )


def generalized_table(
    space: Candidates,
    model: Terms,
    changes: Terms,
    adding: bool,
    scale: float,
    k: float,
    test: str = "none",
) -> Table:
    fit, family = _on_rows_of(space), Family(space.fit.get("family"))
    designs = [
        space.design_for(model),
        *(space.design_for(model.keys() ^ {term}) for term in changes),
    ]
    ranks, deviances, scores = np.zeros((3, len(designs)))
    smaller = None
    for at in tracked(range(len(designs)), "add1" if adding else "drop1"):
        if not at and test != "Rao" and not space.lost_rows:
            ranks[0], deviances[0] = as_number(fit.get("rank")), as_number(fit.get("deviance"))
            continue
        with one_blas_thread(space.rows * space.design.width > 10_000):
            found = refit(fit, designs[at])
        ranks[at], deviances[at] = found.solution.rank if designs[at].width else 0, found.deviance
        if test == "Rao":
            smaller = smaller if adding and smaller else found
            residuals = (as_doubles(fit.get("y")) - smaller.mu) / family.link.slope(smaller.eta)
            scores[at] = (
                score_statistic(designs[at * adding], residuals, smaller.weights) if at else np.nan
            )
    dispersion = scale or (1.0 if inherits(space.fit, "negbin") else dispersion_of(space.fit)[0])
    misfit = (
        linear_criterion(0, deviances, space.rows, scale, 0)
        if family.name == "gaussian"
        else deviances / dispersion
    )
    criterion, df = misfit + k * ranks, _gains(-ranks, adding) + 0.0
    criterion += as_doubles(invoke("extractAIC", space.fit, k=k))[1] - criterion[0]
    table = {"Df": df, "Deviance": deviances} | (
        {} if np.isnan(criterion).all() else {"AIC": criterion}
    )
    if test == "F":
        if family.name in ("binomial", "poisson"):
            warn(
                f"F test assumes {'quasi' + family.name if adding else repr('quasi' + family.name)} family"
            )
        return table | _f_test(_gains(deviances, adding), df, deviances, residual_df(fit), adding)
    if test == "none":
        return table
    statistics = np.maximum(scores / dispersion if test == "Rao" else _gains(misfit, adding), 0)
    names = ("scaled Rao sc.", "Rao score") if test == "Rao" else ("scaled dev.", "LRT")
    return table | {
        names[int(dispersion == 1)]: statistics,
        "Pr(>Chi)": _chi_squared(statistics, df),
    }


def refitted(fit: Value, change: str, env: Environment) -> Any:
    """The fit made again with a change to its formula, which must leave its rows alone."""
    new = evaluate(invoke("update", fit, changed_formula(fit, change), evaluate=False), env)
    before, after = (as_number(invoke("nobs", each, use_fallback=True)) for each in (fit, new))
    if before != after and np.isfinite(before + after):
        raise RError("number of rows in use has changed: remove missing values?")
    return new


def refitting_table(
    fit: Value,
    changes: Terms,
    adding: bool,
    scale: float,
    k: float,
    test: str = "none",
    trace: float = 0,
) -> Table:
    """For any model that has `update` and `extractAIC`."""
    results, env = (
        [as_doubles(invoke("extractAIC", fit, scale, k=k))],
        environment_of(invoke("formula", fit)),
    )
    for label in changes.values():
        change = f"{'+' if adding else '-'} {label}"
        write(f"trying {change}\n" * (trace > 1))
        results.append(as_doubles(invoke("extractAIC", refitted(fit, change, env), scale, k=k)))
    sizes, criterion = np.array(results).T
    table = {"Df": _gains(-sizes, adding) + 0.0, "AIC": criterion}
    ratios = _gains(criterion - k * sizes, adding)
    return (
        table
        if test == "none"
        else table | {"LRT": ratios, "Pr(>Chi)": _chi_squared(ratios, table["Df"])}
    )


def changes_in(fit: Value, scope: Value, adding: bool) -> Terms:
    """The terms that a `scope` argument asks for."""
    model = model_terms(fit)
    if not adding and scope is MISSING:
        return droppable(model, {})
    if scope is MISSING or scope is None:
        raise RError("no terms in scope")
    if is_character(scope):
        changes = {
            term: label
            for label in as_strings(scope)
            for term in model_terms(invoke("as.formula", f"~ {label}"))
        }
    else:
        changes = addable(model, scope_terms(fit, scope)) if adding else scope_terms(fit, scope)
    if adding and not changes:
        raise RError("no terms in scope for adding to object")
    if not adding and not changes.keys() <= model.keys():
        raise RError("scope is not a subset of term labels")
    return changes


def single_term_table(
    fit: List,
    changes: Terms,
    adding: bool,
    scale: float,
    k: float,
    test: Value,
    *,
    refit_each: bool,
    trace: float = 0,
) -> Table:
    if refit_each:
        return refitting_table(
            fit, changes, adding, scale, k, match_choice(test, ["none", "Chisq"]), trace
        )
    space, model = Candidates(fit, changes if adding else {}), model_terms(fit)
    if inherits(fit, "glm"):
        return generalized_table(
            space,
            model,
            changes,
            adding,
            scale,
            k,
            match_choice(test, ["none", "Rao", "LRT", "Chisq", "F"]),
        )
    return linear_table(space, model, changes, adding, scale, k, match_choice(test, LINEAR_TESTS))


def titled(table: Table, labels: list[str], fit: Value, adding: bool, scale: float) -> List:
    heading = [
        f"Single term {'additions' if adding else 'deletions'}",
        "\nModel:",
        *deparse_lines(with_attrs(invoke("formula", fit), None)),
    ]
    if scale > 0:
        heading.append(f"\nscale:  {formatted(scale)} \n")
    return anova_table(table, labels, heading)


@builtin("drop1.default(object, scope, scale = 0, test = 'none', k = 2, trace = FALSE, ...)")
def compare_terms(
    context: Context,
    fit: List,
    scope: Value = MISSING,
    scale: float = 0.0,
    test: Value = None,
    k: float = 2.0,
    trace: float = 0.0,
    dots: Dots = NO_DOTS,
) -> Value:
    """A row for the fit and for each term. `scale` is a known variance, and `k` AIC's penalty.

    Linear models allow `test = "F"` or "Chisq"; generalised ones also "LRT" and "Rao".
    """
    if dots.get("all.cols", True) is not True:
        unsupported("all.cols = FALSE")
    adding = context.generic.startswith("add1")
    changes = changes_in(fit, scope, adding)
    table = single_term_table(
        fit, changes, adding, scale, k, test, refit_each=not inherits(fit, "lm"), trace=trace
    )
    return titled(table, ["<none>", *changes.values()], fit, adding, scale)


alias("add1.default", "drop1.default")
