"""Stepwise selection by an information criterion."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Dots, builtin, evaluate, invoke
from rlite.library.stats.models.formulas import with_arguments
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.selection.candidates import Candidates
from rlite.library.stats.selection.scopes import (
    Term,
    Terms,
    addable,
    changed_formula,
    droppable,
    model_terms,
    scope_terms,
)
from rlite.library.stats.selection.single_terms import (
    LINEAR_TESTS,
    Table,
    linear_criterion,
    linear_table,
    refitted,
    single_term_table,
)
from rlite.syntax import deparse_lines
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Environment,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    character,
    data_frame,
    inherits,
    make_list,
    match_choice,
    old_class,
    replace_member,
    with_attr,
    with_attrs,
    with_class,
)


class _Stage(NamedTuple):
    change: str
    df_left: float
    deviance: float
    criterion: float


class _Change(NamedTuple):
    text: str  # such as "- x"
    term: Term


def _formula_argument(fit: List) -> str:
    return "fixed" if inherits(fit, "lme") else "model" if inherits(fit, "gls") else "formula"


@dataclass
class _Model:
    """Where a search stands. This form fits the model again after each step."""

    fit: List
    scale: float
    k: float
    test: Value
    env: Environment
    refit_each: bool  # whether each candidate too needs a whole fit

    def __post_init__(self) -> None:
        self.terms = model_terms(self.fit)
        self.rows = as_number(invoke("nobs", self.fit, use_fallback=True))

    def formula(self) -> Value:
        return invoke("formula", self.fit)

    def stage(self, change: str) -> _Stage:
        size, criterion = as_doubles(invoke("extractAIC", self.fit, self.scale, k=self.k))
        deviance = invoke("deviance", self.fit)
        deviance = criterion - self.k * size if deviance is None else as_number(deviance)
        return _Stage(change, self.rows - size, deviance, criterion)

    def table(self, changes: Terms, adding: bool) -> Table:
        return single_term_table(
            self.fit, changes, adding, self.scale, self.k, self.test, refit_each=self.refit_each
        )

    def move(self, change: _Change) -> None:
        self.fit = refitted(self.fit, change.text, self.env)
        self.terms = model_terms(self.fit)

    def final_fit(self) -> List:
        return self.fit


@dataclass
class _LinearModel(_Model):
    """A search that works on one factorisation of all the terms in scope, and fits only once more."""

    space: Candidates
    pending: str = ""  # changes that `written` does not have yet
    written: Value = None

    def formula(self) -> Value:
        if self.pending:
            self.written, self.pending = changed_formula(self.written or self.fit, self.pending), ""
        return self.written or super().formula()

    def stage(self, change: str) -> _Stage:
        rank, deviance = self.space.score(self.terms)
        criterion = linear_criterion(rank, deviance, self.space.rows, self.scale, self.k)
        return _Stage(change, self.rows - rank, deviance, criterion)

    def table(self, changes: Terms, adding: bool) -> Table:
        test = match_choice(self.test, LINEAR_TESTS)
        return linear_table(self.space, self.terms, changes, adding, self.scale, self.k, test)

    def move(self, change: _Change) -> None:
        self.pending += change.text
        if any(len(term) > 1 for term in self.space.positions):
            self.terms = model_terms(
                self.formula()
            )  # a change can reorder and relabel interactions
        elif not self.terms.pop(change.term, None):
            self.terms[change.term] = change.text[2:]

    def final_fit(self) -> List:
        call = with_arguments(self.fit.get("call"), [(_formula_argument(self.fit), self.formula())])
        return evaluate(call, self.env) if self.written else self.fit


@dataclass
class _MultinomialModel(_Model):
    """nnet announces each candidate, and tabulates sizes where others give changes in size."""

    trace: bool

    def table(self, changes: Terms, adding: bool) -> Table:
        quiet = with_arguments(self.fit.get("call"), [("trace", self.trace)])
        fits = [self.fit]
        for label in changes.values():
            change = f"{'+' if adding else '-'} {label}"
            write(f"trying {change} \n")
            fits.append(refitted(replace_member(self.fit, "call", quiet), change, self.env))
        sizes, criteria = np.array(
            [as_doubles(invoke("extractAIC", each, k=self.k)) for each in fits]
        ).T
        return {"Df": sizes, "AIC": criteria}


def _limits(fit: List, scope: Value, direction: str) -> tuple[Terms | None, Terms | None]:
    """The terms that must stay and those that may be used; None for a direction that is closed."""
    if isinstance(scope, List):
        lower, upper = scope.get("lower"), scope.get("upper")
    else:
        lower, upper = None, invoke("formula", fit) if scope is MISSING else scope
    return (
        None if direction == "forward" else {} if lower is None else scope_terms(fit, lower),
        None if direction == "backward" or upper is None else scope_terms(fit, upper),
    )


def _next_change(
    model: _Model, lower: Terms | None, upper: Terms | None, trace: bool, headings: dict[str, str]
) -> _Change | None:
    """None if no change improves the model."""
    changes, tables = [_Change("<none>", Term())], []
    if drop := lower is not None and droppable(model.terms, lower):
        tables.append(model.table(drop, False))
        changes += [_Change(f"- {label}", term) for term, label in drop.items()]
        if len(idle := np.flatnonzero(tables[0]["Df"] == 0)):
            return changes[idle[-1]]
    if add := upper is not None and addable(model.terms, upper):
        tables.append(model.table(add, True))
        changes += [_Change(f"+ {label}", term) for term, label in add.items()]
    if not tables:
        return None
    table = {
        name: np.concatenate([column, *(other[name][1:] for other in tables[1:])])
        for name, column in tables[0].items()
    }
    order = np.argsort(table["Cp" if "Cp" in table else "AIC"], kind="stable")
    order = order[table["Df"][order] != 0]
    if trace:
        columns = {headings.get(name, name): column[order] for name, column in table.items()}
        labels = [changes[at].text for at in order]
        if isinstance(model, _MultinomialModel):
            invoke("print", data_frame(columns, [text.replace("+ ", "+ +", 1) for text in labels]))
        else:
            invoke("print", anova_table(columns, labels, None))
    return changes[order[0]] if order[0] else None


def _formula_lines(formula: Value) -> list[str]:
    return deparse_lines(with_attrs(formula, None))


def _path(stages: list[_Stage], first: Value, last: Value, criterion: str) -> Any:
    changes, df, deviances, values = zip(*stages, strict=True)
    columns = {
        "Step": with_class(character(changes), "AsIs"),
        "Df": np.append(NA_REAL, np.diff(df)),
        "Deviance": np.append(NA_REAL, np.abs(np.diff(deviances))),
        "Resid. Df": np.array(df),
        "Resid. Dev": np.array(deviances),
        criterion: np.array(values),
    }
    title = "Stepwise Model Path \nAnalysis of Deviance Table"
    heading = [
        title,
        "\nInitial Model:",
        *_formula_lines(first),
        "\nFinal Model:",
        *_formula_lines(last),
        "\n",
    ]
    return with_attr(data_frame(columns), "heading", character(heading))


def select(
    context: Context,
    fit: List,
    scope: Value,
    scale: float,
    direction: str,
    trace: bool,
    keep: Function | None,
    steps: float,
    k: float,
    test: Value,
    *,
    refit_each: bool,
    headings: dict[str, str] | None = None,
) -> List:
    terms = invoke("terms", fit)
    fit = replace_member(
        replace_member(fit, "formula", terms),
        "call",
        with_arguments(fit.get("call"), [(_formula_argument(fit), terms)]),
    )
    lower, upper = _limits(
        fit,
        scope,
        "backward" if scope is MISSING and not context.supplied("direction") else direction,
    )
    model = _Model(fit, scale, k, test, context.env, refit_each)
    if inherits(fit, "multinom") and context.generic == "step":
        model = _MultinomialModel(fit, scale, k, test, context.env, refit_each, trace)
    if old_class(fit) == ["lm"] and keep is None:
        own = model_terms(fit)
        further = {term: label for term, label in (upper or {}).items() if term not in own}
        if (space := Candidates(fit, further, quiet=True)).serves_any_submodel:
            model = _LinearModel(fit, scale, k, test, context.env, refit_each, space)
    first, stages, kept, latest = model.formula(), list[_Stage](), [], ""
    while True:
        stage = model.stage(latest)
        if not stages and not stage.criterion > -np.inf:
            state = "not defined" if np.isnan(stage.criterion) else "-infinity"
            raise RError(f"AIC is {state} for this model, so '{context.generic}' cannot proceed")
        if trace:
            shown = formatted(invoke("round", stage.criterion, 2))
            write("\nStep" if stages else "Start")
            write(f":  AIC={shown}\n" + "\n".join(_formula_lines(model.formula())) + "\n\n")
        if stages and stage.criterion >= stages[-1].criterion + 1e-7:
            break
        stages.append(stage)
        kept += [invoke(keep, model.fit, stage.criterion)] if keep else []
        if len(stages) > steps or not (
            change := _next_change(model, lower, upper, trace, headings or {})
        ):
            break
        model.move(change)
        latest = change.text
    uses_cp = scale > 0 and inherits(fit, "lm") and not inherits(fit, "glm")
    result = replace_member(
        model.final_fit(),
        "anova",
        _path(stages, first, model.formula(), "Cp" if uses_cp else "AIC"),
    )
    return (
        replace_member(result, "keep", invoke("do.call", "cbind", make_list(kept)))
        if keep
        else result
    )


@builtin(
    """step(object, scope, scale = 0, direction = c("both", "backward", "forward"), trace = 1,
    keep = NULL, steps = 1000, k = 2, ...)"""
)
def step(
    context: Context,
    fit: List,
    scope: Value = MISSING,
    scale: float = 0.0,
    direction: Choice = "both",
    trace: float = 1.0,
    keep: Function | None = None,
    steps: float = 1000,
    k: float = 2.0,
    dots: Dots = NO_DOTS,
) -> Value:
    """Add and drop terms, one at a time, for as long as that lowers the AIC.

    `scope` is the largest model, or a list of formulas `lower` and `upper`; without it terms are
    only dropped. `k = log(n)` chooses by BIC, and `test = "F"` adds tests to the trace. The
    result's `anova` lists the steps.

    > formula(step(lm(mpg ~ ., mtcars), trace = 0))
    mpg ~ wt + qsec + am
    """
    return select(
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
        refit_each=not inherits(fit, "lm"),
    )
