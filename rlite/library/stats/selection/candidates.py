"""The models that are one term away from a fit, scored without going back to the formula."""

from __future__ import annotations

import functools
from collections.abc import Iterable

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import factor_codes, has_intercept, terms_of
from rlite.library.stats.models.frames import frame_of_fit, model_offset, model_weights
from rlite.library.stats.models.linear import not_finite
from rlite.library.stats.selection.scopes import Term, Terms, changed_formula, model_terms
from rlite.numerics.design import Design
from rlite.numerics.least_squares import NotFinite, least_squares
from rlite.numerics.submodels import Score, Submodels
from rlite.values import List, RError, as_doubles, attr, inherits, record, row_count, warn


class Candidates:
    """One design that holds the terms of a fit and some further ones."""

    def __init__(self, fit: List, further: Terms, *, quiet: bool = False) -> None:
        if inherits(fit, "mlm"):
            raise RError('terms cannot be added to or dropped from "mlm" models')
        self.fit, self.frame = fit, invoke("model.frame", fit)
        rows = row_count(self.frame)
        if further:
            terms = terms_of(changed_formula(fit, "+ " + " + ".join(further.values())))
            self.frame = frame_of_fit(
                record({"terms": terms, "call": fit.get("call"), "xlevels": fit.get("xlevels")})
            )
        self.rows, self.terms = row_count(self.frame), attr(self.frame, "terms")
        self.lost_rows = self.rows < rows
        if self.lost_rows and not quiet:
            warn(f"using the {self.rows}/{rows} rows from a combined fit")
        self.design = design_of(self.frame, fit.get("contrasts")).columns
        self.intercept = int(has_intercept(self.terms))
        self.positions = {
            term: at for at, term in enumerate(model_terms(self.terms), self.intercept)
        }
        self._spans = [range(span.start, span.stop) for span in self.design.spans()]

    @property
    def serves_any_submodel(self) -> bool:
        """Whether every model of these terms that keeps its margins has these columns and rows."""
        complete = attr(self.frame, "na.action") is None
        return complete and bool(self.intercept) and factor_codes(self.terms).max(initial=1) == 1

    def _chosen(self, terms: Iterable[Term]) -> list[int]:
        return [0] * self.intercept + sorted(self.positions[term] for term in terms)

    def design_for(self, terms: Iterable[Term]) -> Design:
        return self.design.select(self._chosen(terms))

    def _columns(self, terms: Iterable[Term]) -> list[int]:
        return [column for at in self._chosen(terms) for column in self._spans[at]]

    @functools.cached_property
    def _submodels(self) -> Submodels:
        y, offset, weights = (
            as_doubles(self.frame.data[0]),
            model_offset(self.frame),
            model_weights(self.frame),
        )
        w = None if weights is None else as_doubles(weights)
        try:
            solution = least_squares(
                self.design, y if offset is None else y - as_doubles(offset), w
            )
        except NotFinite as error:
            raise not_finite(error) from None
        return Submodels(
            solution, float(np.sum(solution.residuals()[:, 0] ** 2 * (1 if w is None else w)))
        )

    def score(self, model: Iterable[Term]) -> Score:
        """The rank and the residual sum of squares of a linear model."""
        return self._submodels.score(self._columns(model))

    def scores(self, model: Iterable[Term], changes: Iterable[Term], adding: bool) -> list[Score]:
        """The same after adding, or dropping, each of some terms."""
        each = self._submodels.after_adding if adding else self._submodels.after_dropping
        return each(self._columns(model), [self._spans[self.positions[term]] for term in changes])
