"""The tokens of parsed code, and the expressions that they make up, as a table."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from rlite.engine import Ignored, builtin, invoke
from rlite.syntax import statements
from rlite.syntax.lexer import tokens
from rlite.syntax.sources import Source
from rlite.values import (
    Environment,
    List,
    Value,
    as_integers,
    as_strings,
    attr,
    character,
    data_frame,
    integer,
    logical,
    with_attr,
)

_BY_TEXT = {
    "=": "EQ_ASSIGN", "|": "OR", "||": "OR2", "&": "AND", "&&": "AND2", "<": "LT", ">": "GT",
    "<=": "LE", ">=": "GE", "==": "EQ", "!=": "NE", "::": "NS_GET", ":::": "NS_GET_INT",
    "[[": "LBB", "**": "'^'", "break": "BREAK", "next": "NEXT", "\\": "'\\\\'", "_": "PLACEHOLDER",
}  # fmt: skip
_BY_KIND = {"CONSTANT": "NUM_CONST", "STRING": "STR_CONST", "NULL": "NULL_CONST"}
_OPERANDS = ("SYMBOL", "NUM_CONST", "STR_CONST", "NULL_CONST", "PLACEHOLDER", "BREAK", "NEXT")
_EXPRESSIONS = "binary right_assign pipe call index block unary function control group".split()  # noqa: SIM905
_NAMESPACES = ("NS_GET", "NS_GET_INT")


class _Row(NamedTuple):
    start: int
    end: int
    token: str
    is_terminal: bool


class _Recorder(Source):
    """Notes what each rule of the grammar covers."""

    def __init__(self, text: str) -> None:
        super().__init__(text, "")
        self.rules: list[tuple[str, list[tuple[int, int]]]] = []

    def reduced(
        self, rule: str, made: Any, spans: list[tuple[int, int]], cut: int, last: int
    ) -> Any:
        self.rules.append((rule, spans[cut:]))
        return super().reduced(rule, made, spans, cut, last)


def _terminals(text: str) -> list[_Row]:
    rows, before = [], 0
    for kind, _, start, end in tokens(text):
        for comment in re.compile("#.*").finditer(text, before, start):
            rows.append(_Row(*comment.span(), "COMMENT", True))
        word, before = text[start:end], end
        if kind not in ("NEWLINE", "$END"):
            plain = f"'{word}'" if len(word) == 1 and kind not in ("SYMBOL", "CONSTANT") else kind
            rows.append(_Row(start, end, _BY_TEXT.get(word) or _BY_KIND.get(kind, plain), True))
    return rows


def _rows(text: str) -> list[_Row]:
    recorder = _Recorder(text)
    list(statements(text, source=recorder))
    at = {row.start: row for row in _terminals(text)}
    groups: list[_Row] = []
    bare: set[int] = set()  # the names that are not expressions of their own

    def rename(span: tuple[int, int], token: str, only: str = "SYMBOL") -> None:
        if at[span[0]].token == only:
            at[span[0]] = at[span[0]]._replace(token=token)

    names: list[list[tuple[int, int]]] = []
    for rule, parts in recorder.rules:
        kinds = [
            at[start].token if start in at and at[start].end == end else "" for start, end in parts
        ]
        if rule == "named":
            names.append(parts)
            bare.add(parts[0][0])
        elif rule == "function":
            for formal in (each for each in names if parts[1][1] <= each[0][0] < parts[-2][0]):
                if at[formal[0][0]].token == "SYMBOL":
                    rename(formal[0], "SYMBOL_FORMALS")
                    for equals in formal[1:2]:
                        rename(equals, "EQ_FORMALS", "EQ_ASSIGN")
        elif rule in ("call", "index"):
            for argument in (each for each in names if each[0][0] > parts[1][0]):
                rename(argument[0], "SYMBOL_SUB")
                for equals in argument[1:2]:
                    rename(equals, "EQ_SUB", "EQ_ASSIGN")
            last = next(row for row in at.values() if row.end == parts[0][1])
            if rule == "call":
                rename((last.start, last.end), "SYMBOL_FUNCTION_CALL")
        elif rule == "control" and kinds[0] == "FOR":
            bare.add(parts[2][0])
            groups.append(_Row(parts[1][0], parts[5][1], "forcond", False))
        elif rule == "binary" and kinds[1] in ("'$'", "'@'", *_NAMESPACES):
            bare |= {parts[2][0], parts[0][0]} if kinds[1] in _NAMESPACES else {parts[2][0]}
            if kinds[1] != "'$'":
                rename(*((parts[2], "SLOT") if kinds[1] == "'@'" else (parts[0], "SYMBOL_PACKAGE")))
        if rule in _EXPRESSIONS:
            is_equals = rule == "binary" and kinds[1] == "EQ_ASSIGN"
            token = "expr_or_assign_or_help" if is_equals else "expr"
            groups.append(_Row(parts[0][0], parts[-1][1], token, False))
    operands = [x for x in at.values() if x.token.startswith(_OPERANDS) and x.start not in bare]
    return [*at.values(), *(_Row(x.start, x.end, "expr", False) for x in operands), *groups]


@builtin('getParseData(x, includeText = NA, encoding = "unknown")')
def parse_data(x: Value, include_text: Value, _encoding: Ignored) -> Value:
    """A data frame of the tokens and expressions of code that was parsed with `keep.source = TRUE`.

    Each row has its place, an `id`, and the id of its `parent`; the ids are not GNU R's. With
    `includeText = TRUE` expressions have their text too, and with FALSE no row has.

    > getParseData(parse(text = "f(1)", keep.source = TRUE))$token[3:4]
    [1] "expr" "'('"
    """
    reference = attr(x, "srcref")
    file = x if isinstance(x, Environment) else attr(x, "srcfile") or attr(reference, "srcfile")
    if not isinstance(file, Environment) or file.get("lines") is None:
        return None
    text = "\n".join(as_strings(file.get("lines")))
    source, rows = Source(text, ""), _rows(text)
    by_end = sorted(rows, key=lambda row: (row.end, -row.start, not row.is_terminal))
    ids = {row: number for number, row in enumerate(by_end, 1)}
    parents: dict[_Row, int] = {}
    enclosing: list[_Row] = []
    for row in sorted(rows, key=lambda row: (row.start, -row.end, row.is_terminal)):
        while enclosing and enclosing[-1].end < row.end:
            enclosing.pop()
        parents[row] = ids[enclosing[-1]] if enclosing else 0
        enclosing += [] if row.is_terminal else [row]
    rows.sort(key=lambda row: (row.start, -row.end, not row.is_terminal))
    places = [as_integers(source.reference(row.start, row.end)).tolist() for row in rows]
    fields = {"line1": 0, "col1": 4, "line2": 2, "col2": 5}
    columns: dict[str, Any] = {
        name: integer([each[at] for each in places]) for name, at in fields.items()
    }
    columns |= {
        "id": integer([ids[row] for row in rows]),
        "parent": integer([parents[row] for row in rows]),
        "token": character([row.token for row in rows]),
        "terminal": logical([row.is_terminal for row in rows]),
    }
    if include_text is not False:
        shown = [row.is_terminal or include_text is True for row in rows]
        columns["text"] = character(
            [text[x.start : x.end] * on for x, on in zip(rows, shown, strict=True)]
        )
    table = invoke("row.names<-", data_frame(columns), value=invoke("as.character", columns["id"]))
    return with_attr(table, "srcfile", file)


@builtin("getParseText(parseData, id)", needs="is.data.frame(parseData)")
def parse_text(table: List, ids: Value) -> Value:
    """The source text of these rows of `getParseData`'s table."""
    full = parse_data(attr(table, "srcfile"), True, None)
    return invoke("[", invoke("$", full, "text"), invoke("match", ids, invoke("$", full, "id")))
