"""What can be asked of a fit on partitioned data.

Such a fit keeps nothing for each row, so it is no `lm` object, and functions that need rows fail
rather than mislead. The methods here hand the ordinary ones a stand-in: a fit of three rows with
the same coefficients, R factor, degrees of freedom and sums of squares.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, LazyDots, builtin, invoke, provides
from rlite.library.arrow.fits.generalized import refit
from rlite.library.arrow.fits.linear import residual_quartiles
from rlite.library.arrow.fits.model import Model
from rlite.library.stats.models.anova import deviance_table
from rlite.library.stats.models.decomposition import solution_of
from rlite.library.stats.models.formulas import has_intercept, term_labels
from rlite.library.stats.models.generics import log_likelihood
from rlite.library.stats.models.reports import QUARTILE_NAMES
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    NA_INT,
    Double,
    Integer,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    character,
    deferred,
    inherits,
    is_character,
    partial_match,
    record,
    unsupported,
    with_attr,
)


def _is_generalized(fit: Value) -> bool:
    return inherits(fit, "partitioned_glm")


def _stand_in(fit: List) -> List:
    generalized, omitted = _is_generalized(fit), as_int(fit.get("omitted"))
    leading = as_doubles(fit.get("effects"))[
        has_intercept(fit.get("terms")) : as_int(fit.get("rank"))
    ]
    half = math.sqrt(leading @ leading / 2)
    unexplained = math.sqrt(as_number(fit.get("pearson" if generalized else "deviance")))
    ends = fit.get("weight.range")
    weights = None if ends is None else np.array([1, 1, 1.0 + (np.ptp(as_doubles(ends)) > 0)])
    unknown_rows = deferred(
        Integer, omitted, lambda: np.full(omitted, NA_INT, np.int32), {"class": character(["omit"])}
    )
    rows = {
        "residuals": np.array([unexplained, 0, 0]),
        "fitted.values": np.array([half, -half, 0]),
        "weights": np.ones(3) if generalized else weights,
        "na.action": unknown_rows if omitted else None,
    }
    return record(dict(fit.items()) | without_nulls(rows), ["glm", "lm"] if generalized else "lm")


def _no_rows(what: str) -> RError:
    return RError(f"a fit on partitioned data keeps nothing for each row, so {what}")


@builtin("print.partitioned_fit(x, ...)")
def print_fit(fit: List, dots: LazyDots) -> Invisible:
    """Print a fit on partitioned data as an ordinary one is printed."""
    invoke("print", _stand_in(fit), dots)
    return Invisible(fit)


@builtin("summary.partitioned_fit(object, ...)")
def summary_fit(fit: List, dots: LazyDots) -> Value:
    """Summarise a fit on partitioned data. Printing that of an `lm` reads the data twice more."""
    summary = invoke("summary", _stand_in(fit), dots)
    fields = {
        name: value
        for name, value in summary.items()
        if name not in ("residuals", "weights", "deviance.resid")
    }
    if _is_generalized(fit):
        return record(fields, "summary.glm")
    quartiles = deferred(
        Double, 5, lambda: residual_quartiles(fit), {"names": character(QUARTILE_NAMES)}
    )
    more = {"quartiles": quartiles, "range.weights": fit.get("weight.range")}
    return record(fields | without_nulls(more), ["summary.partitioned_lm", "summary.lm"])


@builtin("print.summary.partitioned_lm(x, ...)")
def print_summary(summary: List, dots: LazyDots) -> Invisible:
    """Print the summary of a linear fit on partitioned data."""
    quartiles = summary.get("quartiles")
    # Five sorted numbers are their own quartiles.
    shown = {
        "residuals": Double(quartiles.data, quartiles.attrs),
        "weights": summary.get("range.weights"),
    }
    invoke("print", record(dict(summary.items()) | shown, "summary.lm"), dots)
    return Invisible(summary)


@builtin("predict.partitioned_fit(object, newdata = NULL, ..., type = NULL)")
def predict_fit(fit: List, newdata: Value, dots: LazyDots, kind: Value) -> Value:
    """Predict for new data from a fit on partitioned data, as `predict.lm` and `predict.glm` do."""
    if newdata is None:
        raise _no_rows("predict() needs 'newdata'")
    if kind is not None and "terms".startswith(as_string(kind)):
        raise _no_rows('type = "terms" is not available')
    return invoke("predict", _stand_in(fit), newdata, dots, **without_nulls({"type": kind}))


@builtin("anova.partitioned_fit(object, ...)")
def anova_fit(fit: List, dots: Dots) -> Value:
    """Test the terms of a fit on partitioned data in turn, or compare nested fits."""
    test = dots.get("test")
    if is_character(test) and partial_match(as_string(test), ("Rao", "Cp", "Chisq")) in (0, 1):
        unsupported(f'test = "{as_string(test)}" on partitioned data')
    others = [x for x, name in zip(dots.values, dots.names, strict=True) if not name]
    if not all(inherits(each, "partitioned_fit") for each in others):
        raise RError("a fit on partitioned data can be compared only with others of its kind")
    if len({as_number(each.get("nobs")) for each in (fit, *others)}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    if others or not _is_generalized(fit):
        values = [_stand_in(x) if inherits(x, "partitioned_fit") else x for x in dots.values]
        return invoke("anova", _stand_in(fit), Dots(values, dots.names))
    terms, model, used = fit.get("terms"), Model.of_fit(fit), as_int(fit.get("nobs"))
    steps = [(as_int(fit.get("df.null")), as_number(fit.get("null.deviance")))]
    for count in range(1, len(term_labels(terms))):
        found = refit(fit, model, has_intercept(terms) + count)
        steps.append((used - found.solution.rank, found.deviance))
    dispersion = dots.get("dispersion")
    return deviance_table(_stand_in(fit), steps, test, dispersion and as_number(dispersion))


@builtin("confint.partitioned_fit(object, ...)")
def confint_fit(fit: List, dots: LazyDots) -> Value:
    """Compute t intervals for the coefficients of a linear fit on partitioned data."""
    if _is_generalized(fit):
        unsupported("profile intervals on partitioned data; confint.default() gives Wald intervals")
    return invoke("confint", _stand_in(fit), dots)


@builtin("logLik.partitioned_fit(object, REML = FALSE, ...)")
def log_lik_fit(fit: List, restricted: bool, _dots: Ignored) -> Value:
    """Get the log-likelihood of a fit on partitioned data."""
    if _is_generalized(fit):
        return with_attr(invoke("logLik", _stand_in(fit)), "nobs", fit.get("rows"))
    count = fit.get("df.residual" if restricted else "nobs")
    size, rss = as_number(count), as_number(fit.get("deviance"))
    value = (as_number(fit.get("log.weights")) - size * (np.log(math.tau * rss / size) + 1)) / 2
    if restricted:
        value -= np.log(np.abs(np.diagonal(solution_of(fit).triangle))).sum()
    return log_likelihood(value, as_int(fit.get("rank")) + 1.0, nall=fit.get("nobs"), nobs=count)


@builtin("sigma.partitioned_glm(object, ...)")
def sigma_fit(fit: List, dots: LazyDots) -> Value:
    """Get the root of the dispersion of a generalised linear fit on partitioned data."""
    return invoke("sigma", _stand_in(fit), dots)


def _declare_as_usual(name: str) -> None:
    def method(fit: List, dots: LazyDots) -> Value:
        return invoke(name, _stand_in(fit), dots)

    method.__doc__ = f"`{name}` of a fit on partitioned data, as for an ordinary fit."
    builtin(f"{name}.partitioned_fit(object, ...)")(method)


def _declare_refusal(name: str) -> None:
    def method(_fit: Ignored, _dots: Ignored) -> Any:
        raise _no_rows(f"{name}() is not available; predict() takes 'newdata'")

    method.__doc__ = f"Refuse `{name}`, since a fit on partitioned data keeps nothing for each row."
    builtin(f"{name}.partitioned_fit(object, ...)")(method)


provides(
    "vcov.partitioned_fit formula.partitioned_fit family.partitioned_fit residuals.partitioned_fit "
    "fitted.partitioned_fit weights.partitioned_fit model.frame.partitioned_fit "
    "model.matrix.partitioned_fit plot.partitioned_fit"
)
for _name in ("vcov", "formula", "family"):
    _declare_as_usual(_name)
for _name in ("residuals", "fitted", "weights", "model.frame", "model.matrix", "plot"):
    _declare_refusal(_name)
