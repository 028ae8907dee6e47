"""The generics through which packages turn their objects into LaTeX and BibTeX."""

from __future__ import annotations

from rlite.engine import Dots, Invisible, builtin, generic, invoke
from rlite.values import Value

generic("toLatex(object, ...)", "An object as lines of LaTeX. Packages supply the methods.")
generic("toBibtex(object, ...)", "An object as lines of BibTeX. Packages supply the methods.")


@builtin('print.Latex(x, prefix = "", ...)')
@builtin('print.Bibtex(x, prefix = "", ...)')
def print_markup(x: Value, prefix: str, dots: Dots) -> Invisible:
    """Write the lines, each after `prefix`."""
    invoke("writeLines", invoke("paste0", prefix, invoke("unclass", x)), dots)
    return Invisible(x)
