"""Integers that print in octal or hexadecimal."""

from __future__ import annotations

from rlite.engine import Context, Ignored, LazyDots, alias, builtin, invoke
from rlite.library.base.display.printer import print_value, write_lines
from rlite.values import (
    MISSING,
    NA_INT,
    Double,
    Integer,
    RError,
    Value,
    as_integers,
    as_strings,
    box,
    character,
    coerce,
    inherits,
    integer,
    is_character,
    length,
    shape_attrs,
    with_class,
)


def _as_mode(x: Value, name: str, base: int) -> Value:
    x = box(x)
    if is_character(x):
        numbers = as_integers(invoke("strtoi", x, base))
        if all(n >= 0 or text is None for n, text in zip(numbers, as_strings(x), strict=True)):
            return with_class(integer(numbers), name)
    elif isinstance(x, Integer) or (
        isinstance(x, Double) and ((x.data == as_integers(x)) | x.is_na()).all()
    ):
        return with_class(coerce(x, Integer), name)
    raise RError(f"'x' cannot be coerced to class \"{name}\"")


@builtin("as.hexmode(x)")
def as_hexmode(x: Value) -> Value:
    """Whole numbers that print in hexadecimal, from numbers or from such text.

    > as.hexmode(c(10, 255))
    [1] "0a" "ff"
    """
    return _as_mode(x, "hexmode", 16)


@builtin("as.octmode(x)")
def as_octmode(x: Value) -> Value:
    """Whole numbers that print in octal, from numbers or from such text."""
    return _as_mode(x, "octmode", 8)


def _digits(x: Value) -> list[str | None]:
    letter = "o" if inherits(x, "octmode") else "x"
    return [
        None if n == NA_INT else format(n & 0xFFFFFFFF, letter) for n in as_integers(x).tolist()
    ]


@builtin("format.hexmode(x, width = NULL, upper.case = FALSE, ...)")
def format_hexmode(x: Value, width: int | None, upper: bool, _dots: Ignored) -> Value:
    """The digits, with leading zeros to a common width."""
    texts = _digits(x)
    size = max([width or 0, *(len(text) for text in texts if text)])
    shown = [text and (text.upper() if upper else text).zfill(size) for text in texts]
    return character(shown, shape_attrs(x))


@builtin("format.octmode(x, width = NULL, ...)")
def format_octmode(x: Value, width: int | None, _dots: Ignored) -> Value:
    """The digits, with leading zeros to a common width."""
    return format_hexmode(x, width, False, None)


@builtin("as.character.hexmode(x, keepStr = FALSE, ...)")
def mode_texts(x: Value, keep_shape: bool, _dots: Ignored) -> Value:
    """The digits of each number, without padding."""
    return character(_digits(x), shape_attrs(x) if keep_shape else None)


@builtin("print.hexmode(x, ...)", visible=False)
def print_mode(x: Value, dots: LazyDots) -> Value:
    """Print the digits."""
    if length(x):
        print_value(format_octmode(x, None, None), dots)
    else:
        write_lines([f"<0-length {'octmode' if inherits(x, 'octmode') else 'hexmode'}>"])
    return x


@builtin("`&.hexmode`(a, b)")
def bitwise(context: Context, a: Value, b: Value = MISSING) -> Value:
    """`&`, `|` and `!` work on the bits."""
    convert = as_octmode if inherits(a, "octmode") or inherits(b, "octmode") else as_hexmode
    operands = [integer(as_integers(convert(x))) for x in (a, b) if x is not MISSING]
    return convert(
        invoke({"&": "bitwAnd", "|": "bitwOr", "!": "bitwNot"}[context.generic], *operands)
    )


alias("as.character.octmode", "as.character.hexmode")
alias("print.octmode", "print.hexmode")
alias("|.hexmode", "&.hexmode")
alias("!.hexmode", "&.hexmode")
alias("&.octmode", "&.hexmode")
alias("|.octmode", "&.hexmode")
alias("!.octmode", "&.hexmode")
