"""Reports, predictions and plots of additive models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.gam.fitting import smooth_values, smoother_of
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import (
    environment_of,
    has_intercept,
    term_labels,
    to_formula,
)
from rlite.library.stats.models.frames import columns_for_fit, frame_for_prediction
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import upper_tail
from rlite.syntax import parse_one
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    MISSING,
    Array,
    List,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    character,
    dimnames_of,
    double,
    inherits,
    is_call_to,
    is_logical,
    is_numeric,
    length,
    matrix,
    names_attr,
    record,
    shaped,
    warn,
    with_class,
)


def _dispersion(fit: List) -> float:
    pearson = numbers(fit, "weights") @ numbers(fit, "residuals") ** 2
    return Family(fit.get("family")).fixed_dispersion or pearson / as_number(fit.get("df.residual"))


def _rounded(x: Value, places: int, digits: int | None = None) -> str:
    return formatted(invoke("round", x, places), digits)


def _write_omissions(fit: List) -> None:
    if fit.get("na.action") is not None:
        write(f"{as_string(invoke('naprint', fit.get('na.action')))} \n")


@builtin("print.Gam(x, digits = 5, ...)", visible=False)
def print_gam(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print an additive model's call, degrees of freedom and deviance."""
    fit = fit_of_class(x, "Gam")
    write_call(fit, after="\n\n")
    write(
        f"Degrees of Freedom: {as_int(fit.get('df.null'))} total; "
        f"{_rounded(fit.get('df.residual'), digits)} Residual\n"
    )
    write(f"Residual Deviance: {_rounded(fit.get('deviance'), digits)} \n")
    _write_omissions(fit)
    return x


def _parametric_tests(fit: List) -> Value:
    owners = as_integers(fit.get("assign"))[~np.isnan(numbers(fit, "coefficients"))]
    terms, left = np.unique(owners[owners > 0]), as_number(fit.get("df.residual"))
    squares = np.bincount(owners, numbers(fit, "effects")[: len(owners)] ** 2)[terms]
    squares = np.append(squares, numbers(fit, "weights") @ numbers(fit, "residuals") ** 2)
    df = np.append(np.bincount(owners)[terms], left)
    ratio = np.append((squares / df)[:-1] / (squares[-1] / left), np.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df, "F value": ratio}
    rows = [*(term_labels(fit.get("terms"))[at - 1] for at in terms), "Residuals"]
    return anova_table(
        columns | {"Pr(>F)": upper_tail("f", ratio, df, left)},
        rows,
        ["Anova for Parametric Effects"],
    )


def _nonparametric_tests(fit: List, dispersion: float) -> Value:
    if fit.get("nl.df") is None:
        return None
    rows = ["(Intercept)"] * has_intercept(fit.get("terms")) + term_labels(fit.get("terms"))
    df, chisq = (
        as_doubles(invoke("[", fit.get(name), character(rows))) for name in ("nl.df", "nl.chisq")
    )
    columns = {"Npar Df": df.round(1), "Npar Chisq": chisq / dispersion}
    if Family(fit.get("family")).fixed_dispersion:
        columns["P(Chi)"] = upper_tail("chisq", chisq / dispersion, df)
    else:
        ratio = columns.pop("Npar Chisq") / df
        columns |= {
            "Npar F": ratio,
            "Pr(F)": 1 - as_doubles(invoke("pf", ratio, df, fit.get("df.residual"))),
        }
    return anova_table(columns, rows, ["Anova for Nonparametric Effects"])


@builtin("summary.Gam(object, dispersion = NULL, ...)")
def summarise_gam(x: Value, dispersion: float | None, _dots: Ignored) -> Value:
    """Test the straight part of each term, and what each smooth adds to its straight part."""
    fit = fit_of_class(x, "Gam")
    dispersion = dispersion or _dispersion(fit)
    fields: dict[str, Any] = {
        "call": fit.get("call"),
        "terms": fit.get("terms"),
        "anova": _nonparametric_tests(fit, dispersion),
        "parametric.anova": _parametric_tests(fit),
        "dispersion": double([dispersion], names=[Family(fit.get("family")).name]),
        "df": double(
            [
                length(fit.get("residuals")) - as_number(fit.get("df.residual")),
                as_number(fit.get("df.residual")),
            ]
        ),
        "deviance.resid": invoke("residuals", fit, type="deviance"),
    }
    kept = ("deviance", "null.deviance", "aic", "iter", "na.action")
    return record(fields | {name: fit.get(name) for name in kept}, "summary.Gam")


@builtin("print.summary.Gam(x, digits = max(3, getOption('digits') - 3), ...)", visible=False)
def print_gam_summary(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the summary of an additive model."""
    fit = fit_of_class(x, "summary.Gam")
    write_call(fit, "\nCall: ", "\nDeviance Residuals:\n")
    shown, (used, left) = fit.get("deviance.resid"), numbers(fit, "df")
    if left > 5:
        shown = double(
            as_doubles(invoke("quantile", shown, na_rm=True)),
            names=["Min", "1Q", "Median", "3Q", "Max"],
        )
    invoke("print", shown, digits=digits)
    family, scale = (
        as_string(names_attr(fit.get("dispersion"))),
        _rounded(fit.get("dispersion"), digits),
    )
    write(f"\n(Dispersion Parameter for {family} family taken to be {scale})\n\n")
    for title, name, df in (
        ("    Null", "null.deviance", used + left - 1),
        ("Residual", "deviance", left),
    ):
        write(
            f"{title} Deviance: {_rounded(fit.get(name), digits)} "
            f"on {_rounded(df, digits)} degrees of freedom\n"
        )
    write(f"AIC: {_rounded(fit.get('aic'), digits)} \n")
    _write_omissions(fit)
    write(f"\nNumber of Local Scoring Iterations: {formatted(fit.get('iter'))} \n\n")
    invoke("print", fit.get("parametric.anova"))
    write("\n")
    if fit.get("anova") is not None:
        invoke("print", fit.get("anova"))
    return x


@builtin('anova.Gam(object, ..., test = c("Chisq", "F", "Cp"))')
def gam_anova(x: Value, others: Dots, test: Choice) -> Value:
    """Compare nested models; for one model, test whether each smooth is more than a line."""
    fit = fit_of_class(x, "Gam")
    if not others:
        return _nonparametric_tests(fit, _dispersion(fit))
    plain = [
        with_class(each, "glm", "lm") if inherits(each, "Gam") else each for each in (fit, *others)
    ]
    return invoke("anova", *plain, test=test)


def _bends(fit: List, newdata: Value) -> dict[str, tuple[Array, Any]]:
    """What each smooth adds to its straight part, and the variance of that if it is known."""
    if fit.get("smooth") is None:
        return {}
    frame = None if newdata is None else frame_for_prediction(fit, newdata)
    found = {}
    for at, (name, column) in enumerate(fit.get("smooth.frame").items()):
        bend = shaped(fit.get("smooth"))[:, at]
        if frame is None:
            parts = bend, shaped(fit.get("var"))[:, at]
            bend, variance = (
                as_doubles(padded(fit.get("na.action"), double(each))) for each in parts
            )
        else:
            smoother, points = smoother_of(column, False), smooth_values(frame.get(name))
            smoother.weigh(numbers(fit, "weights"))
            bend, variance = smoother(bend + numbers(fit, "residuals"), np.nan_to_num(points)), None
        found[name] = bend, variance
    return found


@builtin(
    """predict.Gam(object, newdata, type = c("link", "response", "terms"), dispersion = NULL,
    se.fit = FALSE, na.action = na.pass, terms = NULL, ...)"""
)
def predict_gam(
    x: Value,
    newdata: Value = None,
    kind: Choice = "link",
    dispersion: float | None = None,
    se_fit: bool = False,
    _na_action: Unsupported = None,
    terms: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Predict the additive predictor, the mean or each term. Smooths give no errors for new data."""
    fit = fit_of_class(x, "Gam")
    bends, scale, link = (
        _bends(fit, newdata),
        np.sqrt(dispersion or _dispersion(fit)),
        Family(fit.get("family")).link,
    )
    if se_fit and bends and newdata is not None:
        warn("No standard errors (currently) for gam predictions with newdata")
        se_fit = False
    options = {"type": "terms", "terms": terms} if kind == "terms" else {}
    straight = invoke(
        "predict",
        with_class(fit, "lm"),
        *[newdata] * (newdata is not None),
        se_fit=True,
        scale=scale,
        **options,
    )
    like = box(straight.get("fit"))
    value, spread = np.array(shaped(like)), shaped(box(straight.get("se.fit"))) ** 2
    for name, (bend, variance) in bends.items():
        labels = as_strings(dimnames_of(like)[1]) if kind == "terms" else [name]
        if name in labels:
            at = (slice(None), labels.index(name)) if kind == "terms" else slice(None)
            value[at] += bend
            spread[at] += scale**2 * variance if se_fit else 0
    if newdata is None and kind != "terms":
        like = padded(fit.get("na.action"), fit.get("additive.predictors"))
        value = like.data
    error = np.sqrt(spread)
    if kind == "response":
        value, error = link.inverse(value), error * np.abs(link.slope(value))
    predicted = double(value.ravel("F"), like.attrs)
    if not se_fit:
        return predicted
    errors = matrix(
        error.reshape(len(error), -1),
        names_attr(fit.get("residuals")) if newdata is None else None,
        dimnames_of(like)[1] if kind == "terms" else None,
    )
    return record({"fit": predicted, "se.fit": errors, "residual.scale": scale})


@builtin("preplot.Gam(object, newdata, terms = NULL, ...)")
def plot_values(
    x: Value, newdata: List | None = None, terms: Value = None, _dots: Ignored = None
) -> Value:
    """Give what `plot` draws of each term: its variable, its values and their standard errors."""
    fit, found = with_fields(fit_of_class(x, "Gam"), na_action=None), {}
    predicted = predict_gam(fit, newdata, "terms", None, newdata is None, None, terms)
    values, errors = (
        (predicted.get("fit"), predicted.get("se.fit"))
        if isinstance(predicted, List)
        else (predicted, None)
    )
    for at, label in enumerate(as_strings(dimnames_of(values)[1]), 1):
        names = invoke("all.vars", parse_one(label))
        data = newdata or columns_for_fit(
            fit_of_class(x, "Gam"),
            invoke("reformulate", names, env=environment_of(fit.get("terms"))),
        )
        found[label] = record(
            {
                "x": data.get(as_string(names))
                if length(names) == 1
                else invoke("as.list", invoke("[", data, names)),
                "y": invoke("[", values, MISSING, at),
                "se.y": errors and invoke("[", errors, MISSING, at),
                "xlab": names,
                "ylab": f"partial for {label}" if label == as_string(names) else label,
            },
            "preplot.Gam",
        )
    return record(found, "preplot.Gam")


def _draw_levels(x: Value, lines: list[Array], rug: bool, dots: Dots, **frame: Any) -> None:
    """A bar for each level, as wide as the level is common."""
    groups = invoke("factor", x)
    _, first, counts = np.unique(as_integers(groups), return_index=True, return_counts=True)
    gap = counts.sum() / (10 * len(counts))
    right = np.cumsum(counts + gap)
    left, middle = right - counts, right - counts / 2
    invoke("plot", double([left[0], right[-1]]), frame["ylim"], dots, type="n", xaxt="n", **frame)
    invoke("axis", 3, at=middle, labels=attr(groups, "levels"), tick=False)
    for at, line in enumerate(lines):
        inset = counts / 4 * bool(at)
        invoke("segments", left + inset, line[first], right - inset, line[first])
    if len(lines) > 1:
        invoke("segments", middle, lines[1][first], middle, lines[2][first], lty=2)
    # The marks are drawn at random even if they are not shown, as the seed must move on alike.
    marks = invoke("runif", int(counts.sum()), left.repeat(counts), right.repeat(counts))
    if rug:
        invoke("rug", marks)


@builtin(
    """plot.Gam(x, residuals = NULL, rugplot = TRUE, se = FALSE, scale = 0, ask = FALSE,
    terms = NULL, xlab = NULL, ylab = NULL, ylim = NULL, ...)""",
    visible=False,
)
def plot_gam(
    x: Value,
    residuals: Value,
    rug: bool,
    se: bool,
    scale: float,
    _ask: Unsupported,
    terms: Value,
    xlab: Value,
    ylab: Value,
    ylim: Value,
    dots: Dots,
) -> Value:
    """Plot each term of an additive or linear model against its variable, with `se` bands."""
    whole = fit_of_class(x, "lm")
    fit = with_fields(whole, na_action=None)
    predicted = invoke("predict", fit, type="terms", se_fit=True, terms=terms)
    if is_logical(residuals):
        residuals = invoke("residuals", fit, type="deviance") if as_flag(residuals) else None
    for at, label in enumerate(as_strings(dimnames_of(predicted.get("fit"))[1])):
        if is_call_to(parse_one(label), ":"):
            warn('No terms saved for "a:b" style interaction terms')
            continue
        y, margin = shaped(predicted.get("fit"))[:, at], 2 * shaped(predicted.get("se.fit"))[:, at]
        column, names = (
            invoke("model.frame", fit).get(label),
            as_strings(invoke("all.vars", parse_one(label))),
        )
        if inherits(column, "smooth") and smooth_values(column).shape[1] == 2:
            surface = invoke(
                own("akima", "interp"), *smooth_values(column).T.copy(), y.copy(), duplicate="mean"
            )
            invoke("persp", surface, dots, xlab=names[0], ylab=names[1], zlab=label)
            continue
        if inherits(column, "smooth"):
            column = double(smooth_values(column)[:, 0])
        elif is_numeric(column) and label != names[0]:
            inner = to_formula(f"~ `{names[0]}`", environment_of(fit.get("terms")))
            column = columns_for_fit(whole, inner).data[0]
        lines = [y, y - margin, y + margin][: 1 + 2 * se]
        partial = None if residuals is None else y + as_doubles(residuals)
        low, high = as_doubles(invoke("range", *lines, partial))
        room = max(scale - (high - low), 0) / 2
        titles = {
            "xlab": names[0] if xlab is None else xlab,
            "ylab": (f"partial for {label}" if label == names[0] else label)
            if ylab is None
            else ylab,
            "ylim": double([low - room, high + room]) if ylim is None else ylim,
        }
        if not is_numeric(column):
            _draw_levels(column, lines, rug, dots, **titles)
            continue
        where, first = np.unique(as_doubles(column), return_index=True)
        invoke("plot", where, y[first], dots, type="l", **titles)
        for band in lines[1:]:
            invoke("lines", where, band[first], dots, **({} if "lty" in dots.names else {"lty": 3}))
        if partial is not None:
            invoke("points", column, partial)
        if rug:
            # The band of a straight line closes at the mean, which gets a mark too.
            slopes = np.diff(y[first]) / np.diff(where)
            is_straight = len(lines) > 1 and np.allclose(slopes, slopes[:1], atol=0)
            marks = np.r_[as_doubles(column), [as_doubles(column).mean()] * is_straight]
            invoke("rug", invoke("jitter", marks), quiet=True)
    return x
