"""Functions written in R: binding their arguments and running their bodies."""

from __future__ import annotations

from typing import Any, Final, cast, final

from rlite.compiled import cclass, cfunc, typed
from rlite.engine.analysis import assigned_names
from rlite.engine.core.calls import CallSite, Code, call_function, check_depth
from rlite.engine.core.matching import Match, match_arguments
from rlite.engine.core.promises import (
    DotsBinding,
    Promise,
    as_promise,
    default_argument,
    evaluate,
    promise_of,
)
from rlite.engine.core.signals import fail
from rlite.engine.core.state import (
    AS_VALUE,
    CLOSURE,
    EVAL,
    IN_FUNCTION,
    Activation,
    Dispatch,
    InternalCall,
    Node,
    State,
    pop,
    push,
    running_state,
    tick,
)
from rlite.engine.jumps import Return
from rlite.engine.stack import on_new_stack
from rlite.values.core.constructors import box
from rlite.values.core.environments import (
    UNBOUND,
    Closure,
    Environment,
    Layout,
    new_frame,
    new_layout,
)
from rlite.values.core.memory import holders, recycle, references, running_low, spare_copy
from rlite.values.core.objects import MISSING, Attrs, Call, Symbol, Tags, is_constant
from rlite.values.core.vectors import Expression

NEVER: Final = 2000000000  # fuel that does not run out


@final
@cclass
class Signal:
    """What a node gives in place of a value to leave a loop or a function."""


RETURN: Signal = Signal()
BREAK: Signal = Signal()
NEXT: Signal = Signal()
_NO_DOTS: DotsBinding = DotsBinding((), ())


@final
@cclass
class ClosureCode(Code):
    """A `function` expression, with all that is derived from it."""

    source: Call
    formals: Any
    body: Any
    defaults: dict[str, Any]
    parameters: tuple[str, ...]
    state: State | None = None  # what follows is made for it, at the first call
    layout: Layout
    blank: list[Any]
    default_nodes: list[Any]  # a promise that has been kept, where the default is a constant
    formal_nodes: list[Any] | None = None
    dots_at: int
    tree: Node
    running: int = 0
    hot_map: Any = None
    on_entry: Any = None  # a debugger, which is given the activation and runs the body itself
    special = None
    primitive = False

    def __init__(self, source: Call) -> None:
        self.source, self.formals, self.body = source, box(source.args[0]), source.args[1]
        self.defaults = dict(self.formals.items()) if self.formals else {}
        self.parameters, self.plans = tuple(self.defaults), {}

    def make_plan(self, names: Tags, call: Call, args: Any) -> Match:
        return match_arguments(self.parameters, names, call, args)

    @cfunc
    def prepare(self, state: State) -> None:
        places: dict[str, int] = {}
        for name in (*self.parameters, *assigned_names(self.body)):
            places.setdefault(name, len(places))
            state.note_binding(name, False)
        count = len(self.parameters)
        self.layout = new_layout(places)
        self.layout.is_shared, self.layout.is_frame, self.layout.formal_count = True, True, count
        self.blank = [MISSING] * count + [UNBOUND] * (len(places) - count)
        self.dots_at = places["..."] if "..." in self.defaults else -1
        self.default_nodes = []
        for default in self.defaults.values():
            if default is MISSING:
                self.default_nodes.append(None)
            elif is_constant(default):
                self.default_nodes.append(default_argument(default))
            else:
                self.default_nodes.append(state.node_for(default, AS_VALUE, 0))
        self.tree = state.node_for(self.body, IN_FUNCTION, 0)
        self.state, self.formal_nodes = state, None

    @cfunc
    def formal_node(self, at: int) -> Node:
        if self.formal_nodes is None:
            state = typed(State, self.state)
            self.formal_nodes = [
                state.node_for(Symbol(name), AS_VALUE, 0) for name in self.parameters
            ]
        return typed(Node, self.formal_nodes[at])

    @cfunc
    def call(self, function: Any, site: CallSite, env: Environment) -> Any:
        if self.running:
            site.fuel -= 1
            if site.fuel <= 0:
                value, site.fuel = cast(Any, site.state).tier.recursion(site, env)
                if value is not None:
                    return value
        args = site.promises(env)
        if site.has_dots:
            match = self.plan_for(site.expanded_names, site.expr, args)
        else:
            if site.linked is not self:
                site.link(self)
            match = site.plan
        value = self.enter(
            site.state, function, args, typed(Match, match), typed(Call, site.expr), env, None
        )
        recycle(args)
        return value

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
        match: Match = self.plan_for(names, call, args)
        for at in range(len(args)):
            if type(args[at]) is not Promise:
                args[at] = as_promise(args[at], call, at)
        return self.enter(state, function, args, match, call, env, dispatch)

    @cfunc
    def frame_with(self, enclosure: Environment, args: list[Any], match: Match) -> Environment:
        slots = spare_copy(self.blank)
        for at in range(len(args)):
            target = typed(int, match.targets[at])
            if target >= 0:
                slots[target] = args[at]
        if self.dots_at >= 0 and len(match.dots):
            dots: DotsBinding = DotsBinding.__new__(DotsBinding)
            dots.args, dots.names = (
                [args[typed(int, place)] for place in match.dots],
                match.dots_names,
            )
            slots[self.dots_at] = dots
        elif self.dots_at >= 0:
            slots[self.dots_at] = _NO_DOTS
        frame = new_frame(enclosure, self.layout, slots)
        for at in range(len(self.default_nodes)):
            if slots[at] is MISSING and self.default_nodes[at] is not None:
                default = self.default_nodes[at]
                if type(default) is not Promise:
                    default = promise_of(typed(Node, default), frame)
                    typed(Promise, default).is_default = True
                slots[at] = default
        return frame

    @cfunc
    def enter(
        self,
        state: State,
        function: Any,
        args: list[Any],
        match: Match,
        call: Call,
        env: Environment,
        dispatch: Dispatch | None,
    ) -> Any:
        if running_low():
            env = typed(Activation, state.top).frame if env is None else env
            return on_new_stack(call_again, function, args, match.names, call, env, dispatch)
        if self.state is not state:
            self.prepare(state)
        if state.nesting & 31 == 31:
            check_depth(state)
        tick(state)
        frame = self.frame_with(typed(Closure, function).env, args, match)
        running: Activation = Activation.__new__(Activation)
        running.caller, running.own_frame, running.dispatch = env, frame, dispatch
        running.match, running.args = match, args
        push(state, running, CLOSURE, function, call)
        self.running += 1
        state.nesting += 1
        try:
            if self.on_entry is None and state.stepper is None:
                value = run_body(state, running, self.tree)
            else:
                value = run_body(state, running, _Debugged(self))
        finally:
            self.running -= 1
            state.nesting -= 1
            pop(state, running)
        if references(running) == 1:
            running.own_frame = None
            if references(frame) > 1:
                _break_cycles(frame)
            if references(frame) == 1:
                slots = frame.slots
                frame.slots = self.blank
                recycle(slots)
        return value


def call_again(function: Any, args: Any, names: Any, call: Any, env: Any, dispatch: Any) -> Any:
    return call_function(function, args, names, call, env, dispatch)


@final
@cclass
class _Debugged(Node):
    def __init__(self, code: ClosureCode) -> None:
        self.expr = code

    @cfunc
    def run(self, env: Environment) -> Any:
        state, code = running_state(), typed(ClosureCode, self.expr)
        debugger = state.stepper
        if code.on_entry is not None:
            return code.on_entry(state.top)
        if debugger.steps_into:
            return debugger.enter(state.top)
        state.stepper = None  # a call that is stepped over runs at full speed
        try:
            return typed(Node, code.tree).run(env)
        finally:
            debugger.watch()


@cfunc
def _break_cycles(frame: Environment) -> None:
    """Empty a finished frame that only its own defaults and local functions still refer to.

    Otherwise its values would look shared until the next collection, and be copied when changed.
    """
    slots = frame.slots
    own: int = 0
    for at in range(len(slots)):
        if holders(slots, at) == 1:
            if type(slots[at]) is Promise:
                own += typed(Promise, slots[at]).env is frame
            elif type(slots[at]) is Closure:
                own += typed(Closure, slots[at]).env is frame
    if references(frame) == own + 1:
        for at in range(len(slots)):
            slots[at] = UNBOUND


@cfunc
def run_body(state: State, running: Activation, body: Node) -> Any:
    """Run the code of a function or of `eval`, and then what `on.exit` has recorded."""
    frame = typed(Environment, running.own_frame)
    try:
        value = body.run(frame)
        if value is RETURN:
            value = state.returned
            state.returned = None
    except BaseException as leaving:
        return _left_by(leaving, state, running)
    return value if running.on_exit is None else _after_exit_code(state, running, [value])


@cfunc
def _left_by(leaving: Any, state: State, running: Activation) -> Any:
    try:
        if isinstance(leaving, Exception):
            leaving = fail(leaving, running.call)
    except BaseException as handled:
        leaving = handled
    if type(leaving) is Return and leaving.env is running.own_frame:
        return _after_exit_code(state, running, [leaving.value])
    outcome: list[Any] = []
    value = _after_exit_code(state, running, outcome)
    if outcome:
        return value
    raise leaving


@cfunc
def _after_exit_code(state: State, running: Activation, outcome: list[Any]) -> Any:
    """`outcome` holds the value, if there is one; a `return` in the exit code replaces it."""
    visible, outer = state.visible, state.exit_value
    state.exit_value = outcome
    try:
        while running.on_exit:
            try:
                evaluate(running.on_exit.pop(0), typed(Environment, running.own_frame))
            except BaseException as leaving:  # the rest still runs
                outcome[:] = [_left_by(leaving, state, running)]
                visible = state.visible
    finally:
        state.exit_value = outer
    state.visible = visible
    return outcome[0] if outcome else None


@final
@cclass
class FunctionLiteral(Node):
    code: ClosureCode
    attrs: Attrs | None = None

    @cfunc
    def run(self, env: Environment) -> Any:
        made: Closure = Closure.__new__(Closure)
        made.code, made.env, made.attrs = self.code, env, self.attrs
        self.state.visible = True
        return made


@final
@cclass
class _Evaluation(Node):
    @cfunc
    def run(self, env: Environment) -> Any:
        if type(self.expr) is not Expression:
            return evaluate(self.expr, env)
        value = evaluate(None, env)
        for each in self.expr.data:
            value = evaluate(each, env)
        return value


def evaluate_in(expr: Any, env: Environment) -> Any:
    """R's `eval`: `env` is a frame for `sys.call`, `parent.frame`, `on.exit` and `return`."""
    state = running_state()
    owner = state.top
    if state.nesting & 31 == 31:
        check_depth(state)
    body: _Evaluation = _Evaluation.__new__(_Evaluation)
    running: Activation = Activation.__new__(Activation)
    body.expr, running.own_frame, running.args = expr, env, []
    if owner is None:
        running.caller = state.global_env
        push(state, running, EVAL, None, InternalCall(Symbol("eval")))
    else:
        push(state, running, EVAL, owner.function, owner.call)
    state.nesting += 1
    try:
        return run_body(state, running, body)
    finally:
        state.nesting -= 1
        pop(state, running)


def make_closure(formals: Any, body: Any, env: Environment) -> Closure:
    return Closure(ClosureCode(Call(Symbol("function"), (formals, body, None))), env)
