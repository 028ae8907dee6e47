"""Saving a ggplot in a file."""

from __future__ import annotations

import os

from rlite.engine import (
    Choice,
    Dots,
    builtin,
    current,
    invoke,
)
from rlite.library.grDevices.devices import Devices, Output
from rlite.values import (
    Function,
    RError,
    Value,
    as_strings,
)

_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_LARGEST_INCHES = 50
_FILE_DEVICES = {"jpg": "jpeg", "tif": "tiff", "eps": "postscript", "ps": "postscript"}


@builtin(
    """ggsave(filename, plot = last_plot(), device = NULL, path = NULL, scale = 1, width = NA,
    height = NA, units = c("in", "cm", "mm", "px"), dpi = 300, limitsize = TRUE, bg = NULL,
    create.dir = FALSE, ...)""",
    visible=False,
)
def ggsave(
    filename: str,
    plot: Value,
    device: Value,
    path: str | None,
    scale: float,
    width: float,
    height: float,
    units: Choice,
    dpi: Value,
    limitsize: bool,
    bg: Value,
    create_dir: bool,
    dots: Dots,
) -> str:
    """Save a ggplot in a file, whose extension gives its format."""
    filename = os.path.join(path or "", filename)
    folder = os.path.dirname(current().path(filename))
    if create_dir:
        os.makedirs(folder, exist_ok=True)
    if not os.path.isdir(folder):
        raise RError(f"Cannot find directory '{os.path.dirname(filename)}'.")
    name = (
        device.code.name
        if isinstance(device, Function)
        else as_strings(device or os.path.splitext(filename)[1][1:])[0].lower()
    )
    name = _FILE_DEVICES.get(name, name.removeprefix("cairo_"))
    if name not in ("png", "jpeg", "tiff", "bmp", "pdf", "svg", "postscript"):
        raise RError(f'Unknown graphics device "{name}"')
    resolution = {"screen": 72, "print": 300, "retina": 320}.get(as_strings(dpi)[0]) or float(
        as_strings(dpi)[0]
    )
    devices = current().state(Devices)
    active = devices.active
    usual = devices.open[active].size if active in devices.open else (7, 7)
    per_inch = _PER_INCH.get(units, resolution)
    size = [
        scale * (side / per_inch if side == side else other)
        for side, other in zip((width, height), usual, strict=True)
    ]
    if width != width or height != height:
        current().message(
            f"Saving {size[0] * per_inch:.3g} x {size[1] * per_inch:.3g} {units} image"
        )
    if limitsize and max(size) >= _LARGEST_INCHES:
        raise RError(
            "Dimensions exceed 50 inches (`height` and `width` are in inches, not pixels)."
        )
    raster = {"units": "in", "res": resolution} if name in ("png", "jpeg", "tiff", "bmp") else {}
    invoke(name, filename, dots, width=size[0], height=size[1], bg=bg or "white", **raster)
    try:
        invoke("plot", plot)
    except BaseException:
        devices.open[devices.active].output = Output()  # half a plot must not replace a file
        raise
    finally:
        devices.remove(devices.active)
        devices.active = active
    return filename
