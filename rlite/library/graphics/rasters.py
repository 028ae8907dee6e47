"""Rasters as matrices of colours. Their elements are stored row by row."""

from __future__ import annotations

from rlite.engine import Context, Ignored, Invisible, LazyDots, Subscripts, builtin, invoke
from rlite.values import MISSING, RError, Value, box, dim_of, extract, inherits, matrix, replace


@builtin("as.matrix.raster(x, ...)", needs="is.matrix(x)")
def as_matrix(x: Value, _dots: Ignored = None) -> Value:
    """The colours of a raster as an ordinary matrix."""
    return matrix(box(x).data.reshape(dim_of(x) or ()))


@builtin("`[.raster`(x, ..., drop = FALSE)", needs="is.matrix(x)")
def part(x: Value, at: Subscripts, _drop: Ignored) -> Value:
    """Some rows and columns as a raster, or with one subscript some colours."""
    if len(at.values) == 2:
        return invoke("as.raster", extract(as_matrix(x), at.values, drop=False))
    return x if all(each is MISSING for each in at.values) else extract(as_matrix(x), at.values)


@builtin("`[<-.raster`(x, ..., value)", needs="is.matrix(x)")
def replace_part(x: Value, at: Subscripts, value: Value) -> Value:
    """Change some colours of a raster."""
    colours = as_matrix(value) if inherits(value, "raster") else value
    return invoke("as.raster", replace(as_matrix(x), at.values, colours))


@builtin("is.na.raster(x)", needs="is.matrix(x)")
def missing_colours(x: Value) -> Value:
    """Which colours are NA."""
    return invoke("is.na", as_matrix(x))


@builtin("Ops.raster(e1, e2)")
def compare(context: Context, first: Value, second: Value) -> Value:
    """Compare the colours of rasters, with `==` or `!=`."""
    if context.generic not in ("==", "!="):
        raise RError("operator not meaningful for raster objects")
    return invoke(
        context.generic, *(as_matrix(x) if inherits(x, "raster") else x for x in (first, second))
    )


@builtin("print.raster(x, ...)", needs="is.matrix(x)")
def print_raster(x: Value, dots: LazyDots) -> Invisible:
    """Print the colours of a raster."""
    invoke("print", as_matrix(x), dots)
    return Invisible(x)
