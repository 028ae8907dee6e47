"""Choosing the method for the classes of a call's arguments, and running it."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Any

from rlite.engine import Context, LazyDots, Promise, builtin, current, evaluate, special
from rlite.engine.core.calls import call_function
from rlite.engine.core.dispatch import choose
from rlite.engine.core.matching import match_arguments
from rlite.engine.core.promises import force, is_missing_argument
from rlite.engine.core.state import CLOSURE, Dispatch, InternalCall
from rlite.library.methods.hierarchy import FAR, GLOBAL, class_key, hierarchy
from rlite.values import Call, Environment, RError, Symbol, Value, as_string, attr, old_class
from rlite.values.core.objects import Tags
from rlite.values.short.shapes import DECLINED

Signature = tuple[str, ...]  # without the "ANY"s at its end

GROUPS = {
    "Arith": ["+", "-", "*", "^", "%%", "%/%", "/"],
    "Compare": ["==", ">", "<", "!=", "<=", ">="],
    "Logic": ["&", "|"],
    "Ops": ["Arith", "Compare", "Logic"],
    "Math": [
        "abs",
        "sign",
        "sqrt",
        "ceiling",
        "floor",
        "trunc",
        "cummax",
        "cummin",
        "cumprod",
        "cumsum",
        "log",
        "log10",
        "log2",
        "log1p",
        "acos",
        "acosh",
        "asin",
        "asinh",
        "atan",
        "atanh",
        "exp",
        "expm1",
        "cos",
        "cosh",
        "cospi",
        "sin",
        "sinh",
        "sinpi",
        "tan",
        "tanh",
        "tanpi",
        "gamma",
        "lgamma",
        "digamma",
        "trigamma",
    ],
    "Math2": ["round", "signif"],
    "Summary": ["max", "min", "range", "prod", "sum", "any", "all"],
    "Complex": ["Arg", "Conj", "Im", "Mod", "Re"],
    "matrixOps": ["%*%"],
}
GROUP_OF = {member: group for group, members in GROUPS.items() for member in members}
# The arguments that S4 methods of built-ins have, where those are not the built-in's own.
FORMALS = {
    "Ops": "e1 e2", "Math": "x", "Math2": "x digits", "Summary": "x ... na.rm", "Complex": "z",
    "matrixOps": "x y", "log": "x ...", "trunc": "x ...", "c": "x ...", "rep": "x ...",
    "[": "x i j ... drop", "[[": "x i j ...", "[<-": "x i j ... value", "[[<-": "x i j ... value",
    "coerce": "from to strict", "coerce<-": "from to value",
}  # fmt: skip
OWN_GENERICS = ("show", "initialize", "coerce", "coerce<-", "cbind2", "rbind2")


@dataclass(eq=False)
class Generic:
    name: str
    formals: tuple[str, ...]
    signature: tuple[str, ...]  # the arguments that methods may be defined for
    package: str = GLOBAL
    default: Any = None
    group: str | None = None
    function: Any = None  # what users call, unless that is a built-in
    is_internal: bool = False  # whether a built-in dispatches for it
    methods: dict[Signature, Any] = field(default_factory=dict)
    homes: dict[Signature, Any] = field(default_factory=dict)  # where R code defined each method
    chosen: dict[tuple[Any, ...], Any] = field(default_factory=lambda: hierarchy().new_cache())
    places: dict[Tags, list[Any]] = field(default_factory=lambda: hierarchy().new_cache())

    def family(self) -> list[Generic]:
        """Itself and its groups."""
        group = self.group and find_generic(self.group)
        return [self, *group.family()] if group else [self]

    @property
    def width(self) -> int:
        """How many arguments any method looks at."""
        return max([1, *(len(each) for generic in self.family() for each in generic.methods)])

    def ranked(self, classes: tuple[Any, ...]) -> list[tuple[Signature, Any]]:
        """The methods that apply, nearest first."""
        lines = [_distances(each) for each in classes]
        found = []
        for depth, generic in enumerate(self.family()):
            for signature, method in generic.methods.items():
                padded = signature + ("ANY",) * (len(lines) - len(signature))
                steps = [
                    FAR if name == "ANY" else line.get(name, -1)
                    for name, line in zip(padded, lines, strict=False)
                ]
                if -1 not in steps and len(padded) == len(lines):
                    order = [
                        FAR if name == "ANY" else list(line).index(name)
                        for name, line in zip(padded, lines, strict=True)
                    ]
                    found.append(((sum(steps), depth, order), signature, method))
        return [each[1:] for each in sorted(found, key=lambda each: each[0])]

    def choice(self, classes: tuple[Any, ...]) -> Any:
        """The nearest method's `Dispatch`, or None."""
        if classes not in self.chosen:
            chosen = None
            for signature, method in reversed(self.ranked(classes)):
                step = Step(self, signature, method, chosen)
                chosen = _dispatch(self.name, step, classes[0])
            self.chosen[classes] = chosen
        return self.chosen[classes]

    def classes_in(self, args: list[Any], names: Tags, call: Call) -> tuple[Any, ...]:
        places = self.places.get(names)
        if places is None:
            match = match_arguments(self.formals, names, call, args)
            places = self.places[names] = [
                match.dots if formal == "..." else match.positions.get(formal)
                for formal in self.signature[: self.width]
            ]
        classes: list[Any] = []
        for at in places:
            if type(at) is tuple:
                classes.append(frozenset([class_key(force(args[each])) for each in at]))
            elif at is None or is_missing_argument(arg := args[at]):
                classes.append("missing")
            else:
                classes.append(class_key(arg.force() if type(arg) is Promise else arg))
        return tuple(classes)

    def call(self, args: list[Any], names: Tags, call: Call, env: Environment) -> Any:
        classes = self.classes_in(args, names, call)
        chosen = self.chosen.get(classes) or self.choice(classes)
        if chosen is not None:
            return call_function(chosen.function.method, args, names, call, env, chosen)
        if self.default is None:
            shown = ", ".join(
                f'{formal} = "{key_name(key)}"'
                for formal, key in zip(self.signature, classes, strict=False)
            )
            raise RError(
                f"unable to find an inherited method for function ‘{self.name}’ "
                f"for signature ‘{shown}’",
                None,
            )
        return call_function(self.default, args, names, call, env)


@dataclass
class Step:
    """One of the methods that apply to a call. The running method's `Dispatch` holds it."""

    generic: Generic
    signature: Signature
    method: Any
    following: Any


def key_name(key: Any) -> str:
    return key if isinstance(key, str) else key_name(next(iter(key), "missing"))


def _distances(key: Any) -> dict[str, int]:
    if not isinstance(key, frozenset):
        return hierarchy().ancestors(key)
    # The classes in `...`: a method must suit them all.
    first, *others = [hierarchy().ancestors(each) for each in sorted(key, key=str) or ["missing"]]
    return {name: far for name, far in first.items() if all(name in each for each in others)}


def _dispatch(name: str, step: Step | None, key: Any) -> Dispatch:
    made = Dispatch()
    made.function, made.method, made.generic, made.group = step, name, name, ""
    made.classes, made.at = list(_distances(key)), 0
    return made


class Generics:
    def __init__(self) -> None:
        self.table: dict[str, Generic] = {}


def internal_name(name: str) -> str:
    return "as.double" if name == "as.numeric" else name


def find_generic(name: str) -> Generic | None:
    """The generic of this name. Those of primitives and groups exist without being declared."""
    session, name = current(), internal_name(name)
    table = session.state(Generics).table
    if name in table:
        return table[name]
    function = session.library_function(name)
    code = function and function.code
    is_internal = name in GROUPS or name in GROUP_OF
    if not is_internal and getattr(code, "dispatches", False):
        is_internal = code.primitive or name in ("as.vector", "unlist", "nchar", "lengths")
    if not is_internal and name not in OWN_GENERICS:
        return None
    group = GROUP_OF.get(name)
    listed = (
        FORMALS.get(name) or FORMALS.get(group or "") or FORMALS.get(GROUP_OF.get(group or "", ""))
    )
    formals = tuple(listed.split()) if listed else code.parameters
    signature = tuple(each for each in formals if each != "...") or ("...",)
    default = function if is_internal else session.library_function(f".{name}Default")
    package = "base" if is_internal else "methods"
    table[name] = Generic(name, formals, signature, package, default, group, None, is_internal)
    return table[name]


def known_generic(name: str) -> Generic:
    generic = find_generic(name)
    if generic is None:
        raise RError(f"no generic function found for ‘{name}’")
    return generic


def _s3_method(generic: Generic, args: list[Any], env: Environment) -> Any:
    subject = force(args[0]) if args and not is_missing_argument(args[0]) else None
    classes = old_class(hierarchy().for_s3(subject))
    return choose(generic.name, classes, env, generic.default.code.group)


def _try_methods(generic: Generic, running: Any) -> Any:
    """What a built-in does first, once it has S4 methods."""
    args, names = running.args, running.match.names
    classes = generic.classes_in(args, names, running.written)
    chosen = generic.chosen.get(classes) or generic.choice(classes)
    if chosen is None:
        return DECLINED
    return call_function(chosen.function.method, args, names, running.written, running.env, chosen)


def watch(name: str) -> None:
    """Have a built-in, or each in a group, look for S4 methods."""
    session = current()
    for member in GROUPS.get(name, ()):
        watch(member)
    if name not in GROUPS and name not in session.formal_methods:
        session.formal_methods[name] = functools.partial(_try_methods, known_generic(name))


def call_generic(name: str, *args: Value, dots: LazyDots | None = None) -> Any:
    """Call one of the methods package's own generics."""
    extra = dots or LazyDots()
    names = (None,) * len(args) + tuple(extra.names)
    generic = known_generic(name)
    exprs = [*map(Symbol, generic.formals[: len(args)]), *extra.exprs]
    call = InternalCall(Symbol(name), exprs, names)
    return generic.call([*args, *extra.args], names, call, current().innermost_env)


@special("standardGeneric(f, fdef)")
def standard_generic(call: Call, frame: Environment) -> Value:
    """Call the method of the generic `f` that suits the running function's arguments."""
    session, name = current(), call.args[0] if call.args else None
    if type(name) is not str:
        given = evaluate(name, frame)
        name = as_string(attr(given, "generic") or given) or ""
    generic = session.state(Generics).table.get(name) or _revived(name, frame)
    running = session.activation_of(frame, False)
    if running is None or running.kind != CLOSURE:
        raise RError(
            f'call to standardGeneric("{name}") apparently not from the body of that generic function'
        )
    args = running.args
    if running.function.code.body is not call:  # its code may have changed an argument
        args = list(args)
        for formal, at in running.match.positions.items():
            if not is_missing_argument(args[at]):
                args[at] = frame.vars.get(formal)
    return generic.call(args, running.match.names, running.written, running.caller or running.env)


def _revived(name: str, frame: Environment) -> Generic:
    """A generic that was read from a file is known only by its function."""
    running = current().activation_of(frame, False)
    if running is None or attr(running.function, "generic") is None:
        return known_generic(name)
    formals = running.function.code.parameters
    made = Generic(name, formals, tuple(each for each in formals if each != "..."))
    made.function, made.default = running.function, attr(running.function, "default")
    return current().state(Generics).table.setdefault(name, made)


def _running_method(ctx: Context) -> Any:
    for scope in ctx.env.chain():
        running = ctx.session.activation_of(scope, False)
        if running is not None and running.dispatch and type(running.dispatch.function) is Step:
            return running
    raise RError(f"{ctx.function.code.name}() called from outside a method dispatch")


def _passed_on(running: Any, dots: LazyDots) -> tuple[list[Any], Tags, Call]:
    """The arguments given, or else the method's own, as they now are."""
    head = Symbol(running.dispatch.generic)
    if len(dots):
        return list(dots.args), dots.names, Call(head, dots.exprs, dots.names)
    args, shared = list(running.args), running.dispatch.function.generic
    for formal, at in running.match.positions.items():
        is_shared = formal in shared.formals or "..." not in shared.formals
        if is_shared and not is_missing_argument(args[at]):
            args[at] = Promise(Symbol(formal), running.frame)
    names = running.match.names
    return args, names, Call(head, [getattr(arg, "expr", arg) for arg in args], names)


@builtin("callNextMethod(...)", visible=None)
def call_next_method(ctx: Context, dots: LazyDots) -> Value:
    """Call the method that the running one overrides, with these arguments or else the same."""
    running = _running_method(ctx)
    step = running.dispatch.function
    generic, chosen = step.generic, step.following
    args, names, call = _passed_on(running, dots)
    if chosen is not None:
        return call_function(chosen.function.method, args, names, call, ctx.env, chosen)
    if generic.default is None:
        raise RError("no next method available")
    method = generic.default
    if generic.is_internal:
        chosen = _s3_method(generic, args, ctx.env)
        method = chosen.function if chosen else method
        chosen = chosen or _dispatch(generic.name, None, "ANY")
    return call_function(method, args, names, call, ctx.env, chosen)


@builtin("callGeneric(...)", visible=None)
def call_own_generic(ctx: Context, dots: LazyDots) -> Value:
    """Call the running method's generic again, with these arguments or else the same."""
    running = _running_method(ctx)
    generic = running.dispatch.function.generic
    function = generic.function or evaluate(Symbol(generic.name), ctx.session.library_env)
    return call_function(function, *_passed_on(running, dots), ctx.env)
