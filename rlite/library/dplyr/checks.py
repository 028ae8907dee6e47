"""Checks of the arguments that many verbs take, and notices of deprecation."""

from __future__ import annotations

import math
from typing import Any, NoReturn

from rlite.engine import current
from rlite.library.rlang.conditions import abort, described, warning
from rlite.library.vctrs.groups import is_grouped, is_rowwise
from rlite.values import (
    Call,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    as_number,
    as_string,
    attrs_of,
    box,
    dim_of,
    dispatch_classes,
    is_call_to,
    is_data_frame,
    is_numeric,
    length,
    option,
)


def checked_frame(data: Value, verb: str) -> Any:
    if type(data) is List and is_data_frame(data):
        if len(data) == length(attrs_of(data).get("names")):
            return data
        abort("Can't transform a data frame with `NULL` names.")
    classes = dispatch_classes(data)
    shown = classes[0] if len(classes) == 1 else "c('" + "', '".join(classes) + "')"
    raise RError(f"no applicable method for '{verb}' applied to an object of class \"{shown}\"")


def called_name(expr: Any) -> str | None:
    """The name of the function that an expression calls, plainly or as `dplyr::name`."""
    if not isinstance(expr, Call):
        return None
    head: Any = expr.fn
    qualified = is_call_to(head, "::") and head.args[0] is Symbol("dplyr")
    return as_string(head.args[1]) if qualified else expr.head


def whole_number(x: Value, arg: str, kind: str = "whole") -> float:
    """It may be infinite."""
    number = as_number(x) if is_numeric(x) and length(x) == 1 else math.nan
    if math.isnan(number) or (math.isfinite(number) and number != int(number)):
        abort(f"`{arg}` must be a {kind} number, not {described(x)}.")
    return number


def checked_condition(x: Value, arg: str) -> Logical:
    flags = box(x)
    if type(flags) is not Logical or dim_of(flags):
        abort(f"`{arg}` must be a logical vector, not {described(x)}.")
    return flags


def refuse_by_with_groups(data: List, arg: str, data_arg: str = ".data") -> None:
    if is_grouped(data) or is_rowwise(data):
        kind = "grouped" if is_grouped(data) else "rowwise"
        abort(f"Can't supply `{arg}` when `{data_arg}` is a {kind} data frame.")


class _Notices(set[str]):
    """What a session has already been told is deprecated."""


def deprecated(what: str, version: str, advice: str) -> None:
    told, verbosity = current().state(_Notices), option("lifecycle_verbosity")
    if verbosity != "quiet" and (what not in told or verbosity == "warning"):
        told.add(what)
        text = f"{what} was deprecated in dplyr {version}."
        warning(text, ("i", advice), classes=("lifecycle_warning_deprecated",))


def defunct(what: str, version: str, instead: str) -> NoReturn:
    text = f"{what} was deprecated in dplyr {version} and is now defunct."
    abort(text, ("i", f"Please use `{instead}` instead."), classes=("lifecycle_error_deprecated",))
