"""The summary and the diagnostics of an `lsfit` result."""

from __future__ import annotations

import numpy as np

from rlite.engine import Invisible, builtin, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.reports import correlations
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    as_flag,
    as_int,
    as_number,
    matrix,
    names_attr,
    record,
    shaped,
)


def _weighted_residuals(fit: List) -> Array:
    residuals = numbers(fit, "residuals") * (
        1 if fit.get("wt") is None else numbers(fit, "wt") ** 0.5
    )
    return residuals[~np.isnan(residuals)]


@builtin("ls.diag(ls.out)", needs="!is.null(ls.out$residuals)")
def diagnostics(fit: List) -> List:
    """The standard errors, scaled residuals and influence measures of an `lsfit` result."""
    qr, residuals, names = (
        fit.get("qr"),
        _weighted_residuals(fit),
        names_attr(fit.get("coefficients")),
    )
    rank, hat = as_int(qr.get("rank")), invoke("hat", qr).data
    spread = np.sqrt(residuals @ residuals / (df := len(residuals) - rank))
    scaled = residuals / spread / np.sqrt(1 - hat)
    studentised = scaled * np.sqrt((df - 1) / (df - scaled**2))
    unscaled = shaped(invoke("chol2inv", qr.get("qr"), rank))
    covariance = matrix(unscaled * spread**2, names, names)
    fields = {
        "std.dev": spread,
        "hat": hat,
        "std.res": scaled,
        "stud.res": studentised,
        "cooks": scaled**2 * hat / (1 - hat) / rank,
        "dfits": studentised * np.sqrt(hat / (1 - hat)),
        "correlation": correlations(covariance),
        "std.err": matrix(spread * np.sqrt(unscaled.diagonal())[:, None], names),
        "cov.scaled": covariance,
        "cov.unscaled": matrix(unscaled, names, names),
    }
    return record(fields)


@builtin("ls.print(ls.out, digits = 4L, print.it = TRUE)", needs="!is.null(ls.out$residuals)")
def report(fit: List, digits: int, show: bool) -> Invisible:
    """Print the coefficients and the overall test of an `lsfit` result."""
    found, estimates = diagnostics(fit), numbers(fit, "coefficients")
    spread, errors, first = (
        as_number(found.get("std.dev")),
        numbers(found, "std.err"),
        as_flag(fit.get("intercept")),
    )
    count, df = len(estimates) - first, len(numbers(found, "hat")) - len(estimates)
    explained = (numbers(fit.get("qr"), "qt")[int(first) : len(estimates)] ** 2).sum()
    ratio = explained / count / spread**2
    figures = [
        spread,
        explained / (explained + df * spread**2),
        ratio,
        count,
        df,
        *upper_tail("f", ratio, count, df),
    ]
    texts = [formatted(round(figure, digits)) for figure in figures]
    cells = np.c_[estimates, errors, estimates / errors, two_sided(estimates / errors, df)]
    headings = ["Estimate", "Std.Err", "t-value", "Pr(>|t|)"]
    table = matrix(cells, names_attr(fit.get("coefficients")), headings)
    if show:
        form = "Residual Standard Error={0}\nR-Square={1}\nF-statistic (df={3}, {4})={2}\np-value={5}\n\n"
        write(form.format(*texts))
        print_value(invoke("round", table, digits))
        write("\n\n")
    labels = ["Mean Sum Sq", "R Squared", "F-value", "Df 1", "Df 2", "Pr(>F)"]
    summary = matrix(np.array([texts], object), None, labels)
    return Invisible(record({"summary": summary, "coef.table": List([table])}))
