"""Kernel functions as objects, their matrices, and the usual range of a radial kernel's width."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, closure, invoke, library_function
from rlite.library.base.numbers.random import sample_positions
from rlite.library.e1071.predictors import chosen, coded, standardised
from rlite.library.methods.hierarchy import hierarchy
from rlite.library.stats.models.frames import make_frame
from rlite.numerics.margins import dual
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    attr,
    class_of,
    double,
    inherits,
    is_character,
    matrix,
    record,
    unsupported,
    with_attr,
)
from rlite.values.formal import formal_class


class _Kind(NamedTuple):
    shape: int
    title: str


KINDS = {
    "vanilla": _Kind(dual.LINEAR, "Linear (vanilla)"),
    "rbf": _Kind(dual.RADIAL, "Gaussian Radial Basis"),
    "poly": _Kind(dual.POLYNOMIAL, "Polynomial"),
    "tanh": _Kind(dual.SIGMOID, "Hyperbolic Tangent"),
    "laplace": _Kind(dual.LAPLACE, "Laplace"),
}


def _kernel_object(name: str, **parameters: float) -> Value:
    hierarchy().load("kernlab")
    function = closure(
        """function(x, y = NULL)
        kernlab::kernelMatrix(sys.function(), t(x), t(if (is.null(y)) x else y))@.Data"""
    )
    described = with_attr(function, "kpar", record(parameters) if parameters else List([]))
    return with_attr(described, "class", formal_class(f"{name}kernel", "kernlab"))


@builtin("rbfdot(sigma = 1)")
def radial(sigma: float) -> Value:
    """Make the Gaussian kernel, which falls off with `sigma` times the squared distance."""
    return _kernel_object("rbf", sigma=sigma)


@builtin("laplacedot(sigma = 1)")
def laplace(sigma: float) -> Value:
    """Make the Laplace kernel, which falls off with `sigma` times the distance."""
    return _kernel_object("laplace", sigma=sigma)


@builtin("polydot(degree = 1, scale = 1, offset = 1)")
def polynomial(degree: float, scale: float, offset: float) -> Value:
    """Make the kernel that is a power of `scale` times the inner product plus `offset`."""
    return _kernel_object("poly", degree=degree, scale=scale, offset=offset)


@builtin("tanhdot(scale = 1, offset = 1)")
def hyperbolic(scale: float, offset: float) -> Value:
    """Make the kernel that is the tanh of `scale` times the inner product plus `offset`."""
    return _kernel_object("tanh", scale=scale, offset=offset)


@builtin("vanilladot()")
def linear() -> Value:
    """Make the linear kernel, the plain inner product."""
    return _kernel_object("vanilla")


def _kind_of(function: Value) -> _Kind:
    if (kind := KINDS.get(class_of(function)[0].removesuffix("kernel"))) is None:
        unsupported("a kernel other than rbfdot, polydot, vanilladot, tanhdot and laplacedot")
    return kind


def similarity_of(function: Value) -> dual.Similarity:
    shape, parameters = _kind_of(function).shape, attr(function, "kpar")
    given = (
        {name: as_number(value) for name, value in parameters.items()} if len(parameters) else {}
    )
    if given.get("degree", 1) % 1:
        unsupported("a fractional degree")
    width = given.get("sigma", given.get("scale", 1.0))
    return dual.Similarity(shape, width, given.get("offset", 0.0), int(given.get("degree", 1)))


def kernel_for(kernel: Any, parameters: Any, x: Array) -> Value:
    """The kernel object that the arguments `kernel` and `kpar` describe."""
    if attr(kernel, "kpar") is not None:
        return kernel
    if not is_character(kernel):
        return invoke(kernel, *([] if is_character(parameters) else parameters.data))
    if len(names := [name for name in KINDS if f"{name}dot".startswith(as_string(kernel))]) != 1:
        unsupported(f'the kernel "{as_string(kernel)}"')
    if is_character(parameters):
        if names[0] in ("rbf", "laplace"):
            parameters = record({"sigma": _widths(x, 0.5)[[0, 2]].mean()})
        else:
            write(" Setting default kernel parameters  \n")
            parameters = None
    maker = library_function(f"kernlab::{names[0]}dot")
    return invoke("do.call", maker, invoke("as.list", parameters))


@builtin("print.kernel(x, ...)")
def print_kernel(function: Value, _dots: Ignored = None) -> Invisible:
    """Print a kernel's name and parameters."""
    write(f"{_kind_of(function).title} kernel function. \n")
    if len(parameters := attr(function, "kpar")):
        shown = [f"{name} =  {formatted(value, 15)}" for name, value in parameters.items()]
        write(f" Hyperparameter{'s' * (len(shown) > 1)} : {'  '.join(shown)} \n")
    return Invisible(function)


@builtin("kpar(object)")
def parameters_of(function: Value) -> Value:
    """The parameters of a kernel."""
    return attr(function, "kpar")


@builtin("kernelMatrix(kernel, x, y = NULL)")
def kernel_matrix(function: Value, x: Value, y: Value) -> Value:
    """The kernel's value for each row of `x` with each row of `y`, or else of `x`."""
    (first, rows, _), (second, columns, _) = (labelled_matrix(each) for each in (x, y or x))
    if first.shape[1] != second.shape[1]:
        raise RError("matrixes must have the same number of columns")
    hierarchy().load("kernlab")
    table = matrix(similarity_of(function).between(first, second), rows, columns)
    return invoke("methods::new", "kernelMatrix", table)


def _widths(x: Array, share: float) -> Array:
    """The reciprocals of three quantiles of the squared distances between random rows."""
    first, second = (sample_positions(len(x), int(len(x) * share), True) - 1 for _ in "12")
    squares = as_doubles(invoke("rowSums", matrix((x[first] - x[second]) ** 2)))
    if not squares.any():
        raise RError("too few distinct rows to estimate sigma")
    return 1 / as_doubles(invoke("quantile", squares[squares > 0], np.array([0.9, 0.5, 0.1])))


@builtin("sigest(x, data = NULL, frac = 0.5, scaled = TRUE, na.action = na.omit)")
def sigest(table: Value, data: Value, share: float, scale: Value, na_action: Any) -> Value:
    """Estimate good values of `sigma` for `rbfdot`, from a share `frac` of the rows."""
    if inherits(table, "formula"):
        parts = coded(make_frame(invoke("as.formula", table), data, na_action=na_action), scale)
        table, scale = parts.x, invoke("c", parts.scaled)
    x = labelled_matrix(invoke(na_action, invoke("as.matrix", table)))[0]
    if not x.size or not 0 < share <= 1:
        raise RError("'x' must have rows, and 'frac' be a share")
    x = standardised(x, scalable(x, scale))[0]
    return double(_widths(x, share), names=["90%", "50%", "10%"])


def scalable(x: Array, scale: Value) -> Array:
    """The columns to scale: none, if one of those asked for is constant."""
    scaled = chosen(scale, x.shape[1])
    if (scaled & (x == x[0]).all(0)).any():
        invoke("warning", "Variable(s) `' constant. Cannot scale data.")
        scaled[:] = False
    return scaled
