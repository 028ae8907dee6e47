"""The prose of a report, its inline code, and the page around them."""

from __future__ import annotations

import os
import re
import secrets
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from rlite.engine import current, invoke
from rlite.engine.toplevel import report_warnings, run_expression
from rlite.frontends.report.chunks import embedded_file, run_chunk
from rlite.frontends.report.document import Prose, parts, split_header
from rlite.library.base.io.streams import replace_file
from rlite.syntax import parse
from rlite.toolkit.from_python import from_python
from rlite.values import RError, as_strings, is_numeric, is_object, option, type_of

_INLINE = re.compile(r"(?<!`)`r[ #]([^`]+)`")
_HEADING_ATTRIBUTES = re.compile(
    r"^(#+ .*?)\s*\{[-#.][^{}]*\}[ \t]*$|^\\(?:newpage|pagebreak)[ \t]*$", re.MULTILINE
)
_MATHML = re.compile(
    r"</?m(?:ath|row|[ino]|text|space|frac|sqrt|root|style|padded|phantom|enclose"
    r"|su[bp]|subsup|under|over|underover|table|t[rd])\b[^<>]*>"
)
_STYLE = """
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem;
       font: 16px/1.55 system-ui, sans-serif; color: #222 }
header p { margin: 0.2rem 0; color: #555 }
pre { overflow-x: auto; padding: 0.6rem 0.8rem; border-radius: 4px; font-size: 0.85rem; line-height: 1.35 }
pre, code { font-family: ui-monospace, Menlo, Consolas, monospace }
pre { background: #f5f5f5 } pre.output { background: none; border: 1px solid #ddd }
.keyword { color: #8a2fa0 } .number { color: #0b6a8a } .string { color: #1b7a34 } .comment { color: #6a6a6a }
figure { margin: 1rem 0 } img { max-width: 100% } figcaption, caption { color: #555; font-size: 0.9rem }
table { border-collapse: collapse; margin: 1rem 0 } th { border-bottom: 2px solid #bbb }
th, td { padding: 0.25rem 0.7rem } td { border-bottom: 1px solid #e5e5e5 }
"""


class _Page:
    """Results wait outside the Markdown, under tokens, so that no data is ever read as markup."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.token = f"rlite{secrets.token_hex(8)}n"
        self.held: list[str] = []
        self.markdown = self._renderer(html=True)

    def _renderer(self, *, html: bool) -> MarkdownIt:
        renderer = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
        renderer.use(footnote_plugin)
        renderer.use(
            dollarmath_plugin,
            allow_space=False,
            allow_digits=False,
            double_inline=True,
            renderer=self._math,
        )

        def image(rules: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
            source = tokens[at].attrs["src"]
            if html and not re.match(r"https?:|data:", source):
                tokens[at].attrs["src"] = embedded_file(unquote(source))
            return rules.image(tokens, at, options, env)

        renderer.add_render_rule("image", image)
        return renderer

    @staticmethod
    def _math(tex: str, settings: dict[str, Any]) -> str:
        from latex2mathml.converter import convert

        try:
            mathml = convert(tex, display="block" if settings["display_mode"] else "inline")
        except Exception:  # the converter has no base class for its complaints
            mathml = "<"
        # The converter does not escape \text{...}; what is not plain MathML is shown as it was typed.
        unsafe = "<" in _MATHML.sub("", mathml) or re.search(r"\s(?:on\w+|href)\s*=", mathml)
        return f"<code>{escape(tex)}</code>" if unsafe else mathml

    def hold(self, html: str) -> str:
        self.held.append(html)
        return f"{self.token}{len(self.held) - 1}e"

    def released(self, html: str) -> str:
        pattern = rf"<!--{self.token}(\d+)e-->|{self.token}(\d+)e"
        return re.sub(pattern, lambda found: self.held[int(found[1] or found[2])], html)

    def inline(self, prose: Prose) -> str:
        def result(found: re.Match[str]) -> str:
            try:
                values = [
                    run_expression(expr, autoprint=False) for expr in parse(found[1], self.file)
                ]
                value = values[-1] if values and current().visible else None
                if type_of(value) == "double" and not is_object(value):
                    value = invoke("round", value, option("digits"))
                text = ", ".join(
                    each or "NA" * (each is None)
                    for each in as_strings(invoke("as.character", value))
                )
            except RError as error:
                line = prose.line + prose.text.count("\n", 0, found.start())
                error.location = f"{self.file}:{line}, in inline code"
                raise
            return text if is_numeric(value) and not is_object(value) else self.hold(escape(text))

        return _INLINE.sub(result, prose.text)

    def body(self, text: str, first_line: int) -> str:
        pieces = []
        for part in parts(text, first_line):
            if isinstance(part, Prose):
                pieces.append(_HEADING_ATTRIBUTES.sub(r"\1", self.inline(part)))
            else:
                pieces.append(
                    f"<!--{self.hold(run_chunk(part, self.file, self._renderer(html=False).render))}-->"
                )
            report_warnings()
        return self.markdown.render("\n\n".join(pieces))

    def field(self, value: Any) -> str:
        items = value if isinstance(value, list) else [value]
        text = ", ".join(
            str(item.get("name", "") if isinstance(item, dict) else item) for item in items
        )
        return self.markdown.renderInline(self.inline(Prose(text, 1)))


def write_report(text: str, file: str) -> None:
    session = current()
    target = os.path.splitext(session.path(file))[0] + ".html"
    session.folder = os.path.dirname(target)
    header, rest, first_line = split_header(text)
    if isinstance(header.get("params"), dict):
        values = {
            k: v.get("value") if isinstance(v, dict) else v for k, v in header["params"].items()
        }
        session.global_env.set("params", from_python(values))
    page = _Page(file)
    tags = {"title": "h1", "subtitle": "p", "author": "p", "date": "p"}
    fields = {name: page.field(header[name]) for name in tags if header.get(name)}
    heading = "".join(f"<{tags[name]}>{html}</{tags[name]}>" for name, html in fields.items())
    title = re.sub(r"<[^>]*>", "", fields.get("title") or escape(os.path.basename(file)))
    html = page.released(
        f'<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f"<header>{heading}</header>\n{page.body(rest, first_line)}</body>\n</html>\n"
    )
    replace_file(target, html.encode(errors="replace"))
    session.write_message(f"Wrote {target}\n")
