"""Choosing, step by step, the form in which each variable enters an additive model."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Unsupported, builtin, evaluate, invoke
from rlite.library.stats.models.formulas import (
    environment_of,
    has_intercept,
    term_labels,
    terms_of,
    to_formula,
    with_arguments,
)
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Call,
    List,
    RError,
    Value,
    as_integers,
    as_number,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    is_factor,
    old_class,
    record,
    with_attrs,
)


@builtin('gam.scope(frame, response = 1, smoother = "s", arg = NULL, form = TRUE)')
def gam_scope(
    context: Context,
    frame: List,
    response: Value,
    smoother: str,
    arguments: Value,
    as_formulas: bool,
) -> Value:
    """Offer `step.Gam` each column but the `response`: left out, as a line, or smoothed with each `arg`."""
    scope = {}
    for name, column in invoke("[", frame, -as_integers(response)).items():
        smooths = [f"{smoother}({name},{each})" for each in as_strings(arguments)] or [
            f"{smoother}({name})"
        ]
        forms = ["1", str(name), *smooths * (not is_factor(column))]
        scope[name] = (
            to_formula("~" + "+".join(forms), context.env) if as_formulas else character(forms)
        )
    return record(scope)


def _forms(choices: Value) -> list[Any]:
    if not isinstance(choices, Call):
        return as_strings(choices)
    terms = terms_of(choices)
    return ["1"] * has_intercept(terms) + term_labels(terms)


def _path(steps: list[tuple[str, str, List]], scale: float) -> Value:
    before, after, fits = zip(*steps, strict=True)
    left, deviance, aic = (
        np.array([as_number(fit.get(name)) for fit in fits])
        for name in ("df.residual", "deviance", "aic")
    )
    table = data_frame({
        "From": character(before), "To": character(after), "Df": np.diff(left, prepend=NA_REAL),
        "Deviance": np.diff(deviance, prepend=NA_REAL), "Resid. Df": left, "Resid. Dev": deviance, "AIC": aic,
    })  # fmt: skip
    first, last = (deparse(invoke("formula", fits[at])) for at in (0, -1))
    heading = [
        "Stepwise Model Path \nAnalysis of Deviance Table",
        "\nInitial Model:",
        first,
        "\nFinal Model:",
        last,
        f"\nScale: {formatted(scale)}\n",
    ]
    return with_attrs(
        table,
        attrs_of(table)
        | {"heading": character(heading), "class": character(["stepanova", "data.frame"])},
    )


@builtin("print.stepanova(x, digits = getOption('digits'), ...)", visible=False)
def print_path(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the steps that `step.Gam` took."""
    write("".join(f"{line}\n" for line in as_strings(attr(x, "heading"))))
    table = data_frame(fit_of_class(x, "stepanova").items())
    invoke(
        "print",
        invoke("[<-", invoke("format", table, digits=digits), invoke("is.na", table), value=""),
    )
    return x


@builtin(
    """step.Gam(object, scope, scale, direction = c("both", "backward", "forward"), trace = TRUE,
    keep = NULL, steps = 1000, parallel = FALSE)"""
)
def step_gam(
    context: Context,
    x: Value,
    scope: List,
    scale: float = 0.0,
    direction: Choice = "both",
    trace: int = 1,
    _keep: Unsupported = None,
    most: int = 1000,
    _parallel: Ignored = None,
) -> Value:
    """Move one variable at a time to the next or the last of its forms in `scope`, while AIC falls."""
    fit = first = fit_of_class(x, "Gam")
    terms, forms = fit.get("terms"), [_forms(each) for each in scope.data]
    labels, response = term_labels(terms), deparse(terms.args[0])
    places = [
        [at for at, form in enumerate(each) if form in labels]
        or [at for at, form in enumerate(each) if form == "1"]
        for each in forms
    ]
    if any(len(each) != 1 for each in places):
        raise RError(
            "The elements of a regimen must appear in the model exactly once, or include 1"
        )
    offsets = [
        deparse(attr(terms, "variables").args[at - 1]) for at in as_integers(attr(terms, "offset"))
    ]
    others = [label for label in labels if not any(label in each for each in forms)] + offsets
    state, steps = tuple(each[0] for each in places), [("", "<start>", fit)]
    seen = {state}

    def aic(model: List) -> str:
        return f"AIC= {formatted(round(as_number(model.get('aic')), 4))} \n"

    def fitted(chosen: tuple[int, ...]) -> List:
        right = " + ".join(others + [each[at] for each, at in zip(forms, chosen, strict=True)])
        formula = invoke(
            "update",
            to_formula(f"{response} ~ {right}", environment_of(terms)),
            to_formula(". ~ ." + " - 1" * (not has_intercept(terms)), context.env),
        )
        model = evaluate(
            with_arguments(first.get("call"), [("formula", formula), ("trace", False)]), context.env
        )
        if trace > 1:
            write(f"Trial:  {response} ~  {right} ; {aic(model)}")
        return model

    if trace:
        write(f"Start:  {deparse(invoke('formula', fit))}; {aic(fit)}")
    while len(steps) < most:
        moves = [
            (term, (*state[:term], at + change, *state[term + 1 :]))
            for term, at in enumerate(state)
            for change in {"both": (-1, 1), "backward": (-1,), "forward": (1,)}[direction]
            if 0 <= at + change < len(forms[term])
        ]
        trials = [(term, chosen, fitted(chosen)) for term, chosen in moves if chosen not in seen]
        seen.update(chosen for _, chosen in moves)
        term, chosen, best = min(
            [(0, state, fit), *trials], key=lambda each: as_number(each[2].get("aic"))
        )
        if best is fit:
            break
        ends = (
            "" if forms[term][each[term]] == "1" else forms[term][each[term]]
            for each in (state, chosen)
        )
        steps.append((next(ends), next(ends), best))
        state, fit = chosen, best
        if trace:
            write(f"Step:{len(steps) - 1} {deparse(invoke('formula', fit))} ; {aic(fit)}")
    scale = scale or float(
        numbers(first, "weights") @ numbers(first, "residuals") ** 2
    ) / as_number(first.get("df.residual"))
    return record(dict(fit.items()) | {"anova": _path(steps, scale)}, old_class(fit))
