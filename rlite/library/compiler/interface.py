"""What scripts and packages ask of GNU R's compiler."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, Invisible, builtin, current
from rlite.values import Function, RError, Value, record, unbox


class _Settings:
    def __init__(self) -> None:
        self.level = 3
        self.options: dict[str, Value] = {"optimize": 2, "suppressAll": False}


@builtin("cmpfun(f, options = NULL)")
def compile_function(function: Value, _options: Ignored) -> Value:
    """The function itself, which rlite prepares when it is first called."""
    if not isinstance(function, Function):
        raise RError("cannot compile a non-function")
    return function


@builtin("compile(e, env = .GlobalEnv, options = NULL, srcref = NULL)")
def compile_code(expr: Value, _env: Ignored, _options: Ignored, _source: Ignored) -> Value:
    """The expression itself, ready for `eval`."""
    return expr


@builtin("enableJIT(level)")
def set_level(level: int) -> int:
    """Note a level of compiling, unless it is negative, and give the one before."""
    settings = current().state(_Settings)
    before, settings.level = settings.level, settings.level if level < 0 else level
    return before


@builtin("compilePKGS(enable)")
def compile_packages(_enable: Ignored) -> bool:
    """FALSE: packages are stored parsed, and not as byte code."""
    return False


@builtin("getCompilerOption(name, options = NULL)")
def get_option(name: str, _options: Ignored) -> Value:
    """What `setCompilerOptions` has noted under this name."""
    return current().state(_Settings).options.get(name)


@builtin("setCompilerOptions(...)")
def set_options(dots: Dots) -> Invisible:
    """Note options by name, and give their old values."""
    options = current().state(_Settings).options
    given = {name: unbox(x) for name, x in zip(dots.names, dots.values, strict=True) if name}
    before = record({name: options.get(name) for name in given})
    options.update(given)
    return Invisible(before)
