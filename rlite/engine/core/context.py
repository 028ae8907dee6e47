"""What a built-in can find out about the call that it is serving."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, final

from rlite.compiled import cclass
from rlite.engine.core.dispatch import next_method
from rlite.engine.core.dots import names_attrs
from rlite.engine.core.matching import Match
from rlite.engine.core.promises import Promise, as_promise, expression_of, is_missing_argument
from rlite.engine.core.state import Activation, running_state
from rlite.syntax import deparse
from rlite.values import RError
from rlite.values.core.environments import Environment
from rlite.values.core.objects import DOTS, MISSING, Call, Symbol, is_constant
from rlite.values.core.vectors import Pairlist


def matched_call(
    formals: Sequence[str],
    match: Match,
    call: Call,
    args: Sequence[Any],
    env: Environment,
    *,
    expand_dots: bool = True,
) -> Call:
    """`call` with every argument under its full name, in the order of the formals."""
    exprs = [expression_of(as_promise(args[at], call, at)) for at in range(len(args))]
    home = env.where("...") if DOTS in call.args else None
    for number, passed in enumerate(getattr(home and home.vars["..."], "args", ()), 1):
        if passed in args and not is_constant(expression_of(passed)):
            exprs[args.index(passed)] = Symbol(f"..{number}")
    pairs: list[tuple[str | None, Any]] = []
    for formal in formals:
        if formal == "..." and expand_dots:
            pairs += [(match.names[place], exprs[place]) for place in match.dots]
        elif formal == "..." and match.dots:
            attrs = names_attrs(match.dots_names) if any(match.dots_names) else None
            pairs.append((formal, Pairlist([exprs[place] for place in match.dots], attrs)))
        elif formal in match.positions and exprs[match.positions[formal]] is not MISSING:
            pairs.append((formal, exprs[match.positions[formal]]))
    return Call(call.fn, [expr for _, expr in pairs], [name for name, _ in pairs])


@final
@cclass
class Context(Activation):
    """Ask for it as the first parameter."""

    if TYPE_CHECKING:
        match: Match

    @property
    def session(self) -> Any:
        return running_state()

    @property
    def generic(self) -> str:
        """R's `.Generic`, for a group method such as `Ops.factor`."""
        name = self.function.code.name
        if self.dispatch is None and name.startswith(("Ops.", "Math.", "Summary.")):
            raise RError("object '.Generic' not found")
        return name if self.dispatch is None else self.dispatch.generic

    def supplied(self, formal: str) -> bool:
        """R's `!missing(formal)`."""
        at = self.match.positions.get(formal)
        return at is not None and not is_missing_argument(self.args[at])

    def expr(self, formal: str) -> Any:
        """R's `substitute(formal)`; None if it was not supplied."""
        at = self.match.positions.get(formal)
        return None if at is None else expression_of(as_promise(self.args[at], self.written, at))

    def label(self, formal: str) -> str:
        """R's `deparse1(substitute(formal))`."""
        return deparse(self.expr(formal))

    def matched_call(self, name: str | None = None) -> Call:
        """R's `match.call()`, under another function name if one is given."""
        call = matched_call(
            self.function.code.parameters, self.match, self.call, self.args, self.env
        )
        return call if name is None else Call(Symbol(name), call.args, call.names)

    def next_method(self, **changed: Any) -> Any:
        """R's `NextMethod()`. A keyword that names a supplied formal replaces that argument."""
        args, extra = list(self.args), []
        for keyword, value in changed.items():
            name = keyword.replace("_", ".")
            if name in self.match.positions:
                args[self.match.positions[name]] = Promise(self.expr(name), None, value)
            else:
                extra.append((name, value))
        return next_method(self, args, extra, None)
