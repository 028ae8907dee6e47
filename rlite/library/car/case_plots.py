"""Plots that pick out unusual observations."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, Promise, alias, builtin, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.car.panels import (
    COLOURS,
    Labels,
    draw,
    draw_smooth,
    is_wanted,
    off_centre,
    panels,
    scatter,
)
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.p_values import two_sided
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    box,
    character,
    data_frame,
    double,
    extract_member,
    inherits,
    integer_range,
    is_data_frame,
    is_matrix,
    match_choice,
    names_attr,
    names_of,
    record,
    replace_member,
    row_count,
    row_labels,
    shaped,
    warn,
    with_class,
)


def _robust_line(x: Array, y: Array) -> Array:
    return as_doubles(invoke("MASS::rlm", np.c_[np.ones(len(x)), x], y).get("coefficients"))


def _simulated_band(fit: List, repeats: int, level: float) -> Array:
    """Pointwise limits for the ordered studentised residuals of normal errors."""
    rows, df = len(numbers(fit, "residuals")), residual_df(fit)
    errors = as_doubles(invoke("rnorm", rows * repeats)).reshape(repeats, rows).T
    residuals = least_squares(design_of_fit(fit).columns, errors).residuals()
    scaled = residuals / np.sqrt(1 - as_doubles(invoke("hatvalues", fit)))[:, None]
    studentised = scaled / np.sqrt(((residuals**2).sum(0) - scaled**2) / (df - 1))
    return np.quantile(np.sort(studentised, 0), [(1 - level) / 2, (1 + level) / 2], 1)


def _confidence(envelope: Value) -> float:
    """The level that `envelope` asks for; zero for none."""
    if isinstance(envelope, List):
        return as_number(envelope.get("level", 0.95))
    return 0.95 if as_number(envelope) == 1 else as_number(envelope)


@builtin(
    """qqPlot(x, distribution = "norm", groups, data = NULL, envelope = TRUE, line = NULL, id = TRUE,
    grid = TRUE, simulate = TRUE, reps = 100, subset, layout = NULL, ...)""",
    needs="NROW(x) > 1, !is.list(x) || is.object(x)",
)
def quantile_plot(
    context: Context,
    x: Value,
    family: str | None = None,
    groups: Value = None,
    data: Value = None,
    envelope: Value = True,
    line: Value = None,
    identify: Value = True,
    grid: bool = True,
    simulate: bool = True,
    repeats: int = 100,
    subset: Promise | None = None,
    layout: Value = None,
    dots: Dots = NO_DOTS,
) -> Value | Invisible:
    """Plot a sample, or a fit's studentised residuals, against a distribution's quantiles.

    It draws a confidence band, and gives the positions of the two most extreme points.

    > car::qqPlot(mtcars$mpg)
    [1] 20 18
    """
    fit, title, names = None, context.label("x"), names_attr(x)
    family = family or ("t" if inherits(x, "lm") else "norm")
    formals = set(names_of(invoke("formals", f"q{family}")) or ())
    given = dict(zip(dots.names, dots, strict=True))
    shape = {name: given.pop(name) for name in list(given) if name and name in formals}
    if inherits(x, "glm"):
        raise RError("QQ plot for studentized residuals not available for glm")
    if inherits(x, "lm"):
        fit, title = replace_member(x, "na.action", None), f"Studentized Residuals({title})"
        omitted = extract_member(x, "na.action")  # positions count the rows that were left out
        padding = None if omitted is None else with_class(omitted, "exclude")
        names = names_attr(x := invoke("naresid", padding, invoke("rstudent", fit)))
        shape = {"df": residual_df(fit) - 1} if family == "t" else shape
    elif isinstance(x, Call):
        frame = make_frame(x, data, na_action="na.pass", subset=subset and subset.expr)
        (title, x), names = frame.items()[0], row_labels(frame)
        groups = invoke("interaction", *frame.data[1:]) if len(frame) > 1 else None
    if groups is not None:
        parts = invoke("split", double(as_doubles(x), names=names), groups, drop=True)
        with panels(len(parts), layout):
            for name, part in parts.items():
                titled = Dots([name, title, *dots], ("main", "ylab", *dots.names))
                quantile_plot(
                    context, part, family, None, None, envelope, line, identify, grid, dots=titled
                )
        return Invisible(None)
    values = as_doubles(x)
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    shares, y = as_doubles(invoke("ppoints", len(order))), values[order]
    z, quartiles = (
        as_doubles(invoke(f"q{family}", p, **shape)) for p in (shares, np.r_[0.25, 0.75])
    )
    style = Dots(list(given.values()), tuple(given))
    scatter(z, y, grid, style, xlab=f"{family} quantiles", ylab=title)
    line = match_choice(line or ("robust" if fit else None), ("quartiles", "robust", "none"))
    level, slope = (
        _robust_line(z, y)
        if line == "robust"
        else np.polyfit(quartiles, np.quantile(y, [0.25, 0.75]), 1)[::-1]
    )
    if line != "none":
        invoke("abline", level, slope, col=COLOURS[0], lwd=2)
    if confidence := _confidence(envelope):
        if fit and simulate:
            low, high = _simulated_band(fit, repeats, confidence)
        else:
            reach = slope * as_number(invoke("qnorm", (1 + confidence) / 2))
            reach *= np.sqrt(shares * (1 - shares) / len(y)) / invoke(f"d{family}", z, **shape).data
            low, high = level + slope * z - reach, level + slope * z + reach
        outline = np.r_[z, z[::-1]], np.r_[low, high[::-1]]
        invoke("polygon", *outline, col="#0000FF26", border=COLOURS[0])
    places, labels = np.full(len(values), np.nan), Labels(identify, names, len(values))
    places[order] = z
    chosen = labels.mark(places, values, off_centre(values))
    return labels.positions(np.sort(chosen) if fit else chosen) if len(chosen) else Invisible(None)


def _influence(fit: List, identify: Value) -> tuple[Labels, list[Array]]:
    fit = replace_member(fit, "na.action", None)
    measures = [invoke(name, fit) for name in ("rstudent", "hatvalues", "cooks.distance")]
    return Labels(identify, names_attr(measures[0]), len(measures[0])), [m.data for m in measures]


@builtin("influencePlot(model, scale = 10, id = TRUE, ...)")
def influence_plot(fit: List, scale: float, identify: Value, dots: Dots) -> Value | Invisible:
    """Plot studentised residuals against leverage, as circles with Cook's distance for their area.

    It gives the observations that are most extreme in any of the three.
    """
    labels, (residuals, hat, cook) = _influence(fit, identify)
    sizes = scale * np.sqrt(cook / np.nanmax(cook))
    scatter(hat, residuals, False, dots, cex=sizes, xlab="Hat-Values", ylab="Studentized Residuals")
    invoke("abline", h=np.r_[-2.0, 0, 2], v=hat.mean() * np.r_[2, 3], lty=2)
    chosen = np.sort(labels.mark(hat, residuals, np.abs(residuals), hat, cook))
    columns = {"StudRes": residuals[chosen], "Hat": hat[chosen], "CookD": cook[chosen]}
    return data_frame(columns, as_strings(labels.texts(chosen))) if len(chosen) else Invisible(None)


@builtin(
    """influenceIndexPlot(model, vars = c("Cook", "Studentized", "Bonf", "hat"), id = TRUE,
    grid = TRUE, ...)""",
    visible=False,
)
def index_plot(fit: List, wanted: Value, identify: Value, grid: bool, dots: Dots) -> None:
    """Plot measures of influence against the observations' positions."""
    labels, (residuals, hat, cook) = _influence(fit, identify)
    p_values = np.minimum(len(hat) * two_sided(residuals, residual_df(fit) - 1), 1)
    measures = {
        "cook": ("Cook's distance", cook, cook),
        "studentized": ("Studentized residuals", residuals, np.abs(residuals)),
        "bonf": ("Bonferroni p-value", p_values, np.abs(residuals)),
        "hat": ("hat-values", hat, hat),
    }
    names, index = as_strings(wanted), np.arange(1.0, len(hat) + 1)
    with panels(len(names), invoke("c", len(names), 1)):
        for name in names:
            title, values, score = measures[match_choice(name.lower(), list(measures))]
            scatter(index, values, grid, dots, type="h", xlab="Index", ylab=title)
            labels.mark(index, values, score)


def _draw_spread_line(level: Array, spread: Array, robust: bool) -> float:
    """Draw the line on logarithmic axes, and give the power that would make it flat."""
    x, y = np.log(level), np.log(spread)
    height, slope = _robust_line(x, y) if robust else np.polyfit(x, y, 1)[::-1]
    invoke("abline", height / np.log(10), slope, col=COLOURS[0], lty=2, lwd=2)
    return float(1 - slope)


def _spread_of_groups(
    x: Value, by: Value, start: float, robust: bool, grid: bool, dots: Dots
) -> Value:
    if isinstance(x, Call):
        frame = make_frame(x, by)
        if len(frame) != 2:
            raise RError("right-hand side of model has more than one variable")
        x, by = frame.data
    groups = invoke("split", x := double(as_doubles(x) + start), by, drop=True)
    if len(groups) < 2 or (as_doubles(x) <= 0).any():
        raise RError("positive numbers in at least two groups are needed; 'start' is added to all")
    hinges = np.array([as_doubles(invoke("fivenum", group))[1:4] for group in groups.data])
    order = np.argsort(hinges[:, 1], kind="stable")
    (low, level, high), names = (
        hinges[order].T.copy(),
        character(as_strings(names_attr(groups))).take(order),
    )
    scatter(level, high - low, grid, dots, log="xy", xlab="Median", ylab="Hinge-Spread")
    invoke("text", level, high - low, names, pos=4, xpd=True)
    columns = {"LowerHinge": low, "Median": level, "UpperHinge": high, "Hinge-Spread": high - low}
    power = _draw_spread_line(level, high - low, robust)
    return record(
        {"Statistics": data_frame(columns, names), "PowerTransformation": power}, "spreadLevelPlot"
    )


@builtin(
    "spreadLevelPlot(x, by = NULL, data = NULL, robust.line = TRUE, grid = TRUE, smooth = TRUE, "
    "start = 0, ...)"
)
def spread_level_plot(
    fit: Value,
    by: Value,
    data: Value,
    robust: bool,
    grid: bool,
    smooth: Value,
    start: float,
    dots: Dots,
) -> Value:
    """Plot spread against level, and suggest a power that evens it.

    It takes a fit, for its residuals, or groups, as `y ~ group` or as `x` and `by`.
    """
    if not isinstance(fit, List):
        return _spread_of_groups(fit, data or by, start, robust, grid, dots)
    spread, level = (as_doubles(invoke(name, fit)) for name in ("rstudent", "fitted"))
    if negative := int((level <= 0).sum()):
        warn(f"\n{negative} negative fitted value{'s' * (negative > 1)} removed")
    spread, level = np.abs(spread[level > 0]), level[level > 0]
    titles = {"xlab": "Fitted Values", "ylab": "Absolute Studentized Residuals"}
    scatter(level, spread, grid, dots, log="xy", **titles)
    power = _draw_spread_line(level, spread, robust)
    if is_wanted(smooth):
        draw_smooth(level, spread)
    return record({"PowerTransformation": power}, "spreadLevelPlot")


@builtin("print.spreadLevelPlot(x, ...)")
def print_spread_level(x: List, _dots: Ignored) -> Invisible:
    """Print the suggested power."""
    if x.get("Statistics") is not None:
        print_value(x.get("Statistics"))
    write(f"\nSuggested power transformation:  {formatted(x.get('PowerTransformation'))} \n")
    return Invisible(x)


@builtin("Boxplot(y, g = NULL, data = NULL, id = TRUE, subset = NULL, ...)")
def labelled_boxplot(
    context: Context,
    y: Value,
    groups: Value,
    data: Value,
    identify: Value,
    subset: Promise,
    dots: Dots,
) -> Value | Invisible:
    """Draw box plots, and name up to ten outliers, or `id = list(n = )`, at each end of each."""
    setting = identify if isinstance(identify, List) else record({})
    most = as_number(setting.get("n", 10))
    names, titles = None, {"ylab": context.label("y"), "xlab": context.label("g") if groups else ""}
    if isinstance(y, Call):
        frame = make_frame(y, data or groups, subset=subset.expr)
        (titles["ylab"], first), *rest = frame.items()
        names, titles["xlab"] = row_labels(frame), ":".join(name for name, _ in rest)
        y, rest = (frame, []) if len(y.args) == 1 and rest else (first, rest)
        groups = invoke("interaction", *frame.data[1:], sep=":", lex_order=True) if rest else None
    if is_data_frame(y) or is_matrix(y):
        y, titles = invoke("as.matrix", y), {}
        names = invoke("rep", invoke("rownames", y, do_NULL=False, prefix=""), invoke("ncol", y))
        groups = invoke(
            "gl", invoke("ncol", y), row_count(y), labels=invoke("colnames", y, do_NULL=False)
        )
    values = as_doubles(y)
    groups = invoke("as.factor", groups or np.ones(len(values)))
    boxes = draw("boxplot", invoke("split", values, groups), dots=dots, **titles)
    codes, chosen = as_integers(groups), []
    for code, whiskers in enumerate(shaped(boxes.get("stats")).T, 1):
        for sign, end in ((-1, whiskers[0]), (1, whiskers[-1])):
            far = np.flatnonzero((codes == code) & (sign * values > sign * end))
            chosen += (
                far if len(far) <= most else far[np.argsort(-sign * values[far])[: int(most)]]
            ).tolist()
    if not (is_wanted(identify) and chosen):
        return Invisible(None)
    labels = box(setting.get("labels") or names or integer_range(range(1, len(values) + 1))).take(
        np.array(chosen)
    )
    invoke("text", codes[chosen], values[chosen], labels, pos=4)
    return labels


alias("qqp", "qqPlot")
alias("slp", "spreadLevelPlot")
alias("infIndexPlot", "influenceIndexPlot")
