"""A table's cells as HTML and as LaTeX."""

from __future__ import annotations

import html
from typing import NamedTuple

_SIDES = {"l": "left", "r": "right", "c": "center"}
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


class Table(NamedTuple):
    header: list[str]  # empty if there is none
    rows: list[list[str]]
    align: str
    caption: str
    escape: bool


def html_lines(table: Table, attributes: str) -> list[str]:
    def row(cells: list[str], tag: str) -> list[str]:
        texts = [html.escape(x).replace("&#x27;", "'") if table.escape else x for x in cells]
        inner = [
            f'   <{tag} style="text-align:{_SIDES.get(side, side)};"> {text} </{tag}>'
            for text, side in zip(texts, table.align, strict=True)
        ]
        return ["  <tr>", *inner, "  </tr>"]

    head = [text or " " for text in table.header]
    return [
        f"<table{' ' * bool(attributes)}{attributes}>",
        *[f"<caption>{table.caption}</caption>"] * bool(table.caption),
        *([" <thead>", *row(head, "th"), " </thead>"] if head else []),
        "<tbody>",
        *(line for cells in table.rows for line in row(cells, "td")),
        "</tbody>",
        "</table>",
    ]


def latex_lines(
    table: Table, label: str | None, booktabs: bool, long: bool, separators: list[str], place: str
) -> list[str]:
    def row(cells: list[str]) -> str:
        return " & ".join(x.translate(_LATEX) if table.escape else x for x in cells) + r"\\"

    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if booktabs else [r"\hline"] * 3
    )
    separators = separators or ([*[""] * 4, r"\addlinespace"] if booktabs else [r"\hline"])
    body = [
        line
        for at, cells in enumerate(table.rows)
        for line in (separators[(at - 1) % len(separators)] * (at > 0), row(cells))
        if line
    ]
    kind, columns = "longtable" if long else "tabular", ("" if booktabs else "|").join(table.align)
    name = rf"\label{{tab:{label}}}" if label else ""
    caption = rf"\caption{{{name}{table.caption}}}" * bool(table.caption)
    lines = [
        rf"\begin{{{kind}}}{'[t]' * bool(caption)}{{{columns}}}",
        *[caption + r"\\"] * bool(caption and long),
        top,
        *[row([text or " " for text in table.header]), middle] * bool(table.header),
        *body,
        bottom,
        rf"\end{{{kind}}}",
    ]
    if long or not caption:
        return ["", *lines]
    opening = r"\begin{table}" + f"[{place}]" * bool(place)
    return [opening, "", caption, r"\centering", *lines, r"\end{table}"]
