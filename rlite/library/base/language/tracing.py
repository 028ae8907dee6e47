"""Running code of one's own whenever a function is called."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from rlite.engine import (
    Context,
    Invisible,
    Promise,
    Unsupported,
    apply_function,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.syntax import deparse_lines
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    Call,
    Closure,
    Environment,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_integers,
    as_string,
    is_call_to,
    is_character,
    length,
    make_call,
    unsupported,
)


@dataclass
class _Tracing:
    is_on: bool = True
    replaced: list[tuple[Value, Value]] = field(
        default_factory=list
    )  # each stand-in, and its original


def _binding(context: Context, what: Promise, where: Value) -> tuple[str, Environment, Value]:
    """A function's name, the environment that holds it, and the function without any tracing."""
    code: Any = what.expr
    if is_call_to(code, "::", ":::"):
        code, where = code.args[1], invoke("asNamespace", as_string(code.args[0]))
    elif is_character(what.force()):
        code = what.force()
    if not (isinstance(code, Symbol) or (is_character(code) and length(code))):
        raise RError("'what' must be the name of a function")
    name = as_string(code)
    start = (
        context.env
        if where is None
        else invoke("environment" if isinstance(where, Function) else "as.environment", where)
    )
    home = start.where(name)
    if home is None or not isinstance(function := home.get(name), Function):
        raise RError(f'could not find function "{name}"')
    pairs = current().state(_Tracing).replaced
    return name, home, next((old for new, old in pairs if new is function), function)


def _rebind(name: str, home: Environment, function: Value) -> None:
    is_locked = as_flag(invoke("bindingIsLocked", name, home))
    invoke("unlockBinding", name, home)
    invoke("assign", name, function, envir=home)
    if is_locked:
        invoke("lockBinding", name, home)


def _tracing_call(tracer: Value, label: str | None) -> Call:
    function = Symbol(as_string(tracer)) if is_character(tracer) else tracer
    code = Call(function, ()) if isinstance(tracer, Function) or is_character(tracer) else tracer
    return make_call(".doTrace", code, *([] if label is None else [label]))


def _traced_body(body: Any, tracer: Value, leaving: Value, steps: list[int], shown: bool) -> Value:
    def before(code: Value, label: str) -> Call:
        return make_call("{", _tracing_call(tracer, label if shown else None), code)

    if steps and (tracer is None or not is_call_to(body, "{")):
        raise RError("cannot use 'at' argument without a tracer, and a body in braces")
    if steps:
        parts = [before(x, f"step {at}") if at in steps else x for at, x in enumerate(body.args, 2)]
        body = make_call("{", *parts)
    elif tracer is not None:
        body = before(body, "on entry")
    if leaving is None:
        return body
    return make_call(
        "{", make_call("on.exit", _tracing_call(leaving, "on exit" if shown else None)), body
    )


def _with_body(function: Value, body: Value) -> Value:
    return invoke(
        "as.function",
        invoke("c", invoke("formals", function), List([body])),
        invoke("environment", function) or current().base_env,
    )


def _announce(verb: str, name: str, home: Environment) -> None:
    package = as_string(invoke("environmentName", home)).removeprefix("package:")
    if package not in ("", "R_GlobalEnv"):
        current().message(f'{verb} function "{name}" in package "{package}"')


@builtin(
    """trace(what, tracer, exit, at, print, signature, where = topenv(parent.frame()), edit = FALSE)""",
)
def trace(
    context: Context,
    what: Promise,
    tracer: Value = None,
    leaving: Value = None,
    steps: Value = None,
    shown: bool = True,
    _signature: Unsupported = None,
    where: Value = None,
    _edit: Unsupported = None,
) -> Value | Invisible:
    """Show each call of a function, or run `tracer` as it starts and `exit` as it ends.

    Each is quoted code or a function. `at` puts the tracer before those elements of the body.
    Calls that one built-in function makes to another are not traced.

    > f <- function(x) x + 1
    > trace(f)
    > f(2)
    trace: f(2)
    [1] 3
    """
    if isinstance(steps, List):
        unsupported("tracing inside a statement, with a list for 'at'")
    name, home, original = _binding(context, what, where)
    is_bare = tracer is None and leaving is None
    is_written_in_r = isinstance(original, Closure) and hasattr(original.code, "on_entry")
    body = invoke("body", original) if is_written_in_r else make_call(".traced", original)
    if is_bare:
        body = make_call("{", make_call(".doTrace"), body)
    else:
        body = _traced_body(body, tracer, leaving, as_integers(steps).tolist(), shown)
    shape = (
        original if is_written_in_r else invoke("args", original) or closure("function(...) NULL")
    )
    traced = _with_body(shape, body)
    _rebind(name, home, traced)
    current().state(_Tracing).replaced.append((traced, original))
    if is_bare:
        return Invisible()
    _announce("Tracing", name, home)
    return name


@builtin(".traced(original)")
def call_original(context: Context, original: Function) -> Value | Invisible:
    """Call a built-in function with the arguments that its traced stand-in was given."""
    running: Any = context.session.activation_of(context.env)
    value = apply_function(
        original, running.args, running.written.names, env=running.env, call=running.call
    )
    return value if context.session.visible else Invisible(value)


@builtin(".doTrace(expr, msg)", visible=False)
def run_tracer(context: Context, code: Promise | None = None, label: str | None = None) -> None:
    """Run a tracer, with tracing off meanwhile."""
    state, running = current().state(_Tracing), context.session.activation_of(context.env)
    if not state.is_on or running is None:
        return
    state.is_on = False
    try:
        if code is None:
            write(f"trace: {call_text(running.call)}\n")
            return
        if label is not None:
            first, *rest = deparse_lines(running.call)
            write(f"Tracing {first}{' ....' * bool(rest)} {label} \n")
        code.force()
    finally:
        state.is_on = True


@builtin("untrace(what, signature = NULL, where = topenv(parent.frame()))", visible=False)
def untrace(context: Context, what: Promise, _signature: Unsupported, where: Value = None) -> None:
    """Put back a function that `trace` has changed."""
    name, home, original = _binding(context, what, where)
    if home.get(name) is not original:
        _rebind(name, home, original)
        _announce("Untracing", name, home)


@builtin("tracingState(on = NULL)")
def tracing_state(on: bool | None) -> bool:
    """Whether tracers run. Giving `on` changes that, and returns the old state."""
    state = current().state(_Tracing)
    was_on, state.is_on = state.is_on, state.is_on if on is None else on
    return was_on
