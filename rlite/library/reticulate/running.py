"""Importing modules and running Python code."""

from __future__ import annotations

import ast
import builtins
import importlib
import io
import os
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, current, evaluate, variable
from rlite.library.reticulate.objects import as_python, as_r, held, in_python, wrapped
from rlite.values import Environment, RError, Symbol, Value, as_strings, warn


class _RVariables:
    """`r.x` and `r["x.y"]`, for Python."""

    def __init__(self, env: Environment) -> None:
        vars(self)["_env"] = env

    def __getitem__(self, name: str) -> Any:
        return as_python(evaluate(Symbol(name), self._env))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __setitem__(self, name: str, thing: Any) -> None:
        self._env.set(name, as_r(thing))

    __setattr__ = __setitem__


class MainModule:
    """Each session has its own Python variables."""

    def __init__(self) -> None:
        self.module = ModuleType("__main__")
        self.variables = vars(self.module)
        self.variables["r"] = _RVariables(current().global_env)


@variable("py")
def py() -> Value:
    """Python's variables: `py$x` reads one, and `py$x <- 1` sets it."""
    return wrapped(current().state(MainModule).module)


@builtin("import(module, as = NULL, convert = TRUE, delay_load = FALSE)")
def import_module(name: str, alias: str | None, convert: bool, _delay_load: Ignored) -> Value:
    """Import a module of the Python that runs rlite; `$` reaches what is in it.

    `as` gives it a name in Python code too. With `convert`, results become R values.

    > reticulate::import("math")$gcd(12L, 18L)
    [1] 6
    """
    with in_python():
        module = importlib.import_module(name)
    if alias:
        current().state(MainModule).variables[alias] = module
    return wrapped(module, convert)


@builtin("import_main(convert = TRUE)")
def import_main(convert: bool) -> Value:
    """The module that holds Python's variables. With `convert`, they are read as R values."""
    return wrapped(current().state(MainModule).module, convert)


@builtin("import_builtins(convert = TRUE)")
def import_builtins(convert: bool) -> Value:
    """Python's own functions, such as `len`. With `convert`, results become R values."""
    return wrapped(builtins, convert)


@builtin("py_module_available(module)")
def py_module_available(name: str) -> bool:
    """Whether `module` can be imported."""
    try:
        importlib.import_module(name)
    except (ImportError, ValueError, TypeError):
        return False
    return True


@builtin("py_require(packages = NULL)", visible=False)
def py_require(packages: Value) -> None:
    """Check that these Python `packages`, named as pip names them, are installed."""
    from importlib.metadata import distributions

    for name in as_strings(packages):
        if not name or not any(True for _ in distributions(name=name)):
            raise RError(f"the Python package '{name}' is not installed; run: pip install {name}")


@builtin("py_available(initialize = FALSE)")
def py_available(_initialize: Ignored) -> bool:
    """TRUE: rlite runs in Python."""
    return True


@builtin("use_python(python, required = NULL)")
def use_python(python: str, required: bool | None) -> Invisible:
    """Check that `python` is the one that runs rlite, since no other can be used."""
    if os.path.realpath(current().path(python)) != os.path.realpath(sys.executable):
        message = f"rlite uses the Python that runs it, {sys.executable}"
        if required:
            raise RError(message)
        warn(message)
    return Invisible()


@builtin("py_run_string(code, local = FALSE, convert = TRUE)")
def py_run_string(code: str, local: bool, convert: bool) -> Invisible:
    """Run Python statements, and return their variables, which are `py`'s unless `local`.

    In the code, `r.x` is R's variable `x`. With `convert`, variables are read as R values.
    """
    main = current().state(MainModule)
    variables = {} if local else main.variables
    with in_python():
        exec(code, main.variables, variables)
    return Invisible(wrapped(variables if local else main.module, convert))


def _read(file: str) -> str:
    with open(current().path(file), encoding="utf-8-sig", errors="replace") as opened:
        return opened.read()


@builtin("py_run_file(file, local = FALSE, convert = TRUE)")
def py_run_file(file: str, local: bool, convert: bool) -> Invisible:
    """Run the Python script `file`, as `py_run_string` runs text."""
    return py_run_string(_read(file), local, convert)


@builtin("source_python(file, envir = parent.frame(), convert = TRUE)")
def source_python(file: str, env: Environment | None, convert: bool) -> Invisible:
    """Run the Python script `file`, and put its functions and variables into `envir`."""
    py_run_file(file, False, convert)
    with in_python():
        for name, thing in current().state(MainModule).variables.items():
            is_own = not (name.startswith("_") or isinstance(thing, ModuleType | _RVariables))
            if is_own and env is not None:
                env.set(name, as_r(thing, convert))
    return Invisible()


@builtin("py_eval(code, convert = TRUE)")
def py_eval(code: str, convert: bool) -> Value:
    """The value of a Python expression; an R value if `convert`.

    > reticulate::py_eval("[n * n for n in range(4)]")
    [1] 0 1 4 9
    """
    with in_python():
        return as_r(eval(code, current().state(MainModule).variables), convert)


@builtin("tuple(..., convert = FALSE)")
def python_tuple(dots: Dots, convert: bool) -> Value:
    """A Python tuple of the arguments. With `convert`, its items are read as R values."""
    with in_python():
        return wrapped(tuple(map(as_python, dots.values)), convert)


@builtin("dict(..., convert = FALSE)")
def python_dict(dots: Dots, convert: bool) -> Value:
    """A Python dict of the named arguments. With `convert`, its items are read as R values."""
    with in_python():
        return wrapped({name: as_python(x) for name, x in dots.as_list().items()}, convert)


@builtin('np_array(data, dtype = NULL, order = "C")')
def np_array(data: Value, dtype: str | None, order: str) -> Value:
    """`data` as a numpy array, of the type `dtype`, laid out in the `order` "C" or "F"."""
    with in_python():
        return wrapped(np.array(as_python(data), dtype, order=order), False)  # type: ignore[call-overload]


@builtin("iterate(it)")
def iterate(x: Value) -> Value:
    """All that the Python iterator `it` yields: a vector if that can hold it, or else a list."""
    with in_python():
        return as_r(list(held(x)[0]))


class _Figure:
    """A finished matplotlib figure, which a report treats as it does R's pages."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure

    def to_bytes(self, kind: str, dpi: float) -> bytes:
        content = io.BytesIO()
        with in_python():
            self.figure.savefig(content, format=kind, dpi=dpi)
        return content.getvalue()


def chunk_steps(
    code: str, env: Environment, show: Callable[[_Figure], object]
) -> list[tuple[int, int, Callable[[], None]]]:
    """Each statement of a Python chunk: its first and last line, from 0, and what runs it."""
    variables = current().state(MainModule).variables
    variables["r"] = _RVariables(env)
    os.environ.setdefault("MPLBACKEND", "agg")
    with in_python():
        body = ast.parse(code, "<chunk>").body

    def run(statement: ast.stmt) -> None:
        with in_python():
            if isinstance(statement, ast.Expr):
                value = eval(compile(ast.Expression(statement.value), "<chunk>", "eval"), variables)
                first = value[0] if isinstance(value, list | tuple) and value else value
                if value is not None and not type(first).__module__.startswith("matplotlib"):
                    print(repr(value))
            else:
                exec(compile(ast.Module([statement], []), "<chunk>", "exec"), variables)
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and (statement is body[-1] or ast.unparse(statement).endswith(".show()")):
            for number in pyplot.get_fignums():
                show(_Figure(pyplot.figure(number)))
                pyplot.close(number)

    return [(s.lineno - 1, (s.end_lineno or s.lineno) - 1, partial(run, s)) for s in body]
