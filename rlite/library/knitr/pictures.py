"""Plots as a report's pictures."""

from __future__ import annotations

import io
import threading
from typing import Any

from rlite.library.grDevices.display import Page
from rlite.library.grDevices.pdf import is_simple

_PDFIUM = threading.Lock()  # it must not be entered from two threads
_POINTS = 72


def picture(plot: Any, kind: str, dpi: float) -> bytes:
    """A base plot is drawn from its PDF, in less time than importing matplotlib takes."""
    if kind != "png" or not isinstance(plot, Page) or not is_simple(plot) or not 0 < dpi <= 600:
        return plot.to_bytes(kind, dpi)
    import pypdfium2

    content = io.BytesIO()
    with _PDFIUM, pypdfium2.PdfDocument(plot.to_bytes("pdf")) as document:
        image = document[0].render(dpi / _POINTS).to_pil()
        image.save(content, "png", dpi=(dpi, dpi), compress_level=3)
    return content.getvalue()
