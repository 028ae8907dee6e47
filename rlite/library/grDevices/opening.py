"""Opening, choosing and closing devices."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Choice,
    Dots,
    Ignored,
    Invisible,
    alias,
    builtin,
    current,
    invoke,
)
from rlite.library.grDevices.colour import colour_name, resolve_colours
from rlite.library.grDevices.devices import (
    Device,
    Devices,
    Output,
    PageFiles,
    PdfFile,
    current_device,
)
from rlite.library.grDevices.display import Page
from rlite.values import (
    Foreign,
    Function,
    RError,
    Value,
    as_int,
    as_number,
    as_string,
    character,
    double,
    integer,
    match_choice,
    warn,
)

_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}
# Settings that choose among R's back ends, or that a picture does not show.
_WITHOUT_EFFECT = frozenset(
    ("type", "antialias", "title", "version", "encoding", "useDingbats", "useKerning", "compress",
     "compression", "onefile", "fonts", "symbolfamily", "pagecentre", "restoreConsole")
)  # fmt: skip


def _devices() -> Devices:
    return current().state(Devices)


def _open(
    name: str,
    output: Output,
    size: tuple[float, float],
    dpi: float,
    pointsize: float,
    bg: Value,
    dots: Dots,
) -> Any:
    for setting, value in zip(dots.names, dots.values, strict=True):
        if setting not in _WITHOUT_EFFECT and setting != "family" and value != "special":
            warn(f"rlite ignores the device setting '{setting}'")
    background = colour_name(int(resolve_colours(bg)[0]))
    family = as_string(dots.get("family", ""))
    _devices().add(
        Device(
            name, output, size, dpi=dpi, pointsize=pointsize, background=background, family=family
        )
    )
    return Invisible(None)


def _open_raster(
    format: str,
    filename: str,
    size: tuple[float, float],
    units: Value,
    pointsize: float,
    bg: Value,
    res: float,
    dots: Dots,
    quality: int = 75,
) -> Any:
    unit = match_choice(units, ("px", *_PER_INCH))
    if unit != "px" and res != res:
        raise RError("'res' must be specified unless 'units = \"px\"'")
    dpi = res if res > 0 else 72
    # A whole number of pixels, with a hair to spare so that rounding cannot lose a row.
    width, height = (
        (int(side * dpi / _PER_INCH.get(unit, dpi) + 1e-6) + 1e-6) / dpi if side >= 0 else 0
        for side in size
    )
    output = PageFiles(filename, format, dpi, quality)
    return _open(format, output, (width, height), dpi, pointsize, bg, dots)


@builtin("""png(filename = "Rplot%03d.png", width = 480, height = 480, units = "px",
    pointsize = 12, bg = "white", res = NA, ...)""")
def png(
    filename: str,
    width: float,
    height: float,
    units: Value,
    pointsize: float,
    bg: Value,
    res: float,
    dots: Dots,
) -> Any:
    """Send plots to a PNG file, until `dev.off()`. A `%d` in the name numbers the pages."""
    return _open_raster("png", filename, (width, height), units, pointsize, bg, res, dots)


@builtin("""jpeg(filename = "Rplot%03d.jpeg", width = 480, height = 480, units = "px",
    pointsize = 12, quality = 75, bg = "white", res = NA, ...)""")
def jpeg(
    filename: str,
    width: float,
    height: float,
    units: Value,
    pointsize: float,
    quality: int,
    bg: Value,
    res: float,
    dots: Dots,
) -> Any:
    """Send plots to a JPEG file, until `dev.off()`."""
    return _open_raster("jpeg", filename, (width, height), units, pointsize, bg, res, dots, quality)


@builtin("""tiff(filename = "Rplot%03d.tiff", width = 480, height = 480, units = "px",
    pointsize = 12, bg = "white", res = NA, ...)""")
def tiff(
    filename: str,
    width: float,
    height: float,
    units: Value,
    pointsize: float,
    bg: Value,
    res: float,
    dots: Dots,
) -> Any:
    """Send plots to a TIFF file, until `dev.off()`."""
    return _open_raster("tiff", filename, (width, height), units, pointsize, bg, res, dots)


@builtin("""bmp(filename = "Rplot%03d.bmp", width = 480, height = 480, units = "px",
    pointsize = 12, bg = "white", res = NA, ...)""")
def bmp(
    filename: str,
    width: float,
    height: float,
    units: Value,
    pointsize: float,
    bg: Value,
    res: float,
    dots: Dots,
) -> Any:
    """Send plots to a BMP file, until `dev.off()`."""
    return _open_raster("bmp", filename, (width, height), units, pointsize, bg, res, dots)


@builtin("""pdf(file = if (onefile) "Rplots.pdf" else "Rplot%03d.pdf", width = 7, height = 7,
    onefile = TRUE, ..., bg = "transparent", pointsize = 12)""")
def pdf(
    file: str | None,
    width: float,
    height: float,
    onefile: bool,
    dots: Dots,
    bg: Value,
    pointsize: float,
) -> Any:
    """Send plots to a PDF file, a page for each, until `dev.off()`. `pdf(NULL)` discards them."""
    output = Output() if file is None else PdfFile(file) if onefile else PageFiles(file, "pdf", 72)
    return _open("pdf", output, (width, height), 72, pointsize, bg, dots)


alias("cairo_pdf", "pdf")


@builtin("""svg(filename = "Rplot%03d.svg", width = 7, height = 7, pointsize = 12, ...,
    bg = "white")""")
def svg(filename: str, width: float, height: float, pointsize: float, dots: Dots, bg: Value) -> Any:
    """Send plots to an SVG file, until `dev.off()`. Its size is in inches."""
    return _open("svg", PageFiles(filename, "svg", 72), (width, height), 72, pointsize, bg, dots)


@builtin("""postscript(file = "Rplot%03d.eps", ..., width = 7, height = 7, bg = "transparent",
    pointsize = 12, horizontal = FALSE)""")
def postscript(
    file: str,
    dots: Dots,
    width: float,
    height: float,
    bg: Value,
    pointsize: float,
    horizontal: bool,
) -> Any:
    """Send plots to Encapsulated PostScript files, one for each page, until `dev.off()`."""
    if horizontal:
        warn("rlite ignores the device setting 'horizontal'")
    output = PageFiles(file, "eps", 72)
    return _open("postscript", output, (width, height), 72, pointsize, bg, dots)


@builtin("dev.new(..., noRStudioGD = FALSE)", visible=False)
def dev_new(dots: Dots, _no_rstudio: Ignored) -> None:
    """Open another device of the default kind, with a `width` and `height` in inches."""
    size = as_number(dots.get("width", 7)), as_number(dots.get("height", 7))
    _devices().add(_devices().make_default(size))


alias("x11", "dev.new")
alias("X11", "dev.new")
alias("windows", "dev.new")
alias("quartz", "dev.new")


def _numbered(*numbers: int) -> Value:
    devices = _devices().open
    names = [devices[number].name if number in devices else "null device" for number in numbers]
    return integer(numbers, names=names)


@builtin("dev.cur()")
def dev_cur() -> Value:
    """The number and name of the active device.

    > dev.cur()
    null device
              1
    """
    return _numbered(_devices().active)


@builtin("dev.list()")
def dev_list() -> Value:
    """The open devices, or NULL if there is none."""
    return _numbered(*sorted(_devices().open)) if _devices().open else None


@builtin("dev.next(which = dev.cur())")
def dev_next(which: int) -> Value:
    """The open device after `which`."""
    return _numbered(_devices().following(which))


@builtin("dev.prev(which = dev.cur())")
def dev_prev(which: int) -> Value:
    """The open device before `which`."""
    return _numbered(_devices().following(which, -1))


@builtin("dev.set(which = dev.next())")
def dev_set(which: int) -> Value:
    """Make a device the active one."""
    devices = _devices()
    devices.active = which if which in devices.open or which == 1 else devices.following(which)
    current_device()
    return dev_cur()


@builtin("dev.off(which = dev.cur())")
def dev_off(which: Value) -> Value:
    """Close a device, which finishes its file, and return the one that is active now."""
    if as_int(which, "which") == 1:
        raise RError("cannot shut down device 1 (the null device)")
    _devices().remove(as_int(which))
    return dev_cur()


@builtin("graphics.off()", visible=False)
def graphics_off() -> None:
    """Close every device."""
    _devices().close()


@builtin('dev.size(units = c("in", "cm", "px"))')
def dev_size(units: Choice) -> Value:
    """The width and height of the active device."""
    device = current_device()
    return double([round(side * _PER_INCH.get(units, device.dpi), 4) for side in device.size])


def _replay(page: Page) -> None:
    device = current_device()
    device.new_page().copy_from(page)
    device.par.fill_page()


@builtin("dev.copy(device, ...)")
def dev_copy(device: Function, dots: Dots) -> Value:
    """Open a device, such as `png`, and copy the current page to it."""
    if not _devices().open:
        raise RError("cannot copy from the null device")
    page = current_device().page
    invoke(device, dots)
    if page is not None:
        _replay(page)
    return dev_cur()


@builtin("dev.print(device = pdf, ...)")
def dev_print(device: Function, dots: Dots) -> Value:
    """Copy the current page to a file, and close that file."""
    original = _devices().active
    dev_off(dev_copy(device, dots))
    return dev_set(original)


alias("dev.copy2pdf", "dev.print")


@builtin("recordPlot()")
def record_plot() -> Value:
    """The current page, which printing or `replayPlot` draws again."""
    page = current_device().page
    if page is None:
        raise RError("no plot has been created yet")
    copy = Page(page.size, page.background)
    copy.copy_from(page)
    return Foreign(copy, {"class": character(["recordedplot"])})


@builtin("replayPlot(x, ...)", visible=False)
def replay_plot(x: Value, _dots: Ignored) -> None:
    """Draw a page that `recordPlot` saved."""
    if not isinstance(x, Foreign) or not isinstance(x.target, Page):
        raise RError('argument is not of class "recordedplot"')
    _replay(x.target)


alias("print.recordedplot", "replayPlot")


@builtin("dev.interactive(orNone = FALSE)")
def dev_interactive(_or_none: Ignored) -> bool:
    """Whether the device takes input from the mouse; none of rlite's does."""
    return False


@builtin("dev.flush(level = 1L)", visible=False)
def dev_flush(_level: Ignored) -> int:
    """Hold or flush drawing. A page is always shown whole, so this changes nothing."""
    return 0


alias("dev.hold", "dev.flush")


@builtin("devAskNewPage(ask = NULL)")
def dev_ask_new_page(ask: bool | None) -> Any:
    """Read or set `par("ask")`. Pages are all kept, so rlite never waits before a new one."""
    par = current_device().par
    before = par["ask"]
    if ask is None:
        return before
    par["ask"] = ask
    return Invisible(before)
