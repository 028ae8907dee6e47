"""Declaring R functions in Python: `@builtin`, `generic`, `@special`, `@variable`, `alias`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from rlite.engine.arguments import CONVERSIONS, match_function
from rlite.engine.contracts import check_contract
from rlite.engine.core.dots import Dots
from rlite.engine.core.library_calls import (
    NO_VALUE,
    TAKES_DOTS,
    TAKES_LAZY_DOTS,
    TAKES_NOTHING,
    TAKES_PROMISE,
    TAKES_SUBSCRIPTS,
    TAKES_VALUE,
    Entry,
    LibraryCode,
    Parameter,
    SpecialForm,
)
from rlite.engine.core.matching import match_arguments
from rlite.engine.core.promises import Promise
from rlite.engine.core.state import Activation
from rlite.engine.primitives import shortcut_for
from rlite.syntax import deparse, parse_one
from rlite.values import (
    MISSING,
    NA,
    NA_REAL,
    Attrs,
    Call,
    Closure,
    Environment,
    List,
    Value,
    as_number,
    as_strings,
    character,
    identical,
    is_call_to,
    match_choice,
    unsupported,
)
from rlite.values.core.objects import Builtin, Tags, is_constant

_F = TypeVar("_F", bound=Callable[..., Any])

# Python module -> what it has declared, by R name: a function, or a callable that makes a value.
declarations: dict[str, dict[str, Any]] = {}

_TAKES = {
    "Promise": TAKES_PROMISE, "Ignored": TAKES_NOTHING, "Dots": TAKES_DOTS,
    "Subscripts": TAKES_SUBSCRIPTS, "LazyDots": TAKES_LAZY_DOTS,
}  # fmt: skip
_OTHER_KINDS = ("Value", "Any", "Choice", "Function", "Unsupported", *_TAKES)


class Declared:
    """What every kind of library function has: an R signature, parsed on first use, and help."""

    special: Any
    primitive: bool
    is_default = False  # whether it does the work itself when no method applies

    def __init__(self, signature: str, doc: str | None, module: str) -> None:
        self.signature, self.doc, self.module = signature.strip(), doc, module
        cut = self.signature.index("(", self.signature.find("`", 1) if signature[0] == "`" else 0)
        self.name, self._formals_text = self.signature[:cut].strip("`"), self.signature[cut:]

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


def _refuse(value: Value, name: str, default: Value) -> None:
    if default is NO_VALUE or not identical(value, default):
        shown = deparse(value)
        unsupported(f"{name} = {shown}" if len(shown) < 40 else f"the argument '{name}'")


def _refuse_dots(dots: Dots, _name: str) -> None:
    for value, name in zip(dots.values, dots.names, strict=True):
        _refuse(value, name or "...", NO_VALUE)


def _conversion(name: str, kind: str, constant: Any) -> tuple[type | None, Any]:
    if kind == "Choice":
        choices = tuple(as_strings(constant))
        return None, lambda value, _name: match_choice(value, choices)
    if kind == "float" and constant is NA:  # NULL too means "not given", as packages pass it
        return float, lambda value, label: NA_REAL if value is None else as_number(value, label)
    if kind == "Unsupported":
        return None, _refuse_dots if name == "..." else functools.partial(_refuse, default=constant)
    return (Closure, match_function) if kind == "Function" else CONVERSIONS.get(kind, (None, None))


def _fallback(name: str, kind: str, optional: bool, constant: Any) -> Any:
    if kind == "Unsupported" or (constant is None and optional):
        return None
    if constant is NO_VALUE or kind == "Function":
        return NO_VALUE
    if kind in CONVERSIONS:
        return CONVERSIONS[kind][1](constant, name)
    if kind == "Choice":
        return as_strings(constant)[0]
    return Promise(constant, None, constant) if kind == "Promise" else constant


def _parameter(name: str, default: Value, annotation: str, python_default: Any) -> Parameter:
    kind, constant, made = annotation.removesuffix(" | None"), _constant(default), Parameter()
    if kind not in CONVERSIONS and kind not in _OTHER_KINDS:
        raise TypeError(f"'{annotation}' is not an annotation that @builtin knows")
    made.name, made.kind, made.default, made.optional = name, kind, default, kind != annotation
    made.takes = _TAKES.get(kind, TAKES_DOTS if name == "..." else TAKES_VALUE)
    made.exact, made.convert = _conversion(name, kind, constant)
    given = python_default is not NO_VALUE
    made.fallback = python_default if given else _fallback(name, kind, made.optional, constant)
    # Only a function that asks `missing()` of an argument lets a missing one be passed on to it.
    made.may_be_missing = python_default is MISSING or (given and default is MISSING)
    return made


class BuiltinCode(LibraryCode, Declared):
    is_default = True
    special = None

    def __init__(
        self,
        signature: str,
        implementation: Callable[..., Any],
        module: str,
        dispatch: bool | str = False,
        visible: bool | None = True,
        primitive: bool = False,
        needs: str = "",
    ) -> None:
        LibraryCode.__init__(self)
        Declared.__init__(self, signature, implementation.__doc__, module)
        self.implementation = implementation
        self.dispatches = bool(dispatch)
        self.group = dispatch if isinstance(dispatch, str) else ""
        self.generic_name = "as.double" if self.name == "as.numeric" else self.name
        self.visible = visible
        self.primitive = primitive or bool(self.group)
        self.needs = needs
        # Elsewhere, as in the tidyverse, a comma at the end of the arguments is allowed.
        self.refuses_empty = module.startswith("rlite.library.base.") and (
            self._formals_text.startswith("(...")
        )

    def check_arguments(self, running: Activation) -> None:
        check_contract(self, declarations.get(self.module, {}), running)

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
        parameters = [_parameter(*each) for each in parts]
        code = self.implementation.__code__
        for each in parameters:
            asked = "supplied" in code.co_names and each.name in code.co_consts
            each.may_be_missing |= asked or (self.primitive and self.group != "Summary")
        return parameters

    def make_plan(self, names: Tags, call: Call, args: Any) -> Entry:
        if self.group == "Ops":  # operators take their operands in order, whatever their names
            names = (None,) * len(names)
        match = match_arguments(self.parameters, names, call, args)
        shortcut = shortcut_for(self.module, self.name)
        return Entry(match, self.python_parameters, shortcut, self.wants_context)


class GenericCode(LibraryCode, Declared):
    """A function whose whole body is `UseMethod`."""

    special = None

    def __init__(self, signature: str, doc: str, module: str) -> None:
        LibraryCode.__init__(self)
        Declared.__init__(self, signature, doc, module)
        self.generic_name, self.dispatches = self.name, True

    def make_plan(self, names: Tags, call: Call, args: Any) -> Entry:
        return Entry(match_arguments(self.parameters, names, call, args), [], None, False)


class SpecialCode(SpecialForm, Declared):
    primitive = False

    def __init__(
        self, signature: str, run: Callable[[Call, Environment], Value], module: str
    ) -> None:
        SpecialForm.__init__(self)
        Declared.__init__(self, signature, run.__doc__, module)
        self.special = run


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
    needs: str = "",
) -> Callable[[_F], _F]:
    """Declare an R function. Python's parameters take R's in order, as their annotations say.

    `dispatch` is True for a function that tries S3 methods before its own code, or names the group
    ("Ops", "Math", "Summary", "Complex") that it belongs to. `visible=None` keeps the visibility of
    whatever the function evaluated last. `needs` lists, as `stopifnot` takes them, the conditions
    that the code assumes of its arguments (see `contracts`). The Python function is returned unchanged.
    """
    module = _declaring_module()

    def declare(implementation: _F) -> _F:
        code = BuiltinCode(signature, implementation, module, dispatch, visible, primitive, needs)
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
