"""Reference classes. An object is an environment of fields, enclosed by one of its methods."""

from __future__ import annotations

import functools
from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    closure,
    invoke,
    library_function,
)
from rlite.library.base.language.locked_bindings import ActiveBinding
from rlite.library.methods.definitions import generator
from rlite.library.methods.display import write_slot_table
from rlite.library.methods.generics import add_method
from rlite.library.methods.hierarchy import FormalClass, class_name, hierarchy
from rlite.library.methods.journal import home_of, journalled, package_of
from rlite.toolkit.wording import write
from rlite.values import (
    Closure,
    Environment,
    List,
    RError,
    Value,
    as_strings,
    character,
    class_of,
    names_of,
    record,
)
from rlite.values.formal import instance

_STANDARD = {
    "callSuper": "function(...) invisible(NULL)",
    "initFields": "function(...) .initRefFields(.self, ...)",
    "copy": "function(shallow = FALSE) .copyRefObject(.self, shallow)",
    "field": """function(name, value) if (missing(value)) do.call(`$`, list(.self, name)) else
        invisible(do.call(`$<-`, list(.self, name, value)))""",
    "getRefClass": "function(Class = class(.self)) methods::getRefClass(Class)",
    "getClass": "function(Class = class(.self)) methods::getClass(Class)",
    "show": "function() .showRefFields(.self)",
    "export": "function(Class) methods::as(.self, Class)",
    "import": "function(value, Class) invisible(.initRefFields(.self, value))",
    "usingMethods": "function(...) invisible(NULL)",
}
_GENERATOR_METHODS = {
    "new": "function(...) methods::new(Class, ...)",
    "methods": "function(...) .refMethods(Class, home, ...)",
    "fields": "function() .refFields(Class)",
    "lock": "function(...) .lockRefFields(Class, home, c(...))",
    "accessors": "function(Fields) .refAccessors(Class, home, Fields)",
    "show": "function() methods::show(getRefClass(Class))",
}
_SAVED_FIELD = """function(value) if (missing(value)) held else {
    if (!methods::is(value, kind)) stop("invalid assignment for reference class field ", sQuote(name))
    held <<- value
}"""


class _Field(ActiveBinding):
    """A field that has a class, or that can be set only once."""

    def __init__(self, name: str, kind: str, value: Value, is_locked: bool) -> None:
        self.name, self.kind, self.value = name, kind, value
        self.is_locked, self.is_set = is_locked, False

    @property
    def function(self) -> Any:  # type: ignore[override]
        return closure(_SAVED_FIELD, held=self.value, kind=self.kind, name=self.name)

    def force(self) -> Value:
        return self.value

    def assign(self, value: Value) -> None:
        if self.is_locked and self.is_set:
            raise RError(
                f"invalid replacement: reference class field ‘{self.name}’ is read-only", None
            )
        if not hierarchy().accepts(self.kind, value):
            raise RError(
                f"invalid assignment for reference class field ‘{self.name}’, should be from class "
                f"“{self.kind}” or a subclass (was class “{class_of(value)[0]}”)",
                None,
            )
        self.value, self.is_set = value, True


@functools.lru_cache(4096)
def _calls_super(code: Any) -> bool:
    return "callSuper" in as_strings(invoke("all.names", code.body))


class ReferenceClass:
    def __init__(self, definition: FormalClass, home: Environment, fields: dict[str, Any]) -> None:
        self.definition, self.home = definition, home
        self.parents = [
            each.reference
            for name in definition.parents
            if (each := hierarchy().get(name)).reference
        ]
        self.fields, self.locked = dict(fields), set[str]()
        for parent in self.parents:
            self.fields |= {a: b for a, b in parent.fields.items() if a not in fields}
            self.locked |= parent.locked
        self.own_methods: dict[str, Any] = {}
        self.cache = hierarchy().new_cache()

    @property
    def methods(self) -> dict[str, list[Any]]:
        """For each name the method's code, and then that of those which it overrides."""
        if not self.cache:
            for each in hierarchy().lineage(self.definition.name):
                for name, method in each.reference.own_methods.items() if each.reference else ():
                    self.cache.setdefault(name, []).append(method.code)
            for name, source in _STANDARD.items():
                self.cache.setdefault(name, []).append(closure(source).code)
            self.cache.setdefault("initialize", []).append(self.cache["initFields"][-1])
        return self.cache

    def blank(self) -> Environment:
        methods = Environment(self.home)
        x = Environment(methods, {".self": None})
        x.attrs = {"class": self.definition.label}
        methods.update({name: _bound(codes, x) for name, codes in self.methods.items()})
        x.set(".self", x)
        for name, kind in self.fields.items():
            if isinstance(kind, Closure):
                x.set(name, ActiveBinding(Closure(kind.code, x)))
            elif kind == "ANY" and name not in self.locked:
                x.set(name, _unset(name, kind))
            else:
                x.set(name, _Field(name, kind, _unset(name, kind), name in self.locked))
        return x

    def new(self, dots: LazyDots) -> Environment:
        x = self.blank()
        if len(self.methods["initialize"]) > 1:
            invoke(member(x, "initialize"), dots)  # type: ignore[arg-type]
        else:
            init_fields(x, dots.evaluated())
        if "finalize" in self.methods:
            invoke("reg.finalizer", x, closure("function(x) x$finalize()"), True)
        return x


def _unset(name: str, kind: str) -> Value:
    known = hierarchy().find(kind)
    if known is None or known.is_virtual or known.reference is not None:
        return instance("uninitializedField", "methods", {"field": name, "className": kind})
    return known.make_prototype() if kind == "environment" else known.prototype


def _bound(codes: list[Any], x: Environment) -> Closure:
    if len(codes) > 1 and _calls_super(codes[0]):
        return Closure(codes[0], Environment(x, {"callSuper": _bound(codes[1:], x)}))
    return Closure(codes[0], x)


def _reference(name: Value) -> ReferenceClass:
    found = hierarchy().get(class_name(name)).reference
    if found is None:
        raise RError(f"class “{class_name(name)}” is defined but is not a reference class")
    return found


def _root() -> None:
    classes = hierarchy()
    if "envRefClass" in classes.classes:
        return
    for name, parents in (
        ("refClass", []),
        ("envRefClass", [".environment", "refClass"]),
    ):
        classes.add(FormalClass(name, parents=parents, is_virtual=True))
    add_method("show", ("envRefClass",), closure("function(object) object$show()"))
    add_method("show", ("refObjectGenerator",), library_function(".showRefGenerator"))


@journalled
def enter_reference_class(home: Environment, name: Value, fields: Any, contains: Value) -> None:
    _root()
    classes, parents = hierarchy(), [str(each) for each in as_strings(contains)]
    made = FormalClass(class_name(name), package_of(home), is_virtual="VIRTUAL" in parents)
    made.parents = [classes.get(each).name for each in parents if each != "VIRTUAL"]
    if not any(classes.extends(each, "envRefClass") for each in made.parents):
        made.parents.append("envRefClass")
    own = {a: b if isinstance(b, Closure) else class_name(b) for a, b in fields.items()}
    made.reference = ReferenceClass(made, home, own)
    classes.add(made)


@journalled
def enter_reference_methods(_home: Environment, name: Value, methods: Any) -> None:
    own = _reference(name).own_methods
    for key, method in methods.items():
        if method is None:
            own.pop(key, None)
        elif key and isinstance(method, Closure):
            own[key] = method
        else:
            raise RError("arguments to methods() must be named, or one named list")
    hierarchy().changed()


@journalled
def enter_locks(_home: Environment, name: Value, fields: Value) -> None:
    reference = _reference(name)
    for each in map(str, as_strings(fields)):
        if each not in reference.fields:
            raise RError(f"‘{each}’ is not a field in class “{class_name(name)}”")
        reference.locked.add(each)


@builtin("setRefClass(Class, fields = character(), contains = NULL, methods = list(), where, ...)")
def set_ref_class(
    ctx: Context,
    name: str,
    fields: Value,
    contains: Value,
    methods: Value,
    where: Value = None,
    _dots: Ignored = None,
) -> Invisible:
    """Define a class whose objects change in place, and give its generator.

    > Counter <- setRefClass("Counter", fields = list(n = "numeric"),
    +   methods = list(add = function() n <<- n + 1))
    > tally <- Counter(n = 0); tally$add(); tally$n
    [1] 1
    """
    home = home_of(where, ctx.env)
    if names_of(fields) is None:
        fields = record(dict.fromkeys(map(str, as_strings(fields)), "ANY"))
    parents = (
        contains.data
        if isinstance(contains, List)
        else as_strings(contains)
        if not isinstance(contains, Closure)
        else [contains]
    )
    enter_reference_class(
        home, name, invoke("as.list", fields), character([*map(class_name, parents)])
    )
    enter_reference_methods(home, name, invoke("as.list", methods))
    return Invisible(get_ref_class(name, None))


@builtin("getRefClass(Class, where)")
def get_ref_class(name: Value, _where: Ignored) -> Value:
    """The generator of a reference class."""
    reference = _reference(class_of(name)[0] if isinstance(name, Environment) else name)
    return generator(reference.definition, reference.home, "refObjectGenerator")


@builtin("`$.envRefClass`(x, name)")
def member(x: Environment, name: str) -> Value:
    """A field or a method of an object."""
    home = x.where(name)
    if home is None or (home is not x and home is not x.parent):
        raise RError(
            f"‘{name}’ is not a valid field or method name for reference class “{class_of(x)[0]}”"
        )
    return home.get(name)


@builtin("`$<-.envRefClass`(x, name, value)")
def set_member(x: Environment, name: str, value: Value) -> Value:
    """Set a field of an object."""
    if name not in x.vars:
        raise RError(f"‘{name}’ is not a field in class “{class_of(x)[0]}”")
    x.set(name, value)
    return x


@builtin("`$.refObjectGenerator`(x, name)")
def generator_member(x: Value, name: str) -> Value:
    """A generator's `className`, or `new`, `methods`, `fields`, `lock`, `accessors` or `show`."""
    reference = _reference(x)
    if name == "className":
        return reference.definition.name
    if name == "def":
        return invoke("getClass", x)
    if name not in _GENERATOR_METHODS:
        raise RError(
            f"‘{name}’ is not a valid field or method name for reference class “refGeneratorSlot”"
        )
    return closure(_GENERATOR_METHODS[name], Class=reference.definition.name, home=reference.home)


@builtin(".initRefFields(.Object, ...)")
def init_fields(x: Environment, dots: Dots) -> Invisible:
    """Set an object's fields from named arguments, and from objects of its superclasses."""
    for name, value in zip(dots.names, dots.values, strict=True):
        if name:
            set_member(x, name, value)
        elif isinstance(value, Environment) and hierarchy().accepts("envRefClass", value):
            for each in _stored_fields(value):
                set_member(x, each, value.get(each))
        else:
            raise RError(
                "unnamed arguments to $new() must be objects from the class or a superclass; "
                f"got an object of class “{class_of(value)[0]}”"
            )
    return Invisible(x)


def _stored_fields(x: Environment) -> list[str]:
    return [a for a, b in _reference(class_of(x)[0]).fields.items() if isinstance(b, str)]


@builtin(".copyRefObject(object, shallow)")
def copy(x: Environment, shallow: bool) -> Value:
    """A new object with the same fields. Unless `shallow`, those that are objects are copied too."""
    twin = _reference(class_of(x)[0]).blank()
    for name in _stored_fields(x):
        value = x.get(name)
        if not shallow and hierarchy().accepts("envRefClass", value):
            value = invoke(member(value, "copy"))  # type: ignore[arg-type]
        if class_of(value) != ["uninitializedField"]:
            twin.set(name, value)
    return twin


@builtin(".showRefFields(object)")
def show_fields(x: Environment) -> Invisible:
    """Display an object's class and fields."""
    write(f'Reference class object of class "{class_of(x)[0]}"\n')
    for name in _reference(class_of(x)[0]).fields:
        write(f'Field "{name}":\n')
        invoke("show", x.get(name))
    return Invisible()


def _field_classes(name: Value) -> dict[str, str]:
    fields = _reference(name).fields
    return {a: b if isinstance(b, str) else "activeBindingFunction" for a, b in fields.items()}


@builtin(".showRefGenerator(object)")
def show_generator(x: Value) -> Invisible:
    """Display a reference class's name and fields."""
    write(f'Generator for class "{class_name(x)}":\n')
    if fields := _field_classes(x):
        write_slot_table(fields, "Class fields")
    else:
        write("\nNo fields defined\n")
    return Invisible()


@builtin(".refFields(Class)")
def field_classes(name: Value) -> Value:
    """The classes of a reference class's fields, by name."""
    fields = _field_classes(name)
    return character(list(fields.values()), names=list(fields))


@builtin(".refMethods(Class, where, ...)")
def add_methods(name: Value, home: Environment, dots: Dots) -> Any:
    """Add methods to a reference class; without any, list those that it has."""
    if not len(dots):
        methods = _reference(name).methods
        return character(sorted(a for a, b in methods.items() if a != "initialize" or len(b) > 1))
    is_list = len(dots) == 1 and isinstance(dots.values[0], List)
    enter_reference_methods(home, name, dots.values[0] if is_list else dots.as_list())
    return Invisible()


@builtin(".lockRefFields(Class, where, fields)")
def lock_fields(name: Value, home: Environment, fields: Value) -> Any:
    """Let fields be set only once; without any, list those that are locked."""
    if fields is None:
        return character(sorted(_reference(name).locked))
    enter_locks(home, name, fields)
    return Invisible()


@builtin(".refAccessors(Class, where, fields)")
def add_accessors(name: Value, home: Environment, fields: Value) -> Invisible:
    """Give a reference class methods such as `getSize` and `setSize` for these fields."""
    make = closure(
        """function(field) lapply(c(get = quote(function() x),
            set = quote(function(value) { x <<- value; invisible(.self) })),
            function(code) eval(do.call(substitute, list(code, list(x = as.name(field))))))"""
    )
    for each in map(str, as_strings(fields)):
        methods = {verb + each[:1].upper() + each[1:]: f for verb, f in invoke(make, each).items()}
        enter_reference_methods(home, name, record(methods))
    return Invisible()
