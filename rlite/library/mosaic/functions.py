"""Models and formulas as functions, and how well a model fits."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    closure,
    current,
    evaluate,
    generic,
    invoke,
)
from rlite.library.base.language.formulas import names_in
from rlite.library.mosaic.repetition import fit_statistics
from rlite.library.mosaic.summaries import pieces_of, variables_of
from rlite.library.stats.models.expansion import with_dot_replaced
from rlite.library.stats.models.formulas import environment_of
from rlite.syntax import deparse, parse_one
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Environment,
    Function,
    List,
    Pairlist,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_strings,
    box,
    character,
    inherits,
    is_call_to,
    make_call,
    names_of,
    unsupported,
)

generic(
    "makeFun(object, ...)",
    """Make a function from a fitted model, or from a formula such as `a * x^2 ~ x`.

    A model's function takes its predictors as arguments, and predicts on the response's scale.
    """,
)

_INVERSES = {"log": "exp(.)", "log2": "2^(.)", "log10": "10^(.)", "sqrt": "(.)^2"}


def _function(formals: dict[str, Value], body: Value, env: Environment) -> Any:
    return evaluate(
        make_call(
            "function", Pairlist(list(formals.values()), {"names": character(list(formals))}), body
        ),
        env,
    )


@builtin("makeFun.formula(object, ...)")
def formula_function(formula: Call, dots: Dots) -> Any:
    """The left side as a function of the names on the right, and of its other names after them."""
    if len(formula.args) != 2:
        raise RError("the formula needs an expression on its left, and its inputs on its right")
    body, env = formula.args[0], environment_of(formula)
    inputs = list(names_in(formula.args[1]))
    others = [name for name in names_in(body) if name in dots.names or env.where(name) is None]
    return _function({name: dots.get(name, MISSING) for name in inputs + others}, body, env)


@builtin("makeFun.default(object, ..., transformation = NULL)", needs="!is.null(object)")
def model_function(fit: Value, dots: Dots, transformation: Value) -> Value:
    """A fit's predictions as a function. A log or a root of the response is undone."""
    if isinstance(fit, Function):
        return fit
    response, right = invoke("formula", fit).args
    parameters = names_of(invoke("coef", fit)) if inherits(fit, "nls") else ()
    inputs = [name for name in names_in(right) if name not in (parameters or ()) and name != "pi"]
    rows = Call(Symbol("data.frame"), [*map(Symbol, inputs), False], [*inputs, "check.names"])
    options = {"type": "response"} if inherits(fit, "glm") else {}
    body: Value = make_call("predict", Symbol(".fit"), rows, DOTS, **options)
    if transformation is not None:
        body = make_call(".transformation", body)
    elif is_call_to(response, *_INVERSES) and len(response.args) == 1:
        body = with_dot_replaced(parse_one(_INVERSES[response.head]), body)
    env = Environment(current().library_env, {".fit": fit, ".transformation": transformation})
    return _function(
        {name: dots.get(name, MISSING) for name in inputs} | {"...": MISSING}, body, env
    )


@builtin("rsquared(x, ...)")
def r_squared(fit: Value, _dots: Ignored) -> Value:
    """The share of the response's variance that a linear model explains."""
    if isinstance(fit, List) and inherits(fit, "summary.lm"):
        return fit.get("r.squared")
    if not isinstance(fit, List) or not inherits(fit, "lm") or inherits(fit, "glm"):
        raise RError("rsquared needs a model fitted by lm")
    return fit_statistics(fit)["r.squared"]


@builtin("msummary(object, ...)", visible=False)
def short_summary(fit: Value, dots: LazyDots) -> Value:
    """Print a model's summary from its coefficients on."""
    summary = invoke("summary", fit, dots)
    lines = as_strings(invoke("capture.output", summary))
    start = next((at + 1 for at, line in enumerate(lines) if line.startswith("Coefficients")), 0)
    current().write("".join(f"{line}\n" for line in lines[start:]))
    return summary


@builtin("plotPoints(x, data = NULL, add = FALSE, ...)", visible=False)
def plot_points(formula: Value, data: Value, add: bool, dots: LazyDots) -> None:
    """Draw a scatter plot of `y ~ x`."""
    invoke("points" if add else "plot", formula, dots, data=data)


@builtin("plotFun(object, ..., add = FALSE, xlim = NULL, npts = 200)", visible=False)
def plot_function(formula: Call, dots: Dots, add: bool, limits: Value, count: int) -> None:
    """Draw `expression ~ x` as a curve, over `xlim` or `x.lim`, or across the current plot."""
    name, *more = names_in(formula.args[-1])
    if more:
        unsupported("plotFun of more than one variable")
    limits = dots.get(f"{name}.lim", limits)
    ends = as_doubles(limits or (invoke("par", "usr") if add else box(np.array([0.0, 1.0]))))
    x, used = np.linspace(ends[0], ends[1], count), [*names_in(formula.args[0]), f"{name}.lim"]
    y = invoke(formula_function(formula, dots), x)
    style = {
        key: value for key, value in zip(dots.names, dots.values, strict=True) if key not in used
    }
    style = style if add else {"type": "l", "xlab": name, "ylab": deparse(formula.args[0])} | style
    invoke("lines" if add else "plot", x, y, Dots(list(style.values()), tuple(style)))


@builtin("plotModel(mod, ...)", needs="inherits(mod, 'lm')")
def plot_model(fit: List, _dots: Unsupported) -> Value:
    """A ggplot of a fit's data and predictions along its first predictor, coloured by the second."""
    source = """function(fit) {
        d <- get_all_vars(formula(fit), eval(fit$call$data, environment(formula(fit))))
        inputs <- lapply(intersect(names(d), all.vars(formula(fit)[[3]])), as.name)
        d$.fitted <- predict(fit, d, type = "response")
        group <- if (length(inputs) == 2) inputs[[2]]
        ggplot2::ggplot(d, ggplot2::aes(!!inputs[[1]], !!formula(fit)[[2]], colour = !!group)) +
            ggplot2::geom_point() + ggplot2::geom_line(ggplot2::aes(y = .fitted, group = !!(group %||% 1)))
    }"""
    if not 1 <= len(list(names_in(invoke("formula", fit).args[-1]))) <= 2:
        unsupported("plotModel() of other than one or two predictors")
    return invoke(closure(source), fit)


@builtin("mplot(object, which = c(1, 2, 3, 5), ...)", visible=False)
def diagnostic_plots(fit: Value, which: Value, dots: LazyDots) -> None:
    """Draw the diagnostic plots of a fit, or the intervals of `TukeyHSD`."""
    if not inherits(fit, "lm", "TukeyHSD"):
        unsupported("mplot() of other than a fit or the result of TukeyHSD()")
    invoke("plot", fit, dots, **({"which": which, "ask": False} if inherits(fit, "lm") else {}))


@builtin("bargraph(x, data = NULL, type = c('count', 'proportion', 'percent'), ...)")
def bar_graph(formula: Call, data: Value, kind: Choice, dots: LazyDots) -> Value:
    """A lattice chart of the counts of `~ a`, or of `~ a | b` in a panel for each `b`."""
    counts = invoke("as.data.frame", invoke("mosaic::tally", formula, data=data, format=kind))
    shown = Call(Symbol("~"), [Symbol("Freq"), formula.args[-1]], None, formula.attrs)
    return invoke("lattice::barchart", shown, counts, dots, origin=0.0, horizontal=False)


@builtin(
    "histogram(x, data = NULL, ..., type = 'density', width = NULL, center = 0, v = NULL, groups = NULL)"
)
def histogram(
    context: Context,
    x: Promise,
    data: Value,
    dots: LazyDots,
    kind: str,
    width: float | None,
    centre: float,
    lines: Value,
    _groups: Promise | None = None,
) -> Value:
    """lattice's histogram, whose bars may be given a `width` and a `center`, with lines at `v`."""
    more: dict[str, Any] = {"data": data} if data is not None else {}
    if context.supplied("groups"):
        unsupported("'groups' in a histogram; use ~ y | group")
    if width is not None:
        values = pieces_of(variables_of(context, x, data)[0], {})[0][1]
        low, high = (as_doubles(invoke("range", values, finite=True)) - centre) / width
        more["breaks"] = invoke(
            "seq",
            centre + (np.ceil(low - 0.5) - 0.5) * width,
            centre + (np.ceil(high - 0.5) + 0.5) * width,
            by=width,
        )
    if lines is not None:
        source = (
            "function(x, ...) { lattice::panel.histogram(x, ...); lattice::panel.abline(v = v) }"
        )
        more["panel"] = closure(source, v=lines)
    return invoke("lattice::histogram", x, dots, type=kind, **more)
