"""Values that were saved with `ascii = TRUE`: the same items as ever, one to a line."""

from __future__ import annotations

import codecs
from typing import Any

import numpy as np

from rlite.library.base.storage.format import LATIN1
from rlite.library.base.storage.reader import Reader
from rlite.values import NA_INT, NA_REAL, Value, unbox

_STEP = 4  # a line counts as the bytes of an integer, so that positions mean what they do in XDR


def _real(word: bytes) -> float:
    return (
        NA_REAL if word == b"NA" else float.fromhex(word.decode()) if b"x" in word else float(word)
    )


def _whole(word: bytes) -> int:
    return NA_INT if word == b"NA" else int(word)


class AsciiReader(Reader):
    def __init__(self, data: bytes, start: int = 0) -> None:
        self.lines = [b"", *data[start:].splitlines()[1:]]
        super().__init__(b"X\n" + bytes(_STEP * len(self.lines)))
        self.at = _STEP

    def _words(self, count: int) -> list[bytes]:
        first, self.at = self.at // _STEP, self.at + count * _STEP
        if first + count > len(self.lines):
            raise LookupError
        return self.lines[first : first + count]

    def number(self) -> int:
        return _whole(*self._words(1))

    def bytes(self, size: int) -> Any:
        return codecs.escape_decode(self._words(1)[0].replace(b"\\?", b"?"))[0]

    def array(self, layout: str) -> Any:
        words = self._words(self.length() * (2 if layout == "c16" else 1))
        if layout == "u1":
            return np.array([int(word, 16) for word in words], layout)
        if layout == "i4":
            return np.array(list(map(_whole, words)), layout)
        return np.array(list(map(_real, words)), float).view(layout)

    def _string(self) -> str | None:
        flags, size = self.number(), self.number()
        encoding = "cp1252" if flags & LATIN1 else self.native_encoding
        return None if size < 0 else self.bytes(size).decode(encoding, "replace")

    def strings(self, count: int) -> list[str | None]:
        return [self._string() for _ in range(count)]

    def elements(self, count: int) -> list[Value]:
        return [unbox(self.item()) for _ in range(count)]


def read_saved(data: bytes, start: int = 0) -> Value:
    """The value in `data[start:]`, in whichever form it was written."""
    return (AsciiReader if data[start : start + 1] == b"A" else Reader)(data, start).value()
