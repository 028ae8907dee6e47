"""Principal components in the space of a kernel (Schölkopf, Smola and Müller, 1998)."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, builtin, invoke
from rlite.library.kernlab.machines import COMPONENT_SLOTS
from rlite.library.kernlab.similarities import kernel_for, similarity_of
from rlite.library.methods.hierarchy import hierarchy
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    attr,
    double,
    inherits,
    matrix,
    shaped,
    with_attr,
)
from rlite.values.formal import instance


def _centred(similarities: Array, training: Array) -> Array:
    means = training.mean(0)
    return similarities - similarities.mean(1, keepdims=True) - means + means.mean()


@builtin(
    """kpca(x, data = NULL, kernel = "rbfdot", kpar = list(sigma = 0.1), features = 0, th = 1e-04,
    na.action = na.omit)"""
)
def kernel_components(
    context: Context, table: Value, data: Value, kernel: Value, parameters: Value, count: int,
    least: float, na_action: Any,
) -> Value:  # fmt: skip
    """Find the principal components of a matrix, or of a formula's variables, under a kernel.

    It keeps `features` of them, or with 0 those whose eigenvalue is above `th`.

    > round(kernlab::eig(kernlab::kpca(~ ., iris[1:4], features = 2)), 3)
    Comp.1 Comp.2
     0.301  0.080
    """
    terms = None
    if inherits(table, "formula"):
        frame = invoke("model.frame", table, data, na_action=na_action)
        terms = with_attr(invoke("delete.response", attr(frame, "terms")), "intercept", 0)
        table = invoke("model.matrix", terms, frame)
    x, rows, columns = labelled_matrix(invoke(na_action, invoke("as.matrix", table)))
    if not x.size or not np.isfinite(x).all() or not 0 <= count <= len(x):
        raise RError("'x' must have finite values, and at least as many rows as 'features'")
    function = kernel_for(kernel, parameters, x)
    similarities = similarity_of(function).between(x, x)
    centred = _centred(similarities, similarities)
    found = invoke("eigen", matrix(centred / len(x)), symmetric=True)
    count = count or int((numbers(found, "values") > least).sum())
    values = numbers(found, "values")[:count]
    vectors = shaped(found.get("vectors"))[:, :count] / np.sqrt(values)
    slots = {
        "rotated": matrix(centred @ vectors, rows),
        "pcv": matrix(vectors),
        "eig": double(values, names=numbered(count, "Comp.")),
        "kernelf": function,
        "kpar": List([]),
        "xmatrix": matrix(x, rows, columns),
        "kcall": context.matched_call(),
        "terms": terms,
    }
    hierarchy().load("kernlab")
    return instance("kpca", "kernlab", dict.fromkeys(COMPONENT_SLOTS) | slots)


def _slot(fit: Value, name: str) -> Any:
    if not inherits(fit, "kpca"):
        raise RError("'object' must be a fit from kpca")
    return invoke("methods::slot", fit, name)


@builtin("predict.kpca(object, x, ...)")
def project(fit: Value, table: Value, _dots: Ignored) -> Value:
    """Project new rows on the components."""
    if (terms := _slot(fit, "terms")) is not None:
        table = invoke("model.matrix", terms, invoke("as.data.frame", table))
    (x, rows, _), known = labelled_matrix(table), shaped(_slot(fit, "xmatrix"))
    if x.shape[1] != known.shape[1]:
        raise RError("matrixes must have the same number of columns")
    between = similarity_of(_slot(fit, "kernelf")).between
    centred = _centred(between(x, known), between(known, known))
    return matrix(centred @ shaped(_slot(fit, "pcv")), rows)


@builtin("eig(object)")
def eigenvalues(fit: Value) -> Value:
    """The eigenvalues of the components from `kpca`."""
    return _slot(fit, "eig")


@builtin("pcv(object)")
def component_vectors(fit: Value) -> Value:
    """The weight of each training row in each component from `kpca`."""
    return _slot(fit, "pcv")


@builtin("rotated(object)")
def projections(fit: Value) -> Value:
    """The training rows, projected on the components from `kpca`."""
    return _slot(fit, "rotated")
