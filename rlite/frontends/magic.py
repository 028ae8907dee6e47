"""`%R` and `%%R` for IPython."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class, needs_local_scope
from IPython.core.magic_arguments import argument, magic_arguments, parse_argstring
from IPython.display import display

from rlite.engine.dialogue import Dialogue
from rlite.frontends.embedding import Interpreter, RError
from rlite.frontends.rich_output import PLOT_DPI, run_cell

_INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4}


def _plot_options(options: argparse.Namespace) -> dict[str, float]:
    inches = _INCHES.get(options.units, 1 / (options.res or PLOT_DPI))
    sides = {"width": options.width, "height": options.height}
    given = {name: size * inches for name, size in sides.items() if size} | {"res": options.res}
    return {f"repr.plot.{name}": value for name, value in given.items() if value}


def _names(lists: list[str] | None) -> list[str]:
    return [name for listed in lists or () for name in listed.split(",")]


def _can_ask(shell: Any) -> bool:
    if hasattr(shell, "kernel"):
        return bool(shell.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stdin.isatty()


@magics_class
class RMagics(Magics):
    def __init__(self, shell: Any) -> None:
        super().__init__(shell)
        self.r = Interpreter()

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """`readline`, `menu` and the debugger ask through IPython."""
        dialogue = self.r._session.state(Dialogue)
        dialogue.read_line = dialogue.read_code = input if _can_ask(self.shell) else None
        try:
            yield
        finally:
            dialogue.read_line = dialogue.read_code = None

    @magic_arguments()
    @argument(
        "-i", "--input", action="append", help="Python variables to pass in, as a,b or r_name=name"
    )
    @argument("-o", "--output", action="append", help="R variables to bring back, as a,b")
    @argument("-w", "--width", type=float, help="of plots")
    @argument("-h", "--height", type=float, help="of plots")
    @argument("-u", "--units", choices=["px", *_INCHES], default="px", help="of -w and -h")
    @argument("-r", "--res", type=float, help="of plots, in pixels to the inch")
    @argument("code", nargs=argparse.REMAINDER)
    @needs_local_scope
    @line_cell_magic
    def R(self, line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None) -> Any:
        """Run R code. As a line magic, it returns the value."""
        options = parse_argstring(self.R, line)
        variables = self.shell.user_ns  # type: ignore[union-attr]
        for name in _names(options.input):
            target, _, source = name.rpartition("=")
            known = {**variables, **(local_ns or {})}
            if source not in known:
                raise UsageError(f"there is no Python variable '{source}'")
            self.r[target or source] = known[source]
        code, value = " ".join(options.code), None
        try:
            if cell is None:
                value = self.r.eval(code)
            with self.r._running(), self._asking():
                run_cell(
                    "" if cell is None else f"{code}\n{cell}",
                    lambda bundle: display(bundle, raw=True),
                    _plot_options(options),
                )
        except RError as error:
            # IPython shows this in place of a traceback through rlite's own code.
            error._render_traceback_ = lambda text=f"Error {error}": [text]  # type: ignore[attr-defined]
            raise
        for name in _names(options.output):
            if name not in self.r:
                raise UsageError(f"there is no R variable '{name}'")
            variables[name] = self.r[name]
        return value
