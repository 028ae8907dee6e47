"""`augment`: what a fit says of each observation."""

from __future__ import annotations

from typing import Any

from rlite.engine import Choice, Dots, Ignored, Unsupported, builtin, closure, invoke
from rlite.library.broom.tables import (
    Columns,
    augmented,
    bare,
    field,
    fields,
    grid_of,
    labels_of,
    tabled,
)
from rlite.values import (
    MISSING,
    NA,
    NA_REAL,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    inherits,
    is_matrix,
    is_numeric,
    length,
)

_NO_DOTS = Dots([], ())


def _predicted(fit: Value, newdata: Value, se_fit: bool, *dots: Dots, **options: Any) -> Columns:
    options |= {"newdata": newdata} if newdata is not None else {}
    result = invoke("predict", fit, *dots, **options, **({"se_fit": True} if se_fit else {}))
    values, errors = result.data[:2] if isinstance(result, List) else (result, None)
    if is_matrix(values) and options.get("interval", "none") != "none":
        columns = dict(zip((".fitted", ".lower", ".upper"), grid_of(values).T.copy(), strict=True))
    else:
        columns = {".fitted": values if inherits(fit, "mlm") else bare(values)}
    return columns | {".se.fit": bare(errors)}


def _misses(fit: Value, data: Value, fitted: Any) -> Any:
    """The residuals in new data, if those hold the response."""
    form: Any = invoke("formula", fit)
    needed = set(as_strings(invoke("all.vars", form.args[0])))
    if not needed <= set(as_strings(invoke("names", data))):
        return None
    response = invoke("eval", form.args[0], data, invoke("environment", form))
    return bare(invoke("-", response, fitted)) if is_numeric(response) else None


def _influence(fit: Value, **residual: str) -> Columns:
    sigma = closure("function(fit) influence(fit, do.coef = FALSE)$sigma")
    columns = {".hat": invoke("hatvalues", fit), ".sigma": invoke(sigma, fit)}
    if inherits(fit, "rlm"):
        columns |= {".cooksd": as_doubles(columns[".hat"]) * NA_REAL}
        columns |= {".std.resid": columns[".cooksd"]}
        return {name: bare(invoke("c", x)) for name, x in columns.items()}
    columns[".cooksd"] = invoke("cooks.distance", fit)
    columns[".std.resid"] = invoke("rstandard", fit, **residual)
    return {name: bare(x) for name, x in columns.items()}


def _rows(fit: Value, data: Value, newdata: Value) -> Value:
    if newdata is not None:
        return newdata
    return invoke("model.frame", fit) if data is MISSING else data


@builtin("""augment.lm(x, data = model.frame(x), newdata = NULL, se_fit = FALSE,
    interval = c("none", "confidence", "prediction"), conf.level = 0.95, ...)""")
def augment_lm(
    x: Value, data: Value, newdata: Value, se_fit: bool, interval: Choice, level: float, dots: Dots
) -> Value:
    """Add `.fitted`, `.resid` and measures of influence; for `newdata`, the predictions."""
    columns = _predicted(x, newdata, se_fit, dots, interval=interval, level=level)
    if newdata is not None:
        return augmented(newdata, columns | {".resid": _misses(x, newdata, columns[".fitted"])})
    residuals = invoke("residuals", x)
    if is_matrix(residuals):
        return augmented(data, columns | {".resid": residuals})
    return augmented(data, columns | {".resid": bare(residuals)} | _influence(x))


@builtin("""augment.glm(x, data = model.frame(x), newdata = NULL,
    type.predict = c("link", "response"), type.residuals = c("deviance", "pearson"),
    se_fit = FALSE, ...)""")
def augment_glm(
    x: Value, data: Value, newdata: Value, scale: Choice, kind: Choice, se_fit: bool, _dots: Ignored
) -> Value:
    """As for `lm`; `type.predict = "response"` gives probabilities or means."""
    columns = _predicted(x, newdata, se_fit or inherits(x, "gam"), type=scale)
    if newdata is not None:
        return augmented(newdata, columns)
    columns[".resid"] = bare(invoke("residuals", x, type=kind))
    if inherits(x, "gam"):
        more = {
            ".sigma": invoke("rep", NA, length(field(x, "hat"))),
            ".cooksd": invoke("cooks.distance", x),
        }
        return augmented(data, columns | fields(x, ".hat=hat") | more)
    return augmented(data, columns | _influence(x, type=kind))


@builtin("augment.nls(x, data, newdata = NULL, se_fit = FALSE, ...)")
@builtin("augment.loess(x, data, newdata = NULL, se_fit = FALSE, ...)")
@builtin("augment.ivreg(x, data, newdata = NULL, se_fit = FALSE, ...)")
@builtin("augment.merMod(x, data, newdata = NULL, se_fit = FALSE, ...)")
def augment_curve(
    x: Value,
    data: Value = MISSING,
    newdata: Value = None,
    se_fit: bool = False,
    dots: Dots = _NO_DOTS,
) -> Value:
    """Add `.fitted` and `.resid`."""
    if data is MISSING and inherits(x, "nls"):
        variables = """function(x) {
            used <- setdiff(all.vars(formula(x)), names(coef(x)))
            as.data.frame(mget(used, x$m$getEnv(), inherits = TRUE))
        }"""
        data = invoke(closure(variables), x)
    elif data is MISSING and inherits(x, "loess"):
        data = invoke("model.frame", field(x, "terms"), _data_of(x))
    if inherits(x, "loess"):
        columns = _predicted(x, newdata, False, dots, se=se_fit)
    else:
        columns = _predicted(x, newdata, se_fit, dots)
    if newdata is None:
        columns[".resid"] = bare(invoke("residuals", x))
    elif not inherits(x, "nls", "ivreg"):
        columns[".resid"] = _misses(x, newdata, columns[".fitted"])
    return augmented(_rows(x, data, newdata), columns)


def _data_of(fit: Value) -> Value:
    return invoke(closure("function(x) eval(x$call$data, environment(x$terms))"), fit)


@builtin("""augment.coxph(x, data = model.frame(x), newdata = NULL, type.predict = "lp",
    type.residuals = "martingale", ...)""")
@builtin("""augment.survreg(x, data = model.frame(x), newdata = NULL, type.predict = "response",
    type.residuals = "response", ...)""")
def augment_survival(
    x: Value, data: Value, newdata: Value, scale: str, kind: str, _dots: Ignored
) -> Value:
    """Add predictions with their standard errors, and residuals."""
    columns = _predicted(x, newdata, True, type=scale)
    if newdata is None:
        columns[".resid"] = bare(invoke("residuals", x, type=kind))
    return augmented(_rows(x, data, newdata), columns)


@builtin("augment.polr(x, data = model.frame(x), newdata = NULL, type.predict = 'class', ...)")
def augment_classes(
    x: Value, data: Value, newdata: Value, _kind: Unsupported, _dots: Ignored
) -> Value:
    """Add the likeliest class."""
    return augmented(_rows(x, data, newdata), _predicted(x, newdata, False))


@builtin("augment.kmeans(x, data, ...)")
def augment_kmeans(x: Value, data: Value, _dots: Ignored) -> Value:
    """Add each row's `.cluster`."""
    return augmented(data, {".cluster": invoke("factor", bare(field(x, "cluster")))})


@builtin("augment.prcomp(x, data = NULL, newdata = NULL, ...)")
def augment_components(x: Value, data: Value, newdata: Value, _dots: Ignored) -> Value:
    """Add the scores on each component."""
    scores = field(x, "x") if newdata is None else invoke("predict", x, newdata)
    names = [f".fitted{name}" for name in labels_of(scores, 1)]
    rows = newdata if newdata is not None else data
    if rows is None:
        rows = invoke(closure("function(x) as.data.frame(x)[0]"), scores)
    columns = dict(augmented(rows, dict(zip(names, grid_of(scores).T.copy(), strict=True))).items())
    labels = invoke("rownames", invoke("as.data.frame", rows))
    return tabled({".rownames": labels} | columns)


@builtin("augment.smooth.spline(x, data = x$data, ...)")
def augment_spline(x: Value, data: Value, _dots: Ignored) -> Value:
    """Add `.fitted` and `.resid`."""
    return augmented(data, {".fitted": invoke("fitted", x), ".resid": invoke("residuals", x)})


@builtin("augment.decomposed.ts(x, ...)")
def augment_decomposition(x: Value, _dots: Ignored) -> Value:
    """The parts of a series, and the series without its seasons."""
    remove = "-" if as_strings(field(x, "type")) == ["additive"] else "/"
    adjusted = bare(invoke(remove, field(x, "x"), field(x, "seasonal")))
    return tabled(
        fields(x, ".seasonal=seasonal .trend=trend .remainder=random") | {".seasadj": adjusted}
    )


@builtin("augment.stl(x, data = NULL, weights = TRUE, ...)")
def augment_stl(x: Value, data: Value, weights: bool, _dots: Ignored) -> Value:
    """The parts of a series, and the series without its seasons."""
    seasonal, trend, rest = grid_of(field(x, "time.series")).T.copy()
    columns = {".seasonal": seasonal, ".trend": trend, ".remainder": rest}
    columns |= {".weight": field(x, "weights") if weights else None, ".seasadj": trend + rest}
    return tabled(columns) if data is None else augmented(data, columns)


@builtin("augment.factanal(x, data = NULL, ...)")
def augment_factors(x: Value, data: Value, _dots: Ignored) -> Value:
    """Add the scores on each factor."""
    if (scores := field(x, "scores")) is None:
        raise RError('Cannot augment factanal objects fit with `scores = "none"`.')
    rows = data or invoke(closure("function(x) as.data.frame(x)[0]"), scores)
    columns = {f".fs{at}": each for at, each in enumerate(grid_of(scores).T.copy(), 1)}
    labels = invoke("rownames", invoke("as.data.frame", rows))
    return tabled({".rownames": labels} | dict(augmented(rows, columns).items()))
