"""Model frames whose response is a `Surv`, and whose terms may be `strata` or `cluster`."""

from __future__ import annotations

import copy
import functools
from typing import NamedTuple

import numpy as np

from rlite.engine import Context, invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import (
    delete_response,
    environment_of,
    factor_codes,
    has_response,
    keeping_terms,
    term_labels,
    terms_of,
    to_formula,
)
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    make_frame,
    model_offset,
    model_weights,
    variable_names,
)
from rlite.library.stats.models.linear import checked_weights
from rlite.library.survival.times import crossed, times_of
from rlite.numerics.survival.risk_sets import RiskSets, with_exact_ties
from rlite.toolkit.fit_checks import own
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Call,
    Character,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    attr,
    data_frame,
    inherits,
    is_matrix,
    names_of,
    row_count,
    unsupported,
    with_attr,
)

FRAILTIES = ["frailty", "frailty.gamma", "frailty.gaussian"]


class Columns(NamedTuple):
    x: Array
    names: list[str]
    assign: dict[str, Array]  # the zero-based columns of each term
    contrasts: Value


def marked(terms: Value, special: str) -> list[int]:
    """The positions of the variables that are calls to `special`."""
    names = variable_names(attr(terms, "variables"))
    return [
        at
        for at, name in enumerate(names)
        if name.removeprefix("survival::").startswith(f"{special}(")
    ]


def without_marked(terms: Call, *specials: str) -> Call:
    """The terms but for those that consist of nothing else than such variables."""
    rows = [at for special in specials for at in marked(terms, special)]
    if not rows:
        return terms
    others = np.delete(factor_codes(terms), rows, axis=0)
    return keeping_terms(terms, np.flatnonzero(others.any(axis=0)).tolist())


class SurvivalFrame:
    """The parts of a model frame, as arrays."""

    def __init__(self, frame: List, timefix: bool = True) -> None:
        self.frame, self.terms, self.timefix = frame, attr(frame, "terms"), timefix
        self.rows, self.design_terms = row_count(frame), self.terms
        weights, offset = checked_weights(model_weights(frame)), model_offset(frame)
        self.weights = np.ones(self.rows) if weights is None else weights
        self.offset = np.zeros(self.rows) if offset is None else as_doubles(offset)
        self.strata = frame.get("(strata)") or self.grouping(marked(self.terms, "strata"))

    @classmethod
    def of_call(
        cls,
        context: Context,
        formula: Value,
        data: Value,
        na_action: Value,
        extras: tuple[str, ...],
        timefix: bool = True,
    ) -> SurvivalFrame:
        if not isinstance(formula, Call | str | Character):
            raise RError("a formula argument is required")
        terms = terms_of(to_formula(formula, context.env), data, ("strata", "cluster", "tt"))
        if marked(terms, "tt"):  # only a mark, which `coxph` acts on later
            scope = Environment(environment_of(terms), {"tt": own("base", "identity")})
            terms = with_attr(terms, ".Environment", scope)
        frame = frame_of_call(context, terms, data, na_action, extras, drop_unused=False)
        if not row_count(frame):
            raise RError("No (non-missing) observations")
        return cls(frame, timefix)

    @classmethod
    def of_fit(cls, fit: List) -> SurvivalFrame:
        frame = fit.get("model") or attr(fit, "frame") or frame_of_fit(fit)
        return cls(frame, fit.get("timefix") is None or as_flag(fit.get("timefix")))

    @classmethod
    def of_new_data(
        cls,
        fit: List,
        newdata: Value,
        *,
        strata: bool = True,
        response: bool = False,
        na_action: Value = "na.pass",
    ) -> SurvivalFrame:
        unused = ["cluster"] + ["strata"] * (not strata) + FRAILTIES * bool(fit.get("frail"))
        terms = without_marked(fit.get("terms"), *unused)
        terms = terms if response else delete_response(terms)
        return cls(
            make_frame(terms, newdata, na_action=na_action, levels=fit.get("xlevels")), False
        )

    def remembered_in(self, fit: List) -> Value:
        """Methods then need not find the data again, which may have changed or gone."""
        return with_attr(fit, "frame", self.frame)

    @property
    def kind(self) -> str:
        times_of(self.frame.data[0] if has_response(self.terms) else None)
        return as_string(attr(self.frame.data[0], "type"))

    @functools.cached_property
    def y(self) -> Array:
        y = np.array(times_of(self.frame.data[0] if has_response(self.terms) else None))
        if self.timefix:
            y[:, :-1] = with_exact_ties(y[:, :-1])
        return y

    def grouping(self, variables: list[int]) -> Value:
        """The factor that crosses these variables, or NULL if there are none."""
        if not variables:
            return None
        names, special = names_of(self.frame) or [], marked(self.terms, "strata")
        labels = ["" if at in special else str(names[at]) for at in variables]
        return crossed([self.frame.data[at] for at in variables], labels)

    def with_rows(self, rows: Array, **changed: Value) -> SurvivalFrame:
        """These zero-based rows. `changed` gives a new `response`, or extras such as `strata`."""
        columns = {
            str(name): invoke("[", x, rows + 1, *[MISSING] * is_matrix(x), drop=False)
            for name, x in self.frame.items()
        }
        for name, x in changed.items():
            columns[next(iter(columns)) if name == "response" else f"({name})"] = x
        frame = with_attr(data_frame(columns, len(rows)), "terms", self.terms)
        return SurvivalFrame(
            with_attr(frame, "na.action", attr(self.frame, "na.action")), self.timefix
        )

    def with_terms(self, terms: Call) -> SurvivalFrame:
        """The same rows, for a model with fewer terms."""
        part = copy.copy(self)
        part.design_terms = terms
        return part

    def codes(self, extra: str) -> Array | None:
        groups = self.frame.get(f"({extra})")
        return None if groups is None else as_integers(invoke("factor", groups)) - 1

    def clusters(self) -> Array | None:
        for at in marked(self.terms, "cluster"):
            return as_integers(invoke("factor", self.frame.data[at])) - 1
        return self.codes("cluster")

    def robust_groups(self, robust: bool | None) -> Array | None:
        """What a robust variance takes to be independent, if one is asked for or needed."""
        clusters, subjects = self.clusters(), self.codes("id")
        if robust is None:
            repeats = subjects is not None and np.bincount(subjects, self.y[:, -1] > 0).max() > 1
            robust = clusters is not None or repeats or bool((self.weights % 1).any())
        groups = next(
            each for each in (clusters, subjects, np.arange(self.rows)) if each is not None
        )
        return groups if robust else None

    def penalised(self) -> dict[str, Value]:
        """The columns of the terms that carry a penalty."""
        found = {str(name): x for name, x in self.frame.items() if inherits(x, "coxph.penalty")}
        used = found and variable_names(attr(self.design_terms, "variables"))
        return {name: x for name, x in found.items() if name in used}

    def risk_sets(self, groups: Value, *, states: bool = False) -> RiskSets:
        if self.kind.startswith("m") and not states:
            unsupported("multi-state survival data here")
        if self.kind.removeprefix("m") not in ("right", "counting"):
            unsupported(f'"{self.kind}" censoring here')
        if np.isnan(self.y).any() or (groups is not None and (as_integers(groups) == NA_INT).any()):
            raise RError("missing values in the data")
        return RiskSets(self.y, None if groups is None else as_integers(groups) - 1)

    def columns(self, contrasts: Value = None, *, intercept: bool = False) -> Columns:
        terms = without_marked(self.design_terms, "cluster")
        penalised = self.penalised()
        if any(attr(x, "penalty").get("sparse") for x in penalised.values()):
            terms = without_marked(terms, *FRAILTIES)
        plain = without_marked(terms, "strata")
        if not marked(plain, "strata"):  # otherwise they decide how an interaction is coded
            terms = plain
        if not intercept:
            terms = with_attr(terms, "intercept", 1)
        design = design_of(self.frame, contrasts, terms)
        labels, wanted = ["", *term_labels(terms)], [""] * intercept + term_labels(plain)
        owners = np.array(labels)[design.assign.data]
        kept = np.isin(owners, wanted)
        assign = {label: np.flatnonzero(owners[kept] == label) for label in wanted if label}
        names = design.names.data[kept]
        for label in penalised.keys() & assign.keys():
            names[assign[label]] = as_strings(attr(penalised[label], "varname"))
        return Columns(design.columns.matrix().T[kept].T, names.tolist(), assign, design.contrasts)
