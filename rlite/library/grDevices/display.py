"""The display list: what has been drawn on a page, in inches from its bottom left corner."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from rlite.values import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Region: TypeAlias = tuple[float, float, float, float]  # left, right, bottom, top
_WORTH_JOINING = 8


class Panel(NamedTuple):
    """A plot region and its coordinates. On a log axis, `usr` holds logarithms."""

    region: Region
    usr: Region
    logs: tuple[bool, bool]

    def to_inches(self, values: Any, axis: int) -> Any:
        start, end = self.region[2 * axis : 2 * axis + 2]
        low, high = self.usr[2 * axis : 2 * axis + 2]
        scaled = np.log10(values) if self.logs[axis] else values
        return (scaled - low) * ((end - start) / (high - low)) + start

    def to_user(self, inches: Any, axis: int) -> Any:
        start, end = self.region[2 * axis : 2 * axis + 2]
        low, high = self.usr[2 * axis : 2 * axis + 2]
        scaled = (inches - start) * ((high - low) / (end - start)) + low
        return 10.0**scaled if self.logs[axis] else scaled

    def user_points(self, points: Array) -> Array:
        return np.stack([self.to_user(points[..., axis], axis) for axis in (0, 1)], axis=-1)

    def limits(self, axis: int) -> Array:
        return self.to_user(np.array(self.region[2 * axis : 2 * axis + 2]), axis)


class Paths(NamedTuple):
    """Lines, or polygons if there is a `fill`. Each style has one element, or one for each part."""

    parts: Sequence[Array] | Array  # each k by 2
    stroke: Array
    fill: Array | None
    width: Array  # in points
    dashes: tuple[int, ...] = ()  # in line widths
    cap: str = "round"
    join: str = "round"

    @property
    def is_tiling(self) -> bool:
        """Whether these are tiles with no border, between which smoothed edges would show the page."""
        return self.fill is not None and len(self.parts) > 20 and not (self.stroke & 255).any()


class Marks(NamedTuple):
    """One plotting symbol at many points. Each style has one element, or one for each point."""

    points: Array
    symbol: int
    radius: Array  # in points
    stroke: Array
    fill: Array
    width: Array


class Font(NamedTuple):
    size: float  # in points
    face: int = 1  # plain, bold, italic, bold italic
    family: str = "sans"


class Label(NamedTuple):
    """One line of text. The point lies on its baseline, a fraction `adj` of the way along."""

    x: float
    y: float
    text: str
    font: Font
    colour: int
    angle: float
    adj: float
    is_snug: bool = False  # a piece of a formula, which must not be wider than it was measured


class Picture(NamedTuple):
    pixels: Array  # colours, top row first
    region: Region
    smooth: bool


Shape: TypeAlias = Paths | Marks | Label | Picture


class Operation(NamedTuple):
    shape: Shape
    clip: Region | None
    panel: Panel | None


def _batch_key(operation: Operation) -> Any:
    shape, clip, panel = operation
    if isinstance(shape, Marks):
        return shape.symbol, clip, panel
    if isinstance(shape, Paths):
        return shape.fill is None, shape.dashes, shape.cap, shape.join, clip, panel
    return id(operation)


def _joined(shapes: list[Any]) -> Shape:
    first, sizes = shapes[0], [len(shape[0]) for shape in shapes]
    styles = {
        name: np.concatenate(
            [
                np.repeat(shape[at], size // len(shape[at]))
                for shape, size in zip(shapes, sizes, strict=True)
            ]
        )
        for at, name in enumerate(first._fields)
        if at and isinstance(first[at], np.ndarray)
    }
    if isinstance(first, Marks):
        return first._replace(points=np.concatenate([shape.points for shape in shapes]), **styles)  # type: ignore[arg-type]
    return first._replace(parts=[part for shape in shapes for part in shape.parts], **styles)


def batched(operations: list[Operation]) -> Iterator[Operation]:
    """The same drawing in fewer steps, for a loop that added its points or lines one by one."""
    for _, group in itertools.groupby(operations, _batch_key):
        run = list(group)
        if len(run) < _WORTH_JOINING:
            yield from run
        else:
            yield run[0]._replace(shape=_joined([each.shape for each in run]))


class Scene(Protocol):
    """A whole page that another library lays out, as a ggplot is."""

    def figure(self, size: tuple[float, float], dpi: float) -> Figure: ...


def _stretched_region(region: Region, scale: Array) -> Region:
    return tuple((np.repeat(scale, 2) * region).tolist())


def _stretched(shape: Shape, scale: Array) -> Shape:
    if isinstance(shape, Paths):
        return shape._replace(parts=[part * scale for part in shape.parts])
    if isinstance(shape, Marks):
        return shape._replace(points=shape.points * scale)
    if isinstance(shape, Label):
        return shape._replace(x=shape.x * scale[0], y=shape.y * scale[1])
    return shape._replace(region=_stretched_region(shape.region, scale))


class Page:
    def __init__(self, size: tuple[float, float], background: int) -> None:
        self.size = size
        self.background = background
        self.operations: list[Operation] = []
        self.scene: Scene | None = None

    def copy_from(self, other: Page) -> None:
        """Draw what is on another page, stretched to this one. Text and symbols keep their size."""
        scale = np.divide(self.size, other.size)
        self.scene = other.scene
        for shape, clip, _ in other.operations:
            clip = clip and _stretched_region(clip, scale)
            self.operations.append(Operation(_stretched(shape, scale), clip, None))

    def figure(self, dpi: float = 100) -> Figure:
        """A new matplotlib figure, with an `Axes` in data coordinates for each plot."""
        from rlite.library.grDevices.rendering import build_figure

        return build_figure(self, dpi, with_axes=True)

    def to_bytes(self, format: str = "png", dpi: float = 100, quality: int = 75) -> bytes:
        """The page as a file's contents: "png", "svg", "pdf", "jpeg", "tiff", "bmp" or "eps"."""
        if format == "pdf":
            return to_pdf([self])
        if format in ("png", "jpeg", "tiff", "bmp"):
            from rlite.library.grDevices.bitmaps import bitmap, compressed

            return compressed(bitmap(self, dpi), format, dpi, quality)
        from rlite.library.grDevices.rendering import encode

        return encode(self, format, dpi)


def to_pdf(pages: Sequence[Page]) -> bytes:
    from rlite.library.grDevices.pdf import is_simple, write_document

    if all(map(is_simple, pages)):
        return write_document(pages)
    from rlite.library.grDevices.rendering import encode_document

    return encode_document(pages)
