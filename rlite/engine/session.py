"""All that belongs to one running R: its variables, options, search path, output and call stack."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Protocol, TypeVar

import numpy as np

from rlite.engine import conditions
from rlite.engine.core.building import Machine
from rlite.engine.core.invoking import invoke
from rlite.engine.core.promises import force
from rlite.engine.core.signals import enclosing_call, make_condition, running_call
from rlite.engine.hot_spots import NativeTier
from rlite.engine.packages import GlobalEnvironment, Library, SearchEnvironment
from rlite.syntax import Style, deparse_lines
from rlite.values import EMPTY_ENV, Environment, Function, RError, Value, as_int, character
from rlite.values.core.memory import lend_recursion, return_recursion
from rlite.values.errors import ENCLOSING_CALL, UNKNOWN_CALL, running_session

_T = TypeVar("_T")

DEFAULT_R_VERSION = (4, 5)
_MAX_WARNINGS = 50


class Writer(Protocol):
    def write(self, text: str, /) -> object: ...

    def flush(self) -> object: ...


def _default_options(r_version: tuple[int, int]) -> dict[str, Any]:
    options = {
        "digits": 7,
        "scipen": 0,
        "width": 80,
        "warn": 0,
        "max.print": 99999,
        "expressions": 5000,
        "OutDec": ".",
        "prompt": "> ",
        "continue": "+ ",
        "keep.source": False,
        "verbose": False,
        "echo": False,
        "useFancyQuotes": True,
        "na.action": "na.omit",
        "contrasts": character(["contr.treatment", "contr.poly"], names=["unordered", "ordered"]),
        "show.signif.stars": True,
        "show.coef.Pvalues": True,
        "ts.eps": 1e-5,
        "timeout": 60,
        "repos": character(["@CRAN@"], names=["CRAN"]),
        "pkgType": "source",
        "add.smooth": True,
        "browser": "",
        "check.bounds": False,
        "deparse.cutoff": 60,
        "device.ask.default": False,
        "keep.parse.data": True,
        "keep.source.pkgs": False,
        "nwarnings": _MAX_WARNINGS,
        "papersize": "letter",
        "show.error.messages": True,
        "str.dendrogram.last": "`",
        "ts.S.compat": False,
        "warnPartialMatchArgs": False,
        "warnPartialMatchAttr": False,
        "warnPartialMatchDollar": False,
        "defaultPackages": character(
            ["datasets", "utils", "grDevices", "graphics", "stats", "methods"]
        ),
        "encoding": "native.enc",
        "warning.length": 1000,
    }
    return options | ({"stringsAsFactors": True} if r_version < (4, 0) else {})


class Session(Machine):
    def __init__(
        self,
        library: Library,
        *,
        r_version: tuple[int, int] = DEFAULT_R_VERSION,
        stdout: Writer | None = None,
        stderr: Writer | None = None,
        arguments: Sequence[str] = (),
        interactive: bool = False,
    ) -> None:
        super().__init__()
        self.library = library
        self.r_version = r_version
        self.arguments = list(arguments)  # what commandArgs() gives
        self.interactive = interactive
        self.shows_help = interactive  # on stdout; in a script, help is not part of the results
        self.options = _default_options(r_version)
        self.folder = os.getcwd()  # R's working folder; the process's own is never changed
        self._stdout, self._stderr = stdout, stderr
        self.sinks: list[Writer] = []  # diversions of output, innermost last
        self.message_sinks: list[Writer] = []
        self.pending_warnings: list[Value] = []
        self.warning_count = 0
        self.last_warnings: list[Any] = []
        self.sorts_bytewise = False  # in the C locale
        self.last_error: RError | None = None
        self.last_error_message = ""
        self.registered_methods: dict[str, Any] = {}
        self.namespaces: dict[str, SearchEnvironment] = {}
        self.library_codes: dict[str, Any] = {}  # see `calling.closure`
        self.default_nodes: dict[Value, Any] = {}  # of built-ins' defaults
        self.simple_formats: dict[str, str | None] = {}  # for `sprintf`
        self.tier = NativeTier()
        self._states: dict[type, Any] = {}
        with self.running():
            self._build_search_path()

    def _build_search_path(self) -> None:
        below: Environment = EMPTY_ENV
        everything: dict[str, Any] = {}
        for package in reversed(self.library.default_packages):
            exports = self.library.exports(package)
            below = SearchEnvironment(f"package:{package}", below, exports, built_in=True)
            everything |= exports
            if package == "base":
                self.base_env = below
                below = SearchEnvironment("Autoloads", below, {})
        self.global_env = GlobalEnvironment(below)
        everything[".GlobalEnv"] = self.global_env
        self.base_env.set(".GlobalEnv", self.global_env)
        # Where the library's own R code is enclosed, so that users' variables do not mask it.
        self.library_env = SearchEnvironment(
            "namespace:base", self.global_env, everything, built_in=True
        )

    # Packages

    def namespace(self, package: str) -> SearchEnvironment:
        """Load a package without attaching it, which makes its S3 methods available."""
        if package in self.namespaces:
            return self.namespaces[package]
        if not self.library.has_package(package):
            return invoke("loadNamespace", package)
        loaded = self.namespaces[package] = SearchEnvironment(
            f"namespace:{package}", self.library_env, self.library.exports(package)
        )
        self.forget_lookups()
        for other in self.library.loaded_with(package):
            self.namespace(other)
        if ".onLoad" in loaded.vars:
            invoke(loaded.get(".onLoad"), "", package)
        return loaded

    def home_of(self, module: str) -> Environment:
        """What encloses the built-ins of a Python module: their package, if that is loaded."""
        package = module.removeprefix("rlite.library.").partition(".")[0]
        if package in self.library.default_packages:
            return self.library_env
        return self.namespaces.get(package, self.library_env)

    def search_path(self) -> list[SearchEnvironment]:
        """What is attached, after the global environment."""
        return [env for env in self.global_env.chain() if isinstance(env, SearchEnvironment)]

    def attach(self, name: str, variables: Any, position: int = 2) -> SearchEnvironment:
        chain = [self.global_env, *self.search_path()[:-1]]
        above = chain[min(max(position - 2, 0), len(chain) - 1)]
        attached = above.parent = SearchEnvironment(name, above.parent, variables)
        self.forget_lookups()
        return attached

    def detach(self, attached: Environment) -> None:
        above = next(env for env in self.global_env.chain() if env.parent is attached)
        above.parent = attached.parent
        self.forget_lookups()

    def register_method(self, name: str, method: Any) -> None:
        """Make an S3 method available without binding its name. It may be `Delayed`."""
        self.registered_methods[name] = method
        self.note_binding(name, False)
        self.name(name).version += 1

    def hidden_method(self, name: str) -> Function | None:
        """An S3 method that need not be visible: a registered one, or one of a loaded package."""
        if package := self.library.package_of_method(name):
            self.namespace(package)
        showing = [each.vars for each in self.namespaces.values() if each.shows_methods]
        tables: Any = self.registered_methods, *showing, self.library_env.vars
        found = force(next((table[name] for table in tables if name in table), None))
        return found if isinstance(found, Function) else None

    def load_function(self, name: str) -> Function | None:
        """For `library_function`, which remembers the answer."""
        package, _, bare = name.partition("::")
        found = (
            self.namespace(package).get(bare) if package and bare else self.library_env.get(name)
        )
        return found if isinstance(found, Function) else None

    # State

    def state(self, kind: type[_T]) -> _T:
        """This session's one instance of a library class, such as its random stream."""
        found = self._states.get(kind)
        if found is None:
            found = self._states[kind] = kind()
        return found

    def close(self) -> None:
        """Let each state that has a `close` method finish: devices, connections, clusters."""
        with self.running():
            while self._states:
                state = next(reversed(self._states.values()))
                try:
                    getattr(state, "close", bool)()
                finally:
                    del self._states[type(state)]

    @contextmanager
    def running(self) -> Iterator[None]:
        """Make this the session that R code on this thread belongs to."""
        token, lent = running_session.set(self), lend_recursion()
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            return_recursion(lent)
            running_session.reset(token)

    def path(self, name: str) -> str:
        """A file name as R code gave it, made absolute."""
        return os.path.join(self.folder, os.path.expanduser(name))

    # Output

    @property
    def stdout(self) -> Writer:
        return self._stdout or sys.stdout

    @property
    def stderr(self) -> Writer:
        return self._stderr or sys.stderr

    def write(self, text: str) -> None:
        (self.sinks[-1] if self.sinks else self.stdout).write(text)

    def write_message(self, text: str) -> None:
        with suppress(OSError):
            self.stdout.flush()  # so that the two streams interleave in order
        stream = self.message_sinks[-1] if self.message_sinks else self.stderr
        stream.write(text)
        stream.flush()

    def describe(self, value: Value) -> str:
        """A list's element as `as.character` writes it."""
        style = Style(cutoff=500, keep_integer=False, keep_na=False, show_attributes=False)
        return "\n".join(deparse_lines(value, style))

    # Conditions

    def note_fault(self, fault: RError) -> None:
        """R code may catch a fault of rlite's own, so tests listen here for it."""

    def warn(self, message: str, call: Any = UNKNOWN_CALL) -> None:
        if call is UNKNOWN_CALL:
            call = running_call()
        elif call is ENCLOSING_CALL:
            call = enclosing_call()
        self.raise_warning(make_condition(message, call, "simpleWarning", "warning"))

    def raise_warning(self, condition: Any, *, immediate: bool = False) -> None:
        level = as_int(self.options.get("warn", 0))
        if not conditions.signal_unless_muffled(condition, "muffleWarning") or level < 0:
            return
        if level >= 2:
            message = conditions.condition_message(condition)
            raise RError(f"(converted from warning) {message}", condition.get("call"))
        if level == 1 or immediate:
            self.write_message(conditions.describe(condition, "Warning") + "\n")
            return
        self.warning_count += 1
        if len(self.pending_warnings) < _MAX_WARNINGS:
            self.pending_warnings.append(condition)

    def message(self, text: str) -> None:
        """R's `message(text)`."""
        condition = make_condition(text + "\n", None, "simpleMessage", "message")
        if conditions.signal_unless_muffled(condition, "muffleMessage"):
            self.write_message(text + "\n")
