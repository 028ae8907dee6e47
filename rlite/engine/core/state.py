"""What every node needs: the interpreter's state, and the one stack of running calls."""

from __future__ import annotations

from typing import Any, Final, cast, final

from rlite.compiled import Kept, ccall, cclass, cfunc, inline, pooled, typed
from rlite.engine.core.matching import Match
from rlite.values.core.constructors import character
from rlite.values.core.environments import Environment
from rlite.values.core.memory import let_python_run
from rlite.values.core.names import Names
from rlite.values.core.objects import Call, Symbol
from rlite.values.errors import running_session

# What a node is, for those that read constants and variables without calling `run`.
COMPUTED: Final = 0
CONSTANT: Final = 1
VARIABLE: Final = 2
NUMERIC: Final = 3  # it has `number`; see unboxed.py

# Where a node stands. A jump out of it is a `Signal` that is returned if its bit is set here, and
# otherwise an exception.
AS_VALUE: Final = 0
IN_FUNCTION: Final = 1
IN_LOOP: Final = 2

# What a running call is. GNU R has a frame for the first three, so only those are numbered.
CLOSURE: Final = 0
LIBRARY: Final = 1
EVAL: Final = 2
PRIMITIVE: Final = 3
INTERNAL: Final = 4

TICKS_PER_POLL: Final = 500


@cclass
class Node:
    """A piece of code in one interpreter, with what it has learnt from running."""

    state: Kept[State]
    form: int = 0
    expr: Kept[Any]

    @cfunc
    def run(self, env: Environment) -> Any:
        """The value. It leaves `state.visible` as R would."""
        raise NotImplementedError

    @cfunc
    def number(self, env: Environment) -> float:
        raise NotImplementedError


@final
@cclass
class InternalCall(Call):
    """A call that the library made. Its errors are reported against the user's call instead."""


@final
@pooled
@cclass
class Dispatch:
    """How a method was chosen, which is where `NextMethod` goes on from."""

    function: Any
    method: str
    generic: str
    group: str
    classes: list[str]
    at: int  # of the class that matched
    operands: Any = None  # for operators: which ones have this method
    generic_env: Environment | None = None

    def variable(self, name: str) -> Any:
        if name == ".Method":
            return character([self.method if has else "" for has in self.operands or (True,)])
        if name == ".Class":
            return character(self.classes[self.at + 1 :])
        return self.generic if name == ".Generic" else self.group


@pooled
@cclass
class Activation:
    """A running call."""

    below: Activation | None = None
    kind: int
    function: Any
    written: Call
    caller: Environment | None  # None stands for the frame of the call below
    own_frame: Environment | None = None  # a library function's is made only if it is asked for
    match: Match  # an `eval` has none
    args: list[Any]  # promises, or values whose code is the call's own argument
    dispatch: Dispatch | None = None
    on_exit: list[Any] | None = None

    @property
    def call(self) -> Call:
        """A method sees the call under its own name."""
        if self.dispatch is None:
            return self.written
        return type(self.written)(
            Symbol(self.dispatch.method), self.written.args, self.written.names
        )

    @property
    def env(self) -> Environment:
        """Where the call was made: R's `parent.frame()`."""
        if self.caller is None:
            self.caller = typed(Activation, self.below).frame
        return self.caller

    @property
    def frame(self) -> Environment:
        if self.own_frame is None:
            self.own_frame = self.function.code.frame_for(self)
        return self.own_frame


@cclass
class State(Names):
    """The part of a session that the core works with."""

    top: Activation | None = None
    depth: int = 0
    visible: bool = False
    ticks: int = 0
    nesting: int = 0  # of closures and `eval`, which the option `expressions` limits
    number_tag: int = 0
    spilled: Any = None
    returned: Any = None  # on its way up with the RETURN signal
    exit_value: Any = None  # what `returnValue` gives, in a list, while exit code runs
    handlers: tuple[Any, ...]
    restarts: tuple[Any, ...]
    options: dict[str, Any]
    global_env: Environment
    base_env: Environment
    library_env: Environment
    methods: dict[Any, Any]  # what dispatch has worked out, by generic and class
    formal_methods: dict[str, Any]  # built-in -> what tries its S4 methods; see `dispatch.py`
    stepper: Any = None  # a debugger, which is shown each statement, branch and turn before it runs

    def __init__(self) -> None:
        Names.__init__(self)
        self.handlers = self.restarts = ()
        self.methods, self.formal_methods, self.visible = {}, {}, True

    @cfunc
    def node_for(self, expr: Any, place: int, depth: int) -> Node:
        """Build a tree. `depth` is how deep in its own tree it will hang."""
        raise NotImplementedError

    @ccall
    def library_function(self, name: str) -> Any:
        """A function of the default packages, or `package::name`, whatever the user has masked."""
        known = self.name(name)
        if known.library_function is None:
            known.library_function = cast(Any, self).load_function(name)
        return known.library_function

    def activations(self) -> list[Activation]:
        """The calls that GNU R has frames for, outermost first."""
        found: list[Activation] = []
        running = self.top
        while running is not None:
            if running.kind <= EVAL:
                found.append(running)
            running = running.below
        return found[::-1]

    @ccall
    def activation_of(self, env: Environment, with_eval: bool = True) -> Activation | None:
        """The latest call whose frame this is."""
        running = self.top
        while running is not None:
            if running.own_frame is env and (with_eval or running.kind != EVAL):
                break
            running = running.below
        return running

    @property
    def innermost_env(self) -> Environment:
        running = self.top
        while running is not None and running.kind != CLOSURE:
            running = running.below
        return self.global_env if running is None else running.frame


@cfunc
def running_state() -> State:
    return running_session.get()


@inline
def push(state: State, running: Activation, kind: int, function: Any, call: Call) -> None:
    running.below, running.kind, running.function, running.written = state.top, kind, function, call
    state.top = running
    state.depth += 1


@inline
def pop(state: State, running: Activation) -> None:
    state.top = running.below
    state.depth -= 1


@inline
def tick(state: State) -> None:
    """Give Ctrl-C, timeouts and other threads their turn."""
    state.ticks += 1
    if state.ticks > TICKS_PER_POLL:
        state.ticks = 0
        let_python_run()


@final
@cclass
class StandIns:
    """Inside `with`, the frames that GNU R's own code for the running built-in would add."""

    state: State
    calls: Any
    owner: Activation | None
    depth: int

    def __init__(self, calls: Any) -> None:
        self.state, self.calls = running_state(), calls

    def __enter__(self) -> None:
        self.owner, self.depth = self.state.top, self.state.depth
        if self.owner is not None and self.owner.kind == LIBRARY:
            for call in self.calls:
                running: Activation = Activation.__new__(Activation)
                running.match, running.args = self.owner.match, self.owner.args
                push(self.state, running, LIBRARY, self.owner.function, call)

    def __exit__(self, _kind: Any, _error: Any, _traceback: Any) -> None:
        self.state.top, self.state.depth = self.owner, self.depth
