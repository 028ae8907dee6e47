"""Read, evaluate, print."""

from __future__ import annotations

import difflib
import os
import re
import shutil

from rlite.engine import Session
from rlite.engine.dialogue import Dialogue
from rlite.engine.toplevel import report_error, report_warnings, run_expression
from rlite.frontends.completion import visible_names
from rlite.frontends.console.editor import make_editor, without_prompts
from rlite.frontends.console.plots import PlotViewer
from rlite.frontends.typed_code import typed_statements, watching_errors
from rlite.values import RError, as_string
from rlite.version import __version__

_UNKNOWN = re.compile(r"object '(.+)' not found|could not find function \"(.+)\"")


def _suggest(error: RError, session: Session) -> None:
    unknown = _UNKNOWN.fullmatch(error.message)
    if unknown is None or "run library(" in (error.hint or ""):
        return
    names = {name.lower(): name for name in reversed(visible_names(session.global_env))}
    nearest = difflib.get_close_matches((unknown[1] or unknown[2]).lower(), names, 1, 0.75)
    if nearest:
        error.hint = f"Did you mean {names[nearest[0]]}?"


def _run(text: str, session: Session, viewer: PlotViewer | None) -> None:
    try:
        try:
            with watching_errors():
                for expr in typed_statements(text, "<console>"):
                    session.base_env.set(".Last.value", run_expression(expr))
                    report_warnings()
        finally:
            if viewer is not None:
                viewer.show_new_pages()
    except RError as error:
        _suggest(error, session)
        report_error(error)
    except KeyboardInterrupt:
        session.handlers = session.restarts = ()
        session.write_message("\n")
        report_warnings()


def _history_path() -> str:
    root = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    os.makedirs(os.path.join(root, "rlite"), mode=0o700, exist_ok=True)
    return os.path.join(root, "rlite", "history")


def run_console(session: Session, *, shows_plots: bool) -> None:
    editor = make_editor(session, _history_path())
    viewer = session.state(PlotViewer) if shows_plots else None

    def read_code(prompt: str) -> str:
        if viewer is not None:
            viewer.show_new_pages()
        return editor.prompt(prompt)

    dialogue = session.state(Dialogue)
    dialogue.read_line, dialogue.read_code = input, read_code
    dialogue.history = editor.history.get_strings
    session.options["keep.source"] = True
    version = ".".join(map(str, session.r_version))
    session.write(f"rlite {__version__}, as R {version}. Type ?name for help, and q() to leave.\n")
    followed = session.options["width"]
    while True:
        session.stdout.flush()
        try:
            text = editor.prompt(as_string(session.options.get("prompt", "> ")))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if session.options["width"] == followed:  # until the user chooses a width
            followed = session.options["width"] = max(shutil.get_terminal_size().columns, 20)
        _run(without_prompts(text), session, viewer)
