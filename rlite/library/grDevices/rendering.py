"""Display lists to matplotlib figures and to files. pyplot and the host's back end are not used."""

from __future__ import annotations

import functools
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform, TransformedBbox
from PIL import Image

from rlite.library.grDevices.colour import channels
from rlite.library.grDevices.display import (
    Font,
    Label,
    Marks,
    Page,
    Panel,
    Paths,
    Picture,
    Region,
    batched,
)
from rlite.library.grDevices.fonts import text_width
from rlite.library.grDevices.symbols import OUTLINES
from rlite.library.grDevices.typefaces import families_for
from rlite.values import Array

# matplotlib's own fonts, which every machine has, shrunk to the widths that the layout assumed.
DRAWN_FAMILIES = {
    "sans": ("DejaVu Sans", 0.9),
    "serif": ("STIXGeneral", 1.0),
    "mono": ("DejaVu Sans Mono", 1.0),
}
_ALIGNMENTS: dict[float, Any] = {0: "left", 0.5: "center", 1: "right"}
_CAPS = {"round": "round", "butt": "butt", "square": "projecting"}
_JOINS = {"round": "round", "mitre": "miter", "bevel": "bevel"}
NO_LAYOUT: Any = "none"  # whatever layout engine the host prefers
_MOST_DRAWN_EXACTLY = 2000
_PRIMES = ((2,), (3,), (5, 7, 11, 13), (17, 19, 23, 29))
_LONGEST_LINE = 2000  # Agg slows down, and then fails, on a long line that crosses itself


def _rgba(colours: Array) -> Array:
    return channels(colours) / 255


@functools.cache
def symbol_path(symbol: int) -> Path:
    parts = []
    for outline in OUTLINES[symbol]:
        if isinstance(outline, float):
            parts.append(Path.circle(radius=outline))
        else:
            closed = len(outline) > 2
            parts.append(Path([*outline, outline[0]] if closed else outline, closed=closed))
    return Path.make_compound_path(*parts)


class Symbols(PathCollection):
    """Many points are stamped on whole pixels, which is fast; a few are drawn exactly."""

    def draw(self, renderer: Any) -> None:
        points, path = np.asarray(self.get_offsets()), self.get_paths()[0]
        if len(points) <= _MOST_DRAWN_EXACTLY:
            # A single path is what makes matplotlib stamp.
            self.set_paths([path] * min(len(points), 2))
            super().draw(renderer)
            return
        parts = self.get_sizes(), self.get_linewidth(), self.get_edgecolor(), self.get_facecolor()
        styles = [
            np.reshape(part if len(part) else (0,) * 4, (len(part) or 1, -1))
            for part in map(np.asarray, parts)
        ]
        # One number that tells styles apart, since finding unique rows is slow.
        keys = sum(each @ np.sqrt(_PRIMES[at][: each.shape[1]]) for at, each in enumerate(styles))
        _, firsts, codes = np.unique(keys, return_index=True, return_inverse=True)
        context = renderer.new_gc()
        context.set_clip_rectangle(self.get_clip_box())
        context.set_snap(False)
        # Points of one style go together, but only within short runs, to keep who covers whom.
        run = len(points) if len(firsts) == 1 else max(500, 50 * len(firsts))
        for start in range(0, len(points), run):
            found = np.resize(codes[start : start + run], len(points[start : start + run]))
            for code in dict.fromkeys(found.tolist()):
                (area,), (width,), edge, face = (each[firsts[code] % len(each)] for each in styles)
                context.set_linewidth(width)
                context.set_foreground(tuple(edge), isRGBA=True)
                size = Affine2D().scale(renderer.points_to_pixels(area**0.5))
                places = Path(points[start : start + run][found == code])
                renderer.draw_markers(
                    context,
                    path,
                    size,
                    places,
                    self.get_offset_transform(),
                    tuple(face) if face[3] else None,
                )
        context.restore()


@functools.lru_cache(maxsize=256)
def _font_properties(font: Font) -> FontProperties:
    family, scale = DRAWN_FAMILIES[font.family]
    return FontProperties(
        family=[family, "STIXGeneral"],
        style="italic" if font.face > 2 else "normal",
        weight="normal" if font.face % 2 else "bold",
        size=font.size * scale,
    )


class _SnugText(Text):
    """Shrinks to the width that it was measured at; hinting widens text on a coarse bitmap."""

    inches: float

    def draw(self, renderer: Any) -> None:
        room, font = renderer.points_to_pixels(72 * self.inches), self.get_fontproperties()
        for _ in range(10):
            if renderer.get_text_width_height_descent(self.get_text(), font, False)[0] <= room:
                break
            font.set_size(0.98 * font.get_size_in_points())
        super().draw(renderer)


def add_fallback_fonts(figure: Figure) -> None:
    """Let each text use the machine's fonts for the letters that its own font lacks."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            families = [*text.get_fontfamily(), *families_for(text.get_text())]
            text.set_fontfamily(list(dict.fromkeys(families)))


class _Painter:
    """Makes the artists of one plot: in its data coordinates if it has `Axes`, else in inches."""

    def __init__(self, figure: Figure, panel: Panel | None = None) -> None:
        self.figure, self.panel = figure, panel
        self.axes = None if panel is None else self._add_axes(panel)
        self.transform: Transform = self.axes.transData if self.axes else figure.dpi_scale_trans

    def _add_axes(self, panel: Panel) -> Axes:
        left, right, bottom, top = panel.region
        width, height = self.figure.get_size_inches()
        place = left / width, bottom / height, (right - left) / width, (top - bottom) / height
        x_scale, y_scale = ("log" if log else "linear" for log in panel.logs)
        axes = self.figure.add_axes(place, xscale=x_scale, yscale=y_scale)
        axes.set(xlim=panel.limits(0), ylim=panel.limits(1))
        axes.set_axis_off()
        return axes

    def _placed(self, points: Array) -> Array:
        return points if self.panel is None else self.panel.user_points(points)

    def _box(self, region: Region) -> TransformedBbox:
        left, right, bottom, top = region
        return TransformedBbox(Bbox([[left, bottom], [right, top]]), self.figure.dpi_scale_trans)

    def add(self, shape: Any, clip: Region | None) -> None:
        artist: Artist = getattr(self, f"_{type(shape).__name__.lower()}")(shape)
        artist.set_zorder(1)
        (self.axes or self.figure).add_artist(artist)
        artist.set_clip_path(None)
        artist.set_clip_box(clip and self._box(clip))

    def _paths(self, shape: Paths) -> Artist:
        parts: Any = shape.parts if self.panel is None else [self._placed(p) for p in shape.parts]
        style: dict[str, Any] = {
            "edgecolors": _rgba(shape.stroke),
            "linewidths": shape.width,
            "linestyles": [(0, shape.dashes or None)],
            "capstyle": _CAPS[shape.cap],
            "joinstyle": _JOINS[shape.join],
            "transform": self.transform,
        }
        if shape.fill is not None:
            return PolyCollection(
                parts, facecolors=_rgba(shape.fill), antialiaseds=not shape.is_tiling, **style
            )
        if len(parts) == 1 and self.panel is None:
            starts = range(0, len(parts[0]) - 1, _LONGEST_LINE)
            parts = [parts[0][start : start + _LONGEST_LINE + 1] for start in starts]
        return LineCollection(parts, **style)

    def _marks(self, shape: Marks) -> Artist:
        return Symbols(
            [symbol_path(shape.symbol)],
            sizes=shape.radius**2,
            offsets=self._placed(shape.points),
            offset_transform=self.transform,
            transform=IdentityTransform(),
            edgecolors=_rgba(shape.stroke),
            facecolors=_rgba(shape.fill),
            linewidths=shape.width if (shape.stroke & 255).any() else 0,
            snap=False,
        )

    def _label(self, shape: Label) -> Artist:
        x, y = self._placed(np.array([shape.x, shape.y]))
        text = (_SnugText if shape.is_snug and len(shape.text) > 1 else Text)(
            x,
            y,
            shape.text,
            color=f"#{shape.colour:08x}",
            fontproperties=_font_properties(shape.font),
            horizontalalignment=_ALIGNMENTS[shape.adj],
            verticalalignment="baseline",
            rotation=shape.angle,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
            transform=self.transform,
        )
        if isinstance(text, _SnugText):
            text.inches = text_width(shape.text, shape.font)
        return text

    def _picture(self, shape: Picture) -> Artist:
        interpolation = "bilinear" if shape.smooth else "nearest"
        image = BboxImage(self._box(shape.region), interpolation=interpolation, origin="upper")
        image.set_data(channels(shape.pixels))
        return image


def build_figure(page: Page, dpi: float, with_axes: bool = False) -> Figure:
    if page.scene is not None:
        figure = page.scene.figure(page.size, dpi)
    else:
        figure = Figure(page.size, dpi, facecolor=f"#{page.background:08x}", layout=NO_LAYOUT)
    painters: dict[Panel | None, _Painter] = {}
    for shape, clip, panel in batched(page.operations):
        panel = panel if with_axes else None
        if panel not in painters:
            painters[panel] = _Painter(figure, panel)
        painters[panel].add(shape, clip)
    add_fallback_fonts(figure)
    return figure


@contextmanager
def _quietly() -> Iterator[None]:
    """Python's warnings, such as that of a missing glyph, mean nothing to an R user."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def draw_bitmap(page: Page, dpi: float) -> Image.Image:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with _quietly():
        canvas = FigureCanvasAgg(build_figure(page, dpi))
        canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def _save(figure: Figure, file: Any, format: str) -> None:
    # Each setting is spelled out, or the host's savefig.* settings would apply.
    whole = Bbox.from_bounds(0, 0, *figure.get_size_inches())
    figure.savefig(
        file, format=format, dpi=150, facecolor="auto", transparent=False, bbox_inches=whole
    )


def encode(page: Page, format: str, dpi: float) -> bytes:
    file = io.BytesIO()
    with _quietly():
        _save(build_figure(page, dpi), file, format)
    return file.getvalue()


def encode_document(pages: Sequence[Page]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages

    file = io.BytesIO()
    with _quietly(), PdfPages(file) as document:
        for page in pages:
            _save(build_figure(page, 72), document, "pdf")
    return file.getvalue()
