"""Themes without a background."""

from __future__ import annotations

from rlite.engine import Choice, Context, Ignored, alias, builtin, invoke
from rlite.values import Value

_SIZES = "line_size = 0.5, rel_small = 12 / 14, rel_tiny = 11 / 14, rel_large = 16 / 14"
_TEXT = f"font_size = 14, font_family = '', {_SIZES}"
_GRID = f"{_TEXT}, color = colour, colour = 'grey85'"


def _theme(base: str, size: float, family: str, sizes: tuple[float, ...], **parts: Value) -> Value:
    width, small, tiny, large = sizes
    shares = {
        "plot_subtitle": small,
        "plot_caption": tiny,
        "legend_text": small,
        "strip_text": small,
    }
    shares |= {} if base == "void" else {"axis_text": small}
    texts = {
        part: invoke("ggplot2::element_text", size=size * share) for part, share in shares.items()
    }
    title = invoke("ggplot2::element_text", face="bold", size=size * large)
    start = invoke(f"ggplot2::theme_{base}", size, family, base_line_size=width)
    return invoke("+", start, invoke("ggplot2::theme", plot_title=title, **texts, **parts))


def _lines(which: str, colour: Value, width: float, kind: str = "major") -> dict[str, Value]:
    line, blank = invoke("ggplot2::element_line", colour, width), invoke("ggplot2::element_blank")
    return {f"panel.grid.{kind}.{axis}": line if axis in which else blank for axis in "xy"}


@builtin(f"theme_cowplot({_TEXT})")
def half_open(
    size: float, family: str, width: float, small: float, tiny: float, large: float
) -> Value:
    """Two axes and no grid. The `rel_` arguments give the sizes of labels, captions and titles."""
    strips = invoke("ggplot2::element_rect", "grey80", "grey80")
    return _theme("classic", size, family, (width, small, tiny, large), strip_background=strips)


alias("theme_half_open", "theme_cowplot")


@builtin(f"theme_minimal_grid({_GRID})")
@builtin(f"theme_minimal_hgrid({_GRID})")
@builtin(f"theme_minimal_vgrid({_GRID})")
def gridded(
    context: Context, size: float, family: str, width: float, small: float, tiny: float, large: float,
    colour: Value, _spelling: Ignored,
) -> Value:  # fmt: skip
    """A grid and no axes: horizontal lines (hgrid), vertical ones (vgrid) or both."""
    which = {"hgrid": "y", "vgrid": "x"}.get(context.function.code.name[-5:], "xy")
    lines = _lines(which, colour, width) | _lines("", colour, width, "minor")
    return _theme("minimal", size, family, (width, small, tiny, large), **lines)


@builtin(f"theme_map({_TEXT})")
def no_axes(
    size: float, family: str, width: float, small: float, tiny: float, large: float
) -> Value:
    """Titles and legends, but no axes."""
    return _theme("void", size, family, (width, small, tiny, large))


@builtin("theme_nothing(font_size = 14, font_family = '')")
def panel_only(size: float, family: str) -> Value:
    """Neither axes nor legends."""
    return _theme("void", size, family, (0.5, 12 / 14, 11 / 14, 16 / 14), legend_position="none")


@builtin("""background_grid(major = c("xy", "x", "y", "none"), minor = c("none", "xy", "x", "y"),
    size.major = 0.5, size.minor = 0.2, color.major = colour.major, color.minor = colour.minor,
    colour.major = "grey85", colour.minor = "grey85")""")
def background_grid(
    major: Choice,
    minor: Choice,
    major_width: float,
    minor_width: float,
    major_colour: Value,
    minor_colour: Value,
    _major_spelling: Ignored,
    _minor_spelling: Ignored,
) -> Value:
    """Grid lines at the breaks of x, y or both."""
    lines = _lines(major, major_colour, major_width) | _lines(
        minor, minor_colour, minor_width, "minor"
    )
    return invoke("ggplot2::theme", **lines)


@builtin("panel_border(color = colour, size = 1, linetype = 1, remove = FALSE, colour = 'grey85')")
def panel_border(
    colour: Value, width: float, kind: Value, removes: bool, _spelling: Ignored
) -> Value:
    """A line round each panel."""
    border = invoke("ggplot2::element_rect", "transparent", colour, width, kind)
    return invoke(
        "ggplot2::theme", panel_border=invoke("ggplot2::element_blank") if removes else border
    )
