"""A session's S4 classes, and which of them extends which."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from rlite.engine import current, evaluate
from rlite.syntax import parse_one
from rlite.values import (
    EMPTY_ENV,
    Environment,
    RError,
    Value,
    as_string,
    attr,
    character,
    class_of,
    old_class,
)
from rlite.values.formal import Instance, formal_class, is_formal

FAR = 1000  # the distance from any class to "ANY"
GLOBAL = ".GlobalEnv"
BUILT_IN_PACKAGES = ("Matrix", "kernlab", "stats4")  # that have classes

# Name: the classes that it extends, and the code of its prototype if it is not virtual.
_BASIC = {
    "ANY": ("", None), "missing": ("", None), "vector": ("", None), "language": ("", None),
    "S4": ("", None), "oldClass": ("", None), "refObject": ("", None), "structure": ("vector", None),
    "data.frameRowLabels": ("", None), "SuperClassMethod": ("", None), "PossibleMethod": ("", None),
    "OptionalFunction": ("", None), "optionalMethod": ("", None),
    "NULL": ("OptionalFunction optionalMethod", "NULL"),
    "logical": ("vector", "logical()"), "numeric": ("vector", "numeric()"),
    "double": ("numeric", "numeric()"), "complex": ("vector", "complex()"),
    "integer": ("double numeric vector data.frameRowLabels", "integer()"),
    "character": ("vector data.frameRowLabels SuperClassMethod", "character()"),
    "raw": ("vector", "raw()"), "list": ("vector", "list()"),
    "expression": ("vector", "expression()"),
    "function": ("OptionalFunction PossibleMethod optionalMethod", "function() NULL"),
    "environment": ("refObject", "new.env()"), "externalptr": ("refObject", "NULL"),
    "name": ("language", "quote(`<UNDEFINED>`)"), "call": ("language", "quote(`<undef>`())"),
    "{": ("language", "quote({})"), "if": ("language", "quote(if (NA) TRUE else FALSE)"),
    "(": ("language", "quote((NULL))"), "<-": ("language", "quote(x <- NULL)"),
    "for": ("language", "quote(for (x in NULL) NULL)"),
    "while": ("language", "quote(while (FALSE) NULL)"),
    "array": ("structure vector", "array(NA)"), "matrix": ("array", "matrix(NA, 0, 0)"),
    "factor": ("integer oldClass", "factor()"), "ordered": ("factor", "ordered(NULL)"),
    "data.frame": ("list oldClass", "data.frame()"), "ts": ("structure oldClass", "ts(NA)"),
    "formula": ("oldClass language", "structure(list(), class = 'formula')"),
    "namedList": ("list", "list()"),
}  # fmt: skip
_OLD = {
    "Date": "oldClass", "POSIXt": "oldClass", "POSIXct": "POSIXt", "POSIXlt": "POSIXt",
    "lm": "oldClass", "glm": "lm", "mlm": "lm", "aov": "lm", "anova": "oldClass",
    "table": "oldClass", "density": "oldClass", "logLik": "oldClass", "mts": "ts",
    "difftime": "oldClass", "summaryDefault": "oldClass",
}  # fmt: skip
_BUILT_ON_FUNCTIONS = {
    "genericFunction": "function", "standardGeneric": "genericFunction",
    "nonstandardGenericFunction": "genericFunction", "MethodDefinition": "function",
    "classGeneratorFunction": "function", "refObjectGenerator": "classGeneratorFunction",
}  # fmt: skip
_S3_SLOTS = {
    "factor": {"levels": "character"},
    "ordered": {"levels": "character"},
    "data.frame": {"names": "character", "row.names": "data.frameRowLabels"},
    "ts": {"tsp": "numeric"},
}


@dataclass
class FormalClass:
    name: str
    package: str = "methods"
    parents: list[str] = field(default_factory=list)
    slots: dict[str, str] = field(default_factory=dict)  # inherited ones too
    is_virtual: bool = False
    is_basic: bool = False  # its objects are not S4 objects
    is_union: bool = False
    s3_classes: list[str] = field(default_factory=list)
    validity: Value = None
    make_prototype: Callable[[], Value] = lambda: None
    reference: Any = None  # the fields and methods of a reference class

    @functools.cached_property
    def prototype(self) -> Value:
        return self.make_prototype()

    @functools.cached_property
    def label(self) -> Value:
        return formal_class(self.name, self.package)


def _basic_class(name: str, parents: str, source: str | None) -> FormalClass:
    made = FormalClass(name, parents=parents.split(), is_virtual=source is None, is_basic=True)
    if source is not None:
        made.make_prototype = lambda: evaluate(parse_one(source), current().library_env)
    if name in (*_S3_SLOTS, "formula"):
        made.s3_classes = [name, "factor"] if name == "ordered" else [name]
        made.slots = {**_S3_SLOTS.get(name, {}), ".S3Class": "character"}
    return made


def old_class_definition(names: list[str], parent: str, package: str = "methods") -> FormalClass:
    """An S3 class, which `names` lists with its ancestors."""
    made = FormalClass(names[0], package, [parent], {".S3Class": "character"}, True, True)
    made.s3_classes = names
    made.make_prototype = lambda: Instance({".S3Class": character(names)})
    return made


class Hierarchy:
    def __init__(self) -> None:
        self.classes = {name: _basic_class(name, *parts) for name, parts in _BASIC.items()}
        for name, parent in _OLD.items():
            names = [name, *self.classes[parent].s3_classes]
            self.classes[name] = old_class_definition(names, parent)
        for name, parent in _BUILT_ON_FUNCTIONS.items():
            self.classes[name] = FormalClass(name, parents=[parent])
        wrapper = FormalClass(
            ".environment", parents=["environment"], slots={".xData": "environment"}
        )
        wrapper.make_prototype = lambda: Instance({".xData": Environment(EMPTY_ENV)})
        self.classes[wrapper.name] = wrapper
        self.unions: dict[str, list[str]] = {}  # class -> the unions that it is a member of
        self.caches: list[dict[Any, Any]] = []
        self._ancestors: dict[Any, dict[str, int]] = self.new_cache()
        self._stand_ins: dict[str, Value] = self.new_cache()
        self._loaded: set[str] = set()
        current().formal_methods["UseMethod"] = self.for_s3

    def new_cache(self) -> dict[Any, Any]:
        """A table that is emptied whenever a class changes."""
        self.caches.append({})
        return self.caches[-1]

    def changed(self) -> None:
        for cache in self.caches:
            cache.clear()

    def add(self, definition: FormalClass) -> None:
        self.classes[definition.name] = definition
        self.changed()

    def load(self, package: str) -> None:
        """Let a built-in package define its classes, once."""
        session = current()
        if package not in self._loaded and package in BUILT_IN_PACKAGES:
            self._loaded.add(package)
            evaluate(parse_one(".defineClasses()"), session.namespace(package))

    def find(self, name: str) -> FormalClass | None:
        if name not in self.classes:
            attached = [each.name.removeprefix("package:") for each in current().search_path()]
            for package in (*current().namespaces, *attached):
                self.load(package)
        return self.classes.get(name)

    def get(self, name: str) -> FormalClass:
        found = self.find(name)
        if found is None:
            raise RError(f"“{name}” is not a defined class")
        return found

    def parents(self, name: str) -> list[str]:
        known = self.classes.get(name)
        return [*(known.parents if known else ()), *self.unions.get(name, ())]

    def ancestors(self, key: str | tuple[str, ...]) -> dict[str, int]:
        """A class and all that it extends, nearest first. A tuple is an S3 class attribute."""
        found = self._ancestors.get(key)
        if found is None:
            names = (key,) if isinstance(key, str) else key
            self.find(names[0])
            found = {name: at for at, name in enumerate(names)}
            waiting = list(names)
            for name in waiting:
                for parent in self.parents(name):
                    if parent not in found:
                        found[parent] = found[name] + 1
                        waiting.append(parent)
                    elif found[parent] == found[name] + 1:  # of two equal routes, the later counts
                        found[parent] = found.pop(parent)
            found = self._ancestors[key] = dict(sorted(found.items(), key=lambda pair: pair[1]))
        return found

    def lineage(self, name: str) -> Iterable[FormalClass]:
        return (self.classes[each] for each in self.ancestors(name) if each in self.classes)

    def descendants(self, name: str) -> dict[str, int]:
        found = {each: self.ancestors(each).get(name, 0) for each in self.classes}
        return {each: found[each] for each in sorted(found, key=found.__getitem__) if found[each]}

    def extends(self, key: str | tuple[str, ...], name: str) -> bool:
        return name in (key, "ANY") or name in self.ancestors(key)

    def accepts(self, name: str, x: Value) -> bool:
        """Whether `x` can stand where the class `name` is wanted."""
        return self.extends(class_key(x), name)

    def for_s3(self, x: Value) -> Value:
        """A stand-in for `x` whose class attribute has all that S3 dispatch should try."""
        if not is_formal(x):
            return x
        name = class_key(x)
        if name not in self._stand_ins:
            self._stand_ins[name] = Instance({"class": character(list(self.ancestors(name)))})
        return self._stand_ins[name]


_PLAIN = {float: "numeric", int: "integer", str: "character", bool: "logical", type(None): "NULL"}


def class_key(x: Any) -> Any:
    """The class that S4 sees: a name, or a tuple for an S3 object with several."""
    name = _PLAIN.get(type(x))
    if name is not None:
        return name
    names = old_class(x)
    return names[0] if len(names) == 1 else tuple(names) or class_of(x)[0]


def hierarchy() -> Hierarchy:
    return current().state(Hierarchy)


def class_name(x: Value) -> str:
    """The name in a string, a class definition or a generator."""
    name = as_string(attr(x, "className") or x)
    if name is None:
        raise RError("a class name cannot be NA")
    return name
