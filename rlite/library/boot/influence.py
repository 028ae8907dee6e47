"""How much each row of the data moves a statistic (Davison and Hinkley 1997, section 2.7)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Dots, LazyDots, builtin, invoke
from rlite.library.boot.resampling import resampled, strata_rows
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    double,
    integer,
    match_choice,
    record,
    row_count,
    shaped,
    unsupported,
)


def regressed_influence(result: List, values: Array) -> Array:
    """Each row's influence, from regressing the statistic on how often the row was drawn."""
    known, groups = np.isfinite(values), strata_rows(result.get("strata"))
    shares = resampled(result, False)[known].astype(float)
    for rows in groups:
        shares[:, rows] /= len(rows)
    if len(shares) <= shares.shape[1] - len(groups):
        return np.full(shares.shape[1], NA_REAL)
    shares -= shares.mean(0)
    products = shares.T @ shares
    for rows in groups:  # influences add up to zero in each stratum
        products[np.ix_(rows, rows)] += products.diagonal().mean() / len(rows)
    return np.linalg.solve(products, shares.T @ values[known])


def _perturbed(
    statistic: Callable[[Array], float], form: str, groups: list[Array], step: float | None
) -> Array:
    """By giving each row a little more weight, or without `step` by leaving it out."""
    size = sum(map(len, groups))
    pulls, shares = np.empty(size), np.empty(size)
    for rows in groups:
        shares[rows] = 1 / len(rows)
    whole: Array = {"i": np.arange(1, size + 1), "f": np.ones(size), "w": shares}[form]
    original = statistic(whole)
    for rows in groups:
        for row in rows:
            changed = whole.copy()
            if step is not None:
                changed[rows] *= 1 - step / size
                changed[row] += step / size
                pulls[row] = (statistic(changed) - original) / (step / size)
                continue
            if form == "w":
                changed[rows] = 1 / (len(rows) - 1)
            changed[row] = 0
            changed = np.delete(changed, row) if form == "i" else changed
            pulls[row] = (len(rows) - 1) * (original - statistic(changed))
    return pulls


@builtin(
    """empinf(boot.out = NULL, data = NULL, statistic = NULL, type = NULL, stype = NULL, index = 1,
    t = NULL, strata = NULL, eps = 0.001, ...)"""
)
def empirical_influence(
    result: List,
    data: Value,
    statistic: Value,
    kind: str | None,
    form: str | None,
    index: Value,
    replicates: Value,
    strata: Value,
    step: float,
    dots: Dots,
) -> Value:
    """Each row's influence: by regression ("reg"), the jackknife ("jack") or derivatives ("inf")."""
    if len(result) and as_string(result.get("sim")) == "parametric":
        raise RError("influence values cannot be found from a parametric bootstrap")
    data, statistic = result.get("data", data), result.get("statistic", statistic)
    if data is None or statistic is None:
        raise RError(
            f"neither '{'data' if data is None else 'statistic'}' nor bootstrap object specified"
        )
    form, at = as_string(result.get("stype", form or "w")), int(as_number(index)) - 1
    can_regress = len(result) and (
        replicates is not None or row_count(result.get("t")) >= row_count(data)
    )
    usual = "inf" if form == "w" and replicates is None else "reg" if can_regress else "jack"
    kind = match_choice(kind or usual, ["reg", "inf", "jack", "pos"])
    if kind == "pos":
        unsupported('type = "pos" in empinf')
    if kind == "reg":
        if not len(result):
            raise RError('bootstrap object needed for type="reg"')
        values = shaped(result.get("t"))[:, at] if replicates is None else as_doubles(replicates)
        return double(
            regressed_influence(result, values),
            names=as_strings(integer(as_integers(invoke("factor", result.get("strata"))))),
        )
    if kind == "inf" and form != "w":
        raise RError('\'stype\' must be "w" for type="inf"')
    groups = strata_rows(result.get("strata", strata) or double(np.ones(row_count(data))))

    def compute(rows: Array) -> float:
        return as_doubles(invoke(statistic, data, rows, dots))[at]

    return double(_perturbed(compute, form, groups, step if kind == "inf" else None))


@builtin("linear.approx(boot.out, L = NULL, ...)", needs="inherits(boot.out, 'boot')")
def linear_approximation(result: List, pulls: Value, dots: LazyDots) -> Array:
    """Each replicate as the rows' influences alone would have it; `...` goes to `empinf`."""
    values = as_doubles(pulls or invoke("boot::empinf", result, dots)).copy()
    for rows in strata_rows(result.get("strata")):
        values[rows] /= len(rows)
    return (
        as_doubles(result.get("t0"))[as_int(dots.get("index", 1)) - 1]
        + resampled(result, False) @ values
    )


@builtin("var.linear(L, strata = NULL)", needs="length(strata) == length(L), length(L) > 0")
def linear_variance(pulls: Value, strata: Value) -> float:
    """A statistic's variance, from the influence of each row."""
    values = as_doubles(pulls)
    groups = strata_rows(strata or double(np.ones(len(values))))
    return float(sum(values[rows] @ values[rows] / len(rows) ** 2 for rows in groups))


@builtin("glm.diag(glmfit)")
def diagnostics(fit: List) -> Value:
    """A glm's jackknife, deviance and Pearson residuals, Cook's distances, leverages and scale."""
    family = as_string(invoke("family", fit).get("family"))
    is_free = family in ("gaussian", "Gamma")
    scale = as_number(invoke("summary", fit).get("dispersion")) ** 0.5 if is_free else 1.0
    named = invoke("hatvalues", fit)
    hat = as_doubles(named)
    deviance, pearson = (
        as_doubles(invoke("residuals", fit, type=kind)) / scale for kind in ("deviance", "pearson")
    )
    pearson = pearson / np.sqrt(1 - hat)
    found = {
        "res": np.sign(deviance) * np.sqrt(deviance**2 + hat * pearson**2),
        "rd": deviance / np.sqrt(1 - hat),
        "rp": pearson,
        "cook": hat * pearson**2 / ((1 - hat) * as_number(fit.get("rank"))),
    }
    fields = {name: double(each, named.attrs) for name, each in found.items()}
    return record(fields | {"h": hat, "sd": scale})
