"""From a subscript of any type to zero-based positions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.values.coercion import partial_match, recycled
from rlite.values.core.attributes import dim_of, dimnames_of, length, shaped, type_of
from rlite.values.core.constructors import box
from rlite.values.core.objects import MISSING, Symbol, Value
from rlite.values.core.vectors import (
    NA_INT,
    NA_LGL,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    Logical,
    Vector,
)
from rlite.values.errors import RError, checked_length
from rlite.values.short.library import short_positions
from rlite.values.short.reading import as_doubles


class Selection(NamedTuple):
    positions: Array  # -1 stands for NA; positions past the end are kept
    reach: int  # the length that holds every position, at least the length indexed
    has_na: bool = False
    new_names: tuple[str | None, ...] = ()  # of the positions past the end


_NUMBERS = (Integer, Double)
_ONE = np.array(1, np.intp)


def out_of_bounds() -> RError:
    return RError("subscript out of bounds", classes=("subscriptOutOfBoundsError",))


def has_na_flag(flags: Array) -> bool:
    """Whether logical storage holds NA (or the bits of NA, after `|`)."""
    return not flags.tobytes().isascii() if len(flags) < 4096 else bool(flags.min() < 0)


def _by_number(index: Atomic, size: int) -> Selection:
    data = index.data
    if not data.size:
        return Selection(np.empty(0, np.intp), size)
    low, high = data.item(data.argmin()), data.item(data.argmax())
    if low >= 1 and high < np.inf:
        positions = data.astype(np.intp)
        positions -= _ONE
        return Selection(positions, max(size, int(min(high, 2.0**53))))
    if high <= -1 and low >= -size:
        dropped = np.zeros(size, bool)
        dropped[~data.astype(np.intp)] = True
        return Selection((~dropped).nonzero()[0], size)
    missing = ~np.isfinite(data) if isinstance(index, Double) else data == NA_INT
    numbers = np.where(missing, 0, data).astype(np.intp)
    if (numbers < 0).any():
        if missing.any() or (numbers > 0).any():
            raise RError("only 0's may be mixed with negative subscripts")
        keep = np.ones(size, bool)
        keep[-numbers[(numbers < 0) & (numbers >= -size)] - 1] = False
        return Selection(np.flatnonzero(keep), size)
    positions = numbers[missing | (numbers > 0)] - 1
    return Selection(positions, max(size, int(numbers.max())), bool(missing.any()))


def _by_flag(flags: Array, size: int) -> Selection:
    reach = max(size, len(flags))
    if not len(flags):
        return Selection(np.empty(0, np.intp), size)
    flags = recycled(flags, reach)
    if not has_na_flag(flags):
        return Selection(flags.view(np.bool_).nonzero()[0], reach)
    positions = flags.nonzero()[0]
    positions[flags[positions] == NA_LGL] = -1
    return Selection(positions, reach, True)


def _by_name(wanted: list[str | None], size: int, names: Character | None) -> Selection:
    known = {} if names is None else names.firsts()
    if "" not in known and None not in known:
        try:
            return Selection(
                np.fromiter(map(known.__getitem__, wanted), np.intp, len(wanted)), size
            )
        except KeyError:
            pass
    added: list[str | None] = []
    fresh: dict[str | None, int] = {}
    positions = []
    for name in wanted:
        at = known.get(name, fresh.get(name)) if name else None
        if at is None:
            at = fresh[name] = size + len(added)
            added.append(name)
        positions.append(at)
    return Selection(np.array(positions, np.intp), size + len(added), False, tuple(added))


def select(index: Value, size: int, names: Character | None = None) -> Selection:
    """What `x[index]` selects from a vector of this size and these names."""
    if index is MISSING:
        return Selection(np.arange(size), size)
    if type(index) in (int, float) and 1 <= index <= size:  # type: ignore[operator]
        return Selection(np.array([int(index) - 1]), size)  # type: ignore[arg-type]
    if (found := short_positions(index, size, names)) is not None:
        return Selection(found.astype(np.intp), size)
    index = box(index)
    if isinstance(index, _NUMBERS):
        return _by_number(index, size)
    if isinstance(index, Logical):
        return _by_flag(index.data, size)
    if isinstance(index, Character):
        return _by_name(index.data.tolist(), size, names)
    if index is None:
        return Selection(np.empty(0, np.intp), size)
    raise RError(f"invalid subscript type '{type_of(index)}'")


def select_within(index: Value, size: int, names: Character | None = None) -> Selection:
    """Like `select`, along a dimension of an array, which cannot grow."""
    selection = select(index, size, names)
    if selection.reach > size:
        if isinstance(index, Logical | bool):
            raise RError("(subscript) logical subscript too long")
        raise out_of_bounds()
    return selection


def select_cells(x: Vector, index: Value) -> Selection | None:
    """What a matrix with a column for each dimension of `x` selects; None for other subscripts."""
    if not getattr(index, "attrs", None) or not isinstance(index, Integer | Double | Character):
        return None
    dim, index_dim = dim_of(x), dim_of(index)
    if dim is None or index_dim is None or len(index_dim) != 2 or index_dim[1] != len(dim):
        return None
    if isinstance(index, Character):
        parts = zip(shaped(index).T, dim, dimnames_of(x), strict=True)
        columns = [select_within(Character(c), n, names).positions for c, n, names in parts]
        cells = np.column_stack(columns) + 1.0
    else:
        cells = np.trunc(as_doubles(index)).reshape(index_dim, order="F")
    if (cells < 0).any():
        raise RError("negative values are not allowed in a matrix subscript")
    if (cells > dim).any():
        raise out_of_bounds()
    offsets = (cells - 1) @ np.cumprod((1, *dim[:-1]))
    offsets = offsets[np.isnan(offsets) | (cells != 0).all(axis=1)]
    missing = np.isnan(offsets)
    return Selection(np.where(missing, -1, offsets).astype(np.intp), len(x), bool(missing.any()))


def flat_positions(selections: list[Selection], dim: tuple[int, ...]) -> Selection:
    """The positions, in column-major order, of the block that one selection per dimension spans."""
    checked_length(np.prod([len(selection.positions) for selection in selections], dtype=float))
    positions, stride = selections[0].positions, dim[0]
    missing = positions < 0
    has_na = any(selection.has_na for selection in selections)
    for selection, extent in zip(selections[1:], dim[1:], strict=True):
        positions = np.add.outer(selection.positions * stride, positions).ravel()
        if has_na:
            missing = np.logical_or.outer(selection.positions < 0, missing).ravel()
        stride *= extent
    return Selection(np.where(missing, -1, positions) if has_na else positions, stride, has_na)


def select_one(
    index: Value, size: int, names: Character | None, *, exact: bool = True, assigning: bool = False
) -> int:
    """The position that `[[` means: -1 for NA, and `size` or more for one that does not exist."""
    if isinstance(index, Symbol) and index is not MISSING:
        index = index.name
    if not isinstance(index, float | int | str):
        if not isinstance(index, Logical | Integer | Double | Character) and index is not None:
            raise RError(f"invalid subscript type '{type_of(index)}'")
        if length(index) != 1:
            many = "more" if length(index) else "less"
            where = "vectorIndex" if length(index) else "OneIndex" if assigning else "get1index"
            raise RError(f"attempt to select {many} than one element in {where}")
        index = box(index).element(0)
    if isinstance(index, str):
        labels = [] if names is None else names.data.tolist()
        if index and index in labels:
            return labels.index(index)
        at = None if exact else partial_match(index, labels)
        return size if at is None else at
    if assigning and isinstance(index, Logical | Integer):
        index = NA_INT
    if not isinstance(index, float | int) or index != index:
        return -1
    number = int(max(min(index, 2.0**53), -(2.0**53)))
    if number > 0:
        return number - 1
    where = f"get1index <{'real' if isinstance(index, float) else 'integer'}>"
    if assigning or isinstance(index, bool):
        where = "OneIndex <real>" if isinstance(index, float) else "integerOneIndex"
    if number == 0 or (assigning and size < 2):
        raise RError(f"attempt to select less than one element in {where}")
    if size == 2 and number >= -2:
        return 2 + number
    if assigning:
        raise RError(f"attempt to select more than one element in {where}")
    raise RError(f"invalid negative subscript in {where}")
