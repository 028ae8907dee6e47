"""Pictures of series and forecasts as ggplots."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Unsupported, builtin, invoke, labelled
from rlite.library.forecast.inputs import Series
from rlite.library.forecast.plots import (
    bands_of,
    blend,
    by_year,
    ets_parts,
    history_of,
    inverse_roots,
)
from rlite.library.forecast.seasons import season_names
from rlite.library.stats.series.timing import Timing, series
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import numbered
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    box,
    character,
    data_frame,
    dimnames_of,
    inherits,
    is_character,
    length,
    make_factor,
    names_of,
    record,
    row_count,
    to_value,
    unbox,
    unsupported,
)


def _gg(name: str, *args: Any, **named: Any) -> Any:
    return invoke(own("ggplot2", name), *args, **named)


def _table(**columns: Any) -> Value:
    return data_frame([(name, box(to_value(column))) for name, column in columns.items()])


def _mapping(*names: str, **renamed: str) -> Value:
    columns = {name: name for name in names} | renamed
    return _gg("aes_string", **columns)


def _plot(data: Value, mapping: Value, *parts: Value, **titles: Value) -> Value:
    return invoke("+", _gg("ggplot", data, mapping), List([*parts, _gg("labs", **titles)]))


def _long(x: Value, names: list[str] | None = None) -> Value:
    """The times, values and series of each observation."""
    count, width = row_count(x), length(x) // row_count(x)
    given = dimnames_of(x)[1] if width > 1 else None
    names = names or (numbered(width, "Series ") if given is None else as_strings(given))
    which = make_factor(np.repeat(np.arange(1, width + 1, dtype=np.int32), count), names)
    return _table(x=np.tile(Timing.of(x).times, width), y=as_doubles(x), series=which)


def _stacked(x: Value, /, **titles: Value) -> Value:
    panels = _gg("facet_grid", invoke("as.formula", "series ~ ."), scales="free_y")
    return _plot(
        _long(x),
        _mapping("x", "y"),
        _gg("geom_line", na_rm=True),
        panels,
        **{"x": "Time", "y": ""} | titles,
    )


@builtin(
    """autoplot.ts(object, ..., series = NULL, colour = TRUE, facets = FALSE, xlab = "Time",
    ylab = NULL, main = NULL)"""
)
def autoplot_series(
    context: Context,
    x: Value,
    dots: Dots,
    name: str | None,
    colour: Value,
    facets: bool,
    xlab: Value,
    ylab: Value,
    title: Value,
) -> Value:
    """A ggplot of series against time: in colours, or with `facets` one above another."""
    titles = {"x": xlab, "y": context.label("object") if ylab is None else ylab, "title": title}
    is_several = length(x) > row_count(x)
    if inherits(x, "mstl") or (facets and is_several):
        return _stacked(x, **titles)
    data, fixed = _long(x, None if name is None or is_several else [name]), {}
    if is_character(colour):
        fixed["colour"] = colour
    role = "colour" if (is_several or name) and unbox(colour) is True else "group"
    return _plot(
        data,
        _mapping("x", "y", **{role: "series"}),
        _gg("geom_line", dots, na_rm=True, **fixed),
        **titles,
    )


@builtin("autolayer.ts(object, ..., series = NULL, colour = TRUE)")
def series_layer(context: Context, x: Value, dots: Dots, name: str | None, colour: Value) -> Value:
    """A line for a series, to add to a ggplot. `series` names it in the legend."""
    data = _long(x, [name or context.label("object")] if length(x) == row_count(x) else None)
    mapping = _mapping("x", "y", **{"colour" if unbox(colour) is True else "group": "series"})
    fixed = {"colour": colour} if is_character(colour) else {}
    return _gg("geom_line", mapping, data, dots, inherit_aes=False, na_rm=True, **fixed)


@builtin("autolayer.forecast(object, series = NULL, PI = TRUE, ...)")
def forecast_layers(
    x: List,
    name: str | None,
    with_bands: bool,
    dots: Dots,
) -> List:
    """The forecasts and their intervals, to add to a ggplot. `series` names them in the legend."""
    times, layers = Timing.of(x.get("mean")).times, []
    for low, high, paleness in bands_of(x) * with_bands:
        fill, data = (
            blend((89, 109, 213), (213, 219, 255), paleness),
            _table(x=times, ymin=low, ymax=high),
        )
        opacity = 0.5 if name else 1.0
        layers.append(
            _gg(
                "geom_ribbon",
                _mapping("x", "ymin", "ymax"),
                data,
                fill=fill,
                alpha=opacity,
                inherit_aes=False,
            )
        )
    colour = {} if name or "colour" in dots.names else {"colour": "#0000AA"}
    mapping = _mapping("x", "y", **({"colour": "series"} if name else {}))
    data, geom = _long(x.get("mean"), [name or ""]), "geom_line" if len(times) > 1 else "geom_point"
    return List([*layers, _gg(geom, mapping, data, dots, inherit_aes=False, **colour)])


@builtin(
    "autoplot.forecast(object, include, PI = TRUE, ..., main = NULL, xlab = 'Time', ylab = NULL)"
)
def autoplot_forecast(
    x: List, count: int | None = None, with_bands: bool = True, dots: Dots = Dots([], ()),  # noqa: B008
    title: Value = None, xlab: Value = "Time", ylab: Value = None,
) -> Value:  # fmt: skip
    """A ggplot of a series (its last `include` values) and its forecasts."""
    times, values = history_of(x, count)
    title = f"Forecasts from {as_string(x.get('method'))}" if title is None else title
    layers = [_gg("geom_line"), *forecast_layers(x, None, with_bands, dots).data]
    ylab = x.get("series", "") if ylab is None else ylab
    return _plot(
        _table(x=times, y=values), _mapping("x", "y"), *layers, title=title, x=xlab, y=ylab
    )


@builtin("autoplot.ets(object, ...)")
def autoplot_ets(fit: List, _dots: Ignored) -> Value:
    """A ggplot of a series above its level, slope and seasonal effects."""
    return _stacked(ets_parts(fit), title=f"Components of {as_string(fit.get('method'))} method")


@builtin("geom_forecast(mapping = NULL, PI = TRUE, ...)")
def geom_forecast(_mapping_given: Unsupported, with_bands: bool, dots: Dots) -> Value:
    """Forecasts to add to the `autoplot` of one series. `h` and `level` go to `forecast`."""
    return record({"PI": with_bands, "settings": invoke("list", dots)}, "forecast_layer")


@builtin("ggplot_add.forecast_layer(object, plot, ...)")
def add_forecast(layer: List, plot: Value, _dots: Ignored) -> Value:
    """Forecast the plot's series, and add the result to it."""
    data = invoke("$", plot, "data")
    is_series = isinstance(data, List) and names_of(data) == ["x", "y", "series"]
    if not is_series or length(invoke("levels", data.get("series"))) != 1 or row_count(data) < 2:
        unsupported("geom_forecast on anything but the autoplot of one series")
    times = as_doubles(data.get("x"))
    x = invoke("ts", data.get("y"), times[0], frequency=round(1 / (times[1] - times[0]), 6))
    arguments = invoke("c", List([x]), layer.get("settings"))
    made = invoke("do.call", own("forecast", "forecast"), arguments)
    return invoke("+", plot, forecast_layers(made, None, as_flag(layer.get("PI")), Dots([], ())))


@builtin("autoplot.mforecast(object, PI = TRUE, ...)")
def autoplot_forecasts(x: List, with_bands: bool, dots: Dots) -> Value:
    """A ggplot of several series and their forecasts, one above another."""
    layers, pasts, futures = [], [], []
    for name, each in x.get("forecast").items():
        pasts.append(_long(each.get("x"), [name]))
        futures.append(_long(each.get("mean"), [name]))
        for low, high, paleness in bands_of(each) * with_bands:
            data = invoke("cbind", futures[-1], ymin=low, ymax=high)
            fill = blend((89, 109, 213), (213, 219, 255), paleness)
            layers.append(_gg("geom_ribbon", _mapping("ymin", "ymax"), data, fill=fill))
    layers += [
        _gg("geom_line", None, invoke("rbind", *futures), dots, colour="#0000AA"),
        _gg("facet_grid", invoke("as.formula", "series ~ ."), scales="free_y"),
    ]
    history = invoke("rbind", *pasts)
    return _plot(history, _mapping("x", "y"), _gg("geom_line"), *layers, x="Time", y="")


@builtin("fortify.ts(model, data = NULL, ...)")
def series_table(x: Value, _data: Unsupported = None, _dots: Ignored = None) -> Value:
    """A data frame of the times `x` and the values `y` of a series."""
    return _table(x=Series.of(x).timing.times, y=Series.of(x).values)


@builtin("autoplot.Arima(object, ...)")
def autoplot_roots(fit: List, _dots: Ignored) -> Value:
    """A ggplot of the inverse AR and MA roots of a model, with the unit circle."""
    (ar, ma), angles = inverse_roots(fit), np.linspace(0, 2 * np.pi, 201)
    roots, circle = np.r_[ar, ma], _table(x=np.cos(angles), y=np.sin(angles))
    kinds = character(["Inverse AR roots"] * len(ar) + ["Inverse MA roots"] * len(ma))
    layers = [_gg("geom_path", data=circle), _gg("geom_point", size=3), _gg("coord_fixed")]
    layers += [_gg("facet_wrap", "kind")] * bool(len(roots))
    data = _table(x=roots.real.copy(), y=roots.imag.copy(), kind=kinds)
    return _plot(data, _mapping("x", "y"), *layers, x="Real", y="Imaginary")


@builtin("autoplot.stl(object, ...)")
@builtin("autoplot.decomposed.ts(object, ...)")
def autoplot_decomposition(fit: List, _dots: Ignored) -> Value:
    """A ggplot of a series above its trend, its seasonal part and the remainder."""
    parts = [invoke(own("forecast", name), fit) for name in ("trendcycle", "seasonal", "remainder")]
    columns = [as_doubles(part) for part in parts]
    data = sum(columns) if fit.get("x") is None else as_doubles(fit.get("x"))
    names = ["data", "trend", "seasonal", "remainder"]
    return _stacked(series(np.column_stack([data, *columns]), Timing.of(parts[0]), names))


@builtin("autoplot.acf(object, ci = 0.95, ...)")
def autoplot_correlations(x: List, level: float = 0.95, _dots: Ignored = None) -> Value:
    """A ggplot of correlations against their lags, with the bounds of white noise."""
    lags, values = as_doubles(x.get("lag")), as_doubles(x.get("acf"))
    first = int(lags[0] == 0 and as_string(x.get("type")) == "correlation")
    bound = as_number(invoke("qnorm", (1 + level) / 2)) / np.sqrt(as_number(x.get("n.used")))
    return _plot(
        _table(x=lags[first:], y=values[first:]),
        _mapping("x", "y"),
        _gg("geom_hline", yintercept=0.0),
        _gg("geom_segment", _mapping(xend="x"), yend=0.0),
        _gg("geom_hline", yintercept=np.array([-bound, bound]), colour="blue", linetype="dashed"),
        title=f"Series: {as_string(x.get('series'))}",
        x="Lag",
        y="PACF" if as_string(x.get("type")) == "partial" else "ACF",
    )


def _correlogram(context: Context, function: str, x: Value, shown: bool, dots: Dots) -> Value:
    found = invoke(own("forecast", function), labelled(x, context.expr("x")), dots, plot=False)
    return autoplot_correlations(found) if shown else found


@builtin("ggAcf(x, ..., plot = TRUE)")
def gg_acf(context: Context, x: Value, dots: Dots, shown: bool) -> Value:
    """A ggplot of the autocorrelations that `Acf` finds."""
    return _correlogram(context, "Acf", x, shown, dots)


@builtin("ggPacf(x, ..., plot = TRUE)")
def gg_pacf(context: Context, x: Value, dots: Dots, shown: bool) -> Value:
    """A ggplot of the partial autocorrelations that `Pacf` finds."""
    return _correlogram(context, "Pacf", x, shown, dots)


@builtin("ggCcf(x, y, ..., plot = TRUE)")
def gg_ccf(context: Context, x: Value, y: Value, dots: Dots, shown: bool) -> Value:
    """A ggplot of the cross-correlations that `Ccf` finds."""
    found = invoke(own("forecast", "Ccf"), x, y, dots, plot=False)
    titles = _gg("labs", title=f"Series: {context.label('x')} & {context.label('y')}", y="CCF")
    return invoke("+", autoplot_correlations(found), titles) if shown else found


@builtin(
    "gghistogram(x, add.normal = FALSE, add.kde = FALSE, add.rug = TRUE, bins = NULL, boundary = 0)"
)
def gg_histogram(
    context: Context, given: Value, with_normal: bool, with_density: bool, with_rug: bool,
    bins: int | None, boundary: float,
) -> Value:  # fmt: skip
    """A ggplot of a histogram, perhaps with a normal curve or a density estimate on its scale."""
    values = Series.of(given).values
    if len(values := values[np.isfinite(values)]) < 2:
        raise RError("need at least two finite values")
    width = np.ptp(values) / (bins or min(500, as_number(invoke("nclass.FD", values))))
    parts = [_gg("geom_histogram", binwidth=width, boundary=boundary)]
    grid = np.linspace(values.min() - 3 * width, values.max() + 3 * width, 512)
    curves = {}
    if with_normal:
        curves["#ff8a62"] = invoke("dnorm", grid, values.mean(), values.std(ddof=1))
    if with_density:
        ends = {"from": grid[0], "to": grid[-1]}
        curves["#67a9ff"] = invoke("density", values, bw="SJ", **ends).get("y")
    for colour, heights in curves.items():
        data = _table(x=grid, y=as_doubles(heights) * len(values) * width)
        parts.append(_gg("geom_line", _mapping("x", "y"), data, colour=colour))
    parts += [_gg("geom_rug")] * with_rug
    return _plot(_table(x=values), _mapping("x"), *parts, x=context.label("x"))


@builtin("ggseasonplot(x, year.labels = FALSE, year.labels.left = FALSE, polar = FALSE)")
def gg_season_plot(
    context: Context, given: Value, at_right: bool, at_left: bool, is_polar: bool
) -> Value:
    """A ggplot of each year of a series against the seasons; years may be labelled at either end."""
    x = Series.of(given)
    places, years = by_year(x)
    data, ticks = (
        _table(x=places, y=x.values, year=invoke("factor", years)),
        np.arange(x.period) + 1,
    )
    parts = [
        _gg("geom_line", na_rm=True),
        _gg("scale_x_continuous", breaks=ticks, labels=character(season_names(x.period))),
    ]
    for wanted, ends, side in (
        (at_right, np.diff(years, append=0), -0.1),
        (at_left, np.diff(years, prepend=0), 1.1),
    ):
        if wanted:
            rows = invoke("subset", data, ends != 0)
            parts += [
                _gg("geom_text", _mapping(label="year"), rows, hjust=side),
                _gg("guides", colour="none"),
            ]
    parts += [_gg("coord_polar")] if is_polar else []
    return _plot(
        data,
        _mapping("x", "y", colour="year"),
        *parts,
        title=f"Seasonal plot: {context.label('x')}",
        x="Season",
        y=None,
    )


@builtin("ggsubseriesplot(x)")
@builtin("ggmonthplot(x)")
def gg_subseries_plot(context: Context, given: Value) -> Value:
    """A ggplot of each season's values over the years, with their mean."""
    x = Series.of(given)
    places, years = by_year(x)
    season = make_factor(places.astype(np.int32), season_names(x.period))
    data = _table(x=years, y=x.values, season=season, mean=invoke("ave", x.values, season))
    means, panels = (
        _gg("geom_line", _mapping(y="mean"), colour="#0000AA"),
        _gg("facet_grid", invoke("as.formula", ". ~ season")),
    )
    hidden = _gg("theme", axis_text_x=_gg("element_blank"))
    return _plot(
        data,
        _mapping("x", "y"),
        _gg("geom_line"),
        means,
        panels,
        hidden,
        x="Season",
        y=context.label("x"),
    )


@builtin(
    "gglagplot(x, lags = if (frequency(x) > 9) 16 else 9)", needs="lags >= 1, lags < length(x)"
)
def gg_lag_plot(given: Value, count: int) -> Value:
    """A ggplot of a series against itself at each lag, coloured by season."""
    x = Series.of(given)
    lags = np.arange(1, min(count, len(x.values) - 1) + 1)
    rows = np.concatenate([np.arange(lag, len(x.values)) for lag in lags])
    which = np.repeat(lags, len(x.values) - lags)
    data = _table(
        x=x.values[rows - which],
        y=x.values[rows],
        lag=make_factor(which.astype(np.int32), numbered(len(lags), "lag ")),
        season=make_factor(x.timing.cycle[rows].astype(np.int32) + 1, season_names(x.period)),
    )
    mapping = _mapping("x", "y", **({"colour": "season"} if x.period > 1 else {}))
    diagonal = _gg("geom_abline", colour="gray", linetype="dashed")
    return _plot(
        data, mapping, diagonal, _gg("geom_path"), _gg("facet_wrap", "lag"), x=None, y=None
    )
