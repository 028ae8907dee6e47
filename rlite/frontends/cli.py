"""The `rlite` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rlite.version import __version__

if TYPE_CHECKING:
    from rlite.engine import Session

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rlite",
        description="Run R code. With no file and no -e, start the console, or read standard input.",
        allow_abbrev=False,
        formatter_class=lambda prog: argparse.HelpFormatter(prog, width=88),
    )
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="an R script, a report (.Rmd or .qmd), or -")
    add("args", nargs=argparse.REMAINDER, metavar="ARG", help="what commandArgs(TRUE) gives")
    add("-e", dest="code", action="append", metavar="CODE", help="run this code; may be repeated")
    add("--echo", action="store_true", help="show each expression before its result")
    add("--plots", metavar="DIR", help="write plots there as numbered PNGs, not to Rplots.pdf")
    add(
        "--r-version",
        metavar="X.Y",
        help="use this R's sample() and stringsAsFactors (default 4.5)",
    )
    add("--install-kernel", action="store_true", help="register rlite with Jupyter")
    add("--version", action="version", version=f"rlite {__version__} (R 4.5)")
    return parser


def _command_args(options: argparse.Namespace) -> list[str]:
    if options.code:
        words, rest = ["rlite"], [options.file, *options.args] if options.file else []
    else:
        words, rest = ["rlite", *[f"--file={options.file}"] * bool(options.file)], options.args
    return [*words, "--args", *rest] if rest else words


def _run(session: Session, options: argparse.Namespace) -> None:
    from rlite.engine.toplevel import run_script
    from rlite.frontends.sessions import read_source
    from rlite.values import RError

    if options.plots:
        from rlite.library.grDevices.devices import Devices

        session.state(Devices).write_default_to(session.path(options.plots))
    if options.code:
        run_script("\n".join(options.code), "-e", echo=options.echo)
    elif session.interactive:
        from rlite.frontends.console import run_console

        run_console(session, shows_plots=not options.plots)
    elif options.file in (None, "-"):
        from rlite.frontends.line_input import run_lines

        run_lines(sys.stdin, echo=options.echo)
    elif options.file.lower().endswith((".rmd", ".qmd")):
        from rlite.library.rmarkdown.rendering import write_reports

        for target in write_reports(options.file, session.global_env):
            session.write_message(f"Wrote {target}\n")
    else:
        try:
            text = read_source(options.file)
        except OSError as error:
            raise RError(f"cannot open file '{options.file}': {error.strerror}", None) from None
        run_script(text, options.file, echo=options.echo)
    if ".Last" in session.global_env.vars:
        run_script("quit()", "<end>")  # which calls it


def _run_to_the_end(session: Session, options: argparse.Namespace) -> int:
    from rlite.engine.core.signals import fail
    from rlite.engine.jumps import Quit
    from rlite.engine.toplevel import report_error, report_warnings
    from rlite.values import RError

    status = 0
    with session.running():
        # Closing finishes the plots, so it comes after an error too, and may itself fail.
        for step in (lambda: _run(session, options), session.close, session.stdout.flush):
            try:
                step()
                report_warnings()
            except Quit as leaving:
                status = leaving.status
            except KeyboardInterrupt:
                status = _INTERRUPTED
            except Exception as error:
                failure = fail(error, None)
                if not isinstance(failure, RError):
                    raise
                if not (status and isinstance(error, OSError)):
                    report_error(failure)
                status = 1
    return status


def run(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.install_kernel:
        from rlite.frontends.kernel_install import install_kernel

        return install_kernel()
    from rlite.frontends.sessions import new_session

    interactive = (
        not options.code and not options.file and sys.stdin.isatty() and sys.stdout.isatty()
    )
    try:
        session = new_session(
            options.r_version, arguments=_command_args(options), interactive=interactive
        )
    except ValueError as error:
        parser.error(str(error))
    try:
        return _run_to_the_end(session, options)
    except BrokenPipeError:
        return _PIPE_CLOSED


def main() -> None:
    import gc

    # R code makes many short-lived objects and few cycles, so the default pace mostly wastes time.
    gc.set_threshold(50_000, 20, 100)
    # OpenBLAS's idle threads would otherwise spin for a tenth of a second, at the script's expense.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    status = run(sys.argv[1:])
    # All output is flushed or lost by now; Python must not complain of it again on its way out.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    sys.exit(status)
