"""The forms in which a built-in can ask for its `...`."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, final

from rlite.compiled import cclass
from rlite.engine.core.promises import as_promise, expression_of
from rlite.values.core.constructors import box, character
from rlite.values.core.objects import MISSING, Call, Tags
from rlite.values.core.vectors import List


@functools.lru_cache(256)
def names_attrs(names: Tags) -> dict[str, Any]:
    """Lists from the same call share their names, and so the index of them."""
    return {"names": character([name or "" for name in names])}


@cclass
class Dots:
    """The evaluated arguments in `...`. Empty ones, as after a trailing comma, are left out."""

    values: Any  # a list of them, boxed or not
    names: Any  # a tuple, with None where there is no name
    origin: Any  # the call, its arguments, and the positions of these among them

    def __init__(self, values: list[Any], names: Tags, origin: Any = None) -> None:
        self.values, self.names, self.origin = values, names, origin

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        """The values, boxed."""
        return iter([box(value) for value in self.values])

    @property
    def args(self) -> list[Any]:
        """The values with their code, for passing on."""
        if self.origin is None:
            return self.values
        call, args, positions = self.origin
        return [as_promise(args[at], call, at) for at in positions]

    @property
    def exprs(self) -> list[Any]:
        return [expression_of(arg) for arg in self.args]

    def get(self, name: str, default: Any = None) -> Any:
        return self.values[self.names.index(name)] if name in self.names else default

    def as_list(self) -> List:
        return List(list(self.values), names_attrs(self.names) if any(self.names) else None)


@final
@cclass
class Subscripts(Dots):
    """Like `Dots`, but an empty argument is kept, as MISSING."""


@final
@cclass
class LazyDots:
    """The arguments in `...` as promises, for passing on or for evaluating elsewhere."""

    args: Any
    names: Any

    def __init__(self, args: Any = (), names: Any = ()) -> None:
        self.args, self.names = args, names

    def __len__(self) -> int:
        return len(self.args)

    @property
    def exprs(self) -> list[Any]:
        return [arg.expr for arg in self.args]

    def get(self, name: str, default: Any = None) -> Any:
        return self.args[self.names.index(name)].force() if name in self.names else default

    def without(self, *names: str) -> LazyDots:
        kept = [at for at, name in enumerate(self.names) if name not in names]
        return LazyDots([self.args[at] for at in kept], tuple([self.names[at] for at in kept]))

    def evaluated(self) -> Dots:
        kept = [at for at, arg in enumerate(self.args) if arg.expr is not MISSING]
        names = tuple([self.names[at] for at in kept])
        return Dots([self.args[at].force() for at in kept], names, (Call(None), self.args, kept))
