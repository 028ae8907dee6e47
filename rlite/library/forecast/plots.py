"""Pictures of series and forecasts in base graphics."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Invisible, builtin, invoke
from rlite.library.forecast.inputs import Series
from rlite.library.forecast.seasons import season_names
from rlite.library.stats.series.timing import Timing, series
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    dimnames_of,
    length,
    record,
    shaped,
)


def bands_of(x: List) -> list[tuple[Array, Array, float]]:
    """The ends of each interval, widest first, with how pale to draw it (0 to 1)."""
    count, bands = length(x.get("level")), []
    for at in reversed(range(count)):
        low, high = (as_doubles(x.get(side)).reshape(count, -1)[at] for side in ("lower", "upper"))
        bands.append((low, high, at / (count - 1) if count > 1 else 0.5))
    return bands


def blend(dark: tuple[int, ...], pale: tuple[int, ...], share: float) -> str:
    return "#" + "".join(
        f"{round(a + share * (b - a)):02X}" for a, b in zip(dark, pale, strict=True)
    )


def history_of(x: List, count: int | None) -> tuple[Array, Array]:
    past = Series.of(x.get("x"))
    return past.timing.times[-(count or 0) :], past.values[-(count or 0) :]


@builtin(
    """plot.forecast(x, include, PI = TRUE, shadecols = NULL, col = 1, fcol = 4, ylim = NULL,
    main = NULL, xlab = "", ylab = "", type = "l", flty = 1, flwd = 2, ..., xlim = NULL)"""
)
def plot_forecast(
    x: List, count: int | None = None, with_bands: bool = True, shades: Value = None, colour: Value = 1,
    line_colour: Value = 4, ylim: Value = None, title: Value = None, xlab: Value = "", ylab: Value = "",
    kind: Value = "l", dashes: Value = 1, width: Value = 2, dots: Dots = Dots([], ()), xlim: Value = None,  # noqa: B008
) -> Invisible:  # fmt: skip
    """Draw a series (its last `include` values) and its forecasts, within their intervals."""
    (times, values), means = history_of(x, count), as_doubles(x.get("mean"))
    future, bands = Timing.of(x.get("mean")).times, bands_of(x) * with_bands
    reach = np.concatenate([values, means, *(np.r_[low, high] for low, high, _ in bands)])
    frame = {
        "xlim": np.array([times[0], future[-1]]) if xlim is None else xlim,
        "ylim": invoke("range", reach, finite=True) if ylim is None else ylim,
        "main": f"Forecasts from {as_string(x.get('method'))}" if title is None else title,
    }
    invoke("plot", times, values, dots, type=kind, col=colour, xlab=xlab, ylab=ylab, **frame)
    half = 0.5 / Timing.of(x.get("mean")).frequency
    for at, (low, high, paleness) in enumerate(bands):
        shade = blend((177, 181, 206), (219, 219, 223), paleness)
        shade = shade if shades is None else invoke("[", shades, at % max(length(shades), 1) + 1)
        if len(means) < 5:
            invoke("rect", future - half, low, future + half, high, col=shade, border=False)
        else:
            invoke(
                "polygon",
                np.r_[future, future[::-1]],
                np.r_[low, high[::-1]],
                col=shade,
                border=False,
            )
    if len(means) < 5:
        invoke("points", future, means, col=line_colour, pch=19)
    else:
        invoke("lines", future, means, col=line_colour, lty=dashes, lwd=width)
    return Invisible(record({name: x.get(name) for name in ("mean", "lower", "upper")}))


def ets_parts(fit: List) -> Value:
    states, names = shaped(fit.get("states"))[1:], as_strings(dimnames_of(fit.get("states"))[1])
    titles = {"l": "level", "b": "slope", "s1": "season"}
    parts = {"observed": as_doubles(fit.get("x"))}
    parts |= {
        title: states[:, names.index(name)] for name, title in titles.items() if name in names
    }
    return series(np.column_stack(list(parts.values())), Timing.of(fit.get("x")), list(parts))


@builtin("plot.ets(x, ...)", visible=False)
def plot_ets(fit: List, dots: Dots) -> None:
    """Draw a series above its level, slope and seasonal effects."""
    invoke(
        "plot",
        ets_parts(fit),
        dots,
        main=f"Decomposition by {as_string(fit.get('method'))} method",
    )


def by_year(x: Series) -> tuple[Array, Array]:
    """The place of each observation in its period, and its year."""
    return x.timing.cycle + 1.0, np.floor(x.timing.times + 1e-5).astype(int)


@builtin(
    'seasonplot(x, year.labels = FALSE, main = NULL, xlab = "Season", ylab = "", col = 1, ...)',
    visible=False,
)
def season_plot(
    context: Context,
    given: Value,
    labels_years: bool,
    title: Value,
    xlab: Value,
    ylab: Value,
    colours: Value,
    dots: Dots,
) -> None:
    """Draw each year of a series against the seasons."""
    x = Series.of(given)
    places, years = by_year(x)
    title = f"Seasonal plot: {context.label('x')}" if title is None else title
    reach = np.array([1, x.period + 0.5 * labels_years])
    invoke(
        "plot", places, x.values, type="n", xaxt="n", xlim=reach, main=title, xlab=xlab, ylab=ylab
    )
    invoke("axis", 1, np.arange(x.period) + 1, character(season_names(x.period)))
    for at, year in enumerate(np.unique(years).tolist()):
        colour, rows = invoke("[", colours, at % max(length(colours), 1) + 1), years == year
        invoke("lines", places[rows], x.values[rows], dots, type="o", col=colour)
        if labels_years:
            invoke("text", places[rows][-1], x.values[rows][-1], year, col=colour, pos=4)


def inverse_roots(fit: List) -> list[Array]:
    """Of the AR and of the MA polynomial."""
    return [
        np.roots(np.trim_zeros(np.r_[1, sign * as_doubles(fit.get("model").get(name))]))
        for name, sign in (("phi", -1), ("theta", 1))
    ]


@builtin("plot.Arima(x, ...)", visible=False)
def plot_roots(fit: List, dots: Dots) -> None:
    """Draw the inverse AR and MA roots of a model, with the unit circle."""
    ar, ma = inverse_roots(fit)
    panels = [(name, roots) for name, roots in (("AR", ar), ("MA", ma)) if len(roots)]
    angles, before = np.linspace(0, 2 * np.pi, 201), invoke("par", "mfrow")
    if len(panels) > 1:
        invoke("par", mfrow=np.array([1, 2]))
    for name, roots in panels or [("AR", ar)]:
        titles = {"main": f"Inverse {name} roots", "xlab": "Real", "ylab": "Imaginary"}
        invoke("plot", np.cos(angles), np.sin(angles), type="l", asp=1, **titles)
        invoke("points", roots.real.copy(), roots.imag.copy(), dots, pch=19)
    if len(panels) > 1:
        invoke("par", mfrow=before)
