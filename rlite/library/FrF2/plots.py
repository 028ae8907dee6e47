"""Plots of the effects in a two-level experiment."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.library.graphics.par import temporary
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    data_frame,
    inherits,
    levels_of,
    matrix,
    names_of,
)


def _experiment(source: Value) -> tuple[Array, dict[str, Value], str]:
    """The response, the factors and the response's name, from a fit or a design with results."""
    if inherits(source, "design"):
        names = names_of(attr(source, "design.info").get("factor.names")) or ()
        columns = dict(invoke("as.list", source).items())
        results = [name for name in columns if name not in (*names, "Blocks")]
        if not results:
            raise RError("the design must have a response; see add.response")
        pairs = [(name, columns[name]) for name in (results[0], *names)]
    elif inherits(source, "lm"):
        pairs = invoke("model.frame", source).items()
    else:
        raise RError("obj must be a linear model or a design with a response")
    factors: dict[str, Value] = {name: invoke("factor", column) for name, column in pairs[1:]}
    if any(len(levels_of(each)) != 2 for each in factors.values()):
        raise RError("this plot is for factors with two levels")
    return as_doubles(pairs[0][1]), factors, pairs[0][0]


@builtin("MEPlot(obj, main = NULL, pch = 15, ...)", visible=False)
def main_effects(source: Value, title: str | None, symbol: Value, dots: Dots) -> Value:
    """Draw the mean response at the two levels of each factor, and return those means."""
    y, factors, response = _experiment(source)
    means = np.array(
        [[y[as_integers(each) == level].mean() for each in factors.values()] for level in (1, 2)]
    )
    at = np.arange(means.shape[1]) * 2 + np.array([[0], [1]])
    labels = {"main": title or f"Main effects plot for {response}", "xlab": "", "ylab": response}
    invoke("matplot", at, means, dots, type="o", pch=symbol, col=1, lty=1, xaxt="n", **labels)
    invoke(
        "axis",
        1,
        at.ravel("F"),
        character([text for each in factors.values() for text in levels_of(each)]),
    )
    invoke("mtext", character(list(factors)), 1, 2.5, at=at.mean(0))
    invoke("abline", h=y.mean(), v=at[0, 1:] - 0.5, col="grey")
    return matrix(means, ["-", "+"], list(factors))


@builtin("IAPlot(obj, main = NULL, pch = c(15, 17), ...)", visible=False)
def interactions(source: Value, title: str | None, symbols: Value, dots: Dots) -> Value:
    """Draw the mean response for each pair of factors, and return those means."""
    y, factors, response = _experiment(source)
    cells = {
        (a, b): as_doubles(invoke("tapply", y, List([factors[a], factors[b]]), "mean"))
        for a, b in itertools.permutations(factors, 2)
    }
    if not cells:
        raise RError("this plot needs two or more factors")
    limits, size = invoke("range", np.array(list(cells.values())), finite=True), len(factors)
    with temporary(mfrow=(size, size), mar=(0.3, 0.3, 0.3, 0.3), oma=(2, 2, 3, 1)):
        for traced, across in itertools.product(factors, repeat=2):
            if traced == across:
                invoke("plot.new")
                levels = character(levels_of(factors[traced]))
                invoke(
                    "legend",
                    "center",
                    legend=levels,
                    title=traced,
                    pch=symbols,
                    col=np.array([2, 1]),
                    bty="n",
                )
                continue
            look = {
                "type": "o",
                "pch": symbols,
                "col": np.array([2, 1]),
                "lty": 1,
                "xaxt": "n",
                "yaxt": "n",
            }
            means = cells[across, traced].reshape(2, 2, order="F")
            invoke(
                "matplot",
                means,
                dots,
                xlim=np.array([0.7, 2.3]),
                ylim=limits,
                xlab="",
                ylab="",
                **look,
            )
        invoke("title", title or f"Interaction plot matrix for {response}", outer=True)
    pairs = list(itertools.combinations(factors, 2))
    table = np.column_stack([cells[pair] for pair in pairs])
    return matrix(table, ["-:-", "+:-", "-:+", "+:+"], [":".join(pair) for pair in pairs])


@builtin(
    "DanielPlot(fit, half = FALSE, autolab = TRUE, alpha = 0.05, main = NULL, ...)", visible=False
)
def normal_effects(
    source: Value, half: bool, selective: bool, alpha: float, title: str | None, dots: Dots
) -> Value:
    """A normal or `half`-normal plot of the effects. Those that pass Lenth's test are labelled."""
    y, factors, response = _experiment(source)
    coded = {name: 2.0 * as_integers(each) - 3 for name, each in factors.items()}
    terms = f"`{response}` ~ .^{max(len(coded), 2)}"
    formula = (
        invoke("as.formula", terms) if inherits(source, "design") else invoke("formula", source)
    )
    estimates = invoke("coef", invoke("lm", formula, data_frame({response: y} | coded)))
    effects, names = (
        2 * as_doubles(estimates),
        np.array(as_strings(invoke("names", estimates)), object),
    )
    kept = (effects == effects) & (names != "(Intercept)")
    effects, names, sizes = effects[kept], names[kept], np.abs(effects[kept])
    x = sizes if half else effects
    shares = as_doubles(invoke("ppoints", len(x)))[x.argsort().argsort()]
    scores = as_doubles(invoke("qnorm", (1 + shares) / 2 if half else shares))
    error = 1.5 * np.median(sizes[sizes <= 3.75 * np.median(sizes)])
    shown = (
        sizes > error * as_doubles(invoke("qt", 1 - alpha / 2, len(x) / 3))
        if selective
        else sizes >= 0
    )
    kind = "Half Normal" if half else "Normal"
    labels = {"xlab": "absolute " * half + "effects", "ylab": f"{kind.lower()} scores"}
    invoke("plot", x, scores, dots, main=title or f"{kind} Plot for {response}", **labels)
    if shown.any():
        invoke("text", x[shown], scores[shown], character(names[shown]), pos=4, xpd=True)
    return data_frame({"x": x, "y": scores, "no": np.arange(1, len(x) + 1)}, list(names))
