"""Which R variables machine code uses, and how they travel through the memory it shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.engine.core.indexing import indexes_plainly
from rlite.engine.core.promises import Promise
from rlite.engine.core.variables import lookup_function
from rlite.engine.native.ir import DOUBLE, INTEGER, LOGICAL, UNSET, Unsuitable
from rlite.values import (
    NA,
    NA_INTEGER,
    Array,
    Closure,
    Double,
    Environment,
    Integer,
    List,
    Logical,
    Value,
    as_number,
    attr,
    box,
    coerce,
    dim_of,
    dimnames_of,
    unbox,
)
from rlite.values.core.environments import Delayed
from rlite.values.core.vectors import position_of

TAGS = {
    bool: LOGICAL,
    int: INTEGER,
    float: DOUBLE,
    Logical: LOGICAL,
    Integer: INTEGER,
    Double: DOUBLE,
}
FUEL, POLL, POLL_ARGUMENT, DEPTH, STREAM, SHADOW, FIRST_FREE = range(7)
POINTER, LENGTH, CAPACITY, ROWS, COLUMNS, TAG = range(6)  # of a vector, from its first cell
DIM_ONLY, UNNAMED, ANY = range(3)  # the attributes that a vector may have, short of a class
SHORT = 8192  # on longer vectors, numpy is as fast as machine code of our own

# Where a variable is: the environment to look from (None: that of the code), and names joined by `$`.
Path = tuple[Environment | None, tuple[str, ...]]


@dataclass
class Variable:
    cell: int  # its value; the next cell is its tag
    written: bool = False


@dataclass(eq=False)
class Vector:
    cell: int
    kind: Any  # None for scratch space, which holds doubles and has a tag
    fixed: Any = None  # the vector itself, if it is not a variable
    written: bool = False
    replaced: bool = False  # whether it is assigned as a whole, so that its length may change
    attributes: int = ANY


def peek(path: Path, env: Environment) -> Any:
    """The value at a path, if that runs no code; else None."""
    home = (path[0] or env).where(path[1][0])
    value = home and home.vars[path[1][0]]
    for member in (*path[1][1:], None):
        if isinstance(value, Promise):
            value = value.value if value.env is None else None
        elif isinstance(value, Delayed):
            value = value.force() if value.is_constant else None
        if member is None:
            break
        if not isinstance(value, List | Environment) or not indexes_plainly(value, env, "$"):
            return None
        if isinstance(value, Environment):
            value = value.vars.get(member)
        else:
            value = (
                value.data[at] if (at := position_of(attr(value, "names"), member)) >= 0 else None
            )
    return value


def as_value(value: float, tag: int) -> Value:
    if tag == DOUBLE:
        return value
    if value != value:
        return NA if tag == LOGICAL else NA_INTEGER
    return bool(value) if tag == LOGICAL else int(value)


def _attribute_level(x: Any) -> int:
    if x.attrs.keys() == {"dim"} and len(dim_of(x) or ()) == 2:
        return DIM_ONLY
    # A single element keeps a name unless there are none, or one from each of two dimensions.
    labelled = [names is not None for names in dimnames_of(x)]
    return (
        UNNAMED
        if attr(x, "names") is None and (labelled == [True, True] or not any(labelled))
        else ANY
    )


class Layout:
    def __init__(self) -> None:
        self.size = FIRST_FREE
        self.variables: dict[Path, Variable] = {}
        self.vectors: dict[Any, Vector] = {}
        self.scratches: list[Vector] = []
        self.functions: dict[tuple[Environment | None, str], tuple[Any, Environment | None]] = {}

    def allocate(self, cells: int) -> int:
        self.size += cells
        return self.size - cells

    def variable(self, path: Path) -> Variable:
        if path not in self.variables:
            self.variables[path] = Variable(self.allocate(2))
        return self.variables[path]

    def vector(self, key: Any, example: Any, *, fixed: bool = False) -> Vector:
        kind = getattr(box(example), "kind", None)
        if kind not in TAGS or attr(example, "class") is not None:
            raise Unsuitable
        if key not in self.vectors:
            self.vectors[key] = Vector(self.allocate(6), kind, example if fixed else None)
        return self.vectors[key]

    def scratch(self) -> Vector:
        self.scratches.append(Vector(self.allocate(6), None))
        return self.scratches[-1]

    @staticmethod
    def identify(
        scope: Environment | None, name: str, env: Environment
    ) -> tuple[Any, Environment | None]:
        """A function's code, and its enclosure unless that is `env`."""
        function = lookup_function(scope or env, name)
        enclosure = function.env if isinstance(function, Closure) else None
        return function and function.code, None if enclosure is env else enclosure

    def check(self) -> None:
        """A variable that changes must be used in one way only."""
        changing = {path[1][0] for path, each in self.variables.items() if each.written}
        changing |= {path[1][0] for path, each in self.vectors.items() if each.written}
        uses = [
            *self.variables,
            *(path for path, each in self.vectors.items() if each.fixed is None),
        ]
        self.changing = changing
        self.members = [
            (scope, names[:end])
            for scope, names in uses
            for end in range(2, len(names) + 1)
            if names[end - 1] in changing
        ]
        self.space = np.empty((len(self.scratches), SHORT))
        self.outside = [
            (scope, names[0]) for scope, names in uses if scope is not None and names[0] in changing
        ]
        own = [names for scope, names in uses if scope is None and names[0] in changing]
        if len(own) != len({names[0] for names in own}):
            raise Unsuitable

    def fits(self, env: Environment) -> bool:
        """Whether the functions and vectors in `env` are like those that the code was made for."""
        if (
            env.is_sealed
            or any(map(env.is_guarded, self.changing))
            or any(scope.where(name) in (env, env.where(name)) for scope, name in self.outside)
        ):
            return False
        # A variable that changes could be read by another route, as in `self$k`.
        for scope, names in self.members:
            if peek((scope, names[:-1]), env) in (env, env.where(names[-1])):
                return False
        if any(self.identify(*key, env) != known for key, known in self.functions.items()):
            return False
        for path, vector in self.vectors.items():
            x = vector.fixed or box(peek(path, env))
            if getattr(x, "kind", None) is not vector.kind:
                return False
            if x.attrs and ("class" in x.attrs or _attribute_level(x) > vector.attributes):
                return False
        return True

    def fill(self, memory: Array, env: Environment) -> list[Any]:
        """Put the variables into `memory`. Returns what must stay alive while the code runs."""
        cells, numbers, alive = memory.data, memory.view(np.float64), []
        for path, vector in self.vectors.items():
            if vector.written:
                _make_private(env, path[1][0], SHORT * vector.replaced)
        for path, vector in self.vectors.items():
            x = vector.fixed or box(peek(path, env))
            data = x.data if vector.written else np.ascontiguousarray(x.data)
            growable = vector.written and not x.attrs
            dim = dim_of(x) or ()
            alive.append(data)
            cells[vector.cell + POINTER], cells[vector.cell + LENGTH] = data.ctypes.data, len(data)
            cells[vector.cell + CAPACITY] = x.capacity if growable else len(data)
            cells[vector.cell + ROWS], cells[vector.cell + COLUMNS] = (
                dim if len(dim) == 2 else (-1, -1)
            )
        start = self.space.ctypes.data if self.scratches else 0
        for at, scratch in enumerate(self.scratches):
            memory[scratch.cell : scratch.cell + 5] = start + 8 * SHORT * at, 0, SHORT, -1, -1
        for path, variable in self.variables.items():
            value = unbox(peek(path, env))
            tag = TAGS.get(type(value), UNSET)
            if tag and (not hasattr(value, "data") or (not value.attrs and len(value) == 1)):
                numbers[variable.cell], cells[variable.cell + 1] = as_number(value), tag
        return alive

    def scratch_value(self, vector: Vector, memory: Array, start: int) -> Value:
        numbers = self.space[self.scratches.index(vector), start : memory[vector.cell + LENGTH]]
        return coerce(
            Double(numbers.copy()), (Logical, Integer, Double)[memory[vector.cell + TAG] - 1]
        )

    def write_back(self, memory: Array, before: Array, env: Environment) -> None:
        cells, numbers, earlier = memory.data, memory.view(np.float64).data, before.data
        for (_, names), variable in self.variables.items():
            at = variable.cell
            if variable.written and (cells[at] != earlier[at] or cells[at + 1] != earlier[at + 1]):
                env.set(names[0], as_value(numbers[at], cells[at + 1]))
        for path, vector in self.vectors.items():
            if vector.written and cells[vector.cell + LENGTH] != earlier[vector.cell + LENGTH]:
                env.vars[path[1][0]].resize(cells[vector.cell + LENGTH])


def _make_private(env: Environment, name: str, room: int) -> None:
    """Bind `name` in `env` to a vector that nothing else refers to."""
    if not env.owns(name):
        x = box(peek((None, (name,)), env))
        env.set(name, x.kind(x.data.copy(), x.attrs))
    if room:
        env.vars[name].reserve(room)
