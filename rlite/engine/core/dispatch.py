"""S3: finding a method for an object's classes, and passing a call on to it."""

from __future__ import annotations

from typing import Any, cast, final

from rlite.compiled import ccall, cclass, cfunc, typed
from rlite.engine.core.calls import applied, call_function
from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.matching import Match
from rlite.engine.core.promises import as_promise, evaluate, forced, is_missing_argument, promise_of
from rlite.engine.core.signals import r_error
from rlite.engine.core.state import (
    CLOSURE,
    Activation,
    Dispatch,
    InternalCall,
    State,
    running_state,
)
from rlite.engine.core.variables import Variable, new_variable
from rlite.values import RError, identical, warn
from rlite.values.core.attributes import dispatch_classes, old_class
from rlite.values.core.environments import Closure, Environment
from rlite.values.core.objects import MISSING, Call, Symbol
from rlite.values.core.vectors import attributes_of, has_class, label_list


@final
@cclass
class Method:
    """The look-ups for one generic and one class. They are dropped when that one name changes."""

    text: str
    from_caller: Variable
    from_generic: Variable
    hidden: Any = None  # a registered method, or one of a loaded package
    hidden_version: int

    def __init__(self, state: State, text: str) -> None:
        self.text, self.hidden_version = text, -1
        self.from_caller, self.from_generic = new_variable(state, text), new_variable(state, text)

    @cfunc
    def find(self, env: Environment, generic_env: Environment | None) -> Any:
        """Built-in methods are all visible, so they yield to those that R code has defined."""
        function = self.from_caller.function(env)
        if type(function) is Closure:
            return function
        if generic_env is not None:
            beside = self.from_generic.function(generic_env)
            if type(beside) is Closure:
                return beside
            function = beside if function is None else function
        if self.hidden_version != self.from_caller.name.version:
            self.hidden = cast(Any, self.from_caller.state).hidden_method(self.text)
            self.hidden_version = self.from_caller.name.version
        return self.hidden if function is None or type(self.hidden) is Closure else function


@cfunc
def _method(state: State, generic: str, kind: Any) -> Method:
    table = state.methods.get(generic)
    if table is None:
        table = state.methods[generic] = {}
    method = typed(dict[Any, Any], table).get(kind)
    if method is None:
        method = table[kind] = Method(state, f"{generic}.{kind}")
    return typed(Method, method)


@cfunc
def new_dispatch(function: Any, method: str, generic: str, classes: list[Any], at: int) -> Dispatch:
    chosen: Dispatch = Dispatch.__new__(Dispatch)
    chosen.function, chosen.method, chosen.generic = function, method, generic
    chosen.group, chosen.classes, chosen.at = "", classes, at
    return chosen


@cfunc
def classes_of(x: Any) -> list[Any]:
    """Those that dispatch tries, in a list that must not be changed."""
    attrs = attributes_of(x)
    classes = None if attrs is None else attrs.get("class")
    return dispatch_classes(x) if classes is None else label_list(classes)


@cfunc
def first_method(
    state: State,
    generic: str,
    group: str,
    classes: list[Any],
    start: int,
    env: Environment,
    generic_env: Environment | None,
) -> Dispatch | None:
    for at in range(start, len(classes)):
        method = _method(state, generic, classes[at])
        function = method.find(env, generic_env)
        if function is None and group:
            method = _method(state, group, classes[at])
            function = method.find(env, generic_env)
        if function is not None:
            chosen = new_dispatch(function, method.text, generic, classes, at)
            chosen.group, chosen.generic_env = group, generic_env
            return chosen
    return None


@cfunc
def default_method(
    state: State,
    generic: str,
    classes: list[Any],
    env: Environment,
    generic_env: Environment | None,
) -> Dispatch | None:
    method = _method(state, generic, "default")
    function = method.find(env, generic_env)
    if function is None:
        return None
    return new_dispatch(function, method.text, generic, classes, len(classes) + 1)


def choose(generic: str, classes: Any, env: Environment, group: str = "") -> Dispatch | None:
    return first_method(running_state(), generic, group, list(classes), 0, env, None)


def find_method(name: str, env: Environment) -> Any:
    """A method that is visible from `env`, registered, or in a loaded package; else None."""
    return Method(running_state(), name).find(env, None)


@cfunc
def method_for(
    state: State, generic: str, subject: Any, env: Environment, generic_env: Environment | None
) -> Dispatch | None:
    """What `UseMethod` would choose."""
    classes = classes_of(subject)
    chosen = first_method(state, generic, "", classes, 0, env, generic_env)
    return default_method(state, generic, classes, env, generic_env) if chosen is None else chosen


@cfunc
def _claims(
    x: Any, y: Any, own: Dispatch, other: Dispatch, env: Environment, reverse: bool
) -> bool:
    """Whether the first operand's `chooseOpsMethod` asks for its own method."""
    chosen = choose("chooseOpsMethod", old_class(x), env)
    args = (x, y, own.function, other.function, None, reverse)
    call = InternalCall(Symbol("chooseOpsMethod"), args)
    return (
        chosen is not None
        and call_function(chosen.function, args, call.names, call, env, chosen) is True
    )


@cfunc
def operator_method(
    state: State, generic: str, group: str, x: Any, y: Any, env: Environment
) -> Dispatch | None:
    first = (
        first_method(state, generic, group, classes_of(x), 0, env, None) if has_class(x) else None
    )
    last = (
        first_method(state, generic, group, classes_of(y), 0, env, None) if has_class(y) else None
    )
    if (
        first is not None
        and last is not None
        and first.function is not last.function
        and not identical(first.function, last.function)
    ):
        dates = (f"{generic}.Date", f"{generic}.POSIXt")
        if first.method == "Ops.difftime" and last.method in dates:
            first = None
        elif (last.method == "Ops.difftime" and first.method in dates) or _claims(
            x, y, first, last, env, False
        ):
            last = None
        elif _claims(y, x, last, first, env, True):
            first = None
        else:
            warn(f'Incompatible methods ("{first.method}", "{last.method}") for "{generic}"')
            return None
    chosen = last if first is None else first
    if chosen is not None:
        chosen.operands = (first is not None, last is not None)
    return chosen


@cfunc
def dispatched(
    state: State, generic: str, subject: Any, running: Activation, generic_env: Environment | None
) -> Any:
    """`UseMethod`: hand a running call's arguments to a method."""
    env: Environment = running.env if running.caller is None else running.caller
    names = typed(Match, running.match).names
    if state.formal_methods and "UseMethod" in state.formal_methods and has_class(subject):
        subject = state.formal_methods["UseMethod"](subject)  # one with its S4 superclasses
    chosen = method_for(state, generic, subject, env, generic_env)
    if chosen is None:
        classes = classes_of(subject)
        shown = classes[0] if len(classes) == 1 else "c('" + "', '".join(classes) + "')"
        message = f"no applicable method for '{generic}' applied to an object of class \"{shown}\""
        raise r_error(message, Call(Symbol("UseMethod"), (generic,)))
    return applied(state, chosen.function, running.args, names, running.written, env, chosen)


@ccall
def subject_of(running: Activation) -> Any:
    """The argument of the first formal, or else the first argument."""
    at = typed(Match, running.match).subject
    if at >= 0 and running.args[at] is not MISSING:
        return forced(running.args[at])
    parameters = running.function.code.parameters
    if running.kind != CLOSURE or not parameters or parameters[0] == "...":
        return None
    return evaluate(Symbol(parameters[0]), running.frame)


@ccall
def use_method(generic: Any, env: Environment, subject: Any) -> Any:
    """`UseMethod` in the function whose frame is `env`. `subject` may be MISSING."""
    state = running_state()
    running = state.activation_of(env, False)
    if running is None or running.kind != CLOSURE:
        raise RError("UseMethod called from outside a function")
    # Methods may be defined beside a generic that is itself local, or in a package.
    beside = (
        None
        if env.parent is state.global_env and len(env.slots) <= env.layout.formal_count
        else env
    )
    return dispatched(
        state, generic, subject_of(running) if subject is MISSING else subject, running, beside
    )


def _inferred(running: Activation, name: Any, generic: Any) -> Dispatch:
    """For a method that was called by its own name, such as `print.foo(x)`."""
    classes, name = classes_of(subject_of(running)), name or ""
    for at, each in enumerate(classes):
        if name.endswith(f".{each}"):
            return new_dispatch(
                running.function, name, generic or name[: -len(each) - 1], classes, at
            )
    if not (generic or name):
        raise RError("generic function not specified")
    return new_dispatch(running.function, name, generic or name.partition(".")[0], classes, -1)


@ccall
def next_method(running: Activation, args: list[Any], extra: Any, generic: Any) -> Any:
    """Call the method after the running one with `args`, which named `extra` ones replace."""
    state, names = running_state(), typed(Match, running.match).names
    env: Environment = running.env
    if running.dispatch is not None:
        chosen = running.dispatch
    else:
        name = running.written.head if running.kind == CLOSURE else running.function.code.name
        chosen = _inferred(running, name, generic)
    if extra:
        args = [as_promise(args[at], running.written, at) for at in range(len(args))]
        for tag, arg in extra:
            if tag and tag in names:
                args[names.index(tag)] = arg
            else:
                args.append(arg)
                names += (tag,)
    generic, classes = chosen.generic, chosen.classes
    following = first_method(
        state, generic, chosen.group, classes, chosen.at + 1, env, chosen.generic_env
    )
    if following is None and chosen.at <= len(classes) and chosen.method != f"{generic}.default":
        following = default_method(state, generic, classes, env, chosen.generic_env)
    if following is None:
        # A built-in that is entered with a dispatch does its own work instead of dispatching.
        internal = state.library_function(generic)
        if internal is None or not internal.code.is_default:
            raise RError("no more methods for 'NextMethod'")
        following = new_dispatch(internal, generic, generic, classes, len(classes) + 1)
    following.operands = chosen.operands
    return applied(state, following.function, args, names, running.written, env, following)


@ccall
def pass_on(env: Environment, extra: Any, generic: Any) -> Any:
    """`NextMethod`. Each formal that was supplied goes on by its name, and so as it now is."""
    state = running_state()
    scope: Environment | None = env
    running: Activation | None = None
    while scope is not None and (running is None or running.kind != CLOSURE):
        running, scope = state.activation_of(scope, False), scope.parent
    if running is None or running.kind != CLOSURE:
        raise RError("NextMethod called from outside a method dispatch")
    args, targets = running.args.copy(), typed(Match, running.match).targets
    code: ClosureCode = running.function.code
    for at in range(len(args)):
        if typed(int, targets[at]) >= 0 and not is_missing_argument(args[at]):
            args[at] = promise_of(
                code.formal_node(typed(int, targets[at])), typed(Environment, running.own_frame)
            )
    if extra:
        extra = [(tag, arg) for tag, arg in extra if arg not in running.args]
    return next_method(running, args, extra, generic)
