"""The list of the latest warnings."""

from __future__ import annotations

import itertools
from collections import Counter

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.engine import conditions as signals
from rlite.engine.core.signals import make_condition
from rlite.values import (
    List,
    Value,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    extract,
    integer,
    make_list,
    with_attr,
    with_class,
)


@builtin("warnings(...)")
def warnings(_dots: Ignored) -> Value:
    """The warnings of the last top-level expression that had any."""
    last = current().last_warnings
    messages = [signals.condition_message(each) for each in last]
    return make_list(
        [each.get("call") for each in last], {"class": box("warnings")}, names=messages
    )


@builtin("print.warnings(x, tags, header, ...)")
def print_warnings(
    x: List, tags: Value = None, header: str | None = None, _dots: Ignored = None
) -> Invisible:
    """List warnings, each after its tag, under a header."""
    usual = [""] if len(x) == 1 else [f"{at}: " for at in range(1, len(x) + 1)]
    lines = map("{}{}\n".format, itertools.cycle(as_strings(tags) or usual), _warning_texts(x))
    title = f"Warning message{'s' * (len(x) > 1)}:\n" if header is None else header
    current().write(title * bool(len(x)) + "".join(lines))
    return Invisible(x)


@builtin("`[.warnings`(x, i)")
def some_warnings(x: List, at: Value) -> Value:
    """Some of the warnings."""
    return with_class(extract(with_class(x), [at]), "warnings")


@builtin("c.warnings(..., recursive = FALSE)")
def combine_warnings(dots: Dots, _recursive: Ignored) -> Value:
    """Put lists of warnings together."""
    return with_class(invoke("c", *map(with_class, dots.values)), "warnings")


def _warning_texts(x: List) -> list[str]:
    return [signals.describe(make_condition(*each)) for each in x.items()]


@builtin("duplicated.warnings(x, incomparables = FALSE, ...)")
def repeated_warnings(x: List, _incomparables: Unsupported, dots: Dots) -> Value:
    """Which warnings have the message and the call of an earlier one."""
    return invoke("duplicated", character(_warning_texts(x)), dots)


@builtin("unique.warnings(x, incomparables = FALSE, ...)")
def distinct_warnings(x: List, _incomparables: Unsupported, dots: Dots) -> Value:
    """Each warning once."""
    return some_warnings(x, invoke("!", repeated_warnings(x, None, dots)))


@builtin("summary.warnings(object, ...)")
def count_warnings(x: List, _dots: Ignored) -> Value:
    """Each warning once, with how often it was given."""
    counts = integer(list(Counter(_warning_texts(x)).values()))
    return with_class(with_attr(invoke("unique", x), "counts", counts), "summary.warnings")


@builtin("print.summary.warnings(x, ...)")
def print_counted_warnings(x: List, _dots: Ignored) -> Invisible:
    """List warnings with their counts."""
    counts = as_integers(attr(x, "counts")).tolist()
    if len(counts) == 1:
        return print_warnings(x, "", f"{counts[0]} identical warnings:\n")
    if not counts:
        current().write("No warnings\n")
    tags = [f"{count:>{len(str(max(counts)))}}x : " for count in counts]
    print_warnings(x, character(tags), f"Summary of (a total of {sum(counts)}) warning messages:\n")
    return Invisible(x)
