"""Arguments that are evaluated when first needed, and the evaluation of any expression."""

from __future__ import annotations

from typing import Any, Final, cast, final

from rlite.compiled import ccall, cclass, cfunc, inline, pooled, typed
from rlite.engine.core.signals import call_of, enclosing_call, r_error
from rlite.engine.core.state import AS_VALUE, CONSTANT, Node, State, running_state
from rlite.engine.stack import on_new_stack
from rlite.values import RError
from rlite.values.core.environments import Delayed, Environment, content_of
from rlite.values.core.memory import RObject, running_low
from rlite.values.core.objects import DOTS, MISSING, Call, Symbol, SymbolFields, Tags

# A depth at which no call is taken for base's operator; see `evaluate`.
WITHOUT_BASE: Final = -1000000


@final
@pooled
@cclass
class Promise(Delayed):
    """`env` is None once it has been evaluated."""

    expr: Any
    env: Environment | None
    value: Any = None
    node: Node | None = None
    is_running: bool = False
    is_default: bool = False  # of a formal argument that was not supplied
    is_promise = True

    def __init__(self, expr: Any, env: Environment | None, value: Any = None) -> None:
        self.expr, self.env, self.value = expr, env, value

    @ccall
    def force(self) -> Any:
        env = self.env
        if env is None:
            return self.value
        if self.is_running:
            problem = "recursive default argument reference or earlier problems?"
            raise r_error(f"promise already under evaluation: {problem}", enclosing_call(0))
        if running_low():  # a chain of promises may be as long as the calls that made it
            return on_new_stack(cast(Any, self).force)
        self.is_running = True
        try:
            self.value = evaluate(self.expr, env) if self.node is None else self.node.run(env)
        finally:
            self.is_running = False
        self.env = None
        return self.value


@inline
def promise_of(node: Node, env: Environment) -> Any:
    """A constant needs none."""
    if node.form == CONSTANT:
        return node.expr
    promise: Promise = Promise.__new__(Promise)
    promise.expr, promise.env, promise.node = node.expr, env, node
    return promise


@inline
def kept_promise(expr: Any, value: Any) -> Promise:
    promise: Promise = Promise.__new__(Promise)
    promise.expr, promise.value, promise.env = expr, value, None
    return promise


@ccall
def default_argument(constant: Any) -> Promise:
    """A constant, marked as the default of an argument that was not supplied."""
    promise = kept_promise(constant, constant)
    promise.is_default = True
    return promise


@inline
def forced(arg: Any) -> Any:
    if type(arg) is not Promise:
        return arg
    return (
        typed(Promise, arg).value
        if typed(Promise, arg).env is None
        else typed(Promise, arg).force()
    )


def force(arg: Any) -> Any:
    """The value of an argument or a binding, which may be `Delayed`."""
    return arg.force() if isinstance(arg, Delayed) else arg


@ccall
def expression_of(arg: Any) -> Any:
    """The code of an argument."""
    return typed(Promise, arg).expr if type(arg) is Promise else arg


@ccall
def as_promise(arg: Any, call: Call, position: int) -> Any:
    """Give an argument that was evaluated early its code back. It stood at `position` in `call`."""
    if arg is MISSING or type(arg) is Promise:
        return arg
    if position >= len(call.args) or call.args[position] is arg:
        return kept_promise(arg, arg)
    for at in range(position + 1):
        if call.args[at] is DOTS:
            return kept_promise(arg, arg)
    return kept_promise(call.args[position], arg)


@final
@cclass
class DotsBinding(RObject):
    """What `...` is bound to: promises or constants, and their names."""

    args: list[Any]
    names: Tags
    type_name = "..."

    def __init__(self, args: Any, names: Any) -> None:
        self.args, self.names = list(args), tuple(names)


@ccall
def find_dots(env: Environment) -> DotsBinding:
    home = env.where("...")
    dots = None if home is None else content_of(home.slot("..."))
    if type(dots) is not DotsBinding:
        raise r_error("'...' used in an incorrect context", call_of(env))
    return typed(DotsBinding, dots)


@ccall
def dots_element(env: Environment, number: int) -> Any:
    args = find_dots(env).args
    if not 0 < number <= len(args):
        raise RError(
            f"the ... list contains fewer than {number} element{'' if number == 1 else 's'}"
        )
    return args[number - 1]


@ccall
def dots_number(name: str) -> int:
    """The 2 of `..2`; else 0."""
    return int(name[2:]) if name.startswith("..") and name[2:].isdecimal() and len(name) < 11 else 0


@ccall
def is_missing_argument(arg: Any) -> bool:
    """Whether an argument is empty, or only passes on one that is."""
    for _ in range(1000000):  # defaults may refer to each other in a circle
        if type(arg) is not Promise:
            break
        promise = typed(Promise, arg)
        if (
            promise.env is None
            or not promise.env.layout.is_frame
            or type(promise.expr) is not Symbol
        ):
            return False
        arg = promise.env.slot(typed(SymbolFields, promise.expr).name)
    return arg is MISSING


@cfunc
def _reaches_base(env: Environment, state: State) -> bool:
    scope: Environment | None = env
    while scope is not None:
        if scope is state.global_env or scope is state.base_env:
            return True
        scope = scope.parent
    return False


@ccall
def evaluate(expr: Any, env: Environment) -> Any:
    """The value of any R expression. It leaves the session's `visible` flag as R would."""
    if env is None:
        raise RError("use of NULL environment is defunct")
    state = running_state()
    if running_low():
        return on_new_stack(cast(Any, Promise(expr, env)).force)
    if not isinstance(expr, Call):
        return state.node_for(expr, AS_VALUE, 0).run(env)
    call = typed(Call, expr)
    if not _reaches_base(env, state):
        return state.node_for(call, AS_VALUE, WITHOUT_BASE).run(env)
    node: Node | None = call.node
    if node is None or node.state is not state:
        node = state.node_for(call, AS_VALUE, 0)
        # The tree refers to its call, so keeping it delays freeing both; most are used once.
        if call.was_evaluated:
            call.node = node
        call.was_evaluated = True
    return node.run(env)
