"""From R's language objects to nodes."""

from __future__ import annotations

from typing import Any, Final

from rlite.compiled import cclass, cfunc, typed
from rlite.engine.core.assignment import TEMPORARY, Assignment, Step
from rlite.engine.core.calls import expand_arguments, new_site
from rlite.engine.core.closures import BREAK, NEXT, ClosureCode, FunctionLiteral
from rlite.engine.core.control import Block, If, Leave, Loop, Redirection, ShortCircuit, Switch
from rlite.engine.core.forms import (
    Deferred,
    Form,
    Guard,
    MissingTest,
    Operator,
    Quotation,
    UnaryOperator,
)
from rlite.engine.core.indexing import ELEMENT, MEMBER, SUBSET, Index, Shape
from rlite.engine.core.promises import Promise, expression_of
from rlite.engine.core.state import (
    AS_VALUE,
    IN_FUNCTION,
    IN_LOOP,
    NUMERIC,
    Node,
    State,
    running_state,
)
from rlite.engine.core.variables import Variable, new_constant, new_variable
from rlite.values import RError
from rlite.values.core.environments import Environment
from rlite.values.core.names import Name
from rlite.values.core.objects import DOTS, MISSING, Call, Symbol, SymbolFields, is_call_to
from rlite.values.core.vectors import List
from rlite.values.short.operators import OPERATORS

_DEEPEST: Final = 32
_INDEXING: dict[str, int] = {"[": SUBSET, "[[": ELEMENT, "$": MEMBER}
_ARGUMENT_COUNTS: dict[str, Any] = {
    "if": (2, 3), "for": (3,), "while": (2,), "repeat": (1,), "&&": (2,), "||": (2,), "quote": (1,),
}  # fmt: skip
_CONTROL_WORDS = (
    *_ARGUMENT_COUNTS, "{", "<-", "=", "<<-", "function", "return", "break", "next", "switch", "missing",
)  # fmt: skip
_OTHER_FORMS = (*OPERATORS, *_INDEXING, "(", "!", ":", "UseMethod", "[<-", "[[<-", "$<-")


@cclass
class Machine(State):
    """An interpreter's state, with the means to build trees for it."""

    forms: dict[str, Any]  # the names whose calls run in line

    def __init__(self) -> None:
        State.__init__(self)
        self.forms = {text: self.name(text) for text in (*_CONTROL_WORDS, *_OTHER_FORMS)}

    @cfunc
    def node_for(self, expr: Any, place: int, depth: int) -> Node:
        if type(expr) is Symbol:
            variable = new_variable(self, typed(SymbolFields, expr).name)
            variable.expr = expr
            return variable
        if type(expr) is Promise:
            return _quotation(self, expr, expr)
        if not isinstance(expr, Call):
            return new_constant(self, expr)
        if depth >= _DEEPEST:
            later: Deferred = Deferred.__new__(Deferred)
            later.state, later.expr, later.place = self, expr, place
            return later
        call = typed(Call, expr)
        node: Node | None = None
        if depth >= 0 and type(call.fn) is Symbol:
            name = self.forms.get(typed(SymbolFields, call.fn).name)
            if name is not None:
                try:
                    node = _Builder(self, call, name, place, depth + 1).form()
                except RError:  # it is malformed, which the function will say if it is ever called
                    node = None
        return new_site(self, call, depth) if node is None else node


@cfunc
def _quotation(state: State, expr: Any, value: Any) -> Node:
    node: Quotation = Quotation.__new__(Quotation)
    node.state, node.expr, node.value = state, expr, value
    return node


@cclass
class _Builder:
    """Builds the node of one call of an operator or a control word."""

    state: Machine
    call: Call
    name: Name
    place: int
    depth: int

    def __init__(self, state: Machine, call: Call, name: Name, place: int, depth: int) -> None:
        self.state, self.call, self.name, self.place, self.depth = state, call, name, place, depth

    @cfunc
    def part(self, at: int, place: int) -> Node:
        return self.state.node_for(self.call.args[at], place, self.depth)

    @cfunc
    def finished(self, node: Form) -> Form:
        node.state, node.expr, node.name, node.depth = self.state, self.call, self.name, self.depth
        return node

    @cfunc
    def numeric(self, node: Form) -> Form:
        node.form = NUMERIC
        return self.finished(node)

    @cfunc
    def guarded(self, inner: Node) -> Node:
        node: Guard = Guard.__new__(Guard)
        node.inner = inner
        return self.finished(node)

    @cfunc
    def form(self) -> Node | None:
        text, args = self.name.text, self.call.args
        if text in _ARGUMENT_COUNTS and len(args) not in _ARGUMENT_COUNTS[text]:
            given = f"{len(args)} argument{'' if len(args) == 1 else 's'}"
            raise RError(f"{given} passed to '{text}' which requires {_ARGUMENT_COUNTS[text][0]}")
        if text == "{":
            block: Block = Block.__new__(Block)
            block.statements = [self.part(at, self.place) for at in range(len(args))]
            return self.finished(block)
        if text in ("<-", "=", "<<-"):
            return self.assignment()
        if text == "if":
            branch: If = If.__new__(If)
            branch.test, branch.then = self.part(0, AS_VALUE), self.part(1, self.place)
            branch.otherwise = self.part(2, self.place) if len(args) == 3 else None
            return self.finished(branch)
        if text in ("for", "while", "repeat"):
            return self.loop()
        if text in ("return", "break", "next"):
            return self.jump()
        if text == "function":
            return self.function()
        if text == "quote":
            return self.guarded(_quotation(self.state, self.call, expression_of(args[0])))
        if text == "missing":
            if len(args) != 1 or not (type(args[0]) is Symbol or type(args[0]) is str):
                raise RError("invalid use of 'missing'")
            test: MissingTest = MissingTest.__new__(MissingTest)
            test.text = _text_of(args[0])
            return self.finished(test)
        if text in ("&&", "||"):
            logic: ShortCircuit = ShortCircuit.__new__(ShortCircuit)
            logic.decisive, logic.left, logic.right = (
                text == "||",
                self.part(0, AS_VALUE),
                self.part(1, AS_VALUE),
            )
            return self.numeric(logic)
        for arg in args:
            if arg is DOTS:
                return None
        if text == "switch":
            return self.switch()
        if text in _INDEXING:
            return self.index()
        return None if any(self.call.names) or MISSING in args else self.operator()

    @cfunc
    def operator(self) -> Node | None:
        text, args = self.name.text, self.call.args
        if len(args) == 2 and (text == ":" or text in OPERATORS):
            node: Operator = Operator.__new__(Operator)
            node.op, node.left, node.right = (
                OPERATORS.get(text, -1),
                self.part(0, AS_VALUE),
                self.part(1, AS_VALUE),
            )
            return self.numeric(node)
        if len(args) == 1 and text in ("(", "-", "!"):
            sign: UnaryOperator = UnaryOperator.__new__(UnaryOperator)
            sign.mark, sign.inner = ord(text), self.part(0, AS_VALUE)
            return self.numeric(sign)
        if (
            len(args) == 1
            and text == "UseMethod"
            and type(args[0]) is str
            and self.place & IN_FUNCTION
        ):
            work: Redirection = Redirection.__new__(Redirection)
            work.state, work.expr = self.state, args[0]
            leave: Leave = Leave.__new__(Leave)
            leave.result, leave.raises = work, False
            return self.finished(leave)
        return None

    @cfunc
    def loop(self) -> Node:
        node: Loop = Loop.__new__(Loop)
        count = len(self.call.args)
        if count == 3:
            if type(self.call.args[0]) is not Symbol:
                raise RError("non-symbol loop variable")
            node.variable = typed(Variable, self.part(0, AS_VALUE))
        node.head = new_constant(self.state, True) if count == 1 else self.part(count - 2, AS_VALUE)
        node.body, node.fuel = self.part(count - 1, self.place | IN_LOOP), self.first_fuel()
        return self.finished(node)

    @cfunc
    def first_fuel(self) -> int:
        return 1 if self.state.options.get("rlite.native") is True else 50

    @cfunc
    def jump(self) -> Node:
        node: Leave = Leave.__new__(Leave)
        if self.name.text != "return":
            node.sign, node.raises = (
                BREAK if self.name.text == "break" else NEXT,
                not self.place & IN_LOOP,
            )
        elif len(self.call.args) > 1:
            raise RError("multi-argument returns are not permitted")
        else:
            node.result = (
                self.part(0, AS_VALUE) if self.call.args else new_constant(self.state, None)
            )
            node.raises = not self.place & IN_FUNCTION
        return self.finished(node)

    @cfunc
    def function(self) -> Node:
        args = self.call.args
        if len(args) < 2 or not (args[0] is None or isinstance(args[0], List)):
            raise RError('invalid formal argument list for "function"')
        node: FunctionLiteral = FunctionLiteral.__new__(FunctionLiteral)
        node.state, node.expr, node.code = self.state, self.call, ClosureCode(self.call)
        node.attrs = {"srcref": args[2]} if len(args) > 2 and args[2] is not None else None
        return self.guarded(node)

    @cfunc
    def switch(self) -> Node:
        args, names = self.call.args, self.call.names
        if not args or args[0] is MISSING:
            raise RError("'EXPR' is missing")
        if names[0] and not "EXPR".startswith(names[0]):
            raise RError(f"supplied argument name '{names[0]}' does not match \"EXPR\"")
        node: Switch = Switch.__new__(Switch)
        node.selector, node.by_name = self.part(0, AS_VALUE), {}
        node.alternatives = [
            None if args[at] is MISSING else self.part(at, self.place) for at in range(1, len(args))
        ]
        following = None  # an empty alternative falls through to it
        for at in range(len(args) - 1, 0, -1):
            following = following if args[at] is MISSING else node.alternatives[at - 1]
            if names[at]:
                node.by_name[typed(str, names[at])] = following
            else:
                node.default = following
                node.default_count += 1
        return self.finished(node)

    @cfunc
    def index(self) -> Index | None:
        args, names = self.call.args, self.call.names
        node: Index = Index.__new__(Index)
        node.operator, count = _INDEXING[self.name.text], len(args)
        if count > 3 and names[count - 1] == "drop" and node.operator == SUBSET:
            count -= 1
            node.drop = self.part(count, AS_VALUE)
        if count < 2 or any(names[:count]) or args[0] is MISSING:
            return None
        node.target, node.shape = self.part(0, AS_VALUE), Shape(self.name.text)
        if node.operator != MEMBER:
            node.first = self.part(1, AS_VALUE)
            node.subscripts = (
                [self.part(at, AS_VALUE) for at in range(1, count)] if count > 2 else None
            )
            node.second = (
                node.subscripts[1] if node.subscripts and count == 3 and node.drop is None else None
            )
        elif count == 2 and (type(args[1]) is Symbol or type(args[1]) is str):
            node.first, node.subscripts = new_constant(self.state, _text_of(args[1])), None
        else:
            return None
        node.shape.keeps_names = node.operator == MEMBER
        return typed(Index, self.numeric(node) if node.operator == SUBSET else self.finished(node))

    @cfunc
    def assignment(self) -> Node:
        if len(self.call.args) != 2:
            raise RError("invalid assignment")
        node: Assignment = Assignment.__new__(Assignment)
        target: Any = self.call.args[0]
        steps: list[Any] = []
        while isinstance(target, Call) and target.args:
            steps.insert(0, self.step(target, Symbol("*vtmp*") if steps else self.call.args[1]))
            target = target.args[0]
        if type(target) is not Symbol and type(target) is not str:
            if steps or isinstance(target, Call):
                raise RError("target of assignment expands to non-language object")
            raise RError("invalid (do_set) left-hand side to assignment")
        node.variable, node.steps = new_variable(self.state, _text_of(target)), steps or None
        node.source, node.is_outer = self.part(1, AS_VALUE), self.name.text == "<<-"
        return self.finished(node)

    @cfunc
    def step(self, target: Call, value: Any) -> Step:
        step: Step = Step.__new__(Step)
        rest = target.args[1:]
        if target.head in ("$", "@") and len(rest) == 1 and type(rest[0]) is Symbol:
            rest = (_text_of(rest[0]),)
        getter = Call(target.fn, (TEMPORARY, *rest), target.names)
        setter = Call(_setter_of(target.fn), (*getter.args, value), (*target.names, "value"))
        step.state, step.assignment = self.state, self.call
        step.getter, step.setter = new_site(self.state, getter, 0), new_site(self.state, setter, 0)
        if target.head in _INDEXING and not any(target.names):
            node = self.state.node_for(getter, AS_VALUE, 0)
            if type(node) is Index:
                step.index, step.setter_name = (
                    typed(Index, node),
                    self.state.name(f"{target.head}<-"),
                )
                step.shape = Shape(step.setter_name.text)
                step.shape.keeps_names = step.index.operator == MEMBER
        return step


@cfunc
def _text_of(name: Any) -> str:
    return name if type(name) is str else name.name


@cfunc
def _setter_of(head: Any) -> Any:
    if type(head) is Symbol or type(head) is str:
        return Symbol(f"{_text_of(head)}<-")
    if is_call_to(head, "::", ":::") and len(head.args) == 2:
        return Call(head.fn, (head.args[0], _setter_of(head.args[1])))
    raise RError("invalid function in complex assignment")


def run_control_word(name: str, call: Call, env: Environment) -> Any:
    """What base's `if`, `for` and their kin do when they are called as any other function."""
    state: Machine = typed(Machine, running_state())
    if name == "switch" and DOTS in call.args:
        call = Call(call.fn, *expand_arguments(call, env))
    return typed(Node, _Builder(state, call, Name(name), AS_VALUE, 1).form()).run(env)
