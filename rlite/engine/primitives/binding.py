"""`cbind` and `rbind` of short vectors and matrices."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.matching import Match
from rlite.engine.core.promises import Promise, as_promise
from rlite.engine.core.shortcuts import binary
from rlite.engine.core.state import Activation, running_state
from rlite.engine.primitives.matrices import labelled
from rlite.values.core.memory import HAS_CLASS, LIST, LOGICAL, LONG, SHORT, TEXT, int_at, size
from rlite.values.core.objects import Symbol
from rlite.values.core.vectors import (
    as_vector,
    attributes_of,
    label_list,
    new_vector,
    tag_of,
    traits,
    vector_of,
)
from rlite.values.short.selection import axis_names
from rlite.values.short.shapes import DECLINED, count_of, dim_in, fits, move, move_run, names_in


@cfunc
def _label_of(running: Activation, at: int) -> Any:
    """A vector's column is named for its tag, or else for the variable that was given."""
    tag = typed(Match, running.match).names[at]
    if tag:
        return tag
    code = typed(Promise, as_promise(running.args[at], running.written, at)).expr
    return typed(Symbol, code).name if type(code) is Symbol else ""


@cfunc
def _bound(given: Any, fixed: Any) -> Any:
    """`fixed` is the axis that grows."""
    values, axis, running = typed(list[Any], given), typed(int, fixed), running_state().top
    if len(values) > SHORT:
        return DECLINED
    extent: int = -1  # of the other axis
    longest: int = 0
    count: int = 0
    tag, lowest = LOGICAL, TEXT
    for x in values:
        if x is None:
            continue
        if tag_of(x) >= LIST or not 0 < count_of(x) <= 8 * SHORT or traits(x) & HAS_CLASS:
            return DECLINED
        tag, lowest, dim = max(tag, tag_of(x)), min(lowest, tag_of(x)), dim_in(attributes_of(x))
        if dim is None:
            longest, count = max(longest, count_of(x)), count + 1
        elif size(dim) != 2 or (extent >= 0 and extent != int_at(dim, 1 - axis)):
            return DECLINED
        elif int_at(dim, 0) * int_at(dim, 1) == count_of(x):
            extent, count = int_at(dim, 1 - axis), count + int_at(dim, axis)
        else:
            return DECLINED
    extent = longest if extent < 0 else extent
    if running is None or len(running.args) != len(values) or not fits(lowest, tag):
        return DECLINED
    if not 0 < count * extent <= LONG:
        return DECLINED
    out, labels, done = new_vector(tag, count * extent), [""] * count, 0
    has_labels = False
    from_matrix: Any = None
    from_vector: Any = None
    for at in range(len(values)):
        if values[at] is None:
            continue
        v = as_vector(values[at])
        is_matrix = dim_in(v.attrs) is not None
        lines = size(v) // extent if is_matrix else 1
        if is_matrix:
            own = axis_names(v, axis)
            if own is not None:
                labels[done : done + lines], has_labels = label_list(own), True
            from_matrix = axis_names(v, 1 - axis) if from_matrix is None else from_matrix
        elif size(v) == extent or size(v) == 1:
            labels[done] = _label_of(running, at)
            has_labels = has_labels or labels[done] != ""
            from_vector = names_in(v) if from_vector is None and size(v) == extent else from_vector
        else:
            return DECLINED
        if axis == 1 and size(v) == lines * extent:
            move_run(out, done * extent, v, 0, size(v))
        else:
            for k in range(extent):
                for line in range(lines):
                    place = k + done * extent if axis == 1 else done + line + k * count
                    move(out, place, v, 0 if size(v) == 1 else line + k * lines)
        done += lines
    shared = from_vector if from_matrix is None else from_matrix
    grown = vector_of(TEXT, labels, None) if has_labels else None
    return (
        labelled(out, extent, shared, grown) if axis == 1 else labelled(out, count, grown, shared)
    )


binary("rbind", _bound, "... @fixed", 0)
binary("cbind", _bound, "... @fixed", 1)
