"""Calls of base's operators and control words, which run in line for as long as nothing masks them."""

from __future__ import annotations

from typing import Any, final

from rlite.compiled import Kept, cclass, cfunc, chained, inline, typed
from rlite.engine.core.calls import CallSite, applied, check_depth, new_site
from rlite.engine.core.promises import (
    DotsBinding,
    Promise,
    dots_number,
    find_dots,
    forced,
    is_missing_argument,
    kept_promise,
)
from rlite.engine.core.signals import r_error
from rlite.engine.core.state import COMPUTED, NUMERIC, Node
from rlite.engine.core.unboxed import number_in, reboxed, unboxed
from rlite.engine.core.variables import Variable, operand
from rlite.engine.stack import on_new_stack
from rlite.values.core.environments import UNBOUND, Environment
from rlite.values.core.memory import DOUBLE, INTEGER, LOGICAL, running_low
from rlite.values.core.names import Name
from rlite.values.core.objects import MISSING, Call
from rlite.values.core.vectors import MAX_INT, NOT_A_VECTOR
from rlite.values.short.operators import (
    AND,
    EQUAL,
    QUOTIENT,
    calculated,
    holds,
    inverted,
    negated,
    operated,
    spanned,
)
from rlite.values.short.shapes import DECLINED, is_number


@cclass
class Form(Node):
    name: Name
    depth: int = 0
    site: CallSite | None = None  # the same call, made as any other

    @cfunc
    def general(self) -> CallSite:
        if self.site is None:
            self.site = new_site(self.state, self.expr, self.depth)
        return self.site

    @cfunc
    def finds_other(self, env: Environment) -> bool:
        found = typed(Variable, self.general().head).function(env)
        return found is not self.state.library_function(self.name.text)

    @cfunc
    def by_library(self, args: list[Any], env: Environment) -> Any:
        """With dispatch, and all the rules."""
        function, call = self.state.library_function(self.name.text), typed(Call, self.expr)
        for at in range(len(args)):
            if args[at] is MISSING:  # the empty name, as a value
                args[at] = kept_promise(call.args[at], MISSING)
        return applied(self.state, function, args, call.names, call, env, None)


@inline
def is_masked(node: Form, env: Environment) -> bool:
    return node.name.is_rebound and node.finds_other(env)


@final
@cclass
class Guard(Form):
    """Runs a node that has no check of its own."""

    inner: Kept[Node]

    @cfunc
    def run(self, env: Environment) -> Any:
        return self.general().run(env) if is_masked(self, env) else self.inner.run(env)


@final
@chained
@cclass
class Deferred(Node):
    """Stands at every so many levels of a deep tree, so that neither building nor running it overflows."""

    place: int
    inner: Node | None = None

    @cfunc
    def run(self, env: Environment) -> Any:
        if running_low():
            return on_new_stack(self.run_again, env)
        if self.inner is None:
            self.inner = self.state.node_for(self.expr, self.place, 0)
        self.state.nesting += 32
        try:
            check_depth(self.state)
            return self.inner.run(env)
        finally:
            self.state.nesting -= 32

    def run_again(self, env: Environment) -> Any:
        return self.run(env)


@final
@cclass
class Operator(Form):
    """Its form is NUMERIC for as long as its operands are plain numbers."""

    op: int  # -1 for `:`
    left: Kept[Node]
    right: Kept[Node]

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        if self.form == NUMERIC:
            number = self.value(env)
            self.state.visible = True
            return reboxed(self.state, self.state.number_tag, number)
        a = operand(self.left, env)
        b = operand(self.right, env)
        if is_number(a) and is_number(b) and 0 <= self.op < AND:
            self.form = NUMERIC
        self.state.visible = True
        return self.applied_to(a, b, env)

    @cfunc
    def number(self, env: Environment) -> float:
        if is_masked(self, env):
            return unboxed(self.state, self.general().run(env))
        return self.value(env)

    @inline
    def value(self, env: Environment) -> float:
        x = number_in(self.left, env)
        first = self.state.number_tag
        if first == NOT_A_VECTOR:
            a = reboxed(self.state, first, x)
            return self.of_objects(a, operand(self.right, env), env)
        y = number_in(self.right, env)
        second = self.state.number_tag
        if second != NOT_A_VECTOR and 0 <= self.op < EQUAL:
            z = calculated(self.op, x, y)
            if first == DOUBLE or second == DOUBLE or self.op > QUOTIENT:
                self.state.number_tag = DOUBLE
                return z
            if -MAX_INT <= z <= MAX_INT:
                self.state.number_tag = INTEGER
                return z + 0.0  # an integer has no negative zero
        elif second != NOT_A_VECTOR and EQUAL <= self.op < AND and x == x and y == y:
            self.state.number_tag = LOGICAL
            return 1.0 if holds(self.op, x, y) else 0.0
        return self.of_objects(reboxed(self.state, first, x), reboxed(self.state, second, y), env)

    @cfunc
    def of_objects(self, a: Any, b: Any, env: Environment) -> float:
        self.form = COMPUTED
        return unboxed(self.state, self.applied_to(a, b, env))

    @inline
    def applied_to(self, a: Any, b: Any, env: Environment) -> Any:
        value = spanned(a, b) if self.op < 0 else operated(self.op, a, b)
        return self.by_library([a, b], env) if value is DECLINED else value


@final
@cclass
class UnaryOperator(Form):
    """`(x)`, `-x` or `!x`."""

    mark: int
    inner: Kept[Node]

    @cfunc
    def run(self, env: Environment) -> Any:
        value = self.number(env)
        self.state.visible = True
        return reboxed(self.state, self.state.number_tag, value)

    @cfunc
    def number(self, env: Environment) -> float:
        if is_masked(self, env):
            return unboxed(self.state, self.general().run(env))
        number = number_in(self.inner, env)
        if self.mark == ord("("):
            return number
        if self.mark == ord("-") and self.state.number_tag == DOUBLE:
            return -number
        if self.mark == ord("!") and self.state.number_tag == LOGICAL:
            return 1.0 - number
        x = reboxed(self.state, self.state.number_tag, number)
        value = negated(x) if self.mark == ord("-") else inverted(x)
        return unboxed(self.state, self.by_library([x], env) if value is DECLINED else value)


@final
@cclass
class Quotation(Node):
    """Quoted code, or a promise that the library has put into a call."""

    value: Any

    @cfunc
    def run(self, env: Environment) -> Any:
        self.state.visible = True
        return forced(self.value)


@final
@cclass
class MissingTest(Form):
    """`missing(x)`."""

    text: str

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        self.state.visible = True
        if dots_number(self.text):
            args = find_dots(env).args
            return dots_number(self.text) > len(args) or is_missing_argument(
                args[dots_number(self.text) - 1]
            )
        slot = env.slot(self.text)
        if slot is UNBOUND:
            raise r_error(f"'missing({self.text})' did not find an argument", self.expr)
        if type(slot) is DotsBinding:
            return len(typed(DotsBinding, slot).args) == 0
        return (type(slot) is Promise and typed(Promise, slot).is_default) or is_missing_argument(
            slot
        )
