"""The line editor: highlighting, completion, history and multi-line input."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor, TabsProcessor
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from rlite.engine import Session
from rlite.frontends.completion import completions
from rlite.frontends.line_input import is_incomplete
from rlite.syntax.highlighting import highlighted

_STYLE = Style.from_dict(
    {
        "prompt": "ansiblue bold",
        "keyword": "ansimagenta",
        "number": "ansicyan",
        "string": "ansigreen",
        "comment": "ansibrightblack italic",
        "matching-bracket.cursor": "bold underline",
        "matching-bracket.other": "bold underline bg:default",
    }
)
_PROMPTED = re.compile(r"\s*(?:R?>)(?: |$)(.*)")
_CONTINUED = re.compile(r"\s*\+(?: |$)(.*)")


def without_prompts(text: str) -> str:
    """The code in a transcript. Text that does not start with a prompt is code already."""
    lines = text.strip("\n").split("\n")
    if not _PROMPTED.match(lines[0]):
        return text
    code: list[str] = []
    for line in lines:
        if prompted := _PROMPTED.match(line):
            code.append(prompted[1])
        elif is_incomplete("\n".join(code)):
            continued = _CONTINUED.match(line)
            code.append(continued[1] if continued else line)
    return "\n".join(code)


class _Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        pieces: StyleAndTextTuples = [
            (f"class:{kind}", text) for kind, text in highlighted(document.text)
        ]
        lines = list(split_lines(pieces))
        return lambda number: lines[number] if number < len(lines) else []


class _Completer(Completer):
    def __init__(self, session: Session) -> None:
        self.session = session

    def get_completions(self, document: Document, _event: CompleteEvent) -> Iterator[Completion]:
        with self.session.running():
            start, found = completions(document.text, document.cursor_position)
        for text in found:
            yield Completion(text, start - document.cursor_position)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_incomplete(without_prompts(buffer.text)):
            before = buffer.document.text_before_cursor
            depth = sum(map(before.count, "({")) - sum(map(before.count, ")}"))
            buffer.insert_text("\n" + "  " * max(depth, 0))
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline()

    @keys.add("}")
    def close_block(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.current_line_before_cursor.isspace():
            buffer.delete_before_cursor(min(2, buffer.document.cursor_position_col))
        buffer.insert_text("}")

    @keys.add(Keys.BracketedPaste)
    def paste(event: KeyPressEvent) -> None:
        text = event.data.replace("\r\n", "\n").replace("\r", "\n")
        event.current_buffer.insert_text(without_prompts(text))

    return keys


def make_editor(session: Session, history: str) -> PromptSession[str]:
    return PromptSession(
        multiline=True,
        prompt_continuation=lambda _width, _line, wraps: [("class:prompt", "+ " * (not wraps))],
        lexer=_Highlighter(),
        style=_STYLE,
        completer=_Completer(session),
        complete_while_typing=False,
        history=FileHistory(history),
        enable_history_search=True,
        auto_suggest=AutoSuggestFromHistory(),
        key_bindings=_keys(),
        input_processors=[HighlightMatchingBracketProcessor("[](){}"), TabsProcessor(4, " ", " ")],
    )
