"""From language objects and values back to source text, laid out as R lays it out."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.syntax.lexer import is_syntactic
from rlite.syntax.quoting import quote_name, quote_string
from rlite.values import (
    MISSING,
    NA_INT,
    Atomic,
    Call,
    Character,
    Closure,
    Complex,
    Double,
    Environment,
    Function,
    Integer,
    List,
    Logical,
    Pairlist,
    Raw,
    Symbol,
    Value,
    attrs_of,
    box,
    class_of,
    has_automatic_row_names,
    integer,
    is_call_to,
    na_real_mask,
    names_of,
)
from rlite.values.core.digits import number_text
from rlite.values.formal import Instance, is_formal, stored_slots
from rlite.values.numbers import complex_text

_LEVELS = (
    "?", "function", "=", "<- <<- :=", "~", "| ||", "& &&", "!", "< > <= >= == !=", "+ -", "* /",
    "%%", ":", "sign", "^", "$ @ [ [[", ":: :::",
)  # fmt: skip
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS) for name in names.split()}
_RIGHT_ASSOCIATIVE = frozenset({"=", "<-", "<<-", "^"})
_TIGHT = frozenset({"/", "^", ":", "$", "@", "::", ":::", "%%", "%/%"})
_NOT_INFIX = frozenset({"function", "!", "sign", "[", "[[", ":=", "?"})
_CONTROL_SIZES = {"if": (2, 3), "for": (3,), "while": (2,), "repeat": (1,), "function": (2, 3)}
_EMPTY = {"double": "numeric(0)"}
_TYPED_NA = {"integer": "NA_integer_", "double": "NA_real_", "character": "NA_character_"}


@dataclass(frozen=True)
class Style:
    """The options of `deparse`."""

    cutoff: int = 60
    backtick: bool = True
    keep_integer: bool = True
    keep_na: bool = True
    nice_names: bool = True
    show_attributes: bool = True
    quote_expressions: bool = False
    digits: int = 15
    hexadecimal: bool = False


def _infix_level(call: Call) -> int | None:
    name = call.head or ""
    if len(call.args) != 2 or name in _NOT_INFIX:
        return None
    if len(name) > 1 and name[0] == name[-1] == "%":
        return None if any(call.names) else _PRECEDENCE["%%"]
    return _PRECEDENCE.get(name)


def _prefix_level(call: Call) -> int | None:
    if len(call.args) != 1 or call.head not in ("+", "-", "!", "~", "?"):
        return None
    return _PRECEDENCE["sign" if call.head in ("+", "-") else call.head]


def _needs_parentheses(operand: Value, level: int, *, left: bool, right_associative: bool) -> bool:
    if isinstance(operand, Call):
        inner = _infix_level(operand)
        if inner is not None:
            comparison = inner == _PRECEDENCE["=="]
            return inner < level or (inner == level and (comparison or left == right_associative))
        inner = (
            _PRECEDENCE["function"] if operand.head in _CONTROL_SIZES else _prefix_level(operand)
        )
        return left and inner is not None and inner < level
    x = box(operand)
    if isinstance(x, Integer | Double) and len(x) == 1:
        return left and level > _PRECEDENCE["sign"] and bool(x.data[0] < 0) and not x.is_na()[0]
    if isinstance(x, Complex) and len(x) == 1:
        return level >= _PRECEDENCE["+"] + left
    return isinstance(x, Integer) and level >= _PRECEDENCE[":"] and _is_run(x)


def _is_run(x: Atomic) -> bool:
    steps = np.diff(x.data.astype(float))
    return len(x) > 1 and not x.is_na().any() and bool((steps == 1).all() or (steps == -1).all())


class _Writer:
    def __init__(self, style: Style) -> None:
        self.style = style
        self.lines: list[str] = []
        self.line = ""
        self.indent = 0
        self.curly = 0
        self.backtick = style.backtick
        self.in_call = False

    def write(self, text: str) -> None:
        if not self.line:
            self.line = "    " * min(self.indent, 4) + "  " * max(self.indent - 4, 0)
        self.line += text

    def end_line(self) -> None:
        self.lines.append(self.line)
        self.line = ""

    def break_if_long(self, indented: bool) -> bool:
        """Start a continuation line if it is time to; returns whether one is now indented."""
        if len(self.line) <= self.style.cutoff:
            return indented
        self.indent += not indented
        self.end_line()
        return True

    def name(self, name: str) -> str:
        return quote_name(name) if self.backtick else name

    def tag(self, name: str) -> str:
        return quote_name(name) if self.backtick or is_syntactic(name) else quote_string(name)

    def value(self, x: Any) -> None:
        x = box(x)
        if x is None:
            self.write("NULL")
        elif isinstance(x, Environment):
            self.write("<environment>")
        elif isinstance(x, Symbol | Call) and self.style.quote_expressions and not self.in_call:
            quoted = x is not MISSING and not is_call_to(x, "~")
            self.in_call = True
            self.write("quote(" * quoted)
            self.value(x)
            self.write(")" * quoted)
            self.in_call = False
        elif isinstance(x, Symbol):
            self.write(self.name(x.name))
        elif is_formal(x) and (isinstance(x, Instance) or self.style.show_attributes):
            slots = stored_slots(x)
            self.write("new(")
            self.arguments([class_of(x)[0], *slots.values()], [None, *slots], in_list=True)
            self.write(")")
        else:
            self.structure(x)

    def structure(self, x: Any) -> None:
        names = None if isinstance(x, Call) else names_of(x)
        inline = names is not None and self.style.nice_names and None not in names and any(names)
        attrs = dict(attrs_of(x)) if self.style.show_attributes and not is_call_to(x, "~") else {}
        if attrs and x.type_name in ("closure", "language", "expression"):
            for name in ("srcref", "srcfile", "wholeSrcref"):
                attrs.pop(name, None)
        if inline and attrs and isinstance(x, Integer) and _is_run(x):
            inline = False
        if inline or isinstance(x, Pairlist):
            attrs.pop("names", None)
        if "row.names" in attrs and isinstance(rows := box(attrs["row.names"]), Integer):
            if has_automatic_row_names(x) and len(rows):
                attrs["row.names"] = integer([NA_INT, -len(rows)])
            elif len(rows) > 2 and rows.data[1] == 2 == rows.data[0] + 1 and _is_run(rows):
                attrs["row.names"] = integer([NA_INT, len(rows)])
        self.write("structure(" * bool(attrs))
        if isinstance(x, Call):
            self.call(x)
        elif isinstance(x, Atomic):
            self.atomic(x, names if inline else None)
        elif isinstance(x, List):
            self.write(f"{x.type_name}(")
            shown = names if names and (inline or "names" not in attrs) else [None] * len(x)
            self.arguments(x.data, shown, in_list=True)
            self.write(")")
        elif isinstance(x, Function):
            self.function(x)
        else:
            self.write(f"<pointer: {id(x):#014x}>")
        for name, value in attrs.items():
            self.write(f", {name if quote_name(name) == name else quote_string(name)} = ")
            self.value(value)
        self.write(")" * bool(attrs))

    def function(self, x: Function) -> None:
        if x.type_name != "closure":
            self.write(f'.Primitive("{x.code.name}")')
            return
        self.write("function (")
        self.formals(x.code.formals)
        self.write(") ")
        self.end_line()
        if isinstance(x, Closure):
            self.code(x.code.body)
        elif getattr(x.code, "dispatches", False):
            self.write(f'UseMethod("{x.code.name}")')
        else:
            self.write(f".Internal({quote_name(x.code.name)}())")

    def code(self, expr: Value) -> None:
        before = self.backtick, self.in_call
        self.backtick = self.in_call = True
        self.value(expr)
        self.backtick, self.in_call = before

    def atomic(self, x: Atomic, names: list[str] | None) -> None:
        if not len(x):
            self.write(_EMPTY.get(x.type_name) or f"{x.type_name}(0)")
            return
        if isinstance(x, Integer) and names is None and _is_run(x):
            self.write(f"{int(x.data[0])}:{int(x.data[-1])}")
            return
        texts = self.atoms(x)
        combined = len(x) > 1 or names is not None
        self.write("as.raw(" * isinstance(x, Raw) + "c(" * combined)
        for at, text in enumerate(texts):
            self.write(f"{self.tag(names[at])} = {text}" if names and names[at] else text)
            if at < len(texts) - 1:
                self.write(", ")
            if len(texts) > 1 and len(self.line) > self.style.cutoff:
                self.end_line()
        self.write(")" * (combined + isinstance(x, Raw)))

    def atoms(self, x: Atomic) -> list[str]:
        missing = na_real_mask(x.data) if isinstance(x, Double) else x.is_na()
        typed = missing.all() and self.style.keep_na
        na = _TYPED_NA.get(x.type_name, "NA") if typed else "NA"
        pairs = zip(x.data.tolist(), missing.tolist(), strict=True)
        return [na if is_na else self.atom(x, item) for item, is_na in pairs]

    def atom(self, x: Atomic, item: Any) -> str:
        if isinstance(x, Double):
            if self.style.hexadecimal and math.isfinite(item):
                return re.sub(r"\.?0*p", "p", item.hex()) if item else "0x0p+0"
            short = number_text(item)
            exact = self.style.digits == 15 or float(short) == item
            return short if exact else number_text(item, self.style.digits)
        if isinstance(x, Character):
            return quote_string(item)
        if isinstance(x, Integer):
            return f"{item}L" if self.style.keep_integer else str(item)
        if isinstance(x, Logical):
            return "TRUE" if item else "FALSE"
        return complex_text(item) if isinstance(x, Complex) else f"0x{item:02x}"

    def arguments(
        self, values: Sequence[Value], names: Sequence[str | None], *, in_list: bool = False
    ) -> None:
        indented = False
        for at, (value, name) in enumerate(zip(values, names, strict=True)):
            if at:
                self.write(", ")
            if at or in_list:
                indented = self.break_if_long(indented)
            if name:
                self.write(f"{self.tag(name) if in_list else quote_name(name)} = ")
            assigns = is_call_to(value, "=") and not in_list
            self.enclosed(value, assigns)
        self.indent -= indented

    def formals(self, formals: List | None) -> None:
        indented = False
        for at, (name, default) in enumerate(formals.items() if formals else ()):
            if at:
                self.write(", ")
                indented = self.break_if_long(indented)
            self.write(quote_name(name))
            if default is not MISSING:
                self.write(" = ")
                self.code(default)
        self.indent -= indented

    def enclosed(self, x: Value, parenthesised: bool) -> None:
        self.write("(" * parenthesised)
        self.value(x)
        self.write(")" * parenthesised)

    def operand(self, x: Value, level: int, *, left: bool, right_associative: bool = False) -> None:
        self.enclosed(
            x, _needs_parentheses(x, level, left=left, right_associative=right_associative)
        )

    def call(self, call: Call) -> None:
        head, args = call.head, call.args
        if (level := _infix_level(call)) is not None and (
            head not in ("$", "@") or isinstance(args[1], Symbol | str) or is_call_to(args[1], "(")
        ):
            self.infix(call, level)
        elif (level := _prefix_level(call)) is not None:
            self.write(head or "")
            self.operand(args[0], level, left=False, right_associative=True)
        elif head in ("[", "[[") and args:
            self.operand(args[0], _PRECEDENCE["["], left=True)
            self.write(head)
            self.arguments(args[1:], call.names[1:])
            self.write("]" * len(head))
        elif head == "(" and len(args) == 1:
            self.enclosed(args[0], True)
        elif head == "{":
            self.block(args)
        elif head in ("break", "next") and not args:
            self.write(head)
        elif len(args) in _CONTROL_SIZES.get(head or "", ()) and (
            head != "function" or isinstance(args[0], List | None)
        ):
            self.control(call)
        else:
            if head is not None:
                self.write(quote_name(head))
            else:
                loose = _needs_parentheses(
                    call.fn, _PRECEDENCE["["], left=True, right_associative=False
                )
                self.enclosed(call.fn, loose or isinstance(call.fn, Closure))
            self.write("(")
            self.arguments(args, call.names)
            self.write(")")

    def infix(self, call: Call, level: int) -> None:
        right_associative = call.head in _RIGHT_ASSOCIATIVE
        # A formula may add thousands of terms, so a run of sums is followed without recursion.
        chain = [call]
        while (
            level == _PRECEDENCE["+"]
            and isinstance(left := chain[-1].args[0], Call)
            and not left.attrs
            and _infix_level(left) == level
        ):
            chain.append(left)
        self.operand(chain[-1].args[0], level, left=True, right_associative=right_associative)
        for link in reversed(chain):
            name = link.head or ""
            self.write(name if name in _TIGHT else f" {name} ")
            indented = name not in _TIGHT and not right_associative and self.break_if_long(False)
            self.operand(link.args[1], level, left=False, right_associative=right_associative)
            self.indent -= indented

    def block(self, statements: Sequence[Value]) -> None:
        self.write("{")
        self.curly += 1
        self.indent += 1
        self.end_line()
        for statement in statements:
            self.value(statement)
            self.end_line()
        self.indent -= 1
        self.write("}")
        self.curly -= 1

    def control(self, call: Call) -> None:
        head, args = call.head, call.args
        if head == "repeat":
            self.write("repeat ")
            self.value(args[0])
            return
        self.write("function(" if head == "function" else f"{head} (")
        if head == "function":
            self.formals(box(args[0]))
        else:
            self.value(args[0])
        if head == "for":
            self.write(" in ")
            self.value(args[1])
        self.write(") ")
        if head == "if":
            self.branches(args[1:])
        else:
            self.value(args[2 if head == "for" else 1])

    def branches(self, branches: Sequence[Value]) -> None:
        own_line = self.curly > 0 and not is_call_to(branches[0], "{")
        if own_line:
            self.end_line()
        self.indent += own_line
        self.value(branches[0])
        self.indent -= own_line
        if len(branches) > 1:
            if self.curly:
                self.end_line()
            self.write("else " if self.curly else " else ")
            self.value(branches[1])


def deparse_lines(x: Value, style: Style | None = None) -> list[str]:
    """What `deparse(x)` gives. By default a bare symbol gets no backticks."""
    writer = _Writer(style or Style(backtick=not isinstance(x, Symbol)))
    writer.value(x)
    writer.end_line()
    return writer.lines


def deparse(x: Value, *, backtick: bool | None = None) -> str:
    """`x` on one line, as `deparse1` gives it."""
    backtick = not isinstance(x, Symbol) if backtick is None else backtick
    return " ".join(deparse_lines(x, Style(cutoff=500, backtick=backtick)))
