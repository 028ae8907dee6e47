"""The `ols_step_` functions that add or drop one variable at a time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, invoke, provides
from rlite.library.olsrr.measures import Submodels
from rlite.library.olsrr.reports import Column, table_lines, write_regression, write_ruled
from rlite.library.olsrr.traces import CRITERIA, Trace, criterion_column
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.p_values import upper_tail
from rlite.library.stats.selection.scopes import Term
from rlite.numerics.submodels import Score
from rlite.syntax import parse_one
from rlite.toolkit.fields import with_fields
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    character,
    class_of,
    data_frame,
    record,
    row_count,
)

provides(
    "ols_step_forward_adj_r2 ols_step_backward_adj_r2 ols_step_both_adj_r2 "
    "ols_step_forward_r2 ols_step_backward_r2 ols_step_both_r2 "
    "ols_step_forward_aic ols_step_backward_aic ols_step_both_aic "
    "ols_step_forward_sbc ols_step_backward_sbc ols_step_both_sbc "
    "ols_step_forward_sbic ols_step_backward_sbic ols_step_both_sbic"
)


class _Step(NamedTuple):
    term: Term
    added: bool
    score: Score
    terms: int  # in the model after it


class _Search:
    def __init__(
        self,
        model: Value,
        direction: str,
        criterion: str,
        include: Value,
        exclude: Value,
        progress: bool,
        details: bool,
    ) -> None:
        self.models, self.direction = Submodels(model), direction
        self.criterion, self.details = criterion, details
        self.fixed, barred = self.models.named(include), self.models.named(exclude)
        self.allowed = [term for term in self.models.labels if term not in barred]
        self.chosen = list(self.allowed if direction == "backward" else self.fixed)
        self.start = self.score = self.models.space.score(self.chosen)
        self.first_terms = len(self.chosen)
        if direction == "backward":  # the report starts from the whole model, whatever is excluded
            self.start, self.first_terms = self.models.full, len(self.models.labels)
        self.steps: list[_Step] = []
        self.trace = None
        if progress or details:
            self.trace = Trace(direction, criterion, response_label(self.models.model), details)
            self.trace.start(
                self.names(self.allowed),
                self.names(self.chosen),
                self.measures(self.start, self.first_terms),
            )

    def names(self, terms: Iterable[Term]) -> list[str]:
        return [self.models.labels[term] for term in terms]

    def options(self, adding: bool) -> list[_Step]:
        """A variable that has left does not come back."""
        gone = [step.term for step in self.steps]
        pool, skipped = (self.allowed, self.chosen + gone) if adding else (self.chosen, self.fixed)
        terms = [term for term in pool if term not in skipped]
        scores = self.models.space.scores(self.chosen, terms, adding)
        size = len(self.chosen) + (1 if adding else -1)
        return [_Step(term, adding, score, size) for term, score in zip(terms, scores, strict=True)]

    def tests(self, options: list[_Step]) -> tuple[Array, Array]:
        """The partial F statistic of each option's variable, and its p-value."""
        ranks, deviances = np.array([option.score for option in options]).reshape(-1, 2).T
        df, left = (
            np.abs(ranks - self.score.rank),
            self.models.space.rows - np.maximum(ranks, self.score.rank),
        )
        statistics = (
            np.abs(deviances - self.score.deviance)
            / df
            / (np.minimum(deviances, self.score.deviance) / left)
        )
        statistics = np.where((df > 0) & (left > 0), statistics, 0.0)
        return statistics, upper_tail("f", statistics, df.clip(1), left.clip(1))

    def described(
        self, options: list[_Step], order: Array
    ) -> tuple[list[str], list[dict[str, float]]]:
        ranked = [options[at] for at in order]
        return self.names(each.term for each in ranked), [
            self.models.measures(each.score, None, each.terms) for each in ranked
        ]

    def take(self, step: _Step) -> None:
        self.steps.append(step)
        self.score = step.score
        (self.chosen.append if step.added else self.chosen.remove)(step.term)
        if self.trace:
            measures = self.measures(step.score, step.terms)
            self.trace.step(
                self.models.labels[step.term], step.added, self.names(self.chosen), measures
            )

    def step_by_p(self, adding: bool, limit: float, in_order: bool = False) -> bool:
        options = self.options(adding)
        options = (options[:1] if adding else options[-1:]) if in_order else options
        statistics, p = self.tests(options)
        if not options:
            return False
        if self.trace and self.details and self.direction == "forward":
            names, rows = self.described(options, order := np.argsort(-statistics, kind="stable"))
            self.trace.tests(names, p[order], rows)
        best = np.argmax(statistics if adding else p)
        if (p[best] <= limit) != adding:
            return False
        self.take(options[best])
        return True

    def measures(self, score: Score, terms: int) -> dict[str, float]:
        return self.models.measures(
            score, score if self.direction == "backward" and self.criterion != "p" else None, terms
        )

    def step_by_criterion(self, adding: bool) -> bool:
        criterion = self.criterion
        options, sign = self.options(adding), -1 if criterion.endswith("r2") else 1
        values = np.array(
            [self.measures(option.score, option.terms)[criterion] for option in options]
        )
        if (
            self.trace
            and self.details
            and options
            and (adding or self.direction == "backward" or len(options) > 1)
        ):
            order = np.argsort(sign * values * (self.direction != "both"), kind="stable")
            self.trace.choices(*self.described(options, order), adding)
        if (
            not options
            or not np.nanmin(sign * values)
            < sign * self.measures(self.score, len(self.chosen))[criterion]
        ):
            return False
        self.take(options[np.nanargmin(sign * values)])
        return True

    def result(self) -> Value:
        criterion = self.criterion
        if self.trace:
            self.trace.end(
                self.names(self.chosen), bool(self.options(self.direction != "backward"))
            )
        if not self.steps and criterion == "p" and self.direction != "backward":
            raise RError("None of the variables satisfy the criteria for entering the model.", None)
        names = ["r2", "adj_r2", "aic", "sbc", "sbic"] + ["mallows_cp", "rmse"] * (criterion == "p")
        if (self.direction, criterion) == ("forward", "p"):
            self.steps[:0] = [
                _Step(term, True, self.models.space.score(self.fixed[:size]), size)
                for size, term in enumerate(self.fixed, 1)
            ]
        rows = [self.measures(step.score, step.terms) for step in self.steps]
        metrics = {
            "step": np.arange(1, len(rows) + 1),
            "variable": character([self.models.labels[step.term] for step in self.steps]),
        }
        if self.direction == "both":
            metrics["method"] = character(
                ["addition" if step.added else "removal" for step in self.steps]
            )
        metrics |= {name: np.array([row[name] for row in rows]) for name in names}
        # olsrr's own call, which summaries of the chosen model show.
        chosen = (
            "c(include, cterms)" if (self.direction, criterion) == ("backward", "p") else "preds"
        )
        call = f'lm(formula = paste(response, "~", paste({chosen}, collapse = " + ")), data = l)'
        others = {
            "full_model": self.models.model,
            "start": record(self.measures(self.start, self.first_terms)),
        }
        fields = {
            "metrics": data_frame(metrics),
            "model": with_fields(self.models.fit(self.chosen), call=parse_one(call)),
            "others": record(others),
        }
        return record(fields, [f"ols_step_{self.direction}_{criterion}", "ols_step"])


@builtin(
    """ols_step_forward_p(model, p_val = 0.3, include = NULL, exclude = NULL, hierarchical = FALSE,
    progress = FALSE, details = FALSE, ...)"""
)
def forward_by_p(
    model: Value,
    limit: float,
    include: Value,
    exclude: Value,
    in_order: bool,
    progress: bool,
    details: bool,
    dots: Dots,
) -> Value:
    """Add the most significant of a linear model's variables, while its p-value is under `p_val`.

    `$model` is the chosen fit and `$metrics` lists the steps. With `hierarchical`, variables are
    tried in the formula's order only.

    > olsrr::ols_step_forward_p(lm(mpg ~ ., mtcars), p_val = 0.05)$metrics$variable
    [1] "wt"  "cyl"
    """
    search = _Search(model, "forward", "p", include, exclude, progress, details)
    while search.step_by_p(True, as_number(dots.get("penter", limit)), in_order):
        pass
    return search.result()


@builtin(
    """ols_step_backward_p(model, p_val = 0.3, include = NULL, exclude = NULL, hierarchical = FALSE,
    progress = FALSE, details = FALSE, ...)"""
)
def backward_by_p(
    model: Value,
    limit: float,
    include: Value,
    exclude: Value,
    in_order: bool,
    progress: bool,
    details: bool,
    dots: Dots,
) -> Value:
    """Drop the least significant of a linear model's variables, while its p-value is over `p_val`."""
    search = _Search(model, "backward", "p", include, exclude, progress, details)
    while search.step_by_p(False, as_number(dots.get("prem", limit)), in_order):
        pass
    return search.result()


@builtin(
    """ols_step_both_p(model, p_enter = 0.1, p_remove = 0.3, include = NULL, exclude = NULL,
    progress = FALSE, details = FALSE, ...)"""
)
def both_by_p(
    model: Value,
    to_enter: float,
    to_leave: float,
    include: Value,
    exclude: Value,
    progress: bool,
    details: bool,
    dots: Dots,
) -> Value:
    """Add variables under `p_enter`, and after each drop one that has risen over `p_remove`."""
    search = _Search(model, "both", "p", include, exclude, progress, details)
    while search.step_by_p(True, as_number(dots.get("pent", to_enter))):
        search.step_by_p(False, as_number(dots.get("prem", to_leave)))
    return search.result()


def _declare(direction: str, criterion: str) -> None:
    def select(
        model: Value, include: Value, exclude: Value, progress: bool, details: bool, _dots: Ignored
    ) -> Value:
        search = _Search(model, direction, criterion, include, exclude, progress, details)
        while search.step_by_criterion(direction != "backward"):
            if direction == "both":
                search.step_by_criterion(False)
        return search.result()

    verb = {"forward": "Add", "backward": "Drop", "both": "Add and drop"}[direction]
    select.__doc__ = (
        f"{verb} a linear model's variables for as long as {CRITERIA[criterion]} improves."
    )
    formals = "model, include = NULL, exclude = NULL, progress = FALSE, details = FALSE, ..."
    builtin(f"ols_step_{direction}_{criterion}({formals})")(select)


for _direction in ("forward", "backward", "both"):
    for _criterion in CRITERIA:
        _declare(_direction, _criterion)


@builtin("print.ols_step(x, ...)")
def print_steps(x: List, _dots: Ignored) -> Invisible:
    """Print the steps, and then the final model."""
    metrics, start, backward = (
        x.get("metrics"),
        x.get("others").get("start"),
        "backward" in class_of(x)[0],
    )
    if not row_count(metrics):
        invoke(
            "print",
            f"No variables have been {'removed from' if backward else 'added to'} the model.",
        )
        return Invisible(x)
    labels = as_strings(metrics.get("variable"))
    for at, method in enumerate(as_strings(metrics.get("method"))):
        labels[at] += " (+)" if method == "addition" else " (-)"
    columns = [
        Column("Step", list(map(str, range(len(labels) + 1))), "^", "^"),
        Column("Variable", ["Full Model" if backward else "Base Model", *labels], "<", "<"),
    ]
    for name in CRITERIA:
        values = np.append(as_doubles(start.get(name)), as_doubles(metrics.get(name)))
        columns.append(criterion_column(name, values))
    heading, *body = table_lines(columns)
    write("\n\n")
    write_ruled("Stepwise Summary", [heading], body, overhang=1)
    write("\nFinal Model Output \n------------------\n\n")
    write_regression(x.get("model"))
    write("\n")
    return Invisible(x)
