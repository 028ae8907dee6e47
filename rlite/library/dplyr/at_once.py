"""Evaluating an expression once for all groups, where it is made of functions that allow it.

Those are the element-wise functions listed here, the summaries and windows of `kernels.py`, and
users' functions that are made of them. They are recognised by what a name is bound to. None has a
side effect, so after any surprise, a warning included, the work is dropped and done group by group.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rlite.engine import apply_function, catching, evaluate
from rlite.engine.core.matching import match_arguments
from rlite.engine.core.promises import is_missing_argument
from rlite.engine.core.variables import find_function
from rlite.library.dplyr import across, conditionals
from rlite.library.dplyr.kernels import KERNELS, element_at, subset_where
from rlite.library.dplyr.spreads import Declined, Spread
from rlite.library.rlang.quosures import Quosure, as_quosure, is_quosure
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.slices import chop, is_simple, take
from rlite.library.vctrs.types import is_unspecified
from rlite.values import (
    DOTS,
    MISSING,
    Atomic,
    Call,
    Character,
    Closure,
    Environment,
    Function,
    Logical,
    Symbol,
    box,
    inherits,
    is_call_to,
    option,
    unbox,
)
from rlite.values.core.objects import Builtin

if TYPE_CHECKING:
    from rlite.library.dplyr.scope import Scope

_DEEPEST = 12  # calls of users' functions within each other
# For each element-wise function, how many of its first arguments may vary with the rows.
_ELEMENTWISE = {
    f"{package}::{name}": varying
    for package, varying, names in (
        ("base", 2, "+ - * / ^ %% %/% == != < <= > >= & | xor atan2"),
        ("base", 1, "! abs sqrt exp expm1 log log2 log10 log1p sign floor ceiling trunc round"),
        ("base", 1, "signif sin cos tan is.na is.nan is.finite is.infinite %in% nchar toupper"),
        ("base", 1, "tolower as.numeric as.double as.integer as.logical as.character substr"),
        ("base", 1, "startsWith endsWith trimws"),
        ("base", 99, "pmin pmax paste paste0 ifelse"),
        ("dplyr", 99, "if_else between near coalesce na_if"),
        ("dplyr", 1, "desc"),
        ("stringr", 1, "str_detect str_length str_sub str_to_lower str_to_upper"),
        ("lubridate", 1, "year month day mday yday wday hour minute"),
    )
    for name in names.split()
}
# These choose a unit or a layout by looking at all the times that they are given.
_NOT_FOR_TIMES = ("base::-", "base::as.character", "base::paste", "base::paste0")
_SIZED_BY_FIRST = ("base::ifelse", "dplyr::if_else", "dplyr::between", "dplyr::na_if")
# On long vectors these take a faster route, whose last bit may not be that of a short group.
_ROUNDED_BY_LENGTH = {
    f"base::{x}" for x in ("exp", "expm1", "log", "log2", "log10", "log1p", "tan")
}
_SHORT = 1 << 16
_WHOLE_ARGUMENTS = ("na.rm", "sep", "tol", "ptype", ".ptype")


class Place(NamedTuple):
    """Where names are looked up: in `variables`, in the columns if `masked`, and then in `env`."""

    variables: dict[str, Any]
    env: Environment
    masked: bool
    depth: int


class _Argument(NamedTuple):
    """One of a user's function, not yet evaluated."""

    expr: Any
    place: Place


def _identity(function: Function) -> str:
    """Such as "base::sum", for a function of the library."""
    module = getattr(function.code, "module", "").split(".")
    return f"{module[2]}::{function.code.name}" if module[:2] == ["rlite", "library"] else ""


class Evaluation:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def column(self, name: str) -> Spread:
        spread = self.scope.columns.get(name)
        if spread is None or not isinstance(spread.value, Atomic) or not is_simple(spread.value):
            raise Declined
        self.scope.used.add(name)
        return spread

    def variable(self, name: str, place: Place) -> Spread:
        if name in place.variables:
            found = place.variables[name]
            if isinstance(found, _Argument):
                place.variables[name] = MISSING
                found = place.variables[name] = self.value(*found)
            if found is MISSING:
                raise Declined
            return found
        home = None if place.masked and name in self.scope.columns else place.env.where(name)
        if home is None and place.masked:
            return self.column(name)
        if home is None or name.startswith("..") or is_missing_argument(home.vars[name]):
            raise Declined
        if self.scope.owns(home):
            return self.column(name)
        # Forcing a promise or calling an active binding could run any code.
        content = home.vars[name]
        pending = getattr(content, "env", None) if getattr(content, "is_promise", False) else None
        if pending is not None:
            return self.value(content.expr, Place({}, pending, False, place.depth + 1))
        if getattr(content, "is_active", False):
            raise Declined
        return Spread(box(home.get(name)), None)

    def value(self, expr: Any, place: Place) -> Spread:
        if expr is MISSING or place.depth > _DEEPEST:
            raise Declined
        if isinstance(expr, Symbol):
            return self.variable(expr.name, place)
        if not isinstance(expr, Call):
            return Spread(box(expr), None)
        if is_quosure(expr):
            inner = as_quosure(expr, place.env)
            return self.value(inner.expr, Place({}, inner.env, True, place.depth))
        if DOTS in expr.args:
            raise Declined
        function = self.function(expr.fn, place)
        if isinstance(function, Closure):
            return self.inlined(function, expr, place)
        name = _identity(function)
        if name in _FORMS:
            return _FORMS[name](self, expr, place)
        if name in _ELEMENTWISE:
            return self.elementwise(name, function, expr, place)
        if name not in KERNELS:
            raise Declined
        kernel, formals = KERNELS[name]
        match = match_arguments(formals, expr.names, expr)
        if match.dots:
            raise Declined
        given = {formal: self.value(expr.args[at], place) for formal, at in match.positions.items()}
        return kernel(self.scope, given)

    def function(self, head: Any, place: Place) -> Function:
        if isinstance(head, Symbol) and head.name not in place.variables:
            return find_function(place.env, head.name)
        if is_call_to(head, "::"):
            head = evaluate(head, place.env)
        if not isinstance(head, Builtin | Closure):
            raise Declined
        return head

    def inlined(self, function: Closure, call: Call, place: Place) -> Spread:
        """A call of a user's function."""
        given = [_Argument(arg, place) for arg in call.args]
        if inherits(function, "rlang_lambda_function") and not any(call.names):
            body, env = function.code.body, function.env
            names = ((".", 0), (".x", 0), ("..1", 0), (".y", 1), ("..2", 1))
            variables = {name: given[at] if at < len(given) else MISSING for name, at in names}
            return self.value(body, Place(variables, env, False, place.depth + 1))
        code = function.code
        match = match_arguments(code.parameters, call.names, call)
        if match.dots:
            raise Declined
        inner = Place({}, function.env, False, place.depth + 1)
        for formal, default in code.defaults.items():
            at = match.positions.get(formal)
            inner.variables[formal] = _Argument(default, inner) if at is None else given[at]
        return self.statements(code.body, inner)

    def statements(self, body: Any, place: Place) -> Spread:
        """A function's body: assignments to variables, and then its value."""
        *steps, last = body.args if is_call_to(body, "{") and body.args else [body]
        for step in steps:
            if not is_call_to(step, "<-", "=") or not isinstance(step.args[0], Symbol):
                raise Declined
            place.variables[step.args[0].name] = self.value(step.args[1], place)
        returns = is_call_to(last, "return") and len(last.args) == 1
        return self.value(last.args[0] if returns else last, place)

    def aligned(self, spreads: Sequence[Spread]) -> tuple[list[Any], Grouping | None]:
        """The values, recycled as each group would recycle them, and what they are spread over."""
        singles, over = self.scope.singles, None
        for value, own in spreads:
            if not isinstance(value, Atomic) or not is_simple(value):
                raise Declined
            if own is None:
                if len(value) != 1:
                    raise Declined
            elif over is None or over is singles:
                over = own
            elif own is not over and own is not singles:
                raise Declined
        if over is not None and over is not singles and not over.sizes.all():
            raise Declined  # a function may give another type, or one value, for none
        values = [
            take(value, over.codes) if over is not None and own is singles is not over else value
            for value, own in spreads
        ]
        return values, over

    def elementwise(self, name: str, function: Function, call: Call, place: Place) -> Spread:
        spreads = [self.value(arg, place) for arg in call.args]
        count = _ELEMENTWISE[name]
        varying = [at for at, tag in enumerate(call.names[:count]) if tag not in _WHOLE_ARGUMENTS]
        if any(spread.over is not None for spread in spreads):
            if "collapse" in call.names or call.names[0] is not None:
                raise Declined
            for at, (value, over) in enumerate(spreads):
                whole = name == "base::%in%" or (isinstance(value, Atomic) and len(value) == 1)
                if at not in varying and (over is not None or not whole):
                    raise Declined
            aligned, over = self.aligned([spreads[at] for at in varying])
            if name in _SIZED_BY_FIRST and spreads[0].over is not over:
                raise Declined
            if name in _NOT_FOR_TIMES and any(inherits(x, "POSIXct") for x in aligned):
                raise Declined
            if name == "base::ifelse":
                branches = [x for x in aligned[1:] if not is_unspecified(x)]
                if len({type(x) is Character for x in branches}) > 1:
                    raise Declined
        else:
            aligned, over = [spreads[at].value for at in varying], None
        values = [spread.value for spread in spreads]
        for at, value in zip(varying, aligned, strict=True):
            values[at] = value
        if over is None and not all(isinstance(x, Atomic) and is_simple(x) for x in values):
            raise Declined
        if name in _ROUNDED_BY_LENGTH and len(values[0]) > _SHORT:
            blocks = chop(values[0], np.diff([*range(0, len(values[0]), _SHORT), len(values[0])]))
            parts = [apply_function(function, [x, *values[1:]], call.names) for x in blocks]
            return Spread(concatenate(parts), over)
        return Spread(box(apply_function(function, list(map(unbox, values)), call.names)), over)

    # Functions that do not evaluate their arguments in the ordinary way.

    def enclosed(self, call: Call, place: Place) -> Spread:
        if len(call.args) != 1:
            raise Declined
        return self.value(call.args[0], place)

    def branch(self, call: Call, place: Place) -> Spread:
        """`if`, on a condition that is the same for all groups."""
        condition, over = self.value(call.args[0], place)
        flag = unbox(condition)
        if over is not None or type(flag) is not bool or len(call.args) != 3:
            raise Declined
        return self.value(call.args[1 if flag else 2], place)

    def member(self, call: Call, place: Place) -> Spread:
        """`.data$x` and `.data[["x"]]`."""
        if len(call.args) != 2 or call.args[0] is not Symbol(".data") or not place.masked:
            raise Declined
        name: Any = call.args[1]
        return self.column(name.name if call.head == "$" and isinstance(name, Symbol) else name)

    def subset(self, call: Call, place: Place) -> Spread:
        if len(call.args) != 2 or any(call.names):
            raise Declined
        x, index = (self.value(arg, place) for arg in call.args)
        return (subset_where if type(index.value) is Logical else element_at)(self.scope, x, index)

    def joined(self, spreads: list[Spread], combine: Callable[[list[Any]], Any]) -> Spread:
        overs = [spread.over for spread in spreads if spread.over is not None]
        if not all(isinstance(x, Atomic) and is_simple(x) for x, _ in spreads):
            raise Declined
        if not overs:
            return Spread(box(combine([x for x, _ in spreads])), None)
        if len(overs) < len(spreads):
            raise Declined
        codes = np.concatenate([over.codes for over in overs])
        return Spread(box(combine([x for x, _ in spreads])), Grouping(codes, overs[0].count, {}))

    def combined(self, call: Call, place: Place) -> Spread:
        spreads = [self.value(arg, place) for arg in call.args]
        if any(call.names) or not spreads:
            raise Declined
        return self.joined(spreads, lambda values: apply_function("c", values))

    def combined_across(self, call: Call, place: Place) -> Spread:
        if len(call.args) != 1 or place.variables or not place.masked:
            raise Declined
        names = across.chosen_names(self.scope, Quosure(call.args[0], place.env))
        return self.joined([self.column(name) for name in names], concatenate)

    def folded(self, call: Call, place: Place, operator: str) -> Spread:
        """`if_any` and `if_all`."""
        if place.variables or not place.masked:
            raise Declined
        steps = across.expanded(self.scope, Quosure(call, place.env))
        flags = [self.value(step.quosure.expr, place) for step in steps or ()]
        if not flags or any(type(flag.value) is not Logical for flag in flags):
            raise Declined
        (found, *others), over = self.aligned(flags)
        for other in others:
            found = apply_function(operator, [found, other])
        return Spread(box(found), over)

    def cases(self, call: Call, place: Place) -> Spread:
        """`case_when`."""
        exprs: list[Any] = []
        for name, arg in zip(call.names, call.args, strict=True):
            if name is None and isinstance(arg, Call) and arg.head == "~" and len(arg.args) == 2:
                exprs += arg.args
            elif name != ".default":
                raise Declined
        has_default = ".default" in call.names
        spreads = [self.value(e, place) for e in exprs + [call.arg(".default")] * has_default]
        values, over = self.aligned(spreads)
        if all(spread.over is not over for spread in spreads[: len(exprs)]):
            raise Declined
        default = values.pop() if has_default else None
        return Spread(conditionals.first_true(values[::2], values[1::2], default), over)


_FORMS: dict[str, Callable[[Evaluation, Call, Place], Spread]] = {
    "base::(": Evaluation.enclosed,
    "base::{": Evaluation.enclosed,
    "base::if": Evaluation.branch,
    "base::$": Evaluation.member,
    "base::[[": Evaluation.member,
    "base::[": Evaluation.subset,
    "base::c": Evaluation.combined,
    "dplyr::c_across": Evaluation.combined_across,
    "dplyr::case_when": Evaluation.cases,
    "dplyr::if_any": lambda evaluation, call, place: evaluation.folded(call, place, "|"),
    "dplyr::if_all": lambda evaluation, call, place: evaluation.folded(call, place, "&"),
}


def evaluated_at_once(scope: Scope, quosure: Quosure) -> Spread | None:
    """None if it has to be evaluated group by group."""
    expr = quosure.expr
    if isinstance(expr, Symbol) and expr.name in scope.columns and not scope.is_rowwise:
        scope.used.add(expr.name)
        return scope.columns[expr.name]
    if scope.grouping.count == 1 or option("rlite.grouped_kernels") is False:
        return None

    def attempt() -> Spread | None:
        try:
            return Evaluation(scope).value(expr, Place({}, quosure.env, True, 0))
        except Declined:
            return None

    surprise, found = catching(attempt, "condition")
    if surprise is not None or found is None or not isinstance(found.value, Atomic):
        return None
    return (
        found
        if found.over is not None or (len(found.value) == 1 and is_simple(found.value))
        else None
    )
