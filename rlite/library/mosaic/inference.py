"""Tests that take a formula and raw observations, and the parts of their results."""

from __future__ import annotations

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    alias,
    builtin,
    invoke,
)
from rlite.library.mosaic.summaries import counts_of, pieces_of, success_among, variables_of
from rlite.syntax import deparse
from rlite.toolkit.fields import with_fields
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.wording import write
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    data_frame,
    dimnames_of,
    double,
    inherits,
    is_call_to,
    is_numeric,
    length,
    record,
    with_class,
)


def _is_formula(x: Promise, dots: LazyDots) -> bool:
    return is_call_to(x.expr, "~") or ("data" not in dots.names and inherits(x.force(), "formula"))


def _with_data(dots: LazyDots) -> tuple[Value, LazyDots]:
    """The data, named or given next, and the other arguments."""
    if "data" not in dots.names and len(dots) and dots.names[0] is None:
        return dots.args[0].force(), LazyDots(dots.args[1:], dots.names[1:])
    return dots.get("data"), dots.without("data")


@builtin("t.test(x, ..., groups = NULL)")
@builtin("cor.test(x, ..., groups = NULL)")
def test_by_formula(
    context: Context, x: Promise, dots: LazyDots, _groups: Promise | None = None
) -> Value:
    """The usual test, which here also takes `~ y` for one sample, or `y ~ x` for a correlation."""
    name = f"stats::{context.generic}"
    if not _is_formula(x, dots):
        return invoke(name, x, dots)
    data, rest = _with_data(dots)
    subjects, groups = variables_of(context, x, data)
    if groups and context.generic == "t.test":
        test = invoke(
            name,
            invoke("reformulate", "g", "y"),
            record(
                {"y": pieces_of(subjects, {})[0][1], "g": invoke("interaction", *groups.values())}
            ),
            rest,
        )
        return with_fields(test, data_name=f"{', '.join(subjects)} by {', '.join(groups)}")
    return with_fields(
        invoke(name, *(subjects | groups).values(), rest), data_name=" and ".join(subjects | groups)
    )


alias("t_test", "t.test")
alias("cor_test", "cor.test")


@builtin("prop.test(x, ..., success = NULL, groups = NULL)")
@builtin("binom.test(x, ..., success = NULL, groups = NULL)")
def test_of_shares(
    context: Context,
    x: Promise,
    dots: LazyDots,
    success: Value = None,
    _groups: Promise | None = None,
) -> Value:
    """The usual test, which here also takes observations: `~ y`, or `y ~ group` to compare groups.

    It is about the share of `success`: by default TRUE, 1 or the first level.
    """
    name = f"stats::{context.generic}"
    if _is_formula(x, dots):
        data, dots = _with_data(dots)
    elif (data := dots.get("data")) is None and is_numeric(x.force()):
        return invoke(name, x, dots)
    subjects, groups = variables_of(context, x, data)
    table = counts_of(subjects, groups, "no")
    if len(subjects) != 1 or not length(table):
        raise RError("the formula must name one variable with some values, as in ~ y or y ~ group")
    levels = as_strings(dimnames_of(table)[0])
    counts, level = as_doubles(table).reshape(-1, len(levels)), success_among(levels, success)
    test = invoke(name, counts[:, levels.index(level)].copy(), counts.sum(1), dots.without("data"))
    return with_fields(
        test, data_name=f"{' by '.join(subjects | groups)}  [with success = {level}]"
    )


alias("prop_test", "prop.test")


@builtin("xchisq.test(x, ...)")
def explained_chisq_test(x: Promise, dots: LazyDots) -> Invisible:
    """Print `chisq.test` of a table or formula, with the expected counts and the residuals."""
    if _is_formula(x, dots):
        data, rest = _with_data(dots)
        test = with_fields(
            invoke("chisq.test", invoke("mosaic::tally", x, data=data, useNA="no"), rest),
            data_name=deparse(x.expr),
        )
    else:
        test = invoke("chisq.test", x, dots)
    invoke("print", test)
    for part in ("observed", "expected", "residuals"):
        write(f"{part.title()}:\n")
        invoke("print", invoke("round", test.get(part), 2))
    return Invisible(test)


@builtin("pval(x, ...)", needs="inherits(x, 'htest')")
def p_value(test: List, _dots: Ignored) -> Value:
    """The p-value of a test."""
    return double(as_doubles(test.get("p.value")), names=["p.value"])


@builtin("stat(x, ...)", needs="inherits(x, 'htest')")
def statistic(test: List, _dots: Ignored) -> Value:
    """The statistic of a test."""
    return test.get("statistic")


@builtin("confint.htest(object, ...)")
def interval_of(test: List, _dots: Unsupported) -> Value:
    """A test's estimates and confidence interval, in one row. The test itself sets the level."""
    if (interval := test.get("conf.int")) is None:
        raise RError("this test has no confidence interval")
    ends = dict(zip(("lower", "upper"), as_doubles(interval).tolist(), strict=True))
    return data_frame(
        {
            **dict(invoke("as.list", test.get("estimate")).items()),
            **ends,
            "level": attr(interval, "conf.level"),
        }
    )


@builtin("TukeyHSD.lm(x, ...)")
def compare_levels(fit: List, dots: LazyDots) -> Value:
    """Tukey's comparisons of the levels of a linear fit's factors."""
    return invoke("TukeyHSD", with_class(fit, "aov", "lm"), dots)


@builtin("relrisk(x)")
@builtin("oddsRatio(x)")
def ratio_of_rows(context: Context, table: Value) -> float:
    """The risk, or the odds, of the first column in the second row of a table over that in the first."""
    counts = numeric_matrix(table, "x")
    if counts.shape != (2, 2):
        raise RError("the table must have two rows and two columns")
    first, second = counts[:, 0] / (counts.sum(1) if context.generic == "relrisk" else counts[:, 1])
    return float(second / first)
