"""R expressions as instructions. An expression changes nothing but the random stream."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.engine.analysis import is_plain
from rlite.engine.closures import ClosureCode
from rlite.engine.evaluator import walk
from rlite.engine.matching import match_arguments
from rlite.engine.native import arithmetic, layout
from rlite.engine.native.ir import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NA,
    ONE,
    ZERO,
    Body,
    Scalar,
    Unsuitable,
    number,
)
from rlite.engine.native.layout import TAGS, Path, Vector, peek
from rlite.values import (
    DOTS,
    MAX_INT,
    MISSING,
    Call,
    Double,
    Environment,
    Integer,
    Logical,
    RError,
    Symbol,
    Value,
    as_number,
    box,
    is_call_to,
    length,
)

if TYPE_CHECKING:
    from rlite.engine.native.lowering import Unit

_ELEMENTS = {Double: "double", Integer: "i32", Logical: "i8"}
_DRAWS_MODULE = "rlite.library.stats.draws"
_MEASURES = {"length": layout.LENGTH, "nrow": layout.ROWS, "ncol": layout.COLUMNS}


def constant(expr: Value) -> Scalar | None:
    if (
        isinstance(expr, Call)
        and expr.head == "-"
        and len(expr.args) == 1
        and type(expr.args[0]) in (int, float)
    ):
        expr = -expr.args[0]  # type: ignore[operator]
    if type(expr) not in TAGS or length(expr) != 1 or getattr(expr, "attrs", None):
        return None
    return Scalar(number(as_number(expr)), TAGS[type(expr)])


class Expressions:
    """Lowers the code of one function: the root, or an R function that it calls."""

    def __init__(self, unit: Unit, scope: Environment | None) -> None:
        self.unit = unit
        self.scope = scope  # where free variables are looked up; None for the root's environment
        self.code = Body(unit.declarations)
        self.locals: dict[str, tuple[str, str] | Vector] = {}
        self.depth = "0"
        self.draws = 0

    # Variables

    def path(self, expr: Any) -> Path:
        if type(expr) is Symbol and expr is not DOTS and expr.name not in self.locals:
            return self.scope, (expr.name,)
        if self.primitive(expr) == "$" and isinstance(expr.args[1], Symbol):
            scope, names = self.path(expr.args[0])
            return scope, (*names, expr.args[1].name)
        raise Unsuitable

    def place(self, expr: Value, *, writing: bool = False) -> tuple[str, str]:
        """Where a scalar variable's value and tag are."""
        local = self.locals.get(expr.name) if isinstance(expr, Symbol) else None
        if isinstance(local, tuple):
            return local
        path = self.path(expr)
        present = peek(path, self.unit.env)
        if present is not None and constant(present) is None and not writing:
            raise Unsuitable
        variable = self.unit.layout.variable(path)
        variable.written |= writing
        return self.code.cell(variable.cell), self.code.cell(variable.cell + 1)

    def read(self, place: tuple[str, str]) -> Scalar:
        tag = self.code.load("i64", place[1])
        self.code.guard(self.code.value(f"icmp ne i64 {tag}, 0"))
        return Scalar(self.code.load("double", place[0]), tag)

    def write(self, place: tuple[str, str], x: Scalar) -> None:
        self.code.store("double", x.value, place[0])
        self.code.store("i64", x.tag, place[1])

    def temporary(self) -> tuple[str, str]:
        return self.code.local("double", ZERO), self.code.local("i64", 0)

    # Vectors

    def vector(self, expr: Any, *, plain: bool = False) -> Vector:
        local = self.locals.get(expr.name) if isinstance(expr, Symbol) else None
        if isinstance(local, Vector):
            found = local
        elif (
            self.primitive(expr) == "c"
            and expr.args
            and not any(expr.names)
            and all(map(constant, expr.args))
        ):
            found = self.unit.layout.vector(
                expr, box(walk(expr, self.scope or self.unit.env)), fixed=True
            )
        else:
            path = self.path(expr)
            found = self.unit.layout.vector(path, peek(path, self.unit.env))
        found.plain |= plain
        return found

    def is_vector(self, expr: Value) -> bool:
        if isinstance(expr, Symbol) and expr.name in self.locals:
            return isinstance(self.locals[expr.name], Vector)
        if isinstance(expr, Symbol) or is_call_to(expr, "$"):
            return length(peek(self.path(expr), self.unit.env)) > 1
        return is_call_to(expr, "c")

    def field(self, vector: Vector, offset: int) -> str:
        return self.code.load("i64", self.code.cell(vector.cell + offset))

    def offset(self, index: Value, extent: str) -> str:
        """A subscript as a zero-based offset below `extent`."""
        code, at = self.code, self.value(index)
        if at.tag == LOGICAL:
            raise Unsuitable
        code.guard(code.value(f"icmp ne i64 {at.tag}, {LOGICAL}"))
        whole = code.value(f"freeze i64 {code.value(f'fptosi double {at.value} to i64')}")
        offset = code.value(f"sub i64 {whole}, 1")
        code.guard(code.compare("olt", code.call("llvm.fabs.f64", at.value), number(2.0**53)))
        code.guard(code.value(f"icmp ult i64 {offset}, {extent}"))
        return offset

    def cell_offset(self, vector: Vector, row: Value, column: Value) -> str:
        rows, columns = self.field(vector, layout.ROWS), self.field(vector, layout.COLUMNS)
        self.code.guard(self.code.value(f"icmp sge i64 {rows}, 0"))
        first, second = self.offset(row, rows), self.offset(column, columns)
        return self.code.value(f"add i64 {first}, {self.code.value(f'mul i64 {second}, {rows}')}")

    def address(self, vector: Vector, offset: str) -> tuple[str, str]:
        """The type and the address of an element."""
        kind, start = _ELEMENTS[vector.kind], self.code.load("ptr", self.code.cell(vector.cell))
        return kind, self.code.value(f"getelementptr {kind}, ptr {start}, i64 {offset}")

    def element(self, vector: Vector, offset: str) -> Scalar:
        code, (kind, address) = self.code, self.address(vector, offset)
        value = code.load(kind, address)
        if vector.kind is not Double:
            missing = code.value(f"icmp eq {kind} {value}, {vector.kind.na}")
            value = code.select(
                missing, "double", NA, code.value(f"sitofp {kind} {value} to double")
            )
        return Scalar(value, TAGS[vector.kind])

    def measure(self, vector: Vector, offset: int) -> Scalar:
        size = self.field(vector, offset)
        self.code.guard(self.code.value(f"icmp sge i64 {size}, 0"))
        return Scalar(self.code.value(f"sitofp i64 {size} to double"), INTEGER)

    # Calls

    def callee(self, call: Any) -> tuple[Any, Environment | None]:
        if (
            not isinstance(call, Call)
            or call.head is None
            or DOTS in call.args
            or MISSING in call.args
        ):
            return None, None
        key = self.scope, call.head
        found = self.unit.layout.functions[key] = self.unit.layout.identify(*key, self.unit.env)
        return found

    def primitive(self, call: Any) -> str | None:
        """The name of the function of base or stats that `call` calls."""
        code = self.callee(call)[0]
        own = getattr(code, "module", "").startswith(
            ("rlite.library.base.", "rlite.library.stats.")
        )
        return code.name if own else None

    def condition(self, expr: Value) -> str:
        return arithmetic.truth(self.code, self.value(expr))

    def choice(self, test: str, yes: Value | Scalar, no: Value | Scalar) -> Scalar:
        code, result = self.code, self.temporary()
        first, second, done = code.name(), code.name(), code.name()
        code.branch(test, first, second, then=first)
        for branch, following in ((yes, second), (no, done)):
            self.write(result, branch if isinstance(branch, Scalar) else self.value(branch))
            code.jump(done, then=following)
        return Scalar(code.load("double", result[0]), code.load("i64", result[1]))

    def value(self, expr: Any) -> Scalar:
        known = constant(expr)
        if known is not None:
            return known
        name = self.primitive(expr)
        if isinstance(expr, Symbol) or name == "$":
            return self.read(self.place(expr))
        if name is None:
            return self.call_closure(expr)
        args = expr.args
        if name == "sample":
            return self.sample(expr)
        if self.callee(expr)[0].module == _DRAWS_MODULE:
            return self.draw(name, expr)
        if any(expr.names):
            raise Unsuitable
        if name in ("[", "[[") and len(args) in (2, 3):
            vector = self.vector(args[0], plain=name == "[")
            if args[2:]:
                return self.element(vector, self.cell_offset(vector, *args[1:]))
            return self.element(vector, self.offset(args[1], self.field(vector, layout.LENGTH)))
        if name in _MEASURES and len(args) == 1:
            return self.measure(self.vector(args[0]), _MEASURES[name])
        if name == "{" and len(args) == 1:
            return self.value(args[0])
        if name in ("if", "ifelse") and len(args) == 3:
            return self.choice(self.condition(args[0]), *args[1:])
        if name in ("&&", "||") and len(args) == 2:
            right = Call(Symbol("!"), [Call(Symbol("!"), args[1:])])
            branches = (right, False) if name == "&&" else (True, right)
            return Scalar(self.choice(self.condition(args[0]), *branches).value, LOGICAL)
        if name not in arithmetic.RULES:
            raise Unsuitable
        return arithmetic.apply_rule(self.code, name, [self.value(arg) for arg in args])

    def arguments(self, formals: Any, call: Call) -> dict[str, Value]:
        try:
            match = match_arguments(tuple(formals), call.names, call)
        except RError:
            raise Unsuitable from None
        return {
            name: call.args[at]
            for name, at in sorted(match.positions.items(), key=lambda pair: pair[1])
        }

    def call_closure(self, call: Any) -> Scalar:
        closure, enclosure = self.callee(call)
        if (
            not isinstance(closure, ClosureCode)
            or closure.reflective
            or "..." in closure.parameters
        ):
            raise Unsuitable
        supplied, draws = self.arguments(closure.parameters, call), self.draws
        defaults = {
            name: default for name, default in closure.defaults.items() if name not in supplied
        }
        if not all(map(constant, defaults.values())):
            raise Unsuitable
        passed = {
            name: self.vector(arg) if self.is_vector(arg) else self.value(arg)
            for name, arg in (supplied | defaults).items()
        }
        # Arguments are evaluated before the call, which shows only in the order of random draws.
        random = (
            [name for name, arg in supplied.items() if not is_plain(arg)]
            if self.draws > draws
            else []
        )
        if [name for name in closure.strict if name in random] != random:
            raise Unsuitable
        ordered = [passed[name] for name in closure.parameters]
        function = self.unit.function(
            closure, enclosure, [x if isinstance(x, Vector) else None for x in ordered]
        )
        self.draws += function.draws
        scalars = "".join(
            f", double {x.value}, i64 {x.tag}" for x in ordered if isinstance(x, Scalar)
        )
        code = self.code
        pair = code.value(
            f"call {{double, i64}} @{function.name}(ptr %m, i64 {self.depth}{scalars})"
        )
        result = Scalar(
            *(code.value(f"extractvalue {{double, i64}} {pair}, {at}") for at in (0, 1))
        )
        code.guard(code.value(f"icmp ne i64 {result.tag}, 0"))
        return result

    # Random draws

    def call_kernel(self, kernel: Any, parameters: list[str]) -> str:
        code, draws = self.code, self.unit.uses_stream()
        self.draws += 1
        state = code.load("ptr", code.cell(layout.STREAM))
        scalars = "".join(f", double {each}" for each in parameters)
        target = f"inttoptr (i64 {kernel.address} to ptr)"
        value = code.value(f"call double {target}(ptr {state}, i64 {draws.state_words}{scalars})")
        code.guard(code.compare("ord", value, ZERO))
        return value

    def single(self, count: Value) -> None:
        if count is None or type(count) not in (int, float) or count != 1:
            raise Unsuitable

    def draw(self, name: str, call: Call) -> Scalar:
        sampler = self.unit.uses_stream().samplers.get(name)
        formals = self.callee(call)[0].parameters
        supplied = self.arguments(formals, call)
        self.single(supplied.pop(formals[0], None))
        if sampler is None or not supplied.keys() <= sampler.parameters.keys():
            raise Unsuitable
        values = [
            self.value(supplied.get(name, default)).value
            for name, default in sampler.parameters.items()
        ]
        value = self.call_kernel(sampler.kernel, values)
        if sampler.counts:
            self.code.guard(self.code.compare("ole", value, number(float(MAX_INT))))
        return Scalar(value, INTEGER if sampler.counts else DOUBLE)

    def sample(self, call: Call) -> Scalar:
        """One element of a vector, or one whole number of a range."""
        code, supplied = self.code, self.arguments(("x", "size", "replace"), call)
        self.single(supplied.get("size"))
        source = supplied.get("x")
        if type(supplied.get("replace", False)) is not bool:
            raise Unsuitable
        index = self.unit.uses_stream().index
        if self.is_vector(source):
            vector = self.vector(source, plain=True)
            size = self.measure(vector, layout.LENGTH).value
            code.guard(code.compare("ogt", size, ONE))
            return self.element(
                vector, code.value(f"fptosi double {self.call_kernel(index, [size])} to i64")
            )
        ends = (
            source.args
            if isinstance(source, Call) and self.primitive(source) == ":"
            else (1, source)
        )
        first, last = (self.whole_number(end) for end in ends)
        code.guard(code.compare("ogt", last, first))
        size = code.value(f"fadd double {code.value(f'fsub double {last}, {first}')}, {ONE}")
        return Scalar(
            code.value(f"fadd double {first}, {self.call_kernel(index, [size])}"), INTEGER
        )

    def whole_number(self, expr: Value) -> str:
        code, x = self.code, self.value(expr)
        code.guard(code.value(f"icmp ne i64 {x.tag}, {LOGICAL}"))
        code.guard(code.compare("oeq", code.call("llvm.trunc.f64", x.value), x.value))
        code.guard(code.compare("ole", code.call("llvm.fabs.f64", x.value), number(float(MAX_INT))))
        return code.value(f"fadd double {x.value}, {ZERO}")
