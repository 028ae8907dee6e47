"""R values in the forms that plotnine takes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rlite.engine import invoke
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.graphics.plotmath import set_math
from rlite.library.graphics.settings import dash_pattern, label_list, line_types, symbol_codes
from rlite.library.grDevices.colour import hex_codes, resolve_colours
from rlite.library.grDevices.coordinates import numbers
from rlite.library.grDevices.display import Font
from rlite.library.grDevices.fonts import FAMILIES
from rlite.library.grDevices.rendering import DRAWN_FAMILIES
from rlite.toolkit.to_python import to_python
from rlite.values import (
    NA_INT,
    Atomic,
    Function,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    box,
    character,
    inherits,
    is_character,
    is_factor,
    is_logical,
    levels_of,
    unsupported,
    warn,
)

POINTS_PER_MM = 72.27 / 25.4
PANEL_POINTS = 400  # about
SIDES = ("top", "right", "bottom", "left")
_POINTS_PER = {
    "pt": 1,
    "points": 1,
    "mm": POINTS_PER_MM,
    "cm": 10 * POINTS_PER_MM,
    "in": 72.27,
    "inches": 72.27,
    "lines": 14.4,
    "line": 14.4,
    "char": 12,
    "npc": PANEL_POINTS,
    "inch": 72.27,
    "null": 0,
}
_RAISED = str.maketrans("0123456789+−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+−=()ijt", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₜ")
_SHAPE_NAMES = {
    "square open": 0, "circle open": 1, "triangle open": 2, "plus": 3, "cross": 4, "diamond open": 5,
    "triangle down open": 6, "square cross": 7, "asterisk": 8, "diamond plus": 9, "circle plus": 10,
    "star": 11, "square plus": 12, "circle cross": 13, "square triangle": 14, "square": 15,
    "circle small": 16, "triangle": 17, "diamond": 18, "circle": 19, "bullet": 20,
    "circle filled": 21, "square filled": 22, "diamond filled": 23, "triangle filled": 24,
    "triangle down filled": 25,
}  # fmt: skip
# Arguments that would change what the data say, were they left out.
_SUBSTANTIAL = frozenset(
    ("orientation", "bounds", "sec_axis", "oob", "rescaler", "trans", "weight", "margins", "h",
     "contour", "contour_var", "nudge_x", "nudge_y", "limits", "breaks", "binwidth", "bins",
     "formula", "method", "method_args", "fun", "distribution", "reverse")
)  # fmt: skip


def refuse(owner: str, names: Any) -> None:
    """Report arguments that cannot be honoured: an error if they bear on the data."""
    for name in names:
        if (name in _SUBSTANTIAL and not owner.startswith(("geom_", "stat_"))) or name in (
            "bounds",
            "orientation",
            "h",
        ):
            unsupported(f"the argument '{name}' of {owner}()")
        warn(f"rlite ignores the argument '{name.replace('_', '.')}' of {owner}()", None)


def call_with(function: Any, owner: str, args: dict[str, Any]) -> Any:
    """Call one of plotnine's functions with those arguments that it has, and report the rest."""
    known = inspect.signature(function).parameters
    refuse(owner, [name for name in args if name not in known])
    return function(**{name: value for name, value in args.items() if name in known})


def is_callable(value: Value) -> bool:
    return isinstance(value, Function) or inherits(value, "formula")


def is_discrete(value: Value) -> bool:
    return is_factor(value) or is_character(value) or is_logical(value)


def column(value: Value) -> Any:
    """Numbers, dates and times as floats; anything else as categories in R's order."""
    if not is_discrete(value):
        return numbers(value)
    factor = value if is_factor(value) else invoke("factor", value)
    codes, levels = (
        as_integers(factor),
        [level or "NA" if level is None else level for level in levels_of(factor)],
    )
    return pd.Categorical.from_codes(np.where(codes == NA_INT, -1, codes - 1), levels)


def r_columns(data: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """The columns of numbers, categories and text, as R has them."""
    for key, each in data.items():
        name = str(key).replace("color", "colour")
        if isinstance(each.dtype, pd.CategoricalDtype):
            levels = character(each.cat.categories.map(str))
            yield name, invoke("factor", character(each.astype(object).map(str)), levels)
        elif each.dtype.kind in "iuf":
            yield name, each.to_numpy(float)
        elif len(each) and isinstance(each.iloc[0], str):
            yield name, character(each.map(str))


def colours(value: Value) -> list[str]:
    codes = hex_codes(resolve_colours(value), True)
    return ["none" if code.endswith("00") else code.removesuffix("FF") for code in codes]


def font_family(name: Value) -> str:
    if as_string(name) not in FAMILIES:
        warn(f"rlite has no font family '{as_string(name)}'; it uses 'sans'", None)
    return DRAWN_FAMILIES[FAMILIES.get(as_string(name), "sans")][0]


def _line_styles(value: Value) -> list[Any]:
    named = {"blank": "none", "solid": "solid"}
    return [named.get(each) or (0, dash_pattern(each)) for each in line_types(value)]


def _shapes(value: Value) -> list[int]:
    if is_character(value):
        return [_SHAPE_NAMES.get(text, ord(text[0])) if text else -1 for text in as_strings(value)]
    return symbol_codes(value).tolist()


def _one_line(label: Any) -> str:
    """Mathematics in Unicode, since labels here are plain text."""
    if label is None or isinstance(label, str):
        return "NA" if label is None else label
    text, reached = "", 0.0
    for run in set_math(label.data[0], Font(72)).runs:
        table, sign = (_RAISED, "^") if run.y > 0 else (_LOWERED, "_")
        fits = all(ord(letter) in table for letter in run.text)
        piece = run.text if not run.y else run.text.translate(table) if fits else sign + run.text
        text += " " * (run.x - reached > 0.1) + piece
        reached = run.x + set_math(run.text, run.font).width
    return text


def texts(value: Value) -> list[str]:
    return [_one_line(label) for label in label_list(value)]


def text(value: Value) -> str:
    return "".join(texts(value)[:1])


def points(value: Value) -> list[float]:
    """Lengths from `unit` or `margin`, in points."""
    if not is_component(value):
        return as_doubles(value).tolist()
    name, args = Component.of(value)
    if name == "margin_auto":
        top = args.get("t", 0)
        args = {"r": top, "b": top, "l": args.get("r", top)} | args
    sizes = (
        as_doubles(args["x"])
        if name in ("unit", "rel")
        else np.array([plain(args.get(side, 0)) for side in "trbl"], float)
    )
    units = as_strings(args.get("units", args.get("unit", "pt")))
    if not set(units) <= set(_POINTS_PER):
        raise RError("Invalid unit")
    return (np.nan_to_num(sizes) * [_POINTS_PER[unit] for unit in units]).tolist()


def plain(value: Value) -> Any:
    """A scalar or a list of them."""
    if not isinstance(box(value), Atomic):
        return to_python(value)
    items = (
        as_strings(value) if is_character(value) or is_factor(value) else box(value).data.tolist()
    )
    if is_logical(value):
        items = [None if item < 0 else bool(item) for item in items]
    items = [int(item) if isinstance(item, float) and item.is_integer() else item for item in items]
    return items[0] if len(items) == 1 else items


_READERS: dict[str, Callable[[Value], list[Any]]] = {
    **dict.fromkeys(("color", "fill"), colours),
    "linetype": _line_styles,
    "shape": _shapes,
    "label": texts,
    "boxcolor": colours,
}


def looks(aesthetic: str, value: Value) -> list[Any]:
    """The values of an aesthetic that is set directly, such as colour names."""
    read = _READERS.get(aesthetic)
    return read(value) if read else as_doubles(value).tolist()
