"""R code in colour. pandoc takes longer to load its own highlighter than to write a report."""

from __future__ import annotations

from html import escape

from rlite.library.knitr.markup import fenced
from rlite.syntax.highlighting import highlighted

# pandoc's names for each kind of token: a class in a page, and a style in Word.
_NAMES = {
    "keyword": ("cf", "ControlFlowTok"),
    "number": ("fl", "FloatTok"),
    "string": ("st", "StringTok"),
    "comment": ("co", "CommentTok"),
}


def _page(code: str) -> str:
    spans = (
        f'<span class="{_NAMES[kind][0]}">{escape(text)}</span>' if kind in _NAMES else escape(text)
        for kind, text in highlighted(code)
    )
    return f'<pre class="r"><code>{"".join(spans)}</code></pre>'


def _word(code: str) -> str:
    opening = '<w:t xml:space="preserve">'
    runs = (
        f'<w:r><w:rPr><w:rStyle w:val="{_NAMES.get(kind, ("", "NormalTok"))[1]}"/></w:rPr>{opening}'
        + escape(text.expandtabs(4)).replace("\n", f"</w:t><w:br/>{opening}")
        + "</w:t></w:r>"
        for kind, text in highlighted("".join(c for c in code if c >= " " or c in "\n\t"))
    )
    style = '<w:pStyle w:val="SourceCode"/><w:shd w:val="clear" w:color="auto" w:fill="F5F5F5"/>'
    return f"<w:p><w:pPr>{style}</w:pPr>{''.join(runs)}</w:p>"


def listing(code: str, engine: str, target: str | None) -> str:
    """Markdown for `code`. Other languages and formats are left to pandoc."""
    if engine == "r" and target == "html":
        return fenced(_page(code), "{=html}")
    if engine == "r" and target == "docx":
        return fenced(_word(code), "{=openxml}")
    return fenced(code, engine)
