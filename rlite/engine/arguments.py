"""The forms in which a built-in can ask for its arguments, named by its Python annotations."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rlite.engine.dispatch import Dispatch, infer_dispatch, next_method
from rlite.engine.evaluator import (
    Promise,
    as_promise,
    expression_of,
    find_function,
    force,
    is_missing_argument,
)
from rlite.engine.frames import current
from rlite.engine.matching import Match, matched_call
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Character,
    Environment,
    Function,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    as_flag,
    as_int,
    as_number,
    as_string,
    box,
    character,
    type_of,
)
from rlite.values.objects import Tags

if TYPE_CHECKING:
    from rlite.engine.session import Session

Choice: TypeAlias = str  # `match.arg` against the default in the signature
Ignored: TypeAlias = Any  # accepted, never evaluated, and known to have no effect on results
Unsupported: TypeAlias = Any  # refused by name, unless it is given its default


class Dots:
    """The evaluated arguments in `...`. Empty ones, as after a trailing comma, are left out."""

    __slots__ = ("_origin", "names", "values")

    def __init__(self, values: list[Any], names: Tags, origin: Any = None) -> None:
        self.values = values  # boxed or not
        self.names = names  # None where there is none
        self._origin = origin  # the call, its arguments, and the positions of these among them

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        """The values, boxed."""
        return map(box, self.values)

    @property
    def args(self) -> list[Any]:
        """The values with their code, for passing on."""
        if self._origin is None:
            return self.values
        call, args, positions = self._origin
        return [as_promise(args[at], call, at) for at in positions]

    @property
    def exprs(self) -> list[Value]:
        return [expression_of(arg) for arg in self.args]

    def get(self, name: str, default: Any = None) -> Any:
        return self.values[self.names.index(name)] if name in self.names else default

    def as_list(self) -> List:
        return List(self.values.copy(), names_attrs(self.names) if any(self.names) else None)


@functools.lru_cache(256)
def names_attrs(names: Tags) -> dict[str, Any]:
    """Lists from the same call share their names, and so the index of them."""
    return {"names": character([name or "" for name in names])}


class Subscripts(Dots):
    """Like `Dots`, but an empty argument is kept, as MISSING."""

    __slots__ = ()


class LazyDots:
    """The arguments in `...` as promises, for passing on or for evaluating elsewhere."""

    __slots__ = ("args", "names")

    def __init__(self, args: Sequence[Promise] = (), names: Tags = ()) -> None:
        self.args, self.names = args, names

    def __len__(self) -> int:
        return len(self.args)

    @property
    def exprs(self) -> list[Value]:
        return [arg.expr for arg in self.args]

    def get(self, name: str, default: Any = None) -> Any:
        return self.args[self.names.index(name)].force() if name in self.names else default

    def without(self, *names: str) -> LazyDots:
        kept = [at for at, name in enumerate(self.names) if name not in names]
        return LazyDots([self.args[at] for at in kept], tuple(self.names[at] for at in kept))

    def evaluated(self) -> Dots:
        kept = [at for at, arg in enumerate(self.args) if arg.expr is not MISSING]
        origin = Call(None), self.args, kept
        return Dots(
            [self.args[at].force() for at in kept], tuple(self.names[at] for at in kept), origin
        )


class Context:
    """The call that a built-in is serving. Ask for it as the first parameter."""

    __slots__ = ("args", "call", "dispatch", "env", "function", "match")

    def __init__(
        self,
        function: Function,
        call: Call,
        env: Environment,
        dispatch: Dispatch | None,
        match: Match,
        args: tuple[Any, ...],
    ) -> None:
        self.function = function
        self.call = call
        self.env = env  # where the call was made: R's parent.frame()
        self.dispatch = dispatch
        self.match = match
        self.args = args

    @property
    def session(self) -> Session:
        return current()

    @property
    def generic(self) -> str:
        """R's `.Generic`, for a group method such as `Ops.factor`."""
        if self.dispatch is None and self.function.code.name.startswith(
            ("Ops.", "Math.", "Summary.")
        ):
            raise RError("object '.Generic' not found")
        return self.dispatch.generic if self.dispatch else self.function.code.name

    def supplied(self, formal: str) -> bool:
        """R's `!missing(formal)`."""
        at = self.match.positions.get(formal)
        return at is not None and not is_missing_argument(self.args[at])

    def expr(self, formal: str) -> Value:
        """R's `substitute(formal)`; None if it was not supplied."""
        at = self.match.positions.get(formal)
        return None if at is None else expression_of(as_promise(self.args[at], self.call, at))

    def label(self, formal: str) -> str:
        """R's `deparse1(substitute(formal))`."""
        return deparse(self.expr(formal))

    def matched_call(self, name: str | None = None) -> Call:
        """R's `match.call()`, under another function name if one is given."""
        call = matched_call(
            self.function.code.parameters, self.match, self.call, self.args, self.env
        )
        return call if name is None else Call(Symbol(name), call.args, call.names)

    def next_method(self, **changed: Value) -> Any:
        """R's `NextMethod()`. A keyword that names a supplied formal replaces that argument."""
        code, args, extra = self.function.code, list(self.args), []
        chosen = self.dispatch or infer_dispatch(self.function, code.name, force(args[0]), None)
        for keyword, value in changed.items():
            name = keyword.replace("_", ".")
            if name in self.match.positions:
                at = self.match.positions[name]
                args[at] = Promise(self.expr(name), None, value)
            else:
                extra.append((name, value))
        return next_method(chosen, self.call, self.env, self.match.names, args, extra)


def match_function(value: Value, env: Environment) -> Function:
    """R's `match.fun`."""
    if isinstance(value, Function):
        return value
    if isinstance(value, str | Symbol) or (isinstance(value, Character) and len(value) == 1):
        return find_function(env, as_string(value))
    raise RError(f"'{deparse(value)}' is not a function, character or symbol")


def _of_kind(kind: type) -> Callable[[Value, str], Any]:
    def convert(value: Value, name: str) -> Any:
        boxed = box(value)
        if isinstance(boxed, kind):
            return boxed
        if boxed is None and issubclass(kind, Vector):
            return (List if kind is List else Logical).filled(0)
        raise RError(f"invalid '{name}' argument of type '{type_of(value)}'")

    return convert


# annotation -> (the type that needs no conversion, the conversion)
CONVERSIONS: dict[str, tuple[type | None, Callable[[Value, str], Any]]] = {
    "float": (float, as_number),
    "int": (int, as_int),
    "bool": (bool, as_flag),
    "str": (str, as_string),
    "Boxed": (None, lambda value, _name: box(value)),
    "Vector": (None, _of_kind(Vector)),
    "Atomic": (None, _of_kind(Atomic)),
    "List": (List, _of_kind(List)),
    "Call": (Call, _of_kind(Call)),
    "Environment": (None, _of_kind(Environment)),
}
