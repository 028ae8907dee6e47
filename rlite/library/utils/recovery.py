"""Looking back at the console: at the calls behind an error, and at what was typed."""

from __future__ import annotations

from rlite.engine import Dots, Invisible, builtin, current, invoke
from rlite.engine.dialogue import Dialogue
from rlite.library.base.language.debugger import Debugger, places
from rlite.syntax import deparse_lines
from rlite.values import RError, Value, as_int, as_strings, character, record

_SIGNALLERS = ("stop", "recover")


@builtin("recover()")
def recover() -> Invisible:
    """List the active calls, and look at the variables of the one that is chosen.

    After `options(error = recover)`, the console does this at each error. `c` goes back to the list.
    """
    session = current()
    active = session.activations()
    while active and (active[-1].call.head in _SIGNALLERS or active[-1].call.head is None):
        active.pop()
    if not active or session.state(Dialogue).read_code is None:
        session.write("No suitable frames for recover()\n")
        return Invisible()
    lines = [f"{place.removeprefix(' at ')}: " * bool(place) for place in places(active)]
    calls = character([at + deparse_lines(a.call)[0] for at, a in zip(lines, active, strict=True)])
    title = "\nEnter a frame number, or 0 to exit  "
    while chosen := as_int(invoke("menu", calls, title=title)):
        session.write("Called from: top level \n")
        session.state(Debugger).converse(active[chosen - 1].frame, "c")
    return Invisible()


def _typed() -> list[str]:
    history = current().state(Dialogue).history
    if history is None:
        raise RError("no history available to save")
    return "\n".join(history()).split("\n")


@builtin("history(max.show = 25, reverse = FALSE, pattern = NULL, ...)", visible=False)
def history(most: float, reverse: bool, pattern: Value, dots: Dots) -> None:
    """Show the last `max.show` lines typed at the console, the newest first if `reverse`.

    With `pattern`, only the lines that `grep` finds are shown, each once; `...` goes to `grep`.
    """
    lines = _typed()
    if pattern is not None:
        found = invoke(
            "do.call",
            "grep",
            invoke(
                "c",
                record({"pattern": pattern, "x": character(lines), "value": True}),
                dots.as_list(),
            ),
        )
        lines = list(dict.fromkeys(as_strings(found)))
    lines = lines[len(lines) - int(min(max(most, 0), len(lines))) :]
    current().write("".join(f"{line}\n" for line in lines[:: -1 if reverse else 1]))


@builtin('savehistory(file = ".Rhistory")', visible=False)
def save_history(file: str) -> None:
    """Write all that was typed at the console to `file`."""
    invoke("writeLines", character(_typed()), file)
