"""Themes without a background."""

from __future__ import annotations

from rlite.engine import Choice, alias, builtin, invoke
from rlite.values import Value


def _theme(base: str, size: float, family: str, **parts: Value) -> Value:
    start = invoke(f"ggplot2::theme_{base}", size, family)
    title = invoke("ggplot2::element_text", face="bold")
    return invoke("+", start, invoke("ggplot2::theme", plot_title=title, **parts))


def _lines(which: str, colour: Value, width: float, kind: str = "major") -> dict[str, Value]:
    line, blank = invoke("ggplot2::element_line", colour, width), invoke("ggplot2::element_blank")
    return {f"panel.grid.{kind}.{axis}": line if axis in which else blank for axis in "xy"}


@builtin("theme_cowplot(font_size = 14, font_family = '')")
def half_open(size: float, family: str) -> Value:
    """Two axes and no grid."""
    strips = invoke("ggplot2::element_rect", "grey80", "grey80")
    return _theme("classic", size, family, strip_background=strips)


alias("theme_half_open", "theme_cowplot")


def _gridded(which: str, size: float, family: str, colour: Value) -> Value:
    lines = _lines(which, colour, 0.5) | _lines("", colour, 0.5, "minor")
    return _theme("minimal", size, family, **lines)


@builtin("theme_minimal_grid(font_size = 14, font_family = '', color = 'grey85')")
def full_grid(size: float, family: str, colour: Value) -> Value:
    """A grid and no axes."""
    return _gridded("xy", size, family, colour)


@builtin("theme_minimal_hgrid(font_size = 14, font_family = '', color = 'grey85')")
def horizontal_grid(size: float, family: str, colour: Value) -> Value:
    """Horizontal lines only."""
    return _gridded("y", size, family, colour)


@builtin("theme_minimal_vgrid(font_size = 14, font_family = '', color = 'grey85')")
def vertical_grid(size: float, family: str, colour: Value) -> Value:
    """Vertical lines only."""
    return _gridded("x", size, family, colour)


@builtin("theme_map(font_size = 14, font_family = '')")
def no_axes(size: float, family: str) -> Value:
    """Titles and legends, but no axes."""
    return _theme("void", size, family)


@builtin("theme_nothing(font_size = 14, font_family = '')")
def panel_only(size: float, family: str) -> Value:
    """Neither axes nor legends."""
    return _theme("void", size, family, legend_position="none")


@builtin("""background_grid(major = c("xy", "x", "y", "none"), minor = c("none", "xy", "x", "y"),
    size.major = 0.5, size.minor = 0.2, color.major = "grey85", color.minor = "grey85")""")
def background_grid(
    major: Choice,
    minor: Choice,
    major_width: float,
    minor_width: float,
    major_colour: Value,
    minor_colour: Value,
) -> Value:
    """Grid lines at the breaks of x, y or both."""
    lines = _lines(major, major_colour, major_width) | _lines(
        minor, minor_colour, minor_width, "minor"
    )
    return invoke("ggplot2::theme", **lines)


@builtin("panel_border(color = 'grey85', size = 1, linetype = 1)")
def panel_border(colour: Value, width: float, kind: Value) -> Value:
    """A line round each panel."""
    border = invoke("ggplot2::element_rect", "transparent", colour, width, kind)
    return invoke("ggplot2::theme", panel_border=border)
