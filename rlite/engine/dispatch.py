"""S3: finding a method for an object's classes, and passing a call on to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rlite.engine.evaluator import (
    READY,
    GlobalEnvironment,
    Promise,
    as_promise,
    lookup_function,
    site_of,
)
from rlite.engine.frames import Frame, InternalCall, current
from rlite.values import (
    MISSING,
    Call,
    Character,
    Closure,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    character,
    dispatch_classes,
    identical,
    old_class,
    warn,
)
from rlite.values.objects import Tags


class Dispatch:
    """How a method was chosen, which is where `NextMethod` goes on from."""

    __slots__ = ("at", "classes", "function", "generic", "group", "method", "operands")

    def __init__(
        self,
        function: Function,
        method: str,
        generic: str,
        group: str,
        classes: Sequence[str],
        at: int,
    ) -> None:
        self.function = function
        self.method = method
        self.generic = generic
        self.group = group
        self.classes = classes
        self.at = at  # of the class that matched
        self.operands: Sequence[bool] = (True,)  # for operators: which ones have this method

    def variable(self, name: str) -> Value:
        if name == ".Method":
            return character([self.method if has else "" for has in self.operands])
        if name == ".Class":
            return character(self.classes[self.at + 1 :])
        return self.generic if name == ".Generic" else self.group


def find_method(name: str, env: Environment) -> Any:
    """A method that is visible from `env`, registered, or in a loaded package; else None."""
    return lookup_function(env, name) or current().methods[name]


def choose(
    generic: str, classes: Sequence[str], env: Environment, group: str = "", start: int = 0
) -> Dispatch | None:
    for at in range(start, len(classes)):
        name = f"{generic}.{classes[at]}"
        method = lookup_function(env, name) or current().methods[name]
        if method is None and group:
            name = f"{group}.{classes[at]}"
            method = find_method(name, env)
        if method is not None:
            return Dispatch(method, name, generic, group, classes, at)
    return None


def choose_default(generic: str, classes: Sequence[str], env: Environment) -> Dispatch | None:
    name = f"{generic}.default"
    method = find_method(name, env)
    return method and Dispatch(method, name, generic, "", classes, len(classes))


def choose_implicit(generic: str, subject: Value, env: Environment) -> Dispatch | None:
    """A method written in R for a built-in that is otherwise its own default."""
    classes = dispatch_classes(subject)
    chosen = choose(generic, classes, env) or choose_default(generic, classes, env)
    return chosen if chosen and isinstance(chosen.function, Closure) else None


def _claims(
    operands: Sequence[Value], own: Dispatch, other: Dispatch, env: Environment, *, reverse: bool
) -> bool:
    """Whether the first operand's `chooseOpsMethod` asks for its own method."""
    chosen = choose("chooseOpsMethod", old_class(operands[0]), env)
    args = (*operands, own.function, other.function, None, reverse)
    call = InternalCall(Symbol("chooseOpsMethod"), args)
    return chosen is not None and call_method(chosen, call, env, call.names, args) is True


def choose_for_operands(
    generic: str, group: str, operands: Sequence[Value], env: Environment
) -> Dispatch | None:
    found = [choose(generic, old_class(operand), env, group) for operand in operands]
    first, last = found[0], found[-1]
    if first and last and not identical(first.function, last.function):
        dates = (f"{generic}.Date", f"{generic}.POSIXt")
        if first.method == "Ops.difftime" and last.method in dates:
            found[0] = None
        elif (last.method == "Ops.difftime" and first.method in dates) or _claims(
            operands, first, last, env, reverse=False
        ):
            found[-1] = None
        elif _claims(operands[::-1], last, first, env, reverse=True):
            found[0] = None
        else:
            warn(f'Incompatible methods ("{first.method}", "{last.method}") for "{generic}"')
            return None
    chosen = found[0] or found[-1]
    if chosen:
        chosen.operands = [each is not None for each in found]
    return chosen


def call_method(
    chosen: Dispatch, call: Call, env: Environment, names: Tags, args: Sequence[Any]
) -> Value:
    function, name = chosen.function, chosen.method
    calls = (call.site or site_of(call)).renamed
    if name not in calls:
        calls[name] = type(call)(Symbol(name), call.args, call.names)
    call = calls[name]
    enter = function.code.entries.get(names) or function.code.entry(names, call)
    if len(args) == 1:  # unlike `*args`, a plain call stays inside Python's own loop
        return enter(function, call, env, chosen, args[0])
    return enter(function, call, env, chosen, *args)


def use_method(
    generic: str, subject: Value, call: Call, env: Environment, names: Tags, args: Sequence[Any]
) -> Value:
    classes = dispatch_classes(subject)
    chosen = choose(generic, classes, env) or choose_default(generic, classes, env)
    if chosen is None:
        shown = classes[0] if len(classes) == 1 else "c('" + "', '".join(classes) + "')"
        message = f"no applicable method for '{generic}' applied to an object of class \"{shown}\""
        raise RError(message, Call(Symbol("UseMethod"), (generic,)))
    return call_method(chosen, call, env, names, args)


def infer_dispatch(
    function: Function, name: str | None, subject: Value, generic: str | None
) -> Dispatch:
    """For a method that was called by its own name, such as `print.foo(x)`."""
    classes = dispatch_classes(subject)
    name = name or ""
    for at, each in enumerate(classes):
        if name.endswith(f".{each}"):
            return Dispatch(function, name, generic or name[: -len(each) - 1], "", classes, at)
    if not (generic or name):
        raise RError("generic function not specified")
    return Dispatch(function, name, generic or name.partition(".")[0], "", classes, -1)


def next_method(
    chosen: Dispatch,
    call: Call,
    env: Environment,
    names: Tags,
    args: Sequence[Any],
    extra: Sequence[tuple[str | None, Any]] = (),
) -> Value:
    """Call the method after `chosen` with the same arguments, which named `extra` ones replace."""
    passed, tags = [as_promise(arg, call, at) for at, arg in enumerate(args)], list(names)
    for name, arg in extra:
        if name and name in tags:
            passed[tags.index(name)] = arg
        else:
            passed.append(arg)
            tags.append(name)
    generic, classes = chosen.generic, chosen.classes
    following = choose(generic, classes, env, chosen.group, chosen.at + 1)
    if following is None and chosen.method != f"{generic}.default":
        following = choose_default(generic, classes, env)
    if following is None:
        # A built-in that is entered with a dispatch does its own work instead of dispatching.
        internal = current().library_function(generic)
        if internal is None or not internal.code.is_default:
            raise RError("no more methods for 'NextMethod'")
        following = Dispatch(internal, generic, generic, "", classes, len(classes))
    following.operands = chosen.operands
    return call_method(following, call, env, tuple(tags), passed)


def dispatch_subject(frame: Frame) -> Value:
    """The argument of the first formal, or else the first argument."""
    parameters, args = frame.function.code.parameters, frame.args
    first = parameters[0] if parameters else "..."
    subject = args[frame.match.positions.get(first, 0)] if args else MISSING
    if subject is MISSING:
        return None if first == "..." else frame.get(first)
    return subject.force() if type(subject) is Promise else subject


def _method_at_hand(
    generic: str, classes: Sequence[str], names: Tags, call: Call, env: Environment
) -> tuple[Dispatch, Call, Callable[..., Value]] | None:
    name = f"{generic}.{classes[0]}"
    method = env.vars.get(name)
    if type(method) is not Closure:
        return None
    call = type(call)(Symbol(name), call.args, call.names)
    return Dispatch(method, name, generic, "", classes, 0), call, method.code.entry(names, call)


def dispatch_frame(generic: str, frame: Frame, subject: Value = MISSING) -> Value:
    """`UseMethod`: hand the frame's arguments to a method."""
    args, env = frame.args, frame.caller
    if subject is MISSING:
        subject = args[0] if len(args) == 1 else None
        if type(subject) not in READY:
            subject = dispatch_subject(frame)
    attrs = getattr(subject, "attrs", None)
    classes = attrs and attrs.get("class")
    site = frame.call.site
    # The usual case, a method beside its generic for the first class, is remembered at the call.
    if type(classes) is Character and site and env is frame.function.env:
        key = generic, classes.index()[0], frame.match.names
        known = site.methods.get(key)
        if known is None or env.vars.get(known[0].method) is not known[0].function:
            known = site.methods[key] = _method_at_hand(*key, frame.call, env)
        if known is not None:
            chosen, call, enter = known
            if len(args) == 1:
                return enter(chosen.function, call, env, chosen, args[0])
            return enter(chosen.function, call, env, chosen, *args)
    # Methods may be defined beside a generic that is itself local.
    if type(frame.function.env) is not GlobalEnvironment:
        classes = [*dispatch_classes(subject), "default"]
        beside, visible = choose(generic, classes, frame), choose(generic, classes, env)
        if beside and (visible is None or beside.at < visible.at):
            beside.classes = classes[:-1]
            return call_method(beside, frame.call, env, frame.match.names, frame.args)
    return use_method(generic, subject, frame.call, env, frame.match.names, frame.args)
