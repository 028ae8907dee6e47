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
from rlite.library.ggplot2.labellers import found_labeller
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
    double,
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


_DUO = (
    ("discrete", "count"), ("comboVertical", "box_no_facet"), ("comboHorizontal", "facethist"),
    ("continuous", "smooth_loess"),
)  # fmt: skip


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
    source = """function(data, mapping, ...)
        do.call(panel, c(list(data, mapping), modifyList(settings, list(...))))"""
    return closure(source, panel=_panel_function(kind), settings=dots.as_list())


alias("wrap_fn_with_params", "wrap")


@builtin("wrap_fn_with_param_arg(funcVal, params = NULL)")
@builtin("wrapp(funcVal, params = NULL)")
def wrap_with_list(kind: Value, settings: Value) -> Value:
    """Like `wrap`, with the settings in a list."""
    given = invoke("as.list", settings)
    return wrap(kind, Dots(given.data, tuple(names_of(given) or [None] * len(given))))


def _finishing(
    row: int, column: int, across: list[Any], down: list[Any], axes: str = "xy", switch: str = ""
) -> list[Component]:
    """What makes a plot a cell: only the outer ones have axes and the variables' names."""
    hidden = ["axis_title"]
    hidden += ["axis_text_x", "axis_ticks_x"] * (row < len(down) - 1 or "x" not in axes)
    hidden += ["axis_text_y", "axis_ticks_y"] * (column > 0 or "y" not in axes)
    margin = Component("margin", dict.fromkeys("trbl", 2.0)).to_value()
    look: dict[str, Any] = dict.fromkeys(hidden, BLANK) | {
        "legend_position": "none",
        "plot_margin": margin,
    }
    is_low, is_left = switch in ("x", "both"), switch in ("y", "both")
    strips = {
        "top": across[column] if row == (len(down) - 1) * is_low else None,
        "right": down[row] if column == (len(across) - 1) * (not is_left) else None,
        "switch": switch or None,
    }
    look |= {"strip_placement": "outside"} if switch else {}
    return [Component("strips", strips), Component("theme", look)]


@builtin("""ggpairs(data, mapping = NULL, columns = seq_along(data), title = NULL, upper = list(),
    lower = list(), diag = list(), axisLabels = c("show", "internal", "none"), columnLabels = NULL,
    cardinality_threshold = 15, progress = NULL, legend = NULL, xlab = NULL, ylab = NULL,
    labeller = "label_value", switch = NULL, showStrips = NULL, proportions = NULL)""")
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
    xlab: Value,
    ylab: Value,
    labeller: Value,
    switch: str | None,
    has_strips: bool | None,
    proportions: Value,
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
    if has_strips:
        unsupported("showStrips = TRUE")
    shown = _headings(labels or character(names), labeller)
    if len(shown) != len(names):
        raise RError("The length of the 'columnLabels' does not match the length of the 'columns'.")
    continuous = {name: _is_continuous(data.get(name)) for name in names}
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
        if part == "diag" and axes == "internal":
            plot = _inner_axis(data.get(x), shown[row])
        else:
            plot = _panel(
                _panel_function(kind, part == "diag"),
                data,
                mapping,
                x,
                None if part == "diag" else y,
            )
        heads = [None] * len(names) if axes == "internal" else shown
        finishing = _finishing(row, column, heads, heads, "xy" * (axes == "show"), switch or "")
        return add(plot, List([each.to_value() for each in finishing]))

    cells = [cell(row, column) for row in range(len(names)) for column in range(len(names))]
    if proportions == "auto":
        levels = [
            0 if continuous[name] else length(invoke("unique", data.get(name))) for name in names
        ]
        usual = float(np.mean([each for each in levels if each] or [1]))
        proportions = double([each or usual for each in levels])
    whole = _matrix(cells, len(names), len(names), {"title": title, "x": xlab, "y": ylab}, legend)
    return _with_proportions(whole, proportions, proportions)


def _with_proportions(whole: Any, widths: Value, heights: Value) -> Value:
    return with_settings(whole, "layout", {"widths": widths, "heights": heights})


def _is_continuous(column: Value) -> bool:
    return is_numeric(column) or inherits(column, "Date", "POSIXct")


def _headings(labels: Value, labeller: Value) -> list[Any]:
    if labels is None:
        return []
    texts = invoke("[[", invoke(found_labeller(labeller), record({"variable": labels})), 1)
    return [invoke("[", texts, at + 1) for at in range(length(texts))]


def _panel(function: Function, data: Value, mapping: Any, x: str, y: str | None) -> Value:
    places = {"x": x} | ({} if y is None else {"y": y})
    quoted = {axis: invoke("rlang::new_quosure", Symbol(name)) for axis, name in places.items()}
    return invoke(
        function, data, record((dict(mapping.items()) if mapping else {}) | quoted, "uneval")
    )


def _inner_axis(column: Value, name: Value) -> Value:
    """A cell with a variable's name, and its scale along two edges."""
    if _is_continuous(column):
        ends = as_doubles(invoke("range", column, na_rm=True))
        ticks = as_doubles(invoke("pretty", double(ends)))
        ticks = ticks[(ends[0] < ticks) & (ticks < ends[1])]
        texts = invoke("format", double(ticks))
    else:
        texts = invoke("levels", invoke("factor", column))
        ticks, ends = np.arange(1.0, length(texts) + 1), np.array([0.5, length(texts) + 0.5])
    middle, edge, small = (
        float(ends.mean()),
        float(ends[0]),
        {"geom": "text", "label": texts, "size": 2.8},
    )
    parts = [
        Component("annotate", {"geom": "text", "x": middle, "y": middle, "label": name, "size": 5}),
        Component("annotate", small | {"x": double(ticks), "y": edge, "vjust": 0}),
        Component("annotate", small | {"x": edge, "y": double(ticks), "hjust": 0}),
        Component("lims", {"x": double(ends), "y": double(ends)}),
    ]
    return add(invoke("ggplot2::ggplot"), List([each.to_value() for each in parts]))


@builtin(
    """ggduo(data, mapping = NULL, columnsX = seq_along(data), columnsY = seq_along(data), title = NULL,
    types = list(), axisLabels = c("show", "none"), columnLabelsX = NULL, columnLabelsY = NULL,
    xlab = NULL, ylab = NULL, legend = NULL, progress = NULL)""",
    needs="is.data.frame(data), length(columnsX) > 0, length(columnsY) > 0",
)
def two_sets(
    data: List, mapping: Any, first: Value, second: Value, title: Value, kinds: List, axes: Choice,
    first_labels: Value, second_labels: Value, xlab: Value, ylab: Value, legend: Value, _progress: Ignored,
) -> Value:  # fmt: skip
    """Plot each of `columnsY` against each of `columnsX`.

    `types` chooses the panels for "continuous", "comboVertical", "comboHorizontal" and "discrete" pairs.
    """
    if is_numeric(mapping) or is_character(mapping):
        mapping, first, second = None, mapping, first
    across, down = (names_of(invoke("[", data, each)) or [] for each in (first, second))
    heads = as_strings(first_labels) or across, as_strings(second_labels) or down
    if tuple(map(len, heads)) != (len(across), len(down)):
        raise RError("The length of the labels does not match the length of the columns.")
    cells = []
    for (row, y), (column, x) in itertools.product(enumerate(down), enumerate(across)):
        pair, usual = _DUO[2 * _is_continuous(data.get(x)) + _is_continuous(data.get(y))]
        plot = _panel(_panel_function(kinds.get(pair) or usual), data, mapping, x, y)
        finishing = _finishing(row, column, *heads, "xy" * (axes == "show"))
        cells.append(add(plot, List([each.to_value() for each in finishing])))
    return _matrix(cells, len(down), len(across), {"title": title, "x": xlab, "y": ylab}, legend)


@builtin(
    """ggmatrix(plots, nrow, ncol, xAxisLabels = NULL, yAxisLabels = NULL, title = NULL,
    byrow = TRUE, legend = NULL, progress = NULL, xlab = NULL, ylab = NULL,
    showAxisPlotLabels = TRUE, showXAxisPlotLabels = TRUE, showYAxisPlotLabels = TRUE,
    labeller = "label_value", switch = NULL, xProportions = NULL, yProportions = NULL)""",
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
    xlab: Value,
    ylab: Value,
    has_axes: bool,
    has_x: bool,
    has_y: bool,
    labeller: Value,
    switch: str | None,
    widths: Value,
    heights: Value,
) -> Value:
    """A list of ggplots in a matrix, with axes only at its edges."""
    if len(plots) != rows * columns or not all(inherits(each, "ggplot") for each in plots.data):
        raise RError("'plots' must be a list of nrow * ncol ggplots")
    heads = [
        [*_headings(given, labeller), *[None] * count][:count]
        for given, count in ((across, columns), (down, rows))
    ]
    cells = []
    for row, column in itertools.product(range(rows), range(columns)):
        finishing = _finishing(
            row, column, heads[0], heads[1], ("x" * has_x + "y" * has_y) * has_axes, switch or ""
        )
        plot = plots.data[row * columns + column if by_row else column * rows + row]
        cells.append(add(plot, List([each.to_value() for each in finishing])))
    whole = _matrix(cells, rows, columns, {"title": title, "x": xlab, "y": ylab}, legend)
    return _with_proportions(whole, widths, heights)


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


def _matrix(
    cells: list[Any], rows: int, columns: int, titles: dict[str, Value], legend: Value
) -> Value:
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
    fields = dict(with_settings(whole, "annotation", titles).items())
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


@builtin("putPlot(pm, value, i, j)", needs="inherits(pm, 'ggmatrix')")
def put_plot(whole: List, plot: Value, row: int, column: int) -> Value:
    """The same as `pm[i, j] <- value`."""
    return with_cell(whole, row, column, plot)


@builtin("is_ggmatrix(x)")
def is_matrix_of_plots(x: Value) -> bool:
    """Whether this is a matrix of plots."""
    return inherits(x, "ggmatrix")


@builtin("print_if_interactive(p)", visible=False)
def print_if_interactive(plot: Value) -> None:
    """Draw a plot, but only at the console."""
    if invoke("interactive") is True:
        invoke("print", plot)


@builtin("`[<-.ggmatrix`(pm, i, j, value)")
def with_cell(whole: List, row: int, column: int, plot: Value) -> Value:
    """Put another plot into a cell of a matrix of plots."""
    cells, at = list(whole.get("plots").data), _cell_number(whole, row, column)
    if plot is None or plot == "blank":
        plot = PANELS["blank"](None, {}, {})
    if not inherits(plot, "ggplot"):
        raise RError("a cell takes a ggplot, or NULL")
    parts = cells[at].get("components").data
    strips = next(each for each in parts if Component.of(each).name == "strips")
    cells[at] = add(plot, List([strips, parts[-1]]))
    return with_fields(whole, plots=List(cells))
