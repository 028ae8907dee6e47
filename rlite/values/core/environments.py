"""Environments: a list of slots, and a layout that says which name is in which."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, final

from rlite.compiled import ccall, cclass, cfunc, inline, pooled, typed
from rlite.values.core.memory import RObject, Storage, holders, owns_storage
from rlite.values.core.names import Names
from rlite.values.core.objects import Attrs, Function, Value
from rlite.values.errors import RError, running_session


@cclass
class Delayed:
    """A binding whose value is computed when it is read: a promise, or a library function."""

    is_constant = False  # whether forcing it runs no R code and always gives the same
    is_promise = False
    is_active = False  # if so, assigning to the binding calls its `assign`

    @ccall
    def force(self) -> Any:
        raise NotImplementedError


@final
@cclass
class Guarded:
    """What a slot holds in place of a value or promise, if reading or setting it takes more."""

    content: Any = None
    is_delayed: bool = False
    is_locked: bool = False


UNBOUND: Guarded = Guarded()


@cfunc
def _guarded(content: Any, is_locked: bool) -> Any:
    is_delayed = isinstance(content, Delayed)
    if not is_locked and (not is_delayed or content.is_promise):
        return content
    slot: Guarded = Guarded.__new__(Guarded)
    slot.content, slot.is_delayed, slot.is_locked = content, is_delayed, is_locked
    return slot


@final
@cclass
class Layout:
    """Nodes remember a name's slot by the layout. All calls of a function share one."""

    places: dict[str, int]
    is_shared: bool = False  # if so, it never changes
    is_frame: bool = False
    formal_count: int = 0


@cfunc
def new_layout(places: dict[str, int]) -> Layout:
    layout: Layout = Layout.__new__(Layout)
    layout.places = places
    return layout


_NO_NAMES: Layout = new_layout({})
_NO_NAMES.is_shared = True


@cfunc
def running_names() -> Names | None:
    return running_session.get(None)


@pooled
@cclass
class Environment(RObject):
    """Bindings and an enclosure. `vars` shows `Delayed` values as they are; `get` forces them."""

    parent: Environment | None
    layout: Layout
    slots: list[Any]
    is_watched: bool = False  # look-ups through it are cached, so its changes are reported
    is_sealed: bool = False
    table_size: int = 0  # of GNU R's hash table, which orders its names; 0 is the usual, -1 none
    type_name = "environment"

    def __init__(self, parent: Environment | None, variables: Any = None) -> None:
        self.parent, self.layout, self.slots = parent, _NO_NAMES, []
        if variables:
            self.update(variables)

    def update(self, variables: Any, by_library: bool = False) -> None:
        for name, value in variables.items():
            self.bind(name, _guarded(value, False), by_library)

    @property
    def label(self) -> str:
        """What `print` shows."""
        return f"<environment: {id(self):#014x}>"

    @property
    def vars(self) -> Variables:
        return Variables(self)

    @cfunc
    def place(self, name: Any) -> int:
        """The slot for this name, bound or not; -1 if there is none."""
        at = self.layout.places.get(name)
        return -1 if at is None else typed(int, at)

    @cfunc
    def slot(self, name: Any) -> Any:
        at = self.layout.places.get(name)
        return UNBOUND if at is None else self.slots[typed(int, at)]

    @ccall
    def get(self, name: Any, default: Any = None) -> Any:
        """The value bound here, without looking in enclosures."""
        at = self.place(name)
        return default if at < 0 or self.slots[at] is UNBOUND else self.read(at)

    @cfunc
    def read(self, at: int) -> Any:
        slot = self.slots[at]
        if type(slot) is not Guarded:
            return typed(Delayed, slot).force() if isinstance(slot, Delayed) else slot
        guarded = typed(Guarded, slot)
        if not guarded.is_delayed:
            return guarded.content
        value = guarded.content.force()
        if guarded.content.is_constant and at < len(self.slots) and self.slots[at] is slot:
            self.slots[at] = _guarded(value, guarded.is_locked)
        return value

    @ccall
    def set(self, name: Any, value: Any) -> None:
        self.bind(name, _guarded(value, False), False)

    @cfunc
    def bind(self, name: Any, value: Any, by_library: bool) -> None:
        at = self.place(name)
        if at < 0 or self.slots[at] is UNBOUND:
            self.add(str(name), at, value, by_library)
        elif type(self.slots[at]) is not Guarded:
            self.slots[at] = value
        else:
            guarded: Guarded = self.slots[at]
            if guarded.is_locked:
                raise RError(f"cannot change value of locked binding for '{name}'")
            if guarded.content.is_active:
                guarded.content.assign(content_of(value))
            else:
                self.slots[at] = value

    @cfunc
    def add(self, name: str, at: int, value: Any, by_library: bool) -> None:
        if self.is_sealed:
            if self is EMPTY_ENV:
                raise RError("cannot assign values in the empty environment")
            raise RError("cannot add bindings to a locked environment")
        if at >= 0:
            self.slots[at] = value
        else:
            if self.layout.is_shared:
                self.take_own_layout()
            self.slots.append(value)
            self.layout.places[name] = len(self.slots) - 1
        names = running_names()
        if names is not None:
            names.note_binding(name, by_library)
            if self.is_watched:
                names.forget_name(name)

    @cfunc
    def take_own_layout(self) -> None:
        old = self.layout
        self.layout = new_layout(old.places.copy())
        self.layout.is_frame, self.layout.formal_count = old.is_frame, old.formal_count

    def remove(self, name: str) -> None:
        if self.slot(name) is UNBOUND:
            raise KeyError(name)
        if self.is_sealed:
            raise RError("cannot remove bindings from a locked environment")
        self.slots[self.place(name)] = UNBOUND
        names = running_names()
        if self.is_watched and names is not None:
            names.forget_name(name)
        if self.layout.is_frame:
            return
        del self.layout.places[name]
        if len(self.slots) > 2 * len(self.layout.places) + 32:
            self.close_gaps()
            if self.is_watched and names is not None:
                names.forget_lookups()

    def close_gaps(self) -> None:
        places = self.layout.places
        slots = [self.slots[at] for at in places.values()]
        self.layout = new_layout(dict(zip(places, range(len(slots)), strict=True)))
        self.slots = slots

    def seal(self) -> None:
        """Forbid adding and removing variables."""
        self.take_own_layout()
        self.is_sealed = True

    def set_locked(self, name: str, is_locked: bool) -> None:
        self.slots[self.layout.places[name]] = _guarded(self.vars[name], is_locked)

    def is_locked(self, name: str) -> bool:
        slot = self.slot(name)
        return type(slot) is Guarded and typed(Guarded, slot).is_locked

    def is_guarded(self, name: str) -> bool:
        """Whether setting this variable takes more than storing a value."""
        return type(self.slot(name)) is Guarded and self.slot(name) is not UNBOUND

    def owns(self, name: str) -> bool:
        """Whether this variable holds a vector that nothing else can see."""
        at = self.place(name)
        if at < 0 or holders(self.slots, at) != 1 or not isinstance(self.slots[at], Storage):
            return False
        return owns_storage(typed(Storage, self.slots[at]))

    def chain(self) -> Iterator[Environment]:
        env: Environment | None = self
        while env is not None:
            yield env
            env = env.parent

    @ccall
    def where(self, name: Any) -> Environment | None:
        """The nearest environment, from this one outwards, that binds `name`."""
        env: Environment | None = self
        while env is not None and env.slot(name) is UNBOUND:
            env = env.parent
        return env

    def lookup(self, name: str) -> Value:
        home = self.where(name)
        if home is None:
            raise RError(f"object '{name}' not found")
        return home.get(name)


@inline
def content_of(slot: Any) -> Any:
    return typed(Guarded, slot).content if type(slot) is Guarded else slot


@inline
def new_frame(parent: Environment, layout: Layout, slots: list[Any]) -> Environment:
    frame: Environment = Environment.__new__(Environment)
    frame.parent, frame.layout, frame.slots = parent, layout, slots
    return frame


@final
@cclass
class Variables:
    """An environment's bindings as a mapping, oldest first."""

    env: Environment

    def __init__(self, env: Environment) -> None:
        self.env = env

    def __contains__(self, name: object) -> bool:
        return self.env.slot(name) is not UNBOUND

    def __getitem__(self, name: str) -> Any:
        if self.env.slot(name) is UNBOUND:
            raise KeyError(name)
        return content_of(self.env.slot(name))

    def get(self, name: str, default: Any = None) -> Any:
        slot = self.env.slot(name)
        return default if slot is UNBOUND else content_of(slot)

    def keys(self) -> list[str]:
        slots = self.env.slots
        return [name for name, at in self.env.layout.places.items() if slots[at] is not UNBOUND]

    def values(self) -> list[Any]:
        return [content_of(slot) for slot in self.env.slots if slot is not UNBOUND]

    def items(self) -> list[tuple[str, Any]]:
        return list(zip(self.keys(), self.values(), strict=True))

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.keys())

    def __len__(self) -> int:
        layout = self.env.layout
        return len(self.keys() if layout.is_frame else layout.places)


class EmptyEnvironment(Environment):
    __slots__ = ()
    label = "<environment: R_EmptyEnv>"


EMPTY_ENV: Environment = EmptyEnvironment(None)
EMPTY_ENV.is_sealed = EMPTY_ENV.is_watched = True


@final
@cclass
class Closure(Function):
    env: Environment
    type_name = "closure"

    def __init__(self, code: Any, env: Environment, attrs: Attrs | None = None) -> None:
        self.code = code
        self.env = env
        self.attrs = attrs
