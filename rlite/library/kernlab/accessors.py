"""The parts of a fit from `ksvm`."""

from __future__ import annotations

from rlite.engine import Ignored, builtin
from rlite.library.kernlab.machines import slot_of
from rlite.values import Value, attr


@builtin("coef.ksvm(object, ...)")
def coef_of(fit: Value, _dots: Ignored) -> Value:
    """The support vectors' signed weights."""
    return slot_of(fit, "coef")


@builtin("fitted.ksvm(object, ...)")
def fitted_of(fit: Value, _dots: Ignored) -> Value:
    """The predictions for the training rows."""
    return slot_of(fit, "fitted")


@builtin("alpha(object)")
def alpha_of(fit: Value) -> Value:
    """The support vectors' multipliers."""
    return slot_of(fit, "alpha")


@builtin("alphaindex(object)")
def alphaindex_of(fit: Value) -> Value:
    """The rows of each machine's support vectors."""
    return slot_of(fit, "alphaindex")


@builtin("b(object)")
def b_of(fit: Value) -> Value:
    """Each machine's negative intercept."""
    return slot_of(fit, "b")


@builtin("error(object)")
def error_of(fit: Value) -> Value:
    """The training error."""
    return slot_of(fit, "error")


@builtin("nSV(object)")
def nsv_of(fit: Value) -> Value:
    """The number of support vectors."""
    return slot_of(fit, "nSV")


@builtin("SVindex(object)")
def svindex_of(fit: Value) -> Value:
    """The rows of all support vectors."""
    return slot_of(fit, "SVindex")


@builtin("xmatrix(object)")
def xmatrix_of(fit: Value) -> Value:
    """Each machine's support vectors, as scaled."""
    return attr(fit, "xmatrix") or slot_of(fit, "xmatrix")


@builtin("cross(object)")
def cross_of(fit: Value) -> Value:
    """The error in cross-validation."""
    return slot_of(fit, "cross")


@builtin("kernelf(object)")
def kernelf_of(fit: Value) -> Value:
    """The kernel function."""
    return attr(fit, "kernelf") or slot_of(fit, "kernelf")


@builtin("param(object)")
def param_of(fit: Value) -> Value:
    """The cost and other settings."""
    return slot_of(fit, "param")


@builtin("obj(object)")
def obj_of(fit: Value) -> Value:
    """Each machine's value of the objective."""
    return slot_of(fit, "obj")


@builtin("lev(object)")
def lev_of(fit: Value) -> Value:
    """The classes."""
    return slot_of(fit, "lev")


@builtin("type(object)")
def type_of(fit: Value) -> Value:
    """The kind of machine."""
    return slot_of(fit, "type")


@builtin("scaling(object)")
def scaling_of(fit: Value) -> Value:
    """How the data were scaled."""
    return slot_of(fit, "scaling")


@builtin("ymatrix(object)")
def ymatrix_of(fit: Value) -> Value:
    """The response, as coded or scaled."""
    return slot_of(fit, "ymatrix")


@builtin("prob.model(object)")
def prob_model_of(fit: Value) -> Value:
    """The sigmoid that turns each machine's values into probabilities."""
    return slot_of(fit, "prob.model")
