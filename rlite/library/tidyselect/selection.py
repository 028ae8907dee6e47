"""Evaluating a selection. It is a list of (position, new name or None), in the order chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeAlias

from rlite.engine import LazyDots, Promise, apply_function, current, evaluate
from rlite.engine.core.promises import find_dots
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, chained, described, listed
from rlite.library.rlang.masks import Mask
from rlite.library.rlang.quosures import Quosure, as_label, as_quosure, is_quosure, pronoun_column
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Character,
    Double,
    Environment,
    Function,
    Integer,
    List,
    Logical,
    Symbol,
    Vector,
    as_doubles,
    as_strings,
    box,
    coerce,
    factor_labels,
    is_call_to,
    is_data_frame,
    is_factor,
    names_of,
    unbox,
)

Selection: TypeAlias = list[tuple[int, str | None]]
HELPERS = [
    "all_of",
    "any_of",
    "contains",
    "ends_with",
    "everything",
    "last_col",
    "matches",
    "num_range",
    "one_of",
    "starts_with",
    "where",
]
_OUT_OF_BOUNDS = ("vctrs_error_subscript_oob", "vctrs_error_subscript")


class _Running:
    """The data of the selections that are being evaluated, innermost last."""

    def __init__(self) -> None:
        self.selectors: list[Selector] = []


def _united(chosen: Selection, more: Selection) -> Selection:
    """A name given to a column that is already chosen renames it; a second name copies it."""
    united = list(chosen)
    first = {position: at for at, (position, _) in reversed(list(enumerate(united)))}
    for position, name in more:
        at = first.get(position)
        if at is not None and (name is None or (position, name) in united):
            continue
        if at is not None and united[at][1] is None:
            united[at] = position, name
        else:
            first.setdefault(position, len(united))
            united.append((position, name))
    return united


def _without(chosen: Selection, dropped: Selection) -> Selection:
    gone = {position for position, _ in dropped}
    return [each for each in chosen if each[0] not in gone]


def _renamed(chosen: Selection, name: str, numbered: bool) -> Selection:
    if any(inner for _, inner in chosen):
        return [(at, f"{name}...{inner}" if inner else name) for at, inner in chosen]
    if len(chosen) == 1 or not numbered:
        return [(at, name) for at, _ in chosen]
    return [(at, f"{name}{number}") for number, (at, _) in enumerate(chosen, 1)]


def _is_negation(expr: Any) -> bool:
    return is_call_to(expr, "-") and len(expr.args) == 1


class Selector:
    def __init__(self, data: Any, strict: bool = True, exclude: Collection[str] = ()) -> None:
        data = box(data)
        if not isinstance(data, Vector) or (names_of(data) is None and len(data)):
            abort("Can't select within an unnamed vector.")
        names = (names_of(data) or []) if len(data) else []
        self.data, self.strict, self.action = data, strict, "select"
        self.places = [at for at, name in enumerate(names) if name not in exclude]
        self.names: list[str] = [names[at] or "" for at in self.places]
        self.positions = {name: at for at, name in reversed(list(enumerate(self.names)))}

    def everything(self) -> Selection:
        return [(at, None) for at in range(len(self.names))]

    def column(self, at: int) -> Any:
        return coerce(self.data, List).data[self.places[at]]

    def refuse_absent(self, absent: list[Any], action: str | None = None) -> NoReturn:
        shown = listed([f"`{name}`" for name in absent[:5]] + ["etc."] * (len(absent) > 5))
        noun = "Column" if is_data_frame(self.data) and not action else "Element"
        problem = (
            f"{noun}s {shown} don't exist." if absent[1:] else f"{noun} {shown} doesn't exist."
        )
        heading = f"Can't {action or self.action} {noun.lower()}s that don't exist."
        abort(heading, ("x", problem), classes=_OUT_OF_BOUNDS)

    def _by_name(self, texts: list[Any], tags: list[Any]) -> Selection:
        if None in texts:
            abort("Selections can't have missing values.")
        absent = [text for text in texts if text not in self.positions]
        if absent and self.strict:
            self.refuse_absent(absent)
        pairs = zip(texts, tags, strict=True)
        if len(self.positions) < len(self.names):
            return [
                (at, tag or None)
                for text, tag in pairs
                for at, name in enumerate(self.names)
                if name == text
            ]
        return [
            (self.positions[text], tag or None) for text, tag in pairs if text in self.positions
        ]

    def _by_number(self, numbers: list[float], tags: list[Any]) -> Selection:
        if any(number != number for number in numbers):
            abort("Selections can't have missing values.")
        if any(number % 1 for number in numbers):
            abort(
                f"Can't {self.action} columns with a fractional number.",
                ("x", "Can't convert from <double> to <integer> due to loss of precision."),
            )
        count = len(self.names)
        if self.strict and (beyond := [f"{abs(n):.0f}" for n in numbers if abs(n) > count]):
            problem = (
                f"Locations {listed(beyond)} don't"
                if beyond[1:]
                else f"Location {beyond[0]} doesn't"
            )
            there = "is only 1 column" if count == 1 else f"are only {count} columns"
            abort(
                f"Can't {self.action} columns past the end.",
                ("i", f"{problem} exist."),
                ("i", f"There {there}."),
                classes=_OUT_OF_BOUNDS,
            )
        if any(number < 0 for number in numbers):
            if any(number > 0 for number in numbers):
                abort(f"Can't {self.action} columns with both negative and positive locations.")
            return _without(self.everything(), [(int(-number) - 1, None) for number in numbers])
        pairs = zip(numbers, tags, strict=True)
        return [(int(number) - 1, tag or None) for number, tag in pairs if 0 < number <= count]

    def satisfying(self, predicate: Function) -> Selection:
        chosen: Selection = []
        for at in range(len(self.names)):
            answer = unbox(apply_function(predicate, [self.column(at)]))
            if (
                not isinstance(box(answer), Logical)
                or len(box(answer)) != 1
                or box(answer).is_na()[0]
            ):
                abort(f"Predicate must return `TRUE` or `FALSE`, not {described(answer)}.")
            if box(answer).data[0]:
                chosen.append((at, None))
        return chosen

    def located(self, value: Any, expr: Any = None) -> Selection:
        """The columns that names, numbers or a predicate stand for."""
        value = factor_labels(value) if is_factor(value) else box(value)
        if value is None:
            return []
        if isinstance(value, Function):
            return self.satisfying(value)
        if not isinstance(value, Character | Double | Integer):
            label = as_label(value if expr is None else expr)
            abort(
                f"Can't {self.action} columns with `{label}`.",
                ("x", f"`{label}` must be numeric or character, not {described(value)}."),
                classes=("vctrs_error_subscript_type", "vctrs_error_subscript"),
            )
        tags = [None] * len(value) if names_of(value) is None else (names_of(value) or [])
        if isinstance(value, Character):
            return _united([], self._by_name(as_strings(value), tags))
        return _united([], self._by_number(as_doubles(value).tolist(), tags))

    def combined(self, parts: list[tuple[str | None, Quosure]]) -> Selection:
        chosen = self.everything() if parts and _is_negation(parts[0][1].expr) else []
        for name, (expr, env) in parts:
            if _is_negation(expr):
                chosen = _without(chosen, self.walk(expr.args[0], env))
                continue
            more = self.walk(expr, env)
            if name:
                more = _renamed(more, name, is_data_frame(self.data))
            chosen = _united(chosen, more) if chosen else more
        return chosen

    def _variable(self, name: str, env: Environment) -> Selection:
        if name not in self.positions and (home := env.where(name)) is not None:
            value = home.get(name)
            if not isinstance(value, Function) or name.startswith(("is.", "is_")):
                return self.located(value, Symbol(name))
        return self._by_name([name], [None])

    def _range(self, call: Call, env: Environment) -> Selection:
        ends = []
        for side in call.args:
            if _is_negation(side):  # -1:-3
                return _without(self.everything(), self._range(_unsigned(call), env))
            found = [(-1, None)] if unbox(side) == 0 else self.walk(side, env)
            if not found:
                abort(f"Can't {self.action} a range of columns with an empty end.")
            ends.append(found[0][0])
        step = 1 if ends[0] <= ends[1] else -1
        return [(at, None) for at in range(ends[0], ends[1] + step, step) if at >= 0]

    def _arguments(self, call: Call, env: Environment) -> list[tuple[str | None, Quosure]]:
        parts: list[tuple[str | None, Quosure]] = []
        for name, arg in zip(call.names, call.args, strict=True):
            if arg is DOTS:
                dots = find_dots(env)
                parts += capture_dots(LazyDots(dots.args, dots.names))
            elif is_call_to(arg, ":="):
                parts += capture_dots(LazyDots([Promise(arg, env)], (None,)))
            elif arg is not MISSING:
                parts.append((name, as_quosure(arg, env)))
        return parts

    def evaluated(self, call: Call, env: Environment) -> Any:
        """Any other call is ordinary R, which sees the helpers and not the columns."""
        helpers = current().namespace("tidyselect").vars
        scope = Mask({name: helpers[name] for name in HELPERS})
        with self.running(), chained(lambda: [("i", f"In argument: `{as_label(call)}`.")]):
            return scope.evaluate(Quosure(call, env))

    def walk(self, expr: Any, env: Environment) -> Selection:
        if type(expr) is Symbol:
            return self._variable(expr.name, env)
        if type(expr) is not Call:
            return [] if expr is MISSING else self.located(expr)
        if is_quosure(expr):
            return self.walk(*as_quosure(expr, env))
        if (name := pronoun_column(expr)) is not None:
            return self._by_name([name], [None])
        match expr.head, len(expr.args):
            case "c", _:
                return self.combined(self._arguments(expr, env))
            case "(", 1:
                return self.walk(expr.args[0], env)
            case ":", 2:
                return self._range(expr, env)
            case "-" | "!", 1:
                return _without(self.everything(), self.walk(expr.args[0], env))
            case "|" | "&" | "/", 2:
                left, right = (self.walk(side, env) for side in expr.args)
                if expr.head == "|":
                    return _united(left, right)
                return _without(left, right if expr.head == "/" else _without(left, right))
            case "||" | "&&", 2:
                single = (expr.head or "")[0]
                abort(
                    f"Can't use scalar `{expr.head}` in selections.",
                    ("i", f"Do you need `{single}` instead?"),
                )
            case "*" | "^", 2:
                abort(f"Can't use arithmetic operator `{expr.head}` in selection context.")
            case "~", _:
                abort("Formula shorthand must be wrapped in `where()`.")
        return self.located(self.evaluated(expr, env), expr)

    @contextmanager
    def running(self) -> Iterator[None]:
        selectors = current().state(_Running).selectors
        selectors.append(self)
        try:
            yield
        finally:
            selectors.pop()

    def chosen(self, what: Any) -> Selection:
        if isinstance(what, LazyDots):
            return self.combined(capture_dots(what))
        if isinstance(what, list):
            return self.combined(what)
        return self.walk(*(what if isinstance(what, Quosure) else capture(what)))


def _unsigned(call: Call) -> Call:
    if not all(map(_is_negation, call.args)):
        abort(
            "Can't select a range from a negative to a positive location.",
            ("i", "Do you need `-(a:b)`?"),
        )
    sides: Any = call.args
    return Call(call.fn, [side.args[0] for side in sides])


def selecting(data: Any) -> Any:
    return Selector(data).running()


def running_selector(helper: str) -> Selector:
    selectors = current().state(_Running).selectors
    if not selectors:
        abort(f"`{helper}()` must be used within a *selecting* function.")
    return selectors[-1]


def is_selecting() -> bool:
    return bool(current().state(_Running).selectors)


def _check_unique(names: list[str]) -> None:
    if len(set(names)) == len(names):
        return
    repeats = [
        f'  * "{name}" at locations {listed([str(at) for at, each in enumerate(names, 1) if each == name])}.'
        for name, count in Counter(names).items()
        if count > 1
    ]
    abort(
        "Names must be unique.",
        ("x", "These names are duplicated:"),
        *repeats,
        classes=("vctrs_error_names_must_be_unique",),
    )


def eval_select(
    what: Any,
    data: Any,
    *,
    allow_rename: bool = True,
    strict: bool = True,
    allow_empty: bool = True,
    exclude: Collection[str] = (),
) -> dict[str, int]:
    selector = Selector(data, strict, exclude)
    chosen = selector.chosen(what)
    if not allow_rename and any(name and name != selector.names[at] for at, name in chosen):
        abort(
            "Can't rename variables in this context.",
            classes=("tidyselect:::error_disallowed_rename",),
        )
    if not chosen and not allow_empty:
        abort("Must select at least one item.")
    names = [name or selector.names[at] for at, name in chosen]
    _check_unique(names)
    return {name: selector.places[at] for name, (at, _) in zip(names, chosen, strict=True)}


def selected_names(what: Any, data: Any, **options: Any) -> list[str]:
    positions = eval_select(what, data, **options).values()
    names: Any = (names_of(data) or []) if positions else []
    return [names[at] for at in positions]


def eval_rename(what: Any, data: Any, *, strict: bool = True) -> dict[str, int]:
    selector = Selector(data, strict)
    selector.action = "rename"
    renamed: dict[int, Any] = dict(selector.chosen(what))
    if not all(renamed.values()):
        abort("All renaming inputs must be named.")
    names = [renamed.get(at, name) for at, name in enumerate(selector.names)]
    if any(names.count(name) > 1 for name in renamed.values()):
        _check_unique(names)
    return {name: at for at, name in renamed.items()}


def select_one(what: Any, data: Any) -> int:
    selector = Selector(data)
    selector.action = "extract"
    expr, env = what if isinstance(what, Quosure) else capture(what)
    if expr is MISSING:
        abort("A column must be given.")
    if type(expr) is Symbol and expr.name not in selector.positions:
        expr = evaluate(expr, env) if env.where(expr.name) else expr.name
    elif _is_negation(expr):
        expr = evaluate(expr, env)
    number = unbox(expr)
    if type(number) in (int, float) and -len(selector.names) <= number < 0:
        return len(selector.names) + int(number)
    chosen = [] if isinstance(expr, Function) else selector.walk(expr, env)
    if len(chosen) != 1:
        abort(f"`{as_label(expr)}` must select exactly one column.")
    return chosen[0][0]
