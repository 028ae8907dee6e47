"""`glue` and its kin, and the class of what they return."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    current,
    evaluate,
    invoke,
    match_function,
)
from rlite.library.base.language.evaluation import evaluation_env
from rlite.library.glue.templates import parts_of, trimmed
from rlite.library.rlang.conditions import chained
from rlite.syntax import ParseError, parse
from rlite.values import (
    MISSING,
    Atomic,
    Call,
    Character,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    as_strings,
    character,
    is_object,
    kept_attrs,
    length,
    with_class,
)
from rlite.values.core.constructors import shared_texts

_GLUE = {"class": shared_texts("glue", "character")}


def glued(texts: Any) -> Character:
    current().namespace("glue")  # for the methods of the class
    return character(texts, _GLUE)


def texts_of(value: Value) -> list[Any]:
    if isinstance(value, Function):
        raise RError("glue cannot interpolate functions into strings.")
    return as_strings(invoke("as.character", value) if is_object(value) else value)


@functools.lru_cache(512)
def _parsed(code: str) -> Any:
    try:
        exprs = list(parse(code))
    except ParseError as error:
        raise RError(f"Failed to parse glue component\nCaused by error:\n! {error}") from None
    return exprs[0] if len(exprs) == 1 else Call(Symbol("{"), exprs)


def evaluated(code: str, env: Environment) -> Value:
    expr = _parsed(code)
    if type(expr) is Symbol and env.where(expr.name):
        return evaluate(expr, env)
    with chained(lambda: [f"Failed to evaluate glue component {{{code}}}"]):
        return evaluate(expr, env)


def interpolate(
    parts: tuple[str, ...],
    value_of: Callable[[str], Value],
    na: str | None = "NA",
    null: Value = MISSING,
) -> list[Any]:
    """The texts that a template gives. With `na` None, a missing value makes the whole text missing."""
    columns: list[list[Any]] = []
    for at, part in enumerate(parts):
        value = value_of(part) if at % 2 else part
        if value is None and null is not MISSING:
            value = "" if null is None else null
        texts = texts_of(value)
        columns.append([na if text is None else text for text in texts] if None in texts else texts)
    sizes = set(map(len, columns))
    if 0 in sizes:
        return []
    if len(sizes - {1}) > 1:
        raise RError(f"Variables must be length 1 or {max(sizes)}")
    rows = zip(
        *(each if len(each) > 1 else itertools.repeat(each[0], max(sizes)) for each in columns),
        strict=True,
    )
    return (
        [None if None in row else "".join(row) for row in rows]
        if na is None
        else list(map("".join, rows))
    )


def _scope(data: Value, env: Environment, dots: LazyDots) -> tuple[Environment, list[Any]]:
    """The named arguments as variables in front of the data; the values of the others."""
    scope = Environment(env if data is None else evaluation_env(data, env, env))
    pieces = []
    for name, arg in zip(dots.names, dots.args, strict=True):
        if name:
            sees_data = arg.env is env and name not in as_strings(invoke("all.vars", arg.expr))
            scope.set(name, Promise(arg.expr, scope) if sees_data else arg)
        elif arg.expr is not MISSING:
            pieces.append(arg.force())
    return scope, pieces


@builtin(
    'glue_data(.x, ..., .sep = "", .envir = parent.frame(), .open = "{", .close = "}", .na = "NA", '
    '.null = character(), .comment = "#", .literal = FALSE, .transformer = identity_transformer, '
    ".trim = TRUE)"
)
def glue_data(
    ctx: Context,
    data: Value,
    dots: LazyDots,
    sep: str = "",
    env: Value = None,
    opening: str = "{",
    closing: str = "}",
    na: Value = "NA",
    null: Value = MISSING,
    comment: Value = "#",
    literal: bool = False,
    transformer: Value = None,
    trim: bool = True,
) -> Value:
    """Like `glue`, with the elements of the list, data frame or environment `.x` as variables."""
    home = ctx.env if env is None else evaluation_env(env, ctx.env, ctx.env)
    scope, pieces = _scope(data, home, dots)
    if null is not MISSING:
        pieces = [null if piece is None else piece for piece in pieces]
    texts = [texts_of(piece) for piece in pieces if piece is not None]
    if not texts or not all(texts):
        return glued([])
    if any(len(each) > 1 for each in texts):
        raise RError("All unnamed arguments must be length 1")
    na_text = None if na is None else as_strings(na)[0]
    if na_text is None and [None] in texts:
        return glued([None])
    template = sep.join((na_text or "") if each[0] is None else each[0] for each in texts)
    parts = parts_of(
        trimmed(template) if trim else template,
        opening,
        closing,
        "".join(as_strings(comment)),
        literal,
    )
    if transformer is None:
        return glued(interpolate(parts, lambda code: evaluated(code, scope), na_text, null))
    function = match_function(transformer, ctx.env)
    return glued(interpolate(parts, lambda code: invoke(function, code, scope), na_text, null))


@builtin(
    'glue(..., .sep = "", .envir = parent.frame(), .open = "{", .close = "}", .na = "NA", '
    '.null = character(), .comment = "#", .literal = FALSE, .transformer = identity_transformer, '
    ".trim = TRUE)"
)
def glue(
    ctx: Context,
    dots: LazyDots,
    sep: str,
    env: Value = None,
    opening: str = "{",
    closing: str = "}",
    na: Value = "NA",
    null: Value = MISSING,
    comment: Value = "#",
    literal: bool = False,
    transformer: Value = None,
    trim: bool = True,
) -> Value:
    """Join the unnamed arguments, and replace each piece of code in braces by its value.

    Named arguments are temporary variables. `.open` and `.close` change the delimiters, `.na` and
    `.null` say what those values become, and `.trim` removes the common indentation.

    > library(glue)
    > glue("{n} and one make {n + 1}", n = 1:2)
    1 and one make 2
    2 and one make 3
    """
    return glue_data(
        ctx, None, dots, sep, env, opening, closing, na, null, comment, literal, transformer, trim
    )


@builtin("glue_data_safe(.x, ..., .envir = parent.frame())")
def glue_data_safe(ctx: Context, data: Value, dots: LazyDots, env: Value = None) -> Value:
    """Like `glue_data`, but braces hold names only, and no code is run."""
    return invoke(
        "glue::glue_data",
        data,
        dots,
        _envir=env or ctx.env,
        _transformer=match_function("get", current().base_env),
    )


@builtin("glue_safe(..., .envir = parent.frame())")
def glue_safe(ctx: Context, dots: LazyDots, env: Value = None) -> Value:
    """Like `glue`, but braces hold names only, and no code is run."""
    return glue_data_safe(ctx, None, dots, env)


@builtin("identity_transformer(text, envir = parent.frame())")
def identity_transformer(ctx: Context, code: str, env: Environment | None = None) -> Value:
    """The value of the code in `text`, which is what `glue` puts in its place."""
    return evaluated(code, env or ctx.env)


@builtin('glue_collapse(x, sep = "", width = Inf, last = "")')
def glue_collapse(x: Value, sep: str, width: float = float("inf"), last: str = "") -> Value:
    """One text from many: `sep` between them, `last` before the last, and cut to `width`."""
    texts = texts_of(x)
    if None in texts:
        return glued([None])
    text = sep.join(texts[:-1]) + last + texts[-1] if last and texts[1:] else sep.join(texts)
    return glued([text[: max(int(width) - 3, 0)] + "..." if len(text) > width > 0 else text])


@builtin("as_glue(x, ...)", dispatch=True)
def as_glue(x: Value, _dots: Ignored) -> Value:
    """Text as a glue object, which prints without quotes."""
    return with_class(character(texts_of(x), kept_attrs(x, "names")), "glue", "character")


@builtin("trim(x)")
def trim(x: Atomic) -> Value:
    """Remove a blank first and last line, and the indentation that the lines share."""
    return character([text and trimmed(text) for text in as_strings(x)])


@builtin("single_quote(x)")
def single_quote(x: Value) -> Value:
    """Each element in single quotes."""
    return invoke("encodeString", x, quote="'", na_encode=False)


@builtin("double_quote(x)")
def double_quote(x: Value) -> Value:
    """Each element in double quotes."""
    return invoke("encodeString", x, quote='"', na_encode=False)


@builtin("backtick(x)")
def backtick(x: Value) -> Value:
    """Each element in backticks."""
    return invoke("encodeString", x, quote="`", na_encode=False)


@builtin('print.glue(x, ..., sep = "\\n")')
def print_glue(x: Atomic, _dots: Ignored, sep: str) -> Invisible:
    """Write each text as it is."""
    if len(x):
        current().write(
            sep.join("NA" if text is None else text for text in as_strings(x))
            + "\n" * ("\n" in sep)
        )
    return Invisible(x)


@builtin("`[.glue`(x, i, ...)")
def subset_glue(ctx: Context, _x: Value, _i: Ignored, _dots: Ignored) -> Value:
    """Some of the texts, still of the class glue."""
    return as_glue(ctx.next_method(), None)


@builtin("`[[.glue`(x, i, ...)")
def element_of_glue(ctx: Context, _x: Value, _i: Ignored, _dots: Ignored) -> Value:
    """One of the texts, still of the class glue."""
    return as_glue(ctx.next_method(), None)


@builtin("`+.glue`(e1, e2)")
def add_glue(left: Value, right: Value) -> Value:
    """Join two texts."""
    if not length(left) or not length(right):
        return glued([])
    return glued(as_strings(invoke("paste0", left, right)))
