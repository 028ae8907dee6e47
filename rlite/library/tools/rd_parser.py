"""Reading Rd, the markup of packages' help pages, into R's tree of tagged lists."""

from __future__ import annotations

import re

from rlite.engine import Ignored, builtin, invoke
from rlite.values import (
    List,
    RError,
    Value,
    as_strings,
    attr,
    character,
    with_attr,
    with_class,
)

_TEXT, _CODE, _VERBATIM, _EQUATION, _SAME = "TEXT", "RCODE", "VERB", "EQUATION", ""
_MODES = {"t": _TEXT, "c": _CODE, "v": _VERBATIM, "e": _EQUATION, "s": _SAME}
# The macros by the kinds of their arguments. Any other takes one of text, if a brace follows it.
_SIGNATURES = {
    "": "R cr dots ldots tab LaTeX",
    "c": "usage examples code dontshow donttest dontdiff testonly Sexpr",
    "v": "name alias Rdversion RdOpts synopsis dontrun env kbd option out preformatted samp "
    "special url verb",
    "tt": "section subsection enc method S3method S4method tabular item",
    "ts": "if",
    "tss": "ifelse",
    "vt": "href",
    "vv": "figure newcommand renewcommand",
    "ee": "eqn deqn",
}
_ARGUMENTS = {f"\\{name}": kinds for kinds, names in _SIGNATURES.items() for name in names.split()}
_WITH_OPTION = ("\\link", "\\Sexpr")
_PIECE = re.compile(
    r"""(?P<escape>\\[\\%{}])|(?P<macro>\\[A-Za-z][A-Za-z0-9]*)|(?P<comment>%[^\n]*)"""
    r"""|(?P<condition>(?<![^\n])\#(?:ifn?def[^\n]*|endif[^\n]*)\n?)|[^\\%{}\n"'`\#]+|.""",
    re.DOTALL,
)
_OPTION = re.compile(r"\[([^\]]*)\]")
_MAX_DEPTH = 100


def tag_of(node: Value) -> str:
    return "".join(as_strings(attr(node, "Rd_tag")))


def _tagged(node: Value, tag: str) -> Value:
    return with_attr(node, "Rd_tag", character([tag]))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.depth = text, 0, 0

    def nodes(self, mode: str, closer: str = "}") -> list[Value]:
        """Up to the brace, or the `#endif`, that closes the present block."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise RError(f"the help page is nested more than {_MAX_DEPTH} deep")
        found: list[Value] = []
        pending: list[str] = []
        braces, quote = 0, ""  # in code, `quote` is what opened the string or comment

        def flush() -> None:
            if pending:
                found.append(_tagged(character(["".join(pending)]), mode or _TEXT))
                pending.clear()

        while piece := _PIECE.match(self.text, self.at):
            text, kind, self.at = piece[0], piece.lastgroup, piece.end()
            in_string = quote not in ("", "#")
            if mode == _EQUATION and kind in ("escape", "macro", "comment"):
                self.at = piece.start() + 1 + (kind == "escape")
                pending.append(self.text[piece.start() : self.at])
            elif kind == "escape":
                pending.append(text if in_string and text[1] in "{}" else text[1])
                if in_string and text == "\\\\":
                    pending.append(self._escaped_character())
            elif kind == "comment":
                flush()
                found.append(_tagged(character([text]), "COMMENT"))
            elif kind == "condition":
                flush()
                if text.startswith("#endif"):
                    if closer == "#endif":
                        break
                    continue
                word, _, system = text.partition(" ")
                parts = [
                    List([_tagged(character([system]), _TEXT)]),
                    List(self.nodes(mode, "#endif")),
                ]
                found.append(_tagged(List(list(parts)), word))
            elif kind == "macro" and self._is_macro(text, mode, in_string):
                flush()
                found.append(self.macro(text, mode))
            elif text == "{" and mode == _TEXT:
                flush()
                found.append(_tagged(List(self.nodes(mode)), "LIST"))
            elif text == "}" and not braces and not in_string:
                if closer == "}":
                    break
            else:
                pending.append(text)
                if text == "\\" and in_string:
                    pending.append(self._escaped_character())
                braces += 0 if in_string else (text == "{") - (text == "}")
                if mode == _CODE and (text == quote != "#" or (text == "\n" and quote == "#")):
                    quote = ""
                elif mode == _CODE and not quote and text in "\"'`#":
                    quote = text
                if text == "\n":
                    flush()
        flush()
        self.depth -= 1
        return found

    def _escaped_character(self) -> str:
        """What a backslash in a string of R code protects: a quote, or another backslash."""
        found = re.compile(r"""\\\\|["'`]|""").match(self.text, self.at)
        assert found is not None
        self.at = found.end()
        return found[0][:1]

    def _is_macro(self, name: str, mode: str, in_string: bool) -> bool:
        if mode != _CODE:
            return mode == _TEXT
        if in_string:
            return name in ("\\link", "\\var", "\\ldots")
        return name in _ARGUMENTS or self.text.startswith(("{", "["), self.at)

    def macro(self, name: str, mode: str) -> Value:
        option = _OPTION.match(self.text, self.at) if name in _WITH_OPTION else None
        self.at = option.end() if option else self.at
        kinds, arguments = _ARGUMENTS.get(name, "t"), []
        for kind in kinds:
            if not self.text.startswith("{", self.at):
                break
            self.at += 1
            arguments.append(List(self.nodes(_MODES[kind] or mode)))
        node = _tagged(
            arguments[0] if len(kinds) == 1 and arguments else List(list(arguments)), name
        )
        return with_attr(node, "Rd_option", _tagged(option[1], _TEXT)) if option else node


def parse_page(text: str) -> Value:
    return with_class(List(_Parser(text).nodes(_TEXT, closer="")), "Rd")


@builtin('parse_Rd(file, srcfile = NULL, encoding = "unknown", verbose = FALSE, ...)')
def parse_rd(
    file: Value, _source: Ignored, encoding: str, _verbose: Ignored, _dots: Ignored
) -> Value:
    """Read a help page into a list of its parts, each with its markup in the attribute `Rd_tag`."""
    lines = as_strings(invoke("readLines", file, warn=False, encoding=encoding))
    return parse_page("".join(f"{line}\n" for line in lines))
