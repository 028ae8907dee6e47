"""Results as notebooks show them: data frames as tables, and plots as pictures."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from rlite.engine import current, invoke
from rlite.engine.toplevel import print_value, report_warnings, run_expression
from rlite.frontends.typed_code import typed_statements, watching_errors
from rlite.library.grDevices.devices import Devices
from rlite.library.knitr.chunks import capturing
from rlite.library.knitr.kable import cells_of
from rlite.values import (
    Value,
    as_number,
    as_strings,
    integer,
    is_data_frame,
    length,
    row_count,
    row_labels,
    shaped,
)

_EDGE_ROWS = 15
PLOT_INCHES, PLOT_DPI = 7.0, 90.0
Display = Callable[[dict[str, Any]], object]  # takes a value in each of several MIME types


def html_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], align: str = "", caption: str = ""
) -> str:
    """`align` has one of l, c and r for each column."""
    sides = [{"l": "left", "c": "center"}.get(side, "right") for side in align.ljust(len(header))]

    def line(tag: str, cells: Sequence[str]) -> str:
        pairs = zip(cells, sides, strict=True)
        return (
            "<tr>"
            + "".join(
                f'<{tag} style="text-align:{side}">{escape(text.strip())}</{tag}>'
                for text, side in pairs
            )
            + "</tr>\n"
        )

    title = f"<caption>{escape(caption)}</caption>" * bool(caption)
    body = "".join(line("td", row) for row in rows)
    return f"<table>{title}<thead>{line('th', header)}</thead><tbody>\n{body}</tbody></table>\n"


def _frame_bundle(frame: Value) -> dict[str, str]:
    count = row_count(frame)
    cut = count > 2 * _EDGE_ROWS
    if cut:
        kept = integer([*range(1, _EDGE_ROWS + 1), *range(count - _EDGE_ROWS + 1, count + 1)])
        frame = invoke("[", frame, kept, True, drop=False)
    cells = invoke("as.matrix", invoke("format", frame))
    header = ["", *as_strings(invoke("colnames", cells))]
    labelled = zip(as_strings(row_labels(frame)), shaped(cells).tolist(), strict=True)
    rows = [[label, *("<NA>" if text is None else text for text in row)] for label, row in labelled]
    rows[_EDGE_ROWS:_EDGE_ROWS] = [["\u22ee"] * len(header)] * cut
    with capturing() as printed:
        print_value(frame)
    caption = f"{count} rows" * cut
    return {
        "text/html": html_table(header, rows, "l", caption),
        "text/plain": printed.getvalue() + caption,
    }


def _show(value: Any, display: Display) -> None:
    session = current()
    if is_data_frame(value) and row_count(value) and length(value) and not session.sinks:
        session.stdout.flush()
        display(_frame_bundle(value))
    elif tables := cells_of(value):
        page = "".join(html_table(*cells[:4]) for cells in tables)
        display({"text/html": page, "text/plain": "\n".join(as_strings(value))})
    else:
        print_value(value)


class _PlotSize:
    def __init__(self) -> None:
        self.inches = (PLOT_INCHES, PLOT_INCHES)

    def follow(self, settings: dict[str, Any]) -> None:
        width, height = (
            as_number(settings.get(f"repr.plot.{side}", PLOT_INCHES))
            for side in ("width", "height")
        )
        if (width, height) != self.inches:
            self.inches, devices = (width, height), current().state(Devices)
            devices.keep_default(self.inches)
            for number in [n for n, device in devices.open.items() if device.name == "screen"]:
                devices.remove(number)


def run_cell(code: str, display: Display, plots: dict[str, float] | None = None) -> None:
    """Run a notebook's cell in the running session. `plots` overrides the `repr.plot` options."""
    session, plots = current(), plots or {}
    try:
        with watching_errors():
            for expr in typed_statements(code, "<cell>"):
                session.state(_PlotSize).follow(session.options | plots)
                value = run_expression(expr, autoprint=False)
                if session.visible:
                    _show(value, display)
                report_warnings()
    finally:
        session.stdout.flush()
        dpi = as_number((session.options | plots).get("repr.plot.res", PLOT_DPI))
        for page in session.state(Devices).take_pages():
            display({"image/png": page.to_bytes("png", dpi), "text/plain": "<plot>"})
