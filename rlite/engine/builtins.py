"""Declaring R functions in Python: `@builtin`, `generic`, `@special`, `@variable`, `alias`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from rlite.engine.adapters import MANY_ARGUMENTS, NO_VALUE, build_adapter
from rlite.engine.analysis import needs_lazy_subscripts
from rlite.engine.arguments import CONVERSIONS
from rlite.engine.conditions import fail
from rlite.engine.dispatch import use_method
from rlite.engine.evaluator import Promise, as_promise, force, is_constant
from rlite.engine.matching import Match, match_arguments
from rlite.syntax import parse_one
from rlite.values import (
    MISSING,
    Attrs,
    Call,
    Environment,
    Function,
    List,
    Symbol,
    Value,
    as_strings,
    character,
    is_call_to,
)
from rlite.values.objects import Tags, rebound_operators

_F = TypeVar("_F", bound=Callable[..., Any])

# Python module -> what it has declared, by R name: a function, or a callable that makes a value.
declarations: dict[str, dict[str, Any]] = {}

_LAZY_KINDS = ("Promise", "LazyDots", "Ignored")
_OTHER_KINDS = (
    "Value", "Any", "Choice", "Function", "Unsupported", "Dots", "Subscripts", *_LAZY_KINDS,
)  # fmt: skip


class Builtin(Function):
    __slots__ = ()

    def __init__(self, code: Declared, attrs: Attrs | None = None) -> None:
        self.code, self.attrs = code, attrs

    @property
    def type_name(self) -> str:  # type: ignore[override]
        return "special" if self.code.special else "builtin" if self.code.primitive else "closure"


class Declared:
    """What every kind of library function has: an R signature, parsed on first use, and help."""

    special: Callable[[Call, Environment], Value] | None = None
    primitive = False
    is_default = False  # whether it does the work itself when no method applies

    def __init__(self, signature: str, doc: str | None, module: str) -> None:
        self.signature, self.doc, self.module = signature.strip(), doc, module
        cut = self.signature.index("(", self.signature.find("`", 1) if signature[0] == "`" else 0)
        self.name, self._formals_text = self.signature[:cut].strip("`"), self.signature[cut:]
        self.entries: dict[Any, Callable[..., Value]] = {}

    @functools.cached_property
    def formals(self) -> List | None:
        return parse_one(f"function{self._formals_text} NULL").args[0]

    @functools.cached_property
    def defaults(self) -> dict[str, Value]:
        return dict(self.formals.items()) if self.formals else {}

    @functools.cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.defaults)

    def with_attrs(self, attrs: Attrs | None) -> Builtin:
        return Builtin(self, attrs)

    def entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        enter = self.entries.get(names)
        if enter is None:
            enter = self.build_entry(names, call)
            if len(names) <= 4 * MANY_ARGUMENTS:  # longer lists seldom come twice
                self.entries[names] = enter
        return enter

    def build_entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        raise NotImplementedError

    def takes_values(self, call: Call) -> bool:
        return False


class Parameter(NamedTuple):
    name: str
    kind: str  # the Python annotation, without `| None`
    optional: bool  # NULL is passed as None instead of being converted
    default: Value  # R's, unevaluated
    constant: Any  # its value where that is always the same, else NO_VALUE
    fallback: Any  # what Python is given when the argument is left out, else NO_VALUE


def _constant(default: Any) -> Any:
    if is_constant(default):
        return NO_VALUE if default is MISSING else default
    if (
        is_call_to(default, "-")
        and len(default.args) == 1
        and type(default.args[0]) in (int, float)
    ):
        return -default.args[0]
    if (
        is_call_to(default, "c")
        and {type(arg) for arg in default.args} == {str}
        and not any(default.names)
    ):
        return character(default.args)
    return NO_VALUE


def _parameter(name: str, default: Value, annotation: str, python_default: Any) -> Parameter:
    kind = annotation.removesuffix(" | None")
    optional, constant, fallback = kind != annotation, _constant(default), python_default
    if kind not in CONVERSIONS and kind not in _OTHER_KINDS:
        raise TypeError(f"'{annotation}' is not an annotation that @builtin knows")
    if fallback is NO_VALUE and kind == "Unsupported":
        fallback = None
    elif fallback is NO_VALUE and constant is not NO_VALUE:
        if constant is None and optional:
            fallback = None
        elif kind in CONVERSIONS:
            fallback = CONVERSIONS[kind][1](constant, name)
        elif kind == "Choice":
            fallback = as_strings(constant)[0]
        elif kind != "Function":
            fallback = Promise(constant, None, constant) if kind == "Promise" else constant
    return Parameter(name, kind, optional, default, constant, fallback)


class BuiltinCode(Declared):
    is_default = True

    def __init__(
        self,
        signature: str,
        implementation: Callable[..., Any],
        module: str,
        dispatch: bool | str = False,
        visible: bool | None = True,
        primitive: bool = False,
    ) -> None:
        super().__init__(signature, implementation.__doc__, module)
        self.implementation = implementation
        self.dispatches = bool(dispatch)
        self.group = dispatch if isinstance(dispatch, str) else ""
        self.generic_name = "as.double" if self.name == "as.numeric" else self.name
        self.visible = visible
        self.primitive = primitive or bool(self.group)

    @functools.cached_property
    def _annotations(self) -> list[str]:
        code = self.implementation.__code__
        return [
            self.implementation.__annotations__[name]
            for name in code.co_varnames[: code.co_argcount]
        ]

    @property
    def wants_context(self) -> bool:
        return self._annotations[:1] == ["Context"]

    @functools.cached_property
    def python_parameters(self) -> list[Parameter]:
        annotations = self._annotations[self.wants_context :]
        if len(annotations) != len(self.parameters):
            raise TypeError(
                f"{self.name} has {len(self.parameters)} formals, but its Python code {len(annotations)}"
            )
        given = self.implementation.__defaults__ or ()
        fallbacks = (NO_VALUE,) * (len(annotations) - len(given)) + given
        parts = zip(self.parameters, self.defaults.values(), annotations, fallbacks, strict=True)
        return [_parameter(*each) for each in parts]

    def build_entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        return build_adapter(self, match_arguments(self.parameters, names, call), frozenset())

    def entry_without(self, match: Match, omitted: frozenset[int]) -> Callable[..., Value]:
        key = match.names, omitted
        if key not in self.entries:
            self.entries[key] = build_adapter(self, match, omitted)
        return self.entries[key]

    def takes_values(self, call: Call) -> bool:
        if needs_lazy_subscripts(call) or self.name in rebound_operators:
            return False
        match = match_arguments(self.parameters, call.names, call)
        order: list[int] = []
        for parameter in self.python_parameters:
            found = match.dots if parameter.name == "..." else [match.positions.get(parameter.name)]
            computed = [at for at in found if at is not None and not is_constant(call.args[at])]
            if computed and parameter.kind in _LAZY_KINDS:
                return False
            order += [at for at in computed if isinstance(call.args[at], Call)]
        return order == sorted(order)


class GenericCode(Declared):
    """A function whose whole body is `UseMethod`."""

    def _subject_position(self, names: Tags, call: Call) -> int:
        return match_arguments(self.parameters, names, call).positions.get(self.parameters[0], 0)

    def build_entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        at, generic = self._subject_position(names, call), self.name

        def enter(
            _function: Function, call: Call, env: Environment, _dispatch: Any, *args: Any
        ) -> Value:
            try:
                return use_method(
                    generic, force(args[at]) if args else None, call, env, names, args
                )
            except Exception as error:
                raise fail(error, call) from None

        return enter

    def takes_values(self, call: Call) -> bool:
        subject = self._subject_position(call.names, call)
        return all(at == subject or is_constant(arg) for at, arg in enumerate(call.args))


class SpecialCode(Declared):
    """A form such as `if`, which is handed its call unevaluated."""

    def __init__(
        self, signature: str, run: Callable[[Call, Environment], Value], module: str
    ) -> None:
        super().__init__(signature, run.__doc__, module)
        self.special = run

    def build_entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        def enter(
            _function: Function, call: Call, env: Environment, _dispatch: Any, *args: Any
        ) -> Value:
            assert self.special is not None
            promises = [as_promise(arg, call, at) for at, arg in enumerate(args)]
            exprs = [p.expr if isinstance(p, Promise) and p.env is env else p for p in promises]
            return self.special(Call(Symbol(self.name), exprs, names), env)

        return enter


def _declaring_module() -> str:
    return sys._getframe(2).f_globals["__name__"]


def _declare(module: str, name: str, value: Any) -> None:
    declarations.setdefault(module, {})[name] = value


def builtin(
    signature: str,
    *,
    dispatch: bool | str = False,
    visible: bool | None = True,
    primitive: bool = False,
) -> Callable[[_F], _F]:
    """Declare an R function. Python's parameters take R's in order, as their annotations say.

    `dispatch` is True for a function that tries S3 methods before its own code, or names the group
    ("Ops", "Math", "Summary", "Complex") that it belongs to. `visible=None` keeps the visibility of
    whatever the function evaluated last. The Python function is returned unchanged.
    """
    module = _declaring_module()

    def declare(implementation: _F) -> _F:
        code = BuiltinCode(signature, implementation, module, dispatch, visible, primitive)
        _declare(module, code.name, Builtin(code))
        return implementation

    return declare


def generic(signature: str, doc: str) -> None:
    """Declare an S3 generic. Its methods, `name.default` among them, are ordinary built-ins."""
    code = GenericCode(signature, doc, _declaring_module())
    _declare(code.module, code.name, Builtin(code))


def special(signature: str) -> Callable[[_F], _F]:
    module = _declaring_module()

    def declare(run: _F) -> _F:
        code = SpecialCode(signature, run, module)
        _declare(module, code.name, Builtin(code))
        return run

    return declare


def variable(name: str) -> Callable[[_F], _F]:
    """Declare a constant such as `letters`, computed on first use."""
    module = _declaring_module()

    def declare(compute: _F) -> _F:
        _declare(module, name, compute)
        return compute

    return declare


def alias(name: str, original: str) -> None:
    """Give a function that this module has declared a second name."""
    module = _declaring_module()
    _declare(module, name, declarations[module][original])


def provides(names: str) -> None:
    """List, separated by blanks, the names that this module declares from a table or in a loop.

    The catalog finds names by reading source text, so it cannot see those otherwise.
    """
    module = _declaring_module()
    for name in names.split():
        declarations.setdefault(module, {}).setdefault(name, None)


def python_function(signature: str, implementation: Callable[..., Any]) -> Builtin:
    """An R function that belongs to no package, and cannot be saved to a file."""
    return Builtin(BuiltinCode(signature, implementation, _declaring_module()))
