"""Going through the elements of vectors, and collecting what a function gives for them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rlite.engine import LazyDots, caller, catching, invoke
from rlite.library.cli.progress import Bar
from rlite.library.purrr.plucking import default_in, is_path, mapper, path_of, plucked
from rlite.library.rlang.conditions import Bullet, abort, chained, described
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.slices import is_vector, size
from rlite.values import (
    Atomic,
    Call,
    Character,
    Double,
    Environment,
    Integer,
    List,
    Logical,
    Raw,
    Value,
    Vector,
    as_doubles,
    as_flag,
    as_string,
    as_strings,
    box,
    character,
    coerce,
    dim_of,
    double,
    is_character,
    is_data_frame,
    is_object,
    length,
    names_attr,
    names_of,
    unsupported,
    with_attr,
)

KINDS: dict[str, type[Atomic]] = {
    "lgl": Logical,
    "int": Integer,
    "dbl": Double,
    "chr": Character,
    "raw": Raw,
}
_PLAIN: dict[type[Atomic], set[type]] = {
    Logical: {bool},
    Integer: {int, bool},
    Double: {float, int, bool},
    Character: {str},
    Raw: set(),
}
_WORDS = {
    Logical: "a logical",
    Integer: "an integer",
    Double: "a double",
    Character: "a string",
    Raw: "a raw",
}


def as_elements(x: Value, arg: str = ".x") -> Any:
    """A vector whose `elements()` are those that `[[` gives."""
    x = box(x)
    if x is None:
        return List([])
    if isinstance(x, Vector) and (not is_object(x) or is_data_frame(x)):
        return x
    if not isinstance(x, Vector | Call | Environment):
        abort(f"`{arg}` must be a vector, not {described(x)}.")
    return box(invoke("as.list", x))


def named_like(items: Any, x: Value) -> Any:
    """A list of these items, or this vector, with the names of `x`."""
    names = names_attr(x)
    attrs = None if names is None or len(names) != len(items) else {"names": names}
    return items.with_attrs(attrs) if isinstance(items, Vector) else List(items, attrs)


def _where(at: int, names: list[Any] | None) -> list[Bullet]:
    name = names[at] if names and at < len(names) else None
    return [("i", f"In index: {at + 1}."), *([("i", f"With name: {name}.")] if name else [])]


def _followed(items: Iterator[Any], count: int, progress: Value) -> Iterator[Any]:
    """The items, moving the bar that `.progress` asks for: TRUE, a name, or a list with a `name`."""
    if isinstance(progress, List):
        for setting in set(names_of(progress) or ()) - {"name", "clear"}:
            unsupported(f"`{setting}` in `.progress`")
        progress = progress.get("name") or ""
    if is_character(progress):
        return Bar(as_string(progress), count).following(items)
    return Bar("", count).following(items) if as_flag(progress) else items


def indexed(
    items: Sequence[Any], x: Value, run: Callable[[Any], Any], progress: Value = False
) -> Any:
    """`run` on an iterator of the items. An error says at which of them it was."""
    rest = iter(items)
    with chained(
        lambda: _where(len(items) - operator.length_hint(rest) - 1, names_of(x)),
        ("purrr_error_indexed",),
    ):
        return run(rest if progress is False else _followed(rest, len(items), progress))


def mapped(
    env: Environment, x: Vector, f: Value, dots: LazyDots, progress: Value = False
) -> list[Any]:
    if is_path(f):
        path, default = path_of(f), default_in(dots)
        return indexed(
            x.elements(),
            x,
            lambda items: [plucked(item, path, default) for item in items],
            progress,
        )
    return indexed(
        x.elements(), x, caller(mapper(f, env), ".f(.x[[i]], ...)", env, dots).each, progress
    )


def in_step(inputs: Sequence[Vector], args: Sequence[str]) -> list[tuple[Any, ...]]:
    """The elements of several vectors side by side; those of length one are recycled."""
    sizes = [len(each) for each in inputs]
    first = next((at for at, count in enumerate(sizes) if count != 1), 0)
    for count, arg in zip(sizes, args, strict=True):
        if count not in (1, sizes[first]):
            abort(
                f"Can't recycle `{args[first]}` (size {sizes[first]}) to match `{arg}` (size {count}).",
                classes=("vctrs_error_incompatible_size",),
            )
    columns = (list(each.elements()) * (sizes[first] if len(each) == 1 else 1) for each in inputs)
    return list(zip(*columns, strict=True))


def mapped_pairs(
    env: Environment, x: Vector, y: Value, f: Value, dots: LazyDots, progress: Value = False
) -> list[Any]:
    rows = in_step([x, as_elements(y, ".y")], (".x", ".y"))
    return indexed(
        rows, x, caller(mapper(f, env), ".f(.x[[i]], .y[[i]], ...)", env, dots).across, progress
    )


def indices_of(x: Vector) -> Value:
    return names_attr(x) or Integer(np.arange(1, len(x) + 1, dtype=np.int32))


def _scalar(result: Value, kind: type[Atomic]) -> Any:
    if length(result) != 1:
        abort(f"Result must be length 1, not {length(result)}.", call=None)
    value = box(result)
    if type(value) is kind:
        return value.data[0]
    if isinstance(value, Logical | Integer | Double) and kind is not Raw:
        is_na = bool(value.is_na()[0]) and (kind is not Character or type(value) is Logical)
        number = as_doubles(value.with_attrs(None))[0]
        fits = {Logical: number in (0, 1), Integer: number % 1 == 0, Double: True}
        if is_na or fits.get(kind):
            return coerce(value.with_attrs(None), kind).data[0]
    plain = {Double: "a number", Integer: "an integer", Character: "a string"}.get(type(value))
    abort(f"Can't coerce from {plain or described(value)} to {_WORDS[kind]}.", call=None)


def typed(results: list[Any], kind: type[Atomic], x: Value = None) -> Atomic:
    if not set(map(type, results)) <= _PLAIN[kind]:
        results = indexed(results, x, lambda items: [_scalar(each, kind) for each in items])
    return kind(np.array(results, kind.dtype))


def simplified(items: List, strict: bool = True, ptype: Value = None, arg: str = "x") -> Any:
    """A list of single values as a vector. Unless `strict`, a list that is not one stays as it is."""
    for at, item in enumerate(items.data, 1):
        if not is_vector(item) or size(item) != 1:
            if not strict:
                return items
            problem = (
                f"have size 1, not size {size(item)}"
                if is_vector(item)
                else f"be a vector, not {described(item)}"
            )
            abort(f"`{arg}[[{at}]]` must {problem}.")
    labels = [f"<list>[[{at}]]" for at in range(1, len(items) + 1)]
    if strict:
        joined = concatenate(items.data, labels, ptype)
    else:
        failed, joined = catching(
            lambda: concatenate(items.data, labels, ptype), "vctrs_error_incompatible_type"
        )
        if failed is not None:
            return items
    if joined is None or is_data_frame(joined):
        return joined
    return with_attr(joined, "names", names_attr(items)) if dim_of(joined) is None else joined


def truth(answer: Value, arg: str = ".p") -> bool:
    if type(answer) is not bool:
        value = box(answer)
        if not isinstance(value, Logical) or len(value) != 1 or value.is_na()[0]:
            abort(f"`{arg}()` must return a single `TRUE` or `FALSE`, not {described(answer)}.")
    return as_flag(answer)


def satisfied(env: Environment, x: Vector, p: Value, dots: LazyDots | None = None) -> list[bool]:
    """Which elements a predicate holds for. It may be a logical vector already."""
    if isinstance(flags := box(p), Logical):
        if len(flags) != len(x):
            abort("A logical `.p` must be as long as `.x`.")
        return (flags.data == 1).tolist()
    test = caller(mapper(p, env, arg=".p"), ".p(.x[[i]], ...)", env, dots)
    return indexed(x.elements(), x, lambda items: [truth(test(item)) for item in items])


def located(env: Environment, x: Vector, at: Value) -> list[bool]:
    """Which elements some names or positions, or a function of the names, stand for."""
    if not isinstance(box(at), Atomic) and at is not None:
        at = invoke(mapper(at, env, arg="at"), character(names_of(x) or [""] * len(x)))
    if is_character(at):
        wanted = set(as_strings(at))
        return [name in wanted for name in names_of(x) or [None] * len(x)]
    chosen = set(as_doubles(invoke("[", double(range(len(x))), at)).tolist())
    return [place in chosen for place in range(len(x))]
