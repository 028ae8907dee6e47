"""Brant's (1990) test of whether an ordinal fit's slopes are the same at every cut."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, builtin, invoke
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.frames import frame_of_fit
from rlite.library.stats.models.wald import Estimates
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_string,
    as_strings,
    levels_of,
    matrix,
    names_attr,
    record,
    shaped,
    unsupported,
)


@builtin("poTest(model, ...)", needs="inherits(model, 'polr')")
def proportional_odds_test(fit: List, _dots: Ignored) -> Value:
    """Compare a fit of `polr` with a logistic regression for each cut, overall and slope by slope."""
    frame = frame_of_fit(fit)
    if as_string(fit.get("method")) != "logistic":
        raise RError("test for proportional odds is only for the logistic model")
    if frame.get("(weights)") is not None:
        unsupported("poTest() of a weighted fit; repeat each row as often as its weight")
    x, codes, levels = (
        design_of_fit(fit).columns.matrix(),
        as_integers(frame.data[0]),
        levels_of(frame.data[0]),
    )
    cuts, width = len(levels) - 1, x.shape[1] - 1
    fits = [
        invoke("glm.fit", matrix(x), (codes > cut + 1) * 1.0, family=invoke("binomial"))
        for cut in range(cuts)
    ]
    slopes = np.array([numbers(each, "coefficients")[1:] for each in fits])
    chances = [numbers(each, "fitted.values") for each in fits]
    # Each fit's slopes as linear functions of its responses.
    maps = [np.linalg.solve((x.T * (p * (1 - p))) @ x, x.T)[1:] for p in chances]

    def between(first: int, second: int) -> Array:
        both = chances[second] - chances[first] * chances[second]
        return (maps[first] * both) @ maps[second].T

    # As in car, a block below the diagonal repeats the one above, and is not transposed.
    covariance = np.block([[between(*sorted((i, j))) for j in range(cuts)] for i in range(cuts)])
    joint = Estimates(slopes.ravel(), covariance, [], np.ones(slopes.size, bool))
    steps, each = np.diff(np.eye(cuts), axis=0), np.eye(width)
    statistics = np.array(
        [joint.statistic(np.kron(steps, rows)) for rows in (each, *each[:, None])]
    )
    df = (cuts - 1) * np.r_[width, np.ones(width)]
    estimates = np.vstack(
        [np.full(cuts + 1, NA_REAL), np.c_[numbers(fit, "coefficients"), slopes.T]]
    )
    table = matrix(
        np.c_[estimates, statistics, df, upper_tail("chisq", statistics, df)],
        ["Overall", *as_strings(names_attr(fit.get("coefficients")))],
        ["b[polr]", *(f"b[>{level}]" for level in levels[:-1]), "Chisquare", "df", "Pr(>Chisq)"],
    )
    return record({"call": fit.get("call"), "table": table}, "poTest")


@builtin("print.poTest(x, digits = 3, ...)")
def print_proportional_odds(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the slopes and their tests."""
    write(f"\nTests for Proportional Odds\n{call_text(x.get('call'))}\n\n")
    last = shaped(x.get("table")).shape[1]
    places = {"cs_ind": np.arange(1, last - 2), "tst_ind": last - 2, "zap_ind": last - 1}
    invoke(
        "printCoefmat", x.get("table"), dots, digits=digits, na_print="", has_Pvalue=True, **places
    )
    return Invisible(x)
