"""`all.equal`: whether two values are nearly equal, and if not, how they differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, generic, invoke
from rlite.library.base.vectors.attributes import data_class
from rlite.library.base.vectors.basic_types import as_list, mode
from rlite.syntax import deparse
from rlite.values import (
    Atomic,
    Call,
    Character,
    Complex,
    Environment,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    coerce,
    identical,
    is_factor,
    is_numeric,
    length,
    make_list,
    names_of,
    recycled,
    with_attrs,
)
from rlite.values.collation import collation_key
from rlite.values.formal import Instance

generic(
    "all.equal(target, current, ...)",
    """TRUE if two values are equal within a tolerance; otherwise a description of how they differ.

    > all.equal(1, 1.1)
    [1] "Mean relative difference: 0.1"
    """,
)


def _verdict(findings: list[str]) -> Value:
    return character(findings) if findings else True


def _differences(target: Value, current: Value, options: Dots) -> list[str]:
    found = invoke("all.equal", target, current, options)
    return [] if found is True else as_strings(found)


def _with_option(options: Dots, name: str, value: Value) -> Dots:
    return Dots([*options.values, value], (*options.names, name))


def _text_differences(target: list[Any], current: list[Any], noun: str = "string") -> list[str]:
    findings, size = [], min(len(target), len(current))
    if len(target) != len(current):
        compared = "string compare" if noun == "string" else "comparison"
        on = f"{size}" if noun == "string" else f"{size} components"
        findings.append(
            f"Lengths ({len(target)}, {len(current)}) differ ({compared} on first {on})"
        )
    target, current = target[:size], current[:size]
    if [a is None for a in target] != [b is None for b in current]:
        return [*findings, _missing_mismatch(target.count(None), current.count(None))]
    count = sum(a != b for a, b in zip(target, current, strict=True))
    return findings + [f"{count} {noun} mismatch{'es' * (count > 1)}"] * (count > 0)


def _missing_mismatch(in_target: int, in_current: int) -> str:
    return f"'is.NA' value mismatch: {in_current} in current {in_target} in target"


def _attribute_differences(target: Value, current: Value, options: Dots) -> list[str]:
    findings = []
    if mode(target) != mode(current):
        findings.append(f"Modes: {mode(target)}, {mode(current)}")
    if length(target) != length(current):
        findings.append(f"Lengths: {length(target)}, {length(current)}")
    first, second = names_of(target), names_of(current)
    if options.get("check.names", True):
        if first is not None and second is not None:
            findings += [f"Names: {text}" for text in _text_differences(first, second)]
        elif first is not None or second is not None:
            has, lacks = ("target", "current") if second is None else ("current", "target")
            findings.append(f"names for {has} but not for {lacks}")
    rests = []
    for x in (target, current):
        names = sorted(set(attrs_of(x)) - {"names", "srcref"}, key=collation_key)
        rests.append(make_list([attr(x, name) for name in names], names=names) if names else None)
    if any(rests):
        # A value that has only names still has a list of attributes.
        rests = [
            rest or (List([]) if attrs_of(x) else None)
            for rest, x in zip(rests, (target, current), strict=True)
        ]
        findings += [
            f"Attributes: < {text} >" for text in _differences(rests[0], rests[1], options)
        ]
    return findings


@builtin("attr.all.equal(target, current, ...)")
def compare_attributes(target: Value, current: Value, options: Dots) -> Value:
    """NULL if the modes, lengths and attributes of two values agree; else how they differ."""
    findings = _attribute_differences(target, current, options)
    return character(findings) if findings else None


def _preliminaries(target: Value, current: Value, options: Dots) -> tuple[list[str], bool]:
    """Differences of attributes, and whether the classes are too unlike to go on."""
    checked = options.get("check.attributes", True)
    findings = _attribute_differences(target, current, options) if checked else []
    classes = data_class(target), data_class(current)
    unlike = classes[0] != classes[1] and bool(options.get("check.class", True))
    return findings + [f"target is {classes[0]}, current is {classes[1]}"] * unlike, unlike


@builtin(
    "all.equal.numeric(target, current, tolerance = 1.4901161193847656e-08, scale = NULL, "
    "countEQ = FALSE, formatFUN = NULL, ...)"
)
def compare_numbers(
    target: Value,
    current: Value,
    tolerance: Value,
    scale: Value,
    count_equal: bool,
    show: Function | None,
    options: Dots,
) -> Value:
    """Compare numbers by their mean relative difference."""
    if not is_numeric(tolerance):
        raise RError("'tolerance' should be numeric")
    findings, unlike = _preliminaries(
        target, current, _with_option(options, "tolerance", tolerance)
    )
    if unlike:
        return _verdict(findings)
    is_complex = isinstance(target, Complex)
    if length(target) != length(current):
        kept = [text for text in findings if "Lengths" not in text]
        sizes = f"lengths ({length(target)}, {length(current)}) differ"
        return _verdict([*kept, f"{'Complex' if is_complex else 'Numeric'}: {sizes}"])
    a, b = (coerce(x, Complex).data if is_complex else as_doubles(x) for x in (target, current))
    missing = np.isnan(a)
    if (missing != np.isnan(b)).any():
        return _verdict([*findings, _missing_mismatch(missing.sum(), np.isnan(b).sum())])
    compared = ~missing & (a != b)
    if not compared.any():
        return _verdict(findings)
    count = int((~missing).sum() if count_equal else compared.sum())
    gaps, limit, kind = np.abs(a - b)[compared] / count, as_doubles(tolerance)[0], "absolute"
    if scale is None:
        size = np.abs(a[compared]).sum() / count
        if limit < size < np.inf:
            gaps, kind = gaps / size, "relative"
    elif (np.abs(as_doubles(scale) - 1) >= 1e-7).any():
        gaps, kind = gaps / recycled(as_doubles(scale), len(a))[compared], "scaled"
    error = float(gaps.sum())
    if not error <= limit:
        text = as_strings(invoke(show, error, kind) if show else invoke("format", error))[0]
        findings.append(f"Mean {kind}{' Mod' * is_complex} difference: {text}")
    if as_flag(options.get("giveErr", False)):
        return with_attrs(_verdict(findings), {"err": box(error), "what": box(kind)})
    return _verdict(findings)


@builtin("all.equal.character(target, current, ...)")
def compare_texts(target: Value, current: Value, options: Dots) -> Value:
    """Compare texts (or flags, or bytes), and count those that differ."""
    findings, unlike = _preliminaries(target, current, options)
    noun = "string" if isinstance(target, str | Character) else "element"
    if not unlike:
        findings = [text for text in findings if not text.startswith("Lengths")]
        findings += _text_differences(as_strings(target), as_strings(current), noun)
    return _verdict(findings)


@builtin("all.equal.factor(target, current, ...)")
def compare_factors(target: Value, current: Value, options: Dots) -> Value:
    """Compare factors by their attributes and labels."""
    if not is_factor(current):
        return "'current' is not a factor"
    checked = options.get("check.attributes", True)
    findings = _attribute_differences(target, current, options) if checked else []
    return _verdict(findings + _text_differences(as_strings(target), as_strings(current)))


@builtin("all.equal.list(target, current, ...)")
def compare_lists(target: Value, current: Value, options: Dots) -> Value:
    """Compare lists, element by element."""
    checked = options.get("check.attributes", True)
    findings = _attribute_differences(target, current, options) if checked else []
    if not isinstance(current, List):
        if not isinstance(box(current), Atomic) or is_factor(current):
            return _verdict([*findings, "current is not list-like"])
        current = as_list(current)
    first, second = as_list(target), current
    if len(first) != len(second):
        findings = [text for text in findings if "Lengths" not in text]
        findings.append(
            f"Length mismatch: comparison on first {min(len(first), len(second))} components"
        )
    by_name = options.get("use.names", True)
    for at, ((name, a), (other, b)) in enumerate(
        zip(first.items(), second.items(), strict=False), 1
    ):
        label = f"\u201c{name}\u201d" if by_name and name and name == other else at
        findings += [f"Component {label}: {text}" for text in _differences(a, b, options)]
    return _verdict(findings)


@builtin("all.equal.language(target, current, ...)")
def compare_code(target: Value, current: Value, _options: Ignored) -> Value:
    """Compare code by its text."""
    first, second = deparse(target), deparse(current)
    findings = []
    if mode(target) != mode(current):
        findings.append(f"Modes of target, current: {mode(target)}, {mode(current)}")
    if first != second:
        if second.startswith(first):
            findings.append("target is a subset of current")
        elif first.startswith(second):
            findings.append("current is a subset of target")
        else:
            findings.append("target, current do not match when deparsed")
    return _verdict(findings)


@builtin("all.equal.formula(target, current, ...)")
def compare_formulas(target: Value, current: Value, _options: Ignored) -> Value:
    """Compare formulas by their text."""
    if length(target) != length(current):
        has = ", ".join(str(length(x) == 3).upper() for x in (target, current))
        return f"target, current differ in having response: {has}"
    return deparse(target) == deparse(current) or "formulas differ in contents"


@builtin("all.equal.environment(target, current, ...)")
def compare_environments(target: Value, current: Value, options: Dots) -> Value:
    """Compare environments by their variables."""
    if not isinstance(current, Environment):
        return "'current' is not an environment"
    if target is current:
        return True
    first, second = (
        invoke("as.list.environment", x, all_names=True, sorted=True) for x in (target, current)
    )
    return compare_lists(first, second, options)


@builtin("all.equal.default(target, current, ...)")
def compare_anything(target: Value, current: Value, options: Dots) -> Value:
    """Compare two values in the way that suits the type of the first."""
    if target is None:
        return current is None or f"target is NULL, current is {data_class(current)}"
    if isinstance(target, Instance):
        return invoke("attr.all.equal", target, current, options) or True
    if isinstance(target, Call | Symbol | Function):
        return compare_code(target, current, None)
    if isinstance(target, Environment):
        return compare_environments(target, current, options)
    if isinstance(target, List):
        return compare_lists(target, current, options)
    if is_numeric(target) or isinstance(target, Complex):
        return invoke("all.equal.numeric", target, current, options)
    return identical(target, current) or compare_texts(target, current, options)
