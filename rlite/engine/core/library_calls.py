"""Calling the functions that are written in Python: dispatch, then arguments in the forms they ask for."""

from __future__ import annotations

from typing import Any, Final, cast, final

from rlite.compiled import cclass, cfunc, inline, typed
from rlite.engine.core.calls import CallSite, Code, applied, check_depth
from rlite.engine.core.closures import call_again
from rlite.engine.core.context import Context
from rlite.engine.core.dispatch import (
    classes_of,
    dispatched,
    first_method,
    method_for,
    operator_method,
)
from rlite.engine.core.dots import Dots, LazyDots, Subscripts
from rlite.engine.core.matching import Match
from rlite.engine.core.promises import (
    DotsBinding,
    Promise,
    as_promise,
    forced,
    is_missing_argument,
    kept_promise,
    promise_of,
)
from rlite.engine.core.shortcuts import Route, route_for
from rlite.engine.core.signals import fail, is_unexplained, missing_argument
from rlite.engine.core.state import (
    AS_VALUE,
    INTERNAL,
    LIBRARY,
    PRIMITIVE,
    Activation,
    Dispatch,
    InternalCall,
    Node,
    State,
    pop,
    push,
    running_state,
)
from rlite.engine.core.variables import operand_or_missing
from rlite.engine.stack import on_new_stack
from rlite.values.core.attributes import is_character
from rlite.values.core.constructors import to_value, unbox
from rlite.values.core.environments import Closure, Environment
from rlite.values.core.memory import recycle, running_low, spare_list
from rlite.values.core.objects import MISSING, Call, Function, Symbol, Tags, is_constant
from rlite.values.core.vectors import attributes_of, has_class
from rlite.values.errors import RError
from rlite.values.short.shapes import DECLINED

NO_VALUE: Any = object()
_PENDING: Any = object()  # an argument of the call site that has not been evaluated yet

_NO_DEFAULT: Any = "argument is missing, with no default"

# How a parameter takes its argument.
TAKES_VALUE: Final = 0
TAKES_PROMISE: Final = 1
TAKES_NOTHING: Final = 2
TAKES_DOTS: Final = 3
TAKES_SUBSCRIPTS: Final = 4
TAKES_LAZY_DOTS: Final = 5


@final
@cclass
class Invisible:
    """A built-in's result that is not printed at top level."""

    value: Any

    def __init__(self, value: Any = None) -> None:
        self.value = value


@final
@cclass
class Parameter:
    name: str
    kind: str  # the Python annotation, without `| None`
    takes: int
    default: Any  # R's, unevaluated
    fallback: Any  # what Python is given when the argument is left out, else NO_VALUE
    convert: Any  # called with the value and the name; None if any value will do
    exact: Any  # the type that needs no conversion
    optional: bool  # NULL is passed as None instead of being converted
    may_be_missing: bool  # whether a caller may pass on an argument that it was not given


@final
@cclass
class Entry:
    """A built-in, for calls whose arguments have one set of names."""

    match: Match
    parameters: list[Any]
    places: list[int]  # of each parameter's argument, or -1
    route: Route | None
    wants_context: bool

    def __init__(self, match: Match, parameters: Any, shortcut: Any, wants_context: bool) -> None:
        self.match, self.parameters, self.wants_context = match, parameters, wants_context
        self.places = [match.positions.get(each.name, -1) for each in parameters]
        self.route = route_for(shortcut, match)


@cfunc
def _held_missing(node: Node, env: Environment) -> Any:
    """The argument for code that gave MISSING: it is missing, or its value is the empty name."""
    arg = promise_of(node, env)
    return arg if is_missing_argument(arg) else kept_promise(node.expr, MISSING)


@inline
def _value_at(args: list[Any], at: int, site: CallSite | None, env: Environment) -> Any:
    """MISSING for an argument that is empty, or that only passes on a missing one."""
    arg = args[at]
    if arg is _PENDING:
        node = typed(Node, typed(list[Any], typed(CallSite, site).nodes)[at])
        arg = operand_or_missing(node, env)
        args[at] = _held_missing(node, env) if arg is MISSING else arg
        return arg
    if type(arg) is Promise and typed(Promise, arg).env is not None and is_missing_argument(arg):
        return MISSING
    return forced(arg)


@cfunc
def _make_promises(args: list[Any], site: CallSite | None, env: Environment) -> None:
    for at in range(0 if site is None else len(args)):
        if args[at] is _PENDING:
            args[at] = promise_of(
                typed(Node, typed(list[Any], typed(CallSite, site).nodes)[at]), env
            )


@cfunc
def _lazy(running: Activation, at: int, site: CallSite | None) -> Any:
    if running.args[at] is _PENDING:
        node = typed(Node, typed(list[Any], typed(CallSite, site).nodes)[at])
        running.args[at] = promise_of(node, typed(Environment, running.caller))
    arg = running.args[at]
    return kept_promise(arg, arg) if arg is MISSING else as_promise(arg, running.written, at)


@cfunc
def _missing_name(running: Activation, at: int) -> Any:
    """The variable that stands for a missing argument, unless its place was simply left empty."""
    arg = running.args[at]
    if type(arg) is not Promise or typed(Promise, arg).env is None:
        return None
    return typed(Promise, arg).expr.name


@cfunc
def _evaluated_dots(running: Activation, keeps_empty: bool, site: CallSite | None) -> Dots:
    match, values = typed(Match, running.match), []
    dots: Dots = Subscripts.__new__(Subscripts) if keeps_empty else Dots.__new__(Dots)
    positions: Any = match.dots
    dots.names = match.dots_names
    for at in match.dots:
        value = _value_at(running.args, at, site, typed(Environment, running.caller))
        if value is not MISSING or keeps_empty or _is_empty_name(running.args[at]):
            values.append(value)
        elif _missing_name(running, at):
            raise missing_argument(_missing_name(running, at))
        elif typed(Function, running.function).code.refuses_empty:
            is_primitive = running.kind == PRIMITIVE
            raise RError(f"argument {at + 1} is empty" if is_primitive else _NO_DEFAULT)
        else:
            positions = [each for each in positions if each != at]
            dots.names = tuple([match.names[each] for each in positions])
    dots.values, dots.origin = values, (running.written, running.args, positions)
    return dots


@cfunc
def _default(parameter: Parameter, running: Activation, site: CallSite | None) -> Any:
    """One that is not a constant is evaluated in the function's own frame."""
    if parameter.default is MISSING:
        raise missing_argument(parameter.name)
    _make_promises(running.args, site, typed(Environment, running.caller))
    frame = running.frame
    return (
        frame.vars[parameter.name]
        if parameter.takes == TAKES_PROMISE
        else frame.get(parameter.name)
    )


@cfunc
def _argument(parameter: Parameter, at: int, running: Activation, site: CallSite | None) -> Any:
    takes, match = parameter.takes, typed(Match, running.match)
    if takes == TAKES_NOTHING:
        return None
    if takes == TAKES_LAZY_DOTS:
        lazy: LazyDots = LazyDots.__new__(LazyDots)
        lazy.args, lazy.names = (
            [_lazy(running, each, site) for each in match.dots],
            match.dots_names,
        )
        return lazy
    if takes >= TAKES_DOTS:
        value: Any = _evaluated_dots(running, takes == TAKES_SUBSCRIPTS, site)
    elif at < 0:
        value = MISSING
    elif takes == TAKES_PROMISE:
        value = _lazy(running, at, site)
        value = MISSING if typed(Promise, value).expr is MISSING else value
    else:
        value = _value_at(running.args, at, site, typed(Environment, running.caller))
        if value is MISSING and not parameter.may_be_missing and _missing_name(running, at):
            raise missing_argument(_missing_name(running, at))
    if value is MISSING and not (at >= 0 and _is_empty_name(running.args[at])):
        if parameter.fallback is not NO_VALUE:
            return parameter.fallback
        value = _default(parameter, running, site)
    if parameter.convert is None or type(value) is parameter.exact:
        return value
    if value is None and parameter.optional:
        return None
    if parameter.exact is Closure:  # a function may be given by its name
        if at >= 0 and not (isinstance(value, Function | Symbol) or is_character(value)):
            written = typed(Promise, _lazy(running, at, site)).expr  # a variable may hide it
            value = written if isinstance(written, Symbol) else value
        return parameter.convert(value, running.caller)
    return parameter.convert(value, parameter.name)


@cfunc
def _is_empty_name(arg: Any) -> bool:
    """The empty name as a value, such as an element of `formals(f)`, is not a missing argument."""
    return (
        type(arg) is Promise
        and typed(Promise, arg).env is None
        and typed(Promise, arg).value is MISSING
    )


@cfunc
def _is_formal(x: Any) -> bool:
    """Only an S4 object's class attribute has attributes of its own."""
    return (
        has_class(x) and attributes_of(typed(dict[str, Any], attributes_of(x))["class"]) is not None
    )


@cclass
class LibraryCode(Code):
    """A function that is written in Python. Its plans are entries."""

    implementation: Any = None
    generic_name: str
    group: str
    dispatches: bool = False  # whether it tries methods before its own code
    primitive: bool = False
    visible: Any = None  # None keeps the visibility of whatever it evaluated last

    def __init__(self) -> None:
        self.plans, self.group, self.generic_name = {}, "", ""

    @cfunc
    def call(self, function: Any, site: CallSite, env: Environment) -> Any:
        if site.linked is not self:
            site.arguments()
            if site.has_dots:
                return Code.call(self, function, site, env)
            site.link(self)
        entry = typed(Entry, site.plan)
        if not (self.primitive and entry.route is not None and entry.route.takes_one):
            return self.call_on_several(function, entry, site, env)
        # A primitive has no frame in R, and its shortcut signals nothing, so it needs no activation.
        node = typed(Node, typed(list[Any], site.nodes)[0])
        x = operand_or_missing(node, env)
        if x is MISSING:
            x = _held_missing(node, env)
        elif not (self.dispatches and has_class(x)):
            value = entry.route.attempt_one(x)
            if value is not DECLINED:
                site.state.visible = self.visible is not False
                return value
        return self.enter(site.state, function, entry, [x], None, typed(Call, site.expr), env, None)

    @cfunc
    def call_on_several(self, function: Any, entry: Entry, site: CallSite, env: Environment) -> Any:
        state, nodes = site.state, typed(list[Any], site.nodes)
        args = spare_list(len(nodes))
        if entry.route is None or not self.primitive or entry.route.shortcut.waits:
            for at in range(len(args)):
                args[at] = _PENDING
            value = self.enter(
                state, function, entry, args, site, typed(Call, site.expr), env, None
            )
            recycle(args)
            return value
        is_plain = True
        for at in range(len(args)):
            value = operand_or_missing(typed(Node, nodes[at]), env)
            is_plain = (
                is_plain and value is not MISSING and not (self.dispatches and has_class(value))
            )
            args[at] = _held_missing(typed(Node, nodes[at]), env) if value is MISSING else value
        value = None
        if is_plain:
            value = entry.route.attempt(args, env)
            if value is not DECLINED:
                state.visible = self.visible is not False
                recycle(args)
                return value
        return self.enter(state, function, entry, args, None, typed(Call, site.expr), env, None)

    @cfunc
    def apply(
        self,
        state: State,
        function: Any,
        args: list[Any],
        names: Tags,
        call: Call,
        env: Environment,
        dispatch: Dispatch | None,
    ) -> Any:
        entry: Entry = self.plan_for(names, call, args)
        if running_low():
            return on_new_stack(call_again, function, args, names, call, env, dispatch)
        return self.enter(state, function, entry, args, None, call, env, dispatch)

    @cfunc
    def enter(
        self,
        state: State,
        function: Any,
        entry: Entry,
        args: list[Any],
        site: CallSite | None,
        call: Call,
        env: Environment,
        dispatch: Dispatch | None,
    ) -> Any:
        running: Activation = (
            Context.__new__(Context) if entry.wants_context else Activation.__new__(Activation)
        )
        running.caller, running.dispatch, running.match, running.args = (
            env,
            dispatch,
            entry.match,
            args,
        )
        if state.depth > 1000:
            check_depth(state)
        kind = INTERNAL if type(call) is InternalCall else PRIMITIVE if self.primitive else LIBRARY
        push(state, running, kind, function, call)
        try:
            if self.dispatches and dispatch is None and entry.match.subject >= 0:
                value = self.by_method(state, running, site)
                if value is not DECLINED:
                    return value
            if entry.route is not None:
                value = self.by_shortcut(state, entry.route, args, site, env)
                if value is not DECLINED:
                    return value
            return self.by_python(state, entry, running, site)
        except Exception as error:
            raise fail(error, running.call) from None
        finally:
            pop(state, running)

    @cfunc
    def by_method(self, state: State, running: Activation, site: CallSite | None) -> Any:
        args, env, match = (
            running.args,
            typed(Environment, running.caller),
            typed(Match, running.match),
        )
        name, x = self.generic_name, _value_at(args, match.subject, site, env)
        if self.implementation is None:
            if x is MISSING:
                forced(args[match.subject])
            _make_promises(args, site, env)
            return dispatched(state, name, None if x is MISSING else x, running, None)
        is_operator = len(args) == 2 and (self.group == "Ops" or self.group == "matrixOps")
        y = _value_at(args, 1 - match.subject, site, env) if is_operator else None
        chosen: Dispatch | None = None
        if has_class(x) or has_class(y):
            _make_promises(args, site, env)
            if state.formal_methods and (_is_formal(x) or _is_formal(y)):
                if name in state.formal_methods:
                    value = state.formal_methods[name](running)
                    if value is not DECLINED:
                        return value
                with_superclasses = state.formal_methods["UseMethod"]
                x, y = with_superclasses(x), with_superclasses(y) if is_operator else y
            if is_operator:
                chosen = operator_method(state, name, self.group, x, y, env)
            else:
                chosen = first_method(state, name, self.group, classes_of(x), 0, env, None)
        # What is not a primitive calls UseMethod in R, which also tries the implicit classes.
        if chosen is None and not self.primitive and name in state.implicit_generics:
            chosen = method_for(state, name, x, env, None)
            if chosen is not None and type(chosen.function) is not Closure:
                chosen = None
        if chosen is None:
            return DECLINED
        _make_promises(args, site, env)
        return applied(state, chosen.function, args, match.names, running.written, env, chosen)

    @inline
    def by_shortcut(
        self, state: State, route: Route, args: list[Any], site: CallSite | None, env: Environment
    ) -> Any:
        values = args
        for at in range(len(args)):
            value = _value_at(args, at, site, env)
            if value is MISSING:
                return DECLINED
            if values is args and value is not args[at]:
                values = args.copy()
            values[at] = value
        value = route.attempt(values, env)
        if value is not DECLINED and self.visible is not None:
            state.visible = self.visible
        return value

    @cfunc
    def by_python(
        self, state: State, entry: Entry, running: Activation, site: CallSite | None
    ) -> Any:
        if self.implementation is None:
            return dispatched(state, self.generic_name, None, running, None)
        values: list[Any] = [running] if entry.wants_context else []
        # Arguments are evaluated in the order of the formals, as the body of an R function would.
        for at in range(len(entry.parameters)):
            parameter = typed(Parameter, entry.parameters[at])
            values.append(_argument(parameter, typed(int, entry.places[at]), running, site))
        _make_promises(running.args, site, typed(Environment, running.caller))
        try:
            result = self.implementation(*values)
        except Exception as error:
            if is_unexplained(error):
                cast(Any, self).check_arguments(running)
            raise
        if type(result) is Invisible:
            state.visible = False
            result = typed(Invisible, result).value
        elif self.visible is not None:
            state.visible = self.visible
        return unbox(to_value(result))

    def frame_for(self, running: Activation) -> Environment:
        """The frame that the function would have if it were written in R."""
        state = running_state()
        code = cast(Any, self)
        frame = Environment(cast(Any, state).home_of(code.module))
        frame.take_own_layout()
        frame.layout.is_frame = True
        match = running.match
        if match is None:
            return frame
        for name, default in code.defaults.items():
            at = match.positions.get(name)
            if name == "...":
                slot: Any = DotsBinding(
                    [_held(running, each) for each in match.dots], match.dots_names
                )
            elif at is not None and not is_missing_argument(running.args[at]):
                slot = _held(running, at)
            elif is_constant(default):
                slot = default
            else:
                slot = promise_of(_default_node(state, default), frame)
                slot.is_default = True
            frame.bind(name, slot, True)
        return frame


@cfunc
def _held(running: Activation, at: int) -> Any:
    if running.args[at] is _PENDING:
        return Promise(running.written.args[at], running.caller)
    return as_promise(running.args[at], running.written, at)


@cfunc
def _default_node(state: State, default: Any) -> Node:
    """The expression belongs to all interpreters, so its tree is not kept on it."""
    nodes = cast(Any, state).default_nodes
    if default not in nodes:
        nodes[default] = state.node_for(default, AS_VALUE, 0)
    return nodes[default]


@cclass
class SpecialForm(Code):
    """A function such as `quote`, which is handed its call unevaluated."""

    special: Any

    def __init__(self) -> None:
        self.plans = {}

    @cfunc
    def call(self, function: Any, site: CallSite, env: Environment) -> Any:
        return self.run(site.expr, env)

    @cfunc
    def run(self, call: Call, env: Environment) -> Any:
        try:
            return self.special(call, env)
        except Exception as error:
            raise fail(error, call) from None

    @cfunc
    def apply(
        self,
        state: State,
        function: Any,
        args: list[Any],
        names: Tags,
        call: Call,
        env: Environment,
        dispatch: Dispatch | None,
    ) -> Any:
        promises = [as_promise(args[at], call, at) for at in range(len(args))]
        exprs = [p.expr if type(p) is Promise and p.env is env else p for p in promises]
        return self.run(Call(Symbol(cast(Any, self).name), exprs, names), env)
