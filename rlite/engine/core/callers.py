"""Calling one function many times from Python, as `lapply` and `optim` do."""

from __future__ import annotations

from typing import Any, final

from rlite.compiled import cclass, cfunc, typed
from rlite.engine.core.calls import Code
from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.promises import kept_promise
from rlite.engine.core.state import LIBRARY, Activation, State, running_state, tick
from rlite.values.core.environments import Environment
from rlite.values.core.objects import DOTS, Call, Function, Tags


@final
@cclass
class Caller:
    """It takes a value for each of the leading arguments of `call`, and passes `rest` after them."""

    state: State
    function: Any
    call: Call
    env: (
        Environment | None
    )  # None for the frame of the built-in that uses this, if it is ever needed
    names: Tags
    owner: Activation | None
    rest: list[Any]

    def __init__(
        self, function: Function, call: Call, env: Environment, dots: Any, names: Any
    ) -> None:
        self.state, self.function, self.call, self.env = running_state(), function, call, env
        if names is None:
            names = call.names[: call.args.index(DOTS)] if DOTS in call.args else call.names
        self.names = (*names, *dots.names) if dots else tuple(names)
        self.rest = list(dots.args) if dots else []
        self.owner = self.state.top
        if (
            self.owner is not None
            and self.owner.kind == LIBRARY
            and (self.owner.caller is env or self.owner.caller is None)
        ):
            self.env = None

    @cfunc
    def on(self, args: list[Any]) -> Any:
        written = self.call.args
        if len(args) + len(self.rest) != len(self.names):
            raise TypeError("wrong number of arguments")
        for at in range(len(args)):
            args[at] = kept_promise(written[at] if at < len(written) else args[at], args[at])
        args.extend(self.rest)
        code: Code = typed(Function, self.function).code
        tick(self.state)
        if self.env is None and (type(code) is not ClosureCode or self.state.top is not self.owner):
            self.env = typed(Activation, self.owner).frame
        env = typed(Environment, self.env)
        return code.apply(self.state, self.function, args, self.names, self.call, env, None)

    def __call__(self, *args: Any) -> Any:
        return self.on(list(args))

    def each(self, items: Any) -> list[Any]:
        return [self.on([item]) for item in items]

    def across(self, rows: Any) -> list[Any]:
        return [self.on(list(row)) for row in rows]

    def fold(self, done: Any, items: Any, from_right: bool) -> Any:
        for item in items:
            done = self.on([item, done] if from_right else [done, item])
        return done
