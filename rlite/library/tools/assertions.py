"""Checking that code signals a condition."""

from __future__ import annotations

from rlite.engine import Context, Dots, Invisible, Promise, builtin, closure, current, invoke
from rlite.values import RError, Value, as_string, as_strings, class_of, inherits


def _signalled(context: Context, expr: Promise, wanted: list[str], verbose: bool) -> Invisible:
    collect = closure(
        """function(expr) {
            seen <- list()
            keep <- function(condition) seen[[length(seen) + 1L]] <<- condition
            muffle <- function(w) invokeRestart("muffleWarning")
            tryCatch(withCallingHandlers(expr, condition = keep, warning = muffle), error = identity)
            seen
        }"""
    )
    seen, code = invoke(collect, expr), context.label("expr")
    found = [condition for condition in seen.data if inherits(condition, *wanted)]
    if context.generic == "assertWarning" and len(seen) and inherits(seen.data[-1], "error"):
        raise RError(f"Got {class_of(seen.data[-1])[0]} in evaluating {code}; wanted warning")
    if not found:
        raise RError(f"Failed to get {' or '.join(wanted)} in evaluating {code}")
    for condition in found if verbose else ():
        current().message(
            f"Asserted {wanted[0]}: {as_string(invoke('conditionMessage', condition))}"
        )
    return Invisible(seen)


@builtin('assertError(expr, classes = "error", verbose = FALSE)', needs="is.character(classes)")
@builtin('assertWarning(expr, classes = "warning", verbose = FALSE)', needs="is.character(classes)")
def assert_signal(context: Context, expr: Promise, classes: Value, verbose: bool) -> Invisible:
    """Stop unless `expr` gives an error, or a warning and no error. Returns the conditions."""
    return _signalled(context, expr, as_strings(classes), verbose)


@builtin("assertCondition(expr, ..., verbose = FALSE)", needs="vapply(list(...), is.character, NA)")
def assert_condition(context: Context, expr: Promise, classes: Dots, verbose: bool) -> Invisible:
    """Stop unless `expr` signals a condition of one of these classes. Returns the conditions."""
    wanted = [name for each in classes for name in as_strings(each)]
    return _signalled(context, expr, wanted or ["condition"], verbose)
