"""Asking the person at the console, and showing them things."""

from __future__ import annotations

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.engine.dialogue import Dialogue
from rlite.values import (
    NA,
    NA_LGL,
    Function,
    RError,
    Value,
    as_logicals,
    as_string,
    as_strings,
)


@builtin("menu(choices, graphics = FALSE, title = NULL)")
def menu(choices: Value, _graphics: Ignored, title: str | None) -> int:
    """Ask which of the choices is wanted, and give its number; 0 for none."""
    session, items = current(), as_strings(choices)
    if session.state(Dialogue).read_line is None:
        raise RError("menu() cannot be used non-interactively")
    listed = "".join(f"{number}: {item}\n" for number, item in enumerate(items, 1))
    session.write(f"{title} \n" * bool(title) + f"\n{listed}\n")
    while True:
        answer = as_string(invoke("readline", "Selection: ")).strip()
        if answer in items:
            return items.index(answer) + 1
        if answer.isdecimal() and int(answer) <= len(items):
            return int(answer)
        session.write("Enter an item from the menu, or 0 to exit\n")


@builtin("select.list(choices, preselect = NULL, multiple = FALSE, title = NULL, graphics = FALSE)")
def select_item(
    choices: Value, _chosen: Ignored, _multiple: Unsupported, title: str | None, _graphics: Ignored
) -> str:
    """Ask which of the choices is wanted, and give it; "" for none."""
    if current().state(Dialogue).read_line is None:
        raise RError("select.list() cannot be used non-interactively")
    return ["", *as_strings(choices)][menu(choices, None, title)]


@builtin('askYesNo(msg, default = TRUE, prompts = c("Yes", "No", "Cancel"), ...)')
def ask_yes_no(question: str, default: Value, prompts: Value, _dots: Ignored) -> Value:
    """Ask a question, and give TRUE, FALSE or NA. An empty answer gives `default`."""
    words = "/".join(map(str, as_strings(prompts))).split("/")
    if len(words) != 3:
        raise RError("'prompts' must hold three answers")
    usual = {1: 0, 0: 1, NA_LGL: 2}[next(iter(as_logicals(default).tolist()), NA_LGL)]
    shown = "/".join(word if at == usual else word.lower() for at, word in enumerate(words))
    answer = as_string(invoke("readline", f"{question} ({shown}) ")).strip().lower()
    chosen = [at for at, word in enumerate(words) if word.lower().startswith(answer)]
    if not chosen:
        raise RError(f"Unrecognized response “{answer}”")
    return (True, False, NA)[chosen[0] if answer else usual]


@builtin('browseURL(url, browser = getOption("browser"), encodeIfNeeded = FALSE)')
def browse(address: str, browser: Value, encode: bool) -> Invisible:
    """Open an address with the function `browser`, or at the console with the system's browser."""
    address = as_string(invoke("URLencode", address)) if encode else address
    if isinstance(browser, Function):
        return Invisible(invoke(browser, address))
    if not current().interactive:
        raise RError("'browser' must be a function when R is not interactive")
    import webbrowser

    webbrowser.open(address)
    return Invisible()


@builtin("alarm()")
def alarm() -> Invisible:
    """Ring the terminal's bell."""
    current().write("\a")
    return Invisible()


@builtin('timestamp(stamp = date(), prefix = "##------ ", suffix = " ------##", quiet = FALSE)')
def timestamp(stamp: Value, prefix: str, suffix: str, quiet: bool) -> Invisible:
    """Print the time, or another `stamp`, as a comment."""
    lines = invoke("paste0", prefix, stamp, suffix)
    if not quiet:
        invoke("writeLines", lines)
    return Invisible(lines)
