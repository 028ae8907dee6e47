"""What a report's header asks for, in R Markdown's words or in Quarto's."""

from __future__ import annotations

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rlite.engine import Dots, builtin
from rlite.values import RError, Value, record, warn, with_class

ASSETS = Path(__file__).parent / "assets"
# By name: pandoc's writer, and the file's suffix.
_KINDS = {
    **dict.fromkeys(("html_document", "html_notebook", "html_vignette", "html"), ("html", ".html")),
    **dict.fromkeys(("pdf_document", "pdf", "typst"), ("typst", ".pdf")),
    **dict.fromkeys(("word_document", "docx"), ("docx", ".docx")),
    **dict.fromkeys(("github_document", "gfm"), ("gfm", ".md")),
    **dict.fromkeys(("md_document", "md", "markdown"), ("markdown_strict", ".md")),
}
_METADATA = {
    *("title", "subtitle", "author", "date", "abstract", "abstract-title", "keywords", "lang"),
    *("bibliography", "csl", "references", "nocite", "link-citations", "reference-section-title"),
    *("toc-title", "description", "pagetitle", "fontsize", "mainfont", "papersize", "linestretch"),
}
_WITHOUT_EFFECT = {
    "editor",
    "editor-options",
    "vignette",
    "always-allow-html",
    "engine",
    "cache",
    "fig-retina",
}
_CHUNK_DEFAULTS = {
    *("fig-width", "fig-height", "fig-align", "echo", "eval", "warning", "message", "error"),
    *("include", "output", "comment", "collapse", "dpi"),
}
_STYLES = (
    "pygments",
    "tango",
    "espresso",
    "zenburn",
    "kate",
    "monochrome",
    "breezedark",
    "haddock",
)
_FILES = {
    "css": ("html", "--css"),
    "in-header": ("html", "--include-in-header"),
    "before-body": ("html", "--include-before-body"),
    "after-body": ("html", "--include-after-body"),
    "reference-docx": ("docx", "--reference-doc"),
    "reference-doc": ("docx", "--reference-doc"),
}
_AS_CONTENTS_FLOAT = (("collapsed", False), ("smooth_scroll", True))
_DATE_FORMATS = {
    "iso": "{0}",
    "short": "{0.month}/{0.day}/{0:%y}",
    "medium": "{0:%b} {0.day}, {0.year}",
    "long": "{0:%B} {0.day}, {0.year}",
    "full": "{0:%A}, {0:%B} {0.day}, {0.year}",
}
_MARGIN = re.compile(r"(margin|left|right|top|bottom)\s*=\s*([\d.]+)\s*(in|cm|mm|pt)")
_MACRO = re.compile(r"\\(?:(?:re)?newcommand|DeclareMathOperator|def)\b.*")
_NEEDLESS_PACKAGE = re.compile(r"\\usepackage\{(?:(?:ams\w+|bm|booktabs|graphicx|float),? ?)+\}")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@dataclass
class Format:
    writer: str
    suffix: str
    arguments: list[str] = field(default_factory=list)  # for pandoc
    metadata: dict[str, Any] = field(default_factory=dict)
    chunk_defaults: dict[str, Any] = field(default_factory=dict)
    macros: list[str] = field(default_factory=list)
    frames: str = "default"  # how data frames are shown: also "kable", "tibble" or "paged"
    keeps_markdown: bool = False
    date_format: str = _DATE_FORMATS["iso"]

    def take(self, options: dict[Any, Any]) -> None:
        for written, value in options.items():
            name = str(written).replace("_", "-")
            if name in ("execute", "includes", "knitr", "opts-chunk") and isinstance(value, dict):
                self.take(value)
            elif not (name in _WITHOUT_EFFECT or value == "default" or self._honours(name, value)):
                warn(f"rlite ignores the header option '{written}'", None)

    def _honours(self, name: str, value: Any) -> bool:
        if name == "date" and value in ("today", "now", "last-modified"):
            self.metadata[name] = datetime.date.today().isoformat()
        elif name == "date" and value == "\\today":
            self.metadata[name] = _DATE_FORMATS["long"].format(datetime.date.today())
        elif name == "author":
            people = _listed(value)
            self.metadata[name] = [p.get("name", "") if isinstance(p, dict) else p for p in people]
        elif name in _METADATA:
            self.metadata[name] = value
        elif name in _CHUNK_DEFAULTS:
            self.chunk_defaults[name.replace("-", ".")] = value
        elif name in ("toc", "number-sections"):
            self.arguments.append(f"--{name}={str(bool(value)).lower()}")
        elif name == "toc-depth":
            self.arguments.append(f"--toc-depth={value}")
        elif name in ("highlight", "highlight-style") and (value in _STYLES or not value):
            self.arguments.append(f"--syntax-highlighting={value or 'none'}")
        elif name in _FILES and _FILES[name][0] == self.writer:
            self.arguments += [f"{_FILES[name][1]}={file}" for file in _listed(value)]
        elif name == "pandoc-args":
            self.arguments += map(str, _listed(value))
        elif name == "variant" and self.suffix == ".md":
            self.writer = str(value)
        elif name == "df-print" and value in ("kable", "tibble", "paged"):
            self.frames = "kable" if value == "paged" and self.writer != "html" else value
        elif name == "keep-md":
            self.keeps_markdown = bool(value)
        elif name in ("code-folding", "code-fold") and self.writer == "html":
            self.chunk_defaults["code.fold"] = value != "none" and value
        elif name == "code-summary":
            self.chunk_defaults["code.summary"] = value
        elif name in ("toc-float", "toc-location") and self.writer == "html":
            return self._contents_place(value)
        elif name == "date-format" and str(value) in _DATE_FORMATS:
            self.date_format = _DATE_FORMATS[value]
        elif name == "geometry":
            return self._margins([p for line in _listed(value) for p in str(line).split(",")])
        elif name == "header-includes":
            return self._preamble("\n".join(map(str, _listed(value))))
        else:
            if name in ("keep-tex", "code-tools"):
                return not value
            return name in ("self-contained", "embed-resources", "fig-caption") and value is True
        return True

    def _contents_place(self, value: Any) -> bool:
        if value not in (False, None, "body", "right"):
            self.arguments.append(f"--include-in-header={ASSETS / 'floating_contents.html'}")
        if isinstance(value, dict):
            self.take({k: v for k, v in value.items() if (k, v) not in _AS_CONTENTS_FLOAT})
        return value != "right"

    def write_date(self) -> None:
        """Once the header's code has given its result."""
        with suppress(ValueError):  # any other text stays as it is
            day = datetime.date.fromisoformat(str(self.metadata.get("date")).replace("\\", ""))
            self.metadata["date"] = self.date_format.format(day)

    def _margins(self, settings: list[str]) -> bool:
        found = [_MARGIN.fullmatch(setting.strip()) for setting in settings]
        if self.writer == "typst":
            margins = {m[1].replace("margin", "rest"): m[2] + m[3] for m in found if m}
            self.metadata["margin"] = {"rest": "1in"} | margins
        return all(found)

    def _preamble(self, text: str) -> bool:
        """LaTeX's macros work in every format; its packages in none."""
        self.macros += _MACRO.findall(text)
        rest = _NEEDLESS_PACKAGE.sub("", _MACRO.sub("", text)).strip()
        if self.writer == "html" and rest.startswith("<"):
            self.arguments.append(f"--variable=include-before:{rest}")
            return True
        return not rest


def declared_formats(header: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The options of each format that the header names."""
    given = header.get("output") or header.get("format") or "html_document"
    formats: dict[str, dict[str, Any]] = {}
    for entry in _listed(given):
        for name, options in entry.items() if isinstance(entry, dict) else [(entry, None)]:
            bare = str(name).removeprefix("rmarkdown::")
            formats[bare] = options if isinstance(options, dict) else {}
    return formats


def make_format(name: str, header: dict[str, Any], options: dict[str, Any]) -> Format:
    if name not in _KINDS:
        near = next((k for k in _KINDS if name.rpartition(":")[2].startswith(k)), "html_document")
        warn(f"rlite lacks the output format '{name}', and writes '{near}'", None)
        name = near
    made = Format(*_KINDS[name])
    if made.writer == "typst":
        made.metadata |= {"margin": {"rest": "1in"}, "papersize": "us-letter"}
        made.chunk_defaults |= {"fig.width": 6.5, "fig.height": 4.5}
    elif made.writer == "docx":
        made.chunk_defaults |= {"fig.width": 5.0, "fig.height": 4.0}
    made.frames = "paged" if name == "html_notebook" else made.frames
    made.take({k: v for k, v in header.items() if k not in ("output", "format", "params")})
    made.take(options)
    if made.metadata.get("papersize") == "letter":
        made.metadata["papersize"] = "us-letter"
    return made


def _format(name: str, dots: Dots) -> Value:
    if not all(option for option, _ in dots.as_list().items()):
        raise RError("the options of a format must be named")
    return with_class(record({"name": name, "options": dots.as_list()}), "rmarkdown_output_format")


@builtin("html_document(...)")
def html_document(dots: Dots) -> Value:
    """For `render`: one web page. It takes the header's options, such as `toc = TRUE`."""
    return _format("html_document", dots)


@builtin("pdf_document(...)")
def pdf_document(dots: Dots) -> Value:
    """For `render`: a PDF. It takes the header's options, such as `toc = TRUE`."""
    return _format("pdf_document", dots)


@builtin("word_document(...)")
def word_document(dots: Dots) -> Value:
    """For `render`: a Word file. It takes the header's options, such as `reference_docx`."""
    return _format("word_document", dots)


@builtin("md_document(...)")
def md_document(dots: Dots) -> Value:
    """For `render`: Markdown. It takes the header's options, such as `variant = "gfm"`."""
    return _format("md_document", dots)


@builtin("github_document(...)")
def github_document(dots: Dots) -> Value:
    """For `render`: GitHub's Markdown. It takes the header's options, such as `toc = TRUE`."""
    return _format("github_document", dots)
