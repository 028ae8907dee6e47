"""Blocks, branches, loops and the jumps out of them."""

from __future__ import annotations

from typing import Any, cast, final

from rlite.compiled import Kept, ccall, cclass, cfunc, inline, typed
from rlite.engine.core.closures import BREAK, RETURN, Signal
from rlite.engine.core.dispatch import use_method
from rlite.engine.core.forms import Form, is_masked
from rlite.engine.core.signals import r_error
from rlite.engine.core.state import Node, tick
from rlite.engine.core.unboxed import number_in, reboxed, unboxed
from rlite.engine.core.variables import Variable, operand
from rlite.engine.jumps import LoopJump, Return
from rlite.values import as_logicals, as_number, as_string, factor_labels, warn
from rlite.values.coercion import TRUTH_WORDS
from rlite.values.core.attributes import is_atomic, is_character, is_factor, length
from rlite.values.core.constructors import box
from rlite.values.core.environments import Environment
from rlite.values.core.memory import LOGICAL, ready, size
from rlite.values.core.objects import MISSING, Call
from rlite.values.core.vectors import (
    NA,
    NA_LGL,
    NA_REAL,
    NOT_A_VECTOR,
    Atomic,
    Character,
    List,
    Logical,
    Span,
    Vector,
    as_vector,
    element_at,
    has_class,
    new_vector,
    real_at,
)
from rlite.values.short.selection import offset_of
from rlite.values.short.shapes import is_number, lone_number


@final
@cclass
class Block(Form):
    statements: list[Any]

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        last = len(self.statements) - 1
        for at in range(last + 1):
            if self.state.stepper is not None:
                self.state.stepper.step(self.expr, at, env)
            value = typed(Node, self.statements[at]).run(env)
            if at == last or type(value) is Signal:
                return value
            value = None  # or it would look shared
        self.state.visible = True
        return None


@ccall
def truth(value: Any, call: Any) -> bool:
    """The condition of `if` or `while`."""
    number = lone_number(value)
    if number == number:
        return number != 0
    x = box(value)
    if length(x) != 1:
        raise r_error(
            "the condition has length > 1" if length(x) else "argument is of length zero", call
        )
    flag = as_logicals(x)[0] if isinstance(x, Atomic) else NA_LGL
    if flag != NA_LGL:
        return bool(flag)
    if type(x) is Logical:
        raise r_error("missing value where TRUE/FALSE needed", call)
    raise r_error("argument is not interpretable as logical", call)


@inline
def is_met(test: Node, env: Environment, call: Any) -> bool:
    number = number_in(test, env)
    if test.state.number_tag != NOT_A_VECTOR and number == number:
        return number != 0
    return truth(reboxed(test.state, test.state.number_tag, number), call)


@final
@cclass
class If(Form):
    test: Kept[Node]
    then: Kept[Node]
    otherwise: Node | None = None

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        if is_met(self.test, env, self.expr):
            if self.state.stepper is not None:
                self.state.stepper.step(self.expr, 1, env)
            return self.then.run(env)
        if self.otherwise is not None:
            if self.state.stepper is not None:
                self.state.stepper.step(self.expr, 2, env)
            return self.otherwise.run(env)
        self.state.visible = False
        return None


@final
@cclass
class ShortCircuit(Form):
    decisive: bool  # True for `||`, False for `&&`
    left: Kept[Node]
    right: Kept[Node]

    @cfunc
    def run(self, env: Environment) -> Any:
        value = self.number(env)
        self.state.visible = True
        return reboxed(self.state, self.state.number_tag, value)

    @cfunc
    def number(self, env: Environment) -> float:
        if is_masked(self, env):
            return unboxed(self.state, self.general().run(env))
        x = number_in(self.left, env)
        if self.state.number_tag != LOGICAL:
            x = self.flag(reboxed(self.state, self.state.number_tag, x), "x")
        if x != self.decisive:
            y = number_in(self.right, env)
            if self.state.number_tag != LOGICAL:
                y = self.flag(reboxed(self.state, self.state.number_tag, y), "y")
            x = y if x == x or y == self.decisive else x
        if x != x:
            return unboxed(self.state, NA)
        self.state.number_tag = LOGICAL
        return x

    @cfunc
    def flag(self, value: Any, side: str) -> float:
        """1, 0 or NaN."""
        number = lone_number(value)
        if number == number:
            return 1.0 if number != 0 else 0.0
        x = box(value)
        if not isinstance(x, Atomic) or (
            type(x) is Character and not TRUTH_WORDS.keys() >= {*x.data}
        ):
            raise r_error(f"invalid '{side}' type in 'x {self.name.text} y'", self.expr)
        if len(x) > 1:
            raise r_error(f"'length = {len(x)}' in coercion to 'logical(1)'", self.expr)
        return real_at(as_vector(Logical(as_logicals(x))), 0) if len(x) else NA_REAL


@final
@cclass
class Leave(Form):
    """`return`, `break` or `next`."""

    sign: Signal
    result: Node | None = None
    raises: bool

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        if self.result is None:
            if self.raises:
                raise LoopJump(env, leaves=self.sign is BREAK)
            return self.sign
        value = self.result.run(env)
        if self.raises:
            raise Return(env, value)
        self.state.returned = value
        return RETURN


@final
@cclass
class Redirection(Node):
    """The work of `UseMethod("name")`, which stands inside a `Leave`."""

    @cfunc
    def run(self, env: Environment) -> Any:
        return use_method(self.expr, env, MISSING)


@final
@cclass
class Loop(Form):
    """`for`, if it has a variable; else `while` or `repeat`."""

    variable: Variable | None = None
    head: Node  # the sequence, or the condition
    body: Kept[Node]
    fuel: int = 0  # turns to go until the native tier is asked
    hot_spot: Any = None

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        items = None if self.variable is None else self.sequence(operand(self.head, env), env)
        done: list[int] = [0]  # it outlives an exception
        while True:
            try:
                outcome = self.turns(env, items, done)
            except LoopJump as jump:
                if jump.env is not env:
                    raise
                if not jump.leaves:
                    continue
                outcome = None
            if outcome is None:
                self.state.visible = False
            return outcome

    @cfunc
    def sequence(self, value: Any, env: Environment) -> Vector:
        x = box(value)
        if has_class(x) and is_factor(x):
            x = factor_labels(x)
        if isinstance(x, Call):
            x = List([x.fn, *x.args])
        if x is not None and not isinstance(x, Vector):
            raise r_error("invalid for() loop sequence", self.expr)
        if x is None or size(typed(Vector, x)) == 0:
            typed(Variable, self.variable).store(env, None)
        return new_vector(LOGICAL, 0) if x is None else x

    @cfunc
    def turns(self, env: Environment, items: Vector | None, done: list[int]) -> Any:
        at: int = done[0]
        span: Span | None = None
        count: int = 0
        if items is not None:
            span = items.compute if type(items.compute) is Span else None
            count = ready(items) if span is None else span.count
        try:
            while is_met(self.head, env, self.expr) if items is None else at < count:
                if span is not None:
                    typed(Variable, self.variable).store(env, span.first + at * span.step)
                elif items is not None:
                    typed(Variable, self.variable).store(env, element_at(items, at))
                at += 1
                if self.state.stepper is not None:
                    self.state.stepper.step(self.expr, -1, env)
                outcome = self.body.run(env)
                if outcome is BREAK:
                    break
                if outcome is RETURN:
                    return outcome
                outcome = None
                tick(self.state)
                self.fuel -= 1
                if self.state.stepper is not None:
                    self.state.stepper.step(self.expr, 0, env)
                elif self.fuel <= 0:
                    at, self.fuel = cast(Any, self.state).tier.loop(self, env, items, at)
                    if at < 0:
                        break
        finally:
            done[0] = at
        return None


@final
@cclass
class Switch(Form):
    selector: Kept[Node]
    alternatives: list[Any]  # None for an empty one
    by_name: dict[str, Any]
    default: Node | None = None
    default_count: int = 0

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        key = operand(self.selector, env)
        if type(key) is not str and not is_number(key):
            key = self.plain(key)
        if type(key) is str:
            if self.default_count > 1:
                raise r_error("duplicate 'switch' defaults", self.expr)
            chosen = self.by_name.get(key, self.default)
        else:
            at = offset_of(key, len(self.alternatives))
            chosen = None if at < 0 else self.alternatives[at]
            if chosen is None and at >= 0:
                raise r_error("empty alternative in numeric switch", self.expr)
        if chosen is not None:
            return typed(Node, chosen).run(env)
        self.state.visible = False
        return None

    @cfunc
    def plain(self, key: Any) -> Any:
        if not is_atomic(key) or length(key) != 1:
            raise r_error("EXPR must be a length 1 vector", self.expr)
        if is_character(key):
            return str(as_string(key))
        if is_factor(key):
            warn('EXPR is a "factor", treated as integer.', self.expr)
        return float(as_number(key))
