"""What can be known of a function's body before it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rlite.values import DOTS, Call, Symbol, Value
from rlite.values.arithmetic import ARITHMETIC_OPERATORS, COMPARISONS

STRICT_OPERATORS = frozenset({*ARITHMETIC_OPERATORS, *COMPARISONS, "!", "&", "|", ":", "("})
EXTRACTORS = frozenset({"[", "[[", "$"})


def calls_in(expr: Value) -> Iterator[Call]:
    """The calls in `expr`, in the order of the text, short of the functions that it defines."""
    pending = [expr]
    while pending:
        expr = pending.pop()
        if isinstance(expr, Call) and expr.head != "function":
            yield expr
            pending += (*expr.args[::-1], expr.fn)


def assigned_names(expr: Value) -> dict[str, None]:
    """The variables that assignments and loops in `expr` may bind, in the order of the text."""
    names: dict[str, None] = {}
    for part in calls_in(expr):
        if part.head in ("<-", "=", "for") and part.args:
            target = part.args[0]
            while isinstance(target, Call) and target.args:
                target = target.args[0]
            if isinstance(target, Symbol | str):
                names[target if isinstance(target, str) else target.name] = None
    return names


def is_plain(expr: Value) -> bool:
    """Whether `expr` has only variables, constants and operators, so that it sees no call stack."""
    if not isinstance(expr, Call):
        return expr is not DOTS
    head = expr.head
    operator = head in STRICT_OPERATORS or head in EXTRACTORS
    return operator and all(map(is_plain, expr.args))


def forced_first(body: Value, formals: Sequence[str]) -> list[str]:
    """The formals that `body` is certain to evaluate, in order, before it does anything else."""
    forced: list[str] = []

    def visit(expr: Value) -> bool:
        """Returns whether nothing but formals has been evaluated so far."""
        if isinstance(expr, Symbol):
            if expr.name in formals and expr is not DOTS and expr.name not in forced:
                forced.append(expr.name)
            return expr.name in forced
        if not isinstance(expr, Call):
            return True
        head, args = expr.head, expr.args
        if not args:
            return False
        if head in STRICT_OPERATORS:
            return all(map(visit, args)) and head == "("
        if head == "UseMethod" and len(args) == 1 and formals:
            visit(Symbol(formals[0]))
        elif head in ("<-", "=") and len(args) == 2:
            visit(args[1])
        elif (
            head in ("if", "&&", "||")
            or head in EXTRACTORS
            or (head in ("{", "return") and isinstance(args[0], Call))
        ):
            visit(args[0])
        return False

    # A bare variable as the result would pass on its promise's visibility.
    if isinstance(body, Call):
        visit(body)
    return forced
