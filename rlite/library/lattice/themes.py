"""The colours, symbols and lines of lattice plots."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Invisible, LazyDots, Unsupported, builtin, current, invoke
from rlite.toolkit.fields import without_nulls
from rlite.values import List, Value, as_doubles, character, length, record

_COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#F0E442", "#CC79A7"]
_FILLS = ["#94C6FF", "#FFD6AD", "#76E3B8", "#FFBBA9", "#BCE1FF", "#FFF691", "#FFC1E1"]


class Theme:
    """The session's settings, as an R list of lists."""

    def __init__(self) -> None:
        colours, blue = character(_COLOURS), _COLOURS[0]
        parts: dict[str, dict[str, Any]] = {
            "plot.symbol": {"col": blue, "pch": 1, "cex": 0.8},
            "plot.line": {"col": blue, "lty": 1, "lwd": 1},
            "plot.polygon": {"col": _FILLS[0], "border": "black"},
            "superpose.symbol": {"col": colours, "pch": 1, "cex": 0.8},
            "superpose.line": {"col": colours, "lty": 1, "lwd": 1},
            "superpose.polygon": {"col": character(_FILLS), "border": "black"},
            "dot.symbol": {"col": blue, "pch": 16, "cex": 0.8},
            "box.rectangle": {"col": blue, "fill": "transparent"},
            "box.umbrella": {"col": blue, "lty": 2},
            "box.dot": {"col": "black", "pch": 16},
            "reference.line": {"col": "#e6e6e6"},
            "strip.background": {"col": "#f2f2f2"},
        }
        self.settings: Any = record({name: record(part) for name, part in parts.items()})

    def change(self, changes: Value) -> None:
        if changes is not None:
            self.settings = invoke("modifyList", self.settings, changes)


def setting(name: str) -> dict[str, Any]:
    return dict(current().state(Theme).settings.get(name).items())


@builtin("trellis.par.get(name = NULL)")
def get_settings(name: str | None) -> Value:
    """The settings of lattice plots, or those of one part, such as "plot.symbol"."""
    settings: List = current().state(Theme).settings
    return settings if name is None else settings.get(name)


@builtin("trellis.par.set(name = NULL, value = NULL, ..., theme = NULL)")
def set_settings(name: Value, value: Value, dots: Dots, theme: Value) -> Invisible:
    """Change the settings of the part `name` to `value`, or of several parts by a named list."""
    if name is not None and not isinstance(name, List):
        name = invoke("setNames", List([value]), name)
    for changes in (name, theme, invoke("list", dots)):
        current().state(Theme).change(changes)
    return Invisible()


@builtin("strip.custom(...)")
def custom_strip(dots: LazyDots) -> Value:
    """For the argument `strip`: the arguments of `strip.default` to change."""
    return invoke("list", dots)


@builtin(
    """strip.default(which.given, which.panel, var.name, factor.levels, strip.names = FALSE,
    strip.levels = TRUE, sep = " : ", style = 1, bg = NULL, par.strip.text = NULL)""",
    needs="which.given >= 1",
)
def draw_strip(
    given: int,
    panel: Value,
    names: Value,
    levels: Value,
    named: Value,
    levelled: Value,
    sep: Value,
    _style: Unsupported,
    fills: Value,
    text: Value,
) -> Invisible:
    """Draw the strip of a panel's condition number `which.given`: its level, its name, or both."""

    def own(values: Value) -> Value:
        return invoke("[", values, (given - 1) % max(length(values), 1) + 1)

    parts = [own(names)] * bool(as_doubles(named)[:1].any())
    parts += [invoke("[", levels, own(panel))] * bool(as_doubles(levelled)[:1].any())
    invoke("rect", 0, 0, 1, 1, col=own(fills or setting("strip.background")["col"]))
    style = {
        name: value
        for name, value in invoke("as.list", text).items()
        if name in ("cex", "col", "font")
    }
    if parts:
        shown = parts[0] if len(parts) == 1 else invoke("paste", *parts, sep=sep)
        invoke("text", 0.5, 0.5, shown, **({"cex": 0.9} | style))
    return Invisible(None)


@builtin("simpleTheme(col = NULL, cex = NULL, pch = NULL, lty = NULL, lwd = NULL, border = NULL)")
def simple_theme(
    col: Value, cex: Value, pch: Value, lty: Value, lwd: Value, border: Value
) -> Value:
    """Settings for `par.settings`, which the key then shows too."""
    parts = {
        "symbol": {"col": col, "cex": cex, "pch": pch},
        "line": {"col": col, "lty": lty, "lwd": lwd},
        "polygon": {"col": col, "border": border},
    }
    theme = {}
    for part, looks in parts.items():
        theme[f"superpose.{part}"] = record(given := without_nulls(looks))
        theme[f"plot.{part}"] = record({name: invoke("[", each, 1) for name, each in given.items()})
    return record(theme)
