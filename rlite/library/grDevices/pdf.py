"""Base plots written straight to PDF, in its standard fonts.

Every script that draws leaves an Rplots.pdf, and importing matplotlib takes longer than most such
scripts run. Pages that need more than this can do, such as ggplots, go through matplotlib.
"""

from __future__ import annotations

import itertools
import math
import zlib
from collections.abc import Sequence

import numpy as np

from rlite.library.grDevices.colour import channels
from rlite.library.grDevices.display import Label, Marks, Page, Paths, Picture, batched
from rlite.library.grDevices.fonts import SYMBOL_GLYPHS, glyphs, postscript_name, text_width
from rlite.library.grDevices.symbols import OUTLINES, Outline
from rlite.values import Array

_CAPS = {"butt": 0, "round": 1, "square": 2}
_JOINS = {"mitre": 0, "round": 1, "bevel": 2}
_PAINT = {(True, True): "B", (True, False): "S", (False, True): "f", (False, False): "n"}
_ARC = 4 / 3 * (math.sqrt(2) - 1)  # the handles of a Bezier curve that follows a quarter circle
_NO_FILL = np.zeros(1, np.uint32)
_CATALOG, _PAGES, _RESOURCES = 1, 2, 3


def _is_writable(text: str) -> bool:
    return text.isascii() or all(
        letter in SYMBOL_GLYPHS or letter.encode("cp1252", "ignore") for letter in text
    )


def is_simple(page: Page) -> bool:
    labels = (each.shape.text for each in page.operations if isinstance(each.shape, Label))
    return page.scene is None and all(map(_is_writable, labels))


def _filled_in(template: str, inches: Array) -> str:
    return template % tuple((inches * 72).clip(-1e9, 1e9).ravel().tolist())


def _line_template(corners: int) -> str:
    return "%.2f %.2f m\n" + "%.2f %.2f l\n" * (corners - 1)


def _outline(outline: Outline, radius: float) -> str:
    if not isinstance(outline, float):
        path = _filled_in(_line_template(len(outline)), np.array(outline) * radius / 72)
        return path + "h\n" * (len(outline) > 2)
    quarter = np.array([1 + _ARC * 1j, _ARC + 1j, 1j])
    points = np.array([1, *np.outer(1j ** np.arange(4), quarter).ravel()]) * outline * radius / 72
    return _filled_in("%.2f %.2f m\n" + ("%.2f " * 6 + "c\n") * 4 + "h\n", points.view(float))


class _Document:
    def __init__(self) -> None:
        self.objects: list[bytes] = [b""] * _RESOURCES
        self.resources: dict[str, dict[bytes, int]] = {"Font": {}, "ExtGState": {}, "XObject": {}}
        self.inks: dict[tuple[int, int], str] = {}
        self.symbols: dict[tuple[int, float, str], str] = {}

    def _add(self, body: bytes) -> int:
        self.objects.append(body)
        return len(self.objects)

    @staticmethod
    def _stream(entries: str, data: bytes) -> bytes:
        packed = zlib.compress(data, 1)
        head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n"
        return head.encode() + packed + b"\nendstream"

    def _resource(self, kind: str, body: bytes) -> str:
        known = self.resources[kind]
        if body not in known:
            known[body] = self._add(body)
        return f"/R{known[body]}"

    def _ink(self, stroke: int, fill: int) -> str:
        if (stroke, fill) not in self.inks:
            line, area = ([level / 255 for level in each.to_bytes(4)] for each in (stroke, fill))
            opacity = self._resource("ExtGState", b"<</CA %.3f/ca %.3f>>" % (line[3], area[3]))
            colours = "{:.3f} {:.3f} {:.3f} RG {:.3f} {:.3f} {:.3f} rg".format(*line[:3], *area[:3])
            self.inks[stroke, fill] = f"{colours} {opacity} gs\n"
        return self.inks[stroke, fill]

    def _style(self, stroke: int, fill: int, width: float) -> tuple[str, str]:
        """What sets a style, and the operator that paints with it."""
        paint = _PAINT[bool(stroke & 255 and width > 0), bool(fill & 255)]
        return f"{self._ink(stroke, fill)}{width:.2f} w\n", paint

    def _paths(self, shape: Paths) -> str:
        def template(corners: int, stroke: int, fill: int, width: float) -> str:
            style, paint = self._style(stroke, fill, width)
            dashes = " ".join(f"{each * width:.2f}" for each in shape.dashes)
            closing = "" if shape.fill is None else "h "
            return f"{style}[{dashes}] 0 d\n{_line_template(corners)}{closing}{paint}\n"

        styles = shape.stroke, _NO_FILL if shape.fill is None else shape.fill, shape.width
        items = list(
            zip(
                map(len, shape.parts),
                *(itertools.cycle(each.tolist()) for each in styles),
                strict=False,
            )
        )
        templates = {item: template(*item) for item in set(items)}
        points = shape.parts if isinstance(shape.parts, np.ndarray) else np.concatenate(shape.parts)
        body = _filled_in("".join(map(templates.__getitem__, items)), points)
        return f"{_CAPS[shape.cap]} J {_JOINS[shape.join]} j\n{body}"

    def _symbol(self, symbol: int, radius: float, paint: str) -> str:
        if (symbol, radius, paint) not in self.symbols:
            path = "".join(_outline(outline, radius) for outline in OUTLINES[symbol]) + paint
            reach = 2 * radius + 20
            entries = f"/Subtype/Form/BBox[{-reach:.0f} {-reach:.0f} {reach:.0f} {reach:.0f}]"
            self.symbols[symbol, radius, paint] = self._resource(
                "XObject", self._stream(entries, path.encode())
            )
        return self.symbols[symbol, radius, paint]

    def _marks(self, shape: Marks) -> str:
        def template(radius: float, stroke: int, fill: int, width: float) -> tuple[str, str]:
            style, paint = self._style(stroke, fill, width)
            return (
                style,
                f"q 1 0 0 1 %.2f %.2f cm {self._symbol(shape.symbol, radius, paint)} Do Q\n",
            )

        styles = [
            each.tolist() for each in (shape.radius.round(2), shape.stroke, shape.fill, shape.width)
        ]
        if all(len(each) == 1 for each in styles):
            style, mark = template(*(each[0] for each in styles))
            whole = style + mark * len(shape.points)
        else:
            items = list(
                itertools.islice(zip(*map(itertools.cycle, styles), strict=True), len(shape.points))
            )
            templates = {item: "".join(template(*item)) for item in set(items)}
            whole = "".join(map(templates.__getitem__, items))
        return "1 J 1 j\n" + _filled_in(whole, shape.points)

    def _label(self, shape: Label) -> str:
        cos, sin = math.cos(math.radians(shape.angle)), math.sin(math.radians(shape.angle))
        back = shape.adj * text_width(shape.text, shape.font)
        x, y = 72 * (shape.x - back * cos), 72 * (shape.y - back * sin)
        parts = [
            self._ink(shape.colour, shape.colour),
            f"BT {cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} {x:.2f} {y:.2f} Tm",
        ]
        for is_symbol, letters in itertools.groupby(shape.text, SYMBOL_GLYPHS.__contains__):
            if is_symbol:
                name, codes = (
                    "Symbol",
                    bytes(glyphs("Symbol")[SYMBOL_GLYPHS[each]][0] for each in letters),
                )
            else:
                name, codes = (
                    f"{postscript_name(shape.font)}/Encoding/WinAnsiEncoding",
                    "".join(letters).encode("cp1252"),
                )
            font = self._resource("Font", f"<</Type/Font/Subtype/Type1/BaseFont/{name}>>".encode())
            parts.append(f"{font} {shape.font.size:.2f} Tf <{codes.hex()}> Tj")
        return " ".join(parts) + " ET\n"

    def _picture(self, shape: Picture) -> str:
        rgba, (left, right, bottom, top) = channels(shape.pixels), shape.region
        image = f"/Subtype/Image/Width {rgba.shape[1]}/Height {len(rgba)}/BitsPerComponent 8"
        image += "/Interpolate true" * shape.smooth
        entries = f"{image}/ColorSpace/DeviceRGB"
        if (rgba[..., 3] < 255).any():
            mask = self._add(self._stream(f"{image}/ColorSpace/DeviceGray", rgba[..., 3].tobytes()))
            entries += f"/SMask {mask} 0 R"
        name = self._resource("XObject", self._stream(entries, rgba[..., :3].tobytes()))
        place = np.array([right - left, top - bottom, left, bottom])
        return _filled_in(f"%.2f 0 0 %.2f %.2f %.2f cm {name} Do\n", place)

    def add_page(self, page: Page) -> int:
        size = _filled_in("%.2f %.2f", np.array(page.size))
        parts = (
            [f"q {self._ink(0, page.background)}0 0 {size} re f Q\n"]
            if page.background & 255
            else []
        )
        for shape, clip, _ in batched(page.operations):
            parts.append("q\n")
            if clip is not None:
                left, right, bottom, top = (72 * edge for edge in clip)
                parts.append(
                    f"{left:.2f} {bottom:.2f} {right - left:.2f} {top - bottom:.2f} re W n\n"
                )
            parts += [getattr(self, f"_{type(shape).__name__.lower()}")(shape), "Q\n"]
        contents = self._add(self._stream("", "".join(parts).encode()))
        links = f"/Parent {_PAGES} 0 R/Resources {_RESOURCES} 0 R/Contents {contents} 0 R"
        return self._add(f"<</Type/Page/MediaBox[0 0 {size}]{links}>>".encode())

    def finish(self, pages: list[int]) -> bytes:
        kids = " ".join(f"{number} 0 R" for number in pages)
        kinds = (
            f"/{kind}<<{''.join(f'/R{number} {number} 0 R' for number in known.values())}>>"
            for kind, known in self.resources.items()
        )
        self.objects[:_RESOURCES] = (
            f"<</Type/Catalog/Pages {_PAGES} 0 R>>".encode(),
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
            f"<<{''.join(kinds)}>>".encode(),
        )
        chunks = [b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n"]
        chunks += [b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(self.objects, 1)]
        *offsets, end = itertools.accumulate(map(len, chunks))
        table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
        trailer = f"trailer\n<</Size {len(chunks)}/Root {_CATALOG} 0 R>>\nstartxref\n{end}\n%%EOF\n"
        return (
            b"".join(chunks)
            + f"xref\n0 {len(chunks)}\n0000000000 65535 f \n{table}{trailer}".encode()
        )


def write_document(pages: Sequence[Page]) -> bytes:
    document = _Document()
    return document.finish([document.add_page(page) for page in pages])
