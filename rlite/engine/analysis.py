"""What can be known of a function's body before it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rlite.values import DOTS, Call, List, Symbol, Value
from rlite.values.arithmetic import ARITHMETIC_OPERATORS, COMPARISONS
from rlite.values.objects import rebound_operators

STRICT_OPERATORS = frozenset({*ARITHMETIC_OPERATORS, *COMPARISONS, "!", "&", "|", ":", "("})
EXTRACTORS = frozenset({"[", "[[", "$"})

# A function that names one of these keeps its promises as they are.
_REFLECTIVE = frozenset({"substitute", "missing", "match.arg", "hasArg", "enquo", "delayedAssign"})


def subexpressions(expr: Value) -> Iterator[Value]:
    """`expr` and everything inside it, in no particular order, short of the functions it defines."""
    pending = [expr]
    while pending:
        expr = pending.pop()
        yield expr
        if isinstance(expr, Call) and expr.head != "function":
            pending += (expr.fn, *expr.args)
        elif isinstance(expr, List) and expr.type_name == "pairlist":
            pending += expr.data


def is_reflective(source: Call) -> bool:
    parts = (part for each in source.args for part in subexpressions(each))
    return any(isinstance(part, Symbol) and part.name in _REFLECTIVE for part in parts)


def assigned_names(expr: Value) -> set[str]:
    """The variables that assignments and loops in `expr` may bind."""
    names = set()
    for part in subexpressions(expr):
        if isinstance(part, Call) and part.head in ("<-", "=", "for") and part.args:
            target = part.args[0]
            while isinstance(target, Call) and target.args:
                target = target.args[0]
            if isinstance(target, Symbol | str):
                names.add(target if isinstance(target, str) else target.name)
    return names


def is_plain(expr: Value) -> bool:
    """Whether `expr` has only variables, constants and operators, so that it sees no call stack."""
    if not isinstance(expr, Call):
        return expr is not DOTS
    head = expr.head
    operator = (head in STRICT_OPERATORS or head in EXTRACTORS) and head not in rebound_operators
    return operator and all(map(is_plain, expr.args))


def needs_lazy_subscripts(call: Call) -> bool:
    """A method may evaluate subscripts in another order, as a data frame's does; that could show."""
    return call.head in EXTRACTORS and sum(not is_plain(arg) for arg in call.args[1:]) > 1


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
        if head in rebound_operators or not args:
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
