"""Colours and styles, for a console that shows none."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, Invisible, builtin, current, invoke, provides, variable
from rlite.library.cli.layout import LINE
from rlite.library.cli.markup import strings
from rlite.library.rlang.conditions import MARKS
from rlite.values import Value, character, record, with_class

provides(
    "col_black col_blue col_cyan col_green col_magenta col_red col_white col_yellow bg_black "
    "bg_blue bg_cyan bg_green bg_magenta bg_red bg_white bg_yellow col_grey col_silver "
    "col_none style_bold style_dim style_italic style_underline style_inverse "
    "style_strikethrough style_reset"
)

_COLOURS = ("black", "blue", "cyan", "green", "magenta", "red", "white", "yellow")
_STYLES = {
    "col": (*_COLOURS, "grey", "silver", "none"),
    "bg": _COLOURS,
    "style": ("bold", "dim", "italic", "underline", "inverse", "strikethrough", "reset"),
}


def _declare(name: str) -> None:
    @builtin(f"{name}(...)")
    def style(dots: Dots) -> Value:
        """The arguments pasted together. The console has no colours or styles, so none is added."""
        texts = character(strings(invoke("paste0", *dots.values)))
        return with_class(texts, "cli_ansi_string", "ansi_string", "character")


for _prefix, _names in _STYLES.items():
    for _name in _names:
        _declare(f"{_prefix}_{_name}")


@builtin("print.cli_ansi_string(x, ...)")
def print_styled(x: Value, _dots: Ignored) -> Invisible:
    """Show the class, and each text after its number."""
    texts = strings(x)
    width = len(f"[{len(texts)}]")
    lines = [f"{f'[{at}]':<{width}} {text}\n" for at, text in enumerate(texts, 1)]
    current().write("<cli_ansi_string>\n" + "".join(lines))
    return Invisible(x)


@builtin('num_ansi_colors(stream = "auto")')
def num_ansi_colors(_stream: Ignored) -> Value:
    """How many colours messages can have: one."""
    return 1


@variable("symbol")
def symbol() -> Value:
    """The marks that messages use, by name."""
    marks = {"tick": "v", "cross": "x", "info": "i", "bullet": "*", "arrow_right": ">"}
    others = {"line": LINE, "ellipsis": "\u2026", "warning": "\u26a0", "star": "\u2605"}
    return record({name: MARKS[mark] for name, mark in marks.items()} | others)


@builtin("ansi_strip(string)")
def ansi_strip(texts: Value) -> Value:
    """Text without the escape sequences for colours and styles."""
    return invoke("gsub", "\x1b\\[[0-9;]*[A-Za-z]", "", invoke("unclass", texts))


@builtin("is_utf8_output()")
def is_utf8_output() -> Value:
    """Whether marks outside ASCII are used, which they always are."""
    return True


@builtin("cat_line(...)", visible=False)
def cat_line(dots: Dots) -> None:
    """Paste the arguments together, and print each text on a line."""
    current().write("\n".join(strings(invoke("paste0", *dots.values))) + "\n")
