"""Text, alerts, headings and lists, sent as messages."""

from __future__ import annotations

from collections.abc import Callable

from rlite.engine import Context, Dots, Ignored, builtin, current, invoke, provides
from rlite.library.cli.layout import LINE, filled_bullets, paragraphs, ruled, wrapped
from rlite.library.cli.markup import inline, joined, strings
from rlite.library.rlang.conditions import MARKS
from rlite.values import Environment, Value, record, unsupported

provides(
    "cli_alert cli_alert_success cli_alert_danger cli_alert_warning cli_alert_info cli_h1 "
    "cli_h2 cli_h3 cli_ul cli_ol cli_dl"
)

_CLASSES = ("cliMessage", "simpleMessage", "message", "condition")
_ALERTS = {"": ">", "_success": "v", "_danger": "x", "_warning": "!", "_info": "i"}
_HEADINGS: dict[str, Callable[[str], str]] = {
    "h1": ruled,
    "h2": lambda text: f"{LINE * 2} {text} {LINE * 2}\n",
    "h3": lambda text: f"{LINE * 2} {text} ",
}
_ITEMS = {
    "ul": ("a dot", MARKS["*"] + " "),
    "ol": ("its number", "{number}. "),
    "dl": ("its name", "{name}: "),
}


class _Console:
    """Whether the last line was blank, so that the margins of headings do not add up."""

    after_margin = False


def emit(text: str) -> None:
    current().state(_Console).after_margin = text.endswith("\n")
    invoke("message", record({"message": text + "\n", "call": None}, _CLASSES))


@builtin("cli_text(..., .envir = parent.frame())", visible=False)
def cli_text(ctx: Context, dots: Dots, env: Environment | None = None) -> None:
    """Show a paragraph with inline markup, wrapped to the console."""
    emit(wrapped(inline(joined(dots), env or ctx.env)))


@builtin("cli_verbatim(..., .envir = parent.frame())", visible=False)
def cli_verbatim(dots: Dots, _env: Ignored = None) -> None:
    """Show lines as they are."""
    emit("\n".join(text for value in dots.values for text in strings(value)))


@builtin("cli_bullets(text, id = NULL, class = NULL, .envir = parent.frame())", visible=False)
def cli_bullets(
    ctx: Context, text: Value, _id: Ignored, _class: Ignored, env: Environment | None = None
) -> None:
    """Show paragraphs after the marks that their names ask for: "i", "x", "v", "!", "*" or ">"."""
    emit(paragraphs(filled_bullets(text, env or ctx.env)))


@builtin(
    'cli_rule(left = "", center = "", right = "", id = NULL, .envir = parent.frame())',
    visible=False,
)
def cli_rule(
    ctx: Context, left: str, center: str, right: str, _id: Ignored, env: Environment | None = None
) -> None:
    """Show a line across the console, with labels."""
    emit(ruled(*(inline(text, env or ctx.env) for text in (left, center, right))))


def _declare_alert(suffix: str, mark: str) -> None:
    @builtin(
        f"cli_alert{suffix}(text, id = NULL, class = NULL, wrap = FALSE, .envir = parent.frame())",
        visible=False,
    )
    def alert(
        ctx: Context,
        text: Value,
        _id: Ignored,
        _class: Ignored,
        wrap: bool,
        env: Environment | None = None,
    ) -> None:
        """Show a short message with inline markup, after a mark. `wrap` fits it to the console."""
        line = f"{mark} {inline(''.join(strings(text)), env or ctx.env)}"
        emit(wrapped(line) if wrap else line)


def _declare_heading(level: str, form: Callable[[str], str]) -> None:
    @builtin(f"cli_{level}(text, id = NULL, class = NULL, .envir = parent.frame())", visible=False)
    def heading(
        ctx: Context, text: str, _id: Ignored, _class: Ignored, env: Environment | None = None
    ) -> None:
        """Show a heading with inline markup."""
        margin = "" if current().state(_Console).after_margin else "\n"
        emit(margin + form(inline(text, env or ctx.env)))


def _declare_list(kind: str, what: str, label: str) -> None:
    def show_list(ctx: Context, items: Value, env: Environment | None = None) -> None:
        if items is None:
            unsupported(f"cli_{kind}() without `items`")
        for number, (name, text) in enumerate(filled_bullets(items, env or ctx.env), 1):
            emit(wrapped(text, label.format(number=number, name=name)))

    show_list.__doc__ = f"Show each item, with inline markup, after {what}."
    builtin(f"cli_{kind}(items = NULL, .envir = parent.frame())", visible=False)(show_list)


for _suffix, _mark in _ALERTS.items():
    _declare_alert(_suffix, MARKS[_mark])
for _level, _form in _HEADINGS.items():
    _declare_heading(_level, _form)
for _kind, (_what, _label) in _ITEMS.items():
    _declare_list(_kind, _what, _label)
