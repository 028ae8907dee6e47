"""The Matrix classes, and the conversions between them."""

from __future__ import annotations

import numpy as np

from rlite.engine import Invisible, builtin, closure, library_function
from rlite.library.Matrix.storage import (
    Entries,
    array_of,
    code_of,
    compressed,
    dense,
    diagonal_matrix,
    entries_of,
    from_entries,
    is_formal_matrix,
    is_sparse,
    labels_of,
    layout_problem,
    packed,
    plain,
    shape_of,
    sparse,
    structure_of,
    uplo_of,
)
from rlite.library.methods.definitions import define_class
from rlite.library.methods.dispatch import known_generic
from rlite.library.methods.generics import add_method
from rlite.library.methods.hierarchy import hierarchy
from rlite.values import (
    List,
    RError,
    Value,
    as_string,
    attr,
    identical,
    integer,
    kept_attrs,
    old_class,
    record,
    with_attr,
    with_attrs,
)

_STRUCTURES = {"g": "generalMatrix", "s": "symmetricMatrix", "t": "triangularMatrix"}
_LAYOUTS = {"C": "ip", "R": "pj", "T": "ij"}


def _define(name: str, parents: str, slots: dict[str, str] | None = None, **usual: Value) -> None:
    define_class(name, "Matrix", slots or {}, parents.split(), record(usual) if usual else None)


@builtin(".defineClasses()")
def define_classes() -> Invisible:
    """Enter the package's classes and methods into the session."""
    _define(
        "Matrix",
        "VIRTUAL",
        {"Dim": "integer", "Dimnames": "list"},
        Dim=integer([0, 0]),
        Dimnames=List([None, None]),
    )
    for name in ("sparseMatrix", "denseMatrix", "nMatrix"):
        _define(name, "VIRTUAL Matrix")
    _define("generalMatrix", "VIRTUAL Matrix", {"factors": "list"})
    _define("symmetricMatrix", "VIRTUAL Matrix", {"uplo": "character", "factors": "list"}, uplo="U")
    _define(
        "triangularMatrix",
        "VIRTUAL Matrix",
        {"uplo": "character", "diag": "character"},
        uplo="U",
        diag="N",
    )
    _define("diagonalMatrix", "VIRTUAL sparseMatrix", {"diag": "character"}, diag="N")
    for layout, slots in _LAYOUTS.items():
        usual = {"p": 0} if "p" in slots else {}
        _define(
            f"{layout}sparseMatrix",
            "VIRTUAL sparseMatrix",
            dict.fromkeys(slots, "integer"),
            **usual,
        )
        hierarchy().get(f"{layout}sparseMatrix").validity = library_function("Matrix::.validSparse")
    for kind, values in (("d", "numeric"), ("l", "logical"), ("n", "")):
        if values:
            _define(f"{kind}Matrix", "VIRTUAL Matrix", {"x": values})
            made = hierarchy().get(f"{kind}Matrix")
            made.slots["x"] = made.slots.pop("x")  # it comes after the dimensions
            _define(f"{kind}denseMatrix", f"VIRTUAL {kind}Matrix denseMatrix")
            for shape, parent in zip(("ge", "sy", "tr"), _STRUCTURES.values(), strict=True):
                _define(f"{kind}{shape}Matrix", f"{kind}denseMatrix {parent}")
            _define(f"{kind}diMatrix", f"diagonalMatrix {kind}Matrix")
        _define(f"{kind}sparseMatrix", f"VIRTUAL {kind}Matrix sparseMatrix")
        for shape, parent in _STRUCTURES.items():
            for layout in _LAYOUTS:
                _define(
                    f"{kind}{shape}{layout}Matrix",
                    f"{layout}sparseMatrix {kind}sparseMatrix {parent}",
                )
    _define("dpoMatrix", "dsyMatrix")
    _define("corMatrix", "dpoMatrix")
    add_method("show", ("Matrix",), library_function("Matrix::print.Matrix"))
    convert = library_function("Matrix::.convert")
    for name, made in list(hierarchy().classes.items()):
        for source in (
            ("Matrix", "matrix", "numeric", "logical") if made.package == "Matrix" else ()
        ):
            known_generic("coerce").methods[source, name] = convert
    hierarchy().changed()
    add_method("coerce", ("Matrix", "matrix"), closure("function(from) as.matrix(from)"))
    return Invisible()


@builtin(".validSparse(object)")
def check_layout(x: Value) -> Value:
    """TRUE, or what is wrong with a sparse matrix's slots."""
    return (is_sparse(x) and layout_problem(x)) or True


def detected(x: Value) -> tuple[str, str]:
    """The structure that an ordinary matrix happens to have, and which triangle holds it."""
    values, labels = array_of(x), labels_of(x)
    if values.shape[0] != values.shape[1]:
        return "g", "U"
    is_upper, is_lower = not np.tril(values, -1).any(), not np.triu(values, 1).any()
    if is_upper and is_lower:
        return "d", "U"
    if identical(*labels.data) and np.allclose(
        values, values.T, 100 * np.finfo(float).eps, 0, True
    ):
        return "s", "U"
    return "t" if is_upper or is_lower else "g", "L" if is_lower else "U"


def rebuilt(x: Value, kind: str, structure: str, layout: str, uplo: str = "U") -> Value:
    """`x` in another class. `layout` is empty for a dense one."""
    if structure == "d":
        return diagonal_matrix(array_of(x).diagonal(), labels_of(x), kind.replace("n", "l"))
    if not layout:
        return packed(array_of(x), labels_of(x), kind, structure, uplo)
    if code_of(x)[2] == "T":
        summed = compressed(x).tocoo()
        found = Entries(summed.row, summed.col, summed.data)
    else:
        found = entries_of(x if is_sparse(x) else plain(x))
    is_unit = structure == "t" and as_string(attr(x, "diag") or "N") == "U"
    found = found.where(found.rows != found.columns) if is_unit else found
    made = from_entries(found, shape_of(x), labels_of(x), kind + structure + layout, uplo)
    return with_attr(made, "diag", "U") if is_unit else made


@builtin(".convert(from, to)")
def convert(x: Value, target: str) -> Value:
    """A matrix or a Matrix as one of the class `to`, changed no more than that needs."""
    code = code_of(x)
    structure, uplo = (structure_of(x), uplo_of(x)) if is_formal_matrix(x) else detected(x)
    kind, layout = code[0], code[2] if code[2] in _LAYOUTS else "C" if is_sparse(x) else ""
    own, ancestors = structure, hierarchy().ancestors(target)
    kind = next((each for each in "dln" if f"{each}Matrix" in ancestors), kind)
    if "denseMatrix" in ancestors:
        layout = ""
    elif "sparseMatrix" in ancestors:
        layout = next(
            (each for each in _LAYOUTS if f"{each}sparseMatrix" in ancestors), layout or "C"
        )
    wanted = next(
        (key for key, name in {**_STRUCTURES, "d": "diagonalMatrix"}.items() if name in ancestors),
        None,
    )
    if wanted not in (None, "g", own):
        own, uplo = detected(plain(x))
        if own not in (wanted, "d"):
            raise RError(f"matrix is not {target.removesuffix('Matrix')}")
    structure = wanted or (structure if structure != "d" else "t" if is_formal_matrix(x) else "s")
    return rebuilt(x, kind, structure, layout, uplo)


@builtin(".fromMarkedMatrix(x)")
def from_marked(x: Value) -> Value:
    """A Matrix from an ordinary matrix that only has the name of its class."""
    bare = with_attrs(x, kept_attrs(x, "dim", "dimnames"))
    if old_class(x)[0] == "dgeMatrix":
        return dense(bare)
    if attr(x, "stored") is None:
        return sparse(bare)
    found = entries_of(attr(x, "stored"))
    found = found._replace(values=array_of(bare)[found[:2]])
    return from_entries(found, shape_of(bare), labels_of(bare))
