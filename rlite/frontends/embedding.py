"""R inside a Python program."""

from __future__ import annotations

import contextlib
import io
import os
import threading
import warnings
from collections.abc import Iterator
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from rlite import values
from rlite.engine import Dots, conditions, invoke, python_function
from rlite.engine.jumps import Quit
from rlite.engine.session import Writer
from rlite.engine.time_limits import time_limit
from rlite.engine.toplevel import print_value, run_expression, take_warnings
from rlite.frontends.sessions import new_session, read_source
from rlite.library.grDevices.devices import Devices
from rlite.syntax import deparse_lines, statements
from rlite.toolkit.from_python import from_python
from rlite.toolkit.row_labels import RowLabels
from rlite.toolkit.to_python import to_python
from rlite.values import Call, Environment, Symbol, Value, as_strings, class_of
from rlite.values.errors import UNKNOWN_CALL, running_session
from rlite.values.short.frames import row_speller

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Saved = tuple[bytes, list[str]]  # a value, and the packages that may hold its methods


def _shown(call: Any) -> str | None:
    return None if call is None or call is UNKNOWN_CALL else deparse_lines(call)[0]


def _with_own_data(fit: Value, places: dict[str, Call]) -> Value:
    """A fit whose call names its arguments by where they are held."""
    call = fit.get("call") if isinstance(fit, values.List) and values.is_object(fit) else None
    if not (isinstance(fit, values.List) and isinstance(call, Call)):
        return fit
    head, *args = (
        places.get(part.name, part) if isinstance(part, Symbol) else part
        for part in (call.fn, *call.args)
    )
    held = Call(head, args, call.names, call.attrs)
    return values.List([held if item is call else item for item in fit.data], fit.attrs)


class RError(Exception):
    """An R error that no R code handled."""

    def __init__(
        self, message: str, classes: list[str], call: str | None, stack: list[str]
    ) -> None:
        super().__init__(message, classes, call, stack)
        self.message = message
        self.classes = classes
        self.call = call
        self.stack = stack  # the calls that were active, outermost first

    def __str__(self) -> str:
        text = f"in {self.call}: {self.message}" if self.call else self.message
        return (
            "\n  ".join([f"{text}\nR stack, innermost last:", *self.stack]) if self.stack else text
        )


class RWarning(UserWarning):
    """An R warning that no R code handled."""


class Handle:
    """An R value that has no counterpart in Python, such as a fitted model or a function."""

    def __init__(self, interpreter: Interpreter, value: Value) -> None:
        self._interpreter, self._value = interpreter, value
        self._saved: _Saved | None = None  # once unpickled, it can go into any interpreter

    def __getstate__(self) -> tuple[str | None, _Saved]:
        return self._interpreter._r_version, self._interpreter._serialised(self._value)

    def __setstate__(self, state: tuple[str | None, _Saved]) -> None:
        r_version, self._saved = state
        self._interpreter = Interpreter(r_version=r_version)
        self._value = self._interpreter._restored(state[1])
        self._copies: WeakKeyDictionary[Interpreter, Value] = WeakKeyDictionary()

    def _value_in(self, interpreter: Interpreter) -> Value:
        if interpreter is self._interpreter:
            return self._value
        if self._saved is None:
            raise ValueError("this value belongs to another interpreter")
        if interpreter not in self._copies:
            self._copies[interpreter] = interpreter._restored(self._saved)
        return self._copies[interpreter]

    @property
    def classes(self) -> list[str]:
        return class_of(self._value)

    def keys(self) -> list[str]:
        """The names of its elements."""
        with self._interpreter._running():
            return as_strings(invoke("names", self._value))

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._interpreter.call("[[", self, name)

    def __contains__(self, name: object) -> bool:
        return name in list(self.keys())

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        return self._interpreter.call(self, *args, **named)

    def __repr__(self) -> str:
        with self._interpreter._running(), self._interpreter._capturing() as printed:
            print_value(self._value)
        return printed.getvalue().removesuffix("\n")


class Interpreter:
    """An R of its own: variables, options, random stream, working folder and plots.

    It may be used from any thread, by one at a time. R code can do whatever this process can.
    """

    def __init__(
        self,
        *,
        r_version: str | None = None,
        stdout: Writer | None = None,
        stderr: Writer | None = None,
    ) -> None:
        self._session = new_session(r_version, stdout=stdout, stderr=stderr)
        self._r_version, self._lock = r_version, threading.RLock()
        with self._running():
            self._session.state(Devices).keep_default()

    @contextlib.contextmanager
    def _running(self, timeout: float | None = None) -> Iterator[None]:
        session = self._session
        nested = running_session.get(None) is session  # R has called Python, which calls R
        limit = contextlib.nullcontext() if timeout is None else time_limit(timeout)
        with contextlib.nullcontext() if nested else self._lock, session.running():
            state = session.handlers, session.restarts
            outer_speller = row_speller.set(session.state(RowLabels).spell)
            try:
                with limit:
                    yield
            except values.RError as error:
                session.last_error = error
                raise self._public(error) from error.__cause__
            except Quit as leaving:
                raise SystemExit(leaving.status) from None
            finally:
                session.handlers, session.restarts = state
                row_speller.reset(outer_speller)
                for condition in [] if nested else take_warnings()[0]:
                    warnings.warn(conditions.describe(condition), RWarning, stacklevel=4)

    def _serialised(self, value: Value) -> _Saved:
        from rlite.library.base.storage.writer import to_bytes

        with self._running():
            return to_bytes(value), as_strings(invoke("loadedNamespaces"))

    def _restored(self, saved: _Saved) -> Any:
        from rlite.library.base.storage.reader import from_bytes

        data, packages = saved
        with self._running():
            for package in packages:
                invoke("requireNamespace", package, quietly=True)
            return values.unbox(from_bytes(data))

    def __getstate__(self) -> tuple[str | None, _Saved, list[str]]:
        with self._running():
            workspace = invoke("as.list", self._session.global_env, **{"all.names": True})
            return self._r_version, self._serialised(workspace), as_strings(invoke(".packages"))

    def __setstate__(self, state: tuple[str | None, _Saved, list[str]]) -> None:
        Interpreter.__init__(self, r_version=state[0])
        with self._running():
            for package in reversed(state[2]):
                invoke("library", package, character_only=True)
            invoke("list2env", self._restored(state[1]), self._session.global_env)

    @staticmethod
    def _public(error: values.RError) -> RError:
        classes = (
            class_of(error.condition) if error.condition else [*error.classes, "error", "condition"]
        )
        public = RError(
            error.message, classes, _shown(error.call), [_shown(c) or "" for c in error.callers]
        )
        for note in filter(None, (error.hint, error.location and f"At {error.location}")):
            public.add_note(note)
        return public

    @contextlib.contextmanager
    def _capturing(self) -> Iterator[io.StringIO]:
        printed = io.StringIO()
        self._session.sinks.append(printed)
        try:
            yield printed
        finally:
            if printed in self._session.sinks:
                self._session.sinks.remove(printed)

    def _to_r(self, thing: Any) -> Value:
        return from_python(thing, self._wrapped)

    def _to_python(self, value: Value) -> Any:
        return to_python(value, lambda other: Handle(self, other))

    def _wrapped(self, thing: Any) -> Value:
        if isinstance(thing, Handle):
            return thing._value_in(self)
        if not callable(thing):
            raise TypeError(f"cannot convert {type(thing).__name__} to an R value")

        def call_python(dots: Dots) -> Value:
            """A Python function."""
            pairs = [
                (name, self._to_python(value))
                for name, value in zip(dots.names, dots.values, strict=True)
            ]
            try:
                return self._to_r(
                    thing(*(v for n, v in pairs if not n), **{n: v for n, v in pairs if n})
                )
            except Exception as error:
                failure = values.RError(
                    f"{type(error).__name__}: {error}", classes=("pythonError",)
                )
                raise failure from error

        return python_function("python(...)", call_python)

    def _run(self, code: str, file: str | None, *, autoprint: bool) -> Value:
        value = None
        for statement in statements(code, file or "<text>"):
            try:
                value = run_expression(statement.expr, autoprint=autoprint)
            except values.RError as error:
                error.location = error.location or (file and f"{file}:{statement.line}")
                raise
        return value

    def eval(self, code: str, *, timeout: float | None = None) -> Any:
        """Run R code, and return the value of its last expression."""
        with self._running(timeout):
            return self._to_python(self._run(code, None, autoprint=False))

    def capture(self, code: str, *, timeout: float | None = None) -> str:
        """Run R code as a script, and return what it prints."""
        with self._running(timeout), self._capturing() as printed:
            self._run(code, None, autoprint=True)
        return printed.getvalue()

    def source(self, path: str | os.PathLike[str], *, timeout: float | None = None) -> None:
        """Run a script file as `rlite FILE` does, printing its results."""
        code = read_source(self._session.path(os.fspath(path)))
        with self._running(timeout):
            self._run(code, os.fspath(path), autoprint=True)

    def call(self, function: str | Handle, /, *args: Any, **named: Any) -> Any:
        """Call an R function. Pass a name with a dot as `**{"na.rm": True}`."""
        with self._running():
            scope = Environment(self._session.global_env)

            def argument(name: str, thing: Any) -> Value:
                # Data goes by name, so that a fit's call does not spell it all out.
                value = self._to_r(thing)
                if not isinstance(value, values.RObject) or values.inherits(value, "formula"):
                    return value
                scope.set(f".{name}", value)
                return Symbol(f".{name}")

            if isinstance(function, Handle):
                head = argument("f", function)
            else:
                package, _, name = function.partition("::")
                head = (
                    values.make_call("::", Symbol(package), Symbol(name))
                    if package and name
                    else Symbol(function)
                )
            names = [*(f"x{at}" for at in range(1, len(args) + 1)), *named]
            exprs = list(map(argument, names, (*args, *named.values())))
            # A model looks up its weights and the like beside its formula, and `update` its data
            # wherever it is called. `<environment>$data` is found from anywhere.
            held = Environment(values.EMPTY_ENV)
            for name, value in scope.vars.items():
                held.set(name[1:], value)
            places = {f".{name}": values.make_call("$", held, Symbol(name)) for name in held.vars}
            if any(values.inherits(expr, "formula") for expr in exprs):
                exprs = [places.get(x.name, x) if isinstance(x, Symbol) else x for x in exprs]
            short = str(function).partition("::")[2] if isinstance(head, Call) else ""
            if isinstance(head, Call) and self._session.global_env.where(short) is None:
                places[short] = head  # a fit may name its function without the package
            call = Call(head, exprs, [*[None] * len(args), *named])
            result = run_expression(call, scope, autoprint=False)
            return self._to_python(_with_own_data(result, places))

    def plots(self) -> list[Figure]:
        """The pages that were drawn or changed since the last call, as matplotlib figures."""
        with self._running():
            return [page.figure() for page in self._session.state(Devices).take_pages()]

    def __getitem__(self, name: str) -> Any:
        with self._running():
            if name not in self:
                raise KeyError(name)
            return self._to_python(self._session.global_env.lookup(name))

    def __setitem__(self, name: str, thing: Any) -> None:
        with self._running():
            self._session.global_env.set(name, self._to_r(thing))

    def __delitem__(self, name: str) -> None:
        with self._running():
            self._session.global_env.remove(name)

    def __contains__(self, name: str) -> bool:
        return self._session.global_env.where(name) is not None

    def close(self) -> None:
        """Finish open plot files, and close connections and clusters."""
        with self._running():
            self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, *_details: type[BaseException] | BaseException | TracebackType | None
    ) -> None:
        self.close()
