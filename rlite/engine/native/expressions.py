"""R expressions as instructions. An expression changes nothing but the random stream."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.engine.analysis import forced_first, is_plain
from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.matching import match_arguments
from rlite.engine.native import arithmetic, distributions, draws, layout, matrices, series
from rlite.engine.native.ir import DOUBLE, INTEGER, LOGICAL, NA, ZERO, Body, Scalar, Unsuitable
from rlite.engine.native.layout import TAGS, Path, Vector, peek
from rlite.engine.native.series import Operand
from rlite.engine.running import current
from rlite.numerics.emitter import number
from rlite.values import (
    DOTS,
    MAX_INT,
    MISSING,
    Call,
    Environment,
    Integer,
    Logical,
    RError,
    Symbol,
    Value,
    as_number,
    length,
)

if TYPE_CHECKING:
    from rlite.engine.native.lowering import Unit

Place = tuple[str, str]  # the addresses of a scalar's value and tag

_ELEMENTS = {Integer: "i32", Logical: "i8"}
_MEASURES = {"length": layout.LENGTH, "nrow": layout.ROWS, "ncol": layout.COLUMNS}
_ZEROS = {"numeric": DOUBLE, "double": DOUBLE, "integer": INTEGER, "logical": LOGICAL}
SPANS = (":", "seq_len", "seq_along")


def constant(expr: Any) -> Scalar | None:
    if (
        isinstance(expr, Call)
        and expr.head == "-"
        and [type(x) for x in expr.args] in ([int], [float])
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
        self.code: Body = Body(unit.declarations)
        self.locals: dict[str, Place | Vector | None] = {}  # None until its first use decides
        self.copies: dict[int, Place] = {}  # of the shared variables, by their cells
        self.originals: dict[Place, int] = {}
        self.depth = "0"
        self.draws = 0

    # Scalar variables

    def path(self, expr: Any) -> Path:
        if type(expr) is Symbol and expr is not DOTS and expr.name not in self.locals:
            return self.scope, (expr.name,)
        if self.primitive(expr) == "$" and isinstance(expr.args[1], Symbol):
            scope, names = self.path(expr.args[0])
            return scope, (*names, expr.args[1].name)
        raise Unsuitable

    def place(self, expr: Value, *, writing: bool = False) -> Place:
        if isinstance(expr, Symbol) and expr.name in self.locals:
            local = self.locals[expr.name] = self.locals[expr.name] or self.temporary()
            if isinstance(local, Vector):
                raise Unsuitable
            return local
        path = self.path(expr)
        present = peek(path, self.unit.env)
        if present is not None and constant(present) is None and not writing:
            raise Unsuitable
        variable = self.unit.layout.variable(path)
        variable.written |= writing
        if variable.cell not in self.copies:
            # Reads use a copy that can live in registers; writes also go to the shared memory.
            copy = (
                self.code.local_copy("double", variable.cell),
                self.code.local_copy("i64", variable.cell + 1),
            )
            self.copies[variable.cell] = copy
            self.originals[copy] = variable.cell
        return self.copies[variable.cell]

    def read(self, place: Place) -> Scalar:
        tag = self.code.load("i64", place[1])
        self.code.guard(self.code.value(f"icmp ne i64 {tag}, 0"))
        return Scalar(self.code.load("double", place[0]), tag)

    def write(self, place: Place, x: Scalar) -> None:
        self.code.store("double", x.value, place[0])
        self.code.store("i64", x.tag, place[1])
        if place in self.originals:
            cell = self.originals[place]
            self.write((self.code.cell(cell), self.code.cell(cell + 1)), x)

    def temporary(self) -> Place:
        return self.code.local("double", ZERO), self.code.local("i64", 0)

    # Vectors

    def vector(self, expr: Any) -> Vector:
        """`expr` as a vector, even where it is a variable that now has one element."""
        if isinstance(expr, Symbol) and expr.name in self.locals:
            found = self.locals[expr.name]
            if isinstance(found, Vector) and found.kind is None:
                self.code.guard(self.code.value(f"icmp ne i64 {self.tag_of(found)}, 0"))
        elif isinstance(expr, Symbol) or self.primitive(expr) == "$":
            path = self.path(expr)
            found = self.unit.layout.vector(path, peek(path, self.unit.env))
        else:
            found = self.operand(expr)  # type: ignore[assignment]
        if not isinstance(found, Vector):
            raise Unsuitable
        return found

    def holds_vector(self, expr: Value) -> bool:
        if isinstance(expr, Symbol) and expr.name in self.locals:
            return isinstance(self.locals[expr.name], Vector)
        path = self.path(expr)
        present = peek(path, self.unit.env)
        return path in self.unit.layout.vectors or (present is not None and length(present) != 1)

    def field(self, vector: Vector, offset: int) -> str:
        return self.code.load("i64", self.code.cell(vector.cell + offset))

    def set_field(self, vector: Vector, offset: int, value: object) -> None:
        self.code.store("i64", value, self.code.cell(vector.cell + offset))

    def tag_of(self, vector: Vector) -> int | str:
        return self.field(vector, layout.TAG) if vector.kind is None else TAGS[vector.kind]

    def offset(self, index: Scalar, extent: str) -> str:
        """A subscript as a zero-based offset below `extent`."""
        code = self.code
        code.guard(code.value(f"icmp ne i64 {index.tag}, {LOGICAL}"))
        code.guard(code.compare("olt", code.call("llvm.fabs.f64", index.value), number(2.0**53)))
        offset = code.value(f"sub i64 {code.value(f'fptosi double {index.value} to i64')}, 1")
        code.guard(code.value(f"icmp ult i64 {offset}, {extent}"))
        return offset

    def _address(self, vector: Vector, offset: str) -> tuple[str, str]:
        kind, start = (
            _ELEMENTS.get(vector.kind, "double"),
            self.code.load("ptr", self.code.cell(vector.cell)),
        )
        return kind, self.code.value(f"getelementptr {kind}, ptr {start}, i64 {offset}")

    def element(self, vector: Vector, offset: str) -> Scalar:
        code, (kind, address) = self.code, self._address(vector, offset)
        value = code.load(kind, address)
        if kind != "double":
            missing = code.value(f"icmp eq {kind} {value}, {vector.kind.na}")
            value = code.select(
                missing, "double", NA, code.value(f"sitofp {kind} {value} to double")
            )
        return Scalar(value, self.tag_of(vector))

    def put(self, vector: Vector, offset: str, x: Scalar) -> None:
        code, (kind, address) = self.code, self._address(vector, offset)
        value = x.value
        if kind != "double":
            whole = code.value(f"fptosi double {value} to {kind}")
            value = code.select(code.compare("uno", value, ZERO), kind, vector.kind.na, whole)
        code.store(kind, value, address)

    def subscripted(self, name: str, target: Value, *indices: Value) -> Operand:
        vector = self.vector(target)
        if name == "[":
            vector.attributes = min(vector.attributes, layout.UNNAMED)
        if len(indices) == 2 and name == "[" and indices.count(MISSING) == 1:
            is_row = indices[1] is MISSING
            return matrices.line(self, vector, self.value(indices[not is_row]), is_row=is_row)
        if len(indices) == 2:
            row, column = map(self.operand, indices)
            if isinstance(row, Scalar) and isinstance(column, Scalar):
                return self.element(vector, matrices.cell(self, vector, row, column))
            if name == "[" and isinstance(row, Vector) and isinstance(column, Vector):
                return matrices.block(self, vector, row, column)
            raise Unsuitable
        if (
            name == "["
            and self.primitive(indices[0]) == "-"
            and len(negated := list(getattr(indices[0], "args", ()))) == 1
        ):
            return series.without(self, vector, self.value(negated[0]))
        index = self.operand(indices[0]) if name == "[" else self.value(indices[0])
        if isinstance(index, Vector):
            return series.selected(self, vector, index)
        return self.element(vector, self.offset(index, self.field(vector, layout.LENGTH)))

    def whole_number(self, expr: Value | Scalar) -> str:
        """An i64 that an R integer can hold."""
        code, x = self.code, expr if isinstance(expr, Scalar) else self.value(expr)
        code.guard(code.value(f"icmp ne i64 {x.tag}, {LOGICAL}"))
        code.guard(code.compare("oeq", code.call("llvm.trunc.f64", x.value), x.value))
        code.guard(code.compare("ole", code.call("llvm.fabs.f64", x.value), number(float(MAX_INT))))
        return code.value(f"fptosi double {x.value} to i64")

    def span(self, call: Any) -> tuple[object, str, object]:
        """The first number, the count and the step of `a:b`, `seq_len(n)` or `seq_along(x)`."""
        code, name, args = self.code, self.primitive(call), call.args
        if len(args) != 1 + (name == ":"):
            raise Unsuitable
        if name == "seq_along":
            return 1, self.field(self.vector(args[0]), layout.LENGTH), 1
        first, *rest = map(self.whole_number, args)
        if name == "seq_len":
            code.guard(code.value(f"icmp sge i64 {first}, 0"))
            return 1, first, 1
        step = code.select(code.value(f"icmp sle i64 {first}, {rest[0]}"), "i64", 1, -1)
        distance = code.value(f"mul i64 {code.value(f'sub i64 {rest[0]}, {first}')}, {step}")
        return first, code.value(f"add i64 {distance}, 1"), step

    # Calls

    def callee(self, call: Any) -> tuple[Any, Environment | None]:
        if not isinstance(call, Call) or call.head is None or DOTS in call.args:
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

    def choice(self, test: str, yes: Value, no: Value) -> Scalar:
        code, result = self.code, self.temporary()
        first, second, done = code.name(), code.name(), code.name()
        code.branch(test, first, second, then=first)
        for branch, following in ((yes, second), (no, done)):
            self.write(result, self.value(branch))
            code.jump(done, then=following)
        return Scalar(code.load("double", result[0]), code.load("i64", result[1]))

    def value(self, expr: Value) -> Scalar:
        x = self.operand(expr)
        if isinstance(x, Vector):
            raise Unsuitable
        return x

    def operand(self, expr: Any) -> Operand:
        known = constant(expr)
        if known is not None:
            return known
        name = self.primitive(expr)
        if type(expr) is Symbol or name == "$":
            return self.vector(expr) if self.holds_vector(expr) else self.read(self.place(expr))
        if name is None:
            return self.call_closure(expr)
        if name == "sample":
            return draws.sample(self, expr)
        if self.callee(expr)[0].module == draws.MODULE:
            return draws.draw(self, name, expr)
        if self.callee(expr)[0].module == distributions.MODULE:
            return distributions.evaluate(self, name, expr)
        if any(expr.names) or not expr.args:
            raise Unsuitable
        return self.special_form(name, expr) or self.operation(
            name, [self.operand(arg) for arg in expr.args]
        )

    def special_form(self, name: str, call: Call) -> Operand | None:
        """A call whose arguments are not simply evaluated in turn."""
        code, args = self.code, call.args
        if name in ("[", "[[") and len(args) in (2, 3):
            return self.subscripted(name, *args)
        if name in _MEASURES and len(args) == 1:
            size = self.field(self.vector(args[0]), _MEASURES[name])
            code.guard(code.value(f"icmp sge i64 {size}, 0"))
            return Scalar(code.value(f"sitofp i64 {size} to double"), INTEGER)
        if name in series.OF_A_VECTOR and name not in arithmetic.RULES and len(args) == 1:
            return self.operation(name, [self.vector(args[0])])
        if name in SPANS:
            return series.counted(self, *self.span(call))
        if name in ("{", "(") and len(args) == 1:
            return self.operand(args[0])
        if name in ("if", "ifelse") and len(args) == 3:
            test = self.operand(args[0]) if name == "ifelse" else self.value(args[0])
            if isinstance(test, Scalar):
                return self.choice(arithmetic.truth(code, test), *args[1:])
            before, branches = self.draws, [self.operand(arg) for arg in args[1:]]
            if self.draws > before:  # R evaluates only the branches that it needs
                raise Unsuitable
            return series.if_else(self, [test, *branches])
        if name in ("&&", "||") and len(args) == 2:
            right = Call(Symbol("!"), [Call(Symbol("!"), args[1:])])
            branches = (right, False) if name == "&&" else (True, right)  # type: ignore[assignment]
            return Scalar(self.choice(self.condition(args[0]), *branches).value, LOGICAL)  # type: ignore[arg-type]
        return None

    def operation(self, name: str, operands: list[Any]) -> Operand:
        first, scalars = operands[0], all(isinstance(x, Scalar) for x in operands)
        if name in series.OF_A_VECTOR and len(operands) == 1 and not scalars:
            if name in current().implicit_generics:
                raise Unsuitable
            return series.OF_A_VECTOR[name](self, first)
        if all(isinstance(x, Vector) for x in operands) and name not in current().implicit_generics:
            if (name, len(operands)) == ("%*%", 2):
                return matrices.product(self, *operands)
            if (name, len(operands)) == ("t", 1):
                return matrices.transposed(self, first)
        if name == "c":
            return series.combined(self, operands)
        if scalars and (name, len(operands)) in (("rep", 2), *((each, 1) for each in _ZEROS)):
            item = first if name == "rep" else Scalar(ZERO, _ZEROS[name])
            return series.generate(
                self, series.short(self.code, self.whole_number(operands[-1])), lambda _offset: item
            )
        name = {"pmax": "max", "pmin": "min"}.get(name) or (
            "" if name in ("max", "min") and not scalars else name
        )
        if name not in arithmetic.RULES:
            raise Unsuitable
        return (
            arithmetic.apply_rule(self.code, name, operands)
            if scalars
            else series.elementwise(self, name, operands)
        )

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
        if not isinstance(closure, ClosureCode) or "..." in closure.parameters:
            raise Unsuitable
        supplied, before = self.arguments(closure.parameters, call), self.draws
        passed = {name: self.operand(arg) for name, arg in supplied.items()}
        # Arguments are evaluated before the call, which shows only in the order of random draws.
        random = (
            [name for name, arg in supplied.items() if not is_plain(arg)]
            if self.draws > before
            else []
        )
        if [
            name for name in forced_first(closure.body, closure.parameters) if name in random
        ] != random:
            raise Unsuitable
        return self.enter(closure, enclosure, passed)

    def enter(
        self, closure: ClosureCode, enclosure: Environment | None, passed: dict[str, Operand]
    ) -> Scalar:
        formals = [name for name in closure.parameters if name != "..."]
        operands = [passed.get(name) or constant(closure.defaults[name]) for name in formals]
        if None in operands:
            raise Unsuitable
        vectors = {
            name: x if isinstance(x, Vector) else None
            for name, x in zip(formals, operands, strict=True)
        }
        function, code = self.unit.function(closure, enclosure, vectors), self.code
        self.draws += function.draws
        scalars = "".join(
            f", double {x.value}, i64 {x.tag}" for x in operands if isinstance(x, Scalar)
        )
        pair = code.value(
            f"call {{double, i64}} @{function.name}(ptr %m, i64 {self.depth}{scalars})"
        )
        result = Scalar(
            *(code.value(f"extractvalue {{double, i64}} {pair}, {at}") for at in (0, 1))
        )
        code.guard(code.value(f"icmp ne i64 {result.tag}, 0"))
        return result
