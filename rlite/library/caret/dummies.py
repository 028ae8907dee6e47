"""Coding factors as columns of zeros and ones."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Ignored, Invisible, builtin, invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import make_frame
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_flag,
    as_integers,
    as_strings,
    attr,
    character,
    inherits,
    is_character,
    is_factor,
    is_logical,
    length,
    levels_of,
    record,
)


def predictors_of(frame: List, contrasts: Value = None) -> Value:
    """A model frame's design, less the intercept."""
    design = design_of(frame, contrasts)
    return invoke("[", design.as_matrix(), MISSING, as_integers(design.assign) > 0, drop=False)


def predictors_anew(
    terms: Any, levels: Value, newdata: Value, na_action: Value, contrasts: Value = None
) -> Value:
    data = invoke("as.data.frame", newdata)
    frame = make_frame(delete_response(terms), data, na_action=na_action, levels=levels)
    return predictors_of(frame, contrasts)


@builtin('dummyVars(formula, data, sep = ".", levelsOnly = FALSE, fullRank = FALSE, ...)')
def dummy_variables(
    context: Context,
    formula: Value,
    data: Value,
    separator: str | None,
    levels_only: bool,
    full_rank: bool,
    _dots: Ignored,
) -> Value:
    """Learn a coding with a column for every level, or with `fullRank` for all but the first."""
    formula, data = invoke("as.formula", formula), invoke("as.data.frame", data)
    terms = attr(make_frame(formula, data, na_action="na.pass"), "terms")
    names = as_strings(invoke("all.vars", terms))
    levels = {name: attr(data.get(name), "levels") for name in names if is_factor(data.get(name))}
    every = [level for each in levels.values() for level in as_strings(each)]
    if levels_only and len(set(every)) < len(every):
        raise RError(
            "You requested `levelsOnly = TRUE` but the following levels are not unique across "
            f"predictors: {', '.join(sorted({level for level in every if every.count(level) > 1}))}"
        )
    fields = {
        "call": context.matched_call("dummyVars.default"),
        "form": formula,
        "vars": character(names),
        "facVars": character(list(levels)) if levels else None,
        "lvls": record(levels) if levels else None,
        "sep": separator,
        "terms": terms,
        "levelsOnly": levels_only,
        "fullRank": full_rank,
    }
    return record(fields, "dummyVars")


@builtin("predict.dummyVars(object, newdata, na.action = na.pass, ...)")
def predict_dummies(coding: List, newdata: Value, na_action: Value, _dots: Ignored) -> Value:
    """Code the rows of `newdata` as a numeric matrix."""
    data, levels = invoke("as.data.frame", newdata), coding.get("lvls")
    if absent := [name for name in as_strings(coding.get("vars")) if data.get(name) is None]:
        raise RError("Variable(s) '" + "', '".join(absent) + "' are not in newdata")
    terms = delete_response(coding.get("terms"))
    used = as_strings(invoke("all.vars", terms))
    known = {name: each for name, each in levels.items() if name in used} if levels else {}
    frame: Any = make_frame(
        terms, data, na_action=na_action, levels=record(known) if known else None
    )
    codings = {
        name: invoke(
            "contrasts",
            invoke("as.factor", column) if is_character(column) else column,
            contrasts=False,
        )
        for name, column in frame.items()
        if (is_factor(column) or is_character(column) or is_logical(column))
        and not inherits(column, "ordered")
        and not as_flag(coding.get("fullRank"))
    }
    x = predictors_of(frame, record(codings) if codings else None)
    renamed = {
        name + level: level
        if as_flag(coding.get("levelsOnly"))
        else "".join([name, *as_strings(coding.get("sep")), level])
        for name, each in known.items()
        for level in as_strings(each)
    }
    names = [renamed.get(name, name) for name in as_strings(invoke("colnames", x))]
    return invoke("colnames<-", x, character(names))


@builtin("print.dummyVars(x, ...)")
def print_dummies(coding: List, _dots: Ignored) -> Invisible:
    """Print the formula, and how the columns will be named."""
    write("Dummy Variable Object\n\nFormula: ")
    invoke("print", coding.get("form"))
    write(f"{length(coding.get('vars'))} variables, {length(coding.get('facVars'))} factors\n")
    if as_flag(coding.get("levelsOnly")):
        write("Factor variable names will be removed\n")
    elif coding.get("sep") is not None:
        write(f"Variables and levels will be separated by '{as_strings(coding.get('sep'))[0]}'\n")
    write(
        f"A {'full' if as_flag(coding.get('fullRank')) else 'less than full'} rank encoding is used\n"
    )
    return Invisible(coding)


@builtin("class2ind(x, drop2nd = FALSE)")
def class_indicators(x: Value, first_only: bool) -> Value:
    """A column of zeros and ones for each level; of two levels, with `drop2nd`, only the first."""
    if not is_factor(x):
        raise RError("'x' should be a factor")
    table = invoke("nnet::class.ind", x)
    table = invoke("rownames<-", table, invoke("seq_along", x))
    return invoke("[", table, MISSING, 1) if first_only and len(levels_of(x)) == 2 else table
