"""Functions that make functions. They give R closures, which can be saved or sent to workers."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    alias,
    builtin,
    closure,
    invoke,
)
from rlite.engine.core.closures import make_closure
from rlite.library.purrr.plucking import mapper
from rlite.library.rlang.capturing import capture_dots, dynamic_dots
from rlite.library.rlang.conditions import abort, described, inform
from rlite.library.rlang.masks import Mask
from rlite.values import (
    DOTS,
    EMPTY_ENV,
    MISSING,
    Call,
    Environment,
    List,
    Pairlist,
    Symbol,
    Value,
    as_number,
    character,
    inherits,
    record,
    with_class,
)

_SAFELY = """function(...) tryCatch(list(result = .f(...), error = NULL), error = function(e) {
  if (!quiet) message("Error: ", conditionMessage(e))
  list(result = otherwise, error = e)
})"""
_QUIETLY = """function(...) {
  warnings <- messages <- character()
  output <- capture.output(result <- withCallingHandlers(.f(...),
    warning = function(w) { warnings <<- c(warnings, conditionMessage(w)); invokeRestart("muffleWarning") },
    message = function(m) { messages <<- c(messages, conditionMessage(m)); invokeRestart("muffleMessage") }
  ))
  list(result = result, output = paste(output, collapse = "\\n"), warnings = warnings, messages = messages)
}"""
_INSISTENTLY = """function(...) {
  purrr::rate_reset(rate)
  repeat {
    purrr::rate_sleep(rate, quiet = quiet)
    outcome <- attempt(...)
    if (is.null(outcome$error)) return(outcome$result)
  }
}"""


@builtin("safely(.f, otherwise = NULL, quiet = TRUE)")
def safely(ctx: Context, f: Value, otherwise: Value, quiet: bool) -> Value:
    """A function that never fails: it gives a list of `result` and `error`, one of them NULL."""
    return closure(_SAFELY, _f=mapper(f, ctx.env), otherwise=otherwise, quiet=quiet)


@builtin("possibly(.f, otherwise = NULL, quiet = TRUE)")
def possibly(ctx: Context, f: Value, otherwise: Value, quiet: bool) -> Value:
    """A function that gives `otherwise` where `.f` fails."""
    return closure("function(...) attempt(...)[[1L]]", attempt=safely(ctx, f, otherwise, quiet))


@builtin("quietly(.f)")
def quietly(ctx: Context, f: Value) -> Value:
    """A function that gives a list of the `result`, `output`, `warnings` and `messages` of `.f`."""
    return closure(_QUIETLY, _f=mapper(f, ctx.env))


@builtin("negate(.p)")
def negate(ctx: Context, p: Value) -> Value:
    """A function that gives the opposite of `.p`."""
    return closure("function(...) !.p(...)", _p=mapper(p, ctx.env))


@builtin('compose(..., .dir = c("backward", "forward"))')
def compose(ctx: Context, dots: LazyDots, direction: Choice) -> Value:
    """A function that calls these in turn: the last first, unless `.dir` is "forward"."""
    functions = [mapper(each, ctx.env) for each in dynamic_dots(dots).values]
    first, *rest = functions[:: -1 if direction == "backward" else 1] or [
        mapper("identity", ctx.env)
    ]
    source = "function(...) { value <- first(...); for (f in rest) value <- f(value); value }"
    return closure(source, first=first, rest=List(rest))


@builtin("partial(.f, ...)")
def partial(ctx: Context, f: Value, dots: LazyDots) -> Value:
    """A function with some arguments filled in. `... = ` marks where the others go.

    They are evaluated at each call, unless `!!` injects their values.
    """
    pairs: list[tuple[str | None, Any]] = []
    for name, quosure in capture_dots(dots):
        is_code = isinstance(quosure.expr, Symbol | Call) and quosure.env is not ctx.env
        pairs.append(
            (None, DOTS) if name == "..." else (name, quosure.formula if is_code else quosure.expr)
        )
    if all(arg is not DOTS for _, arg in pairs):
        pairs.append((None, DOTS))
    body = Call(Symbol(".f"), [arg for _, arg in pairs], [name for name, _ in pairs])
    scope = Mask({".f": mapper(f, ctx.env)}).enclosing(ctx.env)
    function = make_closure(Pairlist([MISSING], {"names": character(["..."])}), body, scope)
    return with_class(function, "purrr_function_partial", "function")


def _rate(kind: str, **fields: Any) -> Value:
    return record(
        {**fields, "state": Environment(EMPTY_ENV, {"i": 0})}, (f"purrr_rate_{kind}", "purrr_rate")
    )


@builtin("rate_delay(pause = 1, max_times = Inf)")
def rate_delay(pause: float = 1.0, most: float = float("inf")) -> Value:
    """A rate that waits `pause` seconds between attempts."""
    return _rate("delay", pause=pause, max_times=most)


@builtin(
    "rate_backoff(pause_base = 1, pause_cap = 60, pause_min = 1, max_times = 3, jitter = TRUE)"
)
def rate_backoff(base: float, cap: float, least: float, most: float, jitter: bool) -> Value:
    """A rate that waits twice as long after each attempt, at random if `jitter`."""
    return _rate(
        "backoff", pause_base=base, pause_cap=cap, pause_min=least, max_times=most, jitter=jitter
    )


@builtin("is_rate(x)")
def is_rate(x: Value) -> Value:
    """Whether it comes from `rate_delay` or `rate_backoff`."""
    return inherits(x, "purrr_rate")


def _checked(rate: Value) -> Any:
    return rate if is_rate(rate) else abort(f"`rate` must be a rate object, not {described(rate)}.")


@builtin("rate_reset(rate)")
def rate_reset(rate: Value) -> Invisible:
    """Start counting a rate's attempts afresh."""
    _checked(rate).get("state").set("i", 0)
    return Invisible(rate)


@builtin("rate_sleep(rate, quiet = TRUE)")
def rate_sleep(given: Value, quiet: bool) -> Invisible:
    """Wait as long as the rate says. After too many attempts it is an error."""
    rate = _checked(given)
    done = int(as_number(rate.get("state").get("i")))
    rate.get("state").set("i", done + 1)
    if done >= as_number(rate.get("max_times")):
        abort(f"Request failed after {done} attempts.", classes=("purrr_error_rate_excess",))
    if done:
        if (pause := rate.get("pause")) is None:
            pause = min(rate.get("pause_cap"), rate.get("pause_base") * 2**done)
            pause = max(
                rate.get("pause_min"),
                as_number(invoke("runif", 1, 0, pause)) if rate.get("jitter") else pause,
            )
        if not quiet:
            inform(f"Retrying in {pause:.2g} second{'s' * (pause != 1)}.")
        invoke("Sys.sleep", pause)
    return Invisible(None)


@builtin("insistently(f, rate = rate_backoff(), quiet = TRUE)")
def insistently(ctx: Context, f: Value, rate: Value = None, quiet: bool = True) -> Value:
    """A function that tries `f` again after an error, at this rate."""
    rate = _checked(rate or rate_backoff(1.0, 60.0, 1.0, 3.0, True))
    return closure(_INSISTENTLY, attempt=safely(ctx, f, None, quiet), rate=rate, quiet=quiet)


@builtin("slowly(f, rate = rate_delay(), quiet = TRUE)")
def slowly(ctx: Context, f: Value, rate: Value = None, quiet: bool = True) -> Value:
    """A function that waits between its calls, at this rate."""
    source = "function(...) { purrr::rate_sleep(rate, quiet = quiet); f(...) }"
    return closure(source, f=mapper(f, ctx.env), rate=_checked(rate or rate_delay()), quiet=quiet)


def _lifted(ctx: Context, f: Value, dots: LazyDots, source: str, unnamed: bool = False) -> Value:
    return closure(source, f=mapper(f, ctx.env), fixed=dots.evaluated().as_list(), unnamed=unnamed)


@builtin("lift_dl(..f, ..., .unnamed = FALSE)")
def lift_dl(ctx: Context, f: Value, dots: LazyDots, unnamed: bool) -> Value:
    """A function that takes the arguments of `..f` as one list or vector."""
    source = (
        "function(.x = list(), ...) do.call(f, "
        "c(as.list(if (unnamed) unname(.x) else .x), fixed, list(...)))"
    )
    return _lifted(ctx, f, dots, source, unnamed)


alias("lift", "lift_dl")
alias("lift_dv", "lift_dl")


@builtin("lift_vl(..f, ..., .type)")
def lift_vl(ctx: Context, f: Value, dots: LazyDots, _type: Ignored) -> Value:
    """A function that takes a list where `..f` takes a vector."""
    return _lifted(
        ctx, f, dots, "function(.x = list(), ...) do.call(f, c(list(unlist(.x)), fixed, list(...)))"
    )


@builtin("lift_vd(..f, ..., .type)")
def lift_vd(ctx: Context, f: Value, dots: LazyDots, _type: Ignored) -> Value:
    """A function that takes separate arguments where `..f` takes a vector."""
    return _lifted(ctx, f, dots, "function(...) do.call(f, c(list(c(...)), fixed))")


@builtin("lift_ld(..f, ...)")
def lift_ld(ctx: Context, f: Value, dots: LazyDots) -> Value:
    """A function that takes separate arguments where `..f` takes a list."""
    return _lifted(ctx, f, dots, "function(...) do.call(f, c(list(list(...)), fixed))")


@builtin("lift_lv(..f, ...)")
def lift_lv(ctx: Context, f: Value, dots: LazyDots) -> Value:
    """A function that takes a vector where `..f` takes a list."""
    return _lifted(
        ctx, f, dots, "function(.x, ...) do.call(f, c(list(as.list(.x)), fixed, list(...)))"
    )
