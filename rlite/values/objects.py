"""The root of R's values, and the ones that are code: symbols, calls, functions, environments."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, TypeAlias

from rlite.values.errors import RError


class RObject:
    """Anything with attributes. An `attrs` dict is never changed, so values may share one."""

    __slots__ = ("attrs",)
    type_name: ClassVar[str]
    attrs: Attrs | None


# NULL is None. A vector of length one without attributes may be a plain Python scalar; such an
# int, bool or str is never NA. `Boxed` excludes the plain scalars.
Value: TypeAlias = RObject | float | int | bool | str | None
Boxed: TypeAlias = RObject | None
Attrs: TypeAlias = dict[str, Any]
Tags: TypeAlias = tuple[str | None, ...]


class Symbol(RObject):
    """A name. Symbols are interned: compare them with `is`."""

    __slots__ = ("name",)
    type_name = "symbol"
    name: str

    def __new__(cls, name: str) -> Symbol:
        found = _symbols.get(name)
        if found is None:
            fresh = object.__new__(cls)
            fresh.name, fresh.attrs = name, None
            found = _symbols.setdefault(name, fresh)
        return found

    def __repr__(self) -> str:
        return f"Symbol({self.name!r})"


class Missing(Symbol):
    """The empty name, which stands for an argument that was left out."""

    __slots__ = ()


_symbols: dict[str, Symbol] = {}
MISSING: Symbol = Missing("")
DOTS = Symbol("...")


class Call(RObject):
    """An unevaluated call. `names` has an entry for each argument, None where it has no name.

    Calls are immutable, so the engine keeps what it derives from one on the call itself.
    """

    __slots__ = ("__weakref__", "args", "fn", "heat", "names", "run", "site")
    type_name = "language"

    def __init__(
        self,
        fn: Value,
        args: Sequence[Value] = (),
        names: Sequence[str | None] | None = None,
        attrs: Attrs | None = None,
    ) -> None:
        self.fn = fn
        self.args = tuple(args)
        self.names: Tags = (None,) * len(self.args) if names is None else tuple(names)
        self.attrs = attrs or None
        self.run: Callable[[Environment], Value] | None = None
        self.site: Any = None
        self.heat = 0

    @property
    def head(self) -> str | None:
        """The name of the function, if it is called by name."""
        return self.fn.name if isinstance(self.fn, Symbol) else None

    def arg(self, name: str, default: Value = None) -> Value:
        return self.args[self.names.index(name)] if name in self.names else default

    def __repr__(self) -> str:
        return f"Call({self.fn!r}, {self.args!r}, {self.names!r})"


def make_call(name: str, /, *args: Value, **named: Value) -> Call:
    """Build the call `name(args..., named...)`."""
    return Call(Symbol(name), (*args, *named.values()), (*[None] * len(args), *named))


def is_call_to(value: object, *names: str) -> bool:
    return isinstance(value, Call) and value.head in names


class Function(RObject):
    """A closure or a built-in. `code` is what all functions of the same source share."""

    __slots__ = ("code",)
    code: Any


class Closure(Function):
    __slots__ = ("env",)
    type_name = "closure"

    def __init__(self, code: Any, env: Environment, attrs: Attrs | None = None) -> None:
        self.code = code
        self.env = env
        self.attrs = attrs


class Delayed:
    """A binding whose value is computed when it is read: a promise, or a library function."""

    __slots__ = ()
    is_constant = False  # whether forcing it runs no R code and always gives the same

    def force(self) -> Value:
        raise NotImplementedError


# Compiled code assumes that these mean what they mean in base, until some environment binds one.
INLINED = frozenset(
    "+ - * / ^ %% %/% == != < > <= >= ! & | && || : ( { [ [[ $ [<- [[<- $<- <- = <<- "  # noqa: SIM905
    "if for while repeat break next return function UseMethod".split()
)
rebound_operators: set[str] = set()
rebinding_listeners: list[Callable[[], None]] = []


indexing_methods: set[str] = set()  # such as `$.myclass`, which some environment has bound


implicit_generics: set[str] = set()  # such as "mean", once some environment binds `mean.numeric`
_IMPLICIT = tuple(
    f".{name}"
    for name in (
        "numeric",
        "double",
        "integer",
        "logical",
        "character",
        "list",
        "matrix",
        "function",
        "default",
    )
)


def is_watched(name: str) -> bool:
    return name in INLINED or name.startswith(("$", "[")) or name.endswith(_IMPLICIT)


def note_binding(name: str) -> None:
    if name.endswith(_IMPLICIT):
        implicit_generics.add(name.rpartition(".")[0])
    if name.startswith(("$", "[")):
        indexing_methods.add(name)
    if name in INLINED and name not in rebound_operators:
        rebound_operators.add(name)
        for listener in rebinding_listeners:
            listener()


_MAY_BE_FUNCTION = (Function, Delayed)


class Environment(RObject):
    """Bindings and an enclosure. `vars` may hold `Delayed` values; the methods force them."""

    __slots__ = ("parent", "vars")
    type_name = "environment"
    starts_segment = False  # see engine/stack.py

    def __init__(self, parent: Environment | None, variables: dict[str, Any] | None = None) -> None:
        self.parent = parent
        self.vars: dict[str, Any] = {} if variables is None else variables
        self.attrs = None

    @property
    def label(self) -> str:
        """What `print` shows."""
        return f"<environment: {id(self):#014x}>"

    def get(self, name: str, default: Value = None) -> Value:
        """The value bound here, without looking in enclosures."""
        value = self.vars.get(name, default)
        return value.force() if isinstance(value, Delayed) else value

    def set(self, name: str, value: Value | Delayed) -> None:
        if isinstance(value, _MAY_BE_FUNCTION):
            note_binding(name)
            if name.startswith("[") and isinstance(value, Closure) and value.code.reflective:
                note_binding(
                    name.partition(".")[0]
                )  # this method may not want its subscripts evaluated
        self.vars[name] = value

    def remove(self, name: str) -> None:
        del self.vars[name]

    def chain(self) -> Iterator[Environment]:
        env: Environment | None = self
        while env is not None:
            yield env
            env = env.parent

    def where(self, name: str) -> Environment | None:
        """The nearest environment, from this one outwards, that binds `name`."""
        return next((env for env in self.chain() if name in env.vars), None)

    def lookup(self, name: str) -> Value:
        home = self.where(name)
        if home is None:
            raise RError(f"object '{name}' not found")
        return home.get(name)


class EmptyEnvironment(Environment):
    __slots__ = ()

    @property
    def label(self) -> str:
        return "<environment: R_EmptyEnv>"

    def set(self, name: str, value: Value | Delayed) -> None:
        raise RError("cannot assign values in the empty environment")


EMPTY_ENV = EmptyEnvironment(None)


class Foreign(RObject):
    """A Python object held by an R value, as an external pointer is in GNU R."""

    __slots__ = ("target",)
    type_name = "externalptr"

    def __init__(self, target: Any, attrs: Attrs | None = None) -> None:
        self.target = target
        self.attrs = attrs
