"""Saving with `ascii = TRUE`: the binary form is read again, and each item noted on a line."""

from __future__ import annotations

import math
from typing import Any

from rlite.library.base.storage.reader import Reader
from rlite.values import NA_INT, Value, is_na_real

_ESCAPES = {
    ord(plain): f"\\{name}"
    for plain, name in zip("\n\t\v\b\r\f\a\\?'\"", "ntvbrfa\\?'\"", strict=True)
}


def _real(number: float) -> str:
    if math.isfinite(number):
        return f"{number:.16g}"
    return "NA" if is_na_real(number) else {math.inf: "Inf", -math.inf: "-Inf"}.get(number, "NaN")


def _whole(number: int) -> str:
    return "NA" if number == NA_INT else str(number)


class _Transcriber(Reader):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.lines = ["A"]

    def number(self) -> int:
        self.lines.append(_whole(found := super().number()))
        return found

    def bytes(self, size: int) -> Any:
        found = super().bytes(size)
        self.lines.append(
            "".join(
                _ESCAPES.get(code) or (chr(code) if 32 < code < 127 else f"\\{code:03o}")
                for code in found
            )
        )
        return found

    def array(self, layout: str) -> Any:
        found = super().array(layout)
        write: Any = {"u1": "{:02x}".format, "i4": _whole}.get(layout, _real)
        self.lines += map(write, (found.view(float) if layout == "c16" else found).tolist())
        return found

    def strings(self, count: int) -> list[str | None]:
        texts = []
        for _ in range(count):
            _, size = self.number(), self.number()
            texts.append(None if size < 0 else self.bytes(size).decode(errors="replace"))
        return texts

    def elements(self, count: int) -> list[Value]:
        return [self.item() for _ in range(count)]


def as_ascii(data: bytes) -> bytes:
    transcriber = _Transcriber(data)
    transcriber.value()
    return "".join(f"{line}\n" for line in transcriber.lines).encode()
