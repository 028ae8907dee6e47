"""Calling an R function from Python, once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from rlite.compiled import ccall, cfunc
from rlite.engine.core.calls import call_function
from rlite.engine.core.dots import Dots, LazyDots
from rlite.engine.core.promises import Promise, expression_of
from rlite.engine.core.state import InternalCall, running_state
from rlite.values.core.constructors import to_value
from rlite.values.core.environments import Environment
from rlite.values.core.objects import Call, Function, Symbol
from rlite.values.errors import RError

_HEADS: dict[str, Any] = {}  # the library's own names for functions, as symbols


@ccall
def library_function(name: Any) -> Function:
    """A function of the default packages, or `package::name`, whatever the user has masked."""
    function = cast(Any, running_state()).library_function(name)
    if function is None:
        raise RError(f'could not find function "{name}"')
    return function


@cfunc
def _applied_to(function: Any, args: list[Any], tags: Any, env: Any, call: Any) -> Any:
    name = function if type(function) is str else "FUN"
    if type(function) is str:
        function = library_function(name)
    if call is None:
        if name not in _HEADS:
            _HEADS[name] = Symbol(name.rpartition("::")[2])
        call = InternalCall(_HEADS[name], [expression_of(arg) for arg in args], tags)
    return call_function(function, args, tags, call, env or running_state().innermost_env)


def apply_function(
    function: Function | str,
    args: Sequence[Any],
    names: Sequence[str | None] | None = None,
    *,
    env: Environment | None = None,
    call: Call | None = None,
) -> Any:
    """Call a function on values (or promises). `call` is what it sees as `sys.call()`."""
    tags = (None,) * len(args) if names is None else tuple(names)
    return _applied_to(function, list(args), tags, env, call)


@cfunc
def _add(values: list[Any], names: list[Any], name: Any, arg: Any) -> None:
    if isinstance(arg, (Dots, LazyDots)):
        values.extend(arg.args)
        names.extend(arg.names)
    else:
        values.append(arg if type(arg) is Promise else to_value(arg))
        names.append(name)


def invoke(function: Function | str, /, *args: Any, **named: Any) -> Any:
    """Call a function, with S3 dispatch: `invoke("mean", x, na_rm=True)`.

    An underscore in a keyword stands for a dot. `Dots` or `LazyDots` among the positional arguments
    are passed on in their place, and numpy arrays become vectors. The result may be unboxed.
    """
    values: list[Any] = []
    names: list[Any] = []
    for arg in args:
        _add(values, names, None, arg)
    for name in named:
        _add(values, names, name.replace("_", "."), named[name])
    return _applied_to(function, values, tuple(names), None, None)
