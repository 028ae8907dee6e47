"""Constants and names. A name remembers where it was last found, and where it was not."""

from __future__ import annotations

from typing import Any, cast, final

from rlite.compiled import ccall, cclass, cfunc, inline, typed
from rlite.engine.core.promises import (
    DotsBinding,
    Promise,
    dots_element,
    dots_number,
    forced,
    is_missing_argument,
)
from rlite.engine.core.signals import call_of, enclosing_call, fail, missing_argument, r_error
from rlite.engine.core.state import CONSTANT, VARIABLE, Node, State, running_state
from rlite.values import RError
from rlite.values.core.environments import UNBOUND, Closure, Environment, Guarded, Layout
from rlite.values.core.names import Name
from rlite.values.core.objects import MISSING, Builtin, Call, Function
from rlite.values.core.vectors import tag_of
from rlite.values.short.shapes import is_number, number_of


@final
@cclass
class Constant(Node):
    tag: int = 0  # if it is a plain number, which `plain` then is
    plain: float = 0.0

    @cfunc
    def run(self, env: Environment) -> Any:
        self.state.visible = True
        return self.expr


@final
@cclass
class Variable(Node):
    name: Name
    layout: Layout | None = None  # has the name in slot `at`
    at: int = 0
    lacking: Layout | None = None  # two shared layouts that do not have it
    also_lacking: Layout | None = None
    # From `top` on all environments are watched, so the outcome holds while the version does.
    top: Environment | None = None
    version: int = 0
    home: Environment | None = None
    home_at: int = 0
    found: int = 0  # the slot that `locate` last found
    further: Variable | None = None  # goes on past a variable that is not a function

    @cfunc
    def locate(self, env: Environment | None) -> Environment | None:
        while env is not None:
            if env.layout is self.layout and env.slots[self.at] is not UNBOUND:
                self.found = self.at
                return env
            if env is self.top and self.version == self.name.version:
                self.found = self.home_at
                return self.home
            if env.layout is not self.lacking and env.layout is not self.also_lacking:
                layout = env.layout
                at = env.place(self.name.text)
                if at >= 0 and env.slots[at] is not UNBOUND:
                    self.layout, self.at, self.found = layout, at, at
                    return env
                if env.is_watched:
                    return self.search_from(env)
                if at < 0 and layout.is_shared:
                    self.also_lacking = self.lacking
                    self.lacking = layout
            env = env.parent
        return None

    @cfunc
    def search_from(self, top: Environment) -> Environment | None:
        env, is_stable, at = top.parent, True, -1
        while env is not None:
            is_stable = is_stable and env.is_watched
            at = env.place(self.name.text)
            if at >= 0 and env.slots[at] is not UNBOUND:
                break
            env = env.parent
        if is_stable:
            self.top, self.version, self.home, self.home_at = top, self.name.version, env, at
        self.found = at
        return env

    @cfunc
    def run(self, env: Environment) -> Any:
        self.state.visible = True
        home = self.locate(env)
        if home is None:
            return self.unbound(env)
        slot = home.slots[self.found]
        if type(slot) is Promise:
            return forced(slot)
        if type(slot) is Guarded:
            return home.read(self.found)
        if slot is MISSING:
            raise fail(missing_argument(self.name.text, env), None)
        if type(slot) is DotsBinding:
            raise r_error("'...' used in an incorrect context", call_of(env))
        return slot

    @cfunc
    def unbound(self, env: Environment) -> Any:
        """The variables that R makes up: `..1` and its kin, and those that describe S3 dispatch."""
        text = self.name.text
        if dots_number(text):
            return forced(dots_element(env, dots_number(text)))
        scope: Environment | None = (
            env if text in (".Generic", ".Method", ".Class", ".Group") else None
        )
        while scope is not None:
            running = self.state.activation_of(scope, False)
            if running is not None and running.dispatch is not None:
                return running.dispatch.variable(text)
            scope = scope.parent
        raise r_error(f"object '{text}' not found", call_of(env))

    @cfunc
    def or_missing(self, env: Environment) -> Any:
        """The value, or MISSING for an argument that was not given."""
        home = self.locate(env)
        if home is None:
            return self.unbound(env)
        slot = home.slots[self.found]
        if is_missing_argument(slot):
            return MISSING
        return self.run(env) if type(slot) is Guarded or type(slot) is DotsBinding else forced(slot)

    @cfunc
    def function(self, env: Environment | None) -> Any:
        """The nearest function of this name, or None."""
        # Most calls are made from a function that was defined at top level or in a package.
        if env is not None and env.layout is self.lacking and env.parent is not None:
            if (
                env.parent is self.top
                and self.version == self.name.version
                and self.home is not None
            ):
                value = self.home.slots[self.home_at]
            else:
                value = env.parent.slots[self.at] if env.parent.layout is self.layout else None
            if type(value) is Closure or type(value) is Builtin:
                return value
        home = self.locate(env)
        if home is None:
            return None
        value = home.slots[self.found]
        if type(value) is Closure or type(value) is Builtin:
            return value
        if value is MISSING:
            raise fail(missing_argument(self.name.text, home), None)
        if type(value) is Promise or type(value) is Guarded:
            value = home.read(self.found)
        if isinstance(value, Function):
            return value
        if self.further is None:
            self.further = new_variable(self.state, self.name.text)
        return self.further.function(home.parent)

    @inline
    def store(self, env: Environment, value: Any) -> None:
        if env.layout is self.layout and (
            type(env.slots[self.at]) is not Guarded
            or (env.slots[self.at] is UNBOUND and env.layout.is_shared)
        ):
            env.slots[self.at] = value
        else:
            self.bind(env, value)

    @cfunc
    def bind(self, env: Environment, value: Any) -> None:
        try:
            env.bind(self.name.text, value, False)
        except RError as error:
            raise fail(error, enclosing_call(0)) from None
        at = env.place(self.name.text)
        if at >= 0:
            self.layout, self.at = env.layout, at


@cfunc
def new_variable(state: State, text: str) -> Variable:
    node: Variable = Variable.__new__(Variable)
    node.state, node.form, node.name = state, VARIABLE, state.name(text)
    return node


@cfunc
def new_constant(state: State, value: Any) -> Node:
    node: Constant = Constant.__new__(Constant)
    node.state, node.form, node.expr = state, CONSTANT, value
    if is_number(value):
        node.tag, node.plain = tag_of(value), number_of(value)
    return node


@inline
def operand(node: Node, env: Environment) -> Any:
    """The value, where its visibility does not matter."""
    if node.form == CONSTANT:
        return node.expr
    if node.form == VARIABLE and env.layout is typed(Variable, node).layout:
        slot = env.slots[typed(Variable, node).at]
        if type(slot) is Promise:
            return forced(slot)
        if type(slot) is not Guarded and slot is not MISSING and type(slot) is not DotsBinding:
            return slot
    return node.run(env)


@inline
def operand_or_missing(node: Node, env: Environment) -> Any:
    if node.form != VARIABLE:
        return node.expr if node.form == CONSTANT else node.run(env)
    if env.layout is typed(Variable, node).layout:
        slot = env.slots[typed(Variable, node).at]
        if type(slot) is Promise:
            if typed(Promise, slot).env is None:
                return typed(Promise, slot).value
        elif type(slot) is not Guarded and type(slot) is not DotsBinding:
            return slot
    return typed(Variable, node).or_missing(env)


@ccall
def lookup_function(env: Environment, name: str) -> Any:
    """The nearest function of this name, or None."""
    return new_variable(running_state(), name).function(env)


def no_function(name: str, call: Any) -> Any:
    error = RError(f'could not find function "{name}"')
    error.hint = cast(Any, running_state()).library.advice(name)
    return error if call is None else fail(error, call)


def find_function(env: Environment, name: str, call: Call | None = None) -> Any:
    function = lookup_function(env, str(name))
    if function is None:
        raise no_function(name, call)
    return function
