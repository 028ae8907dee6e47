"""Assignment to variables and to replacement calls such as `names(x)[2] <- value`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.engine.analysis import EXTRACTORS
from rlite.engine.conditions import fail
from rlite.engine.evaluator import (
    READY,
    Promise,
    as_function,
    evaluate,
    expand_arguments,
    find_function,
    load,
    site_of,
)
from rlite.engine.frames import current
from rlite.engine.mutation import store, store_nested
from rlite.values import DOTS, Call, Environment, RError, Symbol, Value, is_call_to, is_object
from rlite.values.objects import Tags, rebound_operators

_TEMPORARY = Symbol("*tmp*")


def outer_home(env: Environment, name: str) -> Environment:
    """Where `<<-` assigns."""
    scope = env.parent
    while scope is not None and name not in scope.vars:
        scope = scope.parent
    return scope or current().global_env


def assign_local(env: Environment, name: str, value: Value) -> Value:
    env.set(name, value)
    return value


def assign_outer(env: Environment, name: str, value: Value) -> Value:
    outer_home(env, name).set(name, value)
    return value


class _Step:
    """One call in a target, such as the `[2]` or the `names()` of `names(x)[2]`."""

    def __init__(self, call: Call, value: Value) -> None:
        self.operator = call.head
        self.args, self.names = site_of(call).args[1:], call.names[1:]
        self.getter = Call(call.fn, (_TEMPORARY, *call.args[1:]), call.names)
        self.setter = Call(
            self._setter_name(call.fn), (*self.getter.args, value), (*call.names, "value")
        )

    @staticmethod
    def _setter_name(head: Any) -> Value:
        if isinstance(head, Symbol):
            return Symbol(f"{head.name}<-")
        if is_call_to(head, "::", ":::"):
            return Call(head.fn, (head.args[0], _Step._setter_name(head.args[1])))
        raise RError("invalid function in complex assignment")

    @property
    def is_subscript(self) -> bool:
        plain = self.operator in EXTRACTORS and DOTS not in self.args and not any(self.names)
        return plain and not rebound_operators.intersection((self.operator, f"{self.operator}<-"))


def _apply(call: Call, whole: Call, env: Environment, names: Tags, *args: Any) -> Value:
    head = call.head
    function = find_function(env, head, call) if head else as_function(evaluate(call.fn, env))
    enter = function.code.entry(names, call)
    # A primitive's error is reported against the whole assignment.
    blamed = (
        whole if getattr(function.code, "primitive", False) and not is_object(args[0]) else call
    )
    return enter(function, blamed, env, None, *args)


class Replacement:
    """An assignment whose target is a call, taken apart once."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.outer = call.head == "<<-"
        self.steps: list[_Step] = []  # innermost first
        target = call.args[0]
        while isinstance(target, Call) and target.args:
            self.steps.insert(0, _Step(target, Symbol("*vtmp*") if self.steps else call.args[1]))
            target = target.args[0]
        if not isinstance(target, Symbol | str):
            raise RError("target of assignment expands to non-language object", call)
        self.name = target if isinstance(target, str) else target.name
        self.operators = [step.operator or "" for step in self.steps]

    @property
    def by_subscripts(self) -> bool:
        """Whether it only indexes, so that its subscripts can be evaluated beforehand."""
        return all(step.is_subscript for step in self.steps)

    def run(self, env: Environment, value: Value) -> Value:
        if self.by_subscripts:
            subscripts = [
                [
                    load(env, a.name, True) if type(a) is Symbol else evaluate(a, env)
                    for a in step.args
                ]
                for step in self.steps
            ]
            return self.operate(env, value, *subscripts)
        arguments = [expand_arguments(step.args, step.names, env) for step in self.steps]
        return self._copying(env, value, arguments)

    def operate(self, env: Environment, value: Value, *subscripts: Sequence[Any]) -> Value:
        name, call = self.name, self.call
        variables = outer_home(env, name).vars if self.outer else env.vars
        if type(variables) is dict:
            try:
                if type(variables.get(name)) not in READY and not self._localise(env, variables):
                    pass
                elif len(subscripts) == 1:
                    if store(variables, name, self.operators[0], subscripts[0], value, env):
                        return value
                elif store_nested(variables, name, self.operators, subscripts, value, env):
                    return value
            except Exception as error:
                raise fail(error, call) from None
        pairs = zip(subscripts, self.steps, strict=True)
        return self._copying(env, value, [(indices, step.names) for indices, step in pairs])

    def _localise(self, env: Environment, variables: dict[str, Any]) -> bool:
        """An environment is changed through any name for it, so its parts can stay in place."""
        if not self.outer and isinstance(variables.get(self.name), Promise | None):
            found = load(env, self.name)
            if isinstance(found, Environment):
                variables[self.name] = found
                return True
        return False

    def _copying(
        self, env: Environment, value: Value, arguments: Sequence[tuple[Any, Tags]]
    ) -> Value:
        parts = [load(env.parent or env if self.outer else env, self.name)]
        for step, (args, names) in zip(self.steps[:-1], arguments, strict=False):
            parts.append(_apply(step.getter, self.call, env, (None, *names), parts[-1], *args))
        changed = value
        for step, (args, names) in zip(reversed(self.steps), reversed(arguments), strict=True):
            changed = _apply(
                step.setter, self.call, env, (None, *names, "value"), parts.pop(), *args, changed
            )
        (assign_outer if self.outer else assign_local)(env, self.name, changed)
        return value


def replacement_of(call: Call) -> Replacement:
    site = site_of(call)
    if site.derived is None:
        site.derived = Replacement(call)
    return site.derived


def assign(call: Call, env: Environment) -> Value:
    """Any of `<-`, `=` and `<<-`, not compiled."""
    if len(call.args) != 2:
        raise RError("invalid assignment", call)
    target = call.args[0]
    if not isinstance(target, Symbol | str | Call):
        raise RError("invalid (do_set) left-hand side to assignment", call)
    value = evaluate(call.args[1], env)
    if isinstance(target, Call):
        replacement_of(call).run(env, value)
    else:
        name = target if isinstance(target, str) else target.name
        (assign_outer if call.head == "<<-" else assign_local)(env, name, value)
    current().visible = False
    return value
