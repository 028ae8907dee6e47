"""Markdown to a finished file, through pandoc, and for a PDF through Typst."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from rlite.library.rmarkdown.formats import ASSETS, Format
from rlite.values import RError, warn

_READER = "markdown+autolink_bare_uris+tex_math_single_backslash"
_FILTERS = ("formats.lua", "references.lua", "mathematics.lua")
_NEEDS_CONTROLS = re.compile(r'[.]tabset\b|panel-tabset|class="paged-table"|::: \{fold=')
_OWN_ARGUMENTS = {
    "html": [
        *("--embed-resources", "--mathml", "--section-divs", "--variable=maxwidth:52em"),
        "--variable=document-css",  # which a report's own `css` would otherwise replace
        f"--include-in-header={ASSETS / 'style.html'}",
    ],
    "typst": [
        *(
            "--extract-media=media",
            "--variable=page-numbering:1",
            "--syntax-highlighting=idiomatic",
        ),
        f"--include-in-header={ASSETS / 'style.typ'}",
    ],
}


def _program() -> str:
    # pypandoc's own search runs every pandoc that it can find, which takes as long as a report.
    package = find_spec("pypandoc")
    folder = os.path.join(os.path.dirname(package.origin or ""), "files") if package else None
    program = shutil.which("pandoc", path=folder)
    if program is None:
        raise RError("reports need pandoc; run: pip install pypandoc-binary", None)
    return program


def check_tools(output: Format) -> None:
    _program()
    if output.writer == "typst" and find_spec("typst") is None:
        raise RError('a PDF needs Typst; in rlite\'s folder, run: pip install ".[pdf]"', None)


def _typeset(source: Path) -> bytes:
    import typst

    try:
        return typst.compile(str(source), root=str(source.parent))
    except RuntimeError as error:
        raise RError(f"Typst cannot set the report: {error}", None) from None


def convert(markdown: str, output: Format, folder: str, scratch: str) -> bytes:
    """The document's own files are in `folder`, and its plots in `scratch`."""
    result, metadata = Path(scratch, "report.out"), Path(scratch, "metadata.json")
    metadata.write_text(json.dumps(output.metadata, default=str, ensure_ascii=False), "utf-8")
    cites = "bibliography" in output.metadata or "references" in output.metadata
    has_controls = output.writer == "html" and _NEEDS_CONTROLS.search(markdown) is not None
    command = [
        *(_program(), f"--from={_READER}", f"--to={output.writer}", f"--output={result}"),
        *(f"--metadata-file={metadata}", f"--resource-path={scratch}{os.pathsep}{folder}"),
        *(f"--lua-filter={ASSETS / name}" for name in _FILTERS),
        *[f"--include-after-body={ASSETS / 'controls.html'}"] * has_controls,
        *["--citeproc"] * cites,
        *["--standalone"] * (output.suffix != ".md"),
        *[f"--template={ASSETS / 'template.md'}"] * (output.writer == "gfm"),
        *["--standalone"] * (output.writer != "gfm" and "--toc=true" in output.arguments),
        *("--wrap=preserve", *_OWN_ARGUMENTS.get(output.writer, ()), *output.arguments),
    ]
    done = subprocess.run(
        command,
        input="\n".join([*output.macros, "", markdown]).encode(errors="replace"),
        capture_output=True,
        cwd=scratch if output.writer == "typst" else folder,
        check=False,
    )
    said = done.stderr.decode(errors="replace")
    if done.returncode:
        raise RError(f"pandoc cannot convert the report: {said.strip()}", None)
    for note in filter(None, map(str.strip, said.split("[WARNING]"))):
        if note.startswith("Could not fetch resource") and "://" not in note:
            raise RError(f"cannot read the file '{note.split(' ', 4)[4].split(':')[0]}'", None)
        warn(note, None)
    return _typeset(result) if output.writer == "typst" else result.read_bytes()
