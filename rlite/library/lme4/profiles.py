"""Profile likelihoods of mixed models, and confidence intervals."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Unsupported, builtin, closure, invoke
from rlite.library.lme4.fitting import refit_ml
from rlite.library.lme4.models import Fit
from rlite.library.stats.models.generics import interval_labels
from rlite.library.stats.models.linear import NO_DOTS
from rlite.numerics.mixed_models import on_diagonal, triangles
from rlite.numerics.mixed_search import Search
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    double,
    integer,
    make_factor,
    matrix,
    names_attr,
    warn,
    with_attrs,
)


def _natural(fit: Fit) -> Array:
    """Standard deviations and correlations in the order of theta, then sigma and the fixed effects."""
    found, linear = [], not fit.family
    for factor in triangles(fit.theta * fit.sigma**linear, list(map(len, fit.columns))):
        spread = np.linalg.norm(factor, axis=1)
        table = factor @ factor.T / np.maximum(np.outer(spread, spread), 1e-300)
        np.fill_diagonal(table, spread)
        found += table[np.triu_indices(len(table))].tolist()
    return np.array([*found, *[fit.sigma] * linear, *fit.beta])


def _parameters(fit: Fit, chosen: Value, short_names: bool) -> Value:
    """The names of the chosen parameters, on their positions among the natural ones."""
    widths = list(map(len, fit.columns))
    owners = np.repeat(np.arange(len(widths)), [each * (each + 1) // 2 for each in widths])
    order = np.lexsort([~on_diagonal(widths), owners])  # each term's correlations come last
    names = [f".sig{at + 1:02}" for at in np.argsort(order)] + [".sigma"] * (not fit.family)
    if not short_names:
        names = [
            f"sd_{name}|{group}" if below == name else f"cor_{below}.{name}|{group}"
            for group, columns in zip(fit.groups, fit.columns, strict=True)
            for at, name in enumerate(columns)
            for below in columns[at:]
        ] + ["sigma"] * (not fit.family)
    count, names = len(names), names + as_strings(fit.names)
    order = np.append(order, np.arange(len(order), len(names)))
    wanted = integer(order, names=[names[at] for at in order])
    if chosen is not None:
        kinds = {"theta_": np.arange(count) + 1, "beta_": np.arange(count, len(names)) + 1}
        wanted = invoke("[", wanted, kinds.get(as_string(chosen), chosen))
    if (as_integers(wanted) == NA_INT).any():
        raise RError("'parm' names no parameter of the model")
    return wanted


class Profile:
    """The deviance as a function of the natural parameters."""

    def __init__(self, fit: Fit) -> None:
        if fit.family and fit.has_scale:
            raise RError("can't (yet) profile GLMMs with non-fixed scale parameters")
        self.fit, self.widths, model = fit, list(map(len, fit.columns)), fit.model()
        self.problem: Any = (
            model.generalised(as_int(fit.get("nAGQ")), fit.array("start"))
            if fit.family
            else model.linear(False)
        )
        is_spread = np.append(on_diagonal(self.widths), [True] * (not fit.family)).astype(bool)
        self.count, free = len(is_spread), np.full(len(fit.beta), np.inf)
        self.lower = np.append(is_spread - 1.0, -free)
        self.upper = np.append(np.where(is_spread, np.inf, 1), free)
        self.best = _natural(fit).clip(self.lower, self.upper)
        self.units = np.append(
            np.where(is_spread, np.maximum(self.best[: self.count], fit.sigma / 10), 1) / 4,
            np.sqrt(np.diag(fit.array("vcov"))),
        )
        self.least = self.deviance(self.best.copy(), -1)

    def deviance(self, point: Array, held: int) -> float:
        """Of a linear model, this also sets the fixed effects of `point` that are not `held`."""
        sigma, theta = 1 if self.fit.family else max(point[self.count - 1], 1e-10), []
        for table in triangles(point, self.widths):
            root = table
            if len(table) > 1:
                lower = np.tril(table, -1)
                values, vectors = np.linalg.eigh(lower + lower.T + np.eye(len(table)))
                root = np.asarray(
                    np.linalg.qr((vectors * np.sqrt(values.clip(0))).T, "r")
                ) * np.diag(table)
            theta += (root[np.triu_indices(len(table))] / sigma).tolist()
        if self.fit.family:
            return float(self.problem.deviance(np.append(theta, point[self.count :])))
        found = self.problem.at(np.array(theta))
        squares, beta = found.scale**2 * self.problem.freedom, found.beta
        if (at := held - self.count) >= 0:
            spread, miss = np.linalg.inv(found.root.T @ found.root)[at], point[held] - beta[at]
            squares, beta = squares + miss**2 / spread[at], beta + spread * miss / spread[at]
        point[self.count :] = beta
        return float(self.problem.criterion(found.factored, squares, sigma**2))

    def at(self, held: int, value: float, near: Array) -> Array:
        """The signed root of the least rise in deviance with one parameter held, then all of them."""
        free = np.flatnonzero(np.arange(len(near) if self.fit.family else self.count) != held)
        point = near.copy()
        point[held] = value

        def deviance(others: Array) -> float:
            point[free] = others
            return self.deviance(point, held)

        search = Search("bobyqa", {"rhobeg": 0.02, "rhoend": 1e-6})
        found = search(deviance, near[free], self.lower[free], self.upper[free], self.units[free])
        rise = max(deviance(found.point) - self.least, 0)
        return np.append(np.sign(value - self.best[held]) * np.sqrt(rise), point)

    def trace(self, held: int, cutoff: float, step: float, most: int) -> Array:
        """Points about `step` apart in the signed root, on both sides, until that passes `cutoff`."""
        centre, low, high = self.best[held], self.lower[held], self.upper[held]
        first = centre * 1.01 or 0.001 if held < self.count else centre + step * self.units[held]
        start = [
            np.append(0, self.best),
            self.at(held, first if first <= high else centre * 0.99, self.best),
        ]
        found = list(start)
        for rows in (start, start[::-1]):
            before, last = rows
            for _ in range(most):
                value = last[held + 1]
                if abs(last[0]) > cutoff or value in (low, high):
                    break
                run, rise = value - before[held + 1], last[0] - before[0]
                size = min(abs(step / rise), 10) if rise * run > 0 else 1
                before, last = last, self.at(held, np.clip(value + size * run, low, high), last[1:])
                found.append(last)
        return np.array(sorted(found, key=lambda row: row[held + 1]))


@builtin(
    """profile.merMod(fitted, which = NULL, alphamax = 0.01, maxpts = 100, delta = NULL,
    delta.cutoff = 1/8, signames = TRUE, ...)"""
)
def profile_mixed(
    x: Value,
    chosen: Value,
    alpha: float,
    most: int,
    step: float | None,
    share: float,
    short_names: bool,
    _dots: Unsupported,
) -> Value:
    """Trace the likelihood along each parameter; `.zeta` is the signed root of the deviance's rise."""
    fit = Fit(refit_ml(x))
    profile, wanted, every = (
        Profile(fit),
        _parameters(fit, chosen, short_names),
        _parameters(fit, None, short_names),
    )
    cutoff, rows = (
        np.sqrt(as_number(invoke("qchisq", 1 - alpha, fit.parameters))),
        as_integers(wanted),
    )
    traces = [
        profile.trace(at, cutoff, step or cutoff * share, most)
        for at in tracked(rows.tolist(), "profile")
    ]
    table, owners = np.vstack(traces), np.repeat(np.arange(len(rows)), list(map(len, traces)))
    columns = {".zeta": table[:, 0].copy()} | dict(
        zip(as_strings(names_attr(every)), table.T[as_integers(every) + 1], strict=True)
    )
    frame = data_frame(columns | {".par": make_factor(owners + 1, names_attr(wanted))})
    limits = {"lower": double(profile.lower[rows]), "upper": double(profile.upper[rows])}
    return with_attrs(
        frame, attrs_of(frame) | limits | {"class": character(["thpr", "data.frame"])}
    )


def _traces(x: Value) -> dict[Any, tuple[Array, Array]]:
    table = fit_of_class(x, "thpr")
    owners, zeta = as_integers(table.get(".par")), as_doubles(table.get(".zeta"))
    return {
        name: (as_doubles(table.get(name))[owners == at], zeta[owners == at])
        for at, name in enumerate(as_strings(attr(table.get(".par"), "levels")), 1)
    }


@builtin("as.data.frame.thpr(x, ...)")
def profile_table(x: Value, _dots: Ignored) -> Value:
    """Give the points of a profile, with the value of the parameter that was held as `.focal`."""
    return data_frame(
        dict(fit_of_class(x, "thpr").items())
        | {".focal": np.concatenate([each[0] for each in _traces(x).values()])}
    )


@builtin("xyplot.thpr(x, data = NULL, absVal = FALSE, ...)")
def plot_profile(x: Value, _data: Unsupported, absolute: bool, dots: Dots) -> Value:
    """Plot the signed root of each profile, which is straight where Wald's interval is good."""
    source = """function(points, size, ...) lattice::xyplot(size(.zeta) ~ .focal | .par, points, ...,
        type = c("g", "l"), scales = list(x = list(relation = "free")), xlab = NULL, ylab = "zeta")"""
    return invoke(
        closure(source),
        profile_table(x, None),
        own("base", "abs" if absolute else "identity"),
        dots,
    )


@builtin("confint.thpr(object, parm = NULL, level = 0.95, ...)")
def profile_intervals(x: Value, chosen: Value, level: float, _dots: Ignored = None) -> Value:
    """Read confidence intervals off a profile, by inverting a spline through its points."""
    from scipy.interpolate import CubicHermiteSpline, CubicSpline

    traces, z = _traces(x), as_number(invoke("qnorm", (1 + level) / 2)) * np.array([-1, 1])
    table = np.column_stack([as_doubles(attr(x, name)) for name in ("lower", "upper")])
    for row, (name, (values, zeta)) in zip(table, traces.items(), strict=True):
        if len(values) < 2 or not np.isfinite(zeta).all():
            continue
        slopes, found = (
            CubicSpline(values, zeta, bc_type="natural")(values, 1),
            np.interp(z, zeta, values),
        )
        if (np.diff(zeta) > 0).all() and (slopes[1:-1] > 0).all():
            found = CubicHermiteSpline(zeta, values, 1 / slopes)(z)
        else:
            warn(f"bad spline fit for {name}: falling back to linear interpolation")
        row[:] = np.where((zeta.min() <= z) & (z <= zeta.max()), found, row)
    whole = matrix(table, list(traces), list(interval_labels(level)))
    return whole if chosen is None else invoke("[", whole, chosen, MISSING, drop=False)


@builtin(".natural.parameters(fit)")
def natural_parameters(x: Value) -> Value:
    """Give a mixed model's standard deviations and correlations, sigma and fixed effects."""
    return double(_natural(Fit(x)))


@builtin(
    """confint.merMod(object, parm, level = 0.95, method = c("profile", "Wald", "boot"), nsim = 500,
    boot.type = c("perc", "basic", "norm"), FUN = NULL, quiet = FALSE, oldNames = TRUE,
    signames = TRUE, ...)"""
)
def mixed_intervals(
    x: Value,
    chosen: Value = None,
    level: float = 0.95,
    method: Choice = "profile",
    runs: int = 500,
    way: Choice = "perc",
    statistic: Value = None,
    quiet: bool = False,
    old_names: bool = True,
    short_names: bool = True,
    dots: Dots = NO_DOTS,
) -> Value:
    """Give intervals from the profile likelihood or a bootstrap, or Wald's for the fixed effects."""
    fit, short_names = Fit(x), short_names and old_names
    if not 0 < level < 1:
        raise RError("'level' must be between 0 and 1")
    if method != "Wald" and not quiet:
        invoke(
            "message",
            f"Computing {'bootstrap' if method == 'boot' else method} confidence intervals ...",
        )
    if method == "profile":
        return profile_intervals(
            invoke("profile", x, dots, which=chosen, signames=short_names), None, level
        )
    wanted = _parameters(fit, chosen if statistic is None else None, short_names)
    if method == "Wald":
        z = as_number(invoke("qnorm", (1 + level) / 2))
        limits = fit.beta[:, None] + np.outer(np.sqrt(np.diag(fit.array("vcov"))), [-z, z])
        table = np.vstack([np.full((len(_natural(fit)) - len(limits), 2), NA_REAL), limits])[
            as_integers(wanted)
        ]
    else:
        drawn = invoke(
            own("lme4", "bootMer"),
            x,
            statistic or closure("function(fit) lme4:::.natural.parameters(fit)"),
            runs,
            dots,
        )
        if statistic is not None:
            wanted = integer(np.arange(len(drawn.get("t0"))), names=names_attr(drawn.get("t0")))
            wanted = wanted if chosen is None else invoke("[", wanted, chosen)
        found = [
            invoke(
                closure("function(...) suppressWarnings(boot::boot.ci(...))"),
                drawn,
                conf=level,
                type=way,
                index=int(at) + 1,
            )
            for at in as_integers(wanted)
        ]
        table = np.array(
            [[NA_REAL] * 2 if each is None else as_doubles(each.data[3])[-2:] for each in found]
        )
    return matrix(table, names_attr(wanted), list(interval_labels(level)))
