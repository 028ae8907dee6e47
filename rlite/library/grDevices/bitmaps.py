"""Pages as PNG, JPEG, TIFF and BMP.

pdfium draws a base plot from its PDF in less time than importing matplotlib takes. matplotlib
draws the rest: ggplots, unusual letters, and crowds of points, which it stamps faster.
"""

from __future__ import annotations

import io
import threading

from PIL import Image

from rlite.library.grDevices.display import Marks, Page, Paths, batched
from rlite.library.grDevices.pdf import is_simple, write_document

_PDFIUM = threading.Lock()  # it must not be entered from two threads
_MOST_POINTS = 10_000


def _suits_pdfium(page: Page) -> bool:
    shapes = [operation.shape for operation in batched(page.operations)]
    paths = [shape for shape in shapes if isinstance(shape, Paths)]
    points = sum(len(shape.points) for shape in shapes if isinstance(shape, Marks))
    points += sum(sum(map(len, shape.parts)) for shape in paths) // 4
    return is_simple(page) and points <= _MOST_POINTS and not any(each.is_tiling for each in paths)


def _from_pdf(page: Page, dpi: float) -> Image.Image:
    import pypdfium2
    from pypdfium2 import raw

    width, height = (max(int(inches * dpi + 1e-6), 1) for inches in page.size)
    *colour, opacity = page.background.to_bytes(4)
    is_opaque = opacity == 255
    with _PDFIUM, pypdfium2.PdfDocument(write_document([page])) as document:
        layout = raw.FPDFBitmap_BGR if is_opaque else raw.FPDFBitmap_BGRA
        canvas = pypdfium2.PdfBitmap.new_native(width, height, layout)
        canvas.fill_rect((*colour, 255 * is_opaque), 0, 0, width, height)
        raw.FPDF_RenderPageBitmap(canvas, document[0], 0, 0, width, height, 0, 0)
        image = canvas.to_pil()
        canvas.close()
    return image


def bitmap(page: Page, dpi: float) -> Image.Image:
    if _suits_pdfium(page):
        return _from_pdf(page, dpi)
    from rlite.library.grDevices.rendering import draw_bitmap

    return draw_bitmap(page, dpi)


def compressed(image: Image.Image, format: str, dpi: float, quality: int = 75) -> bytes:
    """A file's contents. Other threads run meanwhile."""
    if format in ("jpeg", "bmp") and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    file = io.BytesIO()
    options = {"png": {"compress_level": 3}, "jpeg": {"quality": quality}}.get(format, {})
    image.save(file, format, dpi=(dpi, dpi), **options)
    return file.getvalue()
