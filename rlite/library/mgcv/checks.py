"""Checking an additive model: its residuals, and whether its bases were large enough."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.mgcv.penalties import span_of
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    double,
    integer,
    is_numeric,
    length,
    matrix,
    names_of,
    record,
    shaped,
)


def _neighbours(x: Array) -> tuple[Array, Array]:
    """Pairs of rows that are close: consecutive in one variable, or among the three nearest."""
    if x.shape[1] == 1:
        order = np.argsort(x[:, 0], kind="stable")
        return order[1:], order[:-1]
    from scipy.spatial import KDTree

    return np.repeat(np.arange(len(x)), 3), KDTree(x).query(x, 4)[1][:, 1:].ravel()


@builtin("k.check(b, subsample = 5000, n.rep = 400)")
def basis_check(x: Value, most: int, repeats: int) -> Value:
    """Test whether neighbours' residuals are more alike than chance allows, as too small a `k` makes them."""
    fit = fit_of_class(x, "gam")
    residuals, table = as_doubles(invoke("residuals", with_fields(fit, na_action=None))), []
    rows = (
        np.arange(len(residuals))
        if len(residuals) <= most
        else as_integers(invoke("sample", len(residuals), most)) - 1
    )
    residuals, smooths = residuals[rows], fit.get("smooth").data
    for smooth in smooths:
        edf, test = numbers(fit, "edf")[span_of(smooth)], [NA_REAL, NA_REAL]
        columns = [fit.get("model").get(term) for term in as_strings(smooth.get("term"))]
        if all(map(is_numeric, columns)):
            a, b = _neighbours(np.column_stack([as_doubles(each)[rows] for each in columns]))
            shuffled = (
                residuals[as_integers(invoke("sample", len(rows))) - 1] for _ in range(repeats)
            )
            left, right = (slice(1, None), slice(-1)) if len(columns) == 1 else (a, b)
            chance = np.array([((each[left] - each[right]) ** 2).mean() for each in shuffled])
            seen = ((residuals[a] - residuals[b]) ** 2).mean()
            test = [seen / 2 / (residuals**2).mean(), (chance < seen).mean()]
        table.append([len(edf), edf.sum(), *test])
    labels = [as_string(smooth.get("label")) for smooth in smooths]
    return matrix(np.array(table), labels, ["k'", "edf", "k-index", "p-value"]) if table else None


def _quantiles(fit: List, shares: Array) -> Value:
    """Of each response under the model, or NULL if the family has no such function."""
    name, mu, weights = (
        as_string(fit.get("family").get("family")),
        numbers(fit, "fitted.values"),
        numbers(fit, "prior.weights"),
    )
    scale = as_number(fit.get("sig2"))
    if name == "gaussian":
        return invoke("qnorm", shares, mu, np.sqrt(scale / weights))
    if name == "binomial":
        return invoke("/", invoke("qbinom", shares, np.ceil(weights), mu), np.ceil(weights).clip(1))
    if name == "Gamma":
        return invoke("qgamma", shares, 1 / scale, scale=mu * scale)
    if name.startswith("Negative Binomial"):
        return invoke(
            "qnbinom",
            shares,
            1 / (as_number(invoke(fit.get("family").get("variance"), 1.0)) - 1),
            mu=mu,
        )
    return invoke("qpois", shares, mu) if name == "poisson" else None


@builtin(
    """qq.gam(object, rep = 0, level = 0.9, s.rep = 10, type = c("deviance", "pearson", "response"),
    pch = ".", rl.col = 2, ...)""",
    visible=False,
)
def quantile_plot(
    x: Value,
    _simulations: Unsupported,
    _level: Unsupported,
    repeats: int,
    kind: Choice,
    pch: Value,
    colour: Value,
    dots: Dots,
) -> Value:
    """Plot residuals against the quantiles that the model expects (Augustin, Sauleau and Wood, 2012)."""
    fit = with_fields(fit_of_class(x, "gam"), na_action=None)
    residuals = np.sort(as_doubles(invoke("residuals", fit, type=kind)))
    shares, expected = (np.arange(len(residuals)) + 0.5) / len(residuals), []
    if _quantiles(fit, shares) is None:
        return invoke("qqnorm", residuals, dots, ylab=f"{kind} residuals", pch=pch)
    for _ in range(max(repeats, 1)):
        shares = as_doubles(invoke("sample", shares))
        drawn = with_fields(fit, y=_quantiles(fit, shares))
        expected.append(np.sort(as_doubles(invoke("residuals", drawn, type=kind))))
    invoke(
        "plot",
        np.mean(expected, axis=0),
        residuals,
        dots,
        xlab="theoretical quantiles",
        ylab=f"{kind} residuals",
        pch=pch,
    )
    invoke("abline", 0, 1, col=colour)
    return np.mean(expected, axis=0)


def _write_search(fit: List) -> None:
    search, method = fit.get("outer.info"), as_string(fit.get("method"))
    gradient, steps = numbers(search, "grad"), as_int(search.get("iter"))
    invoke("cat", "\nMethod:", method, "  Optimizer:", fit.get("optimizer"))
    values = np.linalg.eigvalsh(numbers(search, "hess").reshape(len(gradient), len(gradient)))
    if not len(gradient):
        write("\nModel required no smoothing parameter selection")
    elif as_string(fit.get("optimizer")) == "magic":
        write(
            f"\nSmoothing parameter selection converged after {steps} iterations.\n"
            f"The RMS {method} score gradient at convergence was "
            f"{formatted(np.sqrt((gradient**2).mean()))} .\n"
            f"The Hessian was {'not ' * int(values[0] <= 0)}positive definite.\n"
        )
    else:
        low, high, least, most = map(
            formatted, (gradient.min(), gradient.max(), values[0], values[-1])
        )
        write(
            f"\n{'full' if as_flag(fit.get('converged')) else 'no'} convergence "
            f"after {steps} iteration{'s' * (steps > 1)}.\n"
            f"Gradient range [{low},{high}]\n"
            f"(score {formatted(fit.get('gcv.ubre'))} & scale {formatted(fit.get('sig2'))}).\n"
            f"{'Hessian positive definite, ' * int(values[0] > 0)}eigenvalue range [{least},{most}].\n"
        )


@builtin(
    """gam.check(b, old.style = FALSE, type = c("deviance", "pearson", "response"), k.sample = 5000,
    k.rep = 200, rep = 0, ...)""",
    visible=False,
)
def check_gam(
    x: Value,
    normal: bool,
    kind: Choice,
    most: int,
    repeats: int,
    _simulations: Unsupported,
    dots: Dots,
) -> None:
    """Draw four plots of the residuals, report on the search, and print `k.check`."""
    fit = with_fields(fit_of_class(x, "gam"), na_action=None)
    residuals = invoke("residuals", fit, type=kind)
    saved = (
        invoke("par", mfrow=integer([2, 2]))
        if as_integers(invoke("par", "mfrow")).prod() == 1
        else None
    )
    invoke(
        "qqnorm" if normal else own("mgcv", "qq.gam"),
        residuals if normal else fit,
        dots,
        **({} if normal else {"type": kind}),
    )
    invoke(
        "plot",
        fit.get("linear.predictors"),
        residuals,
        dots,
        main="Resids vs. linear pred.",
        xlab="linear predictor",
        ylab="residuals",
    )
    invoke("hist", residuals, xlab="Residuals", main="Histogram of residuals")
    invoke(
        "plot",
        fit.get("fitted.values"),
        fit.get("y"),
        dots,
        xlab="Fitted Values",
        ylab="Response",
        main="Response vs. Fitted Values",
    )
    if saved is not None:
        invoke("par", saved)
    _write_search(fit)
    write(f"Model rank =  {as_int(fit.get('rank'))} / {length(fit.get('edf'))} \n\n")
    if (table := basis_check(fit, most, repeats)) is not None:
        write(
            "Basis dimension (k) checking results. Low p-value (k-index<1) may\n"
            "indicate that k is too low, especially if edf is close to k'.\n\n"
        )
        invoke("printCoefmat", table, digits=3)


@builtin("concurvity(b, full = TRUE)")
def concurvity(x: Value, full: bool) -> Value:
    """Give the share of each term that the other smooths could stand in for, by three measures.

    Unless `full`, each other term is tried alone.
    """
    fit = fit_of_class(x, "gam")
    smooths, design = (
        fit.get("smooth").data,
        shaped(invoke("model.matrix", with_fields(fit, na_action=None))),
    )
    if not smooths:
        raise RError("nothing to do for this model")
    spans = {"para": slice(0, 1)} | {
        as_string(each.get("label")): span_of(each) for each in smooths
    }

    def measures(span: slice, others: Array) -> list[float]:
        beta = numbers(fit, "coefficients")[span]
        root = np.asarray(np.linalg.qr(np.hstack([others, design[:, span]]), "r"))[:, -len(beta) :]
        shared, whole = root[: others.shape[1]], np.linalg.qr(root, "r")
        worst = np.linalg.norm(shared @ np.linalg.pinv(whole), 2) ** 2
        return [
            worst,
            ((shared @ beta) ** 2).sum() / ((root @ beta) ** 2).sum(),
            (shared**2).sum() / (root**2).sum(),
        ]

    names = ["worst", "observed", "estimate"]
    if full:
        table = np.array(
            [measures(span, np.delete(design, span, axis=1)) for span in spans.values()]
        )
        return matrix(table.T, names, list(spans))
    table = np.array([[measures(b, design[:, a]) for a in spans.values()] for b in spans.values()])
    return record(
        {
            name: matrix(each, list(spans), list(spans))
            for name, each in zip(names, table.T, strict=True)
        }
    )


@builtin("gam.vcomp(x, rescale = TRUE, conf.lev = 0.95)")
def variance_components(x: Value, rescale: bool, level: float) -> Value:
    """Express smoothing parameters as standard deviations, with intervals after REML or ML."""
    fit = fit_of_class(x, "gam")
    units, scale = [], as_number(fit.get("reml.scale") or fit.get("sig2"))
    for smooth in fit.get("smooth").data:
        units += [*numbers(smooth, "S.scale"), 1.0][: length(smooth.get("S"))]
    labels, sp = names_of(fit.get("full.sp")) or [], numbers(fit, "full.sp")
    every = np.sqrt(scale / sp * np.append(np.ones(len(sp) - len(units)), units) ** rescale)
    names = names_of(fit.get("sp")) or []
    spreads = every[[labels.index(name) for name in names]]
    fields: dict[str, Any] = {"vc": double(spreads, names=names), "all": every}
    if fit.get("reml.scale") is not None:
        hessian = shaped(fit.get("outer.info").get("hess"))
        slopes = -np.eye(len(hessian)) / 2
        if len(hessian) > len(names):
            slopes[:, -1], spreads, names = (
                0.5,
                np.append(spreads, np.sqrt(scale)),
                [*names, "scale"],
            )
        values, vectors = np.linalg.eigh(hessian)
        kept = values > values[-1] * 3e-13
        errors = np.linalg.norm(slopes @ vectors[:, kept] / np.sqrt(values[kept]), axis=1)
        with np.errstate(over="ignore"):
            table = spreads[:, None] * np.exp(
                np.outer(errors * as_number(invoke("qnorm", (1 + level) / 2)), [0, -1, 1])
            )
        fields |= {
            "vc": matrix(table, names, ["std.dev", "lower", "upper"]),
            "rank": int(kept.sum()),
            "rank.hess": len(kept),
            "conf.lev": level,
        }
    return record(fields, "gam.vcomp")


@builtin("print.gam.vcomp(x, ...)", visible=False)
def print_variance_components(x: Value, dots: Dots) -> Value:
    """Print the standard deviations of an additive model's smooths."""
    found = fit_of_class(x, "gam.vcomp")
    level = found.get("conf.lev")
    write(
        f"\nStandard deviations{f' and {formatted(level)} confidence intervals' if level else ''}:\n\n"
    )
    invoke("print", found.get("vc"), dots)
    if level:
        write(f"\nRank: {as_int(found.get('rank'))}/{as_int(found.get('rank.hess'))}\n")
    write("\nAll smooth components:\n")
    invoke("print", found.get("all"), dots)
    return x


@builtin("influence.gam(model, ...)")
def gam_leverages(x: Value, _dots: Ignored) -> Value:
    """Give how much each response counts in its own fitted value."""
    return fit_of_class(x, "gam").get("hat")


@builtin("cooks.distance.gam(model, ...)")
def gam_cooks_distance(x: Value, _dots: Ignored) -> Value:
    """Give Cook's distance of each row."""
    fit = with_fields(fit_of_class(x, "gam"), na_action=None)
    hat, residuals = numbers(fit, "hat"), as_doubles(invoke("residuals", fit, type="pearson"))
    return (
        (residuals / (1 - hat)) ** 2 * hat / as_number(fit.get("sig2")) / numbers(fit, "edf").sum()
    )
