"""Looking over objects: `ls.str`, `lsf.str` and `View`."""

from __future__ import annotations

from rlite.engine import Context, Ignored, LazyDots, builtin, current, invoke, labelled
from rlite.library.base.display.printer import print_value
from rlite.values import MISSING, Value, as_strings, attr, character


def _listing(
    context: Context, place: Value, envir: Value, all_names: bool, pattern: Value, mode: str
) -> Value:
    if envir is MISSING:
        envir = context.env if place in (-1, MISSING) else invoke("as.environment", place)
    matching = {} if pattern is MISSING else {"pattern": pattern}
    names = as_strings(invoke("ls", envir=envir, all_names=all_names, **matching))
    kept = [n for n in names if invoke("exists", n, envir=envir, mode=mode, inherits=False)]
    return character(kept, {"envir": envir, "mode": mode, "class": character("ls_str")})


@builtin('ls.str(pos = -1, name, envir, all.names = FALSE, pattern, mode = "any")')
def ls_str(
    context: Context,
    pos: Value,
    name: Value = MISSING,
    envir: Value = MISSING,
    all_names: bool = False,
    pattern: Value = MISSING,
    mode: str = "any",
) -> Value:
    """The names in an environment, which print with the `str` of each value."""
    return _listing(context, pos if name is MISSING else name, envir, all_names, pattern, mode)


@builtin("lsf.str(pos = -1, envir, all.names = FALSE, pattern)")
def lsf_str(
    context: Context,
    pos: Value,
    envir: Value = MISSING,
    all_names: bool = False,
    pattern: Value = MISSING,
) -> Value:
    """`ls.str` for functions only."""
    return _listing(context, pos, envir, all_names, pattern, "function")


@builtin(
    "print.ls_str(x, max.level = 1, give.attr = FALSE, ..., "
    'digits = max(1, getOption("str")$digits.d))',
    visible=False,
)
def print_listing(
    x: Value, max_level: Value, give_attr: Value, dots: LazyDots, digits: Value = MISSING
) -> Value:
    """Print each name with the structure of its value."""
    rounding = {} if digits is MISSING else {"digits_d": digits}
    for name in as_strings(x):
        current().write(f"{name} : ")
        value = labelled(attr(x, "envir").get(name), "o")
        invoke("str", value, dots, max_level=max_level, give_attr=give_attr, **rounding)
    return x


@builtin("View(x, title)", visible=False)
def view(x: Value, _title: Ignored) -> None:
    """Print a value as a data frame; there is no separate viewer."""
    print_value(invoke("as.data.frame", x))
