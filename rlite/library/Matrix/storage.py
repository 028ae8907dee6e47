"""The slots of Matrix objects, to and from numpy and scipy.sparse.

A class's name says what it holds. The first letter is the type: double, logical, or n for a pattern.
The next is the shape: general, symmetric, triangular (or "di" and "po": diagonal, positive definite).
A capital after that is the sparse layout: by Columns, by Rows or in Triplets.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import invoke
from rlite.library.methods.hierarchy import hierarchy
from rlite.values import (
    NA_LGL,
    Array,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    as_doubles,
    as_string,
    attr,
    box,
    checked_length,
    class_of,
    dim_of,
    integer,
    is_data_frame,
    with_attr,
    with_attrs,
)
from rlite.values.formal import Instance, instance

_DENSE_SHAPES = {"g": "ge", "s": "sy", "t": "tr"}


class Entries(NamedTuple):
    """What a matrix stores. Logical values are doubles here too, with NaN for NA."""

    rows: Array
    columns: Array
    values: Array

    def where(self, kept: Array) -> Entries:
        return Entries(*(each[kept] for each in self))


def is_formal_matrix(x: Value) -> bool:
    return isinstance(x, Instance) and hierarchy().accepts("Matrix", x)


def is_sparse(x: Value) -> bool:
    return isinstance(x, Instance) and hierarchy().accepts("sparseMatrix", x)


def code_of(x: Value) -> str:
    """The three letters that begin the name of the Matrix class that `x` has or extends."""
    if not is_formal_matrix(x):
        return "lge" if isinstance(box(x), Logical) else "dge"
    lineage = hierarchy().lineage(class_of(x)[0])
    code = next(each.name[:3] for each in lineage if each.package == "Matrix")
    return "dpo" if code == "cor" else code


def structure_of(x: Value) -> str:
    """ "g", "s" or "t", or "d" for diagonal."""
    return code_of(x)[1].replace("p", "s")


def _plain(x: Value) -> Any:
    x = box(invoke("as.matrix", x) if is_data_frame(x) else x)
    if not isinstance(x, Double | Integer | Logical) or len(dim_of(x) or ()) > 2:
        raise RError("a numeric or logical matrix is needed")
    return x


def shape_of(x: Value) -> tuple[int, int]:
    """A vector counts as one column."""
    if is_formal_matrix(x):
        return tuple(attr(x, "Dim").data.tolist())
    x = _plain(x)
    return dim_of(x) if len(dim_of(x) or ()) == 2 else (len(x), 1)  # type: ignore[return-value]


def labels_of(x: Value) -> List:
    """The dimnames, as a list of two even if there are none."""
    found = attr(x, "Dimnames") if isinstance(x, Instance) else attr(_plain(x), "dimnames")
    if found is None or len(found) != 2:
        return List([None, None])
    return (
        List([found.data[1] or found.data[0]] * 2, found.attrs) if structure_of(x) == "s" else found
    )


def _stored_entries(x: Value) -> Entries:
    code, (height, width) = code_of(x), shape_of(x)
    if code[1] == "d":
        at = np.arange(height if len(attr(x, "x")) else 0)
        return Entries(at, at, as_doubles(attr(x, "x")))
    if not is_sparse(x):
        values = as_doubles(attr(x, "x"))
        if len(values) != height * width:
            raise RError("'x' slot does not have length prod(Dim)")
        return Entries(*np.divmod(np.arange(len(values)), max(height, 1))[::-1], values)
    if problem := layout_problem(x):
        raise RError(problem)
    rows, columns = (
        np.repeat(np.arange(size), np.diff(attr(x, "p").data))
        if attr(x, slot) is None
        else attr(x, slot).data
        for slot, size in (("i", height), ("j", width))
    )
    return Entries(
        rows, columns, np.ones(len(rows)) if code[0] == "n" else as_doubles(attr(x, "x"))
    )


def layout_problem(x: Value) -> str | None:
    """What is wrong with a sparse matrix's slots. scipy trusts them, so they are always checked."""
    counts = set() if attr(x, "x") is None else {len(attr(x, "x"))}
    for slot, size in zip("ij", shape_of(x), strict=True):
        if attr(x, slot) is None:
            starts = attr(x, "p").data
            if len(starts) != size + 1 or starts[0] or (np.diff(starts) < 0).any():
                return f"'p' slot is not nondecreasing from 0 with length {size + 1}"
            counts.add(int(starts[-1]))
        else:
            places = attr(x, slot).data
            if len(places) and not 0 <= places.min() <= places.max() < size:
                return f"'{slot}' slot has elements not in {{0,...,{size - 1}}}"
            counts.add(len(places))
    return None if len(counts) == 1 else "the slots do not have the same number of entries"


def entries_of(x: Value) -> Entries:
    """Those that are stored, and those that symmetry or a unit diagonal implies."""
    if not is_formal_matrix(x):
        values = array_of(x)
        columns, rows = np.nonzero(values.T)
        return Entries(rows, columns, values[rows, columns])
    own, structure = _stored_entries(x), structure_of(x)
    if structure == "g":
        return own
    is_lower, parts = as_string(attr(x, "uplo") or "U") == "L", []
    own = own.where(own.rows >= own.columns if is_lower else own.rows <= own.columns)
    beside = own.where(own.rows != own.columns)
    if structure == "s":
        parts = [own, Entries(beside.columns, beside.rows, beside.values)]
    elif as_string(attr(x, "diag")) == "U":
        at = np.arange(shape_of(x)[0])
        parts = [beside, Entries(at, at, np.ones(len(at)))]
    return Entries(*map(np.concatenate, zip(*parts, strict=True))) if parts else own


def array_of(x: Value) -> Array:
    """All elements, as doubles."""
    shape = shape_of(x)
    if not is_formal_matrix(x):
        return as_doubles(_plain(x)).reshape(shape, order="F")
    found = entries_of(x)
    values = np.zeros(checked_length(shape[0] * shape[1])).reshape(shape, order="F")
    if code_of(x)[2] == "T":
        np.add.at(values, found[:2], found.values)
    else:
        values[found[:2]] = found.values
    return values


def compressed(x: Value) -> Any:
    """A scipy matrix in compressed columns."""
    from scipy.sparse import csc_array

    if code_of(x) == "dgC" and layout_problem(x) is None:
        return csc_array(tuple(attr(x, slot).data for slot in "xip"), shape_of(x))
    found = entries_of(x)
    return csc_array((found.values, found[:2]), shape_of(x))


def operand(x: Value) -> Any:
    return compressed(x) if is_sparse(x) else array_of(x)


def typed_values(values: Array, kind: str) -> Any:
    if kind == "d":
        return Double(np.ascontiguousarray(values, float))
    return Logical(np.where(np.isnan(values), NA_LGL, values != 0).astype(np.int8))


def plain(x: Value) -> Value:
    """A Matrix as an ordinary matrix; anything else as it is."""
    if not is_formal_matrix(x):
        return x
    labels = labels_of(x)
    made = with_attrs(typed_values(array_of(x).ravel("F"), code_of(x)[0]), {"dim": attr(x, "Dim")})
    return with_attr(
        made, "dimnames", labels if labels.attrs or labels.data != [None, None] else None
    )


def _made(code: str, shape: Any, labels: Value, uplo: str, **slots: Value) -> Value:
    hierarchy().load("Matrix")
    definition = hierarchy().get(f"{code}Matrix")
    given = {"Dim": integer(shape), "Dimnames": labels or List([None, None]), "uplo": uplo, **slots}
    usual = definition.prototype
    return instance(
        definition.name,
        "Matrix",
        {slot: given.get(slot, attr(usual, slot)) for slot in definition.slots},
    )


def from_entries(
    found: Entries, shape: Any, labels: Value, code: str = "dgC", uplo: str = "U"
) -> Value:
    """A sparse matrix of entries that have no place twice."""
    if code[1] == "s":
        found = found.where(
            found.rows <= found.columns if uplo == "U" else found.rows >= found.columns
        )
    major, minor = (0, 1) if code[2] == "R" else (1, 0)
    keys = found[major].astype(np.int64) * shape[minor] + found[minor]
    if (keys[1:] < keys[:-1]).any():
        found = found.where(np.argsort(keys, kind="stable"))
    starts = np.searchsorted(found[major], np.arange(shape[major] + 1))
    slots = {"i": integer(found.rows), "j": integer(found.columns), "p": integer(starts)}
    return _made(code, shape, labels, uplo, x=typed_values(found.values, code[0]), **slots)


def diagonal_matrix(
    values: Array, labels: Value, kind: str = "d", *, is_unit: bool = False
) -> Value:
    stored = typed_values(values[:0] if is_unit else values, kind)
    return _made(
        f"{kind}di", [len(values)] * 2, labels, "U", x=stored, diag="U" if is_unit else "N"
    )


def packed(
    values: Any, labels: Value, kind: str = "d", structure: str = "g", uplo: str = "U"
) -> Value:
    """A numpy array as a dense Matrix, or a scipy one as a sparse Matrix."""
    if isinstance(values, np.ndarray):
        code = kind.replace("n", "l") + _DENSE_SHAPES.get(structure, structure)
        return _made(code, values.shape, labels, uplo, x=typed_values(values.ravel("F"), kind))
    values = values.tocsc()
    values = values if values.has_sorted_indices else values.sorted_indices()
    columns = np.repeat(np.arange(values.shape[1]), np.diff(values.indptr))
    found = Entries(values.indices, columns, values.data.astype(float, copy=False))
    return from_entries(found, values.shape, labels, f"{kind}{structure}C", uplo)


def sparse(x: Value) -> Value:
    """An ordinary matrix as a general sparse one; anything else as it is."""
    if len(dim_of(x) or ()) != 2:
        return x
    return from_entries(entries_of(x), shape_of(x), labels_of(x), f"{code_of(x)[0]}gC")


def dense(x: Value) -> Value:
    """An ordinary matrix as a general dense one; anything else as it is."""
    return packed(array_of(x), labels_of(x), code_of(x)[0]) if len(dim_of(x) or ()) == 2 else x


def uplo_of(x: Value) -> str:
    return as_string(attr(x, "uplo") or "U") or "U"
