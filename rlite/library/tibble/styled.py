"""Numbers that carry the way in which a tibble shows them."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Subscripts,
    Unsupported,
    alias,
    builtin,
    current,
    invoke,
)
from rlite.library.tibble.numbers import style_name, styled_texts
from rlite.values import (
    MISSING,
    RError,
    Value,
    attr,
    character,
    inherits,
    is_numeric,
    length,
    other_attrs,
    record,
    unsupported,
    with_attrs,
)

_CLASSES = ("pillar_num", "pillar_vctr", "vctrs_vctr", "double")


def _styled(x: Any, style: Any) -> Any:
    return (
        with_attrs(x, {**(other_attrs(x) or {}), "pillar": style, "class": character(_CLASSES)})
        if is_numeric(x)
        else x
    )


def _plain(x: Any) -> Any:
    return with_attrs(x, other_attrs(x, "pillar", "class")) if inherits(x, "pillar_num") else x


@builtin(
    'num(x, ..., sigfig = NULL, digits = NULL, label = NULL, scale = NULL, notation = "fit", '
    "fixed_exponent = NULL, extra_sigfig = NULL)"
)
def num(
    x: Value,
    _dots: Unsupported,
    figures: int | None,
    digits: int | None,
    label: str | None,
    scale: float | None,
    notation: str,
    _exponent: Unsupported,
    _extra: Unsupported,
) -> Any:
    """Numbers that are shown with `sigfig` significant figures or `digits` decimals (if negative, at most).

    They are first multiplied by `scale`; `label` heads the column; `notation` is "fit", "dec" or "sci".
    """
    if not is_numeric(x):
        raise RError("`x` must be numeric.")
    if notation not in ("fit", "dec", "sci") or (notation == "sci" and digits is not None):
        unsupported(f'notation = "{notation}" here')
    if max(abs(digits or 0), figures or 0) > 20:
        raise RError("`sigfig` and `digits` must be at most 20.")
    return _styled(
        x,
        record(
            {
                "sigfig": figures,
                "digits": digits,
                "label": label,
                "scale": scale,
                "notation": notation,
            }
        ),
    )


@builtin("format.pillar_num(x, ...)")
def format_numbers(x: Value, _dots: Ignored) -> Value:
    """The numbers as a tibble shows them."""
    return character(styled_texts(x))


@builtin("print.pillar_num(x, ...)")
def print_numbers(x: Value, _dots: Ignored) -> Invisible:
    """Print the numbers under the name of their style."""
    name = style_name(x)
    current().write(f"<pillar_{name if name.startswith('num') else f'num({name})'}[{length(x)}]>\n")
    if length(x):
        invoke("print", format_numbers(x, None), quote=False)
    return Invisible(x)


@builtin("`[.pillar_num`(x, ...)")
def subset(x: Value, indices: Subscripts) -> Any:
    """Some of the numbers, in the same style."""
    return _styled(invoke("[", _plain(x), indices), attr(x, "pillar"))


@builtin("Ops.pillar_num(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Any:
    """Arithmetic keeps the style."""
    result = invoke(context.generic, *(_plain(x) for x in (left, right) if x is not MISSING))
    return _styled(result, attr(left, "pillar") or attr(right, "pillar"))


@builtin("Math.pillar_num(x, ...)")
def calculate(context: Context, x: Value, dots: Dots) -> Any:
    """Functions and summaries keep the style."""
    return _styled(invoke(context.generic, _plain(x), dots), attr(x, "pillar"))


alias("mean.pillar_num", "Math.pillar_num")
alias("Summary.pillar_num", "Math.pillar_num")
