"""The machine's fonts, for letters that matplotlib's own lack."""

from __future__ import annotations

import functools
import logging
from contextlib import suppress

from rlite.engine import current
from rlite.library.grDevices.fonts import SYMBOL_GLYPHS
from rlite.values import warn

OWN_FAMILIES = ("DejaVu Sans", "STIXGeneral")
_ALWAYS_THERE = "\u0180"  # Latin letters, up to here


@functools.cache
def _font_files() -> list[str]:
    """matplotlib's own first, and regular sans-serif ones before the rest."""
    from matplotlib import font_manager

    files = [path for path in font_manager.findSystemFonts() if "lastresort" not in path.lower()]
    files.sort(key=lambda path: ("bold" in path.lower(), "sans" not in path.lower(), path))
    return [*map(font_manager.findfont, OWN_FAMILIES), *files]


@functools.cache
def _family_in(path: str) -> str:
    from matplotlib import font_manager

    name = font_manager.get_font(path).family_name
    if name in OWN_FAMILIES:
        return name
    if name not in font_manager.get_font_names():
        font_manager.fontManager.addfont(path)
    # matplotlib would report on the console each face, such as bold, that this family lacks.
    logging.getLogger(font_manager.__name__).addFilter(lambda note: name not in note.getMessage())
    return name


@functools.cache
def _family_with(letter: str) -> str | None:
    from matplotlib.ft2font import FT2Font

    for path in _font_files():
        with suppress(OSError, RuntimeError):  # a font that FreeType cannot read
            font = FT2Font(path)
            if font.scalable and font.get_char_index(ord(letter)):
                return _family_in(path)
    return None


def _unusual(text: str) -> list[str]:
    letters = (each for each in text if each >= _ALWAYS_THERE and each not in SYMBOL_GLYPHS)
    return [letter for letter in dict.fromkeys(letters) if letter.isprintable()]


def families_for(text: str) -> list[str]:
    """The machine's font families that a text needs."""
    found = dict.fromkeys(map(_family_with, _unusual(text)))
    return [name for name in found if name and name not in OWN_FAMILIES]


class _Reported:
    def __init__(self) -> None:
        self.letters: set[str] = set()


def check_letters(text: str) -> None:
    """Warn, once in a session, of each letter that will be drawn as a box."""
    if text.isascii():
        return
    reported = current().state(_Reported).letters
    if absent := [
        each for each in _unusual(text) if each not in reported and not _family_with(each)
    ]:
        reported.update(absent)
        warn(
            f"no font on this machine has the letters '{''.join(absent)}', so they are drawn as "
            "boxes; install one that has, such as Noto Sans",
            None,
        )
