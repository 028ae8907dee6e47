"""Setting and reading graphical parameters, layouts and units."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rlite.engine import Dots, Invisible, builtin
from rlite.library.graphics.axes import draw_box
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.settings import floats, read_parameter
from rlite.library.grDevices.devices import current_device
from rlite.library.grDevices.parameters import DEFAULTS, READ_ONLY, Layout, extent
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_strings,
    character,
    dim_of,
    double,
    is_character,
    match_choice,
    record,
    warn,
)
from rlite.values.core.digits import number_text

_UNITS = ("device", "ndc", "nic", "nfc", "user", "inches", "lines", "chars", "npc")


def _reported(name: str) -> Any:
    device = current_device()
    if name == "page":
        return device.page is None or device.par.is_page_full
    value = device.par.get(name)
    return np.array(value) if isinstance(value, tuple) else value


def _set(name: str, value: Value) -> None:
    device = current_device()
    if name not in DEFAULTS:
        warn(f'"{name}" is not a graphical parameter')
    elif name in READ_ONLY:
        warn(f'graphical parameter "{name}" cannot be set')
    elif name == "new" and device.page is None and read_parameter(name, value):
        warn("calling par(new=TRUE) with no plot")
    else:
        device.par.set(name, read_parameter(name, value))


@builtin("par(..., no.readonly = FALSE)")
def par(dots: Dots, no_readonly: bool) -> Any:
    """Set graphical parameters, and return their old values; or read those named as text.

    > par("mar")
    [1] 5.1 4.1 4.1 2.1
    """
    if not dots:
        names = [name for name in DEFAULTS if not (no_readonly and name in READ_ONLY)]
        return record({name: _reported(name) for name in names})
    items = list(zip(dots.names, dots.values, strict=True))
    if len(items) == 1 and isinstance(items[0][1], List | None):
        items = list(items[0][1].items()) if items[0][1] else []
    before: dict[str, Any] = {}
    for name, value in items:
        if name:
            before[name] = _reported(name)
            _set(name, value)
        elif is_character(value):
            before |= {asked: _reported(asked) for asked in as_strings(value)}
        else:
            warn("argument 1 does not name a graphical parameter")
    if any(name for name, _ in items):
        return Invisible(record(before))
    return record(before).data[0] if len(before) == 1 else record(before)


@contextmanager
def temporary(**settings: Any) -> Iterator[None]:
    """Set parameters for one composite plot, and put them back afterwards."""
    par = current_device().par
    before = {name: par[name] for name in ("cex", "mex", *settings) if not name.startswith("mf")}
    layout = par.layout
    try:
        for name, value in settings.items():
            par.set(name, value)
        yield
    finally:
        if par.layout is not layout:
            par.set_layout(layout)
        par.update(before)
        par.place()


def _track_sizes(sizes: Value, count: int) -> Array:
    texts = as_strings(sizes)[:count]
    read = [-float(text[:-2]) / 2.54 if text.endswith("cm") else float(text) for text in texts]
    return np.array(read + [1.0] * (count - len(read)))


@builtin(
    "layout(mat, widths = 1, heights = 1, respect = FALSE)",
    needs="length(mat) > 0, is.atomic(widths)",
    visible=False,
)
def layout(mat: Value, widths: Value, heights: Value, respect: bool) -> int:
    """Divide the page into figures: `mat` gives the number of the figure in each cell."""
    cells = as_integers(mat).reshape(dim_of(mat) or (-1, 1), order="F")
    count = int(cells.max())
    if count < 1 or not np.isin(np.arange(1, count + 1), cells).all():
        raise RError(
            f"layout matrix must contain at least one reference\n"
            f"to each of the values {{1 ... {count}}}"
        )
    rows, columns = cells.shape
    sizes = _track_sizes(widths, columns), _track_sizes(heights, rows)
    current_device().par.set_layout(Layout(cells, *sizes, respect))
    return count


@builtin("layout.show(n = 1)", visible=False)
def layout_show(n: int) -> None:
    """Outline and number the next `n` figures."""
    with temporary(mar=(0.0,) * 4):
        for number in range(1, n + 1):
            current_device().new_plot()
            draw_box(Pen())
            Pen().text(0.5, 0.5, str(number))


@builtin("lcm(x)")
def lcm(x: Value) -> Value:
    """A width or height for `layout`, in centimetres."""
    return character([f"{number_text(size)} cm" for size in floats(x).tolist()])


def _unit_span(unit: str, axis: int) -> tuple[float, float]:
    """Where a unit's 0 is, and how long its 1, in inches."""
    device = current_device()
    par = device.par
    regions = {"nic": par.inner, "nfc": par.figure, "npc": par.panel.region}
    if unit in regions:
        return regions[unit][2 * axis], extent(regions[unit])[axis]
    sizes = {
        "device": 1 / device.dpi,
        "ndc": device.size[axis],
        "lines": par.line,
        "chars": par["csi"],
    }
    return 0, sizes.get(unit, 1)


def _convert(values: Value, source: Value, target: Value, axis: int) -> Value:
    panel, given = current_device().par.panel, floats(values)
    source, target = match_choice(source, _UNITS), match_choice(target, _UNITS)
    origin, size = _unit_span(source, axis)
    inches = panel.to_inches(given, axis) if source == "user" else origin + given * size
    origin, size = _unit_span(target, axis)
    return double(panel.to_user(inches, axis) if target == "user" else (inches - origin) / size)


@builtin('grconvertX(x, from = "user", to = "user")')
def grconvert_x(x: Value, source: Value, target: Value) -> Value:
    """Convert x positions between "user", "inches", "ndc", "npc" and other coordinates."""
    return _convert(x, source, target, 0)


@builtin('grconvertY(y, from = "user", to = "user")')
def grconvert_y(y: Value, source: Value, target: Value) -> Value:
    """Convert y positions between "user", "inches", "ndc", "npc" and other coordinates."""
    return _convert(y, source, target, 1)


def units_per_inch(axis: int) -> float:
    par = current_device().par
    return extent(par["usr"])[axis] / par["pin"][axis]


@builtin("xinch(x = 1)")
def xinch(x: Value) -> Value:
    """Inches across, in the units of the plot."""
    return double(floats(x) * units_per_inch(0))


@builtin("yinch(y = 1)")
def yinch(y: Value) -> Value:
    """Inches up, in the units of the plot."""
    return double(floats(y) * units_per_inch(1))


@builtin("xyinch(xy = 1)", needs="length(xy) %in% 1:2")
def xyinch(xy: Value) -> Value:
    """Inches across and up, in the units of the plot."""
    return double(floats(xy) * np.array([units_per_inch(0), units_per_inch(1)]))


def _text_size(text: Value, units: Value, pen: Pen, axis: int) -> Value:
    unit = match_choice(units, ("user", "figure", "inches"))
    scales = {"user": units_per_inch(axis), "figure": 1 / pen.par["fin"][axis], "inches": 1}
    return double(pen.measure(text)[axis] * scales[unit])


@builtin('strwidth(s, units = "user", cex = NULL, font = NULL, ...)')
def strwidth(s: Value, units: Value, cex: Value, font: Value, dots: Dots) -> Value:
    """How wide each label would be drawn."""
    return _text_size(s, units, Pen.of(dots, cex=cex, font=font), 0)


@builtin('strheight(s, units = "user", cex = NULL, font = NULL, ...)')
def strheight(s: Value, units: Value, cex: Value, font: Value, dots: Dots) -> Value:
    """How high each label would be drawn."""
    return _text_size(s, units, Pen.of(dots, cex=cex, font=font), 1)


@builtin("clip(x1, x2, y1, y2)", visible=False)
def clip(x1: float, x2: float, y1: float, y2: float) -> None:
    """Confine what is added to the plot to a rectangle."""
    pen = Pen()
    pen.require_plot()
    corners = np.sort(pen.locate(np.array([x1, x2]), np.array([y1, y2])), axis=0)
    pen.par.clip = tuple(corners.T.ravel().tolist())
