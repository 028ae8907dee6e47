"""R statements as instructions, each with the way to go on from it in the general tier."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rlite.engine.core.promises import Promise
from rlite.engine.native import layout, matrices, series
from rlite.engine.native.expressions import SPANS, Expressions
from rlite.engine.native.ir import INTEGER, Scalar, Unsuitable
from rlite.engine.native.layout import Vector
from rlite.engine.native.series import Operand
from rlite.values import MISSING, Call, Environment, Symbol, Value

if TYPE_CHECKING:
    from rlite.engine.native.lowering import Unit

NEXT, LEFT, STEP = range(
    3
)  # a `for` loop's cells: the coming item or offset, how many remain, the step
FUEL_PER_POLL = 1 << 20


@dataclass
class Loop:
    call: Call
    cell: int = 0
    vector: Vector | None = None  # what a `for` runs over, unless it is a range

    @functools.cached_property
    def remainder(self) -> tuple[Promise, Call]:
        """The same `for`, over whatever is put into the promise."""
        items = Promise(None, None)
        return items, Call(self.call.fn, (self.call.args[0], items, self.call.args[2]))  # type: ignore[arg-type]


# What is left to do, innermost first: the rest of a block, or the rest of a loop.
Continuation = tuple[tuple[Value, ...] | Loop, ...]


class Statements(Expressions):
    def __init__(self, unit: Unit, scope: Environment | None, *, is_root: bool) -> None:
        super().__init__(unit, scope)
        self.is_root = is_root
        self.loops: list[tuple[str, str]] = []  # where `next` and `break` go
        self.owned: set[str] = set()  # the variables that are vectors in scratch space
        self.exits: list[Continuation] = []

    def begin(self, expr: Value, after: Continuation) -> int:
        """Start a step that either completes or leaves `expr` to the general tier."""
        if self.is_root:
            self.exits.append(((expr,), *after))
            self.code.failure = f"exit{len(self.exits)}"
        self.draws_before = self.draws
        return len(self.code.lines)

    def end(self, start: int) -> None:
        """If the step drew random numbers, make it note first where the stream stood."""
        if self.is_root:
            self.unit.drawing_exits.update([len(self.exits)] * (self.draws > self.draws_before))
            if self.draws > self.draws_before:
                self.code.lines.insert(start, "call void @mark(ptr %m)")

    def poll(self) -> None:
        """Now and then let Python run, so that Ctrl-C and a timeout can stop the code."""
        code = self.code
        fuel = code.value(f"sub i64 {code.load('i64', code.cell(layout.FUEL))}, 1")
        code.store("i64", fuel, code.cell(layout.FUEL))
        empty, done = code.name(), code.name()
        code.emit(
            f"br i1 {code.value(f'icmp sgt i64 {fuel}, 0')}, label %{done}, label %{empty}, !prof !0"
        )
        code.start(empty)
        code.store("i64", FUEL_PER_POLL, code.cell(layout.FUEL))
        target, argument = (
            code.load("ptr", code.cell(at)) for at in (layout.POLL, layout.POLL_ARGUMENT)
        )
        answer = code.value(f"call ptr {target}(ptr {argument})")
        code.branch(code.value(f"icmp ne ptr {answer}, null"), done, "failed", then=done)

    def block(self, exprs: tuple[Value, ...], after: Continuation, tail: bool) -> None:
        for at, expr in enumerate(exprs, 1):
            self.statement(expr, (exprs[at:], *after), tail and at == len(exprs))

    def optional(self, expr: Value, after: Continuation, tail: bool) -> None:
        """A branch that may be rare. If it is unsuitable, it is handed back when it is reached."""
        lines, loops = len(self.code.lines), len(self.loops)
        try:
            self.statement(expr, after, tail)
        except Unsuitable:
            del self.code.lines[lines:], self.loops[loops:]
            self.begin(expr, after)
            self.code.jump(self.code.failure)

    def statement(self, expr: Any, after: Continuation, tail: bool = False) -> None:
        code, name = self.code, self.primitive(expr)
        args: Any = expr.args if name else ()
        if name == "{" and args:
            self.block(args, after, tail)
        elif name == "if" and len(args) in (2, 3):
            start = self.begin(expr, after)
            yes, no, done = code.name(), code.name(), code.name()
            code.branch(self.condition(args[0]), yes, no, then=yes)
            self.end(start)
            self.optional(args[1], after, tail)
            code.jump(done, then=no)
            if args[2:]:
                self.optional(args[2], after, tail)
            code.jump(done, then=done)
        elif name in ("for", "while", "repeat"):
            self.loop(Loop(expr), name, after)
        elif name in ("break", "next") and self.loops:
            code.jump(self.loops[-1][name == "break"])
        elif name == "return" and not self.is_root and len(args) == 1:
            self.statement(args[0], after, True)
        elif name in ("<-", "=") and len(args) == 2 and not tail:
            start = self.begin(expr, after)
            self.assignment(*args)
            self.end(start)
        elif tail:
            result = self.value(expr)
            pair = code.value(f"insertvalue {{double, i64}} undef, double {result.value}, 0")
            pair = code.value(f"insertvalue {{double, i64}} {pair}, i64 {result.tag}, 1")
            code.emit(f"ret {{double, i64}} {pair}")
            code.start(code.name())
        elif name != "{":
            raise Unsuitable

    def assignment(self, target: Any, source: Any) -> None:
        """In `a <- b <- x`, only the first to be done may fail, so the others are plain variables."""
        outer = []
        while self.primitive(source) in ("<-", "=") and len(source.args) == 2:
            outer.append(target)
            target, source = source.args
        x = self.operand(source)
        if outer and not (isinstance(x, Scalar) and all(type(each) is Symbol for each in outer)):
            raise Unsuitable
        for each in (target, *outer):
            self.assign(each, x)

    def assign(self, target: Any, x: Operand) -> None:
        if isinstance(target, Symbol) and isinstance(x, Vector):
            self.replace(target, x)
        elif isinstance(target, Symbol) and isinstance(x, Scalar):
            self.write(self.place(target, writing=True), x)
        else:
            self.assign_element(target, x)

    def own_vector(self, name: str) -> Vector:
        """Scratch space for a function's variable, which is unset at the start of each call."""
        vector = self.locals[name] = self.unit.layout.scratch()
        self.owned.add(name)
        place = f"%{self.code.name()}"
        self.code.prologue += [
            f"{place} = getelementptr i64, ptr %m, i64 {vector.cell + layout.TAG}",
            f"store i64 0, ptr {place}",
        ]
        return vector

    def replace(self, target: Symbol, x: Vector) -> None:
        code, count = self.code, series.size_of(self, series.unlabelled(x))
        if self.is_root:
            home = series.unlabelled(self.vector(target))
            home.written = home.replaced = True
            code.guard(code.value(f"icmp eq i64 {self.tag_of(x)}, {self.tag_of(home)}"))
            for extent in (layout.ROWS, layout.COLUMNS):
                code.guard(
                    code.value(f"icmp eq i64 {self.field(x, extent)}, {self.field(home, extent)}")
                )
        else:
            home = self.locals[target.name] or self.own_vector(target.name)  # type: ignore[assignment]
            if target.name not in self.owned:
                raise Unsuitable
            home.written = True
            series.with_shape(self, home, self.field(x, layout.ROWS), self.field(x, layout.COLUMNS))
        series.generate(self, count, functools.partial(self.element, x), home)

    def assign_element(self, target: Any, x: Operand) -> None:
        code, name = self.code, self.primitive(target)
        if name not in ("[", "[[") or any(target.names) or len(target.args) not in (2, 3):
            raise Unsuitable
        variable, setter = target.args[0], self.primitive(Call(Symbol(f"{name}<-")))
        if (
            not isinstance(variable, Symbol)
            or setter != f"{name}<-"
            or not (self.is_root or variable.name in self.owned)
        ):
            raise Unsuitable
        vector = self.vector(variable)
        vector.written = True
        tag = self.tag_of(x) if isinstance(x, Vector) else x.tag
        code.guard(code.value(f"icmp ule i64 {tag}, {self.tag_of(vector)}"))
        if isinstance(x, Vector):
            if name != "[" or len(target.args) != 3 or target.args.count(MISSING) != 1:
                raise Unsuitable
            is_row = target.args[2] is MISSING
            matrices.set_line(self, vector, self.value(target.args[2 - is_row]), x, is_row=is_row)
            return
        if target.args[2:]:
            offset = matrices.cell(self, vector, *map(self.value, target.args[1:]))
        else:
            # The element just past the end makes the vector grow, if it has room to spare.
            size = self.field(vector, layout.LENGTH)
            offset = self.offset(self.value(target.args[1]), self.field(vector, layout.CAPACITY))
            grow, done = code.name(), code.name()
            within = code.value(f"icmp ult i64 {offset}, {size}")
            code.emit(f"br i1 {within}, label %{done}, label %{grow}, !prof !0")
            code.start(grow)
            code.guard(code.value(f"icmp eq i64 {offset}, {size}"))
            code.guard(code.value(f"icmp slt i64 {self.field(vector, layout.ROWS)}, 0"))
            self.set_field(vector, layout.LENGTH, code.value(f"add i64 {size}, 1"))
            code.jump(done, then=done)
        self.put(vector, offset, x)

    def counters(self, loop: Loop) -> list[str]:
        if not self.is_root:
            return [self.code.local("i64") for _ in range(3)]
        loop.cell = loop.cell or self.unit.layout.allocate(3)
        return [self.code.cell(loop.cell + at) for at in (NEXT, LEFT, STEP)]

    def sequence(self, loop: Loop) -> tuple[object, object, object]:
        """The first item (or offset), the count and the step of a `for` loop."""
        expr = loop.call.args[1]
        if self.primitive(expr) in SPANS:
            return self.span(expr)
        loop.vector = self.vector(expr)
        self.unit.iterated.append(loop.vector)
        return 0, self.field(loop.vector, layout.LENGTH), 1

    def loop(self, loop: Loop, name: str, after: Continuation, *, started: bool = False) -> None:
        """A `started` loop is the root, whose counters Python has set."""
        code, call = self.code, loop.call
        if len(call.args) != {"for": 3, "while": 2, "repeat": 1}[name]:
            raise Unsuitable
        counters = self.counters(loop) if name == "for" else []
        if counters and not started:
            start = self.begin(call, after)
            for counter, value in zip(counters, self.sequence(loop), strict=True):
                code.store("i64", value, counter)
            self.end(start)
        head, body, done = code.name(), code.name(), code.name()
        code.jump(head, then=head)
        self.poll()
        if counters:
            item, left, step = (code.load("i64", counter) for counter in counters)
            code.branch(code.value(f"icmp sgt i64 {left}, 0"), body, done, then=body)
            code.store("i64", code.value(f"add i64 {item}, {step}"), counters[NEXT])
            code.store("i64", code.value(f"sub i64 {left}, 1"), counters[LEFT])
            counted = Scalar(code.value(f"sitofp i64 {item} to double"), INTEGER)
            self.assign(
                call.args[0], counted if loop.vector is None else self.element(loop.vector, item)
            )
        elif name == "while":
            start = self.begin(None if started else call, after)
            code.branch(self.condition(call.args[0]), body, done, then=body)
            self.end(start)
        self.loops.append((head, done))
        self.statement(call.args[-1], after if started else (loop, *after))
        self.loops.pop()
        code.jump(head, then=done)
