"""Text progress bars."""

from __future__ import annotations

import math

from rlite.engine import Ignored, Invisible, builtin, current, invoke, python_function
from rlite.library.base.display.concatenation import write_to
from rlite.library.base.display.layout import line_width
from rlite.library.base.display.widths import text_width
from rlite.values import List, RError, Value, inherits, record


class _Bar:
    def __init__(
        self, low: float, high: float, char: str, width: int, style: int, file: Value
    ) -> None:
        self.low, self.high, self.char, self.width = low, high, char, width
        self.style, self.file = style, file
        self.value: Value = None
        self.drawn, self.percent, self.closed = 0, -1, False

    def update(self, value: float) -> None:
        if not self.low <= value <= self.high:
            return
        self.value = value
        share = (value - self.low) / (self.high - self.low)
        count, percent = round(self.width * share), round(100 * share)
        if count == self.drawn and (
            self.style == 1 or (self.style == 3 and percent == self.percent)
        ):
            return
        blank, filled = " " * text_width(self.char), self.char * count
        if self.style == 3:
            rest = blank * (self.width - count)
            text = f"\r  |{blank * self.width}      \r  |{filled}{rest}| {percent:3d}%"
        elif count < self.drawn:
            text = f"\r{blank * self.drawn}\r{filled}"
        else:
            text = self.char * (count - self.drawn) if self.style == 1 else f"\r{filled}"
        self.drawn, self.percent = count, percent
        self.write(text)

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self.write("\n")

    def write(self, text: str) -> None:
        write_to(self.file, text)
        flush_console()


@builtin(
    'txtProgressBar(min = 0, max = 1, initial = 0, char = "=", width = NA, title, label, '
    'style = 1, file = "")'
)
def text_progress_bar(
    low: float,
    high: float,
    initial: float,
    char: str,
    width: float = math.nan,
    _title: Ignored = None,
    _label: Ignored = None,
    style: int = 1,
    file: Value = "",
) -> Value:
    """Start a progress bar. Move it with `setTxtProgressBar`, and end it with `close`."""
    if file != "" and not inherits(file, "connection"):
        raise RError("'file' must be \"\" or a connection object")
    if not text_width(char):
        raise RError("'char' must have a non-zero width")
    if high <= low:
        raise RError("must have 'max' > 'min'")
    if math.isnan(width):
        width = (line_width() - 10 * (style == 3)) // text_width(char)
    bar = _Bar(low, high, char, int(width), style if style in (2, 3) else 1, file)
    bar.value = initial
    bar.update(initial)

    def value() -> Value:
        return bar.value

    def update(value: float) -> Invisible:
        bar.update(value)
        return Invisible()

    def close() -> Invisible:
        bar.close()
        return Invisible()

    methods = {
        "getVal": python_function("getVal()", value),
        "up": python_function("up(value)", update),
        "kill": python_function("kill()", close),
    }
    return record(methods, "txtProgressBar")


@builtin("getTxtProgressBar(pb)")
def get_progress(bar: List) -> Value:
    """The value that a progress bar stands at."""
    if not inherits(bar, "txtProgressBar"):
        raise RError("'pb' is not from class “txtProgressBar”")
    return invoke(bar.get("getVal"))


@builtin("setTxtProgressBar(pb, value, title = NULL, label = NULL)", visible=False)
def set_progress(bar: List, value: Value, _title: Ignored, _label: Ignored) -> Value:
    """Move a progress bar, and give its previous value invisibly."""
    previous = get_progress(bar)
    invoke(bar.get("up"), value)
    return previous


@builtin("close.txtProgressBar(con, ...)", visible=False)
def close_progress(bar: List, _dots: Ignored) -> None:
    """End a progress bar's line."""
    invoke(bar.get("kill"))


@builtin("flush.console()", visible=False)
def flush_console() -> None:
    """Show any output that is still waiting in a buffer."""
    current().stdout.flush()
