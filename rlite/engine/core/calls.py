"""Call sites, and what every kind of function offers them."""

from __future__ import annotations

from typing import Any, Final, cast, final

from rlite.compiled import Kept, ccall, cclass, cfunc, typed
from rlite.engine.core.promises import find_dots, promise_of
from rlite.engine.core.signals import enclosing_call, fail, r_error
from rlite.engine.core.state import AS_VALUE, VARIABLE, Dispatch, Node, State, running_state
from rlite.engine.core.variables import Variable, new_constant, no_function
from rlite.engine.stack import too_deep
from rlite.values.core.environments import Environment
from rlite.values.core.memory import spare_list
from rlite.values.core.objects import DOTS, Call, Function, Symbol, SymbolFields, Tags

_MOST_REMEMBERED: Final = 48  # arguments; longer lists seldom come twice


@cclass
class Code:
    """What all functions of the same source share."""

    plans: dict[Any, Any]  # by the names of the arguments
    last_names: Any = None
    last_plan: Any = None

    @cfunc
    def plan_for(self, names: Tags, call: Call, args: Any) -> Any:
        if names is not self.last_names:
            plan = self.plans.get(names)
            if plan is None:
                try:
                    plan = cast(Any, self).make_plan(names, call, args)
                except Exception as error:
                    raise fail(error, call) from None
                if len(names) > _MOST_REMEMBERED or len(self.plans) > 1000:
                    return plan
                self.plans[names] = plan
            self.last_names, self.last_plan = names, plan
        return self.last_plan

    @cfunc
    def call(self, function: Any, site: CallSite, env: Environment) -> Any:
        """Serve a call in R code."""
        args = site.promises(env)
        return self.apply(site.state, function, args, site.expanded_names, site.expr, env, None)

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
        """Run on promises, or on values whose code is the call's own argument. It may keep `args`."""
        raise NotImplementedError


@final
@cclass
class CallSite(Node):
    head: Kept[Node]
    nodes: list[Any] | None = None  # of the arguments; None stands for `...`
    has_dots: bool = False
    depth: int
    linked: Code | None = None  # the code that `plan` is for
    plan: Any = None
    dots_names: Any = None  # of the `...` that `expanded_names` is for
    expanded_names: Tags
    fuel: int = 0  # recursive calls to go until the native tier is asked
    hot_spot: Any = None

    @cfunc
    def run(self, env: Environment) -> Any:
        if self.head.form == VARIABLE:
            function = typed(Variable, self.head).function(env)
            if function is None:
                raise no_function(typed(Variable, self.head).name.text, self.expr)
        else:
            function = self.head.run(env)
            if not isinstance(function, Function):
                raise r_error("attempt to apply non-function", enclosing_call(0))
        code = typed(Function, function).code
        if code is not self.linked and not isinstance(code, Code):
            raise TypeError("a function without code")
        return typed(Code, code).call(function, self, env)

    @cfunc
    def arguments(self) -> list[Any]:
        """They are built when first needed, since many functions only quote theirs."""
        if self.nodes is None:
            call: Call = self.expr
            depth = self.depth + 1
            nodes = [
                None if arg is DOTS else self.state.node_for(arg, AS_VALUE, depth)
                for arg in call.args
            ]
            if len(nodes) == 2 and type(call.args[1]) is Symbol and call.head in ("$", "@"):
                nodes[1] = new_constant(self.state, typed(SymbolFields, call.args[1]).name)
            self.nodes, self.has_dots, self.expanded_names = nodes, None in nodes, call.names
        return self.nodes

    @cfunc
    def promises(self, env: Environment) -> list[Any]:
        """The arguments, with what `...` holds in its place. This sets `expanded_names`."""
        nodes = self.arguments() if self.nodes is None else self.nodes
        if not self.has_dots:
            args = spare_list(len(nodes))
            for at in range(len(args)):
                args[at] = promise_of(typed(Node, nodes[at]), env)
            return args
        args, dots = [], find_dots(env)
        for node in nodes:
            if node is None:
                args.extend(dots.args)
            else:
                args.append(promise_of(typed(Node, node), env))
        if dots.names is not self.dots_names:
            names: list[Any] = []
            for at in range(len(nodes)):
                names.extend(dots.names if nodes[at] is None else (self.expr.names[at],))
            self.dots_names, self.expanded_names = dots.names, tuple(names)
        return args

    @cfunc
    def link(self, code: Code) -> None:
        """Match the arguments of a call without `...`, once."""
        self.plan = code.plan_for(typed(Call, self.expr).names, self.expr, ())
        self.linked = code


@cfunc
def new_site(state: State, call: Call, depth: int) -> CallSite:
    site: CallSite = CallSite.__new__(CallSite)
    site.state, site.expr, site.depth = state, call, depth
    head = Symbol(call.fn) if type(call.fn) is str else call.fn
    site.head = state.node_for(head, AS_VALUE, depth + 1)
    return site


@cfunc
def applied(
    state: State,
    function: Any,
    args: list[Any],
    names: Tags,
    call: Call,
    env: Environment,
    dispatch: Dispatch | None,
) -> Any:
    if not isinstance(function, Function):
        raise r_error("attempt to apply non-function", enclosing_call(0))
    code: Code = typed(Function, function).code
    return code.apply(state, function, args, names, call, env, dispatch)


@ccall
def call_function(
    function: Any, args: Any, names: Any, call: Call, env: Environment, dispatch: Any = None
) -> Any:
    """Call a function on values or promises. `call` is what it sees as `sys.call()`."""
    if len(args) != len(names) or call is None or env is None:
        raise ValueError("a call needs a name, or None, for each argument")
    return applied(running_state(), function, list(args), tuple(names), call, env, dispatch)


@cfunc
def check_depth(state: State) -> None:
    limit = state.options.get("expressions", 5000)
    if state.nesting > limit or state.depth > 12 * limit:
        raise fail(too_deep(), None)


def expand_arguments(call: Call, env: Environment) -> tuple[list[Any], Tags]:
    """Promises for a call's arguments, with what `...` holds in its place, and their names."""
    site = new_site(running_state(), call, 0)
    return site.promises(env), site.expanded_names
