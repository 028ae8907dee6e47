"""A package's NAMESPACE file: what it imports, exports and registers."""

from __future__ import annotations

from typing import Any

from rlite.engine import current, evaluate, invoke
from rlite.syntax import deparse, parse
from rlite.values import (
    MISSING,
    Call,
    Environment,
    RError,
    Symbol,
    Value,
    as_flag,
    as_string,
    as_strings,
    character,
    is_call_to,
    type_of,
)

# These need nothing: a session has one table of formal classes, and no compiled code.
_WITHOUT_EFFECT = ("exportClasses", "exportClass", "exportClassPattern", "useDynLib")


def _word(expr: Value) -> str:
    if isinstance(expr, Call) and expr.head == "::":  # a generic of a package that may be absent
        return _word(expr.args[1])
    return as_string(expr) if isinstance(expr, Symbol | str) else deparse(expr)


class Directives:
    def __init__(self, text: str) -> None:
        # The package, the names taken (by their local names; None for all), and those left out.
        self.imports: list[tuple[str, dict[str, str] | None, list[str]]] = []
        self.methods: list[tuple[str, str, str]] = []  # the generic, the class and the function
        self._exports: dict[str, str] = {}
        self._patterns: list[str] = []
        self._generics: list[str] = []
        self._env = Environment(current().global_env)
        for directive in parse(text, "NAMESPACE"):
            self._follow(directive)

    def _follow(self, directive: Any) -> None:
        if is_call_to(directive, "if"):
            holds = as_flag(evaluate(directive.args[0], self._env))
            for branch in directive.args[1:2] if holds else directive.args[2:]:
                self._follow(branch)
        elif is_call_to(directive, "{"):
            for each in directive.args:
                self._follow(each)
        elif is_call_to(directive, "<-", "="):
            self._follow(directive.args[1])
        elif isinstance(directive, Call):
            self._record(directive)

    def _record(self, call: Call) -> None:
        pairs = zip(call.names, call.args, strict=True)
        words = [(name, _word(arg)) for name, arg in pairs if arg is not MISSING]
        texts = [word for _, word in words]
        match call.head:
            case "export":
                self._exports |= {name or word: word for name, word in words}
            case "exportPattern":
                self._patterns += texts
            case "exportMethods":
                self._generics += texts
            case "import":
                left_out = as_strings(evaluate(call.arg("except"), self._env))
                self.imports += [(word, None, left_out) for name, word in words if name != "except"]
            case "importFrom" if words:
                self.imports.append(
                    (texts[0], {name or word: word for name, word in words[1:]}, [])
                )
            case "importClassesFrom" | "importClassFrom" if words:
                self.imports.append((texts[0], {}, []))
            case "importMethodsFrom" if words:
                self.imports.append((texts[0], None, []))
            case "S3method" if len(words) in (2, 3):
                self.methods.append((texts[0], texts[1], ".".join(texts[2:] or texts)))
            case head if head not in _WITHOUT_EFFECT:
                raise RError(f"unknown namespace directive: {deparse(call)}", None)

    def exports(self, namespace: Environment) -> dict[str, str]:
        """The exported names, once the package's code has run; each with its name inside."""
        own = character([x for x in namespace.vars if not x.startswith(".__")])
        names = [
            x for each in self._patterns for x in as_strings(invoke("grep", each, own, value=True))
        ]
        generics = {name: invoke("get0", name, namespace) for name in self._generics}
        names += [name for name, function in generics.items() if type_of(function) == "closure"]
        exports = {name: name for name in names} | self._exports
        return {outer: inner for outer, inner in exports.items() if outer not in _HOOKS}


_HOOKS = (".onLoad", ".onAttach", ".onDetach", ".onUnload", ".packageName")
