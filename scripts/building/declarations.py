"""Joins the Python files of a core folder into one Cython module, and declares what it offers.

Bodies pass through as they are. Marks and annotations become C declarations, so that each is
written once, in a form that Python runs and mypy checks.
"""

from __future__ import annotations

import ast
import graphlib
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

MEMORY = "rlite.compiled.memory"
_NUMBERS = {"int": "Py_ssize_t", "float": "double", "bool": "bint", "Extended": "Extended"}
_CONTAINERS = ("list", "dict", "tuple", "str", "set")
_ALIASES = {"Attrs": "dict", "Tags": "tuple"}
_CLASS_MARKS = {"final": "final", "chained": "trashcan(True)"}
# `typed(float, x)` and `typed(int, x)` take an object that is known to be of that very type.
_UNPACKERS = {"double": "_float_value", "Py_ssize_t": "_int_value"}
_FUNCTION_MARKS = {
    "pure": "cdef inline",
    "cfunc": "cdef",
    "inline": "cdef inline",
    "ccall": "cpdef",
}


@dataclass
class Unit:
    """One extension module. Its `types`, `names` and `inlined` include those of the units below."""

    module: str = MEMORY
    pxd: str = ""
    pyx: str = ""
    below: list[str] = field(default_factory=list)
    types: set[str] = field(default_factory=lambda: {"RObject", "Storage"})
    names: set[str] = field(default_factory=set)  # declared in C, so never imported from Python
    inlined: list[str] = field(default_factory=list)
    pooled: set[str] = field(default_factory=set)


def _marks(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    return [ast.unparse(each) for each in node.decorator_list]


def _in_import_order(folder: Path, package: str) -> dict[str, ast.Module]:
    paths = [
        path for path in sorted(folder.glob("*.py")) if path.stem not in ("__init__", "memory")
    ]
    trees = {path.stem: ast.parse(path.read_text(encoding="utf-8")) for path in paths}
    imports = {
        name: [
            other
            for other in trees
            if any(getattr(node, "module", "") == f"{package}.{other}" for node in tree.body)
        ]
        for name, tree in trees.items()
    }
    return {name: trees[name] for name in graphlib.TopologicalSorter(imports).static_order()}


class _Body(ast.NodeTransformer):
    """Turns annotations into declarations, and `typed` into a C cast."""

    def __init__(self, joiner: _Joiner, node: ast.FunctionDef, *, returns_status: bool) -> None:
        self.given = {arg.arg: joiner.c_type(arg.annotation) for arg in node.args.args}
        self.joiner, self.returns_status = joiner, returns_status
        self.declared: dict[str, str] = {}

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if isinstance(node.target, ast.Name):
            self.declared[node.target.id] = self.joiner.c_type(node.annotation)
        if node.value is None:
            return ast.Pass()
        return ast.Assign([node.target], self.visit(node.value), lineno=node.lineno)

    def visit_Return(self, node: ast.Return) -> ast.AST:
        return ast.Return(ast.Constant(0)) if self.returns_status else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        made = ast.unparse(node.func).removesuffix(".__new__")
        if made in self.joiner.unit.pooled and ast.unparse(node.func) != made:
            return ast.Name(f"(<{made}>from_pool({made}))")
        if made in ("typed", "cast"):
            kind = self.joiner.c_type(node.args[0])
            value = ast.unparse(node.args[1])
            if (
                kind in _UNPACKERS
                and not isinstance(node.args[1], ast.Call | ast.Compare)
                and not value.isupper()
            ):
                return ast.Name(f"{_UNPACKERS[kind]}(<PyObject*>{value})")
            return ast.Name(f"(<{kind}>({value}))")
        node.args = [self.lent(arg, made == "len") for arg in node.args]
        return node

    def lent(self, arg: ast.expr, is_only_read: bool) -> ast.expr:
        """Cython would hold a reference to a field during the call, in case that replaces it."""
        if not isinstance(arg, ast.Attribute):
            return arg
        owner = (
            self.joiner.owner
            if ast.unparse(arg.value) == "self"
            else self.given.get(ast.unparse(arg.value))
        )
        annotation = self.joiner.fields.get(owner or "", {}).get(arg.attr)
        if annotation is None or not (is_only_read or ast.unparse(annotation).startswith("Kept[")):
            return arg
        return ast.Name(f"(<{self.joiner.c_type(annotation)}>LENT(<PyObject*>{ast.unparse(arg)}))")


class _Joiner:
    def __init__(self, package: str, lower: Unit) -> None:
        self.package = package
        module = "rlite.compiled." + "_".join(package.split(".")[1:])
        below = [*lower.below, lower.module]
        self.unit = Unit(module, "", "", below, {*lower.types}, {*lower.names}, [*lower.inlined])
        self.unit.pooled = {*lower.pooled}
        self.pxd = ["cimport cython", *(f"from {name} cimport *" for name in below)]
        self.pyx = [*self.pxd, *lower.inlined]
        self.defined: set[str] = set()
        self.fields: dict[str, dict[str, ast.expr]] = {}  # by class, inherited ones included
        self.owner = ""  # the class that is being written

    def c_type(self, annotation: ast.expr | None) -> str:
        text = "" if annotation is None else ast.unparse(annotation).strip("'")
        text = text[5:-1] if text.startswith("Kept[") else text
        bare = text.removesuffix(" | None")
        name = _ALIASES.get(bare) or (bare.partition("[")[0] if bare.endswith("]") else bare)
        if name in _CONTAINERS or name in self.unit.types:
            return name
        return _NUMBERS.get(text, "object")

    def define(self, name: str, *, in_c: bool) -> None:
        if name in self.defined or name in self.unit.names:
            raise SyntaxError(f"{self.package}: '{name}' is already defined in the core")
        self.defined.add(name)
        if in_c and not name.startswith("_"):
            self.unit.names.add(name)

    def parameters(self, node: ast.FunctionDef, *, in_c: bool, in_pxd: bool = False) -> str:
        def written(arg: ast.arg, default: ast.expr | None) -> str:
            kind = self.c_type(arg.annotation)
            if kind == "object" or (not in_c and kind in _CONTAINERS):
                text = arg.arg
            elif in_c or kind in _NUMBERS.values() or "None" in ast.unparse(arg.annotation or arg):
                text = f"{kind} {arg.arg}"
            else:
                text = f"{kind} {arg.arg} not None"
            return text if default is None else f"{text}={'*' if in_pxd else ast.unparse(default)}"

        args = node.args
        positional = [*args.posonlyargs, *args.args]
        defaults = [*[None] * (len(positional) - len(args.defaults)), *args.defaults]
        parts = list(map(written, positional, defaults))
        if args.posonlyargs:
            parts.insert(len(args.posonlyargs), "/")
        if args.vararg or args.kwonlyargs:
            parts.append("*" + (args.vararg.arg if args.vararg else ""))
        parts += map(written, args.kwonlyargs, args.kw_defaults)
        return ", ".join([*parts, *([f"**{args.kwarg.arg}"] if args.kwarg else [])])

    def function(self, node: ast.FunctionDef) -> tuple[str | None, str]:
        """The declaration, if C can call it, and the definition."""
        keyword = next((_FUNCTION_MARKS[m] for m in _marks(node) if m in _FUNCTION_MARKS), None)
        # A status is cheaper to test for an exception than `void` is.
        status = keyword not in (None, "cpdef") and ast.unparse(node.returns or node) == "None"
        visitor = _Body(self, node, returns_status=status)
        lines = [ast.unparse(visitor.visit(each)) for each in node.body]
        declared = [f"cdef {kind} {name}" for name, kind in visitor.declared.items()]
        documented = ast.get_docstring(node) is not None
        body = textwrap.indent("\n".join([*declared, *lines[documented:]]) or "pass", "    ")
        if keyword is None:
            marks = "".join(f"@{mark}\n" for mark in _marks(node))
            return None, f"{marks}def {node.name}({self.parameters(node, in_c=False)}):\n{body}"
        head = f"{keyword} {'int' if status else self.c_type(node.returns)} {node.name}"
        # -1 is too common a result to stand for a possible exception.
        tail = (
            " except -1"
            if status
            else " except? -77777" * (" Py_ssize_t " in head or " double " in head)
        )
        tail = " noexcept" if "pure" in _marks(node) else tail
        declaration = f"{head}({self.parameters(node, in_c=True, in_pxd=True)}){tail}"
        return declaration, f"{head}({self.parameters(node, in_c=True)}){tail}:\n{body}"

    def add_function(self, node: ast.FunctionDef) -> None:
        self.owner = ""
        declaration, definition = self.function(node)
        self.define(node.name, in_c=declaration is not None)
        self.pyx.append(definition)
        if declaration is None or node.name.startswith("_"):
            return
        is_inline = declaration.startswith("cdef inline")
        (self.unit.inlined if is_inline else self.pxd).append(
            definition if is_inline else declaration
        )

    def add_class(self, node: ast.ClassDef) -> None:
        in_c = "cclass" in _marks(node)
        self.define(node.name, in_c=in_c)
        declared, members = [], []
        inherited = self.fields.get(ast.unparse(node.bases[0]), {}) if node.bases else {}
        own = {
            ast.unparse(m.target): m.annotation for m in node.body if isinstance(m, ast.AnnAssign)
        }
        self.owner, self.fields[node.name] = node.name, inherited | own
        for member in node.body:
            if isinstance(member, ast.FunctionDef):
                declaration, definition = self.function(member)
                declared += [declaration] if declaration else []
                members.append(definition)
            elif isinstance(member, ast.AnnAssign) and in_c:
                kind, name = self.c_type(member.annotation), ast.unparse(member.target)
                if "ClassVar" not in ast.unparse(member.annotation):
                    access = "" if kind in self.pointers else "public "
                    declared.append(f"cdef {access}{kind} {name}")
            elif isinstance(member, ast.Assign):
                members.append(ast.unparse(member))
        bases = ", ".join(map(ast.unparse, node.bases))
        head = f"{'cdef ' * in_c}class {node.name}{f'({bases})' if bases else ''}:\n"
        marks = [f"@cython.{_CLASS_MARKS[m]}\n" for m in _marks(node) if m in _CLASS_MARKS]
        self.pyx.append(
            "".join(marks) + head + textwrap.indent("\n".join(members) or "pass", "    ")
        )
        self.pyx += [f"make_pool({node.name})"] * ("pooled" in _marks(node))
        if in_c:
            self.pxd.append(head + textwrap.indent("\n".join(declared) or "pass", "    "))

    def add_variable(self, node: ast.AnnAssign) -> None:
        name, annotation = ast.unparse(node.target), ast.unparse(node.annotation)
        assert node.value is not None
        value = ast.unparse(node.value)
        self.define(name, in_c=annotation != "TypeAlias" or name in self.pointers)
        if name in self.pointers:
            given, result = node.value.slice.elts  # type: ignore[attr-defined]
            kinds = ", ".join(map(self.c_type, given.elts))
            self.pxd.append(f"ctypedef {self.c_type(result)} (*{name})({kinds})")
        elif annotation == "TypeAlias":
            self.pyx.append(f"{name} = object")
        elif annotation == "Final":
            self.pxd.append(f"cdef enum:\n    {name} = {value}")
            self.pyx.append(f"globals()[{name!r}] = {value}")
        else:
            declaration = f"cdef {self.c_type(node.annotation)} {name}"
            (self.pyx if name.startswith("_") else self.pxd).append(declaration)
            self.pyx += [f"{name} = {value}", f"globals()[{name!r}] = {name}"]

    def add_import(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        if module in ("__future__", "rlite.compiled", "rlite.values.core.memory"):
            return
        node.names = [
            each for each in node.names if (each.asname or each.name) not in self.unit.names
        ]
        if node.names and not module.startswith(self.package + "."):
            self.pyx.append(ast.unparse(node))

    def join(self, trees: dict[str, ast.Module]) -> Unit:
        nodes = [node for tree in trees.values() for node in tree.body]
        self.pointers = {
            ast.unparse(node.target)
            for node in nodes
            if isinstance(node, ast.AnnAssign)
            and ast.unparse(node.value or node).startswith("Callable[")
        }
        classes = [n.name for n in nodes if isinstance(n, ast.ClassDef) and "cclass" in _marks(n)]
        self.unit.types |= {*classes, *self.pointers}
        self.unit.pooled |= {
            n.name for n in nodes if isinstance(n, ast.ClassDef) and "pooled" in _marks(n)
        }
        self.pxd += [f"cdef class {name}" for name in classes]
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                if "overload" not in _marks(node):
                    self.add_function(node)
            elif isinstance(node, ast.ClassDef):
                self.add_class(node)
            elif isinstance(node, ast.AnnAssign):
                self.add_variable(node)
            elif isinstance(node, ast.ImportFrom):
                self.add_import(node)
            elif not ast.unparse(node).startswith(("if TYPE_CHECKING", "'", '"')):
                self.pyx.append(ast.unparse(node))
        files = dict.fromkeys(trees, self.unit.module)
        files |= {"memory": MEMORY} if self.unit.below == [MEMORY] else {}
        self.unit.pxd = "\n\n".join(self.pxd) + "\n"
        self.unit.pyx = "\n\n".join([*self.pyx, f"FILES = {files!r}"]) + "\n"
        return self.unit


def units(root: Path, packages: tuple[str, ...]) -> list[Unit]:
    """The memory module, and then a unit for each folder. Each may use those before it."""
    memory = root / "rlite/values/core/memory"
    pxd, pyx = (memory.with_suffix(end).read_text(encoding="utf-8") for end in (".pxd", ".pyx"))
    found = [Unit(pxd=pxd, pyx=pyx, names={"RObject", "Storage"})]
    for package in packages:
        trees = _in_import_order(root.joinpath(*package.split(".")), package)
        found.append(_Joiner(package, found[-1]).join(trees))
    return found
