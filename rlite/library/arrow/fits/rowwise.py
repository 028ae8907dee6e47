"""Rewriting a formula's variables so that each row's value depends on that row alone.

Only then do partitions give what the whole table would. Functions known to work row by row stay,
what needs a whole column is computed over all partitions and becomes a constant, and the rest is
refused by name.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NoReturn

from rlite.engine import current, evaluate, invoke, library_function
from rlite.engine.core.variables import find_function
from rlite.library.arrow.fits.columns import (
    Moments,
    columns_in,
    distinct_values,
    moments_of,
    polynomial_basis,
)
from rlite.library.arrow.fits.passes import Partitions
from rlite.library.stats.models.formulas import with_arguments
from rlite.syntax import deparse
from rlite.values import (
    NA_REAL,
    Call,
    Environment,
    RError,
    Symbol,
    Value,
    as_flag,
    as_int,
    as_number,
    double,
    is_call_to,
    is_object,
    length,
    make_call,
    type_of,
)

# Every argument is a column or a single value.
_ELEMENTWISE = frozenset(
    """( + - * / ^ %% %/% == != < > <= >= ! & | xor I offset identity abs sign sqrt exp expm1 log
    log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh floor ceiling
    round signif trunc gamma lgamma pmin pmax ifelse cbind is.na is.nan is.finite is.infinite
    as.numeric as.double as.integer as.logical as.character plogis qlogis pnorm qnorm nchar substr
    tolower toupper trimws startsWith endsWith paste paste0""".split()  # noqa: SIM905
)
# Only `x` may vary by row.
_OF_X = frozenset(
    """%in% findInterval relevel grepl sub gsub weekdays months quarters cut factor as.factor
    ordered as.ordered scale poly ns bs""".split()  # noqa: SIM905
)
# Functions of other packages than the default ones. All but the splines are element-wise.
_PACKAGES = {
    name: package
    for package, names in (
        ("splines", "ns bs"),
        ("dplyr", "if_else case_when between coalesce na_if near"),
        ("stringr", "str_detect str_length str_sub str_to_lower str_to_upper str_trim str_replace"),
        ("lubridate", "year month day mday yday wday hour minute"),
    )
    for name in names.split()
}
_SUMMARIES: dict[str, Callable[[Moments], float]] = {
    "mean": lambda m: m.mean,
    "sum": lambda m: float(m.total),
    "min": lambda m: m.least,
    "max": lambda m: m.greatest,
    "var": lambda m: m.squares / (m.size - 1) if m.size > 1 else NA_REAL,
    "sd": lambda m: math.sqrt(m.squares / (m.size - 1)) if m.size > 1 else NA_REAL,
}
_SPLINES = ("ns", "bs")
_REMEMBERED = ("scale", "poly", *_SPLINES)  # predictions reuse what these learned from the data


class Rewriter:
    def __init__(self, partitions: Partitions, env: Environment, grouped: bool = False) -> None:
        self.partitions, self.env, self.grouped = partitions, env, grouped
        self._facts: dict[Any, Any] = {}
        self._learned: dict[Call, list[tuple[str | None, Value]]] = {}

    def _varies(self, expr: Value) -> bool:
        return bool(columns_in(self.partitions, expr))

    def _fact(self, find: Callable[..., Any], expr: Value, *more: Any) -> Any:
        key = find, deparse(expr), more
        if key not in self._facts:
            self._facts[key] = find(self.partitions, expr, *more)
        return self._facts[key]

    @staticmethod
    def _refuse(expr: Value, reason: str) -> NoReturn:
        raise RError(f"cannot compute '{deparse(expr)}' on partitioned data: {reason}")

    def column(self, expr: Value) -> Value:
        """A variable of a model, or its subset, weights or offset."""
        rewritten = self._rewritten(expr)
        if rewritten is not None and not self._varies(rewritten):
            self._refuse(expr, "it must use a column of the data set")
        return rewritten

    def computed(self, expr: Value) -> Value:
        """A column or a condition of a query, which may be a single value."""
        rewritten = (
            expr if isinstance(expr, Symbol) and self._varies(expr) else self._rewritten(expr)
        )
        if not self._varies(rewritten) and rewritten is not None and length(rewritten) != 1:
            self._refuse(expr, "it is a vector from outside the data set")
        return rewritten

    def for_prediction(self, expr: Value) -> Value:
        """As R's `predvars` has a variable that `column` has seen."""
        if not isinstance(expr, Call) or expr not in self._learned:
            return expr
        return with_arguments(self._matched(expr), self._learned[expr])

    def _function(self, call: Call) -> Any:
        return find_function(self.env, call.head) if call.head else evaluate(call.fn, self.env)

    def _matched(self, call: Call) -> Any:
        function = self._function(call)
        if function is library_function("cut"):
            function = library_function("cut.default")
        return invoke("match.call", function, call)

    def _library_name(self, call: Call) -> tuple[str, Value]:
        """The name of a function that we know, and how a worker finds it."""
        name = deparse(call.fn.args[1]) if is_call_to(call.fn, "::") else call.head or ""  # type: ignore[union-attr]
        if package := _PACKAGES.get(name):
            full, head = f"{package}::{name}", make_call("::", Symbol(package), Symbol(name))
        else:
            full, head = name, Symbol(name)  # type: ignore[assignment]
        known = any(name in table for table in (_ELEMENTWISE, _OF_X, _SUMMARIES, _PACKAGES))
        if not known or self._function(call) is not current().library_function(full):
            self._refuse(call, f"{deparse(call.fn)}() may need a whole column")
        return name, head

    def _rewritten(self, expr: Value) -> Value:
        if isinstance(expr, Call) and expr.head == "~":  # a case of `case_when`
            case = Call(expr.fn, list(map(self._rewritten, expr.args)))
            self._check_elementwise(case, "~", case)
            return case
        if not self._varies(expr):
            return evaluate(expr, self.env)
        if isinstance(expr, Symbol):
            if not self.partitions.is_factor(expr.name):
                return expr
            levels = self._fact(distinct_values, make_call("levels", expr))
            return make_call("factor", expr, levels=levels)
        assert isinstance(expr, Call)
        if expr.head in ("function", "[", "[[", "$", "with", "quote"):
            self._library_name(expr)
        call = Call(expr.fn, list(map(self._rewritten, expr.args)), expr.names)
        if not self._varies(call):
            return evaluate(call, self.env)
        name, head = self._library_name(expr)
        if name in _SUMMARIES:
            return self._summary(expr, name, call)
        if name not in _OF_X:
            self._check_elementwise(expr, name, call)
        else:
            call = self._matched(call)
            if name in ("as.factor", "as.ordered", "ordered"):
                head = Symbol("ordered" if "ordered" in name else "factor")
            added = self._completion(expr, name, call)
            call = with_arguments(call, added)
            if name in _REMEMBERED:
                self._learned[expr] = added
        return Call(head, call.args, call.names)

    def _check_elementwise(self, expr: Call, name: str, call: Call) -> None:
        fixed = [arg for arg in call.args if not self._varies(arg) and not is_call_to(arg, "~")]
        if any(length(arg) != 1 for arg in fixed):
            self._refuse(expr, "it mixes columns with a vector from outside the data set")
        if "collapse" in call.names or (
            name == "ifelse" and not self._varies(self._matched(call).arg("test"))
        ):
            self._refuse(expr, "it needs a whole column")

    def _summary(self, expr: Call, name: str, call: Call) -> Value:
        if self.grouped:
            self._refuse(expr, "it needs whole groups; summarise() can compute it")
        given = [x for x, tag in zip(call.args, call.names, strict=True) if tag != "na.rm"]
        if len(given) != 1:
            self._refuse(expr, f"{name}() takes only a column and 'na.rm' here")
        moments = self._fact(moments_of, given[0])
        if moments.missing and not as_flag(call.arg("na.rm", False)):
            return double([NA_REAL])
        return _SUMMARIES[name](moments)

    def _completion(self, expr: Call, name: str, call: Call) -> list[tuple[str | None, Value]]:
        """The arguments that make a function of `x` work row by row."""
        x = call.arg("x")
        others = {at: arg for at, arg in enumerate(call.args) if call.names[at] != "x"}
        moments = functools.partial(self._fact, moments_of, x)
        if name == "poly" and (as_flag(call.arg("raw", False)) or call.arg("coefs") is not None):
            variables = [arg for at, arg in others.items() if not call.names[at]]
            self._check_elementwise(expr, name, Call(call.fn, variables))
            return []
        if any(map(self._varies, others.values())):
            self._refuse(expr, f"only one argument of {name}() may use columns")
        if name == "cut" and length(call.arg("breaks")) < 2:
            self._refuse(expr, "give the break points rather than their number")
        if name in _REMEMBERED and self.grouped:
            self._refuse(expr, "it needs whole groups")
        if name == "poly":
            unnamed = [arg for at, arg in others.items() if not call.names[at]]
            degree = as_int(call.arg("degree", unnamed[0] if unnamed else 1))
            if not 1 <= degree <= 100:
                raise RError("'degree' must be from 1 to 100")
            return [("coefs", self._fact(polynomial_basis, x, degree))]
        if name == "scale":
            return _centre_and_scale(call, moments)
        if name in _SPLINES and call.arg("df") is not None:
            self._refuse(expr, "'df' needs quantiles of a whole column; give 'knots'")
        if name in _SPLINES and "Boundary.knots" not in call.names:
            return [("Boundary.knots", double([moments().least, moments().greatest]))]
        if name.endswith(("factor", "ordered")):
            return self._levels(expr, name, call)
        return []

    def _levels(self, expr: Call, name: str, call: Call) -> list[tuple[str | None, Value]]:
        x = call.arg("x")
        if "exclude" in call.names or (name == "ordered" and None in call.names):
            self._refuse(expr, "give it only 'levels' and 'labels', by name")
        if "levels" in call.names:
            return []
        found = self._fact(distinct_values, x)
        if name.startswith("as.") and type_of(found) == "integer" and is_object(found):
            return [("levels", invoke("levels", found))]  # a factor keeps its unused levels
        levels = invoke("sort", found)
        return [("levels", invoke("as.character", levels) if is_object(levels) else levels)]


def _centre_and_scale(call: Call, moments: Callable[[], Moments]) -> list[tuple[str | None, Value]]:
    centre, spread = call.arg("center", True), call.arg("scale", True)
    if type_of(centre) == "logical" and as_flag(centre):
        centre = moments().mean
    if type_of(spread) == "logical" and as_flag(spread):
        found = moments()
        squares = found.squares + found.size * (found.mean - as_number(centre)) ** 2
        spread = math.sqrt(squares / max(found.size - 1, 1))
    return [("center", centre), ("scale", spread)]
