"""A matrix of plots, one for each pair of variables."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, alias, builtin, closure, invoke
from rlite.library.GGally.panels import BLANK, PANELS
from rlite.library.ggplot2.aesthetics import evaluated
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.compositions import composition, with_settings
from rlite.library.ggplot2.plots import add
from rlite.toolkit.fields import with_fields
from rlite.values import (
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    as_strings,
    character,
    inherits,
    is_character,
    is_data_frame,
    is_numeric,
    length,
    names_of,
    old_class,
    record,
    unsupported,
)

_USUAL = {
    "upper": {"continuous": "cor", "combo": "box_no_facet", "discrete": "count"},
    "lower": {"continuous": "points", "combo": "facethist", "discrete": "facetbar"},
    "diag": {"continuous": "densityDiag", "discrete": "barDiag"},
}


def _panel_function(kind: Value, on_diagonal: bool = False) -> Function:
    if isinstance(kind, Function):
        return kind
    name = as_string(kind)
    name += "Diag" * (on_diagonal and not name.endswith("Diag"))
    if name not in PANELS:
        unsupported(f'the panel "{name}" of ggpairs()')
    return invoke("getExportedValue", "GGally", f"ggally_{name}")


@builtin("wrap(funcVal, ...)")
def wrap(kind: Value, dots: Dots) -> Value:
    """A panel of `ggpairs` with some settings, as in `wrap("points", alpha = 0.3)`."""
    source = "function(data, mapping) do.call(panel, c(list(data, mapping), settings))"
    return closure(source, panel=_panel_function(kind), settings=dots.as_list())


alias("wrap_fn_with_params", "wrap")


def _finishing(
    row: int, column: int, across: list[Any], down: list[Any], axes: bool
) -> list[Component]:
    """What makes a plot a cell: only the outer ones have axes and the variables' names."""
    hidden = ["axis_title"]
    hidden += ["axis_text_x", "axis_ticks_x"] * (row < len(down) - 1 or not axes)
    hidden += ["axis_text_y", "axis_ticks_y"] * (column > 0 or not axes)
    margin = Component("margin", dict.fromkeys("trbl", 2.0)).to_value()
    look: dict[str, Any] = dict.fromkeys(hidden, BLANK) | {
        "legend_position": "none",
        "plot_margin": margin,
    }
    strips = {
        "top": across[column] if row == 0 else None,
        "right": down[row] if column == len(across) - 1 else None,
    }
    return [Component("strips", strips), Component("theme", look)]


@builtin("""ggpairs(data, mapping = NULL, columns = seq_along(data), title = NULL, upper = list(),
    lower = list(), diag = list(), axisLabels = c("show", "none"), columnLabels = NULL,
    cardinality_threshold = 15, progress = NULL, legend = NULL)""")
def ggpairs(
    data: List,
    mapping: Any,
    columns: Value,
    title: Value,
    upper: Value,
    lower: Value,
    diagonal: Value,
    axes: Choice,
    labels: Value,
    most_levels: float | None,
    _progress: Ignored,
    legend: Value,
) -> Value:
    """Plot each pair of `columns`, with correlations above the diagonal and densities on it.

    `upper`, `lower` and `diag` choose the panels for "continuous", "discrete" and mixed ("combo")
    pairs, as in `lower = list(continuous = "smooth")`; see `wrap`.
    """
    if is_numeric(mapping) or is_character(mapping):
        mapping, columns = None, mapping
    if not is_data_frame(data) or not (mapping is None or inherits(mapping, "uneval")):
        raise RError("ggpairs() needs a data frame, and a `mapping` made by `aes()`.")
    names = names_of(invoke("[", data, columns)) or []
    shown = as_strings(labels) or names
    if len(shown) != len(names):
        raise RError("The length of the 'columnLabels' does not match the length of the 'columns'.")
    continuous = {
        name: is_numeric(data.get(name)) or inherits(data.get(name), "Date", "POSIXct")
        for name in names
    }
    for name in names:
        count = 0 if continuous[name] else length(invoke("unique", data.get(name)))
        if most_levels is not None and count > most_levels:
            raise RError(
                f"Column '{name}' has more levels ({count}) than the threshold ({most_levels:g}) "
                "allowed. Leave it out, or raise 'cardinality_threshold'."
            )
    chosen = {"upper": upper, "lower": lower, "diag": diagonal}

    def cell(row: int, column: int) -> Value:
        x, y = names[column], names[row]
        part = "diag" if row == column else "upper" if row < column else "lower"
        pair = ("discrete", "combo", "continuous")[continuous[x] + continuous[y]]
        given = chosen[part]
        kind = (
            given.get(pair) or _USUAL[part][pair] if isinstance(given, List) else given or "blank"
        )
        places = {"x": Symbol(x)} | ({} if part == "diag" else {"y": Symbol(y)})
        quoted = {axis: invoke("rlang::new_quosure", name) for axis, name in places.items()}
        looks = record((dict(mapping.items()) if mapping else {}) | quoted, "uneval")
        plot = invoke(_panel_function(kind, part == "diag"), data, looks)
        finishing = _finishing(row, column, shown, shown, axes == "show")
        return add(plot, List([each.to_value() for each in finishing]))

    cells = [cell(row, column) for row in range(len(names)) for column in range(len(names))]
    return _matrix(cells, len(names), len(names), title, legend)


@builtin(
    """ggmatrix(plots, nrow, ncol, xAxisLabels = NULL, yAxisLabels = NULL, title = NULL,
    byrow = TRUE, legend = NULL, progress = NULL)""",
    needs="nrow >= 1, ncol >= 1",
)
def plot_matrix(
    plots: List,
    rows: int,
    columns: int,
    across: Value,
    down: Value,
    title: Value,
    by_row: bool,
    legend: Value,
    _progress: Ignored,
) -> Value:
    """A list of ggplots in a matrix, with axes only at its edges."""
    if len(plots) != rows * columns or not all(inherits(each, "ggplot") for each in plots.data):
        raise RError("'plots' must be a list of nrow * ncol ggplots")
    heads = [
        [*as_strings(given), *[None] * count][:count]
        for given, count in ((across, columns), (down, rows))
    ]
    cells = []
    for row, column in itertools.product(range(rows), range(columns)):
        finishing = _finishing(row, column, heads[0], heads[1], True)
        plot = plots.data[row * columns + column if by_row else column * rows + row]
        cells.append(add(plot, List([each.to_value() for each in finishing])))
    return _matrix(cells, rows, columns, title, legend)


@builtin("eval_data_col(data, aes_col)", needs="inherits(aes_col, 'formula')")
def mapped_values(data: Value, mapped: Any) -> Value:
    """In a panel function, the values of one aesthetic, such as `mapping$x`."""
    return evaluated(mapped, data)


@builtin(
    "ggally_text(label, mapping = NULL, xP = 0.5, yP = 0.5, xrange = c(0, 1), yrange = c(0, 1), ...)",
    needs="length(xrange) == 2, length(yrange) == 2",
)
def text_panel(
    label: Value, mapping: Value, x: float, y: float, across: Value, up: Value, dots: Dots
) -> Value:
    """A panel with text at shares `xP` and `yP` of its ranges."""
    place = {
        "x": np.interp(x, (0, 1), as_doubles(across)),
        "y": np.interp(y, (0, 1), as_doubles(up)),
    }
    text = invoke("ggplot2::geom_text", mapping, dots, label=label)
    start = invoke(
        "ggplot2::ggplot", invoke("data.frame", **place), invoke("ggplot2::aes_string", "x", "y")
    )
    return add(start, List([text, invoke("ggplot2::lims", x=across, y=up)]))


def _matrix(cells: list[Any], rows: int, columns: int, title: Value, legend: Value) -> Value:
    if (
        legend is not None
    ):  # the cell, by its number or by its row and column, whose legend is shown
        *row, column = as_integers(legend).tolist() or [0]
        at = (row[0] - 1 if row else 0) * columns + column - 1
        if not 0 <= at < len(cells):
            raise RError("'legend' must be the number of a cell, or its row and column")
        *parts, last = cells[at].get("components").data
        look = {
            name: value
            for name, value in Component.of(last).args.items()
            if name != "legend_position"
        }
        cells[at] = with_fields(
            cells[at], components=List([*parts, Component("theme", look).to_value()])
        )
    whole = composition(cells, "ggmatrix", nrow=rows, ncol=columns, guides="collect")
    fields = dict(with_settings(whole, "annotation", {"title": title}).items())
    return record(fields | {"nrow": rows, "ncol": columns}, old_class(whole))


@builtin(
    """ggscatmat(data, columns = seq_along(data), color = NULL, alpha = 1,
    corMethod = "pearson")""",
    needs="is.data.frame(data)",
)
def scatter_matrix(data: List, columns: Value, colour: Value, alpha: float, method: Value) -> Value:
    """Like `ggpairs`, for the numeric ones of `columns`. `color` names a column of groups."""
    names = [name for name, column in invoke("[", data, columns).items() if is_numeric(column)]
    looks = colour and invoke("ggplot2::aes_string", colour=f"as.factor(`{as_string(colour)}`)")
    panels = {
        "lower": invoke("GGally::wrap", "points", alpha=alpha),
        "upper": invoke("GGally::wrap", "cor", method=method, digits=2, stars=False),
        "diag": invoke("GGally::wrap", "densityDiag", alpha=0.4),
    }
    chosen = {part: record({"continuous": panel}) for part, panel in panels.items()}
    return invoke("GGally::ggpairs", data, looks, character(names), **chosen)


def _cell_number(whole: List, row: int, column: int) -> int:
    rows, columns = as_int(whole.get("nrow")), as_int(whole.get("ncol"))
    if not (1 <= row <= rows and 1 <= column <= columns):
        raise RError(f"`i` may only be in the range from 1:{rows}, and `j` from 1:{columns}")
    return (row - 1) * columns + column - 1


@builtin("getPlot(pm, i, j)", needs="inherits(pm, 'ggmatrix')")
@builtin("`[.ggmatrix`(pm, i, j)")
def cell_of(whole: List, row: int, column: int) -> Value:
    """The plot in one cell of a matrix of plots."""
    cell = whole.get("plots").data[_cell_number(whole, row, column)]
    parts = cell.get("components").data
    is_finishing = [Component.of(each).name == "strips" for each in parts]
    added = [each for each in parts[is_finishing.index(True) + 2 :] if each is not parts[-1]]
    return with_fields(cell, components=List(parts[: is_finishing.index(True)] + added))


@builtin("`[<-.ggmatrix`(pm, i, j, value)", needs="inherits(value, 'ggplot')")
def with_cell(whole: List, row: int, column: int, plot: Value) -> Value:
    """Put another plot into a cell of a matrix of plots."""
    cells, at = list(whole.get("plots").data), _cell_number(whole, row, column)
    parts = cells[at].get("components").data
    strips = next(each for each in parts if Component.of(each).name == "strips")
    cells[at] = add(plot, List([strips, parts[-1]]))
    return with_fields(whole, plots=List(cells))
