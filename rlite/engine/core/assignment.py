"""Assignment to variables, and to calls such as `names(x)[2] <- value`.

A part is changed in place only where reference counts prove that nobody else can see it.
"""

from __future__ import annotations

from typing import Any, final

from rlite.compiled import Kept, cclass, cfunc, inline, typed
from rlite.engine.core.calls import CallSite, applied
from rlite.engine.core.forms import Form, is_masked
from rlite.engine.core.indexing import (
    ELEMENT,
    FRAME_METHOD,
    MEMBER,
    NO_CLASS,
    NO_METHOD,
    OWN_METHOD,
    SUBSET,
    Index,
    Shape,
)
from rlite.engine.core.library_calls import NO_VALUE
from rlite.engine.core.promises import kept_promise
from rlite.engine.core.signals import fail
from rlite.engine.core.state import NUMERIC, PRIMITIVE, VARIABLE, Activation, Node, State, pop, push
from rlite.engine.core.unboxed import reboxed
from rlite.engine.core.variables import Variable, no_function, operand, operand_or_missing
from rlite.values import replace
from rlite.values.core.attributes import is_data_frame, length
from rlite.values.core.constructors import box
from rlite.values.core.environments import Environment, Guarded
from rlite.values.core.memory import (
    DOUBLE,
    LIST,
    holders,
    items_of,
    overwritten,
    owns_storage,
    recycle,
    references,
    size,
    spare_list,
)
from rlite.values.core.names import Name
from rlite.values.core.objects import Attrs, Call, Function, Symbol
from rlite.values.core.vectors import (
    Character,
    Double,
    Integer,
    List,
    Logical,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    is_scalar,
    tag_of,
)
from rlite.values.short.selection import offset_of, one_position
from rlite.values.short.shapes import DECLINED, count_of, is_number, names_in
from rlite.values.short.updating import store_at, with_block, with_cell, with_element, with_subset

TEMPORARY: Symbol = Symbol("*tmp*")


@final
@cclass
class Assignment(Form):
    variable: Kept[Variable]
    source: Kept[Node]
    is_outer: bool  # `<<-`
    steps: list[Any] | None = None  # the calls of the target, innermost first

    @cfunc
    def run(self, env: Environment) -> Any:
        if is_masked(self, env):
            return self.general().run(env)
        if self.source.form != NUMERIC:
            value = operand(self.source, env)
        else:
            number = self.source.number(env)
            if (
                self.state.number_tag == DOUBLE
                and self.steps is None
                and not self.is_outer
                and env.layout is self.variable.layout
                and overwritten(env.slots, self.variable.at, number)
            ):
                self.state.visible = False
                return env.slots[self.variable.at]
            value = reboxed(self.state, self.state.number_tag, number)
        if self.steps is None and not self.is_outer:
            self.variable.store(env, value)
        elif self.is_outer:
            home = self.variable.locate(env.parent)
            self.change(self.state.global_env if home is None else home, env, value)
        else:
            self.change(env, env, value)
        self.state.visible = False
        return value

    @inline
    def change(self, home: Environment, env: Environment, value: Any) -> None:
        if self.steps is None:
            self.variable.store(home, value)
        elif len(self.steps) == 1:
            self.replace_part(typed(Step, self.steps[0]), home, env, value)
        else:
            self.replace_nested(self.steps, home, env, value)

    @inline
    def whole(self, env: Environment) -> Any:
        if self.is_outer and env.parent is not None:
            return operand(self.variable, env.parent)
        return operand(self.variable, env)

    @inline
    def holds(self, home: Environment, x: Any) -> bool:
        """Whether `x` is the very content of the variable's slot."""
        return home.layout is self.variable.layout and home.slots[self.variable.at] is x

    @cfunc
    def replace_part(self, step: Step, home: Environment, env: Environment, value: Any) -> None:
        x = self.whole(env)
        keys = step.keys(x, env)
        owned = references(x) == 2 and self.holds(home, x)
        changed = (
            x if owned and step.overwrites(x, keys, value) else step.put(x, owned, keys, value, env)
        )
        if type(keys) is list:
            recycle(keys)
        if changed is not x or not self.holds(home, x):
            self.variable.store(home, changed)

    @cfunc
    def replace_nested(
        self, steps: list[Any], home: Environment, env: Environment, value: Any
    ) -> None:
        parts = spare_list(len(steps))
        parts[0] = self.whole(env)
        for at in range(len(steps) - 1):
            parts[at + 1] = typed(Step, steps[at]).get(parts[at], env)
        for at in range(len(steps) - 1, -1, -1):
            step = typed(Step, steps[at])
            keys = step.keys(parts[at], env)
            stays = (
                tag_of(parts[at]) <= LIST
                and value is not None
                and offset_of(keys, count_of(parts[at])) >= 0
            )
            owned = self.owns(parts, at, home, stays)
            if owned and step.overwrites(parts[at], keys, value):
                value = parts[at]
            else:
                value = step.put(parts[at], owned, keys, value, env)
            parts[at] = None
        recycle(parts)
        self.variable.store(home, value)

    @cfunc
    def owns(self, parts: list[Any], level: int, home: Environment, stays: bool) -> bool:
        """Whether only the variable leads to this part, through containers that are its alone.

        `stays` says that the part will keep its length.
        """
        for at in range(level, 0, -1):
            if holders(parts, at) == 1:
                return True
            step = typed(Step, typed(list[Any], self.steps)[at - 1])
            if holders(parts, at) != 2 or not step.leads_to(
                parts[at - 1], parts[at], stays and at == level
            ):
                return False
            if isinstance(parts[at - 1], Environment):
                return True
        return holders(parts, 0) == 2 and self.holds(home, parts[0])


@final
@cclass
class Step:
    """One call in a target, such as the `[2]` or the `names()` of `names(x)[2]`."""

    state: Kept[State]
    assignment: Call
    getter: CallSite
    setter: CallSite
    index: Index | None = None  # for an indexing operator with plain subscripts
    setter_name: Name
    shape: Shape

    @inline
    def is_inline(self, env: Environment) -> bool:
        if self.index is None or is_masked(self.index, env):
            return False
        return not self.setter_name.is_rebound or (
            typed(Variable, self.setter.head).function(env)
            is self.state.library_function(self.setter_name.text)
        )

    @cfunc
    def get(self, x: Any, env: Environment) -> Any:
        if self.is_inline(env):
            return typed(Index, self.index).of(x, env, self.getter.expr)
        return self.apply(self.getter, x, NO_VALUE, env)

    @cfunc
    def leads_to(self, container: Any, part: Any, keeps_length: bool) -> bool:
        """Whether `part` lies in `container` itself, so that it is replaced there by this step."""
        index = self.index
        if index is None or index.operator == SUBSET or index.subscripts is not None:
            return False
        if has_class(container) and (
            index.shape.treatment(container, self.state, self.state.global_env) == OWN_METHOD
            or self.shape.treatment(container, self.state, self.state.global_env) == OWN_METHOD
        ):
            return False
        if type(container) is List:
            # A data frame checks a column as it takes it back, and may refuse one that has grown.
            return owns_storage(typed(List, container)) and (
                keeps_length or not (has_class(container) and is_data_frame(container))
            )
        return (
            isinstance(container, Environment)
            and typed(Environment, container).slot(index.last_key) is part
        )

    @inline
    def keys(self, x: Any, env: Environment) -> Any:
        """The subscript, or a list of them; NO_VALUE where a function is to be given their code."""
        if not self.is_inline(env):
            return NO_VALUE
        index = typed(Index, self.index)
        if has_class(x) and self.shape.treatment(x, self.state, env) == OWN_METHOD:
            return NO_VALUE
        if index.subscripts is None:
            return operand_or_missing(index.first, env)
        return index.evaluated(env)

    @inline
    def overwrites(self, x: Any, keys: Any, value: Any) -> bool:
        """The commonest change to an owned vector: one element, in bounds, for one of its own type."""
        if keys is NO_VALUE:
            return False
        if type(x) is List:
            if value is None or typed(Index, self.index).operator == SUBSET:
                return False
        elif not (
            (type(x) is Double and is_number(value))
            or (type(x) is Integer and type(value) is int)
            or (type(x) is Logical and type(value) is bool)
        ):
            return False
        v = typed(Vector, x)
        if (
            not owns_storage(v)
            or self.shape.treatment(x, self.state, self.state.global_env) > NO_METHOD
        ):
            return False
        if type(keys) is list:
            at = self.shape.cell_at(v, keys[0], keys[1]) if len(keys) == 2 else -1
        elif typed(Index, self.index).operator == MEMBER:
            at = self.shape.member_at(v.attrs, keys) if v.tag == LIST else -1
        else:
            at = offset_of(keys, size(v))
        if not 0 <= at < size(v):
            return False
        store_at(v, at, value)
        return True

    @cfunc
    def put(self, x: Any, owned: bool, keys: Any, value: Any, env: Environment) -> Any:
        if keys is NO_VALUE:
            return self.apply(self.setter, x, value, env)
        treatment = self.shape.treatment(x, self.state, env)
        if treatment == FRAME_METHOD:
            changed = self.put_in_frame(x, owned, keys, value)
        elif treatment == OWN_METHOD:
            changed = DECLINED
        else:
            changed = self.put_plainly(x, owned, keys, value)
        if changed is not DECLINED:
            return changed
        args = [x, *keys, value] if type(keys) is list else [x, keys, value]
        if (
            owned
            and treatment == NO_CLASS
            and typed(Index, self.index).operator == SUBSET
            and tag_of(x) <= LIST
            and not is_scalar(x)
        ):
            return self.put_by_numpy(args, env)
        return self.call(self.setter, self.state.library_function(self.setter_name.text), args, env)

    @cfunc
    def put_plainly(self, x: Any, owned: bool, keys: Any, value: Any) -> Any:
        operator = typed(Index, self.index).operator
        if type(keys) is list:
            indices = typed(list[Any], keys)
            return with_block(x, owned, indices, value) if operator == SUBSET else DECLINED
        if operator == SUBSET:
            return with_subset(x, owned, keys, value)
        if type(x) is List or (operator == ELEMENT and tag_of(x) < LIST):
            return with_element(x, owned, keys, value)
        if type(keys) is not str or not typed(str, keys) or not isinstance(x, Environment):
            return DECLINED
        scope = typed(Environment, x)
        at = scope.place(keys)
        if at >= 0 and type(scope.slots[at]) is not Guarded:
            scope.slots[at] = value
        elif scope.is_sealed or at >= 0:
            return DECLINED
        else:
            scope.bind(keys, value, False)
        return x

    @cfunc
    def put_in_frame(self, x: Any, owned: bool, keys: Any, value: Any) -> Any:
        """One cell of a plain column, or a plain column in place of another."""
        if type(x) is not List or tag_of(value) >= LIST or attributes_of(value) is not None:
            return DECLINED
        frame, is_cell = as_vector(x), type(keys) is list
        if (
            (len(keys) != 2 or count_of(value) != 1)
            if is_cell
            else typed(Index, self.index).operator == SUBSET
        ):
            return DECLINED
        at = one_position(keys[1] if is_cell else keys, size(frame), names_in(frame))
        if not 0 <= at < size(frame):
            return DECLINED
        owns_column = owned and owns_storage(frame) and holders(items_of(frame), at) == 1
        column = items_of(frame)[at]
        if tag_of(column) >= LIST or attributes_of(column) is not None:
            return DECLINED
        if is_cell:
            row = offset_of(keys[0], count_of(column))
            value = DECLINED if row < 0 else with_cell(as_vector(column), owns_column, row, value)
        elif count_of(value) != length(typed(Attrs, frame.attrs).get("row.names")):
            return DECLINED
        return value if value is DECLINED else with_element(x, owned, at + 1, box(value))

    @cfunc
    def put_by_numpy(self, args: list[Any], env: Environment) -> Any:
        running: Activation = Activation.__new__(Activation)
        running.caller, running.args = env, args
        owned = owns_storage(typed(Vector, args[0]))
        if type(args[0]) is Character:
            typed(Character, args[0]).index = None
        push(self.state, running, PRIMITIVE, None, self.assignment)
        try:
            return replace(args[0], args[1 : len(args) - 1], args[len(args) - 1], owned=owned)
        except Exception as error:
            raise fail(error, self.assignment) from None
        finally:
            pop(self.state, running)

    @cfunc
    def apply(self, site: CallSite, x: Any, value: Any, env: Environment) -> Any:
        """Call the getter or the setter as any function, on `x` and the code of its other arguments."""
        if site.head.form == VARIABLE:
            function = typed(Variable, site.head).function(env)
            if function is None:
                raise no_function(typed(Variable, site.head).name.text, self.assignment)
        else:
            function = site.head.run(env)
        args = site.promises(env)
        args[0] = x
        if value is not NO_VALUE:
            args[len(args) - 1] = value
        return self.call(site, function, args, env)

    @cfunc
    def call(self, site: CallSite, function: Any, args: list[Any], env: Environment) -> Any:
        site.arguments()
        call, last = typed(Call, site.expr), len(args) - 1
        names = site.expanded_names
        # A primitive's error is reported against the whole assignment.
        if isinstance(function, Function) and function.code.primitive and not has_class(args[0]):
            call = self.assignment
        args[0] = kept_promise(TEMPORARY, args[0])
        if site is self.setter:
            written = typed(Call, site.expr).args
            args[last] = kept_promise(written[len(written) - 1], args[last])
        return applied(self.state, function, args, names, call, env, None)
