"""How much each predictor matters to a trained model."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    data_frame,
    double,
    record,
    row_count,
    unsupported,
)


def _of_coefficients(model: Value) -> tuple[list[str], Value]:
    table = invoke("coef", invoke("summary", model))
    names = invoke("setdiff", invoke("rownames", table), "(Intercept)")
    return as_strings(names), invoke("abs", invoke("[", table, names, 3))


@builtin("varImp(object, scale = TRUE)")
def variable_importance(fit: List, scale: bool) -> Value:
    """Rank predictors: by the size of t or z in "lm" and "glm", or by gain in purity in "rf".

    With `scale`, the figures for a model from `train` run from 0 to 100.
    """
    kind = as_strings(invoke("class", fit))[0]
    method = as_string(fit.get("method")) if kind == "train" else kind
    model = fit.get("finalModel") if kind == "train" else fit
    if method in ("lm", "glm"):
        names, figures = _of_coefficients(model)
    elif method == "rf":
        figures = model.get("importance")
        names = as_strings(invoke("rownames", figures))
    else:
        unsupported(f'varImp for "{method}"')
    sizes = as_doubles(figures)
    if kind == "train" and scale:
        sizes = (sizes - sizes.min()) / np.ptp(sizes) * 100
    table = data_frame({"Overall": double(sizes)}, names)
    if kind != "train":
        return table
    return record({"importance": table, "model": method, "calledFrom": "varImp"}, "varImp.train")


@builtin("print.varImp.train(x, top = 20, ...)")
def print_importance(ranking: List, top: int, _dots: Ignored) -> Invisible:
    """Print the `top` predictors, the most important first."""
    table = ranking.get("importance")
    if not isinstance(table, List):
        raise RError("'x' must come from varImp")
    write(f"{as_string(ranking.get('model'))} variable importance\n\n")
    if top < row_count(table):
        write(f"  only {top} most important variables shown (out of {row_count(table)})\n\n")
    rows = invoke("head", invoke("order", table.get("Overall"), decreasing=True), top)
    invoke("print", invoke("[", table, rows, MISSING, drop=False), digits=4)
    return Invisible(ranking)
