"""`x[...]`, `x[[...]]` and `x$name`."""

from __future__ import annotations

from typing import Any, Final, final

from rlite.compiled import Kept, cclass, cfunc, inline, typed
from rlite.engine.core.calls import applied
from rlite.engine.core.dispatch import find_method
from rlite.engine.core.forms import Form, is_masked
from rlite.engine.core.promises import Promise, promise_of
from rlite.engine.core.state import COMPUTED, NUMERIC, Node, State, running_state
from rlite.engine.core.unboxed import reboxed, subscript_in, unboxed
from rlite.engine.core.variables import operand, operand_or_missing
from rlite.values.core.attributes import is_factor
from rlite.values.core.environments import Closure, Environment, Guarded
from rlite.values.core.memory import (
    DOUBLE,
    HAS_CLASS,
    HAS_DIM,
    HAS_DIMNAMES,
    INTEGER,
    LIST,
    RObject,
    int_at,
    items_of,
    ready,
    size,
    spare_list,
    traits_of,
    trunc,
    truncated,
)
from rlite.values.core.objects import Attrs, Call
from rlite.values.core.vectors import (
    NOT_A_VECTOR,
    Double,
    Integer,
    List,
    Logical,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_attributes,
    is_scalar,
    label_list,
    position_of,
    real_at,
    tag_of,
)
from rlite.values.short.selection import block_of, cell_offset, element_of, offset_of, subset_of
from rlite.values.short.shapes import DECLINED, dim_in

SUBSET: Final = 0
ELEMENT: Final = 1
MEMBER: Final = 2

# What an object's class does to an indexing operator.
NO_CLASS: Final = 0
NO_METHOD: Final = 1
FRAME_METHOD: Final = 2  # the library's own for data frames, which takes a column as a list would
OWN_METHOD: Final = 3


@final
@cclass
class Shape:
    """What one operator in the code has learnt of the attributes that it last met. They never change."""

    generic: str
    keeps_names: bool = False  # names that are kept here can no longer grow in place
    attrs: Attrs | None = None
    version: int = 0
    known: int = 0
    rows: int = 0  # both are 0 unless it is a matrix whose cells have no names
    columns: int = 0
    key: Any = None  # a name, and where it stands
    key_at: int = 0

    def __init__(self, generic: str) -> None:
        self.generic = generic

    @inline
    def treatment(self, x: Any, state: State, env: Environment) -> int:
        if not has_attributes(x):
            return NO_CLASS
        if typed(RObject, x).attrs is self.attrs and self.version == state.indexing_version:
            return self.known
        return self.learn(typed(Attrs, typed(RObject, x).attrs), state, env)

    @cfunc
    def learn(self, attrs: Attrs, state: State, env: Environment) -> int:
        if not self.keeps_names and not traits_of(attrs) & (HAS_CLASS | HAS_DIM):
            return NO_CLASS
        self.attrs, self.key, self.rows, self.columns = None, None, 0, 0
        classes = attrs.get("class") if traits_of(attrs) & HAS_CLASS else None
        self.known = NO_CLASS if classes is None else _treatment(state, self.generic, classes, env)
        dim = dim_in(attrs)
        if (
            dim is not None
            and size(dim) == 2
            and classes is None
            and not traits_of(attrs) & HAS_DIMNAMES
        ):
            self.rows, self.columns = int_at(dim, 0), int_at(dim, 1)
        self.attrs, self.version = attrs, state.indexing_version
        return self.known

    @inline
    def member_at(self, attrs: Attrs | None, key: Any) -> int:
        """Where a list keeps the element of exactly this name; -1 if nowhere."""
        if attrs is None:
            return -1
        if attrs is not self.attrs:
            return position_of(attrs.get("names"), key)
        if key is not self.key:
            self.key, self.key_at = key, position_of(attrs.get("names"), key)
        return self.key_at

    @inline
    def cell_at(self, v: Vector, row: Any, column: Any) -> int:
        if v.attrs is None or v.attrs is not self.attrs:
            return -1
        i, j = offset_of(row, self.rows), offset_of(column, self.columns)
        return i + j * self.rows if i >= 0 and j >= 0 and i + j * self.rows < ready(v) else -1


@cfunc
def _treatment(state: State, generic: str, classes: Any, env: Environment) -> int:
    """Where a method exists that some code can see, only the general route can tell who sees it."""
    if state.formal_methods and attributes_of(classes) is not None:  # an S4 class
        return OWN_METHOD
    labels = label_list(classes)
    known = state.methods.get((generic, *labels))
    if known is None or known[0] != state.indexing_version:
        found = NO_METHOD
        for label in labels:
            name = f"{generic}.{label}"
            if name in state.indexing_methods:
                is_library = label == "data.frame" and type(find_method(name, env)) is not Closure
                found = FRAME_METHOD if is_library else OWN_METHOD
                break
        known = state.methods[(generic, *labels)] = state.indexing_version, found
    return known[1]


def indexes_plainly(x: Any, env: Environment, generic: str) -> bool:
    """Whether this operator takes an element from `x` as from a plain list or environment."""
    return Shape(generic).treatment(x, running_state(), env) != OWN_METHOD


@final
@cclass
class Index(Form):
    operator: int
    target: Kept[Node]
    first: Kept[Node]
    second: Node | None = None  # if there are just two, and no `drop`
    subscripts: list[Any] | None  # all of them, if there are more than one
    drop: Node | None = None
    shape: Shape
    last_key: Any = None  # the variable that was last read from an environment

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        if self.form != NUMERIC:
            return self.of(operand(self.target, env), env, self.expr)
        value = self.element(env)
        return reboxed(self.state, self.state.number_tag, value)

    @cfunc
    def number(self, env: Environment) -> float:
        return (
            unboxed(self.state, self.general().run(env))
            if is_masked(self, env)
            else self.element(env)
        )

    @inline
    def element(self, env: Environment) -> float:
        """`x[i]` or `x[i, j]`, which is most often one number."""
        x, state = operand(self.target, env), self.state
        if not (
            type(x) is Double
            or type(x) is Logical
            or (type(x) is Integer and typed(Integer, x).compute is None)
        ):
            return self.as_objects(self.of(x, env, self.expr))
        v, is_cell = typed(Vector, x), self.subscripts is not None
        if is_cell:
            is_plain = (
                v.attrs is self.shape.attrs and self.shape.rows > 0 and self.second is not None
            )
        else:
            is_plain = v.attrs is None
        if not is_plain:
            return self.as_objects(self.of(x, env, self.expr))
        rows = self.shape.rows if is_cell else ready(v)
        i = subscript_in(self.first, env)
        first = state.number_tag
        at = truncated(i) - 1 if INTEGER <= first <= DOUBLE and 1 <= i < rows + 1 else -1
        if not is_cell:
            if at < 0:
                return self.as_objects(self.with_one(x, reboxed(state, first, i), env, self.expr))
        elif at < 0:
            indices = [reboxed(state, first, i), operand_or_missing(typed(Node, self.second), env)]
            return unboxed(state, self.with_several(x, indices, env, self.expr))
        else:
            j = subscript_in(typed(Node, self.second), env)
            second = state.number_tag
            if not (
                INTEGER <= second <= DOUBLE and j >= 1 and at + (trunc(j) - 1) * rows < ready(v)
            ):
                indices = [reboxed(state, first, i), reboxed(state, second, j)]
                return unboxed(state, self.with_several(x, indices, env, self.expr))
            at += (truncated(j) - 1) * rows
        number = real_at(v, at)
        state.number_tag, state.visible = v.tag, True
        return number if number == number else unboxed(state, element_at(v, at))

    @cfunc
    def as_objects(self, value: Any) -> float:
        if not is_scalar(value) or type(value) is str:
            self.form = COMPUTED
        return unboxed(self.state, value)

    @cfunc
    def of(self, x: Any, env: Environment, call: Call) -> Any:
        treatment = self.shape.treatment(x, self.state, env)
        if treatment == OWN_METHOD or (treatment != NO_CLASS and not self.is_classless(x)):
            return self.by_general_rules([x, *self.promises(env)], env, call)
        if self.subscripts is None:
            return self.with_one(x, operand_or_missing(self.first, env), env, call)
        return self.with_several(x, self.evaluated(env), env, call)

    @cfunc
    def with_one(self, x: Any, index: Any, env: Environment, call: Call) -> Any:
        self.state.visible = True
        value = self.by_one(x, index)
        return self.by_general_rules([x, index], env, call) if value is DECLINED else value

    @cfunc
    def with_several(self, x: Any, indices: list[Any], env: Environment, call: Call) -> Any:
        drop = True if self.drop is None else operand_or_missing(self.drop, env)
        self.state.visible = True
        value = self.by_several(x, indices, drop)
        if value is not DECLINED:
            return value
        return self.by_general_rules(
            [x, *indices] if self.drop is None else [x, *indices, drop], env, call
        )

    @cfunc
    def by_general_rules(self, args: list[Any], env: Environment, call: Call) -> Any:
        function = self.state.library_function(self.name.text)
        return applied(self.state, function, args, call.names, call, env, None)

    @cfunc
    def evaluated(self, env: Environment) -> list[Any]:
        nodes = typed(list[Any], self.subscripts)
        indices = spare_list(len(nodes))
        for at in range(len(indices)):
            indices[at] = operand_or_missing(typed(Node, nodes[at]), env)
        return indices

    @cfunc
    def is_classless(self, x: Any) -> bool:
        """Whether a class that has no method leaves the result as it would be without one."""
        return self.operator != SUBSET and self.subscripts is None and not is_factor(x)

    @cfunc
    def promises(self, env: Environment) -> list[Any]:
        if self.subscripts is None:
            return [promise_of(self.first, env)]
        args = [promise_of(typed(Node, each), env) for each in self.subscripts]
        return args if self.drop is None else [*args, promise_of(self.drop, env)]

    @inline
    def by_one(self, x: Any, index: Any) -> Any:
        if self.operator == SUBSET:
            return None if x is None else subset_of(x, index)
        if type(x) is List and offset_of(index, ready(typed(List, x))) >= 0:
            return items_of(typed(List, x))[offset_of(index, size(typed(List, x)))]
        if type(index) is str and len(typed(str, index)) > 0:
            if type(x) is List:
                attrs = typed(List, x).attrs
                at = self.shape.member_at(attrs, index)
                if 0 <= at < ready(typed(List, x)):
                    return items_of(typed(List, x))[at]
                if attrs is not None and ("dim" in attrs or "row.names" in attrs):
                    return DECLINED
                return (
                    DECLINED if self.operator == MEMBER and _starts_a_name(attrs, index) else None
                )
            if isinstance(x, Environment):
                self.last_key = index
                value = typed(Environment, x).slot(index)
                is_value = type(value) is not Guarded and type(value) is not Promise
                return value if is_value else typed(Environment, x).get(index)
        if self.operator == MEMBER:
            return None if x is None else DECLINED
        return element_of(x, index)

    @cfunc
    def by_several(self, x: Any, indices: list[Any], drop: Any) -> Any:
        if type(drop) is not bool or is_scalar(x) or tag_of(x) == NOT_A_VECTOR:
            return DECLINED
        v = typed(Vector, x)
        if len(indices) == 2 and drop is True and (v.tag != LIST or self.operator == ELEMENT):
            at = self.shape.cell_at(v, indices[0], indices[1])
            if at >= 0:
                return element_at(v, at)
        if self.operator == SUBSET:
            return block_of(x, indices, drop)
        at = cell_offset(as_vector(x), indices)
        return DECLINED if at < 0 else element_at(v, at)


@cfunc
def _starts_a_name(attrs: Attrs | None, text: str) -> bool:
    names = None if attrs is None else attrs.get("names")
    if names is not None:
        for label in label_list(names):
            if label is not None and label.startswith(text):
                return True
    return False
