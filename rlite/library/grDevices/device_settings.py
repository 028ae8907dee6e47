"""What packages ask about devices, colours and annotations."""

from __future__ import annotations

from rlite.engine import (
    Dots,
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    evaluate,
    invoke,
    library_function,
    variable,
)
from rlite.values import (
    Call,
    Environment,
    Expression,
    List,
    Symbol,
    Value,
    character,
    inherits,
    is_object,
    record,
)
from rlite.values.short.columns import list_environment


@builtin('dev.control(displaylist = c("inhibit", "enable"))')
def control_display_list(_wanted: Ignored) -> Invisible:
    """Do nothing: every device keeps the list of what has been drawn on it."""
    return Invisible()


@builtin("recordGraphics(expr, list, env)", visible=None)
def record_graphics(expr: Promise, variables: List, env: Environment) -> Value:
    """Evaluate drawing code with these variables."""
    return evaluate(expr.expr, list_environment(variables, env))


@builtin("dev.capabilities(what = NULL)")
def device_capabilities(wanted: Value) -> Value:
    """What the devices can draw, and which kinds of input they take."""
    known = record(
        {
            "semiTransparency": True,
            "transparentBackground": True,
            "rasterImage": "yes",
            "capture": False,
            "locator": False,
            "events": character([]),
        }
    )
    return known if wanted is None else invoke("[", known, wanted)


@builtin("deviceIsInteractive(name = NULL)")
def interactive_devices(_name: Unsupported) -> Value:
    """The names of the devices that show on a screen."""
    return "screen"


@builtin("dev.copy2eps(...)")
def copy_to_postscript(dots: Dots) -> Value:
    """Copy the present plot to a PostScript file."""
    return invoke("dev.print", library_function("postscript"), dots)


@builtin("as.graphicsAnnot(x)")
def as_annotation(x: Value) -> Value:
    """A label as plots take it: code stays code, and an object becomes text."""
    is_code = isinstance(x, Call | Symbol | Expression)
    return invoke("as.character", x) if is_object(x) and not is_code else x


@builtin("is.raster(x)")
def is_raster(x: Value) -> bool:
    """Whether this is an image of the class "raster"."""
    return inherits(x, "raster")


@builtin("cm(x)")
def centimetres(x: Value) -> Value:
    """Inches as centimetres."""
    return invoke("*", 2.54, x)


@variable("blues9")
def blues() -> Value:
    """Nine shades of blue, from ColorBrewer."""
    return invoke("RColorBrewer::brewer.pal", 9, "Blues")
