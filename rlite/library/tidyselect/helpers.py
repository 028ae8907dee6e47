"""The functions that choose columns by their names or contents."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.engine import Context, Ignored, LazyDots, Promise, Unsupported, builtin, invoke
from rlite.library.rlang import conditions
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, check_dots_empty, described
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.quosures import as_quosure
from rlite.library.tidyselect import selection
from rlite.library.tidyselect.selection import Selection, is_selecting, running_selector
from rlite.values import (
    Atomic,
    Boxed,
    Character,
    Environment,
    Value,
    as_integers,
    as_strings,
    character,
    integer,
    is_character,
    names_of,
)


def _names(given: Value, helper: str) -> list[Any]:
    return running_selector(helper).names if given is None else as_strings(given)


def _locations(chosen: Selection) -> Value:
    tags = [name or "" for _, name in chosen]
    return integer([at + 1 for at, _ in chosen], names=tags if any(tags) else None)


def _texts(match: Value) -> list[Any]:
    if not is_character(match) or not all(texts := as_strings(match)):
        abort("`match` must be a character vector of non empty strings.")
    return texts


def _matching(
    match: Value, fold: bool, names: list[Any], test: Callable[[str, str], bool]
) -> Value:
    texts = _texts(match)
    names = [name or "" for name in names]
    if fold:
        texts, names = [text.lower() for text in texts], [name.lower() for name in names]
    found = (at for text in texts for at, name in enumerate(names, 1) if test(name, text))
    return integer(list(dict.fromkeys(found)))


@builtin("starts_with(match, ignore.case = TRUE, vars = NULL)")
def starts_with(match: Value, ignore_case: bool, names: Value) -> Value:
    """The columns whose names begin with any of the texts in `match`."""
    return _matching(match, ignore_case, _names(names, "starts_with"), str.startswith)


@builtin("ends_with(match, ignore.case = TRUE, vars = NULL)")
def ends_with(match: Value, ignore_case: bool, names: Value) -> Value:
    """The columns whose names end with any of the texts in `match`."""
    return _matching(match, ignore_case, _names(names, "ends_with"), str.endswith)


@builtin("contains(match, ignore.case = TRUE, vars = NULL)")
def contains(match: Value, ignore_case: bool, names: Value) -> Value:
    """The columns whose names hold any of the texts in `match`, taken literally."""
    return _matching(match, ignore_case, _names(names, "contains"), str.__contains__)


@builtin("matches(match, ignore.case = TRUE, perl = FALSE, vars = NULL)")
def matches(match: Value, ignore_case: bool, perl: bool, names: Value) -> Value:
    """The columns whose names match any of the regular expressions in `match`."""
    among = character(_names(names, "matches"))
    hits = (
        invoke("grep", text, among, ignore_case=ignore_case, perl=perl) for text in _texts(match)
    )
    return integer(list(dict.fromkeys(at for hit in hits for at in as_integers(hit).tolist())))


@builtin('num_range(prefix, range, suffix = "", width = NULL, ..., cross = FALSE, vars = NULL)')
def num_range(
    prefix: Atomic,
    numbers: Atomic,
    suffix: Atomic,
    width: int | None,
    dots: LazyDots,
    cross: bool,
    names: Value,
) -> Value:
    """The columns named `prefix`, a number of `range` (padded to `width`) and `suffix`.

    With `cross`, every prefix goes with every number and suffix.
    """
    check_dots_empty(dots)
    middles = [str(number).zfill(width or 0) for number in as_integers(numbers).tolist()]
    if cross:
        wanted: list[Any] = [
            f"{a}{b}{c}" for a in as_strings(prefix) for b in middles for c in as_strings(suffix)
        ]
    else:
        wanted = as_strings(invoke("paste0", prefix, character(middles), suffix))
    among = _names(names, "num_range")
    return integer([among.index(name) + 1 for name in wanted if name in among])


@builtin("everything(vars = NULL)")
def everything(names: Value) -> Value:
    """All columns."""
    return integer(range(1, len(_names(names, "everything")) + 1))


@builtin("last_col(offset = 0L, vars = NULL)")
def last_col(offset: int, names: Value) -> Value:
    """The last column, or the one `offset` places before it."""
    count = len(_names(names, "last_col"))
    if not 0 <= offset < count:
        abort(f"`offset` ({offset}) must be smaller than the number of columns ({count}).")
    return count - offset


@builtin("all_of(x)")
def all_of(x: Value) -> Value:
    """The columns with the names or positions in `x`, all of which must exist."""
    if not is_selecting():
        return x
    selector = running_selector("all_of")
    if is_character(x) and selector.strict:
        absent = [
            name for name in as_strings(x) if name is not None and name not in selector.positions
        ]
        if absent:
            selector.refuse_absent(absent, "subset")
    return _locations(selector.located(x))


@builtin("any_of(x, ..., vars = NULL)")
def any_of(x: Value, dots: LazyDots, names: Value) -> Value:
    """Those of the columns with the names or positions in `x` that exist."""
    check_dots_empty(dots)
    among = character(_names(names, "any_of"))
    return _locations(selection.Selector(among.with_attrs({"names": among}), False).located(x))


@builtin("one_of(..., .vars = NULL)")
def one_of(dots: LazyDots, names: Value) -> Value:
    """The columns with these names, and a warning about those that do not exist."""
    among, wanted = _names(names, "one_of"), []
    for number, each in enumerate(dynamic_dots(dots), 1):
        if each is not None and not isinstance(each, Character):
            abort(f"Input {number} must be a vector of column names, not {described(each)}.")
        wanted += as_strings(each)
    if absent := [f"`{name}`" for name in wanted if name not in among]:
        conditions.warning(f"Unknown columns: {', '.join(absent)}")
    return integer([among.index(name) + 1 for name in wanted if name in among])


@builtin("where(fn)")
def where(ctx: Context, predicate: Value) -> Value:
    """The columns for which the function or formula `fn` gives TRUE."""
    function = as_function(predicate, ctx.env, "fn")
    return (
        _locations(running_selector("where").satisfying(function)) if is_selecting() else function
    )


@builtin("peek_vars(..., fn = NULL)")
def peek_vars(dots: LazyDots, helper: str | None) -> Value:
    """The names among which the running selection chooses."""
    check_dots_empty(dots)
    return character(running_selector(helper or "peek_vars").names)


@builtin("peek_data(..., fn = NULL)")
def peek_data(dots: LazyDots, helper: str | None) -> Value:
    """The data in which the running selection chooses."""
    check_dots_empty(dots)
    return running_selector(helper or "peek_data").data


def _named_positions(chosen: dict[str, int]) -> Value:
    return integer([at + 1 for at in chosen.values()], names=list(chosen))


@builtin(
    "eval_select(expr, data, env = caller_env(), ..., include = NULL, exclude = NULL, strict = TRUE, "
    "name_spec = NULL, allow_rename = TRUE, allow_empty = TRUE, allow_predicates = TRUE, "
    "error_call = caller_env())"
)
def eval_select(
    ctx: Context,
    expr: Value,
    data: Boxed,
    env: Environment | None = None,
    _dots: Unsupported = None,
    include: Value = None,
    exclude: Value = None,
    strict: bool = True,
    _spec: Unsupported = None,
    allow_rename: bool = True,
    allow_empty: bool = True,
    _predicates: Unsupported = None,
    _call: Ignored = None,
) -> Value:
    """The named positions in `data` that the quoted selection `expr` stands for.

    The names in `include` are always among them, and those in `exclude` never.
    """
    quosure = as_quosure(expr, env or ctx.env)
    chosen = selection.eval_select(
        quosure, data, strict=strict, allow_rename=allow_rename, allow_empty=allow_empty
    )
    names = names_of(data) or []
    first = selection.eval_select(as_quosure(include, ctx.env), data)
    chosen = {name: at for name, at in first.items() if at not in chosen.values()} | chosen
    return _named_positions(
        {name: at for name, at in chosen.items() if names[at] not in as_strings(exclude)}
    )


@builtin(
    "eval_rename(expr, data, env = caller_env(), ..., strict = TRUE, error_call = caller_env())"
)
def eval_rename(
    ctx: Context,
    expr: Value,
    data: Boxed,
    env: Environment | None = None,
    _dots: Unsupported = None,
    strict: bool = True,
    _call: Ignored = None,
) -> Value:
    """The positions in `data` that the quoted selection `expr` renames, under their new names."""
    return _named_positions(
        selection.eval_rename(as_quosure(expr, env or ctx.env), data, strict=strict)
    )


def _as_data(names: Value) -> Character:
    texts = character(as_strings(names))
    return texts.with_attrs({"names": texts})


@builtin("vars_select(.vars, ..., .strict = TRUE)")
def vars_select(names: Value, dots: LazyDots, strict: bool) -> Value:
    """Those of the names `.vars` that the selection in `...` chooses."""
    chosen = selection.eval_select(dots, _as_data(names), strict=strict)
    return character([as_strings(names)[at] for at in chosen.values()], names=list(chosen))


@builtin("vars_pull(vars, var = -1)")
def vars_pull(names: Value, which: Promise) -> Value:
    """The one of the names `vars` that `var` chooses. Negative numbers count from the end."""
    return as_strings(names)[selection.select_one(which, _as_data(names))]
