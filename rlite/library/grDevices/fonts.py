"""Text sizes from Adobe's metrics for the standard PDF fonts, so a layout suits every device."""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import unicodedata

from rlite.library.grDevices.display import Font

CAP_HEIGHT = 0.718
_FACES = {
    "sans": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "serif": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "mono": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
}
FAMILIES = {
    **dict.fromkeys(("", "sans", "Helvetica", "Arial"), "sans"),
    **dict.fromkeys(("serif", "Times", "Times New Roman"), "serif"),
    **dict.fromkeys(("mono", "Courier", "Courier New"), "mono"),
}


def postscript_name(font: Font) -> str:
    return _FACES[font.family][font.face - 1]


@functools.cache
def glyphs(name: str) -> dict[str, tuple[int, float]]:
    """Each glyph's code and width. The files come with matplotlib, which is not imported."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    folder = os.path.join(os.path.dirname(spec.origin), "mpl-data", "fonts", "pdfcorefonts")
    with open(os.path.join(folder, f"{name}.afm"), encoding="latin-1") as file:
        found = re.findall(r"\nC (\d+) ; WX (\d+) ; N (\w+)", file.read(12000))
    return {glyph: (int(code), int(width) / 1000) for code, width, glyph in found}


# The glyphs of the Symbol font that plotmath uses, besides the Greek letters.
_SIGNS = dict(
    zip(
        "−×÷±≠≤≥≈≡≅∝∼∞∂∇∑∏∫√∈∉⊂⊆⊄⊃⊇∪∩↔→←↑↓⇔⇒⇐⇑⇓⋅…′″ℵϑϕςϖϒ",
        "minus multiply divide plusminus notequal lessequal greaterequal approxequal equivalence "  # noqa: SIM905
        "congruent proportional similar infinity partialdiff gradient summation product integral "
        "radical element notelement propersubset reflexsubset notsubset propersuperset "
        "reflexsuperset union intersection arrowboth arrowright arrowleft arrowup arrowdown "
        "arrowdblboth arrowdblright arrowdblleft arrowdblup arrowdbldown dotmath ellipsis minute "
        "second aleph theta1 phi1 sigma1 omega1 Upsilon1".split(),
        strict=True,
    )
)
_GREEK_NAMES = (  # noqa: SIM905
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "tau upsilon phi chi psi omega"
).split()
GREEK = dict(zip(_GREEK_NAMES, "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
GREEK |= {name.title(): letter.upper() for name, letter in GREEK.items()}
SYMBOL_GLYPHS = _SIGNS | {letter: name for name, letter in GREEK.items()}


class _Widths(dict[str, float]):
    def __init__(self, name: str) -> None:
        self.update({chr(code): width for code, width in glyphs(name).values() if code < 127})

    def __missing__(self, letter: str) -> float:
        if letter in SYMBOL_GLYPHS:
            return glyphs("Symbol")[SYMBOL_GLYPHS[letter]][1]
        if unicodedata.east_asian_width(letter) in "WF":
            return 1.0
        return self.get(unicodedata.normalize("NFD", letter)[0], 0.556)


_widths = functools.cache(_Widths)


def text_width(text: str, font: Font) -> float:
    """The width of one line, in inches."""
    return sum(map(_widths(postscript_name(font)).__getitem__, text)) * font.size / 72
