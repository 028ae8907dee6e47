"""The sparse matrices of a mixed model, and the leverages and errors that follow from them."""

from __future__ import annotations

from types import FunctionType
from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.lme4.components import fixed_effects, mixed_residuals, named_theta
from rlite.library.lme4.models import Fit
from rlite.numerics.mixed_models import Term, triangles
from rlite.toolkit.fit_checks import own
from rlite.values import (
    NA,
    Array,
    List,
    Value,
    as_doubles,
    as_strings,
    attr,
    box,
    character,
    dimnames_of,
    double,
    integer,
    length,
    make_list,
    matrix,
    record,
    row_labels,
    shaped,
    unsupported,
    with_class,
)


def _factor(fit: Fit) -> Any:
    """Lambda, which turns the spherical effects into those of the model."""
    from scipy import sparse

    blocks = zip(fit.get("b").data, triangles(fit.theta, list(map(len, fit.columns))), strict=True)
    return sparse.block_diag(
        [sparse.kron(sparse.eye_array(len(shaped(b))), each) for b, each in blocks], "csr"
    )


def random_design(terms: list[Term]) -> Any:
    from scipy import sparse

    return sparse.hstack([term.matrix() for term in terms], "csr")


def prediction_variances(fit: Fit, x: Array, z: Any) -> Array:
    """Of x beta + z b, given theta and relative to the residual variance."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    factor, weights = _factor(fit), sparse.diags_array(fit.working_weights())
    whole = sparse.hstack([random_design(fit.model().numbers) @ factor, fit.array("X")], "csr")
    prior = sparse.diags_array(1.0 * (np.arange(whole.shape[1]) < factor.shape[0]))
    solver = splu(
        (whole.T @ weights @ whole + prior).tocsc(),
        "MMD_AT_PLUS_A",
        0,
        options={"SymmetricMode": True},
    )
    rows = sparse.hstack([z @ factor, x], "csr")
    blocks = (rows[at : at + 500].toarray().T for at in range(0, len(x), 500))
    return np.concatenate([(each * solver.solve(each)).sum(axis=0) for each in blocks])


@builtin("hatvalues.merMod(model, fullHatMatrix = FALSE, ...)")
def mixed_leverages(x: Value, _full: Unsupported = None, _dots: Ignored = None) -> Value:
    """Give how much each response counts in its own fitted value."""
    fit = Fit(x)
    if fit.family:
        unsupported("the leverages of a generalised mixed model")
    variances = prediction_variances(fit, fit.array("X"), random_design(fit.model().numbers))
    return fit.by_row(variances * fit.array("weights"))


@builtin("cooks.distance.merMod(model, ...)")
def mixed_cooks_distance(x: Value, _dots: Ignored) -> Value:
    """Give Cook's distance of each row, from its leverage."""
    hat, residuals = box(mixed_leverages(x)), as_doubles(mixed_residuals(x, "pearson", True))
    return double(
        (residuals / (1 - as_doubles(hat))) ** 2 * as_doubles(hat) / len(Fit(x).beta), hat.attrs
    )


@builtin("rePCA(x)")
def principal_effects(x: Value) -> Value:
    """Give the principal components of each grouping's random effects, relative to sigma."""
    from scipy.linalg import block_diag

    fit, found = Fit(x), {}
    factors = triangles(fit.theta, list(map(len, fit.columns)))
    for group in dict.fromkeys(fit.groups):
        axes, spreads, _ = np.linalg.svd(
            block_diag(
                *(each for each, name in zip(factors, fit.groups, strict=True) if name == group)
            )
        )
        found[group] = record(
            {"sdev": spreads, "rotation": matrix(axes), "center": False, "scale": False}, "prcomp"
        )
    return record(found, "prcomplist")


@builtin("summary.prcomplist(object, ...)")
def summarise_components(x: List, _dots: Ignored) -> Value:
    """Give the share of the variance in each principal component of the random effects."""
    return invoke("lapply", with_class(x), own("base", "summary"))


def _sparse(table: Any, rows: Value = None, columns: Value = None) -> Value:
    entries = table.tocoo()
    entries.eliminate_zeros()
    return invoke(
        own("Matrix", "sparseMatrix"),
        entries.row + 1,
        entries.col + 1,
        x=entries.data,
        dims=integer(table.shape),
        dimnames=make_list([rows, columns]),
    )


def _parts(fit: Fit) -> dict[str, Any]:
    """What `getME` gives. A function stands for what takes some work."""
    effects, widths = fit.get("b").data, np.array(list(map(len, fit.columns)))
    counts, factors = (
        np.array([len(shaped(b)) for b in effects]),
        triangles(fit.theta, widths.tolist()),
    )
    levels = character(
        [
            level
            for b, width in zip(effects, widths, strict=True)
            for level in as_strings(dimnames_of(b)[0])
            for _ in range(width)
        ]
    )

    def design() -> Any:
        return random_design(fit.model().numbers)

    def by_term(values: Array) -> Value:
        return double(values, names=fit.groups)

    return {name: fit.slots[name] for name in ("beta", "u", "flist", "cnms", "lower", "devcomp")} | {
        **{name: fit.get(name) for name in ("X", "y", "mu", "sigma", "offset")},
        "Z": lambda: _sparse(design(), row_labels(fit.frame), levels),
        "Zt": lambda: _sparse(design().T, levels, row_labels(fit.frame)),
        "Lambda": lambda: _sparse(_factor(fit)),
        "Lambdat": lambda: _sparse(_factor(fit).T),
        "A": lambda: _sparse((design() @ _factor(fit)).T, None, row_labels(fit.frame)),
        "b": np.concatenate([shaped(each).ravel() for each in effects])[:, None],
        "RX": matrix(fit.array("RX") * np.sign(np.diag(fit.array("RX")))[:, None], fit.names, fit.names),
        "Gp": integer(np.append(0, np.cumsum(counts * widths))),
        "Tlist": make_list(map(matrix, factors), names=fit.groups),
        "theta": named_theta(fit), "fixef": fixed_effects(fit.value), "n": fit.rows, "N": fit.rows,
        "p": len(fit.beta), "q": length(fit.slots["u"]), "k": len(widths), "m": len(fit.theta),
        "p_i": by_term(widths), "l_i": by_term(counts), "q_i": by_term(widths * counts),
        "m_i": by_term(widths * (widths + 1) / 2), "n_rtrms": len(widths), "n_rfacs": len(set(fit.groups)),
        "is_REML": fit.reml, "REML": len(fit.beta) * fit.reml,
        "glmer.nb.theta": attr(fit.value, "glmer.nb.theta") or NA,
    }  # fmt: skip


@builtin("getME(object, name)")
def get_component(x: Value, names: Value) -> Value:
    """Give parts of a mixed model: "X", "Z", "Lambda", "y", "mu", "theta", "beta", "u", "b" and others."""
    parts, found = _parts(Fit(x)), {}
    for name in as_strings(names):
        if name not in parts:
            unsupported(f'getME(name = "{name}")')
        found[name] = parts[name]() if isinstance(parts[name], FunctionType) else parts[name]
    return next(iter(found.values())) if len(found) == 1 else record(found)
